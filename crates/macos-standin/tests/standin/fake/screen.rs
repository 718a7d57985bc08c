//! All of the stand-in Mac that is not AX: processes, the window server, input and pixels.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use async_trait::async_trait;
use deskhand_tree::{Point, Rect};
use tokio::sync::{broadcast, mpsc};

use super::{
    ax::{AXError, AXUIElement},
    widget::Attribute,
    world::{State, World},
};
use crate::{
    Deadline, Error, ErrorKind, InstalledApp, Resource, Result, RgbImage, UserEvent, WindowId,
    backend::system::*,
};

/// The work areas of a Retina display, and of a plain one to its left.
pub const DISPLAYS: [Rect; 2] = [
    Rect::new(0, 25, 1440, 875),
    Rect::new(-1920, -100, 1920, 1080),
];

/// What the key codes from 0 up type. A space stands for none.
pub const US: &str = "asdfhgzxcv bqweryt123465=97-80]ou[ip lj'k;\\,/nm.";
pub const FRENCH: &str = "qsdfhgwxcv bazeryt&é\"'§(-çè)!à$ou^ip ljùkm`;=n,:";
pub const RUSSIAN: &str = "фывапрячсм ийцукне123465=97-80ъщгхшз доэлжёб/тью";
pub const DVORAK: &str = "aoeudi;qjk x',.pfy123465]97[80=rg/cl nh-ts\\wzbmv";

type Hook = Box<dyn FnMut(&mut State) + Send>;

pub struct Devices {
    pub session: Session,
    /// What macOS says is granted, true or not.
    pub granted: Vec<Permission>,
    pub prompts: Vec<Permission>,
    /// The layout, and the one that applies while Command is held.
    pub layouts: [&'static str; 2],
    pub pointer: Point,
    pub events: Vec<Event>,
    pub after_each_event: Option<Hook>,
    pub user: broadcast::Sender<UserEvent>,
    /// Where the latest tap takes its events from.
    pub tap: Option<mpsc::UnboundedSender<Tapped>>,
    pub last_key_down: Option<Instant>,
    pub clipboard: String,
    clipboard_was_read: bool,
    pub text_on_screen: Vec<TextLine>,
}

impl Default for Devices {
    fn default() -> Self {
        Self {
            session: Session::Open,
            granted: vec![
                Permission::Accessibility,
                Permission::ScreenRecording,
                Permission::InputMonitoring,
            ],
            prompts: Vec::new(),
            layouts: [US; 2],
            pointer: Point { x: 0, y: 0 },
            events: Vec::new(),
            after_each_event: None,
            user: broadcast::Sender::new(8),
            tap: None,
            last_key_down: None,
            clipboard: String::new(),
            clipboard_was_read: false,
            text_on_screen: Vec::new(),
        }
    }
}

pub struct Screen(pub Arc<World>);

#[async_trait]
impl System for Screen {
    fn session(&self) -> Session {
        self.0.state().devices.session
    }

    fn apps(&self) -> Vec<RunningApp> {
        let state = self.0.state();
        let running = state
            .apps
            .iter()
            .filter(|app| !state.widgets[app.root].destroyed);
        running.map(|app| app.process.clone()).collect()
    }

    fn app(&self, pid: u32) -> Option<RunningApp> {
        self.apps().into_iter().find(|app| app.pid == pid)
    }

    fn frontmost(&self) -> Option<u32> {
        Some(self.0.state().front)
    }

    /// Refused, as it may be for a process in the background.
    fn activate(&self, _: u32) {}

    fn installed(&self) -> Vec<InstalledApp> {
        Vec::new()
    }

    fn default_app(&self, _: &Resource) -> Option<InstalledApp> {
        None
    }

    async fn launch(&self, _: &str, _: Option<&Resource>, _: &Deadline) -> Result<Option<u32>> {
        Err(Error::new(ErrorKind::Gone, "nothing is installed"))
    }

    fn surfaces(&self) -> Vec<Surface> {
        let state = self.0.state();
        let has_titles = state.devices.granted.contains(&Permission::ScreenRecording);
        let surfaces = state.showing().map(|id| {
            let window = &state.widgets[id];
            Surface {
                id: WindowId(id as u64),
                pid: window.pid,
                layer: window.layer,
                bounds: window.bounds.unwrap(),
                title: if has_titles {
                    window.name().to_owned()
                } else {
                    String::new()
                },
            }
        });
        surfaces.collect()
    }

    fn window_id(&self, window: &AXUIElement) -> Option<WindowId> {
        let number = window.send(|state, id| {
            state
                .stack
                .contains(&id)
                .then_some(id)
                .ok_or(AXError::Failure)
        });
        number.ok().map(|number| WindowId(number as u64))
    }

    fn is_on_screen(&self, point: Point) -> bool {
        let menu_bar = Rect::new(0, 0, 1440, 25);
        menu_bar.contains(point) || DISPLAYS.iter().any(|area| area.contains(point))
    }

    fn work_areas(&self, _: &Deadline) -> Result<Vec<Rect>> {
        Ok(DISPLAYS.into())
    }

    fn is_granted(&self, permission: Permission) -> bool {
        self.0.state().devices.granted.contains(&permission)
    }

