//! The desktop's permission dialogs are the user's to answer. These are the real GTK portal's.

use deskhand_testkit::{Desktop, Process, run, wait_until};
use serde_json::json;

use crate::{assert_error, middle};

const PORTAL: &str = "org.freedesktop.impl.portal.desktop.gtk";

/// Has the portal show a dialog. The process prints the user's answer.
fn request(desktop: &Desktop, method: &str, arguments: &[&str]) -> Process {
    let mut call = desktop.command("gdbus");
    call.args(["call", "--session", "--timeout", "600", "--dest", PORTAL]);
    call.args([
        "--object-path",
        "/org/freedesktop/portal/desktop",
        "--method",
    ]);
    call.arg(format!("org.freedesktop.impl.portal.{method}"));
    call.args(["/org/freedesktop/portal/desktop/request/1/1", "", ""]);
    call.args(arguments).arg("{}");
    desktop.spawn(call.stdout(std::process::Stdio::piped()))
}

#[test]
fn a_portals_question_is_closed_to_agents_and_its_file_dialog_is_open() {
    let desktop = Desktop::start();
    desktop
        .configure("[policy]\nmode = \"trust\"\nunblocked_apps = [\"xdg-desktop-portal-gtk\"]\n");
    let portal = desktop.spawn(&mut desktop.command("/usr/libexec/xdg-desktop-portal-gtk"));
    let app = portal.pid().to_string();
    wait_until("the portal to start", || {
        let mut list = desktop.command("dbus-send");
        list.args([
            "--print-reply",
            "--dest=org.freedesktop.DBus",
            "/",
            "org.freedesktop.DBus.ListNames",
        ]);
        run(&mut list).stdout.contains(PORTAL)
    });

    let asking = request(
        &desktop,
        "Access.AccessDialog",
        &["Share the screen?", "It sees all", ""],
    );
    let grant = deskhand_testkit::find_ref(&desktop.see_until(&app, "Grant"), "Grant");
    let (x, y) = middle(&desktop, &app, &grant);
    let mut agent = desktop.mcp();
    for (tool, arguments) in [
        ("see", json!({"app": app})),
        ("screenshot", json!({"app": app})),
        ("click", json!({"target": grant})),
        ("click", json!({"at": format!("{x},{y}")})),
        ("key", json!({"app": app, "chords": ["Tab", "Return"]})),
        ("window", json!({"app": app, "action": "minimize"})),
    ] {
        assert_error(&agent.call(tool, arguments), "denied");
    }
    desktop.ok(&["click", r#"button ~"Deny""#, "--app", &app]);
    assert!(asking.output().ok().starts_with("(uint32 1,"));

    let saving = request(&desktop, "FileChooser.SaveFile", &["Keep it"]);
    desktop.see_until(&app, r#"textbox "Name:""#);
    let file = desktop.home().join("kept.txt");
    agent.ok(
        "set",
        json!({"app": app, "target": r#"textbox "Name""#, "value": file}),
    );
    agent.ok("click", json!({"app": app, "target": r#"button "Save""#}));
    assert!(saving.output().ok().contains("kept.txt"));
}

#[test]
fn two_blocked_apps_in_one_entry_are_not_left_open() {
    let (desktop, inbox) = crate::start("");
    let mut agent = desktop.mcp();
    agent.ok("apps", json!({}));
    desktop.configure("[policy]\nblocked_apps = [\"Signal, inbox\"]\n");
    let reply = agent.call("click", json!({"target": r#"button "Star""#}));
    assert_error(&reply, "invalid_settings");
    assert!(
        reply.text.contains(r#"["Signal", "inbox"]"#),
        "{}",
        reply.text
    );

    // An app can have such a name, so this is no error.
    desktop.configure("[policy]\nblocked_apps = [\"Signal and inbox\"]\n");
    let reply = agent.call("click", json!({"target": r#"button "Star""#}));
    assert_error(&reply, "denied");
    inbox.assert_untouched();
}
