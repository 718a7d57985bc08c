//! One native window with its egui context and its pixels.

use std::{
    num::NonZeroU32,
    rc::Rc,
    time::{Duration, Instant},
};

use deskhand_raster::{Canvas, Frame};
use egui::{
    Context, OutputCommand, Ui, Vec2, ViewportId,
    accesskit::{Role, TreeUpdate},
    epaint::ClippedShape,
};
use winit::{
    dpi::PhysicalSize,
    event::WindowEvent,
    event_loop::{ActiveEventLoop, EventLoopProxy},
    window::{Window as Native, WindowAttributes},
};

use crate::{
    app::{Error, Message},
    ime::ImeCaret,
};

/// The least time between two frames that the view asks for.
const FRAME: Duration = Duration::from_millis(12);
/// An animation waits this many times as long as its last pass took, which spares a slow machine.
const ANIMATION_REST: u32 = 10;

pub struct Window {
    // These two borrow from the native window, so they are dropped before it.
    input: egui_winit::State,
    surface: softbuffer::Surface<Rc<Native>, Rc<Native>>,
    pub native: Rc<Native>,
    pub context: Context,
    /// When the next frame is wanted.
    pub due: Option<Instant>,
    pub visible: bool,
    /// Its accessibility tree has content. The next pass empties that if the window is hidden.
    pub readable: bool,
    pub size: PhysicalSize<u32>,
    canvas: Canvas,
    title: String,
    shapes: Option<Vec<ClippedShape>>,
    /// The canvas has pixels that have not been presented yet.
    stale: bool,
    has_copied: bool,
    ime_caret: ImeCaret,
}

/// The parts of a closed window that are still of use.
pub struct Remains {
    /// What another window needs to carry on where this one stopped.
    pub drawing: (Context, Canvas),
    /// On Wayland, what was copied in the window is on the clipboard for as long as this lives.
    pub clipboard: Option<egui_winit::State>,
}

impl Window {
    /// Makes a window. It starts hidden, on desktops that can hide one.
    pub fn new(
        event_loop: &ActiveEventLoop,
        attributes: WindowAttributes,
        context: Context,
        canvas: Canvas,
        proxy: EventLoopProxy<Message>,
    ) -> Result<Self, Error> {
        let failed = |error: &dyn std::error::Error| Error::Window(error.to_string());
        let title = attributes.title.clone();
        let native = Rc::new(
            event_loop
                .create_window(attributes.with_visible(false))
                .map_err(|error| failed(&error))?,
        );
        let display = softbuffer::Context::new(native.clone()).map_err(|error| failed(&error))?;
        let surface =
            softbuffer::Surface::new(&display, native.clone()).map_err(|error| failed(&error))?;
        let scale = Some(native.scale_factor() as f32);
        let mut input = egui_winit::State::new(
            context.clone(),
            ViewportId::ROOT,
            &native,
            scale,
            None,
            None,
        );
        input.init_accesskit(event_loop, &native, proxy.clone());
        let ui_thread = std::thread::current().id();
        context.set_request_repaint_callback(move |_| {
            // A repaint that a pass asks for is in that pass's output.
            if std::thread::current().id() != ui_thread {
                let _ = proxy.send_event(Message::Repaint);
            }
        });
        Ok(Self {
            size: native.inner_size(),
            input,
            surface,
            native,
            context,
            due: Some(Instant::now()),
            visible: false,
            readable: false,
            canvas,
            title,
            shapes: None,
            stale: true,
            has_copied: false,
            ime_caret: ImeCaret::default(),
        })
    }

    pub fn close(mut self) -> Remains {
        self.input.accesskit = None;
        Remains {
            drawing: (self.context, self.canvas),
            clipboard: self.has_copied.then_some(self.input),
        }
    }

    pub fn set_title(&mut self, title: String) {
        if title != self.title {
            self.native.set_title(&title.replace(char::is_control, " "));
            self.title = title;
        }
    }

    pub fn repaint(&mut self) {
        self.due = Some(Instant::now());
    }

    pub fn feed(&mut self, event: &WindowEvent) {
        if matches!(
            event,
            WindowEvent::Resized(_) | WindowEvent::ScaleFactorChanged { .. }
        ) {
            // The event may report an outdated size.
            self.size = self.native.inner_size();
        }
        // The pointer runs ahead of a window that it drags, and egui would take that for letting go.
        if matches!(event, WindowEvent::CursorLeft { .. }) && self.context.egui_is_using_pointer() {
            return;
        }
        self.ime_caret.observe(event);
        if self.input.on_window_event(&self.native, event).repaint {
            self.repaint();
        }
    }

