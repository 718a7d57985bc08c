//! Turns recorded steps into a flow, with its parameters, checks and contexts.

use deskhand_desktop::{Error, Operation, Result, recording::RecordedStep};
use deskhand_tree::{Selector, selector::Name, subject::Subject, text::normalize};

use crate::{
    Flow, Parameter, SaveOptions, Step, Values,
    arguments::{Kind, targets},
    behavior::{Behavior, reaches_page},
    bindings,
    context::{self, Context, Contexts, except_named_by},
    expectations,
    locate::cannot_be_undone,
    placeholders,
    replayable::{app_of, context_tree, name_parameter_subject, replayable_operation},
    subjects::{Digests, written_site},
};

pub(crate) fn compose(
    mut steps: Vec<RecordedStep>,
    options: &SaveOptions,
) -> Result<(Flow, Contexts)> {
    drop_superseded(&mut steps);
    let mut flow = Flow {
        description: options.description.clone(),
        ..Flow::default()
    };
    let mut contexts = Contexts::default();
    let mut entered = Values::new();
    let mut in_selectors = Vec::new();
    let salt = context::random_hex()?;
    for (index, recorded) in steps.iter().enumerate() {
        let Some(mut operation) = replayable_operation(recorded, &app_of(recorded, &steps))? else {
            continue;
        };
        let subjects = subjects_of(recorded, &steps);
        // A form that repeats what the flow has entered is not a record of that name yet.
        let is_echo = |it: &Subject| {
            !it.is_item
                && entered
                    .values()
                    .any(|text| it.names().contains(&text.as_str()))
        };
        let named = subjects.first().filter(|it| !is_echo(it));
        name_parameter_subject(recorded, named, &mut operation, &options.parameters);
        let text = operation.text_mut().map(|text| text.clone());
        let texts: Vec<&str> = entered
            .values()
            .chain(options.parameters.values())
            .map(String::as_str)
            .collect();
        let next = steps.get(index + 1);
        let mut checks = expectations::checks_for(
            &steps[..index],
            recorded,
            next,
            &texts,
            &targets(&operation),
            &salt,
        );
        let context_tree = context_tree(recorded, &operation);
        checks.irreversible = context_tree
            .as_ref()
            .is_some_and(|(tree, paths)| cannot_be_undone(&operation, tree, &paths[0]));
        let mut step = with_parameters(
            &Step {
                operation,
                checks,
                line: 0,
            },
            &bindings::for_step(recorded, &steps, &options.parameters)?,
        );
        if let Some(text) = step.operation.text_mut().filter(|_| recorded.secret) {
            *text = placeholders::placeholder(&add_password(&mut flow));
        }
        if let Some((app, _)) = step.operation.place_mut() {
            if flow.app.is_none() {
                flow.app.clone_from(app);
            }
            app.take_if(|app| Some(&*app) == flow.app.as_ref());
        }
        let site = subjects.first().map(|subject| subject.site.as_str());
        step.checks.site = site.and_then(|site| written_site(site, &options.parameters));
        if let Some((mut tree, paths)) = context_tree {
            let targets = targets(&step.operation);
            in_selectors.extend(targets.iter().flat_map(|it| placeholders::names(it)));
            let salt = context::random_hex()?;
            let digests = Digests::new(&salt, &options.parameters);
            let seal = |(index, subject): (usize, &Subject)| {
                let mut sealed = digests.seal(subject, &in_selectors);
                // A selector with a parameter says itself which record it means.
                let target = targets.get(index);
                if target.is_some_and(|it| !placeholders::names(it).is_empty())
                    && !digests.names(&subject.record)
                {
                    sealed.record = Default::default();
                }
                sealed
            };
            let subjects = Some(subjects.iter().enumerate().map(seal).collect());
            context::insert_placeholders(&mut tree, &except_named_by(&targets, &entered));
            let is_distinctive =
                |text: &String| text.chars().count() >= 3 && recorded.effects.checked.is_none();
            let enters = text.filter(is_distinctive).map(|text| {
                let name = format!("entered-{}", entered.len() + 1);
                entered.insert(name.clone(), text);
                name
            });
            let context = Context {
                targets,
                tree,
                paths,
                enters,
                subjects,
                salt: Some(salt),
                ..Context::default()
            };
            step.checks.context = Some(contexts.add(context, &step.operation)?);
        }
        flow.steps.push(step.into());
    }
    if flow.steps.is_empty() {
        return Err(Error::failed(
            "there are no steps to save: looks and failed attempts do not count",
        ));
    }
    declare(&mut flow, &options.parameters)?;
    Ok((flow, contexts))
}

