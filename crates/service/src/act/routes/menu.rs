//! Chooses a menu's item by opening each menu on the way, since apps fill, enable and check their
//! items then. An item is pressed where it is only if its menus cannot be opened.

use std::{sync::Arc, time::Duration};

use deskhand_desktop::{Code, Error, Outcome, Result};
use deskhand_platform::{Action, EventKind};
use deskhand_tree::{
    Node, Role, States,
    keys::{Chord, Key},
    outline::mention,
    risk::cannot_be_undone,
    text::quote_start,
};
use parking_lot::Mutex;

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
        view::{ALONE, EVERYTHING, View},
    },
    observe::{
        Events, Wait,
        menus::{TITLES, is_called, is_entry, items, no_such_item},
    },
    policy::asks_about_entry,
};

/// How long a menu may take to open.
pub(super) const OPEN_TIME: Duration = Duration::from_secs(2);
/// How long a menu may take to close, or an item to show its new check mark.
const CLOSE_TIME: Duration = Duration::from_millis(500);
const TOGGLED: Expect = Expect::Checked {
    changed: true,
    met: true,
};

/// `item` is where the menu bar has it, if it does.
pub(super) async fn choose(
    permit: &Permit<'_>,
    view: &Arc<View>,
    path: &[String],
    item: Option<&Target>,
) -> Result<Expect> {
    let events = permit.observer.events(&view.location).await;
    Ok(match press_item(permit, view, path, item).await? {
        Expect::Anything if has_flipped_mark(permit, view, events).await => TOGGLED,
        expect => expect,
    })
}

/// Whether a check mark without a name has announced a change. Some apps draw one inside a plain
/// item, where no tree lists it.
async fn has_flipped_mark(permit: &Permit<'_>, view: &View, events: Events) -> bool {
    /// Events come by another way than answers, and can be a little later.
    const EVENT_TIME: Duration = Duration::from_millis(50);
    let (observer, unread) = (permit.observer, Mutex::new(events.clone()));
    let is_mark = |it: Node| it.role.is_menu_item() && it.role.is_checkable() && it.name.is_empty();
    let look = || async {
        let sources = unread.lock().take_sources(EventKind::State);
        for source in sources {
            match observer
                .probe(&view.location, &source, ALONE)
                .await
                .map(is_mark)
            {
                Ok(false) => {}
                Err(error) if error.code == Code::Stale => {}
                found => return found,
            }
        }
        Ok(false)
    };
    let wait = Wait::on(observer, events, EVENT_TIME);
    wait.until(look, |&found| found).await.unwrap_or(false)
}

async fn press_item(
    permit: &Permit<'_>,
    view: &Arc<View>,
    path: &[String],
    item: Option<&Target>,
) -> Result<Expect> {
    let (item, title) = (item.map(Target::node), title_in_bar(view, path));
    let bar = (view.root.path_to(&|node| node.role == Role::MenuBar)).filter(|bar| bar.len() > 1);
    if let Some(dialog) = bar.and_then(|bar| modal_over(&view.root, &bar))
        && (item.is_some() || title.is_some())
    {
        let dialog = mention(dialog);
        return Err(Error::new(
            Code::Disabled,
            format!("the menus are behind {dialog}, which must be answered first"),
        ));
    }
    // A menu that opens unseen could not be closed again.
    let opens_unseen = title.is_some_and(|it| it.is(States::UNKNOWN_VALUE));
    let title = title.filter(|_| !opens_unseen);
    let Some(item) = item else {
        if opens_unseen {
            return Err(why_not_chosen(permit, view, path).await?);
        }
        return match open_and_click(permit, view, path, false).await {
            Err(error) if error.code == Code::NotFound && title.is_some() => {
                Err(with_near_misses(permit, view, path, error).await)
            }
            chosen => chosen,
        };
    };
    if let Some(shown) = view.root.walk().find(|node| node.handle == item.handle) {
        let expect = click(permit, &Target::of(view, shown), ClickOptions::default()).await?;
        return Ok(toggled(permit, view, item).await.unwrap_or(expect));
    }
    let is_out_of_reach = |error: &Error| {
        matches!(
            error.code,
            Code::NotFound | Code::Unsupported | Code::Covered
        ) && error.outcome == Outcome::NotSent
    };
    let failure = match title.is_some() || has_folded_bar(view) {
        true => match open_and_click(permit, view, path, true).await {
            Err(error) if is_out_of_reach(&error) => Some(error),
            chosen => return chosen,
        },
        false => None,
    };
    match (permit.perform(item, Action::Press).await, failure) {
        (Ok(true), _) => {}
        (Ok(false), None) => return open_and_click(permit, view, path, true).await,
        (Ok(false), Some(error)) => return Err(error),
        // Opening its menu has removed it.
        (Err(gone), Some(error)) if gone.code == Code::Stale => return Err(error),
        (Err(error), _) => return Err(error),
    }
    let toggled = toggled(permit, view, item).await;
    Ok(toggled.unwrap_or_else(|| after_pressing(item)))
}

