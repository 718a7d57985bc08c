//! A flow, and its text form.

use std::collections::BTreeMap;

use deskhand_desktop::{Error, Result, lookalike, recording::MAX_STEPS};
use deskhand_heal::Caution;
use deskhand_tree::text::quote_start;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use toml::{Spanned, Table};

use crate::{
    Entry,
    placeholders::{self, Values},
};

const VERSION: i64 = 1;

/// A list of steps with its parameters: the contents of a `.flow.toml` file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Flow {
    pub description: String,
    /// The app of the steps that name none.
    pub app: Option<String>,
    pub caution: Caution,
    pub parameters: BTreeMap<String, Parameter>,
    pub steps: Vec<Entry>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Parameter {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub default: Option<String>,
    /// Its value is kept out of every report and file.
    pub secret: bool,
}

#[derive(Deserialize)]
struct Versioned {
    version: Option<i64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct FlowFile {
    #[serde(rename = "version")]
    _version: i64,
    #[serde(default)]
    description: String,
    app: Option<String>,
    caution: Option<String>,
    #[serde(default)]
    parameters: BTreeMap<String, Spanned<toml::Value>>,
    #[serde(default)]
    step: Vec<Spanned<Table>>,
}

impl Flow {
    /// Reads a flow's TOML. An error names the line.
    pub fn parse(text: &str) -> std::result::Result<Self, String> {
        let breaks = Vec::from_iter(text.match_indices('\n').map(|(at, _)| at));
        let line = |offset: usize| 1 + breaks.partition_point(|&at| at < offset);
        let located = |error: toml::de::Error| {
            let at = line(error.span().unwrap_or_default().start);
            let hint = lookalike::hint(text, error.span());
            format!("line {at}: {}{hint}", error.message())
        };
        match toml::from_str::<Versioned>(text).map_err(located)?.version {
            Some(VERSION) => {}
            Some(other) => {
                return Err(format!(
                    "it has format version {other}, and this deskhand reads version {VERSION}; update deskhand"
                ));
            }
            None => return Err(format!("a flow starts with the line `version = {VERSION}`")),
        }
        let written: FlowFile = toml::from_str(text).map_err(located)?;
        if !(1..=MAX_STEPS).contains(&written.step.len()) {
            let count = written.step.len();
            return Err(format!(
                "it has {count} steps; a flow has from 1 to {MAX_STEPS}, each under `[[step]]`"
            ));
        }
        let mut flow = Self {
            description: written.description,
            app: written.app,
            caution: written
                .caution
                .map_or(Ok(Caution::default()), |word| word.parse())?,
            ..Self::default()
        };
        for (name, value) in written.parameters {
            let at = line(value.span().start);
            let parameter = Parameter::parse(&name, value.into_inner());
            flow.parameters.insert(
                name,
                parameter.map_err(|cause| format!("line {at}: {cause}"))?,
            );
        }
        for (table, number) in written.step.into_iter().zip(1..) {
            let at = line(table.span().start);
            let step = Entry::parse(table.into_inner(), at);
            flow.steps
                .push(step.map_err(|cause| format!("line {at}, step {number}: {cause}"))?);
        }
        Ok(flow)
    }

    /// Writes the flow as [`Flow::parse`] reads it.
    pub fn to_toml(&self) -> String {
        let entry = |key: &str, value: &Value| {
            let value = value
                .serialize(toml::ser::ValueSerializer::new(&mut String::new()))
                .map(|text| text.clone());
            format!(
                "{} = {}\n",
                toml_edit::Key::new(key),
                value.unwrap_or_default()
            )
        };
        let mut text = format!("version = {VERSION}\n");
        if !self.description.is_empty() {
            text += &entry("description", &self.description.as_str().into());
        }
        if let Some(app) = &self.app {
            text += &entry("app", &app.as_str().into());
        }
        if self.caution != Caution::default() {
            text += &entry("caution", &self.caution.to_string().into());
        }
        if !self.parameters.is_empty() {
            text += "\n[parameters]\n";
        }
        for (name, parameter) in &self.parameters {
            text += &match &parameter.default {
                Some(default) if !parameter.secret => entry(name, &default.as_str().into()),
                _ => entry(name, &serde_json::json!(parameter)),
            };
        }
        for step in &self.steps {
            text += "\n[[step]]\n";
            for (key, value) in &step.fields() {
                text += &entry(key, value);
            }
        }
        text
    }

    /// Returns a value for each parameter: the given one, or else its default. Fails if a given
    /// name is unknown, or a parameter has neither.
    pub fn values(&self, given: &Values) -> Result<Values> {
        if let Some(unknown) = given
            .keys()
            .find(|name| !self.parameters.contains_key(*name))
        {
            let known: Vec<&str> = self.parameters.keys().map(String::as_str).collect();
            let known = if known.is_empty() {
                "none".into()
            } else {
                known.join(", ")
            };
            let unknown = quote_start(unknown, 64);
            return Err(Error::invalid(format!(
                "the flow has no parameter {unknown}; it has: {known}"
            )));
        }
        let values = self.parameters.iter().map(|(name, parameter)| {
            let value = given
                .get(name)
                .or(parameter.default.as_ref())
                .ok_or_else(|| {
                    let way = if parameter.secret {
                        format!("--set-from {name}=FILE")
                    } else {
                        format!("--set {name}=VALUE")
                    };
                    Error::invalid(format!(
                        "the parameter {name} has no value; give one with {way}"
                    ))
                })?;
            Ok((name.clone(), value.clone()))
        });
        values.collect()
    }
}

impl Parameter {
    fn parse(name: &str, value: toml::Value) -> std::result::Result<Self, String> {
        if !placeholders::is_name(name) {
            return Err("a parameter's name is made of letters, digits, - and _".into());
        }
        if value.is_table() {
            return (value.try_into()).map_err(|error: toml::de::Error| error.message().into());
        }
        Ok(Self {
            default: Some(text_of(value)?),
            secret: false,
        })
    }
}

/// Reads a parameter's value, which may be written without quotes where that loses nothing.
pub(crate) fn text_of(value: toml::Value) -> std::result::Result<String, &'static str> {
    match value {
        toml::Value::String(text) => Ok(text),
        toml::Value::Array(_) | toml::Value::Table(_) => Err("a parameter is text, not a list"),
        toml::Value::Float(_) => {
            Err("put a decimal number in quotes, so that it is typed as written")
        }
        plain => Ok(plain.to_string()),
    }
}
