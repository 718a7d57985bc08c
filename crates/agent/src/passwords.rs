//! Masks the texts that the agent has put into password fields, wherever a conversation has them.

use std::cmp::Reverse;

use deskhand_chat::Entry;

const MASK: &str = "••••";
/// A shorter password, such as a card's security code, would be found inside ordinary words and
/// numbers, so it is masked only where it stands alone.
const DISTINCT_CHARS: usize = 4;

/// The known passwords, kept only in memory. The longest come first, since one may contain another.
#[derive(Default)]
pub(crate) struct Passwords(Vec<String>);

impl Passwords {
    /// Adds a password. Returns false if it is blank or already known.
    pub fn add(&mut self, password: String) -> bool {
        let is_blank = password.chars().all(|c| c.is_whitespace() || c == '•');
        let is_new = !is_blank && !self.0.contains(&password);
        if is_new {
            self.0.push(password);
            self.0.sort_by_key(|it| Reverse(it.len()));
        }
        is_new
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn mask(&self, text: &str) -> String {
        (self.0.iter()).fold(text.into(), |text, password| mask(&text, password))
    }

    pub fn mask_entry(&self, entry: &Entry) -> Entry {
        let mut entry = entry.clone();
        let texts = match &mut entry {
            Entry::Prompt { text, front } => {
                let window = front.as_mut().and_then(|front| front.window.as_mut());
                [text].into_iter().chain(window).collect()
            }
            Entry::Answer { text } => vec![text],
            Entry::Plan { steps } => steps.iter_mut().map(|step| &mut step.text).collect(),
            Entry::Notice(notice) => vec![&mut notice.message],
            Entry::Tool(call) => [&mut call.title]
                .into_iter()
                .chain(&mut call.detail)
                .collect(),
        };
        for text in texts {
            *text = self.mask(text);
        }
        entry
    }
}

fn mask(text: &str, password: &str) -> String {
    if password.chars().count() >= DISTINCT_CHARS {
        return text.replace(password, MASK);
    }
    // Chinese and Japanese put no spaces around a number.
    let joins = |c: char| c.is_ascii_alphanumeric();
    let (mut masked, mut copied) = (String::new(), 0);
    for (start, _) in text.match_indices(password) {
        let end = start + password.len();
        if !text[..start].ends_with(joins) && !text[end..].starts_with(joins) {
            masked.extend([&text[copied..start], MASK]);
            copied = end;
        }
    }
    masked + &text[copied..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_password_is_masked_only_where_it_stands_alone() {
        let mut passwords = Passwords::default();
        let added =
            ["737", "hunter2", "hunter2-b", "737", " ", ""].map(|it| passwords.add(it.into()));
        assert_eq!(added, [true, true, true, false, false, false]);
        assert_eq!(
            passwords.mask("737, order 17370, コード737です, myhunter2-b (737)"),
            "••••, order 17370, コード••••です, my•••• (••••)"
        );
    }
}
