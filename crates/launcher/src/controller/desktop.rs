//! Connects the launcher to the desktop service.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU64, Ordering},
    },
    time::Duration,
};

use crate::{self as ui, Event, Handle, Hotkey, PaneId};
use deskhand_chat::FrontApp;
use deskhand_desktop::{
    self as service, App, Caller, Client, InstalledApp, Operation, Reply, Result, operation,
};
use deskhand_os::folders;
use tokio::sync::Mutex;
use tokio::time::timeout;

use super::{capitalised, failure};

/// How long a hotkey waits for the app in front, before the bar opens without it.
const FRONT_APP_DEADLINE: Duration = Duration::from_millis(150);
/// How long a prompt waits for its app's description, before it is sent without it.
const PROMPT_APP_DEADLINE: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub struct Desktop {
    pub ui: Handle,
    pub person: Client,
    installed: Arc<Mutex<Vec<InstalledApp>>>,
    /// The last check found something wrong, so it is made again when the bar opens.
    check_failed: Arc<AtomicBool>,
    /// The user has opened the bar or a chat window.
    opened: Arc<AtomicBool>,
    /// Counts the bar's refreshes, so that the result of an outdated one is dropped.
    bar_refreshes: Arc<AtomicU64>,
    first_run: bool,
}

impl Desktop {
    pub fn new(ui: Handle) -> Self {
        Self {
            ui,
            person: Client::new(Caller::Person),
            installed: Arc::default(),
            check_failed: Arc::default(),
            opened: Arc::default(),
            bar_refreshes: Arc::default(),
            first_run: false,
        }
    }

    /// Also attends to the service's questions, fills the lists, and checks the installation.
    pub fn start(ui: Handle) -> Self {
        let marker = folders::data().map(|folder| folder.join("launcher-has-run"));
        let desktop = Self {
            first_run: marker.as_ref().is_ok_and(|marker| !marker.exists()),
            ..Self::new(ui)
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

    /// Tells the service whether the user is typing. A failure is ignored: a service that cannot be
    /// reached runs no steps that could get in the way.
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

    /// Sends `doctor`'s findings, and returns whether there are any. The agent is checked on the
    /// first run only, since that takes starting it.
    async fn check(&self) -> bool {
        let mut all = self.person.check().await;
        // A broken settings file is left to its watcher, which gives it a row of its own.
        if self.first_run
            && let Ok(file) = folders::settings_file()
            && let Ok(settings) = service::settings::read(&file)
        {
            all.extend(deskhand_agent::check::findings(settings).await);
        }
        let failed = all.into_iter().filter(|found| !found.ok && !found.optional);
        let findings: Vec<_> = failed
            .map(|found| ui::Finding {
                problem: capitalised(&found.detail),
                remedy: capitalised(&found.remedy),
            })
            .collect();
        let any = !findings.is_empty();
        self.check_failed.store(any, Ordering::Relaxed);
        self.ui.send(Event::Findings(findings));
        any
    }

    /// Presses a hotkey on behalf of the portal or of a command. It looks for the app in front
    /// first, since on Wayland that can be known only before the bar takes its place.
    pub async fn press(&self, hotkey: Hotkey) {
        let front = async { Some(self.front(&self.person.front().await.ok()??).await) };
        self.ui.send(Event::Pressed {
            hotkey,
            front: timeout(FRONT_APP_DEADLINE, front).await.ok().flatten(),
        });
    }

    /// Sends a pane's app, and fresh lists. Failures are ignored, since the findings report them.
    pub fn refresh(&self, pane: PaneId, pid: Option<u32>) {
        self.opened.store(true, Ordering::Relaxed);
        let this_refresh =
            (pane == PaneId::BAR).then(|| self.bar_refreshes.fetch_add(1, Ordering::Relaxed) + 1);
        self.spawn(async move |desktop| {
            let running = desktop.list_windows().await.unwrap_or_default();
            let app = match running.into_iter().find(|app| Some(app.pid) == pid) {
                Some(app) => Some(app),
                None => desktop.person.front().await.ok().flatten(),
            };
            if let Some(app) = app {
                let front = desktop.front(&app).await;
                // By now the bar may have been opened again, over another app.
                if this_refresh
                    .is_none_or(|own| own == desktop.bar_refreshes.load(Ordering::Relaxed))
                {
                    desktop.ui.send(Event::Front { pane, front });
                }
            }
            if pane == PaneId::BAR {
                desktop.ui.send(Event::Flows(super::flows::list()));
                let _ = desktop.list_installed().await;
                if desktop.check_failed.swap(false, Ordering::Relaxed) {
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
        let mut apps = match self.person.run(operation::Apps {}).await? {
            Reply::Apps(apps) => apps,
            _ => Vec::new(),
        };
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

    /// Lifts an earlier stop, and describes the app that a prompt is about.
    pub async fn begin_request(&self, pid: Option<u32>) -> Option<FrontApp> {
        let described = deskhand_agent::begin_request(&self.person, pid);
        timeout(PROMPT_APP_DEADLINE, described).await.ok()?.ok()?
    }

    fn operate(&self, operation: Operation) {
        self.spawn(async |desktop| desktop.person.run(operation).await.map(drop));
    }

    pub fn open(&self, app: String) {
        self.spawn(async |desktop| {
            match desktop.person.run(operation::Open::new(app)).await {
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
