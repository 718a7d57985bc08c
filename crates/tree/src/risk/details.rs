//! What the screen says of a commitment, for the person who must approve it.

use super::{
    Stake,
    amount::{Rank, amounts, main_amount, rank},
    around::{Around, is_dialog, is_input, takes_text},
    concept::Concept as C,
    context::{Context, MAX_TEXTS_FOR_HINT, announcement},
    fields::{
        choice, destruction, fields_beside, is_for_message, is_recipient, is_topic, is_typed_in,
    },
    label::{self, Meaning},
    lexicon::Words,
};
use crate::{Node, Role, States};

/// How many of a dialog's texts are given.
const MAX_DIALOG_TEXTS: usize = 12;
/// So many texts before a control are close to it.
const MAX_NEAR_TEXTS: usize = 3;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Details {
    /// What the dialog says, or the text that announces the consequence.
    pub warning: String,
    /// The choices in its form that commit, such as an action from a list.
    pub choices: Vec<String>,
    /// Whom a message or a payment is addressed to.
    pub recipients: Vec<String>,
    /// A mail's subject, or the label of a chat's field, which names its channel.
    pub topic: String,
    /// What has been written in the field for a message, or a statement that loses data.
    pub message: String,
    /// What is written in other fields for messages, which this step does not send.
    pub other_drafts: Vec<String>,
    /// The total, or else the main amount of money. A fee or a balance comes last.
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
    let own = lineage[lineage.len() - 1];
    let around = Around::of(root, path);
    let mut fields = fields_beside(&lineage);
    fields.extend(Some(own).filter(|own| takes_text(own)));
    fields.retain(|field| !field.is(States::PASSWORD));
    let topic = fields.iter().find(|field| is_topic(field));
    let inputs = inputs(&lineage, &around);
    // A mail's body may come after its Send button.
    let body = || {
        fields
            .iter()
            .copied()
            .find(|it| topic.is_some() && is_for_message(it))
    };
    let written = written(&lineage, &inputs).or_else(body);
    let topic = topic.map(|it| &it.value).or(written.map(|it| &it.name));
    let statement = || inputs.iter().find_map(|it| destruction(it));
    let message = written.map(|it| &it.value[..]).or_else(statement);
    let mut details = Details {
        recipients: fields.iter().flat_map(|it| addresses(root, it)).collect(),
        topic: topic.cloned().unwrap_or_default(),
        message: message.unwrap_or_default().into(),
        amount: amount(own, &around).unwrap_or_default(),
        ..Details::default()
    };
    if let Some(written) = written {
        let page = lineage
            .iter()
            .rfind(|it| it.role.is_window() || !it.site.is_empty());
        let others = page
            .unwrap_or(&root)
            .walk()
            .filter(|it| !std::ptr::eq(*it, written));
        let drafts = others
            .filter(|it| !it.value.is_empty() && !it.is(States::PASSWORD) && is_for_message(it));
        details.other_drafts = drafts.map(|it| it.value.clone()).collect();
    }
    // A control that says what it does, as "Delete" beside "Save", does not apply the form's choices.
    if label::read(&own.name) < Meaning::Wipes || takes_text(own) {
        let context = Context::new(Around::of(root, path), &lineage);
        let chosen = inputs.iter().filter(|it| context.chosen_in(it).is_some());
        details.choices = chosen.map(|it| choice_text(it)).collect();
    }
    details.warning = match lineage.iter().rfind(|it| is_dialog(it)) {
        Some(dialog) if around.is_dialog => dialog_text(dialog),
        _ => warning(own, around, &details).unwrap_or_default().into(),
    };
    details
}

/// The control, if it is a field, and the fields that go with it. Those of another form do not.
fn inputs<'a>(lineage: &[&'a Node], around: &Around<'a>) -> Vec<&'a Node> {
    let form = lineage.iter().rfind(|it| it.role == Role::Form);
    let in_form = form.into_iter().flat_map(|it| it.walk());
    let in_form = Vec::from_iter(in_form.filter(|it| is_input(it) && !it.is_put_away()));
    let is_in = |all: &[&Node], field: &Node| all.iter().any(|it| std::ptr::eq(*it, field));
    let mut all = Vec::from_iter(lineage.last().copied().filter(|it| takes_text(it)));
    all.extend((around.fields.iter()).filter(|it| in_form.is_empty() || is_in(&in_form, it)));
    all.extend(in_form.iter().filter(|it| !is_in(&around.fields, it)));
    all.retain(|field| !field.is(States::PASSWORD));
    all
}

