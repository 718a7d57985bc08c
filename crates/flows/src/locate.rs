//! Finds a step's recorded targets in the live app, and decides whether the step may act on them.

use deskhand_desktop::{
    Operation,
    recording::{drop_hidden, has_hidden_target, menus, scrub},
};
use deskhand_heal::{
    Caution, Doubt, Element, Finding, Matching, Recognised, Signal, Verdict, heal,
};
use deskhand_tree::{
    Node, Role, Selector, States, diff::focus, outline::title, risk, selector::Path,
};

use crate::{
    Match, Step, Values,
    arguments::targets,
    behavior::{Behavior, Destination, names_elements, needs_element},
    context::stored_forms,
    report::Drawing,
    selectors::selector_for,
};

/// The app's tree as it was recorded, with the paths of a step's targets in it.
pub(crate) struct RecordedTree {
    pub tree: Node,
    pub paths: Vec<Path>,
    /// The salt of the digests in the tree.
    pub salt: String,
    /// The entered text that the tree has placeholders for.
    pub entered: Values,
}

/// A step's targets in the live app.
#[derive(Default)]
pub(crate) struct Located {
    /// The live tree as it would be recorded.
    pub tree: Node,
    /// Where each target is in that tree.
    pub paths: Vec<Path>,
    /// What to pass to the operation for each target: a ref, or a menu's path.
    pub arguments: Vec<String>,
    /// The targets that have changed since they were recorded.
    pub heals: Vec<Match>,
    /// For each target, what the flow should say from now on.
    pub written: Vec<String>,
}

/// Why a step may not go ahead, with the nearest candidate for its target.
pub(crate) struct Refusal {
    pub why: String,
    pub candidate: Box<Match>,
}

#[derive(Clone, Copy)]
pub(crate) struct Rules {
    pub caution: Caution,
    /// The user has agreed to this step's suggestion.
    pub accept: bool,
}

/// Finds each target of a step in the `live` tree, or refuses the step. It sends nothing.
///
/// The recorded tree is matched to the live one as a whole. The step is refused at the first of
/// these that holds for a target:
///
/// 1. The target has no counterpart.
/// 2. The step cannot be undone, and the target's name or row has changed. So a healed Delete is
///    pressed only if it kept its name and its row.
/// 3. The matcher doubts the counterpart.
/// 4. The step names no element, and the focus has moved or the window has another size.
/// 5. The step's selector now picks one other element.
///
/// [`Rules::accept`] overrides 3 and 5, and never the others.
pub(crate) fn locate(
    step: &Step,
    was: &RecordedTree,
    live: &Node,
    rules: Rules,
) -> Result<Located, Refusal> {
    let new_tree = scrub(live);
    let (matching, old_tree) = was.match_to(&new_tree, rules.caution);
    let comparison = Comparison {
        step,
        rules,
        live,
        old_tree,
        new_tree,
    };
    let mut written = targets(&step.operation);
    if !names_elements(&step.operation) {
        written.clear();
    }
    let mut located = Located::default();
    for (index, path) in was.paths.iter().enumerate() {
        let path = match needs_element(&step.operation) {
            true => path,
            false => window_of(path),
        };
        if let Some((old, finding)) = comparison.old_tree.at(path).zip(matching.find(path)) {
            let name = written.get(index).cloned().unwrap_or_else(|| title(old));
            comparison.add_target(name, old, &finding, &mut located)?;
        }
    }
    located.tree = comparison.new_tree;
    drop_hidden(&mut located.tree, &mut located.paths);
    Ok(located)
}

/// Whether doing this to the element at `path` sends, deletes or pays.
pub(crate) fn cannot_be_undone(operation: &Operation, tree: &Node, path: &[usize]) -> bool {
    let is_risky_title = |title: &&Node| risk::cannot_be_undone(&title.without_children(), &[]);
    is_menu(operation) && tree.lineage(path).iter().any(is_risky_title)
        || Behavior::of(operation).presses && risk::cannot_be_undone(tree, path)
}

fn is_menu(operation: &Operation) -> bool {
    matches!(operation, Operation::Menu(_))
}

fn window_of(path: &[usize]) -> &[usize] {
    &path[..path.len().min(1)]
}

/// A step with the tree that it was recorded in and the one that the app shows now.
struct Comparison<'a> {
    step: &'a Step,
    rules: Rules,
    /// With refs and the focus, which the other two lack.
    live: &'a Node,
    old_tree: Node,
    /// Scrubbed as a recorded tree is. Its paths are those of `live`.
    new_tree: Node,
}

