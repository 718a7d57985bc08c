//! Recognises an open, save or folder dialog in a view, and finds its parts.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use deskhand_tree::{
    Handle, Node, Role, States, WindowId,
    phrases::{mentions, spaced},
    text::{normalize, quote_start},
};

use super::{
    fields::{holds_one_line, is_field},
    focus::is_page,
    target::Target,
    view::View,
};

const SAVE_WORDS: &str = "save|export";
const FOLDER_WORDS: &str = "folder|directory|path";
const ACCEPT_WORDS: &str = "open|save|export|select|choose|upload|attach|insert|import|ok";
/// The ids of macOS's panels, and of the name field in one.
const PANEL_IDS: [&str; 2] = ["open-panel", "save-panel"];
const PANEL_NAME_ID: &str = "saveAsNameTextField";

/// What a dialog asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// Something that exists. A dialog for a folder need not say so, and then counts as this.
    Open,
    Save,
    Folder,
}

/// How a dialog takes a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Design {
    /// In a field, which Ctrl+L brings up if none shows.
    Field,
    /// In macOS's "Go to Folder" sheet.
    Panel,
    /// It is GTK's, in an app that gives it no tree.
    Pixels,
}

#[derive(Clone)]
pub struct FileDialog {
    pub target: Target,
    pub purpose: Purpose,
    pub design: Design,
}

/// An answer for a file dialog, which may be in another process than the app that it serves.
#[derive(Clone)]
pub struct FileChoice {
    pub dialog: FileDialog,
    pub paths: Vec<PathBuf>,
    /// Set if the file type that shows may not fit the name.
    pub file_type: Option<TypeChoice>,
    /// It saves over a file that exists.
    pub replaces: bool,
    pub is_our_settings: bool,
}

#[derive(Clone)]
pub struct TypeChoice {
    pub drop_down: Handle,
    /// `None` if the drop-down tells its options only while it is open.
    pub option: Option<String>,
}

impl FileChoice {
    /// Such as `the file "/home/ada/a.txt"`.
    pub fn describe(&self) -> String {
        let first = self.paths.first().map(|it| quote_path(it));
        let first = first.unwrap_or_default();
        match self.paths.len() {
            1 if self.replaces => format!("to replace the file {first}"),
            1 if self.dialog.purpose == Purpose::Save => format!("to save as {first}"),
            1 => first,
            count => format!("{first} and {} more", count - 1),
        }
    }
}

pub fn quote_path(path: &Path) -> String {
    quote_start(&path.to_string_lossy(), 1000)
}

impl FileDialog {
    /// The file dialog of a view. Of several, the one with the keyboard.
    pub fn find(view: &Arc<View>) -> Option<Self> {
        let windows = windows_in(&view.root).into_iter();
        let dialogs = windows.filter_map(|window| Self::of(Target::of(view, window)));
        dialogs.max_by_key(|it| it.target.node().is(States::ACTIVE))
    }

    /// The same dialog in a later view.
    pub fn again(&self, view: &Arc<View>) -> Option<Self> {
        let windows = windows_in(&view.root);
        let node = windows.iter().find(|it| it.handle == *self.handle())?;
        Some(Self {
            target: Target::of(view, node),
            ..*self
        })
    }

    fn of(target: Target) -> Option<Self> {
        let node = target.node();
        let parts = parts_of(node);
        let says = |words: &str| {
            let is_label = |it: &&&Node| !it.role.is_item() || it.is(States::OCR);
            (parts.iter().filter(is_label)).any(|it| mentions(&spaced(&it.name), words))
        };
        let lists_files = || {
            let has_list =
                (parts.iter()).any(|it| matches!(it.role, Role::List | Role::Table | Role::Tree));
            let has_columns = says("name") && says("size") && says("modified");
            let is_files = |it: &&Node| it.scrolls() && matches!(&it.name[..], "Files" | "Places");
            has_list && (has_columns || parts.iter().any(is_files))
        };
        let design = if PANEL_IDS.contains(&&node.id[..]) {
            Design::Panel
        } else if parts.iter().any(|it| it.is(States::OCR)) {
            let is_it = says("cancel") && says(ACCEPT_WORDS) && says("other locations|modified");
            is_it.then_some(Design::Pixels)?
        } else {
            let is_marked = parts.iter().any(|it| it.class == "file chooser");
            (is_marked || says("cancel") && lists_files()).then_some(Design::Field)?
        };
        let mut dialog = Self {
            target,
            purpose: Purpose::Open,
            design,
        };
        dialog.purpose = dialog.read_purpose();
        Some(dialog)
    }

    fn read_purpose(&self) -> Purpose {
        let node = self.target.node();
        let title = spaced(&node.name);
        let button = self.accept_button().map(|it| spaced(&it.node().name));
        let button = button.unwrap_or_default();
        let field = self.field().map(|it| normalize(&it.node().name));
        let is_gtk = parts_of(node).iter().any(|it| it.class == "file chooser");
        let saves = match (self.design, field.as_deref()) {
            (Design::Panel, _) => node.id == "save-panel",
            (Design::Pixels, _) => mentions(&button, SAVE_WORDS),
            (Design::Field, None) => false,
            // GTK labels its field only where it asks for a new name.
            (Design::Field, Some(label)) if is_gtk => {
                !label.is_empty() && !label.contains("location")
            }
            (Design::Field, Some(label)) => {
                label == "name" || mentions(&button, SAVE_WORDS) || mentions(&title, SAVE_WORDS)
            }
        };
        let names_folder =
            |text: &str| mentions(text, FOLDER_WORDS) && !mentions(text, "file|files");
        if field.is_some_and(|it| names_folder(&spaced(&it)))
            || !saves && (names_folder(&title) || names_folder(&button))
        {
            Purpose::Folder
        } else if saves {
            Purpose::Save
        } else {
            Purpose::Open
        }
    }

