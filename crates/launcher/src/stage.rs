//! The launcher's windows: the bar, chat windows and the indicators.

use std::{collections::BTreeMap, time::Instant};

use deskhand_raster::Canvas;
use egui::{Vec2, vec2};
use winit::{
    dpi::{LogicalSize, PhysicalSize},
    event_loop::{ActiveEventLoop, EventLoopProxy},
    window::{Icon, WindowAttributes, WindowId, WindowLevel},
};

use crate::{
    Theme,
    app::{Error, Message},
    frame_cache::{FrameCache, Scene},
    model::{Model, Presence},
    platform::Desktop,
    protocol::PaneId,
    view::{self, Styler},
    window::Window,
};

const BAR: Role = Role::Pane(PaneId::BAR);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Pane(PaneId),
    /// Says that an agent or a flow is acting.
    Indicator,
    /// Says that the user is being watched.
    Recording,
}

pub struct Stage {
    windows: BTreeMap<Role, Window>,
    pub desktop: Desktop,
    pub system_theme: egui::Theme,
    styler: Styler,
    /// Keeps the bar's glyphs on desktops where its window is made anew each time.
    bar_state: Option<(egui::Context, Canvas)>,
    /// The clipboard of the window that was last closed after a copy.
    clipboard: Option<egui_winit::State>,
    frames: FrameCache,
    /// How far the user has dragged each panel from its place, in points.
    offsets: BTreeMap<Role, Vec2>,
    proxy: EventLoopProxy<Message>,
}

impl Stage {
    /// Makes the bar and paints it, so that a hotkey has only to show it.
    pub fn new(
        event_loop: &ActiveEventLoop,
        proxy: EventLoopProxy<Message>,
        model: &mut Model,
    ) -> Result<Self, Error> {
        let light = event_loop.system_theme() == Some(winit::window::Theme::Light);
        let mut stage = Self {
            windows: BTreeMap::new(),
            desktop: Desktop::new(event_loop, proxy.clone(), !model.is_only_indicator)?,
            system_theme: if light {
                egui::Theme::Light
            } else {
                egui::Theme::Dark
            },
            styler: Styler::new(),
            bar_state: None,
            clipboard: None,
            frames: FrameCache::default(),
            offsets: BTreeMap::new(),
            proxy,
        };
        if stage.desktop.hides_windows() {
            stage.make_panel(event_loop, BAR, "deskhand", view::BAR)?;
            for (role, title) in [
                (Role::Indicator, "deskhand is acting"),
                (Role::Recording, "deskhand is recording"),
            ] {
                stage.make_panel(event_loop, role, title, view::INDICATOR)?;
            }
            stage.place(BAR);
            stage.draw(model, BAR);
        }
        Ok(stage)
    }

    fn make_panel(
        &mut self,
        event_loop: &ActiveEventLoop,
        role: Role,
        title: &str,
        size: Vec2,
    ) -> Result<(), Error> {
        let attributes = WindowAttributes::default()
            .with_title(title)
            .with_inner_size(LogicalSize::new(size.x, size.y))
            .with_decorations(false)
            .with_resizable(false)
            .with_active(false)
            .with_window_level(WindowLevel::AlwaysOnTop);
        let (context, canvas) = self
            .bar_state
            .take()
            .unwrap_or_else(|| (self.styler.context(), Default::default()));
        let attributes = self.desktop.attributes(attributes, true);
        let window = Window::new(event_loop, attributes, context, canvas, self.proxy.clone())?;
        self.desktop.round_corners(&window.native, window.size);
        self.windows.insert(role, window);
        Ok(())
    }

    pub fn find(&mut self, id: WindowId) -> Option<(Role, &mut Window)> {
        self.windows
            .iter_mut()
            .find(|(_, window)| window.native.id() == id)
            .map(|(role, window)| (*role, window))
    }

    pub fn repaint_all(&mut self) {
        self.windows.values_mut().for_each(Window::repaint);
    }

    pub fn next_frame(&self) -> Option<Instant> {
        self.windows.values().filter_map(|window| window.due).min()
    }

    pub fn show_bar(
        &mut self,
        event_loop: &ActiveEventLoop,
        model: &mut Model,
    ) -> Result<(), Error> {
        if !self.desktop.hides_windows() {
            // This desktop gives the keyboard only to a new window.
            self.hide_bar();
            self.make_panel(event_loop, BAR, "deskhand", view::BAR)?;
        }
        if self.windows.get(&BAR).is_some_and(|bar| !bar.visible) {
            self.place(BAR);
            if !(self.desktop.hides_windows() && self.recall_frame(model)) {
                self.draw(model, BAR);
            }
            self.reveal(BAR);
        }
        self.focus_bar();
        Ok(())
    }

    /// Returns whether the bar had a frame ready for what it is to show.
    fn recall_frame(&mut self, model: &Model) -> bool {
        let theme = self.theme(model);
        let Some(bar) = self.windows.get_mut(&BAR) else {
            return false;
        };
        let found = self
            .frames
            .recall(Scene::of(model, theme, bar.scale()), bar);
        if found {
            let size = bar.frame_size();
            self.resize_bar(size);
        }
        found
    }

