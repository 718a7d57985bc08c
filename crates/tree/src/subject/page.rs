//! Flattens a window, a dialog or a web page into its texts and controls, in reading order.
//!
//! Browsers leave most plain boxes out of the tree, so a card may be no more than a run of siblings.

use std::{cell::OnceCell, ops::Range};

use super::{
    text::{Kind, Text},
    words::SETTINGS,
};
use crate::{CellAddress, Node, Rect, Role};

/// An element, by its place in reading order.
pub(super) struct Entry<'a> {
    pub node: &'a Node,
    pub parent: Option<usize>,
    /// The place after its last descendant.
    pub end: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Source {
    /// A heading, or the name of a group.
    Heading,
    Plain,
    /// The name of a link or a check box, which may be a record's name or a command.
    Link,
    /// The name of any other control.
    Control,
    /// A field's contents.
    Field,
    Image,
}

/// A line of text, or a control.
pub(super) struct Piece {
    pub at: usize,
    pub raw: String,
    label: String,
    pub source: Source,
    pub bounds: Option<Rect>,
    /// It is in a list's item, a navigation bar or the like, and so is not about the page's record.
    pub is_aside: bool,
    text: OnceCell<Text>,
}

impl Piece {
    /// The last of a row of headers is neither, to the first cell below them.
    fn is_beside_or_above(&self, other: &Self) -> bool {
        (self.bounds.zip(other.bounds))
            .is_none_or(|(own, other)| own.x < other.right() || own.bottom() > other.y)
    }
}

pub(super) struct Page<'a> {
    pub entries: Vec<Entry<'a>>,
    pub pieces: Vec<Piece>,
    is_settings: OnceCell<bool>,
}

/// What a node inherits from those around it.
#[derive(Clone, Copy, Default)]
struct Within<'a> {
    is_aside: bool,
    /// Its texts are those of a piece that has been added, or are hidden.
    is_mute: bool,
    column: &'a str,
}

/// Whether a node's contents are about something else than those around it.
pub(super) fn is_scope(node: &Node) -> bool {
    node.role.is_window() || matches!(node.role, Role::Document | Role::Menu)
}

/// Whether a node is one record of a collection.
pub(super) fn is_record(node: &Node) -> bool {
    node.role.is_item() && node.role != Role::Cell || node.role == Role::Article
}

pub(super) fn row_of(node: &Node) -> Option<u32> {
    Some(node.cell.parse::<CellAddress>().ok()?.row)
}

impl<'a> Page<'a> {
    pub fn new(scope: &'a Node) -> Self {
        let mut page = Self {
            entries: Vec::new(),
            pieces: Vec::new(),
            is_settings: OnceCell::new(),
        };
        page.add(scope, None, Within::default(), &[]);
        page.mark_positions();
        page
    }

    /// Marks the numbers of rows that count 1, 2, 3, since those give a row's place and not its record.
    fn mark_positions(&self) {
        let starts_row = |piece: &Piece| {
            let node = |at: usize| self.entries[at].node;
            let is_first_cell =
                |it: &Node| it.cell.parse().is_ok_and(|it: CellAddress| it.column == 0);
            let row = (self.upward(piece.at))
                .find(|&at| is_record(node(at)) || is_first_cell(node(at)))?;
            let first = &self.pieces[self.pieces_in(self.span(row)).start];
            std::ptr::eq(first, piece).then_some(self.entries[row].parent)
        };
        let numbered = self.pieces.iter().filter_map(|piece| {
            let number: usize = piece.raw.trim_end_matches('.').parse().ok()?;
            let is_id = piece.label.eq_ignore_ascii_case("id");
            Some((starts_row(piece).filter(|_| !is_id)?, number, piece))
        });
        for rows in Vec::from_iter(numbered).chunk_by(|a, b| a.0 == b.0) {
            if (1..).zip(rows).all(|(place, row)| row.1 == place) {
                for (_, _, piece) in rows {
                    piece.text.get_or_init(|| Text::passing(&piece.raw));
                }
            }
        }
    }

