//! The service's side of recording: each client's recent steps, in memory only.
//!
//! An agent's latest steps are always kept, since "Save as flow" comes afterwards. A person's are kept
//! only between `flow record` and `flow save`.

use std::{collections::VecDeque, path::PathBuf, sync::Arc};

use deskhand_desktop::{
    Error, Operation, Reply, Result,
    recording::{
        Effects, MAX_STEPS, RecordedStep, RecorderRequest, Recording, Values, conceal_in,
        conceal_in_subject, drop_hidden, menus, scrub,
    },
    reply::MenuEntry,
};
use deskhand_tree::{AppName, Node, subject::Subject};
use jiff::Timestamp;
use parking_lot::Mutex;

use super::{
    effects::effects_of,
    late::Unfinished,
    password::{repeats_password, without_passwords},
};
use crate::{model::view::View, peer::ClientKey};

const MAX_CLIENTS: usize = 8;
/// The steps that are kept of an agent that nobody has asked to record.
const RECENT_STEPS: usize = 200;
/// Past this many elements in one client's trees, its oldest steps are forgotten.
const MAX_NODES: usize = 300_000;

/// The most notes on what was left out of a recording.
const MAX_LEFT_OUT: usize = 50;

/// An `open`, a `wait` or an action that worked. A batch arrives step by step.
pub(crate) struct Performed<'a> {
    pub operation: &'a Operation,
    pub app: &'a AppName,
    /// The app's tree before the action. `None` for `open`.
    pub before: Option<&'a Node>,
    /// The whole app before and after the action, where both were read.
    pub trees: Option<(&'a Arc<View>, &'a Node)>,
    /// The paths in `before` of the element that was acted on, then of a drag's end. For `type`
    /// and `key` without a target, the element that had the focus, if any.
    pub targets: &'a [Vec<usize>],
    /// What each of those acts on, or what a menu's item does.
    pub subjects: &'a [Subject],
    /// Whether each part of its input is secret: each chord of `key`, each stretch of `type` up to
    /// and including a tab or a line break, or the value of `set`.
    pub secret: &'a [bool],
    pub reply: &'a Reply,
}

impl<'a> Performed<'a> {
    /// A step that was aimed at no element, and needed no look.
    pub fn on_app(operation: &'a Operation, app: &'a AppName, reply: &'a Reply) -> Self {
        Self {
            operation,
            app,
            before: None,
            trees: None,
            targets: &[],
            subjects: &[],
            secret: &[],
            reply,
        }
    }
}

#[derive(Default)]
struct History {
    file: Option<PathBuf>,
    parameters: Values,
    steps: VecDeque<(RecordedStep, usize)>,
    forgotten: Option<Timestamp>,
    /// Kept so that they can be struck out where the app repeats them.
    passwords: Vec<String>,
    /// The last action, while its result is still to come.
    unfinished: Option<Arc<Unfinished>>,
    /// It has what the user did with their keys and pointer.
    is_watched: bool,
    /// Each with its time, if its place among the steps is to be told.
    left_out: Vec<(Option<Timestamp>, String)>,
}

/// The most recently active client is last.
#[derive(Default)]
pub(crate) struct Recorder(Mutex<Vec<(ClientKey, History)>>);

impl Recorder {
    pub fn note(&self, client: &ClientKey, performed: &Performed<'_>) {
        let mut histories = self.0.lock();
        let history = remove(&mut histories, client);
        let Some(mut history) =
            history.or_else(|| (*client != ClientKey::Person).then(History::default))
        else {
            return;
        };
        history.add(performed);
        histories.push((client.clone(), history));
        if histories.len() > MAX_CLIENTS
            && let Some(oldest) = histories
                .iter()
                .position(|(_, history)| history.file.is_none())
        {
            histories.remove(oldest);
        }
    }

    /// Adds the menu bar to the step that was just noted, which chose the item with these titles.
    pub fn note_menus(&self, client: &ClientKey, entries: &[MenuEntry], titles: &[String]) {
        let mut histories = self.0.lock();
        let history = histories.iter_mut().find(|(key, _)| key == client);
        if let Some((step, _)) = history.and_then(|(_, history)| history.steps.back_mut())
            && let Operation::Menu(menu) = &mut step.operation
        {
            menu.path = Some(titles.join(" > "));
            step.menus = menus::recorded(entries, titles);
        }
    }

