//! Turns a timeline into steps. It is pure: it reads no app and no clock.
//!
//! `pointer` takes clicks and drags, and `keyboard` keys, once `focus` has found where they went.
//! They hand over to `menus`, `values`, `cells`, `jumps` and `typing`. Input that only moves the focus
//! or the caret is no step, until `caret` finds that a later one depends on it.

mod caret;
mod cells;
mod focus;
mod jumps;
mod keyboard;
mod menus;
mod pointer;
#[cfg(test)]
mod tests;
mod typing;
mod values;

use std::{collections::HashSet, sync::Arc, time::Duration};

use deskhand_desktop::{
    Operation,
    recording::{Age, messages, tells_progress},
};
use deskhand_platform::{InputKind, WindowHit};
use deskhand_tree::{
    AppKey, Handle, Node, Role,
    diff::{Change, ChangeKind, diff},
    keys::Chord,
    text::{quote_start, quote_unless_plain},
};
use tokio::time::Instant;

use super::{
    IN_TERMINAL, Shown,
    timeline::{HINDSIGHT, Input, Look, Span, Timeline},
};
use crate::{
    model::{focus::is_in_page, target::Target, view::View},
    observe::masks::card_numbers,
};

/// After a pause this long, all input so far becomes steps.
const PAUSE: Duration = Duration::from_secs(5);

pub struct Step {
    pub at: Instant,
    pub shown: Shown,
    /// What differs between its two views is its own doing, and would come again.
    pub caused_changes: bool,
}

impl Step {
    pub fn target(&self) -> Option<&Node> {
        self.shown.before.root.at(self.shown.targets.first()?)
    }
}

/// Input that has become no step.
pub struct LeftOut {
    /// `None` if its place is not to be told.
    pub at: Option<Instant>,
    pub what: String,
}

#[derive(Default)]
pub struct Reducer {
    /// The last one is held back, since the next may replace or continue it.
    steps: Vec<Step>,
    left_out: Vec<LeftOut>,
    /// The steps that have opened a menu. They count only if something is chosen from it.
    openers: Vec<Step>,
    /// The drop-down whose list is open.
    open_list: Option<Target>,
    keyboard: Keyboard,
    /// When the user last moved things without the app saying so.
    scrolled: Option<Instant>,
    /// The controls that were set since the last other step.
    filled: Vec<Handle>,
    /// The apps whose spreadsheet's cursor is where a jump has taken it, or some keys on from there.
    jumped: HashSet<AppKey>,
}

/// What is known of where keys go.
#[derive(Default)]
struct Keyboard {
    app: Option<AppKey>,
    /// When the focus may last have moved.
    moved_at: Option<Instant>,
    /// What has had the focus since then.
    holder: Option<Target>,
    /// What had it before.
    former: Option<Target>,
    /// The keys that have moved it since the last step.
    tabs: Vec<Chord>,
    /// Set while it is in a spreadsheet.
    cursor: Option<cells::Cursor>,
    /// The window in whose spreadsheet the last key has moved the cursor or typed.
    sheet_window: Option<WindowHit>,
    /// F2 has opened a cell that was reached by a jump.
    is_in_entry: bool,
    /// A click that was left out may have moved it, and no step has named a place since.
    is_lost: bool,
    /// Since then, it or the caret is where a replay of the steps so far would not leave it.
    astray_since: Option<Instant>,
    /// Then only the caret has moved, within what had the focus.
    stayed: bool,
    /// The focus as it was seen after the click that moved it.
    caret: Option<Target>,
}

impl Keyboard {
    fn strays(&mut self, at: Instant, seen: Option<Target>) {
        (self.astray_since, self.caret) = (Some(at), seen);
        self.tabs.clear();
    }

    fn moves(&mut self, at: Instant) {
        self.moved_at = Some(at);
        self.former = self.holder.take();
    }
}

impl Reducer {
    /// Takes the inputs whose effects are known by now, or all. Gives their steps, and words for
    /// what has become none.
    pub fn advance(
        &mut self,
        timeline: &mut Timeline,
        now: Instant,
        is_over: bool,
    ) -> (Vec<Step>, Vec<LeftOut>) {
        let inputs = &timeline.inputs;
        let is_press = |it: &Input| matches!(it.kind, InputKind::Press { .. });
        let has_paused = (inputs.last()).is_none_or(|it| it.at + PAUSE <= now && !is_press(it));
        let ripe = match is_over || has_paused {
            true => inputs.len(),
            false => (inputs.iter())
                .rposition(|it| is_press(it) && it.at + HINDSIGHT <= now)
                .unwrap_or(0),
        };
        let mut next = 0;
        while next < ripe {
            next = self.take(timeline, next) + 1;
        }
        timeline.forget(next, now);
        let held = usize::from(!is_over).min(self.steps.len());
        let steps = self.steps.drain(..self.steps.len() - held).collect();
        (steps, std::mem::take(&mut self.left_out))
    }

    /// Takes the gesture that begins with this input, and gives the index of its last.
    fn take(&mut self, timeline: &Timeline, first: usize) -> usize {
        let input = &timeline.inputs[first];
        let is_active = matches!(input.kind, InputKind::Key(_) | InputKind::Press { .. });
        if is_active && self.keyboard.app.replace(input.to.app) != Some(input.to.app) {
            self.keyboard = Keyboard {
                app: Some(input.to.app),
                moved_at: self.keyboard.moved_at,
                ..Keyboard::default()
            };
            self.openers.clear();
            self.open_list = None;
        }
        match input.kind {
            InputKind::Key(_) => return self.take_keys(timeline, first),
            InputKind::Press { .. } => return self.take_press(timeline, first),
            InputKind::Wheel => self.scrolled = Some(input.at),
            InputKind::OtherButton => {
                let what = "a click with another button than the left or the right";
                self.leave_out(timeline, timeline.span(first, first), what);
            }
            InputKind::Release { .. } | InputKind::Move => {}
        }
        first
    }

