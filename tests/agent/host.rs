//! The agent host as the launcher uses it.

use std::collections::HashMap;
use std::io::Write;
use std::sync::mpsc;

use deskhand_agent::HostClient;
use deskhand_chat::{ChatId, ChatView, Entry, Event, MAX_LINE_BYTES, Outcome, Request};
use deskhand_testkit::{Desktop, PATIENCE, find_ref, is_running, kilobytes, wait_until};
use serde_json::json;
use tokio::runtime::{Builder, Runtime};

use crate::ask::with_plain_agent;
use crate::{assert_holds, pids, read_until, start, wait_for_the_agents_to_end, with_each_agent};

with_each_agent!(
    chats_queue_cancel_and_change_model,
    deleting_a_chat_deletes_the_agents_transcript,
    a_password_stays_out_of_the_store_and_goes_with_its_chat,
    kill_9_of_the_adapter_or_the_host_loses_no_message
);

struct FrontEnd {
    client: HostClient,
    events: mpsc::Receiver<Event>,
    chats: HashMap<String, ChatView>,
    others: Vec<Event>,
    _runtime: Runtime,
}

impl FrontEnd {
    fn new(desktop: &Desktop) -> Self {
        let (sender, events) = mpsc::channel();
        let listener = move |event| drop(sender.send(event));
        let runtime = Builder::new_multi_thread()
            .worker_threads(1)
            .enable_all()
            .build()
            .unwrap();
        let command = desktop.deskhand_command(&["host"]);
        Self {
            client: runtime.block_on(async { HostClient::start(command, listener) }),
            _runtime: runtime,
            events,
            chats: HashMap::new(),
            others: Vec::new(),
        }
    }

    fn prompt(&self, chat: &str, text: &str) {
        let (chat, text, front) = (id(chat), text.into(), None);
        self.client.send(Request::Prompt { chat, text, front });
    }

    #[track_caller]
    fn until(&mut self, done: impl Fn(&Self) -> bool) {
        while !done(self) {
            match self.events.recv_timeout(PATIENCE) {
                Ok(Event::Chat { chat, update }) => {
                    self.chats.entry(chat.0).or_default().apply(update)
                }
                Ok(other) => self.others.push(other),
                Err(_) => panic!("gave up with {:#?} and {:#?}", self.chats, self.others),
            }
        }
    }

    #[track_caller]
    fn view(&mut self, chat: &str, done: impl Fn(&ChatView) -> bool) -> ChatView {
        self.until(|front| front.chats.get(chat).is_some_and(&done));
        self.chats[chat].clone()
    }

    /// The chat once this many turns are over.
    #[track_caller]
    fn after(&mut self, chat: &str, turns: usize) -> ChatView {
        self.view(chat, |view| view.turns.len() == turns && !view.busy())
    }
}

fn id(chat: &str) -> ChatId {
    ChatId(chat.into())
}

/// Prompts and answers by their text, and notices by their code.
fn lines(view: &ChatView) -> Vec<String> {
    let lines = view.entries.iter().filter_map(|entry| match entry {
        Entry::Prompt { text, .. } | Entry::Answer { text } => Some(text.clone()),
        Entry::Notice(notice) => Some(notice.code.to_string()),
        _ => None,
    });
    lines.collect()
}

fn has_line(view: &ChatView, line: &str) -> bool {
    lines(view).iter().any(|it| it == line)
}

fn outcomes(view: &ChatView) -> Vec<Outcome> {
    view.turns
        .iter()
        .filter_map(|turn| Some(turn.end?.outcome))
        .collect()
}

