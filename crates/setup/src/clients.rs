//! The entry that makes an MCP client start `deskhand mcp`, in each client's own settings.

use std::path::PathBuf;

use deskhand_desktop::{Code, Error};
use deskhand_os::{folders, session::SESSION_VARIABLES};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstNode, CstObject, CstRootNode};
use toml_edit::{Array, DocumentMut, Item, Table, TableLike};

use crate::file;

const NAME: &str = "deskhand";

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Client {
    #[value(alias = "claude")]
    ClaudeCode,
    Codex,
    Cursor,
    Zed,
}

impl Client {
    /// Returns the file whose settings hold for all of the user's projects.
    pub fn settings_file(self) -> Result<PathBuf, Error> {
        let home = crate::home()?;
        let folder = |variable, usual| folders::from_variable(variable).unwrap_or(usual);
        Ok(match self {
            Self::ClaudeCode => folder("CLAUDE_CONFIG_DIR", home).join(".claude.json"),
            Self::Codex => folder("CODEX_HOME", home.join(".codex")).join("config.toml"),
            Self::Cursor => home.join(".cursor/mcp.json"),
            Self::Zed if cfg!(target_os = "macos") => home.join(".config/zed/settings.json"),
            Self::Zed => folder("XDG_CONFIG_HOME", home.join(".config")).join("zed/settings.json"),
        })
    }

    /// Returns our entry, as a settings file with nothing else in it.
    pub fn entry(self) -> Result<String, Error> {
        let entry = self.add("", &crate::program()?).map_err(Error::failed)?;
        Ok(entry.unwrap_or_default())
    }

    /// Adds our entry to the client's settings file, or removes it. Returns whether that changed.
    pub fn set_entry(self, present: bool) -> Result<bool, Error> {
        let program = crate::program()?;
        let edit = |text: &str| match present {
            true => self.add(text, &program),
            false => self.remove(text),
        };
        let changed = file::rewrite(&self.settings_file()?, edit);
        changed.map_err(|cause| Error::new(Code::InvalidFile, cause))
    }

    /// Returns the settings with our entry, or `None` if they have it. The user's additions stay.
    fn add(self, settings: &str, program: &str) -> Result<Option<String>, String> {
        if self == Self::Codex {
            return edit_toml(settings, |root| add_to_toml(root, program));
        }
        edit_json(settings, |root| {
            let key = self.servers_key();
            let entry = (root.object_value_or_create(key))
                .and_then(|servers| servers.object_value_or_create(NAME))
                .ok_or(format!("`{key}` or its `{NAME}` is not an object"))?;
            if let Some(args) = entry.array_value("args") {
                let first = args.elements().first().and_then(CstNode::as_string_lit);
                starts_the_server(first.and_then(|it| it.decoded_value().ok()).as_deref())?;
            }
            if self != Self::Zed {
                keep_or_add(&entry, "type", "stdio".into());
            }
            match entry.get("command") {
                Some(command) => command.set_value(program.into()),
                None => drop(entry.append("command", program.into())),
            }
            keep_or_add(&entry, "args", vec!["mcp"].into());
            Ok(())
        })
    }

    /// Returns the settings without our entry, or `None` if they have none.
    fn remove(self, settings: &str) -> Result<Option<String>, String> {
        let key = self.servers_key();
        if self == Self::Codex {
            return edit_toml(settings, |root| {
                let servers = root.get_mut(key).and_then(Item::as_table_like_mut);
                servers.and_then(|servers| servers.remove(NAME));
                Ok(())
            });
        }
        edit_json(settings, |root| {
            if let Some(entry) = root.object_value(key).and_then(|servers| servers.get(NAME)) {
                entry.remove();
            }
            Ok(())
        })
    }

    fn servers_key(self) -> &'static str {
        match self {
            Self::ClaudeCode | Self::Cursor => "mcpServers",
            Self::Codex => "mcp_servers",
            Self::Zed => "context_servers",
        }
    }
}

/// Edits JSON text in place, since Zed's settings have comments and trailing commas.
fn edit_json(
    text: &str,
    edit: impl FnOnce(&CstObject) -> Result<(), String>,
) -> Result<Option<String>, String> {
    let document = CstRootNode::parse(text, &ParseOptions::default()).map_err(|e| e.to_string())?;
    let root = (document.object_value_or_create()).ok_or("it does not hold a JSON object")?;
    let before = document.to_string();
    edit(&root)?;
    Ok(Some(document.to_string()).filter(|after| *after != before))
}

/// Checks that an entry's arguments, which are kept, are ours and not those of a wrapper like `env`.
fn starts_the_server(first_argument: Option<&str>) -> Result<(), String> {
    (first_argument == Some("mcp")).then_some(()).ok_or(format!(
        "the `args` of its `{NAME}` entry do not start with \"mcp\"; --remove drops that entry"
    ))
}

fn keep_or_add(entry: &CstObject, key: &str, value: CstInputValue) {
    if entry.get(key).is_none() {
        entry.append(key, value);
    }
}

fn edit_toml(
    text: &str,
    edit: impl FnOnce(&mut Table) -> Result<(), String>,
) -> Result<Option<String>, String> {
    let mut document = text.parse::<DocumentMut>().map_err(|e| e.to_string())?;
    let before = document.to_string();
    edit(&mut document)?;
    Ok(Some(document.to_string()).filter(|after| *after != before))
}

fn add_to_toml(root: &mut Table, program: &str) -> Result<(), String> {
    let entry = table_in(table_in(root, Client::Codex.servers_key())?, NAME)?;
    if let Some(args) = entry.get("args").and_then(Item::as_array) {
        starts_the_server(args.get(0).and_then(|first| first.as_str()))?;
    }
    if entry.get("command").and_then(Item::as_str) != Some(program) {
        entry.insert("command", toml_edit::value(program));
    }
    let list = |words: &[&str]| toml_edit::value(Array::from_iter(words.iter().copied()));
    entry.entry("args").or_insert(list(&["mcp"]));
    // Codex hides the desktop from a server unless told otherwise.
    entry.entry("env_vars").or_insert(list(SESSION_VARIABLES));
    Ok(())
}

fn table_in<'a>(parent: &'a mut dyn TableLike, key: &str) -> Result<&'a mut dyn TableLike, String> {
    if !parent.contains_key(key) {
        let mut table = Table::new();
        table.set_implicit(true);
        // Unlike `entry`, this converts the table if its parent is written inline.
        parent.insert(key, table.into());
    }
    (parent.get_mut(key).and_then(Item::as_table_like_mut)).ok_or(format!("`{key}` is not a table"))
}

#[cfg(test)]
mod tests {
    use clap::ValueEnum;

    use super::*;

    #[test]
    fn an_entry_is_added_once_follows_the_program_and_is_removed() {
        for &client in Client::value_variants() {
            let added = client.add("", "/old/deskhand").unwrap().unwrap();
            assert_eq!(client.add(&added, "/old/deskhand"), Ok(None), "{client:?}");
            let moved = client.add(&added, "/new/deskhand").unwrap().unwrap();
            assert_eq!(moved, added.replace("/old/", "/new/"));
            let removed = client.remove(&moved).unwrap().unwrap();
            assert!(!removed.contains(NAME), "{removed}");
            assert_eq!(client.remove(&removed), Ok(None));
        }
    }
}
