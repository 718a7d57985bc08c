//! A call's arguments, all checked before anything is sent.

use std::time::Duration;

use deskhand_desktop::{Error, Result};
use deskhand_tree::{Point, Rect};
use serde_json::{Map, Value};

use super::keys::Press;

const MAX_NUMBER: f64 = i32::MAX as f64;
const MAX_DELAY_SECONDS: f64 = 10.0;

#[derive(Debug)]
pub struct Request {
    /// The app's pid, or 0 when an app is to be opened.
    pub pid: u32,
    pub action: Action,
    pub then_type: Option<String>,
    pub then_press: Option<Press>,
    pub only_visible: bool,
    /// An extra wait, after the usual one for the app to settle.
    pub delay: Duration,
}

#[derive(Debug)]
pub enum Action {
    Open(String),
    Refresh,
    Click {
        on: Sought,
        double: bool,
        right: bool,
    },
    Type(String),
    Key(Press),
    Scroll {
        at: Spot,
        down: i32,
        right: i32,
    },
    SetValue(Spot, String),
    PressElement(Spot),
    SetSelected(Spot, bool),
}

#[derive(Debug)]
pub enum Sought {
    Spot(Spot),
    Element { text: String, role: Option<String> },
}

/// A point, or a box whose middle is meant.
#[derive(Clone, Copy, Debug)]
pub struct Spot {
    pub x: f64,
    pub y: f64,
    size: Option<(f64, f64)>,
}

impl Spot {
    pub fn point(self) -> Point {
        let (width, height) = self.size.unwrap_or_default();
        Point {
            x: (self.x + width / 2.0) as i32,
            y: (self.y + height / 2.0) as i32,
        }
    }

    pub fn bounds(self) -> Option<Rect> {
        let (width, height) = self.size?;
        Some(Rect::new(
            self.x as i32,
            self.y as i32,
            width as i32,
            height as i32,
        ))
    }
}

impl Request {
    pub fn parse(tool: &str, arguments: &Map<String, Value>) -> Result<Self> {
        let given = Given(arguments);
        let text = |name| required(name, given.text(name)?);
        let action = match tool {
            "open_application_and_traverse" => Action::Open(text("identifier")?),
            "refresh_traversal" => Action::Refresh,
            "click_and_traverse" => {
                let double = given.flag("doubleClick") == Ok(Some(true));
                let right = !double && given.flag("rightClick") == Ok(Some(true));
                let on = match given.filled("element")? {
                    Some(text) => Sought::Element {
                        text,
                        role: given.filled("role")?,
                    },
                    None => Sought::Spot(given.spot()?),
                };
                Action::Click { on, double, right }
            }
            "type_and_traverse" => Action::Type(text("text")?),
            "press_key_and_traverse" => {
                Action::Key(given.press(&text("keyName")?, "modifierFlags")?)
            }
            "scroll_and_traverse" => Action::Scroll {
                at: given.spot()?,
                down: required("deltaY", given.integer("deltaY")?)?,
                right: given.integer("deltaX")?.unwrap_or(0),
            },
            "set_value_and_traverse" => Action::SetValue(given.spot()?, text("value")?),
            "press_ax_and_traverse" => Action::PressElement(given.spot()?),
            "set_selected_and_traverse" => {
                Action::SetSelected(given.spot()?, given.flag("selected")?.unwrap_or(true))
            }
            _ => return Err(Error::invalid("there is no such tool")),
        };
        let pid = match action {
            Action::Open(_) => 0,
            _ => u32::try_from(required("pid", given.integer("pid")?)?)
                .map_err(|_| wrong("pid", "a process id"))?,
        };
        let is_click = matches!(action, Action::Click { .. });
        let takes_key = is_click || matches!(action, Action::Type(_));
        let key = given.filled("pressKey")?.filter(|_| takes_key);
        let delay = given.number("delayAfterAction")?.unwrap_or(0.0);
        Ok(Self {
            pid,
            action,
            then_type: given.filled("text")?.filter(|_| is_click),
            then_press: key
                .map(|key| given.press(&key, "pressKeyModifiers"))
                .transpose()?,
            only_visible: given.flag("onlyVisibleElements")?.unwrap_or(false),
            delay: Duration::from_secs_f64(delay.clamp(0.0, MAX_DELAY_SECONDS)),
        })
    }

    pub fn is_chained(&self) -> bool {
        self.then_type.is_some() || self.then_press.is_some()
    }
}

struct Given<'a>(&'a Map<String, Value>);

impl Given<'_> {
    fn get<T>(
        &self,
        name: &str,
        kind: &str,
        read: impl Fn(&Value) -> Option<T>,
    ) -> Result<Option<T>> {
        let value = self.0.get(name).filter(|value| !value.is_null());
        value
            .map(|value| read(value).ok_or_else(|| wrong(name, kind)))
            .transpose()
    }

    fn text(&self, name: &str) -> Result<Option<String>> {
        self.get(name, "a string", |value| value.as_str().map(String::from))
    }

    fn filled(&self, name: &str) -> Result<Option<String>> {
        Ok(self.text(name)?.filter(|text| !text.is_empty()))
    }

    fn flag(&self, name: &str) -> Result<Option<bool>> {
        self.get(name, "true or false", Value::as_bool)
    }

    fn number(&self, name: &str) -> Result<Option<f64>> {
        self.get(name, "a number", number)
    }

    fn integer(&self, name: &str) -> Result<Option<i32>> {
        let whole = |value: &Value| number(value).filter(|number| number.fract() == 0.0);
        Ok(self
            .get(name, "a whole number", whole)?
            .map(|number| number as i32))
    }

    fn spot(&self) -> Result<Spot> {
        Ok(Spot {
            x: required("x", self.number("x")?)?,
            y: required("y", self.number("y")?)?,
            size: self.number("width")?.zip(self.number("height")?),
        })
    }

    fn press(&self, key: &str, modifiers: &str) -> Result<Press> {
        let held: Option<Vec<&str>> = match self.0.get(modifiers) {
            Some(Value::Array(list)) => list.iter().map(Value::as_str).collect(),
            Some(Value::String(one)) if !one.is_empty() => Some(vec![one]),
            _ => Some(Vec::new()),
        };
        Press::new(
            key,
            &held.ok_or_else(|| wrong(modifiers, "a list of strings"))?,
        )
    }
}

fn number(value: &Value) -> Option<f64> {
    let number = value
        .as_f64()
        .or_else(|| value.as_str()?.trim().parse().ok());
    number.filter(|number| number.abs() <= MAX_NUMBER)
}

fn required<T>(name: &str, value: Option<T>) -> Result<T> {
    value.ok_or_else(|| Error::invalid(format!("'{name}' is missing")))
}

fn wrong(name: &str, kind: &str) -> Error {
    Error::invalid(format!("'{name}' must be {kind}"))
}
