//! Chooses from an open drop-down whose submenus get their options only as they open.

use std::time::Duration;

use deskhand_desktop::{Code, Error, Result};
use deskhand_tree::{
    Handle, Node, Role, States,
    keys::{Chord, Key},
    outline::mention,
    text::normalize,
};

use super::{check_enabled, drop_down::OFFER_TIME};
use crate::{
    act::{
        permit::Permit,
        routes::{click::click, keyboard::Keyboard, scroll::reveal},
        settle::Expect,
    },
    model::{
        options::{Options, is_option, path_of, pick_among},
        step::ClickOptions,
        target::Target,
        view::{ALONE, EVERYTHING},
    },
};

/// How long a submenu may take to get its entries, or a menu to close.
const REACT_TIME: Duration = Duration::from_millis(500);
/// How many submenus are opened to find an option whose path is not given from the top.
const MAX_OPENED: usize = 40;
const MAX_LEVELS: usize = 20;

fn is_submenu(node: &Node) -> bool {
    matches!(node.role, Role::ListBox | Role::Menu)
        && !node.name.is_empty()
        && node.states.intersects(States::COLLAPSED | States::EXPANDED)
}

pub(super) fn has_submenus(drop_down: &Node) -> bool {
    let lists = drop_down.children.iter();
    lists.flat_map(|it| it.walk().skip(1)).any(is_submenu)
}

/// The options and submenus of one level.
fn entries(menu: &Node) -> Vec<&Node> {
    let of = |it| match is_submenu(it) && menu.role != Role::ComboBox || is_option(it) {
        true => vec![it],
        false => entries(it),
    };
    menu.children.iter().flat_map(of).collect()
}

pub(super) async fn choose(permit: &Permit<'_>, target: &Target, value: &str) -> Result<Expect> {
    let menus = Menus { permit, target };
    let chosen = menus.choose(value).await;
    if chosen.as_ref().is_err_and(|error| {
        !matches!(
            error.code,
            Code::Stopped | Code::Interrupted | Code::Unresponsive
        )
    }) {
        // The first failure is the one to tell.
        menus.close().await.ok();
    }
    chosen
}

struct Menus<'a> {
    permit: &'a Permit<'a>,
    target: &'a Target,
}

