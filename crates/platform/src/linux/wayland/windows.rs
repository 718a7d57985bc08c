//! Windows: from sway, or else from the apps themselves and from XWayland.

use std::{env, sync::Arc};

use async_trait::async_trait;
use deskhand_tree::Point;
use tokio::{io::AsyncReadExt, net::UnixStream, sync::OnceCell};

use super::{
    link::{self, Link, Protocols},
    no_places,
    portal::Portal,
    sway::{Scene, Sway},
};
use crate::{
    App, Arrange, Deadline, Error, Finding, InstalledApp, PATIENCE, Receiver, Result, Window,
    WindowHit, WindowId, Windows,
    linux::{
        atspi::Toplevels,
        desktop_entries::{Catalog, Owned},
        display::{Job, Session, Worker, window_gone},
        x11,
    },
};

pub struct Shell {
    pub sway: Option<Sway>,
    pub protocols: Protocols,
    pub portal: Arc<Portal>,
    pub catalog: Catalog,
    toplevels: Toplevels,
    xwayland: OnceCell<Session>,
    questions: Worker<()>,
    changes: Worker<()>,
}

/// Who can tell about a window.
pub enum Route<'a> {
    Sway(Sway),
    Xwayland(&'a Session),
    /// Only its app, which does not know where it is.
    Unplaced(Window),
}

/// The window that has the keyboard.
pub struct Focus {
    pub pid: u32,
    pub window: WindowId,
    /// Its id in XWayland, if it is an X11 window.
    pub xid: Option<WindowId>,
    pub classes: Vec<String>,
}

impl Focus {
    pub fn is(&self, receiver: Receiver) -> bool {
        self.pid == receiver.pid && receiver.window.is_none_or(|window| window == self.window)
    }
}

impl Shell {
    pub fn new(toplevels: Toplevels, link: &Link, portal: Arc<Portal>) -> Self {
        Self {
            sway: Sway::find(link.pid),
            protocols: link.protocols,
            portal,
            catalog: Catalog::default(),
            toplevels,
            xwayland: OnceCell::new(),
            questions: Worker::start(()),
            changes: Worker::start(()),
        }
    }

    /// Connects at the first need, since that can start XWayland.
    pub async fn xwayland(&self, deadline: &Deadline) -> Option<&Session> {
        env::var_os("DISPLAY").filter(|display| !display.is_empty())?;
        let deadline = deadline.at_most(PATIENCE * 2);
        self.xwayland
            .get_or_try_init(|| x11::connect(&deadline))
            .await
            .ok()
    }

    pub async fn route(&self, id: WindowId, deadline: &Deadline) -> Result<Route<'_>> {
        if let Some(sway) = &self.sway {
            return Ok(Route::Sway(sway.clone()));
        }
        let x11_apps = self.x11_apps(deadline).await;
        if x11_apps
            .iter()
            .flat_map(|app| &app.windows)
            .any(|window| window.id == id)
            && let Some(x11) = self.xwayland.get()
        {
            return Ok(Route::Xwayland(x11));
        }
        let mut windows = self.native(&x11_apps, deadline).await?.into_iter();
        let found = windows.find(|owned| owned.window.id == id);
        Ok(Route::Unplaced(found.ok_or_else(window_gone)?.window))
    }

    pub async fn focus(&self, deadline: &Deadline) -> Result<Option<Focus>> {
        let focus = |owned: Owned, xid| {
            let Owned {
                pid,
                classes,
                window,
            } = owned;
            window.active.then_some(Focus {
                pid,
                window: window.id,
                xid,
                classes,
            })
        };
        if let Some(scene) = self.scene(deadline).await? {
            return Ok(scene
                .views
                .into_iter()
                .find_map(|view| focus(view.owned, view.xid)));
        }
        let x11_apps = self.x11_apps(deadline).await;
        for app in &x11_apps {
            if let Some(window) = app.windows.iter().find(|window| window.active) {
                let (pid, window, classes) = (app.pid, window.id, vec![app.id.clone()]);
                return Ok(Some(Focus {
                    pid,
                    window,
                    xid: Some(window),
                    classes,
                }));
            }
        }
        let native = self.native(&x11_apps, deadline).await?.into_iter();
        let mut claims: Vec<_> = native.filter_map(|owned| focus(owned, None)).collect();
        // While two apps claim it, one has yet to hear that it lost it.
        let agreed = claims.iter().all(|claim| claim.pid == claims[0].pid);
        Ok(claims.pop().filter(|_| agreed))
    }

    async fn scene(&self, deadline: &Deadline) -> Result<Option<Scene>> {
        let Some(sway) = self.sway.clone() else {
            return Ok(None);
        };
        self.questions
            .run(deadline, move |(), _| sway.scene().map(Some))
            .await
    }

    /// Nothing if XWayland is absent or broken, which is no reason to hide the other apps.
    async fn x11_apps(&self, deadline: &Deadline) -> Vec<App> {
        match self.xwayland(deadline).await {
            Some(x11) => x11.windows.apps(deadline).await.unwrap_or_default(),
            None => Vec::new(),
        }
    }

    async fn native(&self, x11_apps: &[App], deadline: &Deadline) -> Result<Vec<Owned>> {
        let all = self.toplevels.list(deadline).await?.into_iter();
        let native = all.filter(|it| x11_apps.iter().all(|app| app.pid != it.pid));
        let mut windows: Vec<_> = native
            .map(|it| Owned {
                pid: it.pid,
                classes: vec![it.app_name],
                window: it.window,
            })
            .collect();
        windows.sort_by_key(|owned| !owned.window.active);
        Ok(windows)
    }
}

