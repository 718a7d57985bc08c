//! `deskhand secret`

use std::{
    io::{self, BufRead, IsTerminal, Read},
    process::ExitCode,
};

use deskhand_desktop::Result;
use deskhand_service::secrets;
use serde_json::json;

use super::block_on;
use crate::output::Output;

const MAX_SECRET_BYTES: u64 = 1 << 16;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Store a password, asked for unseen or read from standard input
    Set {
        name: String,
        /// The only app that it may be filled into, by its whole name or id
        #[arg(long, required_unless_present = "site")]
        app: Option<String>,
        /// A site that it may be filled into, such as login.example.com. May be repeated
        #[arg(long)]
        site: Vec<String>,
    },
    /// Let a stored password be filled into one more site
    Allow {
        name: String,
        #[arg(long)]
        site: String,
    },
    /// Remove a stored password
    Remove { name: String },
}

pub fn run(command: Command, output: Output) -> Result<ExitCode> {
    match command {
        Command::Set { name, app, site } => {
            let sites = site.iter().map(|site| secrets::typed_site(site));
            let sites = sites.collect::<Result<Vec<_>>>()?;
            let (value, owner) = (
                read_unseen("Password: ")?,
                app.as_deref().unwrap_or_default(),
            );
            block_on(secrets::store_for_sites(&name, owner, &sites, &value))?;
            let places = Vec::from_iter(app.iter().chain(&sites).cloned());
            output.print(
                format!("Stored {name} for {}.", places.join(", ")),
                || json!({ "name": name, "app": app, "sites": sites }),
            );
        }
        Command::Allow { name, site } => {
            let site = block_on(secrets::allow(&name, &site))?;
            output.print(
                format!("Allowed {name} on {site}."),
                || json!({ "name": name, "site": site }),
            );
        }
        Command::Remove { name } => {
            block_on(secrets::remove(&name))?;
            output.print(format!("Removed {name}."), || json!({ "name": name }));
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// One line, from the terminal without echo or from a pipe. A secret is never an argument, since
/// other users can list those.
fn read_unseen(prompt: &str) -> io::Result<String> {
    if io::stdin().is_terminal() {
        let terminal = console::Term::stderr();
        terminal.write_str(prompt)?;
        return terminal.read_secure_line();
    }
    let line = io::stdin()
        .lock()
        .take(MAX_SECRET_BYTES)
        .lines()
        .next()
        .transpose()?;
    Ok(line
        .unwrap_or_default()
        .trim_start_matches('\u{feff}')
        .to_owned())
}
