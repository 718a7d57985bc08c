//! Finds a step's targets, scrolls to one that is out of view, and checks that they can take the step.

use std::{sync::Arc, time::Duration};

use deskhand_desktop::{Code, Error, Result};
use deskhand_tree::{Role, States, outline::mention};

use super::{permit::Permit, routes};
use crate::{
    model::{
        location::Location,
        step::{Needs, Step},
        target::{Target, TargetSpec, modal_over},
        view::View,
    },
    observe::{Events, Wait},
};

/// Forms enable their button a moment after the last field was filled.
const ENABLE_TIME: Duration = Duration::from_millis(400);

/// The targets, and the view that they were found in.
type Found = (Arc<View>, Vec<Target>);

pub(super) struct Aiming<'a> {
    pub permit: &'a Permit<'a>,
    pub step: &'a Step,
    pub specs: &'a [TargetSpec],
    pub events: &'a Events,
    /// How long a target may take to appear.
    pub target_time: Duration,
}

impl Aiming<'_> {
    pub async fn find(&self, view: Arc<View>) -> Result<Found> {
        let (observer, location) = (self.permit.observer, &view.location);
        let mut found = self.resolve(view.clone(), false).await;
        if let (Step::Reveal, [TargetSpec::Element(selector)]) = (self.step, self.specs)
            && matches!(&found, Err(error) if error.code == Code::NotFound)
            && routes::seek(self.permit, &view, selector).await?
        {
            found = self
                .resolve(observer.view_again(location).await?, false)
                .await;
        }
        let (view, targets) = self.await_targets(found, location, false).await?;
        // Revealing does its own scrolling, when it is sent.
        let hidden = targets.iter().find(|target| is_out_of_reach(target));
        let Some(hidden) = hidden.filter(|_| !matches!(self.step, Step::Reveal)) else {
            return Ok((view, targets));
        };
        match routes::reveal(self.permit, hidden).await {
            Err(error) if error.code != Code::NotFound => Err(error),
            _ => {
                let found = self
                    .resolve(observer.view_again(location).await?, true)
                    .await;
                self.await_targets(found, location, true).await
            }
        }
    }

    /// Gives a target that was missing or disabled at the `first` try a moment to come.
    async fn await_targets(
        &self,
        first: Result<Found>,
        location: &Location,
        must_show: bool,
    ) -> Result<Found> {
        let observer = self.permit.observer;
        let (limit, subject) = match first {
            Err(error) if error.code == Code::NotFound && !self.target_time.is_zero() => {
                (self.target_time, "the target to show")
            }
            Err(error) if error.code == Code::Disabled => (
                self.target_time.max(ENABLE_TIME),
                "the target to become usable",
            ),
            other => return other,
        };
        let look = || async {
            Ok(self
                .resolve(observer.view_again(location).await?, must_show)
                .await)
        };
        let is_final = |found: &Result<Found>| !matches!(found, Err(error) if matches!(error.code, Code::NotFound | Code::Disabled));
        let wait = Wait::on(observer, self.events.clone(), limit).waiting_for(subject);
        wait.pause().await?;
        wait.until(look, is_final).await?
    }

    async fn resolve(&self, view: Arc<View>, must_show: bool) -> Result<Found> {
        let observer = self.permit.observer;
        let mut targets = Vec::new();
        for spec in self.specs {
            targets.extend(match spec {
                TargetSpec::Element(selector) => Some(observer.resolve(&view, selector).await?),
                TargetSpec::Point(point) => Some(observer.resolve_point(&view, *point).await),
                TargetSpec::Focus => Target::focus(&view),
                TargetSpec::Found(target) => Some(target.clone()),
            });
        }
        for target in &targets {
            check(target, self.step.needs(self.specs))?;
            if must_show && is_out_of_reach(target) {
                return Err(routes::not_showing(target.node()));
            }
        }
        Ok((view, targets))
    }
}

/// Refuses a target that cannot take the step. Apps report success for pressing what is disabled.
fn check(target: &Target, needs: Needs) -> Result<()> {
    let node = target.node();
    let refuse = |why: String| {
        Err(Error::new(
            Code::Disabled,
            format!("{} {why}. Nothing was sent", mention(node)),
        ))
    };
    let lineage = target.lineage();
    let control = lineage
        .iter()
        .rfind(|node| node.role.is_control())
        .unwrap_or(&node);
    if needs.reachable
        && let Some(dialog) = modal_over(&target.view.root, &target.path)
    {
        refuse(format!(
            "is behind {}, which must be answered first",
            mention(dialog)
        ))
    } else if needs.enabled && (node.is(States::DISABLED) || control.is(States::DISABLED)) {
        refuse("is disabled; the app may want something else done first".into())
    } else if needs.writable && node.is(States::READONLY) {
        refuse("is read-only".into())
    } else {
        Ok(())
    }
}

/// Whether it must be scrolled to. The items of closed menus and drop-downs can be chosen where they are.
fn is_out_of_reach(target: &Target) -> bool {
    let node = target.node();
    let in_drop_down = target
        .lineage()
        .iter()
        .any(|above| above.role == Role::ComboBox && !above.is(States::HIDDEN));
    node.is(States::HIDDEN) && !node.role.is_menu_item() && !in_drop_down
}
