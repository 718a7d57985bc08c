//! GTK 4's lists and grids, which have elements only for the few hundred items around those that
//! show, and extents only for those that do. The rest is worked out from the rows' spacing.

use deskhand_tree::Rect;
use futures_util::future::try_join_all;

use super::{object::Object, scrolling};
use crate::Result;

pub struct Items(Vec<(Object, Option<Rect>)>);

impl Items {
    pub async fn of(list: &Object) -> Result<Self> {
        let items = list.own_children().await?;
        let places = try_join_all(items.iter().map(place).collect::<Vec<_>>()).await?;
        Ok(Self(items.into_iter().zip(places).collect()))
    }

    /// Those that show, or all that have an element.
    pub fn listed(&self, hidden: bool) -> impl Iterator<Item = &Object> {
        let listed = self.0.iter().filter(move |(_, at)| hidden || at.is_some());
        listed.map(|(item, _)| item)
    }

    /// How many items the list has in all. Exact where its rows are equally high.
    pub async fn total(&self, list: &Object) -> Result<usize> {
        let recycles = self.0.iter().any(|(_, place)| place.is_none());
        let Some(spacing) = self.spacing().filter(|_| recycles) else {
            return Ok(self.0.len());
        };
        let (end, page) = scrolling::extent(list).await?.unwrap_or_default();
        // Versions differ in whether the bar's range includes the last page.
        let height = if end % spacing.pitch == 0.0 {
            end
        } else {
            end + page
        };
        let rows = (height / spacing.pitch).round() as usize;
        Ok(rows.saturating_mul(spacing.columns).max(self.0.len()))
    }

    /// Where an item would be drawn.
    pub fn place_of(&self, item: &Object) -> Option<Rect> {
        let index = self.0.iter().position(|(it, _)| it.path == item.path)?;
        let spacing = self.spacing()?;
        let rows = (index as f64 - spacing.index as f64) / spacing.columns as f64;
        let below = (rows.floor() * spacing.pitch) as i32;
        Some(Rect {
            y: spacing.place.y.saturating_add(below),
            ..spacing.place
        })
    }

    fn spacing(&self) -> Option<Spacing> {
        let placed = self.0.iter().enumerate();
        let placed: Vec<_> = placed
            .filter_map(|(index, (_, place))| Some((index, (*place)?)))
            .collect();
        let (&(index, place), (_, last)) = (placed.first()?, placed.last()?);
        let columns = placed.iter().filter(|(_, it)| it.y == place.y).count();
        let pitch = match placed.len().div_ceil(columns) {
            1 => f64::from(place.height),
            rows => (f64::from(last.y) - f64::from(place.y)) / (rows - 1) as f64,
        };
        (pitch >= 1.0).then_some(Spacing {
            index,
            place,
            columns,
            pitch,
        })
    }
}

/// An item that has been scrolled away can keep its extents, which its facts see through.
async fn place(item: &Object) -> Result<Option<Rect>> {
    let is_placed = |extents: &Rect| !extents.is_empty();
    match item.extents().await?.filter(is_placed) {
        Some(_) => Ok(item.facts().await?.extents.filter(is_placed)),
        None => Ok(None),
    }
}

/// The first item that shows, and how the others follow it.
struct Spacing {
    index: usize,
    place: Rect,
    columns: usize,
    pitch: f64,
}
