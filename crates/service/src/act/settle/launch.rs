//! Waits for an app that was started to show a window.

use std::time::Duration;

use deskhand_desktop::{Code, Error, Result};
use deskhand_tree::{App, text::quote_unless_plain};
use tokio::time::Instant;

use crate::{
    model::{location::is_called, step::Launch},
    observe::{Observer, Wait},
};

/// A tree can come a little after its window.
const TREE_TIME: Duration = Duration::from_secs(2);

/// The app that was started as `pid`, once it has a window that none had `before`.
pub(super) async fn await_window(
    observer: &Observer<'_>,
    launch: &Launch,
    pid: Option<u32>,
    before: &[App],
) -> Result<App> {
    let (start, coming) = (Instant::now(), &launch.app);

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
    let look = || async {
        let apps = observer.running().await?;
        let mut fresh = apps.iter().filter(is_new);
        let stranger = || {
            (apps.iter().filter(is_new)).find(|app| app.frontmost && start.elapsed() > TREE_TIME)
        };
        match fresh.find(|app| is_it(app)).or_else(stranger) {
            Some(app) if await_tree(observer, app).await? => Ok(Some(app.clone())),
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

/// False if its window was only a splash screen, or the app is still too busy to answer.
async fn await_tree(observer: &Observer<'_>, app: &App) -> Result<bool> {
    let wait = Wait::polling(observer, TREE_TIME);
    let look = || async {
        Ok(match observer.has_contents(app).await {
            Ok(true) => Some(true),
            Err(error) if matches!(error.code, Code::Unresponsive | Code::Stale) => Some(false),
            _ => None,
        })
    };
    match wait.until(look, Option::is_some).await? {
        Some(is_ready) => Ok(is_ready),
        // It has no tree.
        None => Ok(observer
            .running()
            .await?
            .iter()
            .any(|now| now.key == app.key)),
    }
}
