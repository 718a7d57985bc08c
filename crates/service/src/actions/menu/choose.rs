//! Choosing a menu's item: where it is, or by opening each menu on the way as a user would.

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
use tokio::time::Instant;

use super::{
    TITLES,
    items::{is_called, is_entry},
};
use crate::{
    actions::{Manner, click::after_pressing, hands::midway},
    apps::Place,
    call::Call,
    checks::modal_over,
    policy::asks_about_entry,
    resolve::Target,
    settle::Expect,
    view::View,
};

pub(in crate::actions) const OPEN_TIME: Duration = Duration::from_secs(2);

impl Call {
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

    pub(in crate::actions) async fn choose(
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
                let dialog = mention(dialog);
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
        let mut clicked: Option<Target> = None;
        for (level, title) in path.iter().enumerate() {
            if level == 0 && self.open_hidden_menu(&view.place, title).await? {
                continue;
            }
            let entry = self.await_item(view, title).await;
            let mut entry = entry.and_then(|entry| self.unless_unasked(view, title, entry));
            // What was clicked on the way may have been a command.
            if let (Err(_), Some(clicked)) = (&entry, &clicked)
                && !self.has_opened_menu(&clicked.view).await
            {
                entry = entry.map_err(midway);
            }
            let entry = self.close_on_failure(&view.place, level, entry).await?;
            expect = self
                .click(&entry, Manner::default())
                .await
                .map_err(|error| if level > 0 { midway(error) } else { error })?;
            clicked = Some(entry);
        }
        Ok(expect)
    }

    async fn has_opened_menu(&self, before: &View) -> bool {
        let is_new = |node: &Node| {
            (node.role.is_menu_item() || node.role == Role::Menu)
                && before
                    .root
                    .walk()
                    .all(|old| old.reference != node.reference)
        };
        let now = self.view(&before.place).await;
        now.is_ok_and(|now| now.root.walk().any(is_new))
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
    pub(in crate::actions) async fn close_on_failure<T>(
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
