//! Judges one source that changed during a step: is it a ticker, and did the step break its pattern?

use std::time::{Duration, SystemTime};

use deskhand_tree::{
    Node, Role, States,
    diff::{Change, ChangeKind},
};
use tokio::time::Instant;

use super::{
    cause::{Attribution, Cause},
    delta::{Delta, Trees},
};
use crate::{
    model::{step::Step, view::View},
    observe::history::{
        Activity, Aspect, REST_TIME, Rhythm, Source, Tick, keeps_own_beat,
        trend::{Update, numbers, wording},
    },
};

/// A change that comes this soon after a step is unlikely to be a coincidence.
const PROMPT: Duration = Duration::from_millis(50);
/// How long a browser may hold an event back.
const EVENT_DELAY: Duration = Duration::from_millis(250);
/// More elements than this are no entry of a stream.
const MAX_ENTRY_PARTS: usize = 16;
/// A progress bar that sends no events has stopped once it has been still for this long.
const STILL_TIME: Duration = Duration::from_millis(700);

/// What one source has done during a step.
#[derive(Default)]
pub(super) struct Course {
    /// When each read showed it changed.
    pub changes: Vec<Instant>,
    pub updates: Vec<Update>,
    /// How many reads in a row have lacked most of its entries.
    reads_emptied: u32,
    /// It was not known whether it changes by itself, and it was watched for this long to find out.
    watch_time: Option<Duration>,
    pub cause: Option<Cause>,
}

impl Course {
    /// Whether it is taken to have changed by itself.
    pub fn is_others(&self) -> bool {
        match self.cause {
            Some(Cause::OtherUnlessStill(end)) => Instant::now() < end,
            cause => cause == Some(Cause::Other),
        }
    }
}