/// Returns the subjects that a step depends on, without the fields that the flow itself fills in.
fn subjects_of(recorded: &RecordedStep, all: &[RecordedStep]) -> Vec<Subject> {
    let fills = all
        .iter()
        .filter(|step| Behavior::of(&step.operation).enters_text);
    let fields = fills.filter_map(|step| step.tree.as_ref()?.at(step.paths.first()?));
    let fields = Vec::from_iter(
        fields
            .filter(|it| !it.name.is_empty())
            .map(|it| normalize(&it.name)),
    );
    let mut subjects = recorded.subjects.clone();
    subjects.retain(|_| reaches_page(&recorded.operation));
    for subject in subjects.iter_mut().filter(|subject| !subject.is_item) {
        subject.retain(|text| !fields.contains(&text.label));
    }
    subjects
}

/// Drops a click that did nothing and was then repeated another way on the same target, and all but
/// the last part of a password. Any other action without a visible effect may have worked, and
/// stays.
fn drop_superseded(steps: &mut Vec<RecordedStep>) {
    let target = |recorded: &RecordedStep| {
        let path = recorded.paths.first()?;
        let node = recorded.tree.as_ref()?.at(path)?;
        Some((
            recorded.app.clone(),
            path.clone(),
            node.role,
            node.name.clone(),
        ))
    };
    steps.dedup_by(|next, recorded| {
        let is_retry = recorded.effects.none
            && !next.effects.none
            && next.operation != recorded.operation
            && matches!(
                (&recorded.operation, &next.operation),
                (Operation::Click(_), Operation::Click(_))
            );
        let replaces = (is_retry || recorded.secret && next.secret)
            && target(recorded).is_some()
            && target(recorded) == target(next);
        if replaces {
            std::mem::swap(recorded, next);
        }
        replaces
    });
}

/// Replaces the parameters' values in a step by their placeholders.
fn with_parameters(step: &Step, parameters: &Values) -> Step {
    step.rewrite(|kind, text| match kind {
        Kind::Input | Kind::MenuPath | Kind::Window => placeholders::insert(text, parameters),
        Kind::Target | Kind::Selector => {
            let Ok(mut selector) = text.parse::<Selector>() else {
                return text.to_owned();
            };
            for name in selector
                .steps
                .iter_mut()
                .flat_map(|step| step.name.iter_mut().chain(&mut step.subjects))
            {
                let (Name::Is(name) | Name::Contains(name)) = name;
                *name = placeholders::insert(name, parameters);
            }
            for id in selector
                .steps
                .iter_mut()
                .filter_map(|step| step.id.as_mut())
            {
                *id = placeholders::escape(id);
            }
            selector.to_string()
        }
        Kind::App | Kind::Other => placeholders::escape(text),
    })
}

/// Declares a new secret parameter, and returns its name.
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

/// Adds the parameters to the flow, with their recorded values as defaults. Fails on one that no
/// step uses.
fn declare(flow: &mut Flow, parameters: &Values) -> Result<()> {
    let used = Vec::from_iter(flow.steps.iter().flat_map(crate::Entry::parameters));
    for (name, value) in parameters {
        if flow.parameters.contains_key(name) {
            continue;
        } else if !placeholders::is_name(name) {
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
