//! The operation `hover`.

use deskhand_desktop::{Operation, Reply, Result, operation::Hover};

use super::{Pipeline, operations::one_step};
use crate::{model::step::Step, observe::LocationQuery};

pub async fn hover(
    pipeline: &mut Pipeline<'_>,
    operation: &Operation,
    hover: &Hover,
) -> Result<Reply> {
    let query = LocationQuery::new(&hover.app, &hover.window);
    one_step(
        pipeline,
        operation,
        &Step::Hover,
        &[hover.aim()?.into()],
        query,
    )
    .await
}
