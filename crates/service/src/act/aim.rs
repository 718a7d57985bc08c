//! Finds a step's targets, brings up one that is out of view, and checks that they can take the step.
//!
//! `overlay` refuses a target that something lies over, with the help of `points` and `cover`, which
//! the pointer uses too. `landing` checks afterwards that a click reached its target.

use std::{sync::Arc, time::Duration};

use deskhand_desktop::{Code, Error, Result};
use deskhand_tree::{Rect, Role, States, outline::mention};

use super::{
    ENABLE_TIME,
    permit::Permit,
    routes::{self, panels},
};
use crate::{
    model::{
        focus::is_in_page,
        location::Location,
        sheet::is_in_sheet,
        step::{Needs, Step},
        target::{Target, TargetSpec, modal_over},
        view::{ALONE, View},
    },
    observe::{Events, Observer, Wait},
};

pub(super) mod cover;
mod landing;
mod list_edges;
mod overlay;
pub(super) mod points;

pub(super) use landing::check_landing;
pub(super) use overlay::scroll_from_edge;

/// How long a target may take to come to rest, or a cover to fade. Chromium reports a move up to
/// half a second late.
const MOVE_TIME: Duration = Duration::from_secs(1);
/// A target that has not moved for this many looks, which span a few frames, has come to rest.
const RESTING_LOOKS: usize = 2;
/// How often the wheel is turned to bring a target out from under something.
const MAX_TURNS: usize = 4;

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
        // Scrolling to a drag's end would change what a point as its source means.
        let count = match self.specs {
            [TargetSpec::Point(_), ..] => 1,
            specs => specs.len(),
        };
        let found = self.find_showing(view.clone(), count).await;
        let found = found.map_err(|error| match (error.code, view.front()) {
            (Code::NotFound | Code::Stale, Some(front)) => overlay::blame_modal(error, front),
            _ => error,
        })?;
        match self.step.needs(self.specs).reachable && !matches!(self.step, Step::Menu { .. }) {
            true => self.uncover(found).await,
            false => Ok(found),
        }
    }

    /// Scrolls the targets out from under whatever is over them, or gives that a moment to go.
    async fn uncover(&self, mut found: Found) -> Result<Found> {
        let (observer, location) = (self.permit.observer, found.0.location.clone());
        let find_again = || async {
            self.find_showing(observer.view_again(&location).await?, 1)
                .await
        };
        for turns in 0.. {
            let Some((target, cover)) = self.first_covered(&found.1).await else {
                return Ok(found);
            };
            if turns == MAX_TURNS || !overlay::scroll_clear(self.permit, &target, &cover).await? {
                // A header is no reason to refuse a call, and the pointer does its own check.
                if cover.is_header(&target) {
                    return Ok(found);
                }
                break;
            }
            found = find_again().await?;
        }
        let look = || async {
            let found = find_again().await?;
            Ok(match self.first_covered(&found.1).await {
                Some((target, cover)) => Err(cover.refusal(&target)),
                None => Ok(found),
            })
        };
        let limit = self.target_time.max(MOVE_TIME);
        let wait = Wait::on(observer, self.events.clone(), limit).waiting_for("the way to clear");
        wait.pause().await?;
        wait.until(look, Result::is_ok).await?
    }

    async fn first_covered(&self, targets: &[Target]) -> Option<(Target, cover::Cover)> {
        for target in targets {
            if let Some(cover) = overlay::in_the_way(self.permit.observer, self.step, target).await
            {
                return Some((target.clone(), cover));
            }
        }
        None
    }

    /// Finds the targets, and scrolls to the first `count` of them.
    async fn find_showing(&self, view: Arc<View>, count: usize) -> Result<Found> {
        let (observer, location) = (self.permit.observer, &view.location);
        let mut found = self.resolve(view.clone(), None).await;
        if let (Step::Reveal | Step::Select(_), [TargetSpec::Element(selector)]) =
            (self.step, self.specs)
            && matches!(&found, Err(error) if error.code == Code::NotFound)
            && routes::seek(self.permit, &view, selector).await?
        {
            // The step is told against the view from before that scrolling.
            let now = observer.view_again(location).await?;
            found = (self.resolve(now, None).await).map(|(_, targets)| (view.clone(), targets));
        }
        let is_in_dialog = view.front().is_some_and(|it| it.role == Role::Dialog);
        // A page's control may be still to come, while a dialog has all of its own.
        if is_in_dialog {
            found = self.search_panels(found, location).await;
        }
        found = self.await_targets(found, location, None).await;
        if !is_in_dialog {
            found = self.search_panels(found, location).await;
        }
        let mut found = found?;
        // These do their own scrolling, when they are sent.
        let selects_cells = matches!(self.step, Step::Select(_)) && found.1.iter().all(is_in_sheet);
        if matches!(self.step, Step::Reveal) || selects_cells {
            return Ok(found);
        }
        // A drag's source comes last, since it must show first.
        for index in (0..count).rev() {
            let Some(hidden) = found.1.get(index).filter(|it| is_out_of_reach(it)) else {
                continue;
            };
            let mut hidden = hidden.clone();
            if self.may_open_panels() && panels::bring_up(self.permit, &hidden).await? {
                let again = self
                    .resolve(observer.view_again(location).await?, None)
                    .await;
                found = self.await_targets(again, location, None).await?;
                match found.1.get(index).filter(|it| is_out_of_reach(it)) {
                    Some(scrolled_away) => hidden = scrolled_away.clone(),
                    None => continue,
                }
            }
            match routes::reveal(self.permit, &hidden).await {
                Err(error) if error.code != Code::NotFound => return Err(error),
                _ => {}
            }
            let again = observer.view_again(location).await?;
            let again = self.resolve(again, Some(index)).await;
            found = self.await_targets(again, location, Some(index)).await?;
        }
        Ok(found)
    }

    fn may_open_panels(&self) -> bool {
        matches!(
            self.step,
            Step::Set { .. } | Step::Click(_) | Step::Type { .. }
        )
    }

    /// Looks behind tabs and expanders for a control with a value, if it was missing at the `first` try.
    async fn search_panels(&self, first: Result<Found>, location: &Location) -> Result<Found> {
        let ([TargetSpec::Element(selector)], Err(error)) = (self.specs, &first) else {
            return first;
        };
        let role = selector.steps.last().and_then(|step| step.role);
        let has_value = matches!(self.step, Step::Set { .. })
            || role.is_some_and(|it| it.is_checkable() || it.is_text_field());
        if error.code != Code::NotFound || !has_value || !self.may_open_panels() {
            return first;
        }
        let observer = self.permit.observer;
        match panels::search(self.permit, &observer.view_again(location).await?, selector).await? {
            true => {
                self.resolve(observer.view_again(location).await?, None)
                    .await
            }
            false => first,
        }
    }

    /// Gives a target that was missing or disabled at the `first` try a moment to come.
    async fn await_targets(
        &self,
        first: Result<Found>,
        location: &Location,
        must_show: Option<usize>,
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

    /// `must_show` is the index of a target that has been scrolled to.
    async fn resolve(&self, view: Arc<View>, must_show: Option<usize>) -> Result<Found> {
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
        for (index, target) in targets.iter().enumerate() {
            if let Some(TargetSpec::Element(selector)) = self.specs.get(index)
                && let Some(reference) = selector.anchor()
                && must_show.is_none()
                && !matches!(self.step, Step::Scroll { .. } | Step::Reveal)
            {
                observer.check_meaning(&target.view, reference).await?;
            }
            check(target, self.step.needs(self.specs))?;
            if must_show == Some(index) && is_out_of_reach(target) {
                return Err(routes::not_showing(target.node()));
            }
        }
        Ok((view, targets))
    }
}

