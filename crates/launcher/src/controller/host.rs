//! Connects the launcher to the agent host.

use std::path::PathBuf;
use std::process::Command;

use deskhand_agent::HostClient;
use deskhand_chat::{ChatId, Request};
use tokio::sync::mpsc;

use super::desktop::Desktop;
use crate::Event;

/// Keeps requests in order, though a prompt first has to ask the desktop about its app.
pub struct Host(mpsc::UnboundedSender<(Request, Option<u32>)>);

impl Host {
    pub fn start(program: PathBuf, desktop: Desktop) -> Self {
        let (mut command, ui) = (Command::new(program), desktop.ui.clone());
        command.arg("host");
        let client = HostClient::start(command, move |event| ui.send(Event::Host(event)));
        let (queue, mut queued) = mpsc::unbounded_channel();
        tokio::spawn(async move {
            while let Some((mut request, pid)) = queued.recv().await {
                if let Request::Prompt { front, .. } = &mut request {
                    *front = desktop.begin_request(pid).await;
                }
                client.send(request);
            }
        });
        Self(queue)
    }

    pub fn send(&self, request: Request) {
        let _ = self.0.send((request, None));
    }

    /// Sends a prompt about the app with this pid, or else about the app in front.
    pub fn ask(&self, chat: ChatId, text: String, pid: Option<u32>) {
        let front = None;
        let _ = self.0.send((Request::Prompt { chat, text, front }, pid));
    }
}
