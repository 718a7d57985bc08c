//! The event loop: it feeds the model, and carries out the model's effects.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use egui_winit::accesskit_winit;
use winit::application::ApplicationHandler;
use winit::event::{KeyEvent, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop, EventLoopProxy};
use winit::keyboard::{ModifiersState, PhysicalKey};
use winit::window::WindowId;

use crate::model::{Action, Effect, Model, Page, Presence};
use crate::platform::{self, Desktop, TrayCommand};
use crate::protocol::{Event, PaneId, Request};
use crate::stage::{Role, Stage};
use crate::{Hotkey, keys};

/// A compositor takes the focus and gives it back whenever a keyboard is added, even a virtual one.
const FOCUS_GRACE: Duration = Duration::from_millis(100);

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("The launcher needs a desktop, and cannot reach one: {0}")]
    NoDesktop(String),
    #[error("The launcher cannot make its window: {0}")]
    Window(String),
}

#[derive(Debug)]
pub(crate) enum Message {
    Event(Event),
    /// One of the hotkeys that the platform bound went down at this time.
    Hotkey(Hotkey, Instant),
    /// Another key was pressed while a hotkey was held, so its release will not be seen.
    #[cfg(target_os = "linux")]
    HoldInterrupted,
    #[cfg(target_os = "linux")]
    SystemTheme(egui::Theme),
    Tray(TrayCommand),
    Repaint,
    Accessibility(accesskit_winit::Event),
}

impl From<accesskit_winit::Event> for Message {
    fn from(event: accesskit_winit::Event) -> Self {
        Self::Accessibility(event)
    }
}

/// Sends events to the launcher from any thread.
#[derive(Clone)]
pub struct Handle(EventLoopProxy<Message>);

impl Handle {
    /// Does nothing once the launcher has quit.
    pub fn send(&self, event: Event) {
        let _ = self.0.send_event(Message::Event(event));
    }
}

/// Runs the launcher on this thread, which must be the main one, until it quits. `connect` gets a
/// handle for sending events, and returns the function that carries out requests, which must not block.
pub fn run<F: FnMut(Request)>(
    model: Model,
    connect: impl FnOnce(Handle) -> F,
) -> Result<(), Error> {
    let no_desktop = |error: winit::error::EventLoopError| {
        // winit starts its messages with a place in its own source.
        Error::NoDesktop(
            error
                .to_string()
                .rsplit(": ")
                .next()
                .unwrap_or_default()
                .into(),
        )
    };
    let mut builder = EventLoop::with_user_event();
    platform::prepare(&mut builder);
    let event_loop = builder.build().map_err(no_desktop)?;
    event_loop.listen_device_events(winit::event_loop::DeviceEvents::Never);
    let proxy = event_loop.create_proxy();
    let mut app = App {
        requests: connect(Handle(proxy.clone())),
        model,
        proxy,
        stage: None,
        modifiers: ModifiersState::empty(),
        held_from_before: HashSet::new(),
        leaving: None,
        failure: None,
    };
    event_loop.run_app(&mut app).map_err(no_desktop)?;
    app.failure.map_or(Ok(()), Err)
}

struct App<F> {
    requests: F,
    model: Model,
    proxy: EventLoopProxy<Message>,
    stage: Option<Stage>,
    modifiers: ModifiersState,
    /// Keys that were down when a window got the keyboard: their repeats are not typing.
    held_from_before: HashSet<PhysicalKey>,
    /// A window that has lost the keyboard, and the time by which it must have it back.
    leaving: Option<(WindowId, Instant)>,
    failure: Option<Error>,
}

