//! Carries out the model's requests, with the agent host, the desktop service, the microphone and
//! the settings file. No other part of the launcher uses those.

mod activity;
mod desktop;
mod flows;
mod host;
mod hotkeys;
pub mod indicator;
mod questions;
mod recording;
pub mod remote;
mod saves;
mod settings;
mod voice;

use std::time::Duration;

use deskhand_chat::{Code, Notice};
use deskhand_desktop::{Error, Result};
use deskhand_os::{ipc, process};
use tokio::sync::mpsc;

use crate::{Event, HotkeyProblem, Hotkeys, Request, app, model::Model};

/// Runs the launcher on this thread, which must be the main one, until it quits. `on_hotkeys` is
/// called once the hotkeys are bound, and whenever they change.
///
/// Returns false at once if another launcher is running. That one then shows its bar, unless this
/// one was started in the `background` by [`remote::send`].
pub fn run(
    background: bool,
    on_hotkeys: impl Fn(&Hotkeys, &[HotkeyProblem]) + Send + 'static,
) -> Result<bool> {
    let runtime = runtime()?;
    let entered = runtime.enter();
    let listener = remote::address().and_then(|address| Ok(address.listen()?));
    if background {
        ipc::announce_start(&listener);
    }
    let Some(listener) = listener? else {
        drop(entered);
        if !background {
            runtime.block_on(remote::send(remote::Command::Show))?;
        }
        return Ok(false);
    };
    let (file, program) = (settings::File::find()?, std::env::current_exe()?);
    let model = Model::new(file.read().unwrap_or_default().launcher());
    let ended = app::run(model, |ui| {
        let (requests, mut inbox) = mpsc::unbounded_channel();
        tokio::spawn(async move {
            let desktop = desktop::Desktop::start(ui.clone());
            tokio::spawn(remote::serve(listener, desktop.clone()));
            let mut controller = Controller {
                host: host::Host::start(program, desktop.clone()),
                portal: hotkeys::Portal::default(),
                microphone: voice::Microphone::new(ui.clone()),
                _watcher: file.watch(ui.clone()),
                file,
                desktop,
                bound: None,
                on_hotkeys,
            };
            let mut termination = std::pin::pin!(process::termination());
            loop {
                tokio::select! {
                    Some(request) = inbox.recv() => controller.handle(request),
                    () = &mut termination => return ui.send(Event::Quit),
                }
            }
        });
        move |request| drop(requests.send(request))
    });
    drop(entered);
    runtime.shutdown_timeout(Duration::from_secs(1));
    ended.map(|()| true).map_err(no_display)
}

fn runtime() -> std::io::Result<tokio::runtime::Runtime> {
    let mut builder = tokio::runtime::Builder::new_multi_thread();
    builder.worker_threads(1).enable_all().build()
}

fn no_display(error: app::Error) -> Error {
    Error::new(
        deskhand_desktop::Code::NoDisplay,
        format!("{error}. Start it from a graphical session; `deskhand doctor` checks that."),
    )
}

struct Controller<F> {
    host: host::Host,
    desktop: desktop::Desktop,
    portal: hotkeys::Portal,
    microphone: voice::Microphone,
    file: settings::File,
    _watcher: Option<notify::RecommendedWatcher>,
    /// What `on_hotkeys` was last told.
    bound: Option<(Hotkeys, Vec<HotkeyProblem>)>,
    on_hotkeys: F,
}

impl<F: Fn(&Hotkeys, &[HotkeyProblem])> Controller<F> {
    /// Starts on a request. It waits for nothing, so that no request can hold up a stop.
    fn handle(&mut self, request: Request) {
        let desktop = &self.desktop;
        match request {
            Request::Refresh { pane, pid } => desktop.refresh(pane, pid),
            Request::OpenApp { id } => desktop.open(id),
            Request::FocusWindow { pid, title } => desktop.focus(pid, title),
            Request::ListMenu { pid } => desktop.list_menu(pid),
            Request::ClickMenu { pid, path } => desktop.click_menu(pid, path),
            Request::ReadLog => activity::read(desktop, false),
            Request::ClearLog => activity::read(desktop, true),
            Request::Approve { question, choice } => questions::approve(desktop, question, choice),
            Request::Typing(is_typing) => desktop.typing(is_typing),
            Request::LastKey => desktop.last_key(),
            Request::Stop => desktop.stop(),
            Request::RunFlow { name, values } => flows::run(desktop, name, values),
            Request::SaveFlow { turn, name } => flows::save(desktop, turn, name),
            Request::Recording(command) => recording::handle(desktop, command),
            Request::OpenLink(url) => self.report(open_link(&url)),

            Request::Listen => self.microphone.listen(self.file.voice()),
            Request::Transcribe => self.microphone.finish(),
            Request::Discard => self.microphone.discard(),

            Request::Save(change) => self.report(self.file.save(change)),
            Request::EditSettingsFile => self.report(
                self.file
                    .existing_path()
                    .and_then(|path| open(path.as_os_str())),
            ),
            Request::Bind(chords) => self.portal.bind(desktop, chords),
            Request::Bound(hotkeys, problems) => {
                let now = (hotkeys, problems);
                if self.bound.as_ref() != Some(&now) {
                    let (hotkeys, problems) = self.bound.insert(now);
                    (self.on_hotkeys)(hotkeys, problems);
                }
            }

            Request::Ask { chat, text, pid } => self.host.ask(chat, text, pid),
            Request::Host(request) => self.host.send(request),
        }
    }

    fn report(&self, result: Result<()>) {
        if let Err(error) = result {
            self.desktop.ui.send(Event::Report(failure(&error)));
        }
    }
}

fn failure(error: &Error) -> Notice {
    Notice::failure(Code::Failed, capitalised(&error.message))
}

fn capitalised(text: &str) -> String {
    let mut characters = text.chars();
    characters
        .next()
        .into_iter()
        .flat_map(char::to_uppercase)
        .chain(characters)
        .collect()
}

fn is_web_or_mail(url: &str) -> bool {
    let mut schemes = ["https://", "http://", "mailto:"].iter();
    schemes.any(|scheme| url.to_lowercase().starts_with(scheme))
}

/// Opens a link. The agent wrote it, so it may not name a file or another app's scheme.
fn open_link(url: &str) -> Result<()> {
    if !is_web_or_mail(url) {
        return Err(Error::invalid(format!(
            "only web and mail links are opened, and this is {url:?}"
        )));
    }
    open(url.as_ref())
}

fn open(target: &std::ffi::OsStr) -> Result<()> {
    process::open(target).map_err(Error::failed)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_web_and_mail_links_are_opened() {
        for url in [
            "HTTPS://example.org",
            "http://example.org",
            "mailto:ada@example.org",
        ] {
            assert!(is_web_or_mail(url), "{url}");
        }
        for url in [
            "file:///etc/passwd",
            "ssh://example.org",
            "--help",
            "notes.txt",
        ] {
            assert!(!is_web_or_mail(url), "{url}");
        }
    }
}
