//! Finding a step's targets in the live app, and sending the step once.

use std::time::Duration;

use deskhand_desktop::{
    Code, Error, Operation, Outcome, Reply, Result,
    operation::{Menu, See},
    recording::{conceal_in, menus},
};
use deskhand_heal::Signal;
use deskhand_tree::{Node, Omission, Snapshot, States};

use super::{
    Halt, Replay,
    patience::{Patience, may_pass},
};
use crate::{
    Step,
    locate::{Located, Recorded, Rules, locate},
    step::{place, targets, targets_mut},
};

/// An app that is still drawing can look like one that was redesigned, so a heal must last.
const STEADY: Duration = Duration::from_millis(150);
/// How long a target gets to come into view before it is sought among what is scrolled away.
const BEFORE_HIDDEN: Duration = Duration::from_secs(1);

/// What came of sending a step.
pub(super) struct Sent {
    pub delivery: Delivery,
    pub before: Option<Node>,
    pub located: Option<Located>,
}

pub(super) enum Delivery {
    Replied(Box<Reply>),
    /// The app was too busy to answer, so only the step's effect can tell.
    Unconfirmed,
    /// The box that a click should check or uncheck was so already.
    Needless,
}

impl Replay<'_> {
    /// Tries until something is sent, or the time is up.
    pub(super) async fn deliver(
        &self,
        step: &Step,
        was: Option<&Recorded>,
        rules: Rules,
        limit: Duration,
    ) -> std::result::Result<Sent, Halt> {
        let waits_itself = matches!(step.operation, Operation::Open(_) | Operation::Wait(_));
        let patience = Patience::new(limit);
        loop {
            let seek_hidden = patience.waited() >= BEFORE_HIDDEN.min(limit / 2);
            match self.attempt(step, was, rules, seek_hidden).await {
                Err(halt) if !waits_itself && may_pass(&halt.error) && patience.again().await => {}
                sent => return sent,
            }
        }
    }

    async fn attempt(
        &self,
        step: &Step,
        was: Option<&Recorded>,
        rules: Rules,
        seek_hidden: bool,
    ) -> std::result::Result<Sent, Halt> {
        let mut operation = step.operation.clone();
        let is_menu = matches!(operation, Operation::Menu(_));
        let Some(was) = was.filter(|_| !is_menu) else {
            let needs_before = step.checks.expect_change || step.checks.expects_text();
            let before = match needs_before && !matches!(operation, Operation::Open(_)) {
                true => self
                    .look(step, false)
                    .await
                    .ok()
                    .map(|snapshot| snapshot.root),
                false => None,
            };
            return match (self.send(step, operation).await, was) {
                (Err(error), Some(was)) if error.code == Code::NotFound && may_pass(&error) => {
                    self.heal_menu(step, was, rules, before).await
                }
                (delivery, _) => Ok(Sent {
                    delivery: delivery?,
                    before,
                    located: None,
                }),
            };
        };
        let (mut live, mut located) = self.find(step, was, rules, seek_hidden).await?;
        if !located.heals.is_empty() {
            tokio::time::sleep(STEADY).await;
            let first = located.arguments;
            (live, located) = self.find(step, was, rules, seek_hidden).await?;
            if located.arguments != first {
                return Err(Error::new(Code::Stale, "the app keeps replacing the target").into());
            }
        }
        for ((_, target), argument) in targets_mut(&mut operation)
            .into_iter()
            .zip(&located.arguments)
        {
            target.clone_from(argument);
        }
        if let Some((app, window)) = operation.place_mut() {
            *app = Some(live.app.pid.to_string());
            window.take_if(|_| !located.arguments.is_empty());
        }
        let is_done = |node: &Node| {
            node.reference.map(|it| it.to_string()).as_ref() == located.arguments.first()
                && step.checks.expect_checked == Some(node.is(States::CHECKED))
        };
        let is_done = !located.arguments.is_empty() && live.root.walk().any(is_done);
        let delivery = match is_done {
            true => Delivery::Needless,
            false => self.send(step, operation).await?,
        };
        Ok(Sent {
            delivery,
            before: Some(live.root),
            located: Some(located),
        })
    }

    async fn send(&self, step: &Step, mut operation: Operation) -> Result<Delivery> {
        if let Operation::Menu(menu) = &mut operation {
            menu.whole = true;
        }
        match self.client.run(operation).await {
            Ok(Reply::Menu(_)) if !step.operation.only_looks() => Err(Error::new(
                Code::NotFound,
                "that item now opens a submenu; name one of its items",
            )),
            Ok(reply) => Ok(Delivery::Replied(Box::new(reply))),
            Err(error)
                if (error.code, error.outcome) == (Code::Unresponsive, Outcome::Unknown)
                    && step.checks.expects_text() =>
            {
                Ok(Delivery::Unconfirmed)
            }
            Err(error) => Err(error),
        }
    }

    async fn find(
        &self,
        step: &Step,
        was: &Recorded,
        rules: Rules,
        seek_hidden: bool,
    ) -> std::result::Result<(Snapshot, Located), Halt> {
        let mut live = self.look(step, was.needs_hidden()).await?;
        conceal_in(&mut live.root, &self.secrets);
        let located = match locate(step, was, &live.root, rules) {
            Err(refusal)
                if seek_hidden && !was.needs_hidden() && !targets(&step.operation).is_empty() =>
            {
                live = self.look(step, true).await?;
                conceal_in(&mut live.root, &self.secrets);
                // Its like on another tab has another parent, or other neighbours.
                let is_scrolled_away = |located: &Located| {
                    located.heals.iter().all(|heal| {
                        let evidence = heal.evidence;
                        evidence.name.is_none_or(|name| name == Signal::Same)
                            && evidence.parent != Some(Signal::Different)
                    })
                };
                locate(step, was, &live.root, rules)
                    .ok()
                    .filter(is_scrolled_away)
                    .ok_or(refusal)?
            }
            located => located?,
        };
        let is_partial = live.omitted.iter().any(Omission::is_cut);
        if is_partial && located.written != targets(&step.operation) && !located.written.is_empty()
        {
            return Err(Error::new(
                Code::NotFound,
                "the app's tree was read only in part, which is too little to heal by",
            )
            .into());
        }
        Ok((live, located))
    }

    async fn heal_menu(
        &self,
        step: &Step,
        was: &Recorded,
        rules: Rules,
        before: Option<Node>,
    ) -> std::result::Result<Sent, Halt> {
        let (app, window) = place(&step.operation);
        let menu = Menu {
            app,
            window,
            ..Menu::default()
        };
        let Reply::Menu(entries) = self.client.run(Operation::Menu(menu.clone())).await? else {
            return Err(Error::failed("the app's menus could not be listed").into());
        };
        let located = locate(step, was, &menus::listed(&entries), rules)?;
        let path = located.arguments.first().cloned();
        let operation = Operation::Menu(Menu { path, ..menu });
        Ok(Sent {
            delivery: self.send(step, operation).await?,
            before,
            located: Some(located),
        })
    }

    async fn look(&self, step: &Step, all: bool) -> Result<Snapshot> {
        let (app, window) = place(&step.operation);
        self.client
            .snapshot(See {
                all,
                app,
                window,
                ..See::default()
            })
            .await
    }
}
