//! A model on loopback that the test itself plays, behind the real Claude Code and Codex adapters.
//!
//! ```no_run
//! use deskhand_testkit::{Desktop, find_ref};
//! use serde_json::json;
//!
//! let mut desktop = Desktop::start();
//! let model = desktop.scripted_model();
//! let output = desktop.ask(&model, &["--agent", "codex", "save it"], |mut turn| {
//!     let outline = turn.ok("see", json!({}));
//!     turn.ok("click", json!({"target": find_ref(&outline, r#"button "Save""#)}));
//!     turn.say("Saved.");
//! });
//! assert!(output.ok().contains("Saved."));
//! ```
//!
//! Where something else sends the prompt, such as the launcher, [`Model::turn`] waits for it.
//!
//! Every request, in a turn or on the side, is checked against the desktop's settings file. If one
//! offers a tool that those do not give the agent, the test fails when the [`Model`] is dropped.

mod adapters;
mod given;
pub mod greeting;
pub mod http;
mod tools;
mod wire;

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;
use std::sync::atomic::{AtomicU16, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};

use serde_json::Value;

use crate::{Desktop, Output, Process, wait_for};
pub use adapters::{install_packages, package_cache};
use given::Given;
use wire::Exchange;

#[derive(Default)]
struct Shared {
    requests: Mutex<Requests>,
    /// The HTTP status that every request gets, or zero.
    refusal: AtomicU16,
}

#[derive(Default)]
struct Requests {
    unanswered: Vec<Exchange>,
    /// The tool calls whose results a [`Turn`] is waiting for.
    awaited: HashSet<String>,
    asides: usize,
    given: Given,
    /// What requests have offered beyond that.
    surplus: BTreeSet<String>,
}

impl Shared {
    fn requests(&self) -> MutexGuard<'_, Requests> {
        self.requests.lock().unwrap_or_else(|it| it.into_inner())
    }

    fn take(&self, wanted: impl Fn(&Exchange, &Requests) -> bool) -> Option<Exchange> {
        let mut requests = self.requests();
        let index = (requests.unanswered.iter()).position(|it| wanted(it, &requests))?;
        Some(requests.unanswered.remove(index))
    }
}

/// Speaks Anthropic's Messages API and OpenAI's Responses API.
pub struct Model {
    server: http::Server,
    shared: Arc<Shared>,
}

impl Model {
    /// `settings` is deskhand's settings file, which says what the agents were given.
    fn start(settings: PathBuf) -> Self {
        let shared = Arc::<Shared>::default();
        let state = shared.clone();
        let server = http::Server::start(move |request| {
            let mut exchange = Exchange::new(request);
            {
                let requests = &mut *state.requests();
                requests.given.read(&settings);
                requests.surplus.extend(requests.given.surplus(&exchange));
            }
            match state.refusal.load(Ordering::SeqCst) {
                0 if !exchange.is_prompt() => exchange.not_found(),
                0 if exchange.is_aside() => {
                    state.requests().asides += 1;
                    exchange.write(r#"{"title": "A title"}"#);
                    exchange.finish("end_turn");
                }
                0 => state.requests().unanswered.push(exchange),
                status => exchange.refuse(status),
            }
        });
        Self { server, shared }
    }

    /// How many requests the agents have made on the side, such as for a title.
    pub fn asides(&self) -> usize {
        self.shared.requests().asides
    }

    pub fn url(&self) -> String {
        self.server.url()
    }

    /// Answers every request with this HTTP status from now on, or with none as usual.
    pub fn refuse(&self, status: Option<u16>) {
        (self.shared.refusal).store(status.unwrap_or(0), Ordering::SeqCst);
    }

    /// Waits for an agent to bring a new prompt.
    #[track_caller]
    pub fn turn(&self) -> Turn {
        wait_for("an agent to bring a prompt", || {
            self.try_turn().ok_or("none has")
        })
    }

    /// Like [`Self::turn`], and fails at once if the process that sends the prompt ends.
    #[track_caller]
    pub fn turn_of(&self, process: Process) -> (Turn, Process) {
        let turn = wait_for("an agent to bring a prompt", || match self.try_turn() {
            None if process.is_running() => Err("none has"),
            turn => Ok(turn),
        });
        match turn {
            Some(turn) => (turn, process),
            None => panic!("no prompt reached the model: {}", process.output()),
        }
    }

    /// A new prompt, if one is waiting.
    pub fn try_turn(&self) -> Option<Turn> {
        let exchange = self.shared.take(|exchange, requests| {
            !(requests.awaited.iter()).any(|call| exchange.result(call).is_some())
        })?;
        Some(Turn {
            shared: self.shared.clone(),
            prompt: exchange.prompt(),
            exchange,
            call: None,
        })
    }
}

impl Drop for Model {
    fn drop(&mut self) {
        let surplus = std::mem::take(&mut self.shared.requests().surplus);
        assert!(
            surplus.is_empty() || std::thread::panicking(),
            "the model was offered what the agent was not given: {surplus:#?}"
        );
    }
}

/// The model's side of one prompt. An agent takes a dropped turn for a network fault and asks again,
/// so finish it with [`Self::say`], or keep it until the agent has been cancelled.
pub struct Turn {
    shared: Arc<Shared>,
    exchange: Exchange,
    prompt: String,
    call: Option<String>,
}

impl Turn {
    /// The user's message, with what deskhand added to it.
    pub fn prompt(&self) -> &str {
        &self.prompt
    }

