//! Finds the element at a point of the screen.

use std::time::Duration;

use atspi_common::{Role as Native, State};
use deskhand_tree::{Handle, MAX_DEPTH, Point};
use futures_util::future::{join_all, try_join_all};
use tokio::try_join;

use super::{
    app::{App, Frame},
    context::Facts,
    mapping::NativeStates,
    object::{Object, Part, when},
    table::Table,
};
use crate::{Result, WindowId, linux::quirks::Quirk};

/// How often a browser is asked again for its real answer, which usually takes it 3 ms. A count
/// and not a time, so that the wait grows on a busy machine.
const REPEATS: usize = 16;
const REPEAT_PAUSE: Duration = Duration::from_millis(3);
/// The children of a larger container are not compared one by one.
const MAX_COMPARED: i32 = 200;

impl App<'_> {
    /// Finds the element at a point quickly. The answer can be wrong where elements overlap.
    pub async fn element_at(&self, roots: &[Object], point: Point) -> Result<Option<Handle>> {
        let frames = self.frames(roots).await?;
        match self.frame_at(&frames, None, point) {
            Some(frame) => ask(frame, point, false).await,
            None => Ok(None),
        }
    }

    /// Finds the element that is on top at a point of this window, or of any.
    pub async fn topmost_at(
        &self,
        roots: &[Object],
        window: Option<WindowId>,
        point: Point,
    ) -> Result<Option<Handle>> {
        let frames = self.frames(roots).await?;
        match self.frame_at(&frames, window, point) {
            Some(frame) => ask(frame, point, true).await,
            None => Ok(None),
        }
    }

    fn frame_at<'f>(
        &self,
        frames: &'f [Frame],
        window: Option<WindowId>,
        point: Point,
    ) -> Option<&'f Frame> {
        let depth = |frame: &&Frame| {
            let mut windows = self.windows.iter();
            let order = windows.position(|it| Some(it.id) == frame.window);
            (!frame.popup, order)
        };
        let wanted = (frames.iter()).filter(|frame| window.is_none() || frame.window == window);
        wanted.filter(|frame| frame.covers(point)).min_by_key(depth)
    }
}

/// Finds a frame's element at a point, and asks again while the answer may be a guess.
async fn ask(frame: &Frame, point: Point, is_thorough: bool) -> Result<Option<Handle>> {
    let first = descend(frame, point, is_thorough).await?;
    let toolkit = frame.object.toolkit();
    // Gecko names the frame until it has worked out what its page shows.
    let is_provisional = toolkit.has(Quirk::GuessesHitTests)
        || toolkit.has(Quirk::WebControls) && first == Some(frame.object.handle(Part::Whole));
    let repeats = if is_thorough { REPEATS } else { 1 };
    for _ in (0..repeats).filter(|_| is_provisional) {
        tokio::time::sleep(REPEAT_PAUSE).await;
        let next = descend(frame, point, is_thorough).await?;
        if next != first {
            return Ok(next);
        }
    }
    Ok(first)
}

