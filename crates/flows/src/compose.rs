//! Turning the steps that happened into a flow, with its parameters, checks and contexts.

use deskhand_desktop::{Error, Operation, Result, recording::RecordedStep};
use deskhand_tree::{Selector, selector::Name};

use super::{
    Flow, Parameter, SaveOptions, Step, Values,
    context::{self, Context, Contexts, not_named_by},
    effects,
    lasting::{app_of, lasting_operation, placed},
    locate::cannot_be_undone,
    step::{is_selector, targets},
    template,
};

pub(super) fn compose(
    mut takes: Vec<RecordedStep>,
    options: &SaveOptions,
) -> Result<(Flow, Contexts)> {
    drop_false_starts(&mut takes);
    let mut flow = Flow {
        description: options.description.clone(),
        ..Flow::default()
    };
    let mut contexts = Contexts::default();
    let mut entered = Values::new();
    let salt = context::random_word()?;
    for (index, take) in takes.iter().enumerate() {
        let Some(mut operation) = lasting_operation(take, &app_of(take, &takes))? else {
            continue;
        };
        let text = operation.text_mut().map(|text| text.clone());
        let texts: Vec<&str> = entered
            .values()
            .chain(options.parameters.values())
            .map(String::as_str)
            .collect();
        let next = takes.get(index + 1);
        let mut checks = effects::expected(take, next, &texts, &targets(&operation), &salt);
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
        if let Some(text) = step.operation.text_mut().filter(|_| take.secret) {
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
            let context = Context {
                targets,
                tree,
                paths,
                enters,
                ..Context::default()
            };
            step.checks.context = Some(contexts.add(context, &step.operation)?);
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

/// Drops an action that did nothing and was then tried another way, and all but the last part of
/// a password. An action that did nothing visible and was left at that may well have worked.
fn drop_false_starts(takes: &mut Vec<RecordedStep>) {
    let target = |take: &RecordedStep| {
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
                let (Name::Is(name) | Name::Contains(name)) = name;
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
