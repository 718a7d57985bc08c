//! `menu`

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use deskhand_platform::{
    Action, Budget, Scope,
    keys::{Chord, Key},
};
use deskhand_tree::{
    Node, Role, States,
    text::{normalize, quote_start},
};

use super::{Aim, Manner, Plan, Step, click::after_pressing, hands::midway};
use crate::{
    Code, Error, Operation, Reply, Result, operation,
    reply::MenuEntry,
    service::{
        apps::{Hints, Place, describe},
        call::Call,
        checks::modal_over,
        policy::{asks_about_entry, cannot_be_undone},
        resolve::Target,
        settle::Expect,
        view::{EVERYTHING, View},
    },
};

pub(super) const OPEN_TIME: Duration = Duration::from_secs(2);
const MAX_LEVELS: usize = 12;
const TITLES: Budget = Budget {
    max_depth: 1,
    ..EVERYTHING
};

/// An item of the menu bar, with the titles that lead to it.
pub(in crate::service) struct Item<'a> {
    pub path: Vec<String>,
    pub node: &'a Node,
    pub opens_menu: bool,
}

/// Every item below `node`, each before those of its submenu.
pub(in crate::service) fn items<'a>(node: &'a Node, above: &[String]) -> Vec<Item<'a>> {
    let mut found = Vec::new();
    for child in &node.children {
        let name = child.name.trim();
        let is_item = child.role.is_menu_item()
            || child.role == Role::Menu && above.last().is_none_or(|title| title != name);
        if is_item && !name.is_empty() {
            let path = [above, &[name.to_owned()]].concat();
            let below = items(child, &path);
            found.push(Item {
                opens_menu: !below.is_empty(),
                path,
                node: child,
            });
            found.extend(below);
        } else {
            found.extend(items(child, above));
        }
    }
    found
}

fn key(path: &[String]) -> Vec<String> {
    // A title may hold the separator itself.
    path.iter()
        .flat_map(|title| title.split('>'))
        .map(normalize)
        .collect()
}

impl Call {
    pub(in crate::service) async fn menu_bar(&self, place: &Place) -> Result<Node> {
        self.menu_bar_within(place, EVERYTHING).await
    }

    /// The bar with the items of the menu that a path starts in, or with all if it starts in none.
    async fn menu_bar_for(&self, place: &Place, path: &[String]) -> Result<Node> {
        if let Some(first) = path.first() {
            let mut bar = self.menu_bar_within(place, TITLES).await?;
            if let Some(title) = bar
                .children
                .iter_mut()
                .find(|title| is_called(title, first))
            {
                *title = self.probe(place, &title.handle.clone(), EVERYTHING).await?;
                let all = items(&bar, &[]);
                if all
                    .iter()
                    .any(|item| !item.opens_menu && key(&item.path) == key(path))
                {
                    return Ok(bar);
                }
            }
        }
        self.menu_bar(place).await
    }

    async fn menu_bar_within(&self, place: &Place, budget: Budget) -> Result<Node> {
        let scope = Scope::Menus {
            pid: place.app.pid,
            window: place.main_window().map(|window| window.id),
        };
        Ok(self
            .read_part(place, &scope, budget, &self.deadline())
            .await?
            .root)
    }