    pub fn handle(&self) -> &Handle {
        &self.target.node().handle
    }

    /// The system's window that gets its keys.
    pub fn window(&self) -> Option<WindowId> {
        let view = &self.target.view;
        match self.design {
            Design::Pixels => view.location.front_window().map(|it| it.id),
            Design::Field | Design::Panel => view.window_of(&self.target.path),
        }
    }

    fn parts(&self) -> impl DoubleEndedIterator<Item = &Node> {
        parts_of(self.target.node()).into_iter()
    }

    fn part(&self, node: &Node) -> Target {
        Target::of(&self.target.view, node)
    }

    /// The field for a name or a path, if that shows. An app can add fields of its own.
    pub fn field(&self) -> Option<Target> {
        let mut lines = self.parts().filter(|it| is_line(it));
        if self.design == Design::Panel {
            return lines
                .find(|it| it.id == PANEL_NAME_ID)
                .map(|it| self.part(it));
        }
        let all = Vec::from_iter(lines.filter(|it| !mentions(&spaced(&it.name), "search")));
        let labels = "name|location|directory";
        let labelled = (all.iter()).find(|it| mentions(&spaced(&it.name), labels));
        let field = labelled.or_else(|| all.iter().find(|it| it.is(States::FOCUSED)));
        field.map(|it| self.part(it))
    }

    /// The button that answers it.
    pub fn accept_button(&self) -> Option<Target> {
        let is_button = |it: &&Node| it.role == Role::Button || it.is(States::OCR);
        let buttons = || self.parts().rev().filter(is_button);
        let is_default = |it: &&Node| it.is(States::DEFAULT) && !is_one_of(it, "cancel");
        let accepts = |it: &&Node| is_one_of(it, ACCEPT_WORDS) || is_one_of(it, "select folder");
        let button = buttons()
            .find(is_default)
            .or_else(|| buttons().find(accepts));
        button.map(|it| self.part(it))
    }

    /// Its drop-downs, of which one may list file types.
    pub fn drop_downs(&self) -> impl Iterator<Item = Target> {
        let all = self.parts().rev().filter(|it| it.role == Role::ComboBox);
        all.map(|it| self.part(it))
    }

    /// The entry of its list that has this name.
    pub fn entry(&self, name: &str) -> Option<Target> {
        let is_it = |it: &&Node| match self.design {
            Design::Pixels => it.is(States::OCR) && may_read_as(&it.name, name),
            Design::Field | Design::Panel => {
                it.role.is_item()
                    && it
                        .walk()
                        .any(|part| part.name == name || part.value == name)
            }
        };
        let entry = self.target.node().walk().filter(is_it).last();
        entry.map(|it| self.part(it))
    }
}

/// Whether a text in pixels could be this name. Its dots may be lost, and its icon read as a short word.
pub fn may_read_as(text: &str, name: &str) -> bool {
    let letters = |text: &str| {
        text.to_lowercase()
            .replace(|c: char| !c.is_alphanumeric(), "")
    };
    let after_icon = text
        .split_once(' ')
        .filter(|(icon, _)| icon.chars().count() <= 3);
    let mut readings = after_icon.map(|(_, rest)| rest).into_iter().chain([text]);
    readings.any(|reading| letters(reading) == letters(name))
}

/// Whether a button is labelled with one of these words. GTK 4 can give a label twice.
pub fn is_one_of(button: &Node, words: &str) -> bool {
    let name = normalize(&button.name);
    (words.split('|')).any(|word| name == word || name == format!("{word} {word}"))
}

pub fn is_line(node: &Node) -> bool {
    is_field(node)
        && holds_one_line(node)
        && matches!(node.role, Role::TextBox | Role::ComboBox)
        && !node.is(States::PASSWORD)
        && !node.children.iter().any(is_field)
}

/// The windows, dialogs and sheets that show. A page's own are left out, since a page can imitate anything.
pub fn windows_in(node: &Node) -> Vec<&Node> {
    let inner = node.children.iter();
    let inner = inner.filter(|it| !is_page(it) && !it.is(States::HIDDEN));
    let own = Some(node).filter(|it| it.role.is_window());
    own.into_iter().chain(inner.flat_map(windows_in)).collect()
}

/// An element and what shows in it, but for other windows and pages.
fn parts_of(node: &Node) -> Vec<&Node> {
    let inner = node.children.iter();
    let inner = inner.filter(|it| !it.role.is_window() && !is_page(it) && !it.is(States::HIDDEN));
    [node].into_iter().chain(inner.flat_map(parts_of)).collect()
}

/// The button that says yes, if this window asks whether to replace the file of this name.
pub fn replace_button<'a>(window: &'a Node, name: &str) -> Option<&'a Node> {
    let names_it = |text: &str| {
        let goes_on = |rest: &str| {
            let rest = rest.strip_prefix('.').unwrap_or(rest);
            rest.starts_with(char::is_alphanumeric)
        };
        (text.match_indices(name)).any(|(at, _)| !goes_on(&text[at + name.len()..]))
    };
    let texts = || window.walk().flat_map(|it| [&it.name, &it.value]);
    let is_pixels = window.walk().any(|it| it.is(States::OCR));
    let asks = texts().any(|it| mentions(&spaced(it), "exists|replace|overwrite"))
        && (is_pixels || texts().any(|it| names_it(it)));
    let agrees = |it: &&Node| {
        (it.role == Role::Button || it.is(States::OCR)) && is_one_of(it, "replace|overwrite|yes")
    };
    window.walk().filter(agrees).last().filter(|_| asks)
}
