//! Rewrites a recorded step so that it still works after the app restarts: without refs or pids.

use deskhand_desktop::{
    Error, Operation, Result,
    operation::Pair,
    recording::{RecordedStep, is_field},
};
use deskhand_tree::{
    Node, Role, Selector, States,
    selector::{Name, Path},
    subject::Subject,
};

use crate::{
    Values,
    arguments::{app_and_window, set_targets, targets},
    behavior::{Behavior, names_elements},
    selectors,
};

fn is_pid(app: &str) -> bool {
    app.parse::<u32>().is_ok()
}

/// Returns the name for a step's app: the one that this step or another was given for it. Each app
/// then has one name in a flow, which `--app` can replace throughout.
pub(crate) fn app_of(recorded: &RecordedStep, all: &[RecordedStep]) -> String {
    let mut in_app =
        std::iter::once(recorded).chain(all.iter().filter(|other| other.app == recorded.app));
    let given = in_app.find_map(|recorded| {
        app_and_window(&recorded.operation)
            .0
            .filter(|app| !is_pid(app))
    });
    given.unwrap_or_else(|| recorded.app.clone())
}

/// Returns the operation with selectors for its refs and points, and a name for a pid. A `wait` for
/// a ref cannot be rewritten, and gives `None`.
pub(crate) fn replayable_operation(
    recorded: &RecordedStep,
    app_name: &str,
) -> Result<Option<Operation>> {
    let mut operation = recorded.operation.clone();
    let node = |index: usize| recorded.tree.as_ref()?.at(recorded.paths.get(index)?);
    let is_pressable =
        |node: &Node| node.role.is_item() || node.role.is_control() && !is_field(node);
    match &mut operation {
        Operation::Open(open) => {
            if is_pid(&open.app) {
                open.app.clone_from(&recorded.app);
            }
        }
        Operation::Menu(menu) => menu.whole = false,
        Operation::Wait(wait) => {
            if has_ref(&wait.selector) {
                return Ok(None);
            }
        }
        Operation::Click(click) => {
            if click.at.is_some()
                && node(0).is_some_and(is_pressable)
                && let Some(target) = selector_of(recorded, 0)
            {
                (click.target, click.at, click.pointer) = (Some(target), None, true);
            }
        }
        Operation::Type(typing) => {
            if typing.into.is_none()
                && node(0).is_some_and(|it| is_field(it) && it.role != Role::Paragraph)
            {
                typing.into = selector_of(recorded, 0);
            }
        }
        // Only the targets and the app of these need to change.
        Operation::Set(_)
        | Operation::Hover(_)
        | Operation::Select(_)
        | Operation::Replace(_)
        | Operation::ChooseFile(_)
        | Operation::Key(_)
        | Operation::Scroll(_)
        | Operation::Drag(_)
        | Operation::Window(_) => {}
        // These are never recorded.
        Operation::Apps(_)
        | Operation::See(_)
        | Operation::Find(_)
        | Operation::Read(_)
        | Operation::Screenshot(_)
        | Operation::Batch(_) => {}
    }
    if !matches!(operation, Operation::Menu(_)) {
        let given = targets(&operation).into_iter().enumerate();
        let replayable = given.map(|(index, target)| {
            let target = replayable_target(recorded, index, target)?;
            Ok(with_table(recorded, index, &target).unwrap_or(target))
        });
        set_targets(&mut operation, replayable.collect::<Result<Vec<_>>>()?);
    }
    if let Some((app, window)) = operation.place_mut() {
        *app = Some(app_name.to_owned());
        if window.is_none() {
            *window = other_window(recorded);
        }
    }
    Ok(Some(operation))
}

/// Keeps a point, a cell's address, or a selector that picks just the element that was acted on.
/// Anything else, and a position, is replaced by a selector that does.
fn replayable_target(recorded: &RecordedStep, index: usize, target: String) -> Result<String> {
    let picks_it = |given: Selector| {
        let found = recorded.tree.as_ref().map(|tree| given.targets(tree));
        let is_it =
            |found: Vec<Path>| found.len() == 1 && found.first() == recorded.paths.get(index);
        let has_position = given.steps.iter().any(|step| step.nth.is_some());
        // The recorded tree lacks the selection and the fields' contents, which `for` may name.
        let has_subject = given.steps.iter().any(|step| !step.subjects.is_empty());
        given.cell().is_some()
            || given.has_conditions()
            || !has_position && (has_subject || found.is_some_and(is_it))
    };
    if target.parse::<Pair>().is_ok() || !has_ref(&target) && target.parse().is_ok_and(picks_it) {
        return Ok(target);
    }
    // A position that was given stays where nothing else picks the element.
    let is_better =
        |selector: &String| has_ref(&target) || !target.ends_with(']') || !selector.ends_with(']');
    match selector_of(recorded, index).filter(is_better) {
        Some(selector) => Ok(selector),
        None if has_ref(&target) => Err(Error::failed(format!(
            "{target} has no selector that could find it again; record that step with one"
        ))),
        None => Ok(target),
    }
}

