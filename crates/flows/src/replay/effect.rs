//! Waiting for what a step that was sent should cause.

use std::time::Duration;

use deskhand_desktop::{Code, Error, Outcome, Reply, Result, operation::See};
use deskhand_tree::Node;

use super::{
    Replay,
    delivery::{Delivery, Sent},
    outstanding,
    patience::{Patience, may_pass},
};
use crate::{Step, step::place};

impl Replay<'_> {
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
            Delivery::Needless => return Ok(()),
        };
        let mut pending = step.checks.clone();
        let entered = self.entered.values().chain(self.values.values());
        let entered = Vec::from_iter(entered.map(String::as_str));
        if let Some(acted) = acted {
            outstanding::strike_by_reply(&mut pending, step, acted, &entered);
        }
        let patience = Patience::new(limit);
        while pending.expect_change
            || pending.expect_checked.is_some()
            || pending.expects_text()
            || !pending.expect_gone.is_empty()
        {
            let app = pid.map(|pid| pid.to_string()).or(place(&step.operation).0);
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
                Err(error) if may_pass(&error) => None,
                Err(error) => return Err(error.with_outcome(outcome)),
            };
            let unmet = match &after {
                Some(after) => {
                    let before = sent.before.as_ref();
                    outstanding::after_look(&mut pending, before, acted, after, &entered)
                }
                None => Some("the app could not be read".to_owned()),
            };
            match unmet {
                None => break,
                Some(_) if patience.again().await => {}
                Some(what) => {
                    let message = format!("the step was sent, but after {limit:.0?} {what}");
                    return Err(Error::new(Code::Timeout, message).with_outcome(outcome));
                }
            }
        }
        Ok(())
    }
}
