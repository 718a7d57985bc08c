//! The real Workspace server against a stand-in for Google on loopback.

use std::fs;
use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use deskhand_testkit::Desktop;
use deskhand_testkit::model::http::Server;
use serde_json::{Value, json};

use crate::{assert_holds, pids, read_until, start, type_line};

const SECRET: &str = "the-client-secret";

/// The server has no setting for Google's address, so Python loads this ahead of it.
const REDIRECT: &str = r#"
import os, re, httplib2
send = httplib2.Http.request
def request(self, uri, *args, **kwargs):
    return send(self, re.sub(r"^\w+://[^/]+", os.environ["STAND_IN"], uri), *args, **kwargs)
httplib2.Http.request = request
"#;

fn stand_in(events: Arc<Mutex<Vec<Value>>>) -> Server {
    Server::start(move |request| {
        let mut events = events.lock().unwrap();
        let body = match (&*request.method, request.path.rsplit('/').next().unwrap()) {
            ("POST", "token") => json!({
                "access_token": "access", "refresh_token": "refresh",
                "token_type": "Bearer", "expires_in": 3600,
            }),
            ("GET", "userinfo") => json!({"email": "ada@example.org", "verified_email": true}),
            ("GET", "calendarList") => json!({"items": [{"id": "primary", "summary": "Ada"}]}),
            // Drive's description of the document, and Docs' content.
            ("GET", "menu") => json!({
                "mimeType": "application/vnd.google-apps.document",
                "body": {"content": [{"paragraph": {"elements": [{"textRun": {"content": "Soup"}}]}}]},
            }),
            ("GET", "A1") => json!({"values": [["12 guests"]]}),
            ("GET", "events") => json!({"items": *events}),
            ("POST", "events") => {
                let mut event = request.body.clone();
                event["id"] = format!("event{}", events.len()).into();
                events.push(event.clone());
                event
            }
            _ => return request.respond(404, &json!({})),
        };
        request.respond(200, &body);
    })
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn a_calendar_event_is_read_and_one_is_created_after_a_question() {
    let time = json!({"dateTime": "2040-01-05T09:00:00Z"});
    let dentist = json!({"id": "first", "summary": "Dentist", "start": time, "end": time});
    let events = Arc::new(Mutex::new(vec![dentist]));
    let google = stand_in(events.clone());
    let url = google.url();
    let (desktop, model) = start("codex", "");
    deskhand_testkit::model::install_packages(&["google"]);
    let shim = desktop.write("shim/sitecustomize.py", REDIRECT);
    let port = TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap()
        .port();
    let settings = desktop.configure(&format!(
        "agent = 'codex'\n[google]\nemail = 'old@example.org'\n[google.env]\nPYTHONPATH = {:?}\nSTAND_IN = '{url}'\n\
         BROWSER = 'true'\nWORKSPACE_MCP_PORT = '{port}'\nOAUTHLIB_INSECURE_TRANSPORT = '1'",
        shim.parent().unwrap()
    ));
    let client = json!({"installed": {
        "client_id": "id", "client_secret": SECRET,
        "auth_uri": format!("{url}/auth"), "token_uri": format!("{url}/token"),
    }});
    desktop.write(
        "client.json",
        format!("\u{feff}{client:#}").replace('\n', "\r\n"),
    );

    // The test consents in the browser's place, by following the redirect.
    let args = [
        "setup",
        "google",
        "--client",
        "client.json",
        "--email",
        "Ada@example.org",
    ];
    let mut setup = desktop.deskhand_in_background(&args);
    let said = read_until(&mut setup, "Waiting for your consent");
    let state = said
        .split_once("state=")
        .expect(&said)
        .1
        .split(['&', '\n'])
        .next()
        .unwrap();
    let mut callback = TcpStream::connect(("localhost", port)).unwrap();
    write!(
        callback,
        "GET /oauth2callback?state={state}&code=code HTTP/1.0\r\nHost: localhost:{port}\r\n\r\n"
    )
    .unwrap();
    let mut page = String::new();
    callback.read_to_string(&mut page).unwrap();
    assert!(page.starts_with("HTTP/1.1 200"), "{page}");
    assert_holds(&setup.output().ok(), &["set up for ada@example.org"]);
    assert!(!fs::read_to_string(settings).unwrap().contains(SECRET));

    for (agent, count) in [("claude", 1), ("codex", 2)] {
        let (mut turn, mut ask) = desktop.start_ask(&model, &["--agent", agent, "plan lunch"]);
        assert_holds(&turn.context(), &["The google tools: Google Docs"]);
        let tools = turn.tools();
        assert_eq!(
            tools
                .iter()
                .filter(|it| it.starts_with("mcp__google"))
                .count(),
            9
        );
        assert_holds(&turn.call("google__get_events", json!({})), &["Dentist"]);
        let document = turn.call("google__get_doc_content", json!({"document_id": "menu"}));
        assert_holds(&document, &["Soup"]);
        let cell = json!({"spreadsheet_id": "guests", "range_name": "A1"});
        assert_holds(
            &turn.call("google__read_sheet_values", cell),
            &["12 guests"],
        );
        let lunch = json!({
            "action": "create", "summary": format!("Lunch with {agent}"),
            "start_time": "2040-01-05T12:00:00Z", "end_time": "2040-01-05T13:00:00Z",
        });
        turn.start_call("google__manage_event", lunch.clone());
        assert_holds(
            &read_until(&mut ask, "[N] no:"),
            &["google: manage event?", "Lunch with"],
        );
        assert_eq!(events.lock().unwrap().len(), count);
        type_line(&mut ask, "y");
        let result = turn.result();
        assert_eq!(
            events.lock().unwrap().last().unwrap()["summary"],
            lunch["summary"],
            "{result}"
        );
        assert_eq!(pids(&desktop, SECRET), [0; 0]);
        turn.say("Booked.");
        ask.output().ok();
    }
    let finding = desktop.doctor("reach google");
    assert_eq!(finding["ok"], true, "{finding}");
    assert!(model.try_turn().is_none(), "doctor spent a prompt");
}

#[test]
fn setup_names_what_is_missing_or_wrong() {
    let desktop = Desktop::start();
    let output = desktop.deskhand(&["setup", "google"]);
    assert_holds(&output.stderr, &["Desktop app", "--client FILE"]);
    desktop.write("key.json", r#"{"type": "service_account"}"#);
    let error = desktop.fails("invalid_file", &["setup", "google", "--client", "key.json"]);
    assert_holds(&error.to_string(), &["has no client_id"]);
    assert!(!desktop.home().join(".config/deskhand/config.toml").exists());
}
