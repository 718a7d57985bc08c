//! Follows the user through menus.
//!
//! Toolkits tell which item is highlighted, and not whether it was then chosen: Escape closes a menu
//! in just the same way. So the result here is only a candidate.

use std::collections::{HashMap, HashSet};

use deskhand_platform::EventKind;
use deskhand_tree::{Handle, Node, Role, States};

use super::look::{Look, MenuItem};

/// The menus that are open, or that have just closed.
pub struct Menus {
    items: HashMap<Handle, MenuItem>,
    /// The items that showed before, such as the bar's titles.
    lasting: HashSet<Handle>,
    /// The name of the button that has opened them.
    button: Option<String>,
    highlighted: Option<Handle>,
}

impl Menus {
    /// `None` unless a menu has opened between two looks.
    pub fn opened(before: &Look, now: &Look) -> Option<Self> {
        let is_new = |item| !before.menu_items.contains_key(item);
        let is_down = |node: &Node| node.states.intersects(States::PRESSED | States::EXPANDED);
        let went_down = |node: &&Node| {
            (node.role == Role::Button && is_down(node) && !node.name.is_empty())
                && (before.find(&node.handle)).is_some_and(|it| !is_down(it.node()))
        };
        // A menu bar that comes with its window has not been opened.
        let mut new = now.menu_items.iter().filter(|(item, _)| is_new(*item));
        new.any(|(item, _)| now.find(item).is_none()).then(|| Self {
            items: HashMap::new(),
            lasting: (now.menu_items.keys())
                .filter(|item| !is_new(*item) || now.find(item).is_some())
                .cloned()
                .collect(),
            button: (now.view.root.walk().find(went_down)).map(|it| it.name.clone()),
            highlighted: None,
        })
    }

    /// Takes in a look, and returns whether a menu is still open. Events can come after the look that
    /// shows it closed, so call it for the next ones too.
    pub fn follow(&mut self, look: &Look) -> bool {
        self.items.extend(look.menu_items.clone());
        let is_open = (look.menu_items.keys()).any(|item| !self.lasting.contains(item));
        let mut is_left = false;
        for event in &look.events {
            // Some toolkits give the keyboard to the bar's title as the menu closes.
            let source = (event.source.as_ref()).filter(|it| {
                self.items.contains_key(it) && (is_open || !self.lasting.contains(it))
            });
            match (event.kind, source) {
                (EventKind::Focus, Some(item)) => {
                    (self.highlighted, is_left) = (Some(item.clone()), false);
                }
                (EventKind::State, Some(_)) => is_left |= source == self.highlighted.as_ref(),
                _ => {}
            }
        }
        // GTK 3 tells only by an event that the pointer has left an item.
        let shown = (self.highlighted.as_ref()).and_then(|it| look.menu_items.get(it));
        if is_open && is_left && !shown.is_some_and(|it| it.node.is(States::FOCUSED)) {
            self.highlighted = None;
        }
        is_open
    }

    /// The item that was highlighted last, if choosing it would have done something.
    pub fn candidate(&self) -> Option<&MenuItem> {
        let item = self.items.get(self.highlighted.as_ref()?)?;
        (!item.opens_menu && !item.node.is(States::DISABLED)).then_some(item)
    }

    /// The titles by which a step finds the item. `None` for a context menu, since nothing tells
    /// where that was opened.
    pub fn path_to(&self, item: &MenuItem) -> Option<String> {
        let start = match item.is_in_bar {
            true => None,
            false => Some(self.button.clone()?),
        };
        let titles = Vec::from_iter(start.into_iter().chain(item.path.clone()));
        (!titles.iter().any(String::is_empty)).then(|| titles.join(" > "))
    }
}
