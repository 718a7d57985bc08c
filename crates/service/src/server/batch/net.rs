//! The net effect of a batch: what differs in each app between its first step and its last.

use std::{collections::HashSet, sync::Arc, time::Duration};

use deskhand_desktop::{
    Operation, Reply,
    operation::{BatchStep, Format},
    recording::{Message, messages},
    reply::{Acted, NetChanges, Steps},
};
use deskhand_tree::{
    Handle, Node, Ref, Role, WindowId,
    diff::{Change, ChangeKind, diff},
    text::quote_start,
};

use super::evidence;
use crate::{
    model::{location::Location, view::View},
    observe::{Observer, Wait},
    progress::Attempt,
};

const SAID_CHARS: usize = 160;
const PROGRESS_TIME: Duration = Duration::from_secs(2);

/// Follows the steps of a batch through their apps.
#[derive(Default)]
pub(super) struct Net {
    courses: Vec<Course>,
}

/// What a batch has done in one app.
struct Course {
    first: Arc<View>,
    last: Arc<View>,
    /// The windows as they were first read, without those that the batch has opened.
    start: Vec<Node>,
    /// The windows that are still open, as they were last read.
    end: Vec<(Node, Option<WindowId>)>,
    seen: HashSet<Handle>,
    /// What had changed before the first step, since the client's last look.
    earlier: Vec<Change>,
    /// The elements that a step changed, and those that changed by themselves.
    by_steps: HashSet<Option<Ref>>,
    by_others: HashSet<Option<Ref>>,
    /// The messages that the steps brought up, each with its step's index.
    said: Vec<(usize, String)>,
    /// The changes by which they showed their formatting.
    marks: Vec<(usize, Change)>,
    /// The batch has waited or failed since `last` was read.
    is_outdated: bool,
}

impl Net {
    /// Takes in a step, with its reply if it worked.
    pub fn add(
        &mut self,
        index: usize,
        step: &BatchStep,
        attempt: &Attempt,
        reply: Option<&Reply>,
    ) {
        let acted_in = attempt.views.as_ref().map(|(_, after)| &after.location.app);
        let Some(app) = acted_in.or(attempt.app.as_ref()) else {
            return;
        };
        let at = (self.courses.iter()).position(|it| it.first.location.app.key == app.key);
        // A step in one process can change another, as a plug-in's does.
        let is_action = matches!(reply, Some(Reply::Acted(_)));
        for (other, course) in self.courses.iter_mut().enumerate() {
            course.is_outdated |= is_action && Some(other) != at;
        }
        match (reply, &attempt.views, at) {
            (Some(Reply::Acted(acted)), Some((before, after)), _) => {
                let at = at.unwrap_or(self.courses.len());
                if at == self.courses.len() {
                    self.courses.push(Course::new(before, acted));
                }
                self.courses[at].add_step(index, &step.operation, acted, (before, after));
                self.courses[at].is_outdated =
                    !step.expect.is_empty() || !step.expect_gone.is_empty();
            }
            // An outline of the whole app has told what came of the steps before it.
            (Some(_), _, Some(at)) if outlines_app(&step.operation) => {
                self.courses[at].start_anew()
            }
            (_, _, Some(at)) => self.courses[at].is_outdated = true,
            (_, _, None) => {}
        }
    }

    /// Adds each app's changes to the reply, and to each step the messages that those leave out.
    pub async fn finish(self, observer: &Observer<'_>, done: &mut Steps) {
        let has_failed = done.error.is_some();
        for mut course in self.courses {
            if course.is_outdated || has_failed {
                course.read_again(observer).await;
            }
            let net = course.changes(observer).await;
            let showing = course.showing_messages();
            for (index, text) in course.said.iter().filter(|it| !showing.contains(&it.1)) {
                if let Some(step) = done.steps.get_mut(*index) {
                    step.add_notes(vec![format!("it showed {}", quote_start(text, SAID_CHARS))]);
                }
            }
            for (index, mark) in course
                .marks
                .iter()
                .filter(|it| !net.changes.contains(&it.1))
            {
                if let Some(step) = done.steps.get_mut(*index) {
                    step.add_notes(vec![mark.text.trim_start_matches("~ ").to_owned()]);
                }
            }
            if !(net.earlier.is_empty() && net.changes.is_empty() && net.meanwhile.is_empty()) {
                done.net.push(net);
            }
        }
    }
}

fn outlines_app(operation: &Operation) -> bool {
    matches!(operation, Operation::See(see)
        if see.under.is_none() && see.offset.is_none() && see.max_depth.is_none()
            && !matches!(see.format, Format::Json | Format::Uitree))
}

