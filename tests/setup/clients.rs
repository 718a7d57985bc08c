//! MCP entries go into each client's settings, and all else there stays as it was.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use deskhand_testkit::{Desktop, binary};
use serde_json::{Value, json};

use crate::without_screen;

const ZED: &str = "// My settings\n{\n\t\"theme\": \"One Dark\", // for now\n\t\"context_servers\": {\n\t\t\"other\": { \"command\": \"x\" },\n\t},\n}\n";
const CODEX: &str = "# Mine\nmodel = 'large' # for now\n\n[mcp_servers.other]\ncommand = \"x\"\n\n[features]\napps = false\n";
const CLAUDE: &str = "{\n  \"userID\": 123456789012345678901234567890,\n  \"mcpServers\": {\n    \"other\": {}\n  },\n  \"name\": \"Zo\\u00eb\"\n}";

#[test]
fn adding_and_removing_the_entry_disturbs_nothing() {
    let desktop = without_screen();
    for (client, file, clean) in [
        ("claude-code", ".claude.json", CLAUDE),
        ("cursor", ".cursor/mcp.json", CLAUDE),
        ("codex", ".codex/config.toml", CODEX),
        ("Zed", ".config/zed/settings.json", ZED),
    ] {
        for before in [
            clean.to_owned(),
            format!("\u{feff}{}", clean.replace('\n', "\r\n")),
        ] {
            let path = desktop.write(file, &before);
            let change = |flag| desktop.json(&["setup", "mcp", client, flag])["changed"].take();
            assert!(desktop.ok(&["setup", "mcp", client]).contains("deskhand"));
            assert_eq!(change("--remove"), false);
            assert_eq!(fs::read_to_string(&path).unwrap(), before);

            assert_eq!([change("--write"), change("--write")], [true, false]);
            let after = fs::read_to_string(&path).unwrap();
            assert!(after.contains(binary().to_str().unwrap()), "{after}");
            assert!(before.lines().all(|line| after.contains(line)), "{after}");
            assert_eq!(after.contains('\r'), before.contains('\r'));

            assert_eq!(change("--remove"), true);
            assert_eq!(fs::read_to_string(&path).unwrap(), before);
        }
    }
}

/// Starts the entry as its client would, with only the variables that the entry asks for.
fn apps_through(desktop: &Desktop, entry: &Value) -> String {
    let words = |key: &str| serde_json::from_value::<Vec<String>>(entry[key].clone());
    let mut server = desktop.command(entry["command"].as_str().unwrap());
    server.args(words("args").unwrap());
    if let Ok(passed) = words("env_vars") {
        assert!(passed.contains(&"AT_SPI_BUS_ADDRESS".into()), "{passed:?}");
        let kept = |name: &String| {
            passed.contains(name) || ["HOME", "PATH", "PRIVATE_DESKTOP"].contains(&name.as_str())
        };
        server
            .env_clear()
            .envs(desktop.env().iter().filter(|(name, _)| kept(name)));
    }
    desktop
        .mcp_with(&mut server, json!({}))
        .ok("apps", json!({}))
}

#[test]
fn a_new_entry_starts_a_server_that_reaches_the_desktop() {
    let desktop = Desktop::start();
    let _inbox = desktop.inbox();
    for (client, key) in [
        ("codex", "mcp_servers"),
        ("claude-code", "mcpServers"),
        ("cursor", "mcpServers"),
        ("zed", "context_servers"),
    ] {
        let reply = desktop.json(&["setup", "mcp", client, "--write"]);
        let text = fs::read_to_string(reply["file"].as_str().unwrap()).unwrap();
        let settings: Value = match client {
            "codex" => toml::from_str(&text).unwrap(),
            _ => serde_json::from_str(&text).unwrap(),
        };
        assert!(apps_through(&desktop, &settings[key]["deskhand"]).contains("Inbox"));
    }
}

#[test]
fn an_old_entry_gets_the_new_path_and_keeps_the_rest_even_behind_a_link() {
    let mut desktop = without_screen();
    let real = desktop.write(
        "dotfiles/codex.toml",
        "mcp_servers = { deskhand = { command = '/old', tool_timeout_sec = 5 } }\n",
    );
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    let link = desktop.home().join("config.toml");
    symlink(&real, &link).unwrap();
    desktop.set_env("CODEX_HOME", desktop.home());

    desktop.ok(&["setup", "mcp", "codex", "--write"]);
    let settings: Value = toml::from_str(&fs::read_to_string(&real).unwrap()).unwrap();
    let entry = &settings["mcp_servers"]["deskhand"];
    assert_eq!(
        (&entry["command"], &entry["tool_timeout_sec"]),
        (&json!(binary()), &json!(5))
    );
    assert!(link.is_symlink());
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);

    fs::remove_file(&real).unwrap();
    desktop.ok(&["setup", "mcp", "codex", "--write"]);
    assert!(link.is_symlink() && real.is_file());
}

#[test]
fn settings_that_cannot_be_understood_are_left_alone() {
    let desktop = without_screen();
    let deep = "[".repeat(100_000);
    for (client, file, before, cause) in [
        (
            "cursor",
            ".cursor/mcp.json",
            &b"{\n\"mcpServers\": {"[..],
            "line 2",
        ),
        (
            "cursor",
            ".cursor/mcp.json",
            b"{\"mcpServers\": []}",
            "mcpServers",
        ),
        ("cursor", ".cursor/mcp.json", b"[]", "object"),
        (
            "cursor",
            ".cursor/mcp.json",
            br#"{"mcpServers": {"deskhand": {"command": "env", "args": ["deskhand", "mcp"]}}}"#,
            "--remove",
        ),
        (
            "codex",
            ".codex/config.toml",
            b"[mcp_servers.deskhand]\ncommand = 'env'\nargs = ['deskhand', 'mcp']\n",
            "--remove",
        ),
        ("cursor", ".cursor/mcp.json", b"\xff\xfe{\0}\0", "UTF-8"),
        ("cursor", ".cursor/mcp.json", deep.as_bytes(), "nesting"),
        ("codex", ".codex/config.toml", b"model = \n", "line 1"),
        (
            "codex",
            ".codex/config.toml",
            b"mcp_servers = 1\n",
            "mcp_servers",
        ),
    ] {
        let path = desktop.write(file, before);
        let error = desktop.fails("invalid_file", &["setup", "mcp", client, "--write"]);
        let message = error["message"].as_str().unwrap();
        assert!(
            message.contains(file) && message.contains(cause),
            "{message}"
        );
        assert_eq!(fs::read(path).unwrap(), before);
    }
}
