//! What a step in a dialog needs before it is sent.

use std::sync::Arc;

use deskhand_desktop::Result;
use tokio::time::{Instant, sleep_until};

use crate::{
    act::permit::Permit,
    error::from_backend,
    model::{
        location::Location,
        step::Step,
        view::{SHOWING, View},
    },
    observe::Observer,
};

/// The view that a step's changes are told against. A dialog that was asked for, by its title or by
/// a point in it, is read alone, but what is done in it also changes the window behind it.
pub async fn with_main_window(
    observer: &Observer<'_>,
    step: &Step,
    view: &Arc<View>,
) -> Result<Arc<View>> {
    let location = &view.location;
    let asked = location.window.and_then(|id| location.window(id));
    if !step.needs_tree() || location.ocr || !asked.is_some_and(|window| window.dialog) {
        return Ok(view.clone());
    }
    let (whole, deadline) = (Location::of(location.app.clone()), observer.deadline());
    let whole = observer.view_skipping(&whole, view.skipped.clone(), SHOWING, &deadline);
    Ok(Arc::new(whole.await?))
}

/// Lets a dialog that has just opened become old enough to take a click or a key, in an app that
/// ignores those at first. Says whether it waited.
pub(in crate::act) async fn await_new_dialog(
    permit: &Permit<'_>,
    step: &Step,
    view: &Arc<View>,
) -> Result<bool> {
    let (observer, app) = (permit.observer, view.location.app.key);
    let may_answer = matches!(step, Step::Click(_) | Step::Keys { .. });
    let opened = observer.memory.histories.of(app).newest_dialog(view);
    let ready = (opened.filter(|_| may_answer)).map(|at| at + permit.dialog_delay(app));
    let Some(ready) = ready.filter(|ready| Instant::now() < *ready) else {
        return Ok(false);
    };
    let waited = observer.deadline().run(sleep_until(ready)).await;
    waited.map(|()| true).map_err(from_backend)
}
