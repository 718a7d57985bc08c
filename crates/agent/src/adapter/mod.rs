//! The settings that make Claude Code and Codex behave alike.

pub mod codex;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::Path;

use deskhand_chat::{Code, Notice, OWN_SERVER};
use serde_json::{Value, json};

use crate::config::{Agent, Config};
use crate::package::{Package, Registry};

/// How long an agent waits for a slow MCP server, rather than start a turn without its tools.
pub(crate) const SERVER_START_SECONDS: u64 = 45;
/// What `shell = true` gives Claude Code.
const CLAUDE_SHELL_TOOLS: [&str; 8] = [
    "Bash",
    "TaskStop",
    "Read",
    "Write",
    "Edit",
    "NotebookEdit",
    "Glob",
    "Grep",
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
    /// Given to a session before its first prompt, so that the adapter asks no model for one.
    pub title: Option<&'static str>,
    /// The client capabilities under which `session/delete` removes a transcript.
    pub delete_capabilities: Value,
}

impl Launch {
    /// `adapter` is the adapter's command, and `host` the address that its MCP servers report to.
    pub async fn new(
        agent: &Agent,
        config: &Config,
        adapter: &[OsString],
        tag: &str,
        host: &Path,
    ) -> Result<Self, Notice> {
        let host = host.to_string_lossy();
        let own = json!(["mcp", "--session", tag, "--host", host]);
        let extra = config.servers.iter().map(|server| {
            let name = server.name.as_str();
            (name, json!(["reach", name, "--host", host]))
        });
        let servers: Vec<_> = std::iter::once((OWN_SERVER, own)).chain(extra).collect();
        let mut launch = match agent.builtin {
            Some(Builtin::Claude) => Self::claude(config, &servers, agent.settings.shell),
            Some(Builtin::Codex) => return codex::launch(agent, config, adapter, &servers).await,
            None => Self::standard(config, &servers),
        };
        launch.env.extend(agent.settings.env.clone());
        Ok(launch)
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
            title: None,
            delete_capabilities: json!({}),
        }
    }

    fn claude(config: &Config, servers: &[(&str, Value)], shell: bool) -> Self {
        let mut allowed = vec![format!("mcp__{OWN_SERVER}")];
        for server in &config.servers {
            let name = &server.name;
            allowed.extend((server.allow.iter()).map(|tool| format!("mcp__{name}__{tool}")));
        }
        // Claude Code reports its plan through this tool.
        let mut tools = vec!["TodoWrite"];
        if shell {
            tools.extend(CLAUDE_SHELL_TOOLS);
        }
        let options = json!({
            "tools": tools,
            "allowedTools": allowed,
            // The user's settings can hold their key or provider. Their hooks and MCP servers are
            // meant for coding, and would act outside our rules.
            "settingSources": ["user"],
            "settings": {"disableAllHooks": true},
            "strictMcpConfig": true,
            "promptSuggestions": false,
        });
        let env = [
            // Otherwise a tool costs a search before its first use.
            ("ENABLE_TOOL_SEARCH", "false".into()),
            // Makes a whole plan one tool call, in place of one for each step.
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
}

fn login_remedy(agent: &Agent) -> String {
    match agent.builtin {
        Some(Builtin::Claude) => "Set ANTHROPIC_API_KEY to a valid key, or log in to Claude Code itself by running `claude`.".into(),
        Some(Builtin::Codex) => "Set OPENAI_API_KEY to a valid key, or run `npx @openai/codex login`. A login is used before the key, until you run `npx @openai/codex logout`.".into(),
        None => format!("Log in with {}'s own program, then ask again.", agent.label),
    }
}

pub(crate) fn not_logged_in(agent: &Agent) -> Notice {
    let message = format!("{} has no key or login.", agent.label);
    Notice::error(Code::NotLoggedIn, message, login_remedy(agent))
}

pub(crate) fn key_refused(agent: &Agent) -> Notice {
    let message = format!("{}'s key or login was refused.", agent.label);
    Notice::error(Code::KeyRefused, message, login_remedy(agent))
}
