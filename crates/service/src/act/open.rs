//! The operation `open`: a step that launches an app, if it shows no window or is to open a file or an
//! address, and one that raises it.

use std::{path::Path, time::Duration};

use deskhand_desktop::{Code, Error, Operation, Reply, Result, operation::Open};
use deskhand_os::files::is_on_path;
use deskhand_platform::Resource;
use deskhand_tree::{App, Arrange, InstalledApp, Node, Window, WindowStyle, text::quote_start};

use super::{Pipeline, paths, routes, settle::await_page};
use crate::{
    model::{
        dialog_folder::for_flow,
        location::{Location, called, goes_by, has_word, is_called},
        step::{Launch, Step},
    },
    observe::{Observer, Wait, looks::outline_of},
    peer::Peer,
    record::Performed,
};

mod resource;

const WINDOW_TIME: Duration = Duration::from_secs(30);

pub async fn open(
    pipeline: &mut Pipeline<'_>,
    operation: &Operation,
    open: &Open,
) -> Result<Reply> {
    let (observer, peer) = (pipeline.actor.observer, pipeline.actor.user.peer);
    let mut found = find(observer, peer, open).await?;
    let mut turn = None;
    if let Found::ToLaunch(launch) = &found {
        turn = Some(pipeline.actor.turn_to_launch(&launch.app.id).await?);
        // Another call may have started it meanwhile.
        if launch.resource.is_none() {
            found = find(observer, peer, open).await?;
        }
    }
    let (mut location, resource) = match found {
        Found::Showing(app) => (Location::of(app), None),
        Found::ToLaunch(launch) => {
            observer.may_see(&launch.app)?;
            let (coming, resource) = (Location::of(launch.app.clone()), launch.resource.clone());
            let sent = pipeline.run(&Step::Launch(launch), &[], &coming).await?;
            let after = sent.settled.after;
            (after.map_or(coming, |it| it.location.clone()), resource)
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
    // Later steps go by the active window, and their changes are told against this view. A
    // dialog about the file is shown alone.
    if location.app.frontmost && location.front_window().is_some_and(|it| !it.dialog) {
        location.window = None;
    }
    let mut notes = Vec::new();
    if let Some(resource) = &resource {
        notes.extend(await_page(observer, &location, resource, limit_of(open)).await?);
        location = observer.refresh(&location).await?;
    }
    let view = (observer.view_to_show(&location, &observer.deadline())).await?;
    let mut reply = outline_of(observer, view).await;
    reply.add_notes(notes.iter().map(ToString::to_string).collect());
    let absolute = resource.map(|it| {
        let is_path = Path::new(&it.text).is_absolute();
        Operation::Open(Open {
            app: if is_path {
                for_flow(it.text.as_ref())
            } else {
                it.text
            },
            ..open.clone()
        })
    });
    let (app, operation) = (location.name(), absolute.as_ref().unwrap_or(operation));
    pipeline
        .recorder
        .note(observer.client, &Performed::on_app(operation, &app, &reply));
    Ok(reply)
}

enum Found {
    Showing(App),
    ToLaunch(Launch),
}

/// What the argument means: an address, else an app, else a file, else a program.
async fn find(observer: &Observer<'_>, peer: &Peer, open: &Open) -> Result<Found> {
    let name = open.app.trim();
    let to_open = async |resource| {
        Ok(Found::ToLaunch(
            to_open(observer, peer, open, resource).await?,
        ))
    };
    if let Some(address) = resource::address(peer, name)? {
        return to_open(address).await;
    }
    let path = paths::absolute(peer, name)?;
    let is_path = name.contains('/') || matches!(name, "~" | "." | "..");
    if open.with.is_some() || is_path && path.exists() && !resource::is_program(&path) {
        return to_open(resource::file(&path)?).await;
    }
    let found = match is_path && path.exists() {
        true => find_app(observer, &path.to_string_lossy(), open).await?,
        false => find_app(observer, name, open).await?,
    };
    if !matches!(&found, Found::ToLaunch(launch) if launch.is_unknown_program) {
        return Ok(found);
    }
    // A program is never taken from the caller's folder by its bare name.
    if path.exists() && !resource::is_program(&path) && !is_on_path(name) {
        return to_open(resource::file(&path)?).await;
    }
    let is_file_name = path
        .extension()
        .is_some_and(|it| it.len() <= 4 && it != "app");
    if (is_path || is_file_name && !is_on_path(name)) && !path.exists() {
        let code = if is_file_name {
            Code::NotFound
        } else {
            Code::NoApp
        };
        return Err(Error {
            code,
            ..paths::missing(&path)
        });
    }
    // The user should not be asked about a program that does not exist.
    if let Found::ToLaunch(Launch { app, .. }) = &found
        && observer.policy.asks_in(app)
        && !is_path
        && !is_on_path(name)
    {
        observer.may_see(app)?;
        return Err(routes::no_such_app(name));
    }
    Ok(found)
}

/// The launch that opens a file or an address, in the app that is named or else the user's own choice.
async fn to_open(
    observer: &Observer<'_>,
    peer: &Peer,
    open: &Open,
    resource: Resource,
) -> Result<Launch> {
    let page = Node {
        url: resource.text.clone(),
        ..Node::default()
    };
    if observer.policy.closes_page(&page) {
        let message = "the browser's passwords are off limits to agents";
        return Err(Error::new(Code::Denied, message));
    }
    let (app, is_unknown_program) = match &open.with {
        Some(name) => named_app(observer, peer, name.trim()).await?,
        None => {
            let deadline = observer.deadline();
            let app = observer.reader.default_app(&resource, &deadline).await?;
            let none = || {
                let what = quote_start(&resource.text, 200);
                let message = format!("no app is set to open {what}. Name one with --with");
                Error::new(Code::NoApp, message)
            };
            (not_started(app.ok_or_else(none)?), false)
        }
    };
    let file = resource.file.as_deref();
    Ok(Launch {
        app,
        is_unknown_program,
        is_risky_resource: resource::may_run_code(&resource)
            || file.is_some_and(|it| paths::is_our_settings(peer, it)),
        resource: Some(resource),
        limit: limit_of(open),
    })
}

/// The app that `--with` names, and whether it could be any program.
async fn named_app(observer: &Observer<'_>, peer: &Peer, name: &str) -> Result<(App, bool)> {
    let installed = observer.reader.installed(&observer.deadline()).await?;
    let running = observer.running().await?;
    let is_it = |app: &&App| name.parse() == Ok(app.pid) || is_called(app, name);
    let id = running.iter().find(is_it).map(|app| &app.id[..]);
    let by_id = || installed.iter().find(|app| Some(&app.id[..]) == id);
    if let Some(app) = choose(&installed, name)?.or_else(by_id) {
        return Ok((not_started(app.clone()), false));
    }
    let path = paths::absolute(peer, name)?;
    match name.contains('/') {
        true if resource::is_program(&path) => Ok((program(&path.to_string_lossy()), true)),
        false if is_on_path(name) => Ok((program(name), true)),
        _ => Err(routes::no_such_app(name)),
    }
}

fn not_started(app: InstalledApp) -> App {
    App {
        name: app.name,
        id: app.id,
        aliases: app.aliases,
        ..App::default()
    }
}

fn program(name: &str) -> App {
    App {
        name: name.into(),
        id: name.into(),
        ..App::default()
    }
}

/// What a name means: an app that runs, else one that is installed, else a program.
async fn find_app(observer: &Observer<'_>, name: &str, open: &Open) -> Result<Found> {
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
    Ok(Found::ToLaunch(Launch {
        app: installed.map_or_else(|| program(name), not_started),
        is_unknown_program,
        resource: None,
        is_risky_resource: false,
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
