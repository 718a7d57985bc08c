//! Where toolkits depart from AT-SPI, or from each other.

use atspi_common::{Role as Native, State};
use deskhand_tree::{Rect, Role, States};

use super::mapping::NativeStates;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Toolkit {
    /// GTK 2 and LibreOffice too.
    Gtk3,
    Gtk4,
    Qt,
    /// Electron too.
    Chromium,
    Gecko,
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

    /// Qt's scroll areas have no role of their own.
    pub fn may_scroll(self, native: Native) -> bool {
        native == Native::ScrollPane
            || (self == Self::Qt && matches!(native, Native::Filler | Native::Panel))
    }

    /// Whether children outside this element's extents are out of sight. Qt and GTK 4 call what is
    /// scrolled away showing. A page's elements can overflow, but browsers get the state right.
    pub fn clips(self, native: Native) -> bool {
        match self {
            Self::Chromium | Self::Gecko => false,
            _ => self.may_scroll(native) || native == Native::Viewport,
        }
    }

    /// GTK 3 selects the item whose submenu is open, which saves asking each item of a closed one.
    pub fn is_closed_menu(self, native: Native, role: Role, states: NativeStates) -> bool {
        self == Self::Gtk3
            && native == Native::Menu
            && role == Role::MenuItem
            && !states.has(State::Selected)
    }

    /// Whether an element with no size is out of sight although its states say otherwise: anything
    /// in GTK 4, the list of a closed combo box in Qt, LibreOffice's copy of its menu bar.
    pub fn hides_by_size(self, role: Role) -> bool {
        self == Self::Gtk4
            || (!self.is_browser() && matches!(role, Role::ListBox | Role::MenuBar | Role::Cell))
    }

    /// A GTK 4 page that was once in front keeps its states and extents. It only ceases to contain
    /// its own centre. Controls are seldom pages, so they are spared the question. The versions
    /// that mark widgets as showing answer it wrongly.
    pub fn keeps_stale_extents(self, native: Native, states: NativeStates) -> bool {
        use Native::*;
        self == Self::Gtk4
            && !states.has(State::Showing)
            && matches!(
                native,
                Panel | Filler | Grouping | ScrollPane | Label | List | ListItem
            )
    }

    /// GTK 4 reports a popover as if it lay on the widget that opens it. Only popovers and windows
    /// have the action that this names.
    pub fn popover_mark(self, native: Native) -> Option<&'static str> {
        let possible = matches!(native, Native::Filler | Native::Menu | Native::Grouping);
        (self == Self::Gtk4 && possible).then_some("default.activate")
    }

    /// How far below its reported place an element is, given its parent's true place and answer.
    /// LibreOffice's own widgets leave out the height of the menu bar. They begin at a root pane
    /// that fills its GTK holder, and end at a GTK panel that fills its holder and is placed right.
    pub fn lowered(
        self,
        native: Native,
        own: Option<Rect>,
        parent: Option<Rect>,
        above: i32,
    ) -> i32 {
        let fills = |(own, parent): &(Rect, Rect)| {
            self == Self::Gtk3 && (own.x, own.width) == (parent.x, parent.width)
        };
        match (native, own.zip(parent).filter(fills)) {
            (Native::RootPane, Some((own, parent))) if own.height == parent.height => {
                parent.y.saturating_sub(own.y)
            }
            (Native::Panel, Some((own, parent))) if own.y == parent.y => 0,
            _ => above,
        }
    }

    /// GTK 4's menu button is a button that takes no focus, around a real one and the menu. Qt
    /// also hangs a button's menu from it.
    pub fn is_wrapper(self, role: Role, states: NativeStates) -> bool {
        role == Role::Button
            && match self {
                Self::Gtk4 => !states.has(State::Focusable),
                Self::Qt => states.has(State::HasPopup) || states.has(State::Showing),
                _ => false,
            }
    }

    /// Whether the action is on the first child.
    pub fn wraps_button(self, role: Role) -> bool {
        self == Self::Gtk4 && matches!(role, Role::Button | Role::ComboBox)
    }

    /// In GTK 3, an item with a submenu has the role of a menu.
    pub fn nests_menus_in_items(self) -> bool {
        self != Self::Gtk3
    }

    /// A check box in a GTK 3 row is a cell like any other, but for its `toggle` action.
    pub fn toggles_cells(self) -> bool {
        self == Self::Gtk3
    }

    /// A click on such a row can open it, which selecting it does not. Only the pointer does both.
    pub fn activates_on_click(self, role: Role) -> bool {
        matches!(self, Self::Gtk3 | Self::Gtk4) && matches!(role, Role::ListItem | Role::Option)
    }

    /// Qt calls a widget focused when it hands its focus on, as an editor's status bar does to the text.
    pub fn shares_focus(self) -> bool {
        self == Self::Qt
    }

    /// Qt calls no dialog modal, and presses the buttons behind one.
    pub fn hides_modality(self) -> bool {
        self == Self::Qt
    }

    /// Qt makes a new object each time that it is asked for a cell or a header of a tree view.
    pub fn remakes_tree_cells(self) -> bool {
        self == Self::Qt
    }

    /// See [`menus`](super::menus).
    pub fn lists_no_popups(self) -> bool {
        self == Self::Qt
    }

    /// Qt's action leaves an open menu open, and an app that waits for the menu's result gets none.
    pub fn leaves_menus_open(self) -> bool {
        self == Self::Qt
    }

    /// Qt names and labels each widget in a group box after the box.
    pub fn names_after_groups(self) -> bool {
        self == Self::Qt
    }

    /// A tool tip as a name. Qt passes on its markup, and a sentence there only explains a field,
    /// which the text before it names better.
    pub fn name_from_tip(self, role: Role, mut tip: String) -> String {
        if self != Self::Qt {
            return tip;
        }
        if tip.starts_with('<') {
            let body = &tip[tip.find("<body").unwrap_or(0)..];
            let texts = body.split('<').filter_map(|part| part.split_once('>'));
            let words = texts.flat_map(|(_, text)| text.split_whitespace());
            tip = words.collect::<Vec<_>>().join(" ");
        }
        let is_field = role.is_text_field() || matches!(role, Role::ComboBox | Role::Slider);
        if is_field && tip.ends_with('.') && !tip.ends_with("...") {
            tip.clear();
        }
        tip
    }

    /// Qt makes a new object, and keeps it for good, each time that it is asked for a header.
    pub fn leaks_headers(self) -> bool {
        self == Self::Qt
    }

    /// Whether one call that lists every element is cheaper than asking each. GTK 4 is slow to
    /// answer and hides little; ATK's apps hide most of what they have; Qt lists nothing.
    pub fn is_worth_listing(self, hidden: bool) -> bool {
        self == Self::Gtk4 || (hidden && self.offers_socket())
    }

    /// Firefox's file dialogs are GTK's, and are listed among its own windows.
    pub fn borrows_gtk_dialogs(self) -> bool {
        self == Self::Gecko
    }

    /// Chromium's file dialogs are GTK's too, and are on no tree.
    pub fn has_treeless_dialogs(self) -> bool {
        self == Self::Chromium
    }

    /// See [`recycled`](super::recycled).
    pub fn recycles_items(self) -> bool {
        self == Self::Gtk4
    }

    pub fn captions_tabs(self) -> bool {
        self == Self::Gtk4
    }

    /// GTK 4 names a widget after its type, a tab "Tab", and says a button's caption twice. Qt names
    /// a tab list after its current tab. Menu items are padded for their shortcuts. Firefox puts
    /// a list's bullet in the name of its item.
    pub fn correct_name(self, role: Role, name: String) -> String {
        let is_type = |name: &str| {
            let humps = name
                .chars()
                .zip(name.chars().skip(1))
                .any(|(a, b)| a.is_lowercase() && b.is_uppercase());
            let holds_others = matches!(
                role,
                Role::Generic
                    | Role::List
                    | Role::ListItem
                    | Role::Table
                    | Role::TextBox
                    | Role::Image
                    | Role::Toolbar
            );
            humps
                && name.chars().all(|c| c.is_ascii_alphanumeric())
                && (holds_others || ["Gtk", "Adw"].iter().any(|prefix| name.starts_with(prefix)))
        };
        let half = name.split_at_checked(name.len() / 2);
        match (self, role) {
            (Self::Gtk4 | Self::Qt, Role::TabList) | (Self::Gtk4, Role::Tab) => String::new(),
            (Self::Gtk4, Role::Generic) if name == "Tab" => String::new(),
            (Self::Gtk4, _) if is_type(&name) && !role.is_window() => String::new(),
            (Self::Gtk4, _)
                if role.is_control()
                    && half.is_some_and(|(a, b)| b.strip_prefix(' ') == Some(a)) =>
            {
                name[..name.len() / 2].to_owned()
            }
            (Self::Gecko, Role::Option | Role::TreeItem | Role::Tab | Role::MenuItem) => {
                name.trim_start_matches(['•', '◦', '▪']).trim().to_owned()
            }
            _ if role.is_menu_item() => name.trim().to_owned(),
            _ => name,
        }
    }

    pub fn correct_states(
        self,
        native: Native,
        role: Role,
        from: NativeStates,
        states: States,
    ) -> States {
        match role {
            // Qt calls the current tab focused, wherever the keyboard is.
            Role::Tab if self == Self::Qt && states.contains(States::FOCUSED) => {
                (states - States::FOCUSED) | States::SELECTED
            }
            Role::MenuItem
                if self == Self::Gtk3 && native == Native::Menu && from.has(State::Selected) =>
            {
                states | States::EXPANDED
            }
            Role::MenuItem if self == Self::Gtk3 && native == Native::Menu => {
                states | States::COLLAPSED
            }
            _ => states,
        }
    }

    /// Chromium gives each piece of text an object. The others keep it in the parent's text.
    pub fn has_text_objects(self) -> bool {
        self == Self::Chromium
    }

    /// Chromium builds no tree until it sees calls that only assistive tools make.
    pub fn sleeps(self) -> bool {
        self == Self::Chromium
    }

    /// Firefox changes a number field, a drop-down or a selection without telling the page.
    pub fn sets_silently(self) -> bool {
        self == Self::Gecko
    }

    /// Firefox crashes when it is asked for the selected child of a list that has just gone.
    pub fn crashes_on_selected_child(self) -> bool {
        self == Self::Gecko
    }

    /// Browsers accept a number for a control that a page has built itself, and drop it.
    pub fn takes_number(self, role: Role, tag: Option<&String>) -> bool {
        tag.is_none_or(|tag| tag == "input") && !(role == Role::SpinButton && self.sets_silently())
    }

    /// Firefox's press has no `pointerdown` event, which is what opens many a page's menu.
    pub fn needs_the_pointer(self, role: Role, states: NativeStates) -> bool {
        self == Self::Gecko && role == Role::Button && states.has(State::HasPopup)
    }

    /// Firefox accepts edits and drops them.
    pub fn edits_text(self) -> bool {
        self != Self::Gecko
    }

    /// GTK 4 gives a masked entry the role of any other, and its real text. Only what it draws tells.
    pub fn masks_unannounced(self, states: NativeStates) -> bool {
        self == Self::Gtk4 && !states.has(State::MultiLine)
    }

    /// Qt edits a line by setting all of its text, which empties the history.
    pub fn edits_clear_undo(self, native: Native, states: NativeStates) -> bool {
        self == Self::Qt && native != Native::PasswordText && !states.has(State::MultiLine)
    }

    /// A GTK 3 entry keeps no history, and would autocomplete a text that is inserted in part.
    pub fn has_no_undo(self, native: Native, states: NativeStates) -> bool {
        self == Self::Gtk3 && native != Native::Paragraph && !states.has(State::MultiLine)
    }

    /// GTK 4's text view never answers a call that selects.
    pub fn selects_text(self) -> bool {
        self != Self::Gtk4
    }

    /// KDE's editors leave the caret where it was when text is selected, and type there.
    pub fn selects_without_caret(self) -> bool {
        self == Self::Qt
    }

    /// Firefox goes on to select the child whose mark follows the selection.
    pub fn selects_next_child(self) -> bool {
        self == Self::Gecko
    }

    /// Chromium converts a selection's offsets from UTF-16 twice, so each emoji before it takes one off.
    pub fn miscounts_selection(self) -> bool {
        self == Self::Chromium
    }

    pub fn url_attribute(self) -> &'static str {
        match self {
            Self::Gecko => "DocURL",
            _ => "URI",
        }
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
            role if role.is_item() && self.is_browser() => &["select", "click"],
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

    #[test]
    fn a_qt_tool_tip_loses_its_markup() {
        let tip = "<html><head><style>p { margin: 0 }</style></head><body><p>Count\nthe <b>words</b></p></body></html>";
        let name = |tip: &str| Toolkit::Qt.name_from_tip(Role::Button, tip.into());
        assert_eq!(name(tip), "Count the words");
        assert_eq!(name("a < b"), "a < b");
    }
}
