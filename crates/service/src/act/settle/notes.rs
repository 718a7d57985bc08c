//! What a reply says beside its diff.

use std::fmt;

use deskhand_desktop::reply::{INEXACT_NOTE, PASSWORD_NOTE};
use deskhand_tree::{App, Node, Rect, Window, outline::mention, text::quote_start};

use super::Before;
use crate::{
    model::{
        location::{describe, with_new_window},
        view::View,
    },
    observe::Observer,
};

pub enum Note {
    Quit(App),
    /// A process that showed a window for this app has ended, as a plug-in does.
    BackIn(App),
    /// Another app has come to the front.
    InFront(App),
    /// Another app has opened a window, and stayed behind.
    Opened(App),
    /// A page that the step opened has not finished loading.
    Loading(Node),
    /// An element that kept changing by itself no longer does.
    Stopped(Node),
    /// A window of the app that was not read has become the active one.
    Activated(Window),
    /// Where a window is after it was arranged.
    Placed(Rect),
    /// The file of this name has been written.
    Saved(String),
    AlreadySo,
    NotExactly,
    NoOption,
    AwaitsReturn,
    Password,
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Quit(app) => write!(
                f,
                "{} has quit, or has closed its last window",
                describe(app)
            ),
            Self::BackIn(app) => write!(f, "that window has closed; {} goes on", describe(app)),
            Self::InFront(app) => write!(
                f,
                "{} is now in front: see --app {}",
                describe(app),
                app.pid
            ),
            Self::Opened(app) => write!(
                f,
                "{} has opened a window: see --app {}",
                describe(app),
                app.pid
            ),
            Self::Loading(page) => write!(
                f,
                "{} is still loading: wait for what you need in it",
                mention(page)
            ),
            Self::Stopped(node) => write!(f, "{} has stopped changing", mention(node)),
            Self::Activated(window) => write!(
                f,
                "window {} is now active: see",
                quote_start(&window.title, 200)
            ),
            Self::Placed(Rect {
                x,
                y,
                width,
                height,
            }) => write!(f, "it is at {x},{y} with size {width}x{height}"),
            Self::Saved(name) => write!(f, "the file {} was written", quote_start(name, 200)),
            Self::AlreadySo => {
                f.write_str("it already had that value or state, so nothing was sent")
            }
            Self::NotExactly => f.write_str(INEXACT_NOTE),
            Self::NoOption => f.write_str("no such option was offered, so the text is only typed"),
            Self::AwaitsReturn => {
                f.write_str("a tool bar's field may take its text only at Return")
            }
            Self::Password => f.write_str(PASSWORD_NOTE),
        }
    }
}

/// The note on an app that is gone.
pub(super) async fn ended(observer: &Observer<'_>, app: &App) -> Note {
    let is_helper = !app.windows.is_empty() && app.windows.iter().all(|window| window.dialog);
    let apps = observer.running().await.unwrap_or_default();
    let is_owner = |it: &App| is_helper && it.key != app.key && it.name == app.name;
    (apps.into_iter().find(is_owner)).map_or_else(|| Note::Quit(app.clone()), Note::BackIn)
}

/// What has happened outside the windows that were read. `apps` are those that run now.
pub(super) fn elsewhere(
    observer: &Observer<'_>,
    before: &Before<'_>,
    after: &View,
    apps: &[App],
) -> Vec<Note> {
    let app = &after.location.app;
    let was_front =
        |other: &App| (before.apps.iter()).any(|old| old.frontmost && old.key == other.key);
    let in_front = apps.iter().find(|other| {
        other.frontmost && other.key != app.key && !was_front(other) && !observer.is_own(other)
    });
    let was_active = |id| before.view.location.window(id).is_some_and(|it| it.active);
    let activated = (app.windows.iter()).find(|window| {
        window.active && after.skipped.contains(&window.id) && !was_active(window.id)
    });
    let is_behind = |other: &&App| {
        other.key != app.key
            && in_front.is_none_or(|front| front.key != other.key)
            && !observer.is_own(other)
    };
    let opened = with_new_window(apps, &before.apps).filter(is_behind);
    let in_front = in_front.cloned().map(Note::InFront);
    in_front
        .into_iter()
        .chain(opened.cloned().map(Note::Opened))
        .chain(activated.cloned().map(Note::Activated))
        .collect()
}
