//! Waits for the effect of a step that was sent.

use std::time::Duration;

use deskhand_desktop::{Code, Error, Outcome, Reply, Result, operation::See};
use deskhand_tree::Node;

use super::{
    Replay,
    delivery::{Delivery, Sent},
    pending,
    retry::{Backoff, is_transient},
};
use crate::{Step, arguments::app_and_window};

impl Replay<'_> {
    /// Reads the app until all the step's checks have held. Fails when the time is up.
    pub(super) async fn await_effect(
        &self,
        step: &Step,
        sent: &Sent,
        limit: Duration,
    ) -> Result<()> {
        let (acted, pid, outcome) = match &sent.delivery {
            Delivery::Replied(reply) => match &**reply {
                Reply::Acted(acted) => (Some(&**acted), Some(acted.app.pid), acted.outcome),
                Reply::Outline(outline) => (None, Some(outline.app.pid), Outcome::NoChange),
                _ => (None, None, Outcome::NoChange),
            },
            Delivery::Unconfirmed => (None, None, Outcome::Unknown),
            Delivery::Skipped => return Ok(()),
        };
        let mut checks = step.checks.clone();
        let entered = self.entered.values().chain(self.values.values());
        let entered = Vec::from_iter(entered.map(String::as_str));
        if let Some(acted) = acted {
            pending::check_reply(&mut checks, step, acted, &entered);
        }
        let backoff = Backoff::new(limit);
        while checks.expect_change
            || checks.expect_checked.is_some()
            || checks.expects_text()
            || !checks.expect_gone.is_empty()
        {
            let app = pid
                .map(|pid| pid.to_string())
                .or(app_and_window(&step.operation).0);
            let after = match self
                .client
                .snapshot(See {
                    app,
                    ..See::default()
                })
                .await
            {
                Ok(snapshot) => Some(snapshot.root),
                // An app that has quit shows nothing.
                Err(error) if error.code == Code::NoApp => Some(Node::default()),
                Err(error) if is_transient(&error) => None,
                Err(error) => return Err(error.with_outcome(outcome)),
            };
            let unmet = match &after {
                Some(after) => {
                    let before = sent.before.as_ref();
                    pending::check_tree(&mut checks, before, acted, after, &entered)
                }
                None => Some("the app could not be read".to_owned()),
            };
            match unmet {
                None => break,
                Some(_) if backoff.wait().await => {}
                Some(what) => {
                    let message = format!("the step was sent, but after {limit:.0?} {what}");
                    return Err(Error::new(Code::Timeout, message).with_outcome(outcome));
                }
            }
        }
        Ok(())
    }
}
