//! The tray icon and the system's theme, which both come over the session bus. A desktop may have
//! neither, and the launcher does not wait for them.

use ksni::blocking::TrayMethods;
use ksni::menu::{MenuItem, StandardItem};
use winit::event_loop::EventLoopProxy;
use zbus::zvariant::OwnedValue;

use crate::Hotkey;
use crate::app::Message;
use crate::platform::{TRAY_MENU, TrayCommand};

struct Tray {
    proxy: EventLoopProxy<Message>,
    icon: ksni::Icon,
}

impl Tray {
    fn send(&self, command: TrayCommand) {
        let _ = self.proxy.send_event(Message::Tray(command));
    }
}

impl ksni::Tray for Tray {
    fn id(&self) -> String {
        "deskhand".into()
    }

    fn title(&self) -> String {
        self.id()
    }

    fn icon_pixmap(&self) -> Vec<ksni::Icon> {
        vec![self.icon.clone()]
    }

    fn activate(&mut self, _x: i32, _y: i32) {
        self.send(TrayCommand::Hotkey(Hotkey::Toggle));
    }

    fn menu(&self) -> Vec<MenuItem<Self>> {
        let item = |&(label, command): &(&str, TrayCommand)| {
            let activate = Box::new(move |tray: &mut Self| tray.send(command));
            StandardItem {
                label: label.into(),
                activate,
                ..Default::default()
            }
            .into()
        };
        let groups = TRAY_MENU
            .iter()
            .flat_map(|group| std::iter::once(MenuItem::Separator).chain(group.iter().map(item)));
        groups.skip(1).collect()
    }
}

pub fn show_tray(proxy: EventLoopProxy<Message>) {
    const SIDE: i32 = 64;
    std::thread::spawn(move || {
        let data = crate::view::mark(SIDE as usize, true)
            .into_iter()
            .flat_map(u32::to_be_bytes)
            .collect();
        let tray = Tray {
            proxy,
            icon: ksni::Icon {
                width: SIDE,
                height: SIDE,
                data,
            },
        };
        // At login the panel may come up after the launcher.
        if let Err(error) = tray.assume_sni_available(true).spawn() {
            tracing::debug!("no tray icon: {error}");
        }
    });
}

pub fn follow_theme(proxy: EventLoopProxy<Message>) {
    const KEY: (&str, &str) = ("org.freedesktop.appearance", "color-scheme");
    let report = move |scheme: OwnedValue| {
        // 1 asks for dark. GNOME's light style is 0, "no preference".
        let theme = if u32::try_from(scheme) == Ok(1) {
            egui::Theme::Dark
        } else {
            egui::Theme::Light
        };
        let _ = proxy.send_event(Message::SystemTheme(theme));
    };
    let follow = move || -> zbus::Result<()> {
        let bus = zbus::blocking::connection::Builder::session()?
            .method_timeout(std::time::Duration::from_secs(30))
            .build()?;
        let (name, path) = (
            "org.freedesktop.portal.Desktop",
            "/org/freedesktop/portal/desktop",
        );
        let portal =
            zbus::blocking::Proxy::new(&bus, name, path, "org.freedesktop.portal.Settings")?;
        let changes =
            portal.receive_signal_with_args("SettingChanged", &[(0, KEY.0), (1, KEY.1)])?;
        // Unlike `ReadOne`, this is in every version of the portal.
        let mut all: std::collections::HashMap<
            String,
            std::collections::HashMap<String, OwnedValue>,
        > = portal.call("ReadAll", &(vec![KEY.0],))?;
        all.get_mut(KEY.0)
            .and_then(|group| group.remove(KEY.1))
            .into_iter()
            .for_each(&report);
        for change in changes {
            report(
                change
                    .body()
                    .deserialize::<(String, String, OwnedValue)>()?
                    .2,
            );
        }
        Ok(())
    };
    std::thread::spawn(move || {
        follow().inspect_err(|error| tracing::debug!("no system theme: {error}"))
    });
}
