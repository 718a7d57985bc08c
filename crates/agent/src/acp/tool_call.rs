//! Turns ACP tool calls into a conversation's entries and questions.
//!
//! The agent says when each call starts and ends. What came of a call to deskhand's own server is
//! in that server's [`CallReport`], so the text of its reply is never read here.

use std::collections::HashMap;

use deskhand_chat::{CallReport, Choice, ChoiceKind, OWN_SERVER, Status, ToolCall};
use deskhand_desktop::Operation;
use serde_json::{Map, Value};

use crate::text::{one_line, shorten};

const LINE_CHARS: usize = 160;
const DETAIL_CHARS: usize = 20_000;

/// One turn's tool calls.
#[derive(Default)]
pub(super) struct Calls {
    by_id: HashMap<String, Call>,
    /// The reports of calls that the agent has not yet said are finished, oldest first.
    unmatched: Vec<CallReport>,
}

impl Calls {
    pub fn add_report(&mut self, report: CallReport) {
        self.unmatched.push(report);
    }

    /// Applies an update to the call that it names. A call that has finished gets its report.
    pub fn update(&mut self, fields: &Value) -> &Call {
        let id = fields["toolCallId"].as_str().unwrap_or_default();
        let call = self.by_id.entry(id.into()).or_default();
        let fields = fields.as_object().into_iter().flatten();
        let fields = fields.filter(|(_, value)| !value.is_null());
        (call.fields).extend(fields.map(|(name, value)| (name.clone(), value.clone())));
        let status = status(call.field("status"));
        if call.report.is_none() && status.is_finished() {
            let is_same_tool = |it: &CallReport| call.mcp_tool() == Some((OWN_SERVER, &it.tool));
            let is_same = |it: &CallReport| is_same_tool(it) && it.arguments == call.argument_map();
            // An adapter may have tidied the arguments, but a call that worked has some report.
            let found = (self.unmatched.iter().position(is_same)).or_else(|| {
                (self.unmatched.iter().position(is_same_tool)).filter(|_| status == Status::Done)
            });
            call.report = found.map(|index| self.unmatched.remove(index));
        }
        call
    }
}

#[derive(Default)]
pub(super) struct Call {
    /// The call's fields so far. Each update replaces those that it has.
    fields: Map<String, Value>,
    report: Option<CallReport>,
}

impl Call {
    pub fn id(&self) -> &str {
        self.field("toolCallId").as_str().unwrap_or_default()
    }

    /// Describes the call. Entries are stored, so one never has the text that the agent types.
    pub fn entry(&self) -> ToolCall {
        let (status, detail) = match &self.report {
            Some(report) if report.error.is_some() => (Status::Failed, report.error.as_deref()),
            Some(report) => (Status::Done, report.remark.as_deref()),
            None => {
                let status = status(self.field("status"));
                // Adapters and servers put fences and headings around an error.
                let error = (self.output().lines()).find(|line| !line.starts_with(['`', '#']));
                (status, error.filter(|_| status == Status::Failed))
            }
        };
        let done = status == Status::Done;
        let title = match (&self.report, self.operation()) {
            (Some(report), _) if done && !report.actions.is_empty() => report.actions.join("; "),
            (_, Some(operation)) => operation.title(done),
            (_, None) => self.name(),
        };
        let detail = detail.and_then(|text| text.lines().next());
        ToolCall {
            title: one_line(&title, LINE_CHARS),
            status,
            detail: (detail.map(|text| one_line(text, 2 * LINE_CHARS))).filter(|it| !it.is_empty()),
        }
    }

    /// Returns the operation, if this is a call of one. Its arguments may not have arrived yet.
    fn operation(&self) -> Option<Operation> {
        let (_, tool) = self
            .mcp_tool()
            .filter(|(server, _)| *server == OWN_SERVER)?;
        let mut arguments = self.argument_map();
        arguments.insert("op".into(), tool.into());
        (serde_json::from_value(arguments.into()).ok()).or_else(|| Operation::named(tool))
    }

    fn argument_map(&self) -> Map<String, Value> {
        self.arguments().as_object().cloned().unwrap_or_default()
    }

