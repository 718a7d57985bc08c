//! Each way for an agent not to work has its own message, with the remedy.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use deskhand_testkit::Desktop;

use crate::ask::PLAIN_AGENT;
use crate::{assert_holds, start, with_each_agent};

with_each_agent!(no_login, a_refused_key);

fn no_login(agent: &str) {
    let (mut desktop, model) = start(agent, "");
    desktop.remove_env("ANTHROPIC_API_KEY");
    desktop.use_openai_provider(&model);
    let error = desktop.fails("agent", &["ask", "hello"]);
    assert_holds(&error.to_string(), &["has no key or login", "_API_KEY"]);
    let finding = desktop.doctor("agent");
    assert_eq!(finding["ok"], false, "{finding}");
    // Claude's adapter gives up on finding its login when the machine is busy, and doctor says so.
    if agent == "codex" {
        assert_holds(&finding.to_string(), &["has no key or login", "_API_KEY"]);
    }
}

fn a_refused_key(agent: &str) {
    let (desktop, model) = start(agent, "");
    model.refuse(Some(401));
    let error = desktop.fails("agent", &["ask", "hello"]);
    assert_holds(
        &error.to_string(),
        &["key or login was refused", "_API_KEY"],
    );
}

#[test]
fn a_model_error_that_codex_passes_off_as_its_answer_is_a_failure() {
    let (desktop, model) = start("codex", "");
    model.refuse(Some(400));
    let output = desktop.deskhand(&["ask", "hello"]);
    assert_eq!((output.code, &*output.stdout), (Some(1), ""), "{output}");
    assert_holds(&output.stderr, &["Codex failed", "refused"]);
}

fn program(desktop: &Desktop, name: &str, script: &str) {
    let path = desktop.write(
        format!("bin/{name}"),
        format!("#!/bin/sh\nPATH=/usr/bin:/bin\n{script}"),
    );
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn the_adapter_is_installed_on_first_use_once_node_and_npm_work() {
    let mut desktop = Desktop::start();
    desktop.set_env("PATH", desktop.home().join("bin"));
    let message = || desktop.fails("agent", &["ask", "hello"]).to_string();
    assert_holds(
        &message(),
        &["Node.js 20.10 or later", "not installed", "nodejs.org"],
    );
    assert_eq!(desktop.doctor("agent")["ok"], false);

    program(&desktop, "node", "echo v18.19.0");
    assert_holds(&message(), &["bin/node is 18.19"]);

    let node = format!("[ \"$1\" = --version ] && exec echo v22.1.0\n{PLAIN_AGENT}");
    program(&desktop, "node", &node);
    assert_holds(&message(), &["npm is not installed"]);
    let finding = desktop.doctor("agent").to_string();
    assert_holds(&finding, &["\"optional\":true", "setup download claude"]);

    program(
        &desktop,
        "npm",
        "touch half-done; echo 'npm error network is down' >&2; exit 1",
    );
    assert_holds(&message(), &["network is down", "try again"]);

    program(
        &desktop,
        "npm",
        "[ ! -e half-done ] && echo \"$@\" >>\"$HOME/npm-calls\"",
    );
    let first = desktop.deskhand(&["ask", "hello"]);
    assert_holds(
        &first.stderr,
        &["Installing the Claude Code adapter 0.101.0"],
    );
    assert_eq!(first.ok(), "Plainly.\n");
    desktop.ok(&["ask", "again"]);
    let calls = fs::read_to_string(desktop.home().join("npm-calls")).unwrap();
    assert_eq!(calls.lines().count(), 1);
    assert_holds(&calls, &["--ignore-scripts", "claude-agent-acp@0.101.0"]);
}

#[test]
fn bad_agents_and_bad_requests_are_named() {
    let desktop = Desktop::start();
    desktop.configure(
        r#"agents.gone.command = ["no-such-program"]
        agents.broken.command = ["sh", "-c", "echo 'Error: out of cheese' >&2; echo '  at x' >&2; exit 3"]
        agents.empty = {}"#,
    );
    let long = "x".repeat(70_000);
    let cases: [(&str, &[&str], &str); 8] = [
        ("agent", &["--agent", "gone", "hi"], "no-such-program"),
        (
            "agent",
            &["--agent", "broken", "hi"],
            "3; Error: out of cheese",
        ),
        (
            "invalid_settings",
            &["--agent", "empty", "hi"],
            "has no command",
        ),
        (
            "invalid_argument",
            &["--agent", "nobody", "hi"],
            "claude, codex, broken",
        ),
        ("invalid_argument", &["--agent", "gone", " "], "empty"),
        ("invalid_argument", &["--agent", "gone", &long], "64 KB"),
        ("not_found", &["--chat", "../x", "hi"], "deskhand history"),
        ("invalid_argument", &["--agent", "", "hi"], "no agent"),
    ];
    for (code, args, said) in cases {
        assert_holds(
            &desktop.fails(code, &[&["ask"], args].concat()).to_string(),
            &[said],
        );
    }
    // Any of these would have its tools pre-approved as our own.
    for name in ["deskhand", "DeskHand", "deskhand__x", "deskhand_"] {
        desktop.configure(&format!("mcp_servers.{name}.command = ['true']"));
        desktop.fails("invalid_settings", &["ask", "hi"]);
    }
}