/// Goes down from a frame to its innermost element at a point. With `by_stacking`, overlapping
/// children are compared here if the toolkit does not do that.
async fn descend(frame: &Frame, point: Point, by_stacking: bool) -> Result<Option<Handle>> {
    let (mut object, mut context) = (frame.object.clone(), frame.context);
    let toolkit = object.toolkit();
    let mut popups = context.popups.into_iter().flatten().flatten();
    if toolkit.has(Quirk::MisplacesPopovers) && popups.any(|popup| popup.contains(point)) {
        return focused_popover(frame, point).await;
    }
    let point = context.placement.to_toolkit(point);
    for _ in 0..MAX_DEPTH {
        let compares =
            toolkit.has(Quirk::NoHitTest) || by_stacking && toolkit.has(Quirk::HitsLowestChild);
        let assumed = context.as_reported(point);
        let (native, extents, mut child) = try_join!(
            object.role(),
            when(toolkit.has(Quirk::OmitsMenuBarHeight), object.extents()),
            when(!compares, object.child_at(assumed))
        )?;
        let facts = Facts {
            toolkit,
            native,
            states: NativeStates::default(),
            extents,
            popover: false,
        };
        context = context.resolve(facts).below;
        let point = context.as_reported(point);
        let is_collection = matches!(
            native,
            Native::Table | Native::Tree | Native::TreeTable | Native::List
        );
        if compares && !is_collection {
            child = top_child(&object, native, point).await?;
        } else if compares || point != assumed {
            child = object.child_at(point).await?;
        } else if child.is_none()
            && native == Native::PageTabList
            && toolkit.has(Quirk::HitsLowestChild)
        {
            child = top_child(&object, native, point).await?;
        }
        let Some(child) = child else {
            break;
        };
        let remakes_cells = native == Native::Tree && toolkit.has(Quirk::RemakesTreeCells);
        if (remakes_cells || native == Native::Table)
            && let Some(table) = Table::of(&object).await?
            && (remakes_cells || table.is_sheet())
        {
            let address = table.address_of(&child).await?;
            return Ok(Some(object.handle(address.map_or(Part::Whole, Part::Cell))));
        }
        object = child;
    }
    Ok(Some(object.handle(Part::Whole)))
}

/// Finds the child that is on top at a point, by the children's extents and order.
async fn top_child(parent: &Object, native: Native, point: Point) -> Result<Option<Object>> {
    if parent.child_count().await? > MAX_COMPARED {
        return parent.child_at(point).await;
    }
    let mut children = parent.own_children().await?;
    if parent.toolkit().has(Quirk::HitsLowestChild) {
        children.reverse();
    }
    let extents = join_all(children.iter().map(Object::extents)).await;
    let under = (children.iter().zip(extents))
        .filter(|(_, extents)| matches!(extents, Ok(Some(it)) if it.contains(point)));
    let mut empty = None;
    for (child, _) in under {
        let (states, role, count) = try_join!(child.states(), child.role(), child.child_count())?;
        if !states.has(State::Showing) {
            continue;
        }
        // An empty container over others is mostly a frame or a shadow, which lets clicks through.
        let is_plain = matches!(role, Native::Panel | Native::Filler | Native::Unknown);
        if count > 0 || !is_plain {
            return Ok(Some(child.clone()));
        }
        empty = empty.or(Some(child.clone()));
    }
    if empty.is_some() || native != Native::PageTabList {
        return Ok(empty);
    }
    // A tab's page is its child, and lies outside it.
    let states = try_join_all(children.iter().map(Object::states)).await?;
    let mut tabs = children.into_iter().zip(states);
    match tabs.find(|(_, states)| states.has(State::Selected)) {
        Some((tab, _)) => Box::pin(top_child(&tab, Native::PageTab, point)).await,
        None => Ok(None),
    }
}

/// Finds the popover at a point, if it has the focus. Nothing else leads to it, and the toolkit
/// cannot tell what is at a point inside it.
async fn focused_popover(frame: &Frame, point: Point) -> Result<Option<Handle>> {
    let focused = frame.object.peer.process().focused.lock().clone();
    let mut inner = focused.and_then(|address| frame.object.object_at(address));
    for _ in 0..MAX_DEPTH {
        let Some(object) = inner.filter(|it| !it.is_root() && it.path != frame.object.path) else {
            break;
        };
        let (facts, parent) = try_join!(object.facts(), object.parent())?;
        if facts.popover {
            let mut context = frame.context;
            context.window = None;
            let bounds = context.resolve(facts).bounds;
            let is_there = bounds.is_some_and(|bounds| bounds.contains(point));
            return Ok(is_there.then(|| object.handle(Part::Whole)));
        }
        inner = parent;
    }
    Ok(None)
}
