//! Maps AT-SPI's roles, states, actions and shortcuts to ours. Nothing here does I/O.

use std::collections::HashMap;

use atspi_common::{Role as Native, State};
use deskhand_tree::{Role, States};

use crate::{
    keys::Chord,
    linux::quirks::{Quirk, Toolkit},
};

/// The placeholder for a child element in a text.
pub const EMBEDDED: char = '\u{fffc}';

/// AT-SPI's states. They are kept as bits, so that unknown ones from a later version do no harm.
#[derive(Clone, Copy, Debug, Default)]
pub struct NativeStates(u64);

impl NativeStates {
    pub fn from_words(words: &[u32]) -> Self {
        let word = |index| u64::from(words.get(index).copied().unwrap_or(0u32));
        Self(word(0) | word(1) << 32)
    }

    pub fn has(self, state: State) -> bool {
        self.0 & state as u64 != 0
    }

    #[must_use]
    pub fn with(self, state: State) -> Self {
        Self(self.0 | state as u64)
    }

    pub fn is_enabled(self) -> bool {
        self.has(State::Sensitive) || self.has(State::Enabled)
    }
}

pub fn native_role(number: u32) -> Native {
    /// Newer than `atspi-common`. It is checked and pressed like a check box.
    const SWITCH: u32 = 130;
    match number {
        SWITCH => Native::CheckBox,
        _ => Native::try_from(number).unwrap_or(Native::Unknown),
    }
}

/// What an element's ancestors contribute to its role.
#[derive(Clone, Copy, Debug, Default)]
pub struct Ancestry {
    pub parent: Role,
    pub in_combo: bool,
    /// In a browser, whose own controls are built much like a page.
    pub in_web: bool,
    pub in_page: bool,
}

pub fn role(native: Native, states: NativeStates, ancestry: Ancestry) -> Role {
    use Native as N;
    match native {
        N::MenuItem | N::ListItem | N::TableCell if ancestry.in_combo => Role::Option,
        // Swing's options and list items are labels.
        N::Label if ancestry.in_combo && !ancestry.in_web && states.has(State::Selectable) => {
            Role::Option
        }
        N::Label if ancestry.parent == Role::List && states.has(State::Selectable) => {
            Role::ListItem
        }
        // So are its rows and cells.
        N::Label if !ancestry.in_web && states.has(State::Focusable) => match ancestry.parent {
            Role::Tree | Role::TreeItem => Role::TreeItem,
            Role::List => Role::ListItem,
            Role::Table => Role::Cell,
            _ => Role::Text,
        },
        N::Menu | N::PopupMenu | N::List if ancestry.in_combo => Role::ListBox,
        N::ListItem if ancestry.parent == Role::ListBox => Role::Option,
        // A page can put wrappers between a list box and its options.
        N::ListItem if ancestry.in_page && states.has(State::Selectable) => Role::Option,
        // GTK 3 has one object for a submenu and the item that opens it.
        N::Menu if !ancestry.in_web && matches!(ancestry.parent, Role::MenuBar | Role::Menu) => {
            Role::MenuItem
        }
        N::Menu if ancestry.parent == Role::MenuItem && states.has(State::Selectable) => {
            Role::MenuItem
        }
        N::Text if ancestry.in_web && !states.has(State::Editable) => Role::Text,
        N::Section | N::Paragraph | N::Panel
            if ancestry.in_web && states.has(State::Editable) && states.has(State::Focusable) =>
        {
            Role::TextBox
        }
        N::Alert if !ancestry.in_web && ancestry.parent == Role::Application => Role::AlertDialog,
        N::Alert | N::Notification | N::InfoBar => Role::Alert,
        N::Application => Role::Application,
        N::Article => Role::Article,
        N::Button | N::ToggleButton | N::PushButtonMenu => Role::Button,
        N::Canvas | N::DrawingArea => Role::Canvas,
        N::CheckBox => Role::CheckBox,
        N::CheckMenuItem => Role::MenuItemCheckBox,
        N::ColumnHeader | N::TableColumnHeader => Role::ColumnHeader,
        N::ComboBox => Role::ComboBox,
        N::Dialog => Role::Dialog,
        N::FileChooser | N::ColorChooser | N::FontChooser
            if ancestry.parent == Role::Application =>
        {
            Role::Dialog
        }
        N::DocumentFrame
        | N::DocumentWeb
        | N::DocumentText
        | N::DocumentEmail
        | N::DocumentSpreadsheet
        | N::DocumentPresentation => Role::Document,
        N::Entry | N::Text | N::PasswordText | N::Editbar => Role::TextBox,
        N::Footer if ancestry.in_web => Role::ContentInfo,
        N::Form => Role::Form,
        N::Frame | N::Window if ancestry.parent == Role::Application => Role::Window,
        N::InternalFrame if !ancestry.in_web => Role::Group,
        N::Grouping | N::Calendar | N::DateEditor => Role::Group,
        N::Heading => Role::Heading,
        N::Icon if states.has(State::Selectable) => Role::ListItem,
        N::Image | N::Icon | N::Animation | N::ImageMap | N::CHART => Role::Image,
        N::Label | N::Caption if ancestry.in_web => Role::Generic,
        N::Label | N::Static | N::AcceleratorLabel | N::Caption => Role::Text,
        N::ContentDeletion | N::ContentInsertion | N::Mark | N::Subscript | N::Superscript
            if ancestry.in_page =>
        {
            Role::Text
        }
        N::Landmark => Role::Region,
        N::Link => Role::Link,
        N::List | N::DescriptionList => Role::List,
        N::ListBox => Role::ListBox,
        N::ListItem => Role::ListItem,
        N::Menu | N::PopupMenu => Role::Menu,
        N::MenuBar => Role::MenuBar,
        N::MenuItem | N::TearoffMenuItem => Role::MenuItem,
        N::Page if !ancestry.in_web => Role::Paragraph,
        N::PageTab => Role::Tab,
        N::PageTabList => Role::TabList,
        N::Paragraph => Role::Paragraph,
        N::ProgressBar | N::LevelBar => Role::ProgressBar,
        N::RadioButton => Role::Radio,
        N::RadioMenuItem => Role::MenuItemRadio,
        N::RowHeader | N::TableRowHeader => Role::RowHeader,
        N::ScrollBar => Role::ScrollBar,
        N::ScrollPane | N::DirectoryPane => Role::ScrollArea,
        N::Separator => Role::Separator,
        N::Slider | N::Dial => Role::Slider,
        N::SpinButton => Role::SpinButton,
        N::StatusBar => Role::Status,
        N::Table => Role::Table,
        N::TableCell => Role::Cell,
        N::TableRow => Role::Row,
        N::Terminal => Role::Terminal,
        N::ToolBar => Role::Toolbar,
        N::ToolTip => Role::Tooltip,
        N::Tree | N::TreeTable => Role::Tree,
        N::TreeItem => Role::TreeItem,
        _ => Role::Generic,
    }
}

