//! A step that runs another flow, and the two kinds of entry that a flow's file has.

use std::{collections::BTreeSet, fmt};

use deskhand_tree::text::{quote_start, quote_unless_plain};
use serde::{Deserialize, Serialize};
use toml::Table;

use crate::{Step, Values, flow::text_of, placeholders, step::fields};

const OP: &str = "flow";

/// One `[[step]]` of a flow.
#[derive(Clone, Debug, PartialEq)]
pub enum Entry {
    Step(Box<Step>),
    Call(Call),
}

/// A step with `op = "flow"`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Call {
    /// The other flow's name, or its path from the folder of this one.
    #[serde(alias = "name", alias = "file")]
    pub flow: String,
    /// The other flow's parameters. The values may hold this flow's placeholders.
    #[serde(default, skip_serializing_if = "Values::is_empty")]
    #[serde(deserialize_with = "texts")]
    pub set: Values,
    /// It is passed over if the first target of the other flow is absent.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub optional: bool,
    #[serde(skip)]
    pub line: usize,
}

fn texts<'de, D: serde::Deserializer<'de>>(input: D) -> Result<Values, D::Error> {
    let entries = Table::deserialize(input)?.into_iter();
    entries
        .map(|(name, value)| Ok((name, text_of(value).map_err(serde::de::Error::custom)?)))
        .collect()
}

impl Entry {
    /// Reads a `[[step]]` table that starts at this line.
    pub(crate) fn parse(mut table: Table, line: usize) -> Result<Self, String> {
        if let Some(toml::Value::String(name)) = table.get_mut("op") {
            name.make_ascii_lowercase();
        }
        if table.get("op").and_then(toml::Value::as_str) != Some(OP) {
            return Step::parse(table, line).map(Self::from);
        }
        table.remove("op");
        let call: Call = table.try_into().map_err(crate::step::cause)?;
        Ok(Self::Call(Call { line, ..call }))
    }

    /// The step, unless this runs another flow.
    pub fn step(&self) -> Option<&Step> {
        match self {
            Self::Step(step) => Some(step),
            Self::Call(_) => None,
        }
    }

    /// The line at which it starts in the file; 0 if it is not saved yet.
    pub fn line(&self) -> usize {
        match self {
            Self::Step(step) => step.line,
            Self::Call(call) => call.line,
        }
    }

    /// The names in its placeholders.
    pub(crate) fn parameters(&self) -> BTreeSet<String> {
        match self {
            Self::Step(step) => step.parameters(),
            Self::Call(call) => (call.set.values())
                .flat_map(|text| placeholders::names(text))
                .collect(),
        }
    }

    /// Its keys and values, in the order of the file.
    pub(crate) fn fields(&self) -> serde_json::Map<String, serde_json::Value> {
        let (mut first, rest) = match self {
            Self::Step(step) => (fields(&step.operation), fields(&step.checks)),
            Self::Call(call) => (fields(&serde_json::json!({ "op": OP })), fields(call)),
        };
        first.extend(rest);
        first
    }
}

impl From<Step> for Entry {
    fn from(step: Step) -> Self {
        Self::Step(Box::new(step))
    }
}

impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let call = match self {
            Self::Step(step) => return step.fmt(f),
            Self::Call(call) => call,
        };
        write!(f, "{OP} {}", quote_start(&call.flow, 120))?;
        call.set.iter().try_for_each(|(name, value)| {
            write!(
                f,
                " {}={}",
                quote_unless_plain(name),
                quote_start(value, 60)
            )
        })
    }
}
