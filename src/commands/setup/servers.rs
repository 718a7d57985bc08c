//! `deskhand setup browser`, `google` and `download`

use std::path::PathBuf;
use std::process::ExitCode;

use deskhand_agent::error::bad_settings;
use deskhand_agent::servers::{BROWSER, GOOGLE, browser, google, setup};
use deskhand_chat::Notice;
use deskhand_setup::settings::Settings;
use deskhand_terminal::Console;
use serde_json::{Value, json};

use crate::commands::block_on_agent;
use crate::output::Output;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Give the agent the DOM of pages in your own Chrome
    Browser {
        /// Use Chrome's debugging endpoint, as a port or an address, and not Playwright's extension
        #[arg(long, value_name = "URL", value_parser = browser::parse_endpoint)]
        endpoint: Option<String>,
        /// Take this MCP server away again
        #[arg(long, conflicts_with = "endpoint")]
        remove: bool,
    },
    /// Give the agent your Google Docs, Sheets and Calendar
    Google {
        /// The JSON file of your OAuth client, as Google's console downloads it
        #[arg(long, value_name = "FILE")]
        client: Option<PathBuf>,
        /// Your Google account
        #[arg(long, value_name = "ADDRESS")]
        email: Option<String>,
        /// Take this MCP server away again, and forget the client and the sign-in
        #[arg(long, conflicts_with_all = ["client", "email"])]
        remove: bool,
    },
    /// Install an agent's adapter or an MCP server now, rather than on first use
    Download {
        #[arg(required = true, value_parser = ["claude", "codex", BROWSER, GOOGLE])]
        names: Vec<String>,
    },
}

pub fn run(command: Command, output: Output) -> deskhand_desktop::Result<ExitCode> {
    let (text, json) = block_on_agent(set_up(command))?;
    output.print(text, || json);
    Ok(ExitCode::SUCCESS)
}

/// Returns the result as text and as JSON.
async fn set_up(command: Command) -> Result<(String, Value), Notice> {
    let (console, settings) = (Console::default(), || {
        Settings::load().map_err(bad_settings)
    });
    Ok(match command {
        Command::Browser { remove: true, .. } => remove(BROWSER)?,
        Command::Google { remove: true, .. } => remove(GOOGLE)?,
        Command::Browser { endpoint, .. } => {
            let found = browser::set_up(settings()?.browser, endpoint, &console).await?;
            let text = format!("The browser is set up: {found}.");
            (text, json!({"reach": BROWSER, "detail": found}))
        }
        Command::Google { client, email, .. } => {
            let email = google::set_up(settings()?.google, client, email, &console).await?;
            let text = format!("Google Workspace is set up for {email}.");
            (text, json!({"reach": GOOGLE, "email": email}))
        }
        Command::Download { names } => {
            let mut installed = Vec::new();
            for package in names.iter().filter_map(|name| setup::package(name)) {
                setup::install(package, &console).await?;
                installed.push(format!("{} {}", package.name, package.version));
            }
            let text = format!("Installed: {}.", installed.join(", "));
            (text, json!({"installed": installed}))
        }
    })
}

fn remove(name: &str) -> Result<(String, Value), Notice> {
    let setup::Removed { settings, secrets } = setup::remove(name)?;
    let text = match (settings, secrets) {
        (true, true) => format!("Removed the {name} MCP server and its secrets."),
        (true, false) => format!("Removed the {name} MCP server."),
        (false, true) => format!("The {name} MCP server was not set up. Removed its secrets."),
        (false, false) => format!("The {name} MCP server is not set up."),
    };
    Ok((text, json!({"reach": name, "changed": settings || secrets})))
}
