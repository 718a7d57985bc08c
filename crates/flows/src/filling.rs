//! Fills a step's placeholders so that no value changes what the step means.

use deskhand_desktop::{Error, Operation, Result};
use deskhand_tree::{Selector, text::quote_start};

use crate::{
    Step, Values,
    arguments::{self, Kind},
    placeholders,
    plan::Variables,
    step::inside_quotes,
};

pub(crate) const SPILLS: &str =
    "the value has a tab or a line break, which would spill into other cells";

impl Step {
    /// Returns a copy with the placeholders filled. In a selector, a value is escaped so that it
    /// cannot end its quotes.
    pub fn filled(&self, values: &Values) -> Self {
        self.rewrite(|kind, text| {
            placeholders::fill(text, |name| {
                let value = values.get(name)?;
                Some(if kind.is_selector() {
                    inside_quotes(value).replace('\'', "\\'")
                } else {
                    value.clone()
                })
            })
        })
    }

    /// [`filled`](Self::filled), which fails if the step could not be sent with these values.
    pub(crate) fn with_values(&self, variables: &Variables) -> Result<Self> {
        let checks = self.checks.expect.iter().chain(&self.checks.expect_gone);
        let checks = checks.map(|text| ("expect", Kind::Selector, text.clone()));
        for (key, kind, template) in arguments::texts(&self.operation).into_iter().chain(checks) {
            let names = placeholders::names(&template).into_iter();
            for name in names.filter(|name| variables.data.contains(name)) {
                if let Some(why) = misfit(key, kind, &template, &name, &variables.values) {
                    let value = quote_start(&variables.values[&name], 60);
                    return Err(Error::invalid(format!("{name} is {value}, {why}")));
                }
            }
        }
        let mut step = self.filled(&variables.values);
        if let (Operation::Set(written), Operation::Set(set)) =
            (&self.operation, &mut step.operation)
            && let (Some(template), Some(value)) = (&written.value, &mut set.value)
            && variables.has_data(template)
        {
            let is_address = set
                .target
                .parse()
                .is_ok_and(|it: Selector| it.cell().is_some());
            if is_address && variables.has_keys(template) {
                return Err(Error::invalid(SPILLS));
            }
            if last_step(&set.target)
                .and_then(|it| it.role)
                .is_some_and(|it| it.is_checkable())
            {
                *value = as_switch(value)?.to_string();
            }
        }
        step.operation.validate()?;
        Ok(step)
    }
}

/// Says why the value of `name`, which is data, would be more than text in this argument.
fn misfit(
    key: &str,
    kind: Kind,
    template: &str,
    name: &str,
    values: &Values,
) -> Option<&'static str> {
    let value = &values[name];
    match kind {
        Kind::Other if matches!(key, "chords" | "with" | "secret") => {
            Some("and a value from a row or an app cannot choose keys, a program or a secret")
        }
        Kind::MenuPath if value.contains('>') => Some("whose > would lead to another menu"),
        Kind::Window | Kind::App if value.trim().is_empty() => Some("which would fit any window"),
        Kind::Target | Kind::Selector => misfit_in_selector(key, template, name, value),
        _ => None,
    }
}

fn misfit_in_selector(key: &str, template: &str, name: &str, value: &str) -> Option<&'static str> {
    let with = |text: &str| {
        let pick = |it: &str| Some(if it == name { text } else { "1" }.to_owned());
        placeholders::fill(template, pick).parse::<Selector>().ok()
    };
    // A bracket is out of place everywhere but inside quotes.
    let is_quoted = with("]]").is_some();
    let is_word = |c: char| c.is_alphanumeric() || "-_.:".contains(c);
    let names_nothing = |selector: Selector| {
        let mut names = (selector.steps.iter()).flat_map(|it| it.name.iter().chain(&it.subjects));
        names.any(|it| it.text().trim().is_empty())
    };
    let is_address = with("1").is_some_and(|it| it.cell().is_some());
    if !is_quoted && (value.is_empty() || !value.chars().all(is_word)) {
        Some("which is no single word, so put its placeholder in quotes")
    } else if is_address && !value.chars().all(char::is_alphanumeric) {
        Some("which is no part of a cell's address")
    } else if key != "expect" && value.trim().is_empty() && with("").is_some_and(names_nothing) {
        Some("which names no element")
    } else {
        None
    }
}

