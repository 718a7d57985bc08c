//! What a read costs, in messages to the app.

use deskhand_tree::CellAddress;

use crate::{
    fake::{widget::*, *},
    *,
};

#[test]
fn a_walk_costs_at_most_six_messages_for_five_elements() {
    let shapes = [
        ("AppKit", Mac::appkit as fn(&Mac) -> u32),
        ("Catalyst", Mac::catalyst),
        ("Electron", Mac::electron),
    ];
    for (shape, start) in shapes {
        let mac = Mac::new();
        let pid = start(&mac);
        // Waiting for a web engine to start is paid once, and is no part of a walk.
        if shape == "Electron" {
            mac.see(pid).unwrap();
        }
        for budget in [SHOWING, EVERYTHING] {
            let (tree, messages) = mac.counting(|| mac.read(&whole(pid), budget).unwrap());
            let elements = tree.root.walk().count();
            println!(
                "{shape}, hidden {}: {messages} messages for {elements} elements",
                budget.hidden
            );
            assert!(elements >= 30 && messages * 5 <= elements * 6);
        }
    }
}

#[test]
fn a_table_costs_what_its_visible_rows_cost() {
    let costs = [30, 20_000].map(|rows| {
        let mac = Mac::new();
        let pid = mac.start([scroll_area(
            400,
            table("Mail", (0..rows).map(|n| row(&format!("mail {n}")))),
        )]);
        let (tree, messages) = mac.counting(|| mac.see(pid).unwrap());
        let table = named(&tree, "Mail");
        assert_eq!((table.children.len(), table.more), (20, rows - 20));
        assert_eq!(mac.state().rows_built, 0);
        println!(
            "{rows} rows: {messages} messages for {} elements",
            tree.root.walk().count()
        );

        let first = CellAddress {
            row: rows as u32 - 3,
            column: 0,
        };
        let last = Scope::Cells {
            table: table.handle.clone(),
            first,
            rows: 2,
            columns: 5,
        };
        let (page, paging) = mac.counting(|| mac.read(&last, EVERYTHING).unwrap().root);
        let texts: Vec<_> = page
            .children
            .iter()
            .map(|cell| cell.value.clone())
            .collect();
        assert_eq!(texts, [3, 2].map(|back| format!("mail {}", rows - back)));
        assert_eq!((page.more, mac.state().rows_built), (1, 2));
        (messages, paging)
    });
    assert_eq!(costs[0], costs[1]);
}

/// Web engines do not say which rows show.
#[test]
fn a_long_list_on_a_page_is_searched_and_not_read() {
    let mac = Mac::new();
    let list =
        Widget::new("AXList").holding((0..5000).map(|n| group([label(&format!("item {n}"))])));
    let pid = mac.start([scroll_area(400, Widget::new("AXWebArea").holding([list]))]);
    let (tree, messages) = mac.counting(|| mac.see(pid).unwrap());
    assert!(has(&tree, "item 19") && !has(&tree, "item 20"));
    assert!(messages < 80, "{messages}");
}
