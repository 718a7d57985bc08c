//! Works out which app and window an operation is about.

use deskhand_desktop::{Caller, Code, Error, Reply, Result};
use deskhand_platform::{App, Window, WindowId};
use deskhand_tree::{
    AppKey, AppName, Point, Ref,
    text::{quote_start, quote_unless_plain},
};

use super::{call::Call, pixels};

/// An app, and the window of it that was asked for.
#[derive(Clone, Debug)]
pub(super) struct Place {
    pub app: App,
    pub window: Option<WindowId>,
    /// Read the window's text from its pixels, though the app may have a tree.
    pub ocr: bool,
}

/// What an operation says about where it happens.
#[derive(Clone, Copy, Default)]
pub(super) struct Hints<'a> {
    pub app: Option<&'a str>,
    pub window: Option<&'a str>,
    pub reference: Option<Ref>,
    pub point: Option<Point>,
}

impl<'a> Hints<'a> {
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

impl Place {
    pub fn of(app: App) -> Self {
        Self {
            app,
            window: None,
            ocr: false,
        }
    }

    /// The window that keys and screenshots are for.
    pub fn front_window(&self) -> Option<&Window> {
        let windows = &self.app.windows;
        let asked = windows.iter().find(|window| Some(window.id) == self.window);
        asked
            .or_else(|| windows.iter().find(|window| window.active))
            .or(windows.first())
    }

    /// The one full window that is read, beside dialogs and menus.
    pub fn main_window(&self) -> Option<&Window> {
        let full = |window: &&Window| !window.dialog;
        self.front_window()
            .filter(full)
            .or_else(|| self.app.windows.iter().find(full))
    }

    pub fn name(&self) -> AppName {
        AppName {
            name: self.app.name.clone(),
            pid: self.app.pid,
            id: self.app.id.clone(),
        }
    }
}

pub(super) fn describe(app: &App) -> String {
    format!("{} (pid {})", quote_unless_plain(&app.name), app.pid)
}

/// Whether `name` is the whole of one of these names or ids.
pub(super) fn goes_by<'a>(names: impl IntoIterator<Item = &'a String>, name: &str) -> bool {
    let plain = |text: &str| {
        let lower = text.trim().to_lowercase();
        lower
            .trim_end_matches(".desktop")
            .trim_end_matches(".app")
            .to_owned()
    };
    let name = plain(name);
    !name.is_empty() && names.into_iter().any(|own| plain(own) == name)
}

pub(super) fn is_called(app: &App, name: &str) -> bool {
    goes_by([&app.name, &app.id].into_iter().chain(&app.aliases), name)
}

/// `Calc` is a word of `LibreOffice Calc`, and `TextEdit` of `com.apple.TextEdit`.
pub(super) fn has_word(name: &str, id: &str, word: &str) -> bool {
    let mut words = name
        .split_whitespace()
        .chain(id.trim_end_matches(".desktop").rsplit('.').next());
    !word.is_empty() && words.any(|own| own.to_lowercase() == word.to_lowercase())
}

/// The apps that `name` means: by pid or whole name, else by a word of the name.
pub(super) fn called<'a>(apps: &'a [App], name: &str) -> Vec<&'a App> {
    let exact: Vec<&App> = apps
        .iter()
        .filter(|app| name.parse() == Ok(app.pid) || is_called(app, name))
        .collect();
    if exact.is_empty() {
        apps.iter()
            .filter(|app| has_word(&app.name, &app.id, name))
            .collect()
    } else {
        exact
    }
}

