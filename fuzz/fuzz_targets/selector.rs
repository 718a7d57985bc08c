//! Any text gives a selector that prints and parses back to itself, or an error of one line.

#![no_main]

use deskhand_tree::{
    Selector,
    selector::Name,
    text::{normalize, quote},
};

/// Whether the text is one line, with no control character and no change of writing direction.
fn is_safe_to_print(text: &str) -> bool {
    !text.contains(|c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}'))
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    match text.parse::<Selector>() {
        Ok(selector) => {
            let printed = selector.to_string();
            assert!(is_safe_to_print(&printed), "{printed:?}");
            // Escapes can take the printed form past the parser's limit.
            if printed.len() <= 4096 {
                assert_eq!(printed.parse(), Ok(selector));
            }
        }
        Err(error) => assert!(is_safe_to_print(&error.to_string()), "{error:?}"),
    }

    // App text that is quoted stays one name, whatever it holds.
    if text.len() <= 500 {
        let selector: Selector = quote(text).parse().unwrap();
        assert_eq!(selector.steps.len(), 1);
        assert_eq!(selector.steps[0].name, Some(Name::Is(text.into())));
        assert_eq!(normalize(text).is_empty(), text.trim().is_empty());
    }
});
