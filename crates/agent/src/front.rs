//! The app that a request is about.

use deskhand_chat::FrontApp;
use deskhand_desktop::{App, Caller, Client, Operation, Reply, Result, operation};

/// Prepares the desktop for a new request: lifts an earlier stop, and describes the app with this
/// pid, or else the app in front. Returns `None` if that app has quit.
pub async fn begin_request(person: &Client, pid: Option<u32>) -> Result<Option<FrontApp>> {
    person.resume().await?;
    // An agent's client gets no window titles from an app that is off limits.
    let agent = Client::new(Caller::Agent { session: None });
    let mut app = agent.front().await?;
    if pid.is_some() && app.as_ref().map(|app| app.pid) != pid {
        app = match agent.run(Operation::Apps(operation::Apps {})).await? {
            Reply::Apps(apps) => apps.into_iter().find(|app| Some(app.pid) == pid),
            _ => None,
        };
    }
    Ok(app.map(describe))
}

fn describe(app: App) -> FrontApp {
    let window = app.windows.iter().find(|window| window.active);
    let window = window.or(app.windows.first());
    FrontApp {
        window: (window.map(|it| it.title.clone())).filter(|title| !title.is_empty()),
        name: app.name,
        pid: app.pid,
    }
}
