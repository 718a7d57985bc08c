//! One request to the model and its streamed response, in either vendor's format.

use std::sync::atomic::{AtomicU64, Ordering};

use serde_json::{Value, json};

use super::http::Request;

pub(super) fn new_id(prefix: &str) -> String {
    static COUNT: AtomicU64 = AtomicU64::new(1);
    format!("{prefix}_{}", COUNT.fetch_add(1, Ordering::Relaxed))
}

pub(super) struct Exchange {
    request: Request,
    anthropic: bool,
    id: String,
    begun: bool,
    /// The text block that is being streamed.
    text: Option<String>,
    blocks: usize,
}

impl Exchange {
    pub fn new(request: Request) -> Self {
        Self {
            anthropic: request.path.contains("/messages"),
            request,
            id: new_id("msg"),
            begun: false,
            text: None,
            blocks: 0,
        }
    }

    /// The built-in agent that speaks this format.
    pub fn agent(&self) -> &'static str {
        if self.anthropic { "claude" } else { "codex" }
    }

    /// Whether it asks the model for an answer, in a turn or on the side.
    pub fn is_prompt(&self) -> bool {
        let Request { method, path, .. } = &self.request;
        method == "POST" && (path.ends_with("/messages") || path.ends_with("/responses"))
    }

    /// Whether the agent asks this on the side, as it does a title.
    pub fn is_aside(&self) -> bool {
        match self.anthropic {
            true => list(&self.body()["tools"]).next().is_none(),
            false => self.body()["text"]["format"].is_object(),
        }
    }

    pub fn refuse(self, status: u16) {
        let error = json!({"type": "authentication_error", "message": "refused"});
        (self.request).respond(status, &json!({"type": "error", "error": error}));
    }

    pub fn not_found(self) {
        // Only this status makes Codex give up on a WebSocket at once.
        let status = self.request.header("upgrade").map_or(404, |_| 426);
        self.request.respond(status, &json!({}));
    }

    pub fn key(&self) -> &str {
        let bearer = || (self.request.header("authorization"))?.strip_prefix("Bearer ");
        (self.request.header("x-api-key").or_else(bearer)).unwrap_or_default()
    }

    pub fn body(&self) -> &Value {
        &self.request.body
    }

    fn items(&self) -> impl DoubleEndedIterator<Item = &Value> {
        list(&self.body()[if self.anthropic { "messages" } else { "input" }])
    }

    pub fn prompt(&self) -> String {
        let last = self.items().rfind(|item| item["role"] == "user");
        let texts = last.map(|item| texts(&item["content"])).unwrap_or_default();
        let own = |text: &&str| !text.starts_with("<system-reminder>");
        texts.into_iter().filter(own).collect::<Vec<_>>().join("\n")
    }

    pub fn context(&self) -> String {
        let mut all = texts(&self.body()["system"]);
        all.extend(self.items().flat_map(texts));
        all.join("\n")
    }

    pub fn tools(&self) -> Vec<String> {
        super::tools::on_offer(self.body())
    }

    pub fn result(&self, call: &str) -> Option<String> {
        let mut items = (self.items()).flat_map(|item| list(&item["content"]).chain([item]));
        let result = items.find(|item| {
            item["tool_use_id"] == call || (item["call_id"] == call && !item["output"].is_null())
        })?;
        let text = texts(result).join("\n");
        // Codex says first how long the call took.
        let timed = text.split_once("Output:\n").filter(|_| !self.anthropic);
        Some(timed.map_or(text.as_str(), |(_, output)| output).into())
    }

    pub fn write(&mut self, text: &str) {
        if text.is_empty() {
            return;
        }
        let index = self.blocks;
        if self.text.is_none() {
            if self.anthropic {
                let block = json!({"type": "text", "text": ""});
                self.event(
                    "content_block_start",
                    json!({"index": index, "content_block": block}),
                );
            } else {
                self.event(
                    "response.output_item.added",
                    json!({"item": self.message(json!([]))}),
                );
            }
        }
        self.text.get_or_insert_default().push_str(text);
        if self.anthropic {
            let delta = json!({"type": "text_delta", "text": text});
            self.event(
                "content_block_delta",
                json!({"index": index, "delta": delta}),
            );
        } else {
            let delta =
                json!({"item_id": self.id, "output_index": 0, "content_index": 0, "delta": text});
            self.event("response.output_text.delta", delta);
        }
    }

    pub fn call(&mut self, id: &str, server: &str, tool: &str, arguments: &Value) {
        if self.anthropic {
            return self.use_tool(id, &format!("mcp__{server}__{tool}"), arguments);
        }
        self.call_item(json!({
            "type": "function_call",
            "call_id": id,
            "namespace": format!("mcp__{server}"),
            "name": tool,
            "arguments": arguments.to_string(),
        }));
    }

    pub fn plan(&mut self, id: &str, steps: &[(&str, &str)]) {
        if self.anthropic {
            let todo =
                |(text, status): &_| json!({"content": text, "activeForm": text, "status": status});
            let todos: Vec<_> = steps.iter().map(todo).collect();
            return self.use_tool(id, "TodoWrite", &json!({"todos": todos}));
        }
        let step = |(text, status): &_| json!({"step": text, "status": status});
        let plan = json!({"plan": steps.iter().map(step).collect::<Vec<_>>()});
        self.run_script(id, &format!("await tools.update_plan({plan})"));
    }

    pub fn shell(&mut self, id: &str, command: &str) {
        if self.anthropic {
            return self.use_tool(id, "Bash", &json!({"command": command}));
        }
        let arguments = json!({"cmd": command});
        self.run_script(id, &format!("text(await tools.exec_command({arguments}))"));
    }

    fn run_script(&mut self, id: &str, input: &str) {
        self.call_item(
            json!({"type": "custom_tool_call", "call_id": id, "name": "exec", "input": input}),
        );
    }

    pub fn finish(&mut self, reason: &str) {
        self.end_text();
        if self.anthropic {
            let end = json!({"delta": {"stop_reason": reason}, "usage": {"output_tokens": 1}});
            self.event("message_delta", end);
            self.event("message_stop", json!({}));
        } else {
            let usage = json!({"input_tokens": 1, "output_tokens": 1, "total_tokens": 2});
            self.event(
                "response.completed",
                json!({"response": {"id": self.id, "usage": usage}}),
            );
        }
        self.request.end();
    }

    fn use_tool(&mut self, id: &str, name: &str, input: &Value) {
        self.end_text();
        let index = self.blocks;
        let block = json!({"type": "tool_use", "id": id, "name": name, "input": {}});
        let delta = json!({"type": "input_json_delta", "partial_json": input.to_string()});
        self.event(
            "content_block_start",
            json!({"index": index, "content_block": block}),
        );
        self.event(
            "content_block_delta",
            json!({"index": index, "delta": delta}),
        );
        self.event("content_block_stop", json!({"index": index}));
        self.finish("tool_use");
    }

    fn call_item(&mut self, item: Value) {
        self.end_text();
        self.event("response.output_item.done", json!({"item": item}));
        self.finish("tool_use");
    }

    fn end_text(&mut self) {
        let Some(text) = self.text.take() else {
            return;
        };
        if self.anthropic {
            self.event("content_block_stop", json!({"index": self.blocks}));
        } else {
            let item = self.message(json!([{"type": "output_text", "text": text}]));
            self.event("response.output_item.done", json!({"item": item}));
        }
        self.blocks += 1;
    }

    fn message(&self, content: Value) -> Value {
        json!({"type": "message", "id": self.id, "role": "assistant", "content": content})
    }

    fn event(&mut self, kind: &str, mut data: Value) {
        if !std::mem::replace(&mut self.begun, true) {
            self.request.begin(200, "text/event-stream");
            if self.anthropic {
                let mut message = self.message(json!([]));
                message["model"] = self.body()["model"].clone();
                message["usage"] = json!({"input_tokens": 1, "output_tokens": 0});
                self.event("message_start", json!({"message": message}));
            } else {
                self.event("response.created", json!({"response": {"id": self.id}}));
            }
        }
        data["type"] = kind.into();
        self.request
            .send(&format!("event: {kind}\ndata: {data}\n\n"));
    }
}

pub(super) fn list(value: &Value) -> impl DoubleEndedIterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

/// The texts of a message, a block or a result, however they are nested.
pub(super) fn texts(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(parts) => parts.iter().flat_map(texts).collect(),
        Value::Object(_) => (["text", "content", "output"].iter())
            .flat_map(|field| texts(&value[field]))
            .collect(),
        _ => Vec::new(),
    }
}
