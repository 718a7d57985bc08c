//! Asks an agent to delete one of its sessions, and with it the transcript that it keeps.

use serde_json::json;
use tokio::sync::mpsc;
use tokio::time::timeout;

use super::connection::{self, Failure};
use super::dialogue::{REQUEST_DEADLINE, hello};
use super::reports::ReportSocket;
use super::spawn::{self, Spawned};
use crate::config::{Agent, Config};

pub(crate) enum Deletion {
    /// The agent does not have the session, or not any more.
    Gone,
    /// The agent has no way to delete a session.
    Unsupported,
}

/// Starts the agent only to delete a session. It needs no login, and installs nothing. An error is
/// a clause for the caller's sentence.
pub(crate) async fn delete(
    agent: &Agent,
    config: &Config,
    session: &str,
) -> Result<Deletion, String> {
    if (agent.package()).is_some_and(|package| !package.is_installed(&config.data)) {
        return Err("its adapter is not installed".into());
    }
    let words = spawn::command(agent, config, &drop).await;
    let words = words.map_err(|notice| notice.message)?;
    let reports = ReportSocket::bind().map_err(|notice| notice.message)?;
    let spawned = Spawned::new(agent, config, &words, "", &reports).await;
    let mut spawned = spawned.map_err(|notice| notice.message)?;
    let hello = hello(&spawned.launch.delete_capabilities);
    let (ignored, _) = mpsc::unbounded_channel();
    let talk = connection::connect(spawned.input, spawned.output, ignored, async |agent| {
        let hello = agent.request("initialize", hello).await?;
        if !hello["agentCapabilities"]["sessionCapabilities"]["delete"].is_object() {
            return Ok(Deletion::Unsupported);
        }
        let deleted = agent.request("session/delete", json!({"sessionId": session}));
        deleted.await.map(|_| Deletion::Gone)
    });
    let result = match timeout(REQUEST_DEADLINE, talk).await {
        Ok(Some(Ok(deletion))) => Ok(deletion),
        Ok(Some(Err(Failure::NotFound(_)))) => Ok(Deletion::Gone),
        Ok(Some(Err(Failure::Refused(why)))) => Err(why),
        Ok(Some(Err(Failure::AuthRequired))) => Err("it has no key or login".into()),
        Ok(Some(Err(Failure::Closed)) | None) => Err(format!(
            "it stopped ({})",
            spawned.process.exit_reason().await
        )),
        Err(_) => Err("it did not answer for a minute".into()),
    };
    spawned.process.stop().await;
    result
}
