//! Which changes a step is credited with, in apps that also change by themselves.

use std::time::Duration;

use deskhand_desktop::{Outcome, Reply, reply::Acted};
use deskhand_testkit::fake::{AppState, FakeApp};
use deskhand_tree::{Node, Range, Role, States};

use crate::scene::{Scene, ms, pass, timed};

/// Something that never rests: how often it changes, and what it does the nth time.
type Ticker = (u64, fn(&mut AppState, u64));

const CLOCK: Ticker = (1000, |app, n| {
    app.set_value("Time", &format!("{}:{:02}", n / 60, n % 60))
});
const PROGRESS: Ticker = (100, |app, n| app.set_value("Copy", &(n % 1000).to_string()));
const STREAM: Ticker = (200, |app, n| {
    app.add("Log", Node::new(Role::Text, format!("Entry {n}")));
    if let [oldest, _, _, _, _, _, ..] = &app.element("Log").children[..] {
        app.remove(&oldest.name.clone());
    }
});
const SPINNER: Ticker = (120, |app, n| {
    app.set_value("Time", ["|", "/", "-", "\\"][n as usize % 4])
});
const HEADLINES: Ticker = (700, |app, n| {
    app.set_value(
        "Time",
        ["Rain", "Snow", "Hail", "Fog", "Sun"][n as usize % 5],
    )
});
const ALL: [Ticker; 5] = [CLOCK, PROGRESS, STREAM, SPINNER, HEADLINES];

/// Starts an app in which the ticker runs while the box `Running` is checked. It counts in the
/// hidden field `Count`.
fn start(scene: &Scene, (period, tick): Ticker) -> FakeApp {
    let valued = |role, name, value: &str| Node {
        value: value.into(),
        ..Node::new(role, name)
    };
    let buttons = ["Dead", "Now", "Soon", "Pause", "Reset", "Post"];
    let window = Node::new(Role::Window, "Busy")
        .with_children(buttons.map(|name| Node::new(Role::Button, name)))
        .with_children([
            Node::new(Role::CheckBox, "Running").with_states(States::HIDDEN | States::CHECKED),
            valued(Role::TextBox, "Count", "0").with_states(States::HIDDEN),
            Node::new(Role::TextBox, "Note").with_states(States::EDITABLE),
            Node::new(Role::Status, "Result"),
            valued(Role::Text, "Time", "0:00"),
            Node {
                range: Some(Range {
                    min: 0.0,
                    max: 1000.0,
                }),
                ..valued(Role::ProgressBar, "Copy", "0")
            },
            Node::new(Role::Group, "Log"),
        ]);
    let busy = scene.desktop.start("busy", window);
    let mut app = busy.state();
    app.focuses_on_press = true;
    fn run(app: &mut AppState, period: u64, tick: fn(&mut AppState, u64)) {
        app.after(ms(period), move |app| {
            if app.element("Running").is(States::CHECKED) {
                let count = app.element("Count").value.parse::<u64>().unwrap() + 1;
                quietly(app, |app| app.set_value("Count", &count.to_string()));
                tick(app, count);
            }
            run(app, period, tick);
        });
    }
    run(&mut app, period, tick);
    let answer =
        |app: &mut AppState| app.set_value("Result", &format!("Done {}", app.pressed.len()));
    app.on_press("Now", answer);
    app.on_press("Soon", move |app| {
        app.after(ms(400 + app.pressed.len() as u64 * 37 % 101), answer)
    });
    app.on_press("Pause", |app| {
        let is_running = app.element("Running").is(States::CHECKED);
        quietly(app, |app| {
            app.set_state("Running", States::CHECKED, !is_running)
        });
    });
    app.on_press("Reset", move |app| {
        quietly(app, |app| app.set_value("Count", "0"));
        tick(app, 0);
    });
    drop(app);
    busy
}

fn quietly(app: &mut AppState, change: impl FnOnce(&mut AppState)) {
    let was_silent = std::mem::replace(&mut app.is_silent, true);
    change(app);
    app.is_silent = was_silent;
}