/// Whether it is one of the blocks that a document's text is made of.
pub fn is_paragraph(native: Native) -> bool {
    matches!(native, Native::Paragraph | Native::Heading)
}

/// Finds, in a browser's attributes, an ARIA role that AT-SPI has no equivalent for.
pub fn aria_role(attributes: &HashMap<String, String>) -> Option<Role> {
    use Role::*;
    let role = match attributes.get("xml-roles") {
        Some(roles) => roles.split(' ').next()?.parse().ok()?,
        None if (attributes.get("text-input-type")).is_some_and(|kind| kind == "time") => Group,
        None if attributes.get("tag")? == "nav" => Navigation,
        None => return None,
    };
    matches!(
        role,
        AlertDialog
            | Banner
            | Complementary
            | ContentInfo
            | Form
            | Group
            | Main
            | Navigation
            | RadioGroup
            | SearchBox
            | Switch
            | TabPanel
    )
    .then_some(role)
}

pub fn states(native: Native, role: Role, from: NativeStates) -> States {
    let has = |state| from.has(state);
    let on = has(State::Checked) || has(State::Pressed);
    let takes_text =
        role.is_text_field() || matches!(role, Role::ComboBox | Role::Paragraph | Role::Document);
    let editable = has(State::Editable) && !has(State::ReadOnly);
    let flags = [
        (States::FOCUSED, has(State::Focused)),
        (
            States::DISABLED,
            (role.is_control() || role == Role::ListItem) && !from.is_enabled(),
        ),
        (
            States::CHECKED,
            if role.is_checkable() {
                on
            } else {
                has(State::Checked) && role != Role::Button
            },
        ),
        (States::PRESSED, role == Role::Button && on),
        (
            States::MIXED,
            has(State::Indeterminate) && role.is_checkable(),
        ),
        (
            States::SELECTED,
            // Shapes and slides are plain panels or pictures.
            has(State::Selected)
                && (role.is_item() || matches!(role, Role::Tab | Role::Generic | Role::Image)),
        ),
        (States::EXPANDED, has(State::Expanded)),
        (
            States::COLLAPSED,
            has(State::Expandable) && !has(State::Expanded),
        ),
        (States::EDITABLE, takes_text && editable),
        (
            States::READONLY,
            matches!(role, Role::TextBox | Role::SearchBox) && !editable && from.is_enabled(),
        ),
        (
            States::MULTILINE,
            role == Role::TextBox && has(State::MultiLine),
        ),
        (States::PASSWORD, native == Native::PasswordText),
        (States::MODAL, has(State::Modal)),
        (States::DEFAULT, has(State::IsDefault)),
        (States::ACTIVE, role.is_window() && has(State::Active)),
        (States::MINIMIZED, has(State::Iconified)),
        (States::BUSY, has(State::Busy)),
        (States::INVALID, has(State::InvalidEntry)),
    ];
    flags
        .into_iter()
        .filter(|(_, set)| *set)
        .map(|(flag, _)| flag)
        .collect()
}

