//! Transcribes a recording while it grows.
//!
//! Each pause starts a draft of the text so far. People stop talking before they let go of a key,
//! so the last draft is usually the answer. Long speech is committed piece by piece, so that little
//! work is left at the end.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::activity::{Activity, FRAMES_PER_SECOND};
use crate::model::Source;
use crate::recognizer::Recognizer;
use crate::recording::Recording;
use crate::{Error, Event, Settings};

/// The silence, in frames, that starts a draft. It is just longer than the gap before a "t".
const PAUSE: usize = 6;
/// Sound kept on each side of speech, for what is too soft to be noticed.
const MARGIN: usize = 15;
/// A piece ends at the first pause of this length after `SHORTEST_PIECE`.
const LONG_PAUSE: usize = 20;
const SHORTEST_PIECE: usize = 8 * FRAMES_PER_SECOND;
/// Whisper takes 30 seconds at once.
const LONGEST_PIECE: usize = 25 * FRAMES_PER_SECOND;

/// The settings and the loaded model, shared by all requests.
pub(crate) struct Engine {
    pub settings: Settings,
    models: PathBuf,
    recognizer: Mutex<Option<Recognizer>>,
}

/// What to do next with the sound whose text is not committed yet.
#[derive(Debug, PartialEq)]
enum Action {
    Wait,
    /// There is no speech before this frame.
    Skip(usize),
    /// This speech may be all there is.
    Draft(Range<usize>),
    /// This speech is complete, and the next piece starts at the frame given.
    Commit(Range<usize>, usize),
}

/// The words up to a pause.
struct Draft {
    /// The frame at which its speech ends.
    speech_end: usize,
    /// The frame at which the transcribed sound ends.
    clip_end: usize,
    words: String,
}

impl Draft {
    /// Whether it holds all of this speech, and none of the piece that starts at `next`.
    fn is_text_of(&self, speech: &Range<usize>, next: Option<usize>) -> bool {
        covers(self.clip_end, speech) && next.is_none_or(|next| self.speech_end <= next)
    }
}

impl Engine {
    pub fn new(settings: Settings, models: PathBuf) -> Self {
        Self {
            settings,
            models,
            recognizer: Mutex::default(),
        }
    }

    pub fn model_file(&self) -> Result<Option<PathBuf>, Error> {
        let source = Source::named(self.settings.model_name()?)?;
        Ok(Some(source.file(&self.models)).filter(|file| file.is_file()))
    }

    /// Transcribes a recording until it ends, and reports the text so far at each pause.
    pub fn transcribe(
        &self,
        recording: &Arc<Recording>,
        report: &mut dyn FnMut(Event),
    ) -> Result<String, Error> {
        self.model_file()?;
        let mut activity = Activity::default();
        let (mut committed, mut text) = (0, String::new());
        let mut draft: Option<Draft> = None;
        loop {
            // Check for the end first, so that sound added in between is still analysed.
            let ended = recording.has_ended()?;
            recording.catch_up(&mut activity);
            let action = next_action(&activity, committed, ended);
            let (speech, next) = match action {
                Action::Wait if ended => break,
                Action::Wait => {
                    recording.wait_for_more(&activity);
                    continue;
                }
                Action::Skip(to) => {
                    committed = to;
                    continue;
                }
                Action::Draft(speech) => (speech, None),
                Action::Commit(speech, next) => (speech, Some(next)),
            };
            if !draft
                .as_ref()
                .is_some_and(|it| it.is_text_of(&speech, next))
            {
                let end = (speech.end + MARGIN).min(next.unwrap_or(activity.len()));
                let frames = speech.start.saturating_sub(MARGIN).max(committed)..end;
                let outdated = outdated(
                    recording,
                    &activity,
                    committed,
                    next.is_none().then_some(end),
                );
                let Some(words) = self.recognise(recording, frames, outdated, report)? else {
                    continue;
                };
                if !words.is_empty() {
                    report(Event::Partial(joined(&text, &words)));
                }
                draft = Some(Draft {
                    speech_end: speech.end,
                    clip_end: end,
                    words,
                });
            }
            match next {
                Some(next) => {
                    text = joined(&text, &draft.take().map(|it| it.words).unwrap_or_default());
                    committed = next;
                }
                None => recording.wait_for_more(&activity),
            }
        }
        match text.is_empty() {
            true if activity.has_no_signal() => Err(Error::Muted),
            true => Err(Error::NoSpeech),
            false => Ok(text),
        }
    }

    /// Transcribes these frames, loading the model first if need be. Returns `None` if `outdated`
    /// became true first.
    fn recognise(
        &self,
        recording: &Recording,
        frames: Range<usize>,
        outdated: impl Fn() -> bool + Clone + 'static,
        report: &mut dyn FnMut(Event),
    ) -> Result<Option<String>, Error> {
        let mut slot = self.recognizer.lock();
        let recognizer = match &mut *slot {
            Some(recognizer) => recognizer,
            None => {
                let source = Source::named(self.settings.model_name()?)?;
                let file = source.prepare(&self.models, &|| recording.is_cancelled(), report)?;
                slot.insert(Recognizer::load(&file, &self.settings)?)
            }
        };
        if outdated() {
            return Ok(None);
        }
        let words = recognizer.recognise(&recording.clip(frames).for_whisper()?, outdated.clone());
        match words {
            Err(_) if outdated() => Ok(None),
            words => words.map(Some),
        }
    }
}