    /// Every text that the model has been sent: instructions, earlier turns and tool results.
    pub fn context(&self) -> String {
        self.exchange.context()
    }

    pub fn model(&self) -> &str {
        self.exchange.body()["model"].as_str().unwrap_or_default()
    }

    /// The API key that the request came with.
    pub fn key(&self) -> &str {
        self.exchange.key()
    }

    /// The tools on offer. Those of MCP servers are named `mcp__SERVER__TOOL`.
    pub fn tools(&self) -> Vec<String> {
        self.exchange.tools()
    }

    /// Calls a tool and returns its result, an error's text included. A plain name is one of
    /// deskhand's tools, and `SERVER__TOOL` is another server's.
    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> String {
        self.start_call(tool, arguments);
        self.result()
    }

    /// A [`call`](Self::call) that must not give one of deskhand's errors.
    #[track_caller]
    pub fn ok(&mut self, tool: &str, arguments: Value) -> String {
        let result = self.call(tool, arguments.clone());
        assert!(!result.contains("error["), "{tool} {arguments}: {result}");
        result
    }

    /// Starts a call, so that the test can answer its question or stop it.
    #[track_caller]
    pub fn start_call(&mut self, tool: &str, arguments: Value) {
        let (server, tool) = tool.split_once("__").unwrap_or(("deskhand", tool));
        let name = format!("mcp__{server}__{tool}");
        assert!(
            self.tools().contains(&name),
            "{name} is not among {:?}",
            self.tools()
        );
        let id = self.expect_result();
        self.exchange.call(&id, server, tool, &arguments);
    }

    /// Waits for the result of the call that was started.
    #[track_caller]
    pub fn result(&mut self) -> String {
        let id = self.call.clone().expect("a call has been started");
        self.exchange = wait_for("the agent to bring a tool's result", || {
            let brings = |exchange: &Exchange, _: &Requests| exchange.result(&id).is_some();
            self.shared.take(brings).ok_or("it has not")
        });
        self.forget_call();
        self.exchange.result(&id).unwrap_or_default()
    }

    /// Sets the agent's plan. A status is `pending`, `in_progress` or `completed`.
    #[track_caller]
    pub fn plan(&mut self, steps: &[(&str, &str)]) {
        let id = self.expect_result();
        self.exchange.plan(&id, steps);
        self.result();
    }

    /// Runs a command in the agent's own shell, and returns the result.
    #[track_caller]
    pub fn shell(&mut self, command: &str) -> String {
        let id = self.expect_result();
        self.exchange.shell(&id, command);
        self.result()
    }

    /// Streams text, and leaves the turn open.
    pub fn write(&mut self, text: &str) {
        self.exchange.write(text);
    }

    /// Streams text and ends the turn.
    pub fn say(mut self, text: &str) {
        self.exchange.write(text);
        self.exchange.finish("end_turn");
    }

    fn expect_result(&mut self) -> String {
        let id = wire::new_id("toolu");
        self.shared.requests().awaited.insert(id.clone());
        self.call = Some(id.clone());
        id
    }

    fn forget_call(&mut self) {
        if let Some(id) = self.call.take() {
            self.shared.requests().awaited.remove(&id);
        }
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        self.forget_call();
    }
}

impl Desktop {
    /// Runs `deskhand ask ARGS` while `script` plays the model.
    #[track_caller]
    pub fn ask(&self, model: &Model, args: &[&str], script: impl FnOnce(Turn)) -> Output {
        let (turn, ask) = self.start_ask(model, args);
        script(turn);
        ask.output()
    }

    /// Starts `deskhand ask ARGS` with its streams piped, and waits for its prompt.
    #[track_caller]
    pub fn start_ask(&self, model: &Model, args: &[&str]) -> (Turn, Process) {
        model.turn_of(self.deskhand_in_background(&[&["ask"], args].concat()))
    }
}