    /// Resizes the bar, and returns whether its size changed.
    fn resize_bar(&mut self, size: PhysicalSize<u32>) -> bool {
        let Some(bar) = self.windows.get_mut(&BAR).filter(|bar| bar.size != size) else {
            return false;
        };
        bar.size = size;
        self.desktop.resize_panel(&bar.native, size);
        true
    }

    fn reveal(&mut self, role: Role) {
        if let Some(window) = self.windows.get_mut(&role) {
            // On other desktops, presenting its first frame has already shown it.
            if self.desktop.hides_windows() {
                self.desktop.show_panel(&window.native);
                window.present();
                #[cfg(target_os = "linux")]
                self.desktop.flush(&window.native, window.size);
            }
            window.visible = true;
            window.repaint();
        }
    }

    /// Places a panel on the front app's monitor: the bar near the top, the indicators at the bottom.
    fn place(&mut self, role: Role) {
        let Some(window) = self.windows.get(&role) else {
            return;
        };
        let Some((screen, scale)) = self.desktop.monitor(&window.native) else {
            return;
        };
        let room = screen.size() / scale;
        let above_bottom = |gap: f32| (room - view::INDICATOR) * vec2(0.5, 1.0) - vec2(0.0, gap);
        let (home, size) = match role {
            Role::Pane(_) => {
                let free = (room - vec2(view::BAR.x, view::BAR_MAX_HEIGHT)).max(Vec2::ZERO);
                (free * vec2(0.5, 0.36), view::BAR)
            }
            Role::Indicator => (above_bottom(84.0), view::INDICATOR),
            Role::Recording => (above_bottom(36.0), view::INDICATOR),
        };
        let dragged = self.offsets.get(&role).copied().unwrap_or_default();
        let offset = (home + dragged).clamp(Vec2::ZERO, (room - size).max(Vec2::ZERO));
        self.desktop
            .move_panel(&window.native, (screen.min + offset * scale).round());
    }

    pub fn focus_bar(&mut self) {
        if let Some(bar) = self.windows.get(&BAR).filter(|bar| bar.visible) {
            self.desktop.focus_panel(&bar.native);
        }
    }

    /// Whether the pane has the keyboard. `None` where the desktop cannot be asked.
    pub fn has_focus(&self, id: PaneId) -> Option<bool> {
        self.desktop
            .has_focus(&self.windows.get(&Role::Pane(id))?.native)
    }

    pub fn hide_bar(&mut self) {
        if !self.desktop.hides_windows() {
            self.bar_state = self.close(BAR).or(self.bar_state.take());
        } else if let Some(bar) = self.windows.get_mut(&BAR).filter(|bar| bar.visible) {
            self.desktop.return_focus(&bar.native);
            self.desktop.hide_panel(&bar.native);
            bar.visible = false;
            bar.repaint();
        }
    }

    pub fn lend_keyboard(&mut self, model: &mut Model) {
        match self.windows.get(&BAR) {
            Some(bar) if self.desktop.hides_windows() => self.desktop.return_focus(&bar.native),
            _ => model.suspend_bar(),
        }
    }

    pub fn reclaim_keyboard(&mut self) {
        if self.desktop.still_in_front() {
            self.focus_bar();
        }
    }

    pub fn open_window(
        &mut self,
        event_loop: &ActiveEventLoop,
        model: &mut Model,
        id: PaneId,
    ) -> Result<(), Error> {
        let role = Role::Pane(id);
        if !self.windows.contains_key(&role) {
            let attributes = WindowAttributes::default()
                .with_inner_size(LogicalSize::new(view::WINDOW.x, view::WINDOW.y))
                .with_min_inner_size(LogicalSize::new(420.0, 360.0))
                .with_window_icon(icon());
            let attributes = self.desktop.attributes(attributes, false);
            let mut window = Window::new(
                event_loop,
                attributes,
                self.styler.context(),
                Default::default(),
                self.proxy.clone(),
            )?;
            window.visible = true;
            self.windows.insert(role, window);
            self.draw(model, role);
        }
        self.desktop.raise_window(&self.windows[&role].native);
        Ok(())
    }

    pub fn close_window(&mut self, id: PaneId) {
        self.close(Role::Pane(id));
    }

    fn close(&mut self, role: Role) -> Option<(egui::Context, Canvas)> {
        let remains = self.windows.remove(&role)?.close();
        if remains.clipboard.is_some() && !self.desktop.hides_windows() {
            self.clipboard = remains.clipboard;
        }
        Some(remains.drawing)
    }

    pub fn copy(&mut self, id: PaneId, text: String) {
        if let Some(window) = self.windows.get_mut(&Role::Pane(id)) {
            window.copy(text);
        }
    }

