//! The operation `select`, on items and cells.

use deskhand_desktop::{Code, Error, Operation, Reply, Result, operation};

use super::Pipeline;

pub async fn select_items(
    _: &mut Pipeline<'_>,
    _: &Operation,
    _: &operation::Select,
) -> Result<Reply> {
    Err(Error::new(
        Code::Unsupported,
        "select_items is not built yet",
    ))
}
