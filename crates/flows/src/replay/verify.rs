//! Waits for the effect of a step that was sent.

use std::collections::HashSet;

use deskhand_desktop::{Client, Code, Error, Outcome, Reply, Result, operation::See};
use deskhand_expect::{Echoes, Expected};
use deskhand_tree::{Node, Role, States};

use super::{
    Prepared, Replay,
    acceptance::Acceptance,
    delivery::{Delivery, Sent},
    pending::{Facts, Pending},
    renewal::GRACE,
    retry::{Backoff, is_transient},
};
use crate::{
    Step,
    arguments::app_and_window,
    behavior::Behavior,
    doubts::commits,
    plan::{Stake, Variables},
};

impl Prepared {
    /// Whether it may commit a row, and expects no message that would tell how that went.
    pub(super) fn needs_acceptance(&self) -> bool {
        let expected = self.step.checks.expected();
        self.stake != Stake::None
            && commits(&self.step.operation)
            && !expected.iter().any(Expected::may_be_message)
    }
}

impl Replay<'_> {
    /// Reads all that the app says before a step that must bring something up or take it away.
    pub(super) async fn look_before(&self, step: &Step) -> Option<Node> {
        let checks = &step.checks;
        let is_needed = checks.expects_text() || !checks.expect_gone.is_empty();
        if !is_needed || Behavior::of(&step.operation).waits {
            return None;
        }
        let app = app_and_window(&step.operation).0;
        let tree = look(self.client, app.clone(), false).await.ok()?;
        // The step may scroll an old message into view.
        let is_cut = |it: &Node| {
            it.role == Role::Document && !it.is(States::EDITABLE) && it.walk().any(Node::is_cut)
        };
        match checks.expects_text() && tree.walk().any(is_cut) {
            true => Some(look(self.client, app, true).await.unwrap_or(tree)),
            false => Some(tree),
        }
    }

    /// Reads the app until all the step's checks have held. Fails when the time is up.
    pub(super) async fn await_effect(&self, prepared: &Prepared, sent: &Sent) -> Result<()> {
        let (step, limit, earlier) = (&prepared.step, prepared.limit, &sent.earlier);
        let (acted, app, outcome) = match &sent.delivery {
            Delivery::Replied(reply) => match &**reply {
                Reply::Acted(acted) => (Some(&**acted), Some(&acted.app), acted.outcome),
                Reply::Outline(outline) => (None, Some(&outline.app), Outcome::NoChange),
                _ => (None, None, Outcome::NoChange),
            },
            Delivery::Unconfirmed => (None, None, Outcome::Unknown),
            Delivery::Skipped => return Ok(()),
        };
        if let Some(acted) = acted {
            self.check_value_taken(prepared, acted)?;
        }
        let (place, _) = app_and_window(&step.operation);
        let mut own_text = step.operation.clone();
        let entered = (prepared.entered.values()).chain(prepared.variables.values.values());
        let entered = entered.chain(own_text.text_mut().map(|text| &*text));
        let entered = Vec::from_iter(entered.map(String::as_str));
        let target = acted.and_then(|acted| acted.target.as_ref());

        // A step that only waits finds what earlier steps have brought up.
        let nothing = Node::default();
        let before = sent.before.as_ref().or(earlier.as_ref());
        let waits = Behavior::of(&step.operation).waits;
        let known = all_known(before.filter(|_| !waits), earlier.as_ref());
        if before.is_none() && !waits && step.checks.expects_text() {
            let message = "the step was sent, but the app could not be read before it, so no message can be told from an old one";
            return Err(Error::failed(message).with_outcome(outcome));
        }
        let renewals = (self.row)
            .filter(|_| prepared.stake != Stake::None)
            .map(|it| it.renewals);
        let grace = renewals.map_or(GRACE.min(limit / 2), |it| it.grace(prepared.at, limit));
        let mut pending = Pending::new(Facts {
            step,
            acted,
            before: before.unwrap_or(&nothing),
            known: &known,
            echoes: Echoes {
                entered: &entered,
                app: app
                    .map(|it| it.name.as_str())
                    .or(place.as_deref())
                    .unwrap_or(""),
                target: target.map_or("", |it| &it.name),
                former_target: None,
            },
            secrets: &self.secrets,
            grace,
        });
        if prepared.needs_acceptance() {
            let Variables { values, data } = &prepared.variables;
            let values = data.iter().map(|name| values[name].as_str());
            let is_final = prepared.stake == Stake::Submits && !step.checks.expects_text();
            pending.require(Acceptance::new(values, is_final));
        }
        let renewals = renewals.filter(|_| pending.has_old_message());
        let app = app.map(|it| it.pid.to_string()).or(place.clone());
        let backoff = Backoff::new(limit);
        while pending.needs_look() {
            let unmet = match look(self.client, app.clone(), false).await {
                Ok(tree) => {
                    let unmet = pending.unmet(&tree, backoff.waited());
                    // A new row may be below the window.
                    if pending.awaits_element()
                        && tree.walk().any(Node::is_cut)
                        && let Ok(whole) = look(self.client, app.clone(), true).await
                    {
                        pending.check_offscreen(whole);
                        pending.unmet(&tree, backoff.waited())
                    } else {
                        unmet
                    }
                }
                // An app that has quit shows nothing.
                Err(error) if error.code == Code::NoApp => {
                    pending.unmet(&nothing, backoff.waited())
                }
                Err(error) if is_transient(&error) => Some("the app could not be read".to_owned()),
                Err(error) => return Err(error.with_outcome(outcome)),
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
        if let Some(renewals) = renewals {
            renewals.learn(prepared.at, backoff.waited() < grace);
        }
        Ok(())
    }
}

async fn look(client: &Client, app: Option<String>, all: bool) -> Result<Node> {
    let see = See {
        app,
        all,
        ..See::default()
    };
    Ok(client.snapshot(see).await?.root)
}

/// The latest tree, and after it the text that only an earlier and wider look has.
fn all_known(latest: Option<&Node>, earlier: Option<&Node>) -> Node {
    let mut known = latest.cloned().unwrap_or_default();
    let seen = HashSet::<_>::from_iter(known.walk().filter_map(|node| node.reference));
    let mut earlier = earlier.cloned().unwrap_or_default();
    earlier.walk_mut(&mut |node| {
        if node.reference.is_some_and(|it| seen.contains(&it)) {
            (node.reference, node.name, node.value) = Default::default();
        }
    });
    known.children.append(&mut earlier.children);
    known
}
