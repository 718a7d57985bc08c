//! Finds the empty check boxes of rows in a window's pixels, where the toolkit reports only checked ones.

use std::{collections::HashMap, time::Duration};

use deskhand_platform::{Bystanders, Deadline, RgbImage, Screenshot};
use deskhand_tree::{AppKey, Handle, Node, Rect, States, WindowId};
use tokio::time::Instant;

use super::Observer;
use crate::model::{target::Target, view::View};

/// A row is in the tree before it is drawn, so one without a box is looked at again for this long.
const DRAW_TIME: Duration = Duration::from_secs(1);
const MAX_ROWS: usize = 20_000;
/// The inside of a box, in pixels, up to three times the usual scale.
const SIDES: std::ops::RangeInclusive<u32> = 8..=60;
/// Colours that differ by no more than this in any channel count as one.
const SHADE: u8 = 16;

/// What is known of one app's rows, each by its handle and its text.
pub(super) type Rows = HashMap<(Handle, String), Row>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Row {
    /// Its pixels could not be had.
    Unseen,
    WithBox,
    /// It has shown no box since then.
    BareSince(Instant),
    Bare,
}

fn key(row: &Node) -> (Handle, String) {
    (row.handle.clone(), row.caption().to_owned())
}

impl Observer<'_> {
    /// Looks at the rows of a view that may have a box, unless that is known already.
    pub(super) async fn find_check_boxes(&self, view: &View, deadline: &Deadline) {
        let app = view.location.app.key;
        for (top, window) in view.root.children.iter().enumerate() {
            let is_open = |row: &&Node| {
                row.is(States::BOX_UNKNOWN)
                    && !row.states.intersects(States::HIDDEN | States::CHECKED)
                    && !matches!(self.row(app, row), Some(Row::WithBox | Row::Bare))
            };
            let rows = Vec::from_iter(window.walk().filter(is_open));
            let Some(id) = view.window_of(&[top]).filter(|_| !rows.is_empty()) else {
                continue;
            };
            let shot = self.silent_screenshot(id, deadline).await;
            for row in rows {
                let now = match (
                    shot.as_ref().map(|shot| has_box(shot, row)),
                    self.row(app, row),
                ) {
                    (None, old) => old.unwrap_or(Row::Unseen),
                    (Some(true), _) => Row::WithBox,
                    (_, Some(Row::BareSince(first))) if first.elapsed() > DRAW_TIME => Row::Bare,
                    (_, Some(old @ Row::BareSince(_))) => old,
                    _ => Row::BareSince(Instant::now()),
                };
                self.note_row(app, row, now);
            }
        }
    }

    /// Marks the rows that are known to have an empty box.
    pub(super) fn mark_check_boxes(&self, app: AppKey, root: &mut Node) {
        root.walk_mut(&mut |row| {
            if !row.is(States::BOX_UNKNOWN) {
                return;
            }
            row.states -= States::BOX_UNKNOWN;
            if row.is(States::CHECKED) {
                self.note_row(app, row, Row::WithBox);
            } else if self.row(app, row) == Some(Row::WithBox) {
                row.states |= States::UNCHECKED;
            }
        });
    }

    /// Whether a row may have a box that could not be seen, as in a covered window.
    pub fn may_hide_check_box(&self, row: &Target) -> bool {
        self.row(row.view.location.app.key, row.node()) == Some(Row::Unseen)
    }

    fn row(&self, app: AppKey, row: &Node) -> Option<Row> {
        self.memory.rows.lock().get(&app)?.get(&key(row)).copied()
    }

    fn note_row(&self, app: AppKey, row: &Node, known: Row) {
        let mut apps = self.memory.rows.lock();
        let rows = apps.entry(app).or_default();
        if rows.len() >= MAX_ROWS {
            rows.clear();
        }
        rows.insert(key(row), known);
    }

    /// A desktop that does not tell what lies over a window also makes a show of each screenshot.
    pub(super) async fn silent_screenshot(
        &self,
        window: WindowId,
        deadline: &Deadline,
    ) -> Option<Screenshot> {
        match self.reader.bystanders(window, deadline).await.ok()? {
            Bystanders::Apps(_) => self.reader.screenshot(window, deadline).await.ok(),
            Bystanders::Unknown => None,
        }
    }
}

