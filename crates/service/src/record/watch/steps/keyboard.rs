//! Sorts keys into entries, typing and shortcuts, by what has the keyboard.

use std::sync::Arc;

use deskhand_desktop::operation::{Click, Key as Press};
use deskhand_platform::Keystroke;
use deskhand_tree::{
    Role, States,
    keys::{Chord, Key},
};

use super::{
    Reducer, Step,
    caret::document_of,
    focus::{AFTER_LOST_CLICK, UNKNOWN_FOCUS},
    menus::open_menu_items,
    reference, step,
    values::{around, changed, date_around, mark},
    with_effects,
};
use crate::{
    model::{
        fields::{holds_one_line, is_field},
        focus::is_in_page,
        sheet::is_in_sheet,
        target::Target,
        view::View,
    },
    record::watch::{
        hit::is_in_menu,
        timeline::{Input, Look, Span, Timeline},
    },
};

/// Some keys in a row.
pub(super) struct Run<'a> {
    pub(super) keys: Vec<&'a Keystroke>,
    pub(super) span: Span,
    /// The index of its last input.
    pub(super) last: usize,
}

impl<'a> Run<'a> {
    /// The key at `first`, and those after it that go on with it.
    pub(super) fn at(
        timeline: &'a Timeline,
        first: usize,
        goes_on: impl Fn(&Input) -> bool,
    ) -> Self {
        let inputs = &timeline.inputs[first..];
        let is_part = |it: &&Input| goes_on(it) && it.to == inputs[0].to;
        let count = inputs.iter().take_while(is_part).count().max(1);
        Self {
            keys: inputs[..count].iter().filter_map(Input::key).collect(),
            span: timeline.span(first, first + count - 1),
            last: first + count - 1,
        }
    }

    /// Whether any of them does more than move the caret or select.
    pub(super) fn changes_text(&self) -> bool {
        self.keys.iter().any(|key| {
            key.chord.is_none_or(|chord| {
                chord != Chord::shortcut('a') && !is_arrow(chord.key) || !key.text.is_empty()
            })
        })
    }
}

pub(super) fn is_arrow(key: Key) -> bool {
    use Key::*;
    matches!(
        key,
        Left | Right | Up | Down | Home | End | PageUp | PageDown
    )
}

/// Whether the input is this key, alone or with Shift.
pub(super) fn is(input: &Input, key: Key) -> bool {
    input
        .chord()
        .is_some_and(|it| it.key == key && !is_shortcut(it))
}

fn is_shortcut(chord: Chord) -> bool {
    let held = chord.modifiers;
    held.ctrl || held.alt || held.meta || matches!(chord.key, Key::Function(_))
}

/// Whether it is for the desktop, which switches windows and workspaces with it.
fn is_desktops(Chord { modifiers, key }: Chord) -> bool {
    match cfg!(target_os = "macos") {
        true => modifiers.meta && matches!(key, Key::Tab | Key::Char(' ' | '`')),
        false => {
            modifiers.meta || modifiers.alt && (key == Key::Tab || modifiers.ctrl && is_arrow(key))
        }
    }
}

impl Reducer {
    pub(super) fn take_keys(&mut self, timeline: &Timeline, first: usize) -> usize {
        let input = &timeline.inputs[first];
        let stays_in_sheet = self.keyboard.sheet_window.take() == Some(input.to);
        if input.chord().is_some_and(is_desktops) {
            self.keyboard.moves(input.at);
            return first;
        }
        if let Some(last) = self.keys_in_list(timeline, first) {
            return last;
        }
        // In a spreadsheet, an arrow ends an entry.
        let is_in_grid = self.keyboard.cursor.is_some();
        let ends_entry = |it: &Input| is_in_grid && it.chord().is_some_and(|it| is_arrow(it.key));
        let run = Run::at(timeline, first, |it| it.edits() && !ends_entry(it));
        let before = timeline.before(run.span);
        if before.is_some_and(|it| it.view.picture.is_some()) && input.types() {
            let what =
                "typing in a window without an accessibility tree, since it may be a password";
            self.leave_out(timeline, run.span, what);
            return run.last;
        }
        let has_menu = |look: &Look| open_menu_items(&look.view).any(|it| is_in_menu(&it));
        let is_current = |look: &&Look| self.keyboard.moved_at.is_none_or(|at| at <= look.began);
        // A page's menu can have a field, and its keys are like any others.
        let is_unseen = !self.openers.is_empty() && !before.is_some_and(|it| is_current(&it));
        let closes = !self.openers.is_empty() && is(input, Key::Escape);
        if is_unseen || closes || before.filter(is_current).is_some_and(has_menu) {
            return self.key_in_menu(timeline, first);
        }
        let focus = self.focus(timeline, &run);
        let focus = (self.unseen_cell(input, before, focus.as_ref(), stays_in_sheet)).or(focus);
        if focus
            .as_ref()
            .is_some_and(|it| it.node().role == Role::Terminal)
        {
            self.leave_out_terminal();
            self.keyboard.holder = focus;
            return run.last;
        }
        let Some(focus) = focus else {
            match input.types() {
                true => self.leave_out(timeline, run.span, UNKNOWN_FOCUS),
                false => self.press(timeline, first, None),
            }
            return if input.types() { run.last } else { first };
        };
        self.keyboard.holder = Some(focus.clone());
        self.keyboard.cursor.take_if(|_| !is_in_sheet(&focus));
        self.keys_in(timeline, first, &focus, run)
    }

