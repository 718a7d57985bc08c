use deskhand_desktop::{operation::parse_steps, recording::Effects};
use deskhand_tree::{AppName, Node, Ref, Role, diff::diff};

use super::*;
use crate::Flow;

/// An app with these elements, each known by its number.
fn app(elements: &[(u64, Role, &str)]) -> Node {
    let nodes = elements.iter().map(|&(number, role, name)| Node {
        reference: Some(Ref(number)),
        ..Node::new(role, name)
    });
    Node::new(Role::Application, "Notes").with_children(nodes)
}

/// Judges a click for each of the `checks`, after an agent's clicks have led through these trees.
fn assess(checks: &[&str], trees: &[&Node]) -> Assessment {
    let step = |checks: &&str| format!("[[step]]\nop = 'click'\ntarget = 'button'\n{checks}\n");
    let steps = String::from_iter(checks.iter().map(step));
    let flow = Flow::parse(&format!("version = 1\n{steps}")).unwrap();
    let look = |tree: &Node| {
        let snapshot = Snapshot {
            root: tree.clone(),
            app: AppName {
                name: "Notes".into(),
                ..AppName::default()
            },
            ..Snapshot::default()
        };
        Trees::from([(None, snapshot)])
    };
    let actions = trees.windows(2).map(|pair| RecordedStep {
        subjects: Vec::new(),
        at: jiff::Timestamp::UNIX_EPOCH,
        operation: parse_steps("click e1").unwrap().remove(0).operation,
        app: "Notes".into(),
        tree: Some(pair[0].clone()),
        paths: Vec::new(),
        menus: None,
        secret: false,
        effects: Effects::of(pair[0], pair[1], &diff(pair[0], pair[1]), None),
    });
    let remainder = Remainder {
        brief: Value::Null,
        steps: (1..)
            .zip(flow.steps.iter().filter_map(crate::Entry::step).cloned())
            .collect(),
        entered: Vec::new(),
        secrets: Vec::new(),
        suggested: None,
        before: look(trees[0]),
    };
    remainder.judge(&Vec::from_iter(actions), &look(trees[trees.len() - 1]))
}

const SAVED: &str = r#"expect = '"Saved"'"#;

#[test]
fn what_came_and_went_during_the_turn_counts() {
    let (empty, saved) = (app(&[]), app(&[(2, Role::Text, "Saved")]));
    let dialog = app(&[(1, Role::Dialog, "Export")]);
    let checks = [
        r#"expect = 'dialog "Export"'"#,
        &format!("{SAVED}\nexpect_gone = 'dialog'"),
    ];
    assert_eq!(
        assess(&checks, &[&empty, &dialog, &saved, &empty]).met,
        [1, 2]
    );
    let half = assess(&checks, &[&empty, &dialog]);
    assert!(!half.passed && half.unmet[0].number == 2, "{half}");
}

#[test]
fn each_step_needs_a_message_of_its_own() {
    let saved = |number| app(&[(number, Role::Text, "Saved")]);
    assert!(!assess(&[SAVED], &[&saved(1), &saved(1)]).passed);
    assert!(!assess(&[SAVED, SAVED], &[&app(&[]), &saved(1)]).passed);
    assert!(assess(&[SAVED, SAVED], &[&app(&[]), &saved(1), &saved(2)]).passed);
    let other = assess(
        &[SAVED],
        &[&app(&[]), &app(&[(1, Role::Text, "Not saved")])],
    );
    assert_eq!(
        other.to_string(),
        r#"Step 1 (line 2) is unmet: "Saved" has not appeared; what appeared instead is "Not saved""#
    );
}

#[test]
fn an_alert_is_not_the_expected_change() {
    let change = ["expect_change = true"];
    assert!(assess(&change, &[&app(&[]), &app(&[(1, Role::Row, "Ada")])]).passed);
    assert!(!assess(&change, &[&app(&[]), &app(&[(1, Role::Alert, "Full")])]).passed);
}

#[test]
fn steps_without_expectations_are_named_and_still_need_an_action() {
    let empty = app(&[]);
    let idle = assess(&[""], &[&empty]);
    assert!(!idle.passed);
    let text = "The agent took no action.\nNothing could be checked of step 1.";
    assert_eq!(idle.to_string(), text);
    assert!(assess(&[""], &[&empty, &empty]).passed);
}
