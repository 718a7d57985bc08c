//! Answers a file dialog as a person would: enters the path, confirms it, and sees what follows.

use std::{
    collections::HashSet,
    fs,
    path::Path,
    sync::Arc,
    time::{Duration, SystemTime},
};

use deskhand_desktop::{Code, Error, Outcome, Result};
use deskhand_platform::Action;
use deskhand_tree::{
    App, Handle, Node, Role, States,
    keys::{Chord, Key},
    outline::mention,
    text::quote_start,
};
use tokio::time::Instant;

use super::{
    choice::{list_options, set_choice},
    click::click,
    editing::field_text,
    keyboard::{FOCUS_TIME, Keyboard},
};
use crate::{
    act::{maybe_sent, permit::Permit, settle::Expect},
    model::{
        file_dialog::{
            Design, FileChoice, FileDialog, Purpose, TypeChoice, is_line, is_one_of, quote_path,
            replace_button, windows_in,
        },
        file_types::{Fit, are_types, fit, no_such_type},
        location::{Location, with_new_window},
        step::ClickOptions,
        target::Target,
        view::{ALONE, View},
    },
    observe::Wait,
};

mod several;

/// How long a dialog may take to close, or to show what is entered.
const CLOSE_TIME: Duration = Duration::from_secs(6);
/// How long an app may show no sign of the file once the dialog has closed. It may only have noted the path.
const OPEN_TIME: Duration = Duration::from_secs(2);
const SAVE_TIME: Duration = Duration::from_secs(6);
/// How long an app may be too busy with the file to answer.
const BUSY_TIME: Duration = Duration::from_secs(60);

/// What changes when a file is written. `None` if there is no such file.
pub(in crate::act) fn stamp(path: &Path) -> Option<(u64, Option<SystemTime>)> {
    let facts = fs::metadata(path).ok()?;
    Some((facts.len(), facts.modified().ok()))
}

/// `owner` is the view of the app that the dialog serves.
pub(super) async fn answer(
    permit: &Permit<'_>,
    owner: &Arc<View>,
    choice: &FileChoice,
) -> Result<Expect> {
    let mut answering = Answering {
        permit,
        choice,
        location: choice.dialog.target.view.location.clone(),
        apps: permit.observer.running().await?,
    };
    answering.location.window = None;
    answering.dialog().await?;
    let [path, others @ ..] = &choice.paths[..] else {
        return Ok(Expect::Nothing);
    };
    let old = stamp(path);
    let answer = async {
        if let Some(file_type) = &choice.file_type {
            answering.choose_type(file_type, path).await?;
        }
        match others {
            [] => match answering.enter(path).await {
                // GTK takes no folder while it lists the recent ones.
                Err(error) if error.code == Code::Disabled && path.is_dir() => {
                    answering.go_home().await?;
                    answering.enter(path).await?;
                }
                entered => entered?,
            },
            _ => several::choose(&answering).await?,
        }
        answering.await_outcome(owner, path, old).await
    };
    answer.await.map_err(|error| match error.outcome {
        Outcome::NotSent => maybe_sent(error),
        _ => error,
    })?;
    Ok(Expect::Checked {
        changed: true,
        met: true,
    })
}

struct Answering<'a> {
    permit: &'a Permit<'a>,
    choice: &'a FileChoice,
    /// The app that shows the dialog.
    location: Location,
    /// The apps that ran before it was answered.
    apps: Vec<App>,
}

/// How things stand after the dialog was confirmed.
enum Progress {
    Open,
    Busy,
    /// The dialog has closed, and the app shows no sign of the file.
    Closed,
    AsksToReplace(Target),
    /// A message has come up over the dialog.
    Refused(String),
    Done,
}