/// Puts the table's name before a bare address, which would mean a cell of whatever sheet shows.
fn with_table(recorded: &RecordedStep, index: usize, target: &str) -> Option<String> {
    let mut selector = target.parse::<Selector>().ok()?;
    if selector.steps.len() > 1 || selector.cell().is_none() {
        return None;
    }
    let lineage = recorded.tree.as_ref()?.lineage(recorded.paths.get(index)?);
    let table = lineage.into_iter().rfind(|it| it.role == Role::Table)?;
    selector.steps.insert(0, selectors::scope(table)?);
    Some(selector.to_string())
}

/// Adds `for` to a step's first target, if the value of a parameter names its record.
pub(crate) fn name_parameter_subject(
    recorded: &RecordedStep,
    subject: Option<&Subject>,
    operation: &mut Operation,
    parameters: &Values,
) {
    let narrowed = || {
        let (tree, path) = recorded.tree.as_ref().zip(recorded.paths.first())?;
        let (target, subject) = (targets(operation).into_iter().next()?, subject?);
        let mut selector: Selector = target.parse().ok().filter(|_| names_elements(operation))?;
        let names = |value: &&String| subject.names().contains(&value.as_str());
        let value = parameters.values().find(names)?;
        selector.steps.last_mut()?.subjects.clear();
        let is_alone = selector.targets(tree) == [path.clone()];
        selector.steps.last_mut()?.subjects = vec![Name::Is(value.clone())];
        let is_it = !target.contains(value)
            && selector.cell().is_none()
            && (is_alone || selector.targets(tree) == [path.clone()]);
        is_it.then(|| selector.to_string())
    };
    let narrowed = narrowed();
    set_targets(operation, narrowed);
}

fn has_ref(target: &str) -> bool {
    let selector = target.parse::<Selector>();
    selector.is_ok_and(|selector| selector.anchor().is_some())
}

fn selector_of(recorded: &RecordedStep, target: usize) -> Option<String> {
    selectors::selector_for(recorded.tree.as_ref()?, recorded.paths.get(target)?, true)
}

/// Returns the title of the target's window, if another of the app's windows is the active one.
fn other_window(recorded: &RecordedStep) -> Option<String> {
    let windows = &recorded.tree.as_ref()?.children;
    let own = windows.get(*recorded.paths.first()?.first()?)?;
    let is_behind = |other: &Node| other.role == Role::Window && other.is(States::ACTIVE);
    (own.role == Role::Window
        && !own.is(States::ACTIVE)
        && !own.name.is_empty()
        && windows.iter().any(is_behind))
    .then(|| own.name.clone())
}

/// Returns the tree and the targets' paths to keep as a step's context. For a step that names no
/// element, the path is that of the element that took its input, or else of the window.
pub(crate) fn context_tree(
    recorded: &RecordedStep,
    operation: &Operation,
) -> Option<(Node, Vec<Path>)> {
    let tree = recorded.tree.as_ref()?;
    let targets = targets(operation);
    let is_address = |target: &String| {
        target
            .parse::<Selector>()
            .is_ok_and(|it| it.cell().is_some())
    };
    if Behavior::of(operation).waits {
        None
    } else if matches!(operation, Operation::Menu(_)) {
        recorded
            .menus
            .clone()
            .map(|(menus, path)| (menus, vec![path]))
    } else if targets.iter().any(is_address) {
        // An address says which cell is meant, whatever is in it, so there is nothing to heal.
        None
    } else if names_elements(operation) {
        (recorded.paths.len() == targets.len()).then(|| (tree.clone(), recorded.paths.clone()))
    } else {
        let active = tree
            .children
            .iter()
            .position(|window| window.is(States::ACTIVE));
        let window = active.or(tree.children.len().checked_sub(1));
        let path = recorded
            .paths
            .first()
            .cloned()
            .or(window.map(|index| vec![index]))?;
        Some((tree.clone(), vec![path]))
    }
}
