//! Between the launcher and the user's flows.

use deskhand_agent::protocol::Turn;
use deskhand_desktop::{Caller, Client, Error};
use deskhand_flows as flows;
use deskhand_flows::{RunOptions, Stored};
use deskhand_launcher::{self as ui, Event, Notice};

use super::desktop::Desktop;

/// A broken flow is listed too: its summary says what is wrong with it.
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
        let mut stored = Stored::load(&flows::file_named(&name)?)?;
        let options = RunOptions {
            values: values.into_iter().collect(),
            ..RunOptions::default()
        };
        let report = flows::run(&Client::new(Caller::Flow), &mut stored, &options).await;
        desktop.ui.send(Event::Acting(None));
        report?.error.map_or(Ok(()), Err)
    });
}

pub fn save(desktop: &Desktop, turn: Option<Turn>, name: String) {
    desktop.spawn(async move |desktop| {
        let turn = turn.ok_or_else(|| Error::failed("this chat has no turn to save"))?;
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
            .send(Event::Report(Notice::info("Saved as a flow")));
        Ok(())
    });
}
