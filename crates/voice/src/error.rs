//! The errors of voice input. Each message says what to do about it.

use std::{fmt, path::PathBuf};

const PERMISSION: &str = if cfg!(target_os = "macos") {
    "allow deskhand in System Settings > Privacy & Security > Microphone"
} else {
    "check that your user may record sound"
};

#[derive(Debug)]
pub enum Error {
    NoSpeech,
    NoMicrophone(String),
    UnknownMicrophone {
        wanted: String,
        found: Vec<String>,
    },
    NoPermission,
    /// macOS answers a missing permission with zeros, so that cannot be told from a muted device.
    Muted,
    MicrophoneLost(String),
    TooLong(usize),
    UnknownLanguage(String),
    EnglishOnly(String),
    UnknownModel(String),
    Download {
        model: String,
        cause: String,
    },
    BadModel {
        path: PathBuf,
        cause: String,
    },
    BadAudio {
        path: PathBuf,
        cause: String,
    },
    OldProcessor,
    Recognition(String),
    Cancelled,
}

impl Error {
    /// What went wrong, and what to do about it. The second may be empty.
    pub fn cause_and_remedy(&self) -> (String, String) {
        let both = |cause: &str, remedy: &str| (cause.to_owned(), remedy.to_owned());
        match self {
            Self::NoSpeech => both("no speech was heard", ""),
            Self::NoMicrophone(cause) => both(
                &format!("no microphone could be opened ({cause})"),
                "connect one, or choose one in the system's sound settings",
            ),
            Self::UnknownMicrophone { wanted, found } => both(
                &format!("no microphone is named {wanted:?}"),
                &format!("set voice.microphone to one of {found:?}"),
            ),
            Self::NoPermission => both("the microphone may not be used", PERMISSION),
            Self::Muted => both(
                "the microphone gives no sound at all",
                &format!("unmute it, or {PERMISSION}"),
            ),
            Self::MicrophoneLost(cause) => both(
                &format!("the microphone stopped ({cause})"),
                "check its connection and try again",
            ),
            Self::TooLong(minutes) => both(
                &format!("a spoken request can be {minutes} minutes long at most"),
                "say it in parts",
            ),
            Self::UnknownLanguage(code) => both(
                &format!("{code:?} is no language that Whisper knows"),
                r#"use a code such as "en", or "auto""#,
            ),
            Self::EnglishOnly(model) => both(
                &format!("the speech model {model} knows only English"),
                r#"set the language to "en", or use a model without ".en""#,
            ),
            Self::UnknownModel(model) => both(
                &format!("there is no speech model {model:?}"),
                "name a size (tiny, base, small, medium, each also with \".en\", or \
                 large-v3-turbo), a Hugging Face repository, or a model's file or folder",
            ),
            Self::Download { model, cause } => both(
                &format!("the speech model {model} could not be downloaded ({cause})"),
                "try again, which keeps what has arrived, or set voice.model to a model on this machine",
            ),
            Self::BadModel { path, cause } => both(
                &format!("cannot use the speech model in {}: {cause}", path.display()),
                "",
            ),
            Self::BadAudio { path, cause } => {
                both(&format!("cannot read {}: {cause}", path.display()), "")
            }
            Self::OldProcessor => both(
                "speech recognition needs a processor with AVX2, which this one lacks",
                "",
            ),
            Self::Recognition(cause) => both(&format!("speech recognition failed: {cause}"), ""),
            Self::Cancelled => both("the request was cancelled", ""),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.cause_and_remedy() {
            (cause, remedy) if remedy.is_empty() => f.write_str(&cause),
            (cause, remedy) => write!(f, "{cause}; {remedy}"),
        }
    }
}

impl std::error::Error for Error {}
