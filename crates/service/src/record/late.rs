//! Completes a recorded step whose result came after its reply, as "Saved" does after "Saving…".

use std::{sync::Arc, time::Duration};

use deskhand_desktop::{
    Result,
    recording::{Age, Effects, Message},
    reply::Acted,
};
use deskhand_tree::{Node, Ref, diff::diff};

use super::Recorder;
use crate::{
    model::view::{SHOWING, View},
    observe::{Observer, Wait},
};

/// A step whose page was still loading, or whose app said that it was at work.
pub(crate) struct Unfinished {
    before: Arc<View>,
    target: Option<Node>,
    /// The elements that change by themselves.
    restless: Vec<Ref>,
}

impl Unfinished {
    pub fn new(before: &Arc<View>, acted: &Acted) -> Self {
        let restless = acted.meanwhile.iter().filter_map(|it| it.element.reference);
        Self {
            before: before.clone(),
            target: acted.target.clone(),
            restless: restless.collect(),
        }
    }

    /// All that has come of the step by now.
    async fn effects(&self, observer: &Observer<'_>) -> Result<Effects> {
        let location = observer.refresh(&self.before.location).await?;
        let (skipped, deadline) = (self.before.skipped.clone(), observer.deadline());
        let now = observer.view_skipping(&location, skipped, SHOWING, &deadline);
        let (before, now) = (&self.before.root, now.await?.root);
        let mut changes = diff(before, &now);
        changes.retain(|it| (it.element.reference).is_none_or(|it| !self.restless.contains(&it)));
        let mut effects = Effects::of(before, &now, &changes, self.target.as_ref());
        let missed = observer.untold_messages(&location.app).into_iter();
        let missed = missed.map(|it| Message {
            text: it.parts.join(" "),
            role: it.role,
            age: Age::New,
            in_page: it.page.is_some(),
            ..Message::default()
        });
        let is_other = |it: &Message| effects.messages.iter().all(|known| known.text != it.text);
        let missed = Vec::from_iter(missed.filter(|it| it.is_announced() && is_other(it)));
        effects.messages.extend(missed);
        Ok(effects)
    }
}

impl Recorder {
    /// Gives this client's last action the effects that it has had since, if it was unfinished.
    /// Waits up to `limit` for it to finish. An app that cannot be read leaves the step as it is.
    pub async fn catch_up(&self, observer: &Observer<'_>, limit: Duration) {
        let Some(step) = self.unfinished(observer.client) else {
            return;
        };
        let effects = match limit.is_zero() {
            true => step.effects(observer).await,
            false => {
                let wait = Wait::on_app(observer, &step.before.location, limit).await;
                let is_over = |it: &Effects| !it.is_unfinished();
                wait.until(|| step.effects(observer), is_over).await
            }
        };
        if let Ok(effects) = effects {
            self.complete(observer.client, &step, effects);
        }
    }
}