impl Menus<'_> {
    async fn choose(&self, value: &str) -> Result<Expect> {
        let node = self.target.node();
        let mut level = self.read(&node.handle).await?;
        let mut path = path_of(value, &entries(&level));
        let first = path
            .first()
            .map(|it| pick_among(node, &entries(&level), it));
        if first.is_some_and(|it| it.is_err_and(|error| error.code == Code::NotFound)) {
            path = self.search(&level, value).await?;
        }
        for (index, name) in path.iter().enumerate() {
            let mut entry = pick_among(&level, &entries(&level), name)?.clone();
            check_enabled(&entry)?;
            if is_submenu(&entry) {
                level = self.open(&entry).await?;
                if index + 1 < path.len() {
                    continue;
                }
                // A submenu that can be chosen itself has an option of its own name.
                entry = pick_among(&level, &entries(&level), &entry.name)?.clone();
            } else if let Some(next) = path.get(index + 1) {
                return Err(Options::of(&entry).not_found(&entry, next));
            }
            self.click(&entry).await?;
            let name = normalize(&entry.name);
            let has_it =
                |now: &Node| !now.is(States::EXPANDED) && normalize(&now.value).contains(&name);
            let now = self.watch(node, OFFER_TIME, &has_it).await?;
            return Ok(Expect::Checked {
                changed: has_it(&now),
                met: has_it(&now),
            });
        }
        Err(Options::of(&level).not_found(node, value))
    }

    /// Opens every submenu, and gives the whole path of the one option that the value names.
    async fn search(&self, top: &Node, value: &str) -> Result<Vec<String>> {
        let mut all = Node::default();
        let mut left = MAX_OPENED;
        self.gather(top, &mut all, &mut left).await?;
        let chosen = Options::of(&all).pick(self.target.node(), value)?;
        let path = all.path_to(&|it| std::ptr::eq(it, chosen));
        let lineage = all.lineage(&path.unwrap_or_default());
        Ok(lineage.iter().skip(1).map(|it| it.name.clone()).collect())
    }

    /// Copies a level into `copy`, with each submenu as a group.
    async fn gather(&self, level: &Node, copy: &mut Node, left: &mut usize) -> Result<()> {
        for entry in entries(level) {
            let mut own = Node::new(Role::Option, &entry.name);
            if is_submenu(entry) && !entry.is(States::DISABLED) {
                *left = left.checked_sub(1).ok_or_else(|| {
                    let owner = mention(self.target.node());
                    Error::invalid(format!("{owner} has more than {MAX_OPENED} submenus. Give the whole path, as in A > B"))
                })?;
                own.role = Role::Group;
                Box::pin(self.gather(&self.open(entry).await?, &mut own, left)).await?;
                if let Some(at) = own
                    .children
                    .iter()
                    .position(|it| it.name == entry.name && is_option(it))
                {
                    own.children.remove(at);
                    own.role = Role::Option;
                }
            }
            copy.children.push(own);
        }
        Ok(())
    }

    /// Opens a submenu, and gives it with its entries.
    async fn open(&self, submenu: &Node) -> Result<Node> {
        let is_open = |now: &Node| now.is(States::EXPANDED);
        if !is_open(&self.read(&submenu.handle).await?) {
            self.click(submenu).await?;
            self.watch(submenu, REACT_TIME * 3, &is_open).await?;
        }
        let is_filled = |now: &Node| !entries(now).is_empty();
        let (observer, location) = (self.permit.observer, &self.target.view.location);
        (observer.watch(location, submenu, EVERYTHING, REACT_TIME, &is_filled)).await
    }

    async fn click(&self, entry: &Node) -> Result<()> {
        let find = async || {
            let view = self
                .permit
                .observer
                .view_again(&self.target.view.location)
                .await?;
            let path = view.root.path_to(&|it| it.handle == entry.handle);
            Ok::<_, Error>(match path {
                Some(path) => Target::new(&view, path),
                None => Target::grafted(
                    &view,
                    self.target.path.clone(),
                    self.read(&entry.handle).await?,
                ),
            })
        };
        let mut target = find().await?;
        if target.node().is(States::HIDDEN) {
            reveal(self.permit, &target).await?;
            target = find().await?;
        }
        click(self.permit, &target, ClickOptions::default())
            .await
            .map(drop)
    }

    /// Escape closes one level at a time, and after the last would close a dialog.
    async fn close(&self) -> Result<()> {
        let (node, location) = (self.target.node(), &self.target.view.location);
        let levels = |it: &Node| it.walk().filter(|it| it.is(States::EXPANDED)).count();
        let mut now = self.read(&node.handle).await?;
        for _ in 0..MAX_LEVELS {
            if !now.is(States::EXPANDED) {
                break;
            }
            let keyboard = Keyboard::for_window(self.permit, location, None).await?;
            keyboard.press(&[Chord::plain(Key::Escape)]).await?;
            let before = levels(&now);
            let has_closed = |it: &Node| levels(it) < before;
            now = (self
                .permit
                .observer
                .watch(location, node, EVERYTHING, OFFER_TIME, &has_closed))
            .await?;
            if !has_closed(&now) {
                break;
            }
        }
        Ok(())
    }

    async fn read(&self, element: &Handle) -> Result<Node> {
        let location = &self.target.view.location;
        self.permit
            .observer
            .probe(location, element, EVERYTHING)
            .await
    }

    async fn watch(
        &self,
        node: &Node,
        limit: Duration,
        is_so: &(dyn Fn(&Node) -> bool + Sync),
    ) -> Result<Node> {
        let location = &self.target.view.location;
        self.permit
            .observer
            .watch(location, node, ALONE, limit, is_so)
            .await
    }
}
