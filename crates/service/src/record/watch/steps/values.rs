//! Turns input to a field, a box, a slider or a drop-down into a `set` of the value that it left.

use std::ops::Range;

use deskhand_desktop::operation::Set;
use deskhand_platform::Keystroke;
use deskhand_tree::{Node, Role, Selection, States, diff::focus};

use super::{Reducer, mention, reference, step};
use crate::{
    model::{
        dates::{date_in, segments, units_of},
        fields::{holds_one_line, is_field},
        focus::is_in_page,
        options::is_option,
        popup::offers_options,
        target::Target,
    },
    record::watch::{
        entry::{Sighting, final_text, typed},
        hit::is_in_menu,
        timeline::{Input, Look, REACTION_TIME, Span, Timeline, takes_secrets},
    },
};

impl Reducer {
    pub(super) fn set(&mut self, target: &Target, value: impl Into<String>, span: Span) {
        let set = Set::new(reference(target), value);
        self.push(step(set, &target.view, &[target], span));
        self.keyboard.holder = Some(target.clone());
    }

    /// Takes a click on a control that has a value, and says whether that is all that it did.
    pub(super) fn take_value(&mut self, timeline: &Timeline, hit: &Target, span: Span) -> bool {
        let node = hit.node();
        let spinner = around(hit, |it| it.role == Role::SpinButton);
        let has_box =
            node.role.is_item() && node.states.intersects(States::CHECKED | States::UNCHECKED);
        if node.role.is_checkable() || has_box && changed(timeline, node, span, mark).is_some() {
            self.set_mark(timeline, hit, span);
        } else if let Some((field, value)) = self.picked_for_field(timeline, hit, span) {
            self.set(&field, value, span);
        } else if let Some(control) =
            spinner.or(Some(hit.clone()).filter(|_| node.role == Role::Slider))
        {
            match changed(timeline, control.node(), span, |it| it.value.clone()) {
                Some(value) if date_around(&control).is_none() => self.set(&control, value, span),
                _ => self.move_focus(timeline, &control, span),
            }
        } else {
            return false;
        }
        true
    }

    /// The field that had the keyboard and its new value, if this click picks from what that field
    /// has brought up, such as suggestions or a calendar.
    fn picked_for_field(
        &self,
        timeline: &Timeline,
        option: &Target,
        span: Span,
    ) -> Option<(Target, String)> {
        let field = self
            .keyboard
            .former
            .clone()
            .filter(|it| is_field(it.node()) && holds_one_line(it.node()))?;
        let in_list = around(option, |it| it.role == Role::ListBox).unwrap_or(option.clone());
        let is_open = |it: Target| it.lineage().iter().any(|it| it.is(States::EXPANDED));
        let is_new = in_list.found_in(&field.view).is_none()
            || field.found_in(&option.view).is_some_and(is_open);
        let value = match option.node().role == Role::Option && offers_options(&field) {
            true => option.node().caption().trim().to_owned(),
            false => {
                let now = field
                    .found_in(&option.view)
                    .filter(|it| !it.node().is(States::READONLY))?;
                let value = changed(timeline, now.node(), span, |it| it.value.clone());
                // A click on a button may instead have sent the form, and so brought up the next record.
                let text = option
                    .node()
                    .walk()
                    .map(Node::caption)
                    .find(|it| !it.trim().is_empty());
                value.filter(|it| {
                    option.node().role != Role::Button
                        || text.is_some_and(|text| it.contains(text.trim()))
                })?
            }
        };
        (is_new && !value.is_empty()).then_some((field, value))
    }

    /// Takes a click that has gone on to the control that it labels, and says whether it is one.
    pub(super) fn take_label(&mut self, timeline: &Timeline, hit: &Target, span: Span) -> bool {
        let text = hit.node().caption().trim();
        let is_named = |it: &Node| !text.is_empty() && it.name.trim() == text;
        let focused = timeline
            .after(span)
            .next_back()
            .and_then(|it| focus(&it.view.root));
        let is_focused = |it: &Node| focused.is_some_and(|focused| focused.handle == it.handle);
        let is_ticked = |it: &Node| {
            it.role.is_checkable()
                && (is_named(it) || is_focused(it))
                && (changed(timeline, it, span, mark).is_some() || is_named(it) && is_focused(it))
        };
        let opens =
            |it: &Node| changed(timeline, it, span, |it| it.is(States::EXPANDED)) == Some(true);
        let root = &hit.view.root;
        if let Some(path) = root.path_to(&is_ticked) {
            self.set_mark(timeline, &Target::new(&hit.view, path), span);
        } else if let Some(path) =
            root.path_to(&|it| is_field(it) && is_named(it) && is_focused(it))
        {
            self.move_focus(timeline, &Target::new(&hit.view, path), span);
        } else if let Some(path) =
            root.path_to(&|it| it.role == Role::ComboBox && is_focused(it) && opens(it))
        {
            // A page's script can draw a drop-down from loose parts around it.
            let drop_down = Target::new(&hit.view, path);
            match is_field(drop_down.node()) {
                true => self.move_focus(timeline, &drop_down, span),
                false => self.open_list = Some(drop_down),
            }
        } else {
            return false;
        }
        true
    }

