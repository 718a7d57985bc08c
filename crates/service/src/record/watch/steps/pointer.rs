//! Turns presses of the pointer into clicks and drags.

use std::{sync::Arc, time::Duration};

use deskhand_desktop::{
    operation::{Click, Drag, Pair, Window, WindowAction},
    recording::has_change,
};
use deskhand_platform::{Button, InputKind};
use deskhand_tree::{
    Point, Role, States,
    diff::{Change, ChangeKind, diff},
    keys::Modifiers,
};

use super::{
    Reducer, Step, caret::is_text, cells::grid_of, is_incidental, mention, menus::is_title,
    reference, step, values::drop_down_of, with_effects,
};
use crate::{
    model::{focus::is_in_page, target::Target},
    observe::is_drawn,
    record::watch::{
        hit::{at_point, is_in_menu, is_operable, pressed},
        timeline::{Input, Span, Timeline},
    },
};

/// The longest pause from a release to the next press of a double click.
const DOUBLE_CLICK_TIME: Duration = Duration::from_millis(320);
/// A pointer that has moved no further than this has stayed in place.
const SLACK: u32 = 6;
const UNKNOWN_TARGET: &str =
    "a click whose target could not be told, since the window had only just changed";

/// A press, up to its release.
pub(super) struct Press {
    from: Point,
    pub to: Point,
    button: Button,
    held: Modifiers,
    is_double: bool,
    pub span: Span,
    /// The index of its last input.
    last: usize,
}

impl Press {
    fn at(timeline: &Timeline, first: usize) -> Option<Self> {
        let inputs = &timeline.inputs;
        let InputKind::Press {
            point,
            button,
            held,
        } = inputs.get(first)?.kind
        else {
            return None;
        };
        let is_press = |it: &Input| matches!(it.kind, InputKind::Press { .. });
        let mut later = (first + 1..inputs.len()).take_while(|&at| !is_press(&inputs[at]));
        let release = later.find(|&at| inputs[at].is_release_of(button));
        let last = release.unwrap_or(first);
        Some(Self {
            from: point,
            to: match inputs[last].kind {
                InputKind::Release { point, .. } => point,
                _ => point,
            },
            button,
            held,
            is_double: false,
            span: timeline.span(first, last),
            // A quick typist's next key can come before the release, and must still be taken.
            last: if last == first + 1 { last } else { first },
        })
    }

    fn is_repeated_by(&self, next: &Self) -> bool {
        (self.button, next.button) == (Button::Left, Button::Left)
            && next.span.first <= self.span.last + DOUBLE_CLICK_TIME
            && is_near(self.from, next.from)
    }

    /// Takes in the further presses of a double or a triple click.
    fn take_repeats(&mut self, timeline: &Timeline) {
        while let Some(next) =
            Self::at(timeline, self.last + 1).filter(|it| self.is_repeated_by(it))
        {
            (self.is_double, self.last) = (true, next.last);
            (self.span.last, self.span.next) = (next.span.last, next.span.next);
        }
    }

    pub fn is_drag(&self) -> bool {
        !is_near(self.from, self.to)
    }

    fn modifiers(&self) -> Option<String> {
        let Modifiers {
            ctrl,
            alt,
            shift,
            meta,
        } = self.held;
        let all = [
            (ctrl, "ctrl"),
            (alt, "alt"),
            (shift, "shift"),
            (meta, "meta"),
        ];
        let held = Vec::from_iter(all.iter().filter(|it| it.0).map(|it| it.1));
        (!held.is_empty()).then(|| held.join("+"))
    }

    /// The click on this element, or at its point.
    pub fn click(&self, timeline: &Timeline, target: &Target, by_point: bool) -> Step {
        let click = Click {
            target: (!by_point).then(|| reference(target)),
            at: by_point.then_some(Pair(self.from.x, self.from.y)),
            right: self.button == Button::Right,
            double: self.is_double,
            with: self.modifiers(),
            ..Click::default()
        };
        let step = step(click, &target.view, &[target], self.span);
        with_effects(step, timeline, self.span)
    }
}

