//! Jobs in LibreOffice Calc and Writer.

use deskhand_testkit::{Desktop, Process, wait_for, wait_until};

use crate::person::{Person, show};

const OFFICE: &str = "LibreOffice";

fn document(kind: &str, body: &str) -> String {
    let spaces = ["office", "table", "text"]
        .map(|it| format!("xmlns:{it}=\"urn:oasis:names:tc:opendocument:xmlns:{it}:1.0\""));
    format!(
        "<?xml version=\"1.0\"?><office:document {} office:version=\"1.2\" \
         office:mimetype=\"application/vnd.oasis.opendocument.{kind}\"><office:body>\
         <office:{kind}>{body}</office:{kind}></office:body></office:document>",
        spaces.join(" ")
    )
}

fn open(desktop: &Desktop, file: &str, contents: &str) -> Process {
    desktop.write(file, contents);
    let app = desktop.launch_command(desktop.office_command().args(["--nolockcheck", file]), file);
    desktop.see_until(OFFICE, "Fruit");
    app
}

/// Shows a job after which the saved file has these paragraphs, and replays it on the file as it was.
#[track_caller]
fn job(file: &str, contents: &str, steps: &str, expected: &[&str], job: impl FnOnce(&Person)) {
    let desktop = Desktop::start();
    let is_saved = || {
        wait_for("the saved file", || {
            let xml = std::fs::read_to_string(desktop.home().join(file)).unwrap_or_default();
            let body = xml.split("<office:body>").nth(1).unwrap_or_default();
            let paragraphs = body
                .split("<text:p")
                .skip(1)
                .filter_map(|it| it.split_once("</text:p>"));
            let plain = |it: &str| {
                String::from_iter(it.split('<').filter_map(|it| Some(it.split_once('>')?.1)))
            };
            let found = Vec::from_iter(paragraphs.map(|(it, _)| plain(it)));
            (found == expected)
                .then_some(())
                .ok_or(format!("{found:?}"))
        })
    };
    let _app = open(&desktop, file, contents);
    let flow = show(&desktop, OFFICE, &[], |person| {
        job(person);
        is_saved();
    });
    flow.is(steps);
    desktop.press("ctrl+q");
    let runs = || {
        desktop
            .processes()
            .iter()
            .any(|(_, words)| words.concat().contains("soffice.bin"))
    };
    wait_until("it to quit", || !runs());
    let _app = open(&desktop, file, contents);
    flow.replays(file, &[]);
    is_saved();
}

fn sheet() -> String {
    let cell = |text: &str| format!("<table:table-cell><text:p>{text}</text:p></table:table-cell>");
    let row = |texts: [&str; 3]| {
        format!(
            "<table:table-row>{}</table:table-row>",
            texts.map(cell).concat()
        )
    };
    let rows = [["Fruit", "Count", "Twice"], ["Fig", "few", "more"]]
        .map(row)
        .concat();
    document(
        "spreadsheet",
        &format!("<table:table table:name=\"Stock\">{rows}</table:table>"),
    )
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn a_row_is_entered_into_a_spreadsheet() {
    let expected = [
        "Fruit", "Count", "Twice", "Fig", "few", "more", "Pear", "21", "42",
    ];
    job(
        "stock.fods",
        &sheet(),
        "set set set key",
        &expected,
        |person| {
            let [x, y, width, height] = person.sees(r#"cell "A2""#);
            person.clicks_at((x + width / 2, y + height * 3 / 2));
            person
                .types("Pear\t")
                .types("21\t")
                .types("=B3*2\n")
                .presses("ctrl+s");
        },
    );
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn a_row_is_appended_after_a_jump_to_the_end() {
    let expected = [
        "Fruit", "Count", "Twice", "Fig", "few", "more", "Pear", "21",
    ];
    let steps = "key key key type key key type key key key";
    job("stock.fods", &sheet(), steps, &expected, |person| {
        person.sees(r#"cell "A2""#);
        person.presses("ctrl+End Down Home").types("Pear\t21\n");
        person.presses("ctrl+s");
    });
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn a_range_of_cells_is_cleared() {
    job(
        "stock.fods",
        &sheet(),
        "select key key",
        &["Fruit", "Fig"],
        |person| {
            person.drags(person.middle(r#"cell "B1""#), person.middle(r#"cell "C2""#));
            person.presses("Delete").presses("ctrl+s");
        },
    );
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn a_paragraph_is_added_in_a_word_processor() {
    let letter = document(
        "text",
        "<text:p>Fruit is in stock.</text:p><text:p>Kind regards</text:p>",
    );
    let expected = [
        "Fruit is in stock.",
        "Pears come on Monday.",
        "Kind regards",
    ];
    job(
        "letter.fodt",
        &letter,
        "select type menu",
        &expected,
        |person| {
            person
                .clicks(r#"paragraph ~"Fruit""#)
                .types("\nPears come on Monday.");
            person.chooses(&["File", "Save"]);
        },
    );
}
