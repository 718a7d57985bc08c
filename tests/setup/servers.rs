//! Removing an extra MCP server. Setting one up needs its server, and is among the agent's tests.

use std::fs;

use crate::without_screen;

#[test]
fn removing_a_server_says_what_there_was() {
    let desktop = without_screen();
    for name in ["browser", "google"] {
        let remove = ["setup", name, "--remove"];
        let settings = desktop.configure(&format!("agent = 'codex'\n[{name}]\n"));
        let secret = desktop.write(format!(".local/share/deskhand/{name}/token"), "secret");
        let removed = format!("Removed the {name} MCP server and its secrets.\n");
        assert_eq!(desktop.ok(&remove), removed);
        assert_eq!(fs::read_to_string(&settings).unwrap(), "agent = 'codex'\n");
        assert!(!secret.exists());

        fs::remove_file(&settings).unwrap();
        let nothing = format!("The {name} MCP server is not set up.\n");
        assert_eq!(desktop.ok(&remove), nothing);
        assert_eq!(desktop.json(&remove)["changed"], false);
        assert!(!settings.exists());
    }
}
