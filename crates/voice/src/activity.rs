//! Voice activity detection. Whisper invents words for other sounds, so it is given only speech.
//!
//! A sound counts as speech if it is louder than the background, which rules out hum and hiss, and
//! has vowels with a pitch, which rules out keys, knocks and breath.

use std::ops::Range;

use crate::audio::{Audio, decibels};

/// Times in this module are counted in frames.
pub(crate) const FRAMES_PER_SECOND: usize = 50;

/// How far above the background speech is, in decibels.
const MIN_CONTRAST: f32 = 6.0;
/// Nothing below this level, in decibels, is speech.
const MIN_SPEECH_LEVEL: f32 = -65.0;
/// A working microphone never stays below this level.
const NO_SIGNAL_LEVEL: f32 = -100.0;
/// The background level is measured over this many frames on each side, so that it adapts.
const BACKGROUND_SPAN: usize = 10 * FRAMES_PER_SECOND;

const SHORTEST_VOWEL: usize = 3;
/// How many frames before and after a vowel may be its consonants.
const MAX_CONSONANT_FRAMES: usize = 20;
/// The longest silence within a word, such as that before a "t".
const MAX_GAP: usize = 4;

const PITCH_RATE: usize = 8_000;
const PITCH_HZ: Range<usize> = 65..400;
/// A frame has a pitch if it differs from itself one period later by less than this share.
const APERIODICITY: f32 = 0.5;

#[derive(Clone, Copy)]
struct Frame {
    decibels: f32,
    pitched: bool,
}

/// The loudness and pitch of each frame of a recording so far.
#[derive(Clone, Default)]
pub(crate) struct Activity {
    frames: Vec<Frame>,
}

impl Activity {
    pub fn frame_length(rate: u32) -> usize {
        (rate as usize / FRAMES_PER_SECOND).max(1)
    }

    pub fn len(&self) -> usize {
        self.frames.len()
    }

    /// Whether the audio has frames that are not analysed yet.
    pub fn is_behind(&self, audio: &Audio) -> bool {
        self.len() < audio.samples.len() / Self::frame_length(audio.rate)
    }

    /// Analyses the frames that were added to the audio since the last call.
    pub fn catch_up(&mut self, audio: &Audio) {
        let length = Self::frame_length(audio.rate);
        while self.is_behind(audio) {
            let (start, end) = (self.len() * length, (self.len() + 1) * length);
            let decibels = decibels(&audio.samples[start..end]);
            let two_frames = &audio.samples[start.saturating_sub(length)..end];
            let pitched = decibels > MIN_SPEECH_LEVEL && has_pitch(two_frames, audio.rate as usize);
            self.frames.push(Frame { decibels, pitched });
        }
    }

    /// Whether there has been half a second or more, all without any signal.
    pub fn has_no_signal(&self) -> bool {
        self.len() >= FRAMES_PER_SECOND / 2
            && self.frames.iter().all(|f| f.decibels < NO_SIGNAL_LEVEL)
    }

    /// Finds the stretches of speech within these frames. They are in order and do not overlap.
    pub fn speech(&self, within: Range<usize>) -> Vec<Range<usize>> {
        let threshold = self.threshold(&within);
        let loud = |at: usize| self.frames[at].decibels > threshold;
        // Follows `path` to its last loud frame before a long silence.
        let extend = |path: &mut dyn Iterator<Item = usize>, from: usize| {
            path.take(MAX_CONSONANT_FRAMES).fold(from, |last, at| {
                if loud(at) && at.abs_diff(last) <= MAX_GAP + 1 {
                    at
                } else {
                    last
                }
            })
        };

        let mut found: Vec<Range<usize>> = Vec::new();
        let mut vowel = 0;
        for at in within.clone() {
            vowel = if loud(at) && self.frames[at].pitched {
                vowel + 1
            } else {
                0
            };
            if vowel < SHORTEST_VOWEL {
                continue;
            }
            let onset = at + 1 - vowel;
            let start = extend(&mut (within.start..onset).rev(), onset);
            let end = extend(&mut (at + 1..within.end), at) + 1;
            match found.last_mut() {
                Some(last) if start <= last.end => last.end = last.end.max(end),
                _ => found.push(start..end),
            }
        }
        found
    }

