//! Google Docs, Sheets and Calendar, through `workspace-mcp` and the user's own OAuth client.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use deskhand_chat::{Code, Notice};
use serde_json::{Value, json};
use tokio::process::Command;

use super::probe::Probe;
use super::setup::{Console, install, save_setting, write_secret};
use super::{GOOGLE, WORKSPACE, not_working, private_folder};
use crate::settings::GoogleSettings;

/// A tool that changes nothing, and fails without a sign-in.
const HARMLESS_TOOL: &str = "list_calendars";
const MAX_CLIENT_BYTES: u64 = 64 << 10;
const CONSENT_DEADLINE: Duration = Duration::from_secs(10 * 60);
const REMEDY: &str = "Check that the project has the Docs, Sheets, Drive and Calendar APIs enabled, then run `deskhand setup google` again.";

const CLIENT_STEPS: &str = "\
Google needs an OAuth client of your own. At https://console.cloud.google.com:
  1. Create a project.
  2. Under APIs & Services, enable the Google Docs, Sheets, Drive and Calendar APIs.
  3. Under Google Auth Platform, fill in the consent screen and add yourself as a test user.
  4. Under Clients, create one of the type Desktop app, and download its JSON file.";

/// Installs the server, has the user sign in and saves the settings. It asks for the OAuth client's
/// file and the account if they are neither given nor known. Returns the account.
pub async fn set_up(
    before: Option<GoogleSettings>,
    mut file: Option<PathBuf>,
    email: Option<String>,
    console: &dyn Console,
) -> Result<String, Notice> {
    let missing = |what: &str| {
        let remedy = "Run `deskhand setup google --client FILE --email ADDRESS`.";
        Notice::error(Code::Incomplete, format!("{what} is needed."), remedy)
    };
    if file.is_none() && !client_file()?.exists() {
        console.note(CLIENT_STEPS);
        let typed = console.ask("The downloaded file:");
        file = Some(typed_path(
            &typed.ok_or_else(|| missing("An OAuth client"))?,
        ));
    }
    let client = file.as_deref().map(read_client).transpose()?;
    let email = email
        .or_else(|| Some(before.as_ref()?.email.clone()))
        .or_else(|| console.ask("Your Google account's address:"))
        .filter(|email| email.contains('@'))
        .ok_or_else(|| missing("Your Google account's address"))?;
    let settings = GoogleSettings {
        email: email.trim().to_lowercase(),
        env: before.map(|it| it.env).unwrap_or_default(),
    };
    if let Some(client) = client {
        write_secret(&client_file()?, &client.to_string())?;
    }

    install(&WORKSPACE, console).await?;
    let signed_in = sign_in(command(&settings).await?, &private_folder(GOOGLE)?, console).await;
    signed_in.map_err(|why| not_working(GOOGLE, &why, REMEDY))?;
    save_setting(GOOGLE, "email", Some(&settings.email))?;
    Ok(settings.email)
}

pub(super) async fn check(settings: &GoogleSettings) -> Result<String, Notice> {
    let mut command = command(settings).await?;
    // Without a sign-in the server opens Google's consent page, which a check should not do.
    command.env("BROWSER", "true");
    match Probe::call_once(command, HARMLESS_TOOL, json!({})).await {
        Ok(()) => Ok(format!("it reads the calendars of {}", settings.email)),
        Err(why) if consent_address(&why).is_some() => Err(not_working(
            GOOGLE,
            "it is not signed in",
            "Run `deskhand setup google`.",
        )),
        Err(why) => Err(not_working(GOOGLE, &why, REMEDY)),
    }
}

pub(super) async fn command(settings: &GoogleSettings) -> Result<Command, Notice> {
    let folder = private_folder(GOOGLE)?;
    let mut command = super::installed(&WORKSPACE, GOOGLE).await?;
    command
        .args(["--single-user", "--tool-tier", "core"])
        .args(["--tools", "docs", "sheets", "calendar"])
        .current_dir(&folder)
        // These would win over the client's file.
        .env_remove("GOOGLE_OAUTH_CLIENT_ID")
        .env_remove("GOOGLE_OAUTH_CLIENT_SECRET")
        .env("GOOGLE_CLIENT_SECRET_PATH", client_file()?)
        .env("USER_GOOGLE_EMAIL", &settings.email)
        .env("WORKSPACE_MCP_CREDENTIALS_DIR", folder.join("tokens"))
        .env("WORKSPACE_MCP_LOG_DIR", folder.join("logs"))
        .envs(&settings.env);
    Ok(command)
}

