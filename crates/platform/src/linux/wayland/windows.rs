//! Lists and arranges windows through sway, or else through the apps themselves and XWayland.

use std::{cmp::Reverse, env, sync::Arc, time::Duration};

use async_trait::async_trait;
use deskhand_tree::{Point, Rect};
use tokio::{io::AsyncReadExt, net::UnixStream, sync::OnceCell, time::sleep};
use wayland_client::protocol::wl_seat::WlSeat;

use super::{
    link::{self, Link, Protocols},
    no_window_positions,
    portal::{Portal, monitor::Monitor, remote_desktop::RemoteDesktop},
    positions::ScreenLayout,
    sway::{Scene, Sway},
};
use crate::{
    App, AppKey, Arrange, ByProcess, Deadline, Error, Finding, HANG_TIME, InstalledApp, OwnKeys,
    Receiver, Resource, Result, WindowHit, WindowId, Windows,
    linux::{
        atspi::Toplevels,
        desktop_entries::{Catalog, OwnedWindow},
        display::{Job, Session, Worker, app_hung, window_gone},
        x11,
    },
};

const POLL: Duration = Duration::from_millis(20);

/// The Wayland desktop: its windows, and the state that input and capture share.
pub struct Desktop {
    pub sway: Option<Sway>,
    pub protocols: Protocols,
    pub portal: Arc<Portal>,
    pub remote: RemoteDesktop,
    pub catalog: Catalog,
    /// Needed because XWayland reports the keys that we send through the compositor as the user's.
    pub own_keys: OwnKeys,
    toplevels: Toplevels,
    xwayland: OnceCell<Session>,
    queries: Worker<Connections>,
    changes: Worker<()>,
}

struct Connections {
    link: Link,
    xwayland: Option<x11::Server>,
}

/// A Wayland window that is known only from its app's accessibility tree.
pub struct NativeWindow {
    pub owned: OwnedWindow,
    /// The screen, if the window's position on it is known. Otherwise its bounds start at 0,0.
    pub screen: Option<Rect>,
    outdated: bool,
}

/// Where the information about a window comes from.
pub enum WindowSource<'a> {
    Sway(Sway),
    Xwayland(&'a Session),
    Native(NativeWindow),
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
        self.pid == receiver.app.pid() && receiver.window.is_none_or(|window| window == self.window)
    }
}

impl Desktop {
    pub fn new(toplevels: Toplevels, link: Link) -> Result<Self> {
        // The seat reports whether there is a keyboard.
        link.bind::<WlSeat>()?;
        let portal = Arc::new(Portal::default());
        Ok(Self {
            sway: Sway::find(link.pid),
            protocols: link.protocols,
            remote: RemoteDesktop::new(portal.clone()),
            portal,
            catalog: Catalog::default(),
            own_keys: OwnKeys::default(),
            toplevels,
            xwayland: OnceCell::new(),
            queries: Worker::start(Connections {
                link,
                xwayland: None,
            }),
            changes: Worker::start(()),
        })
    }

    /// Returns the XWayland session. It connects only when first needed, since that can start
    /// XWayland.
    pub async fn xwayland(&self, deadline: &Deadline) -> Option<&Session> {
        env::var_os("DISPLAY").filter(|display| !display.is_empty())?;
        let deadline = deadline.at_most(HANG_TIME * 2);
        self.xwayland
            .get_or_try_init(|| x11::connect(&deadline))
            .await
            .ok()
    }

    pub fn connected_xwayland(&self) -> Option<&Session> {
        self.xwayland.get()
    }

    /// Returns XWayland's pid, by the owner of the X11 root window.
    pub async fn xwayland_pid(&self, deadline: &Deadline) -> Option<u32> {
        let ask = |_: &mut Connections, _: &Job| x11::Server::connect().and_then(|x| x.pid(x.root));
        self.queries.run(deadline, ask).await.ok().flatten()
    }

