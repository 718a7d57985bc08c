//! Tells whether a tool bar's button that says it is focused has the keyboard.

use atspi_common::{Role as Native, State};
use tokio::try_join;

use super::object::Object;
use crate::{Result, linux::quirks::Quirk};

/// How many panels can lie between a tool bar and its window.
const MAX_NESTING: usize = 12;

pub fn is_tool_button(native: Native) -> bool {
    matches!(native, Native::Button | Native::ToggleButton)
}

/// See [`Quirk::ToolButtonsKeepFocus`]. Such a bar takes the keys for its buttons, and is then focused
/// itself. In any doubt the button counts as focused, so that a key is judged as pressing it.
pub async fn has_stale_focus(button: &Object) -> Result<bool> {
    if !button.toolkit().has(Quirk::ToolButtonsKeepFocus) {
        return Ok(false);
    }
    let Some(bar) = button.parent().await? else {
        return Ok(false);
    };
    let (role, states, attributes) = try_join!(bar.role(), bar.states(), bar.attributes())?;
    // GTK's own bars name their toolkit, and leave the focus to their buttons.
    if role != Native::ToolBar
        || attributes.contains_key("toolkit")
        || !states.has(State::Focusable)
        || states.has(State::Focused)
    {
        return Ok(false);
    }
    // A bar in a pop-up may get keys without the focus.
    let mut above = bar.parent().await?;
    for _ in 0..MAX_NESTING {
        let Some(own) = above else { break };
        match own.role().await? {
            Native::RootPane | Native::Frame => return Ok(true),
            Native::Panel => above = own.parent().await?,
            _ => break,
        }
    }
    Ok(false)
}
