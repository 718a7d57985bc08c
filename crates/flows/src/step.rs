//! One step of a flow: an operation, whose text may hold placeholders, and its checks.

use std::collections::{BTreeMap, BTreeSet};

use deskhand_desktop::{Operation, operation::Seconds};
use deskhand_tree::{
    Selector,
    text::{quote, quote_start},
};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use toml::Table;

use super::{
    Parameter, message,
    template::{self, Values},
};

/// The arguments that hold selectors.
const SELECTORS: [&str; 6] = ["target", "into", "from", "to", "selector", "under"];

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
    /// A salt and the digest of a message that shows afterwards, and whose words are not stored.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expect_digest: Option<String>,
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

impl Checks {
    /// Something in particular must show afterwards.
    pub(super) fn expects_text(&self) -> bool {
        !self.expect.is_empty() || self.expect_digest.is_some()
    }
}

const CHECK_KEYS: [&str; 8] = [
    "expect",
    "expect_gone",
    "expect_digest",
    "expect_checked",
    "expect_change",
    "irreversible",
    "within",
    "context",
];

fn one_or_many<'de, D: serde::Deserializer<'de>>(input: D) -> Result<Vec<String>, D::Error> {
    match Value::deserialize(input)? {
        Value::String(one) => Ok(vec![one]),
        many => Vec::deserialize(many).map_err(serde::de::Error::custom),
    }
}

impl Step {
    pub(super) fn parse(
        mut table: Table,
        line: usize,
        parameters: &BTreeMap<String, Parameter>,
    ) -> Result<Self, String> {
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
        let digest = step.checks.expect_digest.as_deref();
        if digest.is_some_and(|digest| message::split_digest(digest).is_none()) {
            return Err(
                "`expect_digest` is not as it was recorded; remove it, or use `expect`".into(),
            );
        }
        let mut used = BTreeSet::new();
        let mut selectors = Vec::new();
        step.rewrite(|key, text| {
            used.extend(template::names(text));
            if is_selector(key) && text.parse::<deskhand_desktop::operation::Pair>().is_err() {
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
                    inside_quotes(value).replace('\'', "\\'")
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

pub(super) fn fields(value: &impl Serialize) -> serde_json::Map<String, Value> {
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

/// The app and the window that it names.
pub(super) fn place(operation: &Operation) -> (Option<String>, Option<String>) {
    let mut operation = operation.clone();
    let place = operation.place_mut();
    place
        .map(|(app, window)| (app.take(), window.take()))
        .unwrap_or_default()
}

/// What it types or sets.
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Flow;

    #[test]
    fn a_value_stays_inside_either_kind_of_quotes() {
        let name = r#"O'Brien" > button 'Pay"#;
        for target in [r#"'row "${who}"'"#, r#""row '${who}'""#] {
            let text = format!(
                "version = 1\nparameters.who = ''\n[[step]]\nop = 'click'\ntarget = {target}"
            );
            let step = &Flow::parse(&text).unwrap().steps[0];
            let filled = step.filled(&Values::from([("who".into(), name.into())]));
            let selector: Selector = targets(&filled.operation)[0].parse().unwrap();
            assert_eq!(selector.to_string(), format!("row {}", quote(name)));
        }
    }
}
