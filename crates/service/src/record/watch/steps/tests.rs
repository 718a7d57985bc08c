//! The reducer on made-up timelines, for what real apps do too seldom to test.

use deskhand_desktop::operation::Caret;
use deskhand_platform::{AppEvent, Button, EventKind, WindowHit};
use deskhand_tree::{App, Point, Rect, Ref, Role, States, Window, WindowId, keys::Modifiers};

use super::*;
use crate::{model::location::Location, record::watch::entry::tests::strokes};

const WINDOW: WindowId = WindowId(1);

/// A window with a column of controls, and a clock.
struct Scene {
    controls: Vec<Node>,
    timeline: Timeline,
    now: Instant,
}

impl Scene {
    fn new(controls: &[(Role, &str)]) -> Self {
        let mut scene = Self {
            controls: Vec::new(),
            timeline: Timeline::default(),
            now: Instant::now(),
        };
        scene.shows(controls).looks().waits(1000);
        scene
    }

    fn shows(&mut self, controls: &[(Role, &str)]) -> &mut Self {
        let control = |(&(role, name), row): (&(Role, &str), i32)| {
            let mut node = Node::new(role, name);
            node.handle = Handle::new(name);
            node.reference = Some(Ref(name.bytes().map(u64::from).sum()));
            node.bounds = Some(Rect::new(0, 20 * row, 100, 20));
            node.states.set(States::PASSWORD, name == "Password");
            node
        };
        self.controls = controls.iter().zip(0..).map(control).collect();
        self
    }

    /// Adds a spreadsheet with the focus, and two rows of it below the controls.
    fn has_sheet(&mut self) -> &mut Self {
        let top = 20 * self.controls.len() as i32;
        let part = |role, name: &str, y, height| Node {
            handle: Handle::new(name),
            bounds: Some(Rect::new(0, y, 100, height)),
            ..Node::new(role, name)
        };
        let cell = |(address, y): (&str, i32)| Node {
            cell: address.into(),
            ..part(Role::Cell, address, y, 20).with_states(States::EDITABLE)
        };
        let grid = part(Role::Table, "Grid", top, 40)
            .with_children([("A1", top), ("A2", top + 20)].map(cell));
        (self.controls).push(part(Role::Document, "Sheet", top, 40).with_children([grid]));
        self.focuses_cell("A1").looks().waits(1000)
    }

    fn focuses_cell(&mut self, address: &str) -> &mut Self {
        (self.control("Sheet"))
            .walk_mut(&mut |it| it.states.set(States::FOCUSED, it.name == address));
        self
    }

    fn fills_cell(&mut self, row: usize, value: &str) -> &mut Self {
        self.control("Sheet").children[0].children[row].set_value(value);
        self
    }

    fn control(&mut self, name: &str) -> &mut Node {
        self.controls.iter_mut().find(|it| it.name == name).unwrap()
    }

    fn holds(&mut self, name: &str, value: &str) -> &mut Self {
        self.control(name).set_value(value);
        self
    }

    fn focuses(&mut self, name: &str) -> &mut Self {
        (self.controls.iter_mut()).for_each(|it| it.states.set(States::FOCUSED, it.name == name));
        self
    }

    fn waits(&mut self, milliseconds: u64) -> &mut Self {
        self.now += Duration::from_millis(milliseconds);
        self
    }

    fn looks(&mut self) -> &mut Self {
        let bounds = Rect::new(0, 0, 100, 400);
        let mut window = Node::new(Role::Window, "Form").with_children(self.controls.clone());
        (window.handle, window.bounds) = (Handle::new("window"), Some(bounds));
        window.reference = Some(Ref(1));
        let windows = vec![Window {
            id: WINDOW,
            bounds,
            active: true,
            ..Window::default()
        }];
        let location = Location::of(App {
            name: "Shop".into(),
            windows,
            ..App::default()
        });
        let mut view = View::of(
            location,
            Node::new(Role::Application, "").with_children([window]),
        );
        view.windows = vec![(Handle::new("window"), WINDOW)];
        let (began, ended) = (self.waits(1).now, self.waits(20).now);
        self.timeline.add_look(Look {
            view: Arc::new(view),
            began,
            ended,
        });
        self
    }

    fn announces_change(&mut self) -> &mut Self {
        let event = AppEvent {
            source: Some(Handle::new("window")),
            kind: EventKind::Children,
        };
        self.timeline
            .add_events(self.now, AppKey::default(), vec![event]);
        self
    }

    fn input(&mut self, kind: InputKind) -> &mut Self {
        let (at, to) = (
            self.waits(5).now,
            WindowHit {
                app: AppKey::default(),
                window: Some(WINDOW),
            },
        );
        self.timeline.add_input(Input {
            at,
            kind,
            to,
            hit: None,
        });
        self
    }

