//! What outlines and diffs fold, and that each fold says how to open it.

use deskhand_tree::{
    CellAddress, Node, Rect, Ref, Role, Snapshot, States,
    diff::{diff, summary},
    outline::{Detail, Folding, Options, Sent, fold_changes, folded},
};

fn many(role: Role, name: &str, count: usize) -> impl Iterator<Item = Node> {
    (1..=count).map(move |number| Node::new(role, format!("{name} {number}")))
}

fn sheet(rows: u32, text: impl Fn(u32) -> String) -> Node {
    let cells = (0..rows * 3).map(|at| Node {
        cell: CellAddress {
            row: at / 3,
            column: at % 3,
        }
        .to_string(),
        value: text(at),
        ..Node::new(Role::Cell, "").with_states(States::EDITABLE)
    });
    Node::new(Role::Table, "Sheet").with_children(cells)
}

/// An app with one window, and refs in reading order.
fn app(parts: impl IntoIterator<Item = Node>) -> Node {
    let window = Node::new(Role::Window, "Main").with_children(parts);
    let mut root = Node::new(Role::Application, "App").with_children([window]);
    number(&mut root);
    root
}

/// Gives refs to the elements that have none.
fn number(root: &mut Node) {
    let mut last = root
        .walk()
        .filter_map(|it| it.reference)
        .max()
        .map_or(0, |it| it.0);
    root.walk_mut(&mut |node| {
        last += u64::from(node.reference.is_none());
        node.reference.get_or_insert(Ref(last));
    });
}

fn write(root: &Node, detail: Detail, sent: &mut Sent) -> String {
    let snapshot = Snapshot {
        app: Default::default(),
        root: root.clone(),
        omitted: Vec::new(),
        notes: Vec::new(),
    };
    let options = Options {
        max_bytes: 15_000,
        offset: 0,
        all: false,
    };
    folded(
        &snapshot,
        options,
        Folding {
            detail,
            sent,
            is_aside: false,
        },
    )
}

fn write_once(root: &Node, detail: Detail) -> String {
    write(root, detail, &mut Sent::default())
}

fn toolbar() -> Node {
    let bold = Node::new(Role::Button, "Bold").with_states(States::PRESSED);
    Node::new(Role::Toolbar, "Tools").with_children(many(Role::Button, "Tool", 50).chain([bold]))
}

#[test]
fn a_small_window_is_the_same_in_brief() {
    let root = app(many(Role::Button, "Choice", 8));
    assert_eq!(
        write_once(&root, Detail::Brief),
        write_once(&root, Detail::Full)
    );
}

#[test]
fn beside_a_menu_bar_a_toolbar_keeps_only_what_is_pressed() {
    let menus = Node::new(Role::MenuBar, "").with_children(many(Role::MenuItem, "Menu", 2));
    let root = app([menus, toolbar()]);
    let brief = write_once(&root, Detail::Brief);
    assert!(brief.contains("e6 toolbar \"Tools\" (50 folded)\n    e57 button \"Bold\" pressed\n"));
    assert!(
        brief.contains("see --under") && !brief.contains("Tool 7"),
        "{brief}"
    );
    let toolbar = &root.children[0].children[1];
    assert!(write_once(toolbar, Detail::Brief).contains("e13 \"Tool 7\""));
    assert!(write_once(&root, Detail::Usual).contains("e13 button \"Tool 7\"\n"));
}

#[test]
fn a_toolbar_is_sent_again_only_once_it_has_changed() {
    let (mut root, sent) = (app([toolbar()]), &mut Sent::default());
    assert!(write(&root, Detail::Brief, sent).contains("Tool 7"));
    let again = write(&root, Detail::Brief, sent);
    assert!(
        again.ends_with("e3 toolbar \"Tools\" (as before: see --under e3)\n"),
        "{again}"
    );
    root.at_mut(&[0, 0, 6]).unwrap().states |= States::DISABLED;
    assert!(write(&root, Detail::Brief, sent).contains("\"Tool 7\" disabled"));
}

