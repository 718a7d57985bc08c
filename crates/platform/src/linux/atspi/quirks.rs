//! Where toolkits depart from AT-SPI, or from each other.

use atspi_common::{Role as Native, State};
use deskhand_tree::Role;

use super::mapping::NativeStates;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Toolkit {
    /// GTK 2 too.
    Gtk3,
    Gtk4,
    Qt,
    /// Electron too.
    Chromium,
    Gecko,
    /// LibreOffice.
    Vcl,
    Other,
}

impl Toolkit {
    pub fn named(name: &str, version: &str) -> Self {
        match name.to_ascii_lowercase().as_str() {
            "gtk" if !version.starts_with(['2', '3']) => Self::Gtk4,
            "gtk" | "gail" => Self::Gtk3,
            "qt" => Self::Qt,
            "chromium" => Self::Chromium,
            "gecko" => Self::Gecko,
            "vcl" => Self::Vcl,
            _ => Self::Other,
        }
    }

    pub fn is_browser(self) -> bool {
        matches!(self, Self::Chromium | Self::Gecko)
    }

    /// Only ATK's bridge has a socket of its own, and Qt logs a warning when asked for one.
    pub fn offers_socket(self) -> bool {
        !matches!(self, Self::Qt | Self::Gtk4)
    }

    /// GTK 4 does not know where its windows are.
    pub fn is_window_relative(self) -> bool {
        self == Self::Gtk4
    }

    /// AT-SPI's number for the coordinates to ask in. Qt's window coordinates are wrong.
    pub fn coordinates(self) -> u32 {
        self.is_window_relative().into()
    }

    /// GTK 4 marks only its windows as showing. For the rest, extents tell.
    pub fn may_be_showing(self, states: NativeStates) -> bool {
        states.has(State::Showing) || (self == Self::Gtk4 && states.has(State::Visible))
    }

    /// Whether children outside this element's extents are out of sight. Qt and GTK 4 call what is
    /// scrolled away showing, and Qt's scroll areas have no role of their own. A page's elements
    /// can overflow, but browsers get the state right.
    pub fn clips(self, native: Native) -> bool {
        match self {
            Self::Chromium | Self::Gecko => false,
            Self::Qt => matches!(native, Native::Filler | Native::Panel | Native::ScrollPane),
            _ => matches!(native, Native::ScrollPane | Native::Viewport),
        }
    }

    /// GTK 3 selects the item whose submenu is open, which saves asking each item of a closed one.
    pub fn is_closed_menu(self, native: Native, role: Role, states: NativeStates) -> bool {
        matches!(self, Self::Gtk3 | Self::Vcl)
            && native == Native::Menu
            && role == Role::MenuItem
            && !states.has(State::Selected)
    }

    /// Chromium gives each piece of text an object. The others keep it in the parent's text.
    pub fn has_text_objects(self) -> bool {
        self == Self::Chromium
    }

    /// Chromium builds no tree until it sees calls that only assistive tools make.
    pub fn sleeps(self) -> bool {
        self == Self::Chromium
    }

    /// Firefox accepts edits and drops them.
    pub fn edits_text(self) -> bool {
        self != Self::Gecko
    }

    /// `InsertText` takes a length in bytes, but Qt cuts the text to that many UTF-16 units.
    pub fn insertion_length(self, text: &str) -> usize {
        match self {
            Self::Qt => text.encode_utf16().count(),
            _ => text.len(),
        }
    }

    /// GTK 3 runs an action inside the call. If that came over the bus and opens a modal dialog,
    /// the app answers nothing more and the dialog gets no keys.
    pub fn acts_over_the_bus(self) -> bool {
        self != Self::Gtk3
    }

    /// The names of the actions that do what a click does, best first. `activate` submits a text
    /// field and opens a row, so it counts only elsewhere.
    pub fn press_actions(self, role: Role) -> &'static [&'static str] {
        match role {
            Role::TextBox | Role::SearchBox | Role::SpinButton | Role::Terminal | Role::Slider => {
                &[]
            }
            Role::Option if self.is_browser() => &["select", "click"],
            role if role.is_item() && self.is_browser() => &["click"],
            Role::Option if self == Self::Gtk3 => &["click"],
            role if role.is_item() => &[],
            role if role.is_control() || role == Role::ColumnHeader => &[
                "click",
                "press",
                "toggle",
                "check",
                "uncheck",
                "jump",
                "open",
                "switch",
                "select",
                "activate",
                "doDefault",
                "showMenu",
            ],
            _ => &["click", "press", "jump"],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gtk_is_told_apart_by_version() {
        assert_eq!(Toolkit::named("gtk", "3.24.38"), Toolkit::Gtk3);
        assert_eq!(Toolkit::named("GTK", "4.8.3"), Toolkit::Gtk4);
        assert_eq!(Toolkit::named("J2SE-access-bridge", ""), Toolkit::Other);
    }
}
