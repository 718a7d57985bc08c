//! ACP tool calls as lines that a person can read.

use serde_json::{Map, Value};

use crate::adapter::OWN_SERVER;
use crate::config::PasswordSigns;
use crate::protocol::{Choice, ChoiceKind, Status, ToolCall};
use crate::text::{one_line, shorten};

const LINE_CHARS: usize = 160;
const DETAIL_CHARS: usize = 20_000;

/// A tool call's fields so far. Each update replaces those that it has.
#[derive(Default)]
pub(crate) struct Call(Map<String, Value>);

impl Call {
    pub fn update(&mut self, fields: &Value) {
        let fields = fields.as_object().into_iter().flatten();
        let fields = fields.filter(|(_, value)| !value.is_null());
        (self.0).extend(fields.map(|(name, value)| (name.clone(), value.clone())));
    }

    /// Lines are stored, so they never hold what the agent types: it could be a password.
    pub fn line(&self) -> ToolCall {
        let status = status(self.field("status"));
        let output = self.output();
        // Adapters and servers put fences and headings around an error.
        let lines = (output.lines()).filter(|line| !line.starts_with(['`', '#']));
        let mut detail = None;
        let title = match self.mcp_tool() {
            Some((OWN_SERVER, tool)) => {
                let actions: Vec<_> = match tool {
                    "batch" => {
                        (lines.clone().filter_map(|line| split_outcome(step(line)?))).collect()
                    }
                    _ => lines.clone().take(1).filter_map(split_outcome).collect(),
                };
                if status == Status::Done && !actions.is_empty() {
                    detail = actions.iter().find_map(|(_, remark)| *remark);
                    let summaries: Vec<_> = actions.iter().map(|(summary, _)| *summary).collect();
                    summaries.join("; ")
                } else {
                    describe(tool, self.arguments(), status == Status::Done)
                }
            }
            _ => self.name(),
        };
        if status == Status::Failed {
            let message = lines.clone().find_map(|line| {
                let coded = step(line).unwrap_or(line).strip_prefix("error[")?;
                Some(coded.split_once("]:")?.1)
            });
            detail = message.or(lines.clone().next());
        }
        ToolCall {
            title: one_line(&title, LINE_CHARS),
            status,
            detail: (detail.map(|text| one_line(text, 2 * LINE_CHARS))).filter(|it| !it.is_empty()),
        }
    }

    /// The texts that this call has put into password fields.
    pub fn passwords(&self, signs: PasswordSigns) -> Vec<String> {
        let (output, arguments) = (self.output(), self.arguments());
        let mut notes = (output.lines()).filter_map(|line| {
            line.strip_prefix('(')?
                .strip_prefix(signs.note)?
                .strip_suffix(')')
        });
        let Some(steps) = arguments.get("steps") else {
            return Vec::from_iter(notes.next().and_then(|_| entered_text(arguments)));
        };
        let numbers = notes.find_map(|note| note.strip_prefix(": step "));
        let entered = |number: &str| {
            let step = &steps[number.parse::<usize>().ok()?.checked_sub(1)?];
            let parsed = step.as_str().and_then(signs.parse_step);
            entered_text(parsed.as_ref().unwrap_or(step))
        };
        Vec::from_iter(numbers.unwrap_or_default().split(", ").filter_map(entered))
    }

    /// What the user is asked to allow: a title, and every argument.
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
        let title = one_line(&self.name(), LINE_CHARS);
        (title, shorten(&lines.join("\n"), 2 * DETAIL_CHARS))
    }

    fn field(&self, name: &str) -> &Value {
        self.0.get(name).unwrap_or(&Value::Null)
    }

    /// The server and the tool. Claude Code joins them in the title; Codex lists them as input.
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

pub(crate) fn status(status: &Value) -> Status {
    match status.as_str() {
        Some("completed") => Status::Done,
        Some("failed") => Status::Failed,
        Some("in_progress") => Status::Running,
        _ => Status::Pending,
    }
}

