//! Turns each action into the steps that the pipeline runs.

use deskhand_desktop::{
    Error, Operation, Reply, Result,
    operation::{self, Click, Drag, Key, Menu, Scroll, Scrolling, Set, Type},
};
use deskhand_tree::{App, Arrange, Point, keys::Modifiers};

use super::{
    Actor, Pipeline, QUEUE_TIME, aim::check_landing, cells, maybe_sent, pipeline::is_for_password,
    routes,
};
use crate::{
    error::from_backend,
    model::{
        location::Location,
        sheet::Fill,
        step::{ClickOptions, SecretUse, Step},
        target::TargetSpec,
    },
    observe::{
        LocationQuery, Observer,
        menus::{self, Lookup},
    },
    policy::check_app,
    secrets::{self, Secret},
};

pub async fn click(
    pipeline: &mut Pipeline<'_>,
    operation: &Operation,
    click: &Click,
) -> Result<Reply> {
    let step = Step::Click(ClickOptions {
        held: click.modifiers()?,
        right: click.right,
        double: click.double,
        pointer: click.pointer || click.at.is_some() || click.with.is_some(),
    });
    let query = LocationQuery::new(&click.app, &click.window);
    one_step(pipeline, operation, &step, &[click.aim()?.into()], query).await
}

pub async fn type_text(
    pipeline: &mut Pipeline<'_>,
    operation: &Operation,
    typing: &Type,
) -> Result<Reply> {
    let field = typing
        .field()?
        .map_or(TargetSpec::Focus, TargetSpec::Element);
    let step = Step::Type {
        text: typing.plain_text()?,
        keys: typing.keys,
    };
    let query = LocationQuery::new(&typing.app, &typing.window);
    one_step(pipeline, operation, &step, &[field], query).await
}

pub async fn set(pipeline: &mut Pipeline<'_>, operation: &Operation, set: &Set) -> Result<Reply> {
    let mut step = Step::Set {
        value: set.plain_value()?,
        secret: None,
    };
    let specs = [TargetSpec::Element(set.field()?)];
    let query = LocationQuery::new(&set.app, &set.window);
    let location = locate(&pipeline.actor, &step, &specs, query).await?;
    if let Some(name) = &set.secret {
        step = set_from_keyring(pipeline.actor.observer, name, &location.app).await?;
    }
    let sent = pipeline.run(&step, &specs, &location).await?;
    let cell = sent.targets.first().cloned();
    let mut reply = pipeline.report(operation, &step, sent)?;
    if let Some((cell, value)) = cell.zip(step.text())
        && let Some(fill) = Fill::with_results(&cell, value)
    {
        let results = cells::results(pipeline.actor.observer, &cell, &fill).await;
        reply.add_notes(vec![results.map_err(maybe_sent)?]);
    }
    Ok(reply)
}

/// The step that fills in a stored secret, unless that is bound to another app.
async fn set_from_keyring(observer: &Observer<'_>, name: &str, app: &App) -> Result<Step> {
    let loaded = observer.within(QUEUE_TIME).run(secrets::load(name)).await;
    let Secret { value, binding, .. } = loaded.map_err(from_backend)??;
    let secret = SecretUse {
        name: name.to_owned(),
        binding,
    };
    check_app(&secret, app)?;
    observer.memory.masks.lock().keep_secret(&value);
    Ok(Step::Set {
        value,
        secret: Some(secret),
    })
}

pub async fn key(pipeline: &mut Pipeline<'_>, operation: &Operation, key: &Key) -> Result<Reply> {
    let (observer, chords, specs) = (
        pipeline.actor.observer,
        key.parsed_chords()?,
        [TargetSpec::Focus],
    );
    let location = observer
        .locate(LocationQuery::new(&key.app, &key.window))
        .await?;
    let size = match observer.policy.judges_each_key(&location.app) {
        true => 1,
        false => chords.len(),
    };
    let step = |start: usize| Step::Keys {
        chords: chords[start..][..size].to_vec(),
        more: start + size < chords.len(),
    };
    let mut all = pipeline.run(&step(0), &specs, &location).await?;
    for sent in size..chords.len() {
        let next = async {
            pipeline
                .run(&step(sent), &specs, &observer.refresh(&location).await?)
                .await
        };
        let next = next.await.map_err(|error| Error {
            message: format!("after {sent} of {} keys: {}", chords.len(), error.message),
            ..maybe_sent(error)
        })?;
        all.settled.add(&all.whole, next.settled);
        all.entries.extend(next.entries);
    }
    pipeline.report(
        operation,
        &Step::Keys {
            chords,
            more: false,
        },
        all,
    )
}

