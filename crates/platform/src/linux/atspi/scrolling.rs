//! Brings an element into view. Only browsers do that when asked, so for the other toolkits this
//! moves the scroll bars above the element.

use atspi_common::{Role as Native, State};
use deskhand_tree::{MAX_DEPTH, Rect};
use futures_util::future::try_join_all;
use tokio::try_join;
use zbus::zvariant::Value;

use super::{
    actions::send,
    context::may_scroll,
    element::text_flow,
    object::{ACTION, COMPONENT, Object, PROPERTIES, TEXT, VALUE, optional},
    recycled::Items,
    table::Table,
};
use crate::{Edge, Error, Result, linux::quirks::Quirk};

/// AT-SPI's scroll types. `ANYWHERE` is the shortest way into view.
const TOP_EDGE: u32 = 2;
const BOTTOM_EDGE: u32 = 3;
const ANYWHERE: u32 = 6;

/// Scrolls to an element, and where the app can, on until it is at an edge of the view.
pub async fn into_view(object: &Object, edge: Option<Edge>) -> Result<()> {
    let place = match edge {
        Some(Edge::Top) => TOP_EDGE,
        Some(Edge::Bottom) => BOTTOM_EDGE,
        None => ANYWHERE,
    };
    if optional(send(object, COMPONENT, "ScrollTo", &place).await)? == Some(true) {
        return Ok(());
    }
    let own_role = object.role().await?;
    if matches!(
        own_role,
        Native::Paragraph | Native::Heading | Native::Table | Native::TableCell
    ) && object.toolkit().has(Quirk::MissesScrollIntoView)
        && let Some(paragraph) = text_flow::paragraph_in(vec![object], false).await?
        && optional(send(&paragraph, TEXT, "ScrollSubstringTo", &(0, 0, ANYWHERE)).await)?
            == Some(true)
    {
        return refresh_paragraph(&paragraph).await;
    }
    let extents = object.facts().await?.extents;
    let mut bounds = extents.filter(|extents| !extents.is_empty());
    // A cell's position as a fraction of its table's rows. One that is scrolled away has no
    // extents.
    let mut fraction = None;
    let mut inner = object.clone();
    for level in 0..MAX_DEPTH {
        let Some(outer) = inner.parent().await? else {
            break;
        };
        if outer.is_root() {
            break;
        }
        let role = outer.role().await?;
        if bounds.is_none()
            && object.toolkit().has(Quirk::RecyclesItems)
            && matches!(role, Native::List | Native::Table | Native::TreeTable)
        {
            bounds = Items::of(&outer).await?.bounds_of(&inner);
        } else if level == 0
            && own_role == Native::Page
            && object.toolkit().has(Quirk::MisplacesPages)
        {
            // A page does not know its own index.
            let pages = outer.children().await?;
            let index = pages.iter().position(|(_, path)| *path == object.path);
            fraction = index.map(|index| index as f64 / (pages.len().max(2) - 1) as f64);
        } else if level < 2
            && let Some(table) = Table::of(&outer).await?
        {
            let Some(at) = table
                .address_of(&inner)
                .await?
                .filter(|_| !table.is_sheet())
            else {
                break;
            };
            fraction = Some(f64::from(at.row) / f64::from(table.rows.max(2) - 1));
        } else if may_scroll(object.toolkit(), role) {
            let view = outer.extents().await?.unwrap_or_default();
            let mut moved = false;
            for bar in bars(&outer).await? {
                if bounds.is_none() && fraction.is_none() {
                    bounds = bar.search_by_page(view, object).await?;
                    moved |= bounds.is_some();
                }
                moved |= bar.reveal(view, bounds, fraction).await?;
            }
            if moved {
                return Ok(());
            }
        }
        inner = outer;
    }
    Err(Error::unsupported(
        "the element offers no way to scroll to it through accessibility",
    ))
}

/// Scrolls a line away and back if this is a paragraph that has missed being scrolled in. An edit
/// would end its object. See [`Quirk::MissesScrollIntoView`].
pub async fn refresh_paragraph(paragraph: &Object) -> Result<()> {
    const LINE_UP: i32 = 0;
    const LINE_DOWN: i32 = 1;
    let Some(document) = text_flow::document_if_outdated(paragraph).await? else {
        return Ok(());
    };
    let Some(pane) = document.parent().await? else {
        return Ok(());
    };
    for bar in bars(&pane).await?.iter().filter(|bar| bar.vertical) {
        let (now, min, max) = bar.range.numbers().await?;
        let lines = match now - min > max - now {
            true => [LINE_UP, LINE_DOWN],
            false => [LINE_DOWN, LINE_UP],
        };
        for line in lines {
            optional(send(&bar.range, ACTION, "DoAction", &line).await)?;
        }
    }
    Ok(())
}

