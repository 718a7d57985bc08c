//! The client's side of recording: turning the steps that happened into a flow.

use std::path::{Path, PathBuf};

use deskhand_tree::{Node, Role, Selector, States};
use jiff::Timestamp;

use super::{
    Flow, Parameter, RecorderReply, RecorderRequest, Step, Stored, Values,
    context::{self, Context, Contexts, is_field},
    effects,
    flow::{inside_quotes, is_selector, targets, targets_mut, text_mut},
    locate::cannot_be_undone,
    naming,
    recorder::Take,
    store, template,
};
use crate::{Client, Error, Operation, Result, operation::Pair};

#[derive(Clone, Debug, Default)]
pub struct SaveOptions {
    /// In place of the file that the recording was started for.
    pub file: Option<PathBuf>,
    pub description: String,
    /// Text that becomes a parameter wherever the steps have it.
    pub parameters: Values,
    /// Only this many of the latest steps.
    pub last: Option<usize>,
    /// A flow that `file` names may be replaced.
    pub replace: bool,
}

/// Starts recording what this client does. Saving will replace a flow that is at `file`.
pub async fn record(client: &Client, file: PathBuf, parameters: Values) -> Result<()> {
    client
        .recorder(RecorderRequest::Start { file, parameters })
        .await
        .map(drop)
}

/// Ends this client's recording unsaved, and gives the file that it was for.
pub async fn cancel(client: &Client) -> Result<Option<PathBuf>> {
    Ok(client.recorder(RecorderRequest::End).await?.file)
}

/// Saves what this client has done. If that fails, the recording goes on.
pub async fn save(client: &Client, mut options: SaveOptions) -> Result<Stored> {
    let RecorderReply {
        file,
        parameters,
        mut takes,
        forgotten,
    } = client
        .recorder(RecorderRequest::Steps { session: None })
        .await?;
    if options.parameters.is_empty() {
        options.parameters = parameters;
    }
    options.replace |= file.is_some()
        && options
            .file
            .as_ref()
            .is_none_or(|chosen| Some(chosen) == file.as_ref());
    let file = options.file.take().or(file).ok_or_else(|| {
        Error::failed("nothing is being recorded; start with `deskhand flow record NAME`")
    })?;
    match options.last.filter(|&last| last <= takes.len()) {
        Some(last) => drop(takes.drain(..takes.len() - last)),
        None if forgotten.is_some() => return Err(too_long()),
        None => {}
    }
    let stored = write(&file, takes, &options)?;
    cancel(client).await?;
    Ok(stored)
}

/// Saves, under a new name, what the agent of a conversation did between two moments.
pub async fn save_turn(
    client: &Client,
    session: &str,
    turn: std::ops::RangeInclusive<Timestamp>,
    name: &str,
    description: &str,
) -> Result<Stored> {
    let file = store::file_named(name)?;
    let mut tape = client
        .recorder(RecorderRequest::Steps {
            session: Some(session.into()),
        })
        .await?;
    if tape.forgotten.is_some_and(|at| at >= *turn.start()) {
        return Err(too_long());
    }
    tape.takes.retain(|take| turn.contains(&take.at));
    write(
        &file,
        tape.takes,
        &SaveOptions {
            description: description.into(),
            ..SaveOptions::default()
        },
    )
}

fn too_long() -> Error {
    Error::failed(
        "the recording grew too large, and its first steps were lost; record it in shorter parts",
    )
}

fn write(file: &Path, takes: Vec<Take>, options: &SaveOptions) -> Result<Stored> {
    if file.exists() && !options.replace {
        return Err(Error::failed(format!(
            "there is already a flow at {}; choose another name",
            file.display()
        )));
    }
    let (flow, contexts) = compose(takes, options)?;
    let stored = Stored {
        file: file.to_owned(),
        flow,
        contexts,
    };
    stored.save()?;
    Ok(stored)
}

fn compose(mut takes: Vec<Take>, options: &SaveOptions) -> Result<(Flow, Contexts)> {
    drop_false_starts(&mut takes);
    let mut flow = Flow {
        description: options.description.clone(),
        ..Flow::default()
    };
    let mut contexts = Contexts::default();
    let mut entered = Values::new();
    for (index, take) in takes.iter().enumerate() {
        let Some(mut operation) = lasting_operation(take)? else {
            continue;
        };
        let text = text_mut(&mut operation).map(|text| text.clone());
        let texts: Vec<&str> = entered
            .values()
            .chain(options.parameters.values())
            .map(String::as_str)
            .collect();
        let mut checks = effects::expected(take, takes.get(index + 1), &texts);
        let placed = placed(take, &operation);
        checks.irreversible = placed
            .as_ref()
            .is_some_and(|(tree, paths)| cannot_be_undone(&operation, tree, &paths[0]));
        let mut step = with_parameters(
            &Step {
                operation,
                checks,
                line: 0,
            },
            &options.parameters,
        );
        if let Some(text) = text_mut(&mut step.operation).filter(|_| take.secret) {
            *text = template::placeholder(&add_password(&mut flow));
        }
        if let Some((app, _)) = step.operation.place_mut() {
            if flow.app.is_none() {
                flow.app.clone_from(app);
            }
            app.take_if(|app| Some(&*app) == flow.app.as_ref());
        }
        if let Some((mut tree, paths)) = placed {
            let targets = targets(&step.operation);
            context::blank(&mut tree, &not_named_by(&targets, &entered));
            let is_telling =
                |text: &String| text.chars().count() >= 3 && take.effects.checked.is_none();
            let enters = text.filter(is_telling).map(|text| {
                let name = format!("entered-{}", entered.len() + 1);
                entered.insert(name.clone(), text);
                name
            });
            step.checks.context = Some(contexts.add(
                Context {
                    targets,
                    paths,
                    enters,
                    ..Context::default()
                },
                tree,
            ));
        }
        flow.steps.push(step);
    }
    if flow.steps.is_empty() {
        return Err(Error::failed(
            "there are no steps to save: looks and failed attempts do not count",
        ));
    }
    declare(&mut flow, &options.parameters)?;
    Ok((flow, contexts))
}

