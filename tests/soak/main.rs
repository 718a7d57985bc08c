//! Four clients work at random in real apps, while those are stopped, killed and started again.
//!
//! `SOAK_OPERATIONS` and `SOAK_SEED` change the run; `bench/soak` is the long one.

#![cfg(target_os = "linux")]

mod apps;
mod client;

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use apps::{App, Kind, Stage};
use client::{Client, Tally};
use deskhand_testkit::{Desktop, is_running, kilobytes};
use fastrand::Rng;

const CLIENTS: u64 = 4;
/// An app is disturbed once in this many operations.
const DISTURBANCE_INTERVAL: usize = 60;
/// One stop in this many, starting with the second, outlasts deskhand's wait for an app.
const LONG_STOP_INTERVAL: usize = 13;
/// Longer than any operation's own deadline.
const HANG: Duration = Duration::from_secs(45);
/// Memory is flat if, after the first third of the run, it grows by no more than a tenth and this.
const SLACK_KILOBYTES: u64 = 6_000;

fn setting(name: &str, usual: usize) -> usize {
    std::env::var(name).map_or(usual, |text| text.parse().expect("a number"))
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn nothing_hangs_leaks_or_is_done_to_the_wrong_element() {
    let (operations, seed) = (
        setting("SOAK_OPERATIONS", 360),
        setting("SOAK_SEED", 1) as u64,
    );
    let desktop = Desktop::start();
    let stage = Stage::new(&desktop);
    // These run throughout, so that their memory can be followed.
    let never_killed = [Kind::Mousepad, Kind::Featherpad, Kind::Gtk3];
    let kinds = never_killed
        .into_iter()
        .chain([Kind::Gtk3, Kind::Gtk4, Kind::Qt, Kind::Chromium]);
    let mut apps: Vec<App> = kinds.map(|kind| stage.start(kind)).collect();
    apps.iter().for_each(|app| app.wait_until_ready(&desktop));
    let pids = Mutex::new(
        apps.iter()
            .map(|app| (app.kind, app.process.pid()))
            .collect::<Vec<_>>(),
    );

    let service = desktop.service();
    let mut watched = vec![("the service".to_owned(), service)];
    watched.extend(
        apps[..never_killed.len()]
            .iter()
            .map(|app| (format!("{:?}", app.kind), app.process.pid())),
    );
    let memory = || -> Vec<u64> {
        watched
            .iter()
            .map(|(_, pid)| kilobytes(*pid, "RssAnon"))
            .collect()
    };

    let (started, done) = (Instant::now(), AtomicUsize::new(0));
    let (mut warm, mut stops, mut long_stops, mut kills) = (None, 0, 0, 0);
    let tally = thread::scope(|scope| {
        let (tick, ticks) = mpsc::channel();
        let clients: Vec<_> = (0..CLIENTS)
            .map(|index| {
                let (desktop, pids, done, tick) = (&desktop, &pids, &done, tick.clone());
                scope.spawn(move || {
                    let mut client =
                        Client::new(desktop, index > 0, Rng::with_seed(seed * 100 + index));
                    let counts = std::iter::repeat_with(|| done.fetch_add(1, Relaxed) + 1);
                    for count in counts.take_while(|&count| count <= operations) {
                        let apps = pids.lock().unwrap().clone();
                        client.step(&apps);
                        if count.is_multiple_of(DISTURBANCE_INTERVAL) {
                            tick.send(count).unwrap();
                        }
                    }
                    client.tally
                })
            })
            .collect();
        drop(tick);

        let mut random = Rng::with_seed(seed);
        for count in ticks {
            if count >= operations / 3 {
                warm.get_or_insert_with(memory);
            }
            if (count / DISTURBANCE_INTERVAL).is_multiple_of(3) {
                let index = random.usize(never_killed.len()..apps.len());
                assert!(
                    apps[index].process.is_running(),
                    "{:?} has died",
                    apps[index].kind
                );
                apps[index].process.kill();
                apps[index] = stage.start(apps[index].kind);
                // The clients meet it while it is still starting.
                pids.lock().unwrap()[index].1 = apps[index].process.pid();
                apps[index].wait_until_ready(&desktop);
                kills += 1;
            } else {
                let app = &apps[random.usize(..apps.len())];
                app.process.stop();
                let mut longest = 1_500;
                if stops % LONG_STOP_INTERVAL == 1 {
                    // Stay stopped until deskhand has given up, so that actions arrive after that.
                    let pid = app.process.pid().to_string();
                    desktop.fails("unresponsive", &["see", "--app", &pid]);
                    longest = 18_000;
                    long_stops += 1;
                }
                thread::sleep(Duration::from_millis(random.u64(..longest)));
                app.process.resume();
                stops += 1;
            }
        }
        let tallies = clients
            .into_iter()
            .map(|client| client.join().expect("no call hangs"));
        tallies.fold(Tally::default(), Tally::merge)
    });

    for app in &apps {
        assert!(app.process.is_running(), "{:?} has died", app.kind);
        app.wait_until_ready(&desktop);
    }
    let mut faults = tally.faults.clone();
    let (mut presses, mut texts) = (BTreeMap::<String, usize>::new(), 0);
    for line in stage.ledger() {
        if let Some(item) = line.strip_prefix("press ") {
            *presses.entry(item.into()).or_default() += 1;
        } else if let ["text", "Field", field, text] = line.splitn(4, ' ').collect::<Vec<_>>()[..] {
            // A field is only ever given its own name and a number, perhaps a key at a time.
            texts += 1;
            if !text.starts_with(field) && !field.starts_with(text) {
                faults.push(format!("field {field} was given {text:?}"));
            }
        }
    }
    for (item, &count) in &presses {
        let sent = tally.sent.get(item).copied().unwrap_or(0);
        if count > sent {
            faults.push(format!(
                "{item} was pressed {count} times, but {sent} presses were sent"
            ));
        }
    }
    let (pressed, sent): (usize, usize) = (presses.values().sum(), tally.sent.values().sum());

    println!(
        "{operations} operations in {:.0?}, {stops} stops ({long_stops} long), {kills} kills",
        started.elapsed()
    );
    println!("replies: {:?}", tally.replies);
    println!("slowest: {:.1?}", tally.slowest);
    println!("the apps saw {pressed} of {sent} presses that may have been sent, and {texts} edits");
    for (((name, _), before), after) in watched
        .iter()
        .zip(warm.expect("a long enough run"))
        .zip(memory())
    {
        println!("{name}: {before} KB after a third, {after} KB at the end");
        if after > before + before / 10 + SLACK_KILOBYTES {
            faults.push(format!("{name} grew from {before} KB to {after} KB"));
        }
    }
    assert!(long_stops > 0 && kills > 0, "the run is too short");
    assert!(faults.is_empty(), "{faults:#?}");
    assert!(tally.slowest.0 < HANG, "{:?}", tally.slowest);
    assert!(is_running(service) && !desktop.log().contains("panicked"));
    // Refusing everything would pass all of the above.
    assert!(tally.replies["ok"] > operations / 2 && pressed > sent / 2 && texts > 0);
}
