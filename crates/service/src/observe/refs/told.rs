//! What each client was last told of its refs. A step on one whose name or subject has changed
//! since is refused.

use std::{collections::HashSet, sync::Arc};

use deskhand_desktop::{Code, Error, Result};
use deskhand_tree::{
    AppKey, Node, Ref, Role, States,
    outline::mention,
    subject::{Subject, Text, lasting, lasting_name, subject},
    text::{normalize, quote_start},
};
use tokio::time::Instant;

use crate::{
    model::{
        step::Step,
        target::Target,
        view::{EVERYTHING, View},
    },
    observe::{
        Observer,
        history::{Aspect, trend::are_alike},
    },
    peer::ClientKey,
};

/// Past this many elements in one client's views of an app, the oldest views are forgotten.
const MAX_NODES: usize = 60_000;
const MAX_ENTRIES: usize = 64;

/// What a client has been told of one app, oldest first.
#[derive(Default)]
pub struct Told {
    entries: Vec<Entry>,
    /// The highest ref in the views that were forgotten.
    forgotten: Option<Ref>,
}

struct Entry {
    view: Arc<View>,
    size: usize,
    telling: Telling,
    /// The reply has reached the client. Those of a batch do so only at its end.
    is_delivered: bool,
}

/// How much of a view a reply gave.
pub enum Telling {
    Whole,
    /// These elements' lines, without what is around them.
    Lines(HashSet<Ref>),
    /// These elements, each with its subject.
    Subjects(HashSet<Ref>),
    /// What the client's own step made of the view `before`.
    Step {
        before: Arc<View>,
        target: Option<Ref>,
        /// It entered text or chose an item, so the client knows what came of it without a reply.
        is_edit: bool,
    },
}

/// A ref's name and subject.
#[derive(Clone)]
struct Meaning {
    line: String,
    name: String,
    subject: Subject,
}

impl Meaning {
    fn of(target: &Target) -> Self {
        let node = target.node();
        // These show contents, and are no other element when those change.
        let has_contents = node.is(States::EDITABLE)
            && (node.name == node.value || node.role == Role::Cell)
            || node.role.is_window()
            || matches!(node.role, Role::Document | Role::Status | Role::ComboBox);
        let mut subject = subject(&target.view.root, &target.path);
        // A list is the same whichever of its items is selected, or shows.
        if matches!(
            node.role,
            Role::List | Role::ListBox | Role::Table | Role::Tree
        ) {
            subject.selection.clear();
        }
        Self {
            line: mention(node),
            name: match node.role {
                _ if has_contents || node.role.is_item() && subject.is_item => String::new(),
                Role::Text | Role::Heading | Role::Paragraph => normalize(&lasting(node.caption())),
                _ => lasting_name(node),
            },
            subject,
        }
    }

    /// Whether the subject is another. `is_excused` tells a new text that is no sign of that.
    fn has_other_subject(&self, now: &Self, is_excused: impl Fn(&[Text], &Text) -> bool) -> bool {
        let (old, new) = (&self.subject, &now.subject);
        let differs = old.difference(new).is_some_and(|it| {
            it.is_selection
                || it.now.is_empty()
                || !it.now.iter().all(|text| is_excused(&it.was, text))
        });
        differs
            || old.site != new.site
            || old.selection.is_empty() && !new.selection.is_empty()
            || old.site.is_empty() && old.is_other_document(new)
    }

    /// Writes the element's line with its subject.
    fn describe(&self, other: &Self) -> String {
        let (subject, others) = (&self.subject, other.subject.names());
        let mut names = subject.names();
        names.extend(subject.around.iter().map(|text| text.shown.as_str()));
        names.sort_by_key(|name| others.contains(name));
        let mut line = self.line.clone();
        if let Some(name) = names.first() {
            line += &format!(" for {}", quote_start(name, 80));
        }
        if subject.site != other.subject.site {
            line += &format!(" on {}", quote_start(&subject.site, 80));
        } else if subject.is_other_document(&other.subject) {
            line += &format!(" in {}", quote_start(&subject.document, 80));
        }
        line
    }
}

impl Told {
    fn add(&mut self, view: Arc<View>, telling: Telling) {
        self.entries.push(Entry {
            size: view.root.walk().count(),
            view,
            telling,
            is_delivered: false,
        });
    }

