//! Performs an action through whichever AT-SPI interface the element has for it.

use atspi_common::{Role as Native, State};
use deskhand_tree::Role;
use serde::Serialize;
use tokio::try_join;
use zbus::zvariant::{DynamicType, Value};

use super::{
    action_link::ActionLink,
    editing::Editor,
    mapping::{self, Ancestry, NativeStates},
    object::{
        ACTION, COMPONENT, Interfaces, Object, PROPERTIES, SELECTION, TEXT, VALUE, optional,
        or_default, when,
    },
    routes::{Job, Route, route},
    scrolling,
    table::Table,
    text,
};
use crate::{Action, Error, ErrorKind, Result, linux::quirks::Quirk};

/// The element that an action is for, with what was just read about it.
pub struct Target {
    object: Object,
    parent: Option<Object>,
    native: Native,
    role: Role,
    in_combo: bool,
    states: NativeStates,
    interfaces: Interfaces,
}

impl Target {
    pub async fn inspect(object: Object) -> Result<Self> {
        let object = text::inner_field(&object).await?.unwrap_or(object);
        let states = object.states().await?;
        let (native, interfaces, parent) =
            try_join!(object.role(), object.interfaces(), object.parent())?;
        let mut ancestry = Ancestry {
            in_web: object.toolkit().has(Quirk::WebControls),
            ..Ancestry::default()
        };
        if matches!(native, Native::MenuItem | Native::ListItem)
            && let Some(parent) = &parent
        {
            ancestry.in_combo = is_in_combo(parent).await?;
        }
        // Swing's rows are labels, whose action only highlights them.
        if native == Native::Label
            && let Some(parent) = &parent
        {
            let (native, states) = try_join!(parent.role(), parent.states())?;
            ancestry.parent = mapping::role(native, states, ancestry);
        }
        let in_combo = ancestry.in_combo;
        let role = match mapping::role(native, states, ancestry) {
            Role::Menu => Role::MenuItem,
            role => role,
        };
        Ok(Self {
            object,
            parent,
            native,
            role,
            in_combo,
            states,
            interfaces,
        })
    }

    pub async fn perform(&self, action: &Action) -> Result<()> {
        let object = &self.object;
        if matches!(self.role, Role::Paragraph | Role::Heading) {
            scrolling::refresh_paragraph(object).await?;
        }
        match action {
            Action::Press => self.press(true).await,
            Action::PressUnfocused => self.press(false).await,
            Action::Activate if self.role.is_item() => {
                self.require_call(Job::DoubleClickRow)?;
                self.act(&["activate"]).await
            }
            Action::Activate => Err(missing("double click")),
            Action::ShowMenu => self.act(&["showContextMenu", "menu.popup", "menu"]).await,
            Action::Focus => self.focus().await,
            Action::SetText(new) => self.editor(new).await?.set(new).await,
            Action::SetTextSilently(new) => Editor::of(object, new).await?.set(new).await,
            Action::SetHiddenText(new) => self.editor(new).await?.set_hidden(new).await,
            Action::InsertText(new) => self.editor(new).await?.insert(new).await,
            Action::ReplaceText(range, new) => self.editor(new).await?.replace(range, new).await,
            Action::SelectText(range) => text::select(object, range).await,
            Action::SetNumber(number) => {
                self.require_call(match self.role {
                    Role::SpinButton => Job::SetSpinButton,
                    _ => Job::SetSlider,
                })?;
                self.set_number(*number).await
            }
            Action::SetNumberSilently(number) => self.set_number(*number).await,
            Action::Select => self.select().await,
            Action::Deselect => self.deselect().await,
            Action::Mark { alone } => self.mark(*alone).await,
            Action::AddCells(range) => match Table::of(object).await?.filter(Table::is_sheet) {
                Some(sheet) => sheet.add_to_selection(*range).await,
                None => Err(missing("selection")),
            },
            Action::ScrollIntoView => scrolling::into_view(object, None).await,
            Action::ScrollToEdge(edge) => scrolling::into_view(object, Some(*edge)).await,
        }
    }

    /// Refuses a job that the table of routes leaves to keys or the pointer.
    fn require_call(&self, job: Job) -> Result<()> {
        match route(self.object.toolkit(), job) {
            Route::Call => Ok(()),
            Route::Unfocused | Route::Background | Route::Input => Err(differs()),
        }
    }

