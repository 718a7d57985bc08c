//! Argument values, in the forms in which people and models write them.

use std::{borrow::Cow, str::FromStr, time::Duration};

use deskhand_tree::Point;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, de::Error};
use serde_json::Value;

/// Two numbers, written `X,Y`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "Value")]
pub struct Pair(pub i32, pub i32);

const PAIR_FORM: &str = "expected two numbers as X,Y, such as 120,340";

impl FromStr for Pair {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let number = |text: &str| {
            let number = text
                .trim()
                .parse::<f64>()
                .ok()
                .filter(|number| number.abs() <= 1e6);
            number.map(|number| number.round() as i32).ok_or(PAIR_FORM)
        };
        let (x, y) = text.split_once([',', 'x']).ok_or(PAIR_FORM)?;
        Ok(Self(number(x)?, number(y)?))
    }
}

impl TryFrom<Value> for Pair {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        match &value {
            Value::String(text) => text.parse(),
            Value::Array(both) if both.len() == 2 => format!("{},{}", both[0], both[1]).parse(),
            _ => format!("{},{}", value["x"], value["y"]).parse(),
        }
    }
}

impl From<Pair> for String {
    fn from(Pair(x, y): Pair) -> Self {
        format!("{x},{y}")
    }
}

impl From<Pair> for Point {
    fn from(Pair(x, y): Pair) -> Self {
        Self { x, y }
    }
}

impl JsonSchema for Pair {
    fn schema_name() -> Cow<'static, str> {
        "Pair".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "string"})
    }
}

/// A time limit of up to an hour.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "f64")]
pub struct Seconds(f64);

const SECONDS_FORM: &str = "a timeout is a number of seconds from 0 to 3600";

impl TryFrom<f64> for Seconds {
    type Error = &'static str;

    fn try_from(seconds: f64) -> Result<Self, Self::Error> {
        (0.0..=3600.0)
            .contains(&seconds)
            .then_some(Self(seconds))
            .ok_or(SECONDS_FORM)
    }
}

impl FromStr for Seconds {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.parse::<f64>().map_err(|_| SECONDS_FORM)?.try_into()
    }
}

impl From<Duration> for Seconds {
    fn from(duration: Duration) -> Self {
        Self(duration.as_secs_f64().min(3600.0))
    }
}

impl From<Seconds> for Duration {
    fn from(seconds: Seconds) -> Self {
        Self::from_secs_f64(seconds.0)
    }
}

const FINITE_FORM: &str = "expected a finite number";

/// Refuses NaN and infinity, which JSON would turn into `null` on the way to the service.
pub(super) fn parse_finite(text: &str) -> Result<f64, &'static str> {
    let number = text.parse::<f64>().ok();
    number.filter(|it| it.is_finite()).ok_or(FINITE_FORM)
}

/// The same for a flow, whose TOML can hold them.
pub(super) fn some_finite<'de, D: Deserializer<'de>>(input: D) -> Result<Option<f64>, D::Error> {
    match Option::<f64>::deserialize(input)? {
        Some(number) if !number.is_finite() => Err(D::Error::custom(FINITE_FORM)),
        number => Ok(number),
    }
}

/// Models send a pid, a slider's place or a box's state without quotes.
pub(super) fn some_text<'de, D: Deserializer<'de>>(input: D) -> Result<Option<String>, D::Error> {
    match Value::deserialize(input)? {
        Value::Null => Ok(None),
        Value::String(text) => Ok(Some(text)),
        plain @ (Value::Number(_) | Value::Bool(_)) => Ok(Some(plain.to_string())),
        _ => Err(D::Error::custom("expected text, not a list or an object")),
    }
}

pub(super) fn text<'de, D: Deserializer<'de>>(input: D) -> Result<String, D::Error> {
    some_text(input)?.ok_or_else(|| D::Error::custom("expected text, not null"))
}

pub(super) fn one_or_many<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<String>, D::Error> {
    match Value::deserialize(input)? {
        Value::String(text) => Ok(text.split_whitespace().map(str::to_owned).collect()),
        list => Vec::deserialize(list).map_err(D::Error::custom),
    }
}

/// A list, or its only entry by itself.
pub(super) fn one_or_list<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<String>, D::Error> {
    match Value::deserialize(input)? {
        Value::String(text) => Ok(vec![text]),
        list => Vec::deserialize(list).map_err(D::Error::custom),
    }
}
