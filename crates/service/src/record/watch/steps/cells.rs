//! Turns keys in a spreadsheet into entries of its cells.

use deskhand_desktop::{Operation, operation::Set};
use deskhand_tree::{CellRange, Handle, Node, Role, States, keys::Key};

use super::{
    Reducer, Step,
    keyboard::{Run, is, is_arrow},
    step,
    values::{around, has_secret_field},
};
use crate::{
    model::{focus::is_in_page, sheet::is_in_sheet, target::Target},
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
        let moves = |it: &Input| {
            it.chord()
                .is_some_and(|it| is_arrow(it.key) && !it.modifiers.alt)
                || is(it, Key::Tab)
                || is(it, Key::Return)
        };
        match (self.is_editing_cell(), input.types()) {
            (false, true) => {}
            (true, true) => return self.write(timeline, first, cell, None, Input::types),
            (false, false) if moves(input) => {
                self.keyboard.moves(input.at);
                self.keyboard.strays(input.at, None);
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
            (Some(text), _) if shown.is_some() || !has_secret_field(timeline, run.span) => {
                Some(text)
            }
            (_, shown) => shown.filter(|_| run.keys[0].text != "=").cloned(),
        };
        // A click or an arrow in the middle of a formula adds a reference to it.
        let is_ended = end.is_some_and(|it| is(it, Key::Tab) || is(it, Key::Return));
        let address = &cell.node().cell;
        match entry.filter(|it| is_ended || !it.starts_with('=')) {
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

/// Whether the app has completed a word from those in the column.
fn completes(shown: &str, typed: &str) -> bool {
    typed.starts_with(char::is_alphabetic)
        && shown.len() > typed.len()
        && shown.to_lowercase().starts_with(&typed.to_lowercase())
}

pub(super) fn selector(cells: &str) -> String {
    format!("cell \"{cells}\"")
}

/// The cells that are selected, if this is a spreadsheet's grid or a part of it. The name box is
/// asked first, since the app often reports no cell as focused, or an earlier one.
pub(super) fn selected_cells(part: &Target) -> Option<CellRange> {
    let document = around(part, |it| it.role == Role::Document);
    let in_table = around(part, |it| it.role == Role::Table).filter(|it| !is_in_page(it));
    let names_cells = |bar: &Node| bar.walk().find_map(|it| it.value.parse().ok());
    let window = part.view.root.at(part.path.get(..1)?)?;
    let bars = window.walk().filter(|it| it.role == Role::Toolbar);
    let named = (document.and(in_table)).and_then(|_| bars.filter_map(names_cells).last());
    named.or_else(|| part.node().cell.parse().ok().filter(|_| is_in_sheet(part)))
}

/// The cell that keys go to, if this focus is in a spreadsheet. A view may lack it if it is empty.
pub(super) fn cell_of(focus: &Target) -> Option<Target> {
    let range = selected_cells(focus)?;
    if focus.node().cell.parse().is_ok_and(|it| range.contains(it)) {
        return Some(focus.clone());
    }
    let (table, address) = (
        around(focus, |it| it.role == Role::Table)?,
        range.first.to_string(),
    );
    if let Some(cell) = table.node().walk().find(|it| it.cell == address) {
        return Some(Target::of(&focus.view, cell));
    }
    let empty = Node {
        handle: Handle::new(address.as_str()),
        cell: address,
        ..Node::new(Role::Cell, "").with_states(States::EDITABLE)
    };
    Some(Target::grafted(&focus.view, table.path, empty))
}
