//! Checks that the portal's pointer would land on the point that it is sent to.
//!
//! The portal takes a point within a stream of the screen. On a scaled monitor, mutter gives the
//! stream's size in logical units and takes the point in pixels, and KWin 5.27.5 does the opposite.
//! Later versions of KWin use logical units for both.

use super::{Results, field};
use crate::{Error, Result, linux::wayland::link::Link};

/// The ScreenCast portal's number for a stream that shows a monitor.
const MONITOR: u32 = 1;

pub const REMEDY: &str = "Use refs or keys, set the monitor's scale to 100%, or start the app \
                          under XWayland (env -u WAYLAND_DISPLAY APP)";

/// The only monitor.
#[derive(Clone, Copy)]
pub struct Monitor {
    logical: (i32, i32),
    scaled: bool,
    /// The portal takes points in logical units.
    logical_points: bool,
}

/// What the user shared. Its pixels are never opened.
#[derive(Clone, Copy)]
pub struct Stream {
    pub id: u32,
    pub size: (i32, i32),
    is_monitor: bool,
}

impl Stream {
    pub(super) fn of(granted: &mut Results) -> Option<Self> {
        let (id, mut about) = field::<Vec<(u32, Results)>>(granted, "streams")?.pop()?;
        Some(Self {
            id,
            size: field(&mut about, "size").unwrap_or_default(),
            is_monitor: field(&mut about, "source_type").is_none_or(|it: u32| it == MONITOR)
                && field(&mut about, "position").is_none_or(|it: (i32, i32)| it == (0, 0)),
        })
    }
}

impl Monitor {
    pub fn only(link: &mut Link) -> Result<Option<Self>> {
        let logical_points = link.protocols.plasma;
        Ok(match link.outputs()? {
            [output] => Some(Self {
                logical: output.logical,
                scaled: output.is_scaled(),
                logical_points,
            }),
            _ => None,
        })
    }

    /// Explains why scaling would make the pointer miss. Without the stream, not every case is
    /// detected.
    pub fn scale_problem(self, stream: Option<Stream>) -> Option<&'static str> {
        let in_pixels = stream.is_some_and(|it| it.is_monitor && it.size != self.logical);
        (self.scaled && (!self.logical_points || in_pixels)).then_some(
            "the monitor is scaled, and this desktop's portal would put the pointer in the wrong place",
        )
    }

    pub fn check_scale(self, stream: Option<Stream>) -> Result<()> {
        match self.scale_problem(stream) {
            Some(cause) => Err(Error::unsupported(format!("{cause}. {REMEDY}"))),
            None => Ok(()),
        }
    }

    /// Whether the stream shows this whole monitor. It does not if the user shared a window or an
    /// area, or has since rotated or resized the monitor.
    pub fn is_shown_by(self, stream: Stream) -> bool {
        stream.is_monitor && stream.size == self.logical
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pointer_works_on_a_scaled_monitor_only_where_size_and_points_are_both_logical() {
        let (logical, pixels) = ((800, 500), (1600, 1000));
        for (desktop, logical_points, size, lands) in [
            ("mutter", false, logical, false),
            ("KWin 5.27.5", true, pixels, false),
            ("KWin 6", true, logical, true),
        ] {
            let monitor = Monitor {
                logical,
                scaled: true,
                logical_points,
            };
            let stream = Stream {
                id: 1,
                size,
                is_monitor: true,
            };
            assert_eq!(
                monitor.check_scale(Some(stream)).is_ok(),
                lands,
                "{desktop}"
            );
        }
    }
}
