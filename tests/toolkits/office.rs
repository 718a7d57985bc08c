//! LibreOffice, judged by the files that it saves.

use deskhand_testkit::{Desktop, Mcp, assert_holds, find_ref, wait_for};
use serde_json::{Value, json};

use crate::form::{look, ok_with_retry};

/// Opens a document in flat XML, whose saved form can be read without unpacking it.
pub fn open(file: &str, kind: &str, body: &str) -> Desktop {
    open_styled(file, kind, "", body)
}

/// The same, with the styles that the body names.
pub fn open_styled(file: &str, kind: &str, styles: &str, body: &str) -> Desktop {
    let desktop = Desktop::start();
    let spaces = ["office", "table", "text"]
        .map(|name| format!(r#"xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0""#))
        .join(" ")
        + r#" xmlns:xlink="http://www.w3.org/1999/xlink""#;
    let document = format!(
        r#"<?xml version="1.0"?><office:document {spaces} office:mimetype="application/vnd.oasis.opendocument.{kind}">
        <office:automatic-styles>{styles}</office:automatic-styles><office:body><office:{kind}>{body}</office:{kind}></office:body></office:document>"#
    );
    desktop.write(file, document);
    desktop.launch_command(desktop.office_command().arg(file), file);
    desktop
}

fn wait(desktop: &Desktop, selector: &str) {
    ok_with_retry(desktop, &["wait", selector, "--timeout", "60"]);
}

pub fn expect_saved(desktop: &Desktop, file: &str, parts: &[&str]) {
    wait_for(&format!("{file} to be saved"), || {
        let saved = std::fs::read_to_string(desktop.home().join(file)).unwrap_or_default();
        let body = saved.split("<office:body>").nth(1).unwrap_or_default();
        match parts.iter().find(|part| !body.contains(**part)) {
            Some(part) => Err(format!("no {part} in {body:.3000}")),
            None => Ok(()),
        }
    });
}

#[track_caller]
fn assert_unread(agent: &mut Mcp, tool: &str, arguments: Value) {
    let reply = agent.call(tool, arguments);
    assert_holds(&reply.text, &["[denied]", "text that it has not read"]);
}

#[test]
fn calc() {
    let row = |number: u32| {
        let (name, count) = (format!("<text:p>Part {number}</text:p>"), number * 10);
        format!(
            r#"<table:table-row><table:table-cell>{name}</table:table-cell>
            <table:table-cell office:value-type="float" office:value="{count}"/></table:table-row>"#
        )
    };
    let rows: String = (1..=150).map(row).collect();
    let sheet = format!(r#"<table:table table:name="Stock">{rows}</table:table>"#);
    let desktop = open("stock.fods", "spreadsheet", &sheet);
    wait(&desktop, r#"cell "Part 2""#);

    // The sheet claims two billion cells, and asking for them all would hang the app.
    let outline = ok_with_retry(&desktop, &["see", "--timeout", "80"]);
    assert!(line_with(&outline, r#"A2 "Part 2""#).contains(r#"B2 "20""#));
    assert!(
        !outline.contains("Part 100") && !outline.contains("partial"),
        "{outline}"
    );

    // An agent has been shown "100", and not "1000".
    let mut agent = desktop.mcp();
    agent.ok("see", json!({}));
    assert_unread(
        &mut agent,
        "set",
        json!({"target": r#"cell "B100""#, "value": "1"}),
    );
    ok_with_retry(&desktop, &["key", "ctrl+a"]);
    assert_unread(&mut agent, "key", json!({"chords": ["Delete"]}));
    ok_with_retry(&desktop, &["key", "ctrl+Home"]);

    let page = look(&desktop, &["read", "table", "--offset", "140"]);
    assert_eq!(page["rows"][9], json!(["Part 150", "1500"]));
    assert!(page["next"].is_null(), "{}", page["next"]);

    // "Part" would be completed to "Part 1" if that were not undone.
    for (cell, value) in [
        ("B1", "2.5"),
        ("C1", "=SUM(B1:B3)"),
        ("A3", "Part"),
        ("AB400", "Grüße 日本"),
    ] {
        ok_with_retry(&desktop, &["set", &format!("cell {cell:?}"), value]);
    }
    assert_eq!(look(&desktop, &["read", r#"cell "C1""#])["text"], "52.5");
    ok_with_retry(&desktop, &["menu", "File > Save"]);
    let saved = [
        "of:=SUM([.B1:.B3])",
        r#"office:value="52.5""#,
        ">Part<",
        ">Grüße 日本<",
    ];
    expect_saved(&desktop, "stock.fods", &saved);
    assert_eq!(
        look(&desktop, &["read", r#"cell "AB400""#])["text"],
        "Grüße 日本"
    );
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn an_open_formula_takes_a_clicked_cell_and_not_the_value_for_another() {
    let sheet = r#"<table:table><table:table-row>
        <table:table-cell office:value-type="float" office:value="5"/></table:table-row></table:table>"#;
    let desktop = open("sum.fods", "spreadsheet", sheet);
    wait(&desktop, r#"cell "A1""#);
    desktop.ok(&["click", r#"cell "D4""#]);
    desktop.ok(&["type", "=1+"]);
    let refusal = desktop.deskhand(&["set", r#"cell "B2""#, "9"]);
    assert_holds(&refusal.stderr, &["still being edited"]);
    desktop.ok(&["click", r#"cell "A1""#]);
    desktop.ok(&["key", "Return", "ctrl+s"]);
    expect_saved(&desktop, "sum.fods", &["of:=1+[.A1]"]);
}

fn line_with<'a>(outline: &'a str, cell: &str) -> &'a str {
    let row = outline.lines().find(|line| line.contains(cell));
    row.unwrap_or_else(|| panic!("no {cell} in {outline}"))
}

#[test]
fn writer() {
    let letter = "<text:p>Dear 🙂 <text:a xlink:href=\"#ada\">Ada</text:a>,</text:p><text:p>the engine runs.</text:p>";
    let desktop = open("letter.fodt", "text", letter);
    let second = r#"paragraph "the engine runs.""#;
    wait(&desktop, second);
    let first = find_ref(
        &ok_with_retry(&desktop, &["see", "--timeout", "80"]),
        "Dear 🙂 Ada,",
    );
    let whole = desktop.deskhand(&["set", "document", "Dear Bob"]);
    assert_holds(&whole.stderr, &["set its paragraphs"]);
    ok_with_retry(&desktop, &["set", &first, "Grüße 🙂 Ada!"]);
    ok_with_retry(&desktop, &["click", second]);
    ok_with_retry(&desktop, &["key", "ctrl+End"]);
    ok_with_retry(&desktop, &["type", " It counts 日本."]);

    ok_with_retry(&desktop, &["menu", "Edit > Find and Replace"]);
    wait(&desktop, r#"dialog > checkbox "Match case""#);
    ok_with_retry(
        &desktop,
        &["set", r#"dialog > checkbox "Match case""#, "true"],
    );
    ok_with_retry(&desktop, &["set", r#"dialog > textbox "Find""#, "engine"]);
    ok_with_retry(&desktop, &["set", r#"dialog > textbox "Replace""#, "loom"]);
    ok_with_retry(&desktop, &["click", r#"dialog > button "Replace""#]);
    ok_with_retry(&desktop, &["click", r#"dialog > button "Replace""#]);
    wait(&desktop, r#"paragraph ~"the loom""#);
    ok_with_retry(&desktop, &["click", r#"dialog > button "Close""#]);

    ok_with_retry(&desktop, &["menu", "File > Save As"]);
    wait(&desktop, r#"dialog > textbox "Name""#);
    ok_with_retry(
        &desktop,
        &["set", r#"dialog > textbox "Name""#, "reply.fodt"],
    );
    ok_with_retry(&desktop, &["click", r#"dialog > button "Save""#]);
    expect_saved(
        &desktop,
        "reply.fodt",
        &[
            "Grüße 🙂 <text:a ",
            ">Ada</text:a>!",
            "the loom runs. It counts 日本.",
        ],
    );
}
