//! Deleting the agents' own sessions of a conversation that was deleted, or that held a password.
//!
//! The store lists them until they are gone, so neither a crash nor a failure loses track of one.

use deskhand_chat::{ChatId, Code, Notice};

use crate::acp::{self, Deletion};
use crate::config::Config;
use crate::store::{Store, Upstream};

/// Deletes the chat's discarded sessions, and says which are left. If the chat has been deleted,
/// what is left from earlier deletions is tried again too.
pub async fn delete_sessions(
    store: &Store,
    config: &Result<Config, Notice>,
    chat: &ChatId,
) -> Vec<Notice> {
    let notices = async {
        let deleted = store.deleted_with_sessions()?;
        let is_deleted = deleted.contains(chat);
        let notices = delete_those_of(store, config, chat, is_deleted).await?;
        for other in deleted.iter().filter(|other| is_deleted && *other != chat) {
            delete_those_of(store, config, other, true).await?;
        }
        Ok(notices)
    };
    notices.await.unwrap_or_else(|notice| vec![notice])
}

async fn delete_those_of(
    store: &Store,
    config: &Result<Config, Notice>,
    chat: &ChatId,
    is_deleted: bool,
) -> Result<Vec<Notice>, Notice> {
    let mut notices = Vec::new();
    for link in store.discarded(chat)? {
        let (agent, session) = (&link.agent, &link.session);
        let left = format!("The agent {agent:?} still has its own transcript (session {session})");
        match delete(config, &link).await {
            Ok(Deletion::Gone) => store.remove_discarded(&link)?,
            Ok(Deletion::Unsupported) if is_deleted => {
                store.remove_discarded(&link)?;
                let message = format!("The agent {agent:?} cannot delete a transcript of its own.");
                notices.push(Notice::info(Code::SessionKept, message));
            }
            // It stays listed, so that it is never resumed.
            Ok(Deletion::Unsupported) => {}
            Err(why) => notices.push(Notice::error(
                Code::SessionKept,
                format!("{left}: {}.", why.trim_end_matches('.')),
                match is_deleted {
                    true => "It is tried again when you next delete a conversation.",
                    false => "It is tried again when this conversation is next closed.",
                },
            )),
        }
    }
    notices.dedup();
    Ok(notices)
}

async fn delete(config: &Result<Config, Notice>, link: &Upstream) -> Result<Deletion, String> {
    let config = config.as_ref().map_err(|notice| notice.message.clone())?;
    let agent = config.agent(&link.agent).map_err(|notice| notice.message)?;
    acp::delete(&agent, config, &link.session).await
}
