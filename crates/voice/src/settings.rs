//! The `[voice]` table of the settings file.

use std::num::NonZeroU8;

use serde::Deserialize;

use crate::Error;

/// More threads than this only contend for memory.
const MAX_THREADS: usize = 8;

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// Whether holding the hotkey opens the microphone.
    pub enabled: bool,
    /// Whether the text waits in the field for editing, instead of being sent.
    pub review: bool,
    /// A Whisper size, a Hugging Face repository, or the path of a model.
    pub model: Option<String>,
    /// A language's code or English name, or `auto`.
    pub language: String,
    /// Part of a microphone's name. Without it, the system's default is used.
    pub microphone: Option<String>,
    pub threads: Option<NonZeroU8>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            enabled: true,
            review: false,
            model: None,
            language: "en".into(),
            microphone: None,
            threads: None,
        }
    }
}

impl Settings {
    /// Whisper's code for the language, or `None` to detect it.
    pub(crate) fn language_code(&self) -> Result<Option<&'static str>, Error> {
        let written = self.language.trim().to_lowercase();
        // Whisper knows no regions, so drop that part of `en-GB` or `pt_BR`.
        let name = written.split(['-', '_', '\0']).next().unwrap_or_default();
        if name == "auto" {
            return Ok(None);
        }
        // `get_lang_id` would print to standard error for an unknown language.
        let code = (0..=whisper_rs::get_lang_max_id()).find_map(|id| {
            let code = whisper_rs::get_lang_str(id)?;
            (code == name || whisper_rs::get_lang_str_full(id)? == name).then_some(code)
        });
        code.map(Some)
            .ok_or_else(|| Error::UnknownLanguage(self.language.clone()))
    }

    pub(crate) fn model_name(&self) -> Result<&str, Error> {
        Ok(match (&self.model, self.language_code()?) {
            (Some(model), _) => model.trim(),
            (None, Some("en")) => "base.en",
            (None, _) => "small",
        })
    }

    pub(crate) fn thread_count(&self) -> usize {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        // The threads spin while they wait for each other, so one without a core stalls them all.
        let usual = (cores / 2).clamp(1, MAX_THREADS);
        self.threads.map_or(usual, |n| cores.min(n.get().into()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn speaking(language: &str) -> Settings {
        Settings {
            language: language.into(),
            ..Settings::default()
        }
    }

    #[test]
    fn a_language_is_understood_as_people_write_it() {
        for written in ["de", "DE", "de-AT", "de_DE.UTF-8", " German "] {
            assert_eq!(speaking(written).language_code().unwrap(), Some("de"));
        }
        assert_eq!(speaking("Auto").language_code().unwrap(), None);
        for written in ["", "klingon"] {
            assert!(speaking(written).language_code().is_err());
        }
    }

    #[test]
    fn the_default_model_knows_the_language() {
        assert_eq!(speaking("en-GB").model_name().unwrap(), "base.en");
        assert_eq!(speaking("fr").model_name().unwrap(), "small");
        assert_eq!(speaking("auto").model_name().unwrap(), "small");
    }
}