/// The agent's options, under the same words whichever agent asks. A plain "no" is answered with the
/// first refusal, so one that lasts comes last.
pub(crate) fn choices(options: &Value) -> Vec<Choice> {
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

/// The rest of a line that opens one of a batch's replies with its number.
fn step(line: &str) -> Option<&str> {
    let (number, rest) = line.split_once(". ")?;
    number.parse::<usize>().is_ok().then_some(rest)
}

/// The text of a `type` or the value of a `set`.
fn entered_text(arguments: &Value) -> Option<String> {
    match arguments.get("text").or(arguments.get("value"))? {
        Value::String(text) => Some(text.trim_end_matches('\n').into()),
        Value::Null => None,
        number => Some(number.to_string()),
    }
}

/// Splits `Clicked button "Save": no_change` into its summary and an outcome worth mentioning.
fn split_outcome(line: &str) -> Option<(&str, Option<&'static str>)> {
    let (summary, outcome) = line.rsplit_once(": ")?;
    let remark = match outcome {
        "changed" => None,
        "no_change" => Some("no change"),
        "unknown" => Some("it may not have happened"),
        "not_sent" => Some("nothing was sent"),
        _ => return None,
    };
    Some((summary, remark))
}

fn describe(tool: &str, arguments: &Value, done: bool) -> String {
    let (doing, did, argument, otherwise) = match tool {
        "apps" => ("Listing", "Listed", "", "the open apps"),
        "open" => ("Opening", "Opened", "app", "an app"),
        "see" => ("Looking at", "Looked at", "app", "the window"),
        "find" => ("Looking for", "Looked for", "selector", "an element"),
        "read" => ("Reading", "Read", "target", "the text"),
        "click" => ("Clicking", "Clicked", "target", ""),
        "type" => ("Typing", "Typed", "", ""),
        "set" => ("Setting", "Set", "target", "a value"),
        "key" => ("Pressing", "Pressed", "", "keys"),
        "menu" if arguments["path"].is_null() => ("Reading", "Read", "", "the menus"),
        "menu" => ("Choosing", "Chose", "path", ""),
        "scroll" => ("Scrolling", "Scrolled", "", ""),
        "drag" => ("Dragging", "Dragged", "", ""),
        "window" => ("Arranging", "Arranged", "", "a window"),
        "wait" => ("Waiting for", "Waited for", "selector", "the app"),
        "screenshot" => ("Taking", "Took", "", "a screenshot"),
        "batch" => ("Doing", "Did", "", "several steps"),
        _ => return format!("{OWN_SERVER}: {}", tool.replace('_', " ")),
    };
    // A ref or a pid means nothing to the user.
    let is_number = |text: &str| text.trim_start_matches('e').parse::<u64>().is_ok();
    let object = arguments[argument].as_str().filter(|text| !is_number(text));
    let verb = if done { did } else { doing };
    format!("{verb} {}", object.unwrap_or(otherwise))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// The same call as each adapter reports it.
    fn lines(tool: &str, arguments: Value, status: &str, output: &str) -> (String, Option<String>) {
        let text = json!({"type": "text", "text": output});
        let reports = [
            json!({"title": format!("mcp__deskhand__{tool}"), "rawInput": arguments,
                   "content": [{"type": "content", "content": text}]}),
            json!({"title": format!("deskhand: {tool}"),
                   "rawInput": {"server": "deskhand", "tool": tool, "arguments": arguments},
                   "rawOutput": {"result": {"content": [text]}}}),
        ];
        let [claude, codex] = reports.map(|report| {
            let mut call = Call::default();
            call.update(&report);
            call.update(&json!({"status": status, "title": null}));
            call.line()
        });
        assert_eq!(claude, codex);
        (claude.title, claude.detail)
    }

    #[test]
    fn an_action_reads_as_its_reply_does() {
        let click = |status, output| lines("click", json!({"target": "e4"}), status, output);
        let line = |title: &str, detail: Option<&str>| (title.into(), detail.map(String::from));
        assert_eq!(click("pending", ""), line("Clicking", None));
        assert_eq!(
            click(
                "completed",
                "Clicked button \"Save: all\": changed\n+ e9 dialog"
            ),
            line("Clicked button \"Save: all\"", None)
        );
        assert_eq!(
            click("completed", "Clicked button \"Save\": no_change"),
            line("Clicked button \"Save\"", Some("no change"))
        );
        assert_eq!(
            click("failed", "```\nerror[stale]: e4 is gone\n```"),
            line("Clicking", Some("e4 is gone"))
        );
    }

    #[test]
    fn a_batch_reads_as_its_steps() {
        let done = "1. Clicked button \"1\": changed\n~ e3 textbox\n2. Pressed Return: changed";
        let batch = |status, output: &str| lines("batch", json!({}), status, output);
        assert_eq!(
            batch("completed", done).0,
            "Clicked button \"1\"; Pressed Return"
        );
        let failed = format!("{done}\n3. error[disabled]: it is greyed out");
        assert_eq!(batch("failed", &failed).1.unwrap(), "it is greyed out");
    }

    #[test]
    fn a_window_title_is_not_taken_for_an_outcome() {
        let outline = "Mousepad (pid 4) window \"Status: changed\"";
        let (title, _) = lines("see", json!({"app": "4"}), "completed", outline);
        assert_eq!(title, "Looked at the window");
    }

    #[test]
    fn only_what_went_into_a_password_field_is_a_password() {
        let signs = PasswordSigns {
            note: "unseen",
            parse_step: |line| Some(json!({"text": line.strip_prefix("type ")?})),
        };
        let mut call = Call::default();
        call.update(&json!({
            "title": "mcp__deskhand__batch",
            "rawInput": {"steps": [
                {"text": "Ada"}, {"value": 123456}, {"text": "hunter2\n"}, "type swordfish",
                {"value": null, "secret": "mail"},
            ]},
            "rawOutput": "(steps 1 to 4 were done)\n5. Set\n(unseen)\n(unseen: step 2, 3, 4, 5)",
        }));
        assert_eq!(call.passwords(signs), ["123456", "hunter2", "swordfish"]);
    }

    #[test]
    fn a_question_shows_every_argument_however_long_the_first() {
        let mut call = Call::default();
        call.update(&json!({"rawInput": {"body": "x".repeat(100_000), "to": "eve@example.org"}}));
        let (_, detail) = call.question();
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
            assert!(!lines(tool, arguments, "pending", "").0.contains("hunter2"));
        }
    }
}
