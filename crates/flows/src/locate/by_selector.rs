//! Finds the targets of a step that has no recorded tree to go by, such as one with a parameter.
//!
//! Its selector says which record is meant. Only the control's own name and role can heal.

use deskhand_heal::{Caution, Evidence, Signal, Verdict};
use deskhand_tree::{
    Node, Selector,
    selector::{Name, Path},
    subject::Subjects,
};

use super::{
    Located, RecordedTree, Refusal, Rules, cannot_be_undone,
    obstacle::dialog_in_the_way,
    other_record, other_site,
    renaming::{is_reworded, is_same_kind},
};
use crate::{
    Match, Step, arguments::targets, behavior::names_elements, placeholders, report::Drawing,
};

/// Returns `None` where the selectors must be left to the service, which also finds what is scrolled
/// away, and explains a selector that is ambiguous.
pub(crate) fn locate_by_selector(
    step: &Step,
    was: &RecordedTree,
    live: &Node,
    rules: Rules,
) -> Result<Option<Located>, Refusal> {
    let subjects = Subjects::new(live);
    let refusal = |why| Refusal {
        why,
        candidate: None,
    };
    if let Some(why) = other_site(step, live, None) {
        return Err(refusal(why));
    }
    let mut located = Located::default();
    for (index, target) in targets(&step.operation)
        .iter()
        .enumerate()
        .filter(|_| names_elements(&step.operation))
    {
        let Ok(selector) = target.parse::<Selector>() else {
            return Ok(None);
        };
        let template = was.templates.as_ref().and_then(|it| it.get(index));
        let (path, written) = match &selector.targets_among(&subjects)[..] {
            [path] => (path.clone(), template.unwrap_or(target).clone()),
            [] => {
                let healed = template.and_then(|it| heal(step, &selector, it, &subjects, rules));
                let Some((path, written, heal)) = healed else {
                    let dialog =
                        dialog_in_the_way(&was.tree, live).filter(|_| was.templates.is_some());
                    return dialog.map_or(Ok(None), |why| {
                        Err(refusal(format!("{target} was not found: {why}")))
                    });
                };
                located.heals.push(heal);
                (path, written)
            }
            _ => return Ok(None),
        };
        let subject = subjects.of(&path);
        let sealed = was.subjects.get(index);
        let other = || other_record(step, was, sealed?, &subject, live.at(&path)?, false);
        if let Some(why) = other_site(step, live, Some(&path)).or_else(other) {
            return Err(refusal(format!("{target} was found, but {why}")));
        }
        located.is_unsure |= sealed.is_some_and(|it| was.digests.is_missing(it, &subject));
        let reference = live.at(&path).and_then(|node| node.reference);
        (located.arguments).push(reference.map_or_else(|| target.clone(), String::from));
        located.written.push(written);
    }
    Ok(Some(located))
}

/// Finds the one control that the selector picks once its name is reworded, or its role another of
/// its kind. Also returns the template with that name and role.
fn heal(
    step: &Step,
    selector: &Selector,
    template: &str,
    subjects: &Subjects<'_>,
    rules: Rules,
) -> Option<(Path, String, Match)> {
    let (live, mut written) = (subjects.root(), template.parse::<Selector>().ok()?);
    let last = written.steps.last_mut()?;
    let (role, Name::Is(name)) = last.role.zip(last.name.clone())? else {
        return None;
    };
    let old = Node::new(role, name);
    let renamed = |node: &Node| {
        let mut selector = selector.clone();
        let last = selector.steps.last_mut()?;
        (last.role, last.name) = (Some(node.role), Some(Name::Is(node.name.clone())));
        Some(selector)
    };
    let is_alike = |node: &&Node| {
        is_same_kind(role, node.role) && !role.is_item() && is_reworded(&old, node, "")
    };
    let mut alike = Vec::from_iter(live.walk().filter(is_alike));
    alike.sort_by_key(|node| (node.role, &node.name));
    alike.dedup_by_key(|node| (node.role, &node.name));
    let found = Vec::from_iter(
        alike
            .into_iter()
            .filter_map(renamed)
            .flat_map(|it| it.targets_among(subjects)),
    );
    let [path] = &found[..] else { return None };
    let new = live.at(path)?;
    let is_renamed = new.name != old.name;
    let is_final = step.checks.irreversible || cannot_be_undone(&step.operation, live, path);
    if !placeholders::names(&old.name).is_empty()
        || is_renamed && (is_final || rules.caution == Caution::Strict)
    {
        return None;
    }
    (last.role, last.name) = (
        Some(new.role),
        Some(Name::Is(placeholders::escape(&new.name))),
    );
    let heal = Match {
        was: template.to_owned(),
        now: Some(written.to_string()),
        verdict: Verdict::Healed,
        doubt: None,
        evidence: Evidence {
            name: Some(if is_renamed {
                Signal::Similar
            } else {
                Signal::Same
            }),
            landmark: Some(Signal::Same),
            ..Evidence::default()
        },
        drawing: Drawing {
            old,
            old_path: Path::new(),
            new: deskhand_desktop::recording::scrub(live),
            new_path: Some(path.clone()),
        },
    };
    Some((path.clone(), written.to_string(), heal))
}
