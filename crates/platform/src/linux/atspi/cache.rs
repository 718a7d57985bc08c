//! Fetches all of an app's elements with one `Cache.GetItems`, which saves a walk most of its
//! calls.
//!
//! Each walk fetches it again. An app lists only the elements that it has created so far, so
//! anything missing or inconsistent is read with ordinary calls.

use std::{collections::HashMap, sync::Arc, time::Duration};

use atspi_common::Role as Native;
use serde::Deserialize;
use zbus::zvariant::{ObjectPath, OwnedObjectPath, Signature, Type};

use super::{
    mapping::{NativeStates, native_role},
    peer::Peer,
};
use crate::linux::quirks::{Quirk, Toolkit};

/// The time allowed for the call. A page of tens of thousands of elements takes a browser seconds.
const LISTING_TIME: Duration = Duration::from_secs(6);

type Reference<'a> = (&'a str, ObjectPath<'a>);
/// The element, its app, parent, index, number of children, interfaces, name, role, description
/// and states.
type Listed<'a> = (
    Reference<'a>,
    Reference<'a>,
    Reference<'a>,
    i32,
    i32,
    Vec<&'a str>,
    &'a str,
    u32,
    &'a str,
    Vec<u32>,
);

/// The fields of a [`Listed`] that are needed. Dropping the rest while parsing saves two thirds of
/// the memory.
#[derive(Deserialize)]
#[serde(from = "Listed<'a>", bound(deserialize = "'de: 'a"))]
struct Entry<'a> {
    path: ObjectPath<'a>,
    parent: ObjectPath<'a>,
    index: i32,
    child_count: i32,
    name: &'a str,
    role: Native,
    description: &'a str,
    states: NativeStates,
}

impl Type for Entry<'_> {
    const SIGNATURE: &'static Signature = <Listed<'static>>::SIGNATURE;
}

impl<'a> From<Listed<'a>> for Entry<'a> {
    fn from(listed: Listed<'a>) -> Self {
        let ((_, path), _, (_, parent), index, child_count, _, name, role, description, states) =
            listed;
        Self {
            path,
            parent,
            index,
            child_count,
            name,
            role: native_role(role),
            description,
            states: NativeStates::from_words(&states),
        }
    }
}

pub struct Cache {
    pub peer: Arc<Peer>,
    items: HashMap<OwnedObjectPath, Item>,
}

pub struct Item {
    pub role: Native,
    pub states: NativeStates,
    pub name: String,
    pub description: String,
    /// `None` unless every child was listed.
    pub children: Option<Vec<OwnedObjectPath>>,
}

impl Cache {
    /// Whether fetching the cache is cheaper than asking each element. Most toolkits list many
    /// hidden elements, so it pays only for a read that includes those.
    pub fn is_worth_fetching(toolkit: Toolkit, reads_hidden: bool) -> bool {
        toolkit.has(Quirk::SlowCalls) || (reads_hidden && !toolkit.has(Quirk::EmptyCache))
    }

    pub async fn fetch(peer: &Arc<Peer>) -> Option<Arc<Self>> {
        let path = ObjectPath::from_static_str_unchecked("/org/a11y/atspi/cache");
        peer.process().extend_timeout(LISTING_TIME);
        let call = peer
            .read_link
            .call(&path, "org.a11y.atspi.Cache", "GetItems", &());
        let body = call.await.ok()?.body();
        Some(Arc::new(Self {
            peer: peer.clone(),
            items: index(&body.deserialize::<Vec<Entry<'_>>>().ok()?),
        }))
    }

    pub fn get(&self, path: &OwnedObjectPath) -> Option<&Item> {
        self.items.get(path)
    }
}

fn index(entries: &[Entry<'_>]) -> HashMap<OwnedObjectPath, Item> {
    let mut by_parent: HashMap<&str, Vec<&Entry<'_>>> = HashMap::new();
    for entry in entries {
        by_parent
            .entry(entry.parent.as_str())
            .or_default()
            .push(entry);
    }
    let owned = |entry: &Entry<'_>| OwnedObjectPath::from(entry.path.to_owned());
    let mut items = HashMap::with_capacity(entries.len());
    for entry in entries {
        let mut children = by_parent.remove(entry.path.as_str()).unwrap_or_default();
        children.sort_unstable_by_key(|child| child.index);
        let indices = children.iter().map(|child| child.index);
        let complete = entry.child_count >= 0 && indices.eq(0..entry.child_count);
        let item = Item {
            role: entry.role,
            states: entry.states,
            name: entry.name.to_owned(),
            description: entry.description.to_owned(),
            children: complete.then(|| children.into_iter().map(owned).collect()),
        };
        items.insert(owned(entry), item);
    }
    items
}

#[cfg(test)]
mod tests {
    use zbus::zvariant::{LE, serialized::Context, to_bytes};

    use super::*;

    #[test]
    fn children_are_known_only_where_all_are_listed() {
        let at = |path| ("", ObjectPath::from_static_str_unchecked(path));
        let listed = |path, parent, index, count| -> Listed<'_> {
            (
                at(path),
                at("/"),
                at(parent),
                index,
                count,
                vec!["x"],
                path,
                43,
                "",
                vec![0, 0],
            )
        };
        let app = vec![
            listed("/a", "/", 0, 2),
            listed("/c", "/a", 1, 1),
            listed("/b", "/a", 0, 0),
        ];
        let bytes = to_bytes(Context::new_dbus(LE, 0), &app).unwrap();
        let items = index(&bytes.deserialize::<Vec<Entry<'_>>>().unwrap().0);
        let path = |path| OwnedObjectPath::from(at(path).1);
        assert_eq!(
            items[&path("/a")].children,
            Some(vec![path("/b"), path("/c")])
        );
        assert_eq!(items[&path("/c")].children, None);
        assert_eq!(items[&path("/b")].name, "/b");
    }
}
