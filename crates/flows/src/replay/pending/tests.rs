use deskhand_tree::Ref;

use super::*;
use crate::Flow;

const GRACE: Duration = Duration::from_secs(1);

fn node(number: u64, role: Role, name: &str) -> Node {
    Node {
        reference: Some(Ref(number)),
        ..Node::new(role, name)
    }
}

/// A form whose field holds `value`, with these elements after its button.
fn form(value: &str, more: &[(u64, Role, &str)]) -> Node {
    let field = Node {
        value: value.into(),
        ..node(2, Role::TextBox, "Name")
    };
    let more = more.iter().map(|&(at, role, name)| node(at, role, name));
    let window = node(1, Role::Window, "Contacts")
        .with_children([field, node(3, Role::Button, "Add")])
        .with_children(more);
    Node::new(Role::Application, "Notes").with_children([window])
}

/// What is unmet after the last of these trees. The first is from before the click, the second is
/// what its reply tells of, and each later one is a look. Element 9 is a clock.
fn unmet(checks: &str, trees: &[&Node]) -> Option<String> {
    unmet_after(false, checks, trees)
}

fn unmet_after(wrote_file: bool, checks: &str, trees: &[&Node]) -> Option<String> {
    let flow = format!("version = 1\n[[step]]\nop = 'click'\ntarget = 'button'\n{checks}");
    let flow = Flow::parse(&flow).unwrap();
    let step = flow.steps[0].step().unwrap();
    let reply = serde_json::json!({
        "outcome": "changed", "summary": "", "app": {"name": "Notes"}, "changes": []
    });
    let changes = diff(trees[0], trees[1]).into_iter();
    let (meanwhile, changes) = changes.partition(|it| it.element.reference == Some(Ref(9)));
    let acted = Acted {
        target: Some(node(3, Role::Button, "Add")),
        changes,
        meanwhile,
        wrote_file,
        ..serde_json::from_value(reply).unwrap()
    };
    let mut pending = Pending::new(Facts {
        step,
        acted: Some(&acted),
        before: trees[0],
        known: trees[0],
        echoes: Echoes::default(),
        secrets: &[],
        grace: GRACE,
    });
    let looks = trees[2.min(trees.len() - 1)..].iter();
    looks
        .map(|tree| pending.unmet(tree, GRACE))
        .reduce(Option::and)?
}

#[track_caller]
fn assert_unmet(checks: &str, trees: &[&Node], why: &str) {
    let unmet = unmet(checks, trees).expect("it passed");
    assert!(unmet.contains(why), "{unmet}");
}

const SAVED: &str = r#"expect = '"Saved"'"#;

