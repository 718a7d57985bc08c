//! Flow files as people write them, and as they should not.

use deskhand_testkit::{Desktop, Options, assert_holds};

const FLOW: &str = r#"version = 1
description = "Greets someone"
app = "Mousepad"

[parameters]
name = "Ada"

[[step]]
op = "type"
text = """Dear ${name},
hello"""
into = "textbox"
expect = 'window ~"Mousepad"'
"#;

pub fn without_screen() -> Desktop {
    Desktop::with(Options {
        screen: None,
        ..Options::default()
    })
}

#[test]
fn a_byte_order_mark_and_crlf_change_nothing() {
    let desktop = without_screen();
    let show = |text: String| {
        desktop.write("greet.flow.toml", text);
        desktop.json(&["flow", "show", "greet.flow.toml"])
    };
    let clean = show(FLOW.into());
    assert_eq!(
        clean["steps"][0]["operation"]["text"],
        "Dear ${name},\nhello"
    );
    let windows = format!("\u{feff}\n{FLOW}\n\n").replace('\n', "\r\n");
    assert_eq!(show(windows), clean);
    assert_eq!(show(FLOW.replace("\"type\"", "\"Type\"")), clean);
}

#[test]
fn a_bad_flow_is_refused_with_the_place_or_the_limit() {
    let desktop = without_screen();
    let refused = |bytes: &[u8], parts: &[&str]| {
        desktop.write("bad.flow.toml", bytes);
        let error = desktop.fails("invalid_file", &["flow", "run", "bad.flow.toml"]);
        let message = error["message"].as_str().unwrap();
        assert_holds(message, &[&["bad."], parts].concat());
        assert!(message.len() < 1000, "{message}");
    };
    for (from, to, parts) in [
        ("version = 1", "version = 2", &["version 2", "update"][..]),
        ("version = 1", "", &["version = 1"]),
        ("= 1", "=\u{a0}1", &["line 1", "no-break space"]),
        ("= 1", "= 1\u{a0}", &["line 1", "no-break space"]),
        ("\"Ada\"", "“Ada”", &["line 6", "curly quote"]),
        ("[[step]]", "[[step]", &["line 8"]),
        ("\"type\"", "\"tipe\"", &["line 8, step 1", "tipe"]),
        ("into =", "in =", &["step 1", "`in`"]),
        ("\"textbox\"", "\"e12\"", &["step 1", "use a selector"]),
        ("\"textbox\"", "'textbox \"'", &["step 1"]),
        ("${name}", "${nam}", &["step 1", "\"nam\""]),
        ("\"Ada\"", "[1]", &["line 6"]),
        ("app =", "ap =", &["line 3", "`ap`"]),
    ] {
        refused(FLOW.replace(from, to).as_bytes(), parts);
    }
    refused(b"", &["version = 1"]);
    refused(b"\xff\xfev\0", &["UTF-8"]);
    let with = |more: String| format!("{FLOW}{more}").into_bytes();
    refused(&with("#".repeat(2 << 20)), &["limit of 1 MB"]);
    refused(
        &with("x = ".to_owned() + &"[".repeat(200_000)),
        &["line 14"],
    );
    let steps = "[[step]]\nop = 'apps'\n".repeat(2000);
    refused(&with(steps), &["2001 steps", "2000"]);

    let recorded = with("context = 'abc'".into());
    refused(&recorded, &["line 8", "bad.context.json"]);
    desktop.write("bad.context.json", r#"{"version": 7}"#);
    refused(&recorded, &["version 7"]);
    desktop.write("bad.context.json", "[".repeat(100_000));
    refused(&recorded, &["200 levels"]);

    desktop.write("good.flow.toml", FLOW);
    let unknown = ["flow", "run", "good.flow.toml", "--set", "nam=Bo"];
    let error = desktop.fails("invalid_argument", &unknown);
    assert_holds(error["message"].as_str().unwrap(), &["it has: name"]);
    desktop.fails("not_found", &["flow", "run", "nothing"]);
    let beyond = ["flow", "run", "./good", "--accept", "2"];
    let error = desktop.fails("invalid_argument", &beyond);
    assert_holds(error["message"].as_str().unwrap(), &["no step 2"]);

    // Here step 1 would fail for want of a display, so the mistake is found before that.
    for step in [
        "op = 'key'\nchords = 'ctrl+nokey'",
        "op = 'window'\naction = 'move'",
    ] {
        desktop.write("late.flow.toml", with(format!("[[step]]\n{step}")));
        let error = desktop.fails("invalid_argument", &["flow", "run", "late.flow.toml"]);
        assert_holds(error["message"].as_str().unwrap(), &["line 14, step 2"]);
    }

    let other = desktop.write("Cargo.toml", "[package]");
    for command in ["delete", "record"] {
        desktop.fails("invalid_argument", &["flow", command, "Cargo.toml"]);
    }
    assert_eq!(std::fs::read_to_string(other).unwrap(), "[package]");
    desktop.ok(&["flow", "delete", "./bad"]);
    assert!(!desktop.home().join("bad.context.json").exists());

    let shard = desktop.deskhand(&["flow", "run", ".", "--shard", "0/2"]);
    assert_eq!(shard.code, Some(2), "{shard}");
}
