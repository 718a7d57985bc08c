//! Turns a tree into lines, and folds what a reader seldom needs. Each fold says how to open it.

use std::{
    collections::HashSet,
    fmt::Write,
    hash::{DefaultHasher, Hash, Hasher},
};

use super::{
    Lengths, cells, describe, describe_within, mention,
    page::Block,
    runs::{join_runs, note_on_rest},
};
use crate::{Node, Rect, Ref, Role, States, filter::Item, text::quote_unless_plain};

/// A brief outline leaves anything as it is that takes no more than this.
pub(super) const SMALL_BYTES: usize = 900;
/// A list to choose from is folded from this many entries on, down to its first few and its choice.
const LONG_LIST: usize = 30;
const LIST_SAMPLE: usize = 5;
/// An entry that is no wider than this has no room for its name: it is a swatch or a symbol.
const SWATCH_WIDTH: i32 = 48;
/// A toolbar or a side panel with fewer lines is not worth folding.
const MIN_TOOLBAR: usize = 4;
const MIN_PANEL: usize = 10;
/// Outside a toolbar or a status bar, neighbours of one role share a line from this many on.
const LONG_RUN: usize = 8;
const TOOL_CHARS: usize = 16;
const MAX_REMEMBERED: usize = 2000;

/// How much an outline spells out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// One element a line, with nothing folded.
    Full,
    /// `Full`, but with long lists of colours, fonts and the like folded.
    Usual,
    /// For a model, to which every byte costs time.
    Brief,
}

/// What a client has been sent of one app.
#[derive(Default)]
pub struct Sent {
    /// Toolbars and other large parts, each as a hash of what it shows.
    parts: HashSet<u64>,
    windows: HashSet<Ref>,
}

impl Sent {
    /// Whether an outline or a diff has given this window or dialog.
    pub fn has_window(&self, window: &Node) -> bool {
        window
            .reference
            .is_some_and(|it| self.windows.contains(&it))
    }

    /// Notes a part as sent, and says whether one just like it had been. Only a toolbar's refs may differ.
    fn has_had(&mut self, part: &Item<'_>) -> bool {
        let mut hasher = DefaultHasher::new();
        for Item { node, .. } in part.walk() {
            let reference = node.reference.filter(|_| part.node.role != Role::Toolbar);
            (reference, node.role, &node.name, &node.value, node.states).hash(&mut hasher);
        }
        if self.parts.len() >= MAX_REMEMBERED {
            self.parts.clear();
        }
        !self.parts.insert(hasher.finish())
    }
}

/// What decides how a tree is folded for one client.
pub struct Folding<'a> {
    pub detail: Detail,
    pub sent: &'a mut Sent,
    /// The outline comes along with other steps, so parts that the client has are not sent again.
    pub is_aside: bool,
}

/// What is around an element.
#[derive(Clone, Copy, Default)]
pub(super) struct Around {
    /// The bounds of the main window, if that is what it is in.
    main_window: Option<Rect>,
    in_main_window: bool,
    in_document: bool,
    in_drop_down: bool,
    /// In a toolbar or a status bar of the app's own.
    in_bar: bool,
}

impl Around {
    /// What is around the children of `node`.
    pub fn inside(self, node: &Node) -> Self {
        match node.role {
            Role::Window if !self.in_document => Self {
                main_window: node.bounds,
                in_main_window: true,
                ..self
            },
            Role::Dialog | Role::AlertDialog | Role::Menu => Self {
                in_main_window: false,
                ..self
            },
            role => Self {
                in_document: self.in_document || role == Role::Document,
                in_bar: !self.in_document
                    && (self.in_bar || matches!(role, Role::Toolbar | Role::Status))
                    && role != Role::Document,
                in_drop_down: self.in_drop_down || role == Role::ComboBox,
                ..self
            },
        }
    }
}

/// Makes the blocks of one outline, or of one diff.
pub(super) struct Folder<'a> {
    detail: Detail,
    sent: &'a mut Sent,
    /// A toolbar that was sent before is only named.
    skips_known: bool,
    /// So is any other large part, since the client has not asked for just this outline.
    is_aside: bool,
    /// The app has a menu bar, which reaches what its toolbars and panels do.
    has_menus: bool,
    /// Controls were folded, which needs a note at the end.
    pub has_folded: bool,
}