    pub(super) fn set_mark(&mut self, timeline: &Timeline, target: &Target, span: Span) {
        let node = target.node();
        // The look that it was found in may be from before the click before, or from after this one.
        let last = self
            .steps
            .last()
            .filter(|it| it.target().is_some_and(|it| it.handle == node.handle));
        let told = last.and_then(|it| it.shown.operation.clone().text_mut()?.parse::<bool>().ok());
        let seen = timeline
            .before(span)
            .and_then(|look| look.find(node))
            .map(mark);
        let settled = settled(timeline, node, span).map(mark);
        let latest = || {
            timeline
                .since(span)
                .filter_map(|look| look.find(node))
                .next_back()
                .map(mark)
        };
        let is_on = match (node.role, told.or(seen)) {
            (Role::Radio, _) => true,
            (_, Some(was_on)) if changed(timeline, node, span, mark).is_some() => {
                settled.filter(|_| told.is_some()).unwrap_or(!was_on)
            }
            (_, Some(was_on)) => settled.unwrap_or(!was_on),
            (_, None) => settled.or_else(latest).unwrap_or(mark(node)),
        };
        self.set(target, is_on.to_string(), span);
    }

    /// Takes the click or key that opens a drop-down's list. A drag can pick from that at once.
    pub(super) fn open_list(
        &mut self,
        timeline: &Timeline,
        drop_down: Target,
        is_drag: bool,
        span: Span,
    ) {
        let value = changed(timeline, drop_down.node(), span, |it| it.value.clone());
        match value.filter(|_| is_drag) {
            Some(value) => self.set(&drop_down, value, span),
            None => self.open_list = Some(drop_down),
        }
    }

    /// Takes a press while a drop-down's list is open, and says whether the list has used it up.
    pub(super) fn pick_from_list(
        &mut self,
        timeline: &Timeline,
        press: &Input,
        hit: Option<&Target>,
        span: Span,
    ) -> bool {
        let Some(drop_down) = self.open_list.take() else {
            return false;
        };
        let node = drop_down.node();
        let is_new = |it: &Target| {
            drop_down
                .view
                .root
                .walk()
                .all(|old| old.handle != it.node().handle || old.is(States::HIDDEN))
        };
        let is_entry = |it: &&Target| {
            let is_listed = is_option(it.node()) || it.node().role.is_item();
            is_listed && (is_new(it) || is_in_menu(it) || drop_down_of(it).is_some())
                || is_new(it) && it.node().role == Role::Text
        };
        let picked = hit
            .filter(is_entry)
            .map(|it| it.node().caption().trim().to_owned());
        let picked = picked.filter(|it| !it.is_empty());
        let shown =
            changed(timeline, node, span, |it| it.value.clone()).filter(|it| !it.is_empty());
        let is_in_list = press.to.window.is_none();
        let stays_open = settled(timeline, node, span).is_some_and(|it| it.is(States::EXPANDED));
        if picked.is_none()
            && (stays_open && shown.is_none()
                || hit.is_some_and(|it| it.node().role == Role::ScrollBar))
        {
            self.open_list = Some(drop_down);
            return true;
        }
        let same = Some(node.value.clone()).filter(|it| is_in_list && !it.is_empty());
        match picked.or(shown).or(same) {
            Some(value) => self.set(&drop_down, value, span),
            None if is_in_list => self.leave_out_value(timeline, node, span),
            None => {
                return !is_in_page(&drop_down)
                    || hit
                        .and_then(drop_down_of)
                        .is_some_and(|it| it.node().handle == node.handle);
            }
        }
        true
    }

    /// Sets a control to what it shows after keys that are no text, such as a drop-down's or a slider's.
    pub(super) fn set_as_shown(&mut self, timeline: &Timeline, target: &Target, span: Span) {
        let node = target.node();
        let value = |it: &Node| it.value.clone();
        let same = || {
            timeline
                .since(span)
                .rev()
                .find_map(|look| look.find(node))
                .map(value)
        };
        match changed(timeline, node, span, value)
            .or_else(same)
            .filter(|it| !it.is_empty())
        {
            Some(value) => self.set(target, value, span),
            None => self.leave_out_value(timeline, node, span),
        }
    }

