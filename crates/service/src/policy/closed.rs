//! What is closed to agents within an app that is otherwise open to them.

use deskhand_desktop::{Code, Error, Result};
use deskhand_tree::{
    App, Node, Role, States, Window,
    diff::focus,
    keys::{Chord, Key},
};

use super::{Policy, denied, words};
use crate::model::{step::Step, target::Target, view::View};

impl Policy {
    /// Whether the app must be read to tell if this caller may have its window.
    pub fn may_hold_consent(&self, app: &App) -> bool {
        self.binds && words::is_portal(app)
    }

    /// Takes a portal's windows out of a view, except for the file dialogs that it shows for other apps.
    pub fn drop_consent_dialogs(&self, view: &mut View) {
        if self.may_hold_consent(&view.location.app) {
            let is_listed =
                |top: &Node| view.windows.iter().any(|(handle, _)| *handle == top.handle);
            let is_popup =
                |top: &Node| !is_listed(top) && (top.name.is_empty() || !top.role.is_window());
            view.root
                .children
                .retain(|top| is_popup(top) || lists_files(top));
        }
    }

    /// Refuses a portal while it has any window that the view lacks.
    pub fn check_consent(&self, view: &View) -> Result<()> {
        let is_open = |window: &Window| {
            (0..view.root.children.len()).any(|top| view.window_of(&[top]) == Some(window.id))
        };
        let app = &view.location.app;
        match self.may_hold_consent(app) && !app.windows.iter().all(is_open) {
            true => Err(consent_is_the_users()),
            false => Ok(()),
        }
    }

    /// Whether a web page is a password manager's, which this caller may not see.
    pub fn closes_page(&self, page: &Node) -> bool {
        self.binds && app_of_page(page).is_some_and(|app| self.is_off_limits(&app))
    }

    /// Empties the pages of a password manager that lives in a browser.
    pub fn close_pages(&self, root: &mut Node) -> Result<()> {
        if !self.binds {
            return Ok(());
        }
        let mut has_keyboard = false;
        root.walk_mut(&mut |page| {
            if self.closes_page(page) {
                has_keyboard |= !page.is(States::HIDDEN) && focus(page).is_some();
                page.children.clear();
                (page.name, page.value) = ("Off limits to agents".into(), String::new());
                (page.length, page.more) = (None, 0);
                page.states |= States::UNCOVERED;
            }
        });
        if has_keyboard {
            let message = "the keyboard is in a password manager's page, which is off limits to agents. The user can leave it";
            return Err(Error::new(Code::Denied, message));
        }
        Ok(())
    }
}

/// Whether a step would paste into a plain field, where a password that the user has copied could be read.
pub fn may_show_clipboard(step: &Step, target: Option<&Target>) -> bool {
    let pastes = |chord: &Chord| match chord.key {
        Key::Char('v') => chord.modifiers.ctrl || chord.modifiers.meta,
        Key::Insert => chord.modifiers.shift,
        _ => false,
    };
    match step {
        Step::Keys { chords, .. } => {
            let is_hidden =
                chords.len() == 1 && target.is_some_and(|it| it.node().is(States::PASSWORD));
            chords.iter().any(pastes) && !is_hidden
        }
        _ => step.is_command(target, &["paste"]),
    }
}

/// Refuses to copy an uncovered password, which could then be read wherever it is pasted.
pub(super) fn keep_password_in_its_field(
    step: &Step,
    view: &View,
    target: Option<&Target>,
) -> Result<()> {
    let copies = |chord: &Chord| match chord.key {
        Key::Char('c' | 'x') | Key::Insert => chord.modifiers.ctrl || chord.modifiers.meta,
        Key::Delete => chord.modifiers.shift,
        _ => false,
    };
    let source = match (step, target) {
        (Step::Keys { chords, .. }, _) if chords.iter().any(copies) => target.map(Target::node),
        (Step::Drag(_), _) => target.map(Target::node),
        _ if step.is_command(target, &["copy", "cut"]) => view
            .root
            .walk()
            .find(|it| it.is(States::PASSWORD | States::FOCUSED)),
        _ => None,
    };
    if source.is_some_and(|it| it.is(States::PASSWORD | States::UNCOVERED)) {
        let message = "an agent may not copy a password out of its field. Nothing was sent";
        return Err(Error::new(Code::Denied, message));
    }
    Ok(())
}

/// Refuses the picture of a window in which a secret can be read.
pub fn check_picture(root: &Node) -> Result<()> {
    match root
        .walk()
        .any(|node| node.is(States::UNCOVERED) && !node.is(States::HIDDEN))
    {
        true => Err(denied(
            "a password, a card number or a code can be read in this window, so its picture is not given. Use see, or hide what is marked as uncovered",
        )),
        false => Ok(()),
    }
}

pub(super) fn consent_is_the_users() -> Error {
    Error::new(
        Code::Denied,
        "the desktop's permission dialogs are closed to agents. Ask the user to answer this one",
    )
}

/// A file dialog has a table of files, or a name field that offers earlier names.
fn lists_files(window: &Node) -> bool {
    window.walk().any(|node| {
        node.class == "file chooser"
            || matches!(node.role, Role::Table | Role::ColumnHeader)
            || node.role == Role::ComboBox && node.walk().any(|part| part.is(States::EDITABLE))
    })
}

/// An extension's page, or the browser's own list of passwords, as the app that it stands for.
fn app_of_page(page: &Node) -> Option<App> {
    let (scheme, rest) = page.url.split_once(':')?;
    let name = if scheme.ends_with("extension") {
        page.name.as_str()
    } else if scheme == "about" && rest.starts_with("logins")
        || !scheme.starts_with("http") && rest.starts_with("//password-manager")
    {
        "Passwords"
    } else {
        return None;
    };
    Some(App {
        name: name.to_owned(),
        ..App::default()
    })
}
