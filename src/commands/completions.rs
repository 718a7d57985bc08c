//! `deskhand completions`

use std::{fs, path::PathBuf, process::ExitCode};

use clap_complete::Shell;
use deskhand_desktop::{Error, Result};
use serde_json::json;

use crate::output::Output;

#[derive(clap::Args)]
#[group(id = "what", required = true, multiple = false)]
pub struct Arguments {
    #[arg(ignore_case = true)]
    shell: Option<Shell>,
    /// Write the man pages into this folder instead
    #[arg(long, value_name = "FOLDER")]
    man_pages: Option<PathBuf>,
}

pub fn run(arguments: Arguments, mut command: clap::Command, output: Output) -> Result<ExitCode> {
    if let Some(shell) = arguments.shell {
        let mut script = Vec::new();
        clap_complete::generate(shell, &mut command, "deskhand", &mut script);
        let script = String::from_utf8_lossy(&script);
        output.print(script.trim_end(), || json!({ "script": script }));
    }
    if let Some(folder) = arguments.man_pages {
        let shown = folder.to_string_lossy();
        (fs::create_dir_all(&folder).and_then(|()| clap_mangen::generate_to(command, &folder)))
            .map_err(|error| Error::failed(format!("cannot write into {shown}: {error}")))?;
        output.print(
            format!("Wrote the man pages into {shown}."),
            || json!({ "folder": shown }),
        );
    }
    Ok(ExitCode::SUCCESS)
}
