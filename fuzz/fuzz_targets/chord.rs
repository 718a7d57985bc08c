//! Any text gives a chord that prints and parses back to itself, or an error of one line.

#![no_main]

use deskhand_tree::keys::Chord;

libfuzzer_sys::fuzz_target!(|text: &str| {
    match text.parse::<Chord>() {
        Ok(chord) => assert_eq!(chord.to_string().parse(), Ok(chord)),
        Err(error) => assert!(!error.to_string().contains(char::is_control), "{error:?}"),
    }
});