    pub fn feed_accessibility(&mut self, event: egui_winit::accesskit_winit::WindowEvent) {
        use egui_winit::accesskit_winit::WindowEvent::*;
        match event {
            InitialTreeRequested => self.context.enable_accesskit(),
            ActionRequested(request) => self.input.on_accesskit_action_request(request),
            AccessibilityDeactivated => self.context.disable_accesskit(),
        }
        self.repaint();
    }

    /// Whether egui has yet to see some typing.
    pub fn has_typing(&self) -> bool {
        use egui::Event::{Cut, Ime, Key, Paste, Text};
        let typed = |event: &egui::Event| {
            matches!(
                event,
                Text(_) | Paste(_) | Cut | Ime(_) | Key { pressed: true, .. }
            )
        };
        self.input.egui_input().events.iter().any(typed)
    }

    pub fn copy(&mut self, text: String) {
        self.has_copied = true;
        self.input.set_clipboard_text(text);
    }

    pub fn scale(&self) -> f32 {
        self.native.scale_factor() as f32
    }

    /// Runs the view over the input so far. Paints nothing. With `caret`, the window is drawn as if
    /// it had the keyboard, which the window system may be yet to confirm.
    pub fn pass(&mut self, caret: bool, view: impl FnMut(&mut Ui)) {
        let mut input = self.input.take_egui_input(&self.native);
        let size = Vec2::new(self.size.width as f32, self.size.height as f32) / self.scale();
        input.screen_rect = Some(egui::Rect::from_min_size(egui::Pos2::ZERO, size));
        input.focused |= caret;
        let started = Instant::now();
        let mut output = self.context.run_ui(input, view);
        if let Some(update) = &mut output.platform_output.accesskit_update {
            self.mend_tree(update);
        }
        if let Some(ime) = &mut output.platform_output.ime {
            ime.cursor_rect = self.ime_caret.place(ime.cursor_rect);
        }
        self.readable = self.visible;
        let copies = |command| matches!(command, &OutputCommand::CopyText(_));
        self.has_copied |= output.platform_output.commands.iter().any(copies);
        self.input
            .handle_platform_output(&self.native, output.platform_output);
        self.canvas.update_textures(output.textures_delta);
        self.shapes = Some(output.shapes);
        let delay = output
            .viewport_output
            .get(&ViewportId::ROOT)
            .map(|viewport| viewport.repaint_delay);
        let delay = delay.filter(|_| self.visible).map(|delay| match delay {
            Duration::ZERO => FRAME,
            _ => delay.max(FRAME).max(started.elapsed() * ANIMATION_REST),
        });
        self.due = delay.and_then(|delay| Instant::now().checked_add(delay));
    }

    /// Names the window, which egui does not, and empties it while it is hidden.
    fn mend_tree(&self, update: &mut TreeUpdate) {
        let root = update
            .nodes
            .iter_mut()
            .find(|(_, node)| node.role() == Role::Window);
        let Some((id, root)) = root else { return };
        root.set_label(&*self.title);
        if !self.visible {
            root.clear_children();
            update.focus = *id;
            update.nodes.retain(|(id, _)| *id == update.focus);
        }
    }

    /// Exchanges the window's frame for another.
    pub fn swap_frame(&mut self, other: &mut Frame) {
        std::mem::swap(&mut self.canvas.frame, other);
        self.stale = true;
    }

    pub fn frame_size(&self) -> PhysicalSize<u32> {
        self.canvas.frame.size.map(|side| side as u32).into()
    }

    /// Paints the last pass. A hidden window is given the pixels too, and so is quicker to show.
    pub fn paint(&mut self) {
        let size = [self.size.width as usize, self.size.height as usize];
        if let Some(shapes) = self.shapes.take() {
            self.stale |= self.canvas.paint(&self.context, shapes, size);
        }
        if self.stale {
            self.present();
        }
    }

    /// Hands the frame to the window system, unless it is of a size that the window no longer has.
    pub fn present(&mut self) {
        let frame = &self.canvas.frame;
        let size = [self.size.width, self.size.height];
        let [Some(width), Some(height)] = size.map(NonZeroU32::new) else {
            return;
        };
        if frame.size != size.map(|side| side as usize) {
            return;
        }
        let shown = self.surface.resize(width, height).and_then(|()| {
            let mut buffer = self.surface.buffer_mut()?;
            // A buffer of age 1 still holds the last frame that was presented.
            if self.stale || buffer.age() != 1 {
                buffer.copy_from_slice(&frame.pixels);
            }
            buffer.present()
        });
        self.stale = shown
            .inspect_err(|error| tracing::warn!("cannot show a frame: {error}"))
            .is_err();
    }
}
