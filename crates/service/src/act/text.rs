//! The operations that find a text in a document or field: `select` and `replace`.

use deskhand_desktop::{
    Error, Operation, Reply, Result,
    operation::{self, Selecting, TextQuery},
};
use deskhand_tree::{
    Node, Selector,
    diff::{Change, ChangeKind},
    outline::title,
};

use super::{
    Pipeline,
    operations::locate,
    pipeline::Sent,
    settle::{Expect, TextReport},
};
use crate::{
    model::{
        step::Step,
        target::TargetSpec,
        text_job::{TextAction, TextJob},
    },
    observe::LocationQuery,
};

pub async fn select_text(
    pipeline: &mut Pipeline<'_>,
    operation: &Operation,
    select: &operation::Select,
) -> Result<Reply> {
    let Selecting::Text {
        field,
        query,
        caret,
    } = select.selecting()?
    else {
        return Err(Error::invalid("select needs a text"));
    };
    let job = TextJob {
        query,
        action: TextAction::Select(caret),
        is_aimed: field.is_some(),
    };
    let place = LocationQuery::new(&select.app, &select.window);
    run(pipeline, operation, job, field, place).await
}

pub async fn replace(
    pipeline: &mut Pipeline<'_>,
    operation: &Operation,
    replace: &operation::Replace,
) -> Result<Reply> {
    let (field, (text, new), all) = (replace.field()?, replace.texts()?, replace.all);
    let job = TextJob {
        query: TextQuery {
            text,
            ..TextQuery::default()
        },
        action: TextAction::Replace { new, all },
        is_aimed: field.is_some(),
    };
    let place = LocationQuery::new(&replace.app, &replace.window);
    run(pipeline, operation, job, field, place).await
}

async fn run(
    pipeline: &mut Pipeline<'_>,
    operation: &Operation,
    job: TextJob,
    field: Option<Selector>,
    place: LocationQuery<'_>,
) -> Result<Reply> {
    let (_, verb) = job.verbs();
    let (step, specs) = (
        Step::Text(job),
        [field.map_or(TargetSpec::Focus, TargetSpec::Element)],
    );
    let location = locate(&pipeline.actor, &step, &specs, place).await?;
    let mut sent = pipeline.run(&step, &specs, &location).await?;
    let Expect::Text(mut report) = sent.expect.clone() else {
        return pipeline.report(operation, &step, sent);
    };
    shorten(&mut sent, &mut report);
    let mut reply = pipeline.report(operation, &step, sent)?;
    if let Reply::Acted(acted) = &mut reply {
        acted.summary = format!("{verb} {}", title(&report.place));
        acted.notes.extend(report.notes);
    }
    Ok(reply)
}

/// Leaves out of a reply what it would say twice, and the paragraphs that were only scrolled in or out.
fn shorten(sent: &mut Sent, report: &mut TextReport) {
    let settled = &mut sent.settled;
    let trees = [Some(&sent.whole), settled.after.as_ref()];
    let is_place = |node: &&Node| node.handle == report.place.handle;
    let places = (trees.into_iter().flatten()).filter_map(|view| view.root.walk().find(is_place));
    let parts = Vec::from_iter(places.flat_map(Node::walk));
    let is_within = |change: &Change| parts.iter().any(|it| it.handle == change.element.handle);
    let has_scrolled =
        (settled.changes.iter()).any(|it| it.kind == ChangeKind::Added && is_within(it));
    for changes in [&mut settled.changes, &mut settled.meanwhile] {
        changes.retain(|change| change.kind == ChangeKind::Focused || !is_within(change));
    }
    let selection = parts.iter().find(|it| it.selection.is_some());
    let moved = (settled.changes.iter()).find(|change| change.kind == ChangeKind::Focused);
    if report.is_edited {
        settled.changed = true;
    } else {
        // A page that cannot be edited has a selection that no view shows.
        settled.changed |= moved.is_some() || selection.is_none();
        if moved.is_some_and(|it| {
            it.element
                .selection
                .as_ref()
                .is_some_and(|it| !it.is_caret())
        }) {
            // The first note says what is selected.
            report.notes.drain(..report.notes.len().min(1));
        }
    }
    if has_scrolled {
        report.notes.push("it has scrolled".into());
    }
}
