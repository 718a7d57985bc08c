//! Turns keys in a spreadsheet into entries of its cells.

use deskhand_desktop::{Operation, operation::Set};
use deskhand_tree::{
    CellAddress, CellRange, Handle, Node, Role, States,
    keys::{Chord, Key},
};

use super::{
    Reducer, Step,
    focus::UNKNOWN_FOCUS,
    jumps::is_jump,
    keyboard::{Run, is, is_arrow},
    step,
    values::around,
};
use crate::{
    model::{
        document::is_paragraph,
        focus::is_in_page,
        sheet::{is_in_sheet, may_show},
        target::Target,
    },
    record::watch::{
        entry::typed,
        timeline::{Input, Timeline},
    },
};

impl Reducer {
    pub(super) fn keys_in_cell(
        &mut self,
        timeline: &Timeline,
        first: usize,
        cell: &Target,
    ) -> usize {
        let input = &timeline.inputs[first];
        let known = self.keyboard.cursor.take();
        self.keyboard.cursor = grid_of(cell).map(|grid| Cursor {
            address: cell.node().cell.parse().ok(),
            row_start: known.and_then(|it| it.row_start),
            grid,
        });
        let is_editing = self.is_editing_cell();
        if moves(input) || input.types() {
            self.keyboard.sheet_window = Some(input.to);
        }
        if self.jumped.contains(&input.to.app) || is_jump(input) && !is_editing {
            return self.keys_from_jump(timeline, first, cell);
        }
        match (is_editing, input.types()) {
            (false, true) => {}
            (true, true) => return self.write(timeline, first, cell, None, Input::types),
            (false, false) if moves(input) => {
                self.keyboard.moves(input.at);
                self.keyboard.strays(input.at, None);
                (self.keyboard.cursor.iter_mut()).for_each(|it| it.follow(input.chord()));
                return first;
            }
            (true, false) if is(input, Key::Tab) => {
                self.move_by_key(timeline, first, cell);
                return first;
            }
            (_, false) => {
                self.press(timeline, first, Some(cell));
                return first;
            }
        }
        // An arrow ends an entry, as Return does.
        let run = Run::at(timeline, first, |it| it.edits() && !moves(it));
        let end = timeline
            .inputs
            .get(run.last + 1)
            .filter(|it| it.to.app == input.to.app);
        if end.is_some_and(|it| is(it, Key::Escape)) {
            return run.last + 1;
        }
        let old = timeline
            .before(run.span)
            .and_then(|look| look.find(cell.node()));
        let states = timeline
            .since(run.span)
            .filter_map(|look| look.find(cell.node()));
        let is_new = |it: &&String| !it.is_empty() && old.is_none_or(|old| old.value != **it);
        let shown = states.map(|it| &it.value).rfind(is_new);
        let entry = match (typed(&run.keys), shown) {
            (Some(text), Some(shown)) if completes(shown, &text) => Some(shown.clone()),
            (Some(text), _)
                if shown.is_some()
                    || old.is_some_and(|it| !it.value.is_empty() && may_show(&text, &it.value)) =>
            {
                Some(text)
            }
            (_, shown) => shown.filter(|_| run.keys[0].text != "=").cloned(),
        };
        // A click or an arrow in the middle of a formula adds a reference to it.
        let is_ended = end.is_some_and(|it| is(it, Key::Tab) || is(it, Key::Return));
        let address = &cell.node().cell;
        match entry.filter(|it| is_ended || !it.starts_with('=')) {
            _ if address.is_empty() => self.leave_out(timeline, run.span, UNKNOWN_FOCUS),
            Some(entry) => {
                let set = Set::new(selector(address), entry);
                self.push(step(set, &cell.view, &[cell], run.span));
            }
            None => self.leave_out(timeline, run.span, &format!("the entry in cell {address}")),
        }
        run.last
    }

    /// Whether the last steps have opened a cell for editing, and not closed it.
    fn is_editing_cell(&self) -> bool {
        let last = self.steps.last();
        last.and_then(Step::target)
            .is_some_and(|it| it.role == Role::Cell)
            && last.is_some_and(|it| match &it.shown.operation {
                Operation::Key(key) => key.chords == ["F2"],
                Operation::Click(click) => click.double,
                other => matches!(other, Operation::Type(_)),
            })
    }
}

/// Whether it is a key that moves a spreadsheet's cursor.
pub(super) fn moves(input: &Input) -> bool {
    (input.chord()).is_some_and(|it| is_arrow(it.key) && !it.modifiers.alt)
        || is(input, Key::Tab)
        || is(input, Key::Return)
}

/// Whether the app has completed a word from those in the column.
pub(super) fn completes(shown: &str, typed: &str) -> bool {
    typed.starts_with(char::is_alphabetic)
        && shown.len() > typed.len()
        && shown.to_lowercase().starts_with(&typed.to_lowercase())
}

