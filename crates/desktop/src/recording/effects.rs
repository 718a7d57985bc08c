//! What a step was seen to cause. A recording keeps it, and a replay compares it with that.

use std::collections::{HashMap, HashSet};

use deskhand_tree::{
    Node, Ref, Role, States,
    diff::{Change, ChangeKind, focus},
};
use serde::{Deserialize, Serialize};

use super::{
    Age, Message, conceal, conceal_in, is_field, messages,
    progress::{is_loading, pages, progress},
    scrub,
};

/// Longer text is content, which will be another next time, and not a message.
const MAX_PLAIN_CHARS: usize = 60;
const MAX_ANNOUNCED_CHARS: usize = 300;
const MAX_MESSAGES: usize = 16;
/// A page tells how a form was received near its top, and in a list only if that is short.
const MAX_PAGE_LINES: usize = 48;
const MAX_PAGE_LINE_CHARS: usize = 160;
const MAX_LISTED: usize = 3;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Effects {
    /// The action was sent, and nothing at all was seen to come of it.
    pub none: bool,
    /// Something other than the focus changed.
    pub changed: bool,
    /// Nothing changed but text that cannot be edited.
    pub only_text: bool,
    /// Other rows or entries are selected than before.
    pub reselected: bool,
    pub checked: Option<bool>,
    pub opened: Vec<Node>,
    pub closed: Vec<Node>,
    /// Messages that appeared, those in an alert or a status first.
    pub messages: Vec<Message>,
    /// A field that held text is empty, as after a form was accepted.
    pub emptied: bool,
    /// The name of a field that has become invalid.
    pub invalid: Option<String>,
    /// The first new lines of a page that the step has loaded. Most of them are content.
    #[serde(default)]
    pub page_lines: Vec<Message>,
    /// A page that the step has set loading is not there yet.
    #[serde(default)]
    pub loading: bool,
    /// A text such as "Saving…" that the step has brought up, and that still shows.
    #[serde(default)]
    pub progress: Option<String>,
    /// Such a text showed earlier, so the messages are what came of that work.
    #[serde(default)]
    pub follows_progress: bool,
    /// A page had a password field, and has none now.
    #[serde(default)]
    pub logged_in: bool,
}

impl Effects {
    /// Whether the step's result is still to come.
    pub fn is_unfinished(&self) -> bool {
        self.loading || self.progress.is_some()
    }

    /// Sums up those `changes` between two trees that a step has caused. Without a `target`,
    /// it was aimed at the focus.
    pub fn of(before: &Node, after: &Node, changes: &[Change], target: Option<&Node>) -> Self {
        let windows = |kind| {
            let changes = changes.iter().filter(move |change| change.kind == kind);
            (changes.map(|change| &change.element)).filter(|node| node.role.is_window())
        };
        let is_text = |change: &Change| {
            use Role::*;
            let node = &change.element;
            // A browser renames a tab to tell of its memory.
            let is_renamed = change.old.as_ref().is_some_and(|old| old.name != node.name);
            change.kind == ChangeKind::Focused
                || node.role == Tab && is_renamed
                || matches!(node.role, Text | Heading | Paragraph | Status | Alert)
                    && !is_field(node)
        };
        let old_fields = HashMap::<_, _>::from_iter(fields(before));
        let pairs = fields(after).filter_map(|(at, new)| Some((*old_fields.get(&at)?, new)));
        let pairs = Vec::from_iter(pairs);
        let is_emptied = |old: &Node, new: &Node| is_filled(old) && !is_filled(new);
        // A required field may count as invalid as soon as its form is reset.
        let invalid = pairs.iter().find(|(old, new)| {
            new.is(States::INVALID) && !old.is(States::INVALID) && !is_emptied(old, new)
        });
        let all = messages(before, after);
        let page_lines = page_lines(&all, before, after);
        let mut messages = brought_up(all, after, changes);
        // What a browser says beside the page is about links, loading and passwords.
        let aim = target.or_else(|| focus(before));
        if aim.is_some_and(|it| is_in_page(it, before)) {
            messages.retain(|message| message.in_page);
        }
        messages.sort_by_key(|message| !message.is_announced());
        messages.truncate(MAX_MESSAGES);
        let logged_in = asks_for_password(before) && !asks_for_password(after);
        // A browser then offers to save the password, but only until that offer is answered.
        let is_offer = |window: &Node| logged_in && !is_in_page(window, after);
        Self {
            changed: has_change(changes),
            only_text: changes.iter().all(is_text),
            reselected: !selection(before).eq(selection(after)),
            opened: windows(ChangeKind::Added)
                .filter(|it| !is_offer(it))
                .map(scrub)
                .collect(),
            logged_in,
            closed: windows(ChangeKind::Removed).map(scrub).collect(),
            loading: is_loading(before, after, aim),
            progress: progress(&messages, after, target),
            messages,
            page_lines,
            emptied: pairs.iter().any(|(old, new)| is_emptied(old, new)),
            invalid: invalid.map(|(_, field)| scrub(field).name),
            ..Self::default()
        }
    }

