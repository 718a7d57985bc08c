//! The settings, the desktop and errors in the agent layer's terms.

use std::{io, path::PathBuf, process::ExitCode};

use deskhand_agent::{
    Config, PasswordSigns,
    protocol::{FrontApp, Notice},
};
use deskhand_desktop::{App, Code, Error, operation, reply};
use deskhand_os::{folders, session::SESSION_VARIABLES};
use serde_json::{Value, json};

use crate::{
    commands::{block_on, reach},
    settings::Settings,
};

/// Runs one of the agent layer's commands.
pub fn finish(work: impl Future<Output = Result<(), Notice>>) -> Result<ExitCode, Error> {
    block_on(async { work.await.map(|()| ExitCode::SUCCESS).map_err(failure) })
}

pub fn data() -> Result<PathBuf, Notice> {
    folders::data().map_err(unusable)
}

pub fn unusable(error: io::Error) -> Notice {
    let remedy = "Check the free disk space and the permissions.";
    Notice::error("io", format!("A file could not be used: {error}."), remedy)
}

pub fn settings() -> Result<Settings, Notice> {
    Settings::load().map_err(bad_settings)
}

pub fn bad_settings(error: Error) -> Notice {
    Notice {
        remedy: None,
        ..Notice::error("bad_settings", error.message, "")
    }
}

/// A notice as the command line's error.
fn failure(notice: Notice) -> Error {
    let code = match notice.code.as_str() {
        "bad_settings" => Code::InvalidSettings,
        "bad_client" => Code::InvalidFile,
        "not_found" => Code::NotFound,
        "stopped" => Code::Stopped,
        "empty_prompt" | "too_long" | "incomplete" | "unknown_agent" | "unknown_model" => {
            Code::InvalidArgument
        }
        "io" | "store_failed" | "store_too_new" | "server_failed" | "busy" => Code::Failed,
        _ => Code::Agent,
    };
    Error::new(code, notice.to_string())
}

pub fn config() -> Result<Config, Notice> {
    let settings = settings()?;
    let variables = (SESSION_VARIABLES.iter())
        .chain(&["HOME"])
        .filter_map(|name| Some((name.to_string(), std::env::var(name).ok()?)));
    Ok(Config {
        data: data()?,
        program: program()?,
        variables: variables.collect(),
        reaches: reach::list(&settings)?,
        default_agent: settings.agent,
        agents: settings.agents,
        password_signs: PasswordSigns {
            note: reply::PASSWORD_NOTE,
            parse_step,
        },
    })
}

fn parse_step(line: &str) -> Option<Value> {
    let steps = operation::parse_steps(&json!([line]).to_string()).ok()?;
    Some(json!(steps.first()?))
}

/// Remembered, because once an update replaces the binary, Linux names the old one "(deleted)".
fn program() -> Result<PathBuf, Notice> {
    static PROGRAM: std::sync::OnceLock<PathBuf> = std::sync::OnceLock::new();
    let now = std::env::current_exe().map_err(unusable)?;
    Ok(PROGRAM.get_or_init(|| now).clone())
}

/// What a prompt says of the app that it is about.
pub fn front_app(app: App) -> FrontApp {
    let window = app.windows.iter().find(|window| window.active);
    let window = window.or(app.windows.first());
    FrontApp {
        window: (window.map(|it| it.title.clone())).filter(|title| !title.is_empty()),
        name: app.name,
        pid: app.pid,
    }
}