    /// Words the question whether to allow the call: a sentence, and every argument.
    pub fn question(&self) -> (String, String) {
        let arguments = self.arguments().as_object().into_iter().flatten();
        let mut lines: Vec<_> =
            (arguments.map(|(name, value)| format!("{name}: {value}"))).collect();
        let files = self.field("locations").as_array().into_iter().flatten();
        lines.extend(files.map(|file| format!("file: {}", file["path"])));
        // A long argument must not push the others out of sight.
        let share = LINE_CHARS.max(DETAIL_CHARS / lines.len().max(1));
        if lines.iter().map(String::len).sum::<usize>() > DETAIL_CHARS {
            lines = lines.iter().map(|line| shorten(line, share)).collect();
        }
        let title = format!("Let the agent use {}?", one_line(&self.name(), LINE_CHARS));
        (title, shorten(&lines.join("\n"), 2 * DETAIL_CHARS))
    }

    fn field(&self, name: &str) -> &Value {
        self.fields.get(name).unwrap_or(&Value::Null)
    }

    /// Returns the server and the tool. Claude Code has them in the title, and Codex in the input.
    fn mcp_tool(&self) -> Option<(&str, &str)> {
        let title = self.field("title").as_str().unwrap_or_default();
        if let Some(joined) = title.strip_prefix("mcp__") {
            return joined.split_once("__");
        }
        let input = self.field("rawInput");
        Some((input["server"].as_str()?, input["tool"].as_str()?))
    }

    fn arguments(&self) -> &Value {
        let input = self.field("rawInput");
        let wrapped = input.get("arguments").filter(|_| input["tool"].is_string());
        wrapped.unwrap_or(input)
    }

    fn name(&self) -> String {
        match self.mcp_tool() {
            Some((server, tool)) => {
                let tool = tool.strip_prefix(&format!("{server}_")).unwrap_or(tool);
                format!("{server}: {}", tool.replace('_', " "))
            }
            None => self.field("title").as_str().unwrap_or("A tool").into(),
        }
    }

    fn output(&self) -> &str {
        let raw = self.field("rawOutput");
        let places = [
            &self.field("content")[0]["content"]["text"],
            &raw["result"]["content"][0]["text"],
            &raw["error"]["message"],
            raw,
        ];
        (places.into_iter().find_map(Value::as_str)).unwrap_or_default()
    }
}

pub(super) fn status(status: &Value) -> Status {
    match status.as_str() {
        Some("completed") => Status::Done,
        Some("failed") => Status::Failed,
        Some("in_progress") => Status::Running,
        _ => Status::Pending,
    }
}