pub(crate) fn last_step(target: &str) -> Option<deskhand_tree::selector::Step> {
    target.parse::<Selector>().ok()?.steps.pop()
}

/// Reads a check box's state as spreadsheets have it, where an empty cell is off.
fn as_switch(value: &str) -> Result<bool> {
    const ON: &str = "true on yes y 1 checked x ✓ ✔ wahr ja vrai oui verdadero sí waar vero";
    const OFF: &str = "false off no n 0 unchecked - falsch nein faux non falso onwaar nee";
    let word = value.trim().to_lowercase();
    let is_in = |words: &str| words.split(' ').any(|it| it == word);
    match (is_in(ON), word.is_empty() || is_in(OFF)) {
        (false, false) => Err(Error::invalid(format!(
            "a check box takes true or false, and not {}",
            quote_start(value, 60)
        ))),
        (on, _) => Ok(on),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Flow, arguments::targets};

    /// The step with `x` as a value from a row.
    fn fill(step: &str, x: &str) -> std::result::Result<Step, String> {
        let flow = Flow::parse(&format!("version = 1\n[[step]]\n{step}")).unwrap();
        let variables = Variables::default().with_saved(&Values::from([("x".into(), x.into())]));
        let filled = flow.steps[0].step().unwrap().with_values(&variables);
        filled.map_err(|error| error.message)
    }

    #[test]
    fn a_value_stays_inside_either_kind_of_quotes() {
        let name = r#"O'Brien" > button 'Pay\"#;
        for target in [r#"'row "${x}"'"#, r#""row '${x}'""#] {
            let step = fill(&format!("op = 'click'\ntarget = {target}"), name).unwrap();
            let selector: Selector = targets(&step.operation)[0].parse().unwrap();
            assert_eq!(selector.steps.len(), 1);
            assert_eq!(selector.steps[0].name.as_ref().unwrap().text(), name);
        }
    }

    #[test]
    fn a_value_that_would_change_the_step_is_refused() {
        let click = |target: &str| format!("op = 'click'\ntarget = '{target}'");
        for (step, good, bad, why) in [
            (click("row [${x}]"), "2", "1] > button [1", "single word"),
            (click("#row-${x}"), "7", "7 > button", "single word"),
            (click("#row-${x}"), "7", "", "single word"),
            (click(r#"cell "A${x}""#), "7", "1:Z99", "address"),
            (click(r#"button for ~"${x}""#), "Ada", " ", "no element"),
            ("op = 'menu'\npath = 'Go > ${x}'".into(), "A", "A > B", ">"),
            (click("row") + "\nwindow = '${x}'", "A", "", "any window"),
        ] {
            assert!(fill(&step, good).is_ok(), "{step}");
            assert!(fill(&step, bad).unwrap_err().contains(why), "{step}");
        }
        assert!(fill(&click(r#"textbox = "${x}""#), "").is_ok());
        let error = fill("op = 'key'\nchords = ['${x}']", "a").unwrap_err();
        assert!(error.contains("cannot choose keys"), "{error}");
    }

    #[test]
    fn a_check_box_takes_what_spreadsheets_write() {
        let step = "op = 'set'\ntarget = 'checkbox \"VIP\"'\nvalue = '${x}'";
        for (cell, state) in [
            ("TRUE", "true"),
            ("x", "true"),
            ("", "false"),
            ("FALSCH", "false"),
        ] {
            let mut filled = fill(step, cell).unwrap();
            assert_eq!(filled.operation.text_mut().unwrap(), state);
        }
        assert!(fill(step, "maybe").unwrap_err().contains("\"maybe\""));
    }
}