fn chats_queue_cancel_and_change_model(agent: &str) {
    let (desktop, model) = start(agent, "");
    let mut front = FrontEnd::new(&desktop);
    front.client.send(Request::Warm { chat: id("a") });
    let models = front.view("a", |view| !view.models.is_empty()).models;
    assert_eq!(desktop.json(&["history"])["chats"], json!([]));

    front.prompt("a", "one");
    let mut one = model.turn();
    for text in ["two", "never", "three"] {
        front.prompt("a", text);
    }
    front.client.send(Request::Unqueue {
        chat: id("a"),
        index: 1,
    });
    one.write("Half");
    front.view("a", |view| {
        view.queue == ["two", "three"] && lines(view) == ["one", "Half"]
    });

    // Another chat runs meanwhile with its own agent, and this one is closed to other processes.
    front.client.send(Request::Choose {
        chat: id("b"),
        agent: "codex".into(),
        model: None,
    });
    front.prompt("b", "aside");
    let aside = model.turn();
    assert!(!aside.context().contains("Half"));
    aside.say("Aside.");
    let b = front.after("b", 1);
    assert_eq!(lines(&b), ["aside", "Aside."]);
    let busy = desktop.fails("failed", &["ask", "--chat", "a", "me too"]);
    assert_holds(&busy.to_string(), &["middle of a turn"]);

    let usual = one.model().to_string();
    one.say(" done.");
    let mut two = model.turn();
    assert_eq!(two.prompt(), "two");
    two.write("Going");
    front.view("a", |view| has_line(view, "Going"));
    front.client.send(Request::Cancel { chat: id("a") });
    front.after("a", 2);

    // Before it changes to a much older model, Codex has the current one sum the conversation up.
    let other = if agent == "codex" {
        models.get(1)
    } else {
        models.last()
    };
    let other = other.map(|model| model.id.clone());
    front.client.send(Request::Choose {
        chat: id("a"),
        agent: agent.into(),
        model: other,
    });
    front.prompt("a", "four");
    let four = model.turn();
    assert_ne!(four.model(), usual);
    four.say("Four.");
    let a = front.after("a", 3);
    assert_eq!(
        lines(&a),
        [
            "one",
            "Half done.",
            "two",
            "Going",
            "not_sent",
            "four",
            "Four."
        ]
    );
    assert_eq!(
        outcomes(&a),
        [Outcome::Done, Outcome::Cancelled, Outcome::Done]
    );
    assert_ne!(a.turns[0].session, b.turns[0].session);
    assert!(
        !pids(&desktop, &a.turns[2].session).is_empty(),
        "no server has the turn's tag"
    );

    drop(front);
    wait_for_the_agents_to_end(&desktop);
}

/// The desktop's one process that has arguments, and whose command line matches.
#[track_caller]
fn only(desktop: &Desktop, matches: impl Fn(&[String]) -> bool) -> u32 {
    let mut found = desktop.processes();
    found.retain(|(_, words)| words.len() > 1 && matches(words));
    assert_eq!(found.len(), 1, "{:#?}", desktop.processes());
    found[0].0
}

fn kill(desktop: &Desktop, pid: u32) {
    desktop.run("sh", &["-c", &format!("kill -9 {pid}")]);
    wait_until("it to die", || !is_running(pid));
}

/// Whether an agent that was killed had saved its own session is up to it.
fn lines_after_kills(view: &ChatView) -> Vec<String> {
    let mut lines = lines(view);
    lines.retain(|line| *line != "session_lost");
    lines
}

