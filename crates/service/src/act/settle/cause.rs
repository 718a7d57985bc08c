//! Tells a step's effects from what was changing anyway.
//!
//! Each change belongs to a source: an element's text, its children or its states. A source that
//! the app's history shows to be running is evidence only if it breaks its own pattern. One with
//! too little history, whose change looks like a ticker's, is watched until it repeats or rests.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
    time::Duration,
};

use deskhand_tree::{
    Handle, Node, Point, States,
    diff::{Change, ChangeKind},
};
use tokio::time::Instant;

use super::{
    delta::{Index, Trees},
    ticker::{Course, unusual_entry},
};
use crate::{
    model::{step::Step, target::Target, view::View},
    observe::history::{Activity, Aspect, History, Rhythm, Source},
};

/// What changes from one read to the next changes at least this often.
const FAST_GAP: Duration = Duration::from_millis(400);

/// Why something changed during a step.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Cause {
    Step,
    /// The step, but it is often only the start of the reaction.
    StepBegun,
    /// The step only moved the focus there, which is told and proves nothing.
    Focus,
    /// The step if anything else shows that it worked, and otherwise not.
    Either,
    /// The step, unless it happens again before this time.
    StepUnlessRepeated(Instant),
    /// The same, in a part that has been seen to change by itself, so most likely not the step.
    OtherUnlessStill(Instant),
    Other,
}

impl Cause {
    /// When it will be known, if it is not yet.
    pub fn doubt(&self) -> Option<Instant> {
        match self {
            Self::StepUnlessRepeated(end) | Self::OtherUnlessStill(end) => Some(*end),
            _ => None,
        }
    }
}

/// Finds the causes of what changes during one step.
pub struct Attribution<'a> {
    pub(super) history: History,
    pub(super) step: &'a Step,
    pub(super) target: Option<&'a Target>,
    pub(super) before: Arc<View>,
    /// When sending the step began, and when it ended.
    pub(super) began: Instant,
    pub(super) sent: Instant,
    /// If the step moved the pointer: from where and to where.
    pub(super) pointer: Option<(Option<Point>, Point)>,
    /// The sources that were changing by themselves when the step began.
    pub(super) running: HashMap<Source, Rhythm>,
    /// The sources that changed between the client's last look and the step.
    pub(super) changed_earlier: HashSet<Source>,
    /// When the client last looked.
    pub(super) last_look: Option<Instant>,
    pub(super) courses: HashMap<Source, Course>,
    /// The restless sources that the last read found parts missing from, with no event for that.
    missing: HashSet<Source>,
    last_read: (Arc<View>, Instant),
}

impl<'a> Attribution<'a> {
    /// Starts just before the step is sent.
    pub fn new(
        history: History,
        step: &'a Step,
        target: Option<&'a Target>,
        before: &Arc<View>,
    ) -> Self {
        let (mut running, now) = (history.begin_sending(), Instant::now());
        // What a step enters is its own, however busy the field has been.
        let field = target
            .map(Target::node)
            .filter(|node| node.is(States::EDITABLE));
        let parts = || field.into_iter().flat_map(Node::walk);
        running.retain(|(handle, _), _| parts().all(|part| part.handle != *handle));
        // So is the scrolling that it took to find its target.
        let is_sought = |target: &Target| !Arc::ptr_eq(&target.view, before);
        if matches!(step, Step::Reveal) && target.is_some_and(is_sought) {
            running.clear();
        }
        Self {
            history,
            step,
            target,
            before: before.clone(),
            began: now,
            sent: now,
            pointer: None,
            running,
            changed_earlier: HashSet::new(),
            last_look: None,
            courses: HashMap::new(),
            missing: HashSet::new(),
            last_read: (before.clone(), now),
        }
    }

    /// Learns from the changes since the client's last look, which was `age` ago.
    pub fn learn(&mut self, shown: &View, age: Duration, earlier: &[Change]) {
        self.last_look = self.began.checked_sub(age);
        if earlier.is_empty() {
            return;
        }
        let (before, after) = (&Index::of(&shown.root), &Index::of(&self.before.root));
        let trees = Trees { before, after };
        let sources = earlier.iter().flat_map(|change| trees.sources(change));
        self.changed_earlier.extend(sources);
        for source in (self.running.keys()).filter(|it| self.changed_earlier.contains(it)) {
            if let Some(update) = trees.delta(source).update(age) {
                self.history.activity_mut(source).trend.add(update);
            }
        }
    }

    /// Notes that the step has been sent, and how that moved the pointer.
    pub fn mark_sent(&mut self, from: Option<Point>, to: Option<Point>) {
        self.sent = Instant::now();
        self.pointer = to.filter(|_| to != from).map(|to| (from, to));
    }

    /// The elements whose events need not be waited for.
    pub fn restless(&self) -> HashSet<Handle> {
        let sources = self.running.keys();
        sources.map(|(handle, _)| handle.clone()).collect()
    }

