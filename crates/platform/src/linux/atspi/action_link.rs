//! The direct connections on which actions are sent.
//!
//! GTK 3 runs an action inside the D-Bus call, so an action that opens a modal dialog blocks its
//! connection until the dialog closes. If anything arrives on that connection meanwhile, even a
//! hang-up, the next keystroke freezes the app for good. So nothing more is sent on it, and it is
//! kept open even if this process ends.

use std::{process::Stdio, sync::Arc, time::Duration};

use atspi_common::State;
use tokio::process::{Child, Command};

use super::{
    object::{Address, Object},
    peer::{Link, Peer},
};
use crate::{Result, detach, linux::quirks::Quirk};

/// The minimum time between two checks of whether the dialog has closed.
const DIALOG_POLL: Duration = Duration::from_millis(200);

/// A link that is borrowed for one action. It returns to its peer's pool once the action has ended.
pub struct ActionLink {
    pub link: Link,
    peer: Arc<Peer>,
    /// The app's windows before the action. `None` if an action cannot block the link.
    windows: Option<Vec<Address>>,
}

impl ActionLink {
    pub async fn borrow(peer: &Arc<Peer>) -> Result<Self> {
        let windows = match peer.is_direct() && !peer.toolkit.has(Quirk::QueuesActions) {
            true => Some(Object::root(peer.clone()).children().await?),
            false => None,
        };
        let idle = peer.idle_links.lock().pop();
        let link = match idle {
            Some(link) => link,
            None => peer.another_link().await?,
        };
        Ok(Self {
            link,
            peer: peer.clone(),
            windows,
        })
    }
}

impl Drop for ActionLink {
    fn drop(&mut self) {
        let (link, peer, windows) = (self.link.clone(), self.peer.clone(), self.windows.take());
        if peer.is_direct()
            && let Ok(runtime) = tokio::runtime::Handle::try_current()
        {
            runtime.spawn(async move {
                if let Some(windows) = windows {
                    wait_for_modal_to_close(&peer, &link, &windows).await;
                }
                peer.idle_links.lock().push(link);
            });
        }
    }
}

/// Waits until the app has no modal window that it did not have `before`, keeping the link open.
async fn wait_for_modal_to_close(peer: &Arc<Peer>, link: &Link, before: &[Address]) {
    let mut events = peer.process().events.subscribe();
    let mut holder = None;
    while has_new_modal(peer, before).await.unwrap_or(false) {
        holder = holder.or_else(|| keep_open(link, peer.process().pid));
        tokio::select! {
            () = events.arrival() => {
                events.clear();
                tokio::time::sleep(DIALOG_POLL).await;
            }
            () = app_exit(&mut holder) => return,
        }
    }
    if let Some(mut holder) = holder {
        let _ = holder.kill().await;
    }
}

/// Waits until the process that holds the socket has seen the app exit.
async fn app_exit(holder: &mut Option<Child>) {
    if let Some(holder) = holder
        && holder.wait().await.is_ok_and(|status| status.success())
    {
        return;
    }
    std::future::pending().await
}

async fn has_new_modal(peer: &Arc<Peer>, before: &[Address]) -> Result<bool> {
    let root = Object::root(peer.clone());
    let mut new = root.children().await?;
    new.retain(|window| !before.contains(window));
    for window in new {
        if let Some(window) = root.object_at(window)
            && window.states().await.is_ok_and(|it| it.has(State::Modal))
        {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Starts a process that holds the socket open without reading it, until the app exits.
fn keep_open(link: &Link, app: u32) -> Option<Child> {
    let mut tail = std::process::Command::new("tail");
    tail.args(["-f", "-s", "5", "--pid", &app.to_string(), "/dev/null"]);
    tail.stdin(link.socket.as_ref()?.try_clone().ok()?);
    tail.stdout(Stdio::null()).stderr(Stdio::null());
    detach(&mut tail);
    Command::from(tail).spawn().ok()
}