impl Call {
    /// Front to back, with the titles that this caller may not see removed, and passwords masked.
    pub async fn running(&self) -> Result<Vec<App>> {
        let mut apps = self
            .backend()
            .windows
            .apps(&self.deadline())
            .await
            .map_err(crate::from_backend)?;
        // An app that has hidden its windows is in no list.
        let alive =
            |key| apps.iter().any(|app| app.key == key) || self.backend().windows.is_running(key);
        self.service.masks.lock().keep_apps(&alive);
        self.service.refs.lock().keep_apps(&alive);
        self.service.memory.lock().keep_apps(&alive);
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

    pub async fn apps(&self) -> Result<Reply> {
        let mut apps = self.running().await?;
        apps.retain(|app| self.rules.is_none() || !self.is_own(app));
        Ok(Reply::Apps(apps))
    }

    /// What the agent is told of, so it follows the agent's rules whoever asks.
    pub async fn front(&self) -> Result<Option<App>> {
        let mut front = self.frontmost(&self.running().await?).cloned();
        if let Some(app) = front.as_mut().filter(|app| self.is_off_limits(app)) {
            app.windows
                .iter_mut()
                .for_each(|window| window.title.clear());
        }
        Ok(front)
    }

    fn frontmost<'a>(&self, apps: &'a [App]) -> Option<&'a App> {
        let others = apps.iter().filter(|app| !self.is_own(app));
        let mut showing = (others.clone()).filter(|app| app.windows.iter().any(|it| !it.minimized));
        others.clone().find(|app| app.frontmost).or_else(|| {
            let first = showing.next();
            first.filter(|_| self.backend().windows.knows_order() || showing.next().is_none())
        })
    }

    pub async fn place(&self, hints: Hints<'_>) -> Result<Place> {
        let apps = self.running().await?;
        let mut place = match hints {
            Hints {
                reference: Some(reference),
                ..
            } => self.place_of_ref(&apps, reference, hints.app)?,
            Hints {
                point: Some(point),
                app: None,
                window: None,
                ..
            } => self.place_at(&apps, point).await?,
            Hints {
                app: Some(name), ..
            } => self.place_named(&apps, name.trim(), hints.window)?,
            Hints {
                window: Some(title),
                ..
            } => {
                let front = self
                    .frontmost(&apps)
                    .and_then(|app| with_window(&[app], title).ok());
                front.map_or_else(|| with_window(&apps.iter().collect::<Vec<_>>(), title), Ok)?
            }
            _ => Place::of(self.frontmost(&apps).cloned().ok_or_else(|| {
                Error::new(
                    Code::NoApp,
                    "no app is in front. Start one with open, or name one with app",
                )
            })?),
        };
        self.trace.lock().app = Some(place.app.clone());
        self.may_see(&place.app)?;
        if let (Some(point), None, None) = (hints.point, hints.reference, place.window) {
            place.window = self.other_window_at(&place, point).await;
        }
        if self.may_hold_consent(&place.app) {
            self.check_consent(&*self.view(&place).await?)?;
        }
        Ok(place)
    }

    /// The app's window at a point, if a look at the place would leave that window out.
    async fn other_window_at(&self, place: &Place, point: Point) -> Option<WindowId> {
        let (windows, deadline) = (&self.backend().windows, self.deadline());
        let hit = windows.window_at(point, &deadline).await.ok()??.window?;
        let is_full = |window: &Window| window.id == hit && !window.dialog;
        let is_other =
            place.app.windows.iter().any(is_full) && !place.main_window().is_some_and(is_full);
        is_other.then_some(hit)
    }

    /// The same place as it is now.
    pub async fn refresh(&self, place: &Place) -> Result<Place> {
        self.among(&self.running().await?, place)
    }

    pub fn among(&self, apps: &[App], place: &Place) -> Result<Place> {
        let app = apps.iter().find(|app| app.key == place.app.key).cloned();
        let app = app
            .or_else(|| self.unlisted(place.app.key))
            .ok_or_else(|| has_quit(&describe(&place.app)))?;
        Ok(Place {
            app,
            ..place.clone()
        })
    }

    /// The launcher's bar is in no window list.
    fn unlisted(&self, key: AppKey) -> Option<App> {
        self.service.supervisor.launcher_pid(key).map(|pid| App {
            key,
            name: "deskhand".into(),
            pid,
            ..App::default()
        })
    }

    fn place_of_ref(&self, apps: &[App], reference: Ref, named: Option<&str>) -> Result<Place> {
        let known = self.service.refs.lock().get(reference)?;
        let app = apps
            .iter()
            .find(|app| app.key == known.key)
            .cloned()
            .or_else(|| self.unlisted(known.key));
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
        let ocr = pixels::is_from_whole_window(&known.handle);
        Ok(Place {
            window: if ocr { known.window } else { window },
            app,
            ocr,
        })
    }

    async fn place_at(&self, apps: &[App], point: Point) -> Result<Place> {
        let mut hit = self
            .backend()
            .windows
            .window_at(point, &self.deadline())
            .await
            .map_err(crate::from_backend)?;
        if let Some(front) = self.frontmost(apps)
            && self.peer.caller != Caller::Person
            && hit.is_some_and(|hit| self.service.supervisor.is_launcher(hit.app))
        {
            self.await_pause_in_typing().await?;
            self.announce(front, true);
            hit = self.window_under_bar(point).await?;
        }
        let found = hit.and_then(|hit| {
            let app = apps
                .iter()
                .find(|app| app.key == hit.app)
                .cloned()
                .or_else(|| self.unlisted(hit.app))?;
            Some(Place {
                window: hit.window,
                ..Place::of(app)
            })
        });
        found.ok_or_else(|| {
            Error::new(
                Code::NotFound,
                format!("no app has a window at {point}. Points are in screen coordinates"),
            )
        })
    }

    fn place_named(&self, apps: &[App], name: &str, title: Option<&str>) -> Result<Place> {
        let found = called(apps, name);
        if let Some(own) = name
            .parse()
            .ok()
            .and_then(|pid| self.unlisted(self.backend().windows.app_of_process(pid)))
            .filter(|_| found.is_empty())
        {
            return Ok(Place::of(own));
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
            ([only], None) => Ok(Place::of((*only).clone())),
            (several, None) => several
                .iter()
                .find(|app| app.frontmost)
                .map(|app| Place::of((*app).clone()))
                .ok_or_else(|| {
                    let names: Vec<String> =
                        several.iter().take(30).map(|app| describe(app)).collect();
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
}

pub(super) fn has_quit(app: &str) -> Error {
    Error::new(
        Code::NoApp,
        format!("{app} has quit, or has closed its windows. Start it again with open"),
    )
}

fn with_window(apps: &[&App], title: &str) -> Result<Place> {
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
        [(app, window)] => Ok(Place {
            window: Some(window.id),
            ..Place::of((*app).clone())
        }),
        [] => Err(Error::new(
            Code::NotFound,
            format!(
                "no window's title has {title} in it. The titles: {}",
                titles(&all)
            ),
        )),
        several => Err(Error::new(
            Code::Ambiguous,
            format!(
                "{title} is in several titles: {}. Give more of one",
                titles(several)
            ),
        )),
    }
}
