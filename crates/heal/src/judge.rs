//! Decides which proposed pairs can be trusted, from the root down.
//!
//! These are rules and not a threshold: no amount of agreement in place and size makes up for a
//! name that says otherwise, or for a row that is another row.

use deskhand_tree::Role;
use foldhash::HashMap;

use crate::{
    Caution, Doubt, Evidence, Outcome, Signal, Verdict,
    evidence::agrees,
    index::{Entry, Family, Index},
    links::{At, Link},
    pairs::{NEW, OLD, Pairs},
    scope::Scopes,
    twins::Twins,
};

const SAME: Option<Signal> = Some(Signal::Same);
const SIMILAR: Option<Signal> = Some(Signal::Similar);
const DIFFERENT: Option<Signal> = Some(Signal::Different);

/// How many counterparts are brought into the cache at a time.
const BATCH: usize = 32;

/// The ancestors that give an element its meaning.
#[derive(Clone, Copy, Default)]
struct Surroundings {
    scope: Link,
    item: Link,
    /// The nearest named group, menu or control within the scope.
    owner: Link,
}

struct Judge<'a> {
    pairs: &'a Pairs,
    caution: Caution,
    twins: Twins<'a>,
    around: [Vec<Surroundings>; 2],
    windows: HashMap<At, Signal>,
    outcomes: Vec<Outcome>,
}

pub(crate) fn judge(pairs: &Pairs, caution: Caution) -> Vec<Outcome> {
    let scopes = Scopes::new(pairs);
    let mut judge = Judge {
        pairs,
        caution,
        twins: Twins::new(pairs),
        around: [OLD, NEW].map(|side| surroundings(&pairs.trees[side])),
        windows: HashMap::default(),
        outcomes: Vec::with_capacity(pairs.trees[OLD].len()),
    };
    for old in 0..pairs.trees[OLD].len() {
        if old % BATCH == 0 {
            judge.fetch(old);
        }
        let mate = pairs.mate(OLD, old);
        if let Some(new) = mate.filter(|_| pairs.trees[OLD][old].is_scope) {
            judge.windows.insert(old, scopes.compare(pairs, old, new));
        }
        let outcome = mate.map_or_else(Outcome::gone, |new| judge.outcome(old, new));
        judge.outcomes.push(outcome);
    }
    judge.outcomes
}

fn surroundings(tree: &Index) -> Vec<Surroundings> {
    let mut all = vec![Surroundings::default(); tree.len()];
    for parent in (0..tree.len()).filter(|&at| tree.size(at) > 1) {
        let (entry, mut around) = (&tree[parent], all[parent]);
        if entry.is_scope {
            (around.scope, around.owner) = (Link::to(parent), Link::default());
        } else if entry.family == Family::Item {
            around.item = Link::to(parent);
        } else if entry.is_named() && parent != 0 {
            around.owner = Link::to(parent);
        }
        tree.children(parent).for_each(|child| all[child] = around);
    }
    all
}

