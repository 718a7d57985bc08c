//! Evaluates a replayed step's checks, look by look, until all have held.

use std::time::Duration;

use deskhand_desktop::{
    Operation,
    recording::{Age, Effects, Message, has_change, messages, tells_progress},
    reply::Acted,
};
use deskhand_expect::{
    Echoes, Expected, lingers,
    wording::{Pattern, tells_age},
};
use deskhand_tree::{
    Node, Role, States,
    diff::{Change, ChangeKind, diff},
};

use super::acceptance::Acceptance;
use crate::{
    Step,
    behavior::Behavior,
    doubts::{commits, instead, lack_of_change, objection},
};

/// What is known of a step that was sent, before any look at its effect.
pub(super) struct Facts<'a> {
    pub step: &'a Step,
    pub acted: Option<&'a Acted>,
    /// The app as the step found it.
    pub before: &'a Node,
    /// The same with what was out of sight, where no message is new.
    pub known: &'a Node,
    pub echoes: Echoes<'a>,
    pub secrets: &'a [String],
    /// How long an error is given to appear, before an untouched message may count.
    pub grace: Duration,
}

/// The checks that have not held yet.
pub(super) struct Pending<'a> {
    facts: Facts<'a>,
    expected: Vec<(Expected, Earlier)>,
    checked: Option<bool>,
    change: bool,
    /// What a look has shown last, in case it is gone when the time is up.
    said: String,
    /// A text such as "Saving…" has shown since the step.
    saw_progress: bool,
    /// Set for a step that may commit a row, and expects no message.
    acceptance: Option<Acceptance<'a>>,
}

/// Whether the app had an expected message or window before the step.
#[derive(Clone, Copy, PartialEq)]
enum Earlier {
    Absent,
    Showing,
    OutOfSight,
    /// It was showing, and a look has missed it since. The next one is new.
    Gone,
}

/// One look at the app after the step.
struct Look<'a> {
    tree: &'a Node,
    messages: Vec<Message>,
    effects: Effects,
    waited: Duration,
}

impl<'a> Pending<'a> {
    /// Starts with the checks that the step's reply does not settle.
    pub fn new(facts: Facts<'a>) -> Self {
        let checks = &facts.step.checks;
        let expected = checks.expected().into_iter().map(|expected| {
            let earlier = facts.earlier(&expected);
            (expected, earlier)
        });
        let is_entered = |acted: &Acted| {
            !commits(&facts.step.operation)
                && (has_change(&acted.changes) || may_show_no_change(facts.step, acted))
        };
        let mut pending = Self {
            expected: expected.collect(),
            checked: checks.expect_checked,
            change: checks.expect_change && !facts.acted.is_some_and(is_entered),
            said: String::new(),
            saw_progress: facts.replied().any(is_at_work),
            acceptance: None,
            facts,
        };
        for node in pending.facts.replied() {
            pending.check_states(node);
        }
        pending
    }

    pub fn require(&mut self, acceptance: Acceptance<'a>) {
        self.acceptance = Some(acceptance);
    }

    /// Whether an expected message was there before the step, and is still to come again.
    pub fn has_old_message(&self) -> bool {
        (self.expected.iter()).any(|(_, earlier)| *earlier != Earlier::Absent)
    }

    /// Looks for the expected controls and rows in a tree that has what is scrolled away too.
    pub fn check_offscreen(&mut self, mut whole: Node) {
        whole.walk_mut(&mut |node| {
            if node.is(States::OFFSCREEN) {
                node.states -= States::HIDDEN;
            }
        });
        self.check_states(&whole);
    }

    pub fn awaits_element(&self) -> bool {
        (self.expected.iter()).any(|(expected, _)| !expected.may_be_message())
    }

    pub fn needs_look(&self) -> bool {
        self.change
            || self.acceptance.is_some()
            || self.checked.is_some()
            || !self.expected.is_empty()
            || !self.facts.step.checks.expect_gone.is_empty()
    }

