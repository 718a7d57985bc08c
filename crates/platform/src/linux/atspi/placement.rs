//! Which system window a frame is, and how its coordinates become the pointer's.

use deskhand_tree::{Point, Rect};

use crate::Window;

/// Maps a toolkit's coordinates within one window to the screen's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement {
    scale: f64,
    shift: Point,
}

impl Default for Placement {
    fn default() -> Self {
        Self {
            scale: 1.0,
            shift: Point::default(),
        }
    }
}

impl Placement {
    /// `frame` is where the toolkit says that `window` is. A toolkit that scales reports its own
    /// units, so the scale is the ratio of the widths, which borders and shadows blur a little.
    pub fn new(frame: Rect, window: Rect, relative: bool) -> Self {
        const BORDERS: i32 = 24;
        let ratio = |outer: i32, inner: i32| f64::from(outer) / f64::from(inner.max(1));
        let scale = match window.width.saturating_sub(frame.width) {
            ..=BORDERS => 1.0,
            _ if ratio(window.height, frame.height) < 1.1 => 1.0,
            _ if relative => ratio(window.width, frame.width).round().max(1.0),
            _ => (ratio(window.width, frame.width) * 4.0).round() / 4.0,
        };
        let scaled = Self {
            scale,
            ..Self::default()
        };
        if !relative {
            return scaled;
        }
        // Whichever of the two includes a border or shadow, they share their centre.
        scaled.centred(frame, window)
    }

    /// Centres an element in the pop-up window that is nearest to it in size.
    pub fn in_popup(self, element: Rect, popups: impl Iterator<Item = Rect>) -> Option<Self> {
        const SHADOWS: f64 = 140.0;
        let scaled = self.scale_only().to_screen(element);
        let misfit = |popup: &Rect| {
            distance(
                Rect {
                    x: scaled.x,
                    y: scaled.y,
                    ..*popup
                },
                scaled,
            )
        };
        let fitting = popups.filter(|popup| misfit(popup) as f64 <= SHADOWS * self.scale);
        Some(self.centred(element, fitting.min_by_key(misfit)?))
    }

    fn centred(self, element: Rect, window: Rect) -> Self {
        let (from, to) = (
            self.scale_only().to_screen(element).center(),
            window.center(),
        );
        Self {
            shift: Point {
                x: to.x.saturating_sub(from.x),
                y: to.y.saturating_sub(from.y),
            },
            ..self
        }
    }

    /// For a pop-up, which has no window to be compared with.
    pub fn scale_only(self) -> Self {
        Self {
            shift: Point::default(),
            ..self
        }
    }

    pub fn to_screen(self, rect: Rect) -> Rect {
        let scaled = |length: i32| (f64::from(length) * self.scale).round() as i32;
        Rect::new(
            scaled(rect.x).saturating_add(self.shift.x),
            scaled(rect.y).saturating_add(self.shift.y),
            scaled(rect.width),
            scaled(rect.height),
        )
    }

    pub fn to_toolkit(self, point: Point) -> Point {
        let unscaled =
            |at: i32, shift: i32| (f64::from(at.saturating_sub(shift)) / self.scale) as i32;
        Point {
            x: unscaled(point.x, self.shift.x),
            y: unscaled(point.y, self.shift.y),
        }
    }
}

/// What a toolkit tells of one of its top-level elements.
pub struct Outline<'a> {
    pub title: &'a str,
    pub extents: Option<Rect>,
    pub active: bool,
    /// A menu or tool tip, which the window system does not list.
    pub popup: bool,
}

/// The index of each frame's window. AT-SPI has no window ids, so this goes by title, then by
/// size, place and focus, and gives the best pairs out first.
pub fn pair(frames: &[Outline], windows: &[Window]) -> Vec<Option<usize>> {
    let mut pairs = Vec::new();
    for (frame_index, frame) in frames.iter().enumerate() {
        for (window_index, window) in windows.iter().enumerate() {
            let (ours, theirs) = (frame.title.trim(), window.title.trim());
            let titled = !ours.is_empty() && !theirs.is_empty();
            let title = match titled {
                true if ours == theirs => 0,
                true if ours.starts_with(theirs) || theirs.starts_with(ours) => 1,
                _ if frame.popup => continue,
                _ if ours.is_empty()
                    && !frame.extents.is_none_or(|it| same_shape(it, window.bounds)) =>
                {
                    continue;
                }
                _ => 2,
            };
            let apart = frame
                .extents
                .map_or(u64::MAX, |extents| distance(extents, window.bounds));
            pairs.push((
                title,
                // Where the titles differ, the windows are changing and so is the focus.
                title < 2 && frame.active != window.active,
                apart,
                frame_index,
                window_index,
            ));
        }
    }
    pairs.sort_unstable();
    let mut paired = vec![None; frames.len()];
    for (.., frame, window) in pairs {
        if paired[frame].is_none() && !paired.contains(&Some(window)) {
            paired[frame] = Some(window);
        }
    }
    paired
}

/// Whether one could be the other at some scale, with borders or a title bar.
fn same_shape(a: Rect, b: Rect) -> bool {
    let aspect = |rect: Rect| f64::from(rect.width.max(1)) / f64::from(rect.height.max(1));
    (0.6..1.7).contains(&(aspect(a) / aspect(b)))
}

fn distance(a: Rect, b: Rect) -> u64 {
    let sides = [
        (a.x, b.x),
        (a.y, b.y),
        (a.width, b.width),
        (a.height, b.height),
    ];
    sides
        .into_iter()
        .map(|(a, b)| u64::from(a.abs_diff(b)))
        .sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scaled_and_relative_extents_land_on_the_screen() {
        let button = Rect::new(110, 60, 40, 20);
        for (frame, window, relative, expected) in [
            (
                (99, 30, 402, 325),
                (100, 50, 400, 300),
                false,
                (110, 60, 40, 20),
            ),
            (
                (99, 40, 401, 312),
                (200, 100, 800, 600),
                false,
                (220, 120, 80, 40),
            ),
            (
                (100, 50, 400, 300),
                (150, 75, 600, 450),
                false,
                (165, 90, 60, 30),
            ),
            (
                (0, 0, 400, 300),
                (500, 200, 410, 310),
                true,
                (615, 265, 40, 20),
            ),
            (
                (0, 0, 400, 300),
                (500, 200, 820, 620),
                true,
                (730, 330, 80, 40),
            ),
        ] {
            let rect = |(x, y, width, height)| Rect::new(x, y, width, height);
            let placement = Placement::new(rect(frame), rect(window), relative);
            assert_eq!(placement.to_screen(button), rect(expected));
            assert_eq!(
                placement.to_toolkit(rect(expected).center()),
                button.center()
            );
        }
    }

    #[test]
    fn frames_with_one_title_go_by_place_and_popups_get_no_window() {
        let at = |x| Rect::new(x, 0, 300, 200);
        let window = |x| Window {
            title: "Notes".into(),
            bounds: at(x),
            ..Window::default()
        };
        let frame = |title, x, popup| Outline {
            title,
            extents: Some(at(x)),
            active: false,
            popup,
        };
        let frames = [
            frame("", 0, true),
            frame("Notes", 500, false),
            frame("Notes", 2, false),
        ];
        assert_eq!(
            pair(&frames, &[window(0), window(498)]),
            [None, Some(1), Some(0)]
        );
    }
}