    /// Gives the field's editor, where the app takes a direct edit for the user's.
    async fn editor(&self, text: &str) -> Result<Editor<'_>> {
        if self.role.is_text_field() && !self.states.has(State::MultiLine) {
            self.require_call(Job::EditLine)?;
        }
        Editor::of(&self.object, text).await
    }

    fn click_may_move_focus(&self) -> bool {
        // A tab passes the focus on to its page, and a drop-down to a part of itself.
        let takes_focus = self.states.has(State::Focusable)
            || matches!(self.role, Role::Tab | Role::ComboBox | Role::ColumnHeader);
        takes_focus && !self.states.has(State::Focused)
    }

    /// Finds the row of the table of routes for a click on this element.
    async fn click_job(&self) -> Result<Job> {
        let has_popup = self.states.has(State::HasPopup) || self.native == Native::PushButtonMenu;
        let stays_down = self.native == Native::ToggleButton || self.states.has(State::Checkable);
        Ok(match self.role {
            _ if self.in_combo => Job::ClickOption,
            role if role.is_menu_item() => match self.is_in_open_menu().await? {
                true => Job::ClickItemOfOpenMenu,
                false => Job::ClickItemOfClosedMenu,
            },
            Role::ComboBox => Job::ClickOpener,
            Role::Button if has_popup => Job::ClickOpener,
            Role::Button if !stays_down => Job::ClickButton,
            role if role.is_checkable() || role == Role::Button => Job::ClickToggle,
            Role::Link => Job::ClickLink,
            Role::Tab => Job::ClickTab,
            Role::ColumnHeader | Role::RowHeader => Job::ClickHeader,
            role if role.is_control() && !role.is_item() => Job::ClickField,
            Role::Cell if self.table().await?.is_some_and(|it| it.is_sheet()) => {
                Job::ClickSheetCell
            }
            Role::Cell if self.is_check_cell().await? => Job::ClickCheckCell,
            role if role.is_item() => Job::ClickRow,
            _ => Job::ClickOther,
        })
    }

    async fn is_in_open_menu(&self) -> Result<bool> {
        match &self.parent {
            Some(parent) if self.states.has(State::Showing) => {
                Ok(parent.role().await? != Native::MenuBar)
            }
            _ => Ok(false),
        }
    }

    async fn is_check_cell(&self) -> Result<bool> {
        let toggles = self.object.toolkit().has(Quirk::TogglesCells);
        let names = when(toggles, self.object.action_names()).await?;
        Ok(mapping::action_index(&names, &["toggle"]).is_some())
    }

    /// The table that it is a cell of.
    async fn table(&self) -> Result<Option<Table<'_>>> {
        match &self.parent {
            Some(parent) => Table::of(parent).await,
            None => Ok(None),
        }
    }

    async fn press(&self, is_in_front: bool) -> Result<()> {
        let (toolkit, job) = (self.object.toolkit(), self.click_job().await?);
        match route(toolkit, job) {
            Route::Input => return Err(differs()),
            Route::Unfocused if is_in_front && self.click_may_move_focus() => return Err(differs()),
            Route::Background if is_in_front => return Err(differs()),
            Route::Call | Route::Unfocused | Route::Background => {}
        }
        let names = match job {
            Job::ClickCheckCell => &["toggle"],
            Job::ClickOther => &["click", "press", "jump"][..],
            Job::ClickOption | Job::ClickRow | Job::ClickSheetCell => return self.choose().await,
            _ => PRESS_ACTIONS,
        };
        let is_wrapper = matches!(self.role, Role::Button | Role::ComboBox);
        match self.act(names).await {
            Err(error) if error.kind != ErrorKind::Unsupported => Err(error),
            Err(_) if job == Job::ClickTab => self.choose().await,
            Err(error) if is_wrapper && toolkit.has(Quirk::WrapsButtons) => {
                match self.object.child(0).await? {
                    Some(inner) => Self::inspect(inner).await?.act(&["click"]).await,
                    None => Err(error),
                }
            }
            other => other,
        }
    }

    /// Performs the first of the `wanted` actions that the element has.
    async fn act(&self, wanted: &[&str]) -> Result<()> {
        let object = &self.object;
        let usable = object.peer.is_direct() || !object.toolkit().has(Quirk::HangsOnBusActions);
        if !usable || !self.interfaces.has(ACTION) {
            return Err(missing("action"));
        }
        let index = mapping::action_index(&object.action_names().await?, wanted)
            .ok_or_else(|| missing("action"))?;
        accepted(send(object, ACTION, "DoAction", &index).await?, "action")
    }

    async fn focus(&self) -> Result<()> {
        let object = &self.object;
        // Grabbing the focus again would select all of an entry's text.
        if self.states.has(State::Focused)
            && !object.toolkit().has(Quirk::PageKeepsFocus)
            && (self.role.is_text_field() || !super::tool_buttons::has_stale_focus(object).await?)
        {
            return Ok(());
        }
        let is_field = self.role.is_text_field() && self.interfaces.has(TEXT);
        let caret = match is_field {
            true => optional(text::Caret::of(object, self.states).await)?,
            false => None,
        };
        accepted(send(object, COMPONENT, "GrabFocus", &()).await?, "focus")?;
        match caret {
            Some(caret) => caret.restore(object).await,
            None => Ok(()),
        }
    }

    async fn set_number(&self, number: f64) -> Result<()> {
        let toolkit = self.object.toolkit();
        let checks_tag = toolkit.has(Quirk::DropsCustomControlValues);
        let attributes = when(checks_tag, self.object.attributes()).await?;
        let is_custom = attributes.get("tag").is_some_and(|tag| tag != "input");
        if !self.interfaces.has(VALUE) || is_custom {
            return Err(missing("number"));
        }
        let current = || self.object.property::<f64>(VALUE, "CurrentValue");
        let before = current().await?;
        send(
            &self.object,
            PROPERTIES,
            "Set",
            &(VALUE, "CurrentValue", Value::from(number)),
        )
        .await?;
        let unmoved = !toolkit.has(Quirk::AppliesValuesLater)
            && current().await.is_ok_and(|after| after == before);
        accepted(before == number || !unmoved, "number")
    }

    async fn select(&self) -> Result<()> {
        self.require_call(match self.click_job().await? {
            Job::ClickRow | Job::ClickCheckCell => Job::SelectRow,
            // Selecting an item would only highlight it, and make its menu grab all input.
            Job::ClickItemOfClosedMenu | Job::ClickItemOfOpenMenu => return self.press(true).await,
            click => click,
        })?;
        self.choose().await
    }

    /// Makes an item, an option or a tab the only selected one of its container.
    async fn choose(&self) -> Result<()> {
        let (object, toolkit) = (&self.object, self.object.toolkit());
        if toolkit.has(Quirk::SelectsByAction) {
            return self.act(&["select", "click", "doDefault"]).await;
        }
        if self.role == Role::Option && toolkit.has(Quirk::ChoosesOptionsByClick) {
            return self.act(&["click"]).await;
        }
        // Selecting a cell would leave the cursor behind, where the next keys and commands act.
        if let Some(table) = self.table().await? {
            // A sheet keeps its selected range when the cursor moves, and commands act on that.
            if table.is_sheet() {
                let sheet = self.parent_with_selection().await?;
                send(sheet, SELECTION, "ClearSelection", &()).await?;
            }
            return accepted(send(object, COMPONENT, "GrabFocus", &()).await?, "focus");
        }
        self.mark(true).await
    }

    async fn mark(&self, alone: bool) -> Result<()> {
        let parent = self.parent_with_selection().await?;
        let (index, container) = try_join!(self.object.index(), parent.states())?;
        if alone && container.has(State::Multiselectable) {
            optional(send(parent, SELECTION, "ClearSelection", &()).await)?;
        }
        accepted(
            send(parent, SELECTION, "SelectChild", &index).await?,
            "selection",
        )
    }

    async fn deselect(&self) -> Result<()> {
        self.require_call(Job::DeselectRow)?;
        let parent = self.parent_with_selection().await?;
        let index = self.object.index().await?;
        let done = send(parent, SELECTION, "DeselectChild", &index).await?;
        accepted(done, "selection")
    }

    async fn parent_with_selection(&self) -> Result<&Object> {
        match &self.parent {
            Some(parent) if parent.interfaces().await?.has(SELECTION) => Ok(parent),
            _ => Err(missing("selection")),
        }
    }
}

