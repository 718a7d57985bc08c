//! Making other programs' text fit to show, or to put into a prompt.

/// Shortens text to `limit` characters on one line, with no control characters.
pub fn one_line(text: &str, limit: usize) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    shorten(&words.join(" "), limit)
}

/// Shortens text to `limit` characters, with an ellipsis if there were more.
pub fn shorten(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into(),
    }
}

/// Escapes each `@` that could begin a word in JSON text. Claude Code attaches the file that
/// ` @path` in a prompt names.
pub fn escape_mentions(json: &str) -> String {
    let mut escaped = String::new();
    for c in json.chars() {
        if c == '@' && !escaped.ends_with(|before: char| before.is_ascii_alphanumeric()) {
            escaped.push_str("\\u0040");
        } else {
            escaped.push(c);
        }
    }
    escaped
}
