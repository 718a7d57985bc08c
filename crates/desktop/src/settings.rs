//! The settings file, and the parts of it that the service obeys.

use std::{io, path::Path};

use deskhand_os::files;
use serde::{
    Deserialize, Deserializer,
    de::{DeserializeOwned, Error as _},
};
use toml_edit::DocumentMut;

use crate::{Code, Error, Result, lookalike};

const MAX_BYTES: u64 = 1 << 20;

/// `[policy]`
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Policy {
    pub mode: Mode,
    /// Closed to agents, besides password managers and credential prompts.
    #[serde(deserialize_with = "single_names")]
    pub blocked_apps: Vec<String>,
    /// Taken off the built-in list of blocked apps.
    pub unblocked_apps: Vec<String>,
    /// Apps in which nothing is asked.
    pub trusted_apps: Vec<String>,
    /// Sites on whose pages nothing is asked.
    pub trusted_sites: Vec<String>,
}

/// Two names in one entry would match no app, and leave both open.
fn single_names<'de, D: Deserializer<'de>>(input: D) -> std::result::Result<Vec<String>, D::Error> {
    let is_separator = |c| ",;|\"“”\n\t，、；".contains(c);
    let names = Vec::<String>::deserialize(input)?;
    match names.iter().find(|name| name.contains(is_separator)) {
        Some(joined) => {
            let parts = joined
                .split(is_separator)
                .map(|part| part.trim_matches([' ', '\'']));
            let parts: Vec<&str> = parts.filter(|part| !part.is_empty()).collect();
            Err(D::Error::custom(format!(
                "{joined:?} is not the name of one app. Give each its own quotes: {parts:?}"
            )))
        }
        None => Ok(names),
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    #[default]
    Ask,
    ReadOnly,
    Trust,
}

impl<'de> Deserialize<'de> for Mode {
    fn deserialize<D: Deserializer<'de>>(input: D) -> std::result::Result<Self, D::Error> {
        let word = String::deserialize(input)?;
        match word.trim().to_lowercase().replace(['-', '_'], "").as_str() {
            "ask" => Ok(Self::Ask),
            "readonly" => Ok(Self::ReadOnly),
            "trust" => Ok(Self::Trust),
            _ => Err(D::Error::unknown_variant(
                &word,
                &["ask", "read-only", "trust"],
            )),
        }
    }
}

/// `[service]`
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ServiceSettings {
    /// The service ends after this long without a client, and its refs with it.
    pub idle_seconds: u32,
}

impl Default for ServiceSettings {
    fn default() -> Self {
        Self { idle_seconds: 900 }
    }
}

/// Reads a settings file as `T`. A missing file is an empty one.
pub fn read<T: DeserializeOwned>(file: &Path) -> Result<T> {
    let text = text(file)?;
    toml::from_str(&text).map_err(|error| {
        let hint = lookalike::hint(&text, error.span());
        broken(file, error.to_string().trim_end().to_owned() + hint)
    })
}

/// Changes a settings file, and keeps its comments and layout. A crash leaves the old file whole.
pub fn edit(file: &Path, change: impl FnOnce(&mut DocumentMut)) -> Result<()> {
    let mut document: DocumentMut = text(file)?.parse().map_err(|error| broken(file, error))?;
    change(&mut document);
    Ok(files::save(file, document.to_string().as_bytes())?)
}

fn text(file: &Path) -> Result<String> {
    match files::read(file, MAX_BYTES) {
        Ok(bytes) => String::from_utf8(bytes).map_err(|_| broken(file, "it is not UTF-8 text")),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(String::new()),
        Err(error) => Err(broken(file, error)),
    }
}

fn broken(file: &Path, cause: impl ToString) -> Error {
    let (file, cause) = (file.display(), cause.to_string());
    let message = format!(
        "the settings in {file} cannot be used: {}\nMend that file, or remove it.",
        cause.trim_end()
    );
    Error::new(Code::InvalidSettings, message)
}
