//! The table of what each UI toolkit does differently, and how an app's toolkit is recognised.
//!
//! Other code asks whether a [`Toolkit`] has a [`Quirk`], and never which toolkit it is. To add
//! a workaround, add a row to the table and test for it where the workaround applies. Whether a
//! control is operated by a call or by real input is a table of its own, in `atspi/routes.rs`.

use std::{fs, path::Path};

/// The UI toolkit that an app is built with.
#[derive(Clone, Copy, Debug)]
pub struct Toolkit(Family);

#[derive(Clone, Copy, Debug)]
pub enum Family {
    /// Includes GTK 2 and LibreOffice.
    Gtk3,
    Gtk4,
    Qt,
    /// Java's, through its ATK wrapper.
    Swing,
    /// Includes Electron.
    Chromium,
    /// Firefox and Thunderbird.
    Gecko,
    Other,
}

impl Toolkit {
    /// The toolkit of the dialogs that [`Quirk::ListsGtkDialogs`] describes.
    pub const GTK_DIALOGS: Self = Self(Family::Gtk3);

    /// Recognises a toolkit by the name and version that its app reports over AT-SPI.
    pub fn named(name: &str, version: &str) -> Self {
        Self(match name.to_ascii_lowercase().as_str() {
            "gtk" if !version.starts_with(['2', '3']) => Family::Gtk4,
            "gtk" | "gail" => Family::Gtk3,
            "qt" => Family::Qt,
            "j2se-access-bridge" => Family::Swing,
            "chromium" => Family::Chromium,
            "gecko" => Family::Gecko,
            _ => Family::Other,
        })
    }

    /// Names the toolkit, for the table of routes alone.
    pub fn family(self) -> Family {
        self.0
    }

    /// Recognises a toolkit by the files beside a process's program, which works for an app with no
    /// accessibility tree too. Only Chromium is recognised: no other toolkit has input quirks.
    pub fn of_process(pid: u32) -> Self {
        let has_chromium_resources =
            fs::read_link(format!("/proc/{pid}/exe")).is_ok_and(|program| {
                let pack = program.with_file_name("resources.pak");
                Path::new(&format!("/proc/{pid}/root{}", pack.display())).exists()
            });
        Self(match has_chromium_resources {
            true => Family::Chromium,
            false => Family::Other,
        })
    }
}