impl<F: FnMut(Request)> App<F> {
    fn run_effects(&mut self, event_loop: &ActiveEventLoop) {
        let Some(stage) = &mut self.stage else { return };
        loop {
            let effects = self.model.take_effects();
            if effects.is_empty() {
                return;
            }
            stage.repaint_all();
            let mut requests = Vec::new();
            for effect in effects {
                let mut done = Ok(());
                match effect {
                    Effect::Request(request) => requests.push(request),
                    Effect::ShowBar => done = stage.show_bar(event_loop, &mut self.model),
                    Effect::HideBar => stage.hide_bar(),
                    Effect::LendKeyboard => stage.lend_keyboard(&mut self.model),
                    Effect::ReclaimKeyboard => stage.reclaim_keyboard(),
                    Effect::OpenWindow(id) => {
                        done = stage.open_window(event_loop, &mut self.model, id)
                    }
                    Effect::CloseWindow(id) => stage.close_window(id),
                    Effect::Copy(id, text) => stage.copy(id, text),
                    Effect::Bind => requests.extend(bind(&mut stage.desktop, &mut self.model)),
                    Effect::Quit => event_loop.exit(),
                }
                if let Err(error) = done {
                    self.failure = Some(error);
                    event_loop.exit();
                }
            }
            // Requests come last: the user is waiting for the windows, and a request may need the keyboard.
            requests.into_iter().for_each(&mut self.requests);
        }
    }

    /// Returns whether the key was used.
    fn key(&mut self, id: PaneId, event: &KeyEvent, synthetic: bool) -> bool {
        let Some(stage) = &mut self.stage else {
            return false;
        };
        if !event.state.is_pressed() {
            self.held_from_before.remove(&event.physical_key);
            return false;
        }
        if synthetic {
            self.held_from_before.insert(event.physical_key);
        }
        if synthetic || (event.repeat && self.held_from_before.contains(&event.physical_key)) {
            return true;
        }
        let Some(chord) = keys::chord(event, self.modifiers) else {
            return false;
        };
        if chord.can_be_global() || chord.key.chars().count() > 1 {
            // Enter must act on all that was typed before it, however fast that came.
            stage.flush_typing(&mut self.model, id);
        }
        stage.repaint_all();
        self.model.panes.contains(id) && self.model.key(id, &chord)
    }

    fn focus_lost(&mut self, window: WindowId) {
        let Some(stage) = &mut self.stage else { return };
        if let Some((Role::Pane(id), _)) = stage.find(window) {
            stage.flush_typing(&mut self.model, id);
            self.model.focus_lost(id);
        }
    }

    fn tray(&mut self, command: TrayCommand) {
        let Some(stage) = &mut self.stage else { return };
        let front = stage.desktop.note_front_app();
        let page = match command {
            TrayCommand::Hotkey(hotkey) => {
                self.model.event(Event::Pressed { hotkey, front });
                return self.model.event(Event::Released { hotkey });
            }
            TrayCommand::Stop => return self.model.stop_everything(),
            #[cfg(target_os = "linux")]
            TrayCommand::SaveRecording => {
                return self.model.command_recording(crate::RecordingCommand::Save);
            }
            #[cfg(target_os = "linux")]
            TrayCommand::CancelRecording => {
                return self
                    .model
                    .command_recording(crate::RecordingCommand::Cancel);
            }
            TrayCommand::Quit => return self.model.event(Event::Quit),
            TrayCommand::History => Page::History,
            TrayCommand::Settings => Page::Settings,
        };
        self.model.show_bar(front);
        if self.model.panes[PaneId::BAR].page != page {
            self.model.act(PaneId::BAR, Action::Go(page));
        }
    }
}

/// Binds the hotkeys. Where only the controller can do that, it returns the request for it.
fn bind(desktop: &mut Desktop, model: &mut Model) -> Option<Request> {
    let (mut chords, mut problems) = model.settings.hotkeys.check();
    if model.panes.is_recording() || model.is_only_indicator {
        chords.clear();
    }
    let refused = desktop.bind(&chords);
    let request =
        (refused.is_none() && !model.panes.is_recording()).then_some(Request::Bind(chords));
    problems.extend(refused.unwrap_or_default());
    model.bound(problems);
    request
}

