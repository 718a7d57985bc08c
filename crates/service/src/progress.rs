//! What an operation has touched and tried, for its error and for the log.

use std::sync::Arc;

use deskhand_tree::App;
use parking_lot::Mutex;

use crate::model::view::View;

/// An error lists no more routes and waits than this.
const MAX_TRIED: usize = 12;

#[derive(Default)]
pub struct Attempt {
    pub app: Option<App>,
    /// What was about to be done, such as `click button "Save"`.
    pub intent: String,
    /// A picture was taken.
    pub pixels: bool,
    /// The step's text is meant for a password field.
    pub secret: bool,
    /// Each route and each wait that ran out, once and in order.
    pub tried: Vec<String>,
    /// The app before and after an action.
    pub views: Option<(Arc<View>, Arc<View>)>,
    /// What was done on the way to the target, which the answer tells.
    pub notes: Vec<String>,
    /// Selectors for the tabs and expanders that were opened on that way, until they are recorded.
    pub opened: Vec<String>,
}

impl Attempt {
    /// Takes in the views around a step. Those of several steps in one app span them all.
    pub fn add_views(&mut self, before: &Arc<View>, after: &Arc<View>) {
        let first = self.views.take().map(|(first, _)| first);
        let first = first.filter(|it| it.location.app.key == after.location.app.key);
        self.views = Some((first.unwrap_or_else(|| before.clone()), after.clone()));
    }
}

/// Collects an [`Attempt`]. The parts of the service only write to it.
#[derive(Default)]
pub struct Progress(Mutex<Attempt>);

impl Progress {
    pub fn note(&self, change: impl FnOnce(&mut Attempt)) {
        change(&mut self.0.lock());
    }

    /// `what` must hold no text that the step enters.
    pub fn tried(&self, what: impl Into<String>) {
        let (what, tried) = (what.into(), &mut self.0.lock().tried);
        if tried.len() < MAX_TRIED && !tried.contains(&what) {
            tried.push(what);
        }
    }

    pub fn finish(self) -> Attempt {
        self.0.into_inner()
    }
}
