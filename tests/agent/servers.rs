//! The browser's DOM and the user's own MCP servers, through both agents.

use std::fs;

use deskhand_testkit::{Page, binary, find_ref, wait_for};
use serde_json::json;

use crate::{
    assert_holds, pids, read_until, start, type_line, wait_for_the_agents_to_end, with_each_agent,
};

with_each_agent!(own_servers_are_asked_about_and_ctrl_c_cancels);

#[test]
#[ignore = "long: run with scripts/test --full"]
fn one_conversation_reads_a_pages_dom_and_types_it_into_a_native_app() {
    let (mut desktop, model) = start("codex", "");
    desktop.set_env("PLAYWRIGHT_MCP_EXTENSION_TOKEN", "untried-token");
    deskhand_testkit::model::install_packages(&["browser"]);
    let page = Page::serve(
        "Orders",
        r#"<p>Order 4711</p><button onclick="report({clicked: true})">Archive</button>
        <form><input aria-label="Name" value="Ada"><input autocomplete="cc-csc" value="737">
        <table><tr><td>Key: <input type="password" placeholder="Key" value="it's  &quot;hidden&quot;: 1"></table>
        <input style="-webkit-text-security: disc" value="hidden-2"></form>
        <iframe srcdoc="<input type=password aria-label=Framed value=hidden-3>"></iframe>"#,
    );
    let mut chromium = desktop.chromium_command();
    let profile = desktop.home().join("profile");
    chromium.arg(format!("--user-data-dir={}", profile.display()));
    let mut chromium = desktop.spawn(chromium.arg("--remote-debugging-port=0").arg(page.url()));
    page.wait_until_loaded();
    let port = wait_for("Chromium's port", || {
        fs::read_to_string(profile.join("DevToolsActivePort"))
    });
    let port = port.lines().next().unwrap();

    let settings = desktop.configure("# mine\nagent = 'codex'\n");
    let no_extension = desktop.fails("failed", &["setup", "browser"]).to_string();
    assert_holds(&no_extension, &["Extension not found"]);
    assert_eq!(desktop.files_with("untried-token"), [""; 0]);
    assert_holds(
        &desktop.ok(&["setup", "browser", "--endpoint", port]),
        &["Chrome answers"],
    );
    assert!(
        fs::read_to_string(&settings)
            .unwrap()
            .starts_with("# mine\n")
    );
    desktop.launch("mousepad", &["order.txt"], "Mousepad");
    desktop.see_until("mousepad", "textbox");

    let mut typed = String::new();
    for args in [
        &["note the order"][..],
        &["--continue", "--agent", "claude", "again"],
    ] {
        let (mut turn, mut ask) = desktop.start_ask(&model, args);
        let takes_over = !typed.is_empty();
        assert_eq!(turn.model().starts_with("claude"), takes_over);
        assert_eq!(
            turn.prompt().contains("User: \"note the order\""),
            takes_over
        );
        assert_holds(&turn.context(), &["The browser tools: the DOM"]);
        assert!(!turn.context().contains("The google tools"));
        let dom = turn.call("browser__browser_snapshot", json!({}));
        assert_holds(&dom, &["Ada", "Framed", "••••"]);
        let form = turn.call("browser__browser_snapshot", json!({"target": "form"}));
        let found = turn.call("browser__browser_find", json!({"text": "textbox"}));
        for shown in [&dom, &form, &found] {
            assert_holds(shown, &["Key"]);
            let is_secret = |line: &str| line.contains("hidden") || line.ends_with("737\"");
            assert!(!shown.lines().any(is_secret), "{shown}");
        }
        let number = dom
            .split_once("Order ")
            .map(|(_, rest)| &rest[..4])
            .expect(&dom);
        let into = find_ref(&turn.ok("see", json!({"app": "mousepad"})), "textbox");
        turn.ok("type", json!({"text": number, "into": into}));
        turn.ok("menu", json!({"path": "File > Save", "app": "mousepad"}));
        typed += "4711";
        desktop.wait_for_file("order.txt", &typed);

        // With its input closed, `ask` has nobody to ask.
        turn.start_call("browser__browser_click", json!({"target": "button"}));
        drop(ask.child.stdin.take());
        turn.result();
        turn.say("Noted.");
        let output = ask.output();
        let lines = [
            "✓ browser: snapshot",
            "use browser: click?",
            "nobody to ask",
        ];
        assert_holds(&output.stderr, &lines);
        assert_eq!(output.stderr.contains("Claude Code takes over"), takes_over);
        assert!(page.history("clicked").is_empty());
    }
    let chain = desktop.json(&["history", "show"])["upstream"].take();
    assert_eq!(
        [&chain[0]["agent"], &chain[1]["agent"]],
        ["codex", "claude"]
    );

    chromium.kill();
    let finding = desktop.doctor("reach browser");
    assert_holds(
        &finding.to_string(),
        &["\"ok\":false", "--remote-debugging-port"],
    );
    desktop.ok(&["setup", "browser", "--remove"]);
    assert_eq!(
        fs::read_to_string(&settings).unwrap(),
        "# mine\nagent = 'codex'\n"
    );
}

fn own_servers_are_asked_about_and_ctrl_c_cancels(agent: &str) {
    let servers = format!(
        r#"[mcp_servers.mine]
        command = ["sh", "-c", 'env >"$HOME/server-env"; exec "$0" mcp', {:?}]
        env = {{ TOKEN = "token-of-mine" }}
        allow = ["apps"]
        about = "my own things"
        [mcp_servers.broken]
        command = ["sh", "-c", "echo 'Error: no licence' >&2; exit 2"]"#,
        binary()
    );
    let (desktop, model) = start(agent, &servers);
    let (mut turn, mut ask) = desktop.start_ask(&model, &["use my server"]);
    assert_holds(&turn.context(), &["The mine tools: my own things"]);
    assert_holds(
        &turn.call("mine__apps", json!({})),
        &["No app has a window"],
    );

    // It says that it only reads, but that is not for a server to decide.
    turn.start_call(
        "mine__find",
        json!({"selector": "button", "app": "nothing"}),
    );
    let said = read_until(&mut ask, "[N] no:");
    assert_holds(&said, &["\"broken\" is not running", "Error: no licence"]);
    assert_holds(&said, &["use mine: find?", "selector: \"button\""]);
    type_line(&mut ask, "y");
    assert_holds(&turn.result(), &["error[no_app]"]);

    let env = fs::read_to_string(desktop.home().join("server-env")).unwrap();
    assert!(env.contains("TOKEN=token-of-mine") && !env.contains("ANTHROPIC_API_KEY"));
    assert_eq!(pids(&desktop, "token-of-mine"), [0; 0]);

    turn.start_call("mine__see", json!({}));
    read_until(&mut ask, "[N] no:");
    ask.interrupt();
    let said = read_until(&mut ask, "Cancelled");
    assert!(
        said.contains("(withdrawn)") && !said.contains("did not stop"),
        "{said}"
    );
    assert_eq!(ask.output().code, Some(1));
    wait_for_the_agents_to_end(&desktop);
    let chat = desktop.json(&["history", "show"]);
    assert_eq!(chat["turns"][0]["end"]["outcome"], "cancelled");
    drop(turn);

    if agent == "codex" {
        let report = desktop.deskhand(&["doctor"]).stdout;
        let lines = [
            "agent: Codex opens a session",
            "reach mine: it offers",
            "reach broken",
            "no licence",
        ];
        assert_holds(&report, &lines);
    }
}