    /// Marks the replies as received, and drops the views that they replace.
    fn deliver(&mut self) {
        let is_new_whole =
            |entry: &Entry| !entry.is_delivered && matches!(entry.telling, Telling::Whole);
        if let Some(last) = self.entries.iter().rposition(is_new_whole) {
            let refs = |view: &View| Vec::from_iter(view.root.walk().filter_map(|it| it.reference));
            let current: HashSet<Ref> = refs(&self.entries[last].view).into_iter().collect();
            let mut places = 0..;
            self.entries.retain(|entry| {
                let is_needed = || {
                    !matches!(entry.telling, Telling::Step { .. })
                        && !refs(&entry.view).iter().all(|it| current.contains(it))
                };
                places.next() >= Some(last) || is_needed()
            });
        }
        self.entries
            .iter_mut()
            .for_each(|it| it.is_delivered = true);
        let is_full = |entries: &[Entry]| {
            entries.len() > MAX_ENTRIES
                || entries.iter().map(|it| it.size).sum::<usize>() > MAX_NODES
        };
        while self.entries.len() > 2 && is_full(&self.entries) {
            let oldest = self.entries.remove(0);
            let refs = oldest.view.root.walk().map(|node| node.reference);
            self.forgotten = self.forgotten.max(refs.max().flatten());
        }
    }

    /// What the client takes a ref to mean. `None` if it was never told of it.
    fn meaning(&self, reference: Ref) -> Option<Meaning> {
        let tells_subject = |entry: &Entry| match &entry.telling {
            Telling::Whole => true,
            Telling::Subjects(refs) => refs.contains(&reference),
            Telling::Lines(_) | Telling::Step { .. } => false,
        };
        let delivered = self
            .entries
            .iter()
            .enumerate()
            .filter(|it| it.1.is_delivered);
        let seen = |(index, entry): (usize, &Entry)| {
            Some((index, Target::with_ref(&entry.view, reference)?))
        };
        let (start, target) = (delivered
            .clone()
            .rev()
            .filter(|it| tells_subject(it.1))
            .find_map(seen))
        .or_else(|| {
            delivered
                .clone()
                .filter(|it| it.1.mentions(reference))
                .find_map(seen)
        })?;
        let mut known = Meaning::of(&target);
        for entry in &self.entries[start + 1..] {
            let meaning_in = |view| Target::with_ref(view, reference).map(|it| Meaning::of(&it));
            match &entry.telling {
                Telling::Lines(refs) if entry.is_delivered && refs.contains(&reference) => {
                    if let Some(Meaning { line, name, .. }) = meaning_in(&entry.view) {
                        (known.line, known.name) = (line, name);
                    }
                }
                Telling::Step {
                    before,
                    target,
                    is_edit,
                } => {
                    let Some((before, after)) = meaning_in(before).zip(meaning_in(&entry.view))
                    else {
                        continue;
                    };
                    if (entry.is_delivered || *is_edit)
                        && !known.has_other_subject(&before, |_, _| false)
                    {
                        known.subject = after.subject;
                    }
                    if (entry.is_delivered || *is_edit || *target == Some(reference))
                        && known.name == before.name
                    {
                        (known.line, known.name) = (after.line, after.name);
                    }
                }
                _ => {}
            }
        }
        Some(known)
    }
}

impl Entry {
    /// Whether the reply can have had this ref, if the view has.
    fn mentions(&self, reference: Ref) -> bool {
        match &self.telling {
            Telling::Lines(refs) | Telling::Subjects(refs) => refs.contains(&reference),
            Telling::Whole | Telling::Step { .. } => true,
        }
    }
}

impl crate::observe::Memory {
    /// Notes that a client has received the reply to its call.
    pub fn deliver(&self, client: &ClientKey) {
        let mut all = self.told.lock();
        let own = all.iter_mut().filter(|((_, own), _)| own == client);
        own.for_each(|(_, told)| told.deliver());
    }
}

