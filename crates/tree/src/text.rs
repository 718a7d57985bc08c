//! App text: how it is quoted, and how names are compared.

use std::fmt::Write;

/// Quotes and escapes text, so that it stays on one line and cannot imitate the output around it.
pub fn quote(text: &str) -> String {
    let mut quoted = String::with_capacity(text.len() + 2);
    quoted.push('"');
    for c in text.chars() {
        match c {
            '"' => quoted.push_str("\\\""),
            '\\' => quoted.push_str("\\\\"),
            '\n' => quoted.push_str("\\n"),
            '\r' => quoted.push_str("\\r"),
            '\t' => quoted.push_str("\\t"),
            c if needs_escape(c) => drop(write!(quoted, "\\u{{{:x}}}", u32::from(c))),
            c => quoted.push(c),
        }
    }
    quoted.push('"');
    quoted
}

/// Quotes at most `limit` characters. If the text is cut, `…` follows the closing quote.
pub fn quote_start(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some((end, _)) => quote(&text[..end]) + "…",
        None => quote(text),
    }
}

/// Leaves a few plain words bare, and quotes anything else.
pub fn quote_unless_plain(text: &str) -> String {
    let plain = |c: char| c.is_alphanumeric() || " ._+-".contains(c);
    if (1..=32).contains(&text.len()) && text.chars().all(plain) && text.trim() == text {
        text.to_owned()
    } else {
        quote_start(text, 80)
    }
}

/// Leaves text as it is, with a bar before each line so that none can imitate the output around it.
pub fn behind_bars(text: &str) -> String {
    let lines = escape_controls(text);
    lines.split('\n').map(|line| format!("|{line}\n")).collect()
}

/// Escapes the characters that could disguise text or command a terminal, and keeps tabs and lines.
pub fn escape_controls(text: &str) -> String {
    let escaped = |c: char| match needs_escape(c) && !matches!(c, '\n' | '\t') {
        true => c.escape_unicode().to_string(),
        false => c.to_string(),
    };
    text.chars().map(escaped).collect()
}

/// Whether a character could break or disguise a line: a control character, a line separator, a
/// direction override or an invisible tag.
pub(crate) fn needs_escape(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
        || matches!(c, '\u{e0000}'..='\u{e007f}')
}

/// Removes from a name what differs between toolkits: letter case, spacing, a mnemonic, and a
/// trailing ellipsis or colon.
pub fn normalize(name: &str) -> String {
    let mut text = name.trim();
    for suffix in ["…", "...", ":", "："] {
        text = text.strip_suffix(suffix).unwrap_or(text).trim_end();
    }
    // CJK menus append the mnemonic, as in 保存(_S).
    if let Some((start, key)) = text
        .strip_suffix(')')
        .and_then(|text| text.rsplit_once('('))
        && start.chars().next_back().is_some_and(|c| !c.is_ascii())
        && matches!(key.trim_start_matches(['_', '&']).as_bytes(), [b'A'..=b'Z'])
    {
        text = start;
    }
    if text.is_empty() {
        text = name;
    }
    let words: Vec<&str> = text.split_whitespace().collect();
    without_mnemonic(&words.join(" ")).to_lowercase()
}

fn without_mnemonic(text: &str) -> String {
    let marks = text.match_indices(['_', '&']).map(|(at, _)| at);
    let mut marks = marks.filter(|&at| text[at + 1..].starts_with(char::is_alphanumeric));
    match (marks.next(), marks.next()) {
        (Some(at), None) => [&text[..at], &text[at + 1..]].concat(),
        _ => text.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_compare_without_case_mnemonic_or_ellipsis() {
        for name in ["Save As...", "Save _As…", "&save  as", " SAVE AS: "] {
            assert_eq!(normalize(name), "save as");
        }
        assert_eq!(normalize("保存(_S)..."), "保存");
        assert_eq!(normalize("Find & Replace"), "find & replace");
        assert_eq!(normalize("Plan (A)"), "plan (a)");
        assert_eq!(normalize("…"), "…");
    }

    #[test]
    fn a_cut_is_marked_outside_the_quotes() {
        assert_eq!(quote_start("日本語", 2), "\"日本\"…");
        assert_eq!(quote_start("日本", 2), "\"日本\"");
    }
}
