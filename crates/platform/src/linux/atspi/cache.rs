//! What one `Cache.GetItems` tells of an app's elements, which spares a walk most of its calls.
//!
//! It is fetched anew for each walk. An app lists only the elements that it has made so far, so
//! whatever is missing or does not add up is asked for in the usual way.

use std::{collections::HashMap, sync::Arc, time::Duration};

use atspi_common::Role as Native;
use zbus::zvariant::{ObjectPath, OwnedObjectPath};

use super::{
    mapping::{NativeStates, native_role},
    peer::Peer,
};

/// A page of tens of thousands of elements keeps its browser silent for seconds.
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
    pub async fn fetch(peer: &Arc<Peer>) -> Option<Arc<Self>> {
        let path = ObjectPath::from_static_str_unchecked("/org/a11y/atspi/cache");
        peer.process().excuse_silence(LISTING_TIME);
        let call = peer
            .reading
            .call(&path, "org.a11y.atspi.Cache", "GetItems", &());
        let body = call.await.ok()?.body();
        Some(Arc::new(Self {
            peer: peer.clone(),
            items: index(&body.deserialize::<Vec<Listed<'_>>>().ok()?),
        }))
    }

    pub fn get(&self, path: &OwnedObjectPath) -> Option<&Item> {
        self.items.get(path)
    }
}

fn index(listed: &[Listed<'_>]) -> HashMap<OwnedObjectPath, Item> {
    let mut families: HashMap<&str, Vec<(i32, &ObjectPath<'_>)>> = HashMap::new();
    for ((_, path), _, (_, parent), index, ..) in listed {
        let family = families.entry(parent.as_str()).or_default();
        family.push((*index, path));
    }
    let owned = |path: &ObjectPath<'_>| OwnedObjectPath::from(path.to_owned());
    let mut items = HashMap::with_capacity(listed.len());
    for ((_, path), _, _, _, count, _, name, role, description, states) in listed {
        let mut family = families.remove(path.as_str()).unwrap_or_default();
        family.sort_unstable_by_key(|(index, _)| *index);
        let complete = *count >= 0 && family.iter().map(|(index, _)| *index).eq(0..*count);
        let item = Item {
            role: native_role(*role),
            states: NativeStates::from_words(states),
            name: (*name).to_owned(),
            description: (*description).to_owned(),
            children: complete.then(|| family.iter().map(|(_, path)| owned(path)).collect()),
        };
        items.insert(owned(path), item);
    }
    items
}
