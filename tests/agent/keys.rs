//! A key from the environment is used, and never stored.

use std::fs;

use deskhand_testkit::Desktop;
use deskhand_testkit::model::Model;
use serde_json::json;

use crate::{assert_holds, start, with_each_agent};

with_each_agent!(a_key_is_in_no_file_and_can_be_corrected);

/// Runs a turn, and returns the key that it came with. `part` is in no file while the agent runs.
#[track_caller]
fn key_of_a_turn(desktop: &Desktop, model: &Model, args: &[&str], part: &str) -> String {
    let (mut turn, ask) = desktop.start_ask(model, args);
    turn.ok("apps", json!({}));
    assert_eq!(desktop.files_with(part), [""; 0]);
    let key = turn.key().into();
    turn.say("None.");
    ask.output().ok();
    key
}

fn a_key_is_in_no_file_and_can_be_corrected(agent: &str) {
    let (mut desktop, model) = start(agent, "");
    desktop.use_openai_provider(&model);
    let variable = match agent {
        "claude" => "ANTHROPIC_API_KEY",
        _ => "OPENAI_API_KEY",
    };
    // Claude Code knows a key by its end, so that is what is searched for.
    let (part, wrong, right) = ("dummy-0123", "sk-wrong-dummy-0123", "sk-right-dummy-0123");
    desktop.set_env(variable, wrong);
    let finding = desktop.doctor("agent").to_string();
    assert_holds(&finding, &["opens a session"]);
    assert_eq!(desktop.files_with(part), [""; 0]);
    assert_eq!(
        key_of_a_turn(&desktop, &model, &["list the apps"], part),
        wrong
    );

    desktop.set_env(variable, right);
    let again = ["--continue", "once more"];
    assert_eq!(key_of_a_turn(&desktop, &model, &again, part), right);
    assert_eq!(desktop.files_with(part), [""; 0]);
}

#[test]
fn a_login_or_provider_of_codex_comes_before_the_key_and_is_left_alone() {
    let (mut desktop, model) = start("codex", "");
    let key = "sk-dummy-from-the-environment";
    desktop.set_env("OPENAI_API_KEY", key);
    assert_eq!(
        key_of_a_turn(&desktop, &model, &["hello"], key),
        "dummy-key"
    );

    desktop.use_openai_provider(&model);
    let login = r#"{"auth_mode": "apikey", "OPENAI_API_KEY": "sk-dummy-login"}"#;
    let file = desktop.write(".codex/auth.json", login);
    assert_eq!(
        key_of_a_turn(&desktop, &model, &["hello"], key),
        "sk-dummy-login"
    );
    assert_eq!(fs::read_to_string(&file).unwrap(), login);

    fs::remove_file(file).unwrap();
    assert_eq!(key_of_a_turn(&desktop, &model, &["-c", "hello"], key), key);
}
