//! Recognises a cell whose parts take turns. See [`Quirk::ListsUnusedCellParts`].

use futures_util::future::try_join_all;

use super::Child;
use crate::linux::atspi::{mapping, object::Object};
use crate::{Result, linux::quirks::Quirk};

/// A check box and its text are two parts, and both show.
const MIN_PARTS: usize = 3;

/// Whether a cell is a check box in some rows and a text in others. Only the parts that the row
/// which was drawn last has used then have a width.
pub async fn take_turns(cell: &Object, parts: &[Child]) -> Result<bool> {
    if parts.len() < MIN_PARTS || !cell.toolkit().has(Quirk::ListsUnusedCellParts) {
        return Ok(false);
    }
    let parts = Vec::from_iter(parts.iter().filter_map(|part| match part {
        Child::Unread(address, _) => cell.object_at(address.clone()),
        Child::Read(_) => None,
    }));
    let places = try_join_all(parts.iter().map(Object::extents)).await?;
    if places.iter().flatten().filter(|it| !it.is_empty()).count() != 1 {
        return Ok(false);
    }
    let actions = try_join_all(parts.iter().map(Object::action_names)).await?;
    Ok((actions.iter()).any(|names| mapping::action_index(names, &["toggle"]).is_some()))
}
