//! Infers the user's steps from apps' events, on a desktop that does not report their input.

use super::Watch;

/// Keeps the user's steps until the watch is to end.
pub(super) async fn run(watch: &Watch<'_>) {
    watch.leave_out("this desktop does not report keys and clicks");
    watch.ending.cancelled().await;
}