pub(super) fn selector(cells: &str) -> String {
    format!("cell \"{cells}\"")
}

/// The spreadsheet's table that this is a part of, or the document of. The cells of a word
/// processor's table hold paragraphs.
pub(super) fn grid_of(part: &Target) -> Option<Target> {
    let document = around(part, |it| it.role == Role::Document).filter(|it| !is_in_page(it))?;
    let is_grid = |it: &&Node| {
        let mut cells = it.children.iter().filter(|it| it.role == Role::Cell);
        it.role == Role::Table && cells.all(|it| it.children.is_empty())
    };
    let parts = &document.node().children;
    let grid = parts
        .iter()
        .find(is_grid)
        .filter(|_| !parts.iter().any(is_paragraph))?;
    Some(Target::of(&part.view, grid))
}

/// The cells that are selected, if this is in a spreadsheet. The name box is asked first, since the
/// app often reports no cell as focused, or an earlier one.
pub(super) fn selected_cells(part: &Target) -> Option<CellRange> {
    let names_cells = |bar: &Node| bar.walk().find_map(|it| it.value.parse().ok());
    let window = part.view.root.at(part.path.get(..1)?)?;
    let bars = window.walk().filter(|it| it.role == Role::Toolbar);
    let named = grid_of(part).and_then(|_| bars.filter_map(names_cells).last());
    named.or_else(|| part.node().cell.parse().ok().filter(|_| is_in_sheet(part)))
}

/// The cell that keys go to, if this focus is in a spreadsheet.
pub(super) fn cell_of(focus: &Target) -> Option<Target> {
    let range = selected_cells(focus)?;
    match focus.node().cell.parse().is_ok_and(|it| range.contains(it)) {
        true => Some(focus.clone()),
        false => Some(cell_in(&grid_of(focus)?, range.first)),
    }
}

/// A view may lack the cell if it is empty.
pub(super) fn cell_in(grid: &Target, address: CellAddress) -> Target {
    let address = address.to_string();
    if let Some(cell) = grid.node().walk().find(|it| it.cell == address) {
        return Target::of(&grid.view, cell);
    }
    let empty = Node {
        handle: Handle::new(address.as_str()),
        cell: address,
        ..Node::new(Role::Cell, "").with_states(States::EDITABLE)
    };
    Target::grafted(&grid.view, grid.path.clone(), empty)
}

/// Where a spreadsheet's cursor should be by now. A spreadsheet is often read more slowly than
/// someone types.
#[derive(Clone)]
pub(super) struct Cursor {
    pub grid: Target,
    /// `None` after a move whose end cannot be foreseen.
    pub address: Option<CellAddress>,
    /// The column that Return goes back to after Tabs.
    pub row_start: Option<u32>,
}

impl Cursor {
    /// The cell that it should be on, which has no address if that is not known.
    pub fn place(&self) -> Target {
        let unknown = Node::new(Role::Cell, "").with_states(States::EDITABLE);
        match self.address {
            Some(address) => cell_in(&self.grid, address),
            None => Target::grafted(&self.grid.view, self.grid.path.clone(), unknown),
        }
    }

    pub fn follow(&mut self, chord: Option<Chord>) {
        let key = chord
            .filter(|it| *it == Chord::plain(it.key))
            .map(|it| it.key);
        let row_start = self.row_start.take();
        self.address = self.address.and_then(|CellAddress { row, column }| {
            let (row, column) = match key? {
                Key::Tab => {
                    self.row_start = row_start.or(Some(column));
                    (row, column + 1)
                }
                Key::Return => (row + 1, row_start.unwrap_or(column)),
                Key::Home => (row, 0),
                Key::Down => (row + 1, column),
                Key::Right => (row, column + 1),
                Key::Up => (row.checked_sub(1)?, column),
                Key::Left => (row, column.checked_sub(1)?),
                _ => return None,
            };
            Some(CellAddress { row, column })
        });
    }

    /// The cell that it should be on, if that is seen to have taken this entry. Hidden cells and the
    /// app's settings can send it elsewhere.
    pub fn cell_that_took(&self, timeline: &Timeline, run: &Run<'_>) -> Option<Target> {
        let (cell, entry) = (cell_in(&self.grid, self.address?), typed(&run.keys)?);
        let old = timeline
            .before(run.span)
            .and_then(|look| look.find(cell.node()));
        let has_it = |now: &Node| {
            let is_new = !now.value.is_empty() && old.is_none_or(|old| old.value != now.value);
            now.value == entry
                || is_new && (may_show(&entry, &now.value) || completes(&now.value, &entry))
        };
        let mut later = timeline
            .looks(run.span.app)
            .filter(|it| it.ended > run.span.last);
        later
            .any(|look| look.find(cell.node()).is_some_and(has_it))
            .then_some(cell)
    }
}
