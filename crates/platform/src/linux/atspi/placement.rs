//! Matches frames with the window system's windows, and converts their coordinates to the screen's.

use deskhand_tree::{Point, Rect};

use crate::Window;

/// The most that a window's borders, its title bar and its shadows add to a length.
const BORDERS: i32 = 24;
const TITLE_BAR: i32 = 64;
const SHADOWS: i32 = 140;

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
    /// Builds the mapping for a toolkit that reports screen positions. `frame` is where it says
    /// that `window` is. A toolkit that scales reports its own units, so the scale is the ratio of
    /// the widths, rounded to allow for borders.
    pub fn absolute(frame: Rect, window: Rect) -> Self {
        let is_larger = window.width.saturating_sub(frame.width) > BORDERS
            && ratio(window.height, frame.height) >= 1.1;
        Self::scaled(match is_larger {
            true => in_quarters(ratio(window.width, frame.width)),
            false => 1.0,
        })
    }

    /// Builds the mapping for a toolkit that knows only its window's size. That can differ from the
    /// window system's, as in a tile that the app cannot fill or fit, so a scale is accepted only
    /// if it fits both the width and the height.
    pub fn relative(frame: Rect, window: Rect) -> Self {
        let explains = |scale: &f64| {
            let is_near = |outer: i32, inner: i32, slack: i32| {
                (f64::from(outer) / scale - f64::from(inner)).abs() <= f64::from(slack)
            };
            is_near(window.width, frame.width, BORDERS)
                && is_near(window.height, frame.height, TITLE_BAR)
        };
        let wider = ratio(window.width, frame.width).max(1.0);
        let scales = [1.0, wider.round(), in_quarters(wider)];
        let scaled = Self::scaled(scales.into_iter().find(explains).unwrap_or(1.0));

        // A smaller frame is centred, and so is one with a shadow. Any further excess overflows at
        // the right and the bottom.
        let mut shown = scaled.to_screen(frame);
        let (wide, high) = excess(shown, window);
        let shadow = Some(wide.min(high)).filter(|it| (0..=SHADOWS).contains(it));
        let shadow = shadow.unwrap_or(0);
        if wide > shadow + BORDERS {
            shown.width = window.width + shadow;
        }
        if high > shadow + BORDERS {
            shown.height = window.height + shadow;
        }
        scaled.centred(shown, window)
    }

    fn scaled(scale: f64) -> Self {
        Self {
            scale,
            ..Self::default()
        }
    }

    /// Centres an element in the pop-up window that is nearest to it in size.
    pub fn in_popup(self, element: Rect, popups: impl Iterator<Item = Rect>) -> Option<Self> {
        let scaled = self.scale_only().to_screen(element);
        let size_difference = |popup: &Rect| {
            distance(
                Rect {
                    x: scaled.x,
                    y: scaled.y,
                    ..*popup
                },
                scaled,
            )
        };
        let fitting =
            popups.filter(|popup| size_difference(popup) as f64 <= f64::from(SHADOWS) * self.scale);
        Some(self.centred(scaled, fitting.min_by_key(size_difference)?))
    }

    fn centred(self, scaled: Rect, window: Rect) -> Self {
        let (from, to) = (scaled.center(), window.center());
        Self {
            shift: Point {
                x: to.x.saturating_sub(from.x),
                y: to.y.saturating_sub(from.y),
            },
            ..self
        }
    }

    /// Drops the shift, for a pop-up that has no window to be compared with.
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

fn ratio(outer: i32, inner: i32) -> f64 {
    f64::from(outer) / f64::from(inner.max(1))
}

fn in_quarters(scale: f64) -> f64 {
    (scale * 4.0).round() / 4.0
}

/// Returns how much wider and taller a frame is than its window.
fn excess(frame: Rect, window: Rect) -> (i32, i32) {
    (
        frame.width.saturating_sub(window.width),
        frame.height.saturating_sub(window.height),
    )
}

