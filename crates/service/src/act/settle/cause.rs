//! Tells a step's effects from what was changing anyway.
//!
//! Each change belongs to a source: an element's text, its children or its states. A source that
//! the app's history shows to be running is evidence only if it breaks its own pattern. One with
//! too little history, whose change looks like a ticker's, is watched until it repeats or rests.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
    time::{Duration, SystemTime},
};

use deskhand_tree::{
    Handle, Node, Point, Role, States,
    diff::{Change, ChangeKind},
};
use tokio::time::Instant;

use super::delta::{Delta, Index, Trees};
use crate::{
    model::{step::Step, target::Target, view::View},
    observe::history::{
        Activity, Aspect, History, REST_TIME, Rhythm, Source, Tick, keeps_own_beat,
        trend::{Update, numbers, wording},
    },
};

/// A change that comes this soon after a step is unlikely to be a coincidence.
const PROMPT: Duration = Duration::from_millis(50);
/// How long a browser may hold an event back.
const EVENT_DELAY: Duration = Duration::from_millis(250);
/// More elements than this are no entry of a stream.
const MAX_ENTRY_PARTS: usize = 16;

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
    Other,
}

/// What one source has done during a step.
#[derive(Default)]
struct Course {
    /// When each read showed it changed.
    changes: Vec<Instant>,
    updates: Vec<Update>,
    /// It was not known whether it changes by itself, and it was watched for this long to find out.
    watch_time: Option<Duration>,
    cause: Option<Cause>,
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
    running: HashMap<Source, Rhythm>,
    /// The sources that changed between the client's last look and the step.
    changed_earlier: HashSet<Source>,
    courses: HashMap<Source, Course>,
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
            courses: HashMap::new(),
            last_read: (before.clone(), now),
        }
    }

    /// Learns from the changes since the client's last look, which was `age` ago.
    pub fn learn(&mut self, shown: &View, age: Duration, earlier: &[Change]) {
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
        (self.courses.values_mut()).for_each(|course| course.cause = None);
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
            let cause = self.cause_of_source(&source, &own, trees, (latest, last_time));
            let is_all = |kind| own.iter().all(|change| change.kind == kind);
            has_stream_grown |= cause == Cause::Other && !is_all(ChangeKind::Changed);
            if cause == Cause::Step && is_all(ChangeKind::Removed) && !self.has_ticked(&source) {
                unannounced.extend(&group);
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
        running.or_else(announced).or(sources.first()).cloned()
    }

    /// `latest` compares with the read before this one, and gives the time of that.
    fn cause_of_source(
        &mut self,
        source: &Source,
        changes: &[&Change],
        trees: Trees<'_>,
        (latest, since): (Trees<'_>, Instant),
    ) -> Cause {
        let rhythm = self.running.get(source).copied();
        let could_tick = |change: &&Change| self.could_be_a_ticker(trees, source, change);
        if rhythm.is_none() && !changes.iter().all(could_tick) {
            return Cause::Step;
        }
        let mut course = self.courses.remove(source).unwrap_or_default();
        let (delta, step) = (trees.delta(source), latest.delta(source));
        if !step.came.is_empty() {
            course.changes.push(Instant::now());
            course.updates.extend(step.update(since.elapsed()));
        }
        let activity = self.history.activity(source).unwrap_or_default();
        let cause = match rhythm {
            Some(rhythm) => {
                let is_own = changes.iter().any(|change| is_foreign(trees, change))
                    || self.breaks_pattern(source, rhythm, &activity, &delta, &course);
                if is_own { Cause::Step } else { Cause::Other }
            }
            None if delta.is_next_minute(SystemTime::now()) => Cause::Other,
            None => {
                let is_meter = changes
                    .iter()
                    .any(|it| it.element.role == Role::ProgressBar);
                self.cause_without_rhythm(source, &activity, &delta, is_meter, &mut course)
            }
        };
        course.cause = Some(cause);
        self.courses.insert(source.clone(), course);
        cause
    }

    /// Whether a change is to the kind of thing that apps update by themselves.
    fn could_be_a_ticker(&self, trees: Trees<'_>, source: &Source, change: &Change) -> bool {
        let (tree, element) = (trees.holding(change), &change.element);
        let is_asking = |node: &Node| {
            node.role.is_window() || node.role == Role::Menu || node.is(States::FOCUSED)
        };
        let is_small =
            |node: &Node| node.walk().nth(MAX_ENTRY_PARTS).is_none() && !node.walk().any(is_asking);
        let fits = match element.role {
            _ if change.kind != ChangeKind::Changed => {
                !element.role.is_control() && tree.get(&element.handle).is_some_and(is_small)
            }
            Role::Slider => !element.is(States::FOCUSED),
            role if role.is_control() || element.is(States::EDITABLE) => {
                !element.is(States::EDITABLE | States::FOCUSED) && trees.delta(source).is_time()
            }
            _ => element.cell.is_empty(),
        };
        let is_entered_into = !matches!(self.step, Step::Click(_))
            && self
                .target
                .is_some_and(|it| it.node().handle == element.handle);
        source.1 != Aspect::State
            && fits
            && !is_entered_into
            && tree
                .upward(&element.handle)
                .all(|it| it.role != Role::Alert)
    }

    /// Whether a running source did what it would not have done by itself.
    fn breaks_pattern(
        &self,
        source: &Source,
        rhythm: Rhythm,
        activity: &Activity,
        delta: &Delta,
        course: &Course,
    ) -> bool {
        let ticks = activity.split_at(self.began).1;
        let is_late = ticks.first().is_some_and(|it| it.at > self.sent + PROMPT);
        let is_entry = delta.came.len() == 1 && delta.old.len() >= 3;
        // The place where toasts show changes now and then too, but from empty to full and back.
        let is_toast = delta.old.is_empty() && !rhythm.is_fast() && !rhythm.is_even();
        if is_toast || rhythm.is_sparse() && !(is_late && (delta.is_routine() || is_entry)) {
            return true;
        }
        let added: usize = ticks.iter().map(|tick| tick.added as usize).sum();
        // Ticks that are no longer kept added entries too.
        let is_scrolled = source.1 == Aspect::Children
            && !matches!(self.step, Step::Click(_))
            && delta.came.len() > added * 2 + 2;
        let is_emptied = delta.gone.len() >= 3 && delta.gone.len() > delta.came.len() * 2 + 2;
        rhythm.is_outrun_by(&ticks)
            || activity.trend.odd_one(&course.updates).is_some()
            || unusual_entry(delta, activity).is_some()
            || is_scrolled
            || is_emptied
    }

    /// Judges a source that was not known to be running.
    fn cause_without_rhythm(
        &self,
        source: &Source,
        activity: &Activity,
        delta: &Delta,
        is_meter: bool,
        course: &mut Course,
    ) -> Cause {
        let (before, ticks) = activity.split_at(self.began);
        let first = ticks.first().map(|tick| tick.at);
        // It changed while the app was being read for the step.
        let is_just_before =
            |it: &Tick| it.after_step.is_none() && self.began - it.at < EVENT_DELAY;
        if first.is_none() && before.last().is_some_and(is_just_before) {
            return Cause::Either;
        }
        let delay = first.map(|first| first.saturating_duration_since(self.sent));
        if (first.zip(delay)).is_some_and(|(first, delay)| keeps_own_beat(&before, first, delay)) {
            return Cause::Other;
        }
        if course.watch_time.is_none() {
            let is_gauge = is_meter || delta.is_time();
            let looks = Looks {
                is_gauge,
                is_routine: is_gauge || delta.is_routine(),
                is_replacement: delta.replacement().is_some(),
            };
            course.watch_time = self.time_to_watch(source, activity, looks);
        }
        let (Some(watch_time), Some(&seen)) = (course.watch_time, course.changes.last()) else {
            return Cause::Step;
        };
        let times = match ticks.len() > 1 {
            true => Vec::from_iter(ticks.iter().map(|tick| tick.at)),
            false => course.changes.clone(),
        };
        let last = ticks.last().map_or(seen, |tick| tick.at);
        // A reaction in two stages, such as "Saving" and "Saved", is no ticker.
        let is_counting = delta.is_routine() || course.updates.iter().any(|it| it.is_alike);
        let repeats = course.changes.len() >= if is_counting { 2 } else { 3 };
        let Some(gap) = (times.windows(2).map(|it| it[1] - it[0]).max()).filter(|_| repeats) else {
            return Cause::StepUnlessRepeated(last + watch_time);
        };
        // At this pace it would have been seen before, had it been running.
        let still_since = before.last().map_or(self.history.since(), |tick| tick.at);
        let stillness = first.map(|first| first.saturating_duration_since(still_since));
        let has_started = stillness.is_some_and(|it| it > gap.mul_f32(1.5) + EVENT_DELAY);
        let has_ended = last.elapsed() > gap * 3 + EVENT_DELAY;
        let is_odd = activity.trend.odd_one(&course.updates).is_some();
        match has_started || has_ended || is_odd {
            true => Cause::Step,
            false => Cause::Other,
        }
    }

    /// How long a source must stay still to show that it changed for the step. `None` if there is
    /// no reason to doubt that, which is always so in an app that is known to be calm.
    fn time_to_watch(
        &self,
        source: &Source,
        activity: &Activity,
        looks: Looks,
    ) -> Option<Duration> {
        let (before, ticks) = activity.split_at(self.began);
        let is_new = |at: Instant| at < self.history.since() + REST_TIME;
        let Some(first) = ticks.first().map(|tick| tick.at) else {
            let is_moving = self.changed_earlier.contains(source) && before.is_empty();
            let is_doubted = activity.is_restless || is_moving || is_new(self.began);
            return (is_doubted && looks.is_routine && !activity.has_rested).then_some(REST_TIME);
        };
        let is_late = first > self.sent + PROMPT;
        let is_own = |tick: &Tick| tick.after_step.is_none();
        let recent = before.last().filter(|tick| first - tick.at < REST_TIME);
        let own_ticks = recent.map_or(0, |_| {
            before.iter().rev().take_while(|it| is_own(it)).count()
        });
        let is_doubted = match (activity.has_rested, recent) {
            (true, _) => own_ticks > 1 || own_ticks == 1 && first > self.sent + EVENT_DELAY,
            (false, _) if is_new(first) && (is_late || looks.is_routine) => true,
            (false, None) => false,
            (false, Some(_)) if own_ticks > 0 => is_late || looks.is_routine,
            (false, Some(_)) => {
                looks.is_gauge || is_late && (looks.is_routine || looks.is_replacement)
            }
        };
        let pace = recent.map(|tick| (first - tick.at).mul_f32(1.5) + EVENT_DELAY);
        is_doubted.then(|| pace.unwrap_or(REST_TIME).min(REST_TIME))
    }

    /// The running part that has stopped or may have, and the time from which that is sure.
    pub(super) fn stopping<'v>(&self, after: &'v View) -> Option<(&'v Node, Instant)> {
        let stopping = self.running.iter().filter_map(|(source, rhythm)| {
            let last = self.history.activity(source)?.last()?;
            let sure = rhythm.sure_to_have_stopped(self.began, last)?;
            let node = after.root.walk().find(|node| node.handle == source.0)?;
            let says = |part: &&Node| !(part.name.is_empty() && part.value.is_empty());
            let named = node.walk().find(says)?;
            let is_full = (node.range.zip(numbers(&node.value).next()))
                .is_some_and(|(range, value)| value >= range.max);
            (!is_full).then_some((named, sure))
        });
        stopping.min_by_key(|(_, sure)| *sure)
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
                Some(Cause::StepUnlessRepeated(end)) if Instant::now() >= end => {
                    (activity.has_rested, activity.is_restless) = (true, false);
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
            if course.cause == Some(Cause::Other) {
                others.insert(source.clone());
                course.updates.iter().for_each(|it| activity.trend.add(*it));
            }
        }
        for (source, rhythm) in self.running.iter().filter(|_| has_stopped) {
            let mut activity = self.history.activity_mut(source);
            let sure = (activity.last()).and_then(|it| rhythm.sure_to_have_stopped(self.began, it));
            if sure.is_some_and(|sure| Instant::now() >= sure) {
                *activity = Activity::default();
            }
        }
        self.history.attribute(self.began, self.sent, &others);
        others
    }
}