/// Entered text that a selector names is meant as it is, whatever is entered another time.
pub(super) fn not_named_by(targets: &[String], entered: &Values) -> Values {
    let is_named = |text: &String| {
        targets
            .iter()
            .any(|target| target.contains(&inside_quotes(text)))
    };
    entered
        .iter()
        .filter(|(_, text)| !is_named(text))
        .map(|(name, text)| (name.clone(), text.clone()))
        .collect()
}

/// Drops an action that did nothing and was then tried another way, and all but the last part of
/// a password. An action that did nothing visible and was left at that may well have worked.
fn drop_false_starts(takes: &mut Vec<Take>) {
    let target = |take: &Take| {
        let path = take.paths.first()?;
        let node = take.tree.as_ref()?.at(path)?;
        Some((take.app.clone(), path.clone(), node.role, node.name.clone()))
    };
    takes.dedup_by(|next, take| {
        let is_retry = take.effects.none
            && !next.effects.none
            && next.operation != take.operation
            && matches!(
                (&take.operation, &next.operation),
                (Operation::Click(_), Operation::Click(_))
            );
        let replaces = (is_retry || take.secret && next.secret)
            && target(take).is_some()
            && target(take) == target(next);
        if replaces {
            std::mem::swap(take, next);
        }
        replaces
    });
}

/// The operation with selectors for its refs and points, and a name for a pid. None for a wait
/// that cannot be put so.
fn lasting_operation(take: &Take) -> Result<Option<Operation>> {
    let mut operation = take.operation.clone();
    let is_pid = |app: &str| app.parse::<u32>().is_ok();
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
        Operation::Wait(wait) if has_ref(&wait.selector) => return Ok(None),
        Operation::Click(click) if click.at.is_some() && node(0).is_some_and(is_pressable) => {
            (click.target, click.at, click.pointer) = (selector(0), None, true);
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
        if app.as_deref().is_none_or(is_pid) {
            *app = Some(take.app.clone());
        }
        if window.is_none() {
            *window = other_window(take);
        }
    }
    Ok(Some(operation))
}

/// The title of the target's window, where that is not the one that the app would offer.
fn other_window(take: &Take) -> Option<String> {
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
fn placed(take: &Take, operation: &Operation) -> Option<(Node, Vec<Vec<usize>>)> {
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

fn with_parameters(step: &Step, parameters: &Values) -> Step {
    step.rewrite(|key, text| match key {
        "text" | "value" | "path" | "window" => template::blank(text, parameters),
        _ if is_selector(key) => {
            let Ok(mut selector) = text.parse::<Selector>() else {
                return text.to_owned();
            };
            for name in selector
                .steps
                .iter_mut()
                .filter_map(|step| step.name.as_mut())
            {
                use deskhand_tree::selector::Name::{Contains, Is};
                let (Is(name) | Contains(name)) = name;
                *name = template::blank(name, parameters);
            }
            for id in selector
                .steps
                .iter_mut()
                .filter_map(|step| step.id.as_mut())
            {
                *id = template::escape(id);
            }
            selector.to_string()
        }
        _ => template::escape(text),
    })
}

fn add_password(flow: &mut Flow) -> String {
    let name = match flow.parameters.len() {
        0 => "password".to_owned(),
        count => format!("password{}", count + 1),
    };
    flow.parameters.insert(
        name.clone(),
        Parameter {
            default: None,
            secret: true,
        },
    );
    name
}

fn declare(flow: &mut Flow, parameters: &Values) -> Result<()> {
    let mut used = Vec::new();
    for step in &flow.steps {
        step.rewrite(|_, text| {
            used.extend(template::names(text));
            text.to_owned()
        });
    }
    for (name, value) in parameters {
        if flow.parameters.contains_key(name) {
            continue;
        } else if !template::is_name(name) {
            return Err(Error::invalid(
                "a parameter's name is made of letters, digits, - and _",
            ));
        } else if !used.contains(name) {
            return Err(Error::invalid(format!(
                "no step has the text that was given for {name}, so it cannot become a parameter"
            )));
        }
        flow.parameters.insert(
            name.clone(),
            Parameter {
                default: Some(value.clone()),
                secret: false,
            },
        );
    }
    Ok(())
}
