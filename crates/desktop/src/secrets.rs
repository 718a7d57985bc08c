//! Passwords in the system keyring, each bound to the one app that it may be filled into.

use deskhand_platform::keyring;
use deskhand_tree::text::quote_start;
use serde::{Deserialize, Serialize};

use crate::{Code, Error, Result};

const FORMAT_VERSION: u32 = 1;

/// The binding is stored with the value, out of reach of anything that can edit the settings.
#[derive(Serialize, Deserialize)]
pub(crate) struct Secret {
    version: u32,
    pub app: String,
    pub value: String,
}

/// Stores or replaces a secret. `app` is the app's whole name or id.
pub async fn store(name: &str, app: &str, value: &str) -> Result<()> {
    if [name, app, value].iter().any(|text| text.trim().is_empty()) {
        return Err(Error::invalid(
            "a secret's name, app and value may not be empty",
        ));
    }
    let secret = Secret {
        version: FORMAT_VERSION,
        app: app.to_owned(),
        value: value.to_owned(),
    };
    Ok(keyring::set(
        &key(name),
        &serde_json::to_string(&secret).map_err(Error::failed)?,
    )
    .await?)
}

pub async fn remove(name: &str) -> Result<()> {
    keyring::remove(&key(name))
        .await?
        .then_some(())
        .ok_or_else(|| missing(name))
}

pub(crate) async fn load(name: &str) -> Result<Secret> {
    let stored = keyring::get(&key(name))
        .await?
        .ok_or_else(|| missing(name))?;
    // The parser's own message could quote the value.
    let secret = serde_json::from_str(&stored).ok();
    secret
        .filter(|secret: &Secret| secret.version == FORMAT_VERSION)
        .ok_or_else(|| {
            Error::failed(format!(
                "this version cannot read the secret {}; store it again",
                quote_start(name, 80)
            ))
        })
}

fn key(name: &str) -> String {
    format!("secret:{}", name.trim().to_lowercase())
}

fn missing(name: &str) -> Error {
    let name = quote_start(name, 80);
    let remedy = "The user can store one with: deskhand secret set NAME --app APP";
    Error::new(
        Code::NotFound,
        format!("no secret is called {name}. {remedy}"),
    )
}