/// Waits for a target to leave its place and come to rest, and returns where it then is. `None` if
/// it no longer shows.
pub(super) async fn await_rest(observer: &Observer<'_>, target: &Target) -> Result<Option<Rect>> {
    let (start, mut resting) = (target.node().bounds, 0);
    let mut last = start;
    let has_arrived = |now: &Option<Rect>| {
        resting = if *now == last { resting + 1 } else { 0 };
        last = *now;
        *now != start && resting >= RESTING_LOOKS
    };
    (Wait::polling(observer, MOVE_TIME))
        .until(|| place_now(observer, target), has_arrived)
        .await
}

/// Reads where a target is. `None` if it no longer shows.
pub(super) async fn place_now(observer: &Observer<'_>, target: &Target) -> Result<Option<Rect>> {
    let now = observer.probe(&target.view.location, &target.node().handle, ALONE);
    let now = now.await?;
    Ok(now.bounds.filter(|_| !now.is(States::HIDDEN)))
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

/// Whether it is a toolkit's tab that does not show although its bar does.
pub(super) fn is_tab_past_end(target: &Target) -> bool {
    let is_past_end = match target.lineage()[..] {
        [.., bar, tab] => {
            tab.role == Role::Tab && tab.is(States::HIDDEN) && !bar.is(States::HIDDEN)
        }
        _ => false,
    };
    is_past_end && !is_in_page(target)
}

/// Whether it must be scrolled to. The items of closed menus and drop-downs can be chosen where they
/// are, and so can a tab for which its bar has no room.
fn is_out_of_reach(target: &Target) -> bool {
    let node = target.node();
    let in_drop_down = target
        .lineage()
        .iter()
        .any(|above| above.role == Role::ComboBox && !above.is(States::HIDDEN));
    node.is(States::HIDDEN)
        && !node.role.is_menu_item()
        && !in_drop_down
        && !is_tab_past_end(target)
}
