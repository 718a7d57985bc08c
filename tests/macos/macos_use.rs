//! `deskhand mcp --macos-use`, driven by the official Rust SDK's client on a real GTK app.

use std::{fs, os::unix::fs::PermissionsExt, path::Path, process::Stdio};

use deskhand_testkit::{Desktop, Inbox, Options, PATIENCE, Page, wait_for};
use rmcp::{RoleClient, ServiceExt, model::CallToolRequestParams, service::RunningService};
use serde_json::{Value, json};
use tokio::{process::Child, runtime::Runtime, time::timeout};

struct Session {
    client: RunningService<RoleClient, ()>,
    server: Child,
    runtime: Runtime,
    pid: u32,
}

#[derive(Debug)]
struct Answer {
    text: String,
    failed: bool,
}

impl Session {
    fn start(desktop: &Desktop, pid: u32) -> Self {
        let runtime = Runtime::new().unwrap();
        let (client, server) = runtime.block_on(async {
            let command = desktop.deskhand_command(&["mcp", "--macos-use"]);
            let mut command = tokio::process::Command::from(command);
            let mut server = command
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .spawn()
                .unwrap();
            let pipes = (server.stdout.take().unwrap(), server.stdin.take().unwrap());
            (().serve(pipes).await.unwrap(), server)
        });
        Self {
            client,
            server,
            runtime,
            pid,
        }
    }

    fn call(&self, tool: &str, arguments: Value) -> Answer {
        let mut arguments = arguments.as_object().unwrap().clone();
        arguments.entry("pid").or_insert(self.pid.into());
        let suffix = if tool == "refresh" {
            "traversal"
        } else {
            "and_traverse"
        };
        let request = CallToolRequestParams::new(format!("macos-use_{tool}_{suffix}"))
            .with_arguments(arguments);
        let reply = self
            .runtime
            .block_on(async { timeout(PATIENCE, self.client.call_tool(request)).await });
        let reply = json!(reply.unwrap().unwrap());
        assert_eq!(reply["content"].as_array().unwrap().len(), 1);
        Answer {
            text: reply["content"][0]["text"].as_str().unwrap().to_owned(),
            failed: reply["isError"] == true,
        }
    }

    #[track_caller]
    fn ok(&self, tool: &str, arguments: Value) -> Answer {
        let answer = self.call(tool, arguments);
        assert!(
            !answer.failed && answer.line("status") == "success",
            "{}",
            answer.text
        );
        answer
    }

    #[track_caller]
    fn fails(&self, tool: &str, arguments: Value, expected: &str) {
        let answer = self.call(tool, arguments);
        assert!(
            answer.failed && answer.text.contains(expected),
            "{}",
            answer.text
        );
    }

    fn dump_with(&self, needle: &str) -> String {
        wait_for(needle, || match self.call("refresh", json!({})) {
            answer if !answer.failed && answer.dump().contains(needle) => Ok(answer.dump()),
            answer => Err(answer.text),
        })
    }
}

impl Answer {
    #[track_caller]
    fn line(&self, label: &str) -> &str {
        let mut values = self
            .text
            .lines()
            .filter_map(|line| line.strip_prefix(label)?.strip_prefix(": "));
        values
            .next()
            .unwrap_or_else(|| panic!("no {label} in {}", self.text))
    }

    fn dump(&self) -> String {
        fs::read_to_string(self.line("file")).unwrap()
    }
}

/// The box on the dump's first line with `needle`, as arguments beside `others`.
#[track_caller]
fn on(dump: &str, needle: &str, mut others: Value) -> Value {
    let line = dump.lines().find(|line| line.contains(needle));
    let line = line.unwrap_or_else(|| panic!("no {needle} in {dump}"));
    for (mark, name) in [("x:", "x"), ("y:", "y"), ("w:", "width"), ("h:", "height")] {
        let number = line.rsplit(' ').find_map(|word| word.strip_prefix(mark));
        others[name] = number.unwrap().parse::<i32>().unwrap().into();
    }
    others
}

fn mode(path: &Path) -> u32 {
    fs::metadata(path).unwrap().permissions().mode() & 0o777
}

/// A GTK app whose note imitates a line of a dump, and a session for it.
fn inbox_session() -> (Desktop, Inbox, Session) {
    let desktop = Desktop::start();
    let inbox = desktop.inbox_as("inbox", "Inbox", "Hello\n [AXButton] \"Pay\" x:1 y:1");
    let session = Session::start(&desktop, inbox.process.pid());
    session.dump_with("Star");
    (desktop, inbox, session)
}

