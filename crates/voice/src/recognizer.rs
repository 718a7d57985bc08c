//! Runs whisper.cpp, with settings that suit short clips.

use std::path::Path;

use whisper_rs::{
    FullParams, SamplingStrategy, WhisperContext, WhisperContextParameters, WhisperError,
    WhisperState,
};

use crate::audio::WHISPER_RATE;
use crate::{Error, Settings};

/// The encoder has one position for each 20 ms, and 30 seconds of them.
const POSITIONS_PER_SECOND: usize = 50;
const ALL_POSITIONS: usize = 1500;
/// With a context shorter than this, Whisper repeats short commands.
const MIN_POSITIONS: usize = 384;
const TRAILING_POSITIONS: usize = 128;

/// The limit on output, which is more than anyone speaks in any script.
const MAX_TOKENS_PER_SECOND: usize = 12;

/// Below this mean log probability of a token, the clip is transcribed again with the whole
/// context.
const RETRY_BELOW: f32 = -0.5;
/// Below this one, the words are dropped as invented.
const DISCARD_BELOW: f32 = -1.2;

/// A smaller file is no model, and is refused because whisper.cpp aborts the process on a file that
/// ends before its weights begin.
const MIN_MODEL_BYTES: u64 = 10_000_000;

pub(crate) struct Recognizer {
    state: WhisperState,
    end_of_text: i32,
    language: Option<&'static str>,
    threads: i32,
}

/// The result of one run of the model.
struct Transcription {
    text: String,
    confidence: f32,
    /// Whether the decoder repeated itself, as it can with a short context.
    looped: bool,
}

impl Recognizer {
    pub fn load(file: &Path, settings: &Settings) -> Result<Self, Error> {
        #[cfg(target_arch = "x86_64")]
        if !is_x86_feature_detected!("avx2") {
            return Err(Error::OldProcessor);
        }
        // With no logging feature chosen, this silences the library.
        whisper_rs::install_logging_hooks();
        let unusable = || Error::BadModel {
            path: file.into(),
            cause: "it is damaged, or not in whisper.cpp's format; delete it or name another"
                .into(),
        };
        if !file.metadata().is_ok_and(|it| it.len() >= MIN_MODEL_BYTES) {
            return Err(unusable());
        }
        let options = WhisperContextParameters::default();
        let context = WhisperContext::new_with_params(file, options).map_err(|_| unusable())?;
        let language = match (settings.language_code()?, context.is_multilingual()) {
            (language, true) => language,
            (None | Some("en"), false) => Some("en"),
            (Some(_), false) => return Err(Error::EnglishOnly(settings.model_name()?.into())),
        };
        Ok(Self {
            state: context.create_state().map_err(|_| unusable())?,
            end_of_text: context.token_eot(),
            language,
            threads: settings.thread_count() as i32,
        })
    }

    /// Transcribes at most 30 seconds of sound. It fails early once `stop` is true.
    pub fn recognise(
        &mut self,
        samples: &[f32],
        stop: impl Fn() -> bool + Clone + 'static,
    ) -> Result<String, Error> {
        let failed = |error: WhisperError| Error::Recognition(error.to_string());
        // A context that just fits the clip is much faster than the whole 30 seconds.
        let needed = samples.len() * POSITIONS_PER_SECOND / WHISPER_RATE as usize;
        let fitted = (needed + TRAILING_POSITIONS)
            .next_multiple_of(32)
            .clamp(MIN_POSITIONS, ALL_POSITIONS);
        let mut transcription = self.read(samples, fitted, stop.clone()).map_err(failed)?;
        if fitted < ALL_POSITIONS
            && (transcription.looped || transcription.confidence < RETRY_BELOW)
        {
            transcription = self.read(samples, ALL_POSITIONS, stop).map_err(failed)?;
        }
        Ok(match transcription.confidence < DISCARD_BELOW {
            true => String::new(),
            false => spoken_words(&transcription.text),
        })
    }

