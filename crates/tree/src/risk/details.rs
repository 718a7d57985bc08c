//! What the screen says of a commitment, for the person who must approve it.

use super::{
    amount::amounts,
    around::{Around, is_dialog, takes_text},
    concept::Concept as C,
    context::announcement,
    fields::{fields_beside, is_for_message, is_recipient, is_topic},
    lexicon::Words,
};
use crate::{Node, Role, States};

/// How many of a dialog's texts are given.
const MAX_DIALOG_TEXTS: usize = 12;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Details {
    /// What the dialog says, or the text that announces the consequence.
    pub warning: String,
    /// Whom a message or a payment is addressed to.
    pub recipients: Vec<String>,
    /// A mail's subject, or the label of a chat's field, which names its channel.
    pub topic: String,
    /// What has been written in the field for a message.
    pub message: String,
    /// The total, or else the nearest amount of money.
    pub amount: String,
}

/// The numbers in a text that say how many things a step acts on, as in "Delete 3 files?".
pub fn quantities(text: &str) -> Vec<&str> {
    let things = C::ITEMS | C::DATA | C::PART | C::RIGHTS | C::RECIPIENT;
    let is_digit = |c: char| c.is_ascii_digit();
    let (mut found, mut rest) = (Vec::new(), text);
    while let Some(start) = rest.find(is_digit) {
        let after = rest[start..].trim_start_matches(|c| is_digit(c) || c == ':');
        let number = &rest[start..rest.len() - after.len()];
        let next: String = after.chars().take(30).collect();
        let is_next = next.trim_start().starts_with(char::is_alphabetic);
        if is_next && !number.contains(':') && Words::of(&next).starts_with(things) {
            found.push(number);
        }
        rest = after;
    }
    found
}

/// The details around the element at `path`. No password or masked field is among them.
pub fn details(root: &Node, path: &[usize]) -> Details {
    let lineage = root.lineage(path);
    let around = Around::of(root, path);
    let mut fields = fields_beside(&lineage);
    fields.extend(lineage.last().filter(|own| takes_text(own)));
    fields.retain(|field| !field.is(States::PASSWORD));
    let topic = fields.iter().find(|field| is_topic(field));
    let recipients = fields.iter().filter(|field| is_recipient(field));
    let own = lineage.last();
    let written = (own.into_iter().chain(&around.fields))
        .find(|field| is_for_message(field) && !field.is(States::PASSWORD));
    let topic = topic.map(|it| &it.value).or(written.map(|it| &it.name));
    let said = announcement(&around);
    Details {
        warning: match lineage.iter().rfind(|it| is_dialog(it)) {
            Some(dialog) if around.is_dialog => dialog_text(dialog),
            _ => (said.stake.or(said.hint)).map_or(String::new(), |(_, text)| text.into()),
        },
        recipients: recipients.flat_map(|it| addresses(root, it)).collect(),
        topic: topic.cloned().unwrap_or_default(),
        message: written.map(|it| it.value.clone()).unwrap_or_default(),
        amount: amount(lineage[lineage.len() - 1], &around).unwrap_or_default(),
    }
}

/// What is typed into a field, and the addresses that its app has turned into chips before it.
fn addresses(root: &Node, field: &Node) -> Vec<String> {
    let path = root.path_to(&|node| std::ptr::eq(node, field));
    let place = path.as_deref().and_then(<[usize]>::split_last);
    let before = place.and_then(|(&own, parent)| Some(&root.at(parent)?.children[..own]));
    let before = before.unwrap_or_default();
    let last_field = before.iter().rposition(|it| it.walk().any(takes_text));
    let chips = before[last_field.map_or(0, |at| at + 1)..].iter();
    let chips = (chips.chain(&field.children))
        .filter_map(|chip| chip.walk().map(Node::caption).find(|it| it.contains('@')));
    let mut all: Vec<String> = chips.map(str::to_owned).collect();
    let typed = field.value.trim();
    all.retain(|chip| !typed.contains(chip));
    all.extend((!typed.is_empty()).then(|| typed.to_owned()));
    all
}

fn amount(control: &Node, around: &Around) -> Option<String> {
    let first = |text: &str| amounts(text).first().map(|it| (*it).to_owned());
    let is_total = |text: &str| Words::of(text).has(C::TOTAL);
    let typed = around
        .fields
        .iter()
        .find(|field| takes_text(field) && !field.is(States::PASSWORD) && is_total(&field.name));
    // The nearest text is first, so the amount that follows "Total" is the one before it.
    let total = (0..around.texts.len()).filter(|&at| is_total(around.texts[at]));
    let mut totals = total.flat_map(|at| [at, at.saturating_sub(1)]);
    first(&control.name)
        .or_else(|| totals.find_map(|at| first(around.texts[at])))
        .or_else(|| typed.map(|it| it.value.clone()).filter(|it| !it.is_empty()))
        .or_else(|| around.texts.iter().find_map(|text| first(text)))
}

/// The title and the text of a dialog, in the order of reading.
fn dialog_text(dialog: &Node) -> String {
    let controls = dialog.walk().filter(|node| node.role.is_control());
    let on_controls: Vec<&str> = controls.map(|node| &node.name[..]).collect();
    let said = dialog
        .walk()
        .filter(|node| matches!(node.role, Role::Text | Role::Heading | Role::Paragraph))
        .map(|node| node.caption().trim())
        .filter(|text| !on_controls.contains(text))
        .take(MAX_DIALOG_TEXTS);
    let mut texts: Vec<&str> = [dialog.name.trim()].into_iter().chain(said).collect();
    texts.retain(|text| !text.is_empty());
    texts.dedup();
    texts.join(" ")
}