impl Course {
    fn new(before: &Arc<View>, acted: &Acted) -> Self {
        Self {
            first: before.clone(),
            last: before.clone(),
            start: Vec::new(),
            end: Vec::new(),
            seen: HashSet::new(),
            earlier: acted.earlier.clone(),
            by_steps: HashSet::new(),
            by_others: HashSet::new(),
            said: Vec::new(),
            marks: Vec::new(),
            is_outdated: false,
        }
    }

    fn start_anew(&mut self) {
        (self.start, self.end, self.earlier) = Default::default();
        self.seen.clear();
        self.is_outdated = false;
    }

    fn add_step(
        &mut self,
        index: usize,
        operation: &Operation,
        acted: &Acted,
        (before, after): (&Arc<View>, &Arc<View>),
    ) {
        if self.seen.is_empty() {
            self.first = before.clone();
        }
        self.add_view(before);
        self.add_view(after);
        let refs =
            |changes: &[Change]| Vec::from_iter(changes.iter().map(|it| it.element.reference));
        self.by_steps.extend(refs(&acted.changes));
        self.by_others.extend(refs(&acted.meanwhile));
        let marks = evidence::marks(operation, acted).into_iter();
        self.marks.extend(marks.map(|change| (index, change)));
        let is_own = |message: &Message| {
            !(message.elements.iter()).any(|&it| self.by_others.contains(&Some(it)))
        };
        let said = Vec::from_iter(
            evidence::said(operation, &before.root, &after.root)
                .into_iter()
                .filter(is_own),
        );
        self.said
            .extend(said.into_iter().map(|it| (index, it.text)));
    }

    /// A view has only some of an app's windows, so the others stay as they were last read.
    fn add_view(&mut self, view: &Arc<View>) {
        let windows = view.root.children.iter().enumerate();
        let windows = Vec::from_iter(windows.map(|(at, it)| (it.clone(), view.window_of(&[at]))));
        for (window, id) in &windows {
            let was_there = Arc::ptr_eq(view, &self.first)
                || id.is_some_and(|id| self.first.skipped.contains(&id));
            if self.seen.insert(window.handle.clone()) && was_there {
                self.start.push(window.clone());
            }
        }
        let mut unread = std::mem::replace(&mut self.end, windows);
        unread.retain(|(_, id)| id.is_some_and(|id| view.skipped.contains(&id)));
        self.end.append(&mut unread);
        (self.last, self.is_outdated) = (view.clone(), false);
    }

    /// If the app cannot be read, the changes are told as the last step saw them.
    async fn read_again(&mut self, observer: &Observer<'_>) {
        if self.seen.is_empty() {
            return;
        }
        let location = Location::of(self.last.location.app.clone());
        let look = || async {
            let location = observer.refresh(&location).await?;
            (observer.read_watching(&location, observer.view(&location))).await
        };
        // A dialog that only tells of progress closes by itself.
        let is_at_work = |top: &Node| {
            top.role == Role::Dialog
                && (top.walk().any(|it| it.role == Role::ProgressBar)
                    || !top.walk().any(|it| it.role.is_control()))
        };
        let is_at_rest = |(_, view): &(_, Arc<View>)| !view.root.children.iter().any(is_at_work);
        let wait = Wait::on_app(observer, &location, PROGRESS_TIME).await;
        if let Ok((events, view)) = wait.until(look, is_at_rest).await {
            self.add_view(&view);
            observer.remember(view, events);
        }
    }

    fn end(&self) -> Node {
        let windows = self.end.iter().map(|(window, _)| window.clone());
        self.last.root.without_children().with_children(windows)
    }

    async fn changes(&self, observer: &Observer<'_>) -> NetChanges {
        let start = self.last.root.without_children();
        let (start, end) = (start.with_children(self.start.clone()), self.end());
        let is_other = |change: &Change| {
            let element = &change.element.reference;
            self.by_others.contains(element) && !self.by_steps.contains(element)
        };
        let (meanwhile, mut changes): (Vec<_>, Vec<_>) =
            diff(&start, &end).into_iter().partition(is_other);
        observer.fold_changes(&mut changes, &end, &self.last).await;
        let mut earlier = self.earlier.clone();
        // What came in a dialog that has closed since would pass for how the app is now.
        let still_there = HashSet::<_>::from_iter(end.walk().map(|node| node.reference));
        earlier.retain(|it| {
            it.kind == ChangeKind::Removed || still_there.contains(&it.element.reference)
        });
        (observer.fold_earlier(&mut earlier, &self.first.root, &self.last)).await;
        if !self.seen.is_empty() {
            observer.tell_changes(&self.last, &[&earlier, &changes, &meanwhile]);
        }
        NetChanges {
            app: self.last.location.name(),
            earlier,
            changes,
            meanwhile,
        }
    }

    fn showing_messages(&self) -> HashSet<String> {
        let all = messages(&Node::default(), &self.end());
        all.into_iter().map(|message| message.text).collect()
    }
}