    fn request(&self, permission: Permission) {
        self.0.state().devices.prompts.push(permission);
    }

    fn responsible_program(&self) -> Program {
        Program {
            name: "Terminal".into(),
            id: "com.apple.Terminal".into(),
        }
    }

    fn layout(&self, command: bool, _: &Deadline) -> Result<Vec<KeyCap>> {
        let own = self.0.state().devices.layouts[usize::from(command)];
        let latin = if own == RUSSIAN { US } else { own };
        let keys = [own, latin]
            .into_iter()
            .flat_map(|layout| layout.chars().zip(0..));
        let caps = keys
            .filter(|(character, _)| *character != ' ')
            .flat_map(|(character, code)| {
                let cap = |character, shift| KeyCap {
                    character,
                    code,
                    shift,
                    option: false,
                };
                let shifted = match character {
                    _ if command => character,
                    '=' => '+',
                    _ => character.to_uppercase().next().unwrap(),
                };
                [cap(character, false), cap(shifted, true)]
            });
        Ok(caps.collect())
    }

    fn pointer(&self) -> Option<Point> {
        Some(self.0.state().devices.pointer)
    }

    fn post(&self, event: Event) -> Result<()> {
        let mut state = self.0.state();
        // Without the permission an event vanishes, with no error.
        if state.denial.is_none() {
            state.devices.events.push(event);
            if let Event::Key { down: true, .. } = event {
                state.devices.last_key_down = Some(Instant::now());
            }
            state.receive(event);
        }
        if let Some(mut hook) = state.devices.after_each_event.take() {
            hook(&mut state);
            state.devices.after_each_event = Some(hook);
        }
        Ok(())
    }

    fn user_events(&self) -> broadcast::Receiver<UserEvent> {
        self.0.state().devices.user.subscribe()
    }

    fn since_key_down(&self) -> Option<Duration> {
        Some(self.0.state().devices.last_key_down?.elapsed())
    }

    fn can_watch_user(&self, _: &Deadline) -> bool {
        true
    }

    fn tap(&self, _: &Deadline) -> Result<Option<mpsc::UnboundedReceiver<Tapped>>> {
        let (events, receiver) = mpsc::unbounded_channel();
        self.0.state().devices.tap = Some(events);
        Ok(Some(receiver))
    }

    fn check_clipboard(&self, _: &Deadline) -> Result<()> {
        Ok(())
    }

    fn lend_clipboard(&self, text: &str, _: &Deadline) -> Result<Box<dyn ClipboardLoan>> {
        let devices = &mut self.0.state().devices;
        devices.clipboard_was_read = false;
        let saved = std::mem::replace(&mut devices.clipboard, text.to_owned());
        Ok(Box::new(Loan(self.0.clone(), saved)))
    }

    async fn capture(&self, window: WindowId, _: &Deadline) -> Result<RgbImage> {
        let bounds = self.0.state().widgets[window.0 as usize].bounds.unwrap();
        let scale = if DISPLAYS[0].contains(bounds.center()) {
            2
        } else {
            1
        };
        Ok(RgbImage::new(
            bounds.width as u32 * scale,
            bounds.height as u32 * scale,
        ))
    }

    fn recognize(&self, _: &RgbImage) -> Result<Vec<TextLine>> {
        Ok(self.0.state().devices.text_on_screen.clone())
    }
}

struct Loan(Arc<World>, String);

impl ClipboardLoan for Loan {
    fn was_read(&self) -> bool {
        self.0.state().devices.clipboard_was_read
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        self.0.state().devices.clipboard = std::mem::take(&mut self.1);
    }
}

impl State {
    fn receive(&mut self, event: Event) {
        match (event, self.app(self.front).focus) {
            (
                Event::Key {
                    code,
                    down: true,
                    held,
                    text,
                },
                Some(field),
            ) => {
                let key = self.devices.layouts[usize::from(held.meta)]
                    .chars()
                    .nth(code.into());
                // Built for Linux, the service takes Control for the key of shortcuts.
                match (held.meta || held.ctrl, key, text) {
                    (true, Some('a'), _) => self.select_all(field),
                    (true, Some('v'), _) => {
                        self.devices.clipboard_was_read = true;
                        self.type_into(field, &self.devices.clipboard.clone());
                    }
                    (false, _, Some(text)) => self.type_into(field, &text.to_string()),
                    (false, ..) if code == 49 => self.type_into(field, " "),
                    (false, ..) if code == 36 => self.type_into(field, "\n"),
                    _ => {}
                }
            }
            (
                Event::Button {
                    at, down: false, ..
                },
                _,
            ) => {
                let Some(id) = self.hit(None, at, false) else {
                    return;
                };
                self.activate(self.widgets[id].pid);
                if self.widgets[id].settable.contains(&"AXFocused") {
                    self.focus(id);
                    self.change(
                        id,
                        "AXSelectedTextRange",
                        Attribute::Range(usize::MAX / 4, 0),
                    );
                }
                let _ = self.perform(id, "AXPress");
            }
            (Event::Move(at) | Event::Drag(at, _), _) => self.devices.pointer = at,
            _ => {}
        }
    }
}
