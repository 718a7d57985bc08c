//! Works out which app and window an operation is about.

use deskhand_desktop::{Code, Error, Result};
use deskhand_tree::{App, AppKey, Point, Ref, Window, WindowId, text::quote_start};

use super::{Observer, refs::Origin};
use crate::model::location::{Location, called, describe, has_quit, is_called};

/// What an operation says about where it happens.
#[derive(Clone, Copy, Default)]
pub struct LocationQuery<'a> {
    pub app: Option<&'a str>,
    pub window: Option<&'a str>,
    pub reference: Option<Ref>,
    pub point: Option<Point>,
}

impl<'a> LocationQuery<'a> {
    pub fn new(app: &'a Option<String>, window: &'a Option<String>) -> Self {
        Self {
            app: app.as_deref(),
            window: window.as_deref(),
            ..Self::default()
        }
    }

    pub fn with(self, reference: Option<Ref>) -> Self {
        Self { reference, ..self }
    }
}

impl Observer<'_> {
    /// The running apps, front to back, with the titles that this caller may not see removed, and passwords masked.
    pub async fn running(&self) -> Result<Vec<App>> {
        let mut apps = self.reader.apps(&self.deadline()).await?;
        // An app that has hidden its windows is in no list.
        self.memory
            .keep_apps(&|key| apps.iter().any(|app| app.key == key) || self.reader.is_running(key));
        for app in &mut apps {
            let is_hidden = self.may_see(app).is_err();
            let passwords = self.passwords(app);
            for window in &mut app.windows {
                if is_hidden {
                    window.title.clear();
                }
                passwords.blot_out(&mut window.title);
            }
        }
        Ok(apps)
    }

    /// The app in front. It goes into an agent's prompt, so a blocked app has no titles, whoever asks.
    pub async fn front(&self) -> Result<Option<App>> {
        let mut front = self.frontmost(&self.running().await?).cloned();
        if let Some(app) = front.as_mut().filter(|app| self.policy.is_off_limits(app)) {
            app.windows
                .iter_mut()
                .for_each(|window| window.title.clear());
        }
        Ok(front)
    }

    /// Whether the app is deskhand itself.
    pub fn is_own(&self, app: &App) -> bool {
        is_called(app, "deskhand") || self.supervisor.is_launcher(app.key)
    }

    pub fn may_see(&self, app: &App) -> Result<()> {
        self.policy.may_see(app, self.is_own(app))
    }

    /// The app in front, passing over deskhand itself.
    pub fn frontmost<'a>(&self, apps: &'a [App]) -> Option<&'a App> {
        let others = apps.iter().filter(|app| !self.is_own(app));
        let mut showing = (others.clone()).filter(|app| app.windows.iter().any(|it| !it.minimized));
        others.clone().find(|app| app.frontmost).or_else(|| {
            let first = showing.next();
            first.filter(|_| self.reader.knows_order() || showing.next().is_none())
        })
    }

    /// Finds the app and window that an operation is about, and refuses one that the caller may not see.
    pub async fn locate(&self, query: LocationQuery<'_>) -> Result<Location> {
        let apps = self.running().await?;
        let mut location = match query {
            LocationQuery {
                reference: Some(reference),
                ..
            } => of_ref(self, &apps, reference, query.app)?,
            LocationQuery {
                point: Some(point),
                app: None,
                window: None,
                ..
            } => at_point(self, &apps, point).await?,
            LocationQuery {
                app: Some(name), ..
            } => named(self, &apps, name.trim(), query.window)?,
            LocationQuery {
                window: Some(title),
                ..
            } => {
                let front = self
                    .frontmost(&apps)
                    .and_then(|app| with_window(&[app], title).ok());
                front.map_or_else(|| with_window(&apps.iter().collect::<Vec<_>>(), title), Ok)?
            }
            _ if let Some(app) = self.default_app => {
                // A process that only showed a dialog for an app ends with that dialog.
                let is_helper = app.windows.iter().all(|window| window.dialog);
                let served = apps.iter().find(|it| is_helper && it.name == app.name);
                let own = self.among(&apps, &Location::of(app.clone()));
                own.or_else(|error| served.cloned().map(Location::of).ok_or(error))?
            }
            _ => Location::of(self.frontmost(&apps).cloned().ok_or_else(|| {
                Error::new(
                    Code::NoApp,
                    "no app is in front. Start one with open, or name one with app",
                )
            })?),
        };
        self.progress
            .note(|attempt| attempt.app = Some(location.app.clone()));
        self.may_see(&location.app)?;
        if let (Some(point), None, None) = (query.point, query.reference, location.window) {
            location.window = other_window_at(self, &location, point).await;
        }
        if self.policy.may_hold_consent(&location.app) {
            self.policy.check_consent(&*self.view(&location).await?)?;
        }
        Ok(location)
    }

    /// The same app and window as they are now.
    pub async fn refresh(&self, location: &Location) -> Result<Location> {
        self.among(&self.running().await?, location)
    }

    /// The same app and window in a newer list of apps.
    pub fn among(&self, apps: &[App], location: &Location) -> Result<Location> {
        let app = apps.iter().find(|app| app.key == location.app.key).cloned();
        let app = app
            .or_else(|| unlisted(self, location.app.key))
            .ok_or_else(|| has_quit(&describe(&location.app)))?;
        Ok(Location {
            app,
            ..location.clone()
        })
    }
}

/// The app's window at a point, if a look at the location would leave that window out.
async fn other_window_at(
    observer: &Observer<'_>,
    location: &Location,
    point: Point,
) -> Option<WindowId> {
    let deadline = observer.deadline();
    let hit = observer
        .reader
        .window_at(point, &deadline)
        .await
        .ok()??
        .window?;
    let is_full = |window: &Window| window.id == hit && !window.dialog;
    let is_other =
        location.app.windows.iter().any(is_full) && !location.main_window().is_some_and(is_full);
    is_other.then_some(hit)
}

