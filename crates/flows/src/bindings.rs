//! Decides which step a parameter stands in, where several controls were set to its text.
//!
//! Every ticked box is `true`, so the text alone cannot tell. The parameter's name then does, if it
//! is part of a control's label.

use deskhand_desktop::{Error, Operation, Result, recording::RecordedStep};
use deskhand_tree::{Node, Role, text::quote_start};

use crate::Values;

/// A shorter name is the start of a word by chance.
const MIN_PART: usize = 3;

/// The parameters that may take the place of their text in this step.
pub(crate) fn for_step(
    step: &RecordedStep,
    all: &[RecordedStep],
    parameters: &Values,
) -> Result<Values> {
    let mut kept = Values::new();
    for (name, text) in parameters {
        let controls = Vec::from_iter(all.iter().filter_map(|it| control_set_to(it, text)));
        let best = controls.iter().map(|it| likeness(it, name)).max();
        let best = best.filter(|it| *it > Likeness::None);
        let is_meant = |control: &Node| match best {
            Some(best) => likeness(control, name) == best,
            None => {
                let mut rivals = parameters.iter().filter(|(_, other)| *other == text);
                control.role != Role::Radio
                    && rivals.all(|(other, _)| likeness(control, other) == Likeness::None)
            }
        };
        let mut boxes = Vec::from_iter(
            controls
                .iter()
                .filter(|it| it.role.is_checkable() && is_meant(it)),
        );
        boxes.dedup_by_key(|it| &it.name);
        if boxes.len() > 1 {
            let labels = Vec::from_iter(boxes.iter().take(4).map(|it| quote_start(&it.name, 40)));
            return Err(Error::invalid(format!(
                "several boxes were set to {text}: {}. Name the parameter {name} after the one that it is for",
                labels.join(", ")
            )));
        }
        if control_set_to(step, text).map_or(boxes.is_empty(), is_meant) {
            kept.insert(name.clone(), text.clone());
        }
    }
    Ok(kept)
}

fn control_set_to<'a>(step: &'a RecordedStep, text: &str) -> Option<&'a Node> {
    let is_it =
        matches!(&step.operation, Operation::Set(set) if set.value.as_deref() == Some(text));
    step.tree
        .as_ref()
        .filter(|_| is_it)?
        .at(step.paths.first()?)
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Likeness {
    None,
    Part,
    Whole,
}

/// How much of a control's label or id a name is, whatever its case and its spaces.
fn likeness(control: &Node, name: &str) -> Likeness {
    let words = |text: &str| {
        let words = text.split(|c: char| !c.is_alphanumeric());
        Vec::from_iter(words.map(str::to_lowercase))
    };
    let name = words(name).concat();
    let of_text = |text: &String| {
        let words = words(text);
        let is_at = |start: usize| words[start..].concat().starts_with(&name);
        match words.concat() == name {
            true => Likeness::Whole,
            false if name.len() >= MIN_PART && (0..words.len()).any(is_at) => Likeness::Part,
            false => Likeness::None,
        }
    };
    let texts = [&control.name, &control.label, &control.id];
    texts
        .into_iter()
        .map(of_text)
        .fold(Likeness::None, Ord::max)
}

#[cfg(test)]
mod tests {
    use deskhand_desktop::operation::Set;

    use super::*;

    /// The names of the parameters of each step, which sets a control to a text.
    fn bound(controls: &[(Role, &str, &str)], parameters: &[(&str, &str)]) -> Result<Vec<String>> {
        let steps = Vec::from_iter(controls.iter().map(|&(role, label, text)| RecordedStep {
            at: jiff::Timestamp::UNIX_EPOCH,
            operation: Set::new("e1", text).into(),
            app: String::new(),
            tree: Some(Node::new(role, label)),
            paths: vec![Vec::new()],
            subjects: Vec::new(),
            menus: None,
            secret: false,
            effects: Default::default(),
        }));
        let parameters = Values::from_iter(
            parameters
                .iter()
                .map(|&(name, text)| (name.into(), text.into())),
        );
        let names =
            |step| Ok(Vec::from_iter(for_step(step, &steps, &parameters)?.into_keys()).join(" "));
        steps.iter().map(names).collect()
    }

    #[test]
    fn a_name_tells_which_of_several_boxes_a_parameter_is_for() {
        let form = [
            (Role::CheckBox, "Gift wrap", "true"),
            (Role::CheckBox, "Newsletter", "true"),
            (Role::Radio, "Van", "true"),
            (Role::TextBox, "Note", "a true friend"),
        ];
        assert_eq!(
            bound(&form, &[("gift_wrap", "true")]).unwrap(),
            ["gift_wrap", "", "", ""]
        );
        assert_eq!(
            bound(&form, &[("news", "true"), ("x", "true")]).unwrap(),
            ["x", "news", "", ""]
        );
        let error = bound(&form, &[("x", "true")]).unwrap_err();
        assert!(error.message.contains(r#""Gift wrap", "Newsletter""#));
    }

    #[test]
    fn fields_with_one_text_share_a_parameter_unless_it_names_one() {
        let form = [
            (Role::TextBox, "Quantity", "1"),
            (Role::TextBox, "Price", "1"),
        ];
        assert_eq!(bound(&form, &[("n", "1")]).unwrap(), ["n", "n"]);
        assert_eq!(bound(&form, &[("price", "1")]).unwrap(), ["", "price"]);
    }
}