/// Returns the value and maximum of the vertical scroll bar around an element, and a page's height.
pub async fn vertical_range(object: &Object) -> Result<Option<(f64, f64, f64)>> {
    let Some(pane) = object.parent().await? else {
        return Ok(None);
    };
    let (bars, view) = try_join!(bars(&pane), object.extents())?;
    let Some((bar, view)) = bars.iter().find(|bar| bar.vertical).zip(view) else {
        return Ok(None);
    };
    let numbers = optional(bar.range.numbers().await)?;
    Ok(numbers.map(|(now, _, end)| (now, end, f64::from(view.height))))
}

/// Returns the maximums of a sheet's vertical and horizontal scroll bars, in rows and columns.
pub async fn sheet_limits(sheet: &Object) -> Result<(Option<f64>, Option<f64>)> {
    const LEVELS: usize = 3;
    let mut inner = sheet.clone();
    for _ in 0..LEVELS {
        let Some(outer) = inner.parent().await? else {
            break;
        };
        if outer.role().await? == Native::ScrollPane {
            let (mut rows, mut columns) = (None::<f64>, None::<f64>);
            for bar in bars(&outer).await? {
                let end = if bar.vertical {
                    &mut rows
                } else {
                    &mut columns
                };
                let own = optional(bar.range.numbers().await)?.map(|(.., max)| max);
                *end = own.filter(|own| *own > end.unwrap_or(0.0)).or(*end);
            }
            return Ok((rows, columns));
        }
        inner = outer;
    }
    Ok((None, None))
}

struct Bar {
    /// The object that has the value: the bar itself, or in GTK 4 its child.
    range: Object,
    vertical: bool,
}

/// Finds a container's own scroll bars. Qt wraps each in a plain widget.
async fn bars(container: &Object) -> Result<Vec<Bar>> {
    const MAX_PARTS: i32 = 16;
    let parts = async |parent: &Object| {
        let count = parent.child_count().await?;
        let parts = (0..if count > MAX_PARTS { 0 } else { count }).map(|index| parent.child(index));
        Ok::<Vec<_>, Error>(try_join_all(parts).await?.into_iter().flatten().collect())
    };
    let mut bars = Vec::new();
    for mut part in parts(container).await? {
        if part.role().await? == Native::Filler && part.child_count().await? == 1 {
            part = part.child(0).await?.unwrap_or(part);
        }
        if part.role().await? == Native::ScrollBar {
            let facts = part.facts().await?;
            let upright = facts
                .extents
                .is_some_and(|extents| extents.height > extents.width);
            let vertical = facts.states.has(State::Vertical)
                || (upright && !facts.states.has(State::Horizontal));
            let range = if part.interfaces().await?.has(VALUE) {
                Some(part)
            } else {
                part.child(0).await?
            };
            bars.extend(range.map(|range| Bar { range, vertical }));
        }
    }
    Ok(bars)
}

impl Bar {
    async fn set(&self, value: f64) -> Result<bool> {
        let body = (VALUE, "CurrentValue", Value::from(value));
        send(&self.range, PROPERTIES, "Set", &body).await
    }

    /// Scrolls page by page until the element has extents, which GTK 3 reports only for what shows.
    /// If it never has, the bar goes back to where it was.
    async fn search_by_page(&self, view: Rect, object: &Object) -> Result<Option<Rect>> {
        const MAX_PAGES: u16 = 500;
        let (now, min, max) = self.range.numbers().await?;
        let page = f64::from(if self.vertical {
            view.height
        } else {
            view.width
        });
        if max <= min || object.toolkit().has(Quirk::RecyclesItems) {
            return Ok(None);
        }
        for turned in 0..MAX_PAGES {
            let value = (min + f64::from(turned) * page).min(max);
            self.set(value).await?;
            let bounds = object.extents().await?.filter(|bounds| !bounds.is_empty());
            if bounds.is_some() {
                return Ok(bounds);
            }
            if value >= max {
                break;
            }
        }
        self.set(now).await.map(|_| None)
    }

    /// Scrolls to the element's bounds, or to a fraction of the range. Returns whether the bar
    /// moved.
    async fn reveal(
        &self,
        view: Rect,
        bounds: Option<Rect>,
        fraction: Option<f64>,
    ) -> Result<bool> {
        let (now, min, max) = self.range.numbers().await?;
        let span = |rect: Rect| {
            if self.vertical {
                (rect.y, rect.bottom())
            } else {
                (rect.x, rect.right())
            }
        };
        let wanted = match (fraction, bounds.map(span), span(view)) {
            (Some(fraction), ..) if self.vertical => min + (max - min) * fraction,
            (None, Some((start, end)), (from, to))
                if start < from || (end > to && start > from) =>
            {
                let centred =
                    (f64::from(start) + f64::from(end) - f64::from(from) - f64::from(to)) / 2.0;
                now + centred.min(f64::from(start) - f64::from(from))
            }
            _ => return Ok(false),
        };
        let wanted = wanted.min(max).max(min).round();
        if wanted == now {
            return Ok(false);
        }
        self.set(wanted).await
    }
}