#[test]
fn a_message_from_before_counts_only_if_it_came_again() {
    let old = form("Ada", &[(4, Role::Text, "Saved")]);
    assert_unmet(SAVED, &[&old, &old], "was there before");
    let replaced = form("Ada", &[(5, Role::Text, "Saved")]);
    assert_eq!(unmet(SAVED, &[&old, &replaced]), None);
    assert_eq!(unmet(SAVED, &[&old, &old, &form("Ada", &[]), &old]), None);
    let refused = form(
        "Ada",
        &[(5, Role::Text, "Saved"), (6, Role::Alert, "Taken")],
    );
    assert_unmet(SAVED, &[&old, &refused], r#"instead is "Taken""#);
}

#[test]
fn an_untouched_message_counts_if_the_form_was_emptied_as_recorded() {
    let saved = (4, Role::Text, "Saved");
    let (filled, empty) = (form("Ada", &[saved]), form("", &[saved]));
    let checks = format!("{SAVED}\nempties_field = true");
    assert_eq!(unmet(&checks, &[&filled, &empty]), None);
    assert_unmet(SAVED, &[&filled, &empty], "was there before");
    assert_unmet(&checks, &[&empty, &empty], "was there before");
    let refused = form("", &[saved, (5, Role::Text, "Name taken")]);
    assert_unmet(&checks, &[&filled, &refused], "Name taken");
}

#[test]
fn an_old_message_that_only_grows_older_does_not_count() {
    let page = |text| form("", &[(4, Role::Text, text)]);
    let (old, older) = (page("Saved just now"), page("Saved 1 min ago"));
    let checks = r#"expect = '"Saved {}"'"#;
    assert_unmet(checks, &[&old, &old, &older], "was there before");
    assert_eq!(unmet(checks, &[&older, &old]), None);
}

#[test]
fn a_message_that_is_gone_counts_unless_another_took_its_place() {
    let (none, saved) = (form("", &[]), form("", &[(4, Role::Text, "Saved")]));
    assert_eq!(unmet(SAVED, &[&none, &saved, &none]), None);
    let lost = form("", &[(4, Role::Text, "Lost")]);
    assert_unmet(SAVED, &[&none, &saved, &lost], r#"instead is "Lost""#);
}

#[test]
fn a_control_or_the_own_window_need_only_be_there() {
    let page = form(
        "",
        &[(4, Role::Heading, "People"), (5, Role::Dialog, "Done")],
    );
    let states = r#"expect = ['button "Add"', '"Add"', 'heading "People"', 'window ~"Contacts"']"#;
    assert_eq!(unmet(states, &[&page, &page]), None);
    let dialog = r#"expect = 'dialog "Done"'"#;
    assert_unmet(dialog, &[&page, &page], "was there before");
}

#[test]
fn neither_a_clock_nor_a_message_is_the_change_that_a_step_expects() {
    let change = "expect_change = true";
    let page = |time, count| form("Ada", &[(9, Role::Text, time), (4, Role::Text, count)]);
    let (before, tick) = (page("10:00:00", "1 item"), page("10:00:01", "1 item"));
    let later = page("10:00:02", "1 item");
    assert_unmet(change, &[&before, &tick, &later], "nothing has changed");
    assert_eq!(
        unmet(change, &[&before, &tick, &page("10:00:02", "2 items")]),
        None
    );
    assert_unmet(change, &[&before, &page("10:00:00", "No room")], "No room");

    let before = form("Ada", &[]);
    assert_eq!(unmet(change, &[&before, &form("", &[])]), None);
    let alert = form("", &[(4, Role::Alert, "Taken")]);
    assert_unmet(change, &[&before, &alert], r#"the alert "Taken""#);
    let mut invalid = before.clone();
    invalid.children[0].children[0].states |= States::INVALID;
    assert_unmet(change, &[&before, &invalid], "has become invalid");
}

#[test]
fn a_counter_or_a_display_is_a_change_and_an_error_is_none() {
    for (old, new, counts) in [
        ("", "Count: 1", true),
        ("Count: 1", "Count: 0", true),
        ("Zähler: 1", "Zähler: 2", true),
        ("Your cart is empty", "1 item in your cart", true),
        ("0", "7", true),
        ("0", "sin(30) × 2", true),
        ("Off", "On", true),
        ("January 2027", "February 2027", true),
        ("Mode: light", "Mode: dark", true),
        ("3 saved, 0 failed", "4 saved, 0 failed", true),
        ("", "Order saved", true),
        ("0", "Error", false),
        ("0", "Division by 0", false),
        ("", "Error 404", false),
        ("", "Status: 500", false),
        ("", "Minimum length: 8", false),
        ("", "Name: taken", false),
        ("", "0 files saved", false),
        ("", "Saved 2 of 3", false),
        ("", "Niet opgeslagen", false),
        ("Mode: light", "Mode: unavailable", false),
        ("Errors: 0", "Errors: 1", false),
        ("3 attempts left", "2 attempts left", false),
    ] {
        for role in [Role::Text, Role::Status] {
            let [before, after] = [old, new].map(|text| form("", &[(4, role, text)]));
            let unmet = unmet("expect_change = true", &[&before, &after]);
            assert_eq!(unmet.is_none(), counts, "{new}: {unmet:?}");
        }
    }
    let alert = form("", &[(4, Role::Alert, "Count: 1")]);
    assert_unmet("expect_change = true", &[&form("", &[]), &alert], "alert");
}

#[test]
fn a_dialog_that_gives_way_to_an_alert_has_not_done_its_work() {
    let gone = r#"expect_gone = 'dialog "Export {}"'"#;
    let open = form("", &[(4, Role::Dialog, "Export 3")]);
    assert_unmet(gone, &[&open, &open], "still there");
    assert_eq!(unmet(gone, &[&open, &form("", &[])]), None);
    let error = form("", &[(5, Role::AlertDialog, "Disk full")]);
    assert_unmet(gone, &[&open, &error], "Disk full");
}

#[test]
fn work_under_way_is_judged_by_what_comes_of_it() {
    let change = "expect_change = true";
    let before = form("Ada", &[]);
    let says = |text| form("", &[(4, Role::Status, text)]);
    let saving = says("Saving… 40%");
    assert_unmet(change, &[&before, &saving], "still says");
    for (result, passes) in [
        ("Saved", true),
        ("", true),
        ("Save failed", false),
        ("Voll", false),
    ] {
        let unmet = unmet(change, &[&before, &saving, &says(result)]);
        assert_eq!(unmet.is_none(), passes, "{result}: {unmet:?}");
    }
    let mut pressed = before.clone();
    pressed.children[0].children[1].name = "Adding...".into();
    assert_unmet(change, &[&before, &pressed], "still says");
}

#[test]
fn a_page_is_not_judged_while_it_loads() {
    let change = "expect_change = true";
    let browser = |page: Option<Node>| {
        let window = node(1, Role::Window, "Browser").with_children(page);
        Node::new(Role::Application, "").with_children([window])
    };
    let page = |number, states| Node {
        site: "https://shop.example".into(),
        states,
        ..node(number, Role::Document, "Shop")
    };
    let before = browser(Some(page(4, States::empty())));
    let busy = browser(Some(page(5, States::BUSY)));
    let blank = browser(Some(node(5, Role::Document, "")));
    for loading in [&busy, &blank, &browser(None)] {
        assert_unmet(change, &[&before, loading], "still loading");
    }
    let loaded = browser(Some(page(5, States::empty())));
    assert_eq!(unmet(change, &[&before, &busy, &busy, &loaded]), None);
    // One that never ends was no obstacle before the step either.
    let grown = page(5, States::BUSY).with_children([node(6, Role::Button, "More")]);
    assert_eq!(unmet(change, &[&busy, &browser(Some(grown))]), None);
}

#[test]
fn a_file_that_was_written_is_a_change() {
    let same = Node::default();
    assert_unmet(
        "expect_change = true",
        &[&same, &same],
        "nothing has changed",
    );
    assert_eq!(
        unmet_after(true, "expect_change = true", &[&same, &same]),
        None
    );
}