    /// Notes a step that the user made at that time, in its place among those of the command line.
    pub(super) fn note_shown(&self, performed: &Performed<'_>, at: Timestamp, bar: &[MenuEntry]) {
        let mut histories = self.0.lock();
        let found = histories
            .iter_mut()
            .find(|(key, _)| *key == ClientKey::Person);
        let Some((_, history)) = found else { return };
        let place = history.steps.partition_point(|(step, _)| step.at <= at);
        let later = history.steps.split_off(place);
        let unfinished = history.unfinished.take();
        history.add(performed);
        if let Some((step, _)) = history.steps.back_mut() {
            step.at = at;
            if let Operation::Menu(menu) = &step.operation {
                step.menus = menus::recorded(bar, &menu.titles().unwrap_or_default());
            }
        }
        if !later.is_empty() {
            history.unfinished = unfinished;
        }
        history.steps.extend(later);
    }

    /// Notes something that the user did and that is in no step, unless that is noted already.
    pub(super) fn leave_out(&self, client: &ClientKey, at: Option<Timestamp>, what: String) {
        let note = (at, what);
        let mut histories = self.0.lock();
        if let Some((_, history)) = histories.iter_mut().find(|(key, _)| key == client)
            && history.left_out.len() <= MAX_LEFT_OUT
            && !history.left_out.contains(&note)
        {
            history.left_out.push(match history.left_out.len() {
                MAX_LEFT_OUT => (None, "more, which is not listed".into()),
                _ => note,
            });
        }
    }

    pub(super) fn unfinished(&self, client: &ClientKey) -> Option<Arc<Unfinished>> {
        let histories = self.0.lock();
        let (_, history) = histories.iter().find(|(key, _)| key == client)?;
        history.unfinished.clone()
    }

    /// Replaces the effects of the last action, if that is still this one.
    pub(super) fn complete(
        &self,
        client: &ClientKey,
        step: &Arc<Unfinished>,
        mut effects: Effects,
    ) {
        let mut histories = self.0.lock();
        let is_it = |it: &History| {
            it.unfinished
                .as_ref()
                .is_some_and(|it| Arc::ptr_eq(it, step))
        };
        let found = histories
            .iter_mut()
            .find(|(key, it)| key == client && is_it(it));
        let Some((_, history)) = found else { return };
        history.unfinished.take_if(|_| !effects.is_unfinished());
        effects.conceal(&history.passwords);
        let mut steps = history.steps.iter_mut().map(|(step, _)| step);
        if let Some(step) = steps.rfind(|it| !matches!(it.operation, Operation::Wait(_))) {
            let told = &step.effects;
            step.effects = Effects {
                changed: told.changed || effects.changed,
                checked: told.checked,
                follows_progress: told.follows_progress || told.progress.is_some(),
                ..effects
            };
        }
    }

    pub fn answer(&self, client: &ClientKey, request: RecorderRequest) -> Result<Recording> {
        let mut histories = self.0.lock();
        let is_watched = matches!(request, RecorderRequest::Watch { .. });
        match request {
            RecorderRequest::Start { file, parameters }
            | RecorderRequest::Watch { file, parameters } => {
                let current = histories
                    .iter()
                    .find(|(key, _)| key == client)
                    .map(|(_, history)| history);
                if let Some(other) = current
                    .filter(|history| history.is_watched || !history.steps.is_empty())
                    .and_then(|history| history.file.as_ref())
                    && *client == ClientKey::Person
                {
                    return Err(Error::failed(format!(
                        "{} is being recorded; end that with `deskhand flow save` or `deskhand flow cancel`",
                        other.display()
                    )));
                }
                remove(&mut histories, client);
                histories.push((
                    client.clone(),
                    History {
                        file: Some(file),
                        parameters,
                        is_watched,
                        ..History::default()
                    },
                ));
                Ok(Recording::default())
            }
            RecorderRequest::Steps { session } => {
                let wanted = session.map_or_else(|| client.clone(), ClientKey::Session);
                let history = histories.iter().find(|(key, _)| *key == wanted);
                Ok(
                    history.map_or_else(Recording::default, |(_, history)| Recording {
                        file: history.file.clone(),
                        parameters: history.parameters.clone(),
                        steps: history.steps.iter().map(|(step, _)| step.clone()).collect(),
                        forgotten: history.forgotten,
                        left_out: history.notes(),
                        limits: None,
                    }),
                )
            }
            RecorderRequest::End => {
                let file = remove(&mut histories, client).and_then(|history| history.file);
                Ok(Recording {
                    file,
                    ..Recording::default()
                })
            }
        }
    }

