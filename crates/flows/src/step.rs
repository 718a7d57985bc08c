//! One step of a flow: an operation, whose text may hold placeholders, and its checks.

use std::collections::BTreeSet;

use deskhand_desktop::{
    Operation,
    operation::{Pair, Seconds},
};
use deskhand_expect::{Expected, wording};
use deskhand_tree::{
    Selector,
    text::{quote, quote_start},
};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use toml::Table;

use crate::{
    arguments::{self, Kind},
    placeholders,
    plan::STAND_IN,
};

/// An operation of a flow, with its checks.
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    /// Its text arguments may hold placeholders.
    pub operation: Operation,
    pub checks: Checks,
    /// The line at which it starts in the file; 0 if it is not saved yet.
    pub line: usize,
}

/// What a step has besides its operation: what must hold afterwards, and how it may heal.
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
    /// Selectors that match nothing afterwards.
    pub expect_gone: Vec<String>,
    /// A salt and the digest of a message that shows afterwards, and whose words are not stored.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expect_digest: Option<String>,
    /// The state of the target afterwards.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expect_checked: Option<bool>,
    /// Something other than the focus must change.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub expect_change: bool,
    /// The recorded step emptied a field. Doing so again is a sign that an old message holds again.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub empties_field: bool,
    /// The step stops, and does not heal, if its target's name has changed.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub irreversible: bool,
    /// Sending it twice does no harm, so a row that got no further can be run again.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub repeatable: bool,
    /// The step is passed over if its target is absent.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub optional: bool,
    /// The name under which later steps and the results have what this one reads.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub save_as: Option<String>,
    /// The site that the target's page must be on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub site: Option<String>,
    /// The step may act on another record or document than it was recorded on.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub any_record: bool,
    /// How long to wait for the target, and then for the effect.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub within: Option<Seconds>,
    /// The name of the entry in the context file that holds the recorded tree.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub context: Option<String>,
}

impl Checks {
    /// The entries of `expect`, and `expect_digest`.
    pub(crate) fn expected(&self) -> Vec<Expected> {
        let selectors = self.expect.iter().filter_map(|it| it.parse().ok());
        let digest = self.expect_digest.clone().map(Expected::Digest);
        selectors.map(Expected::Selector).chain(digest).collect()
    }

    /// Whether a particular element or message must show afterwards.
    pub(crate) fn expects_text(&self) -> bool {
        !self.expect.is_empty() || self.expect_digest.is_some()
    }
}

const CHECK_KEYS: [&str; 14] = [
    "expect",
    "expect_gone",
    "expect_digest",
    "expect_checked",
    "expect_change",
    "empties_field",
    "irreversible",
    "repeatable",
    "optional",
    "save_as",
    "site",
    "any_record",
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
    /// Reads a `[[step]]` table, and checks its selectors.
    pub(crate) fn parse(mut table: Table, line: usize) -> Result<Self, String> {
        let checks: Table = CHECK_KEYS
            .iter()
            .filter_map(|key| table.remove_entry(*key))
            .collect();
        let step = Self {
            operation: table.try_into().map_err(cause)?,
            checks: checks.try_into().map_err(cause)?,
            line,
        };
        if matches!(step.operation, Operation::Batch(_)) {
            return Err("a flow cannot contain a batch; give each of its steps a [[step]]".into());
        }
        let digest = step.checks.expect_digest.as_deref();
        if digest.is_some_and(|digest| wording::split_digest(digest).is_none()) {
            return Err("`expect_digest` is damaged; remove it, or use `expect`".into());
        }
        step.check_save_as()?;
        if step.checks.repeatable && step.checks.irreversible {
            return Err("a step cannot be both `repeatable` and `irreversible`".into());
        }
        for (kind, text) in step.texts() {
            if !kind.is_selector() || text.parse::<Pair>().is_ok() {
                continue;
            }
            let selector = placeholders::fill(&text, |_| Some(STAND_IN.into()));
            if selector
                .parse::<Selector>()
                .map_err(|error| error.to_string())?
                .anchor()
                .is_some()
            {
                return Err(
                    "a ref is valid only while its app runs; use a selector, such as button \"Save\""
                        .into(),
                );
            }
        }
        Ok(step)
    }

    fn check_save_as(&self) -> Result<(), String> {
        let reads = match &self.operation {
            Operation::Read(read) => !read.styled,
            Operation::Wait(wait) => !wait.gone,
            other => matches!(other, Operation::Find(_)),
        };
        match &self.checks.save_as {
            Some(name) if !placeholders::is_name(name) => {
                Err("`save_as` takes a name of letters, digits, - and _".into())
            }
            Some(_) if !reads => Err(
                "`save_as` keeps the plain text that a `read`, `find` or `wait` step finds".into(),
            ),
            _ => Ok(()),
        }
    }

    /// Returns a copy in which `change` has replaced each text of the operation and of the checks.
    pub(crate) fn rewrite(&self, mut change: impl FnMut(Kind, &str) -> String) -> Self {
        let mut step = self.clone();
        arguments::for_each_text(&mut step.operation, |_, kind, text| {
            *text = change(kind, text)
        });
        let checks = &mut step.checks;
        for text in checks.expect.iter_mut().chain(&mut checks.expect_gone) {
            *text = change(Kind::Selector, text);
        }
        checks.site = checks.site.as_ref().map(|site| change(Kind::Other, site));
        step
    }

    fn texts(&self) -> Vec<(Kind, String)> {
        let mut texts = Vec::new();
        self.rewrite(|kind, text| {
            texts.push((kind, text.to_owned()));
            String::new()
        });
        texts
    }

    /// Returns the names of the parameters that the step uses.
    pub(crate) fn parameters(&self) -> BTreeSet<String> {
        let texts = self.texts().into_iter();
        texts
            .flat_map(|(_, text)| placeholders::names(&text))
            .collect()
    }
}

