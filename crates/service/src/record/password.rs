//! Taking the passwords out of a step.

use deskhand_desktop::{
    Operation,
    operation::{Key, Type},
};
use deskhand_tree::keys::{self, Chord};

/// A step, and the password that it would enter.
type Part = (Operation, Option<String>);

/// A shorter password is in other text by chance too often.
const MIN_REPEATED_CHARS: usize = 6;

/// Whether an operation enters one of these passwords again, into a field that does not mask it.
pub(super) fn repeats_password(operation: &Operation, passwords: &[String]) -> bool {
    let mut long = (passwords.iter()).filter(|it| it.chars().count() >= MIN_REPEATED_CHARS);
    (operation.clone().text_mut()).is_some_and(|text| long.any(|it| text.contains(it)))
}

/// Steps that do the same once they are given the passwords. A password becomes a `type` step,
/// even if it was pressed as keys, and the keys after it a `key` step, even if they were typed.
/// For `secret`, see [`Performed`](super::Performed).
pub(super) fn without_passwords(operation: &Operation, secret: &[bool]) -> Vec<Part> {
    let is_secret = |index: usize| secret.get(index).or(secret.last()) == Some(&true);
    match operation {
        Operation::Key(key) => {
            let chords = key.chords.iter().enumerate();
            let marked =
                chords.map(|(index, chord)| (chord, character(chord).filter(|_| is_secret(index))));
            let marked = Vec::from_iter(marked);
            let runs = marked.chunk_by(|a, b| a.1.is_some() == b.1.is_some());
            runs.map(|run| run_of(key, run)).collect()
        }
        Operation::Type(typing) => {
            let text = typing.text.replace("\r\n", "\n").replace('\r', "\n");
            // Text that went into its field as text is one part, whatever it holds.
            if secret.len() == 1 && text.trim_end_matches(['\t', '\n']).contains(['\t', '\n']) {
                return vec![(
                    Type {
                        text: String::new(),
                        ..typing.clone()
                    }
                    .into(),
                    Some(text),
                )];
            }
            let stretches = text.split_inclusive(['\t', '\n']).enumerate();
            let parts = stretches.flat_map(|(index, text)| {
                let into = typing.into.clone().filter(|_| index == 0);
                stretch_of(
                    Type {
                        text: text.to_owned(),
                        into,
                        ..typing.clone()
                    },
                    is_secret(index),
                )
            });
            parts.collect()
        }
        other => {
            let mut operation = other.clone();
            // Clearing the field enters none.
            let password = operation.text_mut().map(std::mem::take);
            vec![(operation, password.filter(|text| !text.is_empty()))]
        }
    }
}

/// The steps for text that has a tab or a line break at most at its end.
fn stretch_of(mut typing: Type, is_secret: bool) -> Vec<Part> {
    let password = typing.text.trim_end_matches(['\n', '\t']).to_owned();
    if !is_secret || password.is_empty() {
        return vec![(typing.into(), None)];
    }
    let last = std::mem::take(&mut typing.text).split_off(password.len());
    let pressing = Key {
        chords: vec![if last == "\t" { "Tab" } else { "Return" }.to_owned()],
        app: typing.app.clone(),
        window: typing.window.clone(),
    };
    let pressed = (!last.is_empty()).then(|| (pressing.into(), None));
    std::iter::once((typing.into(), Some(password)))
        .chain(pressed)
        .collect()
}

/// The step for chords of which all are a password's characters, or none is.
fn run_of(key: &Key, run: &[(&String, Option<char>)]) -> Part {
    let (app, window) = (key.app.clone(), key.window.clone());
    match run.iter().map(|(_, character)| *character).collect() {
        Some(password) => {
            let typing = Type {
                app,
                window,
                ..Type::default()
            };
            (typing.into(), Some(password))
        }
        None => {
            let chords = run.iter().map(|(chord, _)| (*chord).clone()).collect();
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
    use deskhand_desktop::operation::parse_steps;

    fn operations_of(steps: &str) -> Vec<Operation> {
        Vec::from_iter(parse_steps(steps).unwrap().into_iter().map(Operation::from))
    }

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
            let parts = without_passwords(&parse_steps(step).unwrap()[0].operation, &[true]);
            let (operations, passwords): (Vec<_>, Vec<_>) = parts.into_iter().unzip();
            assert_eq!(operations, operations_of(steps), "{step}");
            assert_eq!(passwords.into_iter().flatten().next().as_deref(), password);
        }
    }

    #[test]
    fn a_password_is_known_again_in_other_text() {
        let passwords = ["Zebra-991".to_owned(), "42".to_owned()];
        let repeats = |step| repeats_password(&operations_of(step)[0], &passwords);
        assert!(repeats("type 'mine is Zebra-991'") && repeats("replace x Zebra-991"));
        assert!(!repeats("type 42") && !repeats("click e1"));
    }

    #[test]
    fn a_name_that_tabs_into_a_password_stays() {
        let (yes, no) = (true, false);
        for (step, secret, steps) in [
            (
                "key a Tab 4 2 Tab b",
                &[no, no, yes, yes, yes, no][..],
                "key a Tab\ntype ''\nkey Tab b",
            ),
            (
                r#"{"op": "type", "into": "e1", "text": "Ada\t42\n"}"#,
                &[no, yes],
                "{\"op\": \"type\", \"into\": \"e1\", \"text\": \"Ada\\t\"}\ntype ''\nkey Return",
            ),
        ] {
            let parts = without_passwords(&parse_steps(step).unwrap()[0].operation, secret);
            let (operations, passwords): (Vec<_>, Vec<_>) = parts.into_iter().unzip();
            assert_eq!(operations, operations_of(steps), "{step}");
            assert_eq!(passwords, [None, Some("42".into()), None]);
        }
    }
}
