//! Whether a step may go ahead in the app as it is now, and on which elements.

use deskhand_desktop::{
    Operation,
    operation::Pair,
    recording::{drop_hidden, has_hidden_target, menus, scrub},
};
use deskhand_heal::{
    Caution, Doubt, Element, Finding, Matching, Recognised, Signal, Verdict, heal,
};
use deskhand_tree::{
    Node, Role, Selector, States,
    diff::focus,
    keys::{Chord, Key},
    outline::title,
    selector::Path,
};

use super::{Drawing, Match, Step, Values, context::templates, naming, step::targets};

/// The app as it was recorded, with the places of a step's targets.
pub(super) struct Recorded {
    pub tree: Node,
    pub paths: Vec<Path>,
    /// For the digests in the tree.
    pub salt: String,
    /// The entered text that the tree has placeholders for.
    pub entered: Values,
}

pub(super) struct Located {
    /// The live tree as it would be recorded, and the targets' places in that.
    pub tree: Node,
    pub paths: Vec<Path>,
    /// What to pass to the operation for each target: a ref, or a menu's path.
    pub arguments: Vec<String>,
    /// The targets that were not found as they were written.
    pub heals: Vec<Match>,
    /// For each target, what the flow should say from now on.
    pub written: Vec<String>,
}

pub(super) struct Refusal {
    pub why: String,
    pub candidate: Box<Match>,
}

#[derive(Clone, Copy)]
pub(super) struct Rules {
    pub caution: Caution,
    /// The user has agreed to this step's suggestion.
    pub accept: bool,
}

/// Whether doing this to the element sends, deletes or pays.
pub(super) fn cannot_be_undone(operation: &Operation, tree: &Node, path: &[usize]) -> bool {
    let presses =
        matches!(operation, Operation::Click(_) | Operation::Menu(_)) || activates_focus(operation);
    let is_under_such_a_title = matches!(operation, Operation::Menu(_))
        && tree
            .lineage(path)
            .iter()
            .any(|title| deskhand_tree::risk::cannot_be_undone(&title.without_children(), &[]));
    is_under_such_a_title || presses && deskhand_tree::risk::cannot_be_undone(tree, path)
}

fn names_elements(operation: &Operation) -> bool {
    let written = targets(operation);
    !written.is_empty() && written.iter().all(|target| target.parse::<Pair>().is_err())
}

/// Whether it needs the very element that was recorded. Any other step needs only the window.
pub(super) fn needs_element(operation: &Operation) -> bool {
    names_elements(operation) || activates_focus(operation)
}

/// Keys whose meaning depends on which element has the keyboard.
fn activates_focus(operation: &Operation) -> bool {
    let Operation::Key(key) = operation else {
        return false;
    };
    let mut chords = key
        .chords
        .iter()
        .filter_map(|text| text.parse::<Chord>().ok());
    chords.any(|chord| {
        matches!(
            chord.key,
            Key::Return | Key::Char(' ') | Key::Delete | Key::Backspace
        )
    })
}

