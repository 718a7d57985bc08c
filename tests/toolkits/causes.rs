//! What a step is credited with in apps that never rest, and what is told of the time between calls.

use std::{io::Write, net::TcpListener, sync::mpsc, thread, time::Duration};

use deskhand_testkit::{Desktop, Page, wait_for, wait_until};
use serde_json::Value;

const TITLE: &str = "Restless";
const KINDS: [&str; 6] = ["clock", "progress", "stream", "chat", "ticker", "spinner"];
const BODY: &str = include_str!("apps/restless.html");

fn click(desktop: &Desktop, button: &str) -> Value {
    desktop.json(&["click", &format!("button {button:?}")])
}

#[track_caller]
fn assert_outcome(reply: &Value, outcome: &str) {
    assert_eq!(reply["outcome"], outcome, "{}", brief(reply));
}

fn brief(reply: &Value) -> String {
    let lines = |key: &str| {
        let changes = reply[key].as_array().into_iter().flatten();
        Value::from_iter(changes.map(|change| change["text"].clone()))
    };
    let (summary, notes) = (&reply["summary"], &reply["notes"]);
    format!(
        "{summary} {} meanwhile {} {notes}",
        lines("changes"),
        lines("meanwhile")
    )
}

/// Loads the page afresh, so that nothing is known of its ticker.
fn restart(desktop: &Desktop, page: &Page, kind: &str) {
    page.replace(&format!("{BODY}<script>start({kind:?})</script>"));
    // A browser drops all input for a moment after a load.
    page.eval("isReached = false; onmousemove = () => isReached = true; 0");
    wait_until("the page to see the pointer", || {
        desktop.xdotool(&["mousemove", "600", "600", "mousemove", "610", "600"]);
        page.eval("isReached") == true
    });
    desktop.ok(&["wait", r#"button "Dead""#]);
}

/// The replies that were wrong, of as many dead clicks as live ones.
#[derive(Default)]
struct Tally {
    rounds: usize,
    dead_but_changed: Vec<Value>,
    live_but_unchanged: Vec<Value>,
}

impl Tally {
    /// Clicks dead and live buttons by turns. `presses` is the app's own count.
    fn click_by_turns(&mut self, desktop: &Desktop, rounds: usize, presses: impl Fn() -> Value) {
        for round in 0..rounds {
            let dead = click(desktop, "Dead");
            assert_eq!(presses(), 2 * round + 1, "{}", brief(&dead));
            (self.dead_but_changed).extend(Some(dead).filter(|it| it["outcome"] != "no_change"));
            let live = click(desktop, ["Soon", "Now"][round % 2]);
            let answer = format!("Answer to press {}", presses());
            let is_told =
                live["outcome"] == "changed" && live["changes"].to_string().contains(&answer);
            assert_eq!(presses(), 2 * (round + 1), "{}", brief(&live));
            self.live_but_unchanged.extend((!is_told).then_some(live));
        }
        self.rounds += rounds;
    }

    #[track_caller]
    fn assert_all_true(&self) {
        let (rounds, dead, live) = (
            self.rounds,
            &self.dead_but_changed,
            &self.live_but_unchanged,
        );
        println!("{} of {rounds} dead clicks gave `changed`", dead.len());
        println!("{} of {rounds} live clicks lacked their effect", live.len());
        let wrong = Vec::from_iter(dead.iter().chain(live).map(brief));
        assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    }
}

/// Serves one slow page, whose answer waits for the delay that it is sent.
fn slow_page() -> (String, mpsc::Sender<Duration>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/", listener.local_addr().unwrap());
    let (sender, delays) = mpsc::channel();
    thread::spawn(move || {
        let mut stream = listener.incoming().flatten().find(|stream| {
            let mut request = [0; 4096];
            // A browser also opens connections that it does not use.
            stream
                .set_read_timeout(Some(Duration::from_secs(20)))
                .unwrap();
            std::io::Read::read(&mut &*stream, &mut request).is_ok_and(|count| count > 0)
        })?;
        thread::sleep(delays.recv().ok()?);
        let head = "HTTP/1.0 200 OK\r\ncontent-type: text/html\r\n\r\n";
        write!(stream, "{head}<title>Far</title><h1>Arrived</h1>").ok()
    });
    (url, sender)
}

fn follow_slow_link(desktop: &Desktop, page: &Page) {
    let (url, delay) = slow_page();
    page.eval(&format!("away.href = {url:?}"));
    desktop.ok(&["wait", r#"link "Away""#]);
    delay.send(Duration::from_secs(1)).unwrap();
    let reply = desktop.ok(&["click", r#"link "Away""#]);
    // A busy machine can need longer than a step waits.
    let is_told = reply.contains(r#"heading "Arrived""#) || reply.contains("is still loading");
    assert!(is_told, "{reply}");
    desktop.ok(&["wait", r#"heading "Arrived""#, "--timeout", "60"]);
}

#[test]
fn chromium_with_a_stream_a_new_dialog_and_a_slow_page() {
    let desktop = Desktop::start();
    let page = Page::serve(TITLE, &format!("{BODY}<script>start('stream')</script>"));
    desktop.chromium(&page);
    desktop.ok(&["wait", r#"button "Dead""#]);
    let mut tally = Tally::default();
    tally.click_by_turns(&desktop, 1, || page.get("presses"));
    tally.assert_all_true();

    desktop.ok(&["batch", r#"click 'button "Ask"'"#, r#"click 'button "OK"'"#]);
    page.wait_for("kept", true);
    follow_slow_link(&desktop, &page);
}

fn never_rest(desktop: &Desktop, page: &Page, rounds: usize) {
    let mut tally = Tally::default();
    for kind in KINDS {
        restart(desktop, page, kind);
        tally.click_by_turns(desktop, rounds, || page.get("presses"));
    }
    tally.assert_all_true();
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn two_hundred_dead_and_live_clicks_on_pages_that_never_rest() {
    let desktop = Desktop::start();
    let page = Page::serve(TITLE, BODY);
    desktop.chromium(&page);
    never_rest(&desktop, &page, 34);
}

/// Steps that act on the ticker itself, hover effects, a toast, and pages that take their time.
fn tell_causes(desktop: &Desktop, page: &Page) {
    for (kind, button) in [
        ("progress", "Reset"),
        ("progress", "Pause"),
        ("clock", "Pause"),
        ("stream", "Post"),
    ] {
        restart(desktop, page, kind);
        // Meanwhile a clock ticks often enough for its beat to be known.
        for _ in 0..8 {
            assert_outcome(&click(desktop, "Dead"), "no_change");
        }
        assert_outcome(&click(desktop, button), "changed");
        assert_eq!(page.get("button"), button);
    }

    for row in 0..2 {
        let reply = desktop.json(&["click", "--pointer", &format!("listitem [{}]", row + 1)]);
        assert_eq!(
            page.eval(&format!("notes.children[{row}].matches(':hover')")),
            true
        );
        assert_outcome(&reply, "no_change");
    }

    click(desktop, "Toast");
    page.wait_for("toasted", true);
    wait_for_toast(desktop);

    follow_slow_link(desktop, page);
    let (url, delay) = slow_page();
    desktop.ok(&["key", "ctrl+l"]);
    desktop.ok(&["type", &url]);
    let reply = desktop.ok(&["key", "Return"]);
    assert!(reply.contains("is still loading"), "{reply}");
    delay.send(Duration::ZERO).unwrap();
}

/// The app's report that its toast has gone can come before its event.
fn wait_for_toast(desktop: &Desktop) {
    wait_for("the toast to be told", || {
        let reply = desktop.ok(&["find", r#"button "Dead""#]);
        let is_told = reply.contains("came and went") && reply.contains("The disk is full");
        is_told.then_some(()).ok_or(reply)
    });
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn causes_in_chromium() {
    let desktop = Desktop::start();
    let page = Page::serve(TITLE, BODY);
    desktop.chromium(&page);
    tell_causes(&desktop, &page);
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn causes_in_firefox() {
    let desktop = Desktop::start();
    let page = Page::serve(TITLE, BODY);
    desktop.firefox(&page);
    never_rest(&desktop, &page, 4);
    tell_causes(&desktop, &page);
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn native_apps_that_never_rest() {
    let script = format!(
        "{}/tests/toolkits/apps/restless.py",
        env!("CARGO_MANIFEST_DIR")
    );
    for toolkit in ["3", "4", "qt"] {
        println!("toolkit {toolkit}");
        let desktop = Desktop::start();
        desktop.launch("/usr/bin/python3", &["-B", &script, toolkit], TITLE);
        let state = |key: &str| {
            let text = std::fs::read_to_string(desktop.home().join("state.json"));
            serde_json::from_str::<Value>(&text.unwrap()).unwrap()[key].take()
        };
        desktop.ok(&["wait", r#"button "Dead""#]);
        let mut tally = Tally::default();
        tally.click_by_turns(&desktop, 10, || state("presses"));
        tally.assert_all_true();
        click(&desktop, "Toast");
        wait_until("the toast to go", || state("toasted") == true);
        wait_for_toast(&desktop);
    }
}