impl Attribution<'_> {
    /// Gives the cause of one source's changes. `latest` compares with the read before this one, and gives the time of that.
    pub(super) fn cause_of_source(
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
        let is_emptied = delta.gone.len() > delta.came.len() * 2 + 2;
        course.reads_emptied = if is_emptied {
            course.reads_emptied + 1
        } else {
            0
        };
        let activity = self.history.activity(source).unwrap_or_default();
        let cause = match rhythm {
            Some(rhythm) => {
                let is_own = changes.iter().any(|change| is_foreign(trees, change))
                    || self.breaks_pattern(source, rhythm, &activity, &delta, &course);
                if is_own { Cause::Step } else { Cause::Other }
            }
            None if delta.is_next_minute(SystemTime::now()) => Cause::Other,
            None => {
                let looks = Looks::of(trees, source, &delta);
                self.cause_without_rhythm(source, &activity, looks, &mut course)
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
                (element.role.is_item() || !element.role.is_control())
                    && tree.get(&element.handle).is_some_and(is_small)
            }
            Role::Slider => !element.is(States::FOCUSED),
            role if role.is_control() || element.is(States::EDITABLE) => {
                !element.is(States::EDITABLE | States::FOCUSED) && trees.delta(source).is_time()
            }
            // What is entered into one cell changes others.
            _ => element.cell.is_empty() || matches!(self.step, Step::Click(_)),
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
        rhythm.is_outrun_by(&ticks)
            || activity.trend.odd_one(&course.updates).is_some()
            || unusual_entry(delta, activity).is_some()
            || is_scrolled
            // A single read can miss a list that is changing under it.
            || course.reads_emptied > 1
    }

    /// Judges a source that was not known to be running.
    fn cause_without_rhythm(
        &self,
        source: &Source,
        activity: &Activity,
        looks: Looks,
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
        let is_counting = looks.is_routine || course.updates.iter().any(|it| it.is_alike);
        let repeats = course.changes.len() >= if is_counting { 2 } else { 3 };
        let Some(gap) = (times.windows(2).map(|it| it[1] - it[0]).max()).filter(|_| repeats) else {
            return match activity.is_restless && looks.is_routine {
                true => Cause::OtherUnlessStill(last + watch_time),
                false => Cause::StepUnlessRepeated(last + watch_time),
            };
        };
        // At this pace it would have been seen before, had it been running.
        let still_since = (before
            .last()
            .map(|tick| tick.at)
            .max(activity.last_seen_changing))
        .unwrap_or_else(|| self.history.since());
        let stillness = match first {
            _ if before.is_empty() && self.changed_earlier.contains(source) => None,
            Some(first) => Some(first.saturating_duration_since(still_since)),
            None => self.last_look.map(|at| self.began - at),
        };
        // A busy app skips a few ticks, which is no rest.
        let was_ticking = before.last().is_some_and(|tick| tick.after_step.is_none());
        let least = if was_ticking { REST_TIME } else { EVENT_DELAY };
        let has_started = stillness.is_some_and(|it| it > gap.mul_f32(1.5) + least);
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
            // Qt sends no events for its progress bars and lists, so only the reads tell.
            let has_moved = self.changed_earlier.contains(source) && before.is_empty();
            let is_late_entry = looks.is_addition && self.sent.elapsed() > PROMPT * 2;
            let is_doubted = activity.is_restless
                || activity.is_in_doubt
                || has_moved && (looks.is_routine || looks.is_addition || looks.is_replacement)
                || is_new(self.began) && (looks.is_routine || is_late_entry);
            return (is_doubted && !activity.has_rested).then_some(REST_TIME);
        };
        let is_late = first > self.sent + PROMPT;
        let recent = before.last().filter(|tick| first - tick.at < REST_TIME);
        let own_ticks = (before.iter().rev())
            .take_while(|tick| recent.is_some() && tick.after_step.is_none())
            .count();
        // A browser's events come at no exact time, so promptness proves little there.
        let is_likely = looks.is_routine || looks.is_replacement && looks.is_in_page;
        let is_doubted = match (activity.has_rested, recent) {
            (true, _) => own_ticks > 1 || own_ticks == 1 && first > self.sent + EVENT_DELAY,
            (false, _) if activity.is_restless => true,
            (false, _) if is_new(first) && (is_late || is_likely) => true,
            (false, None) => false,
            (false, Some(_)) if own_ticks > 0 => is_late || is_likely,
            (false, Some(_)) => {
                activity.is_in_doubt
                    || looks.is_gauge
                    || is_late && (looks.is_routine || looks.is_replacement)
            }
        };
        let pace = (recent.filter(|_| own_ticks < 2))
            .map(|tick| (first - tick.at).mul_f32(1.5) + EVENT_DELAY);
        is_doubted.then(|| pace.unwrap_or(REST_TIME).min(REST_TIME))
    }

    /// The running part that has stopped or may have, and the time from which that is sure.
    pub(super) fn stopping<'v>(&self, after: &'v View) -> Option<(&'v Node, Instant)> {
        let stopping = self.running.iter().filter_map(|(source, rhythm)| {
            let last = self.history.activity(source)?.last()?;
            let sure = rhythm.sure_to_have_stopped(self.began, self.sent + EVENT_DELAY, last)?;
            let node = after.root.walk().find(|node| node.handle == source.0)?;
            let says = |part: &&Node| !(part.name.is_empty() && part.value.is_empty());
            let named = node.walk().find(says)?;
            (!is_full(node)).then_some((named, sure))
        });
        let silent = self
            .silent_stopping(after)
            .map(|(_, node, sure)| (node, sure));
        stopping.chain(silent).min_by_key(|(_, sure)| *sure)
    }

    /// The same for a progress bar that sends no events, and was seen to move just before the step.
    pub(super) fn silent_stopping<'v>(
        &self,
        after: &'v View,
    ) -> Option<(Source, &'v Node, Instant)> {
        let mut bars = after
            .root
            .walk()
            .filter(|node| node.role == Role::ProgressBar);
        bars.find_map(|node| {
            let source = (node.handle.clone(), Aspect::Content);
            let activity = self.history.activity(&source)?;
            let is_just_now = |at: Instant| self.began - at < EVENT_DELAY * 2;
            let was_running =
                activity.is_fast && activity.last_seen_changing.is_some_and(is_just_now);
            let has_changed = self
                .courses
                .get(&source)
                .is_some_and(|it| !it.changes.is_empty());
            (activity.is_restless && activity.last().is_none())
                .then_some((source, node, self.sent + STILL_TIME))
                .filter(|_| was_running && !has_changed && !is_full(node))
        })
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
    /// Entries were added.
    is_addition: bool,
    is_in_page: bool,
}

impl Looks {
    fn of(trees: Trees<'_>, source: &Source, delta: &Delta) -> Self {
        let is_bar = (trees.after.get(&source.0)).is_some_and(|it| it.role == Role::ProgressBar);
        let is_gauge = is_bar || delta.is_time();
        Self {
            is_gauge,
            is_routine: is_gauge || delta.is_routine(),
            is_replacement: delta.replacement().is_some(),
            is_addition: source.1 == Aspect::Children && !delta.came.is_empty(),
            is_in_page: trees.after.upward(&source.0).any(|it| !it.url.is_empty()),
        }
    }
}

fn is_full(bar: &Node) -> bool {
    (bar.range.zip(numbers(&bar.value).next())).is_some_and(|(range, value)| value >= range.max)
}

/// The wording of a new entry in a stream, if it is not of the stream's own making.
pub(super) fn unusual_entry<'d>(delta: &'d Delta, activity: &Activity) -> Option<&'d str> {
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
