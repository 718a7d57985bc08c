//! The steps of a batch: each a JSON object or a command line.

use std::cell::Cell;

use clap::Parser;
use serde::{Deserialize, Deserializer, de::Error};
use serde_json::Value;

use super::Operation;

/// How deep lists of steps may nest. JSON's own limit does not protect the stack, because a step
/// may be a string that holds more JSON.
const MAX_NESTING: usize = 16;

thread_local! {
    /// The lists that are being parsed. The recursion goes through serde, which takes no argument.
    static NESTING: Cell<usize> = const { Cell::new(0) };
}

#[derive(Parser)]
#[command(name = "", no_binary_name = true, disable_help_subcommand = true)]
struct Line {
    #[command(subcommand)]
    operation: Operation,
}

/// Reads a JSON list of steps, or one step a line. Empty lines and `#` comments are passed over.
pub fn parse_steps(text: &str) -> Result<Vec<Operation>, String> {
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

pub(super) fn parse_step(text: &str) -> Result<Operation, String> {
    let text = text.trim();
    if text.starts_with('[') {
        return Ok(Operation::Batch(super::Batch {
            steps: parse_steps(text)?,
            ..Default::default()
        }));
    }
    if text.starts_with('{') {
        return serde_json::from_str(text).map_err(|error| error.to_string());
    }
    let words = shell_words::split(text).map_err(|error| error.to_string())?;
    if words.first().is_some_and(|word| word == "batch") {
        return Err("a batch cannot hold another; list its steps here".into());
    }
    Line::try_parse_from(words)
        .map(|line| line.operation)
        .map_err(|error| {
            let message = error.to_string();
            let cause = message
                .split("\n\n")
                .next()
                .unwrap_or_default()
                .trim_start_matches("error: ");
            cause.split_whitespace().collect::<Vec<_>>().join(" ")
        })
}

pub(super) fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<Operation>, D::Error> {
    from_values(Vec::deserialize(input)?).map_err(D::Error::custom)
}

fn from_values(steps: Vec<Value>) -> Result<Vec<Operation>, String> {
    let step = |value| match value {
        Value::String(line) => parse_step(&line),
        object => serde_json::from_value(object).map_err(|error| error.to_string()),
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