/// Finds the index in `names` of the first of the `wanted` actions that is there.
pub fn action_index(names: &[String], wanted: &[&str]) -> Option<i32> {
    let position = |wanted: &&str| {
        names
            .iter()
            .position(|name| name.eq_ignore_ascii_case(wanted))
    };
    wanted.iter().find_map(position)?.try_into().ok()
}

/// Converts a key binding to a chord. ATK reports `mnemonic;path;accelerator`, and other toolkits
/// only the accelerator.
pub fn shortcut(binding: &str, toolkit: Toolkit) -> String {
    let accelerator = match binding.splitn(3, ';').collect::<Vec<_>>()[..] {
        [_, _, accelerator] => accelerator,
        [only] if !toolkit.has(Quirk::LoneBindingIsMnemonic) => only,
        _ => "",
    };
    let written = match accelerator.starts_with('<') {
        true => accelerator
            .replace('<', "")
            .replace('>', "+")
            .replace("Primary", "ctrl"),
        false => accelerator.to_owned(),
    };
    written
        .parse::<Chord>()
        .map(|chord| chord.to_string())
        .unwrap_or_default()
}

/// Removes the placeholders for children, and the padding that Firefox puts after an emoji.
pub fn plain(text: &str) -> String {
    text.replace([EMBEDDED, '\u{feff}'], "")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with(states: &[State]) -> NativeStates {
        NativeStates(states.iter().map(|state| *state as u64).sum())
    }

    #[test]
    fn shortcuts_become_chords() {
        let (gtk, qt) = (Toolkit::named("gtk", "3"), Toolkit::named("qt", "6"));
        for (binding, toolkit, chord) in [
            ("s;<Alt>f:s;<Primary><Shift>s", gtk, "ctrl+shift+s"),
            ("<Alt>f;<Alt>f;", gtk, ""),
            ("<Alt>o", gtk, ""),
            (";;F11", gtk, "F11"),
            ("Ctrl+S", qt, "ctrl+s"),
            ("Ctrl+K, Ctrl+C", qt, ""),
        ] {
            assert_eq!(shortcut(binding, toolkit), chord, "{binding}");
        }
    }

    #[test]
    fn roles_and_states_from_a_later_version_are_harmless() {
        let future = NativeStates::from_words(&[0, 1 << 31, 7]);
        assert_eq!(
            role(native_role(9999), future, Ancestry::default()),
            Role::Generic
        );
        assert_eq!(
            states(Native::Unknown, Role::Generic, future),
            States::empty()
        );
    }

    #[test]
    fn a_toggle_button_is_pressed_and_a_check_box_checked() {
        let on = with(&[State::Checked, State::Sensitive]);
        assert_eq!(
            states(Native::ToggleButton, Role::Button, on),
            States::PRESSED
        );
        assert_eq!(
            states(Native::CheckBox, Role::CheckBox, on),
            States::CHECKED
        );
    }

    #[test]
    fn actions_are_chosen_by_name_and_never_by_place() {
        let names = ["buffer.delete-line", "Press"].map(String::from);
        assert_eq!(action_index(&names, &["click", "press"]), Some(1));
        assert_eq!(action_index(&names[..1], &["click", "press"]), None);
    }
}