    pub fn flush_typing(&mut self, model: &mut Model, id: PaneId) {
        if self
            .windows
            .get(&Role::Pane(id))
            .is_some_and(Window::has_typing)
        {
            self.pass(model, Role::Pane(id));
        }
    }

    fn show_indicator(&mut self, model: &mut Model, role: Role, wanted: bool) {
        let Some(indicator) = self.windows.get_mut(&role) else {
            return;
        };
        if indicator.visible && !wanted {
            indicator.visible = false;
            indicator.repaint();
            self.desktop.hide_panel(&indicator.native);
        } else if !indicator.visible && wanted {
            self.place(role);
            self.draw(model, role);
            self.reveal(role);
        }
    }

    fn drag(&mut self, role: Role, distance: Vec2) {
        *self.offsets.entry(role).or_default() += distance;
        self.place(role);
    }

    pub fn draw_what_is_due(&mut self, model: &mut Model) {
        self.show_indicator(model, Role::Indicator, model.acting.is_some());
        self.show_indicator(model, Role::Recording, model.recording.watched.is_some());
        #[cfg(target_os = "linux")]
        self.desktop.notify(model);
        let now = Instant::now();
        // A hidden bar is kept painted, except while an answer is streaming in.
        let resting = model.presence == Presence::Hidden && !model.shown(PaneId::BAR).chat.busy();
        let mut due = Vec::new();
        for (role, window) in &mut self.windows {
            if window.due.take_if(|due| *due <= now).is_some()
                && (window.visible || window.readable || (*role == BAR && resting))
            {
                due.push(*role);
            }
        }
        due.into_iter().for_each(|role| self.draw(model, role));
    }

    fn draw(&mut self, model: &mut Model, role: Role) {
        if self.pass(model, role) {
            self.pass(model, role);
        }
        let theme = self.theme(model);
        if let Some(window) = self.windows.get_mut(&role) {
            if role == BAR {
                self.frames
                    .turn_to(Scene::of(model, theme, window.scale()), window);
            }
            window.paint();
        }
    }

    fn theme(&self, model: &Model) -> egui::Theme {
        match model.settings.theme {
            Theme::System => self.system_theme,
            Theme::Light => egui::Theme::Light,
            Theme::Dark => egui::Theme::Dark,
        }
    }

    /// Runs one pass of the view. Returns whether that changed the bar's size or the model, and so
    /// needs another.
    fn pass(&mut self, model: &mut Model, role: Role) -> bool {
        let theme = self.theme(model);
        let Some(window) = self.windows.get_mut(&role) else {
            return false;
        };
        window.context.set_theme(theme);
        let radius = self.desktop.corner_radius();
        let id = match role {
            Role::Pane(id) if model.panes.contains(id) => id,
            Role::Pane(_) => return false,
            Role::Indicator => {
                let (app, mut stop) = (
                    model.acting.as_ref().map_or("", |acting| &acting.app),
                    false,
                );
                window.pass(false, |ui| {
                    stop |= view::indicators::acting(ui, app, radius)
                });
                if stop {
                    model.stop_everything();
                }
                return false;
            }
            Role::Recording => {
                let flow = model.recording.watched.as_deref().unwrap_or_default();
                let (mut command, mut dragged) = (None, None);
                window.pass(false, |ui| {
                    let (chosen, distance) = view::indicators::recording(ui, flow, radius);
                    (command, dragged) = (command.take().or(chosen), dragged.or(distance));
                });
                if let Some(command) = command {
                    model.command_recording(command);
                }
                if let Some(distance) = dragged {
                    self.drag(role, distance);
                }
                return false;
            }
        };
        let mut output = view::Output::default();
        window.pass(role == BAR && model.presence != Presence::Unfocused, |ui| {
            view::pane(
                ui,
                model,
                id,
                if role == BAR { radius } else { 0 },
                &mut output,
            )
        });
        if role != BAR {
            window.set_title(format!("{} – deskhand", model.shown(id).chat.title()));
        }
        let size = output
            .height
            .map(|height| LogicalSize::new(view::BAR.x, height).to_physical(window.scale().into()));
        if let Some(distance) = output.dragged {
            if self.desktop.hides_windows() {
                self.drag(BAR, distance);
            } else {
                let _ = window.native.drag_window();
            }
        }
        let again = size.is_some_and(|size| self.resize_bar(size)) || !output.actions.is_empty();
        for action in output.actions {
            if model.panes.contains(id) {
                model.act(id, action);
                self.repaint_all();
            }
        }
        again
    }
}

fn icon() -> Option<Icon> {
    const SIDE: u32 = 64;
    let pixels = view::mark(SIDE as usize, true)
        .into_iter()
        .flat_map(|pixel| {
            let [alpha, red, green, blue] = pixel.to_be_bytes();
            egui::Color32::from_rgba_premultiplied(red, green, blue, alpha).to_srgba_unmultiplied()
        });
    Icon::from_rgba(pixels.collect(), SIDE, SIDE).ok()
}
