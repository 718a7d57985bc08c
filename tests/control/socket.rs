//! The service belongs to one user, and outlives whatever is sent to it.

use std::io::{Read, Write};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;

use deskhand_testkit::{Desktop, PATIENCE, run};
use serde_json::json;

use crate::start;

const NOBODY: u32 = 65534;

fn hello() -> String {
    format!(
        "{}\n",
        json!({"hello": {"version": env!("CARGO_PKG_VERSION")}})
    )
}

/// What the service answers to a greeting from this user, or from the test's own.
fn greeted_by(desktop: &Desktop, user: Option<u32>) -> String {
    let mut client = desktop.command("socat");
    let greeting = desktop.write("hello", hello());
    client.args(["-t", "60", "-"]).arg(desktop.service_socket());
    client
        .stdin(std::fs::File::open(greeting).unwrap())
        .current_dir("/");
    if let Some(user) = user {
        client.uid(user).gid(user);
    }
    run(&mut client).stdout
}

#[test]
fn another_user_gets_neither_the_socket_nor_the_files() {
    let (desktop, _inbox) = start("");
    desktop.mcp().ok("screenshot", json!({}));
    let folders = ["../run/deskhand", ".local/share/deskhand"];
    let open_to_others = ["(", "-type", "f", "-o", "-type", "d", ")", "-perm", "/077"];
    assert_eq!(
        desktop.run("find", &[&folders[..], &open_to_others].concat()),
        ""
    );
    assert!(greeted_by(&desktop, None).contains("welcome"));

    // Only root can act as someone else; for others, the modes above are the whole check.
    if desktop.run("id", &["-u"]) == "0\n" {
        desktop.run(
            "chmod",
            &["755", "..", "../run", ".", ".local", ".local/share"],
        );
        for folder in folders {
            assert_ne!(
                run(desktop.command("ls").arg(folder).uid(NOBODY).gid(NOBODY)).code,
                Some(0)
            );
        }
        assert_eq!(greeted_by(&desktop, Some(NOBODY)), "");

        // The service checks who is calling, even where the modes have been loosened.
        desktop.run("chmod", &["-R", "777", folders[0]]);
        assert_eq!(greeted_by(&desktop, Some(NOBODY)), "");
    }
}

#[test]
fn malformed_and_oversized_requests_are_refused_and_the_service_lives_on() {
    let (desktop, inbox) = start("");
    let service = desktop.service();
    let introduced = format!(
        "{}{}\n",
        hello(),
        json!({"introduce": {"caller": "person"}})
    );
    let _silent = UnixStream::connect(desktop.service_socket()).unwrap();

    let nested = "[".repeat(100_000) + "\n";
    let endless = vec![b'a'; 8 << 20];
    for opening in ["", &introduced] {
        for request in [
            &b"nonsense\n"[..],
            b"\xff\xfe\n",
            b"{\"call\": {}}\n",
            nested.as_bytes(),
            &endless,
        ] {
            let mut socket = UnixStream::connect(desktop.service_socket()).unwrap();
            socket.set_read_timeout(Some(PATIENCE)).unwrap();
            socket.set_write_timeout(Some(PATIENCE)).unwrap();
            // The service may hang up before the end, and then reset the connection.
            let _ = socket.write_all(&[opening.as_bytes(), request].concat());
            let mut answer = String::new();
            let _ = socket.read_to_string(&mut answer);
            assert!(
                answer.contains("refused"),
                "{:?}: {answer:?}",
                &request[..3]
            );
        }
    }

    let mut agent = desktop.mcp();
    agent.send("nonsense");
    agent.send(nested.trim_end());
    let long = agent.call("type", json!({"text": "a".repeat(2 << 20)}));
    assert!(long.is_error && long.text.len() < 1000, "{}", long.text);
    inbox.assert_untouched();

    agent.ok("click", json!({"target": r#"button "Star""#}));
    inbox.wait_for("pressed", "Star");
    assert_eq!(desktop.service(), service);
}
