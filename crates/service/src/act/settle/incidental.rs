//! Knows the changes that come with a step whether or not it works: the focus, hover effects, a
//! button's flash, a toast that runs out, and a browser's own labels.

use std::time::Duration;

use deskhand_tree::{
    Node, Point, Role, States,
    diff::{Change, ChangeKind, focus},
    keys::Key,
};

use super::{
    cause::{Attribution, Cause},
    delta::Trees,
};
use crate::{
    model::step::Step,
    observe::history::{Aspect, is_live_region},
};

/// How long a button may stay down just to show that it was pressed.
const FLASH_TIME: Duration = Duration::from_millis(300);
/// The longest that a toast shows.
const TOAST_TIME: Duration = Duration::from_secs(15);
/// A message that goes this soon after a step was cleared by it.
const CLEARING_TIME: Duration = Duration::from_millis(250);

impl Attribution<'_> {
    /// The cause of a change that is of one of these kinds.
    pub(super) fn incidental(&self, trees: Trees<'_>, change: &Change) -> Option<Cause> {
        let upward = || trees.holding(change).upward(&change.element.handle);
        if change.kind == ChangeKind::Focused {
            Some(self.cause_of_focus(&change.element))
        } else if matches!(self.step, Step::Hover) && change.kind == ChangeKind::Added {
            // What is incidental to any other step is the point of this one.
            (is_tool_tip(trees, change) || self.is_hover(trees, change)).then_some(Cause::Step)
        } else if is_tool_tip(trees, change) {
            // A form may well show an error in the manner of a tool tip.
            Some(
                match self.pointer.is_some() || change.kind == ChangeKind::Removed {
                    true => Cause::Other,
                    false => Cause::Step,
                },
            )
        } else if is_only_pressed(change) {
            Some(match self.is_end_of_flash(change) {
                true => Cause::Other,
                false => Cause::StepBegun,
            })
        } else if self.is_hover(trees, change)
            || self.is_renamed_by_hover(trees, change)
            || self.is_browsers_label(change, upward())
            || upward().any(is_live_region) && self.has_run_out(trees, change)
        {
            Some(Cause::Either)
        } else {
            None
        }
    }

    /// Moving the focus is what Tab and a click into a field are for. Any other key may have more
    /// to do, and any other click moves the focus even if it does nothing.
    fn cause_of_focus(&self, focused: &Node) -> Cause {
        let had_focus = focus(&self.before.root).is_some()
            || (self.before.location.front_window()).is_some_and(|window| window.active);
        let is_target = self
            .target
            .is_some_and(|it| it.node().handle == focused.handle);
        let keeps_focus = focus(&self.before.root).is_some_and(|it| it.handle == focused.handle);
        let has_selected =
            keeps_focus && focused.selection.as_ref().is_some_and(|it| !it.is_caret());
        match self.step {
            Step::Keys { chords, .. } if chords.iter().all(|chord| chord.key == Key::Tab) => {
                Cause::Step
            }
            Step::Click(options) if is_target && !options.right => match focused.role {
                role if role.is_text_field() => Cause::Step,
                Role::Cell | Role::Terminal => Cause::StepBegun,
                _ if focused.is(States::EDITABLE) => Cause::StepBegun,
                _ => Cause::Focus,
            },
            Step::Click(_) if focused.role.is_text_field() && self.is_label_of(focused) => {
                Cause::Step
            }
            Step::Keys { .. } | Step::Type { .. } | Step::Menu { .. } if had_focus => {
                Cause::StepBegun
            }
            // A button such as Select All or Find Next does nothing else.
            _ if has_selected => Cause::StepBegun,
            _ => Cause::Focus,
        }
    }

    fn is_label_of(&self, field: &Node) -> bool {
        let target = self.target.map(|target| target.node());
        target.is_some_and(|it| it.role == Role::Text && it.name.trim() == field.name.trim())
    }

    fn is_end_of_flash(&self, change: &Change) -> bool {
        let source = (change.element.handle.clone(), Aspect::State);
        let went_down = (self.history.activity(&source))
            .and_then(|activity| activity.split_at(self.began).0.pop());
        !change.element.is(States::PRESSED)
            && went_down.is_some_and(|tick| self.began - tick.at < FLASH_TIME)
    }

    /// Whether controls came or went in a row or card just as the pointer entered or left it.
    fn is_hover(&self, trees: Trees<'_>, change: &Change) -> bool {
        let (Some((from, to)), Some(container)) = (self.pointer, trees.container(change)) else {
            return false;
        };
        let Some(element) = trees.holding(change).get(&change.element.handle) else {
            return false;
        };
        let row = (trees.before.upward(&container.handle))
            .find(|node| node.role.is_item() || node.role == Role::Tab);
        let scope = row.or(trees.before.get(&container.handle));
        let bounds = scope
            .filter(|node| !node.role.is_window() && node.role != Role::Document)
            .and_then(|node| node.bounds);
        let is_over =
            |point: Option<Point>| bounds.zip(point).is_some_and(|(it, at)| it.contains(at));
        let is_tool = |node: &Node| matches!(node.role, Role::Button | Role::Link | Role::Image);
        let is_tools = is_tool(element)
            || matches!(element.role, Role::Toolbar | Role::Group)
                && element.children.iter().all(is_tool);
        let is_button = self.target.is_some_and(|it| it.node().role == Role::Button);
        let is_target = self
            .target
            .is_some_and(|it| it.node().handle == element.handle);
        is_tools
            && !is_target
            && match change.kind {
                // Outside a row, what appears beside a button is more likely its effect.
                ChangeKind::Added => {
                    is_over(Some(to)) && !is_over(from) && (row.is_some() || !is_button)
                }
                ChangeKind::Removed => is_over(from) && !is_over(Some(to)),
                _ => false,
            }
    }

    /// The same where a row is named after all that is in it, and so gets a new name and ref.
    fn is_renamed_by_hover(&self, trees: Trees<'_>, change: &Change) -> bool {
        let handle = &change.element.handle;
        let (Some((from, to)), Some(old), Some(new)) = (
            self.pointer,
            trees.before.get(handle),
            trees.after.get(handle),
        ) else {
            return false;
        };
        let is_over =
            |at: Option<Point>| old.bounds.zip(at).is_some_and(|(it, at)| it.contains(at));
        let (bare, hovered) = if is_over(from) {
            (new, old)
        } else {
            (old, new)
        };
        let controls = |row: &Node| row.walk().filter(|it| it.role.is_control()).count();
        old.role.is_item()
            && old.states == new.states
            && is_over(from) != is_over(Some(to))
            && hovered.name.starts_with(&bare.name)
            && controls(hovered) > controls(bare)
    }

    /// Whether a step in a web page met a change in the browser's tabs, buttons or status line. They
    /// show memory use, the link under the pointer, and the end of an earlier load.
    fn is_browsers_label<'n>(
        &self,
        change: &Change,
        upward: impl Iterator<Item = &'n Node>,
    ) -> bool {
        let is_page = |node: &&Node| node.role == Role::Document && !node.url.is_empty();
        let upward = Vec::from_iter(upward);
        let is_label = upward.iter().any(|node| node.role == Role::Status)
            || change.old.as_ref().is_some_and(|old| {
                let states = old.states ^ change.element.states;
                old.role == Role::Tab && states.is_empty()
                    || old.role == Role::Button && states == States::DISABLED
            });
        is_label
            && !upward.iter().any(is_page)
            && (self.target).is_some_and(|target| target.lineage().iter().any(is_page))
    }

    /// Whether a recent message went at a time of its own.
    fn has_run_out(&self, trees: Trees<'_>, change: &Change) -> bool {
        let is_gone = change.kind == ChangeKind::Removed
            || change.kind == ChangeKind::Changed && change.element.caption().is_empty();
        let is_dismissed = self.target.is_some_and(|target| {
            (target.lineage().iter()).any(|node| node.handle == change.element.handle)
        });
        let is_late_and_recent = |source| {
            let activity = self.history.activity(&source).unwrap_or_default();
            let (before, since) = activity.split_at(self.began);
            before
                .last()
                .is_some_and(|it| self.began - it.at < TOAST_TIME)
                && since
                    .first()
                    .is_some_and(|it| it.at > self.sent + CLEARING_TIME)
        };
        is_gone && !is_dismissed && trees.sources(change).into_iter().any(is_late_and_recent)
    }
}

fn is_tool_tip(trees: Trees<'_>, change: &Change) -> bool {
    let (tree, handle) = (trees.holding(change), &change.element.handle);
    // Some toolkits put a tool tip in a nameless window of its own.
    let wraps_one = |node: &Node| {
        let says_nothing = |part: &&Node| part.name.is_empty() && !part.role.is_control();
        let first = (node.walk()).find(|part| part.role == Role::Tooltip || !says_nothing(part));
        node.role == Role::Window && first.is_some_and(|part| part.role == Role::Tooltip)
    };
    tree.upward(handle).any(|node| node.role == Role::Tooltip)
        || tree.get(handle).is_some_and(wraps_one)
}

fn is_only_pressed(change: &Change) -> bool {
    change.old.as_ref().is_some_and(|old| {
        (old.states ^ change.element.states) - States::FOCUSED == States::PRESSED
            && old.name == change.element.name
    })
}
