//! Extra MCP servers, which every agent is given besides deskhand's own: the browser, Google
//! Workspace, and those in the user's settings. The command line calls one a "reach".
//!
//! Agents start each as `deskhand reach NAME`, which is [`relay`]. That keeps a server's secrets
//! out of the agent's settings and process arguments.

pub mod browser;
pub mod google;
mod probe;
mod relay;
pub mod setup;

use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};

use deskhand_chat::{Code, Notice, OWN_SERVER};
use deskhand_os::folders;
use tokio::process::Command;

pub use relay::relay;

use crate::config::data_folder;
use crate::error::unusable;
use crate::package::{Package, Registry};
use crate::settings::{BrowserSettings, GoogleSettings, ServerSettings, Settings};
use crate::text::one_line;
use probe::Probe;

/// Claude Code hands its whole environment to every server, so these are taken out.
const AGENT_KEYS: [&str; 5] = [
    "ANTHROPIC_API_KEY",
    "ANTHROPIC_AUTH_TOKEN",
    "CLAUDE_CODE_OAUTH_TOKEN",
    "CODEX_API_KEY",
    "OPENAI_API_KEY",
];

pub const BROWSER: &str = "browser";
pub const GOOGLE: &str = "google";

const PLAYWRIGHT: Package = Package {
    label: "Playwright's MCP server",
    name: "@playwright/mcp",
    version: "0.0.86",
    megabytes: 20,
    registry: Registry::Npm { script: "cli.js" },
};

const WORKSPACE: Package = Package {
    label: "the Google Workspace server",
    name: "workspace-mcp",
    version: "2.2.1",
    megabytes: 210,
    registry: Registry::PyPi,
};

/// An extra MCP server that is set up.
#[derive(Clone, Debug, PartialEq)]
pub struct ExtraServer {
    pub name: String,
    /// When the agent should use it.
    pub(crate) about: Option<String>,
    /// Tools that run without a question.
    pub(crate) allow: Vec<String>,
    /// Holds the settings, so that a change to them restarts the agent and with it the server.
    kind: Kind,
}

#[derive(Clone, Debug, PartialEq)]
enum Kind {
    Browser(BrowserSettings),
    Google(GoogleSettings),
    Custom(ServerSettings),
}

impl ExtraServer {
    /// Reading the page is pre-approved. The network log is not, since it holds session tokens.
    fn browser(settings: &BrowserSettings) -> Self {
        Self::new(
            BROWSER,
            Kind::Browser(settings.clone()),
            "the DOM of pages in the user's own, logged-in Chrome. Use them when the window is a \
             web page and the tree falls short: long or hidden content, attributes, other tabs. \
             Their refs are not deskhand's. A result over 30 KB is cut, so on a large page use \
             browser_find, or give browser_snapshot a target or a depth.",
            &[
                "browser_snapshot",
                "browser_find",
                "browser_take_screenshot",
            ],
        )
    }

    fn google(settings: &GoogleSettings) -> Self {
        let email = &settings.email;
        Self::new(
            GOOGLE,
            Kind::Google(settings.clone()),
            &format!(
                "Google Docs, Sheets and Calendar of {email}. Use them instead of the page when \
                 the window shows one of those, or the request is about one. A document's id is \
                 in the page's address."
            ),
            &[
                "get_doc_content",
                "read_sheet_values",
                "list_calendars",
                "get_events",
            ],
        )
    }

    fn custom(name: &str, settings: &ServerSettings) -> Self {
        Self {
            name: name.into(),
            about: settings.about.clone(),
            allow: settings.allow.clone(),
            kind: Kind::Custom(settings.clone()),
        }
    }

    fn new(name: &str, kind: Kind, about: &str, allow: &[&str]) -> Self {
        Self {
            name: name.into(),
            about: Some(about.into()),
            allow: allow.iter().map(|tool| tool.to_string()).collect(),
            kind,
        }
    }

    /// Starts the server and, where there is a harmless one, makes a call.
    pub(crate) async fn check(&self) -> Result<String, Notice> {
        match &self.kind {
            Kind::Browser(settings) => browser::check(settings).await,
            Kind::Google(settings) => google::check(settings).await,
            Kind::Custom(settings) => {
                let (name, tools) = (&self.name, Probe::count_tools(custom_command(settings)));
                let remedy = format!("Correct [mcp_servers.{name}] in the settings, or remove it.");
                let tools = tools
                    .await
                    .map_err(|why| not_working(name, &why, &remedy))?;
                Ok(format!("it offers {tools} tools"))
            }
        }
    }

