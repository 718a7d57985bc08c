//! Lasting paths for rows and cells whose toolkit makes a new object each time that it is asked.
//!
//! Such a path is that of the list, the tree or the table, and then a step for each level: `/i2`
//! for a child, or `/c4_1` for a cell. The app's own object is looked up at the first call.

use atspi_common::Role as Native;
use futures_util::future::BoxFuture;
use zbus::zvariant::OwnedObjectPath;

use super::{
    object::{ACCESSIBLE, Address, NULL, Object, TABLE},
    peer::gone,
};
use crate::{Result, linux::quirks::Quirk};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Position {
    Child(i32),
    Cell(i32, i32),
}

impl Position {
    /// Splits a positional path into its parent's path and its last step.
    pub fn of(path: &str) -> Option<(OwnedObjectPath, Self)> {
        let (parent, step) = path.rsplit_once('/')?;
        let position = match step.split_at_checked(1)? {
            ("i", index) => Self::Child(index.parse().ok()?),
            ("c", cell) => {
                let (row, column) = cell.split_once('_')?;
                Self::Cell(row.parse().ok()?, column.parse().ok()?)
            }
            _ => return None,
        };
        Some((parent.try_into().ok()?, position))
    }

    /// The path of what is at this position in `parent`. `None` for a negative position.
    pub fn below(self, parent: &str) -> Option<OwnedObjectPath> {
        let path = match self {
            Self::Child(index) => format!("{parent}/i{index}"),
            Self::Cell(row, column) => format!("{parent}/c{row}_{column}"),
        };
        path.try_into().ok()
    }
}

/// Whether an object's children are known by their position.
pub async fn remakes_children(object: &Object) -> Result<bool> {
    Ok(object.toolkit().has(Quirk::RemakesRows)
        && (Position::of(&object.path).is_some()
            || matches!(
                Box::pin(object.role()).await?,
                Native::List | Native::Table | Native::Tree
            )))
}

/// Asks the app for the path of the object that is now at a positional one.
pub fn look_up(object: &Object) -> BoxFuture<'_, Result<OwnedObjectPath>> {
    Box::pin(async move {
        let (parent, position) = Position::of(&object.path).ok_or_else(gone)?;
        let parent = Object::at(object.peer.clone(), parent);
        let (_, path): Address = match position {
            Position::Child(index) => parent.get(ACCESSIBLE, "GetChildAtIndex", &index).await?,
            Position::Cell(row, column) => {
                parent.get(TABLE, "GetAccessibleAt", &(row, column)).await?
            }
        };
        Some(path).filter(|it| it.as_str() != NULL).ok_or_else(gone)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_gives_back_its_parent_and_position_and_an_apps_own_has_none() {
        let list = "/org/a11y/atspi/accessible/12";
        assert_eq!(Position::of(list), None);
        for position in [Position::Child(3), Position::Cell(40, 2)] {
            let (parent, found) = Position::of(&position.below(list).unwrap()).unwrap();
            assert_eq!((parent.as_str(), found), (list, position));
        }
    }
}
