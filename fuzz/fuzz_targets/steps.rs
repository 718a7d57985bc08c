//! The steps of a batch reach the service as they were parsed, although they travel as JSON.

#![no_main]

use deskhand_desktop::operation::parse_steps;

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(steps) = parse_steps(text) {
        let json = serde_json::to_string(&steps).unwrap();
        assert_eq!(parse_steps(&json), Ok(steps), "{json}");
    }
});
