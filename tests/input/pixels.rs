//! Apps with no tree, and screenshots.

use deskhand_testkit::{Desktop, Process, assert_holds, find_ref, wait_until};
use serde_json::json;

use crate::xterm;

/// Writes the row of each click to `clicked`, and the line that is typed next to `typed`.
const MENU: &str = r#"
printf '\033[?9h\033[?25l\n  Install updates\n\n\n  Remove packages\n'
for turn in 1 2; do
  read -rsN6 click
  printf '%d\n' $(( $(printf %d "'${click: -1}") - 32 )) >>clicked
done
printf '\033[?9l\033[2J\033[H\n  Enter your name\n\n'
read -r name
printf %s "$name" >typed
exec sleep infinity"#;

#[test]
fn a_terminal_is_read_clicked_and_typed_into() {
    let desktop = Desktop::start();
    let terminal = xterm(&desktop, "Setup", "50x10+200+150", MENU);
    let outline = desktop.see_until("xterm", "Remove packages");
    assert_holds(&outline, &["\"Install updates\"", "this app has no tree"]);
    let picture = outline
        .split_whitespace()
        .find(|word| word.ends_with(".png"));
    image::open(picture.expect(&outline)).unwrap();

    let remove = find_ref(&outline, "Remove packages");
    desktop.ok(&["click", &remove]);
    desktop.wait_for_file("clicked", "5\n");

    desktop.ok(&["window", "move", "700,400"]);
    let found = desktop.json(&["see", "--format", "json"]);
    let nodes = deskhand_testkit::nodes(&found["root"]);
    let install = nodes
        .iter()
        .find(|it| it["name"] == "Install updates")
        .unwrap();
    let at = |side: &str| install["bounds"][side].as_i64().unwrap() + 5;
    desktop.ok(&["click", "--at", &format!("{},{}", at("x"), at("y"))]);
    desktop.wait_for_file("clicked", "5\n2\n");

    desktop.see_until("xterm", "Enter your name");
    desktop.fails("stale", &["click", &remove]);
    desktop.ok(&["type", "Zoë Жук 日本"]);
    desktop.ok(&["key", "Return"]);
    desktop.wait_for_file("typed", "Zoë Жук 日本");

    terminal.stop();
    desktop.fails("unresponsive", &["see", "--app", "xterm"]);
}

#[test]
fn an_opengl_window_is_pictured_for_a_model_and_takes_keys() {
    let desktop = Desktop::start();
    let mut gears = desktop.launch("glxgears", &["-geometry", "1500x900"], "glxgears");
    // Stops the animation, which would take a whole processor.
    desktop.press("a");
    let mut mcp = desktop.mcp();
    assert_holds(&mcp.ok("see", json!({})), &["this app has no tree", ".png"]);

    let reply = mcp.call("screenshot", json!({}));
    let block = &reply.raw["content"][1];
    assert_eq!(
        (&block["type"], &block["mimeType"]),
        (&json!("image"), &json!("image/png"))
    );
    desktop.write("sent", block["data"].as_str().unwrap());
    desktop.run("sh", &["-c", "base64 -d sent >sent.png"]);
    let sent = image::open(desktop.home().join("sent.png"))
        .unwrap()
        .into_rgb8();
    let (width, height) = sent.dimensions();
    assert!(
        width * height <= 1_150_000 && width > 1300,
        "{width}x{height}"
    );
    let scale = (1500.0 / f64::from(width)) as f32;
    assert_holds(
        &reply.text,
        &[&format!("{width}x{height}"), &format!("x * {scale}")],
    );
    assert!(
        sent.pixels()
            .any(|it| it[0] > 120 && it[1] < 40 && it[2] < 40),
        "no red gear"
    );

    mcp.ok("key", json!({"chords": ["Escape"]}));
    assert!(gears.wait().success());
}

