//! Starting Codex with the user's login and provider, and with no tool but those that we give it.
//!
//! The adapter applies `CODEX_CONFIG` only to the sessions that we open, and not to Codex's process
//! or to threads of its own. So it is told that Codex is `deskhand`, whose `app-server` subcommand
//! becomes the real one with the restrictions as its arguments.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use deskhand_chat::{Code, Notice};
use serde_json::{Map, Value, json};
use tokio::time::timeout;

use super::{Launch, SERVER_START_SECONDS};
use crate::config::{Agent, Config};
use crate::error::unwritable;

/// The variable that holds the real command for `deskhand app-server`, as a JSON list.
const APP_SERVER: &str = "DESKHAND_CODEX_APP_SERVER";
const CODEX_PATH: &str = "CODEX_PATH";
/// A tool call can be waiting for the user's approval.
const TOOL_SECONDS: u64 = 900;
/// The keyring may ask the user before it gives Codex its login.
const LOGIN_DEADLINE: Duration = Duration::from_secs(60);
/// Codex starts a server with an almost empty environment, in which it could not pass a proxy.
const NETWORK_VARIABLES: [&str; 8] = [
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "NO_PROXY",
    "http_proxy",
    "https_proxy",
    "no_proxy",
    "SSL_CERT_FILE",
    "NODE_EXTRA_CA_CERTS",
];

/// Returns the command that `deskhand app-server` is to run. `None` unless our adapter started us.
pub fn app_server() -> Option<Command> {
    let words: Vec<String> = serde_json::from_str(&std::env::var(APP_SERVER).ok()?).ok()?;
    let (program, arguments) = words.split_first()?;
    let mut command = Command::new(program);
    // An adapter's `cli` would otherwise run us again.
    command.args(arguments).env_remove(CODEX_PATH);
    Some(command)
}

pub(super) async fn launch(
    agent: &Agent,
    config: &Config,
    adapter: &[OsString],
    servers: &[(&str, Value)],
) -> Result<Launch, Notice> {
    let folder = config.agent_folder();
    hide_user_servers(&folder).map_err(|error| unwritable(&folder, &error))?;
    let shell = agent.settings.shell;
    // Its patch tool cannot be taken away; read-only mode makes each use a question.
    let mode = if shell {
        "workspace-write"
    } else {
        "read-only"
    };
    let mut session = restrictions(shell);
    session["mcp_servers"] = server_entries(config, servers);
    session["mcp_optional_startup_grace_ms"] = json!(SERVER_START_SECONDS * 1000);
    session["tools"] = json!({"update_plan": {"enabled": true}});
    let mut env = BTreeMap::from([
        ("CODEX_CONFIG".into(), session.to_string()),
        ("INITIAL_AGENT_MODE".into(), mode.into()),
    ]);

    let codex = program(agent, config, adapter);
    let mut process = restrictions(false);
    let keys = ["CODEX_API_KEY", "OPENAI_API_KEY"];
    if keys.iter().any(|key| variable(agent, key).is_some())
        && !is_logged_in(agent, &codex, &folder).await?
    {
        // It uses a key from the environment only by logging in with it, so that login must stay
        // in memory. With this store it would not see a login that the user has.
        process["cli_auth_credentials_store"] = "ephemeral".into();
        let request = json!({"methodId": "api-key"});
        env.insert("DEFAULT_AUTH_REQUEST".into(), request.to_string());
    }
    let mut words = codex;
    words.push("app-server".into());
    push_options(&mut words, "", &process);
    // Codex reads a folder's settings only if it trusts the folder. A path cannot be a dotted key.
    let path = json!(folder.to_string_lossy());
    let trust = format!("projects={{{path}={{trust_level=\"trusted\"}}}}");
    words.extend(["-c".into(), trust]);

    env.extend(agent.settings.env.clone());
    env.insert(CODEX_PATH.into(), config.program.to_string_lossy().into());
    env.insert(APP_SERVER.into(), json!(words).to_string());
    Ok(Launch {
        env,
        servers: Vec::new(),
        meta: json!({}),
        mode: Some(mode),
        title: Some("deskhand"),
        // Without this extension, the adapter only moves a session to Codex's archive.
        delete_capabilities: json!({"_meta": {"jetbrains": {"air": {
            "version": 1,
            "capabilities": ["sessionIndex"],
        }}}}),
    })
}