/// What a change looks like by itself.
#[derive(Clone, Copy)]
struct Looks {
    /// It is to a progress bar or a time.
    is_gauge: bool,
    /// It is that, or what a counter or a stream would do next.
    is_routine: bool,
    /// One text took the place of another.
    is_replacement: bool,
}

/// The wording of a new entry in a stream, if it is not of the stream's own making.
fn unusual_entry<'d>(delta: &'d Delta, activity: &Activity) -> Option<&'d str> {
    let usual = delta.usual_wording()?;
    let is_unusual = |new: &(&str, bool)| {
        let is_unseen = delta.old.iter().all(|old| wording(old) != *new);
        let was_added = activity.trend.added_by_steps.iter().any(|it| it == new.0);
        *new != usual && (is_unseen || was_added)
    };
    let unusual = delta.came.iter().map(|new| wording(new)).find(is_unusual);
    unusual.map(|(words, _)| words)
}

/// Whether a dialog, an alert or a control came or went where no others of its kind are.
fn is_foreign(trees: Trees<'_>, change: &Change) -> bool {
    let role = change.element.role;
    let other_tree = match change.kind {
        ChangeKind::Added => trees.before,
        ChangeKind::Removed => trees.after,
        _ => return false,
    };
    let container = trees
        .container(change)
        .and_then(|it| other_tree.get(&it.handle));
    let stands_out =
        role.is_window() || role.is_control() || matches!(role, Role::Alert | Role::Menu);
    stands_out && container.is_none_or(|it| it.walk().all(|part| part.role != role))
}
