//! The tools that a request offers the model, wherever in it they are named.

use std::collections::BTreeMap;

use serde_json::Value;

use super::wire::{list, texts};

/// A namespace's tools are `NAMESPACE__TOOL`, or `NAMESPACE__*` if the model has to search for them.
pub(super) fn on_offer(body: &Value) -> Vec<String> {
    let mut tools = Tools::default();
    list(&body["tools"]).for_each(|tool| tools.declare("", tool));
    // Codex declares tools in the conversation, where later items replace and withdraw them.
    for item in list(&body["input"]).filter(|item| item["role"] == "developer") {
        list(&item["tools"]).for_each(|tool| tools.declare("", tool));
        texts(item).into_iter().for_each(|text| tools.read(text));
    }
    let with_scripted = |(name, scripted)| std::iter::once(name).chain(scripted);
    tools.0.into_iter().flat_map(with_scripted).collect()
}

/// Each tool, and those that its scripts can call.
#[derive(Default)]
struct Tools(BTreeMap<String, Vec<String>>);

impl Tools {
    fn declare(&mut self, prefix: &str, tool: &Value) {
        let name = tool["name"].as_str().or(tool["type"].as_str());
        let name = name.unwrap_or_default();
        if let Some(inner) = tool["tools"].as_array() {
            let prefix = format!("{name}__").replace("functions__", "");
            return inner.iter().for_each(|tool| self.declare(&prefix, tool));
        }
        let description = tool["description"].as_str().filter(|_| name == "exec");
        let lines = description.into_iter().flat_map(str::lines);
        let scripted = lines.filter_map(|line| line.strip_prefix("### `")?.split('`').next());
        (self.0).insert(
            format!("{prefix}{name}"),
            scripted.map(Into::into).collect(),
        );
    }

    /// Follows a message's lists of namespaces that are deferred or withdrawn.
    fn read(&mut self, text: &str) {
        let mut heading = String::new();
        for line in text.lines() {
            let Some(name) = line.strip_prefix("- ").and_then(|it| it.split(':').next()) else {
                heading = line.to_lowercase();
                continue;
            };
            let prefix = format!("{name}__");
            if heading.starts_with("removed deferred tool namespaces")
                || heading.contains("namespaces are no longer available")
            {
                self.0.retain(|tool, _| !tool.starts_with(&prefix));
            } else if heading.ends_with("deferred tool namespaces:") {
                self.0.insert(prefix + "*", Vec::new());
            }
        }
    }
}
