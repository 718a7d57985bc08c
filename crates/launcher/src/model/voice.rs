//! Hold-to-talk.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use deskhand_chat::{Code, Notice};

use super::{Action, Effect, Model};
use crate::protocol::{Dictation, PaneId, Request};

/// How long the hotkey is down before the microphone opens: longer than most taps, and too short
/// to miss the start of a word.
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
    /// The microphone is open. These are its latest levels, oldest first.
    Listening(VecDeque<f32>),
    /// The text is on its way. This says what it waits for.
    Transcribing(String),
}

impl Voice {
    pub(super) fn pressed() -> Self {
        Self::Pressed {
            since: Instant::now(),
            listening: false,
            failure: None,
        }
    }

    /// Whether the bar shows dictation in place of its field.
    pub fn is_active(&self) -> bool {
        matches!(self, Self::Listening(_) | Self::Transcribing(_))
    }

    /// Returns when [`Model::tick`] next has something to do.
    pub fn deadline(&self) -> Option<Instant> {
        match *self {
            Self::Pressed {
                since, listening, ..
            } => Some(since + if listening { HOLD } else { OPEN_AFTER }),
            _ => None,
        }
    }

    /// Handles the release of the Ask hotkey, and returns what the microphone is to do.
    pub(super) fn release(&mut self) -> Option<Request> {
        match self {
            Self::Pressed { .. } => self.switch_off(),
            Self::Listening(_) => {
                *self = Self::Transcribing("Transcribing…".into());
                Some(Request::Transcribe)
            }
            Self::Off | Self::Transcribing(_) => None,
        }
    }

    /// Ends dictation, and returns the request that closes the microphone if it was opened.
    fn switch_off(&mut self) -> Option<Request> {
        let was_open = match std::mem::replace(self, Self::Off) {
            Self::Off => false,
            Self::Pressed { listening, .. } => listening,
            Self::Listening(_) | Self::Transcribing(_) => true,
        };
        was_open.then_some(Request::Discard)
    }
}

impl Model {
    /// Moves a held hotkey on to its next stage when that is due. Returns whether anything changed.
    pub fn tick(&mut self, now: Instant) -> bool {
        let due = self.voice.deadline().is_some_and(|due| due <= now);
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
                self.panes[PaneId::BAR].notice = failure.take();
                self.voice = Voice::Off;
            }
            _ => self.voice = Voice::Listening(vec![0.0; LEVELS_SHOWN].into()),
        }
        due
    }

    /// Ends the hold, since another key has gone down.
    #[cfg(target_os = "linux")]
    pub fn hold_interrupted(&mut self) {
        if !matches!(self.voice, Voice::Transcribing(_)) {
            self.drop_dictation();
        }
    }

    pub fn drop_dictation(&mut self) {
        let request = self.voice.switch_off();
        self.effects.extend(request.map(Effect::Request));
    }

    pub(super) fn dictation(&mut self, dictation: Dictation) {
        let notice = match (dictation, &mut self.voice) {
            (Dictation::Level(level), Voice::Listening(levels)) => {
                levels.pop_front();
                return levels.push_back(level.clamp(0.0, 1.0));
            }
            (Dictation::Progress(progress), Voice::Transcribing(text)) => return *text = progress,
            (Dictation::Text(text), Voice::Transcribing(_)) if text.trim().is_empty() => Some(
                Notice::info(Code::Note, "Heard nothing, so nothing was sent."),
            ),
            (Dictation::Text(text), Voice::Transcribing(_)) => {
                self.panes[PaneId::BAR].set_draft(text.trim().into());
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
        self.panes[PaneId::BAR].notice = notice;
    }
}
