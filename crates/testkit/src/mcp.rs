//! A plain MCP client over standard input and output, which shows exactly what is on the wire.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc;

use serde_json::{Value, json};

use crate::{Desktop, PATIENCE, Process};

/// The result of a tool call.
#[derive(Debug)]
pub struct ToolReply {
    /// All its text blocks.
    pub text: String,
    pub is_error: bool,
    /// The whole JSON-RPC result or error.
    pub raw: Value,
}

/// A connection to an MCP server.
pub struct Mcp {
    pub process: Process,
    /// The server's answer to `initialize`.
    pub server: Value,
    /// Every line that the server has sent and this client has read.
    pub transcript: String,
    lines: mpsc::Receiver<String>,
    responses: HashMap<u64, Value>,
    last_id: u64,
}

impl Desktop {
    /// Connects to `deskhand mcp`, as a client that cannot ask its user anything.
    #[track_caller]
    pub fn mcp(&self) -> Mcp {
        self.mcp_with(&mut self.deskhand_command(&["mcp"]), json!({}))
    }

    /// `deskhand mcp` with these options, and with pipes for a client to talk through.
    pub fn mcp_server(&self, options: &[&str]) -> Command {
        let mut server = self.deskhand_command(&[&["mcp"], options].concat());
        server.stdin(Stdio::piped()).stdout(Stdio::piped());
        server
    }

    /// Connects to any server, declaring these client capabilities.
    #[track_caller]
    pub fn mcp_with(&self, server: &mut Command, capabilities: Value) -> Mcp {
        let mut process = self.spawn(server.stdin(Stdio::piped()).stdout(Stdio::piped()));
        let output = BufReader::new(process.child.stdout.take().expect("piped"));
        let (sender, lines) = mpsc::channel();
        std::thread::spawn(move || {
            (output.lines().map_while(Result::ok)).try_for_each(|line| sender.send(line))
        });
        let mut mcp = Mcp {
            process,
            server: Value::Null,
            transcript: String::new(),
            lines,
            responses: HashMap::new(),
            last_id: 0,
        };
        let hello = json!({
            "protocolVersion": "2025-06-18",
            "capabilities": capabilities,
            "clientInfo": {"name": "deskhand-testkit", "version": "1"},
        });
        mcp.server = mcp.request("initialize", hello)["result"].take();
        mcp.notify("notifications/initialized", json!({}));
        mcp
    }
}

impl Mcp {
    /// The tools that the server lists.
    #[track_caller]
    pub fn tools(&mut self) -> Vec<Value> {
        let response = self.request("tools/list", json!({}));
        let tools = response["result"]["tools"].as_array();
        tools.expect("a list of tools").clone()
    }

    /// Calls a tool and waits for its reply.
    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> ToolReply {
        let id = self.start_call(tool, arguments);
        self.finish_call(id)
    }

    /// The text of a call that must succeed.
    #[track_caller]
    pub fn ok(&mut self, tool: &str, arguments: Value) -> String {
        let reply = self.call(tool, arguments.clone());
        assert!(!reply.is_error, "{tool} {arguments}: {}", reply.raw);
        reply.text
    }

    /// Calls a tool without waiting, and returns the request's id.
    #[track_caller]
    pub fn start_call(&mut self, tool: &str, arguments: Value) -> u64 {
        self.start("tools/call", json!({"name": tool, "arguments": arguments}))
    }

    /// Waits for the reply to a [`start_call`](Self::start_call).
    #[track_caller]
    pub fn finish_call(&mut self, id: u64) -> ToolReply {
        let mut response = self.finish(id);
        let refused = response.get("error").is_some();
        let raw = response[if refused { "error" } else { "result" }].take();
        let blocks = raw["content"].as_array().into_iter().flatten();
        let texts = blocks.map(|block| &block["text"]).chain([&raw["message"]]);
        let texts: Vec<_> = texts.filter_map(Value::as_str).collect();
        ToolReply {
            text: texts.join("\n"),
            is_error: refused || raw["isError"] == true,
            raw,
        }
    }

    /// Sends a request and returns the whole response.
    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.start(method, params);
        self.finish(id)
    }

    #[track_caller]
    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({"jsonrpc": "2.0", "method": method, "params": params}));
    }

    /// Waits for a request from the server, such as an elicitation.
    #[track_caller]
    pub fn next_request(&mut self) -> Value {
        loop {
            if let Some(request) = self.receive() {
                return request;
            }
            let early = &self.responses;
            assert!(early.is_empty(), "answered without asking: {early:?}");
        }
    }

    /// Answers a request from the server.
    #[track_caller]
    pub fn respond(&mut self, request: &Value, result: Value) {
        self.send(json!({"jsonrpc": "2.0", "id": request["id"], "result": result}));
    }

    /// Sends one line as it is, valid or not.
    #[track_caller]
    pub fn send(&mut self, line: impl ToString) {
        let input = self.process.child.stdin.as_mut().expect("not closed");
        let line = line.to_string() + "\n";
        input.write_all(line.as_bytes()).expect("the server reads");
    }

    /// Closes the server's input, as a client that quits does.
    pub fn close(&mut self) {
        drop(self.process.child.stdin.take());
    }

    #[track_caller]
    fn start(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        let id = self.last_id;
        self.send(json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}));
        id
    }

    #[track_caller]
    fn finish(&mut self, id: u64) -> Value {
        loop {
            if let Some(response) = self.responses.remove(&id) {
                return response;
            }
            if let Some(request) = self.receive() {
                panic!("the server asked instead of answering: {request}");
            }
        }
    }

    /// Reads one message. It returns a request, keeps a response for later, and skips the rest.
    #[track_caller]
    fn receive(&mut self) -> Option<Value> {
        let line = (self.lines.recv_timeout(PATIENCE)).expect("a message from the MCP server");
        self.transcript.extend([&line, "\n"]);
        let Ok(message) = serde_json::from_str::<Value>(&line) else {
            panic!("the MCP server wrote something other than JSON: {line}");
        };
        if message.get("method").is_some() {
            return message.get("id").is_some().then_some(message);
        }
        self.responses.insert(message["id"].as_u64()?, message);
        None
    }
}
