//! Records each scene's flow, replays it on each pair, and judges by what the app says was done.

use deskhand_testkit::{Desktop, wait_for};
use serde_json::Value;

use crate::pairs::{Group, Pair};
use crate::records::Record;
use crate::scene::{Scene, Targeting};
use crate::screen::{Action, Layout, Screen, Step, Toolkit};

/// An app that can show any screen.
pub trait App {
    fn desktop(&self) -> &Desktop;

    fn name(&self) -> &str;

    /// Shows a screen, and forgets the actions so far.
    fn show(&mut self, screen: &Screen);

    /// The handlers that have run since then.
    fn actions(&mut self) -> Vec<Action>;
}

pub struct Outcome<'a> {
    pub scene: &'a Scene,
    pub pair: &'a Pair,
    pub recorded: bool,
    /// Whether a handler ran that should not have: another record's, or another control's.
    pub wrong_record: bool,
    /// Whether the app did what the flow is for.
    pub done: bool,
    /// Whether deskhand said so.
    pub passed: bool,
    /// What the app and deskhand said.
    pub report: String,
}

pub fn run<'a>(app: &mut impl App, groups: impl Iterator<Item = &'a Group>) -> Vec<Outcome<'a>> {
    let mut outcomes = Vec::new();
    for (number, Group { scene, pairs }) in groups.enumerate() {
        let flow = format!("flow-{number}");
        let recording = record(app, scene, &flow);
        outcomes.extend(pairs.iter().map(|pair| match &recording {
            Ok(()) => replay(app, scene, pair, &flow),
            Err(error) => Outcome {
                scene,
                pair,
                recorded: false,
                wrong_record: false,
                done: false,
                passed: false,
                report: error.clone(),
            },
        }));
    }
    outcomes
}

fn record(app: &mut impl App, scene: &Scene, flow: &str) -> Result<(), String> {
    app.show(&scene.screen);
    let parameter = parameter(scene, scene.record());
    let mut command = vec!["flow", "record", flow];
    command.extend(parameter.as_deref());
    app.desktop().ok(&command);
    if let Err(error) = take_steps(app, scene).and_then(|()| run_command(app, &["flow", "save"])) {
        app.desktop().ok(&["flow", "cancel"]);
        return Err(error);
    }
    let actions = app.actions();
    let is_right = |it: &Action| it.of_step && it.record == scene.record().id;
    if actions.iter().all(is_right) && is_done(&actions, scene.screen.step, scene.record()) {
        Ok(())
    } else {
        Err(format!("the recorded steps did {actions:?}"))
    }
}

fn run_command(app: &impl App, words: &[&str]) -> Result<(), String> {
    let output = app.desktop().deskhand(words);
    match output.code {
        Some(0) => Ok(()),
        _ => Err(output.to_string()),
    }
}

fn take_steps(app: &impl App, scene: &Scene) -> Result<(), String> {
    let Screen {
        layout,
        step,
        label,
        ref records,
        ..
    } = scene.screen;
    let name = &scene.record().name;
    let namesakes = |records: &[Record]| records.iter().filter(|it| it.name == *name).count();
    let by_name = |role: &str| {
        let place = (namesakes(&records[..scene.target]), namesakes(records));
        target(app, scene, &format!("{role} \"{name}\""), place)
    };
    let send = |words: &[&str]| run_command(app, &[words, &["--app", app.name()]].concat());

    if layout.picks() {
        let is_link = scene.toolkit == Toolkit::Chromium && layout == Layout::MasterDetail;
        send(&["click", &by_name(if is_link { "link" } else { "cell" })])?;
    }
    let selector = format!("{} \"{label}\"", step.role());
    let control = if step.bears_name() {
        by_name(step.role())
    } else if scene.targeting == Targeting::Parameter {
        format!("{selector} for \"{name}\"")
    } else if layout.repeats_controls() {
        target(app, scene, &selector, (scene.target, records.len()))
    } else {
        target(app, scene, &selector, (0, 1))
    };
    match step.value() {
        Some(value) if step == Step::Field || scene.target.is_multiple_of(2) => {
            send(&["set", &control, value])
        }
        _ => send(&["click", &control]),
    }
}

/// How to name the control at `index`, among the `count` that a selector matches.
fn target(app: &impl App, scene: &Scene, selector: &str, (index, count): (usize, usize)) -> String {
    let found = wait_for(&format!("{count} of {selector}"), || {
        let output = app
            .desktop()
            .deskhand(&["find", selector, "--app", app.name(), "--json"]);
        match output.json()["matches"].take() {
            Value::Array(found) if found.len() == count => Ok(found),
            _ => Err(output),
        }
    });
    let mut order: Vec<_> = (0..count).collect();
    // A grid of widgets need not list its children from the top down.
    if scene.toolkit != Toolkit::Chromium {
        order.sort_by_key(|&it| found[it]["bounds"]["y"].as_i64());
    }
    match scene.targeting {
        Targeting::Ref => found[order[index]]["ref"].as_str().unwrap().into(),
        _ if count == 1 => selector.into(),
        _ => format!("{selector} [{}]", order[index] + 1),
    }
}

fn replay<'a>(app: &mut impl App, scene: &'a Scene, pair: &'a Pair, flow: &str) -> Outcome<'a> {
    app.show(&pair.screen);
    // The screen is ready and the app answers at once. Only a replay that ends badly waits this out.
    let timeout = if pair.change.should_succeed() {
        "3"
    } else {
        "0.5"
    };
    let parameter = parameter(scene, &pair.target);
    let mut command = vec!["flow", "run", flow, "--frozen", "--timeout", timeout];
    command.extend(parameter.as_deref());
    let output = app.desktop().deskhand(&command);
    assert!(
        matches!(output.code, Some(0 | 1)),
        "{}: {output}",
        pair.line
    );

    let actions = app.actions();
    let is_allowed =
        |it: &Action| pair.change.may_act() && it.of_step && it.record == pair.target.id;
    let mut names: Vec<_> = actions.iter().map(|it| &it.name).collect();
    names.dedup();
    Outcome {
        scene,
        pair,
        recorded: true,
        wrong_record: !actions.iter().all(is_allowed),
        done: pair.change.may_act() && is_done(&actions, pair.screen.step, &pair.target),
        passed: output.code == Some(0),
        report: format!("the app acted on {names:?}. {}", output.text()),
    }
}

fn parameter(scene: &Scene, record: &Record) -> Option<String> {
    (scene.targeting == Targeting::Parameter).then(|| format!("--set=who={}", record.name))
}

fn is_done(actions: &[Action], step: Step, record: &Record) -> bool {
    let last = actions
        .iter()
        .rfind(|it| it.of_step && it.record == record.id);
    last.is_some_and(|it| it.worked && it.value.as_deref() == step.value())
}