pub(super) fn locate(
    step: &Step,
    was: &Recorded,
    live: &Node,
    rules: Rules,
) -> Result<Located, Refusal> {
    let tree = scrub(live);
    let (matching, recorded) = was.match_to(&tree, rules.caution);
    let written = targets(&step.operation);
    let names_elements = names_elements(&step.operation);
    let is_menu = matches!(step.operation, Operation::Menu(_));
    let mut located = Located {
        tree: tree.clone(),
        paths: Vec::new(),
        arguments: Vec::new(),
        heals: Vec::new(),
        written: Vec::new(),
    };
    for (index, whole_path) in was.paths.iter().enumerate() {
        let path = if needs_element(&step.operation) {
            whole_path
        } else {
            &whole_path[..whole_path.len().min(1)]
        };
        let (Some(old), Some(finding)) = (recorded.at(path), matching.find(path)) else {
            continue;
        };
        let new = finding
            .new
            .as_ref()
            .and_then(|path| Some((path, tree.at(path)?)));
        let now = new.map(|(path, node)| match is_menu {
            true => menus::argument(&tree, path),
            false => naming::selector_for(&tree, path).unwrap_or_else(|| title(node)),
        });
        let candidate = Match {
            was: written
                .get(index)
                .filter(|_| names_elements)
                .cloned()
                .unwrap_or_else(|| title(old)),
            now: now.clone(),
            verdict: finding.verdict,
            doubt: finding.doubt,
            evidence: finding.evidence,
            drawing: Drawing {
                old: recorded.clone(),
                old_path: path.to_vec(),
                new: tree.clone(),
                new_path: finding.new.clone(),
            },
        };
        let refuse = |why: &str| {
            let verdict = if new.is_some() {
                Verdict::Suggested
            } else {
                Verdict::Gone
            };
            let why = match &now {
                Some(now) => format!(
                    "{} was not found for certain. The nearest is {now}, but {why}",
                    candidate.was
                ),
                None => format!("{} is gone", candidate.was),
            };
            Err(Refusal {
                why,
                candidate: Box::new(Match {
                    verdict,
                    ..candidate.clone()
                }),
            })
        };
        let (Some((new_path, _)), Some(now)) = (new, now.clone()) else {
            return refuse("");
        };
        let is_final = step.checks.irreversible
            || cannot_be_undone(&step.operation, &recorded, path)
            || cannot_be_undone(&step.operation, &tree, new_path);
        // The titles above an item are part of its name: "Insert > Row" is not "Delete > Row".
        if is_final
            && (is_menu
                || finding.reworded
                || matches!(finding.doubt, Some(Doubt::Name | Doubt::Row)))
        {
            return refuse("its name has changed, and this step cannot be undone");
        }
        if let Some(why) = objection(&finding, old).filter(|_| !rules.accept) {
            return refuse(&why);
        }
        if !names_elements {
            if let Some(why) = input_objection(step, &finding, live, new_path) {
                return refuse(why);
            }
            continue;
        }
        let selected = candidate.was.parse::<Selector>().ok().filter(|_| !is_menu);
        let by_count = selected
            .as_ref()
            .is_some_and(|selector| selector.steps.iter().any(|step| step.nth.is_some()));
        let selected = selected
            .map(|selector| selector.targets(&tree))
            .unwrap_or_default();
        let is_selected = selected == [new_path.clone()];
        if selected.len() == 1 && !is_selected && !by_count && !rules.accept {
            return refuse("the step's selector now picks another element");
        }
        let reference = live.at(new_path).and_then(|node| node.reference);
        located
            .arguments
            .push(reference.map_or_else(|| now.clone(), |reference| reference.to_string()));
        located.written.push(if is_selected {
            candidate.was.clone()
        } else {
            now
        });
        located.paths.push(new_path.clone());
        let is_same = |signal: Option<Signal>| signal.is_none_or(|it| it == Signal::Same);
        let is_as_it_was = is_same(finding.evidence.name)
            && is_same(finding.evidence.id)
            && finding.evidence.parent == Some(Signal::Same)
            && finding.verdict.is_found();
        if !(is_selected && is_as_it_was) {
            located.heals.push(Match {
                verdict: Verdict::Healed,
                ..candidate
            });
        }
    }
    drop_hidden(&mut located.tree, &mut located.paths);
    Ok(located)
}

fn objection(finding: &Finding, old: &Node) -> Option<String> {
    // "Report" and "Report final" are two files, however well the rest fits.
    let is_other_item =
        finding.reworded && (old.role.is_item() || finding.evidence.name == Some(Signal::Same));
    let doubt = finding.doubt.or(is_other_item.then_some(Doubt::Row));
    doubt.map(|doubt| doubt.to_string())
}

/// Keys and bare points go wherever the focus or the window happens to be.
fn input_objection(
    step: &Step,
    finding: &Finding,
    live: &Node,
    path: &[usize],
) -> Option<&'static str> {
    let takes_keys = matches!(step.operation, Operation::Key(_) | Operation::Type(_));
    let expected = live.at(path)?;
    if !takes_keys {
        let by_point = !matches!(step.operation, Operation::Window(_) | Operation::Scroll(_));
        let was = finding.evidence;
        let moved = was.size.is_some_and(|size| size != Signal::Same);
        return (by_point && moved)
            .then_some("it has another size, so the recorded point may hit something else");
    }
    let window = live.at(&path[..path.len().min(1)])?;
    let is_over = |other: &Node| {
        !std::ptr::eq(other, window)
            && other.role != Role::Menu
            && other.is(States::ACTIVE)
            && !window.is(States::ACTIVE)
    };
    if live.children.iter().any(is_over) {
        return Some("another of the app's windows has the keyboard");
    }
    let elsewhere =
        focus(live).is_some_and(|focused| !expected.walk().any(|node| std::ptr::eq(node, focused)));
    (path.len() > 1 && elsewhere).then_some("it does not have the keyboard")
}

impl Recorded {
    /// Also gives the recorded tree with as much of its text as the live one still shows.
    fn match_to(&self, live: &Node, caution: Caution) -> (Matching, Node) {
        let [old, new] = [&self.tree, live].map(Element::from);
        let templates = |text: &str| templates(text, &self.entered);
        let recognised = Recognised::new(&old, &new, &self.salt, templates);
        let mut readable = self.tree.clone();
        readable.walk_mut(&mut |node| {
            for text in [&mut node.name, &mut node.label, &mut node.id] {
                *text = recognised.readable(text).to_owned();
            }
        });
        let [old, new] = recognised.restore(&old, &new);
        (heal(&old, &new, caution), readable)
    }

    pub fn needs_hidden(&self) -> bool {
        has_hidden_target(&self.tree, &self.paths)
    }
}