    /// Takes in a look at the app, and describes the first check that is still unmet.
    pub fn unmet(&mut self, tree: &Node, waited: Duration) -> Option<String> {
        let facts = &self.facts;
        let target = facts.acted.and_then(|acted| acted.target.as_ref());
        let mut effects = Effects::of(facts.known, tree, &facts.changes(tree), target);
        if effects.loading {
            return Some("the page is still loading".into());
        }
        if facts.acted.is_some_and(|acted| acted.wrote_file) {
            (effects.changed, effects.only_text) = (true, false);
        }
        self.saw_progress |= effects.progress.is_some();
        effects.follows_progress = self.saw_progress;
        effects.conceal(facts.secrets);
        self.check_states(tree);
        let facts = &self.facts;
        let look = Look {
            tree,
            messages: messages(facts.known, tree),
            effects,
            waited,
        };
        self.expected
            .retain_mut(|(expected, earlier)| !facts.has_shown(expected, earlier, &look));
        let said = instead([&look.effects]);
        if !said.is_empty() {
            self.said = said;
        }

        let Step {
            operation, checks, ..
        } = facts.step;
        if let Some((expected, earlier)) = self.expected.first() {
            let what = match earlier {
                Earlier::Absent | Earlier::Gone => "has not appeared",
                _ => "was there before the step, and nothing shows that it came again",
            };
            return Some(format!("{expected} {what}{}", self.said));
        }
        let mut gone = checks.expect_gone.iter();
        if let Some(selector) = gone.find(|it| lingers(it, tree, facts.echoes)) {
            return Some(format!("{selector} is still there{}", self.said));
        }
        if let Some(checked) = self.checked {
            let state = if checked { "checked" } else { "unchecked" };
            return Some(format!("the target is not {state}"));
        }
        let acceptance = self.acceptance.as_mut();
        if let Some(doubt) = acceptance.and_then(|it| it.doubt(facts.known, tree, &look.effects)) {
            return Some(doubt);
        }
        let is_vague = !checks.expects_text() && (self.change || !checks.expect_gone.is_empty());
        if let Some(doubt) = objection(operation, &look.effects, |_| false).filter(|_| is_vague) {
            return Some(format!(
                "{doubt}; if that means success, put it in `expect`"
            ));
        }
        let may_be_unseen = (facts.acted).is_some_and(|it| may_show_no_change(facts.step, it));
        let lack = lack_of_change(operation, &look.effects);
        lack.filter(|_| {
            self.change && !(checks.expects_text() || may_be_unseen && !look.effects.changed)
        })
    }

    fn check_states(&mut self, seen: &Node) {
        let in_fields = Behavior::of(&self.facts.step.operation).enters_text;
        self.expected
            .retain(|(expected, _)| !expected.is_state_in(seen, in_fields));
        if let Some(target) = self.facts.target_in(seen) {
            let is_checked = target.is(States::CHECKED);
            self.checked.take_if(|wanted| *wanted == is_checked);
        }
    }
}

impl<'a> Facts<'a> {
    /// The elements that the step's reply tells of as new or changed.
    fn replied(&self) -> impl Iterator<Item = &'a Node> + use<'a> {
        let changes = self.acted.into_iter().flat_map(|acted| &acted.changes);
        (changes.filter(|it| matches!(it.kind, ChangeKind::Added | ChangeKind::Changed)))
            .map(|change| &change.element)
    }

