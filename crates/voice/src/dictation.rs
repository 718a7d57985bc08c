//! Transcribes a recording while it grows.
//!
//! At each pause the text so far is worked out as a draft. People stop talking before they let go of
//! a key, so the last draft is usually the answer. Long speech is settled piece by piece, which keeps
//! the work that is left at the end small.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::activity::{Activity, FRAMES_A_SECOND};
use crate::model::Source;
use crate::recognizer::Recognizer;
use crate::recording::Recording;
use crate::{Error, Event, Settings};

/// The silence after which a draft is made: longer than the gap before a "t", and no more.
const PAUSE: usize = 6;
/// Sound kept on each side of speech, for what is too soft to be noticed.
const MARGIN: usize = 15;
/// A piece ends at the first pause of this length after `SHORTEST_PIECE`.
const BREATH: usize = 20;
const SHORTEST_PIECE: usize = 8 * FRAMES_A_SECOND;
/// Whisper takes 30 seconds at once.
const LONGEST_PIECE: usize = 25 * FRAMES_A_SECOND;

pub(crate) struct Engine {
    pub settings: Settings,
    models: PathBuf,
    recognizer: Mutex<Option<Recognizer>>,
}

/// What to do next with the sound that is not yet settled.
#[derive(Debug, PartialEq)]
enum Step {
    Wait,
    /// There is no speech before this frame.
    Skip(usize),
    /// This speech may be all there is.
    Draft(Range<usize>),
    /// This speech is complete, and the next piece starts at the frame given.
    Settle(Range<usize>, usize),
}

/// The words up to a pause.
struct Draft {
    /// The frames at which its speech ends, and the sound that was read.
    speech_end: usize,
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

    pub fn transcribe(
        &self,
        recording: &Arc<Recording>,
        report: &mut dyn FnMut(Event),
    ) -> Result<String, Error> {
        self.model_file()?;
        let mut activity = Activity::default();
        let (mut settled, mut text) = (0, String::new());
        let mut draft: Option<Draft> = None;
        loop {
            // In this order, so that a recording is never taken as ended with sound unseen.
            let ended = recording.has_ended()?;
            recording.catch_up(&mut activity);
            let step = next_step(&activity, settled, ended);
            let (speech, next) = match step {
                Step::Wait if ended => break,
                Step::Wait => {
                    recording.wait_for_more(&activity);
                    continue;
                }
                Step::Skip(to) => {
                    settled = to;
                    continue;
                }
                Step::Draft(speech) => (speech, None),
                Step::Settle(speech, next) => (speech, Some(next)),
            };
            if !draft
                .as_ref()
                .is_some_and(|it| it.is_text_of(&speech, next))
            {
                let end = (speech.end + MARGIN).min(next.unwrap_or(activity.len()));
                let frames = speech.start.saturating_sub(MARGIN).max(settled)..end;
                let outdated =
                    outdated(recording, &activity, settled, next.is_none().then_some(end));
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
                    settled = next;
                }
                None => recording.wait_for_more(&activity),
            }
        }
        match text.is_empty() {
            true if activity.is_dead() => Err(Error::Muted),
            true => Err(Error::NoSpeech),
            false => Ok(text),
        }
    }

    /// The words in these frames, or `None` if they became `outdated` first.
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

/// A test for whether work is in vain: the request was cancelled, or speech went on past a draft.
fn outdated(
    recording: &Arc<Recording>,
    activity: &Activity,
    settled: usize,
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
            let speech = activity.speech(settled..activity.len());
            speech.last().is_some_and(|last| !covers(end, last))
        })
    }
}

fn next_step(activity: &Activity, settled: usize, ended: bool) -> Step {
    let horizon = (settled + LONGEST_PIECE).min(activity.len());
    let more_follows = horizon < activity.len();
    let speech = activity.speech(settled..horizon);
    let (Some(first), Some(last)) = (speech.first(), speech.last()) else {
        return if more_follows {
            Step::Skip(horizon - FRAMES_A_SECOND)
        } else {
            Step::Wait
        };
    };
    if first.start > settled + FRAMES_A_SECOND && more_follows {
        return Step::Skip(first.start - MARGIN);
    }
    let resumptions = speech.iter().skip(1).map(|s| s.start).chain([horizon]);
    let breath = speech.iter().zip(resumptions).find(|(before, resumes)| {
        before.end >= first.start + SHORTEST_PIECE && resumes - before.end >= BREATH
    });
    match breath {
        Some((before, _)) => Step::Settle(first.start..before.end, before.end + BREATH / 2),
        None if more_follows => {
            let cut = activity.quietest(horizon - SHORTEST_PIECE..horizon);
            Step::Settle(first.start..cut.min(last.end), cut)
        }
        None if ended => Step::Settle(first.start..last.end, horizon),
        None if horizon >= last.end + PAUSE => Step::Draft(first.start..last.end),
        None => Step::Wait,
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
        let step = |seconds, ended| next_step(&talking(&[(0.5, 2.0)], seconds), 0, ended);
        assert_eq!(step(2.05, false), Step::Wait);
        assert_eq!(step(2.2, false), Step::Draft(25..100));
        assert_eq!(step(2.4, true), Step::Settle(25..100, 120));
    }

    #[test]
    fn a_draft_that_reaches_past_a_cut_is_not_used_so_no_word_comes_twice() {
        let spans = [(1.0, 6.0), (8.0, 19.0), (19.3, 24.0), (24.14, 27.0)];
        let Step::Draft(drafted) = next_step(&talking(&spans, 24.13), 0, false) else {
            panic!("no draft");
        };
        let draft = Draft {
            speech_end: drafted.end,
            clip_end: drafted.end + PAUSE,
            words: String::new(),
        };
        assert!(draft.is_text_of(&drafted, Some(drafted.end + BREATH / 2)));
        let Step::Settle(speech, cut) = next_step(&talking(&spans, 26.0), 0, false) else {
            panic!("no cut");
        };
        assert!(cut < drafted.end && !draft.is_text_of(&speech, Some(cut)));
    }

    #[test]
    fn long_speech_is_cut_in_its_pauses_and_nothing_is_left_out() {
        let mut spans = vec![(30.0, 39.0), (40.0, 42.0)];
        spans.extend((0..60).map(|i| (50.0 + i as f32, 50.8 + i as f32)));
        let activity = talking(&spans, 111.0);
        let (mut settled, mut pieces) = (0, Vec::new());
        loop {
            match next_step(&activity, settled, true) {
                Step::Skip(next) => settled = next,
                Step::Settle(speech, next) => {
                    assert!(speech.len() <= LONGEST_PIECE);
                    pieces.push(speech);
                    settled = next;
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