/// Whether a clip that ends at this frame holds all of the speech.
fn covers(end: usize, speech: &Range<usize>) -> bool {
    speech.end <= end
}

/// Returns a check for whether a transcription is no longer needed: the request was cancelled, or
/// speech went on past the draft.
fn outdated(
    recording: &Arc<Recording>,
    activity: &Activity,
    committed: usize,
    draft_end: Option<usize>,
) -> impl Fn() -> bool + Clone + use<> {
    let recording = Arc::downgrade(recording);
    let activity = std::rc::Rc::new(std::cell::RefCell::new(activity.clone()));
    move || {
        let Some(recording) = recording.upgrade().filter(|r| !r.is_cancelled()) else {
            return true;
        };
        draft_end.is_some_and(|end| {
            let activity = &mut *activity.borrow_mut();
            recording.catch_up(activity);
            let speech = activity.speech(committed..activity.len());
            speech.last().is_some_and(|last| !covers(end, last))
        })
    }
}

/// Decides what to do with the sound from frame `committed` on.
fn next_action(activity: &Activity, committed: usize, ended: bool) -> Action {
    let horizon = (committed + LONGEST_PIECE).min(activity.len());
    let more_follows = horizon < activity.len();
    let speech = activity.speech(committed..horizon);
    let (Some(first), Some(last)) = (speech.first(), speech.last()) else {
        return if more_follows {
            Action::Skip(horizon - FRAMES_PER_SECOND)
        } else {
            Action::Wait
        };
    };
    if first.start > committed + FRAMES_PER_SECOND && more_follows {
        return Action::Skip(first.start - MARGIN);
    }
    let resumptions = speech.iter().skip(1).map(|s| s.start).chain([horizon]);
    let long_pause = speech.iter().zip(resumptions).find(|(before, resumes)| {
        before.end >= first.start + SHORTEST_PIECE && resumes - before.end >= LONG_PAUSE
    });
    match long_pause {
        Some((before, _)) => Action::Commit(first.start..before.end, before.end + LONG_PAUSE / 2),
        None if more_follows => {
            let cut = activity.quietest(horizon - SHORTEST_PIECE..horizon);
            Action::Commit(first.start..cut.min(last.end), cut)
        }
        None if ended => Action::Commit(first.start..last.end, horizon),
        None if horizon >= last.end + PAUSE => Action::Draft(first.start..last.end),
        None => Action::Wait,
    }
}

fn joined(before: &str, after: &str) -> String {
    format!("{before} {after}").trim().into()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Audio;

    /// A buzz during these spans of seconds, over a faint background.
    fn talking(spans: &[(f32, f32)], seconds: f32) -> Activity {
        let samples = (0..(seconds * 8_000.0) as usize).map(|i| {
            let time = i as f32 / 8_000.0;
            let loud = spans.iter().any(|(from, to)| (*from..*to).contains(&time));
            ((i % 64) as f32 / 64.0 - 0.5) * if loud { 1.0 } else { 0.005 }
        });
        let mut activity = Activity::default();
        activity.catch_up(&Audio {
            rate: 8_000,
            samples: samples.collect(),
        });
        activity
    }

    #[test]
    fn a_pause_starts_a_draft_that_the_release_can_use() {
        let action = |seconds, ended| next_action(&talking(&[(0.5, 2.0)], seconds), 0, ended);
        assert_eq!(action(2.05, false), Action::Wait);
        assert_eq!(action(2.2, false), Action::Draft(25..100));
        assert_eq!(action(2.4, true), Action::Commit(25..100, 120));
    }

    #[test]
    fn a_draft_that_reaches_past_a_cut_is_not_used_so_no_word_comes_twice() {
        let spans = [(1.0, 6.0), (8.0, 19.0), (19.3, 24.0), (24.14, 27.0)];
        let Action::Draft(drafted) = next_action(&talking(&spans, 24.13), 0, false) else {
            panic!("no draft");
        };
        let draft = Draft {
            speech_end: drafted.end,
            clip_end: drafted.end + PAUSE,
            words: String::new(),
        };
        assert!(draft.is_text_of(&drafted, Some(drafted.end + LONG_PAUSE / 2)));
        let Action::Commit(speech, cut) = next_action(&talking(&spans, 26.0), 0, false) else {
            panic!("no cut");
        };
        assert!(cut < drafted.end && !draft.is_text_of(&speech, Some(cut)));
    }

    #[test]
    fn long_speech_is_cut_in_its_pauses_and_nothing_is_left_out() {
        let mut spans = vec![(30.0, 39.0), (40.0, 42.0)];
        spans.extend((0..60).map(|i| (50.0 + i as f32, 50.8 + i as f32)));
        let activity = talking(&spans, 111.0);
        let (mut committed, mut pieces) = (0, Vec::new());
        loop {
            match next_action(&activity, committed, true) {
                Action::Skip(next) => committed = next,
                Action::Commit(speech, next) => {
                    assert!(speech.len() <= LONGEST_PIECE);
                    pieces.push(speech);
                    committed = next;
                }
                _ => break,
            }
        }
        for (from, to) in spans {
            let (from, to) = ((from * 50.0) as usize, (to * 50.0) as usize);
            let whole = |piece: &Range<usize>| piece.start <= from && to <= piece.end;
            assert!(pieces.iter().any(whole), "{from}..{to} in {pieces:?}");
        }
    }
}
