//! When one part of an app has changed, and whether it keeps changing by itself.

use std::{collections::VecDeque, time::Duration};

use tokio::time::Instant;

use super::trend::Trend;

const KEPT_TICKS: usize = 16;
/// Events that lie this close together are one change.
const TICK_LENGTH: Duration = Duration::from_millis(50);
/// The events of one change follow each other at least this closely.
const BURST_GAP: Duration = Duration::from_millis(15);
/// A part that is still for this long is no clock: one second, and time for the toolkit to tell.
pub const REST_TIME: Duration = Duration::from_millis(1250);
/// How late a busy machine can make a tick.
const SLACK: Duration = Duration::from_millis(400);
/// Browsers gather their events for up to 150 ms, which blurs any faster beat.
const SHORTEST_BEAT: Duration = Duration::from_millis(180);
/// Beyond this gap, uneven changes are as likely a person's work as the app's own.
const SLOW_GAP: Duration = Duration::from_millis(2500);

/// One change of a part.
#[derive(Clone, Copy)]
pub struct Tick {
    pub at: Instant,
    /// How many children it added.
    pub added: u32,
    /// If a step is taken to have caused it: how long after that step it came.
    pub after_step: Option<Duration>,
}

/// The recent changes of one part of an app.
#[derive(Clone, Default)]
pub struct Activity {
    ticks: VecDeque<Tick>,
    /// It was watched, and went on changing with no step to cause that.
    pub is_restless: bool,
    /// It has changed for a step, and then stayed still.
    pub has_rested: bool,
    /// A step ended before it was known whether that step had changed it.
    pub is_in_doubt: bool,
    /// When a read last showed it changing by itself, and whether the read just before did too.
    pub last_seen_changing: Option<Instant>,
    pub is_fast: bool,
    pub trend: Trend,
}

/// The pace of a part that keeps changing by itself.
#[derive(Clone, Copy)]
pub struct Rhythm {
    shortest: Duration,
    longest: Duration,
    /// It ticks at even intervals, as a clock does.
    is_even: bool,
    /// It has run for long enough to be more than an animation.
    is_lasting: bool,
    last: Instant,
    /// For an even beat: when its last tick was due, and how many children each tick adds.
    beat: Option<(Instant, u32)>,
}

impl Activity {
    /// `step` is when the latest step began. Its effect is a tick of its own, however soon it comes.
    pub(super) fn note(&mut self, at: Instant, added: u32, step: Option<Instant>) {
        let may_be_effect = self.last() < step
            && (self.rhythm(at).is_none() || self.last().is_some_and(|it| at - it > BURST_GAP));
        match self.ticks.back_mut() {
            Some(last) if at - last.at < TICK_LENGTH && !may_be_effect => last.added += added,
            last => {
                self.has_rested |=
                    last.is_some_and(|last| last.after_step.is_some() && at - last.at > REST_TIME);
                if self.ticks.len() == KEPT_TICKS {
                    self.ticks.pop_front();
                }
                self.ticks.push_back(Tick {
                    at,
                    added,
                    after_step: None,
                });
            }
        }
    }

    pub fn last(&self) -> Option<Instant> {
        self.ticks.back().map(|tick| tick.at)
    }

    /// The ticks before a moment and those from it on, each oldest first.
    pub fn split_at(&self, moment: Instant) -> (Vec<Tick>, Vec<Tick>) {
        self.ticks.iter().partition(|tick| tick.at < moment)
    }

    /// Puts the ticks since a step `began` down to that step, which was `sent` a little later.
    pub(super) fn attribute(&mut self, began: Instant, sent: Instant) {
        for tick in self.ticks.iter_mut().filter(|tick| tick.at >= began) {
            tick.after_step = Some(tick.at.saturating_duration_since(sent));
        }
    }

    /// Records that it stayed still after a step had changed it.
    pub fn mark_rested(&mut self) {
        (self.is_restless, self.has_rested, self.is_in_doubt) = (false, true, false);
    }

    /// Records that it changes by itself, so that no step caused its last ticks after all.
    pub fn mark_restless(&mut self) {
        (self.is_restless, self.has_rested, self.is_in_doubt) = (true, false, false);
        for tick in self.ticks.iter_mut().rev().take(3) {
            tick.after_step = None;
        }
    }

