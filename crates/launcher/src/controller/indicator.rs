//! Runs the launcher as nothing but the indicator of one recording, where no launcher is running.
//! It takes no hotkeys, has no tray icon, and starts no agent.

use std::time::Duration;

use deskhand_desktop::{Attendant, Error, Result};
use deskhand_os::{ipc, process};
use tokio::time::timeout;

use super::{desktop::Desktop, no_display, questions, recording, remote, runtime, settings};
use crate::{Event, Request, app, model::Model};

/// How long it waits for the command that started it to say what is to be recorded.
const START_DEADLINE: Duration = Duration::from_secs(30);

pub(super) fn address() -> Result<ipc::Address> {
    Ok(ipc::Address::of("indicator")?)
}

/// Runs on this thread, which must be the main one, until the recording has ended.
pub fn run() -> Result<()> {
    let runtime = runtime()?;
    let entered = runtime.enter();
    let listening = address().and_then(|address| Ok(address.listen()?));
    if !matches!(listening, Ok(Some(_))) {
        ipc::announce_start(&listening);
        return listening.map(drop);
    }
    let mut listener = listening?;
    let settings = settings::File::find()?.read().unwrap_or_default();
    let ended = app::run(Model::only_indicator(settings.launcher()), |ui| {
        let desktop = Desktop::new(ui);
        move |request| {
            // The first request shows that the windows could be made.
            if let Some(listener) = listener.take() {
                ipc::announce_start(&Ok::<_, Error>(Some(&listener)));
                tokio::spawn(serve(listener, desktop.clone()));
            }
            match request {
                Request::Recording(command) => recording::handle(&desktop, command),
                Request::Approve { question, choice } => {
                    questions::approve(&desktop, question, choice);
                }
                Request::Stop => desktop.stop(),
                _ => {}
            }
        }
    });
    drop(entered);
    runtime.shutdown_timeout(Duration::from_secs(1));
    ended.map_err(no_display)
}

/// Takes one command, and quits at once unless that has started a recording.
async fn serve(listener: ipc::Listener, desktop: Desktop) {
    let begin = async {
        let (connection, command) = remote::next_command(&listener).await;
        drop(listener);
        let remote::Command::Watch { file, parameters } = command else {
            return false;
        };
        let start = async {
            let events = desktop.person.attend(Attendant::Launcher).await?;
            tokio::spawn(questions::pass_on(events, desktop.clone()));
            recording::start(&desktop, file, parameters).await
        };
        remote::reply(connection, start.await).await
    };
    if timeout(START_DEADLINE, begin).await == Ok(true) {
        process::termination().await;
    }
    desktop.ui.send(Event::Quit);
}
