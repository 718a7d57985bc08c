//! Writes a readable selector for a given element.

use deskhand_heal::{MAX_NAME_CHARS, strings_together};
use deskhand_tree::{
    Node, Role, Selector,
    selector::{Name, Step},
    subject::{Subjects, lasting},
};

/// Returns the simplest selector that picks only the element at `path`: by role and name, within a
/// named container, by its subject if `by_subject`, by id, or by position.
pub(crate) fn selector_for(tree: &Node, path: &[usize], by_subject: bool) -> Option<String> {
    let lineage = tree.lineage(path);
    let (target, ancestors) = lineage.split_last()?;
    let subjects = Subjects::new(tree);
    let selector = |steps: &[Step]| Selector {
        steps: steps.to_vec(),
    };
    let picks = |steps: &Vec<Step>| selector(steps).targets_among(&subjects) == [path];
    let own = step(target);
    let by_id = (!target.id.is_empty()).then(|| Step {
        id: Some(target.id.clone()),
        ..own.clone()
    });
    let scopes = ancestors.iter().rev().filter_map(|it| scope(it));

    let mut choices = Vec::new();
    if own.name.is_none() {
        choices.extend(by_id.clone().map(|step| vec![step]));
    }
    // A name with a counter is written without it.
    let rest = lasting(target.caption());
    if rest != target.caption()
        && rest.contains(char::is_alphabetic)
        && target.caption().contains(&rest)
    {
        choices.push(vec![Step {
            name: Some(Name::Contains(rest)),
            ..own.clone()
        }]);
    }
    let narrowed = |step: &Step| {
        Some(
            selector(std::slice::from_ref(step))
                .narrowed_to(&subjects, path)?
                .steps,
        )
    };
    choices.push(vec![own.clone()]);
    choices.extend(scopes.map(|scope| vec![scope, own.clone()]));
    // An id in a list may be a position, so the subject comes first.
    let later = || {
        by_subject
            .then(|| narrowed(&own))
            .flatten()
            .or(by_id.map(|step| vec![step]).filter(picks))
    };
    let steps = choices.into_iter().find(picks).or_else(later).or_else(|| {
        let all = Selector {
            steps: vec![own.clone()],
        }
        .select(tree);
        let nth = all
            .iter()
            .position(|found| found == path)
            .map(|index| index + 1);
        nth.map(|nth| {
            vec![Step {
                nth: Some(nth),
                ..own.clone()
            }]
        })
    })?;
    Some(Selector { steps }.to_string())
}

/// The step that names a container, if it has a name to go by.
pub(crate) fn scope(container: &Node) -> Option<Step> {
    Some(step(container)).filter(|it| it.name.is_some() && has_own_name(container))
}

/// Whether a container may be named in a selector. One that is named after its contents may not,
/// since that would copy the window's text into the flow.
fn has_own_name(node: &Node) -> bool {
    use Role::*;
    let name = node.caption();
    match node.role {
        Application | Paragraph | Text | Heading | Status | Alert => false,
        Window => true,
        _ => {
            name.chars().count() <= MAX_NAME_CHARS
                && !strings_together(name, node.walk().map(Node::caption))
        }
    }
}

fn step(node: &Node) -> Step {
    // A row is named by its text, and an editable cell by its address.
    let name = [node.caption(), &node.cell, &node.label]
        .into_iter()
        .find(|text| !text.trim().is_empty());
    let name = name.map(|name| match name.char_indices().nth(MAX_NAME_CHARS) {
        Some((end, _)) if name == node.caption() => Name::Contains(name[..end].to_owned()),
        _ => Name::Is(name.to_owned()),
    });
    Step {
        role: Some(node.role),
        name,
        ..Step::default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_is_named_only_if_its_name_is_not_all_that_it_says() {
        let selector = |name: fn(&str) -> String| {
            let rows = ["Ada", "Grace"].map(|who| {
                let texts = [who, "has gout"].map(|text| Node::new(Role::Text, text));
                Node::new(Role::ListItem, name(who))
                    .with_children(texts)
                    .with_children([Node::new(Role::Button, "Edit")])
            });
            selector_for(&Node::default().with_children(rows), &[1, 2], true).unwrap()
        };
        assert_eq!(
            selector(str::to_owned),
            r#"listitem "Grace" > button "Edit""#
        );
        let strung = selector(|who| format!("{who} has gout Edit"));
        assert_eq!(strung, r#"button "Edit" for "Grace""#);
    }
}
