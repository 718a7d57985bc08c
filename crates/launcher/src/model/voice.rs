//! Hold-to-talk.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::{Action, Model};
use crate::protocol::{Dictation, Notice, PaneId, Request};

/// Longer than most taps, which should not light the microphone, and too short to start a word in.
const OPEN_AFTER: Duration = Duration::from_millis(120);
/// A shorter press is a tap.
const HOLD: Duration = Duration::from_millis(300);
const LEVELS_SHOWN: usize = 48;

#[derive(Debug, PartialEq)]
pub enum Voice {
    Off,
    /// The Ask hotkey is down, and may yet be a tap.
    Pressed {
        since: Instant,
        listening: bool,
        failure: Option<Notice>,
    },
    /// With the latest levels, oldest first.
    Listening(VecDeque<f32>),
    /// With what it waits for.
    Transcribing(String),
}

impl Model {
    /// When [`Self::tick`] next has something to do.
    pub fn deadline(&self) -> Option<Instant> {
        match self.voice {
            Voice::Pressed {
                since, listening, ..
            } => Some(since + if listening { HOLD } else { OPEN_AFTER }),
            _ => None,
        }
    }

    /// Returns whether anything changed.
    pub fn tick(&mut self, now: Instant) -> bool {
        let due = self.deadline().is_some_and(|deadline| deadline <= now);
        match &mut self.voice {
            _ if !due => {}
            Voice::Pressed {
                listening: listening @ false,
                ..
            } => {
                *listening = true;
                self.request(Request::Listen);
            }
            Voice::Pressed {
                failure: failure @ Some(_),
                ..
            } => {
                self.pane_mut(PaneId::BAR).notice = failure.take();
                self.voice = Voice::Off;
            }
            _ => self.voice = Voice::Listening(vec![0.0; LEVELS_SHOWN].into()),
        }
        due
    }

    pub fn dictating(&self) -> bool {
        matches!(self.voice, Voice::Listening(_) | Voice::Transcribing(_))
    }

    pub(super) fn ask_pressed(&mut self) {
        self.drop_dictation();
        if self.settings.dictation {
            self.voice = Voice::Pressed {
                since: Instant::now(),
                listening: false,
                failure: None,
            };
        }
    }

    pub(super) fn ask_released(&mut self) {
        match self.voice {
            Voice::Pressed { .. } => self.drop_dictation(),
            Voice::Listening(_) => {
                self.voice = Voice::Transcribing("Transcribing…".into());
                self.request(Request::Transcribe);
            }
            Voice::Off | Voice::Transcribing(_) => {}
        }
    }

    /// Another key went down during the hold.
    #[cfg(target_os = "linux")]
    pub fn hold_broken(&mut self) {
        if !matches!(self.voice, Voice::Transcribing(_)) {
            self.drop_dictation();
        }
    }

    pub fn drop_dictation(&mut self) {
        if !matches!(
            self.voice,
            Voice::Off
                | Voice::Pressed {
                    listening: false,
                    ..
                }
        ) {
            self.request(Request::Discard);
        }
        self.voice = Voice::Off;
    }

    pub(super) fn dictation(&mut self, dictation: Dictation) {
        let notice = match (dictation, &mut self.voice) {
            (Dictation::Level(level), Voice::Listening(levels)) => {
                levels.pop_front();
                return levels.push_back(level.clamp(0.0, 1.0));
            }
            (Dictation::Progress(progress), Voice::Transcribing(text)) => return *text = progress,
            (Dictation::Text(text), Voice::Transcribing(_)) if text.trim().is_empty() => {
                Some(Notice::info("Heard nothing, so nothing was sent."))
            }
            (Dictation::Text(text), Voice::Transcribing(_)) => {
                self.pane_mut(PaneId::BAR).set_draft(text.trim().into());
                if !self.settings.review_dictation {
                    self.act(PaneId::BAR, Action::Ask);
                }
                None
            }
            (Dictation::Failed(notice), Voice::Listening(_) | Voice::Transcribing(_)) => {
                Some(notice)
            }
            // A tap needs no microphone, so this waits until the press is known to be a hold.
            (Dictation::Failed(notice), Voice::Pressed { failure, .. }) => {
                return *failure = Some(notice);
            }
            _ => return,
        };
        self.voice = Voice::Off;
        self.pane_mut(PaneId::BAR).notice = notice;
    }
}
