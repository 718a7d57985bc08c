//! The user's latest input, and what their apps showed and announced around it.

use std::{sync::Arc, time::Duration};

use deskhand_platform::{AppEvent, Button, EventKind, InputKind, Keystroke, WindowHit};
use deskhand_tree::{
    AppKey, Handle, Node, Role, States,
    keys::{Chord, Key},
};
use tokio::time::Instant;

use crate::model::{target::Target, view::View};

/// An app has usually reacted to input within this time.
pub const REACTION_TIME: Duration = Duration::from_millis(250);
/// How long after the next input a look can still tell what the one before it did.
pub const HINDSIGHT: Duration = Duration::from_secs(2);
/// Of the looks between two inputs, this many of the first and of the last are kept.
const KEPT_LOOKS: usize = 6;
const MAX_NOTICES: usize = 4096;

pub struct Input {
    pub at: Instant,
    pub kind: InputKind,
    pub to: WindowHit,
    /// For a press, the element that the app found at its point, and when it said so.
    pub hit: Option<(Node, Instant)>,
}

impl Input {
    pub fn key(&self) -> Option<&Keystroke> {
        match &self.kind {
            InputKind::Key(key) => Some(key),
            _ => None,
        }
    }

    pub fn chord(&self) -> Option<Chord> {
        self.key()?.chord
    }

    /// Whether it is a key that types, or whose meaning is not known.
    pub fn types(&self) -> bool {
        (self.key()).is_some_and(|key| !key.text.is_empty() || key.chord.is_none())
    }

    /// Whether it is a key that works on a field's text, and leaves the focus there.
    pub fn edits(&self) -> bool {
        use Key::*;
        let works_on_text = |Chord { modifiers, key }| match key {
            _ if modifiers.alt => false,
            Char('a' | 'v' | 'x' | 'y' | 'z') => modifiers.ctrl || modifiers.meta,
            Backspace | Delete | Insert | Home | End | Left | Right | Up | Down => true,
            _ => false,
        };
        self.types() || self.chord().is_some_and(works_on_text)
    }

    pub fn is_release_of(&self, pressed: Button) -> bool {
        matches!(self.kind, InputKind::Release { button, .. } if button == pressed)
    }
}

/// One read of an app.
#[derive(Clone)]
pub struct Look {
    pub view: Arc<View>,
    pub began: Instant,
    pub ended: Instant,
}

impl Look {
    pub fn app(&self) -> AppKey {
        self.view.location.app.key
    }

    /// An element of another look, as it is in this one.
    pub fn find(&self, node: &Node) -> Option<&Node> {
        let mut all = self.view.root.walk();
        // A spreadsheet's cell that was empty is known only by its address.
        let is_cell = !node.cell.is_empty() && node.is(States::EDITABLE);
        all.find(|it| {
            it.role == node.role && (it.handle == node.handle || is_cell && it.cell == node.cell)
        })
    }
}

/// Some inputs to one app, and the time until that app's next.
#[derive(Clone, Copy)]
pub struct Span {
    pub app: AppKey,
    pub first: Instant,
    pub last: Instant,
    pub next: Option<Instant>,
}

impl Span {
    /// Whether the look was over before the next input could change anything.
    pub fn precedes_next(&self, look: &Look) -> bool {
        self.next.is_none_or(|next| look.ended <= next)
    }
}

#[derive(Default)]
pub struct Timeline {
    /// Those that have not become steps yet.
    pub inputs: Vec<Input>,
    looks: Vec<Look>,
    /// The events that may have changed what is where.
    notices: Vec<(Instant, AppKey, AppEvent)>,
    /// When the last input happened that has been forgotten.
    forgotten: Option<Instant>,
}

impl Timeline {
    pub fn add_input(&mut self, input: Input) {
        self.inputs.push(input);
        self.drop_secret_keys();
    }

    /// Takes back the last input if it is a shortcut that was pressed since then.
    pub fn drop_shortcut(&mut self, since: Instant) {
        let is_shortcut = |it: &Input| {
            it.key().is_some()
                && !it.edits()
                && it.chord().is_some_and(|it| it != Chord::plain(it.key))
        };
        self.inputs.pop_if(|it| it.at >= since && is_shortcut(it));
    }