fn has_box(Screenshot { image, bounds }: &Screenshot, row: &Node) -> bool {
    let Some(own) = row.bounds.and_then(|own| own.intersection(*bounds)) else {
        return false;
    };
    let scale = f64::from(image.width()) / f64::from(bounds.width);
    let pixels = |points: i32| (f64::from(points) * scale) as i32;
    let (x, y) = (pixels(own.x - bounds.x), pixels(own.y - bounds.y));
    let area = Rect::new(x, y, pixels(own.width), pixels(own.height));
    starts_with_empty_square(image, area, row.is(States::SELECTED))
}

/// Whether a row begins with an outlined square that has the row's background inside. A selected
/// row has a background of its own, so there any grey will do.
fn starts_with_empty_square(image: &RgbImage, row: Rect, is_selected: bool) -> bool {
    let at = |x: i32, y: i32| {
        Some(
            image
                .get_pixel_checked(x.try_into().ok()?, y.try_into().ok()?)?
                .0,
        )
    };
    let is_near =
        |a: [u8; 3], b: [u8; 3]| (0..3).all(|channel| a[channel].abs_diff(b[channel]) <= SHADE);
    let middle = row.center().y;
    let is_inside_of_box = |x: i32| {
        let colour = at(x, middle)?;
        let is_inside = |x, y| at(x, y).is_some_and(|own| is_near(own, colour));
        let reach = |dx: i32, dy: i32| {
            (1..=*SIDES.end() as i32)
                .take_while(|step| is_inside(x + dx * step, middle + dy * step))
                .count() as i32
        };
        let (left, right, top, bottom) = (
            x - reach(-1, 0),
            x + reach(1, 0),
            middle - reach(0, -1),
            middle + reach(0, 1),
        );
        let (width, height) = (left.abs_diff(right) + 1, top.abs_diff(bottom) + 1);
        // Corners may be round.
        let corner = width as i32 / 5;
        let (across, down) = (
            left + corner..=right - corner,
            top + corner..=bottom - corner,
        );
        let has_background = match is_selected {
            true => is_near(colour, [colour[0]; 3]),
            false => is_near(colour, at(row.x, middle)?),
        };
        Some(
            SIDES.contains(&width)
                && width.abs_diff(height) <= 2
                && has_background
                && (row.x + 1..=row.x + width as i32).contains(&left)
                && across
                    .clone()
                    .all(|x| down.clone().all(|y| is_inside(x, y)))
                && across
                    .into_iter()
                    .all(|x| !is_inside(x, top - 1) && !is_inside(x, bottom + 1))
                && down
                    .into_iter()
                    .all(|y| !is_inside(left - 1, y) && !is_inside(right + 1, y)),
        )
    };
    [10, 20, 30]
        .into_iter()
        .any(|inset| inset < row.width && is_inside_of_box(row.x + inset) == Some(true))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_empty_square_at_the_start_is_a_box() {
        let finds = |outline: Rect, inside: [u8; 3]| {
            let hollow = Rect::new(
                outline.x + 1,
                outline.y + 1,
                outline.width - 2,
                outline.height - 2,
            );
            let image = RgbImage::from_fn(200, 40, |x, y| {
                let at = deskhand_tree::Point {
                    x: x as i32,
                    y: y as i32,
                };
                match (hollow.contains(at), outline.contains(at)) {
                    (true, _) => inside.into(),
                    (_, true) => [170; 3].into(),
                    _ => [255; 3].into(),
                }
            });
            starts_with_empty_square(&image, Rect::new(0, 0, 200, 40), false)
        };
        assert!(finds(Rect::new(3, 13, 14, 14), [255; 3]));
        assert!(finds(Rect::new(6, 6, 28, 28), [250; 3]));
        assert!(
            !finds(Rect::new(3, 13, 14, 14), [200, 0, 0]),
            "a colour's swatch"
        );
        assert!(!finds(Rect::new(3, 12, 12, 16), [255; 3]), "a file's icon");
        assert!(
            !finds(Rect::new(60, 13, 14, 14), [255; 3]),
            "a sign in the text"
        );
    }
}