/// The field with the message: the only one in a box with a Send button, or else one so labelled.
fn written<'a>(lineage: &[&'a Node], inputs: &[&'a Node]) -> Option<&'a Node> {
    let (own, above) = lineage.split_last()?;
    let typed = |node: &'a Node| {
        node.walk()
            .filter(|it| is_typed_in(it) && !it.is_put_away())
    };
    let boxed = above
        .iter()
        .rev()
        .take(3)
        .map(|it| Vec::from_iter(typed(it).take(2)));
    let sends = own.role == Role::Button && Words::of(&own.name).is_only(C::SEND);
    let is_free = |it: &Node| {
        let is_number = !it.value.contains(char::is_alphabetic);
        !(it.is(States::PASSWORD) || is_recipient(it) || is_topic(it) || is_number)
    };
    match { boxed }.find(|fields| !fields.is_empty()).as_deref() {
        Some(&[only]) if sends && is_free(only) => Some(only),
        _ => inputs.iter().copied().find(|it| is_for_message(it)),
    }
}

/// Such as `Action: Delete selected users`.
fn choice_text(field: &Node) -> String {
    let label = field.name.trim().trim_end_matches(':');
    match field.role {
        Role::CheckBox => format!("Ticked: {label}"),
        Role::ComboBox if !label.is_empty() && label != field.value => {
            format!("{label}: {}", field.value)
        }
        _ => format!("Chosen: {}", choice(field).unwrap_or_default()),
    }
}

/// The text that announces what the control does, outside a dialog.
fn warning<'a>(own: &Node, mut around: Around<'a>, details: &Details) -> Option<&'a str> {
    let Around { texts, buttons, .. } = &mut around;
    texts.retain(|text| !explains_another(text, own, buttons));
    let said = announcement(&around);
    // What only mentions a consequence may be about anything, unless it is close and all there is.
    let is_apt = |(_, text): &(Stake, &str)| {
        let mut nearest = around.texts.iter().take(MAX_NEAR_TEXTS);
        let sums = amounts(text);
        (around.texts.len() <= MAX_TEXTS_FOR_HINT
            || around.fields.is_empty() && nearest.any(|it| it == text))
            && details.choices.is_empty()
            && details.message.is_empty()
            && (sums.is_empty() || sums.contains(&&details.amount[..]))
    };
    Some(said.stake.or(said.hint.filter(is_apt))?.1)
}

/// Whether a text tells how to use another button, which it names in quotes.
fn explains_another(text: &str, own: &Node, buttons: &[&Node]) -> bool {
    let quoted = text.split(['"', '“', '”', '„', '«', '»', '「', '」']);
    let quoted = Vec::from_iter(quoted.skip(1).step_by(2).map(str::trim));
    let is_named = |button: &Node| {
        (quoted.iter()).any(|it| !it.is_empty() && button.name.trim().starts_with(it))
    };
    let goes_on = |button: &Node| !Words::of(&button.name).has(C::DECLINE);
    !is_named(own) && buttons.iter().any(|it| is_named(it) && goes_on(it))
}

/// What is typed into a field for recipients, and the addresses that its app has turned into chips
/// before it. Any other field has none.
fn addresses(root: &Node, field: &Node) -> Vec<String> {
    if !is_recipient(field) && !Words::of(&field.name).starts_with(C::RECIPIENT) {
        return Vec::new();
    }
    let path = root.path_to(&|node| std::ptr::eq(node, field));
    let place = path.as_deref().and_then(<[usize]>::split_last);
    let before = place.and_then(|(&own, parent)| Some(&root.at(parent)?.children[..own]));
    let before = before.unwrap_or_default();
    let last_field = before.iter().rposition(|it| it.walk().any(takes_text));
    let before = &before[last_field.map_or(0, |at| at + 1)..];
    // A field's own name may go on with instructions, and then the label before it tells.
    let is_label =
        |it: &Node| !it.role.is_control() && Words::of(it.caption()).is_only(C::RECIPIENT);
    let has_address = || {
        before
            .iter()
            .chain([field])
            .flat_map(Node::walk)
            .any(|it| it.caption().contains('@') || it.value.contains('@'))
    };
    if !(is_recipient(field) || before.iter().any(is_label) && has_address()) {
        return Vec::new();
    }
    // So may a chip's, around a part that has the address alone.
    let chips = before.iter().chain(&field.children).filter_map(|chip| {
        let texts = chip.walk().map(Node::caption);
        let mut texts = texts.filter(|it| it.contains('@'));
        let whole = texts.next()?;
        let is_same = |part: &&str| part.matches('@').count() == whole.matches('@').count();
        texts.find(is_same).or(Some(whole))
    });
    let mut all: Vec<String> = chips.map(str::to_owned).collect();
    let typed = field.value.trim();
    all.retain(|chip| !typed.contains(chip));
    all.extend((!typed.is_empty()).then(|| typed.to_owned()));
    all
}

fn amount(control: &Node, around: &Around) -> Option<String> {
    let typed = around.fields.iter().filter(|field| {
        takes_text(field) && !field.is(States::PASSWORD) && !field.value.is_empty()
    });
    let typed = typed.map(|it| (rank(&it.name), &it.value[..]));
    let typed = typed.filter(|(rank, _)| *rank <= Rank::Named);
    let all = main_amount(&around.texts).into_iter().chain(typed);
    let shown = all.min_by_key(|(rank, _)| *rank).map(|(_, amount)| amount);
    let own = amounts(&control.name).first().copied();
    own.or(shown).map(str::to_owned)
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
