//! How the text of a part that changes by itself usually changes, and what breaks that pattern.

use std::{collections::VecDeque, time::Duration};

const KEPT_UPDATES: usize = 12;

/// The numbers in a text, where `1:30` is 90.
pub fn numbers(text: &str) -> impl Iterator<Item = f64> {
    let runs = text.split(|c: char| !(c.is_ascii_digit() || matches!(c, '.' | ',' | ':')));
    runs.filter_map(|run| {
        let run = run.trim_matches(['.', ',', ':']).replace(',', "");
        (run.split(':')).try_fold(0.0, |sum, part| {
            Some(sum * 60.0 + part.parse::<f64>().ok()?)
        })
    })
}

/// What stays of a text while its numbers change: its words up to the first digit.
pub fn wording(text: &str) -> (&str, bool) {
    let digit = text.find(|c: char| c.is_ascii_digit());
    let words = &text[..digit.unwrap_or(text.len())];
    (words.trim_end_matches(['-', '+', ' ']), digit.is_some())
}

/// Whether two texts differ in their numbers, as two readings of a counter do.
pub fn are_alike(old: &str, new: &str) -> bool {
    wording(old) == wording(new) && wording(old).1
}

/// How one text gave way to another between two reads.
#[derive(Clone, Copy)]
pub struct Update {
    pub is_alike: bool,
    /// The first number that differs, as it was and as it is.
    number: Option<(f64, f64)>,
    /// Where a progress bar ends.
    end: Option<f64>,
    /// The most time that the change can stand for.
    seconds: f64,
}

impl Update {
    pub fn new(old: &str, new: &str, end: Option<f64>, time: Duration) -> Self {
        let is_alike = are_alike(old, new);
        let number = (numbers(old).zip(numbers(new))).find(|(old, new)| is_alike && old != new);
        Self {
            is_alike,
            number,
            end,
            seconds: time.as_secs_f64().max(0.25),
        }
    }

    fn rate(&self) -> Option<f64> {
        self.number.map(|(old, new)| (new - old) / self.seconds)
    }

    /// Whether a number that moves at this rate had come to its end, and so began again by itself.
    fn wraps(&self, rate: f64) -> bool {
        let reach = 2.0 * rate.abs() * self.seconds;
        self.number.is_some_and(|(old, new)| match self.end {
            _ if rate < 0.0 => new > old && old <= reach,
            Some(end) => new < old && end - old <= reach,
            None => [60.0, 100.0, 1000.0]
                .iter()
                .any(|end| new < old && (0.0..=reach).contains(&(end - old))),
        })
    }

    /// Whether it is unlike all the others: other words, or a number that jumps back.
    fn stands_out_from(&self, others: &[Self]) -> bool {
        if others.len() < 2 || others.iter().any(|other| !other.is_alike) {
            return false;
        }
        let Some(((old, new), own)) = self.number.zip(self.rate()) else {
            return !self.is_alike;
        };
        let all = Vec::from_iter(others.iter().filter_map(Self::rate));
        let fastest = (all.iter().filter(|rate| **rate * own < 0.0))
            .map(|rate| rate.abs())
            .fold(0.0, f64::max);
        let usual = -fastest.copysign(own);
        let unwrapped = others.iter().filter(|other| !other.wraps(usual));
        let rates = Vec::from_iter(unwrapped.filter_map(Self::rate));
        let is_one_way = rates.len() >= 2 && rates.iter().all(|rate| rate * own < 0.0);
        let is_jump = old.min(new) * 2.0 <= old.max(new)
            && own.abs() > fastest * 2.0
            && rates.iter().all(|rate| rate.abs() * 4.0 >= fastest);
        is_one_way && (is_jump || rates.len() >= 8) && !self.wraps(usual)
    }
}

/// The latest updates that a part made by itself.
#[derive(Clone, Default)]
pub struct Trend {
    updates: VecDeque<Update>,
    /// The wordings of the entries that steps have added to it.
    pub added_by_steps: Vec<String>,
}

impl Trend {
    pub fn add(&mut self, update: Update) {
        if self.updates.len() == KEPT_UPDATES {
            self.updates.pop_front();
        }
        self.updates.push_back(update);
    }

    /// Which of these new updates breaks the pattern of the rest and of the earlier ones.
    pub fn odd_one(&self, new: &[Update]) -> Option<usize> {
        (0..new.len()).find(|&at| {
            let others = (self.updates.iter().chain(&new[..at])).chain(&new[at + 1..]);
            new[at].stands_out_from(&Vec::from_iter(others.copied()))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_reset_or_other_words_break_a_trend() {
        for (texts, odd) in [
            ("0:57|0:58|0:59|1:00|1:01", None),
            ("0:41|0:42|0:43|0:00|0:01", Some(2)),
            ("9 left|8 left|7 left|30 left", Some(2)),
            ("3 left|2 left|1 left|30 left", None),
            ("96%|97%|98%|99%|0%|1%", None),
            ("Step 7|Step 8|Step 9|Failed", Some(2)),
            ("Rain|Snow|Hail|Sun", None),
            ("at 101.5|at 101.7|at 102|at 100.9", None),
        ] {
            let shown = Vec::from_iter(texts.split('|'));
            let update = |pair: &[&str]| Update::new(pair[0], pair[1], None, Duration::ZERO);
            let updates = Vec::from_iter(shown.windows(2).map(update));
            assert_eq!(Trend::default().odd_one(&updates), odd, "{texts}");
        }
    }
}
