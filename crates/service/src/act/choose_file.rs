//! The operation `choose_file`.

use deskhand_desktop::{Code, Error, Operation, Reply, Result, operation};

use super::Pipeline;

pub async fn choose_file(
    _: &mut Pipeline<'_>,
    _: &Operation,
    _: &operation::ChooseFile,
) -> Result<Reply> {
    Err(Error::new(
        Code::Unsupported,
        "choose_file is not built yet",
    ))
}
