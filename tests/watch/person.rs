//! A person at the desktop, who looks for a control, and then uses the mouse and the keyboard.

use std::{cell::Cell, time::Instant};

use deskhand_testkit::{Desktop, wait_for};
use serde_json::Value;

/// The seconds that a brisk hand takes to aim, and that it holds a button down.
const AIM: f32 = 0.3;
const HOLD: &str = "0.08";

pub struct Person<'a> {
    desktop: &'a Desktop,
    app: &'a str,
    /// The seconds before each move. A machine that is slow to read an app slows the person as much.
    pause: Cell<f32>,
}

/// A flow that was just saved.
pub struct Flow<'a> {
    desktop: &'a Desktop,
    pub saved: Value,
    pub text: String,
}

/// Records what a person does in `app`. Each of the `parameters` is `NAME=TEXT`.
#[track_caller]
pub fn show<'a>(
    desktop: &'a Desktop,
    app: &'a str,
    parameters: &[&str],
    job: impl FnOnce(&Person),
) -> Flow<'a> {
    desktop.ok(&["flow", "record", "job", "--watch"]);
    job(&Person {
        desktop,
        app,
        pause: Cell::new(AIM),
    });
    let parameters = parameters.iter().flat_map(|it| ["--set", it]);
    let saved = desktop.json(&Vec::from_iter(
        ["flow", "save"].into_iter().chain(parameters),
    ));
    let text = std::fs::read_to_string(saved["file"].as_str().unwrap()).unwrap();
    Flow {
        desktop,
        saved,
        text,
    }
}

impl<'a> Person<'a> {
    pub fn in_app(&self, app: &'a str) -> Self {
        Self {
            app,
            pause: self.pause.clone(),
            ..*self
        }
    }

    /// Waits until an element shows, and gives its left, top, width and height.
    #[track_caller]
    pub fn sees(&self, selector: &str) -> [i64; 4] {
        wait_for(&format!("{selector} to show"), || {
            let started = Instant::now();
            let found = self
                .desktop
                .deskhand(&["find", selector, "--app", self.app, "--json"]);
            self.pause
                .set((2.0 * started.elapsed().as_secs_f32()).clamp(AIM, 3.0));
            let all = found.json()["matches"]
                .as_array()
                .cloned()
                .unwrap_or_default();
            let shows = |it: &&Value| !it["states"].to_string().contains("hidden");
            let bounds = all.iter().filter(shows).find_map(|it| {
                let side = |name| it["bounds"][name].as_i64();
                Some([side("x")?, side("y")?, side("width")?, side("height")?])
            });
            bounds.ok_or(found)
        })
    }

    #[track_caller]
    pub fn middle(&self, selector: &str) -> (i64, i64) {
        let [x, y, width, height] = self.sees(selector);
        (x + width / 2, y + height / 2)
    }

    #[track_caller]
    pub fn xdotool(&self, script: &str) -> &Self {
        self.desktop.xdotool(&Vec::from_iter(script.split(' ')));
        self
    }

    #[track_caller]
    pub fn points_at(&self, (x, y): (i64, i64)) -> &Self {
        self.xdotool(&format!("mousemove {x} {y} sleep {}", self.pause.get()))
    }

    #[track_caller]
    pub fn clicks_at(&self, point: (i64, i64)) -> &Self {
        self.points_at(point)
            .xdotool(&format!("mousedown 1 sleep {HOLD} mouseup 1"))
    }

    #[track_caller]
    pub fn clicks(&self, selector: &str) -> &Self {
        self.clicks_at(self.middle(selector))
    }

    #[track_caller]
    pub fn clicks_with(&self, key: &str, selector: &str) -> &Self {
        self.xdotool(&format!("keydown {key}"))
            .clicks(selector)
            .xdotool(&format!("keyup {key}"))
    }

    #[track_caller]
    pub fn double_clicks(&self, selector: &str) -> &Self {
        self.points_at(self.middle(selector))
            .xdotool("click --repeat 2 --delay 90 1")
    }

