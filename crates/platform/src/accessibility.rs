//! Reading and operating an app's tree.

use std::{collections::BTreeSet, ops::Range, time::Duration};

use async_trait::async_trait;
use deskhand_tree::{CellAddress, CellRange, Handle, Node, Omission, Point};

use crate::{AppKey, Deadline, Document, Events, Finding, Result, Run, TextSelection, WindowId};

/// An app that says nothing for this long is `Unresponsive`, however far off the deadline is.
pub const HANG_TIME: Duration = Duration::from_secs(2);

#[async_trait]
pub trait Accessibility: Send + Sync {
    /// Reads a tree. When the budget or the deadline runs out while the app is still answering,
    /// the result is the part that was read, with an [`Omission`].
    async fn read(&self, scope: &Scope, budget: Budget, deadline: &Deadline) -> Result<Tree>;

    /// Up to `limit` characters of an element's own text, from character `offset`. `Unsupported`
    /// if it has none or is a password field.
    async fn text(
        &self,
        element: &Handle,
        offset: usize,
        limit: usize,
        deadline: &Deadline,
    ) -> Result<TextPage>;

    /// A field's whole text, in the characters that [`Action::ReplaceText`] counts. `Unsupported`
    /// as for [`text`](Self::text).
    async fn field_text(&self, element: &Handle, deadline: &Deadline) -> Result<FieldText>;

    /// The selected text that typing into this element would replace, even where the selection
    /// goes on into other paragraphs. Empty if there is none.
    async fn selected_text(&self, element: &Handle, deadline: &Deadline) -> Result<String>;

    /// Where an element's selection or caret is, and how the text there is formatted. It is quick even
    /// for a long text. `Unsupported` if it has neither, or is a password field.
    async fn text_selection(&self, element: &Handle, deadline: &Deadline) -> Result<TextSelection>;

    /// The formatting of these characters of [`field_text`](Self::field_text), in order, and in at
    /// most [`Run::LIMIT`] runs.
    async fn formats(
        &self,
        element: &Handle,
        range: Range<usize>,
        deadline: &Deadline,
    ) -> Result<Vec<Run>>;

    /// What a spreadsheet knows of these cells beside their text, in the same order. Their
    /// formatting is read only if `styled`. `Unsupported` for any other table.
    async fn cell_details(
        &self,
        _table: &Handle,
        _cells: &[CellAddress],
        _styled: bool,
        _deadline: &Deadline,
    ) -> Result<Vec<CellDetails>> {
        Err(crate::Error::unsupported(
            "the app tells only the text of its cells",
        ))
    }

    /// A spreadsheet's hidden rows and columns in a range, and `with_merged` the merged cells that
    /// start in it. `Unsupported` for any other table.
    async fn cell_layout(
        &self,
        _table: &Handle,
        _range: CellRange,
        _with_merged: bool,
        _deadline: &Deadline,
    ) -> Result<CellLayout> {
        Err(crate::Error::unsupported(
            "the app tells only the text of its cells",
        ))
    }

    /// The text in a spreadsheet's formula bar, which is that of the cell under the cursor.
    async fn input_line(&self, _bar: &Handle, _deadline: &Deadline) -> Result<String> {
        Err(crate::Error::unsupported("the app has no input line"))
    }

    /// The text of the tool tip that the app shows, where its tree leaves that out.
    async fn tool_tip(&self, _app: AppKey, _deadline: &Deadline) -> Result<Option<String>> {
        Ok(None)
    }

    /// Sends an action once, and does not wait for the app to settle. `Unsupported` promises that
    /// nothing happened, and the caller then uses keys or the pointer. An action that blocks in
    /// the app, as opening a modal dialog can, counts as done once the app shows signs of life.
    async fn perform(&self, element: &Handle, action: &Action, deadline: &Deadline) -> Result<()>;

    /// The innermost element of this app at a point of the screen. It is quick, and can be wrong
    /// where elements overlap.
    async fn hit_test(
        &self,
        app: AppKey,
        point: Point,
        deadline: &Deadline,
    ) -> Result<Option<Handle>>;

    /// [`hit_test`](Self::hit_test) that takes the time to be right where elements overlap. Given a
    /// window, it passes over the app's other windows if the system allows that.
    async fn topmost_at(
        &self,
        app: AppKey,
        _window: Option<WindowId>,
        point: Point,
        deadline: &Deadline,
    ) -> Result<Option<Handle>> {
        self.hit_test(app, point, deadline).await
    }

    /// The element around this one, for the result of a hit test that no tree holds, such as the
    /// icon of a button. `None` if that is not known.
    async fn parent(&self, _element: &Handle, _deadline: &Deadline) -> Result<Option<Handle>> {
        Ok(None)
    }

    /// The element that the app last said has the keyboard. It may be in no tree, as the editor of a
    /// Qt cell is not. Only what the app has said since the first call of `events` is known.
    async fn focused(&self, app: AppKey, deadline: &Deadline) -> Result<Option<Handle>>;

    /// Subscribes to the app's events from now on. Cheap after the first call for an app.
    async fn events(&self, app: AppKey, deadline: &Deadline) -> Result<Events>;