    /// Gives the cause of each of the changes from before the step to `after`.
    pub(super) fn causes(&mut self, after: &Arc<View>, changes: &[Change]) -> Vec<Cause> {
        let (last, last_time) =
            std::mem::replace(&mut self.last_read, (after.clone(), Instant::now()));
        // A spinner can be back where it began, and is then in no diff, but still known to turn.
        for course in self.courses.values_mut() {
            course.cause.take_if(|cause| *cause != Cause::Other);
        }
        let missing_before = std::mem::take(&mut self.missing);
        if changes.is_empty() {
            return Vec::new();
        }
        let view = self.before.clone();
        let (before, after) = (&Index::of(&view.root), &Index::of(&after.root));
        let last = (!Arc::ptr_eq(&last, &view)).then(|| Index::of(&last.root));
        let trees = Trees { before, after };
        let latest = Trees {
            before: last.as_ref().unwrap_or(before),
            after,
        };
        let mut causes: Vec<_> = changes
            .iter()
            .map(|it| self.incidental(trees, it))
            .collect();
        let mut groups: HashMap<Source, Vec<usize>> = HashMap::new();
        for (at, change) in changes
            .iter()
            .enumerate()
            .filter(|(at, _)| causes[*at].is_none())
        {
            if let Some(source) = self.source_of(trees, change) {
                groups.entry(source).or_default().push(at);
            }
        }
        let (mut has_stream_grown, mut unannounced) = (false, Vec::<usize>::new());
        for (source, group) in groups {
            let own = Vec::from_iter(group.iter().map(|&at| &changes[at]));
            let mut cause = self.cause_of_source(&source, &own, trees, (latest, last_time));
            let is_all = |kind| own.iter().all(|change| change.kind == kind);
            has_stream_grown |= cause == Cause::Other && !is_all(ChangeKind::Changed);
            if cause == Cause::Step && is_all(ChangeKind::Removed) && !self.has_ticked(&source) {
                unannounced.extend(&group);
                // A read can miss a list that is changing under it, or a part of one.
                let is_restless =
                    |it: &Source| self.history.activity(it).is_some_and(|it| it.is_restless);
                let is_list =
                    |it: &&Change| is_restless(&(it.element.handle.clone(), Aspect::Children));
                if is_restless(&source) || own.iter().all(is_list) {
                    self.missing.insert(source.clone());
                    if !missing_before.contains(&source) {
                        cause = Cause::Either;
                    }
                }
            }
            group.into_iter().for_each(|at| causes[at] = Some(cause));
        }
        // A stream that grows pushes other things off the screen, and no event tells of that.
        for at in unannounced.into_iter().filter(|_| has_stream_grown) {
            causes[at] = Some(Cause::Either);
        }
        Vec::from_iter(causes.into_iter().map(|it| it.unwrap_or(Cause::Step)))
    }

    fn has_ticked(&self, source: &Source) -> bool {
        let last = self.history.activity(source).and_then(|it| it.last());
        last.is_some_and(|last| last >= self.began)
    }

    fn source_of(&self, trees: Trees<'_>, change: &Change) -> Option<Source> {
        let sources = trees.sources(change);
        let running = sources.iter().find(|it| self.running.contains_key(it));
        let announced = || sources.iter().find(|it| self.has_ticked(it));
        let is_running = |source: &Source| self.running.contains_key(source);
        let stream = || trees.around_torn(change).into_iter().find(is_running);
        (running.or_else(announced).cloned().or_else(stream)).or(sources.first().cloned())
    }

    /// Whether elements have moved, other than within what is running.
    pub(super) fn has_moved(&self, after: &View) -> bool {
        let (before, restless) = (Index::of(&self.before.root), self.restless());
        after.root.walk().any(|node| {
            let bounds = before
                .get(&node.handle)
                .and_then(|old| old.bounds.zip(node.bounds));
            // An icon that spins keeps its centre.
            bounds.is_some_and(|(old, new)| {
                let (old, new) = (old.center(), new.center());
                old.x.abs_diff(new.x).max(old.y.abs_diff(new.y)) > 1
            }) && !node.walk().any(|it| restless.contains(&it.handle))
                && !(before.upward(&node.handle)).any(|it| restless.contains(&it.handle))
        })
    }

    /// Writes what the step has shown into the app's history. Gives the sources that changed by
    /// themselves.
    pub(super) fn conclude(self, after: &View, has_stopped: bool) -> HashSet<Source> {
        let mut others = HashSet::from_iter(self.running.keys().cloned());
        for (source, course) in &self.courses {
            let rhythm = self.running.get(source);
            let mut activity = self.history.activity_mut(source);
            match course.cause {
                Some(Cause::Other) if rhythm.is_none() => activity.mark_restless(),
                Some(Cause::StepUnlessRepeated(end)) if Instant::now() < end => {
                    activity.is_in_doubt = true;
                }
                Some(Cause::StepUnlessRepeated(end) | Cause::OtherUnlessStill(end))
                    if Instant::now() >= end =>
                {
                    activity.mark_rested();
                }
                None if rhythm.is_none() && !course.changes.is_empty() => {
                    activity.is_in_doubt = true;
                }
                Some(Cause::Step) if rhythm.is_some() => {
                    others.remove(source);
                    let (before, after) = (&Index::of(&self.before.root), &Index::of(&after.root));
                    let delta = Trees { before, after }.delta(source);
                    let unusual = unusual_entry(&delta, &activity).map(str::to_owned);
                    let known = &mut activity.trend.added_by_steps;
                    known.splice(..0, unusual);
                    known.truncate(8);
                }
                _ => {}
            }
            if course.is_others() {
                activity.last_seen_changing = course.changes.last().copied();
                if let [.., previous, last] = course.changes[..] {
                    activity.is_fast = last - previous < FAST_GAP;
                }
                others.insert(source.clone());
                course.updates.iter().for_each(|it| activity.trend.add(*it));
            }
        }
        for (source, rhythm) in self.running.iter().filter(|_| has_stopped) {
            let mut activity = self.history.activity_mut(source);
            let sure = (activity.last())
                .and_then(|it| rhythm.sure_to_have_stopped(self.began, self.sent, it));
            if sure.is_some_and(|sure| Instant::now() >= sure) {
                *activity = Activity::default();
            }
        }
        if has_stopped && let Some((source, ..)) = self.silent_stopping(after) {
            *self.history.activity_mut(&source) = Activity::default();
        }
        self.history.attribute(self.began, self.sent, &others);
        others
    }
}
