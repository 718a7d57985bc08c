//! Between the launcher and the desktop service.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU64, Ordering},
    },
    time::Duration,
};

use deskhand_agent::protocol::FrontApp;
use deskhand_desktop::{
    self as service, App, Caller, Client, InstalledApp, Operation, Reply, Result, operation,
};
use deskhand_launcher::{self as ui, Event, Handle, Hotkey, PaneId};
use deskhand_os::folders;
use tokio::{sync::Mutex, time::timeout};

use super::{capitalised, failure};
use crate::{agent::front_app, commands::doctor};

/// The bar does not wait longer for the name of the app in front.
const GLANCE: Duration = Duration::from_millis(150);
/// Nor does a prompt, which is sent without it.
const LOOKUP: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub struct Desktop {
    pub ui: Handle,
    pub person: Client,
    /// Sees only what an agent may, for what goes into a prompt.
    agent: Client,
    installed: Arc<Mutex<Vec<InstalledApp>>>,
    /// The last check found something wrong, so it is made again when the bar opens.
    ailing: Arc<AtomicBool>,
    /// The user has had the bar open.
    opened: Arc<AtomicBool>,
    /// How often the bar has asked which app is in front.
    bar_looks: Arc<AtomicU64>,
    first_run: bool,
}

impl Desktop {
    pub fn start(ui: Handle) -> Self {
        let marker = folders::data().map(|folder| folder.join("launcher-has-run"));
        let desktop = Self {
            ui,
            person: Client::new(Caller::Person),
            agent: Client::new(Caller::Agent { session: None }),
            installed: Arc::default(),
            ailing: Arc::default(),
            opened: Arc::default(),
            bar_looks: Arc::default(),
            first_run: marker.as_ref().is_ok_and(|marker| !marker.exists()),
        };
        desktop.spawn(super::questions::attend);
        desktop.spawn(async |desktop| {
            let _ = desktop.list_installed().await;
            let _ = desktop.list_windows().await;
            desktop.ui.send(Event::Flows(super::flows::list()));
            if desktop.check().await && desktop.first_run && !desktop.opened.load(Ordering::Relaxed)
            {
                desktop.ui.send(Event::Show);
            }
            Ok(std::fs::write(marker?, "")?)
        });
        desktop
    }

    /// A service that cannot be reached runs no step either, so that is no failure.
    pub fn typing(&self, is_typing: bool) {
        let person = self.person.clone();
        tokio::spawn(async move { person.typing(is_typing).await });
    }

    pub fn last_key(&self) {
        self.spawn(async move |desktop| {
            let asked = std::time::Instant::now();
            let since = desktop.person.since_user_key().await.ok().flatten();
            desktop
                .ui
                .send(Event::LastKey(since.and_then(|ago| asked.checked_sub(ago))));
            Ok(())
        });
    }

