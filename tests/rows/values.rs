//! A value that a step has read in one app is only ever text in the next.

use deskhand_testkit::{Desktop, Page, assert_holds, wait_for};

use crate::{contents, each, refused};

const PRICES: &str = r#"<table>
<tr><th>Item<th>Code
<tr><td>Pencil<td><input aria-label=Code value=007>
<tr><td>Ruler<td><input aria-label=Code value="=1+1">
<tr><td>Pen" &gt; button<td><input aria-label=Code value=12.5>
</table><textarea aria-label=Note>two
lines</textarea>"#;

/// In a form that is saved as plain text.
const SHEET: &str = r#"<?xml version="1.0"?>
<office:document xmlns:office="urn:oasis:names:tc:opendocument:xmlns:office:1.0"
  office:mimetype="application/vnd.oasis.opendocument.spreadsheet">
<office:body><office:spreadsheet/></office:body></office:document>"#;

const COPY: &str = r#"version = 1
app = "Calc"
parameters = { item = "", line = "" }
step = [
  { op = "read", app = "chromium", target = 'textbox "Code" for "${item}"', save_as = "code" },
  { op = "set", target = 'cell "B${line}"', value = "${code}" },
  { op = "read", target = 'cell "B${line}"', save_as = "shown" },
]"#;

const SPILL: &str = r#"version = 1
step = [
  { op = "find", app = "chromium", selector = 'textbox "Note"', save_as = "note" },
  { op = "type", app = "APP", into = 'TARGET', text = "${note}" },
]"#;

#[test]
#[ignore = "long: run with scripts/test --full"]
fn values_go_from_a_page_into_a_sheet_as_text() {
    let desktop = Desktop::start();
    let page = Page::serve("Prices", PRICES);
    desktop.chromium(&page);
    desktop.write("codes.fods", SHEET);
    desktop.launch_command(desktop.office_command().arg("codes.fods"), "codes.fods");
    desktop.see_until("Calc", "A1");
    desktop.write("copy.flow.toml", COPY);
    desktop.write(
        "rows.csv",
        "item,line\nPencil,2\nRuler,3\n\"Pen\"\" > button\",4\n",
    );
    let report = desktop.json(&each("./copy", &[]));
    let rows = report["rows"].as_array().unwrap().iter();
    assert_eq!(
        Vec::from_iter(rows.map(|it| &it["saved"]["shown"])),
        ["007", "=1+1", "12.5"]
    );

    for (app, target, why) in [
        ("Calc", r#"cell "C2""#, "spill into other cells"),
        (
            "chromium",
            r#"textbox "Code" for "Ruler""#,
            "would act as a key",
        ),
    ] {
        desktop.write(
            "spill.flow.toml",
            SPILL.replace("APP", app).replace("TARGET", target),
        );
        assert_holds(
            &refused(&desktop, &["flow", "run", "./spill"]),
            &["stopped at step 2", why],
        );
    }
    desktop.ok(&["key", "ctrl+s", "--app", "Calc"]);
    let saved = wait_for("the sheet to be saved", || {
        Some(contents(&desktop, "codes.fods"))
            .filter(|it| it.contains("12.5") && it.ends_with("</office:document>"))
            .ok_or("not yet")
    });
    assert_holds(
        &saved,
        &["<text:p>007<", "<text:p>=1+1<", r#"office:value="12.5""#],
    );
    assert!(!saved.contains(r#"office:value="2""#) && !saved.contains("lines<"));
}