#[async_trait]
impl Windows for Shell {
    async fn apps(&self, deadline: &Deadline) -> Result<Vec<App>> {
        if let Some(scene) = self.scene(deadline).await? {
            return Ok(self
                .catalog
                .apps(scene.views.into_iter().map(|view| view.owned).collect()));
        }
        let mut apps = self.x11_apps(deadline).await;
        apps.extend(self.catalog.apps(self.native(&apps, deadline).await?));
        apps.sort_by_key(|app| !app.frontmost);
        Ok(apps)
    }

    async fn installed(&self, _: &Deadline) -> Result<Vec<InstalledApp>> {
        Ok(self.catalog.installed())
    }

    async fn launch(&self, app: &str, deadline: &Deadline) -> Result<Option<u32>> {
        deadline.check()?;
        self.catalog.launch(app)
    }

    async fn arrange(&self, window: WindowId, change: Arrange, deadline: &Deadline) -> Result<()> {
        match self.route(window, deadline).await? {
            Route::Sway(sway) => {
                let work = move |(): &mut (), job: &Job| sway.arrange(window, change, job);
                self.changes.run(deadline, work).await
            }
            Route::Xwayland(x11) => x11.windows.arrange(window, change, deadline).await,
            Route::Unplaced(found) if found.active && change == Arrange::Focus => Ok(()),
            Route::Unplaced(_) => Err(Error::unsupported(
                "this Wayland desktop lets no other program raise, move or close a window. Switch \
                 to it yourself, or start the app under XWayland (env -u WAYLAND_DISPLAY APP)",
            )),
        }
    }

    async fn window_at(&self, point: Point, deadline: &Deadline) -> Result<Option<WindowHit>> {
        if let Some(scene) = self.scene(deadline).await? {
            let owned = scene.view_at(point).map(|view| &view.owned);
            return Ok(owned.map(|it| WindowHit {
                pid: it.pid,
                window: Some(it.window.id),
            }));
        }
        // XWayland knows nothing of the other windows, so it is right only while its own is on top.
        match (self.focus(deadline).await?, self.xwayland.get()) {
            (Some(Focus { xid: Some(_), .. }), Some(x11)) => {
                x11.windows.window_at(point, deadline).await
            }
            _ => Err(no_places("aiming the pointer")),
        }
    }

    async fn closed(&self) {
        // The compositor sends nothing to a client that asks nothing, until it hangs up.
        if let Ok(mut socket) = UnixStream::connect(link::socket()).await {
            let _ = socket.read_to_end(&mut Vec::new()).await;
        }
    }

    async fn diagnose(&self, deadline: &Deadline) -> Vec<Finding> {
        super::diagnose::findings(self, deadline).await
    }
}
