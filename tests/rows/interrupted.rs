//! Runs are ended at random moments, and the page must still get each row once.

use std::time::{Duration, Instant};

use deskhand_testkit::{Desktop, Page, assert_holds, wait_until};
use rustix::process::{Pid, Signal, kill_process};

use crate::{each, refused, shop};

/// Enters rows while the run is killed `kills` times, and with `service_too` now and then the service. The rows
/// that are then unknown are looked up in the page, as a user would.
fn enter_while_killing(rows: usize, kills: usize, service_too: bool, seed: u64) {
    let (desktop, mut random) = (Desktop::start(), fastrand::Rng::with_seed(seed));
    let page = shop::record(&desktop);
    let wanted = shop::write_rows(&desktop, 0..rows);
    let mut row_time = None::<Duration>;
    for _ in 0..kills {
        let (before, start) = (page.history("order").len(), Instant::now());
        let mut run = desktop.deskhand_in_background(&each("order", &["--resume"]));
        match row_time.filter(|_| random.usize(0..3) > 0) {
            // This waits for no condition: the moment is the test's input.
            Some(time) => std::thread::sleep(time.mul_f64(random.f64() * 1.5)),
            // Just after an order, a row is most easily doubled.
            None => {
                wait_until("an order", || {
                    page.history("order").len() > before || !run.is_running()
                });
                row_time.get_or_insert(start.elapsed());
            }
        }
        if random.usize(0..4) == 0 && service_too {
            let service = Pid::from_raw(desktop.service().try_into().unwrap()).unwrap();
            kill_process(service, Signal::KILL).unwrap();
        }
        run.kill();
        // It closes a drop-down that was left open, and starts a service if there is none.
        desktop.ok(&["key", "Escape", "--app", "chromium"]);
    }
    assert_holds(
        &refused(&desktop, &each("order", &[])),
        &["Nothing was sent", "--restart"],
    );

    let report = desktop
        .deskhand(&each("order", &["--resume", "--json"]))
        .json();
    let (taken, mut decisions) = (shop::orders(&page), Vec::new());
    for (row, order) in report["rows"].as_array().unwrap().iter().zip(&wanted) {
        match (row["status"].as_str().unwrap(), taken.contains(order)) {
            ("done", true) => {}
            ("unknown", true) => decisions.push(format!("--done={}", row["row"])),
            ("unknown", false) => decisions.push(format!("--retry={}", row["row"])),
            other => panic!("{order} is {other:?}: {report:#}"),
        }
    }
    let more = Vec::from_iter(
        ["--resume"]
            .into_iter()
            .chain(decisions.iter().map(String::as_str)),
    );
    desktop.ok(&each("order", &more));
    println!("{rows} rows, {kills} kills: {decisions:?}");
    assert_each_once(&page, wanted);
}

#[track_caller]
fn assert_each_once(page: &Page, mut wanted: Vec<String>) {
    let mut taken = shop::orders(page).split_off(1);
    taken.sort();
    wanted.sort();
    assert_eq!(taken, wanted);
}

#[test]
fn no_row_is_doubled_or_lost_when_runs_are_killed() {
    enter_while_killing(6, 5, false, 1);
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn no_row_is_doubled_or_lost_in_a_hundred_kills() {
    enter_while_killing(100, 100, true, 2);
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn ctrl_c_leaves_no_row_in_doubt_and_shards_share_the_rows() {
    let desktop = Desktop::start();
    let page = shop::record(&desktop);
    let wanted = shop::write_rows(&desktop, 0..12);
    let run = desktop.deskhand_in_background(&each("order", &["--shard", "2/2"]));
    wait_until("an order", || page.history("order").len() > 1);
    assert_holds(
        &refused(&desktop, &each("order", &["--resume"])),
        &["another run"],
    );
    run.interrupt();
    let text = run.output().text();
    assert!(
        text.contains("--resume") && !text.contains("unknown"),
        "{text}"
    );
    desktop.ok(&each("order", &["--shard", "1/2"]));
    desktop.ok(&each("order", &["--resume"]));
    assert_each_once(&page, wanted);
}
