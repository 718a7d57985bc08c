//! Taking the password out of a step that was aimed at a password field.

use deskhand_platform::keys::{self, Chord};

use super::step::text_mut;
use crate::{
    Operation,
    operation::{Key, Type},
};

/// A step, and the password that it would enter.
type Part = (Operation, Option<String>);

/// Steps that do the same once they are given the passwords. Characters become a `type` step,
/// even if they were pressed as keys, and other keys a `key` step, even if they were typed.
pub(super) fn without_password(operation: &Operation) -> Vec<Part> {
    match operation {
        Operation::Key(key) => {
            let alike = |a: &String, b: &String| character(a).is_some() == character(b).is_some();
            let runs = key.chords.chunk_by(alike);
            runs.map(|chords| run_of(key, chords)).collect()
        }
        Operation::Type(typing) => {
            let password = typing.text.trim_end_matches(['\r', '\n', '\t']);
            if password.is_empty() {
                return vec![(operation.clone(), None)];
            }
            let keys = typing.text[password.len()..].replace("\r\n", "\n");
            let chords = keys
                .chars()
                .map(|c| if c == '\t' { "Tab" } else { "Return" });
            let pressing = Key {
                chords: chords.map(str::to_owned).collect(),
                app: typing.app.clone(),
                window: typing.window.clone(),
            };
            let typing = Type {
                text: String::new(),
                ..typing.clone()
            };
            let typed = (typing.into(), Some(password.to_owned()));
            let pressed = (!keys.is_empty()).then(|| (pressing.into(), None));
            std::iter::once(typed).chain(pressed).collect()
        }
        other => {
            let mut operation = other.clone();
            // Clearing the field enters none.
            let password = text_mut(&mut operation).map(std::mem::take);
            vec![(operation, password.filter(|text| !text.is_empty()))]
        }
    }
}

/// The step for chords of which all are characters, or none is.
fn run_of(key: &Key, chords: &[String]) -> Part {
    let (app, window) = (key.app.clone(), key.window.clone());
    match chords.iter().map(|chord| character(chord)).collect() {
        Some(password) => {
            let typing = Type {
                app,
                window,
                ..Type::default()
            };
            (typing.into(), Some(password))
        }
        None => {
            let chords = chords.to_vec();
            (
                Key {
                    chords,
                    app,
                    window,
                }
                .into(),
                None,
            )
        }
    }
}

/// What a chord types, unless it is a command.
fn character(chord: &str) -> Option<char> {
    let Chord { modifiers, key } = chord.parse().ok()?;
    match key {
        _ if modifiers.ctrl || modifiers.meta => None,
        keys::Key::Char(c) if modifiers.shift => c.to_uppercase().next(),
        keys::Key::Char(c) => Some(c),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::operation::parse_steps;

    #[test]
    fn a_password_is_taken_out_and_the_keys_around_it_stay_in_order() {
        for (step, steps, password) in [
            (
                "key mod+a H i Space 5 Return",
                "key mod+a\ntype ''\nkey Return",
                Some("Hi 5"),
            ),
            (
                r#"{"op": "type", "text": "Hi 5\r\n"}"#,
                "type ''\nkey Return",
                Some("Hi 5"),
            ),
            ("set e1 'Hi 5'", "set e1 ''", Some("Hi 5")),
            ("set e1 ''", "set e1 ''", None),
            ("key Backspace", "key Backspace", None),
        ] {
            let parts = without_password(&parse_steps(step).unwrap()[0]);
            let (operations, passwords): (Vec<_>, Vec<_>) = parts.into_iter().unzip();
            assert_eq!(operations, parse_steps(steps).unwrap(), "{step}");
            assert_eq!(passwords.into_iter().flatten().next().as_deref(), password);
        }
    }
}