    /// Does the work in the background, and shows its failure.
    pub fn spawn<F: Future<Output = Result<()>> + Send + 'static>(
        &self,
        work: impl FnOnce(Self) -> F,
    ) {
        let (ui, work) = (self.ui.clone(), work(self.clone()));
        tokio::spawn(async move {
            match work.await {
                Err(error) if error.code != service::Code::Stopped => {
                    ui.send(Event::Report(failure(&error)))
                }
                _ => {}
            }
        });
    }

    /// Sends `doctor`'s findings, and returns whether there are any. Checking the agent starts one,
    /// so after the first run it is left to a prompt to find out.
    async fn check(&self) -> bool {
        let all = if self.first_run {
            doctor::findings().await
        } else {
            doctor::desktop_findings().await
        };
        // The settings file is watched, and has its own row.
        let failed = all
            .into_iter()
            .filter(|found| found.check != "settings")
            .filter(|found| !found.ok && !found.optional);
        let findings: Vec<_> = failed
            .map(|found| ui::Finding {
                problem: capitalised(&found.detail),
                remedy: capitalised(&found.remedy),
            })
            .collect();
        let any = !findings.is_empty();
        self.ailing.store(any, Ordering::Relaxed);
        self.ui.send(Event::Findings(findings));
        any
    }

    /// A hotkey that did not come by way of the launcher's own window system. On Wayland the app
    /// in front can be known only before the bar takes its place.
    pub async fn press(&self, hotkey: Hotkey) {
        let glance = async { Some(self.front(&self.person.front().await.ok()??).await) };
        self.ui.send(Event::Pressed {
            hotkey,
            front: timeout(GLANCE, glance).await.ok().flatten(),
        });
    }

    /// A failure here is in the findings already.
    pub fn look(&self, pane: PaneId, pid: Option<u32>) {
        self.opened.store(true, Ordering::Relaxed);
        let own_look =
            (pane == PaneId::BAR).then(|| self.bar_looks.fetch_add(1, Ordering::Relaxed) + 1);
        self.spawn(async move |desktop| {
            let running = desktop.list_windows().await.unwrap_or_default();
            let app = match running.into_iter().find(|app| Some(app.pid) == pid) {
                Some(app) => Some(app),
                None => desktop.person.front().await.ok().flatten(),
            };
            if let Some(app) = app {
                let front = desktop.front(&app).await;
                // By now the bar may have been opened again, over another app.
                if own_look.is_none_or(|own| own == desktop.bar_looks.load(Ordering::Relaxed)) {
                    desktop.ui.send(Event::Front { pane, front });
                }
            }
            if pane == PaneId::BAR {
                desktop.ui.send(Event::Flows(super::flows::list()));
                let _ = desktop.list_installed().await;
                if desktop.ailing.swap(false, Ordering::Relaxed) {
                    desktop.check().await;
                }
            }
            Ok(())
        });
    }

    async fn front(&self, app: &App) -> ui::Front {
        let installed = self.installed.lock().await;
        let icon = installed
            .iter()
            .find(|known| known.id == app.id)
            .and_then(|known| known.icon.clone());
        ui::Front {
            pid: app.pid,
            name: app.name.clone(),
            icon,
        }
    }

    async fn list_installed(&self) -> Result<()> {
        let installed = self.person.installed().await?;
        let row = |app: &InstalledApp| ui::App {
            id: app.id.clone(),
            name: app.name.clone(),
            kind: app.kind.clone(),
            icon: app.icon.clone(),
        };
        self.ui
            .send(Event::Apps(installed.iter().map(row).collect()));
        *self.installed.lock().await = installed;
        Ok(())
    }

    async fn list_windows(&self) -> Result<Vec<App>> {
        let mut apps = running(&self.person).await?;
        apps.retain(|app| app.pid != std::process::id());
        let mut windows = Vec::new();
        for app in &apps {
            let front = self.front(app).await;
            windows.extend(app.windows.iter().map(|window| ui::OpenWindow {
                app: front.clone(),
                title: window.title.clone(),
            }));
        }
        self.ui.send(Event::Windows(windows));
        Ok(apps)
    }

    /// Lifts an earlier stop, and describes the app that a prompt is about. If that app has quit,
    /// no other takes its place.
    pub async fn begin_request(&self, pid: Option<u32>) -> Option<FrontApp> {
        let lookup = async {
            self.person.resume().await.ok()?;
            let front = self.agent.front().await.ok()?;
            if pid.is_none() || front.as_ref().map(|app| app.pid) == pid {
                return front;
            }
            running(&self.agent)
                .await
                .ok()?
                .into_iter()
                .find(|app| Some(app.pid) == pid)
        };
        timeout(LOOKUP, lookup).await.ok()?.map(front_app)
    }

    fn operate(&self, operation: Operation) {
        self.spawn(async |desktop| desktop.person.run(operation).await.map(drop));
    }

    pub fn open(&self, app: String) {
        self.spawn(async |desktop| {
            match desktop
                .person
                .run(Operation::Open(operation::Open { app, timeout: None }))
                .await
            {
                // The app is up; only its outline, which nobody asked for, is missing.
                Err(error)
                    if matches!(
                        error.code,
                        service::Code::NoTree | service::Code::NoPermission
                    ) =>
                {
                    Ok(())
                }
                other => other.map(drop),
            }
        });
    }

    pub fn focus(&self, pid: u32, title: String) {
        let window = Some(title).filter(|title| !title.is_empty());
        self.operate(Operation::Window(operation::Window {
            app: Some(pid.to_string()),
            window,
            action: operation::WindowAction::Focus,
            to: None,
        }));
    }

    pub fn click_menu(&self, pid: u32, path: String) {
        self.operate(Operation::Menu(operation::Menu {
            app: Some(pid.to_string()),
            path: Some(path),
            ..Default::default()
        }));
    }

    pub fn list_menu(&self, pid: u32) {
        self.spawn(async move |desktop| {
            let menu = operation::Menu {
                app: Some(pid.to_string()),
                ..Default::default()
            };
            let items = match desktop.person.run(Operation::Menu(menu)).await {
                Ok(Reply::Menu(entries)) => {
                    let item = |entry: service::reply::MenuEntry| ui::MenuItem {
                        path: entry.argument(),
                        shortcut: Some(entry.shortcut).filter(|keys| !keys.is_empty()),
                    };
                    Ok(entries
                        .into_iter()
                        .filter(|entry| entry.enabled)
                        .map(item)
                        .collect())
                }
                Ok(_) => Ok(Vec::new()),
                Err(error) => Err(failure(&error).message),
            };
            desktop.ui.send(Event::Menu { pid, items });
            Ok(())
        });
    }

    pub fn stop(&self) {
        self.spawn(async |desktop| desktop.person.stop().await);
    }
}

async fn running(client: &Client) -> Result<Vec<App>> {
    match client.run(Operation::Apps(operation::Apps {})).await? {
        Reply::Apps(apps) => Ok(apps),
        _ => Ok(Vec::new()),
    }
}