    fn target_in<'t>(&self, tree: &'t Node) -> Option<&'t Node> {
        let reference = self.acted?.target.as_ref()?.reference?;
        tree.walk().find(|node| node.reference == Some(reference))
    }

    /// What the reply told, and what has changed since, without what changes by itself.
    fn changes(&self, after: &Node) -> Vec<Change> {
        let mut changes = diff(self.before, after);
        if let Some(acted) = self.acted {
            changes.retain(|change| !acted.meanwhile.iter().any(|it| is_more_of(it, change)));
            changes.extend(acted.changes.iter().cloned());
        }
        changes
    }

    fn earlier(&self, expected: &Expected) -> Earlier {
        let all = messages(&Node::default(), self.known);
        let found = expected.messages_in(self.known, &all, self.echoes);
        let is_showing =
            |it: &&Message| (self.before.at(&it.path)).is_some_and(|node| !node.is(States::HIDDEN));
        let has_window = !expected.windows_in(self.known, self.echoes).is_empty();
        match (
            found.is_empty() && !has_window,
            found.iter().all(is_showing),
        ) {
            (true, _) => Earlier::Absent,
            (false, true) => Earlier::Showing,
            (false, false) => Earlier::OutOfSight,
        }
    }

    /// Whether this step has brought up what is expected.
    fn has_shown(&self, expected: &Expected, earlier: &mut Earlier, look: &Look<'_>) -> bool {
        let windows = expected.windows_in(look.tree, self.echoes);
        let may_fit = |it: &&Message| *earlier != Earlier::Absent || it.age != Age::Old;
        let found =
            expected.messages_in(look.tree, look.messages.iter().filter(may_fit), self.echoes);
        if windows.is_empty() && found.is_empty() {
            if *earlier == Earlier::Showing {
                *earlier = Earlier::Gone;
            }
            return self.came_and_went(expected, look);
        }
        let is_ours = |window: &&Node| {
            let old = (self.known.walk()).find(|it| it.reference == window.reference);
            old.is_none_or(|old| {
                !expected.titles(old, self.echoes)
                    || self.target_in(old).is_some()
                    || old.is(States::ACTIVE) && old.role == Role::Window
            })
        };
        matches!(earlier, Earlier::Absent | Earlier::Gone)
            || windows.iter().any(is_ours)
            || (found.iter()).any(|message| self.has_come_again(expected, message, look))
    }

    /// Whether a message like one from before the step is this step's own.
    fn has_come_again(&self, expected: &Expected, message: &Message, look: &Look<'_>) -> bool {
        let is_expected = |it: &Message| expected.says(it, self.echoes);
        if objection(&self.step.operation, &look.effects, is_expected).is_some() {
            return false;
        }
        let has_element = |changes: &[Change]| {
            let mut elements = changes.iter().filter_map(|it| it.element.reference);
            elements.any(|it| message.elements.contains(&it))
        };
        let is_own = self.acted.is_some_and(|it| has_element(&it.changes));
        let is_noise = self.acted.is_some_and(|it| has_element(&it.meanwhile))
            || message.age != Age::Again && !is_own && tells_age(&message.text);
        let is_touched = message.age != Age::Old && !is_noise;
        let says_more = look
            .messages
            .iter()
            .any(|it| it.in_page == message.in_page && self.is_news(it) && !is_expected(it));
        let has_emptied = self.step.checks.empties_field && look.effects.emptied;
        // A page that is drawn anew has new elements for its old message too.
        let is_redrawn =
            self.target_in(self.before).is_some() && self.target_in(look.tree).is_none();
        match (is_touched, is_redrawn) {
            (true, false) => true,
            (true, true) => !says_more && (has_emptied || !self.step.checks.empties_field),
            (false, _) => !says_more && has_emptied && look.waited >= self.grace,
        }
    }

    /// Whether a message has words that are neither old, nor entered, nor a row's.
    fn is_news(&self, message: &Message) -> bool {
        message.age == Age::New
            && !message.in_item
            && Pattern::of(&message.text, self.echoes.entered).is_some()
    }

    /// Whether the reply told of the expected message or window, and no other has taken its place.
    fn came_and_went(&self, expected: &Expected, look: &Look<'_>) -> bool {
        let stays = |old: &Node| {
            let mut nodes = look.tree.walk();
            nodes.any(|it| it.reference == old.reference && it.caption() == old.caption())
        };
        let gone = self.replied().filter(|it| !stays(it)).cloned();
        let gone = Node::new(Role::Document, "").with_children(gone);
        let said = messages(&Node::default(), &gone);
        let is_overruled = (look.effects.messages.iter())
            .any(|it| it.is_announced() || it.age == Age::New)
            || look.effects.invalid.is_some();
        !is_overruled
            && (!expected.messages_in(&gone, &said, self.echoes).is_empty()
                || !expected.windows_in(&gone, self.echoes).is_empty())
    }
}

/// Whether an element that a reply tells of is a text like "Saving…", or a button that says so.
fn is_at_work(node: &Node) -> bool {
    match node.role {
        Role::Status | Role::Alert | Role::Paragraph => {
            node.walk().any(|it| tells_progress(it.caption()))
        }
        Role::Text | Role::Button => tells_progress(node.caption()),
        _ => false,
    }
}

/// Whether a change continues one that the step did not cause, as a clock's or a stream's does.
fn is_more_of(noise: &Change, change: &Change) -> bool {
    let is_entry = |it: &Change| matches!(it.kind, ChangeKind::Added | ChangeKind::Removed);
    let (old, new) = (&noise.element, &change.element);
    old.reference == new.reference || is_entry(noise) && is_entry(change) && old.role == new.role
}

/// Whether the step can have worked without a visible change: `set` may find its value already
/// there, and a filled password field looks the same whatever goes into it.
fn may_show_no_change(step: &Step, acted: &Acted) -> bool {
    let Some(target) = &acted.target else {
        return false;
    };
    if Behavior::of(&step.operation).enters_text && target.is(States::FILLED) {
        return true;
    }
    let Operation::Set(set) = &step.operation else {
        return false;
    };
    !target.role.is_text_field() || set.value.as_ref() == Some(&target.value)
}

#[cfg(test)]
mod tests;
