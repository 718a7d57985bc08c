//! An app's menus as a tree of titles, so that a menu path heals like any other target.

use deskhand_tree::{Node, Role, selector::Path};

use crate::reply::MenuEntry;

fn is_title(node: &Node) -> bool {
    (node.role.is_menu_item() || node.role == Role::Menu) && !node.name.trim().is_empty()
}

/// The menus around the item at `path`, and the item's place among them.
pub(super) fn recorded(tree: &Node, path: &[usize]) -> Option<(Node, Path)> {
    fn copy(node: &Node, titles: &mut Vec<String>, menus: &mut Node) {
        let depth = titles.len();
        if is_title(node) && titles.last() != Some(&node.name) {
            titles.push(node.name.clone());
            insert(menus, titles);
        }
        node.children
            .iter()
            .for_each(|child| copy(child, titles, menus));
        titles.truncate(depth);
    }
    let lineage = tree.lineage(path);
    let bar = lineage.iter().position(|node| node.role == Role::MenuBar)?;
    let mut menus = listed(&[]);
    copy(lineage[bar], &mut Vec::new(), &mut menus);
    let mut titles: Vec<String> = lineage[bar..]
        .iter()
        .filter(|node| is_title(node))
        .map(|node| node.name.clone())
        .collect();
    titles.dedup();
    let path = insert(&mut menus, &titles);
    // Without the other items, one that was there all along could pass for a new name.
    (path.len() > 1).then_some((menus, path))
}

pub(super) fn listed(entries: &[MenuEntry]) -> Node {
    let mut menus = Node::new(Role::Application, "");
    for entry in entries {
        insert(&mut menus, &entry.path);
    }
    menus
}

/// The path as `menu` takes it.
pub(super) fn argument(menus: &Node, path: &[usize]) -> String {
    let titles: Vec<&str> = menus.lineage(path)[1..]
        .iter()
        .map(|node| node.name.as_str())
        .collect();
    titles.join(" > ")
}

fn insert(mut menu: &mut Node, titles: &[String]) -> Path {
    let mut path = Vec::new();
    for title in titles {
        let index = menu
            .children
            .iter()
            .position(|item| item.name == *title)
            .unwrap_or_else(|| {
                menu.children.push(Node::new(Role::MenuItem, title));
                menu.children.len() - 1
            });
        path.push(index);
        menu = &mut menu.children[index];
    }
    path
}
