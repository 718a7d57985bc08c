//! What a selector asks of an element's value and states: `= "408"`, `checked`, `enabled`.

use std::fmt;

use super::Name;
use crate::{Node, Role, States, text::normalize};

/// The words for states: each with the flags of which an element has one, or with `false` none.
const STATE_WORDS: [(&str, States, bool); 17] = [
    ("checked", States::CHECKED, true),
    ("unchecked", States::CHECKED.union(States::MIXED), false),
    ("mixed", States::MIXED, true),
    ("selected", States::SELECTED, true),
    ("unselected", States::SELECTED, false),
    ("pressed", States::PRESSED, true),
    ("unpressed", States::PRESSED, false),
    ("disabled", States::DISABLED, true),
    ("enabled", States::DISABLED, false),
    ("expanded", States::EXPANDED, true),
    ("collapsed", States::COLLAPSED, true),
    ("focused", States::FOCUSED, true),
    ("readonly", States::READONLY, true),
    ("invalid", States::INVALID, true),
    ("filled", States::FILLED, true),
    ("modal", States::MODAL, true),
    ("default", States::DEFAULT, true),
];

/// Something that must hold of an element just now, and may not a moment later.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Condition {
    /// `= "408"` for the whole value, letter for letter, or `= ~"40"` for a part in any letter case.
    Value(Name),
    State {
        word: &'static str,
        states: States,
        has: bool,
    },
}

impl Condition {
    pub(super) fn of_state(word: &str) -> Option<Self> {
        let mut known = STATE_WORDS.into_iter();
        let (word, states, has) = known.find(|(known, ..)| known.eq_ignore_ascii_case(word))?;
        Some(Self::State { word, states, has })
    }

    pub fn holds(&self, node: &Node) -> bool {
        match self {
            Self::State { states, has, .. } => node.states.intersects(*states) == *has,
            // Such a value is not known, so it is not known to be empty either.
            Self::Value(_) if node.is(States::FILLED) || node.is(States::UNKNOWN_VALUE) => false,
            Self::Value(Name::Contains(part)) => normalize(value(node)).contains(&normalize(part)),
            Self::Value(Name::Is(wanted)) => {
                let (value, wanted) = (value(node).trim(), wanted.trim());
                let number = |text: &str| text.parse::<f64>().ok();
                let is_number = matches!(node.role, Role::Slider | Role::SpinButton);
                value == wanted && node.length.is_none()
                    || is_number && number(value).is_some_and(|it| Some(it) == number(wanted))
            }
        }
    }
}

/// A cell of a page or a list has its text as its name.
fn value(node: &Node) -> &str {
    match node.value.is_empty() && node.name != node.cell && node.role == Role::Cell {
        true => &node.name,
        false => &node.value,
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Value(value) => write!(f, "= {value}"),
            Self::State { word, .. } => f.write_str(word),
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::{Node, Role, Selector, States};

    fn node(role: Role, name: &str, value: &str, states: States) -> Node {
        let mut node = Node::new(role, name).with_states(states);
        node.set_value(value);
        node
    }

    #[test]
    fn values_and_states_pick_among_elements() {
        let none = States::empty();
        let root = Node::default().with_children([
            node(Role::TextBox, "Qty", "408", none),
            node(Role::TextBox, "Qty", "4080", States::DISABLED),
            node(Role::SpinButton, "Width", "12.50", none),
            node(Role::CheckBox, "Wrap", "", States::CHECKED),
            node(Role::CheckBox, "Wrap", "", States::MIXED),
            node(Role::CheckBox, "Wrap", "", none),
            node(Role::TextBox, "PIN", "408", States::PASSWORD),
            node(Role::TextBox, "City", "Oslo", none),
            node(Role::TextBox, "Notes", &"x".repeat(5000), none),
            node(Role::Button, "Don’t Save", "", none),
            node(Role::Button, "_Rename Rename", "", none),
            node(Role::Button, "Next >", "", none),
        ]);
        let cut = format!("= \"{}\"", "x".repeat(4000));
        for (text, found) in [
            (r#"textbox "Qty" = "408""#, &[0][..]),
            (r#"textbox="408""#, &[0]),
            (r#""Qty" = ~"408""#, &[0, 1]),
            (r#""Qty" = ~"408" enabled"#, &[0]),
            (r#"spinbutton = "12.5""#, &[2]),
            (r#"checkbox "Wrap" checked"#, &[3]),
            ("checkbox unchecked", &[5]),
            (r#""PIN" = """#, &[]),
            (r#""PIN" filled"#, &[6]),
            (r#""City" = "oslo""#, &[]),
            (r#""City" = ~"oslo""#, &[7]),
            (&cut, &[]),
            (r#"button "Don't Save""#, &[9]),
            ("button 'Rename'", &[10]),
            ("button 'Next'", &[11]),
        ] {
            let selector: Selector = text.parse().unwrap();
            assert_eq!(selector.select(&root).concat(), found, "{text}");
            assert_eq!(selector.to_string().parse(), Ok(selector));
        }
    }

    #[test]
    fn a_value_needs_quotes_and_a_state_needs_an_element() {
        for text in ["textbox = 408", "checked", r#"textbox = "a" = "b""#] {
            assert!(text.parse::<Selector>().is_err(), "{text}");
        }
    }
}