impl<'a> Folder<'a> {
    /// `root` is the app, or else an element that was asked for, whose toolbars and panels stay whole.
    pub fn new(
        Folding {
            detail,
            sent,
            is_aside,
        }: Folding<'a>,
        root: &Node,
        is_diff: bool,
    ) -> Self {
        fn has_menu_bar(node: &Node) -> bool {
            node.role == Role::MenuBar && !node.is(States::HIDDEN)
                || node.role != Role::Document && node.children.iter().any(has_menu_bar)
        }
        let is_app = root.role == Role::Application;
        Self {
            detail,
            sent,
            skips_known: is_app && (detail == Detail::Brief || is_diff && detail == Detail::Usual),
            is_aside: is_diff || is_aside,
            has_menus: is_app && has_menu_bar(root),
            has_folded: false,
        }
    }

    pub fn note_window(&mut self, node: &Node) {
        if self.sent.windows.len() >= MAX_REMEMBERED {
            self.sent.windows.clear();
        }
        (self.sent.windows).extend(node.reference.filter(|_| node.role.is_window()));
    }

    /// Whether an item is to be written briefly. What is small is clearest as it is.
    pub fn is_brief_for(&self, item: &Item<'_>) -> bool {
        let is_long_text = item.node.role == Role::Paragraph && item.node.is(States::EDITABLE);
        let is_toolbar = item.node.role == Role::Toolbar;
        let bytes = item.walk().map(|it| describe(it.node).len() + 5);
        self.detail == Detail::Brief
            && (is_toolbar || is_long_text || bytes.sum::<usize>() > SMALL_BYTES)
    }

    /// The block of an item that was asked for, so that it is not folded itself.
    pub fn opened<'n>(&mut self, item: &Item<'n>, around: Around, brief: bool) -> Block<'n> {
        let mut block = Block::leaf(item.node, line(item.node, brief));
        if is_closed_menu_bar(item) {
            let titles = item
                .children
                .iter()
                .filter(|menu| !menu.node.name.is_empty());
            let titles = Vec::from_iter(titles.map(|menu| quote_unless_plain(&menu.node.name)));
            let _ = write!(block.line, ": {}", titles.join(", "));
        } else {
            block.children = self.blocks(&item.children, around.inside(item.node), brief);
        }
        block
    }

    pub fn blocks<'n>(
        &mut self,
        items: &[Item<'n>],
        around: Around,
        brief: bool,
    ) -> Vec<Block<'n>> {
        let plain = brief.then(|| cells::without_repeated_text(items)).flatten();
        let items = plain.as_deref().unwrap_or(items);
        let mut blocks = Vec::from_iter(cells::rows(items).map(|run| match run {
            [single] => self.block(single, around, brief),
            row if brief => cells::brief_row(row),
            row => cells::row(row),
        }));
        if !brief {
            return blocks;
        }
        if self.has_menus && around.in_main_window && !around.in_document {
            shorten_toolbox(&mut blocks);
        }
        drop_repeated_buttons(&mut blocks, items);
        join_runs(blocks, if around.in_bar { 2 } else { LONG_RUN })
    }

    pub fn block<'n>(&mut self, item: &Item<'n>, around: Around, brief: bool) -> Block<'n> {
        let node = item.node;
        let is_bar = is_toolbar(item);
        let is_apps_own = brief && self.has_menus && around.in_main_window && !around.in_document;
        if self.detail != Detail::Full && is_long_list(item, around) {
            self.sample(item, around, brief)
        } else if is_apps_own && (is_bar || is_side_panel(item, around)) {
            self.folded(item, around)
        } else if self.is_known(item, is_bar) {
            let rest = note_on_rest("as before", node);
            Block::leaf(node, line(node, brief)).with_note(rest)
        } else if brief && let Some(sheet) = cells::sheet(item) {
            sheet
        } else if brief && let Some(control) = labelled_control(item) {
            self.block(control, around, brief)
        } else if brief
            && let [only] = &item.children[..]
            && only_wraps(node, only.node)
        {
            self.block(only, around, brief)
        } else {
            self.opened(item, around, brief)
        }
    }

    /// Notes a toolbar or a large part as sent, and says whether it need only be named this time.
    fn is_known(&mut self, item: &Item<'_>, is_bar: bool) -> bool {
        if is_bar {
            let has_focus = item.walk().any(|it| it.node.is(States::FOCUSED));
            return self.sent.has_had(item) && self.skips_known && !has_focus;
        }
        self.detail == Detail::Brief
            && !item.node.role.is_window()
            && size(item) >= MIN_PANEL
            && self.sent.has_had(item)
            && self.skips_known
            && self.is_aside
    }

    /// Gathers the side panels below an item that a brief outline would fold.
    pub fn find_side_panels<'n>(
        &self,
        item: &Item<'n>,
        around: Around,
        panels: &mut Vec<&'n Node>,
    ) {
        if !self.has_menus || self.detail != Detail::Brief || around.in_document {
            return;
        }
        match around.in_main_window && is_side_panel(item, around) {
            true => panels.push(item.node),
            false => (item.children.iter())
                .for_each(|it| self.find_side_panels(it, around.inside(item.node), panels)),
        }
    }

    /// A long list with its first entries and those that are chosen.
    fn sample<'n>(&mut self, list: &Item<'n>, around: Around, brief: bool) -> Block<'n> {
        let marks = States::SELECTED | States::CHECKED | States::FOCUSED;
        let entries = list.children.iter().enumerate();
        let kept = entries.filter(|(at, it)| *at < LIST_SAMPLE || it.node.states.intersects(marks));
        let kept = Vec::from_iter(kept.map(|(_, entry)| entry.clone()));
        let rest = (list.children.len() - kept.len()) as u64 + list.node.more;
        let block = Block {
            children: self.blocks(&kept, around.inside(list.node), brief),
            ..Block::leaf(list.node, line(list.node, brief))
        };
        block.with_note(note_on_rest(&format!("{rest} more items"), list.node))
    }

    /// A toolbar or a panel, with only those parts that tell the state of the work.
    fn folded<'n>(&mut self, item: &Item<'n>, around: Around) -> Block<'n> {
        let mut kept = Vec::new();
        keep_telling(item, item.node.role == Role::Toolbar, &mut kept);
        let hidden = size(item).saturating_sub(kept.iter().map(|it| size(it) + 1).sum());
        self.has_folded = true;
        let inside = Around {
            in_main_window: false,
            in_document: true,
            in_bar: true,
            ..around
        };
        Block {
            children: self.blocks(&kept, inside, true),
            ..Block::leaf(
                item.node,
                format!("{} ({hidden} folded)", mention(item.node)),
            )
        }
    }
}