/// Whether a window has a menu bar whose titles come into sight only when one is opened.
fn has_folded_bar(view: &View) -> bool {
    let windows = (view.root.children.iter()).filter(|top| top.role.is_window());
    (windows.flat_map(Node::walk)).any(|it| it.role == Role::MenuBar && it.children.is_empty())
}

/// The title that a path starts at, in a menu bar that shows in a window. A Mac's bar is in none,
/// and keeps its items up to date for whoever reads them.
fn title_in_bar<'a>(view: &'a View, path: &[String]) -> Option<&'a Node> {
    let windows = (view.root.children.iter()).filter(|top| top.role.is_window());
    let bars = windows
        .flat_map(Node::walk)
        .filter(|node| node.role == Role::MenuBar);
    let mut titles = bars.flat_map(|bar| &bar.children);
    titles.find(|title| path.first().is_some_and(|first| is_called(title, first)))
}

/// Clicks the entries of a path one by one. If `is_judged`, the policy has seen the last as an item
/// of the menu bar.
async fn open_and_click(
    permit: &Permit<'_>,
    view: &Arc<View>,
    path: &[String],
    is_judged: bool,
) -> Result<Expect> {
    // An open menu takes the keyboard, also from another client's keys.
    permit.input().await?;
    let mut expect = Expect::Anything;
    let mut opener: Option<Target> = None;
    for (level, title) in path.iter().enumerate() {
        let in_bar = title_in_bar(view, path).filter(|_| level == 0);
        if level == 0 && in_bar.is_none() && open_hidden_menu(permit, &view.location, title).await?
        {
            continue;
        }
        let step = async {
            let entry = match in_bar.filter(|it| !it.is(States::DISABLED)) {
                Some(title) => Target::of(view, title),
                None => await_item(permit, view, opener.as_ref(), title).await?,
            };
            let entry = if is_judged {
                entry
            } else {
                refuse_unjudged(permit, view, title, entry)?
            };
            // A second click would close a menu that is open.
            let expect = match level + 1 < path.len()
                && entry.node().walk().skip(1).any(|it| it.role.is_menu_item())
            {
                true => Expect::Anything,
                false => click(permit, &entry, ClickOptions::default()).await?,
            };
            Ok((entry, expect))
        };
        match step.await {
            Ok((entry, effect)) => (opener, expect) = (Some(entry), effect),
            Err(error) if level == 0 => return Err(error),
            Err(error) => {
                // What was clicked on the way may have been a command.
                let was_menu = match &opener {
                    Some(opener) => {
                        is_judged
                            || has_opened_menu(permit, &opener.view).await
                            || opens_menu(permit, opener).await
                    }
                    None => true,
                };
                close_menus(permit, view, level).await.map_err(maybe_sent)?;
                return Err(if was_menu { error } else { maybe_sent(error) });
            }
        }
    }
    match opener {
        Some(last) => Ok(toggled(permit, view, last.node()).await.unwrap_or(expect)),
        None => Ok(expect),
    }
}

/// Whether an entry has a submenu, open or not.
async fn opens_menu(permit: &Permit<'_>, entry: &Target) -> bool {
    let now = (permit.observer).probe(&entry.view.location, &entry.node().handle, EVERYTHING);
    now.await
        .is_ok_and(|now| now.role.is_menu_item() && !now.children.is_empty())
}

/// Waits for a chosen item's menu to close, and sees whether its check mark has changed, which no
/// view shows then. Qt gives an item with a check mark the role of a plain one.
async fn toggled(permit: &Permit<'_>, view: &View, item: &Node) -> Option<Expect> {
    let has_toggled = |now: &Node| now.is(States::CHECKED) != item.is(States::CHECKED);
    let is_over = |now: &Node| {
        has_toggled(now) || item.role != Role::MenuItemCheckBox && now.is(States::HIDDEN)
    };
    if !item.role.is_menu_item()
        || item.states.intersects(States::COLLAPSED)
        || !item.children.is_empty()
    {
        return None;
    }
    let now = (permit.observer).watch(&view.location, item, ALONE, CLOSE_TIME, &is_over);
    has_toggled(&now.await.ok()?).then_some(TOGGLED)
}