    /// Whether the title or the first heading says that this page holds settings.
    pub fn is_settings(&self) -> bool {
        *self.is_settings.get_or_init(|| {
            let heading = self
                .pieces
                .iter()
                .find(|it| it.source == Source::Heading && !it.is_aside);
            let titles = [&self.entries[0].node.name]
                .into_iter()
                .chain(heading.map(|it| &it.raw));
            { titles }.any(|title| SETTINGS.is_in(&title.to_lowercase()))
        })
    }

    /// The place of the node that these child indices lead to.
    pub fn place_of(&self, path: &[usize]) -> Option<usize> {
        path.iter()
            .try_fold(0, |parent, &index| self.children(parent).nth(index))
    }

    pub fn children(&self, parent: usize) -> impl Iterator<Item = usize> {
        let end = self.entries[parent].end;
        let within = move |at: usize| (at < end).then_some(at);
        std::iter::successors(within(parent + 1), move |&at| within(self.entries[at].end))
    }

    /// Lists a node and those around it, from the inside out, without the scope itself.
    pub fn upward(&self, at: usize) -> impl Iterator<Item = usize> + Clone {
        std::iter::successors(Some(at), |&at| self.entries[at].parent).filter(|&at| at != 0)
    }

    pub fn span(&self, at: usize) -> Range<usize> {
        at..self.entries[at].end
    }

    /// The indices of the pieces that these nodes have.
    pub fn pieces_in(&self, nodes: Range<usize>) -> Range<usize> {
        let first = |at| self.pieces.partition_point(|piece| piece.at < at);
        first(nodes.start)..first(nodes.end.max(nodes.start))
    }

    /// What a piece says. The piece before it may be its label.
    pub fn text(&self, index: usize) -> &Text {
        let piece = &self.pieces[index];
        piece.text.get_or_init(|| {
            let before = index.checked_sub(1).map(|index| &self.pieces[index]);
            let label = before
                .filter(|it| it.source == Source::Plain && piece.source != Source::Heading)
                .filter(|it| it.is_beside_or_above(piece))
                // In a row of headers, one label follows another.
                .filter(|it| {
                    it.raw.ends_with([':', '：']) || Text::new(&piece.raw, "").kind != Kind::Label
                })
                .filter(|it| piece.label.is_empty() && Text::new(&it.raw, "").kind == Kind::Label);
            let mut text = Text::new(&piece.raw, label.map_or(&piece.label, |it| &it.raw));
            if piece.source == Source::Heading && text.kind == Kind::Label {
                text.kind = Kind::Name;
            }
            text
        })
    }