    /// Its pace, if it is known to be changing by itself at this moment.
    pub fn rhythm(&self, now: Instant) -> Option<Rhythm> {
        let last = self.last().filter(|_| self.ticks.len() > 1)?;
        let pairs = self.ticks.iter().zip(self.ticks.iter().skip(1));
        let own = pairs.filter(|(a, b)| a.after_step.or(b.after_step).is_none());
        let gaps = Vec::from_iter(own.map(|(a, b)| b.at - a.at));
        let (&shortest, &longest) = gaps.iter().min().zip(gaps.iter().max())?;
        let span: Duration = gaps.iter().sum();
        let is_even = match gaps.len() {
            1 => false,
            2 | 3 => longest <= shortest.mul_f32(1.06),
            _ => longest <= shortest.mul_f32(1.3),
        };
        let is_lasting = span >= Duration::from_secs(1);
        let is_known = self.is_restless
            || is_even && span >= Duration::from_millis(500)
            || gaps.len() >= 4 && is_lasting
            || gaps.len() >= 2 && span >= SLOW_GAP;
        let is_running = now.saturating_duration_since(last) <= longest * 2 + SLACK;
        (is_known && is_running).then(|| Rhythm {
            shortest,
            longest,
            is_even,
            is_lasting,
            last,
            beat: (self.beat(shortest)).filter(|_| is_even && shortest >= SHORTEST_BEAT),
        })
    }

    /// A tick can come late but never early, so the earliest of the last few gives the beat.
    fn beat(&self, gap: Duration) -> Option<(Instant, u32)> {
        let own = (self.ticks.iter().rev()).take_while(|tick| tick.after_step.is_none());
        let own = Vec::from_iter(own.take(4));
        let added = own.get(1)?.added;
        let due = (own.iter().zip(0..)).map(|(tick, back)| tick.at + gap * back);
        Some((due.min()?, added)).filter(|_| own.iter().all(|tick| tick.added == added))
    }
}

impl Rhythm {
    /// Whether these ticks, which came after it was measured, are more than its beat allows.
    pub fn is_outrun_by(&self, ticks: &[Tick]) -> bool {
        let Some((due, added)) = self.beat else {
            return false;
        };
        let margin = (self.shortest.mul_f32(0.4)).min(Duration::from_millis(500));
        let mut count = 0;
        ticks.iter().any(|tick| {
            count += if added == 0 { 1 } else { tick.added };
            tick.at + margin < due + self.shortest * count / added.max(1)
        })
    }

    /// Whether it changes at least once a second.
    pub fn is_fast(&self) -> bool {
        self.longest <= REST_TIME
    }

    pub fn is_even(&self) -> bool {
        self.is_even
    }

    /// Whether it changes so seldom and unevenly that it says little about its next change.
    pub fn is_sparse(&self) -> bool {
        !self.is_even && self.longest > SLOW_GAP
    }

    /// If it may have stopped for the step that `began` then: the time from which that is sure.
    /// `None` while it goes on, and where it is too slow or uneven to tell in a step's time. A tick
    /// before `felt` may still be from before the step.
    pub fn sure_to_have_stopped(
        &self,
        began: Instant,
        felt: Instant,
        last: Instant,
    ) -> Option<Instant> {
        let (patience, limit) = match self.is_even {
            true => (self.longest + SLACK, REST_TIME + SLACK),
            false => (self.longest * 3 + SLACK, SLOW_GAP),
        };
        let was_running = began <= self.last + self.longest.mul_f32(1.2);
        let is_missing = last < felt || last.elapsed() > self.longest.mul_f32(1.5);
        (self.is_lasting && patience <= limit && was_running && is_missing).then(|| last + patience)
    }
}

/// Whether the last two ticks `before` a step and the `next` keep a slow beat of their own. Steps
/// that come at even intervals make an even beat too, but with the same delay after each.
pub fn keeps_own_beat(before: &[Tick], next: Instant, delay: Duration) -> bool {
    const LATE: Duration = Duration::from_millis(200);
    let [.., first, second] = before else {
        return false;
    };
    let (gap, next_gap) = (second.at - first.at, next - second.at);
    let unevenness = gap.abs_diff(next_gap);
    let is_unrelated = |tick: &Tick| {
        (tick.after_step).is_none_or(|own| own.abs_diff(delay) > LATE + unevenness * 3)
    };
    let follows_at_once = |tick: &Tick| tick.after_step.is_some_and(|own| own < LATE);
    let are_own = first.after_step.or(second.after_step).is_none();
    gap > Duration::from_millis(900)
        && unevenness < Duration::from_millis(60)
        && (are_own || delay >= LATE && !follows_at_once(first) && !follows_at_once(second))
        && (is_unrelated(first) || is_unrelated(second))
}
