//! Finds the choice and the label of drop-downs that do not report them in the usual way.

use atspi_common::{Role as Native, State};
use deskhand_tree::{Node, Role, States};
use futures_util::future::try_join_all;

use crate::linux::atspi::object::Object;
use crate::{Result, linux::quirks::Quirk};

/// Finds the option that a page's drop-down shows, by its place among them. See
/// [`Quirk::StaleOptions`].
pub async fn option_by_place(drop_down: &Object, list: &Object) -> Result<Option<Object>> {
    let attributes = drop_down.attributes().await?;
    let place = attributes
        .get("posinset")
        .and_then(|it| it.parse::<usize>().ok());
    let Some(mut index) = place.and_then(|place| place.checked_sub(1)) else {
        return Ok(None);
    };
    let mut entries = list.own_children().await?;
    entries.truncate(index + 1);
    let roles = try_join_all(entries.iter().map(Object::role)).await?;
    for (entry, role) in entries.into_iter().zip(roles) {
        let mut options = match role {
            Native::MenuItem => vec![entry],
            _ => entry.own_children().await?,
        };
        if index < options.len() {
            return Ok(Some(options.swap_remove(index)));
        }
        index -= options.len();
    }
    Ok(None)
}

/// Finds the hidden combo box that a toggle button stands for. See [`Quirk::DropDownsAreButtons`].
pub async fn hidden_twin(button: &Object) -> Result<Option<Object>> {
    if !button.toolkit().has(Quirk::DropDownsAreButtons) {
        return Ok(None);
    }
    let parent = button.parent().await?;
    let Some(parent) = parent else {
        return Ok(None);
    };
    if parent.child_count().await? != 3 {
        return Ok(None);
    }
    let [field, twin, _] = &parent.own_children().await?[..] else {
        return Ok(None);
    };
    // Where the field shows, it has the value, and the button is only the arrow beside it.
    let is_twin = twin.role().await? == Native::ComboBox
        && !twin.states().await?.has(State::Visible)
        && !field.states().await?.has(State::Visible);
    Ok(is_twin.then(|| twin.clone()))
}

/// Reads the label of such a hidden combo box, or else its name.
pub async fn label(twin: &Object) -> Result<String> {
    twin.labeller().await?.as_ref().unwrap_or(twin).name().await
}

/// Turns the node of such a button into that of a drop-down.
pub fn make_from_button(node: &mut Node) {
    let opening = match node.is(States::PRESSED) {
        true => States::EXPANDED,
        false => States::COLLAPSED,
    };
    node.role = Role::ComboBox;
    node.states = (node.states - States::PRESSED) | opening | States::UNKNOWN_VALUE;
}
