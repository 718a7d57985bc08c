//! A replay follows its record, and stops at any other.

use std::fs;

use deskhand_testkit::assert_holds;
use serde_json::json;

use crate::{
    browser::{Browser, with_browser},
    contents_of, ends, files_of, passes, statuses,
};

fn shop(names: &[&str], label: &str, minutes: u32) -> String {
    let cards = names.iter().map(|name| {
        format!("<div><h3>{name}</h3><p>Seen {minutes} min ago</p><button data-is='{name}'>{label}</button></div>")
    });
    format!(
        "<h1>Shop</h1><div style='display:flex;gap:9px'>{}</div>",
        String::from_iter(cards)
    )
}

#[track_caller]
fn presses(browser: &Browser, body: &str, run: &[&str], button: &str) -> String {
    browser.show(body);
    let report = passes(&browser.desktop, run);
    assert_eq!(
        browser.page.eval("pressed.map((it) => it.button)"),
        json!([button])
    );
    statuses(&report).concat()
}

#[test]
fn a_card_is_followed_and_no_other_takes_its_place() {
    with_browser(|browser| {
        browser.show(&shop(&["Pencil", "Laptop"], "Add", 5));
        let flow = browser.record(&["add"], &[&["click", r#"button "Add" [1]"#]]);
        assert_holds(&flow, &[r#"button "Add" for "Pencil""#]);
        let run = ["add", "--frozen"];
        presses(
            browser,
            &shop(&["Sofa", "Laptop", "Pencil"], "Add", 9),
            &run,
            "Pencil",
        );
        browser.stops(
            &shop(&["Pencil case", "Laptop"], "Add", 5),
            &run,
            r#"for "Pencil case""#,
        );
        browser.stops(
            &shop(&["Pencil", "Pencil"], "Add", 5),
            &run,
            "cannot be told from others",
        );
        let dialog = "<dialog id=notice aria-label=Cookies><button>Accept</button></dialog>";
        browser.show(&(shop(&["Pencil"], "Add", 5) + dialog));
        browser.page.eval("notice.showModal()");
        browser.desktop.see_until("chromium", "Cookies");
        ends(
            &browser.desktop,
            &run,
            "stopped",
            r#"the dialog "Cookies" is in the way"#,
        );
    });
}

#[test]
fn a_step_whose_subject_is_a_parameter_still_heals() {
    with_browser(|browser| {
        browser.show(&shop(&["Pencil", "Laptop"], "Add", 5));
        let click = ["click", r#"button "Add" [1]"#];
        browser.record(&["add", "--set", "what=Pencil"], &[&click]);
        let (page, run) = (
            shop(&["Laptop", "Sofa"], "Add to list", 5),
            ["add", "--set", "what=Sofa"],
        );
        assert_eq!(presses(browser, &page, &run, "Sofa"), "healed");
        let [flow, _] = contents_of(&browser.desktop, "add");
        assert_holds(&flow, &[r#"button "Add to list" for "${what}""#]);
        browser.stops(&page, &["add"], r#"for "Laptop", "Sofa""#);
    });
}

#[test]
fn another_record_or_site_stops_the_run_even_if_its_name_is_scrolled_away() {
    let customer = |name: &str| {
        format!(
            "<h1>Customer</h1><p>Name: {name}<div style=height:3000px></div><h2>More</h2><button>Archive</button>"
        )
    };
    with_browser(|browser| {
        let desktop = &browser.desktop;
        browser.show(&format!(
            "{}<div style='position:fixed;top:0'>",
            customer("Test User")
        ));
        browser.record(&["archive"], &[&["click", r#"button "Archive""#]]);
        assert!(
            !contents_of(desktop, "archive")
                .concat()
                .contains("Test User")
        );
        let other = format!(
            "{}<div style='position:fixed;top:0'>",
            customer("Maria Keller")
        );
        browser.show(&other);
        desktop.ok(&["scroll", "--to", r#"button "Archive""#, "--app", "chromium"]);
        ends(desktop, &["archive"], "stopped", r#"for "Maria Keller""#);
        assert_eq!(browser.pressed(), json!([]));

        let [file, _] = files_of(desktop, "archive");
        let flow = fs::read_to_string(&file).unwrap() + "any_record = true\n";
        fs::write(&file, flow.replace("127.0.0.1", "shop.example")).unwrap();
        ends(
            desktop,
            &["archive"],
            "stopped",
            "the page is on \"http://127.0.0.1",
        );
        fs::write(&file, flow).unwrap();
        passes(desktop, &["archive"]);
        assert_eq!(browser.pressed(), json!([{"button": "Archive"}]));
    });
}

#[test]
fn a_field_heals_to_its_own_new_name_and_a_count_is_no_part_of_one() {
    let form = |count: u32, names: &[&str]| {
        let fields = names
            .iter()
            .map(|name| format!("<p><label>{name} <input name='{name}'></label>"));
        format!(
            "<h1>New contact</h1>{}<p><button data-is=drafts>Drafts ({count})</button>",
            String::from_iter(fields)
        )
    };
    with_browser(|browser| {
        browser.show(&form(3, &["Name", "Phone"]));
        let steps: [&[&str]; 2] = [
            &["set", r#"textbox "Name""#, "Ada"],
            &["click", r#"button "Drafts (3)""#],
        ];
        browser.record(&["contact"], &steps);
        browser.show(&form(5, &["Company name", "Full name", "Phone"]));
        passes(&browser.desktop, &["contact", "--frozen"]);
        let filled =
            json!([{"button": "drafts", "Company name": "", "Full name": "Ada", "Phone": ""}]);
        assert_eq!(browser.pressed(), filled);
        browser.stops(
            &form(3, &["Company name", "Phone"]),
            &["contact"],
            "another name",
        );
    });
}

#[test]
fn for_finds_a_control_whose_record_is_scrolled_away() {
    with_browser(|browser| {
        let page = |who| {
            format!("<h1>{who}</h1><button style='position:absolute;top:300vh'>Keep</button>")
        };
        browser.show(&page("Ada Byron"));
        browser.record(&["keep"], &[&["click", r#"button "Keep" for "Ada Byron""#]]);
        assert_eq!(browser.page.eval("pressed.length"), json!(1));
        browser.page.eval("scrollTo(0, 0)");
        browser.stops(&page("Bob Ray"), &["keep"], "Bob Ray");
    });
}
