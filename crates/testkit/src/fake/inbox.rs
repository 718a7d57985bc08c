//! The scripted twin of the GTK app that [`Inbox`](crate::Inbox) drives.

use deskhand_tree::{Node, Role, States};

use super::{AppState, FakeApp, FakeDesktop};

impl FakeDesktop {
    /// Starts a mail window. Each button shows its name in the status line. `Fetch` also hangs the
    /// app, and `Leave` opens a modal dialog.
    pub fn inbox(&self) -> FakeApp {
        let button = |name| Node::new(Role::Button, name);
        let field = |name| Node::new(Role::TextBox, name).with_states(States::EDITABLE);
        let item = |name, shortcut: &str| Node {
            shortcut: shortcut.into(),
            ..Node::new(Role::MenuItem, name).with_states(States::HIDDEN)
        };
        let row = |buttons: Vec<Node>| Node::new(Role::Generic, "").with_children(buttons);
        let menu = Node::new(Role::MenuItem, "Message")
            .with_children([item("Flag", "ctrl+g"), item("Discard", "ctrl+d")]);
        let window = Node::new(Role::Window, "Inbox").with_children([
            Node::new(Role::MenuBar, "").with_children([menu]),
            Node::new(Role::Text, "Three messages"),
            field("Subject").with_states(States::FOCUSED),
            field("PIN").with_states(States::PASSWORD),
            row(vec![button("Open Ada"), button("Open Grace")]),
            row(vec![
                button("Reply"),
                button("Reply"),
                button("Archive").with_states(States::DISABLED),
            ]),
            row(vec![
                button("Star"),
                button("Fetch"),
                button("Leave"),
                button("Delete").with_states(States::DEFAULT),
            ]),
            Node {
                value: "Ready".into(),
                ..Node::new(Role::Status, "Status")
            },
        ]);
        let inbox = self.start("inbox", window);
        let mut app = inbox.state();
        for name in [
            "Flag",
            "Discard",
            "Open Ada",
            "Open Grace",
            "Reply",
            "Archive",
            "Star",
            "Fetch",
            "Leave",
            "Delete",
        ] {
            app.on_press(name, move |app| {
                app.set_value("Status", &format!("Last: {name}"));
                app.is_hung = name == "Fetch";
                if name == "Leave" {
                    confirm(app);
                }
            });
        }
        drop(app);
        inbox
    }
}

fn confirm(app: &mut AppState) {
    let dialog = Node::new(Role::Dialog, "Confirm").with_states(States::MODAL);
    app.open_window(dialog.with_children([
        Node::new(Role::Text, "Delete this draft?"),
        Node::new(Role::Button, "No"),
        Node::new(Role::Button, "Yes").with_states(States::DEFAULT),
    ]));
    for answer in ["No", "Yes"] {
        app.on_press(answer, |app| app.remove("Confirm"));
    }
}
