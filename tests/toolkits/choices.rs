//! `set` on drop-downs, suggestion lists, styled boxes and date fields.

use deskhand_testkit::{Desktop, Page, wait_until};

use crate::form::Form;

const APPS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/toolkits/apps");
const TITLE: &str = "Booking";
const BERTH: &str = r#"combobox "Berth""#;
const PORT: &str = r#"combobox "Port""#;

fn serve() -> Page {
    Page::serve(TITLE, include_str!("apps/booking.html"))
}

fn form(desktop: &Desktop) -> Form<'_> {
    let form = Form {
        desktop,
        page: None,
    };
    form.wait(BERTH);
    form
}

fn choose_in_page(form: &Form<'_>, page: &Page) {
    let error = form.fails("ambiguous", &["set", BERTH, "Quay 1"]);
    assert!(error.contains(r#""West > Quay 1""#), "{error}");
    form.ok(&["set", BERTH, "West > Quay 1"]);
    page.wait_for("berth", "west");
    assert_eq!(page.history("berth"), ["west"]);

    for (target, key) in [(r#"checkbox "Pilot""#, "pilot"), (r#"radio "Tug""#, "tug")] {
        assert!(form.ok(&["see"]).contains(target));
        form.ok(&["set", target, "true"]);
        page.wait_for(key, true);
    }

    form.ok(&["set", PORT, "Cork"]);
    page.wait_for("chosen", "Cork");
}

fn enter_dates(form: &Form<'_>, page: &Page) {
    for (label, name, value) in [
        ("Sailing", "date", "2031-08-09"),
        ("Tide", "time", "12:00"),
        ("Docking", "both", "2032-12-31T00:05"),
        ("Season", "month", "2031-11"),
        ("Rota", "week", "2032-W53"),
    ] {
        form.ok(&["set", &format!("{label:?}"), value]);
        page.wait_for_eval(
            &format!("document.getElementsByName({name:?})[0].value"),
            value,
        );
    }
    form.fails("invalid_argument", &["set", r#""Sailing""#, "9/8/2031"]);
}

/// The cases in which the time for suggestions runs out.
fn miss_suggestions(form: &Form<'_>, page: &Page) {
    form.fails("not_found", &["set", PORT, "Oslo"]);
    form.ok(&["set", PORT, "Brest, France"]);
    page.wait_for("chosen", "Brest, France");
    assert_eq!(page.history("chosen"), ["Cork", "Brest, France"]);

    let reply = form.ok(&["set", r#"combobox "Cargo""#, "Cor"]);
    assert!(reply.contains("only typed"), "{reply}");
    page.wait_for_eval("document.activeElement.value", "Cor");

    form.ok(&["set", BERTH, "Quay 1 [1]"]);
    page.wait_for("berth", "east");
    form.ok(&["set", r#""Sailing""#, ""]);
    page.wait_for("date", "");
}

#[test]
fn chromium() {
    let (desktop, page) = (Desktop::start(), serve());
    desktop.chromium(&page);
    let form = form(&desktop);
    choose_in_page(&form, &page);
    enter_dates(&form, &page);
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn firefox() {
    let (desktop, page) = (Desktop::start(), serve());
    desktop.firefox(&page);
    let form = form(&desktop);
    choose_in_page(&form, &page);
    enter_dates(&form, &page);
    miss_suggestions(&form, &page);
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn dates_in_other_languages() {
    for language in ["de", "hu", "ko"] {
        let (mut desktop, page) = (Desktop::start(), serve());
        desktop.set_env("LANGUAGE", language);
        desktop.chromium(&page);
        enter_dates(&form(&desktop), &page);
    }
    let (desktop, page) = (Desktop::start(), serve());
    desktop.write(
        "profile/prefs.js",
        r#"user_pref("intl.locale.requested", "de");"#,
    );
    desktop.firefox(&page);
    let form = form(&desktop);
    form.wait(r#"spinbutton "Monat""#);
    enter_dates(&form, &page);
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn chromium_behind_another_window_and_its_print_dialog() {
    let (desktop, page) = (Desktop::start(), serve());
    let pid = desktop.chromium(&page).pid().to_string();
    let form = form(&desktop);
    choose_in_page(&form, &page);
    enter_dates(&form, &page);
    miss_suggestions(&form, &page);

    let cover = ["-T", "Cover", "-fullscreen", "-e", "cat"];
    desktop.launch("xterm", &cover, "Cover");
    page.wait_for_eval("document.visibilityState", "hidden");
    form.ok(&["set", "--app", &pid, BERTH, "None"]);
    page.wait_for("berth", "None");
    form.ok(&["set", "--app", &pid, r#"checkbox "Pilot""#, "false"]);
    page.wait_for_eval("document.getElementsByName('pilot')[0].checked", false);
    form.ok(&["set", "--app", &pid, PORT, "Corke"]);
    page.wait_for("chosen", "Corke");

    let is_wide = "matchMedia('print and (orientation: landscape)')";
    page.eval(&format!(
        "(wide = {is_wide}).onchange = () => wide.matches && report({{ wide: true }}), 0"
    ));
    form.ok(&["key", "ctrl+p"]);
    form.wait(r#"combobox "Layout""#);
    form.ok(&["batch", r#"set 'combobox "Layout"' Landscape"#]);
    page.wait_for("wide", true);
}

#[test]
fn qt() {
    let desktop = Desktop::start();
    desktop.launch(
        "/usr/bin/python3",
        &["-B", &format!("{APPS}/qt_booking.py")],
        TITLE,
    );
    let form = form(&desktop);
    form.fails("ambiguous", &["set", BERTH, "Quay 1"]);
    for (target, value, key, index) in [
        (BERTH, "Quay 1 [2]", "berth", 2),
        (PORT, "Cork", "port", 1),
        (r#"combobox "Crate""#, "Crate 90", "crate", 90),
    ] {
        form.ok(&["set", target, value]);
        form.expect(key, index);
    }
    form.ok(&["set", r#"spinbutton "Sailing""#, "2031-08-09"]);
    form.expect("sailing", "2031-08-09T00:00");
    form.ok(&["set", r#"spinbutton "Docking""#, "2031-08-09T17:05"]);
    form.expect("docking", "2031-08-09T17:05");
    form.fails(
        "unsupported",
        &["set", r#"spinbutton "Tide""#, "2031-08-09"],
    );
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn swing() {
    let desktop = Desktop::start();
    let arguments = [
        "-Djavax.accessibility.assistive_technologies=org.GNOME.Accessibility.AtkWrapper",
        "-Xbootclasspath/a:/usr/share/java/java-atk-wrapper.jar",
        &format!("{APPS}/Booking.java"),
    ];
    desktop.launch("java", &arguments, TITLE);
    let form = Form {
        desktop: &desktop,
        page: None,
    };
    form.wait("combobox [3]");
    form.fails("ambiguous", &["set", "combobox [1]", "Quay 1"]);
    for (target, value, index) in [
        ("combobox [1]", "Quay 2", 3),
        ("combobox [2]", "Cork", 1),
        ("combobox [3]", "Crate 45", 45),
    ] {
        form.ok(&["set", target, value]);
        let title = format!("{TITLE} {index}");
        wait_until(&title, || desktop.active_title() == title);
    }
}