fn is_near(a: Point, b: Point) -> bool {
    a.x.abs_diff(b.x) <= SLACK && a.y.abs_diff(b.y) <= SLACK
}

impl Reducer {
    pub(super) fn take_press(&mut self, timeline: &Timeline, first: usize) -> usize {
        let Some(mut press) = Press::at(timeline, first) else {
            return first;
        };
        let (input, span) = (&timeline.inputs[first], press.span);
        self.keyboard.moves(span.last);
        self.keyboard.sheet_window = None;

        // The look at a new window may come only between the presses of a double click.
        let hit = pressed(timeline, input, press.from, span, self.scrolled).or_else(|| {
            let second =
                Press::at(timeline, press.last + 1).filter(|it| press.is_repeated_by(it))?;
            let again = &timeline.inputs[press.last + 1];
            let hit = pressed(timeline, again, second.from, second.span, self.scrolled);
            hit.filter(|it| it.node().role.is_item() && again.to == input.to)
        });
        if self.pick_from_list(timeline, input, hit.as_ref(), span) {
            return press.last;
        }
        if !hit.as_ref().is_some_and(is_in_menu) && self.take_frame(timeline, input, &mut press) {
            return press.last;
        }
        let Some(hit) = hit else {
            self.openers.clear();
            self.leave_out(timeline, span, UNKNOWN_TARGET);
            return press.last;
        };
        if is_in_menu(&hit) || is_title(&hit) {
            self.take_menu(timeline, &press, &hit);
        } else if self.dismisses_menu(timeline, &hit, span) { // It does nothing else.
        } else if hit.node().role == Role::Terminal {
            self.leave_out_terminal();
        } else if press.button == Button::Right {
            let is_blank = !is_operable(hit.node())
                && (hit.node().caption().is_empty() || hit.node().scrolls());
            self.open_menu(timeline, press.click(timeline, &hit, is_blank), span);
            // A menu that opens at the press can be chosen from by the release.
            if let Some(item) = released_on(timeline, &press).filter(is_in_menu) {
                self.choose(timeline, &item, span);
            }
        } else {
            self.take_click(timeline, &mut press, hit);
        }
        press.last
    }

    /// Takes a press that moves, resizes or closes a window, and says whether it is one.
    fn take_frame(&mut self, timeline: &Timeline, input: &Input, press: &mut Press) -> bool {
        let (Some(before), Some(id)) = (timeline.before(press.span), input.to.window) else {
            return false;
        };
        let Some(window) = before.view.location.window(id) else {
            return false;
        };
        let after = timeline.after(press.span).next_back();
        let now = after.map(|look| look.view.location.window(id));
        let has_moved = now.flatten().is_some_and(|it| it.bounds != window.bounds);
        let is_current = self.scrolled.is_none_or(|at| at < before.began);
        let is_outside = !window.bounds.contains(press.from) && is_current;
        if !(is_outside || press.is_drag() && has_moved) {
            return false;
        }
        if press.is_drag() || has_moved {
            self.scrolled = Some(press.span.last);
        }
        self.openers.clear();
        // A dialog that the press has closed may have lain over the frame.
        let mut others = before.view.location.app.windows.iter();
        if others.any(|it| it.active && it.dialog && it.bounds.contains(press.from) && is_outside) {
            return false;
        }
        if now.is_some_and(|it| it.is_none()) && !press.is_drag() {
            let close = Window {
                action: WindowAction::Close,
                window: Some(window.title.clone()),
                ..Window::default()
            };
            self.push(step(close, &before.view, &[], press.span));
        }
        true
    }