impl Judge<'_> {
    /// Reads the counterparts of the next elements. In a list that was sorted anew they lie all over
    /// memory, and loads in a short loop overlap where those of each verdict would not.
    fn fetch(&self, from: At) {
        let [before, after] = &self.pairs.trees;
        let batch = from..before.len().min(from + BATCH);
        for new in batch.filter_map(|old| self.pairs.mate(OLD, old)) {
            let [previous, next] = [new.saturating_sub(1), (new + 1).min(after.len() - 1)];
            let entries = [previous, new, next].map(|at| after[at].caption);
            let details = (after.details[new].id, after.details[new].bounds);
            let links = (after.end(new), self.pairs.mate(NEW, new));
            std::hint::black_box((entries, details, links, self.around[NEW][new]));
        }
    }

    fn outcome(&self, old: At, new: At) -> Outcome {
        let [before, after] = &self.pairs.trees;
        let mut evidence = self.pairs.evidence(old, new);
        evidence.window = self.window(old, new);
        let doubt = self.doubt(old, new, &evidence).err();
        let holds = |signal: Option<Signal>| signal.is_none_or(|signal| signal == Signal::Same);
        let Evidence {
            role,
            name,
            id,
            class,
            parent,
            position,
            ..
        } = evidence;
        let unchanged = [role, name, id, class, parent, position]
            .into_iter()
            .all(holds)
            && before.details[old].name == after.details[new].name
            && (before.rank(old) == after.rank(new) || agrees(evidence.siblings));
        let reworded = self.is_reworded(old, &evidence);
        let doubt = doubt.or((reworded && self.caution == Caution::Strict).then_some(Doubt::Name));
        Outcome {
            new: Link::to(new),
            verdict: match doubt {
                Some(_) => Verdict::Suggested,
                None if unchanged => Verdict::Same,
                None => Verdict::Healed,
            },
            doubt,
            reworded,
            evidence,
        }
    }

    /// Whether any of the words that identify it changed: its own, its label's or its row's.
    fn is_reworded(&self, old: At, evidence: &Evidence) -> bool {
        let entry = &self.pairs.trees[OLD][old];
        let changed = |signal: Option<Signal>| signal.is_some_and(|signal| signal != Signal::Same);
        let lead = entry.lead().filter(|_| !entry.is_scope && !entry.is_rare);
        let lead = lead.and_then(|lead| self.pairs.names(lead, self.pairs.mate(OLD, lead)?));
        let is_record = entry.family == Family::Item || self.twins.has_any(old);
        let home = self
            .pairs
            .home(OLD, old)
            .filter(|_| !entry.is_rare && entry.is_named());
        changed(evidence.name) && !entry.is_scope
            || !entry.is_named() && entry.family.is_control() && changed(evidence.label)
            || self.twins.has_any(old) && entry.lead().is_none() && evidence.landmark == SIMILAR
            || is_record && changed(lead)
            || [self.around[OLD][old].item.get(), home]
                .iter()
                .flatten()
                .any(|&at| self.outcomes[at].reworded)
    }

    fn window(&self, old: At, new: At) -> Option<Signal> {
        let outer = self.around[OLD][old].scope.get().map(|scope| {
            let inside = self.pairs.mate(OLD, scope).is_some_and(|mate| {
                let in_other_window = self.around[NEW][new].scope.get().is_some_and(|around| {
                    around != mate && self.pairs.trees[NEW][around].role.is_window()
                });
                self.pairs.trees[NEW].contains(mate, new) && !in_other_window
            });
            let window = self.outcomes[scope].evidence.window;
            window.filter(|_| inside).unwrap_or(Signal::Different)
        });
        match self.windows.get(&old) {
            Some(&own) if outer != DIFFERENT => Some(own),
            _ => outer,
        }
    }

    fn is_trusted(&self, old: At) -> bool {
        let outcome = &self.outcomes[old];
        // Which of two nested wrappers is which does not matter to what is inside both.
        outcome.verdict.is_found()
            || outcome.doubt == Some(Doubt::Rival)
                && agrees(outcome.evidence.descendants)
                && self.pairs.trees[OLD][old].lead().is_some()
    }

    fn doubt(&self, old: At, new: At, evidence: &Evidence) -> Result<(), Doubt> {
        let entry = &self.pairs.trees[OLD][old];
        require(evidence.window != DIFFERENT, Doubt::Window)?;
        if entry.is_scope || old == 0 {
            let is_known = entry.is_rare
                || entry.lead().is_some()
                || self.twins.are_told_apart(old, new, evidence);
            return require(is_known && !self.pairs.contested[old], Doubt::Rival);
        }
        let is_box = entry.family == Family::Container && agrees(evidence.descendants);
        let is_nameless = evidence.name == Some(Signal::OneSided) && is_box;
        require(
            evidence.name.is_none() || agrees(evidence.name) || is_nameless,
            Doubt::Name,
        )?;
        self.check_surroundings(old, new)?;
        let has_contents = self.check_contents(old, new, evidence)?;
        let is_known = entry.is_rare && evidence.name == SAME
            || has_contents && evidence.name != SIMILAR
            || self.is_sole_rewording(old, new, evidence);
        if !is_known {
            self.check_place(old, new, evidence)?;
        }
        let is_in_slot = evidence.parent != DIFFERENT && agrees(evidence.siblings);
        let is_recast = evidence.role != SAME && !has_contents && evidence.id != SAME;
        require(
            !is_recast || evidence.name == SAME && is_in_slot,
            Doubt::Role,
        )?;
        require(!self.pairs.contested[old], Doubt::Rival)
    }

    /// A control whose new name is as much its own as the old one was may move about in its group.
    fn is_sole_rewording(&self, old: At, new: At, evidence: &Evidence) -> bool {
        let (a, b) = (&self.pairs.trees[OLD][old], &self.pairs.trees[NEW][new]);
        let (before, after) = (
            self.around[OLD][old].owner.get(),
            self.around[NEW][new].owner.get(),
        );
        let stays = match before.and_then(|owner| self.pairs.mate(OLD, owner)) {
            Some(owner) => self.pairs.trees[NEW].contains(owner, new),
            None => after.is_none_or(|owner| self.pairs.is_free(NEW, owner)),
        };
        a.family.is_control()
            && a.is_rare
            && b.is_rare
            && (evidence.role, evidence.name) == (SAME, SIMILAR)
            && stays
    }

    /// "Delete" in another row, or "City" in another group, is another control.
    fn check_surroundings(&self, old: At, new: At) -> Result<(), Doubt> {
        let [old_tree, new_tree] = &self.pairs.trees;
        let (before, after) = (self.around[OLD][old], self.around[NEW][new]);
        let holds = |outer: At| {
            let mate = self.pairs.mate(OLD, outer);
            self.is_trusted(outer) && mate.is_some_and(|mate| new_tree.contains(mate, new))
        };
        // An item that says nothing else is only layout, as around the links of a navigation bar.
        let old_item = before
            .item
            .get()
            .filter(|&at| !old_tree[at].says_only(old_tree[old].caption));
        let new_item = after
            .item
            .get()
            .filter(|&at| !new_tree[at].says_only(new_tree[new].caption));
        require(
            old_item.map_or(
                new_item.is_none() || before.item.get().is_some_and(holds),
                holds,
            ),
            Doubt::Row,
        )?;
        let Some(owner) = before.owner.get().filter(|&owner| !holds(owner)) else {
            return Ok(());
        };
        let is_part =
            old_tree[old].family == Family::Content && old_tree[owner].family.is_control();
        let is_replaced = after
            .owner
            .get()
            .is_some_and(|other| !self.pairs.survives(NEW, other))
            && !self.pairs.survives(OLD, owner);
        require(!is_part && !is_replaced, Doubt::Group)
    }

    /// Whether a row, card or panel is identified by what is in it. Fails if that says otherwise.
    fn check_contents(&self, old: At, new: At, evidence: &Evidence) -> Result<bool, Doubt> {
        let [old_tree, new_tree] = &self.pairs.trees;
        let (a, b) = (&old_tree[old], &new_tree[new]);
        let is_item = a.family == Family::Item;
        if !is_item && (a.family != Family::Container || a.is_rare && evidence.name == SAME) {
            return Ok(false);
        }
        let stays = |side: usize, lead: Option<At>, other: At| {
            let lead = lead.filter(|&lead| self.pairs.survives(side, lead));
            let mate = lead.and_then(|lead| self.pairs.mate(side, lead));
            mate.is_some_and(|mate| self.pairs.trees[1 - side].contains(other, mate))
        };
        let has_lead = stays(OLD, a.lead(), new) || stays(NEW, b.lead(), old);
        if a.words == b.words || evidence.descendants.is_none() {
            return Ok(has_lead && evidence.descendants.is_some());
        }
        // Look-alike cards are records, as rows are. A lone panel may fill with anything.
        // A cell is known by its row and its place there, whatever it holds.
        let is_in_known_row = a.role == Role::Cell
            && a.lead().is_none()
            && old_tree.parent(old) == self.around[OLD][old].item.get()
            && old_tree
                .parent(old)
                .is_some_and(|row| old_tree[row].lead().is_some());
        let is_record = is_item && !is_in_known_row
            || !a.is_named() && !is_item && self.twins.has_any(old) && old_tree.size(old) <= 40;
        if has_lead && agrees(evidence.descendants) {
            return Ok(true);
        }
        let kept = [
            self.pairs.kept(OLD, old, new),
            self.pairs.kept(NEW, new, old),
        ];
        let only_grew_or_shrank = kept.contains(&Some(1.0));
        let is_known = !is_item && (has_own_id(a, evidence) || kept.contains(&None));
        require(
            !is_record
                || is_known
                || only_grew_or_shrank && !(is_item && a.lead().is_some() && !has_lead),
            Doubt::Contents,
        )?;
        Ok(!is_record && a.lead().is_some() && agrees(evidence.descendants))
    }

    /// For what has no name of its own to go by, a changed one, or one that others have too.
    fn check_place(&self, old: At, new: At, evidence: &Evidence) -> Result<(), Doubt> {
        let entry = &self.pairs.trees[OLD][old];
        let has_id = has_own_id(entry, evidence);
        let needs_label = !entry.is_named() && entry.family.is_control();
        require(
            !needs_label || evidence.label != DIFFERENT || has_id,
            Doubt::Label,
        )?;
        let home = self.pairs.home(OLD, old);
        let is_home = evidence.parent != DIFFERENT && home.is_none_or(|home| self.is_trusted(home));
        if !is_home {
            let has_rare_label = entry
                .label()
                .is_some_and(|at| self.pairs.trees[OLD][at].is_rare);
            let is_labelled = needs_label && has_rare_label && evidence.label == SAME;
            let is_alone = entry.is_rare || !entry.is_named() || evidence.landmark != DIFFERENT;
            let is_filled = entry.is_rare && evidence.descendants == SIMILAR;
            // An editor's one text area is itself, whichever of the panels around it is which.
            let is_in_place = needs_label
                && entry.is_sole
                && [evidence.role, evidence.parent, evidence.position] == [SAME; 3];
            let is_known = has_id && is_alone || is_labelled || is_filled || is_in_place;
            return require(is_known, Doubt::Moved);
        }
        if !entry.is_rare {
            // A wrapper without a counterpart may be another card of a list.
            let is_other_card = evidence.parent != SAME && evidence.landmark == DIFFERENT;
            require(!is_other_card || has_id || !entry.is_named(), Doubt::Row)?;
            require(self.twins.are_told_apart(old, new, evidence), Doubt::Rival)?;
        }
        if evidence.name == SAME || has_id || needs_label && agrees(evidence.label) {
            return Ok(());
        }
        let support = [
            evidence.size == SAME,
            evidence.position == SAME,
            agrees(evidence.siblings),
        ];
        let support = support.into_iter().filter(|&holds| holds).count();
        let is_enough = if evidence.name.is_some() || !needs_label {
            support >= 1 || agrees(evidence.descendants)
        } else {
            (support >= 2 || evidence.siblings == SAME && evidence.size != DIFFERENT)
                && evidence.class != DIFFERENT
        };
        require(is_enough, Doubt::Moved)
    }
}

pub(crate) fn has_own_id(entry: &Entry, evidence: &Evidence) -> bool {
    evidence.id == SAME && entry.has_own_id
}

fn require(holds: bool, doubt: Doubt) -> Result<(), Doubt> {
    if holds { Ok(()) } else { Err(doubt) }
}
