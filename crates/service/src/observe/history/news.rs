//! Tells a client what it missed between its calls: messages that came and went, and late windows.

use std::time::Duration;

use deskhand_tree::{App, Role, text::quote_start};
use tokio::time::Instant;

use super::{History, Message, messages::texts};
use crate::{
    model::{
        location::{describe, with_new_window},
        view::View,
    },
    observe::Observer,
};

/// A window that opens later than this after a step is not put down to it.
const OPENING_TIME: Duration = Duration::from_secs(120);
/// How many windows, and how many messages of one app, a reply tells of.
const MAX_LINES: usize = 3;
const MESSAGE_CHARS: usize = 200;

impl Observer<'_> {
    /// Notes which apps and windows there were when this client's step ended.
    pub fn note_apps_after_step(&self, apps: Vec<App>) {
        let after_steps = &mut self.memory.histories.after_steps.lock();
        after_steps.insert(self.client.clone(), (Instant::now(), apps));
    }

    /// Names the apps but `own` that have opened a window since this client's last step, each once.
    pub fn late_windows(&self, apps: &[App], own: Option<&App>) -> Vec<String> {
        let mut after_steps = self.memory.histories.after_steps.lock();
        after_steps.retain(|_, (at, _)| at.elapsed() < OPENING_TIME);
        let Some((_, known)) = after_steps.get_mut(self.client) else {
            return Vec::new();
        };
        let known = std::mem::replace(known, apps.to_vec());
        let is_other = |app: &&App| own.is_none_or(|own| own.key != app.key) && !self.is_own(app);
        let line = |app: &App| {
            let (name, pid) = (describe(app), app.pid);
            format!("{name} has opened a window since your last step: see --app {pid}")
        };
        let opened = with_new_window(apps, &known).filter(is_other);
        opened.take(MAX_LINES).map(line).collect()
    }

    /// `late_windows` for a call that has no list of the apps at hand.
    pub async fn look_for_late_windows(&self, own: Option<&App>) -> Vec<String> {
        let has_acted = (self.memory.histories.after_steps.lock()).contains_key(self.client);
        if has_acted && let Ok(apps) = self.running().await {
            return self.late_windows(&apps, own);
        }
        Vec::new()
    }

    /// Watches for messages in an app that this client has just been in.
    pub fn watch_for_messages(&self, app: &App) {
        if self.may_see(app).is_ok() && !self.policy.may_hold_consent(app) {
            let history = self.memory.histories.of(app.key);
            let mut record = history.current();
            record.untold.entry(self.client.clone()).or_default();
            record.watch.renew();
        }
    }

    /// Notes that this client is being told of all that is new in a view.
    pub fn mark_told(&self, view: &View) {
        let history = self.memory.histories.of(view.location.app.key);
        let mut record = history.current();
        if let Some(untold) = record
            .untold
            .get_mut(self.client)
            .filter(|it| !it.is_empty())
        {
            let texts = texts(&view.root);
            untold.retain(|message| !message.is_among(&texts));
        }
    }

    /// Takes as many of the messages that this client has missed as fit in `room` bytes, alerts
    /// first. `own` is the app of the present call.
    pub fn missed_messages(&self, own: Option<&App>, mut room: usize) -> Vec<String> {
        let histories = &self.memory.histories.apps;
        let histories = Vec::from_iter(histories.lock().values().map(|it| it.history.clone()));
        let mut lines = Vec::new();
        for history in histories {
            let (app, mut messages) = self.take_gone(&history);
            let Some(app) = app.filter(|app| self.may_see(app).is_ok()) else {
                continue;
            };
            messages.retain(|message| self.may_see_page(message));
            let place = match own {
                Some(own) if own.key == app.key => String::new(),
                _ => format!(" in {}", describe(&app)),
            };
            let mut order = Vec::from_iter(0..messages.len());
            order.sort_by_key(|&at| (messages[at].role != Role::Alert, std::cmp::Reverse(at)));
            let mut told = Vec::new();
            for at in order.into_iter().take(MAX_LINES) {
                let (role, mut text) = (messages[at].role, messages[at].parts.join(" "));
                // A password may have become known since the message was read.
                self.passwords(&app).blot_out(&mut text);
                let text = quote_start(&text, MESSAGE_CHARS);
                let line = format!("came and went{place} since your last call: {role} {text}");
                if let Some(left) = room.checked_sub(line.len() + 3) {
                    room = left;
                    told.push((at, line));
                }
            }
            told.sort();
            let others = messages.len() - told.len();
            lines.extend(told.into_iter().map(|(_, line)| line));
            lines.extend((others > 0).then(|| format!("{others} more messages came and went")));
        }
        lines
    }

    /// The messages that have come and gone in an app, and that this client has yet to be told of.
    pub fn untold_messages(&self, app: &App) -> Vec<Message> {
        let history = self.memory.histories.of(app.key);
        let untold = history.current().untold.get(self.client).cloned();
        let mut untold = untold.unwrap_or_default();
        untold.retain(|message| message.is_gone && self.may_see_page(message));
        untold
    }

    fn take_gone(&self, history: &History) -> (Option<App>, Vec<Message>) {
        let mut record = history.current();
        let untold = record.untold.get_mut(self.client);
        let gone = untold.map(|untold| Vec::from_iter(untold.extract_if(.., |it| it.is_gone)));
        let gone = gone.unwrap_or_default();
        let view = record.view.as_ref().filter(|_| !gone.is_empty());
        (view.map(|view| view.location.app.clone()), gone)
    }

    fn may_see_page(&self, message: &Message) -> bool {
        (message.page.as_ref()).is_none_or(|page| !self.policy.closes_page(page))
    }
}
