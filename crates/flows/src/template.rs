//! `${name}` placeholders in a flow's text. `$${` stands for `${` itself.

pub use deskhand_desktop::recording::Values;

pub(super) fn is_name(name: &str) -> bool {
    let is_part = |c: char| c.is_alphanumeric() || "_-".contains(c);
    (1..=64).contains(&name.len()) && name.chars().all(is_part)
}

pub(super) fn placeholder(name: &str) -> String {
    format!("${{{name}}}")
}

pub(super) fn escape(text: &str) -> String {
    text.replace("${", "$${")
}

/// Replaces the placeholders that `value` knows. What it gives is not searched again.
pub(super) fn fill(text: &str, mut value: impl FnMut(&str) -> Option<String>) -> String {
    let (mut filled, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once("${") {
        filled += before;
        rest = after;
        if before.ends_with('$') {
            filled.push('{');
        } else if let Some((name, after)) = after.split_once('}')
            && let Some(value) = value(name)
        {
            filled += &value;
            rest = after;
        } else {
            filled += "${";
        }
    }
    filled + rest
}

pub(super) fn names(text: &str) -> Vec<String> {
    let mut names = Vec::new();
    fill(text, |name| {
        names.push(name.to_owned());
        Some(String::new())
    });
    names
}

/// The opposite of [`fill`]: puts placeholders where values stand as whole words.
pub(super) fn blank(text: &str, values: &Values) -> String {
    let (mut blanked, mut start, mut at) = (String::new(), 0, 0);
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
                blanked += &(escape(&text[start..at]) + &placeholder(name));
                at += value.len();
                start = at;
            }
            None => at += next.len_utf8(),
        }
    }
    blanked + &escape(&text[start..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blanking_and_filling_give_the_text_back() {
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
                fill(&blank(text, &values), |name| values.get(name).cloned()),
                text
            );
        }
        assert_eq!(
            blank("Dear Ada, not Adam", &values),
            "Dear ${name}, not Adam"
        );
    }
}