    fn read(
        &mut self,
        samples: &[f32],
        positions: usize,
        stop: impl Fn() -> bool + 'static,
    ) -> Result<Transcription, WhisperError> {
        let max_tokens = 8 + samples.len() * MAX_TOKENS_PER_SECOND / WHISPER_RATE as usize;
        let mut params = FullParams::new(SamplingStrategy::Greedy { best_of: 1 });
        params.set_n_threads(self.threads);
        params.set_language(self.language);
        params.set_audio_ctx(positions as i32);
        // Timestamps stay on, unused: without them the decoder often misses the end and starts over.
        params.set_single_segment(true);
        params.set_max_tokens(max_tokens as i32 + 2);
        params.set_temperature_inc(0.0);
        params.set_print_progress(false);
        // whisper-rs calls the closure through a pointer that is right only for this boxed type.
        let stop: Box<dyn FnMut() -> bool> = Box::new(stop);
        params.set_abort_callback_safe::<_, Box<dyn FnMut() -> bool>>(stop);
        self.state.full(params, samples)?;

        let (mut text, mut tokens) = (String::new(), Vec::new());
        for segment in self.state.as_iter() {
            text += &segment.to_str_lossy()?;
            let all = (0..segment.n_tokens()).filter_map(|at| segment.get_token(at));
            tokens.extend(
                all.map(|token| token.token_data())
                    .filter(|t| t.id < self.end_of_text),
            );
        }
        Ok(Transcription {
            confidence: tokens.iter().map(|t| t.plog).sum::<f32>() / tokens.len().max(1) as f32,
            looped: tokens.len() >= max_tokens || repeats_itself(&text),
            text,
        })
    }
}

/// Whether the text ends by starting over, or by saying its last words twice.
fn repeats_itself(text: &str) -> bool {
    let text = text.to_lowercase();
    let words: Vec<_> = text
        .split(|c: char| !c.is_alphanumeric())
        .filter(|w| !w.is_empty())
        .collect();
    (1..=words.len() / 2).any(|count| {
        let (before, tail) = words.split_at(words.len() - count);
        before.ends_with(tail) || (count > 1 && before.starts_with(tail))
    })
}

/// Drops Whisper's notes on other sounds, such as `[BLANK_AUDIO]`, `(beep)` and `♪ la la ♪`.
fn spoken_words(text: &str) -> String {
    let mut rest = text.trim();
    let marks = [('[', ']'), ('(', ')'), ('*', '*'), ('♪', '♪')];
    while let Some(after) = marks.iter().find_map(|&(open, close)| {
        Some(
            rest.strip_prefix(open)?
                .split_once(close)
                .map_or("", |(_, after)| after),
        )
    }) {
        rest = after.trim_start();
    }
    while let Some((before, _)) = rest.strip_suffix(']').and_then(|r| r.rsplit_once('[')) {
        rest = before.trim_end();
    }
    match rest.chars().any(char::is_alphanumeric) {
        true => rest.into(),
        false => String::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn notes_on_sounds_are_not_words() {
        for note in [
            " [BLANK_AUDIO]",
            "(beep) (beep)",
            "*sigh*",
            "♪ la la ♪",
            "♪",
            " ...",
            "(bell",
        ] {
            assert_eq!(spoken_words(note), "");
        }
        assert_eq!(spoken_words(" (coughs) Save it. [MUSIC]"), "Save it.");
        assert_eq!(
            spoken_words("Open notes (the old ones)"),
            "Open notes (the old ones)"
        );
    }

    #[test]
    fn a_loop_is_told_from_a_sentence() {
        assert!(repeats_itself("Save the file. Save the file."));
        assert!(repeats_itself("Save the file as notes. Save the"));
        assert!(repeats_itself("Undo. Undo."));
        assert!(!repeats_itself("Copy the first row to the last row."));
    }
}
