//! Finds the context menus and tool tips that no element lists as its child. See
//! [`Quirk::UnlistedPopups`] and [`Quirk::UnlistedToolTips`].

use std::sync::Arc;

use atspi_common::Role as Native;
use futures_util::future::join_all;
use parking_lot::Mutex;
use zbus::zvariant::{ObjectPath, OwnedObjectPath};

use super::object::Object;
use crate::linux::quirks::Quirk;

/// A dialog shows many widgets at once. An open menu is always among the latest.
const MAX_KEPT: usize = 32;

/// The elements that were recently shown, and could be menus or tool tips.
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
    match root.toolkit().has(Quirk::UnlistedPopups) {
        true => showing(root, Native::PopupMenu).await,
        false => Vec::new(),
    }
}

/// Reads the tool tip that the app with this root shows.
pub async fn tool_tip(root: &Object) -> Option<String> {
    if !root.toolkit().has(Quirk::UnlistedToolTips) {
        return None;
    }
    showing(root, Native::ToolTip)
        .await
        .pop()?
        .name()
        .await
        .ok()
}

/// Lists the recently shown elements of this role, and forgets the others.
async fn showing(root: &Object, wanted: Native) -> Vec<Object> {
    let shown = &root.peer.shown.0;
    let paths = shown.lock().clone();
    let objects = paths
        .into_iter()
        .map(|path| Object::at(root.peer.clone(), path));
    let objects: Vec<_> = objects.collect();
    let roles = join_all(objects.iter().map(Object::role)).await;
    let mut found = Vec::new();
    for (object, role) in objects.into_iter().zip(roles) {
        match role {
            Ok(role) if role == wanted => found.push(object),
            _ => shown.lock().retain(|path| *path != object.path),
        }
    }
    found
}
