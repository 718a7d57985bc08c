//! The scripted apps' windows, and their pixels.

use std::hash::{DefaultHasher, Hash, Hasher};

use async_trait::async_trait;
use deskhand_platform::{
    App, AppKey, Arrange, Capture, Deadline, Error, Finding, InstalledApp, Phrase, Resource,
    Result, RgbImage, Screenshot, Window, WindowHit, WindowId, Windows,
};
use deskhand_tree::{Node, Point, Rect, Role, States};

use super::{AppState, FakeDesktop, World, gone};

pub(super) fn window_id(window: &Node) -> WindowId {
    let mut hasher = DefaultHasher::new();
    window.handle.as_str().hash(&mut hasher);
    WindowId(hasher.finish() >> 32)
}

fn describe(app: &AppState, frontmost: bool) -> App {
    let windows = app.root.children.iter().rev().enumerate();
    let windows = windows.map(|(depth, window)| Window {
        id: window_id(window),
        title: window.name.clone(),
        bounds: window.bounds.unwrap_or_default(),
        active: frontmost && depth == 0,
        minimized: window.is(States::MINIMIZED),
        dialog: window.role != Role::Window,
        ..Window::default()
    });
    App {
        key: app.key,
        name: app.name.clone(),
        pid: app.pid,
        frontmost,
        windows: windows.collect(),
        ..App::default()
    }
}

impl World {
    /// The places of a window's app among the apps, and of the window in its app.
    fn window(&self, id: WindowId) -> Result<(usize, usize)> {
        let mut apps = self
            .apps
            .iter()
            .enumerate()
            .filter(|(_, app)| app.is_showing());
        let found = apps.find_map(|(at, app)| {
            Some((
                at,
                app.root
                    .children
                    .iter()
                    .position(|it| window_id(it) == id)?,
            ))
        });
        found.ok_or_else(gone)
    }

    pub(super) fn app_at(&self, point: Point) -> Option<&AppState> {
        self.showing().find(|app| app.node_at(point).is_some())
    }
}

#[async_trait]
impl Windows for FakeDesktop {
    async fn apps(&self, deadline: &Deadline) -> Result<Vec<App>> {
        deadline.check()?;
        let world = self.0.lock();
        let apps = world.showing().enumerate();
        Ok(apps.map(|(depth, app)| describe(app, depth == 0)).collect())
    }

    fn is_running(&self, app: AppKey) -> bool {
        self.0.lock().app(app).is_ok()
    }

    fn app_of_process(&self, pid: u32) -> AppKey {
        let world = self.0.lock();
        let app = world.apps.iter().find(|app| app.pid == pid);
        app.map(|app| app.key).unwrap_or_default()
    }

    async fn installed(&self, _: &Deadline) -> Result<Vec<InstalledApp>> {
        let world = self.0.lock();
        let apps = world.installed.iter().map(|app| InstalledApp {
            name: app.name.clone(),
            id: app.name.to_lowercase(),
            ..InstalledApp::default()
        });
        Ok(apps.collect())
    }

    /// The app that was installed first opens everything.
    async fn default_app(&self, _: &Resource, deadline: &Deadline) -> Result<Option<InstalledApp>> {
        Ok(self.installed(deadline).await?.into_iter().next())
    }

    async fn launch(
        &self,
        id: &str,
        resource: Option<&Resource>,
        deadline: &Deadline,
    ) -> Result<Option<u32>> {
        deadline.check()?;
        let mut world = self.0.lock();
        let opened = resource.map(|it| format!(" {}", it.text));
        world.call(format!("launch {id}{}", opened.clone().unwrap_or_default()))?;
        let app = world
            .installed
            .iter()
            .find(|app| app.name.to_lowercase() == id);
        let (mut app, desktop) = (app.cloned().ok_or_else(gone)?, self.clone());
        app.window.name.extend(opened);
        tokio::spawn(async move {
            tokio::time::sleep(app.start_time).await;
            desktop.start(&app.name, app.window);
        });
        Ok(None)
    }

    async fn arrange(&self, id: WindowId, change: Arrange, deadline: &Deadline) -> Result<()> {
        deadline.check()?;
        let mut world = self.0.lock();
        let (app, index) = world.window(id)?;
        let title = world.apps[app].root.children[index].name.clone();
        world.call(format!("arrange {change:?} on {title:?}"))?;
        let window = &mut world.apps[app].root.children[index];
        let old = window.bounds.unwrap_or_default();
        match change {
            Arrange::Focus => {
                window.states -= States::MINIMIZED;
                world.apps[..=app].rotate_right(1);
            }
            Arrange::Move(to) => window.walk_mut(&mut |node| {
                node.bounds = node.bounds.map(|it| Rect {
                    x: it.x + to.x - old.x,
                    y: it.y + to.y - old.y,
                    ..it
                });
            }),
            Arrange::Resize { width, height } => {
                window.bounds = Some(Rect {
                    width,
                    height,
                    ..old
                })
            }
            Arrange::Maximize => window.bounds = Some(Rect::new(0, 0, 1280, 800)),
            Arrange::Minimize => window.states |= States::MINIMIZED,
            Arrange::Close => {
                let handle = window.handle.clone();
                world.apps[app].remove_handle(&handle);
            }
        }
        Ok(())
    }

    async fn window_at(&self, point: Point, _: &Deadline) -> Result<Option<WindowHit>> {
        let world = self.0.lock();
        let is_hit = |window: &&Node| window.bounds.is_some_and(|it| it.contains(point));
        Ok(world.app_at(point).map(|app| WindowHit {
            app: app.key,
            window: app.root.children.iter().rfind(is_hit).map(window_id),
        }))
    }

    async fn closed(&self) {
        std::future::pending().await
    }

    async fn diagnose(&self, _: &Deadline) -> Vec<Finding> {
        vec![Finding::passed("display", "in memory")]
    }
}

#[async_trait]
impl Capture for FakeDesktop {
    /// Only the front app can be pictured. The picture's one colour stands for the window's text.
    async fn screenshot(&self, id: WindowId, deadline: &Deadline) -> Result<Screenshot> {
        deadline.check()?;
        let mut world = self.0.lock();
        let (app, index) = world.window(id)?;
        let window = world.apps[app].root.children[index].clone();
        world.call(format!("screenshot of {:?}", window.name))?;
        if world.front().map(|front| front.key) != Some(world.apps[app].key) {
            return Err(Error::unsupported("another window covers it"));
        }
        let (bounds, mut hasher) = (window.bounds.unwrap_or_default(), DefaultHasher::new());
        let phrases = window
            .walk()
            .filter(|node| node.children.is_empty())
            .map(|node| {
                node.name.hash(&mut hasher);
                let own = node.bounds.unwrap_or_default();
                Phrase {
                    text: node.name.clone(),
                    bounds: Rect {
                        x: own.x - bounds.x,
                        y: own.y - bounds.y,
                        ..own
                    },
                }
            });
        world.pictured = phrases.collect();
        let [red, green, blue, ..] = hasher.finish().to_le_bytes();
        let (width, height) = (bounds.width.unsigned_abs(), bounds.height.unsigned_abs());
        let image = RgbImage::from_pixel(width, height, [red, green, blue].into());
        Ok(Screenshot { image, bounds })
    }

    async fn recognize(&self, _: &RgbImage, _: &Deadline) -> Result<Vec<Phrase>> {
        Ok(self.0.lock().pictured.clone())
    }
}
