//! X11 and Wayland. A Wayland client can neither place, hide nor focus a window, nor bind a key, so
//! there the bar is a new window each time and most of these methods have nothing to do.

mod front;
mod hotkeys;
mod notification;
mod session;
mod x11;

use std::path::Path;

use egui::{Pos2, Rect};
use winit::dpi::{PhysicalPosition, PhysicalSize};
use winit::event_loop::{ActiveEventLoop, EventLoopBuilder, EventLoopProxy};
use winit::platform::x11::{ActiveEventLoopExtX11, WindowAttributesExtX11, WindowType};
use winit::window::{Window, WindowAttributes};

use crate::app::{Error, Message};
use crate::model::Model;
use crate::{Chord, Front, Hotkey, HotkeyProblem};
use notification::{Kind, Notification, Text};

pub fn prepare(_: &mut EventLoopBuilder<Message>) {}

/// Says why no indicator could be shown, if that is so. It may block for some seconds.
pub fn check_indicator() -> Result<(), String> {
    // winit chooses Wayland by the same variables.
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    if !is_set("WAYLAND_DISPLAY") && !is_set("WAYLAND_SOCKET") {
        return Ok(());
    }
    notification::check_server().map_err(|error| {
        format!(
            "on Wayland that is a notification, which nothing here shows ({error}). Start a \
             notification server, such as mako"
        )
    })
}

pub struct Desktop {
    x11: Option<(x11::Screen, hotkeys::Hotkeys)>,
    /// For acting and for recording.
    notifications: Option<[Notification; 2]>,
}

impl Desktop {
    /// Connects to the desktop, puts up the tray icon, and starts to follow the system's theme.
    pub fn new(
        event_loop: &ActiveEventLoop,
        proxy: EventLoopProxy<Message>,
        with_tray: bool,
    ) -> Result<Self, Error> {
        if with_tray {
            session::show_tray(proxy.clone());
        }
        session::follow_theme(proxy.clone());
        let notifications = (!event_loop.is_x11()).then(|| {
            [Kind::Acting, Kind::Recording].map(|it| Notification::new(it, proxy.clone()))
        });
        let connect = || {
            let server = x11::Server::connect()?;
            let front = front::Watch::start(server.clone())?;
            let hotkeys = hotkeys::Hotkeys::start(server.clone(), front.clone(), proxy)?;
            x11::Fallible::Ok((x11::Screen::new(server, front), hotkeys))
        };
        let x11 = event_loop.is_x11().then(connect).transpose();
        Ok(Self {
            notifications,
            x11: x11.map_err(|error| Error::NoDesktop(error.to_string()))?,
        })
    }

    /// Makes an X11 request. It fails only if its window or the server has gone, and winit reports both.
    fn on_x11<T>(
        &mut self,
        request: impl FnOnce(&mut x11::Screen) -> x11::Fallible<T>,
    ) -> Option<T> {
        request(&mut self.x11.as_mut()?.0)
            .inspect_err(|error| tracing::debug!("X11: {error}"))
            .ok()
    }

    /// Whether a window can be made ahead, and shown and hidden at will.
    pub fn hides_windows(&self) -> bool {
        self.x11.is_some()
    }

    pub fn corner_radius(&self) -> u8 {
        if self.x11.is_some() {
            super::CORNER_RADIUS
        } else {
            0
        }
    }

    /// Replaces all hotkeys, and returns those that were refused; none if it cannot bind any.
    pub fn bind(&mut self, chords: &[(Hotkey, Chord)]) -> Option<Vec<HotkeyProblem>> {
        Some(self.x11.as_ref()?.1.bind(chords))
    }

    /// Shows the indicators as notifications, where a new window would take the keyboard from the app.
    pub fn notify(&mut self, model: &Model) {
        let Some([acting, recording]) = &mut self.notifications else {
            return;
        };
        acting.set(model.acting.as_ref().map(|acting| Text {
            summary: format!("Acting in {}", acting.app),
            body: String::new(),
        }));
        recording.set(model.recording.watched.as_ref().map(|flow| Text {
            summary: format!("Recording {flow}"),
            body: model.recording.limits.clone().unwrap_or_default(),
        }));
    }

    /// Lets the keys through that were typed since the hotkey.
    pub fn hotkey_handled(&mut self) {
        if let Some((_, hotkeys)) = &self.x11 {
            hotkeys.thaw();
        }
    }

    /// Notes the app in front, unless that is the launcher.
    pub fn note_front_app(&mut self) -> Option<Front> {
        self.x11.as_mut()?.0.note_front_app()
    }

