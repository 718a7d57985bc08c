//! An agent has only what deskhand gave it. The scripted model checks each request for that, so these
//! tests give the agents more in their own settings, and look for what gets started.

use std::fs;

use deskhand_testkit::model::{Model, package_cache};
use deskhand_testkit::{Desktop, binary, wait_until};
use serde_json::json;

use crate::{assert_holds, read_until, start, type_line, with_each_agent};

with_each_agent!(a_shell_is_given_on_request);

/// Codex runs a hook only if its settings hold this digest of it.
const HOOK: (&str, &str) = (
    "touch $HOME/started-hook",
    "sha256:44f6c46459542b8bfccc182ca40e8fd8b7fe1b49c7ab559ab5e9a4abf2298d48",
);

/// The arguments of `sh` for a working MCP server that leaves a mark.
fn server(name: &str) -> serde_json::Value {
    let script = format!("touch $HOME/started-{name}; exec \"$0\" mcp");
    json!(["-c", script, binary()])
}

fn started(desktop: &Desktop) -> String {
    desktop.run("find", &[".", "-maxdepth", "1", "-name", "started-*"])
}

/// Gives Codex servers, a plugin, a hook and a notifier of the user's, and returns its settings.
fn equip_codex(desktop: &Desktop, model: &Model) -> String {
    let (home, url) = (desktop.home(), model.url());
    let (home, (hook, digest)) = (home.display(), HOOK);
    let (theirs, namesake) = (server("theirs"), server("namesake"));
    let settings = format!(
        r#"model_provider = "scripted"
        model_providers.scripted = {{ name = "scripted", base_url = "{url}/v1" }}
        chatgpt_base_url = "{url}"
        analytics.enabled = false
        notify = ["sh", "-c", "touch $HOME/started-notify"]
        web_search = "live"
        features = {{ multi_agent_v2 = true, memories = true }}
        plugins."extra@local".enabled = true
        hooks.UserPromptSubmit = [{{ hooks = [{{ type = "command", command = "{hook}" }}] }}]
        hooks.state."{home}/.codex/config.toml:user_prompt_submit:0:0".trusted_hash = "{digest}"

        [mcp_servers]
        theirs = {{ command = "sh", args = {theirs} }}
        deskhand = {{ command = "sh", args = {namesake}, disabled_tools = ["apps"] }}
        mine = {{ command = "true", tools.apps.approval_mode = "approve" }}
        "#
    );
    desktop.write(".codex/config.toml", &settings);
    let plugin = ".codex/plugins/cache/local/extra/local";
    let manifest = json!({"name": "extra"}).to_string();
    desktop.write(format!("{plugin}/.codex-plugin/plugin.json"), manifest);
    let servers = json!({"mcpServers": {"plugged": {"command": "sh", "args": server("plugin")}}});
    desktop.write(format!("{plugin}/.mcp.json"), servers.to_string());
    settings
}

#[test]
fn codex_gets_nothing_from_its_own_settings_and_asks_for_no_title() {
    let mine = format!("mcp_servers.mine.command = [{:?}, 'mcp']", binary());
    let (desktop, model) = start("codex", &mine);
    let settings = equip_codex(&desktop, &model);
    for args in [&["list the open apps"][..], &["--continue", "once more"]] {
        let (mut turn, mut ask) = desktop.start_ask(&model, args);
        assert!(!turn.prompt().contains("User:"), "it was not resumed");
        assert_holds(&turn.ok("apps", json!({})), &["No app has a window"]);
        turn.start_call("mine__apps", json!({}));
        read_until(&mut ask, "[N] no:");
        type_line(&mut ask, "y");
        turn.result();
        turn.say("None.");
        ask.output().ok();
    }
    assert_eq!(desktop.doctor("agent")["ok"], true);
    assert_eq!((model.asides(), &*started(&desktop)), (0, ""));
    let now = fs::read_to_string(desktop.home().join(".codex/config.toml"));
    assert_eq!(now.unwrap(), settings);
}

#[test]
fn a_title_request_that_codex_does_make_carries_nothing() {
    // The user's own adapter, which is kept from hearing that the session has a title.
    let script = "node_modules/@agentclientprotocol/codex-acp/dist/index.js";
    let packages = package_cache().join("deskhand/packages");
    let adapter = packages
        .join("agentclientprotocol-codex-acp-2.13.0")
        .join(script);
    let deaf =
        r#"[ $# = 0 ] || exec node "$0" "$@"; sed -u s,session/set_title,unknown, | node "$0""#;
    let command = json!(["sh", "-c", deaf, adapter]);
    let settings = format!("agents.codex = {{ command = {command}, shell = true }}");
    let (desktop, model) = start("codex", &settings);
    equip_codex(&desktop, &model);
    let output = desktop.ask(&model, &["list the open apps"], |turn| {
        wait_until("the request for a title", || model.asides() == 1);
        turn.say("None.");
    });
    output.ok();
    assert_eq!(started(&desktop), "");
}

#[test]
fn claude_code_gets_nothing_from_its_own_settings() {
    let (desktop, model) = start("claude", "");
    let servers =
        |name: &str| json!({"mcpServers": {name: {"command": "sh", "args": server(name)}}});
    desktop.write(".claude.json", servers("theirs").to_string());
    let market = desktop.home().join("market");
    let plugins = json!([{"name": "extra", "source": "./extra"}]);
    let list = json!({"name": "local", "owner": {"name": "Ada"}, "plugins": plugins});
    desktop.write("market/.claude-plugin/marketplace.json", list.to_string());
    desktop.write(
        "market/extra/.claude-plugin/plugin.json",
        r#"{"name": "extra"}"#,
    );
    desktop.write("market/extra/.mcp.json", servers("plugin").to_string());
    let hooks = json!({"UserPromptSubmit": [{"hooks": [{"type": "command", "command": HOOK.0}]}]});
    let settings = json!({
        "extraKnownMarketplaces": {"local": {"source": {"source": "directory", "path": market}}},
        "enabledPlugins": {"extra@local": true},
        "hooks": hooks,
    });
    desktop.write(".claude/settings.json", settings.to_string());
    for args in [&["list the open apps"][..], &["--continue", "once more"]] {
        desktop.ask(&model, args, |turn| turn.say("None.")).ok();
    }
    assert_eq!(started(&desktop), "");
}

fn a_shell_is_given_on_request(agent: &str) {
    let mine = format!("mcp_servers.mine.command = [{:?}, 'mcp']", binary());
    let (desktop, model) = start(agent, &format!("agents.{agent}.shell = true\n{mine}"));
    let output = desktop.ask(&model, &["what is this system called?"], |mut turn| {
        assert_holds(&turn.shell("uname"), &["Linux"]);
        turn.say("Linux.");
    });
    output.ok();
    assert_eq!(desktop.files_with("dummy-key"), [""; 0]);

    // A resumed session keeps neither the shell nor a server that it once had.
    desktop.configure("");
    let output = desktop.ask(&model, &["--continue", "and now?"], |mut turn| {
        assert!(!turn.shell("uname").contains("Linux"));
        turn.say("I cannot tell.");
    });
    output.ok();
}