    pub fn add_look(&mut self, mut look: Look) {
        let same = self.latest(look.app()).filter(|it| {
            it.view.root == look.view.root && it.view.location.app == look.view.location.app
        });
        if let Some(same) = same {
            look.view = same.view.clone();
        }
        self.looks.push(look);
        self.drop_secret_keys();
        self.thin_out();
    }

    pub fn add_events(&mut self, at: Instant, app: AppKey, events: Vec<AppEvent>) {
        use EventKind::*;
        let counts = |it: &AppEvent| matches!(it.kind, Loaded | Window | Added | Children | Name);
        (self.notices).extend(events.into_iter().filter(counts).map(|it| (at, app, it)));
        // A notice without a source stands for all that are dropped.
        if self.notices.len() > MAX_NOTICES {
            self.notices.retain(|(_, own, _)| *own != app);
            self.notices.push((
                at,
                app,
                AppEvent {
                    source: None,
                    kind: Children,
                },
            ));
        }
    }

    /// Forgets what was just typed, if the keyboard is in a password field or a terminal.
    fn drop_secret_keys(&mut self) {
        let Some(app) = self.inputs.last().map(|it| it.to.app) else {
            return;
        };
        let Some(look) = self.latest(app).cloned() else {
            return;
        };
        if !Target::focus(&look.view).is_some_and(|it| takes_secrets(it.node())) {
            return;
        }
        // The keys that count are those from the last move of the focus before the look to the next.
        let is_move = |it: &Input| !it.edits();
        let mut earlier = self.inputs.iter();
        let moved = earlier.rposition(|it| is_move(it) && it.at <= look.began);
        let keys = self.inputs.iter_mut().skip(moved.map_or(0, |at| at + 1));
        for input in keys.take_while(|it| !is_move(it)).filter(|it| it.types()) {
            input.kind = InputKind::Key(Keystroke {
                chord: None,
                text: String::new(),
            });
        }
    }

    /// Drops the middle one of many looks that no input but typing separates.
    fn thin_out(&mut self) {
        let Some(app) = self.looks.last().map(Look::app) else {
            return;
        };
        let run = self.inputs.iter().rposition(|it| !it.types());
        let typing = self.inputs.get(run.map_or(0, |at| at + 1));
        let since = typing.or(self.inputs.last()).map(|it| it.at);
        let is_recent = |it: &Look| it.app() == app && since.is_none_or(|since| it.began > since);
        let recent = Vec::from_iter((0..self.looks.len()).filter(|&at| is_recent(&self.looks[at])));
        if recent.len() > 2 * KEPT_LOOKS {
            // One that shows nothing new is the least loss.
            let middle = &recent[1..recent.len() - 1];
            let is_same =
                |pair: &&[usize]| Arc::ptr_eq(&self.looks[pair[0]].view, &self.looks[pair[1]].view);
            let repeat = middle.windows(2).find(is_same).map(|pair| pair[0]);
            self.looks.remove(repeat.unwrap_or(recent[KEPT_LOOKS]));
        }
    }

    /// Forgets the first inputs, and the looks that no later one needs.
    pub fn forget(&mut self, inputs: usize, now: Instant) {
        let last = self.inputs.drain(..inputs).next_back();
        self.forgotten = last.map(|it| it.at).or(self.forgotten);
        // An input can be reported a little after it happened.
        let oldest = self.inputs.first().map_or(now, |it| it.at.min(now));
        let is_old = |it: &Look| it.ended + REACTION_TIME < oldest;
        let all = self.looks.clone();
        self.looks.retain(|look| {
            let is_newer = |it: &Look| it.app() == look.app() && it.ended > look.ended;
            !all.iter().any(|it| is_newer(it) && is_old(it))
        });
        let looks = &self.looks;
        (self.notices)
            .retain(|(at, app, _)| looks.iter().any(|it| it.app() == *app && it.began <= *at));
    }

    /// Forgets the looks at apps that have quit, unless some input still needs them.
    pub fn keep_apps(&mut self, is_running: impl Fn(AppKey) -> bool) {
        if self.inputs.is_empty() {
            self.looks.retain(|look| is_running(look.app()));
        }
    }