    /// The client's connection has ended.
    pub fn forget(&self, client: &ClientKey) {
        if matches!(client, ClientKey::Connection(_)) {
            remove(&mut self.0.lock(), client);
        }
    }

    pub(super) fn count_steps(&self, client: &ClientKey) -> usize {
        let histories = self.0.lock();
        let history = histories.iter().find(|(key, _)| key == client);
        history.map_or(0, |(_, history)| history.steps.len())
    }

    /// Whether this client has asked for a recording.
    pub fn is_asked_by(&self, client: &ClientKey) -> bool {
        let histories = self.0.lock();
        (histories.iter()).any(|(key, history)| key == client && history.file.is_some())
    }

    /// The service stays up while this holds.
    pub fn is_recording(&self) -> bool {
        self.0
            .lock()
            .iter()
            .any(|(_, history)| history.file.is_some())
    }
}

fn remove(histories: &mut Vec<(ClientKey, History)>, client: &ClientKey) -> Option<History> {
    let at = histories.iter().position(|(key, _)| key == client)?;
    Some(histories.remove(at).1)
}

impl History {
    /// Words for what was left out, each after the number of the step that it followed.
    fn notes(&self) -> Vec<String> {
        let place = |at| self.steps.partition_point(|(step, _)| step.at < at);
        let words = |(at, what): &(Option<Timestamp>, String)| match at.map(place) {
            None => what.clone(),
            Some(0) => format!("before step 1, {what}"),
            Some(steps) => format!("after step {steps}, {what}"),
        };
        let mut notes = Vec::from_iter(self.left_out.iter().map(words));
        notes.dedup();
        notes
    }

    fn add(&mut self, performed: &Performed<'_>) {
        let parts = match performed.secret.contains(&true) {
            true => without_passwords(performed.operation, performed.secret),
            false if repeats_password(performed.operation, &self.passwords) => {
                without_passwords(performed.operation, &[true])
            }
            false => vec![(performed.operation.clone(), None)],
        };
        let trees = (performed.trees).map(|(before, after)| (&before.root, after));
        let last = parts.len().saturating_sub(1);
        for (index, (operation, password)) in parts.into_iter().enumerate() {
            let secret = password.is_some();
            self.passwords.extend(password);
            // A later part goes wherever the earlier ones have left the keyboard.
            let mut paths = match index {
                0 => performed.targets.to_vec(),
                _ => Vec::new(),
            };
            let mut tree = performed.before.map(scrub);
            if let Some(tree) = &mut tree {
                drop_hidden(tree, &mut paths);
                conceal_in(tree, &self.passwords);
            }
            let mut effects = match index == last {
                true => effects_of(performed.reply, trees),
                false => Effects::default(),
            };
            self.unfinished = match (performed.reply, performed.trees) {
                (Reply::Acted(acted), Some((before, _))) if effects.is_unfinished() => {
                    Some(Arc::new(Unfinished::new(before, acted)))
                }
                _ if matches!(operation, Operation::Wait(_)) => self.unfinished.take(),
                _ => None,
            };
            effects.conceal(&self.passwords);
            let mut subjects =
                Vec::from_iter(performed.subjects.iter().filter(|_| index == 0).cloned());
            for subject in &mut subjects {
                conceal_in_subject(subject, &self.passwords);
            }
            let size = tree.as_ref().map_or(0, |tree| tree.walk().count());
            let app = performed.app.name.clone();
            self.steps.push_back((
                RecordedStep {
                    at: Timestamp::now(),
                    operation,
                    app,
                    tree,
                    paths,
                    subjects,
                    menus: None,
                    secret,
                    effects,
                },
                size,
            ));
        }
        let most_steps = match self.file {
            Some(_) => MAX_STEPS,
            None => RECENT_STEPS,
        };
        while self.steps.len() > most_steps
            || self.steps.iter().map(|(_, size)| size).sum::<usize>() > MAX_NODES
        {
            self.forgotten = self.steps.pop_front().map(|(step, _)| step.at);
        }
    }
}