    #[track_caller]
    pub fn right_clicks(&self, selector: &str) -> &Self {
        self.points_at(self.middle(selector))
            .xdotool(&format!("mousedown 3 sleep {HOLD} mouseup 3"))
    }

    #[track_caller]
    pub fn drags(&self, from: (i64, i64), to: (i64, i64)) -> &Self {
        self.points_at(from).xdotool("mousedown 1");
        for part in 1..=8 {
            let (x, y) = (
                from.0 + (to.0 - from.0) * part / 8,
                from.1 + (to.1 - from.1) * part / 8,
            );
            self.xdotool(&format!("mousemove {x} {y} sleep 0.05"));
        }
        self.xdotool(&format!("sleep {} mouseup 1", self.pause.get()))
    }

    /// Clicks each of a menu's titles in turn.
    #[track_caller]
    pub fn chooses(&self, path: &[&str]) -> &Self {
        for title in path {
            self.clicks(&format!("menuitem {title:?}"));
        }
        self
    }

    /// Types at twenty keys a second, which few people reach.
    #[track_caller]
    pub fn types(&self, text: &str) -> &Self {
        // xdotool has a key of its own for a line feed.
        let text = text.replace('\n', "\r");
        self.desktop.xdotool(&[
            "sleep",
            &self.pause.get().to_string(),
            "type",
            "--delay",
            "100",
            "--",
            &text,
        ]);
        self
    }

    #[track_caller]
    pub fn presses(&self, chords: &str) -> &Self {
        self.xdotool(&format!(
            "sleep {} key --delay 100 {chords}",
            self.pause.get()
        ))
    }
}

impl Flow<'_> {
    /// Asserts that the flow has just these operations, and that nothing was left out.
    #[track_caller]
    pub fn is(&self, operations: &str) -> &Self {
        assert_eq!(self.left_out(), "", "{}", self.text);
        self.has_steps(operations)
    }

    #[track_caller]
    pub fn has_steps(&self, operations: &str) -> &Self {
        let steps = self.saved["steps"].as_array().unwrap().iter();
        let names = Vec::from_iter(steps.map(|it| it["operation"]["op"].as_str().unwrap()));
        assert_eq!(names.join(" "), operations, "{}", self.text);
        assert!(!self.text.contains("\nat = "), "{}", self.text);
        println!("{}", self.text);
        self
    }

    pub fn left_out(&self) -> String {
        let notes = self.saved["left_out"].as_array().unwrap().iter();
        Vec::from_iter(notes.filter_map(Value::as_str)).join("\n")
    }

    /// Moves and resizes the window with this title, and replays the flow with these `NAME=TEXT`.
    #[track_caller]
    pub fn replays(&self, title: &str, values: &[&str]) {
        let desktop = self.desktop;
        let id = desktop.wait_for_window(title);
        let geometry = || desktop.xdotool(&["getwindowgeometry", &id]);
        let old = geometry();
        let size = if old.contains("1010x730") {
            ["930", "790"]
        } else {
            ["1010", "730"]
        };
        let unmaximize = ["-ir", &id, "-b", "remove,maximized_vert,maximized_horz"];
        desktop.run("wmctrl", &unmaximize);
        wait_for("the window to move", || {
            desktop.xdotool(&[
                "windowsize",
                &id,
                size[0],
                size[1],
                "windowmove",
                &id,
                "333",
                "121",
            ]);
            Some(geometry())
                .filter(|it| it.contains(&size.join("x")))
                .ok_or_else(geometry)
        });
        desktop.xdotool(&["mousemove", "1590", "990"]);
        let values = values.iter().flat_map(|it| ["--set", it]);
        let run = ["flow", "run", "job", "--timeout", "15"]
            .into_iter()
            .chain(values);
        let output = desktop.deskhand(&Vec::from_iter(run));
        assert_eq!(output.code, Some(0), "{output}\n{}", self.text);
    }
}
