//! The apps, and what is measured in each.

use std::fmt::Write;

use deskhand_testkit::Page;
use serde_json::{Value, json};

use crate::bench::{App, Bench};

type Scene = fn(&mut Bench);

pub const ALL: [(&str, Scene); 8] = [
    ("mousepad", mousepad),
    ("galculator", galculator),
    ("featherpad", featherpad),
    ("gnome-calculator", gnome_calculator),
    ("page", page),
    ("calc", calc),
    ("big-page", big_page),
    ("whole-page", whole_page),
];

const LETTER: &str = "Dear Ada,\nthanks for the notes on the engine.\n";

/// Each order of the page is this many nodes in Chromium's tree.
const NODES_AN_ORDER: usize = 7;

fn mousepad(bench: &mut Bench) {
    bench.desktop.write("letter.txt", LETTER);
    let process = bench
        .desktop
        .launch("mousepad", &["letter.txt"], "letter.txt");
    let app = bench.adopt("mousepad", process, "Dear Ada");
    bench.see(app, 8.0);
    bench.see_all(app);
    bench.beside_ocr(app, ("type", json!({"text": "more "})));
}

/// mousepad shows no button, so GTK 3's click is measured here.
fn galculator(bench: &mut Bench) {
    let process = bench.desktop.launch("galculator", &[], "galculator");
    let app = bench.adopt("galculator (GTK 3)", process, "button \"7\"");
    bench.desktop.type_text("7");
    bench.click(app, "+/-");
}

fn featherpad(bench: &mut Bench) {
    bench.desktop.write("note.txt", LETTER);
    let process = bench
        .desktop
        .launch("featherpad", &["note.txt"], "note.txt");
    let app = bench.adopt("featherpad (Qt 5)", process, "Dear Ada");
    bench.see(app, 8.0);
    bench.see_all(app);
    bench.click(app, "Jump to");
}

fn gnome_calculator(bench: &mut Bench) {
    // It would download currency rates.
    let offline = ["set", "org.gnome.calculator", "refresh-interval", "0"];
    bench.desktop.run("gsettings", &offline);
    let process = bench.desktop.launch("gnome-calculator", &[], "Calculator");
    let app = bench.adopt("gnome-calculator (GTK 4)", process, "button \"7");
    bench.see(app, 8.0);
    bench.see_all(app);
    let keys = ["1", "2", "3", "4", "+", "5", "6", "7", "8", "="];
    bench.task(
        app,
        keys.map(|key| click(&format!("button \"{key}\""))),
        "6912",
    );
}

fn page(bench: &mut Bench) {
    let (app, _page) = orders(bench, "3,000-node page", 3_000);
    bench.see(app, 8.0);
    let steps = [
        set("textbox \"Name\"", "Ada"),
        set("textbox \"Street\"", "12 Mill Lane"),
        set("textbox \"Town\"", "Leeds"),
        set("combobox \"Delivery\"", "Express"),
        set("checkbox \"Gift\"", "true"),
        click("checkbox \"Paid 1\""),
        click("checkbox \"Paid 2\""),
        click("button \"Count\""),
        set("textbox \"Name\"", "Ada King"),
        click("button \"Preview\""),
    ];
    bench.task(app, steps, "Ada King, 12 Mill Lane, Leeds, Express, true");
    bench.click(app, "Count");
    bench.beside_ocr(app, click("button \"Count\""));
}

fn whole_page(bench: &mut Bench) {
    let (app, _page) = orders(bench, "3,000-node page", 3_000);
    bench.see_all(app);
}

fn big_page(bench: &mut Bench) {
    let (small, _small_page) = orders(bench, "3,000-node page", 3_000);
    let (large, _large_page) = orders(bench, "30,000-node page", 30_000);
    bench.scaling(small, large);
}

fn calc(bench: &mut Bench) {
    let mut sheet = String::from("Item,Region,Units,Price,Discount,Note\n");
    for row in 1..=200 {
        let (units, price) = (1000 + row * 7, 5000 + row * 13);
        let _ = writeln!(
            sheet,
            "Part {row},Zone {row},{units},{price},{},Batch {row}",
            300 + row
        );
    }
    bench.desktop.write("sales.csv", sheet);
    // `soffice` is a script whose child is the app, and only it prepares a new profile.
    bench.desktop.run(
        "soffice",
        &["--headless", "--convert-to", "ods", "sales.csv"],
    );
    let mut office = bench
        .desktop
        .command("/usr/lib/libreoffice/program/soffice.bin");
    office
        .args(["--norestore", "--nologo", "sales.ods"])
        .env("SAL_USE_VCLPLUGIN", "gtk3");
    let process = bench.desktop.launch_command(&mut office, "sales.ods");
    let app = bench.adopt("Calc, with its cells", process, "Batch 9");
    bench.see(app, 1.0);
    let steps = std::array::from_fn(|step| match step {
        9 => set("cell \"G11\"", "=SUM(G2:G10)"),
        _ => set(
            &format!("cell \"G{}\"", step + 2),
            &(101 + step).to_string(),
        ),
    });
    bench.task(app, steps, "945");
}

fn click(target: &str) -> (&'static str, Value) {
    ("click", json!({"target": target}))
}

fn set(target: &str, value: &str) -> (&'static str, Value) {
    ("set", json!({"target": target, "value": value}))
}

/// A form above a long list, in a browser of its own.
fn orders(bench: &mut Bench, name: &'static str, nodes: usize) -> (App, Page) {
    let mut body = String::from(
        r#"<h1>Orders</h1><form onsubmit="return false">
        <label>Name <input id=who></label> <label>Street <input id=street></label> <label>Town <input id=town></label>
        <p><label>Delivery <select id=how><option>Standard<option>Express</select></label>
        <label><input id=gift type=checkbox>Gift</label>
        <button onclick="slip.textContent = [who.value, street.value, town.value, how.value, gift.checked].join(', ')">Preview</button>
        <button onclick="tally.textContent = `Counted ${++tally.dataset.n}`">Count</button>
        </form><p id=tally data-n=0>Not counted<p id=slip>No preview<ul>"#,
    );
    for order in 1..=nodes / NODES_AN_ORDER {
        let _ = write!(
            body,
            "<li><a href=#{order}>Order {order}</a> placed by customer {order} \
             <input type=checkbox aria-label='Paid {order}'><button>Track {order}</button>"
        );
    }
    let page = Page::serve(name, &body);
    let mut chromium = bench.desktop.chromium_command();
    // The peers cannot switch its tree on by themselves.
    chromium.arg("--force-renderer-accessibility");
    let profile = bench
        .desktop
        .root()
        .join(format!("profile-{}", page.url().replace([':', '/'], "")));
    chromium
        .arg(format!("--user-data-dir={}", profile.display()))
        .arg(page.url());
    let process = bench.desktop.launch_command(&mut chromium, name);
    page.wait_until_loaded();
    let app = bench.adopt(name, process, "Track 5");
    bench.wait_for_items(app, nodes / NODES_AN_ORDER);
    (app, page)
}