    /// The file that the app's main window shows, which has this title. `None` if that is not known.
    async fn document(&self, _app: AppKey, _title: &str, _deadline: &Deadline) -> Option<Document> {
        None
    }

    /// For how long the app ignores input to a dialog that has just opened.
    fn dialog_delay(&self, _app: AppKey) -> Duration {
        Duration::ZERO
    }

    /// Tries the accessibility system, and says what is wrong with it.
    async fn diagnose(&self, deadline: &Deadline) -> Vec<Finding>;
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Scope {
    /// An `application` node whose children are its windows, dialogs and open menus, except the
    /// windows in `skip`. A menu bar comes with its titles alone, unless the budget asks for what
    /// is hidden.
    App { app: AppKey, skip: Vec<WindowId> },
    /// An element, even a hidden one, and what is below it. `Gone` if it no longer exists.
    Element(Handle),
    /// The `menubar` of the app, or of this window of it, with every item and shortcut, open or
    /// not. An item's submenu is its children, with or without a `menu` node between.
    /// `Unsupported` if there is no menu bar.
    Menus {
        app: AppKey,
        window: Option<WindowId>,
    },
    /// A table with these cells as children, row by row, each with its `cell` address. Empty cells
    /// may be left out unless only one was asked for. `more` counts the rows after the last.
    Cells {
        table: Handle,
        first: CellAddress,
        rows: u32,
        columns: u32,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Budget {
    /// Also read what is not showing, and mark it `HIDDEN`. Otherwise the rows and items that are
    /// scrolled away are counted in their parent's `more`.
    pub hidden: bool,
    /// Levels below the root; 0 reads the root alone.
    pub max_depth: usize,
    pub max_elements: usize,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tree {
    /// Every node has its `handle`, and bounds in the coordinates that the pointer uses.
    pub root: Node,
    pub omitted: Vec<Omission>,
    /// The system's window for each child of an `application` root, where it is known.
    pub windows: Vec<(Handle, WindowId)>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TextPage {
    pub text: String,
    /// Characters in the whole text.
    pub total: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FieldText {
    pub text: String,
    /// The offsets at which the formatting changes, a link or a block starts or ends, or a picture
    /// stands, in order. `None` if the app does not tell.
    pub boundaries: Option<Vec<usize>>,
    pub inserts: Vec<crate::Insert>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CellDetails {
    /// With its `=`. Empty if the cell has none.
    pub formula: String,
    /// The app gave only the start of the formula.
    pub is_cut: bool,
    /// Phrases such as `bold` or `background #ffcccc`. An app's own text is quoted in them.
    pub style: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CellLayout {
    /// Hidden by hand or by a filter, which apps do not tell apart.
    pub hidden_rows: BTreeSet<u32>,
    pub hidden_columns: BTreeSet<u32>,
    pub merged: Vec<CellRange>,
}

impl CellLayout {
    pub fn hides(&self, cell: CellAddress) -> bool {
        self.hidden_rows.contains(&cell.row) || self.hidden_columns.contains(&cell.column)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    /// What a plain click does: press, toggle, open a menu, choose a row or a tab. Only an action
    /// that is known by name to mean that is used, and only where it leaves the app as a click would.
    Press,
    /// `Press`, even where it leaves the keyboard focus behind and a click would move it.
    PressUnfocused,
    /// What a double click does: open a row.
    Activate,
    ShowMenu,
    /// Gives it the keyboard focus within its window.
    Focus,
    /// Replaces the whole text, which the app's Undo may not take back. A write that reads back as
    /// having done nothing is `Unsupported`, and so is one that the app would not take for the user's.
    SetText(String),
    /// `SetText`, even where the app does not take it for the user's edit.
    SetTextSilently(String),
    /// `SetText` for an empty field that may hide its text without saying so. `Unsupported` unless
    /// it turns out to.
    SetHiddenText(String),
    /// Replaces the selection, or inserts at the caret, and leaves the caret after the new text.
    /// Read back in the same way, and also `Unsupported` where it would spoil the app's Undo.
    InsertText(String),
    /// `InsertText` in place of these characters.
    ReplaceText(Range<usize>, String),
    /// Selects these characters, or puts the caret at an empty range, and sees that it holds.
    SelectText(Range<usize>),
    /// Sets a slider or a spin button, where the app takes that for the user's doing.
    SetNumber(f64),
    /// `SetNumber`, even where the app does not.
    SetNumberSilently(f64),
    /// Makes this option, item, cell or tab the chosen one of its container.
    Select,
    /// Takes an item out of its container's selection.
    Deselect,
    /// Puts an item or a shape into its container's selection, alone or beside the others. Unlike
    /// a click, it may leave the focus behind.
    Mark {
        alone: bool,
    },
    /// Adds these cells to a spreadsheet's selection, and leaves its cursor.
    AddCells(CellRange),
    ScrollIntoView,
    /// `ScrollIntoView`, and on until it is at this edge of the view if the app can do that.
    ScrollToEdge(Edge),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edge {
    Top,
    Bottom,
}
