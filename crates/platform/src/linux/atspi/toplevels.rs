//! Lists windows by asking each app, for desktops that give no window list.

use std::{
    collections::HashMap,
    hash::{DefaultHasher, Hash, Hasher},
    sync::Arc,
    time::{Duration, Instant},
};

use atspi_common::{Role as Native, State};
use deskhand_tree::Rect;
use futures_util::future::join_all;
use parking_lot::Mutex;
use tokio::try_join;

use super::{
    Connector,
    bus::Bus,
    object::{Object, Part},
    scopes::menu_bar,
    with_bus_timeout,
};
use crate::{Deadline, Result, Window, WindowId};

/// An app that takes longer is listed as it was last seen, and is not waited for again until it
/// has answered.
const APP_WAIT: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub struct Toplevel {
    pub pid: u32,
    pub app_name: String,
    /// Its bounds start at 0,0.
    pub window: Window,
    /// Its app does not answer, so this is how it was last seen.
    pub outdated: bool,
}

#[derive(Clone)]
pub struct Toplevels {
    connector: Connector,
    /// By the app's name on the bus.
    known: Arc<Mutex<HashMap<String, Known>>>,
}

#[derive(Default)]
struct Known {
    windows: Vec<Toplevel>,
    asked: Option<Instant>,
}

impl Toplevels {
    pub fn new(connector: Connector) -> Self {
        Self {
            connector,
            known: Arc::default(),
        }
    }

    pub async fn list(&self, deadline: &Deadline) -> Result<Vec<Toplevel>> {
        let bus = self.connector.bus(deadline).await?;
        let apps = with_bus_timeout(bus.registered(), deadline).await?;
        self.known
            .lock()
            .retain(|name, _| apps.iter().any(|(it, _)| it == name));
        let asked: Vec<_> = apps
            .iter()
            .filter_map(|(name, pid)| self.refresh(&bus, name, *pid))
            .collect();
        let _ = deadline
            .run(tokio::time::timeout(APP_WAIT, join_all(asked)))
            .await?;

        let known = self.known.lock();
        let answered = known.values().filter(|app| app.asked.is_none());
        let focus_is_known = answered
            .flat_map(|app| &app.windows)
            .any(|it| it.window.active);
        let mut all = Vec::new();
        for app in apps.iter().filter_map(|(name, _)| known.get(name)) {
            all.extend(app.windows.iter().cloned().map(|mut it| {
                it.window.active &= !(app.asked.is_some() && focus_is_known);
                it.outdated = app.asked.is_some_and(|at| at.elapsed() >= APP_WAIT);
                it
            }));
        }
        Ok(all)
    }

    fn refresh(&self, bus: &Arc<Bus>, name: &str, pid: u32) -> Option<tokio::task::JoinHandle<()>> {
        let was_active = {
            let mut known = self.known.lock();
            let app = known.entry(name.into()).or_default();
            if app.asked.is_some() {
                return None;
            }
            app.asked = Some(Instant::now());
            let mut windows = app.windows.iter().map(|it| &it.window);
            windows.find(|window| window.active).map(|window| window.id)
        };
        let (bus, name, known) = (bus.clone(), name.to_owned(), self.known.clone());
        Some(tokio::spawn(async move {
            let windows = read(&bus, &name, pid, was_active).await.unwrap_or_default();
            if let Some(app) = known.lock().get_mut(&name) {
                *app = Known {
                    windows,
                    asked: None,
                };
            }
        }))
    }
}

async fn read(
    bus: &Bus,
    name: &str,
    pid: u32,
    was_active: Option<WindowId>,
) -> Result<Vec<Toplevel>> {
    let root = Object::root(bus.peer(&bus.process(pid), name).await?);
    let (app_name, frames) = try_join!(root.name(), root.own_children())?;
    let windows = join_all(frames.iter().cloned().map(window).collect::<Vec<_>>()).await;
    let mut windows: Vec<_> = windows.into_iter().flatten().flatten().collect();
    // A window stops calling itself active while its own menu has the keyboard.
    if windows.iter().all(|window| !window.active)
        && let Some(last) = windows.iter_mut().find(|it| Some(it.id) == was_active)
    {
        let open = join_all(frames.into_iter().map(has_open_menu).collect::<Vec<_>>()).await;
        last.active = open.contains(&Ok(true));
    }
    Ok(windows
        .into_iter()
        .map(|window| Toplevel {
            pid,
            app_name: app_name.clone(),
            window,
            outdated: false,
        })
        .collect())
}

/// Whether a frame is a pop-up menu, or has a menu bar with a selected title.
async fn has_open_menu(frame: Object) -> Result<bool> {
    if !frame.states().await?.has(State::Showing) {
        return Ok(false);
    }
    let bar = menu_bar(&frame).await?;
    let parent = bar.as_ref().unwrap_or(&frame);
    for child in parent.own_children().await? {
        let (role, states) = try_join!(child.role(), child.states())?;
        let is_open = match bar {
            Some(_) => states.has(State::Selected),
            None => role == Native::Menu && states.has(State::Showing),
        };
        if is_open {
            return Ok(true);
        }
    }
    Ok(false)
}

async fn window(frame: Object) -> Result<Option<Window>> {
    let (facts, title) = try_join!(frame.facts(), frame.name())?;
    let minimized = facts.states.has(State::Iconified);
    if (title.is_empty() && !facts.states.has(State::Active))
        || !(facts.states.has(State::Showing) || minimized)
    {
        return Ok(None);
    }
    let mut id = DefaultHasher::new();
    frame.handle(Part::Whole).hash(&mut id);
    Ok(Some(Window {
        // Above every X11 id, and small enough for any JSON reader.
        id: WindowId(id.finish() >> 12 | 1 << 32),
        title,
        bounds: Rect {
            x: 0,
            y: 0,
            ..facts.extents.unwrap_or_default()
        },
        active: facts.states.has(State::Active),
        minimized,
        dialog: matches!(
            facts.native,
            Native::Dialog | Native::Alert | Native::FileChooser
        ),
        ..Window::default()
    }))
}
