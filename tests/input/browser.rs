//! Long text, pasting and a canvas, in Chromium.

use std::fs;

use deskhand_testkit::{Desktop, Page, assert_holds, find_ref, wait_until};

const EDITOR: &str = r#"<textarea id=text aria-label=Letter rows=20 cols=80></textarea>"#;

const CANVAS: &str = r#"
<canvas id=game width=900 height=600></canvas>
<script>
  const pen = game.getContext("2d");
  const draw = (...labels) => {
    pen.clearRect(0, 0, 900, 600);
    pen.font = "28px sans-serif";
    labels.forEach((label, row) => pen.fillText(label, 300, 130 + row * 200));
  };
  draw("Start game", "High scores");
  game.onclick = (event) => {
    report({row: Math.floor(event.offsetY / 200)});
    draw("Nobody has played");
  };
</script>"#;

#[test]
fn a_browser_gets_long_foreign_text_pastes_and_clicks_on_its_canvas() {
    let desktop = Desktop::start();
    let page = Page::serve("Letter", EDITOR);
    desktop.chromium(&page);
    let field = find_ref(
        &desktop.see_until("chromium", r#"textbox "Letter""#),
        r#"textbox "Letter""#,
    );
    long_foreign_text_survives_a_busy_machine(&desktop, &page, &field);
    a_paste_into_a_slow_page_leaves_the_users_picture(&desktop, &page, &field);
    a_canvas_is_read_and_clicked(&desktop, &page);
}

#[test]
fn the_clipboard_outlives_the_service() {
    let desktop = Desktop::start();
    let paste = ["xclip", "-selection", "clipboard", "-o", "-t"];
    crate::clipboard::outlives_the_service(&desktop, |page| drop(desktop.chromium(page)), &paste);
}

fn long_foreign_text_survives_a_busy_machine(desktop: &Desktop, page: &Page, field: &str) {
    let text: String = ('\u{4e00}'..).take(500).collect();
    let mut load = desktop.spawn(desktop.command("sh").args(["-c", "while :; do :; done"]));
    desktop.ok(&["type", "--keys", &text, "--into", field]);
    load.kill();
    page.wait_for_eval("text.value", text);
}

fn a_paste_into_a_slow_page_leaves_the_users_picture(desktop: &Desktop, page: &Page, field: &str) {
    // Noise does not compress, so it is too large for X11 to pass in one piece.
    desktop.run(
        "convert",
        &["-size", "400x400", "xc:", "+noise", "Random", "copied.png"],
    );
    let picture = ["-selection", "clipboard", "-t", "image/png"];
    desktop.spawn(
        desktop
            .command("xclip")
            .args(picture)
            .args(["-quiet", "copied.png"]),
    );
    let copied = fs::read(desktop.home().join("copied.png")).unwrap();
    let is_there = || {
        let mut paste = desktop.command("xclip");
        paste
            .args(picture)
            .arg("-o")
            .stdout(std::process::Stdio::piped());
        paste.output().unwrap().stdout == copied
    };
    wait_until("the picture to be copied", is_there);

    page.eval(
        "text.onkeydown = (key) => { for (const end = Date.now() + 1000; key.key == 'v' && Date.now() < end;); };
         text.onpaste = () => report({pasted: true}); 0",
    );
    let letter = "Dear Zoë,\n\tthis is pasted. 日本語 😀";
    desktop.ok(&["set", field, letter]);
    page.wait_for_eval("text.value", letter);
    assert_eq!(page.history("pasted").len(), 1);
    assert!(is_there(), "the clipboard has lost its picture");
    assert!(!desktop.ok(&["log"]).contains("with pixels"));
}

fn a_canvas_is_read_and_clicked(desktop: &Desktop, page: &Page) {
    page.replace(CANVAS);
    let outline = desktop.see_until("chromium", "High scores");
    assert_holds(&outline, &["Start game", "this canvas has no tree"]);
    let scores = find_ref(&outline, "High scores");
    desktop.ok(&["click", &scores]);
    page.wait_for("row", 1);
    desktop.see_until("chromium", "Nobody has played");
    desktop.fails("stale", &["click", &scores]);
    assert_eq!(page.history("row").len(), 1);
}
