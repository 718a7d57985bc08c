//! What it takes to make Claude Code and Codex behave alike, each difference with its reason.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::{Map, Value, json};

use crate::config::{Agent, Config};
use crate::package::{Package, Registry};
use crate::protocol::Notice;

/// The name under which agents know our own MCP server.
pub const OWN_SERVER: &str = "deskhand";

/// How long an agent waits for a slow MCP server, rather than start a turn without its tools.
pub(crate) const SERVER_START_SECONDS: u64 = 45;
/// A tool call can be waiting for the user's approval.
const TOOL_SECONDS: u64 = 900;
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Builtin {
    Claude,
    Codex,
}

impl Builtin {
    pub const ALL: [Self; 2] = [Self::Claude, Self::Codex];

    pub fn named(name: &str) -> Option<Self> {
        (Self::ALL.into_iter()).find(|agent| agent.name().eq_ignore_ascii_case(name))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Claude => "Claude Code",
            Self::Codex => "Codex",
        }
    }

    pub fn package(self) -> &'static Package {
        match self {
            Self::Claude => &Package {
                label: "the Claude Code adapter",
                name: "@agentclientprotocol/claude-agent-acp",
                version: "0.101.0",
                megabytes: 380,
                registry: Registry::Npm {
                    script: "dist/index.js",
                },
            },
            Self::Codex => &Package {
                label: "the Codex adapter",
                name: "@agentclientprotocol/codex-acp",
                version: "2.13.0",
                megabytes: 430,
                registry: Registry::Npm {
                    script: "dist/index.js",
                },
            },
        }
    }
}

/// The agent-specific parts of starting a session.
pub(crate) struct Launch {
    pub env: BTreeMap<String, String>,
    /// For `session/new`, `session/resume` and `session/load`.
    pub servers: Vec<Value>,
    pub meta: Value,
    /// Both adapters start, and resume, in a mode where a model approves tool calls in the user's
    /// place. This is the mode in which the user does.
    pub mode: Option<&'static str>,
}

impl Launch {
    /// `reports` is the folder in which servers show that they run, or why they do not.
    pub fn new(agent: &Agent, config: &Config, tag: &str, reports: &Path) -> Self {
        let report = |name: &str| reports.join(name).display().to_string();
        let own = json!(["mcp", "--session", tag, "--report", report(OWN_SERVER)]);
        let reaches = config.reaches.iter().map(|reach| {
            let args = json!(["reach", reach.name, "--report", report(&reach.name)]);
            (reach.name.as_str(), args)
        });
        let servers: Vec<_> = std::iter::once((OWN_SERVER, own)).chain(reaches).collect();
        let shell = agent.settings.shell;
        let mut launch = match agent.builtin {
            Some(Builtin::Claude) => Self::claude(config, &servers, shell),
            Some(Builtin::Codex) => Self::codex(agent, config, &servers, shell),
            None => Self::standard(config, &servers),
        };
        launch.env.extend(agent.settings.env.clone());
        launch
    }

    fn standard(config: &Config, servers: &[(&str, Value)]) -> Self {
        let env: Vec<_> = (config.variables.iter())
            .map(|(name, value)| json!({"name": name, "value": value}))
            .collect();
        let command = config.program.to_string_lossy();
        Self {
            env: BTreeMap::new(),
            servers: (servers.iter())
                .map(|(name, args)| json!({"name": name, "command": command, "args": args, "env": env}))
                .collect(),
            meta: json!({}),
            mode: None,
        }
    }

