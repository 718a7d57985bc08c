//! `deskhand host`

use std::process::ExitCode;

use deskhand_agent::protocol::{Event, Notice};
use deskhand_agent::{Host, write_event};
use deskhand_desktop::Error;

use crate::agent::{config, data, finish};

/// Serves the launcher on the standard streams, until it closes them.
pub fn run() -> Result<ExitCode, Error> {
    finish(serve())
}

async fn serve() -> Result<(), Notice> {
    let mut output = tokio::io::stdout();
    let (host, mut events) = match data().and_then(|data| Host::start(&data, config)) {
        Ok(started) => started,
        Err(notice) => {
            let _ = write_event(&mut output, &Event::Problem { notice }).await;
            std::process::exit(1);
        }
    };
    tokio::spawn(host.read_requests(tokio::io::stdin()));
    while let Some(event) = events.recv().await {
        // If the launcher has gone, its requests end too, and the agents are stopped in good order.
        let _ = write_event(&mut output, &event).await;
    }
    Ok(())
}
