//! Records what the user does with their own keys and pointer.
//!
//! `follow` puts their input and a rolling view of their apps on a `timeline`. `steps` turns that
//! into operations a few seconds later, when it is known what came of each input. Where the desktop
//! does not report input, `inferred` goes by the apps' events alone.

mod entry;
mod files;
mod follow;
mod hidden;
mod hit;
mod inferred;
mod steps;
mod timeline;

use std::{sync::Arc, time::Duration};

use deskhand_desktop::{
    Operation, Outcome, Reply,
    reply::{Acted, MenuEntry},
};
use deskhand_platform::UserInputs;
use deskhand_tree::{
    App, Node, Role, diff::diff, selector::Path, subject::subject, text::quote_unless_plain,
};
use jiff::Timestamp;
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;

use super::{Performed, Recorder, subjects::of_menu_item};
use crate::{
    model::view::View,
    observe::{
        Observer,
        menus::{self, Lookup},
    },
    peer::ClientKey,
    policy::is_terminal,
};

/// Watching ends by itself after this time. The steps stay, and can still be saved.
const WATCH_TIME: Duration = Duration::from_secs(30 * 60);
/// Stands for a password, whose text is never known here.
const UNKNOWN_PASSWORD: &str = "\u{fffc}";
const IN_TERMINAL: &str = "what you did in a terminal";

/// A step that the user has made.
pub(crate) struct Shown {
    /// Its targets are refs of `before`. It names no app.
    pub operation: Operation,
    pub before: Arc<View>,
    /// The app once it had reacted. `None` if that was not seen.
    pub after: Option<Arc<View>>,
    /// The paths in `before` of its targets, or of the focus for keys.
    pub targets: Vec<Path>,
    /// It fills in a password. Its text is empty, and becomes a secret parameter.
    pub secret: bool,
}

/// One recording's watch on the user.
pub(crate) struct Watch<'a> {
    /// Reads as an agent would, so the policy's blocked apps and pages are closed to it.
    pub observer: &'a Observer<'a>,
    pub recorder: &'a Recorder,
    /// Cancelled when the last steps are to be handed over.
    pub ending: &'a CancellationToken,
}

impl Watch<'_> {
    /// Watches until the recording is saved, its time is up, or its indicator has gone.
    /// `ready` ends once the user can begin.
    pub async fn run(&self, inputs: Option<UserInputs>, ready: oneshot::Sender<()>) {
        let watching = async {
            match inputs {
                Some(inputs) => follow::run(self, inputs, ready).await,
                None => Box::pin(inferred::run(self, ready)).await,
            }
        };
        let time_limit = async {
            tokio::time::sleep(WATCH_TIME).await;
            let minutes = WATCH_TIME.as_secs() / 60;
            self.leave_out(format!("everything after the first {minutes} minutes"));
            self.ending.cancel();
            std::future::pending().await
        };
        let without_indicator = async {
            self.observer.supervisor.launcher_gone().await;
            self.leave_out("everything after the indicator was closed");
            self.ending.cancel();
            std::future::pending().await
        };
        tokio::select! {
            () = watching => {}
            () = without_indicator => {}
            () = time_limit => {}
        }
    }

    fn may_watch(&self, app: &App) -> bool {
        self.observer.may_see(app).is_ok() && !is_terminal(app)
    }

    /// Whether this app may be watched. If not, the recording says that it was left out.
    fn admits(&self, app: &App) -> bool {
        if self.observer.is_own(app) {
            return false;
        }
        if is_terminal(app) {
            self.leave_out(IN_TERMINAL);
        } else if !self.may_watch(app) {
            let name = quote_unless_plain(&app.name);
            self.leave_out(format!("what you did in {name}, which is a blocked app"));
        }
        self.may_watch(app)
    }

    /// Notes something that did not become a step. The words follow "Left out:".
    fn leave_out(&self, what: impl Into<String>) {
        self.recorder
            .leave_out(&ClientKey::Person, None, what.into());
    }

    /// The items beside the one that a step chose from the menu bar, by which a replay heals its path.
    async fn menu_bar(&self, shown: &Shown) -> Vec<MenuEntry> {
        let Operation::Menu(menu) = &shown.operation else {
            return Vec::new();
        };
        let (location, titles) = (&shown.before.location, menu.titles().unwrap_or_default());
        match Box::pin(menus::look_up(self.observer, location, titles, true)).await {
            Ok(Lookup::Item(item)) => item.bar,
            _ => Vec::new(),
        }
    }

    /// Adds a step that was made `at` that time to the recording, with its subjects and effects. `bar`
    /// has the menu bar's items, if it chose one.
    /// Unless it is known to have `caused_changes`, a replay expects only its messages and windows.
    fn keep_at(&self, shown: Shown, at: Timestamp, bar: &[MenuEntry], caused_changes: bool) {
        let Shown {
            mut operation,
            before,
            after,
            targets,
            secret,
        } = shown;
        let lineages = targets.iter().flat_map(|path| before.root.lineage(path));
        if Vec::from_iter(lineages)
            .iter()
            .any(|it| it.role == Role::Terminal)
        {
            return self.leave_out(IN_TERMINAL);
        }
        if let Some(text) = operation.text_mut().filter(|_| secret) {
            *text = UNKNOWN_PASSWORD.into();
        }
        let subjects = match &operation {
            Operation::Menu(menu) => {
                let item = menu.path.as_deref().and_then(|it| it.rsplit(" > ").next());
                Vec::from_iter(item.and_then(|name| of_menu_item(&before, name)))
            }
            _ => Vec::from_iter(targets.iter().map(|path| subject(&before.root, path))),
        };
        let changes = after.as_ref().map(|after| diff(&before.root, &after.root));
        let target = targets.first().and_then(|path| before.root.at(path));
        let app = before.location.name();
        let reply = Reply::Acted(Box::new(Acted {
            outcome: match &changes {
                None => Outcome::Unknown,
                Some(changes) if changes.is_empty() => Outcome::NoChange,
                Some(_) if caused_changes => Outcome::Changed,
                Some(_) => Outcome::Unknown,
            },
            summary: String::new(),
            app: app.clone(),
            target: target.map(Node::without_children),
            changes: changes.unwrap_or_default(),
            meanwhile: Vec::new(),
            earlier: Vec::new(),
            notes: Vec::new(),
            wrote_file: false,
            secret,
            secret_parts: Vec::new(),
        }));
        let performed = Performed {
            before: Some(&before.root),
            trees: after.as_ref().map(|after| (&before, &after.root)),
            targets: &targets,
            subjects: &subjects,
            secret: &[secret],
            ..Performed::on_app(&operation, &app, &reply)
        };
        self.recorder.note_shown(&performed, at, bar);
    }
}
