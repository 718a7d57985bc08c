//! The operation `open`: a step that launches the app if it shows no window, and one that raises it.

use std::time::Duration;

use deskhand_desktop::{Code, Error, Operation, Reply, Result, operation::Open};
use deskhand_tree::{App, Arrange, InstalledApp, Window, WindowStyle, text::quote_start};

use super::{Pipeline, routes};
use crate::{
    model::{
        location::{Location, called, goes_by, has_word, is_called},
        step::{Launch, Step},
    },
    observe::{Observer, Wait, looks::outline_of},
    record::Performed,
};

const WINDOW_TIME: Duration = Duration::from_secs(30);

pub async fn open(
    pipeline: &mut Pipeline<'_>,
    operation: &Operation,
    open: &Open,
) -> Result<Reply> {
    let observer = pipeline.actor.observer;
    let mut found = find(observer, open).await?;
    let mut turn = None;
    if let Found::ToLaunch(launch) = &found {
        turn = Some(pipeline.actor.turn_to_launch(&launch.app.id).await?);
        // Another call may have started it meanwhile.
        found = find(observer, open).await?;
    }
    let mut location = match found {
        Found::Showing(app) => Location::of(app),
        Found::ToLaunch(launch) => {
            observer.may_see(&launch.app)?;
            let coming = Location::of(launch.app.clone());
            let sent = pipeline.run(&Step::Launch(launch), &[], &coming).await?;
            sent.settled
                .after
                .map_or(coming, |after| after.location.clone())
        }
    };
    drop(turn);
    observer
        .progress
        .note(|attempt| attempt.app = Some(location.app.clone()));
    observer.may_see(&location.app)?;
    if let Some(window) = location.front_window().filter(|window| !window.active) {
        match pipeline
            .run(&Step::Arrange(window.id, Arrange::Focus), &[], &location)
            .await
        {
            Err(error) if error.code != Code::Unsupported => return Err(error),
            _ => {}
        }
    }
    location = observer.refresh(&location).await?;
    let view = (observer.view_to_show(&location, &observer.deadline())).await?;
    let reply = outline_of(observer, view).await;
    let app = location.name();
    pipeline
        .recorder
        .note(observer.client, &Performed::on_app(operation, &app, &reply));
    Ok(reply)
}

enum Found {
    Showing(App),
    ToLaunch(Launch),
}

/// What a name means: an app that runs, else one that is installed, else a program.
async fn find(observer: &Observer<'_>, open: &Open) -> Result<Found> {
    let name = open.app.trim();
    let running = past_splash(observer, open).await?;
    let mut found = running
        .iter()
        .find(|app| name.parse() == Ok(app.pid) || is_called(app, name));
    let mut installed = None;
    if found.is_none() {
        let all = observer.reader.installed(&observer.deadline()).await?;
        installed = choose(&all, name)?.cloned();
        found = match &installed {
            Some(entry) => running
                .iter()
                .find(|app| !app.id.is_empty() && goes_by([&app.id], &entry.id)),
            None => called(&running, name).first().copied(),
        };
    }
    if let Some(app) = found.filter(|app| !app.windows.is_empty()) {
        return Ok(Found::Showing(app.clone()));
    }
    let name = found.map_or(name, |app| &app.id);
    let is_unknown_program = installed.is_none() && !running.iter().any(|app| app.id == name);
    let app = match installed {
        Some(InstalledApp {
            name, id, aliases, ..
        }) => App {
            name,
            id,
            aliases,
            ..App::default()
        },
        None => App {
            name: name.into(),
            id: name.into(),
            ..App::default()
        },
    };
    // The user should not be asked about a program that does not exist.
    if is_unknown_program && observer.policy.asks_in(&app) && !deskhand_os::files::is_program(name)
    {
        observer.may_see(&app)?;
        return Err(routes::no_such_app(name));
    }
    Ok(Found::ToLaunch(Launch {
        app,
        is_unknown_program,
        limit: limit_of(open),
    }))
}

fn limit_of(open: &Open) -> Duration {
    open.timeout.map_or(WINDOW_TIME, Duration::from)
}

/// The running apps, once the one to open shows more than its splash screen, if it is starting.
async fn past_splash(observer: &Observer<'_>, open: &Open) -> Result<Vec<App>> {
    let is_starting = |app: &&App| {
        let is_splash = |window: &Window| window.style == WindowStyle::Splash;
        !app.windows.is_empty() && app.windows.iter().all(is_splash)
    };
    let is_up = |apps: &Vec<App>| !called(apps, open.app.trim()).iter().any(is_starting);
    let wait = Wait::polling(observer, limit_of(open)).waiting_for("its splash screen to go");
    wait.until(|| observer.running(), is_up).await
}

/// The installed app that a name means: by whole name or id, else by program, kind or word.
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