/// Puts a parser's error on one line.
pub(crate) fn cause(error: toml::de::Error) -> String {
    error.to_string().trim().replace('\n', " ")
}

/// Escapes text for use between double quotes in a selector.
pub(crate) fn inside_quotes(text: &str) -> String {
    let quoted = quote(text);
    quoted[1..quoted.len() - 1].to_owned()
}

/// Serialises a struct, for writing its fields one by one.
pub(crate) fn fields(value: &impl Serialize) -> serde_json::Map<String, Value> {
    match serde_json::to_value(value) {
        Ok(Value::Object(fields)) => fields,
        _ => serde_json::Map::new(),
    }
}

impl std::fmt::Display for Step {
    /// One line, such as `set textbox "Name" "${name}"`.
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.operation.name())?;
        let texts = arguments::texts(&self.operation);
        for (key, value) in fields(&self.operation) {
            let kind = texts.iter().find(|text| text.0 == key).map(|text| text.1);
            match (kind, value) {
                _ if key == "op" || key == "timeout" => {}
                (Some(Kind::App | Kind::Window), _) => {}
                (Some(Kind::Target | Kind::Selector), Value::String(text)) => {
                    let text = text
                        .parse::<Selector>()
                        .map_or_else(|_| quote(&text), |s| s.to_string());
                    write!(f, " {}{text}", if key == "into" { "into " } else { "" })?;
                }
                (_, Value::String(text)) => write!(f, " {}", quote_start(&text, 60))?,
                (_, Value::Bool(_)) => write!(f, " --{key}")?,
                (_, Value::Array(texts)) => {
                    let quoted = texts.iter().filter_map(Value::as_str).map(quote);
                    write!(f, " [{}]", Vec::from_iter(quoted).join(","))?;
                }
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

    fn parse(step: &str) -> Result<Step, String> {
        let flow = Flow::parse(&format!("version = 1\n[[step]]\n{step}"));
        flow.map(|flow| flow.steps[0].step().unwrap().clone())
    }

    #[test]
    fn a_step_prints_as_one_line_without_its_app_or_timeout() {
        for (step, line) in [
            ("op = 'open'\napp = 'Notes'\ntimeout = 5", r#"open "Notes""#),
            (
                "op = 'type'\ntext = 'Hi'\ninto = 'TEXTBOX'\nkeys = true\napp = 'Notes'",
                r#"type "Hi" into textbox --keys"#,
            ),
            ("op = 'drag'\nfrom = 'row'\nto = '1,2'", r#"drag row "1,2""#),
            (
                "op = 'key'\nchords = ['a', \"\\u0085\"]",
                r#"key ["a","\u{85}"]"#,
            ),
        ] {
            assert_eq!(parse(step).unwrap().to_string(), line);
        }
    }

    #[test]
    fn a_number_that_could_not_be_written_back_is_refused() {
        let error = parse("op = 'scroll'\npages = nan").unwrap_err();
        assert!(error.contains("finite"), "{error}");
    }
}
