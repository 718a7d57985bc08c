//! Keeps the keys in a spreadsheet as keys, once a jump such as Ctrl+End has moved its cursor.
//!
//! Where a jump ends depends on the data, so the cells' addresses would be wrong for the next run.

use deskhand_desktop::operation::{Key as Press, Select, Type};
use deskhand_tree::{
    Node, Role,
    keys::{Chord, Key},
};

use super::{
    Reducer,
    cells::{Cursor, completes, grid_of, moves, selector},
    focus::UNKNOWN_FOCUS,
    keyboard::{Run, is, is_arrow},
    step,
    values::has_secret_field,
};
use crate::{
    model::{sheet::is_in_sheet, target::Target},
    record::watch::{
        entry::typed,
        timeline::{Input, Look, Timeline},
    },
};

/// Whether it is a key that takes the cursor to an edge of the data, or to another sheet.
pub(super) fn is_jump(input: &Input) -> bool {
    input.chord().is_some_and(|it| {
        is_arrow(it.key) && !it.modifiers.alt && (it.modifiers.ctrl || it.modifiers.meta)
    })
}

impl Reducer {
    /// The cell that a key goes to although the focus was not seen on one. A spreadsheet may report
    /// no focus, or its cell's editor. With `stays`, the key before went to a cell of this window.
    pub(super) fn unseen_cell(
        &self,
        input: &Input,
        before: Option<&Look>,
        focus: Option<&Target>,
        stays: bool,
    ) -> Option<Target> {
        if focus.is_some_and(is_in_sheet) {
            return None;
        } else if stays {
            return self.keyboard.cursor.as_ref().map(Cursor::place);
        }
        let is_nowhere = focus.is_none_or(|it| it.node().role.is_window());
        let view = &before.filter(|_| is_nowhere && is_jump(input))?.view;
        let mut tables = view.front()?.walk().filter(|it| it.role == Role::Table);
        let cursor = Cursor {
            grid: tables.find_map(|it| grid_of(&Target::of(view, it)))?,
            address: None,
            row_start: None,
        };
        Some(cursor.place())
    }

    /// Takes a jump, or some keys after one.
    pub(super) fn keys_from_jump(
        &mut self,
        timeline: &Timeline,
        first: usize,
        cell: &Target,
    ) -> usize {
        let input = &timeline.inputs[first];
        if input.chord() == Some(Chord::plain(Key::Function(2))) {
            self.keyboard.is_in_entry = true;
        } else if [Key::Return, Key::Tab, Key::Escape]
            .iter()
            .any(|&it| is(input, it))
        {
            self.keyboard.is_in_entry = false;
        } else if input.types() && self.keyboard.is_in_entry {
            return self.write(timeline, first, cell, None, Input::types);
        } else if input.types() {
            return self.type_at_cursor(timeline, first, cell);
        }
        if !self.jumped.contains(&input.to.app) {
            self.begin_jump(timeline, first, cell);
        }
        match moves(input) {
            true => self.move_by_key(timeline, first, cell),
            false => self.press(timeline, first, None),
        }
        first
    }

    /// Selects the cells that a first jump starts from, if that matters to where it ends.
    fn begin_jump(&mut self, timeline: &Timeline, first: usize, cell: &Target) {
        let (input, span) = (&timeline.inputs[first], timeline.span(first, first));
        let chord = input.chord();
        let Some(chord) = chord.filter(|it| !matches!(it.key, Key::PageUp | Key::PageDown)) else {
            return;
        };
        let (address, extends) = (&cell.node().cell, chord.modifiers.shift);
        if matches!(chord.key, Key::Home | Key::End) && !extends {
            self.keyboard.is_lost = false;
        } else if self.keyboard.astray_since.is_some() && (extends || address.is_empty()) {
            self.restore_caret(timeline, span, false);
        } else if address.is_empty() {
            let what = format!("the cell that {chord} started from, which was not seen");
            self.leave_out(timeline, span, &what);
        } else {
            let select = Select::new([selector(address)]);
            self.push(step(select, &cell.view, &[cell], span));
        }
        self.jumped.insert(span.app);
        self.keyboard.is_in_entry = false;
    }

    /// Adds a key that moves the cursor. It has no target and no effects, since both differ by run.
    pub(super) fn move_by_key(&mut self, timeline: &Timeline, first: usize, cell: &Target) {
        let (input, span) = (&timeline.inputs[first], timeline.span(first, first));
        let Some(chord) = input.chord() else { return };
        self.press_tabs(&cell.view, span);
        self.push(step(Press::new(chord.to_string()), &cell.view, &[], span));
        self.keyboard.moves(input.at);
        (self.keyboard.cursor.iter_mut()).for_each(|it| it.follow(Some(chord)));
    }

    /// Adds an entry as typing into whichever cell has the cursor.
    fn type_at_cursor(&mut self, timeline: &Timeline, first: usize, cell: &Target) -> usize {
        let run = Run::at(timeline, first, |it| it.edits() && !moves(it));
        let span = run.span;
        let end = (timeline.inputs.get(run.last + 1)).filter(|it| it.to.app == span.app);
        if end.is_some_and(|it| is(it, Key::Escape)) {
            return run.last + 1;
        }
        // A click or an arrow in the middle of a formula adds a reference to it.
        let is_ended = end.is_some_and(|it| is(it, Key::Tab) || is(it, Key::Return));
        // Another program can take the keys while the focus stays here, as a password prompt does.
        let has_arrived = timeline.has_reacted(span) && !has_secret_field(timeline, span);
        let text = typed(&run.keys).filter(|it| has_arrived && (is_ended || !it.starts_with('=')));
        let Some(text) = text else {
            self.leave_out(timeline, span, UNKNOWN_FOCUS);
            return run.last;
        };
        let is_new = |it: &&Node| {
            let old = timeline.before(span).and_then(|look| look.find(it));
            it.role == Role::Cell
                && ["", it.cell.as_str()].contains(&cell.node().cell.as_str())
                && old.is_none_or(|old| old.value != it.value)
        };
        let entered = timeline.since(span).flat_map(|it| it.view.root.walk());
        let entered = Vec::from_iter(entered.filter(is_new).map(|it| &it.value));
        let completed =
            (entered.iter().find(|it| completes(it, &text))).filter(|_| !entered.contains(&&text));
        let typing = Type {
            keys: true,
            ..Type::new(completed.map_or(text.clone(), |it| it.to_string()))
        };
        self.press_tabs(&cell.view, span);
        self.push(step(typing, &cell.view, &[], span));
        // This takes away the rest of a longer word from the column, which the app may offer.
        self.push(step(Press::new("Delete"), &cell.view, &[], span));
        run.last
    }
}