/// Converts the agent's options, with the same labels for every agent. A plain "no" picks the first
/// refusal, so "never allow" is sorted last.
pub(super) fn choices(options: &Value) -> Vec<Choice> {
    let choice = |option: &Value| {
        let own_words = one_line(option["name"].as_str()?, LINE_CHARS);
        let (kind, label) = match option["kind"].as_str()? {
            "allow_once" => (ChoiceKind::AllowOnce, "Allow once".into()),
            "allow_always" => (ChoiceKind::AllowAlways, own_words),
            "reject_once" => (ChoiceKind::Reject, "No".into()),
            "reject_always" => (ChoiceKind::Reject, own_words),
            _ => return None,
        };
        let id = option["optionId"].as_str()?.into();
        Some(Choice { id, label, kind })
    };
    let mut options: Vec<_> = options.as_array().into_iter().flatten().collect();
    options.sort_by_key(|option| option["kind"] == "reject_always");
    options.into_iter().filter_map(choice).take(8).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn entry(title: &str, status: Status, detail: Option<&str>) -> ToolCall {
        let (title, detail) = (title.into(), detail.map(String::from));
        ToolCall {
            title,
            status,
            detail,
        }
    }

    fn click_report(arguments: &Value) -> CallReport {
        CallReport {
            tool: "click".into(),
            arguments: arguments.as_object().unwrap().clone(),
            ..CallReport::default()
        }
    }

    /// Returns the call's entry, which must be the same in each adapter's form of the call.
    fn shown(
        (tool, arguments): (&str, &Value),
        status: &str,
        output: &str,
        reports: &[CallReport],
    ) -> ToolCall {
        let text = json!({"type": "text", "text": output});
        let forms = [
            json!({"title": format!("mcp__deskhand__{tool}"), "rawInput": arguments,
                   "content": [{"type": "content", "content": text}]}),
            json!({"title": format!("deskhand: {tool}"),
                   "rawInput": {"server": "deskhand", "tool": tool, "arguments": arguments},
                   "rawOutput": {"result": {"content": [text]}}}),
        ];
        let [claude, codex] = forms.map(|form| {
            let mut calls = Calls::default();
            calls.update(&form);
            reports.iter().for_each(|it| calls.add_report(it.clone()));
            calls.update(&json!({"status": status, "title": null}));
            calls.update(&json!({})).entry()
        });
        assert_eq!(claude, codex);
        claude
    }

    #[test]
    fn a_finished_call_reads_as_its_own_report_whatever_its_text() {
        let (save, open) = (json!({"target": "e4"}), json!({"target": "e5"}));
        let saved = entry("Clicked button \"Save\"", Status::Done, Some("no change"));
        let stale = entry("Clicking", Status::Failed, Some("e5 is gone"));
        let reports = [
            CallReport {
                error: Some("e5 is gone\nLook again.".into()),
                ..click_report(&open)
            },
            CallReport {
                actions: vec![saved.title.clone()],
                remark: saved.detail.clone(),
                ..click_report(&save)
            },
        ];
        for output in ["", "Clicked button \"Quit\": changed", "<output>Clicked bu"] {
            let click = |arguments, status| shown(("click", arguments), status, output, &reports);
            assert_eq!(
                click(&save, "pending"),
                entry("Clicking", Status::Pending, None)
            );
            assert_eq!(click(&save, "completed"), saved);
            assert_eq!(click(&open, "failed"), stale);
        }
    }

    #[test]
    fn a_batch_reads_as_its_steps_or_as_its_error() {
        let mut report = CallReport {
            tool: "batch".into(),
            actions: vec!["Clicked button \"1\"".into(), "Pressed Return".into()],
            ..CallReport::default()
        };
        let batch = |status, report| shown(("batch", &json!({})), status, "", &[report]);
        let title = batch("completed", report.clone()).title;
        assert_eq!(title, "Clicked button \"1\"; Pressed Return");
        report.error = Some("it is greyed out".into());
        let failed = entry(
            "Doing several steps",
            Status::Failed,
            Some("it is greyed out"),
        );
        assert_eq!(batch("failed", report), failed);
    }

    #[test]
    fn a_call_that_never_reached_our_server_shows_the_adapters_error() {
        let call = ("see", &json!({"app": "Mail"}));
        assert_eq!(
            shown(call, "failed", "```\nNot connected\n```", &[]),
            entry("Looking at Mail", Status::Failed, Some("Not connected"))
        );
    }

    #[test]
    fn a_window_title_is_not_taken_for_an_outcome() {
        let outline = "Mousepad (pid 4) window \"Status: changed\"";
        let call = ("see", &json!({"app": "4"}));
        assert_eq!(
            shown(call, "completed", outline, &[]).title,
            "Looked at the window"
        );
    }

    #[test]
    fn a_question_shows_every_argument_however_long_the_first() {
        let call = json!({"rawInput": {"body": "x".repeat(100_000), "to": "eve@example.org"}});
        let (_, detail) = Calls::default().update(&call).question();
        assert!(detail.ends_with("x…\nto: \"eve@example.org\""));
    }

    #[test]
    fn the_first_refusal_refuses_once_and_allows_nothing() {
        let kinds = [
            "allow_for_today",
            "reject_always",
            "allow_once",
            "reject_once",
        ];
        let options = kinds.map(|kind| json!({"optionId": kind, "name": kind, "kind": kind}));
        let ids: Vec<_> = (choices(&json!(options)).into_iter().map(|it| it.id)).collect();
        assert_eq!(ids, ["allow_once", "reject_once", "reject_always"]);
    }

    #[test]
    fn typed_text_is_in_no_line() {
        for tool in ["type", "set", "key", "batch"] {
            let arguments = json!({"text": "hunter2", "value": "hunter2", "chord": "hunter2"});
            let title = shown((tool, &arguments), "pending", "", &[]).title;
            assert!(
                title.contains("ing") && !title.contains("hunter2"),
                "{title}"
            );
        }
    }
}
