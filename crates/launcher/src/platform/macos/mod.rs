//! macOS. The launcher is an accessory app: it has no Dock icon, becomes active while the bar has
//! the keyboard, and then activates the app that was in front again.

mod appkit;

use std::sync::Arc;
use std::time::Instant;

use egui::{Pos2, Rect};
use global_hotkey::hotkey::HotKey;
use global_hotkey::{GlobalHotKeyEvent, GlobalHotKeyManager, HotKeyState};
use parking_lot::Mutex;
use tray_icon::menu::{Menu, MenuEvent, MenuItem, PredefinedMenuItem};
use tray_icon::{TrayIcon, TrayIconBuilder};
use winit::dpi::{LogicalPosition, PhysicalSize};
use winit::event_loop::{ActiveEventLoop, EventLoopBuilder, EventLoopProxy};
use winit::platform::macos::{
    ActivationPolicy, EventLoopBuilderExtMacOS, WindowAttributesExtMacOS,
};
use winit::window::{Window, WindowAttributes};

pub use appkit::app_icon;

use super::{CORNER_RADIUS, TRAY_MENU};
use crate::app::{Error, Message};
use crate::{Chord, Event, Front, Hotkey, HotkeyProblem};

pub fn prepare(builder: &mut EventLoopBuilder<Message>) {
    builder
        .with_activation_policy(ActivationPolicy::Accessory)
        .with_activate_ignoring_other_apps(false)
        .with_default_menu(false);
}

/// A panel can always be shown.
pub fn check_indicator() -> Result<(), String> {
    Ok(())
}

pub struct Desktop {
    /// Carbon's hotkeys, which need no permission.
    manager: GlobalHotKeyManager,
    bound: Arc<Mutex<Vec<(Hotkey, HotKey)>>>,
    _tray: Option<TrayIcon>,
    front_pid: Option<u32>,
    /// The app that was active before the bar.
    previous_focus: Option<u32>,
}

impl Desktop {
    pub fn new(
        _: &ActiveEventLoop,
        proxy: EventLoopProxy<Message>,
        with_tray: bool,
    ) -> Result<Self, Error> {
        let manager =
            GlobalHotKeyManager::new().map_err(|error| Error::NoDesktop(error.to_string()))?;
        let bound = Arc::<Mutex<Vec<(Hotkey, HotKey)>>>::default();
        let (known, sender) = (bound.clone(), proxy.clone());
        GlobalHotKeyEvent::set_event_handler(Some(move |event: GlobalHotKeyEvent| {
            let known = known.lock();
            if let Some(&(hotkey, _)) = known.iter().find(|(_, key)| key.id() == event.id) {
                let _ = sender.send_event(match event.state {
                    HotKeyState::Pressed => Message::Hotkey(hotkey, Instant::now()),
                    HotKeyState::Released => Message::Event(Event::Released { hotkey }),
                });
            }
        }));
        let tray = with_tray.then(|| tray(proxy)).and_then(|made| {
            made.inspect_err(|error| tracing::warn!("no menu bar icon: {error}"))
                .ok()
        });
        Ok(Self {
            manager,
            bound,
            _tray: tray,
            front_pid: None,
            previous_focus: None,
        })
    }

    pub fn hides_windows(&self) -> bool {
        true
    }

    pub fn corner_radius(&self) -> u8 {
        CORNER_RADIUS
    }

    pub fn bind(&mut self, chords: &[(Hotkey, Chord)]) -> Option<Vec<HotkeyProblem>> {
        let mut bound = self.bound.lock();
        for (_, key) in bound.drain(..) {
            let _ = self.manager.unregister(key);
        }
        let mut problems = Vec::new();
        for (hotkey, chord) in chords {
            match chord.to_string().parse::<HotKey>() {
                Ok(key) if self.manager.register(key).is_ok() => bound.push((*hotkey, key)),
                Ok(_) => problems.push(super::taken(*hotkey, chord)),
                Err(_) => {
                    let cause = format!("macOS cannot bind {}", chord.label());
                    problems.push(HotkeyProblem {
                        hotkey: *hotkey,
                        cause,
                    });
                }
            }
        }
        Some(problems)
    }

    pub fn hotkey_handled(&mut self) {}

    pub fn note_front_app(&mut self) -> Option<Front> {
        let front = appkit::front()?;
        self.front_pid = Some(front.pid);
        Some(front)
    }

    pub fn monitor(&self, _: &Window) -> Option<(Rect, f32)> {
        Some((appkit::active_screen()?, 1.0))
    }

    pub fn attributes(&self, attributes: WindowAttributes, panel: bool) -> WindowAttributes {
        attributes
            .with_transparent(panel)
            .with_accepts_first_mouse(true)
    }

    pub fn round_corners(&mut self, window: &Window, _: PhysicalSize<u32>) {
        appkit::float(window, CORNER_RADIUS.into());
    }

    pub fn resize_panel(&mut self, window: &Window, size: PhysicalSize<u32>) {
        // AppKit measures from the bottom, and it is the top that must stay.
        let corner = window.outer_position();
        let _ = window.request_inner_size(size);
        if let Ok(corner) = corner {
            window.set_outer_position(corner);
        }
        appkit::refresh_shadow(window);
    }

    pub fn move_panel(&mut self, window: &Window, corner: Pos2) {
        window.set_outer_position(LogicalPosition::new(corner.x, corner.y));
    }

    pub fn show_panel(&mut self, window: &Window) {
        appkit::order_front(window);
    }

    pub fn hide_panel(&mut self, window: &Window) {
        window.set_visible(false);
    }

    pub fn focus_panel(&mut self, window: &Window) {
        if !window.has_focus() {
            self.previous_focus = appkit::front().map(|front| front.pid);
        }
        window.focus_window();
    }

    pub fn return_focus(&mut self, _: &Window) {
        if let (None, Some(pid)) = (appkit::front(), self.previous_focus) {
            appkit::activate(pid);
        }
    }

    pub fn still_in_front(&mut self) -> bool {
        appkit::front().map(|front| front.pid) == self.front_pid
    }

    pub fn has_focus(&self, window: &Window) -> Option<bool> {
        Some(window.has_focus())
    }

    pub fn raise_window(&mut self, window: &Window) {
        window.set_visible(true);
        window.set_minimized(false);
        window.focus_window();
    }
}

fn tray(proxy: EventLoopProxy<Message>) -> Result<TrayIcon, Box<dyn std::error::Error>> {
    const SIDE: u32 = 36;
    let menu = Menu::new();
    for (index, group) in TRAY_MENU.iter().enumerate() {
        if index > 0 {
            menu.append(&PredefinedMenuItem::separator())?;
        }
        for (label, _) in *group {
            menu.append(&MenuItem::with_id(*label, label, true, None))?;
        }
    }
    MenuEvent::set_event_handler(Some(Arc::new(move |event: MenuEvent| {
        if let Some((_, command)) = TRAY_MENU
            .into_iter()
            .flatten()
            .find(|(label, _)| event.id == *label)
        {
            let _ = proxy.send_event(Message::Tray(*command));
        }
    })));
    // A template image is only its alpha; the system colours it.
    let pixels = crate::view::mark(SIDE as usize, false)
        .into_iter()
        .flat_map(|pixel| [0, 0, 0, (pixel >> 24) as u8]);
    let icon = tray_icon::Icon::from_rgba(pixels.collect(), SIDE, SIDE)?;
    Ok(TrayIconBuilder::new()
        .with_menu(Box::new(menu))
        .with_icon_templated(icon)
        .with_tooltip("deskhand")
        .build()?)
}