async fn act(scene: &Scene, line: &str) -> (Acted, Duration) {
    match timed(scene.person.run(line)).await {
        (Ok(Reply::Acted(acted)), took) => (*acted, took),
        other => panic!("{other:?}"),
    }
}

/// Clicks a button, checks the outcome, and gives the time that it took.
async fn click(scene: &Scene, button: &str, outcome: Outcome) -> Duration {
    let (acted, took) = act(scene, &format!("click 'button \"{button}\"'")).await;
    assert_eq!(acted.outcome, outcome, "{}", scene.transcript());
    took
}

/// A scene whose ticker has been listened to for a while.
async fn watched(ticker: Ticker) -> (Scene, FakeApp) {
    let scene = Scene::new();
    let app = start(&scene, ticker);
    scene.person.ok("see").await;
    pass(ms(6030)).await;
    (scene, app)
}

#[tokio::test(start_paused = true)]
async fn in_apps_that_never_rest_only_live_clicks_change_anything_and_none_waits_longer() {
    for ticker in ALL {
        let (scene, app) = watched(ticker).await;
        // A tick just after the click may be from before it, so a slow ticker's next one is awaited.
        let dead_limit = ms(1050.max(ticker.0 + 300));
        for round in 0..40 {
            let took = click(&scene, "Dead", Outcome::NoChange).await;
            assert!(took < dead_limit, "{took:?} {}", scene.transcript());
            let (button, limit) = [("Now", 20), ("Soon", 520)][round % 2];
            let took = click(&scene, button, Outcome::Changed).await;
            assert!(took < ms(limit), "{took:?} {}", scene.transcript());
            let state = app.state();
            assert_eq!(
                state.element("Result").value,
                format!("Done {}", state.pressed.len())
            );
            drop(state);
            pass(ms(round as u64 % 3 * 170)).await;
        }
    }
}

