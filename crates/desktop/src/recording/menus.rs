//! An app's menus as a tree of titles, so that a menu path heals like any other target.

use deskhand_tree::{Node, Role, selector::Path};

use crate::reply::MenuEntry;

/// The menus, and the place in them of the item with these titles.
pub fn recorded(entries: &[MenuEntry], titles: &[String]) -> Option<(Node, Path)> {
    // Without the other items, one that was there all along could pass for a new name.
    entries.iter().find(|entry| entry.path == titles)?;
    let mut menus = listed(entries);
    let path = insert(&mut menus, titles);
    Some((menus, path))
}

pub fn listed(entries: &[MenuEntry]) -> Node {
    let mut menus = Node::new(Role::Application, "");
    for entry in entries {
        insert(&mut menus, &entry.path);
    }
    menus
}

/// The path as `menu` takes it.
pub fn argument(menus: &Node, path: &[usize]) -> String {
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
