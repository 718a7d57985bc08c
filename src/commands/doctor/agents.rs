//! The agent's and the reaches' part of `deskhand doctor`.

use deskhand_agent::{Config, check, protocol::Notice};
use deskhand_os::Finding;
use futures_util::future::join_all;

use crate::{agent, commands::reach};

/// Opens a session with the default agent, without a prompt, and starts every reach.
pub async fn findings() -> Vec<Finding> {
    let config = match agent::config() {
        Ok(config) => config,
        Err(notice) => return vec![finding("agent", Err(notice))],
    };
    let reaches = config.reaches.iter().map(async |it| {
        let check = format!("reach {}", it.name);
        finding(&check, reach::check(it).await).optional()
    });
    let (agent, reaches) = tokio::join!(default_agent(&config), join_all(reaches));
    std::iter::once(agent).chain(reaches).collect()
}

async fn default_agent(config: &Config) -> Finding {
    match check::agent(config, config.default_agent()).await {
        Err(notice) if notice.code == "not_checked" => finding("agent", Err(notice)).optional(),
        result => finding("agent", result),
    }
}

fn finding(check: &str, result: Result<String, Notice>) -> Finding {
    match result {
        Ok(detail) => Finding::passed(check, detail),
        Err(notice) => Finding::failed(check, notice.message, notice.remedy.unwrap_or_default()),
    }
}