impl Observer<'_> {
    /// Notes what the reply to this call shows of a view.
    pub fn tell(&self, view: &Arc<View>, telling: Telling) {
        self.with_told(view.location.app.key, |told| {
            told.add(view.clone(), telling)
        });
    }

    /// Notes what a step has changed, for the steps that follow it.
    pub fn tell_step(
        &self,
        step: &Step,
        target: Option<&Target>,
        before: &Arc<View>,
        after: &Arc<View>,
    ) {
        let chooses = |node: &&Node| {
            node.role.is_item() || node.role.is_checkable() || node.role == Role::Tab
        };
        let is_on_button =
            target.is_some_and(|it| matches!(it.node().role, Role::Button | Role::Link));
        let is_edit = step.text().is_some()
            || !is_on_button && target.is_some_and(|it| it.lineage().iter().any(chooses));
        let telling = Telling::Step {
            before: before.clone(),
            target: target.and_then(|it| it.node().reference),
            is_edit,
        };
        self.tell(after, telling);
    }

    fn with_told<T>(&self, app: AppKey, work: impl FnOnce(&mut Told) -> T) -> T {
        let key = (app, self.client.clone());
        work(self.memory.told.lock().entry(key).or_default())
    }

    /// Refuses a ref whose name or subject is no longer what this client was told.
    pub async fn check_meaning(&self, view: &Arc<View>, reference: Ref) -> Result<()> {
        let Some(mut target) =
            Target::with_ref(view, reference).filter(|it| !it.node().is(States::OCR))
        else {
            return Ok(());
        };
        let (known, forgotten) = self.with_told(view.location.app.key, |told| {
            (told.meaning(reference), told.forgotten)
        });
        let mut now = Meaning::of(&target);
        let Some(known) = known else {
            return match Some(reference) <= forgotten {
                true => {
                    Err(self.refuse(&target, &now.describe(&now), "it was last shown long ago"))
                }
                false => Ok(()),
            };
        };
        // What names its record may only have been scrolled out of view.
        let is_partial = known.subject.is_missing_in(&now.subject);
        if is_partial {
            target = self.with_scrolled_away(&target).await;
            now = Meaning::of(&target);
        }
        let is_excused = |was: &[Text], text: &Text| {
            self.was_entered(view, text) || self.is_ticking(view, was, text)
        };
        if known.name == now.name && !known.has_other_subject(&now, is_excused) {
            return Ok(());
        }
        let was = format!("it was {}", known.describe(&now));
        Err(self.refuse(&target, &now.describe(&known), &was))
    }

    /// The error tells the client the new line, so the same ref works once it has read that.
    fn refuse(&self, target: &Target, line: &str, why: &str) -> Error {
        let reference = target.node().reference;
        self.tell(
            &target.view,
            Telling::Subjects(reference.into_iter().collect()),
        );
        let reference = reference.map(String::from).unwrap_or_default();
        let message =
            format!("{reference} is stale: {why}. Nothing was sent. It is now:\n  {line}");
        Error::new(Code::Stale, message)
    }

    /// Returns the same element in a view that also has what is scrolled away around it.
    pub async fn with_scrolled_away(&self, target: &Target) -> Target {
        let lineage = target.lineage();
        let whole = match lineage.iter().any(|node| node.is_cut()) && target.view.picture.is_none()
        {
            true => (self
                .view_within(&target.view.location, EVERYTHING, &self.deadline())
                .await)
                .ok(),
            false => None,
        };
        let found = whole.zip(target.node().reference);
        (found.and_then(|(view, reference)| Target::with_ref(&Arc::new(view), reference)))
            .unwrap_or_else(|| target.clone())
    }

    /// Whether a text repeats what was last entered in the app, as a heading may a moment later.
    fn was_entered(&self, view: &View, text: &Text) -> bool {
        let refs = self.memory.refs.lock();
        let entered = refs
            .edits
            .get(&view.location.app.key)
            .map(|edit| normalize(&edit.text));
        entered.is_some_and(|entered| text.form == entered)
    }

    /// Whether a text is a new reading of a number that keeps changing by itself.
    fn is_ticking(&self, view: &View, was: &[Text], text: &Text) -> bool {
        let history = self.memory.histories.of(view.location.app.key);
        let ticks = |node: &Node| {
            let activity = history.activity(&(node.handle.clone(), Aspect::Content));
            activity
                .and_then(|it| it.rhythm(Instant::now()))
                .is_some_and(|it| it.is_fast())
        };
        let holders = view
            .root
            .walk()
            .filter(|node| node.caption().contains(&text.shown));
        was.iter().any(|old| are_alike(&old.form, &text.form)) && holders.take(4).any(ticks)
    }
}
