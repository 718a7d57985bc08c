//! Lists apps and their windows. The window server gives positions and order at once. Only the app
//! knows its titles and minimised windows, so it is asked with a short timeout, and its previous
//! answer is used if it is slow.

use std::{
    collections::HashMap,
    path::PathBuf,
    time::{Duration, Instant, SystemTime},
};

use async_trait::async_trait;
use deskhand_tree::Point;

use super::{
    Mac, MacBackend,
    element::Element,
    system::{RunningApp, Session, Surface},
    value::Attributes,
};
use crate::{
    App, AppKey, Arrange, ByProcess, Deadline, Finding, InstalledApp, Resource, Result, Window,
    WindowHit, WindowId, Windows,
};

/// How long an app has for each message about its windows.
const WINDOW_QUERY_TIMEOUT: Duration = Duration::from_millis(150);

/// How long the cached windows of an app that is not in use are trusted.
const CACHE_TIME: Duration = Duration::from_secs(2);

/// Floating panels and modal dialogs lie below this layer; the Dock, menus and overlays from it up.
const DOCK_LAYER: i32 = 20;

#[derive(Default)]
pub struct WindowLists {
    lists: HashMap<u32, WindowList>,
    /// Each app's start time, which tells it from a later app with the same pid.
    started: HashMap<u32, Option<SystemTime>>,
}

#[derive(Clone)]
struct WindowList {
    /// `active` marks the window that has the keyboard when the app does.
    windows: Vec<(Element, Window)>,
    on_screen: Vec<WindowId>,
    fresh_until: Instant,
}

/// Returns the app's key window. While a sheet has the keyboard, that is the main window.
pub fn key_window(app: &Attributes) -> Option<&Element> {
    let listed = |name| {
        let window = app[name].element();
        window.filter(|window| app["AXWindows"].elements().contains(window))
    };
    listed("AXFocusedWindow").or_else(|| listed("AXMainWindow"))
}

#[async_trait]
impl Windows for MacBackend {
    async fn apps(&self, deadline: &Deadline) -> Result<Vec<App>> {
        self.reading(deadline, |mac, _| Ok(mac.apps())).await
    }

    async fn installed(&self, deadline: &Deadline) -> Result<Vec<InstalledApp>> {
        self.reading(deadline, |mac, _| Ok(mac.system.installed()))
            .await
    }

    async fn launch(
        &self,
        app: &str,
        resource: Option<&Resource>,
        deadline: &Deadline,
    ) -> Result<Option<u32>> {
        deadline.check()?;
        self.0.system.launch(app, resource, deadline).await
    }

    async fn default_app(
        &self,
        resource: &Resource,
        deadline: &Deadline,
    ) -> Result<Option<InstalledApp>> {
        let resource = resource.clone();
        self.reading(deadline, move |mac, _| {
            Ok(mac.system.default_app(&resource))
        })
        .await
    }

    async fn arrange(&self, window: WindowId, change: Arrange, deadline: &Deadline) -> Result<()> {
        self.blocking(deadline, move |mac, deadline| {
            mac.arrange(window, change, deadline)
        })
        .await
    }

    async fn window_at(&self, point: Point, deadline: &Deadline) -> Result<Option<WindowHit>> {
        self.reading(deadline, move |mac, _| Ok(mac.window_at(point)))
            .await
    }

    async fn closed(&self) {
        while self.0.system.session() != Session::Absent {
            tokio::time::sleep(Duration::from_secs(10)).await;
        }
    }

    async fn diagnose(&self, deadline: &Deadline) -> Vec<Finding> {
        let basics = self.reading(deadline, |mac, deadline| {
            Ok([mac.diagnose_display(deadline), mac.diagnose_input(deadline)])
        });
        let mut findings = match basics.await {
            Ok(findings) => findings.to_vec(),
            Err(error) => vec![Finding::failed(
                "display",
                error.message,
                "Run doctor again",
            )],
        };
        findings.extend(self.diagnose_capture(deadline).await);
        findings
    }
}