    /// Notes input that has become no step, and where it would have stood.
    fn leave_out(&mut self, timeline: &Timeline, span: Span, what: &str) {
        let is_click =
            |it: &Input| it.at == span.first && matches!(it.kind, InputKind::Press { .. });
        if timeline.inputs.iter().any(is_click) {
            self.keyboard.is_lost = true;
            self.jumped.remove(&span.app);
        }
        let app = timeline
            .latest(span.app)
            .map(|it| &it.view.location.app.name);
        let app = app.map_or("an app that could not be read".into(), |it| {
            quote_unless_plain(it)
        });
        self.left_out.push(LeftOut {
            at: Some(span.first),
            what: format!("in {app}: {what}"),
        });
    }

    fn leave_out_terminal(&mut self) {
        let what = IN_TERMINAL.into();
        self.left_out.push(LeftOut { at: None, what });
    }

    /// Adds a step, after those that opened the menu that it is in.
    fn push(&mut self, mut step: Step) {
        let text = step.shown.operation.text_mut();
        if let Some(text) = text.filter(|it| !card_numbers(it).is_empty()) {
            text.clear();
            step.shown.secret = true;
        }
        self.steps.append(&mut self.openers);
        self.keyboard.tabs.clear();
        self.keyboard.astray_since = None;
        self.keyboard.is_lost &= matches!(step.shown.operation, Operation::Key(_));
        let target = step.target().map(|it| it.handle.clone());
        match step.shown.operation {
            Operation::Set(_) => self.filled.extend(target.clone()),
            _ => self.filled.clear(),
        }
        if let Some(last) = self.steps.last_mut()
            && last.target().map(|it| &it.handle) == target.as_ref()
        {
            let is_plain = !last.shown.secret && !step.shown.secret;
            match (&mut last.shown.operation, &step.shown.operation) {
                (Operation::Set(_), Operation::Set(_)) => return *last = step,
                (Operation::Type(earlier), Operation::Type(later)) if is_plain => {
                    earlier.text += &later.text;
                    earlier.keys |= later.keys;
                    return;
                }
                _ => {}
            }
        }
        self.steps.push(step);
    }
}

/// A step whose effects are not kept, since they depend on its text or are not known.
fn step(
    operation: impl Into<Operation>,
    before: &Arc<View>,
    targets: &[&Target],
    span: Span,
) -> Step {
    Step {
        at: span.first,
        caused_changes: false,
        shown: Shown {
            operation: operation.into(),
            before: before.clone(),
            after: None,
            targets: targets.iter().map(|it| it.path.clone()).collect(),
            secret: false,
        },
    }
}

/// Gives a step the look that shows its result: the last, or the last with a toast that has gone since.
fn with_effects(mut step: Step, timeline: &Timeline, span: Span) -> Step {
    let before = &step.shown.before.root;
    let has_toast = |look: &&Look| {
        let mut all = messages(before, &look.view.root).into_iter();
        all.any(|it| {
            it.age == Age::New && it.is_announced() && it.in_page && !tells_progress(&it.text)
        })
    };
    let last = timeline.after(span).next_back();
    let after = timeline.after(span).rfind(has_toast).or(last);
    // A browser renames its tabs, and an app may lag behind earlier input.
    let is_in_page = |view: &Arc<View>, node: &Node| {
        let path = view.root.path_to(&|it| it.handle == node.handle);
        path.is_some_and(|path| is_in_page(&Target::new(view, path)))
    };
    let aims_at_page = step
        .target()
        .is_some_and(|it| is_in_page(&step.shown.before, it));
    let is_effect = |change: &Change, after: &Arc<View>| {
        let node = &change.element;
        let is_near =
            !aims_at_page || is_in_page(after, node) || is_in_page(&step.shown.before, node);
        !is_incidental(change) && is_near
    };
    let has_effect = |look: &Look| {
        diff(before, &look.view.root)
            .iter()
            .any(|it| is_effect(it, &look.view))
    };
    step.caused_changes =
        after.is_some_and(has_effect) && (aims_at_page || timeline.follows_calm(span));
    let is_own = aims_at_page || timeline.follows_command(span);
    step.shown.after = after.filter(|_| is_own).map(|look| look.view.clone());
    step
}

/// Whether a change is one that comes with any input or with none: the focus, a tool tip or a clock.
fn is_incidental(change: &Change) -> bool {
    let node = &change.element;
    let is_time = |it: &[u8]| it[0].is_ascii_digit() && it[1] == b':' && it[2].is_ascii_digit();
    change.kind == ChangeKind::Focused
        || node.role == Role::Tooltip
        || node.role == Role::Text && node.name.as_bytes().windows(3).any(is_time)
}

/// How a step names this element, until the flow is composed.
fn reference(target: &Target) -> String {
    let reference = target.node().reference;
    reference.map(|it| it.to_string()).unwrap_or_default()
}

fn mention(node: &Node) -> String {
    match node.caption() {
        "" => node.role.to_string(),
        name => format!("{} {}", node.role, quote_start(name, 40)),
    }
}
