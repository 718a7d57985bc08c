//! Chooses a menu's item: where it is, or by opening each menu on the way as a user would.

use std::{sync::Arc, time::Duration};

use deskhand_desktop::{Code, Error, Result};
use deskhand_platform::Action;
use deskhand_tree::{
    Node, Role, States,
    keys::{Chord, Key},
    outline::mention,
    risk::cannot_be_undone,
    text::{normalize, quote_start},
};

use super::{
    click::{after_pressing, click},
    keyboard::Keyboard,
};
use crate::{
    act::{maybe_sent, permit::Permit, settle::Expect},
    model::{
        location::Location,
        step::ClickOptions,
        target::{Target, modal_over},
        view::View,
    },
    observe::{
        Wait,
        menus::{TITLES, is_called, is_entry},
    },
    policy::asks_about_entry,
};

/// How long a menu may take to open.
pub(super) const OPEN_TIME: Duration = Duration::from_secs(2);

/// `item` is where the menu bar has it, if it does.
pub(super) async fn choose(
    permit: &Permit<'_>,
    view: &Arc<View>,
    path: &[String],
    item: Option<&Target>,
) -> Result<Expect> {
    if let Some(item) = item.map(Target::node) {
        let bar = view
            .root
            .path_to(&|node| node.role == Role::MenuBar)
            .filter(|bar| bar.len() > 1);
        if let Some(dialog) = bar.and_then(|bar| modal_over(&view.root, &bar)) {
            let dialog = mention(dialog);
            return Err(Error::new(
                Code::Disabled,
                format!("the menus are behind {dialog}, which must be answered first"),
            ));
        }
        if let Some(shown) = view.root.walk().find(|node| node.handle == item.handle) {
            return click(permit, &Target::of(view, shown), ClickOptions::default()).await;
        }
        if permit.perform(item, Action::Press).await? {
            return Ok(after_pressing(item));
        }
    }
    let mut expect = Expect::Anything;
    let mut clicked: Option<Target> = None;
    for (level, title) in path.iter().enumerate() {
        if level == 0 && open_hidden_menu(permit, &view.location, title).await? {
            continue;
        }
        let entry = await_item(permit, view, title).await;
        let mut entry = entry.and_then(|entry| refuse_unjudged(permit, view, title, entry));
        // What was clicked on the way may have been a command.
        if let (Err(_), Some(clicked)) = (&entry, &clicked)
            && !has_opened_menu(permit, &clicked.view).await
        {
            entry = entry.map_err(maybe_sent);
        }
        let entry = close_on_failure(permit, &view.location, level, entry).await?;
        expect = click(permit, &entry, ClickOptions::default())
            .await
            .map_err(|error| if level > 0 { maybe_sent(error) } else { error })?;
        clicked = Some(entry);
    }
    Ok(expect)
}

/// Opens a menu of a bar that the app keeps out of sight.
async fn open_hidden_menu(permit: &Permit<'_>, location: &Location, title: &str) -> Result<bool> {
    let Ok(bar) = permit.observer.menu_bar(location, TITLES).await else {
        return Ok(false);
    };
    let mut hidden = bar.children.iter().filter(|node| node.is(States::HIDDEN));
    match hidden.find(|node| is_called(node, title)) {
        Some(title) => permit.perform(title, Action::Press).await,
        None => Ok(false),
    }
}

/// Whether a menu is showing that was not `before`.
async fn has_opened_menu(permit: &Permit<'_>, before: &View) -> bool {
    let is_new = |node: &Node| {
        (node.role.is_menu_item() || node.role == Role::Menu)
            && before
                .root
                .walk()
                .all(|old| old.reference != node.reference)
    };
    let now = permit.observer.view(&before.location).await;
    now.is_ok_and(|now| now.root.walk().any(is_new))
}

/// Refuses an entry that is hard to undo, where the policy could not tell that from its title
/// before the menu had opened.
fn refuse_unjudged(
    permit: &Permit<'_>,
    judged: &Arc<View>,
    title: &str,
    entry: Target,
) -> Result<Target> {
    if permit.observer.policy.asks_in(&judged.location.app)
        && cannot_be_undone(&entry.view.root, &entry.path)
        && !asks_about_entry(judged, title)
    {
        let title = quote_start(title, 80);
        let message = format!(
            "{title} needs the user's approval. Use click to reach it, so that they are asked"
        );
        return Err(Error::new(Code::Denied, message));
    }
    Ok(entry)
}

/// Waits for an entry of this name to show. Of several items, the last is in the newest menu.
async fn await_item(permit: &Permit<'_>, before: &View, name: &str) -> Result<Target> {
    let (observer, wanted) = (permit.observer, normalize(name));
    let is_named = |node: &Node| is_entry(node) && normalize(&node.name) == wanted;
    let wait = Wait::on_app(observer, &before.location, OPEN_TIME)
        .await
        .waiting_for("the menu's entry");
    let look = || observer.view_again(&before.location);
    let view = wait
        .until(look, |view| view.root.walk().any(is_named))
        .await?;
    let named = view.root.walk().filter(|node| is_named(node));
    let entry = match named.max_by_key(|node| node.role.is_menu_item()) {
        Some(last) if last.role == Role::Button => only_button(before, &view, name)?,
        Some(item) => item,
        None => return Err(no_entry(&view, name)),
    };
    match entry.is(States::DISABLED) {
        true => Err(Error::new(
            Code::Disabled,
            format!("{} is disabled", quote_start(name, 80)),
        )),
        false => Ok(Target::of(&view, entry)),
    }
}

fn no_entry(view: &View, name: &str) -> Error {
    let offered = (view.root.walk())
        .filter(|node| is_entry(node) && node.role != Role::Button && !node.name.is_empty());
    let names = Vec::from_iter(offered.take(40).map(|node| quote_start(&node.name, 60)));
    let (name, names) = (quote_start(name, 80), names.join(", "));
    Error::new(
        Code::NotFound,
        format!("no entry {name} came up. Showing: {names}"),
    )
}

/// Leaves no menu open behind a failure.
pub(super) async fn close_on_failure<T>(
    permit: &Permit<'_>,
    location: &Location,
    levels: usize,
    result: Result<T>,
) -> Result<T> {
    if levels > 0
        && result.as_ref().is_err_and(|error| {
            matches!(
                error.code,
                Code::NotFound | Code::Disabled | Code::Denied | Code::Ambiguous
            )
        })
    {
        Keyboard::for_window(permit, location, None)
            .await?
            .press(&vec![Chord::plain(Key::Escape); levels])
            .await?;
    }
    result
}

/// The one button of this name, or else the one that has come up since `before`.
fn only_button<'a>(before: &View, now: &'a View, name: &str) -> Result<&'a Node> {
    let is_named = |node: &Node| node.role == Role::Button && is_called(node, name);
    // GTK 4 wraps a menu's button in another of the same name.
    let is_innermost = |node: &&Node| is_named(node) && !node.walk().skip(1).any(is_named);
    let mut buttons: Vec<&Node> = now.root.walk().filter(is_innermost).collect();
    let count = buttons.len();
    if count > 1 {
        buttons.retain(|new| before.root.walk().all(|old| old.reference != new.reference));
    }
    match buttons[..] {
        [only] => Ok(only),
        _ => {
            let name = quote_start(name, 80);
            let message = format!("{count} buttons are called {name}. Use click with one's ref");
            Err(Error::new(Code::Ambiguous, message))
        }
    }
}
