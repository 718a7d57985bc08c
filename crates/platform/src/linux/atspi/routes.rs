//! The table of routes: where an accessibility call leaves an app as a person's input would.
//!
//! A call that succeeds proves little, since toolkits often skip signals that real input causes.
//! `tests/differential` operates controls both ways and compares the apps, which keeps this true.

use crate::linux::quirks::{Family, Toolkit};

/// What is to be done, and to which kind of control.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Job {
    ClickButton,
    /// A check box, a radio button, a switch, or a button that stays down.
    ClickToggle,
    /// A drop-down, or a button that opens a menu.
    ClickOpener,
    ClickLink,
    ClickTab,
    ClickHeader,
    /// A text field, a spin button or a slider.
    ClickField,
    ClickItemOfClosedMenu,
    ClickItemOfOpenMenu,
    /// An option of a drop-down.
    ClickOption,
    /// A row or a cell of a list, a tree or a table.
    ClickRow,
    /// A cell that is a check box.
    ClickCheckCell,
    ClickSheetCell,
    /// Text, a picture or a container that has a click action.
    ClickOther,
    DoubleClickRow,
    /// Makes a row the selected one, without opening it.
    SelectRow,
    DeselectRow,
    /// A field of one line, also for a password.
    EditLine,
    /// A slider or a scroll bar.
    SetSlider,
    SetSpinButton,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Route {
    /// The accessibility call does all that a person's input does.
    Call,
    /// The call does all but move the keyboard focus. That is enough where the focus would stay
    /// anyway, or the window is in the background.
    Unfocused,
    /// The call leaves out events that some pages need. It is used only in the background.
    Background,
    /// Only keys or the pointer do it.
    Input,
}

/// Looks a job up in the table.
pub fn route(toolkit: Toolkit, job: Job) -> Route {
    use {Job::*, Route::*};
    #[rustfmt::skip]
    let [gtk3, gtk4, qt, swing, chromium, gecko] = match job {
        //                        GTK 3      GTK 4      Qt         Swing      Chromium    Gecko
        // No toolkit tells whether a click would focus a button: those of tool bars often decline.
        ClickButton =>           [Unfocused, Unfocused, Unfocused, Unfocused, Call,       Background],
        // Qt's action changes the state without the signal `clicked`.
        ClickToggle =>           [Unfocused, Unfocused, Input,     Unfocused, Call,       Background],
        // Gecko never sends `pointerdown`, on which many pages open a menu. Chromium moves the focus
        // first, which closes a list of suggestions, and misses a handler on an inner element.
        ClickOpener =>           [Unfocused, Unfocused, Unfocused, Unfocused, Background, Input],
        ClickLink =>             [Unfocused, Unfocused, Unfocused, Unfocused, Call,       Background],
        ClickTab =>              [Unfocused, Unfocused, Unfocused, Unfocused, Background, Background],
        ClickHeader =>           [Unfocused, Unfocused, Input,     Input,     Background, Background],
        // A field's action submits it.
        ClickField =>            [Input,     Input,     Input,     Input,     Input,      Input],
        ClickItemOfClosedMenu => [Call,      Call,      Call,      Call,      Call,       Call],
        // Qt leaves the menu open, and an app that waits for the menu's result gets none.
        ClickItemOfOpenMenu =>   [Call,      Call,      Input,     Input,     Background, Background],
        // Gecko changes the choice without telling the page.
        ClickOption =>           [Unfocused, Input,     Input,     Input,     Call,       Input],
        // A click can open a row, which selecting it does not.
        ClickRow =>              [Input,     Input,     Input,     Input,     Background, Background],
        ClickCheckCell =>        [Unfocused, Input,     Input,     Input,     Input,      Input],
        ClickSheetCell =>        [Call,      Input,     Input,     Input,     Input,      Input],
        ClickOther =>            [Unfocused, Unfocused, Unfocused, Unfocused, Background, Background],
        // The action neither selects the row nor reaches an app that listens to the mouse.
        DoubleClickRow =>        [Input,     Input,     Input,     Input,     Input,      Input],
        SelectRow =>             [Call,      Call,      Input,     Input,     Input,      Input],
        DeselectRow =>           [Call,      Call,      Call,      Call,      Call,       Input],
        // Qt sends no `textEdited`, and clears the undo history.
        EditLine =>              [Call,      Call,      Input,     Call,      Input,      Input],
        // GTK sends no `change-value`, and Qt no `actionTriggered`. Browsers leave the focus behind.
        SetSlider =>             [Input,     Input,     Input,     Call,      Input,      Input],
        // Gecko does not tell the page, Chromium leaves nothing to undo, and Swing ignores a number
        // of another type than its own.
        SetSpinButton =>         [Call,      Call,      Call,      Input,     Input,      Input],
    };
    match toolkit.family() {
        // Most other toolkits come through the same bridge as GTK 3.
        Family::Gtk3 | Family::Other => gtk3,
        Family::Gtk4 => gtk4,
        Family::Qt => qt,
        Family::Swing => swing,
        Family::Chromium => chromium,
        Family::Gecko => gecko,
    }
}