    fn add(
        &mut self,
        node: &'a Node,
        parent: Option<usize>,
        outer: Within<'a>,
        columns: &[&'a str],
    ) {
        use Role::*;
        let at = self.entries.len();
        self.entries.push(Entry {
            node,
            parent,
            end: at + 1,
        });
        if parent.is_some() && is_scope(node) {
            return;
        }
        let is_frame = matches!(
            node.role,
            Navigation | Complementary | ContentInfo | MenuBar | TabList | Status | Alert | Tooltip
        );
        let is_item = node.role.is_item() && !is_key_and_value(node, columns);
        let mut within = Within {
            is_aside: outer.is_aside || is_frame || is_item && !self.is_in_plain_row(parent, outer),
            is_mute: outer.is_mute || node.is_put_away() && !self.entries[0].node.is_put_away(),
            ..outer
        };
        if let Ok(address) = node.cell.parse::<CellAddress>() {
            within.column = columns.get(address.column as usize).unwrap_or(&"");
        }
        let first = self.pieces.len();
        if !within.is_mute && parent.is_some() {
            within.is_mute = self.add_own(at, within);
        }
        let own_columns = (node.role == Table || node.role == Tree).then(|| columns_of(node));
        let columns = own_columns.as_deref().unwrap_or(columns);
        for (index, child) in node.children.iter().enumerate() {
            if node.role == Row && node.children.len() == columns.len() {
                within.column = columns[index];
            }
            self.add(child, Some(at), within, columns);
        }
        self.entries[at].end = self.entries.len();
        // A row or a cell that has no text below it is known by its own.
        let is_content = |piece: &Piece| piece.source != Source::Control;
        let caption = node.caption().trim();
        let caption = if caption.is_empty() || caption == node.cell {
            node.value.trim()
        } else {
            caption
        };
        if !within.is_mute
            && (node.role.is_item() || matches!(node.role, Paragraph | RowHeader | Generic))
            && !self.pieces[first..]
                .iter()
                .any(|it| is_content(it) || caption.contains(&it.raw))
            && !caption.is_empty()
        {
            let piece = self.piece(at, caption, Source::Plain, within);
            self.pieces.insert(first, piece);
        }
    }

    /// Whether this is a row that pairs a label with its value, and so belongs to the page's record.
    fn is_in_plain_row(&self, parent: Option<usize>, outer: Within<'_>) -> bool {
        !outer.is_aside && parent.is_some_and(|at| self.entries[at].node.role == Role::Row)
    }

    /// Adds a node's own piece. Returns whether that covers the texts below it.
    fn add_own(&mut self, at: usize, within: Within<'_>) -> bool {
        use Role::*;
        let node = self.entries[at].node;
        let name = node.caption().trim();
        let (raw, source) = match node.role {
            Text => {
                self.add_text(at, within);
                return true;
            }
            ColumnHeader | ScrollBar | ProgressBar => return true,
            Heading if !name.is_empty() => (name, Source::Heading),
            Image if !name.is_empty() => (name, Source::Image),
            Group | Generic | Region | Article | Form if is_group_name(node) => {
                (name, Source::Heading)
            }
            Link | CheckBox | Radio => (name, Source::Link),
            role if role.is_text_field() || role == ComboBox => (node.value.trim(), Source::Field),
            role if role.is_control() && !role.is_item() => (name, Source::Control),
            _ => return false,
        };
        let mut piece = self.piece(at, raw, source, within);
        if source == Source::Field && !name.is_empty() {
            name.clone_into(&mut piece.label);
        }
        self.pieces.push(piece);
        !matches!(node.role, Group | Generic | Region | Article | Form)
    }

    /// Adds static text. It continues the line before it if the two make a sentence.
    fn add_text(&mut self, at: usize, within: Within<'_>) {
        let Entry { node, parent, .. } = self.entries[at];
        let (text, previous) = (node.caption(), &self.entries[at - 1]);
        let before = previous.node.caption();
        let is_spaced = before.ends_with(' ') || text.starts_with(' ');
        let flows = previous.parent == parent && previous.node.role == Role::Text && is_spaced;
        match self.pieces.last_mut() {
            _ if !text.contains(char::is_alphanumeric) => {}
            Some(last) if last.source == Source::Heading && last.raw == text.trim() => {}
            Some(last) if flows && before.contains(char::is_alphanumeric) => {
                last.raw = format!("{} {}", last.raw, text.trim());
            }
            _ => {
                let lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
                for line in lines.take(4) {
                    self.pieces
                        .push(self.piece(at, line, Source::Plain, within));
                }
            }
        }
    }

    fn piece(&self, at: usize, raw: &str, source: Source, within: Within<'_>) -> Piece {
        Piece {
            at,
            raw: raw.to_owned(),
            label: within.column.to_owned(),
            source,
            bounds: self.entries[at].node.bounds.filter(|it| !it.is_empty()),
            is_aside: within.is_aside,
            text: OnceCell::new(),
        }
    }
}

fn columns_of(table: &Node) -> Vec<&str> {
    let headers = table
        .walk()
        .take(200)
        .filter(|it| it.role == Role::ColumnHeader);
    headers.map(Node::caption).collect()
}

/// Whether a row or a list's item only gives one value with its label, as in a record's details.
fn is_key_and_value(node: &Node, columns: &[&str]) -> bool {
    let first = node
        .walk()
        .map(Node::caption)
        .find(|it| it.contains(char::is_alphanumeric));
    let is_labelled = |text: Text| text.kind == Kind::Label || text.is_labelled_name();
    (node.role == Role::Row && node.children.len() == 2 && columns.len() != 2
        || node.role == Role::ListItem && first.is_some_and(|it| it.contains(':')))
        && first.is_some_and(|first| is_labelled(Text::new(first, "")))
}

/// Whether a container of controls has a name of its own, and not one that is made of theirs.
fn is_group_name(node: &Node) -> bool {
    let name = node.name.trim();
    !name.is_empty()
        && (node.walk().find(|it| it.role.is_control()))
            .is_some_and(|control| control.name.is_empty() || !name.contains(&control.name))
}
