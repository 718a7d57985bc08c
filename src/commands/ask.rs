//! `deskhand ask`

use std::process::ExitCode;

use deskhand_chat::ChatId;
use deskhand_desktop::Result;
use deskhand_setup::settings::agent_config;
use deskhand_terminal::{Ask, ask};
use serde_json::json;

use super::block_on_agent;
use crate::output::Output;

#[derive(clap::Args)]
pub struct Arguments {
    /// What you want done, in the app in front unless you name another
    #[arg(required = true, value_name = "REQUEST")]
    words: Vec<String>,
    /// claude, codex, or an agent from the settings
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
    /// One of the agent's models
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
    /// Go on with the latest conversation, whether it was here or in the launcher
    #[arg(long = "continue", short = 'c')]
    latest: bool,
    /// Go on with this conversation of `deskhand history`
    #[arg(long, value_name = "ID", conflicts_with = "latest")]
    chat: Option<String>,
}

pub fn run(arguments: Arguments, output: Output) -> Result<ExitCode> {
    let request = Ask {
        text: arguments.words.join(" "),
        agent: arguments.agent,
        model: arguments.model,
        chat: arguments.chat.map(ChatId),
        latest: arguments.latest,
        quiet: output.json,
    };
    let answered = block_on_agent(ask(request, agent_config))?;
    if output.json {
        output.print("", || json!(answered));
    }
    Ok(ExitCode::SUCCESS)
}
