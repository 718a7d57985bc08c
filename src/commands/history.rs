//! `deskhand history`: the conversations of the launcher and of `ask`.

use std::process::ExitCode;

use clap::Subcommand;
use deskhand_agent::{Store, data_folder, discard};
use deskhand_chat::{ChatId, Notice};
use deskhand_setup::settings::agent_config;
use deskhand_terminal::{describe, without_controls};
use serde_json::{Value, json};

use super::block_on_agent;
use crate::output::Output;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(subcommand)]
    action: Option<Action>,
    /// List at most this many
    #[arg(long, global = true, default_value_t = 20)]
    limit: usize,
}

#[derive(Subcommand)]
enum Action {
    /// List the newest conversations (the default)
    List,
    /// List the conversations that hold all these words
    Search {
        #[arg(required = true)]
        words: Vec<String>,
    },
    /// Print a conversation, by default the latest
    Show { chat: Option<String> },
    /// Delete a conversation, and the agents' own transcripts of it
    Delete { chat: String },
}

pub fn run(arguments: Arguments, output: Output) -> deskhand_desktop::Result<ExitCode> {
    block_on_agent(history(arguments, output)).map(|()| ExitCode::SUCCESS)
}

async fn history(arguments: Arguments, output: Output) -> Result<(), Notice> {
    let store = Store::open(&data_folder()?)?;
    let (value, text) = match arguments.action.unwrap_or(Action::List) {
        Action::List => list(&store, "", arguments.limit)?,
        Action::Search { words } => list(&store, &words.join(" "), arguments.limit)?,
        Action::Show { chat } => {
            let chat = store.find(chat.map(ChatId))?;
            let conversation = store.load(&chat)?.unwrap_or_default();
            let lines: Vec<_> = conversation.entries.iter().map(describe).collect();
            let mut value = json!(conversation);
            value["chat"] = json!(chat);
            (value, lines.join("\n"))
        }
        Action::Delete { chat } => {
            let chat = store.find(Some(ChatId(chat)))?;
            store.delete(&chat)?;
            let notices = discard::delete_sessions(&store, &agent_config(), &chat).await;
            let left: String = notices.iter().map(|it| format!("\n{it}")).collect();
            let value = json!({"deleted": chat, "notices": notices});
            (value, format!("Deleted {chat}.{left}"))
        }
    };
    output.print(without_controls(&text), || value);
    Ok(())
}

fn list(store: &Store, query: &str, limit: usize) -> Result<(Value, String), Notice> {
    let chats = store.search(query, limit)?;
    let lines = chats.iter().map(|it| {
        let when = it.updated.to_zoned_datetime(jiff::tz::TimeZone::system());
        let when = when.strftime("%Y-%m-%d %H:%M");
        format!("{}  {when}  {:<6}  {}", it.chat, it.agent, it.title)
    });
    let text = match chats.len() {
        0 => "No conversation found.".into(),
        _ => lines.collect::<Vec<_>>().join("\n"),
    };
    Ok((json!({"chats": chats}), text))
}
