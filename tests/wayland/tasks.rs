//! Whole tasks, for any compositor.

use deskhand_testkit::{Desktop, Page, calculator, find_ref, refs, wayland};
use serde_json::json;

const PASSWORD: &str = "tr0ub4dor-Zq";

const FORM: &str = r#"
<form onsubmit="report({form: Object.fromEntries(new FormData(this))}); return false">
  <p><label>Full name <input name=name></label>
  <p><label>Password <input name=password type=password></label>
  <p><label>Country <select name=country><option>France<option>Japan<option>Peru</select></label>
  <p><label><input name=news type=checkbox> Newsletter</label>
  <p><label>About you <textarea id=about name=about></textarea></label>
  <p><button>Create account</button>
</form>"#;

/// Leaves the editor, which must be running, open on `saved.txt`.
pub fn write_and_save_as(desktop: &Desktop) {
    let ok = |step: &[&str]| desktop.ok(&[step, &["--app", "mousepad"]].concat());
    ok(&["type", "Grüße 日本語", "--into", "textbox"]);
    ok(&["menu", "File > Save As"]);
    let dialog = desktop.see_until("mousepad", r#"= "notes.txt""#);
    desktop.ok(&["set", &refs(&dialog, r#"= "notes.txt""#)[0], "saved.txt"]);
    ok(&["click", r#"dialog > button "Save""#]);
    desktop.wait_for_file("saved.txt", "Grüße 日本語");
}

/// Leaves the calculator in front, showing 408.
pub fn multiply(desktop: &Desktop) {
    desktop.spawn(desktop.command("galculator").env("GDK_BACKEND", "wayland"));
    let outline = desktop.see_until("galculator", r#"button "=""#);
    calculator::multiply(desktop, &outline);
}

/// Leaves the browser in front. The text of several lines is pasted.
pub fn sign_up(desktop: &Desktop) -> Page {
    let page = Page::serve("Sign up", FORM);
    wayland::chromium(desktop, &page);
    desktop.see_until("chromium", r#"button "Create account""#);
    let mut mcp = desktop.mcp();
    let outline = mcp.ok("see", json!({"app": "chromium"}));
    for (field, value) in [
        (r#"textbox "Full name""#, "Zoë 日本"),
        (r#"textbox "Password""#, PASSWORD),
        (r#"combobox "Country""#, "Japan"),
        (r#"checkbox "Newsletter""#, "true"),
        (r#"textbox "About you""#, "One\n\tTwo 😀"),
    ] {
        mcp.ok(
            "set",
            json!({"target": find_ref(&outline, field), "value": value}),
        );
    }
    mcp.ok(
        "click",
        json!({"target": r#"button "Create account""#, "app": "chromium"}),
    );
    let form = json!({"name": "Zoë 日本", "password": PASSWORD, "country": "Japan", "news": "on", "about": "One\n\tTwo 😀"});
    page.wait_for("form", form);
    assert!(!mcp.transcript.contains(PASSWORD));
    page
}

pub fn paste_and_end_the_service(desktop: &Desktop) {
    let browse = |page: &Page| drop(wayland::chromium(desktop, page));
    crate::clipboard::outlives_the_service(
        desktop,
        browse,
        &["wl-paste", "--no-newline", "--type"],
    );
}

/// Drags, clicks with the right button and turns the wheel, in the browser that shows the page.
pub fn point(desktop: &Desktop, page: &Page) {
    page.replace(
        r#"<div style="height: 9000px">
        <p><button onmousedown="report({from: true})">From</button>
        <p><button onmouseup="report({to: true})" oncontextmenu="report({menu: true}); return false">To</button>"#,
    );
    desktop.see_until("chromium", r#"button "To""#);
    desktop.ok(&["drag", r#"button "From""#, r#"button "To""#]);
    page.wait_for("from", true);
    page.wait_for("to", true);
    desktop.ok(&["click", "--pointer", "--right", r#"button "To""#]);
    page.wait_for("menu", true);
    desktop.ok(&["scroll", "down", "--target", "800,600"]);
    page.wait_for_eval("scrollY > 0", true);
}

/// Selects the editor's text by a click with Shift. The letter that replaces it is small only if Shift
/// was released.
pub fn select_with_shift(desktop: &Desktop) {
    desktop.ok(&["type", "--keys", "old text"]);
    desktop.ok(&["key", "ctrl+Home"]);
    desktop.ok(&["click", "textbox", "--with", "shift"]);
    desktop.ok(&["key", "x", "ctrl+s"]);
    desktop.wait_for_file("notes.txt", "x");
}
