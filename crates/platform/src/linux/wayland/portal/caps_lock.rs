//! Finds out whether Caps Lock is on. It changes what the portal's keys type, and Wayland reports
//! it only to the app in front.

use std::{fs, path::Path};

use zbus::{
    Connection,
    zvariant::{OwnedObjectPath, OwnedValue},
};

use super::Portal;
use crate::{Deadline, HANG_TIME};

const MUTTER: &str = "org.gnome.Mutter.RemoteDesktop";

/// A mutter remote desktop session, whose properties include Caps Lock. It is never started, so it
/// shares nothing.
pub struct CapsLock(Option<(Connection, OwnedObjectPath)>);

impl CapsLock {
    pub(super) async fn find(portal: &Portal) -> Self {
        let session = async {
            let bus = portal.bus().await.ok()?;
            let path = "/org/gnome/Mutter/RemoteDesktop";
            let made = bus.call_method(Some(MUTTER), path, Some(MUTTER), "CreateSession", &());
            Some((bus.clone(), made.await.ok()?.body().deserialize().ok()?))
        };
        Self(session.await)
    }

    /// Whether Caps Lock is on. `None` if neither the compositor nor a keyboard's light shows it.
    pub async fn is_on(&self, deadline: &Deadline) -> Option<bool> {
        let told = deadline.at_most(HANG_TIME).run(self.ask_mutter()).await;
        (told.ok().flatten()).or_else(|| light_is_on(Path::new("/sys/class/leds")))
    }

    async fn ask_mutter(&self) -> Option<bool> {
        let (bus, session) = self.0.as_ref()?;
        let properties = Some("org.freedesktop.DBus.Properties");
        let arguments = (format!("{MUTTER}.Session"), "CapsLockState");
        let asked = bus.call_method(Some(MUTTER), session, properties, "Get", &arguments);
        let state: OwnedValue = asked.await.ok()?.body().deserialize().ok()?;
        state.try_into().ok()
    }
}

fn light_is_on(lights: &Path) -> Option<bool> {
    let lights = fs::read_dir(lights).into_iter().flatten().flatten();
    lights
        .filter(|light| light.file_name().to_string_lossy().ends_with("::capslock"))
        .filter_map(|light| fs::read_to_string(light.path().join("brightness")).ok())
        .map(|brightness| brightness.trim() != "0")
        .max()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn caps_lock_is_on_if_any_keyboard_shows_it() {
        let lights = tempfile::tempdir().unwrap();
        for (name, brightness, shown) in [
            ("input3::numlock", "1\n", None),
            ("input3::capslock", "0\n", Some(false)),
            ("input7::capslock", "1\n", Some(true)),
        ] {
            let light = lights.path().join(name);
            fs::create_dir(&light).unwrap();
            fs::write(light.join("brightness"), brightness).unwrap();
            assert_eq!(light_is_on(lights.path()), shown, "{name}");
        }
    }
}
