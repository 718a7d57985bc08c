//! Works out which element some keys went to.

use deskhand_tree::{Node, Role, States};

use super::{
    Reducer,
    cells::{Cursor, cell_of, grid_of},
    keyboard::Run,
    values::{changed, mark},
};
use crate::{
    model::{
        fields::{holds_one_line, is_field},
        sheet::{is_in_sheet, may_show},
        target::Target,
    },
    record::watch::{
        entry::typed,
        timeline::{Look, REACTION_TIME, Timeline},
    },
};

pub(super) const UNKNOWN_FOCUS: &str = "some typing, since it was not seen where that went";
pub(super) const AFTER_LOST_CLICK: &str = "since its place depends on a click that was left out";

impl Reducer {
    /// What had the keyboard for these keys. `None` if that is in doubt.
    pub(super) fn focus(&self, timeline: &Timeline, run: &Run<'_>) -> Option<Target> {
        let (span, keyboard) = (run.span, &self.keyboard);
        let age = |look: &Look| match keyboard.moved_at {
            Some(at) => look.began.checked_duration_since(at),
            None => Some(REACTION_TIME),
        };
        // A look just after a Tab may not show that yet.
        let in_look = |look: &Look| {
            let (age, focus) = (age(look)?, Target::focus(&look.view)?);
            let focus = match grid_of(&focus) {
                Some(_) => cell_of(&focus)?,
                None => focus,
            };
            let is_other = keyboard
                .former
                .as_ref()
                .is_some_and(|it| it.node().handle != focus.node().handle);
            (age >= REACTION_TIME || is_other && focus.node().role.is_control()).then_some(focus)
        };
        let edits = run.changes_text()
            && run
                .keys
                .iter()
                .any(|it| it.chord.is_none() || !it.text.is_empty());
        let foreseen = keyboard.cursor.as_ref().filter(|_| edits);
        if let Some(cell) = foreseen.and_then(|it| it.cell_that_took(timeline, run)) {
            return Some(cell);
        }
        let mut during = timeline
            .since(span)
            .filter(|it| edits && span.precedes_next(it));
        let seen = (timeline.before(span).and_then(in_look))
            .or_else(|| keyboard.holder.clone())
            .or_else(|| during.find_map(in_look));
        let has_reacted = |it: &Target| {
            let state = |it: &Node| (it.value.clone(), mark(it), it.is(States::FILLED));
            let old = timeline.before(span).and_then(|look| look.find(it.node()));
            changed(timeline, old.unwrap_or(it.node()), span, state).is_some()
        };
        let is_doubtful = |it: &Target| {
            let has_value = is_field(it.node()) && holds_one_line(it.node())
                || is_in_sheet(it)
                || !keyboard.tabs.is_empty();
            let is_retyped = typed(&run.keys).is_some_and(|text| text == it.node().value);
            has_value && !it.node().is(States::PASSWORD) && !is_retyped && !has_reacted(it)
        };
        match seen {
            Some(seen) if !edits || !is_doubtful(&seen) => Some(seen),
            None if !edits => keyboard.cursor.as_ref().map(Cursor::place),
            seen => self.receiver(timeline, run).or(seen),
        }
    }

    /// The control that these keys are seen to have changed, for a typist who is quicker than a look.
    fn receiver(&self, timeline: &Timeline, run: &Run<'_>) -> Option<Target> {
        let before = timeline.before(run.span)?;
        let text = typed(&run.keys).unwrap_or_default().to_lowercase();
        let holds = |now: &Node| !text.is_empty() && now.value.to_lowercase() == text;
        let find = |is_it: &dyn Fn(&Node, Option<&Node>) -> bool| {
            timeline.since(run.span).find_map(|look| {
                let is_free = |it: &&Node| {
                    (it.role.is_control()
                        || is_field(it)
                        || it.role == Role::Cell && it.is(States::EDITABLE))
                        && !self.filled.contains(&it.handle)
                };
                let mut free = look.view.root.walk().filter(is_free);
                let node = free.find(|it| is_it(it, before.find(it)))?;
                let found = Target::of(&look.view, node);
                Some(found.found_in(&before.view).unwrap_or(found))
            })
        };
        let cells = || {
            before
                .view
                .root
                .walk()
                .filter(|it| it.role == Role::Cell && !it.value.is_empty())
        };
        let has_scrolled = timeline
            .since(run.span)
            .any(|look| cells().take(1).any(|it| look.find(it).is_none()));
        let is_new = |now: &Node, old: Option<&Node>| old.is_none_or(|old| old.value != now.value);
        find(&|now, old| match now.role {
            role if role.is_checkable() => {
                text == " " && old.is_some_and(|old| mark(now) && !mark(old))
            }
            Role::ComboBox => {
                !text.is_empty() && is_new(now, old) && now.value.to_lowercase().starts_with(&text)
            }
            _ => holds(now) && is_new(now, old) && !now.is(States::READONLY),
        })
        .or_else(|| {
            find(&|now, old| {
                now.role.is_checkable()
                    && text == " "
                    && old.is_some_and(|old| mark(now) != mark(old))
            })
        })
        .or_else(|| {
            find(&|now, old| {
                now.role == Role::Cell
                    && old.is_none()
                    && !has_scrolled
                    && !now.value.is_empty()
                    && !text.is_empty()
                    && may_show(&text, &now.value)
            })
        })
        .or_else(|| {
            find(&|now, old| {
                now.is(States::PASSWORD | States::FILLED)
                    && !old.is_some_and(|it| it.is(States::FILLED))
            })
        })
    }
}