    /// Returns the monitor of the app that was last noted, and its scale factor.
    pub fn monitor(&self, window: &Window) -> Option<(Rect, f32)> {
        let screen = &self.x11.as_ref()?.0;
        let monitors = window.available_monitors().map(|monitor| {
            let (corner, size) = (
                monitor.position().cast::<f32>(),
                monitor.size().cast::<f32>(),
            );
            let area = Rect::from_min_size(
                Pos2::new(corner.x, corner.y),
                egui::vec2(size.width, size.height),
            );
            (area, monitor.scale_factor() as f32)
        });
        let monitors: Vec<_> = monitors.collect();
        if let [only] = monitors[..] {
            return Some(only);
        }
        let centre = screen.front_centre().unwrap_or_default();
        monitors.into_iter().min_by(|(a, _), (b, _)| {
            a.distance_to_pos(centre)
                .total_cmp(&b.distance_to_pos(centre))
        })
    }

    pub fn attributes(&self, attributes: WindowAttributes, panel: bool) -> WindowAttributes {
        // One name serves as X11's class and as Wayland's app id.
        let attributes = attributes.with_name("deskhand", "deskhand");
        if panel && self.x11.is_some() {
            // With no window manager in between, showing and focusing take no round trip to one.
            attributes
                .with_override_redirect(true)
                // Otherwise winit reads and writes its size hints at every change of size.
                .with_resizable(true)
                .with_transparent(true)
                .with_x11_window_type(vec![WindowType::Utility])
        } else {
            attributes
        }
    }

    /// Gives a panel its round corners.
    pub fn round_corners(&mut self, window: &Window, size: PhysicalSize<u32>) {
        let radius = f64::from(super::CORNER_RADIUS) * window.scale_factor();
        self.on_x11(|screen| screen.round_corners(id(window), size, radius));
    }

    pub fn resize_panel(&mut self, window: &Window, size: PhysicalSize<u32>) {
        if self.x11.is_none() {
            window.set_min_inner_size(Some(size));
            window.set_max_inner_size(Some(size));
        }
        let _ = window.request_inner_size(size);
        self.round_corners(window, size);
    }

    pub fn move_panel(&mut self, window: &Window, corner: Pos2) {
        self.on_x11(|screen| {
            screen.move_to(
                id(window),
                PhysicalPosition::new(corner.x as i32, corner.y as i32),
            )
        });
    }

    /// Shows it without giving it the keyboard.
    pub fn show_panel(&mut self, window: &Window) {
        window.set_visible(true);
    }

    /// Sends a frame that was presented now, and not at the event loop's next turn. winit has no
    /// call for that alone, so this asks for the size that the panel has.
    pub fn flush(&self, window: &Window, size: PhysicalSize<u32>) {
        let _ = window.request_inner_size(size);
    }

    pub fn hide_panel(&mut self, window: &Window) {
        window.set_visible(false);
        // Wait for the server, or a later request to show it, on the other connection, could come first.
        let _ = window.inner_size();
    }

    pub fn focus_panel(&mut self, window: &Window) {
        self.on_x11(|screen| screen.take_focus(id(window)));
    }

    /// If the panel has the keyboard, gives it back to whoever had it before.
    pub fn return_focus(&mut self, window: &Window) {
        self.on_x11(|screen| screen.return_focus(id(window)));
    }

    /// Whether the app that was last noted is still the one in front.
    pub fn still_in_front(&mut self) -> bool {
        self.on_x11(|screen| screen.still_in_front())
            .unwrap_or(false)
    }

    /// Whether the window has the keyboard. `None` where only its own events can tell.
    pub fn has_focus(&self, window: &Window) -> Option<bool> {
        Some(self.x11.as_ref()?.0.focus().ok()? == id(window))
    }

    pub fn raise_window(&mut self, window: &Window) {
        window.set_visible(true);
        window.set_minimized(false);
        window.focus_window();
    }
}

fn id(window: &Window) -> u32 {
    u64::from(window.id()) as u32
}

/// Loads an app's icon as straight RGBA, `side` pixels square.
pub fn app_icon(path: &Path, side: u32) -> Option<Vec<u8>> {
    use resvg::{tiny_skia, usvg};
    let bytes = std::fs::read(path).ok()?;
    if path.extension().is_none_or(|extension| extension != "svg") {
        return super::decode_png(&bytes, side);
    }
    let tree = usvg::Tree::from_data(
        &bytes,
        &usvg::Options::default(),
        &usvg::Resolvers::default(),
    )
    .ok()?;
    let scale = side as f32 / tree.size().width().max(tree.size().height());
    let mut pixmap = tiny_skia::Pixmap::new(side, side)?;
    resvg::render(
        &tree,
        tiny_skia::Transform::from_scale(scale, scale),
        &mut pixmap.as_mut(),
    );
    Some(pixmap.take_demultiplied())
}