    /// Returns the command of the real server, which may leave files in `scratch`.
    async fn command(&self, scratch: &Path) -> Result<Command, Notice> {
        match &self.kind {
            Kind::Browser(settings) => browser::command(settings, scratch).await,
            Kind::Google(settings) => google::command(settings).await,
            Kind::Custom(settings) => Ok(custom_command(settings)),
        }
    }
}

/// Lists the servers in the settings, and refuses one that cannot be used.
pub(crate) fn list(settings: &Settings) -> Result<Vec<ExtraServer>, Notice> {
    let mut servers = Vec::new();
    servers.extend(settings.browser.as_ref().map(ExtraServer::browser));
    servers.extend(settings.google.as_ref().map(ExtraServer::google));
    for (name, server) in &settings.mcp_servers {
        // Agents pre-approve a tool by `server__tool`, so a name must not be able to fake that.
        let is_plain = |part: &str| {
            !part.is_empty() && part.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
        };
        let is_taken = (servers.iter().map(|it| &*it.name).chain([OWN_SERVER]))
            .any(|taken| taken.eq_ignore_ascii_case(name));
        let remedy = if !name.split('_').all(is_plain) || name.len() > 32 {
            "Name it with at most 32 letters, digits and hyphens."
        } else if is_taken {
            "Its name is taken, so give it another."
        } else if server.command.is_empty() {
            "Give it command = [\"program\", \"argument\"]."
        } else {
            servers.push(ExtraServer::custom(name, server));
            continue;
        };
        let message = format!("The MCP server {name:?} in the settings cannot be used.");
        return Err(Notice::error(Code::BadSettings, message, remedy));
    }
    Ok(servers)
}

/// Makes a command from its words, which are never empty, without the agent's keys.
fn server_command(words: &[impl AsRef<OsStr>]) -> Command {
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]);
    for key in AGENT_KEYS {
        command.env_remove(key);
    }
    command
}

fn custom_command(settings: &ServerSettings) -> Command {
    let mut command = server_command(&settings.command);
    command.envs(&settings.env);
    command
}

/// Returns an installed package's command. Only `setup` installs one, since an agent would not wait.
async fn installed(package: &Package, name: &str) -> Result<Command, Notice> {
    let data = data_folder()?;
    if !package.is_installed(&data) {
        let message = format!("{} {} is not installed.", package.name, package.version);
        let remedy = format!("Run `deskhand setup download {name}`.");
        return Err(Notice::error(Code::NotInstalled, message, remedy));
    }
    Ok(server_command(&package.command(&data, &drop).await?))
}

/// Returns the folder in which a server keeps its secrets.
fn private_folder(name: &str) -> Result<PathBuf, Notice> {
    folders::private(data_folder()?.join(name)).map_err(unusable)
}

/// Returns a function that words a failure to start the command.
fn not_started(command: &Command) -> impl FnOnce(io::Error) -> String + use<> {
    let program = command.as_std().get_program().to_owned();
    move |error| format!("{program:?} cannot be run ({error})")
}

fn not_working(name: &str, why: &str, remedy: &str) -> Notice {
    let why = one_line(why.trim_start_matches("### Error"), 500);
    let why = why.trim_end_matches('.');
    let message = format!("The MCP server {name:?} does not work: {why}.");
    Notice::error(Code::ServerFailed, message, remedy)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_name_that_could_pass_for_another_servers_is_refused() {
        let names = |name: &str| {
            let settings = json!({"browser": {}, "mcp_servers": {name: {"command": ["true"]}}});
            let servers = list(&serde_json::from_value(settings).unwrap());
            servers.map(|servers| Vec::from_iter(servers.into_iter().map(|it| it.name)))
        };
        assert_eq!(names("my_notes-2").unwrap(), ["browser", "my_notes-2"]);
        for name in ["DeskHand", "Browser", "deskhand__x", "x_", "../x", ""] {
            assert_eq!(names(name).unwrap_err().code, Code::BadSettings, "{name}");
        }
    }
}
