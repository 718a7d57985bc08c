//! The steps of a batch: each a JSON object or a command line.

use std::cell::Cell;

use clap::Parser;
use serde::{Deserialize, Deserializer, Serialize, de::Error};
use serde_json::Value;

use super::{Batch, Operation, is_default, values};

/// How deep lists of steps may nest. JSON's own limit does not protect the stack, because a step
/// may be a string that holds more JSON.
const MAX_NESTING: usize = 16;

thread_local! {
    /// The lists that are being parsed. The recursion goes through serde, which takes no argument.
    static NESTING: Cell<usize> = const { Cell::new(0) };
}

/// An operation as a step of a batch, with what must hold of it.
#[derive(Clone, Debug, PartialEq, Parser, Serialize)]
#[command(name = "", no_binary_name = true, disable_help_subcommand = true)]
pub struct BatchStep {
    #[command(subcommand)]
    #[serde(flatten)]
    pub operation: Operation,
    /// Skip the step if its target is absent.
    #[arg(long, global = true)]
    #[serde(skip_serializing_if = "is_default")]
    pub optional: bool,
    /// Selectors of messages or windows that the step must bring up, or of controls that must be there.
    #[arg(long, global = true)]
    #[serde(skip_serializing_if = "is_default")]
    pub expect: Vec<String>,
    /// Selectors that must not show afterwards.
    #[arg(long, global = true)]
    #[serde(skip_serializing_if = "is_default")]
    pub expect_gone: Vec<String>,
}

/// The keys of a step that are not its operation's.
#[derive(Deserialize)]
struct Checks {
    #[serde(default)]
    optional: bool,
    #[serde(default, deserialize_with = "values::one_or_list")]
    expect: Vec<String>,
    #[serde(default, deserialize_with = "values::one_or_list")]
    expect_gone: Vec<String>,
    #[serde(flatten)]
    operation: serde_json::Map<String, Value>,
}

impl BatchStep {
    pub(super) fn has_checks(&self) -> bool {
        self.optional || !self.expect.is_empty() || !self.expect_gone.is_empty()
    }

    fn from_json(object: Value) -> serde_json::Result<Self> {
        let checks: Checks = serde_json::from_value(object)?;
        Ok(Self {
            operation: serde_json::from_value(checks.operation.into())?,
            optional: checks.optional,
            expect: checks.expect,
            expect_gone: checks.expect_gone,
        })
    }
}

impl From<Operation> for BatchStep {
    fn from(operation: Operation) -> Self {
        Self {
            operation,
            optional: false,
            expect: Vec::new(),
            expect_gone: Vec::new(),
        }
    }
}

impl From<BatchStep> for Operation {
    /// A step that has checks becomes a batch of one.
    fn from(step: BatchStep) -> Self {
        match step.has_checks() {
            true => Self::Batch(Batch {
                steps: vec![step],
                ..Batch::default()
            }),
            false => step.operation,
        }
    }
}

/// Reads a JSON list of steps, or one step a line. Empty lines and `#` comments are passed over.
pub fn parse_steps(text: &str) -> Result<Vec<BatchStep>, String> {
    let text = text.trim_start_matches('\u{feff}');
    if text.trim_start().starts_with('[') {
        return from_values(serde_json::from_str(text).map_err(|error| error.to_string())?);
    }
    let lines = text.lines().map(str::trim).zip(1..);
    lines
        .filter(|(line, _)| !line.is_empty() && !line.starts_with('#'))
        .map(|(line, number)| parse_step(line).map_err(|error| format!("line {number}: {error}")))
        .collect()
}

