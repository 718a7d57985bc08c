//! A step reaches its target or is refused, whatever lies over it and whatever its toolkit misreports.

use deskhand_testkit::{Desktop, Page, assert_holds, find_ref};
use serde_json::json;

use crate::python;

const LAYERS: &str = include_str!("apps/layers.html");

#[track_caller]
fn assert_covered(desktop: &Desktop, arguments: &[&str], cover: &str) {
    let error = desktop.fails("covered", arguments);
    assert_eq!(error["outcome"], "not_sent");
    assert_holds(error["message"].as_str().unwrap(), &[cover]);
}

fn check_page(desktop: &Desktop, page: &Page, app: &str) {
    let expect_pressed = |names: &[&str]| {
        page.wait_for_eval("pressed", json!(names));
        page.eval("pressed = []");
    };
    let order = find_ref(&desktop.see_until(app, "Agree"), r#"button "Order""#);
    let coupon = r#"textbox "Coupon""#;

    let imprint = ["click", "--pointer", r#"button "Imprint""#];
    assert_covered(desktop, &imprint, r#"button "Agree""#);
    page.wait_for_eval("scrollY", 0);
    // Its top shows above the banner.
    desktop.ok(&["click", "--pointer", r#"button "Support""#]);
    page.eval("scrollTo(0, 60)");
    desktop.ok(&["click", "--pointer", &order]);
    page.eval("scrollTo(0, 0)");
    for target in [r#"checkbox "Express""#, "link", r#"textbox "City""#] {
        desktop.ok(&["click", "--pointer", target]);
    }
    expect_pressed(&["Support", "Order", "Express", "our terms"]);
    page.wait_for_eval("document.activeElement.id", "city");

    for (layer, name) in [
        (
            "<div class=backdrop></div><div class=panel>Join us <button>Later</button></div>",
            "Join us",
        ),
        (
            "<div class=backdrop aria-hidden=true></div>\
             <div class=panel role=dialog aria-modal=true aria-label=Survey><button>Skip</button></div>",
            "Survey",
        ),
    ] {
        page.eval(&format!("layer.innerHTML = {}", json!(layer)));
        desktop.see_until(app, name);
        assert_covered(desktop, &["click", &order], name);
        assert_covered(desktop, &["set", coupon, "FREE"], name);
    }
    assert_covered(desktop, &["type", "FREE", "--into", coupon], "Survey");
    desktop.ok(&["click", r#"button "Skip""#]);
    // A dialog that is closed by being made transparent is in nobody's way.
    page.eval("layer.firstChild.remove(); layer.firstChild.style = 'opacity:0; pointer-events:none; top:0'");
    desktop.ok(&["batch", &format!("click {order}")]);
    expect_pressed(&["Skip", "Order"]);
    assert_eq!(page.eval("coupon.value"), "");

    desktop.ok(&["drag", r#"~"Parcel""#, r#"region "Shelf""#]);
    page.wait_for_eval("card.parentNode.id", "shelf");

    page.eval(
        "layer.innerHTML = '<dialog aria-label=Goodbye>Bye</dialog>'; layer.firstChild.showModal()",
    );
    desktop.see_until(app, "Goodbye");
    let refusal = desktop.deskhand(&["click", &order]).text();
    assert_holds(&refusal, &["error[", "Goodbye"]);
    expect_pressed(&[]);
}

#[test]
fn in_chromium_nothing_passes_through_an_overlay() {
    let (desktop, page) = (Desktop::start(), Page::serve("Shop", LAYERS));
    let _browser = desktop.chromium(&page);
    check_page(&desktop, &page, "chromium");
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn in_firefox_nothing_passes_through_an_overlay() {
    let (desktop, page) = (Desktop::start(), Page::serve("Shop", LAYERS));
    let _browser = desktop.firefox(&page);
    check_page(&desktop, &page, "firefox");
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn in_gtk_the_widget_on_top_is_clicked_and_the_one_below_is_refused() {
    let desktop = Desktop::start();
    let _app = python(&desktop, include_str!("apps/gtk_layers.py"), "Layers");
    let click =
        |name: &str| desktop.ok(&["batch", &format!("click --pointer 'button \"{name}\"'")]);
    for name in ["Floating", "Wide", "Badge"] {
        click(name);
    }
    let buried = ["click", "--pointer", r#"button "Buried""#];
    assert_covered(&desktop, &buried, r#"button "Lid""#);

    desktop.ok(&["click", "--pointer", r#"menuitem "Places""#]);
    desktop.ok(&["wait", r#"menuitem "Harbour""#]);
    let lid = ["click", "--pointer", r#"button "Lid""#];
    assert_covered(&desktop, &lid, "open menu");
    desktop.press("Escape");
    desktop.ok(&["wait", "--gone", r#"menuitem "Harbour""#]);
    click("More");
    assert_covered(&desktop, &lid, r#"button "Inside""#);
    click("Inside");
    desktop.wait_for_file("pressed", "Floating\nWide\nBadge\nInside\n");
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn a_cell_that_was_scrolled_away_is_not_clicked_in_its_old_place() {
    let desktop = Desktop::start();
    let _app = python(&desktop, include_str!("apps/gtk_grid.py"), "Photos");
    desktop.ok(&["batch", r#"click '"Photo 02"'"#, "key End"]);
    desktop.wait_for_file("selected", "Photo 60");
    desktop.ok(&["batch", r#"wait '"Photo 60"'"#, "key Home"]);
    desktop.wait_for_file("selected", "Photo 01");
    desktop.ok(&["click", r#""Photo 54""#]);
    desktop.wait_for_file("selected", "Photo 54");
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn the_pointer_hits_an_empty_cell_of_a_sheet() {
    let desktop = Desktop::start();
    desktop.write("sheet.csv", "Part\n");
    let mut command = desktop.office_command();
    let _calc = desktop.launch_command(
        command.args(["--infilter=CSV:44,34,76", "sheet.csv"]),
        "sheet.csv",
    );
    desktop.see_until("Calc", "Part");
    desktop.ok(&["click", "--pointer", r#"cell "C4""#]);
    desktop.type_text("here\n");
    desktop.press("ctrl+s");
    desktop.wait_for_file("sheet.csv", "Part,,\n,,\n,,\n,,here\n");
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn a_swing_app_that_open_starts_has_a_tree_and_its_dialog_takes_the_pointer() {
    let desktop = Desktop::start();
    let source = desktop.write("Order.java", include_str!("apps/Order.java"));
    let entry = format!(
        "[Desktop Entry]\nType=Application\nName=Order\nExec=java {}\n",
        source.display()
    );
    desktop.write(".local/share/applications/order.desktop", entry);
    assert_holds(
        &desktop.ok(&["open", "Order", "--timeout", "90"]),
        &[r#"button "Options""#],
    );
    desktop.ok(&["click", "--pointer", r#"button "Options""#]);
    desktop.ok(&["batch", r#"click --pointer 'checkbox "Wrap"'"#]);
    desktop.wait_for_file("wrap", "true");
    desktop.ok(&["set", "combobox", "Large"]);
    desktop.wait_for_file("size", "Large");
}
