//! Reads an app's menu bar, and looks up a path in it.

use std::sync::Arc;

use deskhand_desktop::{Code, Error, Result, reply::MenuEntry};
use deskhand_platform::{Budget, Scope};
use deskhand_tree::{Node, States};
use items::{Item, by_end, by_path, entries};

use super::Observer;
use crate::model::{
    location::{Location, describe},
    target::Target,
    view::{EVERYTHING, View},
};

mod items;

pub use items::{is_called, is_entry, items, no_such_item};

/// The bar with its titles alone.
pub const TITLES: Budget = Budget {
    max_depth: 1,
    ..EVERYTHING
};

/// What a menu's path means.
pub enum Lookup {
    /// It is empty or ends at a submenu, which has these items.
    Listing(Vec<MenuEntry>),
    Item(MenuItem),
}

/// An item to choose.
pub struct MenuItem {
    /// The titles as the app spells them, as far as they are known.
    pub path: Vec<String>,
    /// `None` if only opening the menus can find it.
    pub target: Option<Target>,
    /// The items of the bar that were read.
    pub bar: Vec<MenuEntry>,
}

impl Observer<'_> {
    /// `Unsupported` if the app has none.
    pub async fn menu_bar(&self, location: &Location, budget: Budget) -> Result<Node> {
        let scope = Scope::Menus {
            app: location.app.key,
            window: location.main_window().map(|window| window.id),
        };
        Ok(self
            .read_part(location, &scope, budget, &self.deadline())
            .await?
            .root)
    }
}

/// With `whole`, the path may not be just the end of one in the bar.
pub async fn look_up(
    observer: &Observer<'_>,
    location: &Location,
    path: Vec<String>,
    whole: bool,
) -> Result<Lookup> {
    let bar = match menu_bar_for(observer, location, &path).await {
        Err(error) if error.code == Code::Unsupported && path.is_empty() => {
            let app = describe(&location.app);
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
        _ if path.is_empty() => return Ok(Lookup::Listing(entries(&all, &[]))),
        Some(item) => Some(item),
        // An open context menu goes before an item of the same name somewhere in the bar.
        None if starts_outside(observer, location, &all, &path).await? => None,
        None => by_end(&all, &path, whole)?,
    };
    let bar = entries(&all, &[]);
    Ok(match found {
        Some(item) if item.opens_menu => Lookup::Listing(entries(&all, &item.path)),
        Some(item) => {
            let view = Arc::new(View::of(location.clone(), item.node.clone()));
            // Many apps enable an item only as its menu opens.
            let target = (!item.node.is(States::DISABLED)).then(|| Target::new(&view, Vec::new()));
            let path = item.path.clone();
            Lookup::Item(MenuItem { path, target, bar })
        }
        None => Lookup::Item(MenuItem {
            path,
            target: None,
            bar,
        }),
    })
}

/// The bar with the items of the menu that a path starts in, or with all if it starts in none.
async fn menu_bar_for(
    observer: &Observer<'_>,
    location: &Location,
    path: &[String],
) -> Result<Node> {
    if let Some(first) = path.first() {
        let mut bar = observer.menu_bar(location, TITLES).await?;
        if let Some(title) = bar
            .children
            .iter_mut()
            .find(|title| is_called(title, first))
        {
            *title = observer
                .probe(location, &title.handle.clone(), EVERYTHING)
                .await?;
            if by_path(&items(&bar, &[]), path).is_some_and(|item| !item.opens_menu) {
                return Ok(bar);
            }
        }
    }
    observer.menu_bar(location, EVERYTHING).await
}

/// Whether a path starts outside the bar: in an open menu, or at a page's or a toolbar's button.
async fn starts_outside(
    observer: &Observer<'_>,
    location: &Location,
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
    let view = observer.view(location).await?;
    let mut entries = view.root.walk().filter(|node| is_entry(node));
    Ok(entries.any(|node| is_called(node, title) && (may_be_button || node.role.is_menu_item())))
}
