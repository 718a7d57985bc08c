//! A flow, and its text form.

use std::collections::{BTreeMap, BTreeSet};

use deskhand_heal::Caution;
use deskhand_tree::{
    Selector,
    text::{quote, quote_start},
};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use toml::{Spanned, Table};

use super::template::{self, Values};
use crate::{Error, Operation, Result, operation::Seconds};

const VERSION: i64 = 1;
pub(super) const MAX_STEPS: usize = 2000;

/// The arguments that hold selectors.
const SELECTORS: [&str; 6] = ["target", "into", "from", "to", "selector", "under"];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Flow {
    pub description: String,
    /// For the steps that name none.
    pub app: Option<String>,
    pub caution: Caution,
    pub parameters: BTreeMap<String, Parameter>,
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Parameter {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub default: Option<String>,
    /// Its value is kept out of every report and file.
    pub secret: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    /// Its text may hold placeholders.
    pub operation: Operation,
    pub checks: Checks,
    /// Where it starts in the file; 0 if it is in none yet.
    pub line: usize,
}

/// What a step has besides its operation.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Checks {
    /// Selectors that match afterwards.
    #[serde(
        skip_serializing_if = "Vec::is_empty",
        deserialize_with = "one_or_many"
    )]
    pub expect: Vec<String>,
    #[serde(
        skip_serializing_if = "Vec::is_empty",
        deserialize_with = "one_or_many"
    )]
    pub expect_gone: Vec<String>,
    /// The state of the target afterwards.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expect_checked: Option<bool>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub expect_change: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub irreversible: bool,
    /// How long to wait for the target, and then for the effect.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub within: Option<Seconds>,
    /// The entry of the context file that says what the app looked like.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub context: Option<String>,
}

const CHECK_KEYS: [&str; 7] = [
    "expect",
    "expect_gone",
    "expect_checked",
    "expect_change",
    "irreversible",
    "within",
    "context",
];

fn one_or_many<'de, D: serde::Deserializer<'de>>(
    input: D,
) -> std::result::Result<Vec<String>, D::Error> {
    match Value::deserialize(input)? {
        Value::String(one) => Ok(vec![one]),
        many => Vec::deserialize(many).map_err(serde::de::Error::custom),
    }
}

#[derive(Deserialize)]
struct Versioned {
    version: Option<i64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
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
    /// The error names the line.
    pub fn parse(text: &str) -> std::result::Result<Self, String> {
        let line = |offset: usize| 1 + text.bytes().take(offset).filter(|&b| b == b'\n').count();
        let located = |error: toml::de::Error| {
            let at = line(error.span().unwrap_or_default().start);
            format!("line {at}: {}", error.message())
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
        let written: Written = toml::from_str(text).map_err(located)?;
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
            let step = Step::parse(table.into_inner(), at, &flow.parameters);
            flow.steps
                .push(step.map_err(|cause| format!("line {at}, step {number}: {cause}"))?);
        }
        Ok(flow)
    }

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
            for (key, value) in fields(&step.operation).iter().chain(&fields(&step.checks)) {
                text += &entry(key, value);
            }
        }
        text
    }

    /// The given values and the defaults. Fails on a name that is unknown, or has neither.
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
        if !template::is_name(name) {
            return Err("a parameter's name is made of letters, digits, - and _".into());
        }
        let default = match value {
            toml::Value::Table(_) => {
                return value
                    .try_into()
                    .map_err(|error: toml::de::Error| error.message().into());
            }
            toml::Value::Array(_) => return Err("a parameter is text, not a list".into()),
            toml::Value::String(text) => text,
            toml::Value::Float(_) => {
                return Err(
                    "put a decimal number in quotes, so that it is typed as written".into(),
                );
            }
            plain => plain.to_string(),
        };
        Ok(Self {
            default: Some(default),
            secret: false,
        })
    }
}

impl Step {
    fn parse(
        mut table: Table,
        line: usize,
        parameters: &BTreeMap<String, Parameter>,
    ) -> std::result::Result<Self, String> {
        let checks: Table = CHECK_KEYS
            .iter()
            .filter_map(|key| table.remove_entry(*key))
            .collect();
        if let Some(toml::Value::String(name)) = table.get_mut("op") {
            name.make_ascii_lowercase();
        }
        let cause = |error: toml::de::Error| error.to_string().trim().replace('\n', " ");
        let step = Self {
            operation: table.try_into().map_err(cause)?,
            checks: checks.try_into().map_err(cause)?,
            line,
        };
        if matches!(step.operation, Operation::Batch(_)) {
            return Err("a flow holds no batch; give each of its steps a [[step]]".into());
        }
        let mut used = BTreeSet::new();
        let mut selectors = Vec::new();
        step.rewrite(|key, text| {
            used.extend(template::names(text));
            if is_selector(key) && text.parse::<crate::operation::Pair>().is_err() {
                selectors.push(template::fill(text, |_| Some("1".into())));
            }
            text.to_owned()
        });
        if let Some(name) = used.iter().find(|name| !parameters.contains_key(*name)) {
            let name = quote_start(name, 64);
            return Err(format!(
                "{name} is not under [parameters]; add it there, or write $${{ for a plain ${{"
            ));
        }
        for selector in selectors {
            if selector
                .parse::<Selector>()
                .map_err(|error| error.to_string())?
                .anchor()
                .is_some()
            {
                return Err(
                    "a ref does not outlive its app; use a selector, such as button \"Save\""
                        .into(),
                );
            }
        }
        Ok(step)
    }