    /// The span of these inputs. The release of a button is no next input.
    pub fn span(&self, first: usize, last: usize) -> Span {
        let app = self.inputs[first].to.app;
        let is_next =
            |it: &&Input| it.to.app == app && !matches!(it.kind, InputKind::Release { .. });
        Span {
            app,
            first: self.inputs[first].at,
            last: self.inputs[last].at,
            next: self.inputs[last + 1..].iter().find(is_next).map(|it| it.at),
        }
    }

    /// Whether the app had had time to react to all earlier input when it was last read before this.
    pub fn follows_calm(&self, span: Span) -> bool {
        let mut times = self.inputs.iter().map(|it| it.at);
        let earlier = times.rfind(|at| *at < span.first).or(self.forgotten);
        (self.before(span))
            .is_some_and(|look| earlier.is_none_or(|at| at + REACTION_TIME <= look.began))
    }

    /// Whether the last look before this began after the last click or key, other than typing.
    pub fn follows_command(&self, span: Span) -> bool {
        let is_earlier = |it: &&Input| it.at < span.first && !it.edits();
        let earlier = self.inputs.iter().rfind(is_earlier).map(|it| it.at);
        (self.before(span))
            .is_some_and(|look| earlier.or(self.forgotten).is_none_or(|at| at <= look.began))
    }

    pub fn looks(&self, app: AppKey) -> impl DoubleEndedIterator<Item = &Look> {
        self.looks.iter().filter(move |look| look.app() == app)
    }

    pub fn latest(&self, app: AppKey) -> Option<&Look> {
        self.looks(app).next_back()
    }

    /// The last look that these inputs cannot have changed.
    pub fn before(&self, span: Span) -> Option<&Look> {
        self.looks(span.app).rfind(|look| look.ended <= span.first)
    }

    /// The looks that may show what these inputs did, and perhaps what later ones did too.
    pub fn since(&self, span: Span) -> impl DoubleEndedIterator<Item = &Look> {
        let is_soon = move |look: &Look| span.next.is_none_or(|next| look.began < next + HINDSIGHT);
        (self.looks(span.app)).filter(move |look| look.ended > span.first && is_soon(look))
    }

    /// The looks that began after these inputs, and that show nothing of later ones.
    pub fn after(&self, span: Span) -> impl DoubleEndedIterator<Item = &Look> {
        (self.since(span)).filter(move |look| look.began >= span.last && span.precedes_next(look))
    }

    /// Whether a press or a key in this time may have moved the selection. A shortcut mostly does not.
    pub fn has_moves(&self, after: Instant, until: Instant) -> bool {
        let is_shortcut =
            |it: Chord| matches!(it.key, Key::Char(_)) && (it.modifiers.ctrl || it.modifiers.meta);
        let mut between = self
            .inputs
            .iter()
            .filter(|it| after < it.at && it.at <= until);
        between.any(|it| match it.kind {
            InputKind::Key(_) => !it.chord().is_some_and(is_shortcut),
            InputKind::Press { .. } => it.to.window.is_some(),
            _ => false,
        })
    }

    /// Whether the app is seen to have changed at all since just before these inputs.
    pub fn has_reacted(&self, span: Span) -> bool {
        let before = self.before(span).map(|look| &look.view.root);
        self.since(span).any(|look| Some(&look.view.root) != before)
    }

    /// Whether the app announced, from this look until then, that this element or one around it changed.
    pub fn is_outdated(&self, look: &Look, target: &Target, until: Instant) -> bool {
        let lineage = target.lineage();
        let is_around = |handle: &Handle| lineage.iter().any(|it| it.handle == *handle);
        // What has just been added is in no look yet, and may lie anywhere.
        let is_new = |handle: &Handle| look.view.root.walk().all(|it| it.handle != *handle);
        let concerns_it = |event: &AppEvent| match (event.kind, &event.source) {
            (EventKind::Name, source) => source.as_ref() == Some(&target.node().handle),
            (EventKind::Added | EventKind::Children, Some(source)) => {
                is_around(source) || is_new(source)
            }
            _ => true,
        };
        self.notices.iter().any(|(at, app, event)| {
            *app == look.app() && (look.began..=until).contains(at) && concerns_it(event)
        })
    }
}

pub fn takes_secrets(node: &Node) -> bool {
    node.is(States::PASSWORD) || node.role == Role::Terminal
}
