//! Finds a step's recorded targets in the live app, and decides whether the step may act on them.

mod by_selector;
mod choose;
mod mismatch;
mod obstacle;
mod recorded;
mod renaming;

pub(crate) use by_selector::locate_by_selector;
use deskhand_desktop::{
    Operation,
    recording::{drop_hidden, menus, scrub},
};
use deskhand_heal::{Caution, Doubt, Finding, Signal, Verdict};
use deskhand_tree::{
    Node, Role, Selector, States,
    diff::focus,
    outline::title,
    risk,
    selector::Path,
    subject::{Subject, Subjects},
};
pub(crate) use mismatch::other_record;
use mismatch::other_site;
pub(crate) use recorded::{RecordedTree, drop_passing_text};

use crate::{
    Match, Step,
    arguments::targets,
    behavior::{Behavior, Destination, names_elements, needs_element},
    placeholders,
    report::Drawing,
    selectors::selector_for,
};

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
    /// For each target, what the flow should say from now on, with any placeholders.
    pub written: Vec<String>,
    /// What each target acts on now.
    pub subjects: Vec<Subject>,
    /// A text that names a target's record was not seen, and may be scrolled away.
    pub is_unsure: bool,
}

/// Why a step may not go ahead, with the nearest candidate for its target.
pub(crate) struct Refusal {
    pub why: String,
    pub candidate: Option<Box<Match>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Rules {
    pub caution: Caution,
    /// The user has agreed to this step's suggestion.
    pub accept: bool,
}

/// Finds each target of a step in the `live` tree, or refuses the step. It sends nothing.
///
/// The recorded tree is matched to the live one as a whole, and the target's subject then picks among
/// look-alikes. The step is refused at the first of these that holds for a target:
///
/// 1. The target has no counterpart, or that is on another site.
/// 2. The counterpart acts on another record.
/// 3. The step cannot be undone, and the target's name or row has changed. So a healed Delete is
///    pressed only if it kept its name and its row.
/// 4. The counterpart is in doubt.
/// 5. The step names no element, and the focus has moved or the window has another size.
/// 6. The step's selector now picks one other element.
///
/// [`Rules::accept`] overrides 4 and 6, and 2 for a step that can be undone.
pub(crate) fn locate(
    step: &Step,
    was: &RecordedTree,
    live: &Node,
    rules: Rules,
) -> Result<Located, Refusal> {
    if let Some(why) = other_site(step, live, None) {
        let dialog = obstacle::dialog_in_the_way(&was.tree, live);
        return Err(Refusal {
            why: dialog
                .filter(|_| live.walk().all(|it| it.site.is_empty()))
                .unwrap_or(why),
            candidate: None,
        });
    }
    let is_general = !step.checks.irreversible
        && was.subjects.iter().all(Subject::is_empty)
        && step.checks.site.is_none();
    locate_in(step, was, live, rules, false).or_else(|refusal| {
        let is_point = !names_elements(&step.operation)
            && Behavior::of(&step.operation).destination == Destination::Point;
        let retried =
            (is_general && !is_point).then(|| locate_in(step, was, live, rules, true).ok());
        retried.flatten().ok_or(refusal)
    })
}

/// With `any_document`, the window may show another page or document than it did.
fn locate_in(
    step: &Step,
    was: &RecordedTree,
    live: &Node,
    rules: Rules,
    any_document: bool,
) -> Result<Located, Refusal> {
    let new_tree = scrub(live);
    let (matching, old_tree) = was.match_to(&new_tree, rules.caution, any_document);
    let comparison = Comparison {
        step,
        rules,
        was,
        live,
        subjects: Subjects::new(live),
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
        let name = |old| written.get(index).cloned().unwrap_or_else(|| title(old));
        let Some((old, mut finding)) = comparison.old_tree.at(path).zip(matching.find(path)) else {
            return Err(Refusal {
                why: format!("{} is gone", name(&was.tree)),
                candidate: None,
            });
        };
        let sealed = was
            .subjects
            .get(index)
            .filter(|_| needs_element(&step.operation) && !is_menu(&step.operation));
        if let Some(sealed) = sealed.filter(|_| !step.checks.any_record) {
            finding = comparison.choose(old, sealed, finding);
        }
        comparison.add_target(name(old), old, sealed, &finding, &mut located)?;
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
    was: &'a RecordedTree,
    /// With refs and the focus, which the other two lack.
    live: &'a Node,
    subjects: Subjects<'a>,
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
        sealed: Option<&Subject>,
        finding: &Finding,
        located: &mut Located,
    ) -> Result<(), Refusal> {
        let counterpart = finding.new.as_ref();
        let obstacle = || obstacle::dialog_in_the_way(&self.old_tree, self.live);
        let Some((path, now)) = counterpart.and_then(|path| Some((path, self.name_for(path)?)))
        else {
            return Err(Refusal {
                why: obstacle().map_or(format!("{was} is gone"), |why| {
                    format!("{was} was not found: {why}")
                }),
                candidate: Some(Box::new(self.report(was, None, Verdict::Gone, finding))),
            });
        };
        if let Some(why) = self.objection(&was, old, sealed, finding, path) {
            let cause = obstacle()
                .map(|why| format!(". Also, {why}"))
                .unwrap_or_default();
            return Err(Refusal {
                why: format!(
                    "{was} was not found for certain. The nearest is {now}, but {why}{cause}"
                ),
                candidate: Some(Box::new(self.report(
                    was,
                    Some(now),
                    Verdict::Suggested,
                    finding,
                ))),
            });
        }
        if let Some(sealed) = sealed {
            let subject = self.subjects.of(path);
            located.is_unsure |= self.was.digests.is_missing(sealed, &subject);
            located.subjects.push(Subject::clone(&subject));
        }
        if !names_elements(&self.step.operation) {
            return Ok(());
        }
        let selector = self.selector(&was);
        let still_selects =
            selector.is_some_and(|it| it.targets_among(&self.subjects) == [path.clone()]);
        let reference = self.live.at(path).and_then(|node| node.reference);
        let argument = reference.map_or_else(|| now.clone(), |reference| reference.to_string());
        located.arguments.push(argument);
        let written = match still_selects {
            true => was.clone(),
            false => self.rewritten(&was, path).unwrap_or_else(|| now.clone()),
        };
        located.written.push(placeholders::escape(&written));
        located.paths.push(path.clone());
        if !(still_selects && is_unchanged(finding)) {
            (located.heals).push(self.report(was, Some(now), Verdict::Healed, finding));
        }
        Ok(())
    }

    /// Says why the step may not act on the counterpart at `path`, by the rules of [`locate`].
    fn objection(
        &self,
        was: &str,
        old: &Node,
        sealed: Option<&Subject>,
        finding: &Finding,
        path: &[usize],
    ) -> Option<String> {
        let (operation, new) = (&self.step.operation, self.live.at(path)?);
        let is_irreversible = self.step.checks.irreversible
            || cannot_be_undone(operation, &self.old_tree, &finding.old)
            || cannot_be_undone(operation, self.live, path);
        // Keys go to the page that has the focus.
        let focused =
            focus(self.live).and_then(|it| self.live.path_to(&|node| std::ptr::eq(node, it)));
        let place = if needs_element(operation) {
            Some(path)
        } else {
            focused.as_deref()
        };
        let is_point =
            !needs_element(operation) && Behavior::of(operation).destination == Destination::Point;
        if let Some(why) = other_site(self.step, self.live, place.filter(|_| !is_point)) {
            return Some(why);
        }
        if let Some(sealed) = sealed.filter(|_| is_irreversible || !self.rules.accept)
            && let Some(why) = other_record(
                self.step,
                self.was,
                sealed,
                &self.subjects.of(path),
                new,
                is_irreversible,
            )
        {
            let window = finding.doubt.filter(|&doubt| doubt == Doubt::Window);
            return Some(window.map_or(why.clone(), |doubt| format!("{doubt}: {why}")));
        }
        let is_unmet =
            |it: Selector| it.has_conditions() && it.targets_among(&self.subjects) != [path];
        if self.selector(was).is_some_and(is_unmet) {
            return Some("it does not have the value or state that the selector asks for".into());
        }
        // A menu item is healed only once its path has failed, so one of its titles has changed.
        let is_renamed = is_menu(operation)
            || finding.reworded
            || matches!(finding.doubt, Some(Doubt::Name | Doubt::Row));
        if is_irreversible && is_renamed {
            return Some("its name has changed, and this step cannot be undone".into());
        }
        if let Some(doubt) = self
            .doubt(finding, old, path)
            .filter(|_| !self.rules.accept)
        {
            return Some(doubt.to_string());
        }
        let why = match names_elements(operation) {
            true => (!self.rules.accept && self.selects_another(was, path))
                .then_some("the step's selector now picks another element"),
            false => self.input_objection(finding, path),
        };
        why.map(String::from)
    }

    /// Returns the matcher's doubt. A flow also doubts a reworded row, and anything in one: "Report"
    /// and "Report final" are two files, however well the rest fits. So it does a name that has
    /// gained a word with a meaning.
    fn doubt(&self, finding: &Finding, old: &Node, path: &[usize]) -> Option<Doubt> {
        let name = finding.evidence.name;
        let is_other_item = finding.reworded && (old.role.is_item() || name == Some(Signal::Same));
        let is_other_name = name == Some(Signal::Similar)
            && !is_menu(&self.step.operation)
            && !old.role.is_window()
            && old.role != Role::Document
            && (self.rules.caution == Caution::Strict
                || !self
                    .live
                    .at(path)
                    .is_some_and(|new| renaming::is_reworded(old, new, &self.title_at(path))));
        (finding.doubt)
            .or(is_other_item.then_some(Doubt::Row))
            .or(is_other_name.then_some(Doubt::Name))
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
                && matches!(&selector.targets_among(&self.subjects)[..], [only] if only != path)
        })
    }

    fn selector(&self, target: &str) -> Option<Selector> {
        let selector = target.parse().ok();
        selector.filter(|_| !is_menu(&self.step.operation))
    }

    /// Writes the selector that the flow should have from now on. It names no record unless `was` did.
    fn rewritten(&self, was: &str, path: &[usize]) -> Option<String> {
        let names_record = self
            .selector(was)?
            .steps
            .iter()
            .any(|step| !step.subjects.is_empty());
        selector_for(&self.new_tree, path, names_record)
    }

    /// Writes the menu path or the selector for a live element.
    fn name_for(&self, path: &[usize]) -> Option<String> {
        let node = self.new_tree.at(path)?;
        Some(match is_menu(&self.step.operation) {
            true => menus::argument(&self.new_tree, path),
            false => selector_for(&self.new_tree, path, true).unwrap_or_else(|| title(node)),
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
            operation: parse_steps(step).unwrap().remove(0).operation,
            checks: Default::default(),
            line: 0,
        };
        let recorded = RecordedTree {
            tree: scrub(&window(was, 1)),
            paths: vec![vec![0, 1]],
            ..RecordedTree::default()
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
