//! `select --text`, `replace` and `read --styled`, judged by the saved file or the page.

use deskhand_testkit::{Desktop, Page, assert_holds, wait_until};

use crate::{
    form::ok_with_retry,
    office::{expect_saved, open, open_styled},
};

fn wait(desktop: &Desktop, selector: &str) {
    ok_with_retry(desktop, &["wait", selector, "--timeout", "60"]);
}

/// An editor ignores the shortcut until its last save has ended.
fn save(desktop: &Desktop, file: &str, expected: &str) {
    wait_until(&format!("{file} to be saved as {expected:?}"), || {
        desktop.press("ctrl+s");
        std::fs::read_to_string(desktop.home().join(file)).is_ok_and(|it| it == expected)
    });
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn editors_select_type_and_replace() {
    let desktop = Desktop::start();
    for editor in ["mousepad", "gnome-text-editor", "featherpad"] {
        let file = format!("{editor}.txt");
        desktop.write(&file, "🙂 Dear Ada Lovelace,\nAcme and Acme\n");
        let mut app = desktop.launch(editor, &[&file], &file);
        wait(&desktop, r#"textbox ~"Lovelace""#);
        let selected = ok_with_retry(&desktop, &["select", "--text", "Ada Lovelace"]);
        assert_holds(&selected, &[r#"selection "Ada Lovelace""#]);
        ok_with_retry(&desktop, &["type", "Grace"]);
        ok_with_retry(&desktop, &["type", " Hopper"]);
        desktop.fails("ambiguous", &["replace", "Acme", "Zenith"]);
        ok_with_retry(&desktop, &["replace", "Acme", "Zenith", "--all"]);
        let expected = "🙂 Dear Grace Hopper,\nZenith and Zenith\n";
        save(&desktop, &file, expected);
        assert_eq!(
            desktop.ok(&["read", "document", "--raw"]).trim_end(),
            expected.trim_end()
        );
        app.kill();
    }
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn a_flow_selects_and_replaces_with_parameters() {
    let desktop = Desktop::start();
    desktop.write("note.txt", "Dear NAME, private words.\nTo Ann or Bob\n");
    desktop.launch("mousepad", &["note.txt"], "note.txt");
    wait(&desktop, r#"textbox ~"Dear""#);
    desktop.ok(&["flow", "record", "note", "--set", "who=Ann"]);
    desktop.ok(&["select", "--text", "Ann"]);
    desktop.ok(&["type", "NAME2"]);
    desktop.ok(&["replace", "NAME,", "Ann, NAME,"]);
    desktop.ok(&["flow", "save"]);
    let report = desktop.json(&["flow", "run", "note", "--set", "who=Bob", "--timeout", "60"]);
    assert_eq!(report["passed"], true, "{report:#}");
    save(
        &desktop,
        "note.txt",
        "Dear Ann, Bob, NAME, private words.\nTo NAME2 or NAME2\n",
    );
    assert_eq!(desktop.files_with("private words").len(), 1);
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn writer_on_any_page() {
    let filler = format!("<text:p>{}</text:p>", "More words go here. ".repeat(20)).repeat(50);
    let body = format!(
        r#"<text:p>See <text:a xlink:href="https://example.org/">the plan</text:a> of Acme.</text:p>
        <table:table table:name="T"><table:table-column/><table:table-row><table:table-cell>
        <text:p>Acme pays</text:p></table:table-cell></table:table-row></table:table>{filler}
        <text:p>Old end</text:p><text:p>Second end by Acme</text:p>"#
    );
    let desktop = open("plan.fodt", "text", &body);
    wait(&desktop, r#"paragraph ~"the plan""#);
    let run = |args: &[&str]| ok_with_retry(&desktop, args);

    run(&["select", "--text", "Acme", "--prefix", "by"]);
    assert_holds(
        &run(&["key", "mod+b"]),
        &[": changed", r#"selection "Acme" bold"#],
    );
    run(&["replace", "the plan", "our budget"]);
    // Autocorrect would change each of these words if it were typed.
    assert_holds(
        &run(&["replace", "Acme", "teh (c) -- ", "--all"]),
        &["3 replaced"],
    );
    run(&["select", "--text", "end\nSecond"]);
    run(&["type", "and"]);
    run(&["type", " new"]);
    let styled = run(&["read", r#"paragraph ~"Old and""#, "--styled"]);
    assert_holds(&styled, &[r#""Old and new end by " "teh (c) -- "{bold}"#]);
    run(&["key", "mod+s"]);
    let saved = [">our budget<", "teh (c) -- ", "</text:a>"];
    expect_saved(&desktop, "plan.fodt", &saved);
    let text = saved_text(&desktop, "plan.fodt");
    assert_holds(
        &text,
        &["See our budget of teh (c) -- .", "Old and new end by teh"],
    );
    assert!(!text.contains("Acme"));

    wait_until("Undo to take all of it back", || {
        run(&["key", "mod+z"]);
        let text = run(&["read", "document", "--raw"]);
        text.starts_with("See the plan of Acme.\nAcme pays\n")
            && text.contains("Old end\nSecond end by Acme")
    });
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn writer_with_tracked_changes() {
    let body = r#"<text:tracked-changes text:track-changes="true"/><text:p>Acme pays Acme by May.</text:p>"#;
    let desktop = open("deal.fodt", "text", body);
    wait(&desktop, r#"paragraph ~"pays""#);
    let run = |args: &[&str]| ok_with_retry(&desktop, args);
    assert_holds(
        &run(&["replace", "Acme", "Zulu", "--all"]),
        &["2 replaced as tracked changes"],
    );
    desktop.fails("not_found", &["replace", "Acme", "Zulu", "--all"]);
    run(&["select", "--text", "May"]);
    run(&["type", "June"]);
    run(&["type", " 1"]);
    assert_holds(
        &run(&["read", "document", "--styled"]),
        &[r#""May"{deleted} "June 1"{inserted}"#],
    );
    run(&["menu", "Edit > Track Changes > Accept All"]);
    run(&["key", "mod+s"]);
    wait_until("the accepted text to be saved", || {
        saved_text(&desktop, "deal.fodt").contains("Zulu pays Zulu by June 1.")
    });
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn writer_keeps_notes_fields_and_hidden_text() {
    let styles = r#"<style:style xmlns:style="urn:oasis:names:tc:opendocument:xmlns:style:1.0" style:name="H" style:family="text"><style:text-properties text:display="none"/></style:style>"#;
    let body = r#"<text:p>Price 100<text:note text:note-class="footnote"><text:note-citation>1</text:note-citation><text:note-body><text:p>precious</text:p></text:note-body></text:note> euros</text:p>
        <text:p>Before <office:annotation><text:p>remark</text:p></office:annotation>the end</text:p>
        <text:p>Plain <text:span text:style-name="H">unseen </text:span>words</text:p>
        <text:p>Page <text:page-number text:select-page="current">1</text:page-number> by <text:author-name text:fixed="true">Ann Lee</text:author-name></text:p>
        <text:p>Nails<text:tab/>5</text:p>"#;
    let desktop = open_styled("notes.fodt", "text", styles, body);
    wait(&desktop, r#"paragraph ~"Nails""#);
    let run = |args: &[&str]| ok_with_retry(&desktop, args);

    for args in [
        ["replace", "1001 euros", "250 dollars"],
        ["replace", "Before the", "At"],
        ["replace", "Plain words", "Other text"],
        ["replace", "Page 1 by", "From"],
        ["replace", "Lee", "Li"],
        ["replace", "words\nPage 1", "one"],
        ["set", r#"paragraph ~"Price""#, "Free"],
    ] {
        desktop.fails("unsupported", &args);
    }
    assert_holds(
        &run(&["select", "--text", "1001"]),
        &["typing would also delete"],
    );
    run(&["replace", "Price 1001", "Cost 2501"]);
    run(&["replace", "Before the", "After an"]);
    run(&["replace", "Plain", "Clear"]);
    run(&["replace", "\t5", "\t7"]);
    assert_holds(
        &run(&["read", "document"]),
        &["After an end\\nremark\\nClear", "out of view"],
    );
    run(&["key", "mod+s"]);
    let saved = [
        "Cost 250<text:note",
        ">precious<",
        ">remark<",
        "Clear <",
        ">unseen <",
        "<text:page-number",
        ">Ann Lee</text:author-name>",
        "<text:tab/>7",
    ];
    expect_saved(&desktop, "notes.fodt", &saved);
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn keys_reach_writers_body_after_a_comment_or_a_tool_button() {
    let row = |text: &str| {
        format!(
            "<table:table-row><table:table-cell><text:p>{text}</text:p></table:table-cell></table:table-row>"
        )
    };
    let body = format!(
        r#"<text:p>See <office:annotation><text:p>my remark</text:p></office:annotation>this</text:p>
        <text:p>free dog</text:p><text:p>one</text:p><text:p>two</text:p><text:p>last</text:p>
        <table:table table:name="T"><table:table-column/>{}{}</table:table>"#,
        row("gone"),
        row("stays")
    );
    let desktop = open("keys.fodt", "text", &body);
    wait(&desktop, r#"paragraph ~"stays""#);
    let run = |args: &[&str]| ok_with_retry(&desktop, args);

    run(&["replace", "my remark", "her remark"]);
    run(&["select", "--text", "free dog"]);
    run(&["type", "Tame cat"]);
    run(&["replace", "her remark", "his remark"]);
    run(&["replace", "one\ntwo\n", ""]);

    run(&["select", "--text", "gone"]);
    wait(&desktop, r#"button "Delete Rows""#);
    run(&["click", r#"button "Delete Rows""#]);
    assert_holds(&run(&["type", "It "]), &["Typed into paragraph"]);
    run(&["key", "mod+s"]);
    expect_saved(&desktop, "keys.fodt", &[">his remark<", "Tame cat<"]);
    let text = saved_text(&desktop, "keys.fodt");
    assert_holds(
        &Vec::from_iter(text.split_whitespace()).join(" "),
        &["Tame cat last It stays"],
    );

    // A button that does have the keyboard is still known to.
    wait_until("F6 to reach a tool bar", || {
        run(&["key", "F6"]).contains("focus: e")
            && run(&["see"]).contains(r#"button "New" focused"#)
    });
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn text_boxes_in_impress() {
    let frame = |y: u32, text: &str| {
        format!(
            r#"<draw:frame svg:x="2cm" svg:y="{y}cm" svg:width="15cm" svg:height="3cm"><draw:text-box>{text}</draw:text-box></draw:frame>"#
        )
    };
    let slide = format!(
        r#"<draw:page xmlns:draw="urn:oasis:names:tc:opendocument:xmlns:drawing:1.0" xmlns:svg="urn:oasis:names:tc:opendocument:xmlns:svg-compatible:1.0">{}{}</draw:page>"#,
        frame(2, "<text:p>Acme results</text:p>"),
        frame(6, "<text:p>Acme rose</text:p><text:p>Costs fell</text:p>")
    );
    let desktop = open("talk.fodp", "presentation", &slide);
    wait(&desktop, r#"paragraph ~"Costs""#);
    let run = |args: &[&str]| ok_with_retry(&desktop, args);

    run(&["replace", "Acme", "Zenith", "--all"]);
    run(&["select", "--text", "rose\nCosts "]);
    run(&["key", "Delete"]);
    run(&["select", "--text", "results"]);
    assert_holds(&run(&["key", "mod+i"]), &[r#"selection "results" italic"#]);
    run(&["type", "news"]);
    run(&["menu", "Slide > New Slide"]);
    run(&["menu", "Slide > Layout > Title, Content"]);
    wait(&desktop, r#"paragraph ~"add Text""#);
    let set = run(&["set", r#"paragraph ~"add Text""#, "Left\nRight"]);
    assert!(!set.contains("exactly"), "{set}");
    run(&["key", "mod+s"]);
    expect_saved(
        &desktop,
        "talk.fodp",
        &[
            ">news</text:span>",
            ">Zenith fell<",
            ">Left</text:p>",
            ">Right</text:p>",
        ],
    );
}

/// The body of a saved document without its tags.
fn saved_text(desktop: &Desktop, file: &str) -> String {
    let saved = std::fs::read_to_string(desktop.home().join(file)).unwrap_or_default();
    let body = saved.split("<office:body>").nth(1).unwrap_or_default();
    body.split('<')
        .filter_map(|tag| Some(tag.split_once('>')?.1))
        .collect()
}

fn edit_page(browser: fn(&Desktop, &Page) -> deskhand_testkit::Process) {
    let desktop = Desktop::start();
    let page = Page::serve(
        "Draft",
        r##"<meta charset=utf-8><input id=town aria-label=Town value="in Leeds">
        <div id=draft contenteditable role=textbox aria-multiline=true aria-label=Body><p>🙂 Hi <b>Ada</b>, see <a href="#c">the plan</a> now</p><p>Bye for today</p></div>
        <div id=art contenteditable role=textbox aria-multiline=true aria-label=Art>two <img alt=Dot width=9 height=9 src="data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'/>"> three</div>"##,
    );
    let _browser = browser(&desktop, &page);
    wait(&desktop, r#"textbox "Body""#);
    let run = |args: &[&str]| ok_with_retry(&desktop, args);

    run(&["replace", "Ada", "Dr Ada"]);
    run(&["replace", "the plan", "our budget"]);
    let html =
        r##"<p>🙂 Hi <b>Dr Ada</b>, see <a href="#c">our budget</a> now</p><p>Bye for today</p>"##;
    page.wait_for_eval("draft.innerHTML.replaceAll('&nbsp;', ' ')", html);
    let styled = run(&["read", r#"textbox "Body""#, "--styled"]);
    assert_holds(&styled, &[r#""Dr Ada"{bold}"#, r#"#c"}"#]);

    run(&["select", "--text", "budget now\nBye"]);
    page.wait_for_eval(
        "String(getSelection()).replace(/\\s+/g, ' ')",
        "budget now Bye",
    );
    run(&["select", r#"textbox "Town""#, "--text", "Leeds"]);
    run(&["type", "York"]);
    page.wait_for_eval("town.value", "in York");

    let art = r#"textbox "Art""#;
    desktop.fails(
        "unsupported",
        &["replace", "two  three", "none", "--in", art],
    );
    run(&["replace", "two  three", "six  nine", "--in", art]);
    page.wait_for_eval(
        "[...art.childNodes].map(it => it.alt ?? it.data.trim()).join()",
        "six,Dot,nine",
    );
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn rich_text_in_chromium() {
    edit_page(Desktop::chromium);
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn rich_text_in_firefox() {
    edit_page(Desktop::firefox);
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn a_sheet_is_not_searched() {
    let sheet = "<table:table><table:table-row><table:table-cell><text:p>Acme</text:p></table:table-cell></table:table-row></table:table>";
    let desktop = open("firms.fods", "spreadsheet", sheet);
    wait(&desktop, r#"cell "A1""#);
    for args in [
        &["replace", "Acme", "Zenith"][..],
        &["replace", "Acme", "Zenith", "--in", r#"cell "A1""#],
        &["select", "document", "--text", "Acme"],
    ] {
        desktop.fails("unsupported", args);
    }
    assert_holds(&desktop.ok(&["read", r#"cell "A1""#]), &["Acme"]);
}