impl Mac {
    fn apps(&self) -> Vec<App> {
        let (surfaces, front) = (self.system.surfaces(), self.system.frontmost());
        let mut running = self.system.apps();
        self.forget_ended(&running);
        let shows = |pid| surfaces.iter().any(|surface| surface.pid == pid);
        running.retain(|app| app.in_dock || shows(app.pid) || Some(app.pid) == front);
        running.sort_by_key(|app| {
            let depth = surfaces
                .iter()
                .position(|s| s.pid == app.pid && s.layer == 0);
            (Some(app.pid) != front, depth.unwrap_or(usize::MAX))
        });
        // In parallel, so that several slow apps cost only one timeout.
        std::thread::scope(|threads| {
            for &RunningApp { pid, .. } in &running {
                let on_screen = on_screen(&surfaces, pid);
                let in_use = Some(pid) == front || self.observers.lock().watches(pid);
                let lists = &self.window_lists.lock().lists;
                let fresh = |old: &WindowList| {
                    old.on_screen == on_screen && Instant::now() < old.fresh_until
                };
                if in_use || !lists.get(&pid).is_some_and(fresh) {
                    threads.spawn(move || self.refresh(pid, on_screen));
                }
            }
        });
        let lists = &self.window_lists.lock().lists;
        let describe = |app: RunningApp| {
            let frontmost = Some(app.pid) == front;
            let reported = lists.get(&app.pid).map_or(&[][..], |list| &list.windows);
            let stem = |path: &PathBuf| Some(path.file_stem()?.to_str()?.to_owned());
            let mut aliases: Vec<_> = app
                .bundle
                .iter()
                .chain(&app.program)
                .filter_map(stem)
                .collect();
            aliases.extend(app.bundle.iter().map(|path| path.display().to_string()));
            aliases.dedup();
            aliases.retain(|alias| *alias != app.name);
            App {
                key: AppKey::of_process(app.pid),
                windows: merge(reported, &surfaces, app.pid, frontmost),
                name: app.name,
                pid: app.pid,
                id: app.id,
                aliases,
                frontmost,
            }
        };
        running.into_iter().map(describe).collect()
    }

    fn forget_ended(&self, running: &[RunningApp]) {
        let now: HashMap<_, _> = running.iter().map(|app| (app.pid, app.started)).collect();
        let before = std::mem::replace(&mut self.window_lists.lock().started, now.clone());
        for (pid, _) in before.into_iter().filter(|(p, at)| now.get(p) != Some(at)) {
            self.window_lists.lock().lists.remove(&pid);
            // The observer goes first, since a late notification would add a handle.
            self.observers.lock().forget(pid);
            self.handles.lock().forget(pid);
            self.web_engines.lock().forget(pid);
        }
    }

    fn refresh(&self, pid: u32, on_screen: Vec<WindowId>) {
        let reported = self.ask_for_windows(pid);
        let lists = &mut self.window_lists.lock().lists;
        let old = lists.remove(&pid).map(|list| list.windows);
        let list = WindowList {
            windows: reported.or(old).unwrap_or_default(),
            on_screen,
            fresh_until: Instant::now() + CACHE_TIME,
        };
        lists.insert(pid, list);
    }

    fn ask_for_windows(&self, pid: u32) -> Option<Vec<(Element, Window)>> {
        let app = Element::application(pid);
        app.set_timeout(WINDOW_QUERY_TIMEOUT);
        let found = app.get_all(&["AXWindows", "AXFocusedWindow", "AXMainWindow"]);
        let found = found.ok()?;
        let names = [
            "AXTitle",
            "AXSubrole",
            "AXMinimized",
            "AXPosition",
            "AXSize",
        ];
        let mut windows: Vec<(Element, Window)> = Vec::new();
        for element in found["AXWindows"].elements() {
            if *element == app || windows.iter().any(|(known, _)| known == element) {
                continue;
            }
            element.set_timeout(WINDOW_QUERY_TIMEOUT);
            let answer = element.get_all(&names);
            let id = answer
                .as_ref()
                .ok()
                .and_then(|_| self.window_id(pid, element));
            // Zero gives the object the process's timeout again.
            element.set_timeout(Duration::ZERO);
            let answer = answer.ok()?;
            // Finder's desktop is listed as a window, and has no number.
            let Some(id) = id else { continue };
            let minimized = answer["AXMinimized"].is_true();
            let window = Window {
                id,
                title: answer["AXTitle"].text().to_owned(),
                bounds: answer.bounds().unwrap_or_default(),
                active: key_window(&found) == Some(element),
                minimized,
                // A minimised window calls itself a dialog.
                dialog: !minimized
                    && ["Dialog", "FloatingWindow"]
                        .iter()
                        .any(|kind| answer.subrole().ends_with(kind)),
                ..Window::default()
            };
            windows.push((element.clone(), window));
        }
        Some(windows)
    }