/// Cuts the names of many buttons in a row, which are tool tips.
fn shorten_toolbox(blocks: &mut [Block<'_>]) {
    let is_tool = |block: &Block<'_>| block.node.role == Role::Button && block.children.is_empty();
    let runs = blocks.chunk_by_mut(|a, b| is_tool(a) && is_tool(b));
    for tool in runs.filter(|run| run.len() >= MIN_PANEL).flatten() {
        let name = TOOL_CHARS;
        tool.line = describe_within(
            tool.node,
            Lengths {
                name,
                ..Lengths::brief(tool.node)
            },
        );
    }
}

/// Gives the buttons that every row of a list has for the first row alone.
fn drop_repeated_buttons(blocks: &mut [Block<'_>], items: &[Item<'_>]) {
    fn buttons<'n>(row: &Item<'n>) -> Option<Vec<(&'n str, States)>> {
        let button = |it: &Item<'n>| {
            let is_plain = it.node.role == Role::Button && it.children.is_empty();
            is_plain.then_some((
                it.node.name.as_str(),
                it.node.states - States::HIDDEN - States::OFFSCREEN,
            ))
        };
        let is_row =
            row.node.role.is_item() && !row.node.name.is_empty() && !row.children.is_empty();
        row.children
            .iter()
            .map(button)
            .collect::<Option<_>>()
            .filter(|_| is_row)
    }
    let Some(first) = items
        .first()
        .and_then(buttons)
        .filter(|_| blocks.len() == items.len())
    else {
        return;
    };
    let rows = blocks.iter_mut().zip(items).skip(1);
    let alike = Vec::from_iter(rows.filter(|(_, row)| buttons(row).as_ref() == Some(&first)));
    if alike.len() >= MIN_TOOLBAR {
        alike
            .into_iter()
            .for_each(|(block, _)| block.children.clear());
        blocks[0].note = Some("the rows below have these buttons too: see --under a row".into());
    }
}

