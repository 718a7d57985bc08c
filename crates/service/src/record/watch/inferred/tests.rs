//! Plays what toolkits show and announce, and checks the steps and notes that come of it.

use std::time::Duration;

use deskhand_desktop::Operation;
use deskhand_platform::{AppEvent, EventKind};
use deskhand_tree::{App, Handle, Node, Role, States};
use tokio::time::Instant;

use super::inference::{Finding, Inference};
use crate::model::{location::Location, view::View};

/// An element whose handle is its name.
fn node(role: Role, name: &str) -> Node {
    Node {
        handle: Handle::new(name),
        ..Node::new(role, name)
    }
}

struct Scene {
    root: Node,
    events: Vec<AppEvent>,
    now: Instant,
    inference: Inference,
}

impl Scene {
    fn new() -> Self {
        let field = |name| node(Role::TextBox, name).with_states(States::EDITABLE);
        let row = |name| node(Role::ListItem, name);
        let window = node(Role::Window, "Orders")
            .with_states(States::ACTIVE)
            .with_children([
                node(Role::MenuBar, "bar").with_children([node(Role::MenuItem, "File")]),
                field("Name").with_states(States::FOCUSED),
                field("City"),
                field("PIN").with_states(States::PASSWORD),
                node(Role::CheckBox, "Gift"),
                node(Role::ComboBox, "Colour"),
                node(Role::List, "People").with_children(["Ada", "Grace", "Edsger"].map(row)),
                node(Role::Button, "Send"),
                node(Role::Text, "Ready"),
            ]);
        let mut scene = Self {
            root: node(Role::Application, "Shop").with_children([window]),
            events: Vec::new(),
            now: Instant::now(),
            inference: Inference::default(),
        };
        scene.look();
        scene
    }

    /// Changes an element without an event.
    fn get(&mut self, name: &str) -> &mut Node {
        let path = self.root.path_to(&|it| it.handle.as_str() == name).unwrap();
        self.root.at_mut(&path).unwrap()
    }

    fn send(&mut self, name: &str, kind: EventKind) -> &mut Self {
        let source = Some(Handle::new(name));
        self.events.push(AppEvent { source, kind });
        self
    }

    fn focus(&mut self, name: &str) -> &mut Self {
        (self.root).walk_mut(&mut |it| it.states.set(States::FOCUSED, it.handle.as_str() == name));
        self.send(name, EventKind::Focus)
    }

    fn text(&mut self, name: &str, text: &str) -> &mut Self {
        let field = self.get(name);
        field.set_value(text);
        field
            .length
            .take_if(|_| field.states.contains(States::PASSWORD));
        self.send(name, EventKind::Text)
    }

    fn flip(&mut self, name: &str, state: States) -> &mut Self {
        self.get(name).states.toggle(state);
        self.send(name, EventKind::State)
    }

    fn status(&mut self, text: &str) -> &mut Self {
        self.get("Ready").name = text.into();
        self
    }

    fn open_menu(&mut self) -> &mut Self {
        self.get("File").children = ["Save", "Print…"].map(|it| node(Role::MenuItem, it)).into();
        self.send("File", EventKind::Focus).look()
    }

    fn close_menu(&mut self) -> &mut Self {
        self.get("File").children.clear();
        self
    }

    fn open_dialog(&mut self) -> &mut Self {
        let dialog = node(Role::Dialog, "Print").with_children([node(Role::Button, "OK")]);
        self.root.children.push(dialog);
        self.focus("OK")
    }

    /// Lets more time pass than an app takes to react.
    fn pause(&mut self) -> &mut Self {
        self.now += Duration::from_secs(1);
        self
    }

    fn look(&mut self) -> &mut Self {
        self.now += Duration::from_millis(100);
        let app = App {
            name: "Shop".into(),
            ..App::default()
        };
        let view = View::of(Location::of(app), self.root.clone());
        (self.inference).look(view, self.now, std::mem::take(&mut self.events));
        self
    }

    /// Ends the recording. A note starts with `?`.
    fn findings(&mut self) -> Vec<String> {
        self.inference.leave(self.now);
        let line = |finding| match finding {
            Finding::Unseen(what) => format!("? {what}"),
            Finding::Step(step) => {
                let names = Vec::from_iter(step.targets.iter().map(|it| &*it.node().name));
                let names = names.join(", ");
                match step.operation {
                    Operation::Set(_) if step.secret => format!("set {names} secretly"),
                    Operation::Set(set) => format!("set {names} {}", set.value.unwrap()),
                    Operation::Menu(menu) => format!("menu {}", menu.path.unwrap()),
                    other => format!("{} {names}", other.name()),
                }
            }
        };
        self.inference
            .take_findings()
            .into_iter()
            .map(line)
            .collect()
    }
}

#[test]
fn a_fields_edits_are_one_step_even_where_a_look_spans_several_fields() {
    let mut scene = Scene::new();
    scene.text("Name", "Ad").look().text("Name", "Adx").look();
    scene
        .pause()
        .text("Name", "Ada")
        .focus("City")
        .text("City", "Rome");
    scene.focus("PIN").text("PIN", "1").look();
    scene.text("PIN", "12").look();
    assert_eq!(
        scene.findings(),
        ["set Name Ada", "set City Rome", "set PIN secretly"]
    );
}

