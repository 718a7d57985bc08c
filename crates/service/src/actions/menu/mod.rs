//! `menu`. A path is looked up in the bar (`items`), or else clicked level by level (`choose`).

mod choose;
mod items;

use std::sync::Arc;

use deskhand_desktop::{Code, Error, Operation, Reply, Result, operation};
use deskhand_platform::{Budget, Scope};
use deskhand_tree::Node;
use items::{Item, by_end, by_path, entries, is_called, is_entry};

use super::{Aim, Plan, Step};
use crate::{
    apps::{Hints, Place, describe},
    call::Call,
    resolve::Target,
    view::{EVERYTHING, View},
};

pub(super) use choose::OPEN_TIME;
pub(crate) use items::items;
pub(super) use items::titles;

const TITLES: Budget = Budget {
    max_depth: 1,
    ..EVERYTHING
};

impl Call {
    pub(crate) async fn menu_bar(&self, place: &Place) -> Result<Node> {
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
                if by_path(&items(&bar, &[]), path).is_some_and(|item| !item.opens_menu) {
                    return Ok(bar);
                }
            }
        }
        self.menu_bar(place).await
    }

    async fn menu_bar_within(&self, place: &Place, budget: Budget) -> Result<Node> {
        let scope = Scope::Menus {
            app: place.app.key,
            window: place.main_window().map(|window| window.id),
        };
        Ok(self
            .read_part(place, &scope, budget, &self.deadline())
            .await?
            .root)
    }

    pub(crate) async fn menu(
        &self,
        operation: &Operation,
        menu: &operation::Menu,
    ) -> Result<Reply> {
        let mut path = titles(menu)?;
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
        let found = match by_path(&all, &path) {
            _ if path.is_empty() => return Ok(Reply::Menu(entries(&all, &[]))),
            Some(item) => Some(item),
            // An open context menu goes before an item of the same name somewhere in the bar.
            None if self.starts_outside(&place, &all, &path).await? => None,
            None => by_end(&all, &path, menu.whole)?,
        };
        let mut aims = Vec::new();
        if let Some(item) = found {
            if item.opens_menu {
                return Ok(Reply::Menu(entries(&all, &item.path)));
            }
            path.clone_from(&item.path);
            let view = View::of(place.clone(), item.node.clone());
            aims.push(Aim::Found(Target::new(&Arc::new(view), Vec::new())));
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
}
