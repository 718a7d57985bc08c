//! Lists, runs and saves the user's flows for the launcher.

use crate::{self as ui, Event};
use deskhand_chat::{Code, Notice, Turn};
use deskhand_desktop::{Caller, Client};
use deskhand_flows::{self as flows, Plan, RunOptions};

use super::desktop::Desktop;

/// Lists the flows. The summary of a broken one says what is wrong with it.
pub fn list() -> Vec<ui::Flow> {
    let row = |flow: flows::Summary| ui::Flow {
        name: flow.name,
        summary: flow.summary,
        parameters: (flow.parameters.into_iter())
            .filter(|(_, parameter)| parameter.default.is_none())
            .map(|(name, parameter)| ui::Parameter {
                name,
                secret: parameter.secret,
            })
            .collect(),
    };
    flows::list().into_iter().flatten().map(row).collect()
}

pub fn run(desktop: &Desktop, name: String, values: Vec<(String, String)>) {
    desktop.spawn(async move |desktop| {
        let mut plan = Plan::load(&flows::file_named(&name)?)?;
        let options = RunOptions {
            values: values.into_iter().collect(),
            ..RunOptions::default()
        };
        let report = flows::run(&Client::new(Caller::Flow), &mut plan, &options).await;
        desktop.ui.send(Event::Acting(None));
        report?.error.map_or(Ok(()), Err)
    });
}

pub fn save(desktop: &Desktop, turn: Turn, name: String) {
    desktop.spawn(async move |desktop| {
        let end = turn.end.map_or_else(jiff::Timestamp::now, |end| end.at);
        flows::save_turn(
            &desktop.person,
            &turn.session,
            turn.started..=end,
            &name,
            "",
        )
        .await?;
        desktop.ui.send(Event::Flows(list()));
        desktop
            .ui
            .send(Event::Report(Notice::info(Code::Note, "Saved as a flow")));
        Ok(())
    });
}
