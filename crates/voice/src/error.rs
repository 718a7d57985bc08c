//! The errors of voice input. Each message says what to do about it.

use std::path::PathBuf;

const PERMISSION: &str = if cfg!(target_os = "macos") {
    "allow deskhand in System Settings > Privacy & Security > Microphone"
} else {
    "check that your user may record sound"
};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("no speech was heard")]
    NoSpeech,
    #[error(
        "no microphone could be opened ({0}); connect one, or choose one in the system's sound settings"
    )]
    NoMicrophone(String),
    #[error("no microphone is named {wanted:?}; set voice.microphone to one of {found:?}")]
    UnknownMicrophone { wanted: String, found: Vec<String> },
    #[error("the microphone may not be used; {PERMISSION}")]
    NoPermission,
    /// macOS answers a missing permission with zeros, so that cannot be told from a muted device.
    #[error("the microphone gives no sound at all; unmute it, or {PERMISSION}")]
    Muted,
    #[error("the microphone stopped ({0}); check its connection and try again")]
    MicrophoneLost(String),
    #[error("a spoken request can be {0} minutes long at most; say it in parts")]
    TooLong(usize),
    #[error("{0:?} is no language that Whisper knows; use a code such as \"en\", or \"auto\"")]
    UnknownLanguage(String),
    #[error(
        "the speech model {0} knows only English; set the language to \"en\", or use a model without \".en\""
    )]
    EnglishOnly(String),
    #[error(
        "there is no speech model {0:?}; name a size (tiny, base, small, medium, each also with \".en\", or \
         large-v3-turbo), a Hugging Face repository, or a model's file or folder"
    )]
    UnknownModel(String),
    #[error(
        "the speech model {model} could not be downloaded ({cause}); try again, which keeps what has \
         arrived, or set voice.model to a model on this machine"
    )]
    Download { model: String, cause: String },
    #[error("cannot use the speech model in {}: {cause}", path.display())]
    BadModel { path: PathBuf, cause: String },
    #[error("cannot read {}: {cause}", path.display())]
    BadAudio { path: PathBuf, cause: String },
    #[error("speech recognition needs a processor with AVX2, which this one lacks")]
    OldProcessor,
    #[error("speech recognition failed: {0}")]
    Recognition(String),
    #[error("the request was cancelled")]
    Cancelled,
}