    fn take_click(&mut self, timeline: &Timeline, press: &mut Press, hit: Target) {
        let node = hit.node();
        // Two clicks on a button are two presses of it.
        if !node.role.is_control()
            || is_text(&hit)
            || matches!(node.role, Role::TreeItem | Role::Option | Role::Tab)
        {
            press.take_repeats(timeline);
        }
        let span = press.span;
        let is_in_grid = grid_of(&hit).is_some();
        // A toolbar's controls work on the selection.
        let is_tool = hit.lineage().iter().any(|it| it.role == Role::Toolbar);
        let has_value = is_text(&hit) || node.role.is_checkable() || drop_down_of(&hit).is_some();
        if is_tool && has_value {
            self.restore_caret(timeline, span, false);
        }
        if node.role == Role::ScrollBar {
            self.scrolled = Some(span.last);
        } else if node.is(States::DISABLED) {
            // It does nothing.
        } else if let Some(drop_down) = drop_down_of(&hit) {
            self.open_list(timeline, drop_down, press.is_drag(), span);
        } else if node.role == Role::Slider && press.is_drag() && is_in_page(&hit) {
            // A browser may go on reporting the value that the slider had on the way.
            let what = "a drag of a page's slider. Click on its track, or use the arrow keys";
            self.leave_out(timeline, span, what);
        } else if self.take_value(timeline, &hit, span) {
        } else if is_in_grid && press.is_double {
            self.jumped.remove(&span.app);
            match node.cell.is_empty() {
                true => self.move_focus(timeline, &hit, span),
                false => self.push(press.click(timeline, &hit, false)),
            }
        } else if is_text(&hit) || is_in_grid {
            self.move_focus(timeline, &hit, span);
        } else if press.is_drag()
            && !(is_operable(node) && node.bounds.is_some_and(|it| it.contains(press.to)))
        {
            self.take_drag(timeline, press, &hit);
        } else if is_operable(node) && !is_page_content(&hit) {
            if toggles_branch(timeline, &hit, span) && !press.is_double {
                return self.leave_out(timeline, span, "opening or closing a branch by its arrow");
            }
            // A click into a field is a step after all, if it has brought up what is clicked now.
            let field = self
                .keyboard
                .former
                .clone()
                .filter(|it| it.node().role.is_text_field());
            if let Some(field) = field.filter(|it| {
                self.keyboard.astray_since.is_some() && hit.found_in(&it.view).is_none()
            }) {
                self.push(step(
                    Click::new(reference(&field)),
                    &field.view,
                    &[&field],
                    span,
                ));
            }
            if is_tool {
                self.restore_caret(timeline, span, false);
            }
            self.open_menu(timeline, press.click(timeline, &hit, false), span);
        } else {
            self.take_plain_click(timeline, press, &hit);
        }
    }

    /// Takes a click on what is no control. It counts if something came of it, or may have unseen.
    fn take_plain_click(&mut self, timeline: &Timeline, press: &Press, hit: &Target) {
        let (node, span) = (hit.node(), press.span);
        if node.role == Role::Canvas || is_drawn(node) || hit.view.picture.is_some() {
            let by_point = !node.is(States::OCR) || node.role.is_window();
            return self.push(press.click(timeline, hit, by_point));
        }
        if self.take_label(timeline, hit, span) {
            return;
        }
        let after = timeline.after(span).next_back();
        let mut changes = after
            .map(|it| diff(&hit.view.root, &it.view.root))
            .unwrap_or_default();
        // A window that comes to the front changes too.
        changes.retain(|it| it.kind != ChangeKind::Changed || !it.element.role.is_window());
        changes.retain(|it| !is_incidental(it));
        let is_part = (node.children.is_empty() || !node.name.is_empty() && !node.role.is_window())
            && !node.scrolls()
            || node.role.is_item();
        let is_named = !node.caption().is_empty();
        // An element without parts may draw some, and then its tree shows nothing of a click.
        let is_opaque = node.children.is_empty()
            && !node.role.is_window()
            && (node.scrolls() && node.role != Role::Document
                || matches!(node.role, Role::Group | Role::Generic | Role::Image));
        let is_view =
            matches!(node.role, Role::Table | Role::Tree | Role::List) && !is_in_page(hit);
        if !has_change(&changes) {
            if is_opaque && node.role == Role::Group && !is_in_page(hit) {
                self.push(press.click(timeline, hit, true));
            } else if is_opaque || is_view && (press.is_double || after.is_none()) {
                let what = format!("a click on {}, whose effect was not seen", mention(node));
                self.leave_out(timeline, span, &what);
            } else if after.is_none() && is_part && is_named {
                self.leave_out(
                    timeline,
                    span,
                    "a click on a text, whose effect was not seen",
                );
            }
        } else if is_part {
            let by_point = !is_named && node.id.is_empty() && !node.role.is_item()
                || is_opaque && node.role == Role::Group && !is_in_page(hit);
            match by_point && is_in_page(hit) && node.role != Role::Image {
                true => self.leave_out(
                    timeline,
                    span,
                    "a click on a part of a page that has no name",
                ),
                false => self.open_menu(timeline, press.click(timeline, hit, by_point), span),
            }
        } else if is_opaque
            || is_view
            || changes
                .iter()
                .any(|it| it.kind == ChangeKind::Added || has_new_value(it))
        {
            self.leave_out(timeline, span, "a click on an empty area");
        }
    }

