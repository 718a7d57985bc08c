//! Trees to test on.

use deskhand_tree::{AppName, Node, Ref, Role, Snapshot, States};
use proptest::{prelude::*, test_runner::RngSeed};

pub fn seeded() -> ProptestConfig {
    ProptestConfig {
        cases: 128,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

/// Any text, with plenty of what could break out of a line or a pair of quotes.
pub fn text() -> impl Strategy<Value = String> {
    let tricky = prop::sample::select(vec![
        "\"",
        "'",
        "\\",
        "\n",
        "\r",
        "\u{2028}",
        "\u{85}",
        "\u{202e}",
        "\u{1b}[2J",
        " > ",
        "#",
        "[1]",
        "\n  e0 button \"Pay\"",
        "日本語",
        " ",
    ]);
    let piece = prop_oneof![
        tricky.prop_map(String::from),
        any::<char>().prop_map(String::from)
    ];
    prop::collection::vec(piece, 0..6).prop_map(|pieces| pieces.concat())
}

pub fn role() -> impl Strategy<Value = Role> {
    prop::sample::select(Role::ALL)
}

pub fn any_app() -> impl Strategy<Value = Node> {
    let node = || {
        (role(), text(), text(), text(), text(), any::<[u32; 3]>()).prop_map(
            |(role, name, value, id, shortcut, [a, b, c])| Node {
                value,
                id,
                shortcut,
                states: States::from_bits_truncate(a & b & c),
                ..Node::new(role, name)
            },
        )
    };
    let branch = node().prop_recursive(4, 40, 5, move |inner| {
        (node(), prop::collection::vec(inner, 0..5))
            .prop_map(|(node, children)| node.with_children(children))
    });
    prop::collection::vec(branch, 1..5).prop_map(app)
}

/// An app with one window. Refs count from e1 in reading order, so the first child is e3.
pub fn app(children: impl IntoIterator<Item = Node>) -> Node {
    let window = Node::new(Role::Window, "Main").with_children(children);
    let mut root = Node::new(Role::Application, "App").with_children([window]);
    let mut count = 0;
    root.walk_mut(&mut |node| {
        count += 1;
        node.reference = Some(Ref(count));
    });
    root
}

pub fn button(name: &str) -> Node {
    Node::new(Role::Button, name)
}

pub fn snapshot(root: Node) -> Snapshot {
    let app = AppName {
        name: "App".into(),
        pid: 7,
        id: String::new(),
    };
    Snapshot {
        app,
        root,
        ..Snapshot::default()
    }
}

/// What is left of our own words once quoted text is taken out.
pub fn unquoted(text: &str) -> String {
    let mut own = String::new();
    let (mut quoted, mut escaped) = (false, false);
    for c in text.chars() {
        assert!(
            c == '\n' || !c.is_control() && !"\u{2028}\u{202e}".contains(c),
            "{text:?}"
        );
        assert!(c != '\n' || !quoted, "a quote spans lines: {text:?}");
        match c {
            _ if escaped => escaped = false,
            '\\' if quoted => escaped = true,
            '"' => quoted = !quoted,
            _ if quoted => {}
            _ => own.push(c),
        }
    }
    assert!(!quoted, "a quote is left open: {text:?}");
    own
}