    /// Removes passwords wherever they stand.
    pub fn conceal(&mut self, secrets: &[String]) {
        let messages = self.messages.iter_mut().chain(&mut self.page_lines);
        let texts = messages.flat_map(|it| [&mut it.text, &mut it.new_part]);
        (texts.chain(&mut self.invalid).chain(&mut self.progress))
            .for_each(|text| conceal(text, secrets));
        for window in self.opened.iter_mut().chain(&mut self.closed) {
            conceal_in(window, secrets);
        }
    }
}

/// Whether anything other than the focus has changed.
pub fn has_change(changes: &[Change]) -> bool {
    changes
        .iter()
        .any(|change| change.kind != ChangeKind::Focused)
}

/// The text fields by their name and their place among those of that name, which outlast a page
/// that is loaded again.
fn fields(tree: &Node) -> impl Iterator<Item = ((&str, usize), &Node)> {
    let mut counts = HashMap::<&str, usize>::new();
    let is_entry = |node: &&Node| node.role.is_text_field() || node.role == Role::ComboBox;
    tree.walk().filter(is_entry).map(move |node| {
        let count = counts.entry(&node.name).or_default();
        *count += 1;
        ((node.name.as_str(), *count), node)
    })
}

fn selection(tree: &Node) -> impl Iterator<Item = (Option<Ref>, &str)> {
    let selected = (tree.walk()).filter(|it| it.role.is_item() && it.is(States::SELECTED));
    selected.map(|it| (it.reference, it.caption()))
}

fn is_filled(field: &Node) -> bool {
    !field.value.is_empty() || field.is(States::FILLED)
}

/// The messages that came with these changes. Plain text in a new page, dialog or row is content.
fn brought_up(mut found: Vec<Message>, after: &Node, changes: &[Change]) -> Vec<Message> {
    let changes = changes.iter().filter(|it| it.kind != ChangeKind::Focused);
    let changed: HashSet<Ref> = changes.filter_map(|it| it.element.reference).collect();
    let is_changed = |node: &&Node| node.reference.is_some_and(|it| changed.contains(&it));
    found.retain(|message| {
        if message.age == Age::Old || !message.has_words() {
            return false;
        }
        let around = after.lineage(&message.path);
        let is_direct = message.elements.iter().any(|it| changed.contains(it));
        let length = message.text.chars().count();
        !around.last().is_some_and(|it| it.is(States::BUSY))
            && match message.is_announced() {
                true => {
                    length <= MAX_ANNOUNCED_CHARS && (is_direct || around.iter().any(is_changed))
                }
                false => length <= MAX_PLAIN_CHARS && is_direct && !is_entry(&around),
            }
    });
    found
}

fn asks_for_password(tree: &Node) -> bool {
    let mut all = pages(tree).into_iter().flat_map(Node::walk);
    all.any(|it| it.is(States::PASSWORD) && !it.is(States::HIDDEN))
}

/// The new lines of the pages that `before` lacks, outside their tables and long lists.
fn page_lines(all: &[Message], before: &Node, after: &Node) -> Vec<Message> {
    let is_new = |page: &&Node| before.walk().all(|old| old.reference != page.reference);
    let loaded = pages(after).into_iter().flat_map(Node::walk);
    let loaded = Vec::from_iter(loaded.filter(|it| it.role == Role::Document).filter(is_new));
    let is_data = |it: &&Node| match it.role {
        Role::List => it.children.len() > MAX_LISTED,
        role => matches!(
            role,
            Role::Table | Role::Tree | Role::ListBox | Role::Article
        ),
    };
    let is_line = |message: &&Message| {
        let around = after.lineage(&message.path);
        let is_loaded = |node: &&Node| loaded.iter().any(|it| std::ptr::eq(*it, *node));
        message.age == Age::New
            && message.has_words()
            && message.text.chars().count() <= MAX_PAGE_LINE_CHARS
            && around.iter().any(is_loaded)
            && !around.iter().any(is_data)
    };
    let lines = all.iter().filter(|_| !loaded.is_empty()).filter(is_line);
    lines.take(MAX_PAGE_LINES).cloned().collect()
}

fn is_in_page(target: &Node, tree: &Node) -> bool {
    let is_page = |node: &&Node| node.role == Role::Document && !node.is(States::EDITABLE);
    let mut parts = tree.walk().filter(is_page).flat_map(Node::walk);
    parts.any(|node| node.reference == target.reference)
}

/// Whether the last of these is a row, a cell or a list's entry, and so is named by its data.
fn is_entry(lineage: &[&Node]) -> bool {
    lineage.last().is_some_and(|node| node.role.is_item())
}
