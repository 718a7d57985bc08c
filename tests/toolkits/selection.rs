//! Ranges of cells, several items at once, modifiers and hovering.

use std::process::Stdio;

use deskhand_testkit::{Desktop, Page, assert_holds, wait_until};
use serde_json::json;

use crate::{form::ok_with_retry, office, reading::MAIL_SETTINGS};

/// A sheet of 80 rows, each with a name and a number that falls from 800.
fn stock() -> Desktop {
    let row = |number: u32| {
        let count = 810 - number * 10;
        format!(
            r#"<table:table-row><table:table-cell><text:p>Part {number}</text:p></table:table-cell>
            <table:table-cell office:value-type="float" office:value="{count}"/></table:table-row>"#
        )
    };
    let rows: String = (1..=80).map(row).collect();
    let desktop = office::open(
        "stock.fods",
        "spreadsheet",
        &format!("<table:table>{rows}</table:table>"),
    );
    ok_with_retry(&desktop, &["wait", r#"cell "Part 2""#, "--timeout", "60"]);
    desktop
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn calc_fills_reads_and_selects_ranges() {
    let desktop = stock();
    let raw = |range: &str| desktop.ok(&["read", &format!("cell {range:?}"), "--raw"]);
    let filled = desktop.ok(&["set", r#"cell "C1:C80""#, "=SUM(B1:B2)"]);
    assert_holds(&filled, &[r#"C1 "1590""#, r#"C80 "10""#]);
    let read = desktop.ok(&["read", r#"cell "B76:C79""#]);
    assert_holds(&read, &[r#"76: "50", "90""#, r#"C76:C79 "=SUM(B76:B77)""#]);

    let beyond = desktop.ok(&["set", r#"cell "H100:H400""#, "=ROW()"]);
    assert_holds(&beyond, &["301 cells", r#"H400 "400""#]);
    assert_eq!(raw("H399:H400").trim(), "399\n400");

    // Autocorrection would change each of these texts.
    let block = "teh\t\"a\" (c)\t=1/0\nPart\t\t=B1";
    assert_holds(
        &desktop.ok(&["set", r#"cell "E2""#, block]),
        &["ERROR", "in G2"],
    );
    desktop.ok(&["set", r#"cell "E5:F6""#, "i teh"]);
    desktop.ok(&["set", r#"cell "E70""#, "gone\tgone\ngone\tgone"]);
    desktop.ok(&["key", "ctrl+z"]);
    desktop.ok(&["select", r#"cell "B7:B8""#, r#"cell "B75""#]);
    desktop.ok(&["key", "Delete"]);
    assert_eq!(raw("E70:F71").trim(), "");
    assert_eq!(raw("B6:B9").trim(), "750\n\n\n720");

    desktop.ok(&["select", r#"cell "1:2""#]);
    desktop.ok(&["key", "ctrl+b"]);
    assert_holds(
        &desktop.ok(&["read", r#"cell "A1:B4""#, "--styled"]),
        &["bold A1:B2"],
    );
    desktop.ok(&["key", "ctrl+s"]);
    let saved = [
        "of:=SUM([.B80:.B81])",
        ">teh<",
        "&quot;a&quot; (c)<",
        ">Part<",
        ">i teh<",
    ];
    office::expect_saved(&desktop, "stock.fods", &saved);
    let file = std::fs::read_to_string(desktop.home().join("stock.fods")).unwrap();
    assert!(!file.contains(">gone<") && !file.contains(">740<"));
}

/// The texts of the saved sheet's rows, each with a `|` between its cells.
fn saved_rows(desktop: &Desktop, file: &str) -> Vec<String> {
    let mut convert = desktop.command("soffice");
    let profile = desktop.home().join("converter");
    convert.arg(format!(
        "-env:UserInstallation=file://{}",
        profile.display()
    ));
    convert.args([
        "--convert-to",
        "csv:Text - txt - csv (StarCalc):124,,76",
        file,
    ]);
    assert!(
        convert
            .current_dir(desktop.home())
            .status()
            .unwrap()
            .success()
    );
    let text = std::fs::read_to_string(desktop.home().join(file).with_extension("csv")).unwrap();
    Vec::from_iter(text.lines().map(|it| it.trim_end_matches('|').to_owned()))
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn calc_takes_a_block_as_it_is_and_nothing_where_it_would_not_show() {
    let old = "<table:table-cell><text:p>old</text:p></table:table-cell>".repeat(4);
    let row = |visibility: &str| {
        format!(r#"<table:table-row table:visibility="{visibility}">{old}</table:table-row>"#)
    };
    let rows =
        ["visible", "filter", "visible", "filter"].map(row).concat() + &row("visible").repeat(5);
    let sheet = format!(
        r#"<table:table><table:table-column table:number-columns-repeated="3"/>
        <table:table-column table:visibility="collapse"/>{rows}<table:table-row>
        <table:table-cell table:number-columns-spanned="2"><text:p>Title</text:p></table:table-cell>
        <table:covered-table-cell/></table:table-row></table:table>"#
    );
    let desktop = office::open("odd.fods", "spreadsheet", &sheet);
    ok_with_retry(&desktop, &["wait", r#"cell "Title""#, "--timeout", "60"]);
    for (cell, value, cause) in [
        ("B1", "x\nx", "B2, which is hidden"),
        ("C1", "x\tx", "D1, which is hidden"),
        ("B10", "x", "merged cell A10:B10"),
        ("B9:B11", "x", "merged cell A10:B10"),
        ("A10", "x\tx", "merged cell A10:B10"),
    ] {
        let refusal = desktop.deskhand(&["set", &format!("cell {cell:?}"), value]);
        assert_holds(&refusal.stderr, &[cause]);
    }
    let set = |cells: &str, value| desktop.ok(&["set", &format!("cell {cells:?}"), value]);
    assert_holds(&set("A1:A4", "new"), &["2 cells of A1:A4", "rows 2; 4"]);
    assert!(!set("E1:E4", "=1+1").contains("ERROR"));
    assert_holds(
        &desktop.ok(&["read", r#"cell "A1:E4""#]),
        &["rows 2; 4, and columns D"],
    );
    set("A5", "a\t\t\n\t\nb");
    set("C7", "5\" nail\n=\"a\"&\"b\"\n\n");
    set("A10", "Heading");
    desktop.ok(&["key", "ctrl+s"]);
    office::expect_saved(&desktop, "odd.fods", &[">Heading<"]);
    let expected = [
        "new|old|old|old|2",
        "old|old|old|old",
        "new|old|old|old|2",
        "old|old|old|old",
        "a|||old",
        "||old|old",
        "b|old|5\" nail|old",
        "old|old|ab|old",
        "old|old||old",
        "Heading",
    ];
    assert_eq!(saved_rows(&desktop, "odd.fods"), expected);
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn calc_stays_behind_while_its_formulas_are_read() {
    let desktop = stock();
    desktop.ok(&["set", r#"cell "C1""#, "=SUM(B1:B2)"]);
    desktop.write("notes.txt", "text");
    desktop.launch("mousepad", &["notes.txt"], "notes.txt");
    ok_with_retry(&desktop, &["window", "focus", "--app", "mousepad"]);
    assert_holds(
        &desktop.ok(&["read", "--app", "calc", r#"cell "B1:C1""#]),
        &[r#""=SUM(B1"…"#],
    );
    let apps = desktop.ok(&["apps"]);
    let active = apps.lines().find(|it| it.ends_with(" active"));
    assert!(active.is_some_and(|it| it.contains("notes.txt")), "{apps}");
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn an_agent_fills_only_over_cells_that_it_knows_and_a_flow_repeats_that() {
    let desktop = stock();
    let mut agent = desktop.mcp();
    let fill = |value: &str| json!({"target": r#"cell "A60:A80""#, "value": value});
    assert_holds(
        &agent.call("set", fill("x")).text,
        &["[denied]", "has not read"],
    );
    agent.ok("read", json!({"target": r#"cell "A:A""#}));
    agent.ok("set", fill("=B60*3"));
    agent.ok("set", fill("=B60*2"));

    desktop.ok(&["flow", "record", "mark", "--set", "word=first"]);
    desktop.ok(&["set", r#"cell "D2:D4""#, "first"]);
    desktop.ok(&["select", r#"cell "D3:D4""#, r#"cell "A1""#]);
    desktop.ok(&["key", "ctrl+b"]);
    desktop.ok(&["flow", "save"]);
    desktop.ok(&["key", "ctrl+z", "ctrl+z"]);
    desktop.ok(&["flow", "run", "mark", "--set", "word=second"]);
    desktop.ok(&["key", "ctrl+s"]);
    office::expect_saved(&desktop, "stock.fods", &[">second<", "of:=[.B80]*2"]);
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn a_flow_sets_cells_only_on_the_sheet_that_it_was_recorded_on() {
    let sheet = |name: &str| {
        format!(
            r#"<table:table table:name="{name}"><table:table-row>
            <table:table-cell><text:p>{name}</text:p></table:table-cell></table:table-row></table:table>"#
        )
    };
    let desktop = office::open(
        "two.fods",
        "spreadsheet",
        &["North", "South"].map(sheet).concat(),
    );
    ok_with_retry(&desktop, &["wait", r#"cell "North""#, "--timeout", "60"]);
    desktop.ok(&["flow", "record", "mark", "--set", "word=first"]);
    desktop.ok(&["set", r#"cell "B200""#, "first"]);
    desktop.ok(&["flow", "save"]);
    let run = |word| desktop.deskhand(&["flow", "run", "mark", "--set", word]);
    desktop.ok(&["key", "ctrl+PageDown"]);
    ok_with_retry(&desktop, &["wait", r#"cell "South""#]);
    let refusal = run("word=stray");
    assert_holds(&(refusal.stdout + &refusal.stderr), &["Sheet North"]);
    desktop.ok(&["key", "ctrl+PageUp"]);
    run("word=second");
    desktop.ok(&["key", "ctrl+s"]);
    office::expect_saved(&desktop, "two.fods", &[">second<"]);
    let file = std::fs::read_to_string(desktop.home().join("two.fods")).unwrap();
    assert!(!file.contains(">stray<"));
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn impress_deletes_the_selected_slides_and_then_the_selected_shapes() {
    let shape = |(name, x): (&str, u32)| {
        format!(
            r#"<draw:rect svg:x="{x}cm" svg:y="1cm" svg:width="4cm" svg:height="3cm"><text:p>{name}</text:p></draw:rect>"#
        )
    };
    let shapes = [("Alpha", 1), ("Beta", 6), ("Gamma", 11)]
        .map(shape)
        .concat();
    let page = |name: &str, shapes: &str| {
        format!(
            r#"<draw:page xmlns:draw="urn:oasis:names:tc:opendocument:xmlns:drawing:1.0"
            xmlns:svg="urn:oasis:names:tc:opendocument:xmlns:svg-compatible:1.0" draw:name="{name}">{shapes}</draw:page>"#
        )
    };
    let pages = [
        page("Intro", &shapes),
        page("Costs", ""),
        page("Plan", ""),
        page("Risks", ""),
    ]
    .concat();
    let desktop = office::open("talk.fodp", "presentation", &pages);
    ok_with_retry(&desktop, &["wait", r#""Alpha""#, "--timeout", "60"]);
    desktop.ok(&["select", r#""Costs""#, r#""Risks""#]);
    desktop.ok(&["key", "Delete"]);
    desktop.ok(&["select", r#""Slides View" > "Intro""#]);
    ok_with_retry(&desktop, &["wait", r#""Alpha""#]);
    desktop.ok(&["select", r#""Alpha""#, r#""Gamma""#]);
    desktop.ok(&["key", "Delete", "ctrl+s"]);
    office::expect_saved(
        &desktop,
        "talk.fodp",
        &["draw:master-page-name", ">Beta<", r#""Intro""#, r#""Plan""#],
    );
    let file = std::fs::read_to_string(desktop.home().join("talk.fodp")).unwrap();
    for gone in [">Alpha<", ">Gamma<", r#""Costs""#, r#""Risks""#] {
        assert!(!file.contains(gone), "{gone} is still there");
    }
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn file_managers_copy_the_selected_files_even_if_they_are_scrolled_away() {
    for (program, views) in [
        ("nautilus", &["ctrl+2", "ctrl+1"][..]),
        ("thunar", &["ctrl+2"]),
        ("pcmanfm-qt", &["ctrl+1", "ctrl+4"]),
    ] {
        let desktop = Desktop::start();
        for number in 100..200 {
            desktop.write(format!("scans/{number}.txt"), "text");
        }
        desktop.launch(program, &["scans"], "scans");
        for (view, numbers) in views.iter().zip([[103, 195, 105], [105, 110, 190]]) {
            ok_with_retry(&desktop, &["key", view]);
            ok_with_retry(&desktop, &["wait", r#"~".txt""#]);
            let [a, b, c] = numbers.map(|number| format!(r#""{number}.txt""#));
            desktop.ok(&["select", &a, &b, &c]);
            desktop.ok(&["key", "ctrl+c"]);
            wait_until(&format!("{program} to copy {numbers:?}"), || {
                let mut paste = desktop.command("xclip");
                paste.stdout(Stdio::piped());
                let copied = paste
                    .args(["-o", "-selection", "clipboard", "-t", "text/uri-list"])
                    .output();
                let copied = String::from_utf8(copied.unwrap().stdout).unwrap();
                copied.matches(".txt").count() == 3
                    && numbers
                        .iter()
                        .all(|it| copied.contains(&format!("{it}.txt")))
            });
        }
    }
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn a_page_gets_the_selection_the_modifiers_and_the_hover() {
    let body = r#"<style>nav div{display:none} nav:hover div{display:inline}</style>
        <nav><span>Products</span> <div><a href=# onclick="window.chosen='lamps'; return false">Lamps</a></div></nav>
        <select id=fruit multiple size=3 aria-label=Fruit>
            <option selected>apple<option>pear<option>plum<option>fig<option>kiwi<option>lime</select>
        <select id=grade multiple size=3 aria-label=Grade><option selected>A<option>B<option>C<option>D</select>
        <p onmousedown="window.down=event.shiftKey">Handle</p>
        <p onmouseup="window.up=event.shiftKey+' '+event.ctrlKey">Bay</p>"#;
    for browser in [Desktop::chromium, Desktop::firefox] {
        let (desktop, page) = (Desktop::start(), Page::serve("Orchard", body));
        let _browser = browser(&desktop, &page);
        ok_with_retry(&desktop, &["wait", r#"option "pear""#, "--timeout", "60"]);
        desktop.ok(&["flow", "record", "orchard"]);
        desktop.ok(&["select", r#"option "pear""#, r#"option "lime""#]);
        page.wait_for_eval(
            "[...fruit.selectedOptions].map(it => it.text).join()",
            "pear,lime",
        );
        desktop.ok(&["select", r#"option "B""#, r#"option "C""#]);
        page.wait_for_eval(
            "[...grade.selectedOptions].map(it => it.text).join()",
            "B,C",
        );
        desktop.ok(&["drag", r#""Handle""#, r#""Bay""#, "--with", "shift"]);
        page.wait_for_eval("window.down + ' ' + window.up", "true true false");
        desktop.ok(&["click", r#""Bay""#, "--pointer"]);
        page.wait_for_eval("window.up", "false false");
        assert_holds(
            &desktop.ok(&["hover", r#""Products""#]),
            &[r#"link "Lamps""#],
        );
        desktop.ok(&["click", r#"link "Lamps""#]);
        page.wait_for_eval("window.chosen", "lamps");

        desktop.ok(&["flow", "save"]);
        page.wait_for_eval(
            "(window.chosen = window.down = fruit.value = '') + '.'",
            ".",
        );
        desktop.ok(&["flow", "run", "orchard"]);
        page.wait_for_eval(
            "[fruit.selectedOptions.length, window.down, window.chosen].join()",
            "2,true,lamps",
        );
    }
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn thunderbird_stars_the_selected_messages_of_a_virtual_list() {
    let desktop = Desktop::start();
    let mail = |number: u32| {
        format!(
            "From - \nX-Mozilla-Status: 0001\nX-Mozilla-Status2: 00000000\nSubject: Report {number}.\n\
             From: bob@example.invalid\nDate: Mon, 1 Jan 2024 10:{number:02}:00 +0000\n\nText\n\n"
        )
    };
    let inbox = desktop.write("mail/folders/Inbox", (1..60).map(mail).collect::<String>());
    desktop.write("mail/user.js", MAIL_SETTINGS);
    desktop.launch(
        "thunderbird",
        &["--offline", "--profile", "mail"],
        "Thunderbird",
    );
    let wait = |selector| ok_with_retry(&desktop, &["wait", selector, "--timeout", "60"]);
    wait(r#"treeitem "Local Folders""#);
    desktop.ok(&["click", "--double", r#"treeitem "Local Folders""#]);
    wait(r#"treeitem ~"Inbox""#);
    desktop.ok(&["click", r#"treeitem ~"Inbox""#]);
    wait(r#"option ~"Report 59.""#);
    let [a, b, c] = [59, 57, 3].map(|number| format!(r#"option ~"Report {number}.""#));
    desktop.ok(&["select", &a, &b, &c]);
    desktop.ok(&["key", "s"]);
    wait_until("three messages to be starred", || {
        let folder = std::fs::read_to_string(&inbox).unwrap();
        let starred = folder
            .split("From - ")
            .filter(|it| it.contains("Status: 0005"));
        let numbers = starred.filter_map(|it| it.split_once("Report ")?.1.split('.').next());
        numbers.eq(["3", "57", "59"])
    });
}