/// Turns the table's rows, `Quirk: Family | Family,`, into [`Quirk`] and [`Toolkit::has`].
macro_rules! quirks {
    ($($(#[$reason:meta])+ $quirk:ident: $($family:ident)|+,)+) => {
        /// A way in which a toolkit departs from AT-SPI, or from the other toolkits.
        #[derive(Clone, Copy, Debug)]
        pub enum Quirk {
            $($(#[$reason])+ $quirk,)+
        }

        impl Toolkit {
            /// Looks a quirk up in the table.
            pub fn has(self, quirk: Quirk) -> bool {
                match quirk {
                    $(Quirk::$quirk => matches!(self.0, $(Family::$family)|+),)+
                }
            }
        }
    };
}

quirks! {
    // GTK 3

    /// Runs an action inside the D-Bus call. If the call came over the bus and opens a modal
    /// dialog, the app answers nothing more and the dialog gets no keys. Only a direct connection
    /// is safe.
    HangsOnBusActions: Gtk3,
    /// Uses one object, with the role of a menu, for a submenu and the item that opens it. The
    /// object is selected while the submenu is open.
    MergesItemAndSubmenu: Gtk3,
    /// Reports a viewport as not showing once it has been scrolled by a page.
    HidesScrolledViewport: Gtk3,
    /// LibreOffice's own widgets report positions that leave out the height of the menu bar.
    OmitsMenuBarHeight: Gtk3,
    /// A LibreOffice paragraph that was read while out of view still reports that when it is
    /// scrolled in, and has no extents until the next scroll. It scrolls only by `ScrollSubstringTo`.
    MissesScrollIntoView: Gtk3,
    /// Moving the caret in a LibreOffice paragraph keeps the other end of any selection in its document.
    CaretExtendsSelection: Gtk3,
    /// A paragraph of a LibreOffice shape stays focused once it has been. Only its caret goes.
    ParagraphsKeepFocus: Gtk3,
    /// A button of LibreOffice's own tool bars stays focused after a click, without the keyboard.
    ToolButtonsKeepFocus: Gtk3,
    /// LibreOffice gives a field and the mark of a note as plain text, and hidden text as an empty run.
    UnmarkedFields: Gtk3,
    /// While a LibreOffice shape is edited, it repeats its last answer for the same character's
    /// attributes, and for the same paragraph's, even if they have changed.
    RepeatsTextAttributes: Gtk3,
    /// LibreOffice shows a drop-down as a nameless toggle button beside a hidden combo box. Neither
    /// reports the choice.
    DropDownsAreButtons: Gtk3,
    /// Evince's view of a document counts a page's distance from the start twice in its extents.
    MisplacesPages: Gtk3,
    /// Reports an expander as wide as its panel, although only its arrow and its title take a click.
    WidensExpanders: Gtk3,
    /// Reports a check box in a row as a plain cell. Only its `toggle` action tells them apart.
    TogglesCells: Gtk3,
    /// Gives a cell all the parts that its column has in any row, with what they last showed.
    ListsUnusedCellParts: Gtk3,
    /// Chooses a combo box's option through the option's `click` action.
    ChoosesOptionsByClick: Gtk3,
    /// A key binding with a single part is a mnemonic, not a shortcut.
    LoneBindingIsMnemonic: Gtk3,
    /// A single-line entry has no undo history, and would autocomplete a partial insertion.
    EntriesLackUndo: Gtk3,

    // GTK 4

    /// Is slow to answer each call and has few hidden elements, so fetching its whole cache pays.
    SlowCalls: Gtk4,
    /// Does not know where its windows are, so it only has coordinates relative to the window.
    WindowCoordinatesOnly: Gtk4,
    /// Marks only windows as showing. Any other element shows if it is visible and has a size.
    OnlyWindowsShow: Gtk4,
    /// A page that was once in front, or an item that was scrolled away, keeps its states and
    /// extents. The only sign that it is hidden is that it no longer contains its own centre.
    KeepsStaleExtents: Gtk4,
    /// Reports a popover as if it lay on the widget that opens it.
    MisplacesPopovers: Gtk4,
    /// Builds a menu button or a combo box around a plain button, which has the focus and the
    /// action.
    WrapsButtons: Gtk4,
    /// A long list has elements only for the few hundred items around the visible ones.
    RecyclesItems: Gtk4,
    /// The older tree and icon views have no role, and no elements for their items.
    DrawsOlderViews: Gtk4,
    /// Names every tab "Tab". The real caption is a label inside the tab.
    CaptionsInsideTabs: Gtk4,
    /// Names an unnamed widget after its type, such as "GtkListView".
    NamesAfterType: Gtk4,
    /// Repeats a control's caption in its name, as in "Save Save".
    DoublesCaptions: Gtk4,
    /// A drop-down reports its choice only through a label inside it.
    ChoiceOnlyInCaption: Gtk4,
    /// Gives a masked entry the role of a plain one, and its real text. Only the drawn text
    /// differs.
    UnmarkedPasswords: Gtk4,
    /// A text view never answers a call that selects text.
    HangsOnTextSelection: Gtk4,

    // GTK 4 and Qt

    /// Has no socket for direct connections, as ATK's bridge has. Qt logs a warning when asked.
    NoDirectSocket: Gtk4 | Qt,
    /// Gives a tab list a useless name. Qt uses that of the current tab.
    MisnamesTabLists: Gtk4 | Qt,

    // Qt

    /// Lists nothing in its cache.
    EmptyCache: Qt,
    /// Refuses a call that it does not implement with the error for an object that is gone.
    UnknownCallLooksGone: Qt,
    /// Gives a scroll area the role of a plain panel or filler.
    UnmarkedScrollAreas: Qt,
    /// Reports no dialog as modal, and still presses the buttons behind one.
    UnmarkedModals: Qt,
    /// A context menu is no element's child. Only an event says that it has opened.
    UnlistedPopups: Qt,
    /// A tool tip is no element's child. Only an event says that it shows.
    UnlistedToolTips: Gtk3 | Gtk4,
    /// A cell's editor is no element's child. Only an event says that it has taken the focus.
    UnlistedEditors: Qt,
    /// Lists a button's menu as a child of the button.
    MenusInsideButtons: Qt,
    /// Reports a checkable group box as a check box, with the group's controls as its children.
    GroupsInsideCheckBoxes: Qt,
    /// The only children of a password field are its buttons, which hold none of its text.
    ButtonsInsidePasswords: Qt,
    /// A text area has a viewport as its child, which would be mistaken for the focused element.
    ViewportInsideTextAreas: Qt,
    /// Reports a widget as focused when it forwards its focus, as an editor's status bar does.
    FocusProxiesLookFocused: Qt,
    /// Reports the current tab as focused instead of selected, wherever the keyboard is.
    CurrentTabLooksFocused: Qt,
    /// Names and labels each widget in a group box after the box.
    NamesAfterGroup: Qt,
    /// A combo box with no selected child has its choice as its name.
    ChoiceInName: Qt,
    /// Gives a tool tip as the description, with its HTML. It is often a sentence of help.
    RawToolTips: Qt,
    /// Names a control after the HTML of its label.
    MarkupInNames: Qt,
    /// Reports a dock behind another's tab as showing, at least 500 pixels above and left of its window.
    ParksDocks: Qt,
    /// Makes a new object each time that it is asked for a cell or a header of a tree view.
    RemakesTreeCells: Qt,
    /// Makes a new object, and never frees it, each time that it is asked for a column's header.
    LeaksHeaders: Qt,
    /// Reports a column header for a plain list, which shows none.
    InventsListHeader: Qt,
    /// Gives a row's check box no element, and in 5.15 and 6.4 no sign unless it is checked.
    UnlistedCheckBoxes: Qt,
    /// KDE's editors leave the caret where it was when text is selected, and type there.
    SelectsWithoutCaret: Qt,
    /// Takes the length of `InsertText` in UTF-16 units instead of bytes.
    InsertsUtf16Length: Qt,

    // GTK 3 and Qt

    /// Answers a hit test with the first child at the point. Where children overlap, the last is on
    /// top.
    HitsLowestChild: Gtk3 | Qt,

    // Swing

    /// Gives a window no extents, or adds its owner's position to them. Its root pane's are right.
    MisplacesWindows: Swing,
    /// Places a menu's items as if their pop-up lay on the title that opens it, and lists them below
    /// both. The pop-up's own extents are right.
    MisplacesMenuItems: Swing,
    /// Makes a new object each time that it is asked for a row or a cell.
    RemakesRows: Swing,
    /// Answers a hit test with the element that was asked. Children are listed from the top down.
    NoHitTest: Swing,
    /// A spin button has its text and its focus in a field inside it.
    FieldInsideSpinButton: Swing,

    // Chromium and Gecko

    /// Builds its own controls much like a web page, so the roles of the web apply to them too.
    WebControls: Chromium | Gecko,
    /// Its cache includes every open page, which is too much to fetch for a menu bar.
    CacheIncludesPages: Chromium | Gecko,
    /// Elements can overflow their containers or have no size. The showing state is right, so
    /// extents are not used to correct it.
    ElementsOverflow: Chromium | Gecko,
    /// A list has an element for each of its items, so a long one is searched for those that show.
    ListsEveryItem: Chromium | Gecko,
    /// Keeps a removed element alive for a while, with no way up from it to the root.
    KeepsRemovedElements: Chromium | Gecko,
    /// Answers an action before running it, so a modal dialog cannot block the connection.
    QueuesActions: Chromium | Gecko,
    /// A page notices an item's action, but not a change to its container's selection.
    SelectsByAction: Chromium | Gecko,
    /// Reports a page's field as focused while the address bar has the keyboard.
    PageKeepsFocus: Chromium | Gecko,
    /// Accepts a number for a control that the page built itself, and ignores it.
    DropsCustomControlValues: Chromium | Gecko,
    /// Passes a new value to the page later, so reading it straight back proves nothing.
    AppliesValuesLater: Chromium | Gecko,
    /// Spreads rich text over nested objects, each with a placeholder in its parent's text. An
    /// offset just before a placeholder is taken to be inside that child.
    NestsRichText: Chromium | Gecko,
    /// Selects text through `SetSelection`, even if there is no selection yet.
    AlwaysSetsSelection: Chromium | Gecko,

    // Chromium

    /// Builds no tree until it sees calls that only assistive tools make.
    BuildsTreeOnDemand: Chromium,
    /// Marks no page as busy while it loads. Only the Reload button's tool tip changes.
    HidesLoading: Chromium,
    /// Ignores a press in a dialog that has just opened, so that a page cannot trick one out of
    /// the user.
    GuardsNewDialogs: Chromium,
    /// Answers a hit test at once with its last result or a guess, and has the real one a moment
    /// later.
    GuessesHitTests: Chromium,
    /// Gives each run of text an object. Other browsers keep it in the parent's text.
    TextObjects: Chromium,
    /// A closed drop-down's options are not selected after a reset, and stay disabled once it has
    /// been. Its own `posinset` gives its choice, and only an enabled option is focusable.
    StaleOptions: Chromium,
    /// Its file dialogs are GTK's, and are in no tree.
    TreelessDialogs: Chromium,
    /// Converts a selection's offsets from UTF-16 twice, so each earlier emoji takes one off.
    MiscountsSelection: Chromium,
    /// On Wayland, drops a key whose character takes more than 16 bits, such as an emoji.
    DropsWideKeys: Chromium,
    /// On Wayland, accepts any character as Ctrl+Shift+U, its code point in hex, and a space.
    AcceptsCodePoints: Chromium,

    // Gecko

    /// Its file dialogs are GTK's, and are listed among its own windows.
    ListsGtkDialogs: Gecko,
    /// Calls a page's address `DocURL` instead of `URI`.
    DocUrlAttribute: Gecko,
    /// Reports the items of a closed submenu as showing, once that has been open.
    KeepsClosedSubmenus: Gecko,
    /// Puts a list's bullet in the name of its item.
    BulletsInNames: Gecko,
    /// Names the list of one of its own drop-downs after the choice, which need not be an option.
    ChoiceInListName: Gecko,
    /// Accepts edits to a text, and ignores them.
    DropsTextEdits: Gecko,
    /// Crashes when asked for the selected child of a list that has just been removed.
    CrashesOnSelectedChild: Gecko,
    /// Also selects the child whose placeholder follows the selection.
    SelectsNextChild: Gecko,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn toolkits_are_told_apart_by_name_and_version() {
        let family = |name, version| Toolkit::named(name, version).0;
        assert!(matches!(family("gtk", "3.24.38"), Family::Gtk3));
        assert!(matches!(family("GTK", "4.8.3"), Family::Gtk4));
        assert!(matches!(family("J2SE-access-bridge", ""), Family::Swing));
    }

    #[test]
    fn a_process_without_chromiums_files_gets_no_keyboard_workaround() {
        for pid in [std::process::id(), u32::MAX] {
            let toolkit = Toolkit::of_process(pid);
            assert!(!toolkit.has(Quirk::DropsWideKeys) && !toolkit.has(Quirk::AcceptsCodePoints));
        }
    }
}
