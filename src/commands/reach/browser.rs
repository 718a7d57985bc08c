//! Pages' DOM in the user's own Chrome, through Playwright's MCP server.

use std::path::{Path, PathBuf};

use deskhand_agent::protocol::Notice;
use deskhand_agent::reach::{BROWSER, PLAYWRIGHT};
use deskhand_agent::server::Probe;
use deskhand_agent::settings::BrowserSettings;
use serde_json::json;
use tokio::process::Command;

use super::not_working;
use super::setup::{ask_line, remove, save_setting, write_secret};
use crate::agent::{self, unusable};
use crate::output::Output;
use crate::screen::Screen;

const TOKEN_VARIABLE: &str = "PLAYWRIGHT_MCP_EXTENSION_TOKEN";

const EXTENSION_STEPS: &str = "\
deskhand will reach your own Chrome through Playwright's extension.
  1. Add \"Playwright Extension\", by Microsoft, from the Chrome Web Store.
  2. Click its icon. It shows a token, which spares you approving every connection.";

#[derive(clap::Args)]
pub struct Arguments {
    /// Use Chrome's debugging endpoint, as a port or an address, and not Playwright's extension
    #[arg(long, value_name = "URL", value_parser = endpoint)]
    endpoint: Option<String>,
    /// Take this reach away again
    #[arg(long, conflicts_with = "endpoint")]
    remove: bool,
}

pub async fn setup(arguments: Arguments, output: Output) -> Result<(), Notice> {
    if arguments.remove {
        return remove(BROWSER, output);
    }
    let mut env = agent::settings()?.browser.unwrap_or_default().env;
    super::install(&PLAYWRIGHT).await?;
    let endpoint = arguments.endpoint;
    let token = endpoint.is_none().then(ask_token).flatten();
    // It takes the place of the saved token only once it has worked.
    if let Some(token) = &token {
        env.entry(TOKEN_VARIABLE.into()).or_insert(token.clone());
    }
    let settings = BrowserSettings { endpoint, env };
    let found = check(&settings).await?;
    if let Some(token) = token {
        write_secret(&token_file()?, &token)?;
    }
    save_setting(BROWSER, "endpoint", settings.endpoint.as_deref())?;
    let text = format!("The browser is set up: {found}.");
    output.print(text, || json!({"reach": BROWSER, "detail": found}));
    Ok(())
}

fn ask_token() -> Option<String> {
    let mut screen = Screen::default();
    screen.note(EXTENSION_STEPS);
    let token = (std::env::var(TOKEN_VARIABLE).ok())
        .filter(|token| !token.trim().is_empty())
        .or_else(|| ask_line("Paste the token, or just press Enter:"));
    screen.note("Connecting. If Chrome asks, allow it.");
    // The extension shows it as an assignment.
    let assignment = format!("{TOKEN_VARIABLE}=");
    Some(token?.trim().trim_start_matches(&assignment).into())
}

pub(super) async fn check(settings: &BrowserSettings) -> Result<String, Notice> {
    let scratch = tempfile::tempdir().map_err(unusable)?;
    let mut command = command(settings, scratch.path()).await?;
    let tabs = Probe::call_once(&mut command, "browser_tabs", json!({"action": "list"})).await;
    let remedy = match settings.endpoint {
        Some(_) => {
            "Start Chrome with --remote-debugging-port=PORT and a --user-data-dir, then run `deskhand setup browser --endpoint PORT`."
        }
        None => "Open Chrome, add Playwright's extension, and run `deskhand setup browser` again.",
    };
    tabs.map_err(|why| not_working(BROWSER, &why, remedy))?;
    let route = settings.endpoint.as_deref().unwrap_or("the extension");
    Ok(format!("Chrome answers through {route}"))
}

pub(super) async fn command(settings: &BrowserSettings, scratch: &Path) -> Result<Command, Notice> {
    let mut command = super::installed(&PLAYWRIGHT, BROWSER).await?;
    // Its files stay in the scratch folder, and pages get no say in which tools there are.
    command.current_dir(scratch);
    command.args(["--ignore-roots", "--no-webmcp", "--codegen", "none"]);
    let script = std::path::absolute(scratch.join("mask_passwords.cjs")).map_err(unusable)?;
    std::fs::write(&script, include_str!("mask_passwords.cjs")).map_err(unusable)?;
    command.arg("--init-page").arg(script);
    // The option would replace a script of the user's.
    command.args(settings.env.get("PLAYWRIGHT_MCP_INIT_PAGE"));
    match &settings.endpoint {
        // An endpoint's address can hold a token.
        Some(endpoint) => command.env("PLAYWRIGHT_MCP_CDP_ENDPOINT", endpoint),
        None => command.arg("--extension"),
    };
    if let Ok(token) = std::fs::read_to_string(token_file()?) {
        command.env(TOKEN_VARIABLE, token);
    }
    command.envs(&settings.env);
    Ok(command)
}

fn token_file() -> Result<PathBuf, Notice> {
    Ok(super::private_folder(BROWSER)?.join("token"))
}

fn endpoint(text: &str) -> Result<String, String> {
    let is_port = |text: &str| text.parse::<u16>().is_ok();
    match (text.split_once("://"), text.rsplit_once(':')) {
        (Some(("http" | "https" | "ws" | "wss", _)), _) => Ok(text.into()),
        (None, Some((_, port))) if is_port(port) => Ok(format!("http://{text}")),
        _ if is_port(text) => Ok(format!("http://127.0.0.1:{text}")),
        _ => Err("give a port such as 9222, or an address such as http://127.0.0.1:9222".into()),
    }
}