impl Comparison<'_> {
    /// Checks one target, which the flow calls `was`, and adds its counterpart to `located`.
    fn add_target(
        &self,
        was: String,
        old: &Node,
        finding: &Finding,
        located: &mut Located,
    ) -> Result<(), Refusal> {
        let counterpart = finding.new.as_ref();
        let Some((path, now)) = counterpart.and_then(|path| Some((path, self.name_for(path)?)))
        else {
            return Err(Refusal {
                why: format!("{was} is gone"),
                candidate: Box::new(self.report(was, None, Verdict::Gone, finding)),
            });
        };
        if let Some(why) = self.objection(&was, old, finding, path) {
            return Err(Refusal {
                why: format!("{was} was not found for certain. The nearest is {now}, but {why}"),
                candidate: Box::new(self.report(was, Some(now), Verdict::Suggested, finding)),
            });
        }
        if !names_elements(&self.step.operation) {
            return Ok(());
        }
        let selector = self.selector(&was);
        let still_selects = selector.is_some_and(|it| it.targets(&self.new_tree) == [path.clone()]);
        let reference = self.live.at(path).and_then(|node| node.reference);
        let argument = reference.map_or_else(|| now.clone(), |reference| reference.to_string());
        located.arguments.push(argument);
        (located.written).push(if still_selects { &was } else { &now }.clone());
        located.paths.push(path.clone());
        if !(still_selects && is_unchanged(finding)) {
            (located.heals).push(self.report(was, Some(now), Verdict::Healed, finding));
        }
        Ok(())
    }

    /// Says why the step may not act on the counterpart at `path`: rules 2 to 5 of [`locate`].
    fn objection(
        &self,
        was: &str,
        old: &Node,
        finding: &Finding,
        path: &[usize],
    ) -> Option<String> {
        let operation = &self.step.operation;
        let is_irreversible = self.step.checks.irreversible
            || cannot_be_undone(operation, &self.old_tree, &finding.old)
            || cannot_be_undone(operation, &self.new_tree, path);
        // A menu item is healed only once its path has failed, so one of its titles has changed.
        let is_renamed = is_menu(operation)
            || finding.reworded
            || matches!(finding.doubt, Some(Doubt::Name | Doubt::Row));
        if is_irreversible && is_renamed {
            return Some("its name has changed, and this step cannot be undone".into());
        }
        if let Some(doubt) = doubt(finding, old).filter(|_| !self.rules.accept) {
            return Some(doubt.to_string());
        }
        let why = match names_elements(operation) {
            true => (!self.rules.accept && self.selects_another(was, path))
                .then_some("the step's selector now picks another element"),
            false => self.input_objection(finding, path),
        };
        why.map(String::from)
    }

    /// Says why keys or a point, which name no element, would not land where they did.
    fn input_objection(&self, finding: &Finding, path: &[usize]) -> Option<&'static str> {
        match Behavior::of(&self.step.operation).destination {
            Destination::Window => None,
            Destination::Point => (finding.evidence.size)
                .filter(|&size| size != Signal::Same)
                .map(|_| "it has another size, so the recorded point may hit something else"),
            Destination::Focus => focus_objection(self.live, path),
        }
    }

    /// Whether the selector picks exactly one element, and not the one at `path`. One with a
    /// position, such as `[2]`, is expected to go wrong when rows move, and does not count.
    fn selects_another(&self, was: &str, path: &[usize]) -> bool {
        self.selector(was).is_some_and(|selector| {
            selector.steps.iter().all(|step| step.nth.is_none())
                && matches!(&selector.targets(&self.new_tree)[..], [only] if only != path)
        })
    }

    fn selector(&self, target: &str) -> Option<Selector> {
        let selector = target.parse().ok();
        selector.filter(|_| !is_menu(&self.step.operation))
    }

    /// Writes the menu path or the selector for a live element.
    fn name_for(&self, path: &[usize]) -> Option<String> {
        let node = self.new_tree.at(path)?;
        Some(match is_menu(&self.step.operation) {
            true => menus::argument(&self.new_tree, path),
            false => selector_for(&self.new_tree, path).unwrap_or_else(|| title(node)),
        })
    }

    fn report(
        &self,
        was: String,
        now: Option<String>,
        verdict: Verdict,
        finding: &Finding,
    ) -> Match {
        Match {
            was,
            now,
            verdict,
            doubt: finding.doubt,
            evidence: finding.evidence,
            drawing: Drawing {
                old: self.old_tree.clone(),
                old_path: finding.old.clone(),
                new: self.new_tree.clone(),
                new_path: finding.new.clone(),
            },
        }
    }
}

/// Returns the matcher's doubt. A flow also doubts a reworded row, and anything in one: "Report"
/// and "Report final" are two files, however well the rest fits.
fn doubt(finding: &Finding, old: &Node) -> Option<Doubt> {
    let is_other_item =
        finding.reworded && (old.role.is_item() || finding.evidence.name == Some(Signal::Same));
    finding.doubt.or(is_other_item.then_some(Doubt::Row))
}