/// Says why the bar has no item to press for this path.
async fn why_not_chosen(permit: &Permit<'_>, view: &View, path: &[String]) -> Result<Error> {
    let bar = permit.observer.menu_bar(&view.location, EVERYTHING).await?;
    let all = items(&bar, &[]);
    Ok(match all.iter().any(|item| item.path == path) {
        true => {
            let name = quote_start(&path.join(" > "), 200);
            Error::new(Code::Disabled, format!("{name} is disabled"))
        }
        false => no_such_item(&all, path),
    })
}

/// Names the items of the whole bar that are most like a missing one.
async fn with_near_misses(
    permit: &Permit<'_>,
    view: &View,
    path: &[String],
    error: Error,
) -> Error {
    let Ok(bar) = permit.observer.menu_bar(&view.location, EVERYTHING).await else {
        return error;
    };
    let all = items(&bar, &[]);
    match all.iter().any(|item| item.opens_menu) {
        true => no_such_item(&all, path).with_outcome(error.outcome),
        // Its menus have items only while they are open, and the error lists those.
        false => error,
    }
}

/// Presses Escape until the app has its keyboard back, and no more, since the next would close a
/// dialog. Some toolkits close all `levels` at once, and some then stay in the menu bar.
async fn close_menus(permit: &Permit<'_>, before: &View, levels: usize) -> Result<()> {
    let (observer, location) = (permit.observer, &before.location);
    let look = || async { Ok(menu_parts(before, &*observer.view_again(location).await?)) };
    let mut open = look().await?;
    for _ in 0..=levels {
        if open == 0 {
            break;
        }
        let wait = Wait::on_app(observer, location, CLOSE_TIME).await;
        let keyboard = Keyboard::for_window(permit, location, None).await?;
        keyboard.press(&[Chord::plain(Key::Escape)]).await?;
        match wait.until(look, |&now| now != open).await? {
            now if now == open => break,
            now => open = now,
        }
    }
    Ok(())
}

/// Counts the menus and items that have come up since `before`, and the titles that have taken the focus.
fn menu_parts(before: &View, now: &View) -> usize {
    let is_active = |node: &&Node| {
        let old = before
            .root
            .walk()
            .find(|old| old.reference == node.reference);
        old.is_none_or(|old| node.is(States::FOCUSED) && !old.is(States::FOCUSED))
    };
    let is_part =
        |node: &&Node| node.role.is_menu_item() || matches!(node.role, Role::Menu | Role::MenuBar);
    now.root.walk().filter(is_part).filter(is_active).count()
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
    let now = permit.observer.view(&before.location).await;
    now.is_ok_and(|now| menu_parts(before, &now) > 0)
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

/// Waits for an entry of this name to show and be enabled, in the menu that `opener` has opened.
async fn await_item(
    permit: &Permit<'_>,
    before: &View,
    opener: Option<&Target>,
    name: &str,
) -> Result<Target> {
    let observer = permit.observer;
    let wait = Wait::on_app(observer, &before.location, OPEN_TIME)
        .await
        .waiting_for("the menu's entry");
    let look = || observer.view_again(&before.location);
    let is_ready = |view: &Arc<View>| {
        find_entry(view, opener, name).is_some_and(|it| !it.is(States::DISABLED))
    };
    let view = wait.until(look, is_ready).await?;
    let entry = match find_entry(&view, opener, name) {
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

/// Of several items, the last is in the newest menu. One that showed beside the opener is not in its menu.
fn find_entry<'a>(view: &'a View, opener: Option<&Target>, name: &str) -> Option<&'a Node> {
    let is_beside_opener = |node: &Node| {
        opener
            .filter(|it| it.node().role.is_menu_item())
            .is_some_and(|opener| {
                let is_same = |old: &Node| old.reference == node.reference;
                opener.view.root.walk().any(is_same) && !opener.node().walk().skip(1).any(is_same)
            })
    };
    let named = (view.root.walk()).filter(|node| is_entry(node) && is_called(node, name));
    named
        .filter(|node| !is_beside_opener(node))
        .max_by_key(|node| node.role.is_menu_item())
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
