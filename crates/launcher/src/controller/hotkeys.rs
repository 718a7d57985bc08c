//! Binds the hotkeys through the desktop's portal, where the launcher cannot bind them itself.

use tokio::task::JoinHandle;

use super::desktop::Desktop;
use crate::{Chord, Event, Hotkey, HotkeyProblem};

#[derive(Default)]
pub struct Portal(Option<JoinHandle<()>>);

impl Portal {
    /// Replaces the hotkeys that are bound.
    pub fn bind(&mut self, desktop: &Desktop, chords: Vec<(Hotkey, Chord)>) {
        let (ui, desktop) = (desktop.ui.clone(), desktop.clone());
        let listening = tokio::spawn(async move {
            if let Err(cause) = listen(&chords, &desktop).await {
                let problem = |&(hotkey, _): &(Hotkey, Chord)| {
                    let cause = match hotkey {
                        Hotkey::Toggle => cause.clone(),
                        _ => format!("Bind a key to `deskhand toggle --{}`", hotkey.name()),
                    };
                    HotkeyProblem { hotkey, cause }
                };
                ui.send(Event::HotkeyProblems(chords.iter().map(problem).collect()));
            }
        });
        if let Some(old) = self.0.replace(listening) {
            old.abort();
        }
    }
}

#[cfg(target_os = "linux")]
async fn listen(chords: &[(Hotkey, Chord)], desktop: &Desktop) -> Result<(), String> {
    use deskhand_platform::linux::shortcuts::{self, Shortcut};
    let wanted = chords.iter().map(|(hotkey, chord)| Shortcut {
        id: hotkey.name().into(),
        description: hotkey.purpose().into(),
        modifiers: chord.modifiers,
        keysym: chord.keysym(),
    });
    // The desktop may ask the user first.
    let deadline = deskhand_platform::Deadline::after(std::time::Duration::from_secs(600));
    let bound = shortcuts::bind(&wanted.collect::<Vec<_>>(), &deadline).await;
    let mut bound = bound.map_err(|error| super::capitalised(&error.message))?;
    let named = |id: &String| Hotkey::ALL.into_iter().find(|hotkey| hotkey.name() == id);
    if !bound.unbound.is_empty() {
        let cause = "The desktop did not bind it. Give it a key in the desktop's settings.";
        let problems = bound
            .unbound
            .iter()
            .filter_map(named)
            .map(|hotkey| HotkeyProblem {
                hotkey,
                cause: cause.into(),
            });
        desktop.ui.send(Event::HotkeyProblems(problems.collect()));
    }
    while let Some(event) = bound.next().await {
        match named(&event.id) {
            Some(hotkey) if event.pressed => desktop.press(hotkey).await,
            Some(hotkey) => desktop.ui.send(Event::Released { hotkey }),
            None => {}
        }
    }
    Err("The desktop has taken the hotkeys back. Start the launcher again.".into())
}

/// Only Linux has a portal. Elsewhere the launcher binds its own hotkeys.
#[cfg(not(target_os = "linux"))]
async fn listen(_: &[(Hotkey, Chord)], _: &Desktop) -> Result<(), String> {
    Err("This desktop has no way to bind hotkeys. Bind a key to `deskhand toggle`.".into())
}
