//! Makes the reply to a step that was sent, and records it for a flow.

use std::sync::Arc;

use deskhand_desktop::{Error, Operation, Outcome, Reply, Result, reply::Acted};
use deskhand_tree::{
    App, Node, Omission, States,
    diff::{Change, diff},
    outline::mention,
};

use super::{
    Pipeline,
    pipeline::Sent,
    routes::Entry,
    settle::{Expect, Note, Settled, changes_of},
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
            whole,
            earlier,
            late_windows,
            targets,
            expect,
            mut settled,
            entries,
            subjects,
        } = sent;
        let knew_view = earlier.is_some();
        let earlier = earlier.map_or_else(Vec::new, |(shown, changes)| {
            observer.mark_told(&whole);
            move_restless(&shown, &whole, changes, &mut settled)
        });
        if let Some(after) = settled.after.as_ref().filter(|_| step.needs_tree()) {
            observer.remember(after.clone(), settled.events.clone());
            observer.tell_step(step, targets.first(), &before, after);
            (observer.progress).note(|attempt| attempt.add_views(&whole, after));
            if knew_view && !self.is_in_batch {
                observer.tell_changes(after, &[&earlier, &settled.changes, &settled.meanwhile]);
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
        let hides_value = target.is_some_and(|it| it.is(States::UNKNOWN_VALUE));
        if matches!(expect, Expect::Nothing) {
            settled.notes.push(Note::AlreadySo);
        } else if matches!(expect, Expect::OnlyTyped) {
            settled.notes.push(Note::NoOption);
        } else if matches!(expect, Expect::AwaitsReturn) {
            settled.notes.push(Note::AwaitsReturn);
        } else if expects_value && settled.is_unmet() && !settled.changed {
            let name = target.map(mention).unwrap_or_default();
            return Err(match hides_value {
                true => Error::failed(format!(
                    "{name} does not report its value, so it may have taken this one. See what it shows"
                ))
                .with_outcome(Outcome::Unknown),
                false => Error::failed(format!("{name} did not take the value"))
                    .with_outcome(Outcome::NoChange),
            });
        } else if expects_value && settled.is_unmet() && !hides_value {
            settled.notes.push(Note::NotExactly);
        }
        let has_secret = secret.contains(&true);
        let has_secret_text = has_secret && step.text().is_some();
        settled
            .notes
            .extend(has_secret_text.then_some(Note::Password));
        let app = before.location.name();
        let mut views = [Some(&before), settled.after.as_ref()]
            .into_iter()
            .flatten();
        let pixels = views.find_map(|view| Omission::pixels_in(&view.root));
        let covered = (settled.after.as_ref()).and_then(|it| it.covered().map(Omission::to_string));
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
            meanwhile: settled.meanwhile,
            earlier,
            wrote_file: (settled.notes.iter()).any(|it| matches!(it, Note::Saved(_))),
            notes: (late_windows.into_iter())
                .chain(settled.notes.iter().map(Note::to_string))
                .chain(pixels.as_ref().map(Omission::to_string))
                .chain(covered)
                .collect(),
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
            trees: (settled.after.as_ref()).map(|after| (&whole, &after.root)),
            targets: &Vec::from_iter(in_tree.map(|target| target.path.clone())),
            subjects: &subjects,
            secret: &secret,
            reply: &reply,
        };
        self.recorder.note(observer.client, &performed);
        Ok(reply)
    }
}

/// What has changed since a client's last view. `None` if that was of other windows.
pub(super) fn changes_since(shown: &View, now: &View) -> Option<Vec<Change>> {
    // A look at a dialog alone leaves out the window behind it, which is not new for that.
    let was_left_out = |change: &Change| {
        let is_it = |node: &Node| node.handle == change.element.handle;
        let was_listed = |id| shown.location.window(id).is_some();
        let was_unread = |path: Vec<usize>| {
            let top = now
                .root
                .at(&path[..path.len().min(1)])
                .map(|top| &top.handle);
            now.window_of(&path).is_some_and(was_listed)
                && shown.root.children.iter().all(|it| Some(&it.handle) != top)
        };
        shown.location.window.is_some() && now.root.path_to(&is_it).is_some_and(was_unread)
    };
    (shown.skipped == now.skipped && shown.location.ocr == now.location.ocr).then(|| {
        let mut changes = diff(&shown.root, &now.root);
        changes.retain(|change| !was_left_out(change));
        changes
    })
}

/// Takes what changes by itself out of the `earlier` changes, and tells it once, from the client's
/// last view to now, with what changed meanwhile.
fn move_restless(
    shown: &View,
    before: &View,
    earlier: Vec<Change>,
    settled: &mut Settled,
) -> Vec<Change> {
    let (restless, Some(after)) = (&settled.restless, &settled.after) else {
        return earlier;
    };
    if restless.is_empty() || earlier.is_empty() {
        return earlier;
    }
    let (moved, earlier) = changes_of(restless, (&shown.root, &before.root), earlier);
    if !moved.is_empty() {
        let during = std::mem::take(&mut settled.meanwhile);
        let (_, others) = changes_of(restless, (&before.root, &after.root), during);
        let all = diff(&shown.root, &after.root);
        let (mut own, _) = changes_of(restless, (&shown.root, &after.root), all);
        let told = || settled.changes.iter().chain(&earlier);
        own.retain(|it| told().all(|told| told.element.reference != it.element.reference));
        settled.meanwhile = [others, own].concat();
    }
    earlier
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
