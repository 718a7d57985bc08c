//! `deskhand heal`: what became of each element of one tree in another.

use std::{
    fmt,
    path::{Path, PathBuf},
    process::ExitCode,
};

use deskhand_desktop::{Code, Error, Result};
use deskhand_heal::{Caution, Comparison, Element, MAX_FILE_BYTES, TreeFile};
use deskhand_os::files;

use crate::output::Output;

#[derive(clap::Args)]
pub struct Arguments {
    /// A tree from `see --format json` or `--format uitree`, or a locator repository
    old: PathBuf,
    /// The tree to find its elements in
    new: PathBuf,
    /// balanced, or strict, which heals across no change of wording
    #[arg(long, default_value_t)]
    caution: Caution,
}

pub fn run(arguments: &Arguments, output: Output) -> Result<ExitCode> {
    let (old, new) = (read(&arguments.old)?, read_tree(&arguments.new)?);
    let comparison = Comparison::new(&old, &new, arguments.caution);
    output.print(&comparison, || comparison.to_json());
    Ok(ExitCode::SUCCESS)
}

fn read(file: &Path) -> Result<TreeFile> {
    let bytes = files::read(file, MAX_FILE_BYTES).map_err(|error| unreadable(file, error))?;
    TreeFile::parse(&bytes).map_err(|error| unreadable(file, error))
}

pub fn read_tree(file: &Path) -> Result<Element> {
    match read(file)? {
        TreeFile::Tree(tree) => Ok(tree),
        TreeFile::Locators(_) => Err(unreadable(
            file,
            "it is a locator repository, and a whole tree is needed here",
        )),
    }
}

fn unreadable(file: &Path, cause: impl fmt::Display) -> Error {
    Error::new(
        Code::InvalidFile,
        format!("cannot read {}: {cause}", file.display()),
    )
}