impl Answering<'_> {
    /// The dialog as it is now.
    async fn dialog(&self) -> Result<FileDialog> {
        let view = self.permit.observer.view_again(&self.location).await?;
        let gone = || Error::new(Code::Stale, "the file dialog has closed; see again");
        self.choice.dialog.again(&view).ok_or_else(gone)
    }

    /// Waits for the dialog to have what `find` looks for.
    async fn await_part<T>(
        &self,
        what: &str,
        find: impl Fn(&FileDialog) -> Option<T> + Sync,
    ) -> Result<T> {
        let wait = Wait::on_app(self.permit.observer, &self.location, CLOSE_TIME).await;
        let look = || async { Ok(find(&self.dialog().await?)) };
        let found = wait.until(look, Option::is_some).await?;
        found.ok_or_else(|| Error::failed(format!("the file dialog does not show {what}")))
    }

    async fn keyboard(&self) -> Result<Keyboard<'_>> {
        Keyboard::for_window(self.permit, &self.location, self.choice.dialog.window()).await
    }

    async fn press(&self, chords: &[Chord]) -> Result<()> {
        self.keyboard().await?.press(chords).await
    }

    /// Shows the home folder in GTK's dialog, and hides its field.
    async fn go_home(&self) -> Result<()> {
        let mut chord = Chord::plain(Key::Home);
        chord.modifiers.alt = true;
        let wait = Wait::on_app(self.permit.observer, &self.location, FOCUS_TIME).await;
        self.press(&[chord]).await?;
        wait.pause().await
    }

    async fn choose_type(&self, choice: &TypeChoice, path: &Path) -> Result<()> {
        let is_it = |it: &Target| it.node().handle == choice.drop_down;
        let closed = |now: &FileDialog| {
            now.drop_downs()
                .find(|it| is_it(it) && !it.node().is(States::EXPANDED))
        };
        let mut list = self.await_part("its file types", closed).await?;
        let option = match &choice.option {
            Some(option) => option.clone(),
            None => {
                let types = list_options(self.permit, &list).await?;
                let types = Vec::from_iter(types.iter().map(String::as_str));
                list = self.await_part("its file types", closed).await?;
                let name = path.file_name().unwrap_or_default().to_string_lossy();
                match fit(&name, &list.node().value, &types) {
                    Fit::Choose(option) => option.to_owned(),
                    Fit::None if are_types(&types) => {
                        return Err(no_such_type(&name, &types).with_outcome(Outcome::NoChange));
                    }
                    Fit::None | Fit::Keep | Fit::Extend(_) => return Ok(()),
                }
            }
        };
        set_choice(self.permit, &list, &option).await?;
        let shows_it =
            |it: &Target| it.node().value == option || it.node().is(States::UNKNOWN_VALUE);
        let chosen = |now: &FileDialog| closed(now).filter(shows_it);
        self.await_part("the file's type", chosen).await.map(drop)
    }

    /// Enters a path and confirms it. A folder in a dialog for files is gone into.
    async fn enter(&self, path: &Path) -> Result<()> {
        let text = path.to_string_lossy();
        match self.choice.dialog.design {
            Design::Field => {
                if self.dialog().await?.field().is_none() {
                    self.press(&[Chord::shortcut('l')]).await?;
                }
                let field = self.await_part("a field for a path", FileDialog::field);
                self.fill(&field.await?, &text).await?;
            }
            Design::Panel => match (self.choice.dialog.purpose, path.parent(), path.file_name()) {
                (Purpose::Save, Some(folder), Some(name)) => {
                    self.go_to(folder).await?;
                    let field = self.await_part("a field for the name", FileDialog::field);
                    self.fill(&field.await?, &name.to_string_lossy()).await?;
                }
                _ => self.go_to(path).await?,
            },
            Design::Pixels => {
                let keyboard = self.keyboard().await?;
                // This brings up the field. Ctrl+L would hide one that shows.
                keyboard.type_keys("/").await?;
                self.dialog().await?;
                type_uncompleted(&keyboard, &text).await?;
                // The dialog is read again so that its list of completions has come, which Right closes.
                self.dialog().await?;
                keyboard.press(&[Chord::plain(Key::Right)]).await?;
            }
        }
        self.confirm().await
    }

    /// Shows a folder, or selects a file, in one of macOS's panels.
    async fn go_to(&self, path: &Path) -> Result<()> {
        let before = self.dialog().await?;
        let known = handles(before.target.view.root.walk());
        let mut chord = Chord::plain(Key::Char('g'));
        (chord.modifiers.meta, chord.modifiers.shift) = (true, true);
        self.press(&[chord]).await?;
        let new_field = |now: &FileDialog| {
            let is_it = |it: &&Node| is_line(it) && it.is(States::FOCUSED);
            let view = &now.target.view;
            let mut fields = view.root.walk().filter(is_it);
            let field = fields.find(|it| !known.contains(&it.handle));
            field.map(|it| Target::of(view, it))
        };
        let field = self.await_part("a field for a path", new_field).await?;
        self.fill(&field, &path.to_string_lossy()).await?;
        let keyboard = Keyboard::for_element(self.permit, &field).await?;
        keyboard.press(&[Chord::plain(Key::Return)]).await?;
        let has_gone = |now: &FileDialog| new_field(now).is_none().then_some(());
        self.await_part("that place", has_gone).await
    }

    /// Puts a text into a field in one piece, so that completion cannot get between its characters.
    async fn fill(&self, field: &Target, text: &str) -> Result<()> {
        let (permit, node) = (self.permit, field.node());
        let keyboard = Keyboard::for_element(permit, field).await?;
        let holds_it = async || {
            let is_it = |now: &Option<String>| {
                now.as_ref()
                    .is_some_and(|it| it == text || it.strip_suffix('/') == Some(text))
            };
            let look = || async { Ok(field_text(permit, field).await?.map(|it| it.text)) };
            let wait = Wait::on_app(permit.observer, &self.location, FOCUS_TIME).await;
            Ok::<_, Error>(is_it(&wait.until(look, is_it).await?))
        };
        let action = Action::SetTextSilently(text.into());
        if permit.perform(node, action).await? && holds_it().await? {
            return Ok(());
        }
        type_uncompleted(&keyboard, text).await?;
        match holds_it().await? {
            true => Ok(()),
            false => Err(Error::failed(format!(
                "{} did not take the path, so the dialog is still open",
                mention(node)
            ))),
        }
    }

    async fn confirm(&self) -> Result<()> {
        let Some(button) = self.dialog().await?.accept_button() else {
            return self.press(&[Chord::plain(Key::Return)]).await;
        };
        let node = button.node();
        // Return cancels in some of these, so that a page cannot make use of a held key.
        if node.is(States::OCR) {
            return click(self.permit, &button, ClickOptions::default())
                .await
                .map(drop);
        }
        let is_enabled = |now: &Node| !now.is(States::DISABLED);
        let observer = self.permit.observer;
        let now = observer.watch(&self.location, node, ALONE, FOCUS_TIME, &is_enabled);
        if !is_enabled(&now.await?) {
            let message = format!("{} stays disabled for this path", mention(node));
            return Err(Error::new(Code::Disabled, message));
        }
        // A list of completions would take a click for itself.
        if !self.permit.perform(node, Action::PressUnfocused).await? {
            self.press(&[Chord::plain(Key::Return)]).await?;
        }
        Ok(())
    }

    /// Waits until the app has taken the file or asks something more, and answers "Replace?".
    async fn await_outcome(
        &self,
        owner: &Arc<View>,
        path: &Path,
        old: Option<(u64, Option<SystemTime>)>,
    ) -> Result<()> {
        let (observer, dialog) = (self.permit.observer, &self.choice.dialog);
        let roots = [&owner.root, &dialog.target.view.root];
        let mut known = handles(roots.into_iter().flat_map(windows_in));
        let saves = dialog.purpose == Purpose::Save;
        let patience = if saves { SAVE_TIME } else { OPEN_TIME };
        let (start, mut since) = (Instant::now(), Instant::now());
        let (mut was_open, mut last_stamp) = (true, old);
        let wait = Wait::on_app(observer, &owner.location, BUSY_TIME).await;
        loop {
            let now = stamp(path);
            let is_written = now != old && now == last_stamp && now.is_some_and(|it| it.0 > 0);
            last_stamp = now;
            match self.progress(owner, path, &known).await? {
                Progress::Done => return Ok(()),
                Progress::Closed if saves && is_written => return Ok(()),
                Progress::Closed if was_open => (was_open, since) = (false, Instant::now()),
                Progress::Closed if since.elapsed() >= patience => return Ok(()),
                Progress::Open if since.elapsed() >= CLOSE_TIME => {
                    return Err(self.still_open(path));
                }
                // An app can keep its dialog up while it writes.
                Progress::Open if now != old && !is_written => since = Instant::now(),
                Progress::Open | Progress::Closed => {}
                Progress::Busy => since = Instant::now(),
                Progress::AsksToReplace(button) => {
                    known.extend(handles(windows_in(&button.view.root).into_iter()));
                    click(self.permit, &button, ClickOptions::default()).await?;
                    since = Instant::now();
                }
                Progress::Refused(text) => {
                    let message = format!("the file dialog is still open, under {text}");
                    return Err(Error::failed(message).with_outcome(Outcome::Changed));
                }
            }
            if start.elapsed() >= BUSY_TIME {
                let message = "the app is still busy with the file; wait, and see again";
                return Err(Error::new(Code::Timeout, message));
            }
            wait.pause().await?;
        }
    }

    /// `known` are the windows that are no news.
    async fn progress(
        &self,
        owner: &Arc<View>,
        path: &Path,
        known: &HashSet<Handle>,
    ) -> Result<Progress> {
        // The file may go to another process, as it does to an export plug-in.
        let apps = self.permit.observer.running().await?;
        let is_other = |app: &App| {
            ![&self.location, &owner.location]
                .iter()
                .any(|it| it.app.key == app.key)
        };
        if with_new_window(&apps, &self.apps)
            .any(|app| is_other(app) && !self.permit.observer.is_own(app))
        {
            return Ok(Progress::Done);
        }
        let mut locations = vec![&self.location, &owner.location];
        locations.dedup_by_key(|it| it.app.key);
        let mut views = Vec::new();
        for location in locations {
            match self.permit.observer.view_again(location).await {
                Ok(view) => views.push(view),
                Err(error) if error.code == Code::NoApp => {}
                // A dialog that has no tree can close while its picture is being taken.
                Err(error) if matches!(error.code, Code::Unresponsive | Code::NoTree) => {
                    return Ok(Progress::Busy);
                }
                Err(error) => return Err(error),
            }
        }
        let dialog = &self.choice.dialog;
        let is_open = views.iter().any(|view| dialog.again(view).is_some());
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        for view in &views {
            // A list of completions is a window too, but has no buttons.
            let is_news = |it: &&Node| {
                let is_button = |part: &Node| part.role == Role::Button || part.is(States::OCR);
                !known.contains(&it.handle) && it.walk().any(is_button)
            };
            if let Some(window) = windows_in(&view.root).into_iter().find(is_news) {
                let replace = replace_button(window, &name);
                return Ok(match replace {
                    Some(button) if self.choice.replaces => {
                        Progress::AsksToReplace(Target::of(view, button))
                    }
                    _ if window.walk().any(|it| it.role == Role::ProgressBar) => Progress::Busy,
                    _ if is_open && is_message(window) => Progress::Refused(retold(window)),
                    _ => Progress::Done,
                });
            }
        }
        let mentions = |view: &View| {
            let windows = windows_in(&view.root).into_iter();
            let outside = windows.filter(|it| it.handle != *dialog.handle());
            let own =
                outside.filter(|it| view.root.children.iter().any(|top| top.handle == it.handle));
            let stem = path.file_stem().unwrap_or_default().to_string_lossy();
            let parts = own.flat_map(Node::walk);
            parts
                .filter(|it| it.name.contains(&*stem) || it.value.contains(&*stem))
                .count()
        };
        Ok(match views.last() {
            _ if is_open => Progress::Open,
            None => Progress::Done,
            Some(now) if dialog.purpose != Purpose::Save && mentions(now) > mentions(owner) => {
                Progress::Done
            }
            Some(_) => Progress::Closed,
        })
    }

    fn still_open(&self, path: &Path) -> Error {
        let why = match path.is_dir() {
            true => "It seems to take a file, and this is a folder",
            false => "It may not take this kind of file; see whether it says why",
        };
        let (dialog, path) = (mention(self.choice.dialog.target.node()), quote_path(path));
        Error::failed(format!(
            "{dialog} is still open after {path} was entered. {why}"
        ))
    }
}