    fn take_drag(&mut self, timeline: &Timeline, press: &Press, from: &Target) {
        let span = press.span;
        let release = &timeline.inputs[press.last];
        let look = timeline
            .looks(span.app)
            .find(|it| Arc::ptr_eq(&it.view, &from.view));
        // What is dragged may be all that the system finds under the pointer.
        let ends = look.and_then(|look| {
            let mut over = Input {
                at: release.at,
                kind: InputKind::Move,
                to: release.to,
                hit: None,
            };
            over.to.window = from.view.window_of(&from.path);
            at_point(timeline, look, &over, press.to, span)
        });
        let point = |at: Point| format!("{},{}", at.x, at.y);
        let is_element = |it: &Target| is_operable(it.node()) || !it.node().caption().is_empty();
        let (drag, to) = match ends.filter(|_| release.to.app == span.app) {
            Some(to) if from.node().role == Role::Canvas => {
                (Drag::new(point(press.from), point(press.to)), to)
            }
            Some(to)
                if is_element(from)
                    && is_element(&to)
                    && to.path != from.path
                    && moves_something(timeline, from, span) =>
            {
                (Drag::new(reference(from), reference(&to)), to)
            }
            _ => {
                self.scrolled = Some(span.last);
                return self.leave_out(
                    timeline,
                    span,
                    "a drag that took no element to another in its window",
                );
            }
        };
        let drag = Drag {
            with: press.modifiers(),
            ..drag
        };
        self.push(with_effects(
            step(drag, &from.view, &[from, &to], span),
            timeline,
            span,
        ));
    }
}

fn has_new_value(change: &Change) -> bool {
    change
        .old
        .as_ref()
        .is_some_and(|old| old.value != change.element.value)
}

/// The element that a drag ended on, as the app was by then.
pub(super) fn released_on(timeline: &Timeline, press: &Press) -> Option<Target> {
    let span = Span {
        first: press.span.last,
        ..press.span
    };
    let look = timeline.before(span).filter(|_| press.is_drag())?;
    at_point(timeline, look, &timeline.inputs[press.last], press.to, span)
}

/// Dragging over a page's text only selects that.
fn moves_something(timeline: &Timeline, from: &Target, span: Span) -> bool {
    let after = timeline.after(span).next_back();
    is_operable(from.node())
        || after.is_some_and(|it| has_change(&diff(&from.view.root, &it.view.root)))
}

/// Whether it is a row or an entry of a page, most of which are only there to be read.
fn is_page_content(target: &Target) -> bool {
    matches!(target.node().role, Role::Row | Role::Cell | Role::ListItem) && is_in_page(target)
}

/// Whether a click has expanded or collapsed an item without selecting it, as only its arrow does.
fn toggles_branch(timeline: &Timeline, hit: &Target, span: Span) -> bool {
    let node = hit.node();
    let now = timeline
        .after(span)
        .next_back()
        .and_then(|look| look.find(node));
    node.role.is_item()
        && !is_in_page(hit)
        && now.is_some_and(|now| {
            (now.states ^ node.states).contains(States::EXPANDED) && !now.is(States::SELECTED)
        })
}
