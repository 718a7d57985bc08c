//! Runs an app's trials in two desktops, one for the person and one for deskhand.

use std::time::{Duration, Instant};

use deskhand_testkit::{Desktop, Output, nodes, wait_for};
use deskhand_tree::Rect;
use serde_json::Value;

use crate::{
    probe::{Move, Probe, Trial},
    tally::{Tally, Verdict},
};

/// An app that has answered and not changed for this long will not change any more.
const REST: Duration = Duration::from_secs(3);
/// The title of the window that stays in front of an app in the background.
const OTHER_APP: &str = "Another app";

/// An app, and which of its controls to try.
pub struct Scene<'a> {
    pub name: &'a str,
    /// Starts the app with its probe, and brings it to the front.
    pub start: &'a (dyn Fn(&mut Desktop) -> Box<dyn Probe> + Sync),
    pub plan: Plan<'a>,
}

#[derive(Clone, Copy, Default)]
pub struct Plan<'a> {
    /// The labels of the controls that lead to the page with the trials.
    pub path: &'a [&'a str],
    /// The labels of controls to leave alone, as they end the app or give a random result.
    pub skip: &'a [&'a str],
    /// Tries only the controls whose label or kind starts with one of these, if there are any.
    pub only: &'a [&'a str],
    /// Tries only so many, picked with a fixed seed.
    pub sample: Option<usize>,
    /// Another app is in front before each trial. The focus is then not compared, since a step in
    /// the background leaves it alone on purpose.
    pub background: bool,
}

impl Scene<'_> {
    pub fn run(&self, tally: &mut Tally) {
        let only = std::env::var("DIFFERENTIAL_ONLY").unwrap_or_default();
        let name = [&[self.name], self.plan.path].concat().join(" > ")
            + if self.plan.background { " behind" } else { "" };
        let line = |it: &Trial| format!("{name}: {} {} {:?}", it.step[0], it.kind, it.label);
        if only.contains(':') && !only.starts_with(&format!("{name}:")) {
            return;
        }
        let mut twins = Twins::start(self);
        let mut trials = twins.person.probe.trials();
        trials.retain(|it| !self.plan.skip.contains(&&*it.label) && line(it).contains(&only));
        if !self.plan.only.is_empty() {
            let is_wanted = |text: &str| self.plan.only.iter().any(|it| text.starts_with(it));
            trials.retain(|it| is_wanted(&it.label) || is_wanted(&it.kind));
        }
        if let Some(count) = self.plan.sample {
            trials = fastrand::Rng::with_seed(1).choose_multiple(trials, count);
        }
        let (mut is_fresh, mut have_parted) = (true, false);
        for trial in trials {
            // An earlier trial may have hidden or disabled the control.
            if have_parted || !is_fresh && !twins.are_ready_for(&trial) {
                twins = Twins::start(self);
            }
            is_fresh = false;
            let verdict = twins.compare(&trial);
            have_parted = twins.difference().is_some();
            tally.add(line(&trial), format!("{} {}", self.name, trial.id), verdict);
        }
    }
}

struct Twins {
    person: Twin,
    deskhand: Twin,
    /// The windows and grabs at the start.
    open: Value,
}

impl Twins {
    fn start(scene: &Scene) -> Self {
        let (person, deskhand) = (Twin::start(scene), Twin::start(scene));
        let mut twins = Self {
            person,
            deskhand,
            open: Value::Null,
        };
        wait_for("the twins to start alike", || {
            twins.clear();
            twins.difference().map_or(Ok(()), Err)
        });
        twins.open = twins.person.state()["open"].take();
        twins
    }

    fn both(&self) -> [&Twin; 2] {
        [&self.person, &self.deskhand]
    }

    fn clear(&self) {
        for twin in self.both() {
            twin.probe.ask("clear");
        }
    }

    fn difference(&self) -> Option<String> {
        describe_difference("", &self.person.state(), &self.deskhand.state())
    }

    /// Closes what the last trial opened, and tells whether both are alike and offer this one.
    fn are_ready_for(&self, trial: &Trial) -> bool {
        if !self.both().iter().all(|twin| twin.close_to(&self.open)) {
            return false;
        }
        self.clear();
        let is_it = |now: &Trial| (&now.id, &now.step) == (&trial.id, &trial.step);
        let offers_it = |twin: &Twin| twin.probe.trials().iter().any(is_it);
        self.difference().is_none() && self.both().into_iter().all(offers_it)
    }

    fn prepare(&self, trial: &Trial) -> Result<(), String> {
        if trial.prepare.is_empty() {
            return Ok(());
        }
        for twin in self.both() {
            assert!(twin.make(&trial.prepare), "{} cannot be reached", trial.id);
        }
        // A person waits for the backdrop of a closed list to fade, and Firefox reports none.
        if let Some(Move::Click(spot)) = trial.moves.first() {
            until_rest(|| self.deskhand.probe.locate(spot), Option::is_some);
        }
        for selector in &trial.shows {
            if self.deskhand.call(&["wait", selector]).code != Some(0) {
                return Err(format!("the outline has no {selector}"));
            }
        }
        wait_for("the twins to be prepared alike", || {
            self.clear();
            self.difference().map_or(Ok(()), Err)
        });
        Ok(())
    }

