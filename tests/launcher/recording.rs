//! Recording by showing: starting it from the bar, and its indicator with and without a launcher.

use deskhand_testkit::{Desktop, assert_holds, wait_until};

use crate::driver::{BAR, Launcher, NO_VOICE};

const INDICATOR: &str = "deskhand is recording";

fn wait_for_no_indicator(desktop: &Desktop) {
    wait_until("the indicator to go", || !desktop.has_window(INDICATOR));
}

fn press_save(desktop: &Desktop) {
    let window = desktop.wait_for_window(INDICATOR);
    desktop.xdotool(&["mousemove", "--window", &window, "220", "21", "click", "1"]);
}

#[test]
fn a_job_is_recorded_from_the_bar_and_run_from_the_picker() {
    let desktop = Desktop::start();
    desktop.configure(NO_VOICE);
    let inbox = desktop.inbox();
    let mut launcher = Launcher::start(&desktop);
    launcher.open("super+j");
    launcher.pick("record", "Record a flow");
    launcher.send("retitle");
    desktop.wait_for_window(INDICATOR);
    launcher.keyboard_in("Inbox");
    desktop.type_text("Minutes");
    inbox.wait_for("subject", "Minutes");
    // Neither the hotkey nor what is typed into the bar is a step.
    launcher.open("super+j");
    launcher.pick("save the rec", "Save the recording");
    launcher.shows(&["Saved 1 step"]);
    wait_for_no_indicator(&desktop);
    launcher.keyboard_in(BAR);
    desktop.press("Return");
    launcher.keyboard_in("Inbox");

    desktop.type_text("!");
    inbox.wait_for("subject", "Minutes!");
    launcher.open("super+j");
    launcher.pick("retit", "retitle");
    wait_until("the flow to run", || {
        inbox.recorded("subject").last().unwrap() == "Minutes"
    });

    // Watching does not outlast its indicator.
    desktop.ok(&["flow", "record", "other", "--watch"]);
    desktop.wait_for_window(INDICATOR);
    desktop.ok(&["set", r#"textbox "Subject""#, "Agenda"]);
    launcher.process.kill();
    wait_for_no_indicator(&desktop);
    let saved = desktop.ok(&["flow", "save"]);
    assert_holds(&saved, &["Agenda", "after the indicator was closed"]);
}

#[test]
fn without_a_launcher_an_indicator_comes_and_goes_with_the_recording() {
    let desktop = Desktop::start();
    let _inbox = desktop.inbox();
    let record = || {
        desktop.ok(&["flow", "record", "note", "--watch"]);
        desktop.wait_for_window(INDICATOR);
        let keyboard = desktop.xdotool(&["getwindowfocus", "getwindowname"]);
        assert_eq!(keyboard.trim(), "Inbox");
    };
    let process = || {
        let mut processes = desktop.processes().into_iter();
        let found = processes.find(|(_, words)| words.iter().any(|it| it == "--indicator"));
        found.map(|(pid, _)| pid.to_string())
    };
    let wait_for_its_end = || wait_until("the indicator to end", || process().is_none());
    record();
    desktop.fails("failed", &["flow", "record", "second", "--watch"]);
    desktop.ok(&["flow", "cancel"]);
    wait_for_its_end();

    record();
    desktop.end_service();
    wait_for_its_end();

    // With no steps the save fails, and the bar says so and offers to drop the recording.
    record();
    press_save(&desktop);
    desktop.see_until(&process().unwrap(), "Cancel the recording");
    desktop.press("Down");
    desktop.press("Return");
    wait_for_its_end();
    assert_eq!(desktop.json(&["flow", "cancel"])["cancelled"], false);
}