/// The names of the actions that do what a click on a control does, best first.
const PRESS_ACTIONS: &[&str] = &[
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
    "togglePopup",
];

/// Whether this is the list of a combo box, or a group of options in that.
async fn is_in_combo(list: &Object) -> Result<bool> {
    let Some(above) = list.parent().await? else {
        return Ok(false);
    };
    Ok(match or_default(above.role().await.map(Some))? {
        Some(Native::ComboBox) => true,
        Some(Native::Menu) if list.role().await? == Native::Panel => {
            Box::pin(is_in_combo(&above)).await?
        }
        _ => false,
    })
}

/// Sends a call that changes something, and returns whether the app accepted it.
///
/// A call that opens a modal dialog is not answered until the dialog closes. So the app is also
/// pinged afterwards, and an answer to the ping shows that the call has arrived.
pub async fn send(
    object: &Object,
    interface: &'static str,
    method: &'static str,
    body: &(impl Serialize + DynamicType + Sync),
) -> Result<bool> {
    /// Long enough for an idle app to answer any call that opens no dialog.
    const GRACE: std::time::Duration = std::time::Duration::from_millis(40);
    let path = object.live_path().await?;
    let action_link = ActionLink::borrow(&object.peer).await?;
    let alive = async {
        tokio::time::sleep(GRACE).await;
        object.peer.read_link.ping().await?;
        object.peer.read_link.ping().await
    };
    let reply = tokio::select! {
        biased;
        reply = action_link.link.call(path, interface, method, body) => reply,
        _ = alive => return Ok(true),
    };
    match reply {
        Ok(reply) => Ok(reply.body().deserialize().unwrap_or(true)),
        // The action may have made the app quit before it could answer.
        Err(error) if error == super::peer::closed() => Ok(true),
        Err(error) if error.kind == ErrorKind::Failed => Err(error.after_sending()),
        Err(error) => Err(object.refine_error(error).await),
    }
}

fn accepted(yes: bool, what: &str) -> Result<()> {
    if yes { Ok(()) } else { Err(missing(what)) }
}

fn missing(what: &str) -> Error {
    Error::unsupported(format!(
        "the element offers no such {what} through accessibility"
    ))
}

fn differs() -> Error {
    Error::unsupported("the app's action would not do what a person's input does")
}
