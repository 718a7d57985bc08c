//! What a flow's files hold of the window, and flows that the released version recorded.

use std::{fs, path::Path};

use deskhand_testkit::{Desktop, assert_holds};
use serde_json::{Value, json};

use crate::{
    browser::{Browser, with_browser},
    contents_of, ends, files_of, passes, record, statuses,
};

/// The page on which `account` and `healed` were recorded.
const ACCOUNT: &str = include_str!("../released/flows/account.html");
/// What that page, and the note of the mail window, say about their user.
const PRIVATE: [&str; 10] = [
    "1203 0000",
    "hxwvtkrmplbn",
    "vbnmqwrtzp",
    "quillfeather",
    "vantongeren",
    "pancreatitis",
    "bipolar",
    "oncology",
    "\"4821",
    "\"7305",
];

#[track_caller]
fn assert_keeps_nothing_private(desktop: &Desktop, name: &str) {
    let text = contents_of(desktop, name).concat().to_lowercase();
    // A selector may name its record.
    let named = [r#"for "osric vantongeren""#, r#"for \"osric vantongeren\""#];
    let text = match name {
        "private" => named.iter().fold(text, |text, it| text.replace(it, "")),
        _ => text,
    };
    for private in PRIVATE {
        // A salt or a name may start with any digits.
        let is_word = |at: usize| !text[at + private.len()..].starts_with(char::is_alphanumeric);
        let mut found = text.match_indices(private);
        assert!(!found.any(|(at, _)| is_word(at)), "{private} is in {text}");
    }
}

/// Makes a flow of the released version the user's, and gives what `flow show` says of its steps.
fn install(desktop: &Desktop, name: &str) -> Value {
    let released = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released/flows");
    for file in files_of(desktop, name) {
        let bytes = fs::read(released.join(file.file_name().unwrap())).unwrap();
        desktop.write(file, bytes);
    }
    desktop.json(&["flow", "show", name])["steps"].take()
}

fn buttons(browser: &Browser) -> Value {
    browser.page.eval("pressed.map((it) => it.button)")
}

#[test]
fn a_flow_keeps_no_other_text_of_the_page() {
    with_browser(|browser| {
        let desktop = &browser.desktop;
        let page = |key: &str| {
            let says = format!("Your new key is {key}");
            let page = ACCOUNT.replace("Changes saved", &says);
            page.replace("\"Opened\"", "\"Referred to oncology\"")
        };
        browser.show(&page("hxwvtkrmplbn"));
        let steps: [&[&str]; 3] = [
            &["set", r#"textbox "Name""#, "Ada"],
            &["click", r#"button "Open" [2]"#],
            &["click", r#"button "Save""#],
        ];
        let flow = browser.record(&["private"], &steps);
        assert_keeps_nothing_private(desktop, "private");
        assert_holds(&flow, &["expect_digest = ", r#"~"Your new key is""#]);
        assert_holds(&flow, &[r#"button "Open" for "Osric Vantongeren""#]);
        let [_, recorded] = contents_of(desktop, "private");
        assert_holds(&recorded, &[r#""name":"Save as""#]);
        assert!(!recorded.contains("Cancel"), "{recorded}");
        let is_one_element = |line: &str| line.matches("\"depth\"").count() <= 1;
        assert!(recorded.lines().all(is_one_element), "{recorded}");

        browser.show(&page("another"));
        assert_eq!(statuses(&passes(desktop, &["private"])), ["held"; 3]);
        assert_eq!(buttons(browser), json!(["Osric", "Save"]));

        browser.show(&ACCOUNT.replace("\"Opened\"", "\"Access denied\""));
        ends(desktop, &["private"], "failed", "expect_digest");

        browser.show(&page("another").replace("Osric Vantongeren", "Alan Turing"));
        let run = ["private", "--html", "private.html"];
        assert_eq!(ends(desktop, &run, "stopped", "step 2")["number"], 2);
        assert_eq!(buttons(browser), json!([]));
        let html = fs::read_to_string(desktop.home().join("private.html")).unwrap();
        assert_holds(&html, &[">…</text>", ">Mirela Quillfeather</text>"]);
        assert!(!html.contains('‹'), "{html}");

        browser.show(&page("another").replace(">Save<", ">Save now<"));
        let report = passes(desktop, &["private"]);
        assert_eq!(statuses(&report), ["held", "held", "healed"]);
        assert_keeps_nothing_private(desktop, "private");
        let [_, healed] = contents_of(desktop, "private");
        let lines = healed.lines();
        let changed = Vec::from_iter(lines.filter(|line| !recorded.contains(line)));
        assert!(changed.len() <= 12, "{changed:#?}");
    });
}

/// A row that repeats what the flow entered is the row of whatever is entered.
#[test]
fn entered_text_picks_its_row_through_a_digest() {
    with_browser(|browser| {
        browser.show(ACCOUNT);
        let flow = ["entered", "--set", "who=Osric Vantongeren"];
        let steps: [&[&str]; 2] = [
            &["set", r#"textbox "Name""#, "Osric Vantongeren"],
            &["click", r#"button "Open" [2]"#],
        ];
        browser.record(&flow, &steps);
        browser.show(&ACCOUNT.replace("Osric Vantongeren", "Alan Turing"));
        let report = passes(&browser.desktop, &["entered", "--set", "who=Alan Turing"]);
        assert_eq!(statuses(&report), ["held"; 2]);
        assert_eq!(buttons(browser), json!(["Osric"]));
    });
}

#[test]
fn released_flows_heal_and_shed_their_text() {
    with_browser(|browser| {
        let desktop = &browser.desktop;
        let changed = ACCOUNT.replace(">Save<", ">Save now<");
        let history = &install(desktop, "healed")[0]["history"];
        assert_eq!(history[0]["was"], r#"checkbox "Weekly newsletter""#);
        install(desktop, "account");
        for (name, pressed) in [("account", &["Osric"][..]), ("healed", &[])] {
            let released = contents_of(desktop, name);
            let run = |body: &str, more: &[&str], button: &str| {
                browser.show(body);
                let report = passes(desktop, &[&[name], more].concat());
                assert_eq!(buttons(browser), json!([pressed, &[button]].concat()));
                statuses(&report).last().unwrap().to_string()
            };
            assert_eq!(run(ACCOUNT, &["--frozen"], "Save"), "held");
            assert_eq!(run(&changed, &["--frozen"], "Save now"), "healed");
            assert_eq!(contents_of(desktop, name), released);

            assert_eq!(run(&changed, &[], "Save now"), "healed");
            assert_keeps_nothing_private(desktop, name);
            assert_eq!(run(&changed, &[], "Save now"), "held");
        }
        let shown = desktop.json(&["flow", "show", "healed"]);
        assert_eq!(&shown["steps"][0]["history"], history);
        assert_eq!(shown["steps"][1]["history"][0]["was"], r#"button "Save""#);

        // A step that was shed without a heal of its own still follows its row.
        let rows = changed.lines().filter(|line| line.starts_with("<tr id"));
        let [first, second] = Vec::from_iter(rows)[..] else {
            panic!("the page has two patients")
        };
        let swapped = changed.replace(first, "");
        browser.show(&swapped.replace(second, &format!("{second}{first}")));
        passes(desktop, &["account"]);
        assert_eq!(buttons(browser), json!(["Osric", "Save now"]));
        assert_keeps_nothing_private(desktop, "account");
    });
}

#[test]
fn a_released_flow_with_a_menu_survives_a_crash_while_it_is_shed() {
    let desktop = Desktop::start();
    let inbox = desktop.inbox_as("inbox", "Inbox", "Code for Mirela Quillfeather: 482193");
    desktop.see_until("inbox", "Edsger");
    install(&desktop, "menu");
    assert_eq!(statuses(&passes(&desktop, &["menu"])), ["held"; 2]);
    assert_eq!(inbox.settled("pressed"), ["Flag", "Star"]);

    // A heal replaces the context, the flow, and the context again. It is killed before each.
    inbox.command(&["rename", "Message > Flag", "Flag it"]);
    for (rename, first) in [(1, "healed"), (2, "healed"), (3, "held")] {
        install(&desktop, "menu");
        let inject = format!("inject=/^rename:signal=KILL:when={rename}");
        let mut run = desktop.command("strace");
        run.args(["-f", "-e", "trace=/^rename", "-e", &inject]);
        run.arg(deskhand_testkit::binary());
        let output = deskhand_testkit::run(run.args(["flow", "run", "menu", "--timeout", "60"]));
        assert_holds(&output.stderr, &["killed by SIGKILL"]);

        desktop.ok(&["click", r#"button "Open Ada""#, "--app", "inbox"]);
        let before = inbox.settled("pressed").len();
        let report = passes(&desktop, &["menu", "--frozen"]);
        assert_eq!(statuses(&report), [first, "held"]);
        assert_eq!(inbox.settled("pressed")[before..], ["Flag it", "Star"]);
    }
    assert_keeps_nothing_private(&desktop, "menu");

    let steps: [&[&str]; 2] = [
        &["click", r#"listitem "Grace""#],
        &["menu", "Message > Flag it"],
    ];
    record(&desktop, &["row"], "inbox", &steps);
    assert_keeps_nothing_private(&desktop, "row");
    let files = contents_of(&desktop, "row").concat();
    for other in ["Edsger", "Ada", "Delete", " 482193"] {
        assert!(!files.contains(other), "{other} is in {files}");
    }
}

#[test]
fn a_record_is_in_no_title_legend_or_name_that_a_flow_keeps() {
    let page = r#"<script>document.title = "Mirela Quillfeather - Patients"</script>
        <fieldset><legend>Osric Vantongeren</legend>
        <button data-is=Remove data-says="Quillfeather removed">Remove oncology</button></fieldset>"#;
    with_browser(|browser| {
        browser.show(page);
        browser.record(&["titled"], &[&["click", r#"button ~"Remove""#]]);
        assert_keeps_nothing_private(&browser.desktop, "titled");
        browser.show(page);
        assert_eq!(statuses(&passes(&browser.desktop, &["titled"])), ["held"]);
    });
}