/// Whether their sizes differ by no more than a border or a shadow all round.
pub fn sizes_match(frame: Rect, window: Rect) -> bool {
    let (wide, high) = excess(frame, window);
    wide.abs_diff(high) <= BORDERS.unsigned_abs() && (-BORDERS..=SHADOWS).contains(&wide)
}

/// Whether a frame's position is made up. A Wayland app always reports the screen's corner. An X11
/// app that is really there has the same edges as its window, apart from the title bar.
pub fn is_unplaced(frame: Rect, window: Rect) -> bool {
    let edges = |rect: Rect| (rect.x, rect.right(), rect.bottom());
    frame.x <= 0 && frame.y <= 0 && edges(frame) != edges(window)
}

/// What a toolkit reports about one of its top-level elements.
pub struct FrameInfo<'a> {
    pub title: &'a str,
    pub extents: Option<Rect>,
    pub active: bool,
    /// A menu or tool tip, which the window system does not list.
    pub popup: bool,
}

/// Finds the index of each frame's window. AT-SPI has no window ids, so they are matched by title,
/// then by focus, size and position, with the best matches taken first. Among equals, the first frame
/// gets the oldest window: apps list their frames in the order in which they made them.
pub fn pair(frames: &[FrameInfo], windows: &[Window]) -> Vec<Option<usize>> {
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
                // Different titles mean that windows are opening or closing, so the focus is no
                // evidence.
                title < 2 && frame.active != window.active,
                apart,
                frame_index,
                window.id.0,
                window_index,
            ));
        }
    }
    pairs.sort_unstable();
    let mut paired = vec![None; frames.len()];
    for (.., frame, _, window) in pairs {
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

    type Sides = (i32, i32, i32, i32);

    #[track_caller]
    fn check(place: fn(Rect, Rect) -> Placement, frame: Sides, window: Sides, expected: Sides) {
        let button = Rect::new(110, 60, 40, 20);
        let [frame, window, expected] =
            [frame, window, expected].map(|(x, y, width, height)| Rect::new(x, y, width, height));
        let placement = place(frame, window);
        assert_eq!(placement.to_screen(button), expected);
        assert_eq!(placement.to_toolkit(expected.center()), button.center());
    }

    #[test]
    fn extents_on_the_screen_are_only_scaled() {
        let lands = |frame, window, at| check(Placement::absolute, frame, window, at);
        lands((99, 30, 402, 325), (100, 50, 400, 300), (110, 60, 40, 20));
        lands((99, 40, 401, 312), (200, 100, 800, 600), (220, 120, 80, 40));
        lands((100, 50, 400, 300), (150, 75, 600, 450), (165, 90, 60, 30));
    }

    #[test]
    fn relative_extents_land_in_their_window_whatever_its_size() {
        let lands = |size: (i32, i32), at| {
            let window = (500, 200, size.0, size.1);
            check(Placement::relative, (0, 0, 400, 300), window, at);
        };
        // With a border, with a shadow, and at two scales.
        lands((410, 310), (615, 265, 40, 20));
        lands((348, 248), (584, 234, 40, 20));
        lands((820, 620), (730, 330, 80, 40));
        lands((600, 450), (665, 290, 60, 30));
        // In a tile that is too large, and in one that is too narrow.
        lands((800, 1000), (810, 610, 40, 20));
        lands((300, 300), (610, 260, 40, 20));
    }

    #[test]
    fn frames_with_one_title_go_by_place_and_popups_get_no_window() {
        let at = |x| Rect::new(x, 0, 300, 200);
        let window = |x| Window {
            title: "Notes".into(),
            bounds: at(x),
            ..Window::default()
        };
        let frame = |title, x, popup| FrameInfo {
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

        let twin = |id| Window {
            id: crate::WindowId(id),
            ..window(0)
        };
        let frames = [frame("Notes", 0, false), frame("Notes", 0, false)];
        assert_eq!(pair(&frames, &[twin(9), twin(4)]), [Some(1), Some(0)]);
    }
}
