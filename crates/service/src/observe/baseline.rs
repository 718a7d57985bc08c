//! What a client was last shown of an app, and when that can stand in for a new read.

use std::{sync::Arc, time::Duration};

use deskhand_desktop::Result;
use deskhand_platform::Deadline;
use deskhand_tree::{Node, Role, risk::cannot_be_undone, subject::subject};
use tokio::time::Instant;

use super::{Events, Observer, Telling};
use crate::model::{
    location::Location,
    step::{ClickOptions, Step},
    target::{Target, TargetSpec},
    view::{ALONE, SHOWING, View},
};

/// What an app changes without an event would pass for the next action's effect, so an old look
/// is not trusted.
const LONGEST_TRUST: Duration = Duration::from_secs(30);

#[derive(Clone)]
pub(super) struct Baseline {
    view: Arc<View>,
    /// As they stood when the view's reading began.
    events: Events,
    taken: Instant,
}

impl Baseline {
    fn is_current(&self, location: &Location) -> bool {
        let (view, windows) = (&self.view, &location.app.windows);
        let main = |location: &Location| location.main_window().map(|window| window.id);
        self.events.is_calm()
            && self.taken.elapsed() < LONGEST_TRUST
            && view.picture.is_none()
            && view.is_whole()
            && !location.ocr
            && view.location.app.windows == *windows
            && main(&view.location) == main(location)
            && windows.iter().all(|window| !window.dialog)
    }
}

impl Observer<'_> {
    /// Reads what is showing, for a client that will be given it.
    pub async fn view_to_show(&self, location: &Location, deadline: &Deadline) -> Result<View> {
        let look = self.view_within(location, SHOWING, deadline);
        let (events, view) = self.read_watching(location, look).await?;
        let shown = Arc::new(view.clone());
        self.tell(&shown, Telling::Whole);
        if view.is_whole() {
            self.remember(shown, events);
        }
        Ok(view)
    }

    /// Makes this the view that the client's next changes are told against.
    pub fn remember(&self, view: Arc<View>, events: Events) {
        let key = (view.location.app.key, self.client.clone());
        let taken = Instant::now();
        (self.memory.histories.of(key.0)).saw(&view, Some(self.client));
        self.memory.baselines.lock().insert(
            key,
            Baseline {
                view,
                events,
                taken,
            },
        );
    }

    /// The client's last view of the app, and its age.
    pub fn last_shown(&self, location: &Location) -> Option<(Arc<View>, Duration)> {
        let baseline = self.baseline(location)?;
        Some((baseline.view, baseline.taken.elapsed()))
    }

    fn baseline(&self, location: &Location) -> Option<Baseline> {
        let key = (location.app.key, self.client.clone());
        self.memory.baselines.lock().get(&key).cloned()
    }

    /// The client's last view, for a plain click on a ref in an app that has been calm since.
    /// Only the target is read again, which halves the cost of the click.
    pub async fn still_valid_view(
        &self,
        step: &Step,
        specs: &[TargetSpec],
        location: &Location,
    ) -> Option<Arc<View>> {
        let (Step::Click(options), [TargetSpec::Element(selector)]) = (step, specs) else {
            return None;
        };
        let reference = selector.as_ref_only()?;
        let baseline = self.baseline(location)?;
        // A row may have been reused for another item, which only a read of its list shows.
        let in_row = self.memory.refs.lock().get(reference).ok()?.anchored;
        if *options != ClickOptions::default() || in_row || !baseline.is_current(location) {
            return None;
        }
        let is_target = |node: &Node| node.reference == Some(reference);
        let target = Target::new(&baseline.view, baseline.view.root.path_to(&is_target)?);
        if !stands_alone(&target) {
            return None;
        }
        let seen = target.node();
        let now = self.probe(location, &seen.handle, ALONE).await.ok()?;
        (is_same(seen, &now) && baseline.events.is_calm()).then(|| {
            Arc::new(View {
                location: location.clone(),
                ..View::clone(&baseline.view)
            })
        })
    }
}

/// Whether a click on it is judged by the element alone, and not by a dialog's text, its parts or
/// its record.
fn stands_alone(target: &Target) -> bool {
    let node = target.node();
    let asks = |above: &&Node| matches!(above.role, Role::Dialog | Role::AlertDialog | Role::Alert);
    (matches!(node.role, Role::Button | Role::Link | Role::Tab) || node.role.is_checkable())
        && !node.name.is_empty()
        && !target.lineage().iter().any(asks)
        && !cannot_be_undone(&target.view.root, &target.path)
        && !subject(&target.view.root, &target.path).is_item
}

fn is_same(a: &Node, b: &Node) -> bool {
    (a.reference, a.role, a.states, a.bounds) == (b.reference, b.role, b.states, b.bounds)
        && (&a.name, &a.value, &a.id) == (&b.name, &b.value, &b.id)
}