    fn keys_in(
        &mut self,
        timeline: &Timeline,
        first: usize,
        focus: &Target,
        run: Run<'_>,
    ) -> usize {
        let (input, node) = (&timeline.inputs[first], focus.node());
        let is_space = is(input, Key::Char(' '));
        let is_editable = is_field(node) && !node.is(States::READONLY);
        let span = timeline.span(first, first);
        if is_in_sheet(focus) {
            return self.keys_in_cell(timeline, first, focus);
        } else if node.is(States::PASSWORD) || is_editable && holds_one_line(node) {
            let spins =
                node.role == Role::SpinButton && (is(input, Key::Up) || is(input, Key::Down));
            if input.edits() && (run.changes_text() || spins) {
                // A grid makes an editor for whichever cell is current.
                let is_new = timeline
                    .before(span)
                    .is_some_and(|it| it.find(node).is_none());
                let in_grid = around(focus, |it| matches!(it.role, Role::Table | Role::Tree));
                if self.keyboard.is_lost && (is_new || in_grid.is_some()) && !is_in_page(focus) {
                    self.leave_out(timeline, span, &format!("some typing, {AFTER_LOST_CLICK}"));
                } else {
                    self.fill_in(timeline, focus, &run);
                }
                return run.last;
            }
        } else if let Some(document) = document_of(focus) {
            let is_form =
                is_in_page(focus) || focus.lineage().iter().any(|it| it.role == Role::Dialog);
            let lines = Run::at(timeline, first, |it| it.edits() || is(it, Key::Return));
            let old = timeline.before(span).and_then(|look| look.find(node));
            let starts_anew = old.is_some_and(|it| it.value.is_empty())
                || input.chord() == Some(Chord::shortcut('a'))
                || self.filled.last() == Some(&node.handle);
            let is_box =
                node.role == Role::TextBox && node.children.iter().all(|it| !it.role.is_control());
            if is_form && is_box && starts_anew && input.edits() && lines.changes_text() {
                self.set_text(timeline, focus, &lines.keys, lines.span);
                return lines.last;
            }
            let writes = |it: &Input| {
                it.types()
                    || is(it, Key::Return)
                    || !is_form && it.chord() == Some(Chord::plain(Key::Tab))
            };
            if writes(input) {
                return self.write(timeline, first, focus, Some(&document), writes);
            }
        } else if node.role.is_checkable() && is_space {
            self.set_mark(timeline, focus, span);
            return first;
        } else if node.role == Role::Radio && input.chord().is_some_and(|it| is_arrow(it.key)) {
            let checked = timeline
                .after(run.span)
                .next_back()
                .and_then(|it| Target::focus(&it.view));
            if let Some(radio) =
                checked.filter(|it| it.node().role == Role::Radio && mark(it.node()))
            {
                self.set(&radio, "true", run.span);
                return run.last;
            }
        } else if let Some(control) =
            around(focus, |it| matches!(it.role, Role::ComboBox | Role::Slider))
        {
            let opens = is_space
                || input
                    .chord()
                    .is_some_and(|it| it.modifiers.alt && it.key == Key::Down);
            if opens && control.node().role == Role::ComboBox {
                self.open_list = Some(control);
                return first;
            } else if input.edits() {
                let old = timeline
                    .before(span)
                    .and_then(|look| control.found_in(&look.view));
                self.set_as_shown(timeline, &old.unwrap_or(control), run.span);
                return run.last;
            }
        } else if matches!(node.role, Role::Button | Role::Link)
            && (is(input, Key::Return) || is_space && node.role == Role::Button)
            && !self.keyboard.tabs.is_empty()
        {
            let click = step(Click::new(reference(focus)), &focus.view, &[focus], span);
            self.open_menu(timeline, with_effects(click, timeline, span), span);
            self.keyboard.moves(input.at);
            return first;
        } else if date_around(focus).is_some() && input.edits() {
            self.set_text(timeline, focus, &run.keys, run.span);
            return run.last;
        } else if input.types() && !is_space {
            return self.write(timeline, first, focus, None, Input::types);
        }
        self.press(timeline, first, Some(focus));
        first
    }