/// The launcher, if this is its key. Its bar is in no list of windows.
fn unlisted(observer: &Observer<'_>, key: AppKey) -> Option<App> {
    observer.supervisor.launcher_pid(key).map(|pid| App {
        key,
        name: "deskhand".into(),
        pid,
        ..App::default()
    })
}

fn of_ref(
    observer: &Observer<'_>,
    apps: &[App],
    reference: Ref,
    named: Option<&str>,
) -> Result<Location> {
    let known = observer.memory.refs.lock().get(reference)?;
    let app = apps
        .iter()
        .find(|app| app.key == known.key)
        .cloned()
        .or_else(|| unlisted(observer, known.key));
    let app = app.ok_or_else(|| has_quit(&format!("the app of {reference}")))?;
    if let Some(name) = named
        && let others @ [_, ..] = called(apps, name).as_slice()
        && others.iter().all(|other| other.key != app.key)
    {
        let (owner, name) = (describe(&app), quote_start(name, 80));
        return Err(Error::new(
            Code::NotFound,
            format!("{reference} is in {owner}, not in {name}. A ref needs no app"),
        ));
    }
    let window = known.window.filter(|&id| {
        app.windows
            .iter()
            .any(|window| window.id == id && !window.dialog)
    });
    let ocr = known.origin == Origin::PixelsOnRequest;
    Ok(Location {
        window: if ocr { known.window } else { window },
        app,
        ocr,
    })
}

async fn at_point(observer: &Observer<'_>, apps: &[App], point: Point) -> Result<Location> {
    let hit = observer
        .reader
        .window_at(point, &observer.deadline())
        .await?;
    let found = hit.and_then(|hit| {
        let app = apps
            .iter()
            .find(|app| app.key == hit.app)
            .cloned()
            .or_else(|| unlisted(observer, hit.app))?;
        Some(Location {
            window: hit.window,
            ..Location::of(app)
        })
    });
    found.ok_or_else(|| {
        Error::new(
            Code::NotFound,
            format!("no app has a window at {point}. Points are in screen coordinates"),
        )
    })
}

fn named(
    observer: &Observer<'_>,
    apps: &[App],
    name: &str,
    title: Option<&str>,
) -> Result<Location> {
    let found = called(apps, name);
    if let Some(own) = name
        .parse()
        .ok()
        .and_then(|pid| unlisted(observer, observer.reader.app_of_process(pid)))
        .filter(|_| found.is_empty())
    {
        return Ok(Location::of(own));
    }
    match (found.as_slice(), title) {
        ([], _) => {
            let names: Vec<String> = apps.iter().take(30).map(describe).collect();
            let running = if names.is_empty() {
                "none".to_owned()
            } else {
                names.join(", ")
            };
            let name = quote_start(name, 80);
            Err(Error::new(
                Code::NoApp,
                format!("{name} is not running. Running: {running}. Start an app with open"),
            ))
        }
        (_, Some(title)) => with_window(&found, title),
        ([only], None) => Ok(Location::of((*only).clone())),
        (several, None) => several
            .iter()
            .find(|app| app.frontmost)
            .map(|app| Location::of((*app).clone()))
            .ok_or_else(|| {
                let names: Vec<String> = several.iter().take(30).map(|app| describe(app)).collect();
                let name = quote_start(name, 80);
                Error::new(
                    Code::Ambiguous,
                    format!(
                        "{name} could be {}. Give its pid as the app",
                        names.join(" or ")
                    ),
                )
            }),
    }
}

fn with_window(apps: &[&App], title: &str) -> Result<Location> {
    let wanted = title.to_lowercase();
    let all: Vec<(&App, &Window)> = apps
        .iter()
        .flat_map(|app| app.windows.iter().map(move |window| (*app, window)))
        .collect();
    let titled = |accept: &dyn Fn(&str) -> bool| -> Vec<(&App, &Window)> {
        all.iter()
            .filter(|(_, window)| accept(&window.title.to_lowercase()))
            .copied()
            .collect()
    };
    let mut found = titled(&|own| own == wanted);
    if found.is_empty() {
        found.extend(
            all.iter()
                .filter(|(_, window)| window.id.to_string() == wanted),
        );
    }
    if found.is_empty() {
        found = titled(&|own| own.contains(&wanted));
    }
    let titles = |windows: &[(&App, &Window)]| {
        let titles: Vec<String> = windows
            .iter()
            .take(30)
            .map(|(_, window)| quote_start(&window.title, 100))
            .collect();
        titles.join(", ")
    };
    let title = quote_start(title, 100);
    match found.as_slice() {
        [(app, window)] => Ok(Location {
            window: Some(window.id),
            ..Location::of((*app).clone())
        }),
        [] => Err(Error::new(
            Code::NotFound,
            format!(
                "no window's title has {title} in it. The titles: {}",
                titles(&all)
            ),
        )),
        several => {
            let line = |(app, window): &(&App, &Window)| {
                format!(
                    "\n  --window {}: {} of {} at {},{}{}",
                    window.id,
                    quote_start(&window.title, 100),
                    describe(app),
                    window.bounds.x,
                    window.bounds.y,
                    if window.active { ", active" } else { "" }
                )
            };
            let lines: String = several.iter().take(30).map(line).collect();
            Err(Error::new(
                Code::Ambiguous,
                format!("{title} is in several titles. Give more of one, or an id:{lines}"),
            ))
        }
    }
}
