//! The windows of all apps on the bus, for a compositor that lists none itself.

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    time::Duration,
};

use atspi_common::{Role as Native, State};
use deskhand_tree::Rect;
use futures_util::future::join_all;

use super::{
    Connector,
    bus::Bus,
    from_bus,
    object::{Object, Part},
};
use crate::{Deadline, Result, Window, WindowId};

/// An app that takes longer to list its windows is left out, so that it delays no other.
const LISTING: Duration = Duration::from_millis(500);

pub struct Toplevel {
    pub pid: u32,
    pub app_name: String,
    /// Its place is not known, so its bounds start at the origin.
    pub window: Window,
}

impl Connector {
    pub async fn toplevels(&self, deadline: &Deadline) -> Result<Vec<Toplevel>> {
        let bus = self.bus(deadline).await?;
        let registered = from_bus(bus.registered(), deadline).await?;
        let list =
            |(name, pid): (String, u32)| tokio::time::timeout(LISTING, of_app(&bus, name, pid));
        let apps = deadline
            .run(join_all(registered.into_iter().map(list)))
            .await?;
        Ok(apps.into_iter().flatten().flatten().flatten().collect())
    }
}

async fn of_app(bus: &Bus, name: String, pid: u32) -> Result<Vec<Toplevel>> {
    let root = Object::root(bus.peer(&bus.process(pid), &name).await?);
    let (app_name, frames) = tokio::try_join!(root.name(), root.children())?;
    let frames = frames.into_iter().filter_map(|frame| root.neighbour(frame));
    let windows = join_all(frames.map(window))
        .await
        .into_iter()
        .flatten()
        .flatten();
    Ok(windows
        .map(|window| Toplevel {
            pid,
            app_name: app_name.clone(),
            window,
        })
        .collect())
}

async fn window(frame: Object) -> Result<Option<Window>> {
    let (facts, title) = tokio::try_join!(frame.facts(), frame.name())?;
    let minimized = facts.states.has(State::Iconified);
    if (title.is_empty() && !facts.states.has(State::Active))
        || !(facts.states.has(State::Showing) || minimized)
    {
        return Ok(None);
    }
    let mut id = DefaultHasher::new();
    frame.handle(Part::Whole).hash(&mut id);
    Ok(Some(Window {
        // Small enough for a JSON reader that has only floats.
        id: WindowId(id.finish() >> 12),
        title,
        bounds: Rect {
            x: 0,
            y: 0,
            ..facts.extents.unwrap_or_default()
        },
        active: facts.states.has(State::Active),
        minimized,
        dialog: matches!(
            facts.native,
            Native::Dialog | Native::Alert | Native::FileChooser
        ),
    }))
}