    /// Sets a field, and those that the app has moved the keyboard on to as each became full.
    fn fill_in(&mut self, timeline: &Timeline, field: &Target, run: &Run<'_>) {
        let span = run.span;
        self.set_text(timeline, field, &run.keys, span);
        let mut fields = vec![field.node().handle.clone()];
        for look in timeline.since(span).filter(|it| span.precedes_next(it)) {
            let next = Target::focus(&look.view)
                .filter(|it| is_field(it.node()) && date_around(it).is_none());
            let old = next
                .as_ref()
                .and_then(|it| timeline.before(span)?.find(it.node()));
            if let Some((next, old)) = next.as_ref().zip(old)
                && !fields.contains(&old.handle)
                && !self.filled.contains(&old.handle)
                && changed(timeline, old, span, |it| {
                    (it.value.clone(), it.is(States::FILLED))
                })
                .is_some()
            {
                fields.push(old.handle.clone());
                let unknown = Keystroke {
                    chord: None,
                    text: String::new(),
                };
                self.set_text(timeline, next, &[&unknown], span);
            }
        }
    }

    /// Takes the keys that choose from a drop-down's open list, up to the one that closes it.
    fn keys_in_list(&mut self, timeline: &Timeline, first: usize) -> Option<usize> {
        let drop_down = self.open_list.take()?;
        let input = &timeline.inputs[first];
        let span = timeline.span(first, first);
        if is(input, Key::Return) || is(input, Key::Tab) {
            self.set_as_shown(timeline, &drop_down, span);
            if is(input, Key::Tab) {
                self.keyboard.moves(input.at);
            }
        } else if !is(input, Key::Escape) {
            self.open_list = Some(drop_down);
        } else if let Some(value) = changed(timeline, drop_down.node(), span, |it| it.value.clone())
        {
            self.set(&drop_down, value, span);
        }
        Some(first)
    }

    /// Adds a key that is a step of its own. Tab is none, unless such a key follows it.
    pub(super) fn press(&mut self, timeline: &Timeline, first: usize, focus: Option<&Target>) {
        let (input, span) = (&timeline.inputs[first], timeline.span(first, first));
        let Some(chord) = input.chord() else { return };
        if is(input, Key::Tab) {
            self.keyboard.tabs.push(chord);
            self.keyboard.moves(input.at);
            return;
        }
        let Some(key) = self.key_step(timeline, first, focus) else {
            return self.leave_out(timeline, span, &format!("the key {chord}"));
        };
        let is_local = !is_shortcut(chord) || input.edits() || chord == Chord::shortcut('c');
        if is_local && self.keyboard.is_lost && chord.key != Key::Escape {
            self.keyboard.moves(input.at);
            let what = format!("the key {chord}, {AFTER_LOST_CLICK}");
            return self.leave_out(timeline, span, &what);
        }
        let is_about_file =
            "nopqsw".chars().any(|it| chord.key == Key::Char(it)) && is_shortcut(chord);
        if !is_about_file && (chord != Chord::shortcut('a') || !self.keyboard.stayed) {
            self.restore_caret(timeline, span, is_local);
        }
        match is_local {
            true => self.press_tabs(&key.shown.before, span),
            false => self.keyboard.tabs.clear(),
        }
        self.open_menu(timeline, key, span);
        if is_arrow(chord.key) || is(input, Key::Char(' ')) {
            self.scrolled = Some(input.at);
        }
        let stays = input.edits() && focus.is_some_and(|it| is_field(it.node()));
        if !stays {
            self.keyboard.moves(input.at);
            self.keyboard.cursor.take_if(|_| is_shortcut(chord));
        }
    }

    /// Adds the Tabs since the last step, for one that goes to wherever the focus is.
    pub(super) fn press_tabs(&mut self, before: &Arc<View>, span: Span) {
        let chords = Vec::from_iter(self.keyboard.tabs.iter().map(Chord::to_string));
        if !chords.is_empty() {
            let tabs = Press {
                chords,
                ..Press::default()
            };
            self.push(step(tabs, before, &[], span));
        }
    }

    pub(super) fn key_step(
        &self,
        timeline: &Timeline,
        first: usize,
        focus: Option<&Target>,
    ) -> Option<Step> {
        let (chord, span) = (timeline.inputs[first].chord()?, timeline.span(first, first));
        // A dialog that the step before has closed can still be in the last look.
        let window = timeline.inputs[first].to.window;
        let has_window = |look: &&Look| look.view.location.front_window().map(|it| it.id) == window;
        let last = timeline.before(span);
        let next = timeline.since(span).next().filter(has_window);
        let is_stale = next.is_some() && last.filter(has_window).is_none();
        let before = &if is_stale { next } else { last }?.view;
        let focus = focus.and_then(|it| it.found_in(before));
        let key = step(
            Press::new(chord.to_string()),
            before,
            &Vec::from_iter(&focus),
            span,
        );
        // What an editing key changes depends on the text.
        Some(
            match is_stale || timeline.inputs[first].edits() && chord.key != Key::Delete {
                true => key,
                false => with_effects(key, timeline, span),
            },
        )
    }
}
