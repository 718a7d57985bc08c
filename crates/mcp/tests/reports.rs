//! What the agent host is told of passwords, with a real service on the in-memory backend.

#![cfg(unix)]

use deskhand_chat::Report;
use deskhand_desktop::Caller;
use deskhand_mcp::{Dialect, Host, Tools};
use deskhand_os::ipc::{Address, Lines};
use deskhand_service::Service;
use deskhand_testkit::fake::FakeDesktop;
use serde_json::{Value, json};
use tokio::sync::mpsc;

#[tokio::test]
async fn the_host_learns_of_a_password_in_a_part_a_nested_batch_or_a_cancelled_call() {
    let (desktop, folder) = (FakeDesktop::default(), tempfile::tempdir().unwrap());
    let (inbox, socket) = (desktop.inbox(), folder.path().join("host"));
    let listener = Address::at(socket.clone()).listen().unwrap().unwrap();
    let (told, mut passwords) = mpsc::unbounded_channel();
    tokio::spawn(async move {
        loop {
            let mut lines = Lines::unlimited(listener.accept().await.0);
            if let Report::Called(call) = lines.receive().await.unwrap().unwrap() {
                told.send(call.passwords).unwrap();
            }
            lines.send(&()).await.unwrap();
        }
    });
    let client =
        Service::new(desktop.backend(), folder.path()).client(Caller::Agent { session: None });
    let tools = Tools::new(client, Some(Host::connect(socket).await.unwrap()));
    let call = |name, arguments: Value| tools.call(name, arguments.as_object().unwrap().clone());
    let pin = r#"textbox "PIN""#;

    call("type", json!({"text": "Ada\tfirst-secret"})).await;
    assert_eq!(inbox.state().element("PIN").value, "first-secret");
    assert_eq!(passwords.recv().await.unwrap(), ["first-secret"]);

    let inner = json!({"op": "batch", "steps": ["apps", {"op": "set", "target": pin, "value": "second-secret"}]});
    call("batch", json!({"steps": [inner, "apps"]})).await;
    assert_eq!(passwords.recv().await.unwrap(), ["second-secret"]);

    let long = "x".repeat(5000);
    let has_begun = async {
        while !inbox.state().element("PIN").value.ends_with('x') {
            tokio::task::yield_now().await;
        }
    };
    tokio::select! {
        output = call("type", json!({"text": long, "into": pin, "keys": true})) => panic!("{output:?}"),
        () = has_begun => {}
    }
    assert_eq!(passwords.recv().await.unwrap(), [long]);
    assert!(inbox.state().element("PIN").value.len() < 5000);
}