pub async fn menu(
    pipeline: &mut Pipeline<'_>,
    operation: &Operation,
    menu: &Menu,
) -> Result<Reply> {
    let (observer, titles) = (pipeline.actor.observer, menu.titles()?);
    let location = observer
        .locate(LocationQuery::new(&menu.app, &menu.window))
        .await?;
    let item = match menus::look_up(observer, &location, titles, menu.whole).await? {
        Lookup::Listing(entries) => return Ok(Reply::Menu(entries)),
        Lookup::Item(item) => item,
    };
    let step = Step::Menu {
        path: item.path.clone(),
    };
    let specs = Vec::from_iter(item.target.map(TargetSpec::Found));
    let sent = pipeline.run(&step, &specs, &location).await?;
    let reply = pipeline.report(operation, &step, sent)?;
    (pipeline.recorder).note_menus(observer.client, &item.bar, &item.path);
    Ok(reply)
}

pub async fn scroll(
    pipeline: &mut Pipeline<'_>,
    operation: &Operation,
    scroll: &Scroll,
) -> Result<Reply> {
    let (step, spec) = match scroll.scrolling()? {
        Scrolling::To(selector) => (Step::Reveal, Some(TargetSpec::Element(selector))),
        Scrolling::By {
            direction,
            pages,
            within,
        } => (
            Step::Scroll { direction, pages },
            within.map(TargetSpec::from),
        ),
    };
    let query = LocationQuery::new(&scroll.app, &scroll.window);
    one_step(pipeline, operation, &step, spec.as_slice(), query).await
}

pub async fn drag(
    pipeline: &mut Pipeline<'_>,
    operation: &Operation,
    drag: &Drag,
) -> Result<Reply> {
    let specs = drag.ends()?.map(TargetSpec::from);
    let query = LocationQuery::new(&drag.app, &drag.window);
    one_step(
        pipeline,
        operation,
        &Step::Drag(drag.modifiers()?),
        &specs,
        query,
    )
    .await
}

pub async fn window(
    pipeline: &mut Pipeline<'_>,
    operation: &Operation,
    request: &operation::Window,
) -> Result<Reply> {
    let (change, query) = (
        request.change()?,
        LocationQuery::new(&request.app, &request.window),
    );
    let location = pipeline.actor.observer.locate(query).await?;
    let step = match (location.required_window()?.id, change) {
        (window, Arrange::Close) => Step::Close(window),
        (window, change) => Step::Arrange(window, change),
    };
    let sent = pipeline.run(&step, &[], &location).await?;
    pipeline.report(operation, &step, sent)
}

pub(super) async fn one_step(
    pipeline: &mut Pipeline<'_>,
    operation: &Operation,
    step: &Step,
    specs: &[TargetSpec],
    query: LocationQuery<'_>,
) -> Result<Reply> {
    let location = locate(&pipeline.actor, step, specs, query).await?;
    let sent = pipeline.run(step, specs, &location).await?;
    if let (Step::Click(options), [target], Some(after)) = (step, &sent.targets[..], &sent.settled.after)
        // With a modifier, a click may well select other items.
        && options.held == Modifiers::default()
    {
        check_landing(target, after)?;
    }
    pipeline.report(operation, step, sent)
}

/// Finds a step's app, which a ref or a point among its targets may tell.
pub(super) async fn locate(
    actor: &Actor<'_>,
    step: &Step,
    specs: &[TargetSpec],
    mut query: LocationQuery<'_>,
) -> Result<Location> {
    let observer = actor.observer;
    // A step that finds no target must still keep its password out of the conversation.
    observer
        .progress
        .note(|attempt| attempt.secret = is_for_password(step, specs, &[]));
    query.reference = specs.iter().find_map(|spec| match spec {
        TargetSpec::Element(selector) => selector.anchor(),
        _ => None,
    });
    if let Some(&TargetSpec::Point(point)) = specs.first() {
        query.point = Some(point);
        if query.reference.is_none() && query.app.is_none() && query.window.is_none() {
            clear_launcher_from(actor, point).await?;
        }
    }
    observer.locate(query).await
}

/// Has the launcher take its bar away from a point that an agent or a flow aims at.
async fn clear_launcher_from(actor: &Actor<'_>, point: Point) -> Result<()> {
    let observer = actor.observer;
    if actor.user.is_calling() {
        return Ok(());
    }
    let hit = observer
        .reader
        .window_at(point, &observer.deadline())
        .await?;
    if hit.is_some_and(|hit| observer.supervisor.is_launcher(hit.app))
        && let Some(front) = observer.frontmost(&observer.running().await?)
    {
        actor.await_pause_in_typing().await?;
        actor.user.announce(front, true);
        routes::window_under_bar(observer, point).await?;
    }
    Ok(())
}
