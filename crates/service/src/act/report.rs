//! Makes the reply to a step that was sent, and records it for a flow.

use std::sync::Arc;

use deskhand_desktop::{Error, Operation, Outcome, Reply, Result, reply::Acted};
use deskhand_tree::{
    App, Node, States,
    diff::{Change, diff},
    outline::mention,
};

use super::{
    Pipeline,
    pipeline::Sent,
    routes::Entry,
    settle::{Expect, Note},
};
use crate::{
    model::{step::Step, target::Target, view::View},
    observe::Observer,
    record::Performed,
};

impl Pipeline<'_> {
    pub(super) fn report(&self, operation: &Operation, step: &Step, sent: Sent) -> Result<Reply> {
        let observer = self.actor.observer;
        let Sent {
            before,
            targets,
            expect,
            mut settled,
            entries,
        } = sent;
        let mut earlier = Vec::new();
        if step.needs_tree() {
            earlier = changes_since_last_look(observer, &before);
            if let Some(after) = &settled.after {
                observer.remember(after.clone(), settled.events.clone());
            }
        }
        let secret = find_secrets(
            observer,
            &before.location.app,
            &entries,
            settled.after.as_deref(),
        );
        let target = targets.first().map(Target::node);
        let expects_value = matches!(
            expect,
            Expect::Value(..) | Expect::State(..) | Expect::Checked { .. }
        );
        if matches!(expect, Expect::Nothing) {
            settled.notes.push(Note::AlreadySo);
        } else if expects_value && settled.is_unmet() && !settled.changed {
            let message = format!(
                "{} did not take the value",
                target.map(mention).unwrap_or_default()
            );
            return Err(Error::failed(message).with_outcome(Outcome::NoChange));
        } else if expects_value && settled.is_unmet() {
            settled.notes.push(Note::NotExactly);
        }
        let has_secret = secret.contains(&true);
        let has_secret_text = has_secret && step.text().is_some();
        settled
            .notes
            .extend(has_secret_text.then_some(Note::Password));
        let app = before.location.name();
        let reply = Reply::Acted(Box::new(Acted {
            outcome: if settled.changed {
                Outcome::Changed
            } else {
                Outcome::NoChange
            },
            summary: match step {
                Step::Keys { .. } if has_secret => "Pressed keys in a password field".into(),
                _ => step.summary(&before, &targets),
            },
            app: app.clone(),
            target: target.map(Node::without_children),
            changes: settled.changes,
            earlier,
            notes: settled.notes.iter().map(Note::to_string).collect(),
            secret: has_secret_text,
            secret_parts: Vec::from_iter(
                (0..secret.len()).filter(|&at| has_secret_text && secret.len() > 1 && secret[at]),
            ),
        }));
        if observer.policy.binds() {
            let plain = entries.iter().filter(|entry| !entry.is_secret);
            observer.with_shown(|shown| plain.for_each(|entry| shown.add_text(&entry.text)));
        }

        // A menu's item is found in a tree of its own, and is recorded by its path.
        let recorded = if matches!(step, Step::Menu { .. }) {
            &[]
        } else {
            &targets[..]
        };
        let tree = recorded.first().map_or(&before, |target| &target.view);
        let in_tree = recorded.iter().filter(|it| Arc::ptr_eq(&it.view, tree));
        let performed = Performed {
            operation,
            app: &app,
            before: step.needs_tree().then_some(&tree.root),
            targets: &Vec::from_iter(in_tree.map(|target| target.path.clone())),
            secret: &secret,
            reply: &reply,
        };
        self.recorder.note(observer.client, &performed);
        Ok(reply)
    }
}

fn changes_since_last_look(observer: &Observer<'_>, now: &View) -> Vec<Change> {
    let shown = observer.last_shown(&now.location);
    let comparable =
        shown.filter(|it| it.skipped == now.skipped && it.location.ocr == now.location.ocr);
    comparable
        .map(|shown| diff(&shown.root, &now.root))
        .unwrap_or_default()
}

/// Which parts of a step's input are secret. Some fields show that they mask their text, or hold a
/// card number, only once it is in them.
fn find_secrets(
    observer: &Observer<'_>,
    app: &App,
    entries: &[Entry],
    after: Option<&View>,
) -> Vec<bool> {
    let nodes = after.into_iter().flat_map(|view| view.root.walk());
    let fields = Vec::from_iter(nodes.filter(|node| node.is(States::PASSWORD)));
    let is_secret = |entry: &Entry| {
        let is_masked = fields.iter().any(|field| field.handle == entry.field);
        if is_masked {
            (observer.memory.masks.lock()).keep_password(app.key, &entry.text);
        }
        is_masked || entry.is_secret
    };
    entries.iter().map(is_secret).collect()
}