    pub async fn source_of(&self, id: WindowId, deadline: &Deadline) -> Result<WindowSource<'_>> {
        if let Some(sway) = &self.sway {
            return Ok(WindowSource::Sway(sway.clone()));
        }
        let x11_apps = self.x11_apps(deadline).await;
        if x11_apps
            .iter()
            .flat_map(|app| &app.windows)
            .any(|window| window.id == id)
            && let Some(x11) = self.xwayland.get()
        {
            return Ok(WindowSource::Xwayland(x11));
        }
        let mut windows = self.native(&x11_apps, deadline).await?.into_iter();
        let found = windows.find(|it| it.owned.window.id == id);
        Ok(WindowSource::Native(found.ok_or_else(window_gone)?))
    }

    /// Returns the window at a point, and the screen, without the compositor's help. It fails
    /// unless that is the front window, the only one that is known to be uncovered.
    pub async fn front_at(&self, point: Point, deadline: &Deadline) -> Result<(OwnedWindow, Rect)> {
        let mut front = self
            .native(&self.x11_apps(deadline).await, deadline)
            .await?;
        front.retain(|it| it.owned.window.active);
        match front.pop().filter(|_| front.is_empty()) {
            Some(NativeWindow {
                owned,
                screen: Some(screen),
                outdated: false,
            }) if owned.window.bounds.contains(point) => Ok((owned, screen)),
            _ => Err(Error::unsupported(no_window_positions(
                "aiming the pointer there",
            ))),
        }
    }

    /// Returns the only monitor. `None` if there are several.
    pub async fn monitor(&self, deadline: &Deadline) -> Result<Option<Monitor>> {
        let ask = |it: &mut Connections, _: &Job| Monitor::only(&mut it.link);
        self.queries.run(deadline, ask).await
    }

    pub async fn has_keyboard(&self, deadline: &Deadline) -> Result<bool> {
        let ask = |it: &mut Connections, _: &Job| {
            it.link.round_trip().map(|()| it.link.state.has_keyboard)
        };
        self.queries.run(deadline, ask).await
    }

    /// Plugs in the portal's keyboard if there is none, and returns whether this window then has
    /// the focus. With no keyboard, as on a tablet, apps are not told about the focus.
    async fn focus_by_adding_keyboard(&self, id: WindowId, deadline: &Deadline) -> Result<bool> {
        if self.has_keyboard(deadline).await? {
            return Ok(false);
        }
        self.remote.session(deadline).await?;
        let limit = deadline.at_most(HANG_TIME * 2);
        while limit.check().is_ok() {
            if let Some(focus) = self.focus(deadline).await? {
                return Ok(focus.window == id);
            }
            sleep(POLL).await;
        }
        Ok(false)
    }

    pub async fn focus(&self, deadline: &Deadline) -> Result<Option<Focus>> {
        let focus = |owned: OwnedWindow, xid| {
            let OwnedWindow {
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
        // A stalled app cannot say that it has lost the keyboard, perhaps to one with no tree.
        let limit = deadline.at_most(HANG_TIME * 2);
        let native = loop {
            let native = self.native(&x11_apps, deadline).await?;
            match (native.iter()).find(|it| it.outdated && it.owned.window.active) {
                Some(it) if limit.check().is_err() => return Err(app_hung(it.owned.pid)),
                Some(_) => sleep(POLL).await,
                None => break native.into_iter(),
            }
        };
        let mut claims: Vec<_> = native.filter_map(|it| focus(it.owned, None)).collect();
        // If two apps claim the focus, one has not yet learnt that it lost it.
        let agreed = claims.iter().all(|claim| claim.pid == claims[0].pid);
        Ok(claims.pop().filter(|_| agreed))
    }

    pub async fn scene(&self, deadline: &Deadline) -> Result<Option<Scene>> {
        let Some(sway) = self.sway.clone() else {
            return Ok(None);
        };
        self.queries
            .run(deadline, move |_, _| sway.scene().map(Some))
            .await
    }

    /// Waits until XWayland has a window where sway says that it is. sway reports a layout at once,
    /// and passes it on only when the apps have drawn the one before.
    pub async fn wait_for_xwayland_layout(&self, id: WindowId, deadline: &Deadline) -> Result<()> {
        let limit = deadline.at_most(HANG_TIME);
        while limit.check().is_ok()
            && let Some(scene) = self.scene(deadline).await?
        {
            let view = scene.view(id)?;
            let apps = self.x11_apps(deadline).await;
            let mut windows = apps.iter().flat_map(|app| &app.windows);
            if !windows.any(|it| Some(it.id) == view.xid && !view.is_filled_by(it.bounds)) {
                break;
            }
            sleep(POLL).await;
        }
        Ok(())
    }

    /// Lists the X11 apps. It is empty if XWayland is absent or broken, so that the other apps are
    /// still listed.
    async fn x11_apps(&self, deadline: &Deadline) -> Vec<App> {
        match self.xwayland(deadline).await {
            Some(x11) => x11.windows.apps(deadline).await.unwrap_or_default(),
            None => Vec::new(),
        }
    }

    /// Lists the Wayland windows, with the front one first.
    async fn native(&self, x11_apps: &[App], deadline: &Deadline) -> Result<Vec<NativeWindow>> {
        let has_xwayland = self.xwayland.initialized();
        let survey = move |it: &mut Connections, _: &Job| {
            if has_xwayland && it.xwayland.is_none() {
                it.xwayland = x11::Server::connect().ok();
            }
            ScreenLayout::read(&mut it.link, it.xwayland.as_ref())
        };
        let (all, layout) = tokio::join!(
            self.toplevels.list(deadline),
            self.queries.run(deadline, survey)
        );
        let layout = layout.ok().flatten();
        let native = all?
            .into_iter()
            .filter(|it| x11_apps.iter().all(|app| app.pid != it.pid));
        let placed = native.map(|mut it| {
            let position = layout.and_then(|layout| layout.position(it.window.bounds));
            it.window.bounds = position.unwrap_or(it.window.bounds);
            NativeWindow {
                owned: OwnedWindow {
                    pid: it.pid,
                    classes: vec![it.app_name],
                    window: it.window,
                },
                screen: position.and(layout).map(|layout| layout.screen),
                outdated: it.outdated,
            }
        });
        let mut windows: Vec<_> = placed.collect();
        windows.sort_by_key(|it| !it.owned.window.active);
        Ok(windows)
    }
}

#[async_trait]
impl Windows for Desktop {
    async fn apps(&self, deadline: &Deadline) -> Result<Vec<App>> {
        if let Some(scene) = self.scene(deadline).await? {
            if scene.views.iter().any(|view| view.xid.is_some()) {
                // XWayland is already running, and can report when the user types into its windows.
                self.xwayland(deadline).await;
            }
            let windows = scene.views.iter().map(|view| view.owned.clone());
            let mut apps = self.catalog.apps(windows.collect());
            // A floating window lies over the others, whichever was used last.
            let height = |id| scene.view(id).ok().map(|it| (it.visible, it.layer));
            for app in &mut apps {
                app.windows.sort_by_key(|window| Reverse(height(window.id)));
            }
            return Ok(apps);
        }
        let mut apps = self.x11_apps(deadline).await;
        let native = self.native(&apps, deadline).await?.into_iter();
        apps.extend(self.catalog.apps(native.map(|it| it.owned).collect()));
        apps.sort_by_key(|app| !app.frontmost);
        Ok(apps)
    }

    async fn installed(&self, _: &Deadline) -> Result<Vec<InstalledApp>> {
        Ok(self.catalog.installed())
    }

    async fn launch(
        &self,
        app: &str,
        resource: Option<&Resource>,
        deadline: &Deadline,
    ) -> Result<Option<u32>> {
        deadline.check()?;
        self.catalog.launch(app, resource)
    }

    async fn default_app(
        &self,
        resource: &Resource,
        deadline: &Deadline,
    ) -> Result<Option<InstalledApp>> {
        self.catalog.default_app(resource, deadline).await
    }

    async fn arrange(&self, window: WindowId, change: Arrange, deadline: &Deadline) -> Result<()> {
        match self.source_of(window, deadline).await? {
            WindowSource::Sway(sway) => {
                let work = move |(): &mut (), job: &Job| sway.arrange(window, change, job);
                self.changes.run(deadline, work).await
            }
            WindowSource::Xwayland(x11) => x11.windows.arrange(window, change, deadline).await,
            WindowSource::Native(found)
                if change == Arrange::Focus
                    && (found.owned.window.active
                        || self.focus_by_adding_keyboard(window, deadline).await?) =>
            {
                Ok(())
            }
            WindowSource::Native(_) => Err(Error::unsupported(
                "this Wayland desktop lets no other program raise, move or close a window. Switch \
                 to it yourself, or start the app under XWayland (env -u WAYLAND_DISPLAY APP)",
            )),
        }
    }

    async fn window_at(&self, point: Point, deadline: &Deadline) -> Result<Option<WindowHit>> {
        if let Some(scene) = self.scene(deadline).await? {
            let owned = scene.view_at(point).map(|view| &view.owned);
            return Ok(owned.map(|it| WindowHit {
                app: AppKey::of_process(it.pid),
                window: Some(it.window.id),
            }));
        }
        // XWayland knows nothing of the other windows, so it is right only while its own is on top.
        match (self.focus(deadline).await?, self.xwayland.get()) {
            (Some(Focus { xid: Some(_), .. }), Some(x11)) => {
                x11.windows.window_at(point, deadline).await
            }
            _ => {
                let (OwnedWindow { pid, window, .. }, _) = self.front_at(point, deadline).await?;
                Ok(Some(WindowHit {
                    app: AppKey::of_process(pid),
                    window: Some(window.id),
                }))
            }
        }
    }

    fn knows_order(&self) -> bool {
        self.sway.is_some()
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
