//! The operation `hover`.

use deskhand_desktop::{Code, Error, Operation, Reply, Result, operation};

use super::Pipeline;

pub async fn hover(_: &mut Pipeline<'_>, _: &Operation, _: &operation::Hover) -> Result<Reply> {
    Err(Error::new(Code::Unsupported, "hover is not built yet"))
}