/// Whether the element was found with the same name, id and parent.
fn is_unchanged(finding: &Finding) -> bool {
    let is_same = |signal: Option<Signal>| signal.is_none_or(|it| it == Signal::Same);
    is_same(finding.evidence.name)
        && is_same(finding.evidence.id)
        && finding.evidence.parent == Some(Signal::Same)
        && finding.verdict.is_found()
}

/// Says why keys would not reach the element or window at `path`.
fn focus_objection(live: &Node, path: &[usize]) -> Option<&'static str> {
    let (expected, window) = (live.at(path)?, live.at(window_of(path))?);
    let is_active = |other: &Node| other.role != Role::Menu && other.is(States::ACTIVE);
    if !window.is(States::ACTIVE) && live.children.iter().any(is_active) {
        return Some("another of the app's windows has the keyboard");
    }
    let is_elsewhere =
        focus(live).is_some_and(|focused| !expected.walk().any(|node| std::ptr::eq(node, focused)));
    (path.len() > 1 && is_elsewhere).then_some("it does not have the keyboard")
}

impl RecordedTree {
    /// Matches this tree to the live one. Also returns this tree with its digests replaced by the
    /// texts that the live one still shows.
    fn match_to(&self, live: &Node, caution: Caution) -> (Matching, Node) {
        let [old, new] = [&self.tree, live].map(Element::from);
        let forms = |text: &str| stored_forms(text, &self.entered);
        let recognised = Recognised::new(&old, &new, &self.salt, forms);
        let mut readable = self.tree.clone();
        readable.walk_mut(&mut |node| {
            for text in [&mut node.name, &mut node.label, &mut node.id] {
                *text = recognised.readable(text).to_owned();
            }
        });
        let [old, new] = recognised.restore(&old, &new);
        (heal(&old, &new, caution), readable)
    }

    /// Whether a target was not showing, so that a replay must read hidden elements too.
    pub fn needs_hidden(&self) -> bool {
        has_hidden_target(&self.tree, &self.paths)
    }
}

#[cfg(test)]
mod tests {
    use deskhand_desktop::operation::parse_steps;

    use super::*;

    /// A window whose second button has this name. The button at `focused` has the keyboard.
    fn window(name: &str, focused: usize) -> Node {
        let mut buttons = ["Cancel", name, "Help"].map(|name| Node::new(Role::Button, name));
        buttons[focused].states |= States::FOCUSED;
        let text = Node::new(Role::Text, "Tell us where the parcel should go");
        let window = Node::new(Role::Window, "Order").with_children(buttons);
        Node::new(Role::Application, "").with_children([window.with_children([text])])
    }

    /// What a step that was recorded on the button `was` acts on in `live`, or why it stops.
    fn replay(step: &str, was: &str, live: &Node, accept: bool) -> Result<Vec<String>, String> {
        let step = Step {
            operation: parse_steps(step).unwrap().remove(0),
            checks: Default::default(),
            line: 0,
        };
        let recorded = RecordedTree {
            tree: scrub(&window(was, 1)),
            paths: vec![vec![0, 1]],
            salt: String::new(),
            entered: Values::new(),
        };
        let caution = Caution::Balanced;
        let located = locate(&step, &recorded, live, Rules { caution, accept });
        located.map(|it| it.written).map_err(|refusal| refusal.why)
    }

    #[test]
    fn a_renamed_button_is_pressed_only_if_that_can_be_undone() {
        for (was, now, accept, refusal) in [
            ("Delete", "Delete", false, None),
            ("Save", "Save order", false, None),
            ("Save", "Save as", false, Some("another name")),
            ("Save", "Save as", true, None),
            ("Delete", "Delete order", false, Some("cannot be undone")),
            ("Delete", "Delete order", true, Some("cannot be undone")),
            ("Save", "Save, pay", true, Some("cannot be undone")),
        ] {
            let step = format!("click 'button \"{was}\"'");
            let result = replay(&step, was, &window(now, 1), accept);
            match refusal {
                None => assert_eq!(result, Ok(vec![format!("button \"{now}\"")])),
                Some(why) => assert!(result.unwrap_err().contains(why), "{now}"),
            }
        }
    }

    #[test]
    fn return_needs_the_recorded_focus_and_tab_only_the_window() {
        let moved = window("Save", 0);
        assert!(replay("key Return", "Save", &window("Save", 1), false).is_ok());
        assert!(replay("key Tab", "Save", &moved, false).is_ok());
        let why = replay("key Return", "Save", &moved, true).unwrap_err();
        assert!(why.ends_with("it does not have the keyboard"), "{why}");
    }
}
