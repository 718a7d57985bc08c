//! Jobs in Galculator and Thunar, and one that spans two apps.

use std::fs;

use deskhand_testkit::{Desktop, Process, wait_for, wait_until};

use crate::person::{Person, show};

/// Waits until the calculator copies this number.
#[track_caller]
fn has_result(desktop: &Desktop, expected: &str) {
    wait_for("the result", || {
        desktop.focus("galculator");
        desktop.press("ctrl+c");
        let mut paste = desktop.command("xclip");
        let copied = deskhand_testkit::run(paste.args(["-o", "-selection", "clipboard"])).stdout;
        (copied == expected).then_some(()).ok_or(copied)
    });
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn buttons_are_clicked_in_quick_succession() {
    let desktop = Desktop::start();
    let mut app = desktop.launch("galculator", &[], "galculator");
    let flow = show(&desktop, "galculator", &[], |person| {
        let keys = ["1", "1", "*", "3", "="].map(|it| person.middle(&format!("button {it:?}")));
        let clicks = keys.map(|(x, y)| format!("mousemove {x} {y} click 1"));
        person.xdotool(&clicks.join(" "));
    });
    flow.is("click click click click click");
    app.kill();
    wait_until("it to close", || !desktop.has_window("galculator"));
    let _app = desktop.launch("galculator", &[], "galculator");
    flow.replays("galculator", &[]);
    has_result(&desktop, "33");
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn a_result_is_carried_from_one_app_to_another() {
    let desktop = Desktop::start();
    let file = desktop.write("sum.txt", "");
    let _editor = desktop.launch("mousepad", &[file.to_str().unwrap()], "sum.txt");
    let _calculator = desktop.launch("galculator", &[], "galculator");
    let id = desktop.wait_for_window("galculator");
    desktop.xdotool(&["windowmove", "--sync", &id, "20", "40"]);
    let flow = show(&desktop, "galculator", &[], |person| {
        person
            .types("6*7=")
            .chooses(&["Edit", "Copy Display Value"]);
        let person = person.in_app("mousepad");
        // The window is raised and moved by its title bar.
        let [x, y, ..] = person.sees("window");
        person.drags((x + 450, y + 8), (x + 600, y + 90));
        person.clicks("textbox").presses("ctrl+v").presses("ctrl+s");
        desktop.wait_for_file("sum.txt", "42");
    });
    flow.is("type menu key key");
    desktop.run(
        "sh",
        &[
            "-c",
            "printf stale | xclip -selection clipboard >/dev/null 2>&1",
        ],
    );
    flow.replays("sum.txt", &[]);
    desktop.wait_for_file("sum.txt", "4242");
}

fn open_folder(desktop: &Desktop) -> Process {
    let _ = fs::remove_dir_all(desktop.home().join("papers"));
    for name in ["alpha.txt", "beta.txt", "gamma.txt", "archive/old.txt"] {
        desktop.write(format!("papers/{name}"), name);
    }
    let app = desktop.launch("thunar", &["papers"], "papers");
    desktop.press("ctrl+2");
    desktop.see_until("thunar", "Date Modified");
    app
}

/// Shows a job that leaves just these files, and replays it on the files as they were.
#[track_caller]
fn job(steps: &str, expected: &str, job: impl FnOnce(&Person)) {
    let desktop = Desktop::start();
    let has_files = || {
        wait_for("the files", || {
            let found = desktop.run("sh", &["-c", "cd papers; find * -type f | sort | xargs"]);
            (found.trim() == expected).then_some(()).ok_or(found)
        })
    };
    let mut app = open_folder(&desktop);
    let flow = show(&desktop, "thunar", &[], |person| {
        job(person);
        has_files();
    });
    flow.is(steps);
    app.kill();
    wait_until("it to close", || !desktop.has_window("Thunar"));
    let _app = open_folder(&desktop);
    flow.replays("papers", &[]);
    has_files();
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn a_file_is_renamed_from_its_context_menu() {
    job(
        "click menu set key",
        "alpha.txt archive/old.txt delta.txt gamma.txt",
        |person| {
            person
                .right_clicks(r#"cell "beta.txt""#)
                .clicks(r#"menu > menuitem "Rename...""#);
            person.sees(r#"button "Cancel""#);
            person.types("delta\n");
        },
    );
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn two_files_are_moved_into_a_folder() {
    let expected = "archive/alpha.txt archive/gamma.txt archive/old.txt beta.txt";
    job("click click key click key", expected, |person| {
        person
            .clicks(r#"cell "alpha.txt""#)
            .clicks_with("ctrl", r#"cell "gamma.txt""#);
        person.presses("ctrl+x").double_clicks(r#"cell "archive""#);
        person.sees(r#"window ~"archive""#);
        person.presses("ctrl+v");
    });
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn a_file_is_dragged_onto_a_folder() {
    job(
        "drag",
        "alpha.txt archive/gamma.txt archive/old.txt beta.txt",
        |person| {
            let name = |it| person.sees(&format!("cell {it:?}"));
            let [from, to] = [name("gamma.txt"), name("archive")]
                .map(|[x, y, _, height]| (x + 50, y + height / 2));
            person.drags(from, to);
        },
    );
}
