//! Turns what the event tap sees into the user's keys and clicks, each with the window it went to.

use std::{sync::Arc, time::Duration};

use tokio::{sync::mpsc, time::Instant};

use super::{
    Mac, MacBackend, keyboard,
    system::{Permission, Session, Tapped, TappedKind},
};
use crate::{Deadline, HANG_TIME, InputKind, Result, UserInput, UserInputs, WindowHit};

/// The least time between two moves of the pointer that are reported.
const MOVE_GAP: Duration = Duration::from_millis(50);

impl MacBackend {
    pub(super) async fn watch_user(&self, deadline: &Deadline) -> Result<UserInputs> {
        let tapped = self.blocking(deadline, |mac, deadline| {
            mac.require_screen()?;
            mac.require_permission()?;
            // Without this permission macOS still makes a tap, and leaves out the keys.
            let tap = match mac.system.is_granted(Permission::InputMonitoring) {
                true => mac.system.tap(deadline)?,
                false => None,
            };
            tap.ok_or_else(|| mac.permission_error(Permission::InputMonitoring))
        });
        let (sender, inputs) = mpsc::unbounded_channel();
        tokio::spawn(pass_on(self.0.clone(), tapped.await?, sender));
        Ok(inputs)
    }
}

/// Ends, and so ends the tap, once nobody listens.
async fn pass_on(
    mac: Arc<Mac>,
    mut tapped: mpsc::UnboundedReceiver<Tapped>,
    inputs: mpsc::UnboundedSender<UserInput>,
) {
    let mut last_move: Option<Instant> = None;
    loop {
        let event = tokio::select! {
            Some(event) = tapped.recv() => event,
            () = inputs.closed() => return,
        };
        if event.is_ours {
            continue;
        }
        if matches!(event.kind, TappedKind::Pointer(InputKind::Move)) {
            if last_move.is_some_and(|last| event.at < last + MOVE_GAP) {
                continue;
            }
            last_move = Some(event.at);
        }
        let mac = mac.clone();
        if let Ok(Some(input)) = tokio::task::spawn_blocking(move || mac.input_of(event)).await {
            let _ = inputs.send(input);
        }
    }
}

impl Mac {
    fn input_of(&self, Tapped { at, kind, .. }: Tapped) -> Option<UserInput> {
        if self.system.session() != Session::Open {
            return None;
        }
        let (kind, to) = match kind {
            // macOS should hide these keys from every tap, but a password is at stake.
            TappedKind::Key(key) if key.is_secure => return None,
            TappedKind::Key(key) => {
                let layout = || {
                    self.system
                        .layout(key.held.meta, &Deadline::after(HANG_TIME))
                };
                let keystroke = keyboard::keystroke(&key, || layout().unwrap_or_default());
                (InputKind::Key(keystroke), self.window_of_key(key.pid))
            }
            TappedKind::Pointer(
                kind @ (InputKind::Press { point, .. } | InputKind::Release { point, .. }),
            ) => (kind, self.window_at(point)),
            TappedKind::Pointer(kind) => (kind, None),
        };
        Some(UserInput { at, kind, to })
    }

    /// The front window of the process that a key was sent to. A file panel's process has none, and
    /// its keys count for the app that has the keyboard.
    fn window_of_key(&self, pid: Option<u32>) -> Option<WindowHit> {
        let surfaces = self.system.surfaces();
        let front_of = |pid| {
            let own = surfaces.iter().filter(|surface| surface.pid == pid);
            // An app's status item or open menu lies above its window.
            own.min_by_key(|surface| surface.layer != 0)
        };
        let surface = (pid.and_then(front_of)).or_else(|| front_of(self.keyboard_owner()?))?;
        Some(self.hit_on(surface))
    }
}
