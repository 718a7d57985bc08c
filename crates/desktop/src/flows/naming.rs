//! A selector that a person can read, proved to pick one given element.

use deskhand_heal::name_of;
use deskhand_tree::{
    Node, Role, Selector,
    selector::{Name, Step},
};

/// Longer names are text to read, and a part of them is enough.
const MAX_NAME_CHARS: usize = 80;

pub(super) fn selector_for(tree: &Node, path: &[usize]) -> Option<String> {
    let lineage = tree.lineage(path);
    let (target, ancestors) = lineage.split_last()?;
    let picks = |steps: &Vec<Step>| {
        Selector {
            steps: steps.clone(),
        }
        .targets(tree)
            == [path]
    };
    let own = step(target);
    let by_id = (!target.id.is_empty()).then(|| Step {
        id: Some(target.id.clone()),
        ..own.clone()
    });
    let scopes = ancestors.iter().rev().map(|ancestor| step(ancestor));
    let scopes =
        scopes.filter(|scope| scope.name.is_some() && scope.role != Some(Role::Application));

    let mut choices = Vec::new();
    if own.name.is_none() {
        choices.extend(by_id.clone().map(|step| vec![step]));
    }
    choices.push(vec![own.clone()]);
    choices.extend(scopes.map(|scope| vec![scope, own.clone()]));
    choices.extend(by_id.map(|step| vec![step]));
    let steps = choices.into_iter().find(picks).or_else(|| {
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
                ..own
            }]
        })
    })?;
    Some(Selector { steps }.to_string())
}

fn step(node: &Node) -> Step {
    // A row of a list goes by what it says, and a cell that can be edited by its address.
    let name = [name_of(node), &node.cell, &node.label]
        .into_iter()
        .find(|text| !text.trim().is_empty());
    let name = name.map(|name| match name.char_indices().nth(MAX_NAME_CHARS) {
        Some((end, _)) if name == name_of(node) => Name::Contains(name[..end].to_owned()),
        _ => Name::Is(name.to_owned()),
    });
    Step {
        role: Some(node.role),
        name,
        ..Step::default()
    }
}