fn line(node: &Node, brief: bool) -> String {
    match brief {
        true => describe_within(node, Lengths::brief(node)),
        false => describe(node),
    }
}

/// The number of lines below an item.
fn size(item: &Item<'_>) -> usize {
    item.walk().count() - 1
}

fn is_closed_menu_bar(item: &Item<'_>) -> bool {
    item.node.role == Role::MenuBar
        && (1..=30).contains(&item.children.len())
        && item.children.iter().all(|menu| menu.children.is_empty())
        && item.children.iter().any(|menu| !menu.node.name.is_empty())
}

/// Some toolbars are forms, such as the head of a mail, and do not count.
fn is_toolbar(item: &Item<'_>) -> bool {
    let buttons = item.walk().filter(|it| it.node.role == Role::Button);
    item.node.role == Role::Toolbar && size(item) >= MIN_TOOLBAR && buttons.count() * 2 > size(item)
}

/// Whether an element says nothing that its one child does not.
fn only_wraps(node: &Node, child: &Node) -> bool {
    use Role::*;
    let is_wrapper = match node.role {
        Generic | Group | Tab | TabList | Toolbar | Banner | Main | Form | Complementary => true,
        List | ListItem => !child.role.is_item() || child.name.is_empty(),
        Table => matches!(child.role, ListBox | Tree),
        _ => false,
    };
    is_wrapper && node.name.is_empty() && node.value.is_empty() && !node.is_cut()
}

/// The control of a row that only lays out that control and its label.
fn labelled_control<'i, 'n>(row: &'i Item<'n>) -> Option<&'i Item<'n>> {
    let [label, cell] = &row.children[..] else {
        return None;
    };
    let [control] = &cell.children[..] else {
        return None;
    };
    let is_layout = row.node.role == Role::Row && label.children.is_empty();
    (is_layout && control.node.role.is_control() && control.node.name == label.node.name)
        .then_some(control)
}

/// Whether an item is a long list to choose from, and not the records that a window is there to show.
fn is_long_list(list: &Item<'_>, around: Around) -> bool {
    let Some(first) = list.children.first().map(|entry| entry.node) else {
        return false;
    };
    let is_entry = |entry: &Item<'_>| {
        entry.children.is_empty() && entry.node.role == first.role && entry.node.cell.is_empty()
    };
    let are_swatches =
        first.bounds.is_some_and(|it| it.width <= SWATCH_WIDTH) && first.name.chars().count() > 4;
    let is_item = first.role.is_item();
    let is_drop_down = around.in_drop_down || list.node.role == Role::ComboBox;
    list.children.len() >= LONG_LIST
        && list.children.iter().all(is_entry)
        && (are_swatches && (is_item || first.role.is_control())
            || is_drop_down
            || is_item && !around.in_main_window && !around.in_document)
}

/// Whether an item is a narrow column of controls beside what the window is about.
fn is_side_panel(item: &Item<'_>, around: Around) -> bool {
    use Role::*;
    let is_narrow = |(own, window): (Rect, Rect)| {
        own.width <= window.width / 3 && own.height >= window.height / 4
    };
    matches!(item.node.role, Generic | Group | TabList | Complementary)
        && item
            .node
            .bounds
            .zip(around.main_window)
            .is_some_and(is_narrow)
        && size(item) >= MIN_PANEL
        && item.walk().all(|it| it.node.role != Document)
}

/// Gathers a toolbar's fields and pressed buttons, or a panel's trees and the field that has the focus.
fn keep_telling<'n>(item: &Item<'n>, in_toolbar: bool, kept: &mut Vec<Item<'n>>) {
    let is_field = |node: &Node| node.role.is_text_field() || node.role == Role::ComboBox;
    for child in &item.children {
        let node = child.node;
        let is_telling = match node.role {
            Role::Tree | Role::Table => !child.children.is_empty(),
            _ if in_toolbar => is_field(node) || node.states.intersects(States::PRESSED),
            _ => is_field(node) && node.is(States::FOCUSED),
        };
        let is_named_wrapper = in_toolbar && !node.name.is_empty();
        match child.children.first().filter(|it| is_field(it.node)) {
            _ if is_telling => kept.push(child.clone()),
            // The field has its name from what is around it.
            Some(field) if is_named_wrapper => kept.push(Item {
                node,
                children: vec![field.clone()],
            }),
            _ => keep_telling(child, in_toolbar, kept),
        }
    }
}
