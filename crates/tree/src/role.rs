//! The one role vocabulary: ARIA's names where ARIA has one.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

macro_rules! roles {
    ($($(#[$meta:meta])* $variant:ident = $name:literal,)*) => {
        /// What kind of thing an element is, the same on every platform.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum Role { $($(#[$meta])* $variant,)* }

        impl Role {
            pub const ALL: &[Role] = &[$(Role::$variant,)*];

            pub fn as_str(self) -> &'static str {
                match self { $(Role::$variant => $name,)* }
            }
        }
    };
}

roles! {
    Alert = "alert",
    AlertDialog = "alertdialog",
    Application = "application",
    Article = "article",
    Banner = "banner",
    /// Toggle buttons too: they carry the state `pressed`.
    Button = "button",
    /// An area that the app draws itself.
    Canvas = "canvas",
    Cell = "cell",
    CheckBox = "checkbox",
    ColumnHeader = "columnheader",
    ComboBox = "combobox",
    Complementary = "complementary",
    ContentInfo = "contentinfo",
    Dialog = "dialog",
    Document = "document",
    Form = "form",
    /// A wrapper, or anything that has no better role.
    #[default]
    Generic = "generic",
    Group = "group",
    Heading = "heading",
    Image = "img",
    Link = "link",
    List = "list",
    ListBox = "listbox",
    ListItem = "listitem",
    Main = "main",
    /// An open list of menu items. Its name is that of the item that opens it, where they are one.
    Menu = "menu",
    MenuBar = "menubar",
    MenuItem = "menuitem",
    MenuItemCheckBox = "menuitemcheckbox",
    MenuItemRadio = "menuitemradio",
    Navigation = "navigation",
    Option = "option",
    Paragraph = "paragraph",
    ProgressBar = "progressbar",
    Radio = "radio",
    RadioGroup = "radiogroup",
    Region = "region",
    Row = "row",
    RowHeader = "rowheader",
    ScrollArea = "scrollarea",
    ScrollBar = "scrollbar",
    SearchBox = "searchbox",
    Separator = "separator",
    Slider = "slider",
    SpinButton = "spinbutton",
    Status = "status",
    Switch = "switch",
    Tab = "tab",
    Table = "table",
    TabList = "tablist",
    TabPanel = "tabpanel",
    Terminal = "terminal",
    /// Static text, which is its name.
    Text = "text",
    /// Password fields too: they carry the state `password`.
    TextBox = "textbox",
    Toolbar = "toolbar",
    Tooltip = "tooltip",
    Tree = "tree",
    TreeItem = "treeitem",
    Window = "window",
}

impl Role {
    pub fn is_window(self) -> bool {
        matches!(self, Self::Window | Self::Dialog | Self::AlertDialog)
    }

    pub fn is_menu_item(self) -> bool {
        matches!(
            self,
            Self::MenuItem | Self::MenuItemCheckBox | Self::MenuItemRadio
        )
    }

    /// Has the state `checked` when it is on.
    pub fn is_checkable(self) -> bool {
        use Role::*;
        matches!(
            self,
            CheckBox | Radio | Switch | MenuItemCheckBox | MenuItemRadio
        )
    }

    pub fn is_text_field(self) -> bool {
        matches!(self, Self::TextBox | Self::SearchBox | Self::SpinButton)
    }

    /// One entry of a collection. Apps reuse the widgets of these for other entries.
    pub fn is_item(self) -> bool {
        use Role::*;
        matches!(self, Row | Cell | ListItem | TreeItem | Option)
    }

    /// Something that a user operates, even when it has no name.
    pub fn is_control(self) -> bool {
        use Role::*;
        self.is_checkable()
            || self.is_text_field()
            || matches!(
                self,
                Button | ComboBox | Link | MenuItem | Option | Slider | Tab | Terminal | TreeItem
            )
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

#[derive(Debug, thiserror::Error)]
#[error("{0:?} is not a role")]
pub struct UnknownRole(pub String);

impl FromStr for Role {
    type Err = UnknownRole;

    fn from_str(name: &str) -> Result<Self, UnknownRole> {
        let known = Self::ALL
            .iter()
            .find(|role| role.as_str().eq_ignore_ascii_case(name));
        known.copied().ok_or_else(|| UnknownRole(name.to_owned()))
    }
}

impl Serialize for Role {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

impl<'de> Deserialize<'de> for Role {
    /// A role from a later version reads as `generic`, so that its files still open.
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(String::deserialize(deserializer)?
            .parse()
            .unwrap_or_default())
    }
}