    /// The place within these frames at which a cut is least likely to split a word.
    pub fn quietest(&self, within: Range<usize>) -> usize {
        let loudness = |at: &usize| -> f32 {
            let around = self.frames[at.saturating_sub(MAX_GAP)..]
                .iter()
                .take(2 * MAX_GAP);
            around.map(|frame| frame.decibels).sum()
        };
        let quietest = (within.clone()).min_by(|a, b| loudness(a).total_cmp(&loudness(b)));
        quietest.unwrap_or(within.end)
    }

    fn threshold(&self, within: &Range<usize>) -> f32 {
        let start = within.start.saturating_sub(BACKGROUND_SPAN);
        let end = (within.end + BACKGROUND_SPAN).min(self.len());
        // A device that is starting up gives zeros, which say nothing of the room.
        let levels = self.frames[start..end].iter().map(|frame| frame.decibels);
        let mut levels: Vec<f32> = levels.filter(|&level| level > NO_SIGNAL_LEVEL).collect();
        levels.sort_by(f32::total_cmp);
        let background = levels
            .get(levels.len() / 10)
            .copied()
            .unwrap_or(NO_SIGNAL_LEVEL);
        (background + MIN_CONTRAST).max(MIN_SPEECH_LEVEL)
    }
}

/// Whether the samples have a pitch, by the YIN estimator. Plain correlation would find one in
/// rumble.
fn has_pitch(samples: &[f32], rate: usize) -> bool {
    let step = (rate / PITCH_RATE).max(1);
    let coarse: Vec<f32> = samples.chunks_exact(step).map(|c| c.iter().sum()).collect();
    let periods = rate / step / PITCH_HZ.end..rate / step / PITCH_HZ.start;
    let Some(window) = coarse.len().checked_sub(periods.end) else {
        return false;
    };
    let mut total = 0.0;
    (1..periods.end).any(|lag| {
        let pairs = coarse[..window].iter().zip(&coarse[lag..]);
        let difference: f32 = pairs.map(|(a, b)| (a - b) * (a - b)).sum();
        total += difference;
        lag >= periods.start && difference * (lag as f32) < APERIODICITY * total
    })
}

#[cfg(test)]
mod tests {
    use std::f32::consts::TAU;

    use super::*;

    const RATE: u32 = 44_100;

    /// The speech in three seconds of a sound, which is given the time and seeded white noise.
    fn speech_in(mut sound: impl FnMut(f32, f32) -> f32) -> Vec<Range<usize>> {
        let mut seed = 1u32;
        let samples = (0..3 * RATE).map(|i| {
            seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            sound(i as f32 / RATE as f32, seed as f32 / u32::MAX as f32 - 0.5)
        });
        let mut activity = Activity::default();
        activity.catch_up(&Audio {
            rate: RATE,
            samples: samples.collect(),
        });
        activity.speech(0..activity.len())
    }

    fn during(time: f32, span: Range<f32>) -> f32 {
        f32::from(u8::from(span.contains(&time)))
    }

    fn vowel(time: f32) -> f32 {
        (time * 120.0).fract() - 0.5
    }

    #[test]
    fn silence_hiss_hum_rumble_and_knocks_are_not_speech() {
        assert_eq!(speech_in(|_, _| 0.0), []);
        assert_eq!(speech_in(|_, noise| noise), []);
        let hum = |time: f32| 0.3 * (TAU * 100.0 * time).sin();
        assert_eq!(speech_in(|time, _| hum(time) * during(time, 0.6..3.0)), []);
        let mut rumble = 0.0;
        let gust = speech_in(|time, noise| {
            rumble = 0.995 * rumble + 0.05 * noise;
            rumble * (0.01 + during(time, 1.0..2.0))
        });
        assert_eq!(gust, []);
        let knocks = |time: f32| 0.01 + during(time % 0.3, 0.0..0.05);
        assert_eq!(speech_in(|time, noise| noise * knocks(time)), []);
    }

    #[test]
    fn a_word_keeps_its_consonants_and_not_the_click_of_the_key() {
        let found = speech_in(|time, noise| {
            let hiss = during(time, 0.9..1.0) + during(time, 1.36..1.5) + during(time, 1.8..1.82);
            vowel(time) * during(time, 1.0..1.3) + noise * (0.01 + 0.3 * hiss)
        });
        assert_eq!((found.len(), found.first()), (1, Some(&(45..75))));
    }

    #[test]
    fn a_quiet_voice_is_speech() {
        let quiet = |time, noise| 0.01 * vowel(time) * during(time, 1.0..1.3) + 0.001 * noise;
        assert_eq!(speech_in(quiet).len(), 1);
    }
}