#[tokio::test(start_paused = true)]
async fn the_very_first_step_tells_a_ticker_from_its_own_effect() {
    for ticker in ALL {
        for (button, outcome) in [("Dead", Outcome::NoChange), ("Soon", Outcome::Changed)] {
            for phase in [5, 255, 610, 3015] {
                let scene = Scene::new();
                let _app = start(&scene, ticker);
                pass(ms(phase)).await;
                click(&scene, button, outcome).await;
                for _ in 0..4 {
                    click(&scene, "Dead", Outcome::NoChange).await;
                }
            }
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_ticker_that_sends_no_events_is_no_evidence_either() {
    for ticker in [CLOCK, PROGRESS, STREAM] {
        let scene = Scene::new();
        start(&scene, ticker).state().is_silent = true;
        for _ in 0..5 {
            click(&scene, "Dead", Outcome::NoChange).await;
        }
        click(&scene, "Soon", Outcome::Changed).await;
        let (now, _) = act(&scene, "click 'button \"Now\"'").await;
        assert_eq!(now.changes.len(), 2, "{}", scene.transcript());
    }
    let scene = Scene::new();
    start(&scene, PROGRESS).state().is_silent = true;
    for (button, outcome) in [
        ("Dead", Outcome::NoChange),
        ("Pause", Outcome::Changed),
        ("Dead", Outcome::NoChange),
        ("Pause", Outcome::Changed),
    ] {
        click(&scene, button, outcome).await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_slow_ticker_is_known_by_its_beat() {
    let (scene, _app) = watched((2500, CLOCK.1)).await;
    for _ in 0..20 {
        click(&scene, "Dead", Outcome::NoChange).await;
    }
}

#[tokio::test(start_paused = true)]
async fn stopping_and_starting_a_ticker_are_changes() {
    for ticker in [PROGRESS, STREAM, SPINNER, CLOCK] {
        let (scene, app) = watched(ticker).await;
        click(&scene, "Pause", Outcome::Changed).await;
        assert!(scene.transcript().contains("has stopped changing"));
        click(&scene, "Dead", Outcome::NoChange).await;
        click(&scene, "Pause", Outcome::Changed).await;
        assert!(app.state().element("Running").is(States::CHECKED));
        for _ in 0..4 {
            click(&scene, "Dead", Outcome::NoChange).await;
        }
    }
}

#[tokio::test(start_paused = true)]
async fn resetting_a_ticker_is_a_change() {
    for ticker in [CLOCK, PROGRESS] {
        let (scene, _app) = watched(ticker).await;
        for _ in 0..3 {
            click(&scene, "Reset", Outcome::Changed).await;
            click(&scene, "Dead", Outcome::NoChange).await;
            pass(ms(4300)).await;
        }
    }
}

#[tokio::test(start_paused = true)]
async fn adding_to_a_stream_is_a_change_whatever_the_entry_says() {
    for words in ["Hello", "Entry 9000"] {
        let (scene, app) = watched(STREAM).await;
        app.state().on_press("Post", move |app| {
            app.add(
                "Log",
                Node::new(Role::Text, format!("{words}{}", app.pressed.len())),
            )
        });
        for _ in 0..3 {
            click(&scene, "Post", Outcome::Changed).await;
            click(&scene, "Dead", Outcome::NoChange).await;
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_reply_keeps_apart_what_came_earlier_what_the_step_did_and_what_goes_on() {
    let (scene, app) = watched(PROGRESS).await;
    app.state().rename("Post", "Send");
    click(&scene, "Soon", Outcome::Changed).await;
    click(&scene, "Dead", Outcome::NoChange).await;
    insta::assert_snapshot!(scene.transcript());
}

#[tokio::test(start_paused = true)]
async fn a_calm_counter_is_never_doubted_twice_and_costs_no_extra_read() {
    let (scene, app) = watched((3_600_000, CLOCK.1)).await;
    for round in 0..20 {
        // Someone else uses the app between the steps.
        if round >= 10 {
            pass(ms(20)).await;
            app.state().set_value("Result", &format!("Done {round}00"));
            pass(ms(300)).await;
        }
        scene.desktop.calls();
        let took = click(&scene, "Now", Outcome::Changed).await;
        let calls = scene.desktop.calls();
        let reads = calls.iter().filter(|call| *call == "read busy").count();
        assert!(
            round == 10 || took < ms(10) && reads == 2,
            "{round} {took:?} {calls:?}"
        );
    }
}

#[tokio::test(start_paused = true)]
async fn the_focus_is_evidence_only_for_tab_and_a_click_into_a_field() {
    let (scene, app) = watched(PROGRESS).await;
    let (dead, _) = act(&scene, "click 'button \"Dead\"'").await;
    assert_eq!((dead.outcome, dead.changes.len()), (Outcome::NoChange, 1));
    assert!(app.state().element("Dead").is(States::FOCUSED));
    for line in ["key Tab", "click 'textbox \"Note\"'"] {
        let (acted, took) = act(&scene, line).await;
        assert!(
            acted.outcome == Outcome::Changed && took < ms(20),
            "{}",
            scene.transcript()
        );
        assert_eq!(
            app.state().element("Note").is(States::FOCUSED),
            line != "key Tab"
        );
    }
}

#[tokio::test(start_paused = true)]
async fn a_flash_a_tool_tip_and_a_toast_that_runs_out_are_no_evidence() {
    let (scene, app) = watched((3_600_000, CLOCK.1)).await;
    app.state().on_press("Post", |app| {
        app.set_state("Post", States::PRESSED, true);
        app.after(ms(100), |app| app.set_state("Post", States::PRESSED, false));
        app.add("Log", Node::new(Role::Alert, "Posted"));
        app.after(ms(500), |app| app.remove("Posted"));
    });
    click(&scene, "Post", Outcome::Changed).await;
    click(&scene, "Dead", Outcome::NoChange).await;

    let mut state = app.state();
    state.on_press("Dead", |app| {
        app.add("Log", Node::new(Role::Tooltip, "Does nothing"))
    });
    state.on_press("Post", |app| app.set_state("Post", States::PRESSED, true));
    drop(state);
    let (dead, _) = act(&scene, "click --pointer 'button \"Dead\"'").await;
    assert_eq!((dead.outcome, dead.meanwhile.len()), (Outcome::NoChange, 1));
    click(&scene, "Post", Outcome::Changed).await;
}
