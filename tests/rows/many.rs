//! Hundreds of rows. The times and the memory are printed for the benchmarks, and not judged.

use std::time::{Duration, Instant};

use deskhand_testkit::{Desktop, is_running, wait_for};

use crate::{contents, each, shop};

/// Runs the rows of `rows.csv`, and prints what that took.
fn measure(desktop: &Desktop, flow: &str, rows: usize) {
    let start = Instant::now();
    let run = desktop.deskhand_in_background(&each(flow, &[]));
    let peak = |pid| {
        let status = std::fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
        let line = status.lines().find(|it| it.starts_with("RssAnon"))?;
        line.split_whitespace().nth(1)?.parse::<u64>().ok()
    };
    let (service, mut most) = (desktop.service(), [0, 0]);
    while is_running(run.pid()) {
        assert!(
            start.elapsed() < Duration::from_secs(30 * rows as u64),
            "the run hangs"
        );
        for (most, pid) in most.iter_mut().zip([run.pid(), service]) {
            *most = peak(pid).unwrap_or(0).max(*most);
        }
        std::thread::sleep(Duration::from_millis(100));
    }
    let seconds = start.elapsed().as_secs_f64();
    run.output().ok();
    let [run, service] = most.map(|it| it as f64 / 1024.0);
    println!(
        "{flow}: {rows} rows in {seconds:.1} s, {:.2} s a row; heap of the run {run:.1} MB, of the service {service:.1} MB",
        seconds / rows as f64
    );
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn five_hundred_rows_go_into_a_web_form() {
    let desktop = Desktop::start();
    let page = shop::record(&desktop);
    let mut wanted = Vec::new();
    for numbers in [0..50, 50..550] {
        wanted.extend(shop::write_rows(&desktop, numbers.clone()));
        measure(&desktop, "order", numbers.len());
    }

    // The peer is a script that starts the flow anew for each row.
    let start = Instant::now();
    for order in shop::write_rows(&desktop, 550..600) {
        let names = ["name", "email", "qty", "country", "vip"].iter();
        let values = Vec::from_iter(
            names
                .zip(order.split('|'))
                .map(|(name, value)| format!("--set={name}={value}")),
        );
        let values = Vec::from_iter(values.iter().map(String::as_str));
        desktop.ok(&[&["flow", "run", "order", "--timeout", "60"], &values[..]].concat());
        wanted.push(order);
    }
    println!(
        "a script's loop: {:.2} s a row",
        start.elapsed().as_secs_f64() / 50.0
    );
    assert_eq!(shop::orders(&page)[1..], wanted);
}

/// A spreadsheet with this header, in a form that can be read as text.
pub fn sheet(header: &[&str]) -> String {
    let cell = |name| {
        format!(
            "<table:table-cell office:value-type='string'><text:p>{name}</text:p></table:table-cell>"
        )
    };
    let spaces = ["office", "table", "text"]
        .map(|it| format!("xmlns:{it}='urn:oasis:names:tc:opendocument:xmlns:{it}:1.0'"));
    format!(
        "<?xml version=\"1.0\"?><office:document {} office:mimetype=\"application/vnd.oasis.opendocument.spreadsheet\">\
         <office:body><office:spreadsheet><table:table table:name='Sheet1'><table:table-row>{}</table:table-row>\
         </table:table></office:spreadsheet></office:body></office:document>",
        spaces.join(" "),
        String::from_iter(header.iter().map(cell))
    )
}

/// Calc's own form for a list, under Data > Form.
#[test]
#[ignore = "long: run with scripts/test --full"]
fn two_hundred_rows_go_into_a_native_form() {
    let desktop = Desktop::start();
    desktop.write("people.fods", sheet(&["Name", "City", "Note"]));
    desktop.launch_command(desktop.office_command().arg("people.fods"), "people.fods");
    desktop.see_until("soffice", "City");
    let in_calc = |step: &[&str]| desktop.ok(&[step, &["--app", "soffice"]].concat());
    in_calc(&["menu", "Data > Form"]);
    println!("{}", desktop.see_until("soffice", "New Record"));
    desktop.ok(&[
        "flow",
        "record",
        "person",
        "--set",
        "name=Ada",
        "--set",
        "city=London",
        "--set",
        "note=first",
    ]);
    for (field, value) in [("Name", "Ada"), ("City", "London"), ("Note", "first")] {
        println!(
            "{}",
            in_calc(&["set", &format!("textbox \"{field}\""), value])
        );
    }
    println!("{}", in_calc(&["click", r#"button "New""#]));
    desktop.ok(&["flow", "save"]);
    println!(
        "{}",
        contents(&desktop, ".config/deskhand/flows/person.flow.toml")
    );

    let cities = ["Köln", "São Paulo", "Oslo"];
    let people = Vec::from_iter(
        (0..200).map(|it| format!("Person {it}\t{}\tnote, {}", cities[it % 3], it / 2)),
    );
    desktop.write(
        "rows.csv",
        format!("name\tcity\tnote\n{}", people.join("\n")),
    );
    measure(&desktop, "person", people.len());
    in_calc(&["click", r#"button "Close""#]);
    in_calc(&["key", "ctrl+s"]);
    let saved = wait_for("the sheet to be saved", || {
        let text = contents(&desktop, "people.fods");
        Some(text)
            .filter(|it| it.contains("London") && it.ends_with("</office:document>"))
            .ok_or("not yet")
    });
    let rows = saved.split("<table:table-row").skip(3).map(|row| {
        let texts = row
            .split("<text:p>")
            .skip(1)
            .filter_map(|it| it.split('<').next());
        Vec::from_iter(texts).join("\t")
    });
    assert_eq!(Vec::from_iter(rows.filter(|it| !it.is_empty())), people);
}
