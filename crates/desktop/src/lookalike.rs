//! Characters that web pages and word processors put into TOML, and that look like the right ones.

use std::ops::Range;

/// What to add to a parser's message about `span`, if that starts or ends with such a character.
pub fn hint(text: &str, span: Option<Range<usize>>) -> &'static str {
    let Some(span) = span else { return "" };
    let first = text.get(span.start..).and_then(|rest| rest.chars().next());
    let last = text.get(span).and_then(|part| part.chars().next_back());
    let has = |any: &str| [first, last].into_iter().flatten().any(|c| any.contains(c));
    if has("\u{a0}") {
        "; there is a no-break space where a plain one belongs"
    } else if has("“”„‘’") {
        "; there is a curly quote where a straight one belongs"
    } else {
        ""
    }
}