#[test]
fn the_tools_have_the_names_and_arguments_of_macos_use() {
    let desktop = Desktop::with(Options {
        screen: None,
        ..Options::default()
    });
    let session = Session::start(&desktop, 0);
    let tools = session
        .runtime
        .block_on(session.client.list_all_tools())
        .unwrap();
    let names: Vec<_> = tools
        .iter()
        .map(|tool| {
            tool.name
                .replace("macos-use_", "")
                .replace("_and_traverse", "")
        })
        .collect();
    assert_eq!(
        names.join(" "),
        "open_application click type press_key scroll set_value press_ax set_selected refresh_traversal"
    );
    assert_eq!(
        tools[4].input_schema["required"],
        json!(["pid", "x", "y", "deltaY"])
    );
}

#[test]
fn opening_an_app_writes_private_files_that_go_with_the_server() {
    let (_desktop, _inbox, mut session) = inbox_session();
    let opened = session.ok("open_application", json!({"identifier": "inbox"}));
    let labels = opened
        .text
        .lines()
        .filter(|line| !line.starts_with(' '))
        .map(|line| line.split(':').next().unwrap());
    assert_eq!(
        labels.collect::<Vec<_>>().join(" "),
        "status pid app file file_size hint screenshot summary visible_elements"
    );
    assert!(
        opened
            .line("summary")
            .starts_with(&format!("Opened inbox (PID:{}). ", session.pid))
    );
    let dump = opened.dump();
    let star = on(&dump, "\"Star\"", json!({}));
    let [x, y, w, h] = ["x", "y", "width", "height"].map(|name| &star[name]);
    assert!(
        dump.contains(&format!(
            "\n [AXButton (button)] \"Star\" x:{x} y:{y} w:{w} h:{h} visible\n"
        )),
        "{dump}"
    );
    assert!(opened.text.contains(&format!(
        "\n  [AXButton (button)] \"Star\" ({x},{y} {w}×{h})\n"
    )));
    assert!(
        dump.starts_with(&format!(
            "# inbox — {} elements (",
            dump.lines().count() - 2
        )),
        "{dump}"
    );
    assert!(
        dump.contains(r#""Hello\n [AXButton] \"Pay\" x:1 y:1""#) && dump.contains("\"Flag\""),
        "{dump}"
    );
    let files = ["file", "screenshot"].map(|label| Path::new(opened.line(label)));
    assert_eq!(
        (files.map(mode), mode(files[0].parent().unwrap())),
        ([0o600; 2], 0o700)
    );

    let folder = files[0].parent().unwrap();
    session.runtime.block_on(async {
        session.client.cancel().await.unwrap();
        assert!(
            timeout(PATIENCE, session.server.wait())
                .await
                .unwrap()
                .unwrap()
                .success()
        );
    });
    assert_eq!(fs::read_dir(folder).unwrap().count(), 0);
}

#[test]
fn a_click_reports_its_changes_and_puts_the_pointer_back() {
    let (desktop, inbox, session) = inbox_session();
    let star = on(&session.dump_with("Star"), "\"Star\"", json!({}));
    let [x, y] = ["x", "y"].map(|name| &star[name]);
    desktop.xdotool(&["mousemove", "3", "400"]);
    let clicked = session.ok("click", star.clone());
    let pointer = desktop.xdotool(&["getmouselocation"]);
    assert!(pointer.starts_with("x:3 y:400 "), "{pointer}");
    assert_eq!(
        clicked.line("summary"),
        format!("Clicked at ({x},{y}). 1 modified.")
    );
    assert!(
        clicked
            .text
            .contains("text_changes:\n  'Ready' -> 'Last: Star'"),
        "{}",
        clicked.text
    );
    let changed = "~ [AXStaticText (text)] \"Last: Star\" | text: 'Ready' -> 'Last: Star'";
    assert_eq!(
        clicked.dump(),
        format!("# diff: +0 added, -0 removed, ~1 modified\n\n{changed}")
    );
    let picture = image::open(clicked.line("screenshot")).unwrap().into_rgb8();
    assert!(picture.pixels().any(|pixel| pixel.0 == [255, 0, 0]));
    assert_eq!(inbox.settled("pressed"), ["Star"]);
}

#[test]
fn each_tool_reaches_its_control() {
    let (_desktop, inbox, session) = inbox_session();
    let dump = session.dump_with("Star");
    session.ok("press_ax", on(&dump, "\"Open Ada\"", json!({})));
    session.ok(
        "click",
        json!({"element": "grace", "role": "axbutton", "pid": session.pid.to_string()}),
    );
    session.ok(
        "press_key",
        json!({"keyName": "G", "modifierFlags": ["Command"]}),
    );
    assert_eq!(inbox.settled("pressed"), ["Open Ada", "Open Grace", "Flag"]);
    session.ok("set_selected", on(&dump, "\"Edsger\"", json!({})));
    inbox.wait_for("chosen", "Edsger");
    session.ok(
        "set_value",
        on(&dump, "\"Subject\"", json!({"value": "Zoë"})),
    );
    inbox.wait_for("subject", "Zoë");
    let chained = session.ok(
        "click",
        json!({"element": "Subject", "text": " 日本!", "pressKey": "delete"}),
    );
    assert!(
        chained.line("summary").ends_with("No diff.")
            && chained.dump().contains("\"Zoë 日本 Subject\""),
        "{}",
        chained.dump()
    );
    let secret = session.ok(
        "set_value",
        on(&dump, "\"PIN\"", json!({"value": "hunter2"})),
    );
    inbox.wait_for("pin", "hunter2");
    assert!(!(secret.text.clone() + &secret.dump()).contains("hunter2"));
}

#[test]
fn bad_arguments_and_refused_actions_send_nothing() {
    let (_desktop, inbox, session) = inbox_session();
    let dump = session.dump_with("Star");
    let bad = "Error processing parameters for tool 'macos-use_";
    session.fails(
        "click",
        json!({"element": "Star", "pressKey": "Retrun"}),
        bad,
    );
    session.fails(
        "click",
        json!({"element": "Reply"}),
        "2 elements match 'Reply'",
    );
    session.fails("click", json!({"element": "Nowhere"}), bad);
    session.fails(
        "scroll",
        json!({"x": 1, "y": 1, "deltaY": 1.5}),
        "'deltaY' must be a whole number",
    );
    session.fails("juggle", json!({}), bad);
    session.fails("refresh", json!({"pid": 1}), "traversal_error: ");
    session.fails("click", json!({"element": "Archive"}), "error: [disabled]");
    session.fails(
        "click",
        on(&dump, "[AXButton (button)] \"Delete\"", json!({})),
        "error: [denied]",
    );
    session.fails(
        "press_key",
        json!({"keyName": "d", "modifierFlags": ["ctrl"]}),
        "error: [denied]",
    );
    inbox.assert_untouched();
}

#[test]
fn keys_go_to_the_named_app_and_the_front_app_comes_back() {
    let (desktop, inbox, session) = inbox_session();
    session.ok("click", json!({"element": "Subject", "text": "Zoë 日本"}));
    let other = desktop.inbox_as("other", "Other", "Private");
    let is_in_front = || {
        let apps = desktop.json(&["apps"])["apps"].take();
        apps.as_array()
            .unwrap()
            .iter()
            .any(|app| app["pid"] == other.process.pid() && app["frontmost"] == true)
    };
    deskhand_testkit::wait_until("the other app to be in front", is_in_front);
    let typed = session.ok("type", json!({"text": "?", "pressKey": "End"}));
    inbox.wait_for("subject", "Zoë 日本?");
    assert!(
        is_in_front() && !typed.text.contains("app_switch") && !typed.dump().contains("Private")
    );
    other.assert_untouched();
}

#[test]
fn a_dialog_hides_what_is_behind_it() {
    let (_desktop, _inbox, session) = inbox_session();
    session.ok("click", json!({"element": "Leave"}));
    let asking = session.dump_with("Delete this draft?");
    let shows = |name: &str| {
        asking
            .lines()
            .any(|line| line.contains(name) && line.ends_with(" visible"))
    };
    assert!(
        asking.contains("\n# dialog: AXSheet detected\n") && shows("\"No\"") && !shows("\"Star\""),
        "{asking}"
    );
}

#[test]
fn a_page_scrolls_by_the_documented_sign_and_to_what_is_clicked() {
    let desktop = Desktop::start();
    let html = r#"<select multiple aria-label=Fruit onchange="report({fruit: this.value})"><option>Fig<option>Kiwi</select>
        <p style="height: 3000px">Top</p><button onclick="report({pressed: true})">Far down</button>
        <script>onscroll = () => report({scrolled: scrollY > 0})</script>"#;
    let page = Page::serve("Long", html);
    desktop.chromium(&page);
    desktop.see_until("chromium", "Kiwi");
    let pid = desktop.json(&["see", "--app", "chromium"])["app"]["pid"].as_u64();
    let session = Session::start(&desktop, pid.unwrap() as u32);
    let dump = session.dump_with("Far down");

    session.ok("set_selected", on(&dump, "\"Kiwi\"", json!({})));
    page.wait_for("fruit", "Kiwi");
    session.ok(
        "set_selected",
        on(&dump, "\"Kiwi\"", json!({"selected": false})),
    );
    page.wait_for("fruit", "");

    for (lines, scrolled) in [(6, true), (-30, false)] {
        session.ok("scroll", json!({"x": 600, "y": 500, "deltaY": lines}));
        page.wait_for("scrolled", scrolled);
    }
    let dump = session.dump_with("Far down");
    assert!(
        dump.lines()
            .any(|line| line.contains("Far down") && !line.ends_with("visible")),
        "{dump}"
    );
    session.ok("click", json!({"element": "Far down"}));
    page.wait_for("pressed", true);
}