    fn clicks(&mut self, row: i32) -> &mut Self {
        let (point, button) = (
            Point {
                x: 50,
                y: 20 * row + 10,
            },
            Button::Left,
        );
        self.input(InputKind::Press {
            point,
            button,
            held: Modifiers::NONE,
        });
        self.input(InputKind::Release { point, button })
    }

    fn types(&mut self, text: &str) -> &mut Self {
        for key in strokes(text) {
            self.input(InputKind::Key(key));
        }
        self
    }

    /// A line for each step, and then for each thing that was left out.
    fn result(&mut self) -> Vec<String> {
        let (steps, left_out) = Reducer::default().advance(&mut self.timeline, self.now, true);
        let line = |mut step: Step| {
            let target = step.target().map(|it| it.name.clone()).unwrap_or_default();
            let text = match &mut step.shown.operation {
                _ if step.shown.secret => "(secret)".into(),
                Operation::Key(key) => key.chords.join(" "),
                other => other.text_mut().cloned().unwrap_or_default(),
            };
            format!("{} {target} {text}", step.shown.operation.name())
                .trim()
                .to_owned()
        };
        let notes = left_out
            .iter()
            .filter_map(|it| it.what.split([':', ',']).nth(1));
        steps
            .into_iter()
            .map(line)
            .chain(notes.map(|it| format!("-{it}")))
            .collect()
    }
}

const LOG_IN: &[(Role, &str)] = &[
    (Role::TextBox, "User"),
    (Role::TextBox, "Password"),
    (Role::Button, "Enter"),
];

#[test]
fn fields_that_were_filled_between_two_looks_are_told_by_their_contents() {
    let mut scene = Scene::new(&[
        (Role::TextBox, "First"),
        (Role::TextBox, "Last"),
        (Role::CheckBox, "Gift"),
        (Role::TextBox, "Both"),
    ]);
    scene.clicks(0).types("Ada<Tab>Byron<Tab> ");
    scene
        .holds("First", "Ada")
        .holds("Last", "Byron")
        .holds("Both", "Ada Byron");
    scene.control("Gift").states |= States::CHECKED;
    scene.focuses("Gift").waits(300).looks();
    assert_eq!(
        scene.result(),
        ["set First Ada", "set Last Byron", "set Gift true"]
    );
}

#[test]
fn a_field_that_return_empties_keeps_its_last_characters() {
    let mut scene = Scene::new(&[(Role::TextBox, "Task")]);
    scene
        .clicks(0)
        .types("Buy mi")
        .focuses("Task")
        .holds("Task", "Buy m")
        .looks();
    scene
        .types("lk<Return>")
        .holds("Task", "")
        .waits(300)
        .looks();
    assert_eq!(scene.result(), ["set Task Buy milk", "key Task Return"]);
}

#[test]
fn a_password_is_forgotten_as_soon_as_its_field_is_seen_to_have_the_keyboard() {
    let mut scene = Scene::new(LOG_IN);
    scene.clicks(0).types("ada<Tab>Zeb").holds("User", "ada");
    scene
        .holds("Password", "Zeb")
        .focuses("Password")
        .looks()
        .types("ra");
    let kept = scene.timeline.inputs.iter().filter_map(Input::key);
    assert_eq!(String::from_iter(kept.map(|it| it.text.as_str())), "ada");
    assert_eq!(scene.result(), ["set User ada", "set Password (secret)"]);
}

#[test]
fn a_password_that_no_look_has_seen_is_in_no_step() {
    // The app moves the keyboard on by itself, and the form is gone before the next look.
    let mut scene = Scene::new(LOG_IN);
    scene
        .clicks(0)
        .types("adaZebra<Return>")
        .shows(&[])
        .waits(300)
        .looks();
    let result = scene.result().join("\n");
    assert!(
        !result.contains("Zebra") && result.contains("- the value of"),
        "{result}"
    );

    let mut scene = Scene::new(&[(Role::Button, "Unlock")]);
    scene.clicks(0).types("Zebra<Return>").waits(300).looks();
    let result = scene.result().join("\n");
    assert!(
        !result.contains("Zebra") && result.contains("- some typing"),
        "{result}"
    );
}

#[test]
fn keys_that_another_program_has_taken_are_in_no_step() {
    let mut scene = Scene::new(&[(Role::TextBox, "Search")]);
    scene
        .focuses("Search")
        .looks()
        .types("Zeb")
        .waits(400)
        .looks();
    scene.types("ra<Return>").focuses("").waits(300).looks();
    assert!(!scene.result().concat().contains("Zeb"));
}