    pub(in crate::service) async fn menu(
        &self,
        operation: &Operation,
        menu: &operation::Menu,
    ) -> Result<Reply> {
        let mut path: Vec<String> = menu
            .path
            .iter()
            .flat_map(|path| path.split('>'))
            .map(|title| title.trim().to_owned())
            .collect();
        if path.len() > MAX_LEVELS || path.iter().any(String::is_empty) {
            return Err(Error::invalid(
                "a menu's path is its titles joined by >, such as \"File > Save As\"",
            ));
        }
        let place = self.place(Hints::new(&menu.app, &menu.window)).await?;
        let bar = match self.menu_bar_for(&place, &path).await {
            Err(error) if error.code == Code::Unsupported && path.is_empty() => {
                let app = describe(&place.app);
                return Err(Error::new(
                    Code::NotFound,
                    format!("{app} has no menu bar. Its menu may be behind a button: see"),
                ));
            }
            Err(error) if error.code == Code::Unsupported => Node::default(),
            other => other?,
        };
        let all = items(&bar, &[]);
        let wanted = key(&path);
        let by_end: Vec<&Item<'_>> = all
            .iter()
            .filter(|item| key(&item.path).ends_with(&wanted))
            .collect();
        let exact = all.iter().find(|item| key(&item.path) == wanted);
        // An open context menu goes before an item of the same name somewhere in the bar.
        let is_elsewhere = exact.is_none() && self.starts_outside(&place, &all, &path).await?;
        let found = exact.or(by_end.first().copied().filter(|_| by_end.len() == 1));
        let mut aims = Vec::new();
        match found {
            _ if path.is_empty() => return Ok(Reply::Menu(entries(&all, &[]))),
            _ if is_elsewhere => {}
            Some(item) if item.opens_menu => return Ok(Reply::Menu(entries(&all, &item.path))),
            Some(item) => {
                path.clone_from(&item.path);
                let view = View::of(place.clone(), item.node.clone());
                aims.push(Aim::Found(Target::new(&Arc::new(view), Vec::new())));
            }
            // Some menus are filled only when they open, and some open from a button.
            None if all.is_empty()
                || all
                    .iter()
                    .any(|item| is_unfilled(item) && wanted.starts_with(&key(&item.path))) => {}
            None => return Err(no_such_item(&all, &path)),
        }
        let plan = Plan::new(Step::Menu { path: path.clone() }, aims);
        let reply = self.carry_out(operation, plan, place).await?;
        let recorder = &self.service.recorder;
        recorder.note_menus(&self.peer.key, &entries(&all, &[]), &path);
        Ok(reply)
    }

    /// Whether a path starts outside the bar: in an open menu, or at a page's or a toolbar's button.
    async fn starts_outside(
        &self,
        place: &Place,
        bar: &[Item<'_>],
        path: &[String],
    ) -> Result<bool> {
        let Some(title) = path.first().filter(|_| !bar.is_empty()) else {
            return Ok(false);
        };
        let called = || bar.iter().filter(|item| is_called(item.node, title));
        if called().any(|item| item.path.len() == 1) {
            return Ok(false);
        }
        let may_be_button = path.len() > 1 && called().next().is_none();
        let view = self.view(place).await?;
        let mut entries = view.root.walk().filter(|node| is_entry(node));
        Ok(entries
            .any(|node| is_called(node, title) && (may_be_button || node.role.is_menu_item())))
    }

    /// Opens a menu of a bar that the app keeps out of sight.
    async fn open_hidden_menu(&self, place: &Place, title: &str) -> Result<bool> {
        let Ok(bar) = self.menu_bar_within(place, TITLES).await else {
            return Ok(false);
        };
        let mut hidden = bar.children.iter().filter(|node| node.is(States::HIDDEN));
        match hidden.find(|node| is_called(node, title)) {
            Some(title) => self.perform(title, Action::Press).await,
            None => Ok(false),
        }
    }

    pub(super) async fn choose(
        &self,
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
                let dialog = deskhand_tree::outline::mention(dialog);
                return Err(Error::new(
                    Code::Disabled,
                    format!("the menus are behind {dialog}, which must be answered first"),
                ));
            }
            if let Some(shown) = view.root.walk().find(|node| node.handle == item.handle) {
                return self
                    .click(&Target::of(view, shown), Manner::default())
                    .await;
            }
            if self.perform(item, Action::Press).await? {
                return Ok(after_pressing(item));
            }
        }
        let mut expect = Expect::Anything;
        for (level, title) in path.iter().enumerate() {
            if level == 0 && self.open_hidden_menu(&view.place, title).await? {
                continue;
            }
            let entry = self.await_item(view, title).await;
            let entry = entry.and_then(|entry| self.unless_unasked(view, title, entry));
            let entry = self.close_on_failure(&view.place, level, entry).await?;
            expect = self
                .click(&entry, Manner::default())
                .await
                .map_err(|error| if level > 0 { midway(error) } else { error })?;
        }
        Ok(expect)
    }

    /// An entry that came up after the path was judged may be more than its title told.
    fn unless_unasked(&self, judged: &Arc<View>, title: &str, entry: Target) -> Result<Target> {
        if self.asks_in(&judged.place.app)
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
    async fn await_item(&self, before: &View, name: &str) -> Result<Target> {
        let place = &before.place;
        let (wanted, end) = (normalize(name), Instant::now() + OPEN_TIME);
        let mut events = self.events(place).await;
        loop {
            let is_last_look = Instant::now() >= end;
            let view = self.view(&self.refresh(place).await?).await?;
            let named = view
                .root
                .walk()
                .filter(|node| is_entry(node) && normalize(&node.name) == wanted);
            let entry = match named.max_by_key(|node| node.role.is_menu_item()) {
                Some(last) if last.role == Role::Button => Some(only_button(before, &view, name)?),
                other => other,
            };
            match entry {
                Some(entry) if entry.is(States::DISABLED) => {
                    return Err(Error::new(
                        Code::Disabled,
                        format!("{} is disabled", quote_start(name, 80)),
                    ));
                }
                Some(entry) => return Ok(Target::of(&view, entry)),
                None if !is_last_look => drop(self.await_change(&mut events, end).await?),
                None => {
                    let offered = view.root.walk().filter(|node| {
                        is_entry(node) && node.role != Role::Button && !node.name.is_empty()
                    });
                    let names: Vec<String> = offered
                        .take(40)
                        .map(|node| quote_start(&node.name, 60))
                        .collect();
                    let message = format!(
                        "no entry {} came up. Showing: {}",
                        quote_start(name, 80),
                        names.join(", ")
                    );
                    return Err(Error::new(Code::NotFound, message));
                }
            }
        }
    }

    /// Leaves no menu open behind a failure.
    pub(super) async fn close_on_failure<T>(
        &self,
        place: &Place,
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
            self.hands(place)
                .await?
                .window(None)
                .await?
                .press(&vec![Chord::plain(Key::Escape); levels])
                .await?;
        }
        result
    }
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

