//! The operation `hover`.

use deskhand_desktop::{Operation, Reply, Result, operation::Hover};
use deskhand_tree::text::quote_start;

use super::{Pipeline, operations::locate};
use crate::{model::step::Step, observe::LocationQuery};

const TIP_CHARS: usize = 1000;

pub async fn hover(
    pipeline: &mut Pipeline<'_>,
    operation: &Operation,
    hover: &Hover,
) -> Result<Reply> {
    let (query, specs) = (
        LocationQuery::new(&hover.app, &hover.window),
        [hover.aim()?.into()],
    );
    let location = locate(&pipeline.actor, &Step::Hover, &specs, query).await?;
    let sent = pipeline.run(&Step::Hover, &specs, &location).await?;
    let note = match pipeline.actor.observer.tool_tip(&location).await {
        Some(tip) => Some(format!("tool tip: {}", quote_start(&tip, TIP_CHARS))),
        None => (!sent.settled.changed).then(|| "nothing appeared that the app reports".into()),
    };
    let mut reply = pipeline.report(operation, &Step::Hover, sent)?;
    reply.add_notes(Vec::from_iter(note));
    Ok(reply)
}
