//! Works out which folder a file dialog shows. Few dialogs give its whole path.

use std::{
    env,
    path::{Path, PathBuf},
};

use deskhand_tree::{Node, Role, States};

/// The paths that the dialog's folder may have, the likeliest first. The caller checks which exists.
pub fn folders_shown(dialog: &Node, home: &Path) -> Vec<PathBuf> {
    let parts = Vec::from_iter(dialog.walk().filter(|it| !it.is(States::HIDDEN)));
    let lists = parts.iter().filter(|it| it.role == Role::ComboBox);
    let whole = lists
        .map(|it| Path::new(&it.value))
        .filter(|it| it.is_absolute());
    let mut found = Vec::from_iter(whole.map(Path::to_owned));
    // A path bar has a button for each folder on the way, and that of the current one is pressed.
    let is_pressed = |it: &Node| it.role == Role::Button && it.is(States::PRESSED);
    for bar in parts.iter().filter(|it| it.children.iter().any(is_pressed)) {
        let buttons = Vec::from_iter(bar.children.iter().filter(|it| it.role == Role::Button));
        let count = buttons
            .iter()
            .rposition(|it| is_pressed(it))
            .map_or(0, |at| at + 1);
        let names = Vec::from_iter(buttons[..count].iter().map(|it| it.name.as_str()));
        let is_home = |name: &&str| *name == "Home" || home.ends_with(name) && !name.is_empty();
        let from_root =
            (0..names.len()).map(|at| PathBuf::from_iter(["/"].iter().chain(&names[at..])));
        let from_home = (names.iter().position(is_home))
            .map(|at| home.join(PathBuf::from_iter(&names[at + 1..])));
        // A bar that is too narrow hides its first folders, so one name alone may be any folder.
        found.extend(
            from_home
                .into_iter()
                .chain(from_root.take(names.len().saturating_sub(1))),
        );
    }
    found
}

/// A path as a flow keeps it, so that it holds in any folder and for any user.
pub fn for_flow(path: &Path) -> String {
    match env::home_dir().and_then(|home| path.strip_prefix(home).ok()) {
        Some(rest) => Path::new("~").join(rest).display().to_string(),
        None => path.display().to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_is_told_by_a_path_bar_or_a_drop_down() {
        let button = |name| Node::new(Role::Button, name);
        let bar = Node::default().with_children([
            button("Up Path"),
            button("ada"),
            button("Pictures").with_states(States::PRESSED),
            button("2031"),
        ]);
        let home = Path::new("/home/ada");
        let first = |part| folders_shown(&Node::default().with_children([part]), home).remove(0);
        assert_eq!(first(bar), Path::new("/home/ada/Pictures"));
        let mut list = Node::new(Role::ComboBox, "Look in:");
        list.set_value("/srv/scans");
        assert_eq!(first(list), Path::new("/srv/scans"));
        assert!(folders_shown(&button("Save"), home).is_empty());
    }
}