fn is_entry(node: &Node) -> bool {
    node.role.is_menu_item() || matches!(node.role, Role::Menu | Role::Button)
}

fn is_called(node: &Node, title: &str) -> bool {
    normalize(&node.name) == normalize(title)
}

fn is_unfilled(item: &Item<'_>) -> bool {
    let is_submenu = item.path.len() == 1
        || item.node.is(States::COLLAPSED)
        || item.node.walk().any(|part| part.role == Role::Menu);
    is_submenu && !item.opens_menu
}

fn entries(all: &[Item<'_>], under: &[String]) -> Vec<MenuEntry> {
    let leaves = all
        .iter()
        .filter(|item| !item.opens_menu && item.path.starts_with(under));
    let entry = |item: &Item<'_>| MenuEntry {
        path: item.path.clone(),
        shortcut: item.node.shortcut.clone(),
        enabled: !item.node.is(States::DISABLED),
        checked: item.node.is(States::CHECKED),
    };
    leaves.map(entry).collect()
}

fn no_such_item(all: &[Item<'_>], path: &[String]) -> Error {
    let wanted = key(path);
    let likeness = |item: &Item<'_>| {
        let own = key(&item.path);
        let last = own
            .last()
            .zip(wanted.last())
            .map_or(0.0, |(own, wanted)| strsim::jaro_winkler(own, wanted));
        last + if own.first() == wanted.first() {
            0.2
        } else {
            0.0
        }
    };
    let mut near: Vec<(f64, &Item<'_>)> = all.iter().map(|item| (likeness(item), item)).collect();
    near.sort_by(|a, b| b.0.total_cmp(&a.0));
    let names: Vec<String> = near
        .iter()
        .take(4)
        .map(|(_, item)| quote_start(&item.path.join(" > "), 120))
        .collect();
    let path = quote_start(&path.join(" > "), 120);
    Error::new(
        Code::NotFound,
        format!(
            "there is no menu item {path}. Near misses: {}. Without a path, menu lists them all",
            names.join(", ")
        ),
    )
}