impl<F: FnMut(Request)> ApplicationHandler<Message> for App<F> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.stage.is_none() {
            match Stage::new(event_loop, self.proxy.clone(), &mut self.model) {
                Ok(stage) => self.stage = Some(stage),
                Err(error) => {
                    self.failure = Some(error);
                    event_loop.exit();
                }
            }
        }
        self.run_effects(event_loop);
    }

    fn user_event(&mut self, event_loop: &ActiveEventLoop, message: Message) {
        let Some(stage) = &mut self.stage else { return };
        match message {
            Message::Hotkey(hotkey, since) => {
                stage.flush_typing(&mut self.model, PaneId::BAR);
                self.model.event(Event::Pressed {
                    hotkey,
                    front: stage.desktop.note_front_app(),
                });
                self.run_effects(event_loop);
                if let Some(stage) = &mut self.stage {
                    stage.repaint_all();
                    stage.desktop.hotkey_handled();
                }
                tracing::debug!("hotkey handled in {} µs", since.elapsed().as_micros());
                return;
            }
            Message::Event(Event::Pressed { hotkey, front }) => {
                self.model.bound_by_user = !stage.desktop.hides_windows();
                self.model.event(Event::Pressed {
                    hotkey,
                    front: stage.desktop.note_front_app().or(front),
                });
            }
            Message::Event(Event::Show) => self.model.show_bar(stage.desktop.note_front_app()),
            Message::Event(event) => self.model.event(event),
            #[cfg(target_os = "linux")]
            Message::HoldInterrupted => self.model.hold_interrupted(),
            #[cfg(target_os = "linux")]
            Message::SystemTheme(theme) => stage.system_theme = theme,
            Message::Tray(command) => self.tray(command),
            Message::Repaint => {}
            Message::Accessibility(event) => {
                if let Some((_, window)) = stage.find(event.window_id) {
                    window.feed_accessibility(event.window_event);
                }
            }
        }
        self.stage.iter_mut().for_each(Stage::repaint_all);
        self.run_effects(event_loop);
    }

    fn window_event(
        &mut self,
        event_loop: &ActiveEventLoop,
        window_id: WindowId,
        event: WindowEvent,
    ) {
        let Some(stage) = &mut self.stage else { return };
        let Some((role, window)) = stage.find(window_id) else {
            return;
        };
        let mut used = false;
        match (&event, role) {
            (WindowEvent::RedrawRequested, _) => return window.present(),
            (WindowEvent::ModifiersChanged(modifiers), _) => self.modifiers = modifiers.state(),
            (WindowEvent::ThemeChanged(winit::window::Theme::Dark), _) => {
                stage.system_theme = egui::Theme::Dark
            }
            (WindowEvent::ThemeChanged(winit::window::Theme::Light), _) => {
                stage.system_theme = egui::Theme::Light
            }
            (
                WindowEvent::KeyboardInput {
                    event,
                    is_synthetic,
                    ..
                },
                Role::Pane(id),
            ) => {
                used = self.key(id, event, *is_synthetic);
            }
            (WindowEvent::MouseInput { .. }, Role::Pane(PaneId::BAR))
                if self.model.presence == Presence::Unfocused =>
            {
                stage.focus_bar();
            }
            // The event may be stale, or come from a grab that did not move the focus.
            (WindowEvent::Focused(reported), Role::Pane(id)) => match stage.has_focus(id) {
                None if !reported => self.leaving = Some((window_id, Instant::now() + FOCUS_GRACE)),
                Some(false) => self.focus_lost(window_id),
                None | Some(true) => {
                    self.leaving.take_if(|(left, _)| *left == window_id);
                    self.model.focus_gained(id);
                }
            },
            (WindowEvent::CloseRequested, Role::Pane(id)) => self.model.act(id, Action::Dismiss),
            _ => {}
        }
        if let Some((_, window)) = self
            .stage
            .as_mut()
            .and_then(|stage| stage.find(window_id))
            .filter(|_| !used)
        {
            window.feed(&event);
        }
        self.run_effects(event_loop);
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if let Some((window, _)) = self.leaving.take_if(|(_, due)| *due <= Instant::now()) {
            self.focus_lost(window);
        }
        let Some(stage) = &mut self.stage else { return };
        if self.model.tick(Instant::now()) {
            stage.repaint_all();
        }
        stage.draw_what_is_due(&mut self.model);
        self.run_effects(event_loop);
        let next = self
            .stage
            .iter()
            .filter_map(Stage::next_frame)
            .chain(self.model.voice.deadline())
            .chain(self.leaving.map(|(_, due)| due))
            .min();
        event_loop.set_control_flow(next.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // Windows must go while their display is still open.
        if let Some(mut stage) = self.stage.take() {
            stage.hide_bar();
        }
    }
}