    pub(super) fn window_id(&self, pid: u32, window: &Element) -> Option<WindowId> {
        let known = self.window_lists.lock().lists.get(&pid).and_then(|list| {
            let found = list.windows.iter().find(|(known, _)| known == window);
            found.map(|(_, window)| window.id)
        });
        known.or_else(|| self.system.window_id(window.raw()))
    }

    /// Finds a window's app, and its element unless the app has no tree.
    pub(super) fn find_window(&self, id: WindowId) -> Option<(u32, Option<Element>)> {
        let apps = self.apps();
        let has_it = |app: &&App| app.windows.iter().any(|window| window.id == id);
        let pid = apps.iter().find(has_it)?.pid;
        // The caller is about to change the window, so expire the cached list.
        let mut lists = self.window_lists.lock();
        let element = lists.lists.get_mut(&pid).and_then(|list| {
            list.fresh_until = Instant::now();
            let found = list.windows.iter().find(|(_, window)| window.id == id);
            found.map(|(element, _)| element.clone())
        });
        Some((pid, element))
    }

    pub(super) fn window_at(&self, point: Point) -> Option<WindowHit> {
        let mut stack = self.system.surfaces();
        stack.retain(|surface| surface.bounds.contains(point));
        let mut hit = stack.first()?;
        // The Dock and others keep clear windows over the whole screen, which clicks pass through.
        // The window list does not tell those from solid ones, but the hit test does.
        if hit.layer >= DOCK_LAYER {
            let element = Element::system_wide().element_at(point).ok().flatten();
            let owner = element.and_then(|element| element.pid());
            let window = stack.iter().find(|surface| surface.layer < DOCK_LAYER);
            let is_overlay = |surface: &Surface| {
                let covers = |w: &Surface| surface.bounds.intersection(w.bounds) == Some(w.bounds);
                surface.layer >= DOCK_LAYER && window.is_some_and(covers)
            };
            let owned = stack.iter().find(|surface| Some(surface.pid) == owner);
            hit = owned.or_else(|| stack.iter().find(|surface| !is_overlay(surface)))?;
        }
        Some(self.hit_on(hit))
    }

    /// Tells a window from a pop-up.
    pub(super) fn hit_on(&self, hit: &Surface) -> WindowHit {
        let lists = &self.window_lists.lock().lists;
        let reported = lists.get(&hit.pid).map_or(&[][..], |list| &list.windows);
        let is_window = match reported {
            [] => hit.layer < DOCK_LAYER,
            reported => reported.iter().any(|(_, window)| window.id == hit.id),
        };
        WindowHit {
            app: AppKey::of_process(hit.pid),
            window: is_window.then_some(hit.id),
        }
    }

    fn diagnose_display(&self, deadline: &Deadline) -> Finding {
        let areas = self.require_screen();
        match areas.and_then(|()| self.system.work_areas(deadline)) {
            Ok(areas) => Finding::passed("display", format!("macOS, displays: {}", areas.len())),
            Err(error) => Finding::failed("display", error.message, "Log in at the Mac's screen"),
        }
    }
}

fn on_screen(surfaces: &[Surface], pid: u32) -> Vec<WindowId> {
    let own = surfaces.iter().filter(|surface| surface.pid == pid);
    own.map(|surface| surface.id).collect()
}

/// Puts the windows that the app reported in the window server's order. Surfaces that the app does
/// not list are its sheets and pop-ups, unless it lists nothing at all.
fn merge(
    reported: &[(Element, Window)],
    surfaces: &[Surface],
    pid: u32,
    front: bool,
) -> Vec<Window> {
    let own = surfaces.iter().filter(|surface| surface.pid == pid);
    let mut windows: Vec<Window> = own
        .filter_map(|surface| {
            let window = match reported.iter().find(|(_, window)| window.id == surface.id) {
                Some((_, window)) => window.clone(),
                None if reported.is_empty() && (0..DOCK_LAYER).contains(&surface.layer) => Window {
                    id: surface.id,
                    title: surface.title.clone(),
                    dialog: surface.layer != 0,
                    ..Window::default()
                },
                None => return None,
            };
            let bounds = surface.bounds;
            Some(Window { bounds, ..window })
        })
        .collect();
    let shown = windows.len();
    for (_, window) in reported {
        // A hidden app's windows count as minimised.
        if !windows[..shown].iter().any(|known| known.id == window.id) {
            windows.push(Window {
                minimized: true,
                active: false,
                ..window.clone()
            });
        }
    }
    let key = windows.iter().position(|window| window.active).unwrap_or(0);
    for (index, window) in windows.iter_mut().enumerate() {
        window.active = front && index == key && index < shown;
    }
    windows
}
