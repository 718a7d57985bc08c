//! One read of an app with the events that led to it, and its open menus and lists set apart.

use std::{collections::HashMap, sync::Arc};

use deskhand_platform::{AppEvent, EventKind};
use deskhand_tree::{Handle, Node, Ref, Role, States, diff::focus};
use tokio::time::Instant;

use crate::model::{fields::is_field, target::Target, view::View};

pub struct Look {
    /// The app without what is open only while the user chooses.
    pub view: Arc<View>,
    /// When the read began.
    pub at: Instant,
    /// Those that came since the read before began, oldest first.
    pub events: Vec<AppEvent>,
    /// The items of the open menus.
    pub menu_items: HashMap<Handle, MenuItem>,
    /// The drop-downs that show their lists.
    pub open_lists: Vec<Handle>,
}

#[derive(Clone)]
pub struct MenuItem {
    pub node: Node,
    /// The titles that lead to it, and its own.
    pub path: Vec<String>,
    pub is_in_bar: bool,
    pub opens_menu: bool,
}

/// Gives each element a ref of this recording's own, by which two looks are compared.
#[derive(Default)]
pub struct Numbers {
    refs: HashMap<Handle, Ref>,
    last: u64,
}

impl Numbers {
    fn assign(&mut self, root: &mut Node) {
        let old = std::mem::take(&mut self.refs);
        root.walk_mut(&mut |node| {
            self.last += 1;
            let reference = old.get(&node.handle).copied().unwrap_or(Ref(self.last));
            node.reference = Some(reference);
            self.refs.insert(node.handle.clone(), reference);
        });
    }
}

impl Look {
    pub fn new(mut view: View, at: Instant, events: Vec<AppEvent>, numbers: &mut Numbers) -> Self {
        let (mut menu_items, mut open_lists) = (HashMap::new(), Vec::new());
        gather_items(&view.root, &[], false, &mut menu_items);
        // A pop-up's window holds nothing but its menu, list or tool tip.
        let is_popup = |top: &Node| {
            let mut parts = top.walk().filter(|it| it.role != Role::Generic).skip(1);
            let is_bare = top.role == Role::Window && top.name.is_empty();
            is_bare
                && parts
                    .next()
                    .is_none_or(|it| is_passing(it) || it.role == Role::Text)
        };
        view.root.children.retain(|top| !is_popup(top));
        view.root.walk_mut(&mut |node| {
            let is_open =
                || node.is(States::EXPANDED) || node.walk().any(|it| it.role == Role::Option);
            if node.role == Role::ComboBox && is_open() {
                open_lists.push(node.handle.clone());
                node.children.retain(is_field);
            } else if node.role.is_menu_item() {
                node.children.retain(|it| it.role == Role::Text);
            } else if node.role != Role::MenuBar {
                node.children.retain(|it| !is_passing(it));
            }
        });
        numbers.assign(&mut view.root);
        Self {
            view: Arc::new(view),
            at,
            events,
            menu_items,
            open_lists,
        }
    }

    pub fn find(&self, handle: &Handle) -> Option<Target> {
        let path = self.view.root.path_to(&|it| it.handle == *handle)?;
        Some(Target::new(&self.view, path))
    }

    /// The control that has the keyboard. A menu's title, which takes it in passing, is none.
    pub fn focus(&self) -> Option<&Node> {
        focus(&self.view.root).filter(|it| !it.role.is_menu_item())
    }

    /// How many events of this kind an element has sent.
    pub fn count(&self, kind: EventKind, source: &Handle) -> usize {
        let is_it = |it: &&AppEvent| it.kind == kind && it.source.as_ref() == Some(source);
        self.events.iter().filter(is_it).count()
    }
}

/// Whether the keyboard is on this element or inside it. Qt marks one in each of its windows.
pub fn has_keyboard(target: &Target) -> bool {
    let tops = &target.view.root.children;
    let is_active = |top: &Node| top.is(States::ACTIVE);
    let own = target.path.first().and_then(|&index| tops.get(index));
    target.node().walk().any(|it| it.is(States::FOCUSED))
        && (own.is_some_and(is_active) || !tops.iter().any(is_active))
}

fn is_passing(node: &Node) -> bool {
    matches!(node.role, Role::Menu | Role::Tooltip)
}

/// Finds the items below `node`, to which the titles in `above` lead.
fn gather_items(
    node: &Node,
    above: &[String],
    in_bar: bool,
    found: &mut HashMap<Handle, MenuItem>,
) {
    let in_bar = in_bar || node.role == Role::MenuBar;
    for child in node.children.iter().filter(|it| it.role != Role::ComboBox) {
        if !child.role.is_menu_item() {
            gather_items(child, above, in_bar, found);
            continue;
        }
        let path = [above, &[child.name.trim().to_owned()]].concat();
        gather_items(child, &path, in_bar, found);
        let item = MenuItem {
            node: child.without_children(),
            opens_menu: (in_bar && above.is_empty())
                || (child.states).intersects(States::EXPANDED | States::COLLAPSED)
                || child.walk().skip(1).any(|it| it.role.is_menu_item()),
            path,
            is_in_bar: in_bar,
        };
        found.insert(child.handle.clone(), item);
    }
}
