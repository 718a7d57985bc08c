//! The items of a menu bar, and which of them a path means.

use deskhand_desktop::{Code, Error, Result, reply::MenuEntry};
use deskhand_tree::{
    Node, Role, States,
    text::{normalize, quote_start},
};

const MAX_LISTED: usize = 4;

/// An item of the menu bar, with the titles that lead to it.
pub struct Item<'a> {
    pub path: Vec<String>,
    pub node: &'a Node,
    pub opens_menu: bool,
}

/// Every item below `node`, each before those of its submenu.
pub fn items<'a>(node: &'a Node, above: &[String]) -> Vec<Item<'a>> {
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

pub(super) fn by_path<'a>(all: &'a [Item<'a>], path: &[String]) -> Option<&'a Item<'a>> {
    let wanted = key(path);
    all.iter().find(|item| key(&item.path) == wanted)
}

/// The one item whose path ends like this, unless a `whole` path is required. `None` if only
/// opening the menus can tell: some are filled as they open, and some open from a button.
pub(super) fn by_end<'a>(
    all: &'a [Item<'a>],
    path: &[String],
    whole: bool,
) -> Result<Option<&'a Item<'a>>> {
    let wanted = key(path);
    let ends_so = |item: &&Item<'_>| key(&item.path).ends_with(&wanted);
    let above = all
        .iter()
        .filter(|item| wanted.starts_with(&key(&item.path)));
    let innermost = above.max_by_key(|item| item.path.len());
    let found: Vec<&Item<'_>> = all.iter().filter(ends_so).collect();
    let (code, cause) = match found[..] {
        [only] if !whole => return Ok(Some(only)),
        _ if all.is_empty() || innermost.is_some_and(is_unfilled) => return Ok(None),
        [] if innermost.is_some_and(|item| item.opens_menu) => return Ok(None),
        [] => return Err(no_such_item(all, path)),
        _ if whole => (Code::NotFound, "is in no open menu"),
        _ => (Code::Ambiguous, "is in several menus"),
    };
    let (path, paths) = (quoted(path), listed(found));
    let message =
        format!("{path} {cause}. For an item of the menu bar, give its whole path: {paths}");
    Err(Error::new(code, message))
}

pub fn is_entry(node: &Node) -> bool {
    node.role.is_menu_item() || matches!(node.role, Role::Menu | Role::Button)
}

pub fn is_called(node: &Node, title: &str) -> bool {
    normalize(&node.name) == normalize(title)
}

fn is_unfilled(item: &Item<'_>) -> bool {
    let is_submenu = item.path.len() == 1
        || item.node.is(States::COLLAPSED)
        || item.node.walk().any(|part| part.role == Role::Menu);
    is_submenu && !item.opens_menu
}

pub(super) fn entries(all: &[Item<'_>], under: &[String]) -> Vec<MenuEntry> {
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

pub fn no_such_item(all: &[Item<'_>], path: &[String]) -> Error {
    let wanted = key(path);
    let likeness = |item: &Item<'_>| {
        let own = key(&item.path);
        let last =
            own.last()
                .zip(wanted.last())
                .map_or(0.0, |(own, wanted)| match own.contains(wanted) {
                    true => strsim::jaro_winkler(own, wanted).max(0.9),
                    false => strsim::jaro_winkler(own, wanted),
                });
        let shared = own.iter().zip(&wanted).take_while(|(a, b)| a == b);
        let titles = own.join(" ");
        let has_all_words = (wanted.join(" ").split(' ')).all(|word| titles.contains(word));
        last + 0.2 * shared.count() as f64 + if has_all_words { 0.5 } else { 0.0 }
    };
    let mut near: Vec<(f64, &Item<'_>)> = all.iter().map(|item| (likeness(item), item)).collect();
    near.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (path, near) = (quoted(path), listed(near.into_iter().map(|(_, item)| item)));
    let advice = match all
        .iter()
        .any(|item| item.path.len() == 1 && !item.opens_menu)
    {
        true => "This app fills some menus only as they open, so give the whole path",
        false => "Without a path, menu lists them all",
    };
    let message = format!("there is no menu item {path}. Near misses: {near}. {advice}");
    Error::new(Code::NotFound, message)
}

fn quoted(path: &[String]) -> String {
    quote_start(&path.join(" > "), 120)
}

fn listed<'a>(items: impl IntoIterator<Item = &'a Item<'a>>) -> String {
    let paths = items.into_iter().take(MAX_LISTED);
    Vec::from_iter(paths.map(|item| quoted(&item.path))).join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_end_of_a_path_means_an_item_only_if_no_other_ends_so() {
        let item = |name: &str| Node::new(Role::MenuItem, name);
        let bar = Node::new(Role::MenuBar, "").with_children([
            item("Insert").with_children(["Row", "Chart…"].map(item)),
            item("Delete").with_children([item("Row")]),
            item("Recent"),
        ]);
        let all = items(&bar, &[]);
        for (path, whole, expected) in [
            (&["chart"][..], false, Ok(Some("Insert > Chart…".into()))),
            (&["chart"], true, Err(Code::NotFound)),
            (&["Row"], false, Err(Code::Ambiguous)),
            (&["Column"], false, Err(Code::NotFound)),
            (&["Recent", "notes.txt"], true, Ok(None)),
            (&["Insert", "Column"], false, Ok(None)),
            (&["Insert", "Row", "Above"], false, Err(Code::NotFound)),
        ] {
            let path = Vec::from_iter(path.iter().map(|&title| title.to_owned()));
            let found = by_end(&all, &path, whole).map_err(|error| error.code);
            let found = found.map(|item| item.map(|item| item.path.join(" > ")));
            assert_eq!(found, expected, "{path:?}");
        }
    }
}