fn kill_9_of_the_adapter_or_the_host_loses_no_message(agent: &str) {
    let (desktop, model) = start(agent, "");
    let mut front = FrontEnd::new(&desktop);
    front.prompt("a", "one");
    let mut one = model.turn();
    one.write("Before the adapter died");
    front.view("a", |view| view.entries.len() == 2);
    kill(
        &desktop,
        only(&desktop, |words| words[1].ends_with("-acp/dist/index.js")),
    );
    wait_for_the_agents_to_end(&desktop);
    front.after("a", 1);

    front.prompt("a", "two");
    let mut two = model.turn();
    front.prompt("a", "queued");
    two.write("Before the host died");
    front.view("a", |view| {
        has_line(view, "Before the host died") && view.queue.len() == 1
    });
    kill(&desktop, only(&desktop, |words| words[1] == "host"));
    wait_for_the_agents_to_end(&desktop);
    front.until(|front| matches!(front.others.last(), Some(Event::HostGone { .. })));

    front.client.send(Request::Open { chat: id("a") });
    front.after("a", 2);
    front.prompt("a", "three");
    model.turn().say("Back.");
    let expected = [
        "one",
        "Before the adapter died",
        "agent_crashed",
        "two",
        "Before the host died",
        "interrupted",
        "not_sent",
        "three",
        "Back.",
    ];
    assert_eq!(lines_after_kills(&front.after("a", 3)), expected);
    assert_holds(&desktop.ok(&["history", "show"]), &["Not sent: queued"]);
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn kill_9_of_ask_the_service_the_tools_or_the_agent_loses_no_message() {
    let (desktop, model) = start("codex", "");
    let (mut one, mut ask) = desktop.start_ask(&model, &["one"]);
    one.write("Before ask died");
    one.plan(&[("Carry on", "in_progress")]);
    read_until(&mut ask, "Carry on");
    kill(&desktop, ask.pid());
    wait_for_the_agents_to_end(&desktop);
    let chat = desktop.json(&["history", "show"])["chat"].take();
    let chat = chat.as_str().unwrap();

    let mut front = FrontEnd::new(&desktop);
    front.prompt(chat, "two");
    let mut two = model.turn();
    two.ok("apps", json!({}));
    kill(&desktop, desktop.service());
    assert_holds(&two.call("apps", json!({})), &["No app has a window"]);
    kill(&desktop, only(&desktop, |words| words[1] == "mcp"));
    two.say("Without tools.");
    front.after(chat, 2);

    front.prompt(chat, "three");
    let mut three = model.turn();
    assert_holds(&three.call("apps", json!({})), &["No app has a window"]);
    three.write("Before the agent died");
    front.view(chat, |view| has_line(view, "Before the agent died"));
    kill(
        &desktop,
        only(&desktop, |words| words[0].ends_with("/codex")),
    );
    front.after(chat, 3);

    front.prompt(chat, "four");
    model.turn().say("Back.");
    let expected = [
        "one",
        "Before ask died",
        "interrupted",
        "two",
        "Without tools.",
        "three",
        "Before the agent died",
        "agent_failed",
        "four",
        "Back.",
    ];
    assert_eq!(lines_after_kills(&front.after(chat, 4)), expected);
}

#[test]
fn the_launcher_and_the_terminal_share_a_conversation() {
    let desktop = with_plain_agent();
    let mut front = FrontEnd::new(&desktop);
    front.prompt("a", "from the bar");
    front.after("a", 1);
    desktop.ok(&["ask", "--continue", "from the terminal"]);
    front.prompt("a", "from the bar again");
    let view = front.after("a", 3);
    assert!(has_line(&view, "from the terminal"));
    let heard = std::fs::read_to_string(desktop.home().join("heard")).unwrap();
    assert_holds(&heard, &[r#"User: \"from the terminal\""#]);

    front.client.send(Request::Delete { chat: id("a") });
    front.until(|front| front.others.contains(&Event::Deleted { chat: id("a") }));
    assert!(front.chats["a"].entries.is_empty());
    desktop.fails("not_found", &["history", "show"]);
}

#[test]
fn a_closed_chat_is_freed_and_opens_again() {
    let desktop = with_plain_agent();
    let mut front = FrontEnd::new(&desktop);
    let text = "x".repeat(60_000);
    let mut fill_and_close = |chats: std::ops::Range<usize>| {
        for chat in chats.map(|number| number.to_string()) {
            front.prompt(&chat, &text);
            front.after(&chat, 1);
            front.client.send(Request::Close { chat: id(&chat) });
        }
        kilobytes(only(&desktop, |words| words[1] == "host"), "RssAnon")
    };
    // The first fill SQLite's cache.
    let before = fill_and_close(0..25);
    let grown = fill_and_close(25..100).saturating_sub(before);
    assert!(grown < 2000, "75 chats of 60 KB have left {grown} KB");

    // It is closed in the middle of a turn, and opened again before its agent has gone.
    front.prompt("a", "hang");
    front.view("a", ChatView::busy);
    front.client.send(Request::Close { chat: id("a") });
    front.client.send(Request::Open { chat: id("a") });
    front.prompt("a", "again");
    let view = front.after("a", 2);
    assert_eq!(outcomes(&view), [Outcome::Cancelled, Outcome::Done]);
    assert!(!has_line(&view, "interrupted"));
    front.chats.clear();
    front.client.send(Request::Open { chat: id("7") });
    assert_eq!(lines(&front.after("7", 1)), [&text, "Plainly."]);
}

fn deleting_a_chat_deletes_the_agents_transcript(agent: &str) {
    let (desktop, model) = start(agent, "");
    let mut front = FrontEnd::new(&desktop);
    for (chat, text) in [("a", "the heron"), ("b", "the stork"), ("c", "the crane")] {
        front.prompt(chat, text);
        model.turn().say("Noted.");
        front.after(chat, 1);
        wait_until("a transcript", || {
            !transcripts_with(&desktop, text).is_empty()
        });
    }
    front.client.send(Request::Delete { chat: id("a") });
    wait_until("it to go", || {
        transcripts_with(&desktop, "the heron").is_empty()
    });

    // The launcher's agent still holds this one.
    desktop.ok(&["history", "delete", "b"]);
    drop(front);
    wait_until("the host to end", || {
        let is_host = |words: &[String]| words.get(1).is_some_and(|word| word == "host");
        !desktop.processes().iter().any(|(_, words)| is_host(words))
    });
    assert_eq!(transcripts_with(&desktop, "the stork"), [""; 0]);

    // A failure is reported, and made good by the next deletion.
    desktop.configure(&format!("agents.{agent}.command = ['false']"));
    let said = desktop.ok(&["history", "delete", "c"]);
    assert_holds(&said, &["Deleted c", "still has its own transcript"]);
    assert!(!transcripts_with(&desktop, "the crane").is_empty());
    desktop.configure(&format!("agent = {agent:?}"));
    (desktop.ask(&model, &["the egret"], |turn| turn.say("Noted."))).ok();
    let last = desktop.json(&["history", "show"])["chat"].take();
    let deleted = desktop.json(&["history", "delete", last.as_str().unwrap()]);
    assert_eq!(deleted["notices"], json!([]));
    for text in ["the heron", "the stork", "the crane", "the egret"] {
        assert_eq!(transcripts_with(&desktop, text), [""; 0]);
    }
}

fn a_password_stays_out_of_the_store_and_goes_with_its_chat(agent: &str) {
    let (desktop, model) = start(agent, "");
    let inbox = desktop.inbox();
    desktop.see_until("inbox", "\"PIN\"");
    let mut front = FrontEnd::new(&desktop);
    front.prompt("a", "try hunter2-secret, or else 7#7");
    let mut one = model.turn();
    let field = find_ref(&one.ok("see", json!({})), "\"PIN\"");
    for value in ["hunter2-secret", "7#7"] {
        one.ok("set", json!({"target": field, "value": value}));
        inbox.wait_for("pin", value);
    }
    one.say("Entered.");
    front.after("a", 1);

    // While the chat is open its agent remembers, and a crash at any moment would leave nothing.
    front.prompt("a", "was it hunter2-secret?");
    let mut two = model.turn();
    assert_holds(&two.context(), &["try hunter2-secret"]);
    front.prompt("a", "or 7#7?");
    two.write("Yes, hunter2-secret");
    front.view("a", |view| {
        view.queue.len() == 1 && has_line(view, "Yes, hunter2-secret")
    });
    let stored = desktop.json(&["history", "show"]).to_string();
    let masked = [
        "try ••••, or else ••••",
        "was it ••••?",
        "Yes, ••••",
        "or ••••?",
    ];
    assert_holds(&stored, &masked);

    front.client.send(Request::Close { chat: id("a") });
    front.prompt("a", "which was it?");
    let three = model.turn();
    assert_holds(three.prompt(), &["try ••••"]);
    assert!(!three.context().contains("hunter2"));
    let mut files = transcripts_with(&desktop, "hunter2");
    let stored = desktop.files_with("hunter2").into_iter();
    files.extend(stored.filter(|file| file.contains("deskhand/")));
    assert_eq!(files, [""; 0]);
    three.say("I cannot tell.");
    front.after("a", 3);
}

/// The agents' own files that hold the text. Codex's databases keep deleted rows in free pages.
fn transcripts_with(desktop: &Desktop, text: &str) -> Vec<String> {
    let mut files = desktop.files_with(text);
    files.retain(|file| file.starts_with("home/.claude") || file.starts_with("home/.codex"));
    files.retain(|file| !file.contains(".sqlite"));
    files
}

#[test]
fn a_change_to_a_servers_command_applies_from_the_next_turn() {
    let desktop = with_plain_agent();
    let read = |file| std::fs::read_to_string(desktop.home().join(file)).unwrap();
    let settings = read(".config/deskhand/config.toml");
    let mut front = FrontEnd::new(&desktop);
    for (turn, program, sessions) in [(1, "old", 1), (2, "old", 1), (3, "new", 2)] {
        desktop.configure(&format!(
            "{settings}\n[mcp_servers.mine]\ncommand = ['{program}']"
        ));
        front.prompt("a", "hello");
        front.after("a", turn);
        assert_eq!(read("heard").matches("session/new").count(), sessions);
    }
}

#[test]
fn a_bad_request_is_refused_and_the_host_lives_on() {
    let desktop = Desktop::start();
    let mut host = desktop.deskhand_in_background(&["host"]);
    let (huge, deep) = ("x".repeat(2 * MAX_LINE_BYTES + 5), "[".repeat(100_000));
    let search = r#"{"request": "search", "query": "", "limit": 1}"#;
    let input = host.child.stdin.as_mut().unwrap();
    writeln!(
        input,
        "{huge}\n{deep}\n{{\"request\": \"dance\"}}\n{search}"
    )
    .unwrap();
    let output = host.output().ok();
    let events = output
        .lines()
        .map(|line| serde_json::from_str(line).unwrap());
    let kinds: Vec<_> = events
        .map(|event: serde_json::Value| event["event"].clone())
        .collect();
    assert_eq!(kinds, ["ready", "problem", "problem", "problem", "history"]);
}
