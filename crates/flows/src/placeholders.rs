//! `${name}` placeholders in a flow's text. `$${` stands for `${` itself.

pub use deskhand_desktop::recording::Values;

pub(crate) fn is_name(name: &str) -> bool {
    let is_part = |c: char| c.is_alphanumeric() || "_-".contains(c);
    (1..=64).contains(&name.len()) && name.chars().all(is_part)
}

pub(crate) fn placeholder(name: &str) -> String {
    format!("${{{name}}}")
}

/// Escapes `${`, so that [`fill`] gives the text back unchanged.
pub fn escape(text: &str) -> String {
    text.replace("${", "$${")
}

/// Replaces the placeholders that `value` knows, and unescapes `$${`. Placeholders within a value
/// are left as they are.
pub fn fill(text: &str, mut value: impl FnMut(&str) -> Option<String>) -> String {
    let (mut filled, mut rest) = (String::new(), text);
    // The next `}` is remembered, since searching for it from each `${` takes quadratic time.
    let mut close = text.find('}');
    while let Some((before, after)) = rest.split_once("${") {
        filled += before;
        rest = after;
        let start = text.len() - after.len();
        if close.is_some_and(|end| end < start) {
            close = after.find('}').map(|at| start + at);
        }
        if before.ends_with('$') {
            filled.push('{');
        } else if let Some(end) = close
            && let Some(value) = value(&text[start..end])
        {
            filled += &value;
            rest = &text[end + 1..];
        } else {
            filled += "${";
        }
    }
    filled + rest
}

/// Lists the names of the placeholders in a text.
pub fn names(text: &str) -> Vec<String> {
    let mut names = Vec::new();
    fill(text, |name| {
        names.push(name.to_owned());
        Some(String::new())
    });
    names
}

/// Puts a placeholder wherever one of the values stands as whole words, and escapes the rest.
/// [`fill`] undoes this.
pub fn insert(text: &str, values: &Values) -> String {
    let (mut template, mut start, mut at) = (String::new(), 0, 0);
    while let Some(next) = text[at..].chars().next() {
        let is_word = |c: char| c.is_alphanumeric();
        let stands_here = |value: &str| {
            let rest = text[at..].strip_prefix(value);
            !value.is_empty()
                && rest.is_some_and(|rest| !rest.starts_with(is_word))
                && !text[..at].ends_with(|c| is_word(c) || c == '$')
        };
        let found = values.iter().filter(|(_, value)| stands_here(value));
        match found.max_by_key(|(_, value)| value.len()) {
            Some((name, value)) => {
                template += &(escape(&text[start..at]) + &placeholder(name));
                at += value.len();
                start = at;
            }
            None => at += next.len_utf8(),
        }
    }
    template + &escape(&text[start..])
}

#[cfg(test)]
mod tests {
    use super::*;

    /// In quadratic time this would take minutes.
    #[test]
    fn a_million_open_placeholders_are_left_as_they_are() {
        for end in ["", "}"] {
            let text = "${".repeat(1_000_000) + end;
            assert!(fill(&text, |_| None) == text);
        }
    }

    #[test]
    fn inserting_and_filling_give_the_text_back() {
        let values = Values::from([
            ("name".into(), "Ada".into()),
            ("odd".into(), "${name}".into()),
        ]);
        for text in [
            "Dear Ada, not Adam",
            "echo ${HOME} $${x} $Ada",
            "${name} é Ada",
            "${",
        ] {
            assert_eq!(
                fill(&insert(text, &values), |name| values.get(name).cloned()),
                text
            );
        }
        assert_eq!(
            insert("Dear Ada, not Adam", &values),
            "Dear ${name}, not Adam"
        );
    }
}