/// Signs in if need be. The server receives Google's redirect, so it runs until the user consents.
async fn sign_in(command: Command, folder: &Path, console: &dyn Console) -> Result<(), String> {
    let mut probe = Probe::start(command).await?;
    let mut result = probe.call(HARMLESS_TOOL, json!({})).await;
    if let Some(address) = result.as_ref().err().and_then(|why| consent_address(why)) {
        let (before, started) = (last_sign_in(folder), Instant::now());
        console.note(&format!("Allow access in your browser:\n{address}"));
        console.progress(Some("Waiting for your consent"));
        while last_sign_in(folder) == before {
            if started.elapsed() > CONSENT_DEADLINE {
                return Err("no consent was given in ten minutes".into());
            }
            tokio::time::sleep(Duration::from_millis(300)).await;
        }
        result = probe.call(HARMLESS_TOOL, json!({})).await;
    }
    probe.stop().await;
    result
}

fn consent_address(reply: &str) -> Option<&str> {
    let (_, rest) = reply.split_once("Authorization URL:")?;
    rest.split_whitespace().next()
}

/// Returns when a token was last saved. Each token's file is named after its account.
fn last_sign_in(folder: &Path) -> Option<SystemTime> {
    let files = fs::read_dir(folder.join("tokens")).ok()?.flatten();
    let tokens = files.filter(|file| file.file_name().to_string_lossy().contains('@'));
    let written = (tokens.filter_map(|file| file.metadata().ok())).filter(|it| it.len() > 0);
    written.filter_map(|it| it.modified().ok()).max()
}

fn client_file() -> Result<PathBuf, Notice> {
    Ok(private_folder(GOOGLE)?.join("client.json"))
}

/// Reads a path as it is typed, or as a terminal pastes a file that is dropped on it.
fn typed_path(typed: &str) -> PathBuf {
    let path = (typed.trim_matches(['\'', '"']).replace("\\ ", " ")).replace("\\(", "(");
    let path = path.replace("\\)", ")");
    match (path.strip_prefix("~/"), std::env::home_dir()) {
        (Some(rest), Some(home)) => home.join(rest),
        _ => path.into(),
    }
}

fn read_client(path: &Path) -> Result<Value, Notice> {
    let refuse = |why: &dyn std::fmt::Display| {
        Notice::error(
            Code::BadClient,
            format!("{} is not an OAuth client's file: {why}.", path.display()),
            "In Google's console, create a client of the type Desktop app and download its JSON.",
        )
    };
    let mut text = String::new();
    (File::open(path).and_then(|file| file.take(MAX_CLIENT_BYTES).read_to_string(&mut text)))
        .map_err(|error| refuse(&error))?;
    let client: Value = serde_json::from_str(text.trim_start_matches('\u{feff}'))
        .map_err(|error| refuse(&error))?;
    let section = client.get("installed").unwrap_or(&client["web"]);
    let fields = ["client_id", "client_secret", "auth_uri", "token_uri"];
    match fields.iter().find(|field| !section[field].is_string()) {
        Some(field) => Err(refuse(&format!("it has no {field}"))),
        None => Ok(client),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dropped_files_path_loses_the_terminals_quoting() {
        for typed in ["'/in/client (1).json'", r"/in/client\ \(1\).json"] {
            assert_eq!(typed_path(typed), Path::new("/in/client (1).json"));
        }
    }

    #[test]
    fn the_consent_address_is_taken_from_the_servers_error() {
        let error = "Sign in.\nAuthorization URL: https://example.org/a?b=c\nThen retry.";
        assert_eq!(consent_address(error), Some("https://example.org/a?b=c"));
        assert_eq!(consent_address("The API is not enabled."), None);
    }
}
