//! Putting a recorded step in terms that outlive its app: no refs, and no pids.

use deskhand_desktop::{
    Error, Operation, Result,
    operation::Pair,
    recording::{RecordedStep, is_field},
};
use deskhand_tree::{Node, Role, Selector, States};

use super::{
    naming,
    step::{place, targets, targets_mut},
};

fn is_pid(app: &str) -> bool {
    app.parse::<u32>().is_ok()
}

/// What to call a step's app: what it, or else another step, was told. One app thus has one name in
/// a flow, and `--app` replaces it throughout.
pub(super) fn app_of(take: &RecordedStep, all: &[RecordedStep]) -> String {
    let mut in_app = std::iter::once(take).chain(all.iter().filter(|other| other.app == take.app));
    let given = in_app.find_map(|take| place(&take.operation).0.filter(|app| !is_pid(app)));
    given.unwrap_or_else(|| take.app.clone())
}

/// The operation with selectors for its refs and points, and a name for a pid. None for a wait
/// that cannot be put so.
pub(super) fn lasting_operation(take: &RecordedStep, app_name: &str) -> Result<Option<Operation>> {
    let mut operation = take.operation.clone();
    let has_ref = |target: &str| {
        target
            .parse::<Selector>()
            .is_ok_and(|selector| selector.anchor().is_some())
    };
    let node = |index: usize| take.tree.as_ref()?.at(take.paths.get(index)?);
    let selector = |index: usize| naming::selector_for(take.tree.as_ref()?, take.paths.get(index)?);
    let is_pressable =
        |node: &Node| node.role.is_item() || node.role.is_control() && !is_field(node);
    match &mut operation {
        Operation::Open(open) if is_pid(&open.app) => open.app.clone_from(&take.app),
        Operation::Menu(menu) => menu.whole = false,
        Operation::Wait(wait) if has_ref(&wait.selector) => return Ok(None),
        Operation::Click(click) if click.at.is_some() && node(0).is_some_and(is_pressable) => {
            if let Some(target) = selector(0) {
                (click.target, click.at, click.pointer) = (Some(target), None, true);
            }
        }
        Operation::Type(typing) if typing.into.is_none() && node(0).is_some_and(is_field) => {
            typing.into = selector(0)
        }
        _ => {}
    }
    for (index, (key, target)) in targets_mut(&mut operation).into_iter().enumerate() {
        if key == "path" || target.parse::<Pair>().is_ok() {
            continue;
        }
        let picks_it = |given: Selector| {
            let found = take.tree.as_ref().map(|tree| given.targets(tree));
            given.cell().is_some()
                || found
                    .is_some_and(|found| found.len() == 1 && found.first() == take.paths.get(index))
        };
        if has_ref(target) || !target.parse().is_ok_and(picks_it) {
            match selector(index) {
                Some(selector) => *target = selector,
                None if has_ref(target) => {
                    return Err(Error::failed(format!(
                        "{target} has no selector that could find it again; record that step with one"
                    )));
                }
                None => {}
            }
        }
    }
    if let Some((app, window)) = operation.place_mut() {
        *app = Some(app_name.to_owned());
        if window.is_none() {
            *window = other_window(take);
        }
    }
    Ok(Some(operation))
}

/// The title of the target's window, where that is not the one that the app would offer.
fn other_window(take: &RecordedStep) -> Option<String> {
    let windows = &take.tree.as_ref()?.children;
    let own = windows.get(*take.paths.first()?.first()?)?;
    let is_behind = |other: &Node| other.role == Role::Window && other.is(States::ACTIVE);
    (own.role == Role::Window
        && !own.is(States::ACTIVE)
        && !own.name.is_empty()
        && windows.iter().any(is_behind))
    .then(|| own.name.clone())
}

/// The tree and paths to keep as a step's context. A step that names no element keeps the one that
/// took its input, or else the window.
pub(super) fn placed(
    take: &RecordedStep,
    operation: &Operation,
) -> Option<(Node, Vec<Vec<usize>>)> {
    let tree = take.tree.as_ref()?;
    let targets = targets(operation);
    let is_address = |target: &String| {
        target
            .parse::<Selector>()
            .is_ok_and(|it| it.cell().is_some())
    };
    match operation {
        Operation::Open(_) | Operation::Wait(_) => None,
        Operation::Menu(_) => take.menus.clone().map(|(menus, path)| (menus, vec![path])),
        // An address says which cell is meant, whatever is in it.
        _ if targets.iter().any(is_address) => None,
        _ if !targets.is_empty()
            && targets.iter().all(|target| target.parse::<Pair>().is_err()) =>
        {
            (take.paths.len() == targets.len()).then(|| (tree.clone(), take.paths.clone()))
        }
        _ => {
            let active = tree
                .children
                .iter()
                .position(|window| window.is(States::ACTIVE));
            let window = active
                .or(tree.children.len().checked_sub(1))
                .map(|index| vec![index]);
            let path = take.paths.first().cloned().or(window)?;
            Some((tree.clone(), vec![path]))
        }
    }
}
