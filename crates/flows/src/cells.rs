//! What a spreadsheet makes of a text.

/// Whether it is a plain decimal number, such as `-12.5` or `12,5`.
pub(crate) fn is_number(text: &str) -> bool {
    let digits = text.strip_prefix('-').unwrap_or(text);
    let is_digits = |it: &str| !it.is_empty() && it.bytes().all(|it| it.is_ascii_digit());
    digits.splitn(2, ['.', ',']).all(is_digits)
}

/// Whether some spreadsheet would run it. An apostrophe before it prevents that.
pub(crate) fn looks_like_formula(text: &str) -> bool {
    let signs = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];
    text.trim_start().starts_with(signs) && !is_number(text)
}
