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
        ACTION, COMPONENT, Interfaces, Object, PROPERTIES, SELECTION, TABLE, TEXT, VALUE, optional,
        or_default, when,
    },
    scrolling,
    table::Table,
    text,
};
use crate::{
    Action, Error, ErrorKind, Result,
    linux::quirks::{Quirk, Toolkit},
};

/// The element that an action is for, with what was just read about it.
pub struct Target {
    object: Object,
    parent: Option<Object>,
    role: Role,
    in_combo: bool,
    states: NativeStates,
    interfaces: Interfaces,
}

impl Target {
    pub async fn inspect(object: Object) -> Result<Self> {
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
            ancestry.in_combo = combo_of(parent).await?.is_some();
        }
        let in_combo = ancestry.in_combo;
        let role = match mapping::role(native, states, ancestry) {
            Role::Menu => Role::MenuItem,
            role => role,
        };
        Ok(Self {
            object,
            parent,
            role,
            in_combo,
            states,
            interfaces,
        })
    }

    pub async fn perform(&self, action: &Action) -> Result<()> {
        let object = &self.object;
        match action {
            Action::Press | Action::Select
                if self.in_combo && object.toolkit().has(Quirk::SetsSilently) =>
            {
                Err(missing("selection"))
            }
            Action::Press => self.press().await,
            Action::Activate
                if self.role.is_item() && !object.toolkit().has(Quirk::NoDoubleClickAction) =>
            {
                self.act(&["activate"]).await
            }
            Action::Activate => Err(missing("double click")),
            Action::ShowMenu => self.act(&["showContextMenu", "menu.popup", "menu"]).await,
            Action::Focus => self.focus().await,
            Action::SetText(new) => Editor::of(object, new).await?.set(new).await,
            Action::SetHiddenText(new) => Editor::of(object, new).await?.set_hidden(new).await,
            Action::InsertText(new) => Editor::of(object, new).await?.insert(new).await,
            Action::ReplaceText(range, new) => {
                Editor::of(object, new).await?.replace(range, new).await
            }
            Action::SelectText(range) => text::select(object, range).await,
            Action::SetNumber(number) => self.set_number(*number).await,
            Action::Select => self.select().await,
            Action::Deselect => self.deselect().await,
            Action::ScrollIntoView => scrolling::into_view(object).await,
        }
    }

    async fn deselect(&self) -> Result<()> {
        let parent = self.parent.as_ref().ok_or_else(|| missing("selection"))?;
        if self.object.toolkit().has(Quirk::SetsSilently)
            || !parent.interfaces().await?.has(SELECTION)
        {
            return Err(missing("selection"));
        }
        let index = self.object.index().await?;
        let done = send(parent, SELECTION, "DeselectChild", &index).await?;
        accepted(done, "selection")
    }

    async fn press(&self) -> Result<()> {
        let toolkit = self.object.toolkit();
        let opens_menu = self.role == Role::Button && self.states.has(State::HasPopup);
        if toolkit.has(Quirk::PressLacksPointerDown) && opens_menu
            || toolkit.has(Quirk::LeavesMenusOpen) && self.is_in_open_menu().await?
        {
            return Err(missing("action"));
        }
        let names = match self.role {
            Role::Cell if toolkit.has(Quirk::TogglesCells) => &["toggle"],
            role => press_actions(toolkit, role),
        };
        let is_row = matches!(self.role, Role::ListItem | Role::Option);
        let is_wrapper = matches!(self.role, Role::Button | Role::ComboBox);
        match self.act(names).await {
            Err(error) if error.kind != ErrorKind::Unsupported => Err(error),
            Err(error) if is_row && toolkit.has(Quirk::OpensRowsOnClick) => Err(error),
            Err(_) if self.role.is_item() || self.role == Role::Tab => self.select().await,
            Err(error) if is_wrapper && toolkit.has(Quirk::WrapsButtons) => {
                match self.object.child(0).await? {
                    Some(inner) => Self::inspect(inner).await?.act(&["click"]).await,
                    None => Err(error),
                }
            }
            other => other,
        }
    }

    async fn is_in_open_menu(&self) -> Result<bool> {
        match &self.parent {
            Some(parent) if self.states.has(State::Showing) => {
                Ok(parent.role().await? == Native::PopupMenu)
            }
            _ => Ok(false),
        }
    }

    /// Performs the first of the `wanted` actions that the element has.
    async fn act(&self, wanted: &[&str]) -> Result<()> {
        let object = &self.object;
        let usable = object.peer.is_direct() || !object.toolkit().has(Quirk::HangsOnBusActions);
        if wanted.is_empty() || !usable || !self.interfaces.has(ACTION) {
            return Err(missing("action"));
        }
        let index = mapping::action_index(&object.action_names().await?, wanted)
            .ok_or_else(|| missing("action"))?;
        accepted(send(object, ACTION, "DoAction", &index).await?, "action")
    }

    async fn focus(&self) -> Result<()> {
        let object = &self.object;
        // Grabbing the focus again would select all of an entry's text.
        if self.states.has(State::Focused) && !object.toolkit().has(Quirk::PageKeepsFocus) {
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
        let is_unnoticed = self.role == Role::SpinButton && toolkit.has(Quirk::SetsSilently);
        if !self.interfaces.has(VALUE) || is_custom || is_unnoticed {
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
        let (object, toolkit) = (&self.object, self.object.toolkit());
        if toolkit.has(Quirk::SelectsByAction) {
            return self.act(&["select", "click", "doDefault"]).await;
        }
        let parent = self.parent.as_ref().ok_or_else(|| missing("selection"))?;
        if self.role == Role::Option && toolkit.has(Quirk::ChoosesOptionsByClick) {
            return self.act(&["click"]).await;
        }
        if let Some(table) = Table::of(parent).await?
            && !table.is_sheet()
        {
            let at = table
                .address_of(object)
                .await?
                .ok_or_else(|| missing("selection"))?;
            if toolkit.has(Quirk::SelectsRowOnFocus)
                && send(object, COMPONENT, "GrabFocus", &()).await?
            {
                return Ok(());
            }
            if toolkit.has(Quirk::RowsNeedPointer) {
                return Err(missing("selection"));
            }
            return accepted(
                send(parent, TABLE, "AddRowSelection", &(at.row as i32)).await?,
                "selection",
            );
        }
        if !parent.interfaces().await?.has(SELECTION) {
            return match self.role {
                Role::Tab => self.act(press_actions(toolkit, Role::Tab)).await,
                _ => Err(missing("selection")),
            };
        }
        let (index, container) = try_join!(object.index(), parent.states())?;
        if container.has(State::Multiselectable) {
            optional(send(parent, SELECTION, "ClearSelection", &()).await)?;
        }
        accepted(
            send(parent, SELECTION, "SelectChild", &index).await?,
            "selection",
        )
    }
}

/// Returns the names of the actions that do what a click does, best first. `activate` submits a
/// text field and opens a row, so it is not used for those.
fn press_actions(toolkit: Toolkit, role: Role) -> &'static [&'static str] {
    match role {
        Role::TextBox | Role::SearchBox | Role::SpinButton | Role::Terminal | Role::Slider => &[],
        role if role.is_item() && toolkit.has(Quirk::SelectsByAction) => &["select", "click"],
        Role::Option if toolkit.has(Quirk::ChoosesOptionsByClick) => &["click"],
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

/// Finds the combo box that owns this list.
async fn combo_of(list: &Object) -> Result<Option<Object>> {
    let Some(owner) = list.parent().await? else {
        return Ok(None);
    };
    Ok((or_default(owner.role().await.map(Some))? == Some(Native::ComboBox)).then_some(owner))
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
    let action_link = ActionLink::borrow(&object.peer).await?;
    let alive = async {
        tokio::time::sleep(GRACE).await;
        object.peer.read_link.ping().await?;
        object.peer.read_link.ping().await
    };
    let reply = tokio::select! {
        biased;
        reply = action_link.link.call(&object.path, interface, method, body) => reply,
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
