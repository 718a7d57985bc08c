//! The sound of one request, shared by the threads that record, transcribe and end it.

use std::ops::Range;

use parking_lot::{Condvar, Mutex};

use crate::activity::Activity;
use crate::audio::{Audio, RATES, decibels};
use crate::error::Error;

/// The longest recording, so that a stuck key does not keep the microphone open.
const MAX_MINUTES: usize = 5;

/// The level at which the meter starts to move, in decibels.
const METER_FLOOR: f32 = -60.0;

#[derive(Clone, Copy, Default, PartialEq)]
enum Stage {
    #[default]
    Open,
    Finished,
    Cancelled,
}

#[derive(Default)]
struct State {
    audio: Audio,
    stage: Stage,
    level: f32,
    failure: Option<Error>,
}

#[derive(Default)]
pub(crate) struct Recording {
    state: Mutex<State>,
    changed: Condvar,
}

impl Recording {
    /// A recording that is already complete.
    pub fn of(audio: Audio) -> Self {
        let recording = Self::default();
        recording.state.lock().audio = audio;
        recording.finish();
        recording
    }

    pub fn append(&self, rate: u32, samples: &[f32]) {
        let mut state = self.state.lock();
        if state.stage != Stage::Open || !RATES.contains(&rate) {
            return;
        }
        state.audio.rate = rate;
        state.audio.samples.extend(samples);
        state.level = (1.0 - decibels(samples) / METER_FLOOR).clamp(0.0, 1.0);
        if state.audio.samples.len() > MAX_MINUTES * 60 * rate as usize {
            state.failure = Some(Error::TooLong(MAX_MINUTES));
            state.stage = Stage::Finished;
        }
        self.changed.notify_all();
    }

    pub fn finish(&self) {
        let mut state = self.state.lock();
        if state.stage == Stage::Open {
            state.stage = Stage::Finished;
        }
        self.changed.notify_all();
    }

    pub fn fail(&self, error: Error) {
        let mut state = self.state.lock();
        if state.stage == Stage::Open {
            state.failure = Some(error);
            state.stage = Stage::Finished;
        }
        self.changed.notify_all();
    }

    pub fn cancel(&self) {
        self.state.lock().stage = Stage::Cancelled;
        self.changed.notify_all();
    }

    pub fn is_cancelled(&self) -> bool {
        self.state.lock().stage == Stage::Cancelled
    }

    pub fn level(&self) -> f32 {
        let state = self.state.lock();
        if state.stage == Stage::Open {
            state.level
        } else {
            0.0
        }
    }

    /// Blocks until no more sound is wanted.
    pub fn wait_for_end(&self) {
        (self.changed).wait_while(&mut self.state.lock(), |state| state.stage == Stage::Open);
    }

    /// Blocks until there is sound that `activity` has not seen, or the recording has ended.
    pub fn wait_for_more(&self, activity: &Activity) {
        self.changed.wait_while(&mut self.state.lock(), |state| {
            state.stage == Stage::Open && !activity.is_behind(&state.audio)
        });
    }

    pub fn catch_up(&self, activity: &mut Activity) {
        activity.catch_up(&self.state.lock().audio);
    }

    /// Returns whether the recording is complete. Fails if it was cancelled or the microphone
    /// failed.
    pub fn has_ended(&self) -> Result<bool, Error> {
        let mut state = self.state.lock();
        if let Some(failure) = state.failure.take() {
            return Err(failure);
        }
        match state.stage {
            Stage::Open => Ok(false),
            Stage::Finished => Ok(true),
            Stage::Cancelled => Err(Error::Cancelled),
        }
    }

    /// A copy of these frames of the sound.
    pub fn clip(&self, frames: Range<usize>) -> Audio {
        let audio = &self.state.lock().audio;
        let at =
            |frame: usize| (frame * Activity::frame_length(audio.rate)).min(audio.samples.len());
        Audio {
            rate: audio.rate,
            samples: audio.samples[at(frames.start)..at(frames.end)].to_vec(),
        }
    }
}
