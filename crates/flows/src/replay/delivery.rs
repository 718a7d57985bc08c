//! Finds a step's targets in the live app, and sends the step once.

use std::time::Duration;

use deskhand_desktop::{
    Code, Error, Operation, Outcome, Reply, Result,
    operation::{Menu, See, Window, WindowAction},
    recording::{conceal_in, menus},
};
use deskhand_heal::Signal;
use deskhand_tree::{
    Node, Omission, Snapshot, States,
    outline::title,
    subject::{Subject, Subjects, subject},
};

use super::{Prepared, Replay, StepError, retry::is_transient};
use crate::{
    Match, Step,
    arguments::{app_and_window, set_targets, targets},
    behavior::{has_target, needs_element},
    locate::{Located, RecordedTree, Refusal, Rules, locate, locate_by_selector, other_record},
    placeholders,
    plan::Stake,
};

/// An app that is still drawing can look redesigned, so a heal must give the same target again
/// after this delay.
const HEAL_RECHECK_DELAY: Duration = Duration::from_millis(150);

/// What came of sending a step.
pub(super) struct Sent {
    pub delivery: Delivery,
    /// The app's tree before the step, if the checks need it.
    pub before: Option<Node>,
    /// All that the app said before the step, if that must bring something up or take it away.
    pub earlier: Option<Node>,
    pub located: Option<Located>,
}

pub(super) enum Delivery {
    Replied(Box<Reply>),
    /// The app was too busy to answer, so only the step's effect can show that it arrived.
    Unconfirmed,
    /// Nothing was sent, because the check box already had the wanted state.
    Skipped,
}

