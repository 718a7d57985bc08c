//! The check of an agent for `deskhand doctor`, which really runs it and spends no prompt.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::timeout;

use crate::acp::{Login, Session, SessionEvent};
use crate::adapter;
use crate::config::Config;
use crate::protocol::Notice;

/// Claude Code may open a session before it knows whether it is logged in.
const LOGIN_DEADLINE: Duration = Duration::from_secs(10);

/// Starts the agent and opens a session. It installs nothing, and cannot tell a key that the model
/// will refuse from a good one.
pub async fn agent(config: &Config, name: &str) -> Result<String, Notice> {
    let agent = config.agent(name)?;
    let label = &agent.label;
    if let Some(package) = agent.package()
        && !package.is_installed(&config.data)
    {
        package.interpreter(&package.folder(&config.data)).await?;
        return Err(Notice::error(
            "not_checked",
            format!("{label} is not checked, since its adapter is not installed yet."),
            format!(
                "The first request installs it, and so does `deskhand setup download {}`.",
                agent.name
            ),
        ));
    }
    let mut config = config.clone();
    config.reaches.clear();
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
            "not_checked",
            format!("{label} opens a session, but did not say in time whether it is logged in."),
            "Run `deskhand doctor` again when the machine is less busy.",
        )),
        (None, Login::Unknown) => Ok(format!("{label} opens a session")),
    }
}
