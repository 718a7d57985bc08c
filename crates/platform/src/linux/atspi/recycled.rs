//! Counts and locates the items of GTK 4's lists and grids. Only the few hundred items around the
//! visible ones have elements, and only the visible ones have extents. The rest is worked out from
//! the rows' spacing.

use deskhand_tree::{Rect, States};
use futures_util::future::try_join_all;

use super::{object::Object, scrolling};
use crate::Result;

pub struct Items(Vec<(Object, Option<Rect>)>);

impl Items {
    pub async fn of(list: &Object) -> Result<Self> {
        let items = list.own_children().await?;
        let bounds = try_join_all(items.iter().map(visible_bounds).collect::<Vec<_>>()).await?;
        Ok(Self(items.into_iter().zip(bounds).collect()))
    }

    /// Lists the visible items, or with `hidden` all that have an element.
    pub fn listed(&self, hidden: bool) -> impl Iterator<Item = &Object> {
        let listed = self.0.iter().filter(move |(_, at)| hidden || at.is_some());
        listed.map(|(item, _)| item)
    }

    /// Estimates the total number of items. It is exact if all rows have the same height. The states
    /// say on which sides there can be items with no element.
    pub async fn total(&self, list: &Object) -> Result<(usize, States)> {
        let recycles = self.0.iter().any(|(_, bounds)| bounds.is_none());
        let Some(spacing) = self.spacing().filter(|_| recycles) else {
            return Ok((self.0.len(), States::empty()));
        };
        let (now, end, page) = scrolling::vertical_range(list).await?.unwrap_or_default();
        // Versions differ in whether the bar's range includes the last page.
        let height = if end % spacing.pitch == 0.0 {
            end
        } else {
            end + page
        };
        let rows = (height / spacing.pitch).round() as usize;
        let total = rows.saturating_mul(spacing.columns);
        // A grid's last row need not be full.
        if total < self.0.len() + spacing.columns {
            return Ok((self.0.len(), States::empty()));
        }
        let mut states = States::empty();
        states.set(States::MORE_ABOVE, now > 0.0);
        states.set(States::MORE_BELOW, now + page + spacing.pitch < height);
        Ok((total, states))
    }

    /// Estimates where an item would be drawn.
    pub fn bounds_of(&self, item: &Object) -> Option<Rect> {
        let index = self.0.iter().position(|(it, _)| it.path == item.path)?;
        let spacing = self.spacing()?;
        let rows = (index as f64 - spacing.index as f64) / spacing.columns as f64;
        let below = (rows.floor() * spacing.pitch) as i32;
        Some(Rect {
            y: spacing.bounds.y.saturating_add(below),
            ..spacing.bounds
        })
    }

    fn spacing(&self) -> Option<Spacing> {
        let placed = self.0.iter().enumerate();
        let placed: Vec<_> = placed
            .filter_map(|(index, (_, bounds))| Some((index, (*bounds)?)))
            .collect();
        let (&(index, bounds), (_, last)) = (placed.first()?, placed.last()?);
        let columns = placed.iter().filter(|(_, it)| it.y == bounds.y).count();
        let pitch = match placed.len().div_ceil(columns) {
            1 => f64::from(bounds.height),
            rows => (f64::from(last.y) - f64::from(bounds.y)) / (rows - 1) as f64,
        };
        (pitch >= 1.0).then_some(Spacing {
            index,
            bounds,
            columns,
            pitch,
        })
    }
}

/// Reads a visible item's extents. One that was scrolled away can keep stale extents, which `facts`
/// detects.
async fn visible_bounds(item: &Object) -> Result<Option<Rect>> {
    let is_placed = |extents: &Rect| !extents.is_empty();
    match item.extents().await?.filter(is_placed) {
        Some(_) => Ok(item.facts().await?.extents.filter(is_placed)),
        None => Ok(None),
    }
}

/// The first visible item, and the grid that the others follow.
struct Spacing {
    index: usize,
    bounds: Rect,
    columns: usize,
    pitch: f64,
}
