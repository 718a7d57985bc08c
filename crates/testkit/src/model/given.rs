//! What deskhand's settings give an agent, and what a request offers the model beyond that.

use std::path::Path;

use serde_json::Value;

use super::wire::Exchange;

/// The agents' own tools that reach nothing by themselves. Each use of `apply_patch` is a question.
const HARMLESS: [&str; 14] = [
    "TodoWrite",
    "update_plan",
    "exec",
    "wait",
    "clock__sleep",
    "clock__curr_time",
    "request_user_input",
    "request_user_input_async",
    "send_message_to_user_async",
    "list_mcp_resources",
    "list_mcp_resource_templates",
    "read_mcp_resource",
    "tool_search",
    "apply_patch",
];

/// What `shell = true` adds to a turn.
const SHELL: [&str; 11] = [
    "Bash",
    "TaskStop",
    "Read",
    "Write",
    "Edit",
    "NotebookEdit",
    "Glob",
    "Grep",
    "exec_command",
    "write_stdin",
    "view_image",
];

#[derive(Default)]
pub(super) struct Given {
    settings: Value,
}

impl Given {
    /// While a test has the file broken, the last good settings stay.
    pub fn read(&mut self, file: &Path) {
        if let Ok(settings) = toml::from_str(&std::fs::read_to_string(file).unwrap_or_default()) {
            self.settings = settings;
        }
    }

    /// A line for each thing that the request should not carry.
    pub fn surplus(&self, exchange: &Exchange) -> Vec<String> {
        let (agent, is_turn) = (exchange.agent(), !exchange.is_aside());
        let shell = self.settings["agents"][agent]["shell"] == true;
        let is_given = |tool: &str| match tool.strip_prefix("mcp__") {
            Some(joined) => is_turn && self.has_server(joined.split("__").next().unwrap_or(joined)),
            None => HARMLESS.contains(&tool) || (is_turn && shell && SHELL.contains(&tool)),
        };
        let mut surplus = exchange.tools();
        surplus.retain(|tool| !is_given(tool));
        if exchange.context().contains("<plugins_instructions>") {
            surplus.push("plugins".into());
        }
        let place = if is_turn { "a turn" } else { "a side request" };
        let line = |what| format!("{what} in {place} of {agent}");
        surplus.into_iter().map(line).collect()
    }

    fn has_server(&self, name: &str) -> bool {
        let own = self.settings["mcp_servers"].as_object().into_iter();
        // Codex writes a hyphen as an underscore.
        let is_named = |key: &String| key.replace('-', "_") == name.replace('-', "_");
        name == "deskhand"
            || (["browser", "google"].contains(&name) && self.settings[name].is_object())
            || own.flat_map(|servers| servers.keys()).any(is_named)
    }
}
