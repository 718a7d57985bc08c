//! `open`

use std::time::Duration;

use deskhand_desktop::{Code, Error, Operation, Outcome, Reply, Result, operation::Open};
use deskhand_platform::{App, Arrange, ErrorKind, InstalledApp, Scope};
use deskhand_tree::text::{quote_start, quote_unless_plain};
use tokio::time::Instant;

use super::{
    apps::{Place, called, goes_by, has_word, is_called},
    call::Call,
    looks::outline_of,
    policy::Risk,
    settle::POLL,
    view::SHOWING,
};
use crate::record::Performed;

const WINDOW_TIME: Duration = Duration::from_secs(30);
/// A tree can come a little after its window.
const TREE_TIME: Duration = Duration::from_secs(2);

impl Call {
    pub async fn open(&self, operation: &Operation, open: &Open) -> Result<Reply> {
        let name = open.app.trim();
        let running = self.running().await?;
        let mut found = running
            .iter()
            .find(|app| name.parse() == Ok(app.pid) || is_called(app, name));
        let mut installed = None;
        if found.is_none() {
            let all = self
                .backend()
                .windows
                .installed(&self.deadline())
                .await
                .map_err(crate::from_backend)?;
            installed = choose(&all, name)?.cloned();
            found = match &installed {
                Some(entry) => running
                    .iter()
                    .find(|app| !app.id.is_empty() && goes_by([&app.id], &entry.id)),
                None => called(&running, name).first().copied(),
            };
        }
        let app = match found.filter(|app| !app.windows.is_empty()) {
            Some(app) => app.clone(),
            None => {
                let limit = open.timeout.map_or(WINDOW_TIME, Duration::from);
                self.launch(
                    found.map_or(name, |app| &app.id),
                    installed.as_ref(),
                    &running,
                    limit,
                )
                .await?
            }
        };
        self.trace.lock().app = Some(app.clone());
        self.may_see(&app)?;
        let place = Place::of(app);
        if let Some(window) = place.front_window().filter(|window| !window.active) {
            match self.arrange(&place, window.id, Arrange::Focus).await {
                Err(error) if error.code != Code::Unsupported => return Err(error),
                _ => {}
            }
        }
        let focused = self.refresh(&place).await?;
        let view = self.view_to_show(&focused, &self.deadline()).await?;
        let reply = outline_of(view, 0, false);
        self.record(&Performed::on_app(operation, &place.name(), &reply));
        Ok(reply)
    }

    async fn launch(
        &self,
        name: &str,
        installed: Option<&InstalledApp>,
        before: &[App],
        limit: Duration,
    ) -> Result<App> {
        let known = installed.cloned().unwrap_or_else(|| InstalledApp {
            name: name.into(),
            id: name.into(),
            ..InstalledApp::default()
        });
        let coming = App {
            name: known.name,
            id: known.id,
            aliases: known.aliases,
            ..App::default()
        };
        self.may_see(&coming)?;
        let missing = || {
            let name = quote_start(name, 80);
            Error::new(
                Code::NoApp,
                format!(
                    "no app called {name} is running or installed. Give its name as the app menu shows it, its id or its path"
                ),
            )
        };
        if installed.is_none() && !before.iter().any(|app| app.id == name) && self.asks_in(&coming)
        {
            // Any program can be named here, and not all of them are harmless.
            which::which(name)
                .ok()
                .or_else(|| std::fs::canonicalize(name).ok())
                .ok_or_else(missing)?;
            self.ask(
                &coming,
                &Risk::new(format!("run the program {}", quote_start(name, 200)), ""),
            )
            .await?;
        }
        let launched = {
            let _floor = self.floor().await?;
            self.announce(&coming, false);
            self.backend()
                .windows
                .launch(&coming.id, &self.deadline())
                .await
        };
        let pid = launched.map_err(|error| {
            if error.kind == ErrorKind::Gone {
                missing()
            } else {
                crate::from_backend(error)
            }
        })?;
        let shown = self.await_window(&coming, pid, before, limit).await;
        shown.map_err(|error| error.with_outcome(Outcome::Unknown))
    }

    /// The app that has been started as `pid`, once it has a window that none had `before`.
    async fn await_window(
        &self,
        coming: &App,
        pid: Option<u32>,
        before: &[App],
        limit: Duration,
    ) -> Result<App> {
        let start = Instant::now();
        let is_new = |app: &&App| {
            app.windows.iter().any(|window| {
                before
                    .iter()
                    .all(|old| old.windows.iter().all(|old| old.id != window.id))
            })
        };
        // A launcher script hands over to another process, or to one that is running.
        let is_it = |app: &App| {
            let mut names = [&coming.name, &coming.id]
                .into_iter()
                .chain(&coming.aliases);
            Some(app.pid) == pid
                || names.any(|name| is_called(app, name.rsplit('/').next().unwrap_or(name)))
        };
        loop {
            let apps = self.running().await?;
            let mut fresh = apps.iter().filter(is_new);
            let stranger = || {
                apps.iter()
                    .filter(is_new)
                    .find(|app| app.frontmost && start.elapsed() > TREE_TIME)
            };
            if let Some(app) = fresh.find(|app| is_it(app)).or_else(stranger)
                && self.await_tree(app).await?
            {
                return Ok(app.clone());
            }
            if start.elapsed() >= limit {
                let (name, seconds) = (quote_unless_plain(&coming.name), limit.as_secs_f32());
                let message = format!(
                    "{name} was started and showed no window in {seconds} s. Check with apps before you open it again"
                );
                return Err(Error::new(Code::Timeout, message));
            }
            self.pause(POLL).await?;
        }
    }

    /// False if its window was only a splash screen, or the app is still too busy to answer.
    async fn await_tree(&self, app: &App) -> Result<bool> {
        let end = Instant::now() + TREE_TIME;
        let scope = Scope::App {
            app: app.key,
            skip: Vec::new(),
        };
        loop {
            match self
                .backend()
                .accessibility
                .read(&scope, SHOWING, &self.deadline())
                .await
            {
                Ok(tree)
                    if tree
                        .root
                        .children
                        .iter()
                        .any(|window| !window.children.is_empty()) =>
                {
                    return Ok(true);
                }
                Err(error) if matches!(error.kind, ErrorKind::Unresponsive | ErrorKind::Gone) => {
                    return Ok(false);
                }
                _ if Instant::now() >= end => {
                    return Ok(self.running().await?.iter().any(|now| now.key == app.key));
                }
                _ => self.pause(POLL * 2).await?,
            }
        }
    }
}

/// By whole name or id; else by program, by kind, or by a word of the name.
fn choose<'a>(installed: &'a [InstalledApp], name: &str) -> Result<Option<&'a InstalledApp>> {
    let exact = installed.iter().find(|app| goes_by([&app.id], name));
    let exact = exact.or_else(|| installed.iter().find(|app| goes_by([&app.name], name)));
    if let Some(app) = exact.or_else(|| installed.iter().find(|app| goes_by(&app.aliases, name))) {
        return Ok(Some(app));
    }
    let near: Vec<&InstalledApp> = installed
        .iter()
        .filter(|app| goes_by([&app.kind], name) || has_word(&app.name, &app.id, name))
        .collect();
    if near.len() > 1 {
        let names: Vec<String> = near
            .iter()
            .take(20)
            .map(|app| quote_start(&app.name, 60))
            .collect();
        return Err(Error::new(
            Code::Ambiguous,
            format!(
                "{} could be {}. Name one",
                quote_start(name, 80),
                names.join(" or ")
            ),
        ));
    }
    Ok(near.first().copied())
}
