//! The `flow` tool. It takes names and never paths, and its steps meet the policy like any others.

use deskhand_chat::CallReport;
use deskhand_desktop::{Client, Error, Result, reply::MAX_REPLY_BYTES};
use deskhand_flows::{self as flows, Plan, RunOptions, SaveOptions, Values};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::{ToolOutput, ToolSpec, schema};

pub(crate) const NAME: &str = "flow";
const DESCRIPTION: &str = "Flows are saved steps that replay in one call. List them, run one, or, \
    if the user asks, save your actions since the last save as a new one";

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Arguments {
    action: Action,
    name: Option<String>,
    /// run: parameters' values. save: text in the steps that becomes a parameter, as {"city": "Oslo"}
    #[serde(default)]
    set: Map<String, Value>,
    /// save: what it does
    #[serde(default)]
    description: String,
    /// save: only this many of your latest actions
    last: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Action {
    List,
    Run,
    Save,
}

pub(crate) fn spec() -> ToolSpec {
    ToolSpec {
        name: NAME.into(),
        description: DESCRIPTION.into(),
        schema: schema::of::<Arguments>(),
        read_only: false,
    }
}

pub(crate) async fn call(
    desktop: &Client,
    arguments: Map<String, Value>,
    for_host: &mut CallReport,
) -> Result<ToolOutput> {
    let arguments: Arguments = schema::parse(NAME, arguments)?;
    let file = || match &arguments.name {
        Some(name) => flows::file_named(name),
        None => Err(Error::invalid("give the flow's name")),
    };
    let as_text = |value: &Value| {
        value
            .as_str()
            .map_or_else(|| value.to_string(), str::to_owned)
    };
    let values: Values = arguments
        .set
        .iter()
        .map(|(name, value)| (name.clone(), as_text(value)))
        .collect();
    match arguments.action {
        Action::List => {
            let flows = flows::list()?;
            Ok(bounded(format!("{} flows", flows.len()), &flows).into())
        }
        Action::Run => {
            let mut plan = Plan::load(&file()?)?;
            let secrets =
                (plan.main().flow.parameters.iter()).filter(|(_, parameter)| parameter.secret);
            (for_host.passwords).extend(secrets.filter_map(|(name, _)| values.get(name).cloned()));
            let options = RunOptions {
                values,
                ..RunOptions::default()
            };
            let report = flows::run(desktop, &mut plan, &options).await?;
            let cause = report.error.as_ref().map(|error| error.message.clone());
            for_host.error = (!report.passed).then(|| cause.unwrap_or_else(|| report.summary()));
            let head = report
                .error
                .as_ref()
                .map_or_else(|| report.summary(), ToString::to_string);
            Ok(ToolOutput {
                failed: !report.passed,
                ..bounded(head, &report.steps).into()
            })
        }
        Action::Save => {
            let (file, description, last) = (Some(file()?), arguments.description, arguments.last);
            let options = SaveOptions {
                file,
                description,
                parameters: values,
                last,
                replace: false,
            };
            let stored = flows::save(desktop, options).await?.stored;
            Ok(bounded(
                format!("Saved {} with these steps:", stored.name()),
                &stored.flow.steps,
            )
            .into())
        }
    }
}

/// Appends as many of the lines as a reply may hold.
fn bounded(mut text: String, lines: &[impl ToString]) -> String {
    for (shown, line) in lines.iter().map(ToString::to_string).enumerate() {
        if text.len() + line.len() + 40 > MAX_REPLY_BYTES {
            return format!("{text}\n({} more)", lines.len() - shown);
        }
        text = text + "\n" + &line;
    }
    text
}
