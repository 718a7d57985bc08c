//! Waits for an app that was started to show a window.

use std::time::Duration;

use deskhand_desktop::{Code, Error, Result};
use deskhand_tree::{App, Node, Role, States, WindowStyle, text::quote_unless_plain};
use tokio::time::Instant;

use crate::{
    model::{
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

/// The app that was started as `pid`, once it has a window that none had `before`.
pub(super) async fn await_window(
    observer: &Observer<'_>,
    launch: &Launch,
    pid: Option<u32>,
    before: &[App],
) -> Result<App> {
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
    let look = || async {
        let accepts_any = start.elapsed() >= SPLASH_TIME.min(launch.limit);
        let apps = observer.running().await?;
        let mut fresh = apps.iter().filter(is_new);
        let stranger = || {
            (apps.iter().filter(is_new)).find(|app| app.frontmost && start.elapsed() > TREE_TIME)
        };
        match fresh.find(|app| is_it(app)).or_else(stranger) {
            Some(app) if await_tree(observer, app, accepts_any).await? => Ok(Some(app.clone())),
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

/// False if the app is still too busy to answer, has gone, or shows what looks like a splash screen.
/// With `accepts_any`, it may look so.
async fn await_tree(observer: &Observer<'_>, app: &App, accepts_any: bool) -> Result<bool> {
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
