//! Does a flow act on its own record, and only on that, after the app has changed?
//!
//! A seed gives scenes: a page or a window of records, and a step on one of them. Each is recorded
//! once, and replayed after each of several changes. The app tells which record's handler ran.
//!
//! `REPLAYS_SEED=number` makes other pairs. `REPLAYS_ONLY=text` runs only those whose line in the
//! report holds that text.

#![cfg(target_os = "linux")]

mod browser;
mod change;
mod native;
mod pairs;
mod records;
mod scene;
mod screen;
mod tally;
mod trial;

use std::{env, thread};

use browser::Browser;
use change::Change;
use native::Native;
use screen::Toolkit;
use tally::Tally;

#[test]
#[ignore = "long: run with scripts/test --full"]
fn flows_act_only_on_their_own_records() {
    let seed = env::var("REPLAYS_SEED").map_or(1, |it| it.parse().expect("a seed is a number"));
    let only = env::var("REPLAYS_ONLY").unwrap_or_default();
    let mut groups = pairs::generate(seed);
    for group in &mut groups {
        group.pairs.retain(|pair| pair.line.contains(&only));
    }
    groups.retain(|group| !group.pairs.is_empty());
    assert!(!groups.is_empty(), "no pair's line holds {only:?}");

    let run_in = |toolkit| {
        let mut groups = groups
            .iter()
            .filter(|it| it.scene.toolkit == toolkit)
            .peekable();
        match (groups.peek(), toolkit) {
            (None, _) => Vec::new(),
            (_, Toolkit::Chromium) => trial::run(&mut Browser::start(), groups),
            _ => trial::run(&mut Native::start(toolkit), groups),
        }
    };
    // A replay mostly waits, so the pages and the windows run side by side.
    let outcomes = thread::scope(|scope| {
        let windows = scope.spawn(|| [Toolkit::Gtk, Toolkit::Qt].map(run_in));
        let mut outcomes = run_in(Toolkit::Chromium);
        outcomes.extend(windows.join().unwrap().into_iter().flatten());
        outcomes
    });

    println!("Seed {seed}\n{}", tally::report(&outcomes));
    let all = Tally::of(&outcomes);
    assert_eq!(all.wrong_records, 0, "actions on a wrong record");
    assert_eq!(all.false_passes, 0, "false passes");
    assert_eq!(all.unrecorded, 0, "pairs whose flow could not be recorded");
    assert!(
        all.succeeded * 100 >= all.should_succeed * 95,
        "only {} of {} succeeded",
        all.succeeded,
        all.should_succeed
    );
}

#[test]
fn each_seed_gives_enough_pairs_and_every_change() {
    for seed in 0..50 {
        let groups = pairs::generate(seed);
        let pairs: Vec<_> = groups.iter().flat_map(|group| &group.pairs).collect();
        assert!(pairs.len() >= 240, "{} with seed {seed}", pairs.len());
        for change in Change::ALL {
            let made = pairs.iter().any(|pair| pair.change == change);
            assert!(made, "no {change:?} with seed {seed}");
        }
    }
}
