//! The operation `select`, on items and cells.

use std::sync::Arc;

use deskhand_desktop::{
    Code, Error, Operation, Outcome, Reply, Result,
    operation::{self, Selecting},
};
use deskhand_tree::{Node, Selector, States, outline::mention};

use super::{Pipeline, operations::locate, pipeline::Sent, settle::Expect};
use crate::{
    model::{
        items::{container_of, is_selected, item_of, other_selected},
        location::Location,
        sheet::is_in_sheet,
        step::{Selection, Step},
        target::{Target, TargetSpec},
    },
    observe::{LocationQuery, is_drawn},
};

/// The most items that are taken out of a selection one by one.
const MAX_REMOVED: usize = 50;

pub async fn select_items(
    pipeline: &mut Pipeline<'_>,
    operation: &Operation,
    select: &operation::Select,
) -> Result<Reply> {
    let Selecting::Items(selectors) = select.selecting()? else {
        return Err(Error::invalid("select takes targets, or a text"));
    };
    let query = LocationQuery::new(&select.app, &select.window);
    let specs = Vec::from_iter(selectors.iter().cloned().map(TargetSpec::Element));
    let step = Step::Select(Selection::Only);
    let location = locate(&pipeline.actor, &step, &specs, query).await?;
    let sent = async {
        match specs.len() > 1 && are_cells(pipeline, &selectors, &location).await? {
            true => pipeline.run(&step, &specs, &location).await,
            false => one_by_one(pipeline, &specs, &location).await,
        }
    };
    let sent = match sent.await {
        Err(mut error) if error.code == Code::NotFound => {
            let view = pipeline.actor.observer.view(&location).await;
            if view.is_ok_and(|it| it.root.walk().any(is_drawn)) {
                error.message += "\n(if the app has a list view, as in its menu View, switch to that and select again)";
            }
            return Err(error);
        }
        sent => sent?,
    };
    let is_from_pixels = sent.targets.iter().any(|it| it.node().is(States::OCR));
    let mut reply = pipeline.report(operation, &step, sent)?;
    if is_from_pixels {
        reply.add_notes(vec![
            "these were clicked; the app does not tell what is selected".into(),
        ]);
    }
    Ok(reply)
}

/// Whether the targets are a spreadsheet's cells. Any that can never be found fails here, before
/// the selection is touched.
async fn are_cells(
    pipeline: &Pipeline<'_>,
    selectors: &[Selector],
    location: &Location,
) -> Result<bool> {
    let observer = pipeline.actor.observer;
    let view = observer.view(location).await?;
    let may_come = !pipeline.target_time.is_zero() || view.root.walk().any(Node::is_virtual);
    let mut first: Option<Target> = None;
    for selector in selectors {
        let item = match observer.resolve(&view, selector).await {
            Err(error) if error.code == Code::NotFound && may_come => match selector.cell() {
                Some(_) => return Ok(true),
                None => continue,
            },
            found => item_of(&found?),
        };
        if is_in_sheet(&item) {
            return Ok(true);
        }
        let first = first.get_or_insert_with(|| item.clone());
        if container_of(first).node().handle != container_of(&item).node().handle {
            return Err(Error::invalid(format!(
                "{} and {} are not in the same list, so they cannot be selected together",
                mention(first.node()),
                mention(item.node())
            )));
        }
    }
    Ok(false)
}

/// Selects the first item, adds each of the others, and takes out whatever else has stayed selected.
/// Each click is a step, so that the policy judges it and a long list can be scrolled in between.
async fn one_by_one(
    pipeline: &mut Pipeline<'_>,
    specs: &[TargetSpec],
    location: &Location,
) -> Result<Sent> {
    let (first, rest) = specs.split_at(1);
    let mut all = pipeline
        .run(&Step::Select(Selection::Only), first, location)
        .await?;
    if all.targets.iter().any(is_in_sheet) {
        return Ok(all);
    }
    for spec in rest {
        let targets = follow(pipeline, &mut all, Selection::Add, spec.clone()).await?;
        all.targets.extend(targets);
        check_kept(&all)?;
    }
    for _ in 0..MAX_REMOVED {
        let wanted = as_they_are(&all);
        let container = wanted.last().map(container_of);
        let Some(other) = container.and_then(|it| other_selected(&it, &wanted).pop()) else {
            // A recording needs all targets in one tree.
            let tree = all
                .targets
                .first()
                .map_or(&all.before, |it| &it.view)
                .clone();
            for target in all
                .targets
                .iter_mut()
                .filter(|it| !Arc::ptr_eq(&it.view, &tree))
            {
                *target = target.found_in(&tree).unwrap_or_else(|| target.clone());
            }
            return Ok(all);
        };
        follow(
            pipeline,
            &mut all,
            Selection::Remove,
            TargetSpec::Found(other),
        )
        .await?;
    }
    let message =
        format!("more than {MAX_REMOVED} other items stay selected. Clear the selection first");
    Err(Error::failed(message).with_outcome(Outcome::Changed))
}

/// Runs a further step, adds what came of it to `all`, and returns its targets.
async fn follow(
    pipeline: &mut Pipeline<'_>,
    all: &mut Sent,
    how: Selection,
    spec: TargetSpec,
) -> Result<Vec<Target>> {
    let next = async {
        let location = pipeline
            .actor
            .observer
            .refresh(&all.before.location)
            .await?;
        pipeline.run(&Step::Select(how), &[spec], &location).await
    };
    let next = next.await.map_err(|error| Error {
        message: format!(
            "after selecting {} of the targets: {}",
            all.targets.len(),
            error.message
        ),
        ..error.with_outcome(Outcome::Changed)
    })?;
    all.settled.add(&all.whole, next.settled);
    all.settled.changed = true;
    all.subjects
        .extend(next.subjects.into_iter().filter(|_| how == Selection::Add));
    all.expect = Expect::Anything;
    Ok(next.targets)
}

/// The targets' items after the last step, as far as they show.
fn as_they_are(all: &Sent) -> Vec<Target> {
    let now = |target: &Target| item_of(target).found_in(all.settled.after.as_ref()?);
    let items = all.targets.iter().filter_map(now);
    items
        .filter(|it| !it.node().states.intersects(States::OCR | States::HIDDEN))
        .collect()
}

/// Fails if adding an item has cost an earlier one its place in the selection.
fn check_kept(all: &Sent) -> Result<()> {
    let (Some(lost), Some(last)) = (
        as_they_are(all).into_iter().find(|it| !is_selected(it)),
        all.targets.last(),
    ) else {
        return Ok(());
    };
    let message = format!(
        "{} takes only one item at a time: {} is selected now, and {} no longer is. Act on each in turn",
        mention(container_of(&lost).node()),
        mention(last.node()),
        mention(lost.node())
    );
    Err(Error::new(Code::Unsupported, message).with_outcome(Outcome::Changed))
}
