//! Filling placeholders undoes both escaping and inserting them.
//!
//! The input's first two lines are the values of `a` and `b`, and the rest is the text.

#![no_main]

use deskhand_flows::{Values, placeholders};

libfuzzer_sys::fuzz_target!(|input: &str| {
    let mut lines = input.splitn(3, '\n');
    let mut line = || lines.next().unwrap_or_default().to_owned();
    let values = Values::from([("a".into(), line()), ("b".into(), line())]);
    let text = line();
    let fill = |text: &str| placeholders::fill(text, |name| values.get(name).cloned());

    let escaped = placeholders::escape(&text);
    assert_eq!(placeholders::names(&escaped), [""; 0]);
    assert_eq!(fill(&escaped), text);

    let template = placeholders::insert(&text, &values);
    let is_known = |name: &String| values.contains_key(name);
    assert!(placeholders::names(&template).iter().all(is_known));
    assert_eq!(fill(&template), text, "{template:?}");

    if !text.contains("${") {
        assert_eq!(fill(&text), text);
    }
    fill(&text);
});
