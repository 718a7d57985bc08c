//! Microphone to text, on the device.
//!
//! A [`Voice`] costs nothing until it hears speech. Each request is a [`Listening`], which holds the
//! microphone, reports [`Event`]s, and is cancelled by being dropped. Audio stays in memory.
//!
//! ```no_run
//! use deskhand_voice::{Event, Settings, Voice};
//!
//! let voice = Voice::new(Settings::default(), "models".into());
//! let (events, received) = std::sync::mpsc::channel();
//! let listening = voice.listen(move |event| drop(events.send(event)));
//! // ... the user speaks and lets go of the key ...
//! listening.finish();
//! for event in received {
//!     if let Event::Done(text) = event {
//!         println!("{text:?}");
//!     }
//! }
//! ```

mod activity;
mod audio;
mod dictation;
mod error;
mod microphone;
mod model;
mod recognizer;
mod recording;
mod settings;

use std::path::PathBuf;
use std::sync::Arc;

pub use audio::Audio;
use dictation::Engine;
pub use error::Error;
pub use microphone::microphone_name;
use recording::Recording;
pub use settings::Settings;

/// What happens during a request.
#[derive(Debug)]
pub enum Event {
    /// The model is being fetched for its first use. Both numbers are bytes.
    Downloading { done: u64, total: u64 },
    /// The text up to the speaker's last pause.
    Partial(String),
    /// The last event. The text is never empty.
    Done(Result<String, Error>),
}

/// Turns speech into text. It loads its model when it first hears speech, and then keeps it.
#[derive(Clone)]
pub struct Voice(Arc<Engine>);

impl Voice {
    /// Downloaded models are kept in the folder `models`.
    pub fn new(settings: Settings, models: PathBuf) -> Self {
        Self(Arc::new(Engine::new(settings, models)))
    }

    /// Opens the microphone, without waiting for it. `on_event` is called from another thread.
    pub fn listen(&self, on_event: impl FnMut(Event) + Send + 'static) -> Listening {
        let listening = self.listen_to_caller(on_event);
        let (name, recording) = (self.0.settings.microphone.clone(), listening.0.clone());
        std::thread::spawn(move || microphone::record(name.as_deref(), &recording));
        listening
    }

    /// Like [`listen`](Self::listen), for sound that the caller passes to [`Listening::hear`].
    pub fn listen_to_caller(&self, mut on_event: impl FnMut(Event) + Send + 'static) -> Listening {
        let listening = Listening(Arc::default());
        let (engine, recording) = (self.0.clone(), listening.0.clone());
        std::thread::spawn(move || {
            let mut report = |event| {
                if !recording.is_cancelled() {
                    on_event(event);
                }
            };
            let text = engine.transcribe(&recording, &mut report);
            recording.finish();
            report(Event::Done(text));
        });
        listening
    }

    /// Transcribes a whole recording. `on_event` gets every event but [`Event::Done`].
    pub fn transcribe(
        &self,
        audio: Audio,
        mut on_event: impl FnMut(Event),
    ) -> Result<String, Error> {
        match (self.0).transcribe(&Arc::new(Recording::of(audio)), &mut on_event) {
            Err(Error::Muted) => Err(Error::NoSpeech),
            result => result,
        }
    }

    /// Checks the settings, and returns the model's file, or `None` if it is not downloaded yet.
    pub fn model_file(&self) -> Result<Option<PathBuf>, Error> {
        self.0.model_file()
    }

    /// The model that the settings name or imply.
    pub fn model_name(&self) -> Result<&str, Error> {
        self.0.settings.model_name()
    }

    /// Whether the model is ready for use, which is found out by loading it. Nothing is downloaded.
    pub fn check_model(&self) -> Result<bool, Error> {
        let Some(file) = self.model_file()? else {
            return Ok(false);
        };
        recognizer::Recognizer::load(&file, &self.0.settings).map(|_| true)
    }
}

/// One spoken request. Dropping it closes the microphone and discards what was said.
pub struct Listening(Arc<Recording>);

impl Listening {
    /// How loud it is now, from 0 to 1, on a scale that suits a meter.
    pub fn level(&self) -> f32 {
        self.0.level()
    }

    /// Adds mono sound to a request that [`Voice::listen_to_caller`] began.
    pub fn hear(&self, rate: u32, samples: &[f32]) {
        self.0.append(rate, samples);
    }

    /// Closes the microphone. [`Event::Done`] follows, as long as this value is kept.
    pub fn finish(&self) {
        self.0.finish();
    }
}

impl Drop for Listening {
    fn drop(&mut self) {
        self.0.cancel();
    }
}
