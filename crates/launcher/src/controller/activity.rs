//! The activity log, as the launcher lists it.

use crate::time::when;
use crate::{self as ui, Event};
use deskhand_desktop::log::{self, Log};

use super::capitalised;
use super::desktop::Desktop;

const ROWS: usize = 300;

pub fn read(desktop: &Desktop, clear_first: bool) {
    desktop.spawn(async move |desktop| {
        let log = Log::open()?;
        if clear_first {
            log.clear()?;
        }
        let newest_first = log.last(ROWS)?.into_iter().rev();
        desktop
            .ui
            .send(Event::Log(newest_first.map(log_line).collect()));
        Ok(())
    });
}

fn log_line(entry: log::Entry) -> ui::LogLine {
    let worked = matches!(&*entry.result, "ok" | "changed" | "no_change");
    let handed = format!(
        "{} bytes{} to the agent",
        entry.bytes,
        if entry.pixels { " and pixels" } else { "" }
    );
    let who = match &*entry.caller {
        "agent" => &handed,
        "flow" => "by a flow",
        _ => "by you",
    };
    let result = if matches!(&*entry.result, "ok" | "changed") {
        String::new()
    } else {
        entry.result.replace('_', " ")
    };
    let parts = [&*entry.app, &result, who]
        .into_iter()
        .filter(|part| !part.is_empty());
    ui::LogLine {
        when: when(entry.time),
        detail: parts.collect::<Vec<_>>().join(" · "),
        action: if entry.summary.is_empty() {
            capitalised(&entry.operation)
        } else {
            entry.summary
        },
        failed: !worked,
    }
}