fn cover_with_red(desktop: &Desktop) -> Process {
    let look = ["-bg", "#ff0000", "-geometry", "200x70+0+0", "-T", "Red"];
    let arguments = [&look[..], &["-e", "sleep", "infinity"]].concat();
    desktop.launch("xterm", &arguments, "Red")
}

#[track_caller]
fn screenshot_without_red(desktop: &Desktop, flags: &[&str]) -> String {
    let command = ["screenshot", "--app", "inbox", "--out", "inbox.png"];
    let text = desktop.ok(&[&command[..], flags].concat());
    let picture = image::open(desktop.home().join("inbox.png")).unwrap();
    let is_clean = picture.into_rgb8().pixels().all(|it| it.0 != [255, 0, 0]);
    assert!(is_clean, "it shows the other window");
    text
}

#[test]
fn a_raised_window_that_has_not_drawn_itself_shows_nothing_of_another() {
    let desktop = Desktop::start();
    let mut inbox = desktop.inbox();
    desktop.see_until("inbox", "Star");
    desktop.ok(&["window", "move", "100,100"]);

    // A window that closes leaves its pixels in a hung one.
    let mut red = cover_with_red(&desktop);
    desktop.deskhand(&["click", r#"button "Fetch""#, "--app", "inbox"]);
    inbox.wait_for("pressed", "Fetch");
    red.kill();
    wait_until("the cover to close", || !desktop.has_window("Red"));
    desktop.fails("unresponsive", &["screenshot", "--app", "inbox"]);
    desktop.write("fetched", "");
    inbox.command(&["settle"]);

    cover_with_red(&desktop);
    inbox.process.stop();
    screenshot_without_red(&desktop, &[]);

    // What it has yet to draw is remembered when it is covered again.
    xterm(&desktop, "Small", "8x1+150+150", "exec sleep infinity");
    screenshot_without_red(&desktop, &[]);
    inbox.process.resume();
    inbox.command(&["settle"]);

    desktop.ok(&["window", "minimize", "--app", "inbox"]);
    inbox.process.stop();
    screenshot_without_red(&desktop, &[]);

    // The server gives the next app's window the same id.
    inbox.process.kill();
    wait_until("the window to close", || !desktop.has_window("Inbox"));
    let _again = desktop.inbox();
    assert_holds(&screenshot_without_red(&desktop, &["--ocr"]), &["Grace"]);
}

#[test]
fn pixels_are_taken_only_for_want_of_a_tree_and_show_only_their_window() {
    let mut desktop = Desktop::start();
    let inbox = desktop.inbox();
    desktop.see_until("inbox", "Star");
    desktop.ok(&["click", r#"button "Star""#]);
    desktop.ok(&["see", "--all"]);
    assert!(!desktop.ok(&["log"]).contains("with pixels"));
    assert_eq!(
        desktop.run(
            "find",
            &[desktop.root().to_str().unwrap(), "-name", "*.png"]
        ),
        ""
    );

    desktop.ok(&["window", "move", "100,100"]);
    cover_with_red(&desktop);
    let text = screenshot_without_red(&desktop, &["--ocr"]);
    desktop.ok(&["click", &find_ref(&text, "Open Grace")]);
    assert_eq!(inbox.settled("pressed"), ["Star", "Open Grace"]);

    // Neither of these is passed off as an app with no tree.
    inbox.process.stop();
    desktop.fails("unresponsive", &["see", "--app", "inbox"]);
    inbox.process.resume();
    desktop.end_service();
    desktop.set_env(
        "AT_SPI_BUS_ADDRESS",
        format!("unix:path={}/no-bus", desktop.root().display()),
    );
    desktop.fails("no_permission", &["see", "--app", "inbox"]);

    desktop.end_service();
    desktop.remove_env("AT_SPI_BUS_ADDRESS");
    desktop.set_env("PATH", desktop.home());
    desktop.ok(&["window", "focus", "--app", "xterm"]);
    let outline = desktop.ok(&["see", "--app", "xterm"]);
    assert_holds(&outline, &["install Tesseract", ".png", "click --at"]);
}
