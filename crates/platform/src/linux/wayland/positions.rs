//! Infers a window's position on a desktop that does not report it.
//!
//! An app knows only its window's size. A window as large as the screen, or as the area that panels
//! leave free, can have only one position. For any other, none is guessed.

use deskhand_tree::Rect;

use super::link::Link;
use crate::{Result, linux::x11};

const TALLEST_TITLE_BAR: i32 = 64;

#[derive(Clone, Copy)]
pub struct ScreenLayout {
    pub screen: Rect,
    free: Rect,
    title_bars: bool,
}

impl ScreenLayout {
    /// Reads the screen's layout. `None` with several monitors, since a window could fill any of
    /// them. Only XWayland reports where the panels are.
    pub fn read(link: &mut Link, xwayland: Option<&x11::Server>) -> Result<Option<Self>> {
        let [output] = link.outputs()? else {
            return Ok(None);
        };
        let (width, height) = output.size();
        let screen = Rect::new(0, 0, width, height);
        let free = xwayland.and_then(|x| {
            let (area, root) = (x.work_area().ok()??, x.geometry(x.root).ok()?);
            Some(rescale(
                area,
                f64::from(width) / f64::from(root.width.max(1)),
            ))
        });
        Ok(Some(Self {
            screen,
            free: free.unwrap_or(screen),
            title_bars: link.protocols.title_bars,
        }))
    }

    pub fn position(&self, size: Rect) -> Option<Rect> {
        // Fractional scales round a length either way.
        let fills = |area: &Rect, bar: i32| {
            area.width.abs_diff(size.width) <= 1
                && (-1..=bar).contains(&area.height.saturating_sub(size.height))
        };
        let bar = if self.title_bars {
            TALLEST_TITLE_BAR
        } else {
            1
        };
        let (area, _) = [(self.screen, 1), (self.free, bar)]
            .into_iter()
            .find(|(area, bar)| fills(area, *bar))?;
        Rect {
            x: area.x,
            y: area.bottom() - size.height,
            ..size
        }
        .intersection(self.screen)
    }
}

pub fn rescale(area: Rect, factor: f64) -> Rect {
    let [x, y, width, height] = [area.x, area.y, area.width, area.height]
        .map(|length| (f64::from(length) * factor).round() as i32);
    Rect::new(x, y, width, height)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_window_that_fills_the_screen_or_its_free_part_has_a_place() {
        for (title_bars, (width, height), corner) in [
            (false, (1600, 1000), Some((0, 0))),
            (false, (1540, 968), Some((60, 32))),
            (false, (1540, 940), None),
            (true, (1540, 940), Some((60, 60))),
            (true, (1540, 500), None),
            (true, (770, 968), None),
        ] {
            let layout = ScreenLayout {
                screen: Rect::new(0, 0, 1600, 1000),
                free: Rect::new(60, 32, 1540, 968),
                title_bars,
            };
            let position = layout.position(Rect::new(0, 0, width, height));
            assert_eq!(position.map(|it| (it.x, it.y)), corner, "{width}x{height}");
        }
    }
}
