//! Hotkeys on Wayland, by the GlobalShortcuts portal.

use futures_util::{
    StreamExt,
    stream::{Select, select},
};
use xkeysym::Keysym;
use zbus::{MessageStream, zvariant::OwnedObjectPath};

use super::{Options, Portal, Results, SESSION, explain_consent_timeout, field, member};
use crate::{Deadline, Error, ErrorKind, Result, keys::Modifiers};

pub(in crate::linux::wayland) const INTERFACE: &str = "org.freedesktop.portal.GlobalShortcuts";

#[derive(Clone, Debug)]
pub struct Shortcut {
    /// The desktop remembers the user's choice of keys under this name.
    pub id: String,
    pub description: String,
    /// With `keysym`, a suggestion, which the user can change in the desktop's dialog.
    pub modifiers: Modifiers,
    pub keysym: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ShortcutEvent {
    pub id: String,
    pub pressed: bool,
}

/// The hotkeys work for as long as this lives.
pub struct Shortcuts {
    /// The ids of those that the desktop left out.
    pub unbound: Vec<String>,
    session: OwnedObjectPath,
    signals: Select<MessageStream, MessageStream>,
}

/// Binds the hotkeys, which the desktop may first ask the user about. An error says how to bind
/// them by hand.
pub async fn bind(shortcuts: &[Shortcut], deadline: &Deadline) -> Result<Shortcuts> {
    let portal = Portal::default();
    let bound = if portal.offers(INTERFACE, deadline).await {
        deadline
            .run(negotiate(&portal, shortcuts))
            .await
            .map_err(explain_consent_timeout)
            .flatten()
    } else {
        Err(Error::unsupported(
            "this desktop has no GlobalShortcuts portal",
        ))
    };
    bound.map_err(|error| {
        Error::new(
            error.kind,
            format!("{error}. For a hotkey, {}", binding_advice()),
        )
    })
}

async fn negotiate(portal: &Portal, shortcuts: &[Shortcut]) -> Result<Shortcuts> {
    let session = portal.create_session(INTERFACE).await?;
    let signals = select(
        portal.signals(INTERFACE).await?,
        portal.signals(SESSION).await?,
    );
    let wanted = shortcuts.iter().map(|it| {
        let keys = trigger(it.modifiers, Keysym::new(it.keysym));
        let options = Options::from([
            ("description", (&it.description).into()),
            ("preferred_trigger", keys.into()),
        ]);
        (&it.id, options)
    });
    let wanted: Vec<_> = wanted.collect();
    let asked = portal.request((INTERFACE, "BindShortcuts"), Options::new(), |it| {
        (&session, wanted, "", it)
    });
    let bound: Option<Vec<(String, Results)>> = field(&mut asked.await?, "shortcuts");
    if bound.as_ref().is_some_and(Vec::is_empty) {
        return Err(Error::new(
            ErrorKind::NoPermission,
            "the desktop bound no hotkey",
        ));
    }
    let mut unbound: Vec<_> = shortcuts.iter().map(|it| it.id.clone()).collect();
    unbound.retain(|id| (bound.as_ref()).is_some_and(|bound| bound.iter().all(|it| it.0 != *id)));
    Ok(Shortcuts {
        unbound,
        session,
        signals,
    })
}

impl Shortcuts {
    /// Waits for a press or a release. `None` once the desktop has revoked the hotkeys, or the
    /// session bus has ended.
    pub async fn next(&mut self) -> Option<ShortcutEvent> {
        loop {
            let signal = self.signals.next().await?.ok()?;
            if member(&signal) == "Closed" && signal.header().path() == Some(&self.session) {
                return None;
            }
            if let Ok((session, id, _, _)) = signal
                .body()
                .deserialize::<(OwnedObjectPath, String, u64, Results)>()
                && session == self.session
            {
                return Some(ShortcutEvent {
                    id,
                    pressed: member(&signal) == "Activated",
                });
            }
        }
    }
}

/// Explains how to bind `deskhand toggle` by hand on the current desktop.
pub fn binding_advice() -> String {
    let desktop = std::env::var("XDG_CURRENT_DESKTOP")
        .unwrap_or_default()
        .to_lowercase();
    let advice = if desktop.contains("sway") || std::env::var_os("SWAYSOCK").is_some() {
        // Without the second, the bar would open behind a full-screen window.
        "add two lines to ~/.config/sway/config: `bindsym Mod4+backslash exec deskhand toggle` and \
         `for_window [app_id=deskhand] focus`"
    } else if desktop.contains("hyprland") {
        "add this line to hyprland.conf: bind = SUPER, backslash, exec, deskhand toggle"
    } else if desktop.contains("gnome") {
        "add a custom shortcut in Settings > Keyboard with the command: deskhand toggle"
    } else {
        "add a shortcut in your desktop's keyboard settings with the command: deskhand toggle"
    };
    advice.to_owned()
}

/// Writes a chord in the format of the XDG shortcuts specification.
fn trigger(held: Modifiers, keysym: Keysym) -> String {
    let names = [
        (held.ctrl, "CTRL+"),
        (held.alt, "ALT+"),
        (held.shift, "SHIFT+"),
        (held.meta, "LOGO+"),
    ];
    let modifiers: String = names
        .iter()
        .filter(|(on, _)| *on)
        .map(|(_, name)| *name)
        .collect();
    match keysym.name().and_then(|name| name.strip_prefix("XK_")) {
        Some(name) => format!("{modifiers}{name}"),
        None => format!("{modifiers}{:#x}", keysym.raw()),
    }
}