/// Types over a field's text. A field completes only at its end, so a stray character stays after
/// the caret until the text is whole.
async fn type_uncompleted(keyboard: &Keyboard<'_>, text: &str) -> Result<()> {
    keyboard.press(&[Chord::shortcut('a')]).await?;
    keyboard.type_keys("=").await?;
    keyboard.press(&[Chord::plain(Key::Left)]).await?;
    keyboard.type_keys(text).await?;
    keyboard.press(&[Chord::plain(Key::Delete)]).await
}

fn handles<'a>(nodes: impl Iterator<Item = &'a Node>) -> HashSet<Handle> {
    nodes.map(|it| it.handle.clone()).collect()
}

/// Whether a window only tells something, and has no options to go on with.
fn is_message(window: &Node) -> bool {
    let goes_on = |it: &Node| {
        it.role.is_control()
            && !it.is(States::READONLY)
            && !(it.role == Role::Button && (it.name.is_empty() || is_one_of(it, "ok|close")))
    };
    !window.walk().any(|it| goes_on(it) || it.is(States::OCR))
}

/// A message's title, text and buttons on one line.
fn retold(window: &Node) -> String {
    let texts = window.walk().skip(1).filter(|it| it.role == Role::Text);
    let text = Vec::from_iter(texts.map(Node::caption)).join(" ");
    let buttons = window.walk().filter(|it| it.role == Role::Button);
    let buttons = Vec::from_iter(buttons.map(mention)).join(", ");
    format!(
        "{}: {} with {buttons}",
        mention(window),
        quote_start(&text, 400)
    )
}
