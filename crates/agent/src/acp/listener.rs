//! Turns what an agent says by itself into session events.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use serde_json::Value;

use super::connection::Incoming;
use super::dialogue::Ending;
use super::tool_call::{self, Call};
use super::{Login, SessionEvent, Task};
use crate::adapter::{self, OWN_SERVER};
use crate::protocol::{Notice, PlanStep};
use crate::text::one_line;

pub(super) struct Listener<'a> {
    task: &'a Task,
    pub reports: &'a Path,
    /// The servers whose failure the user has heard of.
    reported: HashSet<String>,
    pub login: Login,
    /// This turn's tool calls.
    pub calls: HashMap<String, Call>,
    /// Codex ends a failed turn like any other, with the error as its answer. This is that text.
    pub failure: Option<String>,
}

impl<'a> Listener<'a> {
    pub fn new(task: &'a Task, reports: &'a Path) -> Self {
        Self {
            task,
            reports,
            reported: HashSet::new(),
            login: Login::Unknown,
            calls: HashMap::new(),
            failure: None,
        }
    }

    /// Between turns only the login matters. The rest is a loaded session's replay or the tail of a
    /// cancelled turn, and must not pass for the next answer.
    pub fn overhear(&mut self, message: &Incoming) {
        if let Incoming::Notification { method, params } = message
            && method == "_auth/status_update"
        {
            let status = &params["authStatus"];
            self.login = match status["label"].as_str() {
                _ if status["kind"] == "none" => Login::Missing,
                Some(label) => Login::Present(one_line(label, 80)),
                None => Login::Unknown,
            };
            self.task.emit(SessionEvent::Login(self.login.clone()));
        }
    }

    pub fn hear(&mut self, message: Incoming) -> Result<(), Ending> {
        self.report_reaches();
        self.overhear(&message);
        match message {
            Incoming::Notification { method, params } => match method.as_str() {
                "session/update" => self.hear_update(&params["update"]),
                "_claude/sdkMessage" => self.hear_retry(&params["message"])?,
                _ => {}
            },
            Incoming::Permission { params, reply } => {
                // Codex sends little more than the id of a call that it has already announced.
                let (title, detail) = self.call(&params["toolCall"]).1.question();
                self.task.emit(SessionEvent::Permission {
                    title,
                    detail,
                    choices: tool_call::choices(&params["options"]),
                    reply,
                });
            }
        }
        Ok(())
    }

    fn hear_update(&mut self, update: &Value) {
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
                let signs = self.task.config.password_signs;
                let (id, call) = self.call(update);
                let (call, passwords) = (call.line(), call.passwords(signs));
                for password in passwords {
                    self.task.emit(SessionEvent::Password(password));
                }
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
                    return self.report_server(name, "it did not answer");
                }
                let more = update["description"].as_str().unwrap_or_default();
                let message = one_line(&format!("{title} {more}"), 500);
                SessionEvent::Notice(Notice::info("agent_notice", message))
            }
            _ => return,
        };
        self.task.emit(event);
    }

    fn hear_retry(&self, retry: &Value) -> Result<(), Ending> {
        let (attempt, limit) = (&retry["attempt"], &retry["max_retries"]);
        let problem = match retry["error_status"].as_u64() {
            // The first retry may follow the renewal of an expired login.
            Some(401 | 403) if attempt == 1 => return Ok(()),
            Some(401 | 403) => return Err(Ending::Failed(adapter::key_refused(&self.task.agent))),
            Some(status) => format!("The model answered with error {status}"),
            None => "The model cannot be reached".into(),
        };
        let text = format!("{problem}; trying again ({attempt} of {limit})");
        self.task.emit(SessionEvent::Progress(Some(text)));
        Ok(())
    }

    fn call(&mut self, fields: &Value) -> (String, &Call) {
        let id = fields["toolCallId"].as_str().unwrap_or_default();
        let call = self.calls.entry(id.into()).or_default();
        call.update(fields);
        (id.into(), call)
    }

    /// Codex keeps quiet about a server that did not start, so `deskhand reach` leaves word itself.
    pub fn report_reaches(&mut self) {
        for reach in &self.task.config.reaches {
            if let Ok(why) = std::fs::read_to_string(self.reports.join(&reach.name))
                && !why.is_empty()
            {
                self.report_server(&reach.name, &why);
            }
        }
    }

    fn report_server(&mut self, name: &str, why: &str) {
        if self.reported.insert(name.into()) {
            let why = one_line(why, 400);
            let why = why.trim_end_matches('.');
            let remedy = match name {
                OWN_SERVER => "Run `deskhand doctor` to check it.",
                _ => "The other tools still work. Run `deskhand doctor` to check it.",
            };
            let message = format!("The MCP server {name:?} is not running: {why}.");
            let notice = Notice::error("server_failed", message, remedy);
            self.task.emit(SessionEvent::Notice(notice));
        }
    }
}
