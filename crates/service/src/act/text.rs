//! The operations that find a text in a document or field: `select` and `replace`.

use deskhand_desktop::{Code, Error, Operation, Reply, Result, operation};

use super::Pipeline;

pub async fn select_text(
    _: &mut Pipeline<'_>,
    _: &Operation,
    _: &operation::Select,
) -> Result<Reply> {
    Err(Error::new(
        Code::Unsupported,
        "select_text is not built yet",
    ))
}

pub async fn replace(_: &mut Pipeline<'_>, _: &Operation, _: &operation::Replace) -> Result<Reply> {
    Err(Error::new(Code::Unsupported, "replace is not built yet"))
}