#[test]
fn what_the_app_puts_into_its_controls_is_no_step() {
    let mut scene = Scene::new();
    scene
        .text("City", "Rome")
        .flip("Gift", States::CHECKED)
        .look();
    scene.text("Name", "Ada").look().pause();
    // A shortcut loads the next record, into the field with the keyboard too.
    scene.text("Name", "Grace").text("City", "York").look();
    assert_eq!(
        scene.findings(),
        [
            r#"? what you did in Shop when textbox "City" changed, checkbox "Gift" changed"#,
            "set Name Ada",
            r#"? what you did in Shop when textbox "Name" changed, textbox "City" changed"#,
        ]
    );
}

#[test]
fn a_field_that_is_emptied_by_sending_keeps_its_text_and_a_missed_end_is_told() {
    let mut scene = Scene::new();
    scene.text("Name", "Ada").look().text("Name", "").look();
    scene.pause().text("Name", "Gra").look();
    scene.text("Name", "Grace").text("Name", "").look();
    let sent = r#"? what you did in Shop when textbox "Name" changed"#;
    let end = r#"? perhaps the end of what you typed into textbox "Name""#;
    assert_eq!(
        scene.findings(),
        ["set Name Ada", sent, "set Name Gra", end, sent]
    );
}

#[test]
fn boxes_drop_downs_and_rows_count_as_they_were_left() {
    let mut scene = Scene::new();
    for _ in 0..3 {
        scene.focus("Gift").flip("Gift", States::CHECKED).look();
    }
    let list = node(Role::ListBox, "list").with_children([node(Role::Option, "Green")]);
    scene.get("Colour").children = vec![list];
    scene.pause().focus("nothing").look();
    scene.get("Colour").children.clear();
    scene.look().text("Colour", "Green").look();
    scene.focus("Ada").flip("Ada", States::SELECTED).look();
    scene
        .flip("Ada", States::SELECTED)
        .flip("Grace", States::SELECTED);
    scene.focus("Grace").look().pause();
    // The Delete key removes the row, and the app selects the next.
    scene.get("People").children.remove(1);
    scene
        .focus("Edsger")
        .flip("Edsger", States::SELECTED)
        .look();
    let findings = scene.findings();
    assert_eq!(
        findings[..3],
        ["set Gift true", "set Colour Green", "select Grace"]
    );
    assert!(
        findings.len() == 4 && findings[3].contains(r#""Grace" went"#),
        "{findings:?}"
    );
}

#[test]
fn a_menu_item_is_a_step_only_if_the_app_reacts() {
    let mut scene = Scene::new();
    let highlight = |scene: &mut Scene, item| {
        scene
            .pause()
            .open_menu()
            .send(item, EventKind::Focus)
            .look();
    };
    highlight(&mut scene, "Print…");
    // The last highlight can arrive after the look that shows the menu closed.
    scene.close_menu().status("Saved").look();
    scene.send("Save", EventKind::Focus).look();

    highlight(&mut scene, "Save");
    scene.close_menu().look().pause().status("Sent").look();

    // The pointer has left the menu.
    highlight(&mut scene, "Save");
    scene
        .send("Save", EventKind::State)
        .look()
        .close_menu()
        .look();

    // The click that closes the menu lands on a box.
    highlight(&mut scene, "Save");
    scene
        .close_menu()
        .focus("Gift")
        .flip("Gift", States::CHECKED)
        .look();

    highlight(&mut scene, "Print…");
    scene.close_menu().look().pause().open_dialog().look();
    let doubt = r#"? the menu item "File > Save", if you chose it"#;
    let sent = r#"? what you did in Shop when text "Sent" changed"#;
    assert_eq!(
        scene.findings(),
        [
            "menu File > Save",
            doubt,
            sent,
            doubt,
            "set Gift true",
            "menu File > Print…"
        ]
    );
}

#[test]
fn a_press_is_a_step_only_if_the_button_was_seen_down_and_the_app_reacts() {
    let mut scene = Scene::new();
    scene.focus("Send").look().status("Sent").look();
    scene.pause().focus("Name").text("Name", "A").look();
    for status in ["Sent again", "Sent again"] {
        scene.get("Send").states |= States::PRESSED;
        scene.pause().focus("Send").look();
        scene.get("Send").states -= States::PRESSED;
        scene
            .status(status)
            .look()
            .pause()
            .look()
            .focus("Name")
            .look();
    }
    assert_eq!(
        scene.findings(),
        [
            r#"? what you did in Shop when text "Sent" changed: perhaps a press of button "Send""#,
            "set Name A",
            "click Send",
            r#"? a press of button "Send" in Shop, if you made one"#,
        ]
    );
}

#[test]
fn clocks_and_a_tab_over_a_button_leave_no_note() {
    let mut scene = Scene::new();
    scene.get("Orders").children.push(node(Role::Text, "12:00"));
    scene.inference.forget();
    scene.look().focus("Send").look().focus("Name").look();
    scene.get("12:00").name = "12:01".into();
    scene.look();
    *scene.get("12:00") = node(Role::Text, "12:02");
    assert_eq!(scene.look().findings(), [""; 0]);
}

#[test]
fn text_that_cannot_be_entered_again_is_left_out() {
    let mut scene = Scene::new();
    scene.text("Name", &"long ".repeat(1000)).look();
    scene.focus("City").text("City", "card ••••").look();
    assert_eq!(
        scene.findings(),
        [
            r#"? your edit of textbox "Name", whose text is too long"#,
            r#"? your edit of textbox "City", whose text may hold a secret"#,
        ]
    );
}
