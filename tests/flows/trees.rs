//! Tree files: `see --format uitree`, `heal` and `calibrate`.

use deskhand_testkit::{Desktop, assert_holds};
use serde_json::{Value, json};

use crate::files::without_screen;

fn button(name: &str, index: usize, count: usize) -> Value {
    json!({
        "ControlType": "Button", "Name": name, "AutomationId": "", "ParentControlType": "Window",
        "BoundingRectangle": {"X": 100.0 * index as f64, "Y": 0, "Width": 90, "Height": 20},
        "SiblingIndex": index, "SiblingCount": count, "Children": [],
    })
}

fn window(names: &[&str]) -> String {
    let buttons = names.iter().zip(0..);
    let buttons = Vec::from_iter(buttons.map(|(name, index)| button(name, index, names.len())));
    let window = json!({"ControlType": "Window", "Name": "Editor", "Children": buttons});
    format!("{window:#}")
}

/// `[old, new, verdict]` for each element.
fn verdicts(desktop: &Desktop, old: &str, new: &str) -> Value {
    let reply = desktop.json(&["heal", old, new]);
    let elements = reply["elements"].as_array().unwrap().iter();
    Value::from_iter(elements.map(|it| json!([it["old"], it["new"], it["verdict"]])))
}

#[test]
fn heal_gives_a_verdict_for_each_old_element() {
    let desktop = without_screen();
    let old = window(&["Open", "Save", "Close", "Print"]);
    desktop.write("old.json", &old);
    desktop.write("new.json", window(&["Open", "Save file", "Close all"]));
    let expected = json!([
        [[], [], "same"],
        [[0], [0], "same"],
        [[1], [1], "healed"],
        [[2], [2], "suggested"],
        [[3], null, "gone"],
    ]);
    assert_eq!(verdicts(&desktop, "old.json", "new.json"), expected);
    desktop.write("old.json", format!("\u{feff}{old}\n").replace('\n', "\r\n"));
    assert_eq!(verdicts(&desktop, "old.json", "new.json"), expected);

    let locators = [("Save", 1), ("Open", 0), ("Print", 3)]
        .map(|(name, index)| json!({"LocatorKey": name, "Snapshot": button(name, index, 4)}));
    let repository = json!({"SchemaVersion": 1, "Locators": locators});
    desktop.write("app.locator.json", repository.to_string());
    desktop.write("new.json", window(&["Close", "Open", "Save"]));
    let expected = json!([
        [[0], [2], "healed"],
        [[1], [1], "healed"],
        [[2], null, "gone"]
    ]);
    assert_eq!(verdicts(&desktop, "app.locator.json", "new.json"), expected);

    desktop.write(
        "new.json",
        window(&["Open", "Save", "Close", "x\ngone \u{1b}[2J"]),
    );
    let text = desktop.ok(&["heal", "old.json", "new.json"]);
    assert_holds(
        &text,
        &[r#""x\ngone \u{1b}[2J""#, "4 same, 0 healed, 1 suggested"],
    );
}

#[test]
fn a_bad_tree_is_refused_with_the_place_or_the_limit() {
    let desktop = without_screen();
    desktop.write("good.json", window(&["Open"]));
    let refused = |part: &str| {
        for command in [
            &["heal", "bad.json", "good.json"][..],
            &["calibrate", "bad.json"],
        ] {
            let error = desktop.fails("invalid_file", command);
            assert_holds(error["message"].as_str().unwrap(), &["bad.json", part]);
        }
    };
    let nested = |depth: usize| r#"{"Children":["#.repeat(depth) + &"]}".repeat(depth);
    for (text, part) in [
        ("{\n\"ControlType\": \"Window\",\n]".to_owned(), "line 3"),
        (r#"{"ControlType": "Window", "Name": 7}"#.into(), "line 1"),
        (String::new(), "line 1"),
        (r#"{"size": 3}"#.into(), "not a tree"),
        (
            r#"{"SchemaVersion": 2, "Locators": []}"#.into(),
            "version 2",
        ),
        (r#"{"Locators": [{"LocatorKey": "a"}]}"#.into(), "locator 1"),
        (nested(100_000), "200 levels"),
    ] {
        desktop.write("bad.json", text);
        refused(part);
    }
    let huge = std::fs::File::create(desktop.home().join("bad.json")).unwrap();
    huge.set_len(1 << 30).unwrap();
    refused("limit of 256 MB");

    desktop.write("deep.json", nested(200));
    let deepest = &desktop.json(&["heal", "deep.json", "deep.json"])["elements"][199];
    assert_eq!(deepest["new"], json!(vec![0; 199]));
}

#[test]
fn a_live_app_is_written_healed_and_calibrated() {
    let desktop = Desktop::start();
    let inbox = desktop.inbox();
    desktop.see_until("inbox", "Edsger");
    let capture = |format: &str| {
        let text = desktop.ok(&["see", "--app", "inbox", "--format", format]);
        desktop.write(format, &text);
        serde_json::from_str::<Value>(&text).unwrap()
    };
    let tree = capture("uitree");
    assert_eq!([&tree["ControlType"], &tree["Name"]], ["Window", "Inbox"]);
    let mut pending = vec![&tree];
    let mut kinds = Vec::new();
    while let Some(node) = pending.pop() {
        let children = node["Children"].as_array().unwrap();
        for (index, child) in children.iter().enumerate() {
            assert_eq!(child["ParentControlType"], node["ControlType"]);
            assert_eq!(child["SiblingIndex"], index);
            assert_eq!(child["SiblingCount"], children.len());
            assert!(child["BoundingRectangle"]["Width"].is_number());
            kinds.push(format!("{} {}", child["ControlType"], child["Name"]));
        }
        pending.extend(children);
    }
    assert_holds(
        &kinds.join("\n"),
        &[r#""Button" "Star""#, r#""Edit" "PIN""#],
    );

    inbox.command(&["remove", "Fetch"]);
    inbox.command(&["rename", "Star", "Star message"]);
    desktop.see_until("inbox", "Star message");
    capture("json");
    let text = desktop.ok(&["heal", "uitree", "json"]);
    let lines = [r#"healed    button "Star""#, r#"gone      button "Fetch""#];
    assert_holds(&text, &lines);

    let report = desktop.json(&["calibrate", "--app", "inbox"]);
    assert_eq!(report["identifier_coverage"], 0.0);
    assert_eq!(report["recommended"], "balanced");
    let [ours, theirs] = ["balanced", "baseline"].map(|name| &report["reference"][name]);
    assert_eq!(ours["precision"], 1.0);
    assert!(ours["recall"].as_f64() > theirs["recall"].as_f64());
    assert_holds(
        &desktop.ok(&["calibrate", "json"]),
        &["The wrong window", "Recommended"],
    );
}