pub(super) fn parse_step(text: &str) -> Result<BatchStep, String> {
    let text = text.trim();
    if text.starts_with('[') {
        return Ok(BatchStep::from(Batch {
            steps: parse_steps(text)?,
            ..Default::default()
        }));
    }
    if text.starts_with('{') {
        let step = serde_json::from_str(text).and_then(BatchStep::from_json);
        return step.map_err(|error| error.to_string());
    }
    let words = shell_words::split(text).map_err(|error| error.to_string())?;
    if words.first().is_some_and(|word| word == "batch") {
        return Err("a batch cannot hold another; list its steps here".into());
    }
    BatchStep::try_parse_from(words).map_err(|error| {
        let message = error.to_string();
        let cause = message
            .split("\n\n")
            .next()
            .unwrap_or_default()
            .trim_start_matches("error: ");
        cause.split_whitespace().collect::<Vec<_>>().join(" ")
    })
}

pub(super) fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<BatchStep>, D::Error> {
    from_values(Vec::deserialize(input)?).map_err(D::Error::custom)
}

fn from_values(steps: Vec<Value>) -> Result<Vec<BatchStep>, String> {
    let step = |value| match value {
        Value::String(line) => parse_step(&line),
        object => BatchStep::from_json(object).map_err(|error| error.to_string()),
    };
    let nesting = NESTING.get();
    if nesting == MAX_NESTING {
        return Err(format!("batches are nested more than {MAX_NESTING} deep"));
    }
    NESTING.set(nesting + 1);
    let numbered = steps.into_iter().zip(1..);
    let parsed = numbered
        .map(|(value, number)| step(value).map_err(|error| format!("step {number}: {error}")))
        .collect();
    NESTING.set(nesting);
    parsed
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_and_json_give_the_same_steps() {
        let lines = "\u{feff}# fill it\r\nset 'textbox \"Age\"' 42\r\n\r\n{\"op\": \"key\", \"chords\": \"Return\"}\r\n";
        let json = r#"[{"op": "set", "target": "textbox \"Age\"", "value": 42}, "key Return"]"#;
        assert_eq!(parse_steps(lines).unwrap().len(), 2);
        assert_eq!(parse_steps(lines), parse_steps(json));
    }

    #[test]
    fn checks_go_with_a_step_in_either_form_and_over_the_wire() {
        let line = "click e1 --optional --expect dialog --expect alert --expect-gone menu";
        let json = r#"[{"op": "click", "target": "e1", "optional": true,
            "expect": ["dialog", "alert"], "expect_gone": "menu"}]"#;
        let steps = parse_steps(line).unwrap();
        assert!(steps[0].optional && steps[0].expect.len() == 2);
        assert_eq!(parse_steps(json).unwrap(), steps);
        let sent = serde_json::to_string(&steps).unwrap();
        assert_eq!(parse_steps(&sent).unwrap(), steps);
    }

    #[test]
    fn batches_in_strings_cannot_nest_without_end() {
        let nested = |levels| {
            (1..levels).fold(r#"["apps"]"#.to_owned(), |inner, _| {
                let escaped = inner.replace('\\', r"\u005c").replace('"', r"\u0022");
                format!(r#"[{{"op": "batch", "steps": ["{escaped}"]}}]"#)
            })
        };
        let error = parse_steps(&nested(150)).unwrap_err();
        assert!(error.contains("nested more than 16 deep"), "{error}");
        assert!(parse_steps(&nested(8)).is_ok());
    }

    /// JSON has no such numbers, so the service would get the default in their place.
    #[test]
    fn pages_must_be_finite() {
        for pages in ["NaN", "inf", "1e999"] {
            let error = parse_steps(&format!("scroll --pages {pages}")).unwrap_err();
            assert!(error.contains("finite"), "{error}");
        }
    }

    #[test]
    fn a_bad_step_is_named() {
        assert!(
            parse_steps("apps\nclik e9")
                .unwrap_err()
                .starts_with("line 2: ")
        );
        let error = parse_steps(r#"[{"op": "click", "taget": "e9"}]"#).unwrap_err();
        assert!(
            error.starts_with("step 1: unknown field `taget`"),
            "{error}"
        );
    }
}