    fn compare(&self, trial: &Trial) -> Verdict {
        let (person, deskhand) = (&self.person, &self.deskhand);
        if let Err(lack) = self.prepare(trial) {
            return Verdict::Differs(lack);
        }
        self.both().into_iter().for_each(Twin::arrange);
        self.clear();
        let target = match trial.step.iter().any(|it| it == "TARGET") {
            true => deskhand.find(trial),
            false => Ok(String::new()),
        };
        let target = match target {
            Ok(target) => target,
            Err(verdict) => return verdict,
        };
        if !target.is_empty() && deskhand.find(trial).ok() != Some(target.clone()) {
            return Verdict::Differs("its ref changes from look to look".into());
        }
        let before = person.state();
        if !person.make(&trial.moves) || !until_rest(|| person.state(), |now| *now != before) {
            return Verdict::NoEffect;
        }
        let value = |state: &Value| state["values"][&trial.id].clone();
        if trial.step.iter().any(|it| it == "VALUE") {
            until_rest(|| person.state(), |now| value(now) != value(&before));
        }
        let reached = value(&person.state());
        let reached = (reached.as_str().map(String::from)).unwrap_or_else(|| reached.to_string());
        let step = Vec::from_iter(trial.step.iter().map(|word| match &**word {
            "TARGET" => &target,
            "VALUE" => &reached,
            _ => &**word,
        }));
        let reply = deskhand.call(&step).json();

        let error = &reply["error"];
        if error["outcome"] == "not_sent" && deskhand.state()["values"] == before["values"] {
            return Verdict::Refused(error["message"].to_string());
        }
        until_rest(|| self.difference(), Option::is_none);
        match self.difference() {
            Some(_) if !error.is_null() => Verdict::Refused(error["message"].to_string()),
            Some(difference) => Verdict::Differs(difference),
            None if !error.is_null() => Verdict::Differs(format!("it worked, but gave {error}")),
            None if reply["outcome"] != "changed" && value(&person.state()) != value(&before) => {
                Verdict::Differs(format!("it worked, but gave {}", reply["outcome"]))
            }
            None => Verdict::Same,
        }
    }
}

struct Twin {
    probe: Box<dyn Probe>,
    desktop: Desktop,
    app: String,
    background: bool,
}

impl Twin {
    fn start(scene: &Scene) -> Self {
        let mut desktop = Desktop::start();
        let probe = (scene.start)(&mut desktop);
        let app = wait_for("the probe to answer", || {
            probe.ask("app").ok_or("no answer")
        });
        let twin = Self {
            app: app.as_str().expect("an app's name").into(),
            probe,
            desktop,
            background: scene.plan.background,
        };
        for label in scene.plan.path {
            let door = wait_for(&format!("{label:?} to show"), || {
                let trials = twin.probe.trials();
                let door = trials.iter().find(|it| it.label == *label).cloned();
                door.ok_or_else(|| Vec::from_iter(trials.into_iter().map(|it| it.label)).join(", "))
            });
            let before = twin.state();
            assert!(twin.make(&door.moves), "{label:?} cannot be reached");
            until_rest(|| twin.state(), |now| *now != before);
        }
        let mut last = Vec::new();
        wait_for("the controls to come to rest", || {
            let trials = twin.probe.trials();
            let now = Vec::from_iter(trials.iter().map(|it| twin.probe.locate(&it.id)));
            let is_resting = !now.is_empty() && now == last;
            last = now;
            is_resting
                .then_some(())
                .ok_or("they move, or there are none")
        });
        if scene.plan.background {
            let corner = ["-T", OTHER_APP, "-geometry", "12x1-0-0", "-e", "cat"];
            twin.desktop.launch("xterm", &corner, OTHER_APP);
        }
        twin
    }

    fn arrange(&self) {
        if self.background {
            self.desktop.focus(OTHER_APP);
        }
    }

    fn state(&self) -> Value {
        let state = self.probe.ask("state").unwrap_or_default().to_string();
        let state = state.replace(&self.desktop.root().display().to_string(), "");
        let mut state: Value = serde_json::from_str(&state).expect("it is still JSON");
        if let Some(state) = state.as_object_mut().filter(|_| self.background) {
            state.retain(|key, _| key != "focus" && key != "cursor");
        }
        state
    }

