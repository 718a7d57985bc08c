//! Infers the user's steps from apps' events, on a desktop that does not report their input.

use super::Watch;

impl Watch<'_> {
    /// What the user is told at the start of such a recording.
    pub const LIMITS_WITHOUT_INPUT: &'static str = "This desktop hides keys and clicks. Fields, \
        boxes, lists, tabs and menus are recorded. Buttons, links, shortcuts and drags are not: \
        saving names the places where one is missing.";
}

/// Keeps the user's steps until the watch is to end.
pub(super) async fn run(watch: &Watch<'_>) {
    watch.leave_out("this desktop does not report keys and clicks");
    watch.ending.cancelled().await;
}
