//! Finding phrases in a label, whatever its letter case and punctuation.

use crate::text::normalize;

/// Lower-case words between single spaces, with one at each end.
pub fn spaced(text: &str) -> String {
    let text = normalize(text).replace('’', "'");
    let words: Vec<&str> = text
        .split(|c: char| !c.is_alphanumeric() && c != '\'')
        .filter(|word| !word.is_empty())
        .collect();
    format!(" {} ", words.join(" "))
}

/// Whether a [`spaced`] text has one of these phrases, which `|` separates, as whole words.
pub fn mentions(spaced_text: &str, phrases: &str) -> bool {
    phrases
        .split('|')
        .any(|phrase| spaced_text.contains(&format!(" {phrase} ")))
}