#[test]
fn typing_goes_where_the_text_shows_it_even_if_the_caret_was_last_seen_elsewhere() {
    let mut scene = Scene::new(&[(Role::TextBox, "Letter")]);
    let letter = scene
        .holds("Letter", "Dear Ada\nBye")
        .focuses("Letter")
        .control("Letter");
    letter.states |= States::MULTILINE;
    letter.selection = Some(Box::default());
    scene.looks().clicks(0).waits(300).looks().types(", hi");
    scene.holds("Letter", "Dear Ada, hi\nBye").looks();
    let (steps, _) = Reducer::default().advance(&mut scene.timeline, scene.now, true);
    let Operation::Select(select) = &steps[0].shown.operation else {
        panic!("no select")
    };
    assert_eq!(select.text.as_deref(), Some("Dear Ada"));
    assert_eq!((select.caret, steps.len()), (Some(Caret::End), 2));
}

#[test]
fn a_card_number_becomes_a_secret() {
    let mut scene = Scene::new(&[(Role::TextBox, "Number")]);
    scene
        .clicks(0)
        .types("4111111111111111<Return>")
        .shows(&[])
        .waits(300)
        .looks();
    assert_eq!(scene.result()[0], "set Number (secret)");
}

#[test]
fn a_click_just_after_a_change_is_never_put_down_to_what_was_there_before() {
    let mut scene = Scene::new(&[(Role::Button, "Keep")]);
    scene
        .shows(&[(Role::Button, "Delete")])
        .announces_change()
        .clicks(0);
    scene.shows(&[]).waits(300).looks();
    assert_eq!(scene.result(), ["- a click whose target could not be told"]);

    // Without that change, it is the click that has taken the button away.
    let mut scene = Scene::new(&[(Role::Button, "Keep")]);
    scene
        .clicks(0)
        .shows(&[(Role::Button, "Undo")])
        .focuses("Undo")
        .announces_change()
        .waits(300)
        .looks();
    assert_eq!(scene.result(), ["click Keep"]);
}

#[test]
fn a_click_just_after_scrolling_goes_by_the_focus() {
    let mut scene = Scene::new(&[(Role::Button, "One"), (Role::Button, "Two")]);
    scene
        .input(InputKind::Wheel)
        .shows(&[(Role::Button, "Two")])
        .clicks(0)
        .focuses("Two")
        .looks();
    assert_eq!(scene.result(), ["click Two"]);
}

#[test]
fn a_box_that_is_ticked_and_cleared_is_one_step_and_a_click_into_a_field_is_none() {
    let mut scene = Scene::new(&[(Role::CheckBox, "Gift"), (Role::TextBox, "Note")]);
    scene
        .clicks(0)
        .clicks(0)
        .waits(300)
        .looks()
        .clicks(1)
        .focuses("Note")
        .waits(300)
        .looks();
    assert_eq!(scene.result(), ["set Gift false"]);
}

#[test]
fn a_suggestion_that_lies_over_a_box_completes_its_field() {
    let mut scene = Scene::new(&[(Role::TextBox, "Language"), (Role::CheckBox, "Urgent")]);
    scene
        .clicks(0)
        .focuses("Language")
        .waits(300)
        .looks()
        .types("jav")
        .holds("Language", "jav");
    let suggestion = Node {
        handle: Handle::new("suggestion"),
        bounds: scene.control("Urgent").bounds,
        ..Node::new(Role::ListItem, "JavaScript")
    };
    scene.controls.push(suggestion);
    scene.waits(300).looks().clicks(1).controls.pop();
    scene.holds("Language", "JavaScript").waits(300).looks();
    assert_eq!(scene.result(), ["set Language JavaScript"]);
}

#[test]
fn entries_after_a_jump_are_typed_at_the_cursor_whether_or_not_that_was_seen() {
    for (cursor, is_slow) in [("A1", true), ("A1", false), ("", false)] {
        let mut scene = Scene::new(&[]);
        scene.has_sheet().focuses_cell(cursor).looks();
        for keys in ["<ctrl+End>", "<Down>", "Adx<Backspace>a", "<Tab>", "Rome"] {
            scene.types(keys);
            if is_slow {
                scene.focuses_cell("A2").waits(300).looks();
            }
        }
        scene.types("<Return>").fills_cell(1, "Ada").looks();
        assert_eq!(
            scene.result().join(",").replace("  ", " "),
            "key ctrl+End,key Down,type Ada,key Delete,key Tab,type Rome,key Delete,key Return"
        );
    }
}

#[test]
fn a_jump_starts_from_the_clicked_cell_and_a_click_brings_addresses_back() {
    let mut scene = Scene::new(&[]);
    scene.has_sheet().clicks(1).types("<ctrl+Down>");
    scene.waits(600).looks().clicks(0).types("Ada<Return>");
    scene.fills_cell(0, "Ada").looks();
    assert_eq!(
        scene.result(),
        ["select A2", "key  ctrl+Down", "set A1 Ada"]
    );
}

