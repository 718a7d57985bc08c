//! `deskhand launcher` and `deskhand toggle`: the launcher, wired to the agent host, the desktop
//! service, the microphone and the settings.

mod activity;
mod chats;
mod desktop;
mod flows;
mod hotkeys;
mod questions;
mod remote;
mod settings;
mod voice;

use std::process::{Command, ExitCode, Stdio};

use deskhand_agent::protocol::ChatId;
use deskhand_desktop::{Code, Error, Result};
use deskhand_launcher::{Event, Handle, Notice, Options, Request};
use serde_json::json;
use tokio::sync::mpsc;

use crate::output::Output;

pub use remote::{Toggle, toggle};
pub use settings::Appearance;

#[derive(clap::Args)]
pub struct Arguments {
    /// End the launcher that is running
    #[arg(long)]
    quit: bool,
    /// Print what it does, and how long each hotkey took
    #[arg(long)]
    verbose: bool,
}

/// Takes over the main thread, as the window systems require.
pub fn run(arguments: Arguments, output: Output) -> Result<ExitCode> {
    if arguments.quit {
        return super::block_on(remote::quit(output));
    }
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(1)
        .enable_all()
        .build()?;

    crate::output::log_to_stderr(arguments.verbose);
    let entered = runtime.enter();
    let Some(listener) = remote::address()?.listen()? else {
        drop(entered);
        runtime.block_on(remote::send(remote::Order::Show))?;
        output.print(
            "The launcher is already running.",
            || json!({ "launcher": "already_running" }),
        );
        return Ok(ExitCode::SUCCESS);
    };
    let file = settings::File::find()?;
    let options = Options {
        settings: file.read().unwrap_or_default().launcher(),
        new_chat_id: || ChatId::random().0,
    };
    let program = std::env::current_exe()?;
    let ended = deskhand_launcher::run(options, |ui| {
        let (requests, mut inbox) = mpsc::unbounded_channel();
        tokio::spawn(async move {
            let desktop = desktop::Desktop::start(ui.clone());
            tokio::spawn(remote::serve(listener, ui.clone(), desktop.clone()));
            let mut wiring = Wiring {
                chats: chats::Chats::start(program, ui.clone(), desktop.clone()),
                hotkeys: hotkeys::Hotkeys::new(ui.clone(), desktop.clone(), output),
                voice: voice::Dictaphone::new(ui.clone()),
                _watch: file.watch(ui.clone()),
                file,
                desktop,
                ui,
            };
            let mut termination = std::pin::pin!(deskhand_os::process::termination());
            loop {
                tokio::select! {
                    Some(request) = inbox.recv() => wiring.carry_out(request),
                    () = &mut termination => return wiring.ui.send(Event::Quit),
                }
            }
        });
        move |request| drop(requests.send(request))
    });
    drop(entered);
    runtime.shutdown_timeout(std::time::Duration::from_secs(1));
    ended.map(|()| ExitCode::SUCCESS).map_err(|error| {
        Error::new(
            Code::NoDisplay,
            format!("{error}. Start it from a graphical session; `deskhand doctor` checks that."),
        )
    })
}

struct Wiring {
    ui: Handle,
    chats: chats::Chats,
    desktop: desktop::Desktop,
    hotkeys: hotkeys::Hotkeys,
    voice: voice::Dictaphone,
    file: settings::File,
    _watch: Option<notify::RecommendedWatcher>,
}

impl Wiring {
    /// Waits for nothing, so that no request can hold up a stop.
    fn carry_out(&mut self, request: Request) {
        let desktop = &self.desktop;
        match request {
            Request::Look { pane, pid } => desktop.look(pane, pid),
            Request::OpenApp { id } => desktop.open(id),
            Request::FocusWindow { pid, title } => desktop.focus(pid, title),
            Request::ListMenu { pid } => desktop.list_menu(pid),
            Request::ClickMenu { pid, path } => desktop.click_menu(pid, path),
            Request::ReadLog => activity::read(desktop, false),
            Request::ClearLog => activity::read(desktop, true),
            Request::Approve { question, consent } => {
                questions::approve(desktop, question, consent)
            }
            Request::Typing(is_typing) => desktop.typing(is_typing),
            Request::LastKey => desktop.last_key(),
            Request::Stop => desktop.stop(),
            Request::RunFlow { name, values } => flows::run(desktop, name, values),
            Request::SaveFlow { chat, name } => {
                flows::save(desktop, self.chats.last_turn(&chat), name)
            }
            Request::OpenLink(url) => self.report(open_link(&url)),

            Request::Listen => self.voice.listen(self.file.voice()),
            Request::Transcribe => self.voice.finish(),
            Request::Discard => self.voice.discard(),

            Request::Save(change) => self.report(self.file.save(change)),
            Request::EditSettingsFile => {
                self.report(self.file.made().and_then(|path| open(path.as_os_str())))
            }
            Request::Bind(chords) => self.hotkeys.bind(chords),
            Request::Bound(hotkeys, problems) => self.hotkeys.announce(hotkeys, problems),

            Request::Chat(chat, request) => self.chats.carry_out(chat, request),
            Request::Search { query } => self.chats.search(query),
        }
    }

    fn report(&self, result: Result<()>) {
        if let Err(error) = result {
            self.ui.send(Event::Report(failure(&error)));
        }
    }
}

fn failure(error: &Error) -> Notice {
    Notice::failure(capitalised(&error.message))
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

/// The agent wrote the link, so it may not name a file or another app's scheme.
fn open_link(url: &str) -> Result<()> {
    if !["https://", "http://", "mailto:"]
        .iter()
        .any(|scheme| url.to_lowercase().starts_with(scheme))
    {
        return Err(Error::invalid(format!(
            "only web and mail links are opened, and this is {url:?}"
        )));
    }
    open(url.as_ref())
}

fn open(target: &std::ffi::OsStr) -> Result<()> {
    let opener = if cfg!(target_os = "macos") {
        "open"
    } else {
        "xdg-open"
    };
    let mut command = Command::new(opener);
    deskhand_os::process::detach(
        command
            .arg(target)
            .stdin(Stdio::null())
            .stdout(Stdio::null()),
    );
    let spawned = tokio::process::Command::from(command).spawn();
    spawned.map(drop).map_err(|error| {
        Error::failed(format!(
            "cannot open {} with {opener}: {error}",
            target.display()
        ))
    })
}
