//! A client that acts on what it saw some time ago, as an agent does.

use std::collections::{BTreeMap, VecDeque};
use std::time::{Duration, Instant};

use deskhand_testkit::{Desktop, Mcp, refs};
use fastrand::Rng;
use serde_json::{Value, json};

use crate::apps::Kind;

/// How many elements a client remembers. The older ones are often gone.
const MEMORY: usize = 60;

/// The errors that a changing, stopped, dying or starting app explains.
const EXPECTED: [&str; 9] = [
    "stale",
    "not_found",
    "no_app",
    "unresponsive",
    "timeout",
    "no_tree",
    "interrupted",
    "covered",
    "ok",
];

#[derive(Default)]
pub struct Tally {
    /// By error code, or `ok`.
    pub replies: BTreeMap<String, usize>,
    /// For each item, the presses that were not reported as unsent.
    pub sent: BTreeMap<String, usize>,
    pub slowest: (Duration, String),
    pub faults: Vec<String>,
}

impl Tally {
    pub fn merge(mut self, other: Self) -> Self {
        for (all, more) in [
            (&mut self.replies, other.replies),
            (&mut self.sent, other.sent),
        ] {
            more.into_iter()
                .for_each(|(key, count)| *all.entry(key).or_default() += count);
        }
        self.slowest = self.slowest.max(other.slowest);
        self.faults.extend(other.faults);
        self
    }
}

#[derive(Clone)]
struct Element {
    reference: String,
    name: String,
    pid: u32,
}

pub struct Client<'a> {
    desktop: &'a Desktop,
    /// Without one, the client uses the command line.
    mcp: Option<Mcp>,
    random: Rng,
    known: VecDeque<Element>,
    pub tally: Tally,
}

impl<'a> Client<'a> {
    pub fn new(desktop: &'a Desktop, over_mcp: bool, random: Rng) -> Self {
        let mcp = over_mcp.then(|| desktop.mcp());
        Self {
            desktop,
            mcp,
            random,
            known: VecDeque::new(),
            tally: Tally::default(),
        }
    }

    pub fn step(&mut self, apps: &[(Kind, u32)]) {
        let (kind, pid) = apps[self.random.usize(..apps.len())];
        let app = pid.to_string();
        let (tool, arguments) = match (self.random.usize(..20), kind.is_editor()) {
            (0..8, _) if !self.known.is_empty() => return self.use_known_element(),
            (8, _) => ("apps", json!({})),
            (9, _) => ("see", json!({"app": app, "all": true})),
            (10, _) => ("find", json!({"app": app, "selector": "button"})),
            (11, true) => ("menu", json!({"app": app})),
            (12..15, true) => {
                let value = format!("línea {}", self.random.usize(..1000));
                (
                    "set",
                    json!({"app": app, "target": "textbox [1]", "value": value}),
                )
            }
            (11, false) => (
                "wait",
                json!({"app": app, "selector": "button \"Rotate\"", "timeout": 2}),
            ),
            (12..15, false) => ("click", json!({"app": app, "target": "button \"Rotate\""})),
            _ => return self.look(pid),
        };
        self.call(tool, arguments);
    }

    fn look(&mut self, pid: u32) {
        let (outline, _) = self.call("see", json!({"app": pid.to_string()}));
        for line in outline.lines() {
            let name = line.split('"').nth(1).unwrap_or_default();
            let is_ours = name.starts_with("Item ") || name.starts_with("Field ");
            let Some(reference) = refs(line, name).pop().filter(|_| is_ours) else {
                continue;
            };
            let mut same = self
                .known
                .iter()
                .filter(|known| known.reference == reference);
            if let Some(other) = same.find(|known| known.name != name) {
                self.tally
                    .faults
                    .push(format!("{reference} was {} and is {name}", other.name));
            }
            self.known.push_front(Element {
                reference,
                name: name.into(),
                pid,
            });
        }
        self.known.truncate(MEMORY);
    }

    fn use_known_element(&mut self) {
        let Element {
            reference,
            name,
            pid,
        } = self.known[self.random.usize(..self.known.len())].clone();
        let mut arguments = match self.random.usize(..4) {
            0 => json!({"app": pid.to_string(), "target": format!("\"{name}\"")}),
            _ => json!({"target": reference}),
        };
        let Some(field) = name.strip_prefix("Field ") else {
            let (_, maybe_sent) = self.call("click", arguments);
            *self.tally.sent.entry(name).or_default() += usize::from(maybe_sent);
            return;
        };
        if self.random.usize(..3) == 0 {
            let (text, _) = self.call("read", arguments);
            if text.contains(':') && !text.contains("error[") && !text.contains(field) {
                self.tally
                    .faults
                    .push(format!("{name} was read as {text:?}"));
            }
        } else {
            arguments["value"] = format!("{field}:{}", self.random.usize(..1000)).into();
            self.call("set", arguments);
        }
    }

    /// The reply, and whether it allows that something was sent to the app.
    fn call(&mut self, tool: &str, mut arguments: Value) -> (String, bool) {
        let (request, started) = (format!("{tool} {arguments}"), Instant::now());
        let (text, failed) = match &mut self.mcp {
            Some(mcp) => {
                let reply = mcp.call(tool, arguments);
                (reply.text, reply.is_error)
            }
            None => {
                arguments["op"] = tool.into();
                let output = self.desktop.deskhand(&["batch", &arguments.to_string()]);
                (output.text(), output.code != Some(0))
            }
        };
        let code = text
            .split_once("error[")
            .and_then(|(_, rest)| rest.split(']').next());
        let code = if failed { code.unwrap_or("none") } else { "ok" };
        *self.tally.replies.entry(code.into()).or_default() += 1;
        // Another client has written there since this one looked.
        let is_unread = code == "denied" && text.contains("text that it has not read");
        if !EXPECTED.contains(&code) && !is_unread {
            self.tally.faults.push(format!("{request}: {text}"));
        }
        self.tally.slowest =
            std::mem::take(&mut self.tally.slowest).max((started.elapsed(), request));
        let maybe_sent = !failed || text.contains("\noutcome: ");
        (text, maybe_sent)
    }
}