    /// Makes a person's moves. False if one of their spots does not show.
    fn make(&self, moves: &[Move]) -> bool {
        for one in moves {
            let (spot, count) = match one {
                Move::Key(chord) => {
                    self.desktop.press(chord);
                    continue;
                }
                Move::Type(text) => {
                    self.desktop.type_text(text);
                    continue;
                }
                Move::Ask(request) => {
                    self.probe.ask(request);
                    continue;
                }
                Move::Click(spot) => (spot, 1),
                Move::DoubleClick(spot) => (spot, 2),
            };
            let mut last = None;
            let is_placed =
                |now: &Option<Rect>| std::mem::replace(&mut last, *now) == *now && now.is_some();
            until_rest(|| self.probe.locate(spot), is_placed);
            let Some(at) = last.map(Rect::center) else {
                return false;
            };
            // Menus ignore a pointer that has not moved inside them.
            let (x, y) = (at.x, at.y);
            let words = format!(
                "mousemove {} {y} mousemove {x} {y} click --repeat {count} --delay 30 1",
                x - 1
            );
            self.desktop.xdotool(&Vec::from_iter(words.split(' ')));
        }
        true
    }

    /// Presses Escape until just these windows and grabs are left. False if that does not work.
    fn close_to(&self, open: &Value) -> bool {
        let now_open = || self.state()["open"].take();
        loop {
            let before = now_open();
            if before == *open {
                return true;
            }
            self.desktop.press("Escape");
            if !until_rest(now_open, |now| *now != before) {
                return false;
            }
        }
    }

    fn call(&self, step: &[&str]) -> Output {
        (self.desktop).deskhand(&[&step[..1], &["--json", "--app", &self.app], &step[1..]].concat())
    }

    /// The ref of the element that the outline has in a control's place. If it has none, that is a
    /// refusal where the outline says that it lacks a list's items there.
    fn find(&self, trial: &Trial) -> Result<String, Verdict> {
        let gone = || Verdict::Differs("the control is gone".into());
        let place = self.probe.locate(&trial.id).ok_or_else(gone)?;
        let area = |it: Rect| i64::from(it.width) * i64::from(it.height);
        let bounds = |node: &Value| serde_json::from_value::<Rect>(node["bounds"].clone()).ok();
        let overlap = |node: &Value| {
            let own = bounds(node)?;
            let shared = area(own.intersection(place)?);
            let has_role = trial.roles.iter().any(|role| node["role"] == **role);
            (has_role && (own.contains(place.center()) || place.contains(own.center())))
                .then(|| 1000 * shared / (area(own) + area(place) - shared))
        };
        let look = || {
            let outline = self.call(&["see", "--format", "json"]).json();
            let found = nodes(&outline["root"]).into_iter();
            let best = found.filter_map(|it| Some((overlap(it)?, it)));
            let (_, node) = (best.rev().max_by_key(|(overlap, _)| *overlap))
                .ok_or_else(|| format!("the outline has no {:?} at {place:?}", trial.roles))?;
            let has_text = |it: &&Value| {
                !(it["name"].is_null() && it["value"].is_null()) || has_unknown_value(it)
            };
            match trial.label.is_empty() || nodes(node).iter().any(has_text) {
                true => Ok(node["ref"].as_str().expect("a ref").to_owned()),
                false => Err(format!("the outline lacks its label: {node}")),
            }
        };
        // A tree can lag behind its window.
        let mut last = Err(String::new());
        until_rest(look, |now| {
            last.clone_from(now);
            now.is_ok()
        });
        last.map_err(|lack| {
            let outline = self.call(&["see", "--format", "json"]).json();
            let is_said = |node: &Value| {
                bounds(node).is_some_and(|own| own.contains(place.center()))
                    && node["role"] == "list"
                    && has_unknown_value(node)
            };
            match nodes(&outline["root"]).into_iter().any(is_said) {
                true => Verdict::Refused("the app does not report the list's items".into()),
                false => Verdict::Differs(lack),
            }
        })
    }
}

/// Whether the outline says that the app keeps an element's value to itself.
fn has_unknown_value(node: &Value) -> bool {
    let mut states = node["states"].as_array().into_iter().flatten();
    states.any(|it| it == "unknown_value")
}

/// Looks until it sees what is wanted. False if what it sees comes to rest first.
fn until_rest<T: PartialEq>(look: impl Fn() -> T, mut is_wanted: impl FnMut(&T) -> bool) -> bool {
    let (mut last, mut since) = (None, Instant::now());
    wait_for("the app to come to rest", || {
        let asked = Instant::now();
        let now = look();
        if is_wanted(&now) {
            return Ok(true);
        }
        if last.as_ref() != Some(&now) {
            (last, since) = (Some(now), Instant::now());
        }
        match asked.saturating_duration_since(since) > REST {
            true => Ok(false),
            false => Err("it keeps changing"),
        }
    })
}

fn describe_difference(key: &str, person: &Value, deskhand: &Value) -> Option<String> {
    if person == deskhand {
        return None;
    }
    let (Some(theirs), Some(ours)) = (person.as_object(), deskhand.as_object()) else {
        return Some(format!(
            "{key} is {person} after a person, {deskhand} after deskhand"
        ));
    };
    let keys = (theirs.keys()).chain(ours.keys().filter(|key| !theirs.contains_key(*key)));
    let parts = keys.filter_map(|own| {
        describe_difference(&format!("{key}.{own}"), &person[own], &deskhand[own])
    });
    Some(Vec::from_iter(parts.take(4)).join("; "))
}
