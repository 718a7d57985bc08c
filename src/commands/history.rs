//! `deskhand history`: the conversations of the launcher and of `ask`.

use std::process::ExitCode;

use clap::Subcommand;
use deskhand_agent::protocol::{ChatId, Notice};
use deskhand_agent::{Store, discard};
use serde_json::{Value, json};

use crate::agent;
use crate::output::Output;
use crate::screen::{describe, inert};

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
    agent::finish(history(arguments, output))
}

async fn history(arguments: Arguments, output: Output) -> Result<(), Notice> {
    let store = Store::open(&agent::data()?)?;
    let (value, text) = match arguments.action.unwrap_or(Action::List) {
        Action::List => list(&store, "", arguments.limit)?,
        Action::Search { words } => list(&store, &words.join(" "), arguments.limit)?,
        Action::Show { chat } => {
            let chat = existing(&store, chat)?;
            let conversation = store.load(&chat)?.unwrap_or_default();
            let lines: Vec<_> = conversation.entries.iter().map(describe).collect();
            let mut value = json!(conversation);
            value["chat"] = json!(chat);
            (value, lines.join("\n"))
        }
        Action::Delete { chat } => {
            let chat = ChatId(chat);
            if !store.delete(&chat)? {
                return Err(not_found(&chat));
            }
            let notices = discard::delete_sessions(&store, &agent::config(), &chat).await;
            let left: String = notices.iter().map(|it| format!("\n{it}")).collect();
            let value = json!({"deleted": chat, "notices": notices});
            (value, format!("Deleted {chat}.{left}"))
        }
    };
    output.print(inert(&text), || value);
    Ok(())
}

/// The named conversation, or else the latest.
pub fn existing(store: &Store, chat: Option<String>) -> Result<ChatId, Notice> {
    match chat.map(ChatId) {
        Some(chat) if store.load(&chat)?.is_some() => Ok(chat),
        Some(chat) => Err(not_found(&chat)),
        None => store.latest()?.ok_or_else(|| {
            let remedy = "Start one with `deskhand ask \"...\"`.";
            Notice::error("not_found", "There is no conversation yet.", remedy)
        }),
    }
}

fn not_found(chat: &ChatId) -> Notice {
    let message = format!("There is no conversation {:?}.", chat.0);
    Notice::error("not_found", message, "`deskhand history` lists them.")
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
