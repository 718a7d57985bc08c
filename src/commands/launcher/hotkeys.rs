//! Hotkeys by way of the desktop's portal, and telling the terminal about all hotkeys.

use deskhand_launcher::{self as ui, Chord, Event, Handle, Hotkey, HotkeyProblem};
use serde_json::json;
use tokio::task::JoinHandle;

use super::desktop::Desktop;
use crate::output::Output;

pub struct Hotkeys {
    ui: Handle,
    desktop: Desktop,
    output: Output,
    portal: Option<JoinHandle<()>>,
    announced: Option<(ui::Hotkeys, Vec<HotkeyProblem>)>,
}

impl Hotkeys {
    pub fn new(ui: Handle, desktop: Desktop, output: Output) -> Self {
        Self {
            ui,
            desktop,
            output,
            portal: None,
            announced: None,
        }
    }

    pub fn bind(&mut self, chords: Vec<(Hotkey, Chord)>) {
        let (ui, desktop) = (self.ui.clone(), self.desktop.clone());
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
        if let Some(old) = self.portal.replace(listening) {
            old.abort();
        }
    }

    /// Prints a line at the start, and another whenever the hotkeys change.
    pub fn announce(&mut self, hotkeys: ui::Hotkeys, problems: Vec<HotkeyProblem>) {
        let news = (hotkeys, problems);
        if self.announced.as_ref() == Some(&news) {
            return;
        }
        let (hotkeys, problems) = self.announced.insert(news);
        let line = |hotkey: Hotkey| match problems.iter().find(|problem| problem.hotkey == hotkey) {
            Some(problem) => Some(format!(
                "The {} hotkey is not working: {}",
                hotkey.name(),
                problem.cause
            )),
            None => Some(format!(
                "{}: {}",
                hotkey.purpose(),
                hotkeys.chord(hotkey)?.label()
            )),
        };
        let lines: Vec<_> = Hotkey::ALL.into_iter().filter_map(line).collect();
        let causes: serde_json::Map<_, _> = problems
            .iter()
            .map(|problem| (problem.hotkey.name().into(), json!(problem.cause)))
            .collect();
        let report = json!({ "launcher": "running", "hotkeys": hotkeys, "problems": causes });
        self.output.print(
            format!("The launcher is running.\n  {}", lines.join("\n  ")),
            || report,
        );
    }
}

#[cfg(target_os = "linux")]
async fn listen(chords: &[(Hotkey, Chord)], desktop: &Desktop) -> Result<(), String> {
    use deskhand_platform::linux::shortcuts::{self, Shortcut};
    let wanted = chords.iter().map(|(hotkey, chord)| Shortcut {
        id: hotkey.name().into(),
        description: hotkey.purpose().into(),
        modifiers: deskhand_platform::keys::Modifiers {
            ctrl: chord.ctrl,
            alt: chord.alt,
            shift: chord.shift,
            meta: chord.logo,
        },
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

/// Elsewhere the launcher binds its own.
#[cfg(not(target_os = "linux"))]
async fn listen(_: &[(Hotkey, Chord)], _: &Desktop) -> Result<(), String> {
    Err("This desktop has no way to bind hotkeys. Bind a key to `deskhand toggle`.".into())
}