    /// Sets a field to the text that these keys have left in it.
    pub(super) fn set_text(
        &mut self,
        timeline: &Timeline,
        field: &Target,
        keys: &[&Keystroke],
        span: Span,
    ) {
        let node = field.node();
        if let Some(date) = date_around(field) {
            return self.set_date(timeline, &date, span);
        }
        let states = || {
            timeline
                .since(span)
                .filter_map(|look| Some((look, look.find(node)?)))
        };
        if node.is(States::PASSWORD) || states().any(|(_, it)| it.is(States::PASSWORD)) {
            let mut secret = step(Set::new(reference(field), ""), &field.view, &[field], span);
            secret.shown.secret = true;
            self.push(secret);
            self.keyboard.holder = Some(field.clone());
            return;
        }
        let seen = Vec::from_iter(states().map(|(look, it)| Sighting {
            text: it.value.clone(),
            delay: look.began.checked_duration_since(span.last),
            precedes_next: span.precedes_next(look),
        }));
        let before = timeline.before(span).and_then(|look| look.find(node));
        let is_cut = node.length.is_some() || states().any(|(_, it)| it.length.is_some());
        let initial = before.map_or("", |it| &it.value);
        // Another program can take the keys while the focus stays here, as a password prompt does.
        let has_begun = seen.iter().any(|it| it.precedes_next && it.text != initial);
        let is_late =
            |look: &Look| look.began >= span.first + REACTION_TIME && span.precedes_next(look);
        let was_too_quick = span.last < span.first + 4 * REACTION_TIME
            && !timeline.since(span).any(is_late)
            && timeline.has_reacted(span);
        let may_infer =
            before.is_some() && (has_begun || was_too_quick) && !has_secret_field(timeline, span);
        let selected = before
            .and_then(selected_part)
            .filter(|_| timeline.follows_calm(span));
        match final_text(initial, selected, keys, &seen, may_infer).filter(|_| !is_cut) {
            // A field that has ignored the keys had not got them.
            Some(text) if text == initial && typed(keys).is_some_and(|it| !text.contains(&it)) => {
                self.leave_out_value(timeline, node, span)
            }
            Some(text) => self.set(field, text, span),
            None => self.leave_out_value(timeline, node, span),
        }
    }

    fn set_date(&mut self, timeline: &Timeline, field: &Target, span: Span) {
        let last = timeline
            .since(span)
            .rev()
            .find_map(|look| date_in(look.find(field.node())?));
        match last {
            Some(date) => self.set(field, date, span),
            None => self.leave_out_value(timeline, field.node(), span),
        }
        self.keyboard.holder = None;
    }

    fn leave_out_value(&mut self, timeline: &Timeline, control: &Node, span: Span) {
        let what = format!("the value of {}, which was not seen", mention(control));
        self.leave_out(timeline, span, &what);
    }
}

/// The bytes of a field's text that are selected, or the place of its caret.
fn selected_part(field: &Node) -> Option<Range<usize>> {
    let Selection {
        before,
        text,
        length,
        ..
    } = field.selection.as_deref()?;
    let start = field.value.find(&format!("{before}{text}"))? + before.len();
    let selected = field.value[start..].chars().take(*length);
    Some(start..start + selected.map(char::len_utf8).sum::<usize>())
}

/// Whether keys that were not seen to arrive anywhere may have been a password's.
pub(super) fn has_secret_field(timeline: &Timeline, span: Span) -> bool {
    let mut looks = timeline
        .before(span)
        .into_iter()
        .chain(timeline.since(span));
    looks.any(|look| look.view.root.walk().any(takes_secrets))
}

/// The drop-down that a click on this element opens. A click into its field opens none.
pub(super) fn drop_down_of(hit: &Target) -> Option<Target> {
    around(hit, |it| it.role == Role::ComboBox).filter(|_| !is_field(hit.node()))
}

/// The date or time field that this is a part of.
pub(super) fn date_around(part: &Target) -> Option<Target> {
    let is_part = matches!(part.node().role, Role::SpinButton);
    let is_date = |it: &Node| units_of(it, &segments(it)).is_some();
    let parts = around(part, is_date).filter(|_| is_part && is_in_page(part))?;
    // The parts can have a wrapper of their own within the field.
    let count = segments(parts.node()).len();
    let is_named = |it: &Node| !it.name.is_empty() && segments(it).len() == count;
    around(&parts, is_named).or(Some(parts))
}

/// The element itself if it is wanted, or else the nearest such around it.
pub(super) fn around(target: &Target, is_wanted: impl Fn(&Node) -> bool) -> Option<Target> {
    let depth = target.lineage().into_iter().rposition(is_wanted)?;
    Some(Target::new(&target.view, target.path[..depth].to_vec()))
}

pub(super) fn mark(node: &Node) -> bool {
    node.is(States::CHECKED)
}

/// An element once the app has had time to react, and before the next input.
fn settled<'a>(timeline: &'a Timeline, node: &Node, span: Span) -> Option<&'a Node> {
    let is_late = |look: &&Look| look.began >= span.last + REACTION_TIME;
    timeline.after(span).rfind(is_late)?.find(node)
}

/// What these inputs have made of a property of an element. `None` if that has not changed.
pub(super) fn changed<T: PartialEq>(
    timeline: &Timeline,
    node: &Node,
    span: Span,
    property: impl Fn(&Node) -> T,
) -> Option<T> {
    let old = property(node);
    // An early look may show a value on the way, and a late one what the next input has done.
    let late = timeline
        .since(span)
        .find(|look| look.began >= span.last + REACTION_TIME);
    let others = late.into_iter().chain(timeline.since(span).rev());
    let others = others.filter_map(|look| look.find(node));
    let mut values = settled(timeline, node, span)
        .into_iter()
        .chain(others)
        .map(&property);
    values.find(|it| *it != old)
}
