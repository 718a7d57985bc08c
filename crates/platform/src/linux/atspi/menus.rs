//! Finds context menus that no element lists as its child. See
//! [`Quirk::UnlistedPopups`](crate::linux::quirks::Quirk::UnlistedPopups).

use std::sync::Arc;

use atspi_common::Role as Native;
use futures_util::future::join_all;
use parking_lot::Mutex;
use zbus::zvariant::{ObjectPath, OwnedObjectPath};

use super::object::Object;

/// A dialog shows many widgets at once. An open menu is always among the latest.
const MAX_KEPT: usize = 32;

/// The elements that were recently shown, and could be menus.
#[derive(Clone, Default)]
pub struct Shown(Arc<Mutex<Vec<OwnedObjectPath>>>);

impl Shown {
    /// Records that an element was shown or hidden.
    pub fn note(&self, path: &ObjectPath<'_>, is_showing: bool) {
        let mut shown = self.0.lock();
        shown.retain(|it| it.as_str() != path.as_str());
        if is_showing {
            shown.push(path.clone().into());
        }
        if shown.len() > MAX_KEPT {
            shown.remove(0);
        }
    }
}

/// Lists the open menus of the app that has this root.
pub async fn open(root: &Object) -> Vec<Object> {
    let shown = &root.peer.shown.0;
    let paths = shown.lock().clone();
    let objects = paths
        .into_iter()
        .map(|path| Object::at(root.peer.clone(), path));
    let objects: Vec<_> = objects.collect();
    let roles = join_all(objects.iter().map(Object::role)).await;
    let mut menus = Vec::new();
    for (object, role) in objects.into_iter().zip(roles) {
        match role {
            Ok(Native::PopupMenu) => menus.push(object),
            _ => shown.lock().retain(|path| *path != object.path),
        }
    }
    menus
}
