//! `set` changes only what differs, and the app's own Undo takes it back.

use deskhand_testkit::{Desktop, Page, wait_until};

use crate::form::{look, ok_with_retry};

#[test]
#[ignore = "long: run with scripts/test --full"]
fn editors_undo_a_whole_new_text_back_to_the_unsaved_one() {
    let desktop = Desktop::start();
    let saved: String = (1..=1000)
        .map(|number| format!("line {number} 🙂\n"))
        .collect();
    // KWrite takes no direct edits, so it gets keys. The others take a deletion and an insertion.
    for (editor, steps) in [
        ("mousepad", 2),
        ("gnome-text-editor", 2),
        ("featherpad", 2),
        ("kwrite", 1),
    ] {
        let file = format!("{editor}.txt");
        desktop.write(&file, &saved);
        let mut app = desktop.launch(editor, &[&file], &file);
        let field = r#"textbox ~"line 1 ""#;
        ok_with_retry(&desktop, &["wait", field, "--timeout", "60"]);
        let field = look(&desktop, &["find", field])["matches"][0]["ref"].clone();
        let field = field.as_str().unwrap();
        ok_with_retry(&desktop, &["key", "ctrl+Home"]);
        ok_with_retry(&desktop, &["type", "unsaved ", "--keys"]);
        let unsaved = format!("unsaved {saved}");

        ok_with_retry(&desktop, &["set", field, "x"]);
        (0..steps).for_each(|_| desktop.press("ctrl+z"));
        desktop.press("ctrl+s");
        desktop.wait_for_file(&file, &unsaved);

        // GNOME's editor adds the last line break itself.
        let fixed = unsaved
            .replace("line 20 ", "row 20 ")
            .replace("line 900 🙂", "line 900 🙃!");
        let text = if editor.starts_with("gnome") {
            fixed.trim_end()
        } else {
            &fixed
        };
        assert!(ok_with_retry(&desktop, &["set", field, text]).contains(": changed"));
        // An editor ignores the shortcut until its last save has ended.
        wait_until("the edit to be saved", || {
            desktop.press("ctrl+s");
            std::fs::read_to_string(desktop.home().join(&file)).is_ok_and(|it| it == fixed)
        });
        app.kill();
    }
}

/// Adds a rich field to the page that a browser shows, and edits it.
pub fn edit_rich_text(desktop: &Desktop, page: &Page) {
    let html = |greeting: &str, word: &str, rest: &str| {
        format!(
            r##"<div>{greeting} 🙂 see <a href="#c">the {word}</a> <img alt="chart" width="9" height="9"> {rest}</div>"##
        )
    };
    let start = html("Hi <b>Ada</b>,", "contract", "teh end")
        + "<div><br></div><div>Old <i>news</i></div><div>Bye</div>";
    page.replace(&format!("<div id=draft contenteditable role=textbox aria-multiline=true aria-label=Draft>{start}</div>"));
    let field = r#"textbox "Draft""#;
    ok_with_retry(desktop, &["wait", field, "--timeout", "60"]);
    let set = |text: &str, expected: &str| {
        let reply = ok_with_retry(desktop, &["set", field, text]);
        assert!(!reply.contains("exactly"), "{reply}");
        page.wait_for_eval("draft.innerHTML.replaceAll('&nbsp;', ' ')", expected);
    };

    set(
        "Hi Ada, 🙂 see the contract  the end\n\nOld news\nBye",
        &start.replace("teh", "the"),
    );
    desktop.press("ctrl+z");
    page.wait_for_eval("draft.innerHTML", &*start);
    let short = html("Dear <b>Bob</b>,", "offer", "the end") + "<div>Bye</div>";
    set("Dear Bob, 🙂 see the offer  the end\nBye", &short);
}