fn restrictions(shell: bool) -> Value {
    json!({
        "mcp_servers": {},
        "notify": [],
        "agents": {"enabled": false},
        "web_search": "disabled",
        "features": {
            "shell_tool": shell,
            "view_image": shell,
            // Other ways to reach the desktop and the user's accounts, outside our rules.
            "computer_use": false,
            "browser_use": false,
            "image_generation": false,
            "apps": false,
            "plugins": false,
            "hooks": false,
            // Ways to ask for more tools.
            "tool_suggest": false,
            "skill_mcp_dependency_install": false,
            "request_permissions_tool": false,
            // These run turns that nobody asked for.
            "multi_agent_v2": false,
            "goals": false,
            "memories": false,
            // A snapshot writes the whole environment, keys included, into a file.
            "shell_snapshot": false,
            "shell_snapshot_v2": false,
        },
    })
}

/// Keeps the MCP servers in the user's Codex settings out of our sessions. Codex has no switch for
/// that. It merges the user's settings, the working folder's and ours, in that order, so `false` in
/// the folder's wipes the user's table before ours is added.
fn hide_user_servers(folder: &Path) -> io::Result<()> {
    let settings = folder.join(".codex");
    std::fs::create_dir_all(&settings)?;
    // Another chat's Codex may be reading the file.
    let mut file = tempfile::NamedTempFile::new_in(&settings)?;
    file.write_all(b"# Written by deskhand.\nmcp_servers = false\n")?;
    file.persist(settings.join("config.toml"))?;
    Ok(())
}

/// Lists the servers in the form of Codex's own configuration. Servers given over ACP could be
/// neither pre-approved nor called directly.
fn server_entries(config: &Config, servers: &[(&str, Value)]) -> Value {
    let entry = |(name, args): &(&str, Value)| {
        let extra = config.servers.iter().find(|server| server.name == *name);
        let allowed: Map<_, _> = (extra.iter().flat_map(|server| &server.allow))
            .map(|tool| (tool.clone(), json!({"approval_mode": "approve"})))
            .collect();
        let entry = json!({
            "command": config.program.to_string_lossy(),
            "args": args,
            "env": config.variables,
            "env_vars": NETWORK_VARIABLES,
            "required": extra.is_none(),
            "default_tools_approval_mode": if extra.is_none() { "approve" } else { "prompt" },
            "tools": allowed,
            "omit_tools_from": ["deferred", "code_mode"],
            "startup_timeout_sec": SERVER_START_SECONDS,
            "tool_timeout_sec": TOOL_SECONDS,
        });
        (name.to_string(), entry)
    };
    Value::Object(servers.iter().map(entry).collect())
}

/// Adds a `-c KEY=VALUE` for each setting. What is left once tables are taken apart is the same in
/// JSON as in TOML.
fn push_options(words: &mut Vec<String>, prefix: &str, settings: &Value) {
    for (name, value) in settings.as_object().into_iter().flatten() {
        if value.as_object().is_some_and(|table| !table.is_empty()) {
            push_options(words, &format!("{prefix}{name}."), value);
        } else {
            words.extend(["-c".into(), format!("{prefix}{name}={value}")]);
        }
    }
}

/// Returns the command for the Codex that the adapter would run by itself.
fn program(agent: &Agent, config: &Config, adapter: &[OsString]) -> Vec<String> {
    let words = match (variable(agent, CODEX_PATH), agent.package()) {
        (Some(path), _) => vec![path],
        (None, Some(package)) => {
            let script = "node_modules/@openai/codex/bin/codex.js";
            let script = package.folder(&config.data).join(script);
            vec![adapter[0].clone(), script.into()]
        }
        // Only the user's own adapter knows where its Codex is. This way costs a process more.
        (None, None) => [adapter, &["cli".into()]].concat(),
    };
    (words.iter().map(|word| word.to_string_lossy().into())).collect()
}

/// Returns a variable as the agent gets it, unless it is empty.
fn variable(agent: &Agent, name: &str) -> Option<OsString> {
    let set = agent.settings.env.get(name).map(OsString::from);
    (set.or_else(|| std::env::var_os(name))).filter(|value| !value.is_empty())
}

async fn is_logged_in(agent: &Agent, codex: &[String], folder: &Path) -> Result<bool, Notice> {
    let mut command = tokio::process::Command::new(&codex[0]);
    command.args(&codex[1..]).args(["login", "status"]);
    command.envs(&agent.settings.env).current_dir(folder);
    command.stdin(Stdio::null()).stdout(Stdio::null());
    let status = command.stderr(Stdio::null()).kill_on_drop(true).status();
    let status = timeout(LOGIN_DEADLINE, status).await.map_err(|_| {
        Notice::error(
            Code::AgentUnresponsive,
            "Codex did not say for a minute whether it is logged in.",
            "If its login is in the keyring, unlock that and try again.",
        )
    })?;
    // If Codex cannot be run, the attempt to start it reports that.
    Ok(status.is_ok_and(|status| status.success()))
}
