//! Waits for an app that was started to show a window, or the file or address that it was given.

use std::{path::Path, sync::Arc, time::Duration};

use deskhand_desktop::{Code, Error, Result};
use deskhand_platform::Resource;
use deskhand_tree::{App, Node, Role, States, Window, WindowStyle, text::quote_unless_plain};
use parking_lot::Mutex;
use tokio::time::Instant;
use url::Url;

use super::{Note, loading::is_loading};
use crate::{
    model::{
        focus::is_page,
        location::{Location, is_called},
        step::Launch,
        view::{SHOWING, View},
    },
    observe::{Observer, Wait},
};

/// A tree can come a little after its window.
const TREE_TIME: Duration = Duration::from_secs(2);
/// How long a window that only looks like a splash screen is waited out.
const SPLASH_TIME: Duration = Duration::from_secs(10);
/// How long a window that does not name the file must stay as it is, to be taken for the file's.
const QUIET_TIME: Duration = Duration::from_secs(3);
/// How long a page is waited for, before it is said to be loading.
const PAGE_TIME: Duration = Duration::from_secs(15);

/// The app that was started as `pid`, once it has a window that none had `before`.
pub(super) async fn await_window(
    observer: &Observer<'_>,
    launch: &Launch,
    pid: Option<u32>,
    before: &[App],
) -> Result<Location> {
    let (start, coming) = (Instant::now(), &launch.app);

    let is_new = |app: &&App| {
        let old = before.iter().flat_map(|old| &old.windows);
        let mut real = (app.windows.iter()).filter(|it| it.style != WindowStyle::Splash);
        real.any(|window| old.clone().all(|old| old.id != window.id))
    };
    // A launcher script hands over to another process, or to one that is running.
    let is_it = |app: &App| {
        let mut names = [&coming.name, &coming.id]
            .into_iter()
            .chain(&coming.aliases);
        Some(app.pid) == pid
            || names.any(|name| is_called(app, name.rsplit('/').next().unwrap_or(name)))
    };
    if let Some(resource) = &launch.resource {
        return await_resource(observer, launch, resource, pid, before, &is_it).await;
    }
    let look = || async {
        let accepts_any = start.elapsed() >= SPLASH_TIME.min(launch.limit);
        let apps = observer.running().await?;
        let mut fresh = apps.iter().filter(is_new);
        let stranger = || {
            (apps.iter().filter(is_new)).find(|app| app.frontmost && start.elapsed() > TREE_TIME)
        };
        match fresh.find(|app| is_it(app)).or_else(stranger) {
            Some(app) if await_tree(observer, app, accepts_any).await? => {
                Ok(Some(Location::of(app.clone())))
            }
            _ => Ok(None),
        }
    };
    let shown = Wait::polling(observer, launch.limit)
        .waiting_for("its window")
        .until(look, Option::is_some)
        .await?;
    shown.ok_or_else(|| {
        let (name, seconds) = (quote_unless_plain(&coming.name), launch.limit.as_secs_f32());
        let message = format!("{name} was started and showed no window in {seconds} s. Check with apps before you open it again");
        Error::new(Code::Timeout, message)
    })
}

/// The window that shows a file or an address, or that asks something about it first. It may be a new
/// one, an old one with a new tab, or one that had the file open already.
async fn await_resource(
    observer: &Observer<'_>,
    launch: &Launch,
    resource: &Resource,
    pid: Option<u32>,
    before: &[App],
    is_it: &(dyn Fn(&App) -> bool + Sync),
) -> Result<Location> {
    let start = Instant::now();
    let old = |window: &Window| {
        let mut all = before.iter().flat_map(|app| &app.windows);
        all.find(|old| old.id == window.id)
    };
    let is_changed = |window: &Window| old(window).is_none_or(|old| old.title != window.title);
    let file = resource.file.as_deref();
    let names = |window: &Window, name: Option<&std::ffi::OsStr>| {
        name.is_some_and(|name| window.title.contains(&*name.to_string_lossy()))
    };
    // The titles of the app's windows, whether it has been told, and since when both are so.
    let state = Mutex::new((Vec::new(), false, start));
    let look = || async {
        let apps = observer.running().await?;
        // An app can go by another name than its entry, as the parts of an office suite do.
        let has_it = |app: &App| {
            let is_news = |it: &Window| {
                old(it).is_none() || is_changed(it) && names(it, file.and_then(Path::file_name))
            };
            app.frontmost && app.windows.iter().any(is_news) && !observer.is_own(app)
        };
        let mut own = Vec::from_iter(apps.iter().filter(|app| is_it(app)));
        if own.iter().all(|app| !app.windows.iter().any(is_changed)) {
            let is_late =
                start.elapsed() > TREE_TIME || own.is_empty() && is_told(observer, pid, &apps);
            own.extend(apps.iter().filter(|app| is_late && has_it(app)));
        }
        let windows = own
            .iter()
            .flat_map(|&app| app.windows.iter().map(move |it| (app, it)));
        let windows = Vec::from_iter(windows.filter(|(_, it)| it.style != WindowStyle::Splash));
        let is_quiet = {
            let titles = Vec::from_iter(windows.iter().map(|(_, it)| it.title.clone()));
            let (told, mut state) = (is_told(observer, pid, &apps), state.lock());
            if (&titles, told) != (&state.0, state.1) {
                *state = (titles, told, Instant::now());
            }
            // A script that starts an app can stay until the app ends.
            let has_started = own
                .iter()
                .any(|app| before.iter().all(|old| old.key != app.key));
            (told || has_started) && state.2.elapsed() >= QUIET_TIME
        };
        let find = |wanted: &dyn Fn(&Window) -> bool| windows.iter().find(|(_, it)| wanted(it));
        let found = find(&|it| is_changed(it) && names(it, file.and_then(Path::file_stem)))
            .or_else(|| find(&|it| old(it).is_none() && it.dialog))
            .or_else(|| find(&|it| is_changed(it) && (is_quiet || file.is_none())))
            .or_else(|| find(&|it| is_quiet && names(it, file.and_then(Path::file_name))))
            .map(|&found| (found, true));
        let unsure = || find(&|it| is_changed(it) || is_quiet && it.active).map(|&it| (it, false));
        let Some(((app, window), is_sure)) = found.or_else(unsure) else {
            return Ok(None);
        };
        let location = Location {
            window: Some(window.id),
            ..Location::of(app.clone())
        };
        if !await_tree(observer, app, start.elapsed() >= SPLASH_TIME).await? {
            return Ok(None);
        }
        // A browser's window has the page's title, and not the file's name.
        let is_shown = |view: View| view.root.walk().any(|it| is_page_of(it, resource));
        let deadline = observer.deadline();
        let view = observer.view_within(&location, SHOWING, &deadline);
        let is_there = is_sure || view.await.is_ok_and(is_shown);
        Ok(is_there.then(|| location.clone()))
    };
    let wait = Wait::polling(observer, launch.limit).waiting_for("its window");
    wait.until(look, Option::is_some).await?.ok_or_else(|| {
        let (name, seconds) = (quote_unless_plain(&launch.app.name), launch.limit.as_secs_f32());
        let message = format!("{name} was told to open it, and no window showed it in {seconds} s. Check with apps before you open it again");
        Error::new(Code::Timeout, message)
    })
}