#[test]
fn a_palette_is_folded_and_a_list_of_records_is_not() {
    let list = |width| {
        let bounds = Some(Rect::new(0, 0, width, 16));
        let mut items =
            Vec::from_iter(many(Role::ListItem, "Entry", 120).map(|it| Node { bounds, ..it }));
        items[70].states |= States::SELECTED;
        Node::new(Role::List, "All").with_children(items)
    };
    assert!(write_once(&app([list(300)]), Detail::Usual).contains("Entry 120"));
    let (before, after) = (app([]), app([list(16)]));
    let (mut changes, sent) = (diff(&before, &after), &mut Sent::default());
    let detail = Detail::Usual;
    fold_changes(
        &mut changes,
        &after,
        Folding {
            detail,
            sent,
            is_aside: false,
        },
    );
    for text in [&changes[0].text, &write_once(&after, detail)] {
        assert!(text.contains("(114 more items: see --under e3)"), "{text}");
        assert!(text.contains("\"Entry 71\" selected") && !text.contains("Entry 120"));
    }
    assert!(write_once(&after.children[0].children[0], detail).contains("Entry 120"));
}

#[test]
fn a_large_sheet_shows_its_first_rows_and_counts_the_rest() {
    let brief = write_once(&app([sheet(60, |at| format!("Item {at}"))]), Detail::Brief);
    assert!(
        brief.contains("\n    A2 \"Item 3\", \"Item 4\", \"Item 5\"\n"),
        "{brief}"
    );
    let rest = 60 - brief.matches("\n    A").count();
    assert!(
        brief.contains(&format!("({rest} more rows: read e3)")),
        "{brief}"
    );
}

#[test]
fn a_change_to_many_cells_is_one_line_with_a_sample() {
    let before = app([sheet(40, |at| at.to_string())]);
    let told = summary(&diff(
        &before,
        &app([sheet(40, |at| (at / 3 * 2 + at).to_string())]),
    ));
    assert_eq!(
        told.lines,
        [
            r#"~ 117 cells: A2 "3" -> "5", B2 "4" -> "6", C2 "5" -> "7", A3 "6" -> "10", … (read cell "A2:C40")"#
        ]
    );
    assert!(!told.is_whole);
    let mut selected = before.clone();
    selected.walk_mut(&mut |it| it.states.set(States::SELECTED, it.cell.starts_with('B')));
    assert_eq!(
        summary(&diff(&before, &selected)).lines,
        ["~ 40 cells in B1:B40 +selected"]
    );
}

#[test]
fn a_list_that_is_drawn_anew_is_one_line_unless_an_entry_differs() {
    let before = app([Node::new(Role::List, "All").with_children(many(Role::ListItem, "A", 20))]);
    let redrawn = |name| {
        let mut after = before.clone();
        // The old entries stay until the new ones have their refs.
        after
            .at_mut(&[0, 0])
            .unwrap()
            .children
            .extend(many(Role::ListItem, name, 20));
        number(&mut after);
        after.at_mut(&[0, 0]).unwrap().children.drain(..20);
        summary(&diff(&before, &after)).lines
    };
    assert_eq!(
        redrawn("A"),
        [r#"~ 20 items rebuilt alike, from e24 listitem "A 1" to e43 listitem "A 20""#]
    );
    let lines = redrawn("B");
    assert!(
        lines.len() == 2 && lines[1].ends_with("e43 \"B 20\""),
        "{lines:?}"
    );
}

#[test]
fn a_part_that_comes_back_as_it_was_is_only_named() {
    let form = Node::new(Role::Form, "Order").with_children(many(Role::TextBox, "Field", 60));
    let (root, sent) = (app([form]), &mut Sent::default());
    assert!(write(&root, Detail::Brief, sent).contains("Field 60"));
    assert!(write(&root, Detail::Brief, sent).contains("Field 60"));
    let mut changes = diff(&app([]), &root);
    let (detail, is_aside) = (Detail::Brief, false);
    fold_changes(
        &mut changes,
        &root,
        Folding {
            detail,
            sent,
            is_aside,
        },
    );
    assert_eq!(
        changes[0].text,
        "+ e3 form \"Order\" (as before: see --under e3)"
    );
}