    /// A copy with each piece of text changed. `change` is told the argument that it belongs to.
    pub(super) fn rewrite(&self, mut change: impl FnMut(&str, &str) -> String) -> Self {
        let mut arguments = fields(&self.operation);
        for (key, value) in arguments.iter_mut().filter(|(key, _)| *key != "op") {
            let items = match value {
                Value::Array(items) => items.as_mut_slice(),
                single => std::slice::from_mut(single),
            };
            for item in items {
                if let Value::String(text) = item {
                    *text = change(key, text);
                }
            }
        }
        let mut step = self.clone();
        // Only free text can hold a placeholder, so the arguments stay valid.
        if let Ok(operation) = serde_json::from_value(arguments.into()) {
            step.operation = operation;
        }
        for text in step
            .checks
            .expect
            .iter_mut()
            .chain(&mut step.checks.expect_gone)
        {
            *text = change("selector", text);
        }
        step
    }

    /// With its placeholders filled. In a selector a value stays inside its quotes.
    pub fn filled(&self, values: &Values) -> Self {
        self.rewrite(|key, text| {
            template::fill(text, |name| {
                let value = values.get(name)?;
                Some(if is_selector(key) {
                    inside_quotes(value)
                } else {
                    value.clone()
                })
            })
        })
    }
}

pub(super) fn is_selector(key: &str) -> bool {
    SELECTORS.contains(&key)
}

pub(super) fn inside_quotes(text: &str) -> String {
    let quoted = quote(text);
    quoted[1..quoted.len() - 1].to_owned()
}

fn fields(value: &impl Serialize) -> serde_json::Map<String, Value> {
    match serde_json::to_value(value) {
        Ok(Value::Object(fields)) => fields,
        _ => serde_json::Map::new(),
    }
}

/// The arguments by which an operation points at elements, with their names.
pub(super) fn targets_mut(operation: &mut Operation) -> Vec<(&'static str, &mut String)> {
    let optional = |key, target: Option<_>| Vec::from_iter(target.map(|target| (key, target)));
    match operation {
        Operation::Click(click) => optional("target", click.target.as_mut()),
        Operation::Type(typing) => optional("into", typing.into.as_mut()),
        Operation::Set(set) => vec![("target", &mut set.target)],
        Operation::Scroll(scroll) => match &mut scroll.to {
            Some(to) => vec![("to", to)],
            None => optional("target", scroll.target.as_mut()),
        },
        Operation::Drag(drag) => vec![("from", &mut drag.from), ("to", &mut drag.to)],
        Operation::Menu(menu) => optional("path", menu.path.as_mut()),
        _ => Vec::new(),
    }
}

pub(super) fn targets(operation: &Operation) -> Vec<String> {
    let mut operation = operation.clone();
    targets_mut(&mut operation)
        .into_iter()
        .map(|(_, target)| target.clone())
        .collect()
}

/// What it types or sets.
pub(super) fn text_mut(operation: &mut Operation) -> Option<&mut String> {
    match operation {
        Operation::Type(typing) => Some(&mut typing.text),
        Operation::Set(set) => set.value.as_mut(),
        _ => None,
    }
}

impl std::fmt::Display for Step {
    /// One line, such as `set textbox "Name" "${name}"`.
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.operation.name())?;
        let is_open = matches!(self.operation, Operation::Open(_));
        for (key, value) in fields(&self.operation) {
            match (key.as_str(), value) {
                ("op" | "window" | "timeout", _) => {}
                ("app", _) if !is_open => {}
                (key, Value::String(text)) if is_selector(key) => {
                    let text = text
                        .parse::<Selector>()
                        .map_or_else(|_| quote(&text), |s| s.to_string());
                    write!(f, " {}{text}", if key == "into" { "into " } else { "" })?;
                }
                (_, Value::String(text)) => write!(f, " {}", quote_start(&text, 60))?,
                (key, Value::Bool(_)) => write!(f, " --{key}")?,
                (_, other) => write!(f, " {other}")?,
            }
        }
        Ok(())
    }
}