/// Whether the process that was started shows windows itself, or has handed its task on and ended.
fn is_told(observer: &Observer<'_>, pid: Option<u32>, apps: &[App]) -> bool {
    let reader = observer.reader;
    let is_at_work = |pid| reader.is_running(reader.app_of_process(pid));
    apps.iter().any(|app| Some(app.pid) == pid) || !pid.is_some_and(is_at_work)
}

/// Whether a page is this file, or is on the site of this address.
fn is_page_of(page: &Node, resource: &Resource) -> bool {
    let Ok(url) = Url::parse(&page.url) else {
        return false;
    };
    match &resource.file {
        Some(file) => url.to_file_path().is_ok_and(|it| it == *file),
        None => Url::parse(&resource.text).is_ok_and(|it| it.host() == url.host()),
    }
}

/// Waits for the page of a window that has opened a resource, if it has one. Says so if that is still loading.
pub(in crate::act) async fn await_page(
    observer: &Observer<'_>,
    location: &Location,
    resource: &Resource,
    limit: Duration,
) -> Result<Option<Note>> {
    let is_web = resource.scheme().starts_with("http");
    let is_ready = |view: &Option<Arc<View>>| {
        view.as_ref().is_some_and(|view| {
            let has_come = |it: &Node| is_page(it) && it.url != "about:blank";
            let is_asking = view.location.front_window().is_some_and(|it| it.dialog);
            let is_unread = view.covered().is_some() || view.picture.is_some();
            is_asking
                || is_unread
                || !view.root.walk().any(is_loading) && (!is_web || view.root.walk().any(has_come))
        })
    };
    let look = || async {
        match observer.view_again(location).await {
            Err(error) if error.code == Code::Unresponsive => Ok(None),
            view => view.map(Some),
        }
    };
    let wait = Wait::on_app(observer, location, limit.min(PAGE_TIME)).await;
    let view = wait.until(look, is_ready).await?;
    let page = view
        .iter()
        .flat_map(|it| it.root.walk())
        .find(|it| is_loading(it));
    Ok(page.map(|page| Note::Loading(page.without_children())))
}

/// False if the app is still too busy to answer, has gone, or shows what looks like a splash screen.
/// With `accepts_any`, it may look so.
pub(in crate::act) async fn await_tree(
    observer: &Observer<'_>,
    app: &App,
    accepts_any: bool,
) -> Result<bool> {
    let look = || async {
        let view = async {
            let location = observer.refresh(&Location::of(app.clone())).await?;
            (observer.tree_view(&location, Vec::new(), SHOWING, &observer.deadline())).await
        };
        Ok(view.await)
    };
    let is_busy_or_gone = |error: &Error| matches!(error.code, Code::Unresponsive | Code::NoApp);
    let has_tree = |top: &Node| !top.is(States::OCR) && !top.children.is_empty();
    let is_final = |view: &Result<View>| match view {
        Ok(view) => view.root.children.iter().any(has_tree),
        Err(error) => is_busy_or_gone(error),
    };
    let wait = Wait::polling(observer, TREE_TIME);
    Ok(match wait.until(look, is_final).await? {
        Ok(view) => accepts_any || !shows_splash(&view),
        Err(error) => !is_busy_or_gone(&error),
    })
}

/// Whether the window in front has nothing to operate, and no title bar or a progress bar.
fn shows_splash(view: &View) -> bool {
    let style = (view.location.front_window()).map(|window| window.style);
    let parts = || view.front().into_iter().flat_map(Node::walk);
    !parts().any(|node| node.role.is_control())
        && (style != Some(WindowStyle::Normal) || parts().any(|it| it.role == Role::ProgressBar))
}
