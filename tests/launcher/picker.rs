//! What the bar does with no agent.

use deskhand_testkit::{Desktop, wait_until};
use serde_json::Value;

use crate::driver::{BAR, Launcher, NO_VOICE};

const FLOW: &str = r#"version = 1
app = "inbox"
[parameters.subject]
[[step]]
op = "set"
target = 'textbox "Subject"'
value = "${subject}"
"#;

#[test]
fn apps_windows_menus_and_flows_need_no_account() {
    let desktop = Desktop::start();
    desktop.configure(NO_VOICE);
    desktop.write(".config/deskhand/flows/retitle.flow.toml", FLOW);
    desktop.write(".config/deskhand/flows/broken.flow.toml", "version = 99");
    let inbox = desktop.inbox();
    let launcher = Launcher::start(&desktop);

    // Until it is in the log, an operation may still move the focus, which would hide the bar.
    let finished = |what: &str| {
        wait_until(what, || {
            let log = desktop.json(&["log"]);
            let named = |entry: &Value| {
                entry["operation"] == what || entry["summary"].to_string().contains(what)
            };
            log["entries"].as_array().unwrap().iter().any(named)
        })
    };

    launcher.open("super+j");
    launcher.pick("glcltr", "Galculator");
    launcher.keyboard_in("galculator");
    finished("open");

    launcher.open("super+j");
    launcher.pick("inb", "Inbox");
    launcher.keyboard_in("Inbox");
    finished("window");

    launcher.open("super+j");
    launcher.pick(">fla", "Flag Message");
    inbox.wait_for("pressed", "Flag");
    finished("Flag");

    launcher.open("super+j");
    launcher.pick("retit", "retitle");
    launcher.send("Minutes");
    inbox.wait_for("subject", "Minutes");
    finished("set");

    // A failure brings the bar back.
    launcher.open("super+j");
    launcher.pick("broken", "broken");
    launcher.shows(&["text \"Cannot read", "version 99"]);
    launcher.keyboard_in(BAR);

    desktop.press("ctrl+l");
    launcher.shows(&["Flag", "by you", "by a flow"]);
    desktop.press("ctrl+d");
    launcher.shows(&["Nothing has been done yet"]);

    // Going to another app puts the bar away.
    desktop.focus("galculator");
    wait_until("the bar to go", || !launcher.is_showing());
}
