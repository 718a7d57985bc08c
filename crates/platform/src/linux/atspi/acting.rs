//! The direct links that actions are sent on.
//!
//! GTK 3 runs an action inside the call, so one that opens a modal dialog occupies its link until
//! the dialog closes. If anything arrives on that link meanwhile, even its end, the next keystroke
//! freezes the app for good. So the link is left silent, and is kept open even if this process ends.

use std::{process::Stdio, sync::Arc, time::Duration};

use atspi_common::State;
use tokio::process::{Child, Command};

use super::{
    object::{Address, Object},
    peer::{Link, Peer},
};
use crate::{Result, detach, linux::quirks::Quirk};

/// The least time between two looks at whether the dialog has closed.
const LOOK_PAUSE: Duration = Duration::from_millis(200);

/// A link that is borrowed for one action, and goes back to its peer once that has ended.
pub struct Acting {
    pub link: Link,
    peer: Arc<Peer>,
    /// The app's windows before the action, where an action can occupy its link.
    windows: Option<Vec<Address>>,
}

impl Acting {
    pub async fn start(peer: &Arc<Peer>) -> Result<Self> {
        let windows = match peer.is_direct() && !peer.toolkit.has(Quirk::QueuesActions) {
            true => Some(Object::root(peer.clone()).children().await?),
            false => None,
        };
        let spare = peer.spare.lock().pop();
        let link = match spare {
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

impl Drop for Acting {
    fn drop(&mut self) {
        let (link, peer, windows) = (self.link.clone(), self.peer.clone(), self.windows.take());
        if peer.is_direct()
            && let Ok(runtime) = tokio::runtime::Handle::try_current()
        {
            runtime.spawn(async move {
                if let Some(windows) = windows {
                    outlast_dialog(&peer, &link, &windows).await;
                }
                peer.spare.lock().push(link);
            });
        }
    }
}

async fn outlast_dialog(peer: &Arc<Peer>, link: &Link, before: &[Address]) {
    let mut events = peer.process().events.subscribe();
    let mut keeper = None;
    while has_new_modal(peer, before).await.unwrap_or(false) {
        keeper = keeper.or_else(|| keep_open(link, peer.process().pid));
        tokio::select! {
            () = events.arrival() => {
                events.clear();
                tokio::time::sleep(LOOK_PAUSE).await;
            }
            () = ended(&mut keeper) => return,
        }
    }
    if let Some(mut keeper) = keeper {
        let _ = keeper.kill().await;
    }
}

/// Returns when the keeper has seen the app end.
async fn ended(keeper: &mut Option<Child>) {
    if let Some(keeper) = keeper
        && keeper.wait().await.is_ok_and(|status| status.success())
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
        if let Some(window) = root.neighbour(window)
            && window.states().await.is_ok_and(|it| it.has(State::Modal))
        {
            return Ok(true);
        }
    }
    Ok(false)
}

/// A process that holds the socket without reading it, for no longer than the app lives.
fn keep_open(link: &Link, app: u32) -> Option<Child> {
    let mut tail = std::process::Command::new("tail");
    tail.args(["-f", "-s", "5", "--pid", &app.to_string(), "/dev/null"]);
    tail.stdin(link.socket.as_ref()?.try_clone().ok()?);
    tail.stdout(Stdio::null()).stderr(Stdio::null());
    detach(&mut tail);
    Command::from(tail).spawn().ok()
}
