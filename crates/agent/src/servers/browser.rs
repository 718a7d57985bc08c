//! Gives the agent the DOM of pages in the user's own Chrome, through Playwright's MCP server.

use std::path::{Path, PathBuf};

use deskhand_chat::Notice;
use serde_json::json;
use tokio::process::Command;

use super::probe::Probe;
use super::setup::{Console, install, save_setting, write_secret};
use super::{BROWSER, PLAYWRIGHT, not_working};
use crate::error::unusable;
use crate::settings::BrowserSettings;

const TOKEN_VARIABLE: &str = "PLAYWRIGHT_MCP_EXTENSION_TOKEN";

const EXTENSION_STEPS: &str = "\
deskhand will connect to your own Chrome through Playwright's extension.
  1. Add \"Playwright Extension\", by Microsoft, from the Chrome Web Store.
  2. Click its icon. It shows a token, which spares you approving every connection.";

/// Installs the server, tries the connection and saves the settings. Without an endpoint it connects
/// through the extension. Returns a clause that says how Chrome answered.
pub async fn set_up(
    before: Option<BrowserSettings>,
    endpoint: Option<String>,
    console: &dyn Console,
) -> Result<String, Notice> {
    let mut env = before.unwrap_or_default().env;
    install(&PLAYWRIGHT, console).await?;
    let token = endpoint.is_none().then(|| ask_token(console)).flatten();
    // A new token is tried before it replaces the saved one.
    if let Some(token) = &token {
        env.entry(TOKEN_VARIABLE.into()).or_insert(token.clone());
    }
    let settings = BrowserSettings { endpoint, env };
    let found = check(&settings).await?;
    if let Some(token) = token {
        write_secret(&token_file()?, &token)?;
    }
    save_setting(BROWSER, "endpoint", settings.endpoint.as_deref())?;
    Ok(found)
}

fn ask_token(console: &dyn Console) -> Option<String> {
    console.note(EXTENSION_STEPS);
    let token = (std::env::var(TOKEN_VARIABLE).ok())
        .filter(|token| !token.trim().is_empty())
        .or_else(|| console.ask("Paste the token, or just press Enter:"));
    console.note("Connecting. If Chrome asks, allow it.");
    // The extension shows it as an assignment.
    let assignment = format!("{TOKEN_VARIABLE}=");
    Some(token?.trim().trim_start_matches(&assignment).into())
}

pub(super) async fn check(settings: &BrowserSettings) -> Result<String, Notice> {
    let scratch = tempfile::tempdir().map_err(unusable)?;
    let command = command(settings, scratch.path()).await?;
    let tabs = Probe::call_once(command, "browser_tabs", json!({"action": "list"})).await;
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

/// Turns a port, or an address with or without a scheme, into the URL of a debugging endpoint.
pub fn parse_endpoint(text: &str) -> Result<String, String> {
    let is_port = |text: &str| text.parse::<u16>().is_ok();
    match (text.split_once("://"), text.rsplit_once(':')) {
        (Some(("http" | "https" | "ws" | "wss", _)), _) => Ok(text.into()),
        (None, Some((_, port))) if is_port(port) => Ok(format!("http://{text}")),
        _ if is_port(text) => Ok(format!("http://127.0.0.1:{text}")),
        _ => Err("give a port such as 9222, or an address such as http://127.0.0.1:9222".into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_endpoint_is_a_port_an_address_or_a_web_url() {
        for (given, url) in [
            ("9222", Some("http://127.0.0.1:9222")),
            ("localhost:9222", Some("http://localhost:9222")),
            ("ws://localhost/devtools", Some("ws://localhost/devtools")),
            ("file:///etc:80", None),
            ("99999", None),
        ] {
            assert_eq!(parse_endpoint(given).ok().as_deref(), url, "{given}");
        }
    }
}
