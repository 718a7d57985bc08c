//! Hundreds of rows. The times and the memory are printed for the benchmarks, and not judged.

use std::time::{Duration, Instant};

use deskhand_testkit::{Desktop, is_running};

use crate::{each, shop};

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

#[test]
#[ignore = "long: run with scripts/test --full"]
fn two_hundred_rows_become_folders_in_a_file_manager() {
    let desktop = Desktop::start();
    let folder = desktop.home().join("Clients");
    std::fs::create_dir(&folder).unwrap();
    desktop.launch("thunar", &["Clients"], "Clients");
    desktop.see_until("thunar", "Clients");
    desktop.ok(&[
        "flow",
        "record",
        "client",
        "--set",
        "number=4711",
        "--set",
        "name=Ada",
    ]);
    for step in [
        &["menu", "File > Create Folder"][..],
        &["set", "dialog > textbox", "4711 Ada"],
        &["click", r#"button "Create""#],
    ] {
        desktop.ok(&[step, &["--app", "thunar"]].concat());
    }
    desktop.ok(&["flow", "save"]);

    let names = ["Müller, Jörg", "Zoë O'Neil", "李雷"];
    let mut wanted = Vec::from_iter((0..200).map(|it| format!("{it:03} {}", names[it % 3])));
    let lines = wanted.iter().map(|it| it.replacen(' ', "\t", 1) + "\n");
    desktop.write(
        "rows.csv",
        format!("Number\tName\n{}", String::from_iter(lines)),
    );
    measure(&desktop, "client", wanted.len());
    wanted.push("4711 Ada".into());
    let entries = std::fs::read_dir(folder).unwrap();
    let mut made = Vec::from_iter(entries.map(|it| it.unwrap().file_name().into_string().unwrap()));
    made.sort();
    assert_eq!(made, wanted);
}
