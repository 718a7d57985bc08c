//! Checks the agent and the extra MCP servers for `deskhand doctor`, by running them with no prompt.

use std::sync::Arc;
use std::time::Duration;

use deskhand_chat::{Code, Notice};
use deskhand_desktop::Finding;
use futures_util::future::join_all;
use tokio::time::timeout;

use crate::acp::{Login, Session, SessionEvent};
use crate::adapter;
use crate::config::Config;
use crate::settings::Settings;

/// Claude Code may open a session before it knows whether it is logged in.
const LOGIN_DEADLINE: Duration = Duration::from_secs(10);

/// Checks the default agent and every extra MCP server.
pub async fn findings(settings: Settings) -> Vec<Finding> {
    let config = match Config::new(settings) {
        Ok(config) => config,
        Err(notice) => return vec![finding("agent", Err(notice))],
    };
    let servers = config.servers.iter().map(async |server| {
        let check = format!("reach {}", server.name);
        finding(&check, server.check().await).optional()
    });
    let (agent, servers) = tokio::join!(default_agent(&config), join_all(servers));
    let agent = match agent {
        Err(notice) if notice.code == Code::NotChecked => finding("agent", Err(notice)).optional(),
        result => finding("agent", result),
    };
    std::iter::once(agent).chain(servers).collect()
}

fn finding(check: &str, result: Result<String, Notice>) -> Finding {
    match result {
        Ok(detail) => Finding::passed(check, detail),
        Err(notice) => Finding::failed(check, notice.message, notice.remedy.unwrap_or_default()),
    }
}

/// Starts the agent and opens a session. It installs nothing, and does not find out whether the
/// model will accept the key.
async fn default_agent(config: &Config) -> Result<String, Notice> {
    let agent = config.agent(config.default_agent())?;
    let label = &agent.label;
    if let Some(package) = agent.package()
        && !package.is_installed(&config.data)
    {
        package.interpreter(&package.folder(&config.data)).await?;
        return Err(Notice::error(
            Code::NotChecked,
            format!("{label} is not checked, since its adapter is not installed yet."),
            format!(
                "The first request installs it, and so does `deskhand setup download {}`.",
                agent.name
            ),
        ));
    }
    let mut config = config.clone();
    config.servers.clear();
    let mut session = Session::start(agent.clone(), Arc::new(config), None, None);
    let (mut started, mut login) = (false, Login::Unknown);
    let mut failure = None;
    while !started || (login == Login::Unknown && agent.builtin.is_some()) {
        match timeout(LOGIN_DEADLINE, session.events.recv()).await {
            Ok(Some(SessionEvent::Started(_))) => started = true,
            Ok(Some(SessionEvent::Login(known))) => login = known,
            Ok(Some(SessionEvent::Failed(notice))) => failure = Some(notice),
            Ok(None) => break,
            Err(_) if started => break,
            _ => {}
        }
    }
    let _ = session.stop().await;
    match (failure, login) {
        (Some(notice), _) => Err(notice),
        (None, Login::Missing) => Err(adapter::not_logged_in(&agent)),
        (None, Login::Present(login)) => Ok(format!("{label} opens a session ({login})")),
        (None, Login::Unknown) if agent.builtin.is_some() => Err(Notice::error(
            Code::NotChecked,
            format!("{label} opens a session, but did not say in time whether it is logged in."),
            "Run `deskhand doctor` again when the machine is less busy.",
        )),
        (None, Login::Unknown) => Ok(format!("{label} opens a session")),
    }
}