#[test]
fn typing_within_a_cells_text_after_a_jump_deletes_nothing() {
    let mut scene = Scene::new(&[]);
    scene.has_sheet().types("<ctrl+End><F2><Home>");
    scene.waits(300).looks().types("Dr<Return>");
    scene.fills_cell(0, "DrAda").looks();
    assert_eq!(
        scene.result().join(",").replace("  ", " "),
        "key ctrl+End,key F2,key Home,type A1 Dr,key Return"
    );
}

#[test]
fn an_entry_in_a_cell_that_is_not_known_is_left_out() {
    let mut scene = Scene::new(&[]);
    scene.has_sheet().types("<PageDown>Ada<Tab>");
    scene.focuses_cell("").waits(300).looks();
    assert_eq!(scene.result(), ["- some typing"]);
}

#[test]
fn a_tab_between_two_texts_that_have_no_field_is_kept() {
    let mut scene = Scene::new(&[(Role::Table, "Grid")]);
    scene.focuses("Grid").looks().types("Ada<Tab>");
    scene.holds("Grid", "1").waits(300).looks().types("Rome");
    scene.holds("Grid", "2").waits(300).looks();
    assert_eq!(
        scene.result(),
        ["type Grid Ada", "key  Tab", "type Grid Rome"]
    );
}

#[test]
fn a_toolbars_field_keeps_the_selection_before_it_and_the_return_after_it() {
    let mut scene = Scene::new(&[(Role::TextBox, "Size")]);
    let bar = Node::new(Role::Toolbar, "Bar").with_children(scene.controls.clone());
    scene.controls = vec![bar];
    scene.has_sheet().clicks(2).focuses_cell("A2");
    scene.waits(300).looks().clicks(0);
    scene.control("Bar").children[0].states |= States::FOCUSED;
    scene.waits(300).looks().types("<mod+a>20");
    scene.control("Bar").children[0].set_value("20");
    scene.waits(300).looks().types("<Return>");
    assert_eq!(
        scene.result(),
        ["select A2", "set Size 20", "key Size Return"]
    );
}

#[test]
fn a_click_on_what_has_no_parts_is_a_step_or_a_note() {
    for (role, expected) in [
        (Role::Group, Some("click Days")),
        (Role::Generic, Some("- a click on generic \"Days\"")),
        (Role::Table, Some("- a click on table \"Days\"")),
        (Role::Text, None),
    ] {
        let mut scene = Scene::new(&[(role, "Days")]);
        scene.clicks(0).waits(300).looks();
        assert_eq!(scene.result(), Vec::from_iter(expected));
    }
}

#[test]
fn keys_after_a_click_that_was_left_out_are_left_out_until_a_place_is_named() {
    let mut scene = Scene::new(&[(Role::Table, "Grid"), (Role::TextBox, "Note")]);
    scene.clicks(0).clicks(0).focuses("Grid").waits(300).looks();
    scene.types("Ada<Return>").holds("Grid", "1");
    scene.waits(300).looks().clicks(1).focuses("Note");
    scene.waits(300).looks().types("Hi<Return>");
    scene.holds("Note", "Hi").looks();
    let result = scene.result();
    assert_eq!(result[..2], ["set Note Hi", "key Note Return"]);
    assert_eq!(result[3..], ["- some typing", "- the key Return"]);
}

#[test]
fn a_cells_editor_is_not_set_after_a_click_that_was_left_out() {
    let mut scene = Scene::new(&[(Role::Table, "Grid")]);
    scene.clicks(0).waits(300).looks().types("Ada");
    scene.shows(&[(Role::Table, "Grid"), (Role::TextBox, "Editor")]);
    scene.focuses("Editor").holds("Editor", "Ada").looks();
    assert_eq!(
        scene.result(),
        ["- a click on table \"Grid\"", "- some typing"]
    );
}

#[test]
fn a_double_click_on_a_tab_is_one_step() {
    let mut scene = Scene::new(&[(Role::Tab, "Sheet1")]);
    scene.clicks(0).waits(90).clicks(0).waits(300).looks();
    let (steps, _) = Reducer::default().advance(&mut scene.timeline, scene.now, true);
    assert!(matches!(&steps[0].shown.operation, Operation::Click(it) if it.double));
    assert_eq!(steps.len(), 1);
}

#[test]
fn long_typing_keeps_few_looks() {
    let mut scene = Scene::new(&[(Role::TextBox, "Note")]);
    scene.clicks(0).focuses("Note");
    for count in 1..=500 {
        scene.types("a").holds("Note", &"a".repeat(count)).looks();
    }
    assert!(scene.timeline.looks(AppKey::default()).count() < 20);
    assert_eq!(scene.result(), [format!("set Note {}", "a".repeat(500))]);
}
