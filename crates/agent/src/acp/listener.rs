//! Turns the agent's notifications, and its servers' reports, into session events.

use std::collections::HashSet;

use deskhand_chat::{Code, Notice, OWN_SERVER, PlanStep, Report};
use serde_json::Value;

use super::connection::Incoming;
use super::dialogue::Exit;
use super::tool_call::{self, Calls};
use super::{Login, SessionEvent, Task};
use crate::adapter;
use crate::text::one_line;

pub(super) struct Listener<'a> {
    task: &'a Task,
    /// The servers whose failure has been noted. Each is shown only once.
    failed_servers: HashSet<String>,
    /// Failures of servers, kept until there is a turn to show them in.
    unshown: Vec<Notice>,
    pub login: Login,
    calls: Calls,
    /// Codex ends a failed turn like any other, with the error as its answer. This is that text.
    pub failure: Option<String>,
}

impl<'a> Listener<'a> {
    pub fn new(task: &'a Task) -> Self {
        Self {
            task,
            failed_servers: HashSet::new(),
            unshown: Vec::new(),
            login: Login::Unknown,
            calls: Calls::default(),
            failure: None,
        }
    }

    pub fn begin_turn(&mut self) {
        (self.calls, self.failure) = (Calls::default(), None);
        self.show_failures();
    }

    /// Handles the messages that matter even when no turn runs. The rest is a loaded session's
    /// replay or the tail of a cancelled turn, and must not be taken for the next answer.
    pub fn between_turns(&mut self, message: Incoming) {
        match message {
            Incoming::Notification { method, params } if method == "_auth/status_update" => {
                let status = &params["authStatus"];
                self.login = match status["label"].as_str() {
                    _ if status["kind"] == "none" => Login::Missing,
                    Some(label) => Login::Present(one_line(label, 80)),
                    None => Login::Unknown,
                };
                self.task.emit(SessionEvent::Login(self.login.clone()));
            }
            Incoming::Report(Report::Called(mut report)) => {
                for password in report.passwords.drain(..) {
                    self.task.emit(SessionEvent::Password(password));
                }
                self.calls.add_report(report);
            }
            Incoming::Report(Report::Failed { server, why }) => self.server_failed(&server, &why),
            _ => {}
        }
    }

    pub fn during_turn(&mut self, message: Incoming) -> Result<(), Exit> {
        match message {
            Incoming::Notification { method, params } if method == "session/update" => {
                self.on_update(&params["update"]);
            }
            Incoming::Notification { method, params } if method == "_claude/sdkMessage" => {
                self.on_retry(&params["message"])?;
            }
            Incoming::Permission { params, reply } => {
                // Codex sends little more than the id of a call that it has already announced.
                let (title, detail) = self.calls.update(&params["toolCall"]).question();
                self.task.emit(SessionEvent::Question {
                    title,
                    detail,
                    choices: tool_call::choices(&params["options"]),
                    reply,
                });
            }
            other => self.between_turns(other),
        }
        self.show_failures();
        Ok(())
    }

    fn on_update(&mut self, update: &Value) {
        let event = match update["sessionUpdate"].as_str().unwrap_or_default() {
            "agent_message_chunk" => {
                match (update["content"]["text"].as_str(), &mut self.failure) {
                    (None | Some(""), _) => return,
                    (Some(text), Some(failure)) => return failure.push_str(text),
                    (Some(text), None) => SessionEvent::Text(text.into()),
                }
            }
            "session_info_update" => {
                let codex = &update["_meta"]["codex"];
                if codex["threadStatus"]["type"] == "systemError" {
                    self.failure = Some(String::new());
                }
                if codex["error"]["willRetry"] != true {
                    return;
                }
                let why = codex["error"]["additionalDetails"].as_str();
                let why = one_line(why.unwrap_or("no answer"), 200);
                SessionEvent::Progress(Some(format!("Trying the model again: {why}")))
            }
            "tool_call" | "tool_call_update" => {
                let call = self.calls.update(update);
                let (id, call) = (call.id().into(), call.entry());
                SessionEvent::Tool { id, call }
            }
            "plan" => {
                let steps = update["entries"].as_array().into_iter().flatten();
                let steps = steps.take(100).map(|step| PlanStep {
                    text: one_line(step["content"].as_str().unwrap_or_default(), 300),
                    status: tool_call::status(&step["status"]),
                });
                SessionEvent::Plan(steps.collect())
            }
            "notice" => {
                let title = update["title"].as_str().unwrap_or_default();
                let server = title.strip_prefix("MCP server \"");
                if let Some((name, _)) = server.and_then(|rest| rest.split_once('"')) {
                    return self.server_failed(name, "it did not answer");
                }
                let more = update["description"].as_str().unwrap_or_default();
                let message = one_line(&format!("{title} {more}"), 500);
                SessionEvent::Notice(Notice::info(Code::AgentNotice, message))
            }
            _ => return,
        };
        self.task.emit(event);
    }

    fn on_retry(&self, retry: &Value) -> Result<(), Exit> {
        let (attempt, limit) = (&retry["attempt"], &retry["max_retries"]);
        let problem = match retry["error_status"].as_u64() {
            // The first retry may follow the renewal of an expired login.
            Some(401 | 403) if attempt == 1 => return Ok(()),
            Some(401 | 403) => return Err(Exit::Failed(adapter::key_refused(&self.task.agent))),
            Some(status) => format!("The model answered with error {status}"),
            None => "The model cannot be reached".into(),
        };
        let text = format!("{problem}; trying again ({attempt} of {limit})");
        self.task.emit(SessionEvent::Progress(Some(text)));
        Ok(())
    }

    fn show_failures(&mut self) {
        for notice in self.unshown.drain(..) {
            self.task.emit(SessionEvent::Notice(notice));
        }
    }

    fn server_failed(&mut self, name: &str, why: &str) {
        if self.failed_servers.insert(name.into()) {
            let why = one_line(why, 400);
            let why = why.trim_end_matches('.');
            let remedy = match name {
                OWN_SERVER => "Run `deskhand doctor` to check it.",
                _ => "The other tools still work. Run `deskhand doctor` to check it.",
            };
            let message = format!("The MCP server {name:?} is not running: {why}.");
            let notice = Notice::error(Code::ServerFailed, message, remedy);
            self.unshown.push(notice);
        }
    }
}
