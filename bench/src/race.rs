//! Interleaved timing.

use std::fmt;
use std::time::{Duration, Instant};

use crate::profile::{Parties, Profile};

const FEWEST_ROUNDS: usize = 3;
const MOST_ROUNDS: usize = 11;
const BUDGET: Duration = Duration::from_secs(6);

/// The time of one call, and the size of its reply.
#[derive(Clone, Copy)]
pub struct Sample {
    pub seconds: f64,
    pub bytes: usize,
    pub profile: Profile,
}

impl Sample {
    pub fn of(call: impl FnOnce() -> String) -> Self {
        let started = Instant::now();
        let bytes = call().len();
        Self {
            seconds: started.elapsed().as_secs_f64(),
            bytes,
            profile: Profile::default(),
        }
    }

    pub fn profiled(parties: &Parties, call: impl FnOnce() -> String) -> Self {
        let (sample, profile) = parties.profile(|| Self::of(call));
        Self { profile, ..sample }
    }
}

impl fmt::Display for Sample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{:.1} ms, {:.1} KB",
            self.seconds * 1e3,
            self.bytes as f64 / 1e3
        )
    }
}

/// The median of each contender, by its index. They take turns, after one round that is not counted.
pub fn race<const N: usize>(mut run: impl FnMut(usize) -> Sample) -> [Sample; N] {
    let mut round = || -> [Sample; N] { std::array::from_fn(&mut run) };
    round();
    let (started, mut rounds) = (Instant::now(), Vec::new());
    while rounds.len() < FEWEST_ROUNDS || (rounds.len() < MOST_ROUNDS && started.elapsed() < BUDGET)
    {
        rounds.push(round());
    }
    std::array::from_fn(|contender| {
        rounds.sort_by(|a, b| a[contender].seconds.total_cmp(&b[contender].seconds));
        rounds[rounds.len() / 2][contender]
    })
}
