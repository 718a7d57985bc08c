//! Connects the launcher to the microphone.

use std::sync::Arc;
use std::time::Duration;

use deskhand_chat::{Code, Notice};
use deskhand_os::folders;
use deskhand_voice::{self as voice, Listening, Voice};
use tokio::task::JoinHandle;

use crate::{Dictation, Event, Handle};

const METER_STEP: Duration = Duration::from_millis(50);

pub struct Microphone {
    ui: Handle,
    /// Kept between uses, with its model, until the settings change.
    voice: Option<(voice::Settings, Voice)>,
    listening: Option<(Arc<Listening>, JoinHandle<()>)>,
}

impl Microphone {
    pub fn new(ui: Handle) -> Self {
        Self {
            ui,
            voice: None,
            listening: None,
        }
    }

    pub fn listen(&mut self, settings: voice::Settings) {
        self.discard();
        let ui = self.ui.clone();
        let tell = move |news| ui.send(Event::Dictation(news));
        let kept = self.voice.take().filter(|(old, _)| *old == settings);
        let new = || folders::models().map(|models| Voice::new(settings.clone(), models));
        let voice = match kept.map_or_else(new, |it| Ok(it.1)) {
            Ok(voice) => voice,
            Err(error) => return tell(Dictation::Failed(super::failure(&error.into()))),
        };
        let (_, voice) = self.voice.insert((settings, voice));
        let meter = tell.clone();
        let listening = Arc::new(voice.listen(move |event| {
            tell(match event {
                voice::Event::Downloading { done, total } => Dictation::Progress(format!(
                    "Downloading the speech model… {}%",
                    done * 100 / total.max(1)
                )),
                voice::Event::Partial(text) => Dictation::Progress(text),
                voice::Event::Done(Ok(text)) => Dictation::Text(text),
                voice::Event::Done(Err(voice::Error::NoSpeech)) => Dictation::Text(String::new()),
                voice::Event::Done(Err(error)) => Dictation::Failed(Notice::failure(
                    Code::Failed,
                    super::capitalised(&error.to_string()),
                )),
            });
        }));
        let source = Arc::downgrade(&listening);
        let levels = tokio::spawn(async move {
            while let Some(level) = source.upgrade().map(|listening| listening.level()) {
                meter(Dictation::Level(level));
                tokio::time::sleep(METER_STEP).await;
            }
        });
        self.listening = Some((listening, levels));
    }

    pub fn finish(&self) {
        if let Some((listening, levels)) = &self.listening {
            levels.abort();
            listening.finish();
        }
    }

    pub fn discard(&mut self) {
        self.listening = None;
    }
}