    fn claude(config: &Config, servers: &[(&str, Value)], shell: bool) -> Self {
        let mut allowed = vec![format!("mcp__{OWN_SERVER}")];
        for reach in &config.reaches {
            let name = &reach.name;
            allowed.extend((reach.allow.iter()).map(|tool| format!("mcp__{name}__{tool}")));
        }
        let mut options = json!({
            "allowedTools": allowed,
            // The user's settings can hold their key or provider. Their hooks and MCP servers are
            // meant for coding, and would act outside our rules.
            "settingSources": ["user"],
            "settings": {"disableAllHooks": true},
            "strictMcpConfig": true,
            "promptSuggestions": false,
        });
        if !shell {
            // Its plan, and nothing else.
            options["tools"] = json!(["TodoWrite"]);
        }
        let env = [
            // Otherwise a tool costs a search before its first use.
            ("ENABLE_TOOL_SEARCH", "false".into()),
            // One call for a whole plan, not one a step.
            ("CLAUDE_CODE_ENABLE_TASKS", "false".into()),
            (
                "CLAUDE_CODE_MCP_STARTUP_WAIT_MS",
                (SERVER_START_SECONDS * 1000).to_string(),
            ),
        ];
        Self {
            env: env.map(|(name, value)| (name.into(), value)).into(),
            meta: json!({"claudeCode": {
                "options": options,
                // The only sign that a key was refused: the adapter retries for minutes in silence.
                "emitRawSDKMessages": [{"type": "system", "subtype": "api_retry"}],
            }}),
            mode: Some("default"),
            ..Self::standard(config, servers)
        }
    }

    /// Servers given over ACP can be neither pre-approved nor called directly, so they go into
    /// Codex's own configuration.
    fn codex(agent: &Agent, config: &Config, servers: &[(&str, Value)], shell: bool) -> Self {
        let entry = |(name, args): &(&str, Value)| {
            let reach = config.reaches.iter().find(|reach| reach.name == *name);
            let allowed: Map<_, _> = (reach.iter().flat_map(|reach| &reach.allow))
                .map(|tool| (tool.clone(), json!({"approval_mode": "approve"})))
                .collect();
            let entry = json!({
                "command": config.program.to_string_lossy(),
                "args": args,
                "env": config.variables,
                "env_vars": NETWORK_VARIABLES,
                "required": reach.is_none(),
                "default_tools_approval_mode": if reach.is_none() { "approve" } else { "prompt" },
                "tools": allowed,
                "omit_tools_from": ["deferred", "code_mode"],
                "startup_timeout_sec": SERVER_START_SECONDS,
                "tool_timeout_sec": TOOL_SECONDS,
            });
            (name.to_string(), entry)
        };
        let settings = json!({
            "mcp_servers": servers.iter().map(entry).collect::<Map<_, _>>(),
            "mcp_optional_startup_grace_ms": SERVER_START_SECONDS * 1000,
            "tools": {"update_plan": {"enabled": true}},
            "agents": {"enabled": false},
            "web_search": "disabled",
            "features": {
                "shell_tool": shell,
                "view_image": shell,
                // Other ways to reach the desktop and the user's accounts, outside our rules.
                "computer_use": false,
                "browser_use": false,
                "apps": false,
                "plugins": false,
                "hooks": false,
            },
        });
        // Its patch tool cannot be taken away; read-only mode makes each use a question.
        let mode = if shell {
            "workspace-write"
        } else {
            "read-only"
        };
        let mut env = BTreeMap::from([
            ("CODEX_CONFIG".into(), settings.to_string()),
            ("INITIAL_AGENT_MODE".into(), mode.into()),
        ]);
        let is_set = |name: &&str| {
            agent.settings.env.contains_key(*name)
                || std::env::var_os(name).is_some_and(|key| !key.is_empty())
        };
        // It ignores a key in the environment unless told, and obeys this only when not logged in.
        if ["CODEX_API_KEY", "OPENAI_API_KEY"].iter().any(is_set) {
            let request = json!({"methodId": "api-key"});
            env.insert("DEFAULT_AUTH_REQUEST".into(), request.to_string());
        }
        Self {
            env,
            servers: Vec::new(),
            meta: json!({}),
            mode: Some(mode),
        }
    }
}

fn login_remedy(agent: &Agent) -> String {
    match agent.builtin {
        Some(Builtin::Claude) => "Set ANTHROPIC_API_KEY to a valid key, or log in to Claude Code itself by running `claude`.".into(),
        Some(Builtin::Codex) => "Run `codex login`, or set OPENAI_API_KEY to a valid key.".into(),
        None => format!("Log in with {}'s own program, then ask again.", agent.label),
    }
}

pub(crate) fn not_logged_in(agent: &Agent) -> Notice {
    let message = format!("{} has no key or login.", agent.label);
    Notice::error("not_logged_in", message, login_remedy(agent))
}

pub(crate) fn key_refused(agent: &Agent) -> Notice {
    let message = format!("{}'s key or login was refused.", agent.label);
    Notice::error("key_refused", message, login_remedy(agent))
}
