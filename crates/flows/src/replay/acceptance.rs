//! Judges whether an app has taken a row, where the step that sends it expects no message.

use deskhand_desktop::recording::{Age, Effects, Message, is_field, tells_progress};
use deskhand_expect::wording::{Pattern, is_benign, is_description, tells_success, tells_trouble};
use deskhand_tree::{Node, States, text::normalize};

use crate::doubts::quoted;

/// A shorter value shows up by chance.
const MIN_VALUE_CHARS: usize = 3;

pub(super) struct Acceptance<'a> {
    /// The row's values that are long enough to be recognised.
    values: Vec<&'a str>,
    /// The step submits the row, and no later one could notice a failure. So it needs a sign of success,
    /// where another step only must not meet an error.
    is_final: bool,
    /// The words by which the app has turned the row down, which count even when they are gone.
    refusal: Option<String>,
}

impl<'a> Acceptance<'a> {
    pub fn new(values: impl Iterator<Item = &'a str>, is_final: bool) -> Self {
        Self {
            values: values
                .filter(|it| it.trim().chars().count() >= MIN_VALUE_CHARS)
                .collect(),
            is_final,
            refusal: None,
        }
    }

    /// Says what speaks against the row, given one look at the app after the step.
    pub fn doubt(&mut self, before: &Node, after: &Node, effects: &Effects) -> Option<String> {
        let said = effects
            .messages
            .iter()
            .filter(|it| !it.in_item)
            .chain(&effects.page_lines);
        let said = Vec::from_iter(said.filter(|it| !tells_progress(&it.text)));
        // A later step may answer a dialog.
        let dialogs = effects
            .opened
            .iter()
            .filter(|_| self.is_final)
            .flat_map(Node::walk);
        let dialogs = Vec::from_iter(
            dialogs
                .filter(|it| !it.role.is_control())
                .map(Node::caption),
        );
        let mut texts = said
            .iter()
            .map(|it| it.text.as_str())
            .chain(dialogs.iter().copied());
        let is_confirmed = texts.clone().any(|it| tells_success(it, &self.values));
        let trouble = texts.find(|it| !is_confirmed && self.is_trouble(it));
        self.refusal = self.refusal.take().or(trouble.map(String::from));

        let unknown = said
            .iter()
            .filter(|it| self.is_unknown(it))
            .map(|it| it.text.as_str());
        let unknown = unknown.chain(dialogs).find(|it| !it.trim().is_empty());
        let cause = match (&self.refusal, &effects.invalid, &effects.progress) {
            (Some(text), ..) => format!("the app says {}", quoted(text)),
            (_, Some(field), _) => format!("the field {} has become invalid", quoted(field)),
            (.., Some(text)) => format!("the app still says {}", quoted(text)),
            _ if !self.is_final || is_confirmed || self.listed(after) > self.listed(before) => {
                return None;
            }
            _ if let Some(text) = unknown => format!("the app says {}", quoted(text)),
            _ if !effects.changed => {
                return Some("nothing has changed; if the row is in, follow the step with a `wait` for what shows that".into());
            }
            _ if said.is_empty() && self.is_still_filled(before, after) => {
                "the form still holds the row, and the app says nothing new".into()
            }
            _ => return None,
        };
        Some(cause + "; if the row is in, have the step `expect` what shows that")
    }

    fn is_trouble(&self, text: &str) -> bool {
        let own = (self.values.iter()).fold(text.to_owned(), |text, it| text.replace(it, " "));
        tells_trouble(&own) || normalize(&own).split(' ').any(|it| it == "already")
    }

    /// Whether it has words that may be an error's, in any language.
    fn is_unknown(&self, message: &Message) -> bool {
        let is_status = !message.in_page && is_description(&message.text);
        message.age != Age::Recounted
            && Pattern::of(&message.text, &self.values).is_some()
            && !is_benign(&message.text)
            && !is_status
    }

    /// How often a value of the row shows by itself, as in a list or a heading.
    fn listed(&self, node: &Node) -> usize {
        if is_field(node) && !node.role.is_item() && node.children.is_empty() {
            return 0;
        }
        let is_value = self
            .values
            .iter()
            .any(|it| it.trim() == node.caption().trim());
        match is_value && !node.role.is_control() {
            true => 1,
            false if node.role.is_control() && !node.role.is_item() => 0,
            false => node.children.iter().map(|it| self.listed(it)).sum(),
        }
    }

    /// Whether fields of one line held the row's values, and as many still do.
    fn is_still_filled(&self, before: &Node, after: &Node) -> bool {
        let holds = |it: &&Node| {
            it.role.is_text_field()
                && !it.is(States::MULTILINE)
                && self.values.contains(&it.value.as_str())
        };
        let [before, after] = [before, after].map(|tree| tree.walk().filter(holds).count());
        before > 0 && after >= before
    }
}

#[cfg(test)]
mod tests {
    use deskhand_tree::Role;

    use super::*;

    fn form(value: &str, rows: &[&str]) -> Node {
        let mut field = Node::new(Role::TextBox, "Item");
        field.set_value(value);
        let cells = rows.iter().map(|it| Node::new(Role::Cell, *it));
        Node::new(Role::Document, "").with_children(cells.chain([field]))
    }

    /// The doubt after "Milk" was sent, and a page with this line has loaded.
    fn doubt(is_final: bool, line: Option<&str>, after: &Node) -> Option<String> {
        let line = line.map(|text| Message {
            text: text.into(),
            age: Age::New,
            in_page: true,
            ..Message::default()
        });
        let effects = Effects {
            changed: true,
            page_lines: Vec::from_iter(line),
            ..Effects::default()
        };
        Acceptance::new(["Milk", "2"].into_iter(), is_final).doubt(
            &form("Milk", &["Tea"]),
            after,
            &effects,
        )
    }

    #[test]
    fn the_step_that_submits_a_row_takes_no_unknown_words_for_success() {
        let (emptied, listed) = (form("", &["Tea"]), form("", &["Tea", "Milk"]));
        for line in ["2 left in stock.", "Artikel ist gesperrt.", "Sign in"] {
            assert!(doubt(true, Some(line), &emptied).unwrap().contains(line));
            assert_eq!(doubt(true, Some(line), &listed), None);
            assert_eq!(doubt(false, Some(line), &emptied), None);
        }
        for line in ["Error: not saved", "Milk is already on the list"] {
            assert!(doubt(false, Some(line), &listed).is_some(), "{line}");
        }
        assert_eq!(doubt(true, Some("The item was added"), &emptied), None);
        assert_eq!(doubt(true, None, &emptied), None);
        let kept = doubt(true, None, &form("Milk", &["Tea"])).unwrap();
        assert!(kept.contains("still holds the row"), "{kept}");
    }
}
