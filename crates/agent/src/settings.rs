//! The agent layer's part of the settings file.

use std::collections::BTreeMap;

use serde::Deserialize;

/// All the keys and tables that this crate obeys.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// The agent that is used unless another is named.
    pub agent: Option<String>,
    pub agents: BTreeMap<String, AgentSettings>,
    pub mcp_servers: BTreeMap<String, ServerSettings>,
    pub browser: Option<BrowserSettings>,
    pub google: Option<GoogleSettings>,
}

/// `[agents.NAME]`: another ACP agent, or changes to the built-in `claude` or `codex`.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct AgentSettings {
    /// The program and its arguments. For a built-in agent it replaces the installed adapter.
    pub command: Vec<String>,
    pub env: BTreeMap<String, String>,
    /// The model that new chats start with.
    pub model: Option<String>,
    /// Gives a built-in agent its shell and its tools for writing files.
    pub shell: bool,
}

/// `[mcp_servers.NAME]`: an MCP server that every agent is given.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ServerSettings {
    /// The program and its arguments.
    pub command: Vec<String>,
    pub env: BTreeMap<String, String>,
    /// Tools that run without a question.
    pub allow: Vec<String>,
    /// Tells the agent when to use it.
    pub about: Option<String>,
}

/// `[browser]`: pages' DOM through Playwright's MCP server.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct BrowserSettings {
    /// Chrome's debugging endpoint. Without one, Playwright's extension makes the connection.
    pub endpoint: Option<String>,
    /// More variables for the server, such as `PLAYWRIGHT_MCP_EXECUTABLE_PATH`.
    pub env: BTreeMap<String, String>,
}

/// `[google]`: Docs, Sheets and Calendar through `workspace-mcp`.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GoogleSettings {
    pub email: String,
    /// More variables for the server, such as `WORKSPACE_MCP_PORT`.
    #[serde(default)]
    pub env: BTreeMap<String, String>,
}