impl Replay<'_> {
    /// Makes one attempt to send a step.
    pub(super) async fn deliver(
        &self,
        prepared: &Prepared,
        seek_hidden: bool,
    ) -> std::result::Result<Sent, StepError> {
        if let Some(row) = self.row {
            row.progress.may_go_on()?;
        }
        let step = self.as_text(prepared).await?;
        // The service raises a covered window for an action, and never for a step that only reads.
        if step.operation.only_looks() && has_target(&step.operation) {
            let _ = self.look(&step, false).await;
        }
        let earlier = self.look_before(&step).await;
        let sent = self.attempt(prepared, &step, seek_hidden).await?;
        Ok(Sent { earlier, ..sent })
    }

    /// Locates the targets, if the step has a context, and sends it. A menu path is first tried as
    /// it is written.
    async fn attempt(
        &self,
        prepared: &Prepared,
        step: &Step,
        seek_hidden: bool,
    ) -> std::result::Result<Sent, StepError> {
        let (was, rules) = (prepared.was.as_ref(), prepared.rules);
        let mut operation = step.operation.clone();
        let is_menu = matches!(operation, Operation::Menu(_));
        let none = RecordedTree::default();
        let is_checked = was.is_some() || step.checks.site.is_some();
        let found = match is_checked && !is_menu {
            true => {
                self.find(step, was.unwrap_or(&none), rules, seek_hidden)
                    .await?
            }
            false => None,
        };
        let Some((mut live, mut located)) = found else {
            let needs_before = step.checks.expect_change
                || step.checks.expects_text()
                || prepared.needs_acceptance();
            let before = match needs_before && !matches!(operation, Operation::Open(_)) {
                true => self
                    .look(step, false)
                    .await
                    .ok()
                    .map(|snapshot| snapshot.root),
                false => None,
            };
            let was = was.filter(|_| is_menu);
            if let Some(was) = was {
                self.check_menu_subject(step, was).await?;
            }
            return match (
                self.send(prepared, operation).await,
                was.filter(|it| it.templates.is_none()),
            ) {
                (Err(error), Some(was)) if error.code == Code::NotFound && is_transient(&error) => {
                    self.heal_menu(prepared, was, before).await
                }
                (delivery, _) => Ok(Sent {
                    delivery: delivery?,
                    before,
                    earlier: None,
                    located: None,
                }),
            };
        };
        if !located.heals.is_empty() {
            tokio::time::sleep(HEAL_RECHECK_DELAY).await;
            let first = located.arguments;
            let again = self
                .find(step, was.unwrap_or(&none), rules, seek_hidden)
                .await?;
            (live, located) = (again.filter(|(_, located)| located.arguments == first))
                .ok_or_else(|| Error::new(Code::Stale, "the app keeps replacing the target"))?;
        }
        set_targets(&mut operation, located.arguments.clone());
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
            true => Delivery::Skipped,
            false => self.send(prepared, operation).await?,
        };
        Ok(Sent {
            delivery,
            before: Some(live.root),
            earlier: None,
            located: Some(located),
        })
    }

    async fn send(&self, prepared: &Prepared, operation: Operation) -> Result<Delivery> {
        let Some(row) = self.row.filter(|_| prepared.stake != Stake::None) else {
            return self.run(&prepared.step, operation).await;
        };
        row.progress.sending(prepared.at)?;
        let delivery = self.run(&prepared.step, operation).await;
        if (delivery.as_ref()).is_err_and(|error| error.outcome == Outcome::NotSent) {
            row.progress.not_sent()?;
        }
        delivery
    }

    async fn run(&self, step: &Step, mut operation: Operation) -> Result<Delivery> {
        match &mut operation {
            Operation::Menu(menu) => menu.whole = true,
            Operation::Read(read) => read.raw |= step.checks.save_as.is_some(),
            _ => {}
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

    /// Reads the app's tree, and locates the step's targets in it. `None` leaves that to the service.
    async fn find(
        &self,
        step: &Step,
        was: &RecordedTree,
        rules: Rules,
        seek_hidden: bool,
    ) -> std::result::Result<Option<(Snapshot, Located)>, StepError> {
        let has_tree = was.templates.is_none() && !was.paths.is_empty();
        let look = async |all| {
            let mut live = self.look(step, all).await?;
            conceal_in(&mut live.root, &self.secrets);
            let located = match has_tree {
                true => locate(step, was, &live.root, rules).map(Some),
                false => locate_by_selector(step, was, &live.root, rules),
            };
            Ok::<_, Error>((live, located))
        };
        let (mut live, located) = look(was.needs_hidden()).await?;
        let may_seek = !was.needs_hidden() && live.root.walk().any(Node::is_cut);
        let located = match located {
            Err(refusal)
                if seek_hidden && !was.needs_hidden() && needs_element(&step.operation) =>
            {
                // Accept a hidden element only if its name and parent are unchanged. That rules out
                // a similar control on another tab.
                let is_scrolled_away = |located: &Located| {
                    located.heals.iter().all(|heal| {
                        let evidence = heal.evidence;
                        evidence.name.is_none_or(|name| name == Signal::Same)
                            && evidence.parent != Some(Signal::Different)
                    })
                };
                let (whole, located) = look(true).await?;
                live = whole;
                // The whole tree may tell why, where what shows only lacks the target.
                let has_nearest =
                    |it: &Refusal| (it.candidate.as_ref()).is_some_and(|it| it.now.is_some());
                match located {
                    Err(fuller) if has_nearest(&fuller) && !has_nearest(&refusal) => {
                        return Err(fuller.into());
                    }
                    other => other
                        .ok()
                        .flatten()
                        .filter(is_scrolled_away)
                        .ok_or(refusal)?,
                }
            }
            Ok(Some(located)) => {
                if located.is_unsure && may_seek {
                    self.check_scrolled_away(step, was, &located).await?;
                }
                located
            }
            Ok(None) if may_seek => {
                let (whole, located) = look(true).await?;
                live = whole;
                let Some(located) = located? else {
                    return Ok(None);
                };
                located
            }
            Ok(None) => return Ok(None),
            Err(refusal) => return Err(refusal.into()),
        };
        let is_partial = live.omitted.iter().any(Omission::is_cut);
        let is_rewritten = |heal: &Match| {
            located
                .written
                .iter()
                .all(|it| *it != placeholders::escape(&heal.was))
        };
        if is_partial && located.heals.iter().any(is_rewritten) {
            return Err(Error::new(
                Code::NotFound,
                "the target has changed, and cannot be healed because only part of the app's tree could be read",
            )
            .into());
        }
        Ok(Some((live, located)))
    }

    /// Checks the targets' records again, with the text that is out of view.
    async fn check_scrolled_away(
        &self,
        step: &Step,
        was: &RecordedTree,
        located: &Located,
    ) -> Result<()> {
        let whole = self.look(step, true).await?.root;
        for (argument, sealed) in located.arguments.iter().zip(&was.subjects) {
            let path = whole.path_to(&|node| node.reference == argument.parse().ok());
            if let Some((path, node)) = path.as_ref().and_then(|path| Some((path, whole.at(path)?)))
                && let Some(why) =
                    other_record(step, was, sealed, &subject(&whole, path), node, false)
            {
                return Err(Error::new(
                    Code::NotFound,
                    format!("{} was found, but {why}", title(node)),
                ));
            }
        }
        Ok(())
    }

    /// Checks that a menu's command would act on the recorded selection or document.
    async fn check_menu_subject(&self, step: &Step, was: &RecordedTree) -> Result<()> {
        let depends = |it: &&Subject| !it.selection.is_empty() || step.checks.irreversible;
        let Some(sealed) = was.subjects.first().filter(depends) else {
            return Ok(());
        };
        let (live, path) = (
            self.look(step, false).await?.root,
            targets(&step.operation).concat(),
        );
        let name = path.rsplit('>').next().unwrap_or("");
        let window = live
            .children
            .iter()
            .position(|it| it.is(States::ACTIVE))
            .unwrap_or(0);
        let now = Subjects::new(&live).of_command(name, &[window]);
        match other_record(step, was, sealed, &now, &live, false) {
            Some(why) => Err(Error::new(
                Code::NotFound,
                format!("{path} was not chosen: {why}"),
            )),
            None => Ok(()),
        }
    }

    /// Lists the app's menus, finds the recorded item among them, and chooses it.
    async fn heal_menu(
        &self,
        prepared: &Prepared,
        was: &RecordedTree,
        before: Option<Node>,
    ) -> std::result::Result<Sent, StepError> {
        let (step, rules) = (&prepared.step, prepared.rules);
        let (app, window) = app_and_window(&step.operation);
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
            delivery: self.send(prepared, operation).await?,
            before,
            earlier: None,
            located: Some(located),
        })
    }

    /// Reads a step's app. A window whose text cannot be read while it is covered is raised first.
    pub(super) async fn look(&self, step: &Step, all: bool) -> Result<Snapshot> {
        let (app, window) = app_and_window(&step.operation);
        let see = See {
            all,
            app,
            window,
            ..See::default()
        };
        let snapshot = self.client.snapshot(see.clone()).await?;
        let mut omitted = snapshot.omitted.iter();
        let Some(Omission::Covered { pid, title, id }) =
            omitted.find(|it| matches!(it, Omission::Covered { .. }))
        else {
            return Ok(snapshot);
        };
        let raise = Window {
            action: WindowAction::Focus,
            to: None,
            app: Some(pid.to_string()),
            window: Some(id.map_or_else(|| title.clone(), |id| id.to_string())),
        };
        self.client.run(Operation::Window(raise)).await?;
        self.client.snapshot(see).await
    }
}
