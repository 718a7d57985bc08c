//! Decides which proposed pairs can be trusted, from the root down.
//!
//! It applies rules and not a threshold: a pair with a different name, or in a different row, is
//! doubted however well its position and size agree.

use deskhand_tree::Role;
use foldhash::HashMap;

use crate::{
    Caution, Decision, Doubt, Evidence, Signal, Verdict,
    evidence::agrees,
    index::{Entry, Family, Index},
    links::{ElementIndex, PackedIndex},
    pairs::{NEW, OLD, Pairs},
    scope::Scopes,
    twins::Twins,
};

const SAME: Option<Signal> = Some(Signal::Same);
const SIMILAR: Option<Signal> = Some(Signal::Similar);
const DIFFERENT: Option<Signal> = Some(Signal::Different);

/// How many counterparts are brought into the cache at a time.
const BATCH: usize = 32;

/// The ancestors that say what an element belongs to.
#[derive(Clone, Copy, Default)]
struct Surroundings {
    /// The nearest window or page.
    scope: PackedIndex,
    /// The nearest row, cell or list item.
    item: PackedIndex,
    /// The nearest named group, menu or control within the scope.
    owner: PackedIndex,
}

struct Judge<'a> {
    pairs: &'a Pairs,
    caution: Caution,
    twins: Twins<'a>,
    around: [Vec<Surroundings>; 2],
    windows: HashMap<ElementIndex, Signal>,
    decisions: Vec<Decision>,
}

/// Returns a decision for each old element, in reading order.
pub(crate) fn judge(pairs: &Pairs, caution: Caution) -> Vec<Decision> {
    let scopes = Scopes::new(pairs);
    let mut judge = Judge {
        pairs,
        caution,
        twins: Twins::new(pairs),
        around: [OLD, NEW].map(|side| surroundings(&pairs.trees[side])),
        windows: HashMap::default(),
        decisions: Vec::with_capacity(pairs.trees[OLD].len()),
    };
    for old in 0..pairs.trees[OLD].len() {
        if old % BATCH == 0 {
            judge.prefetch(old);
        }
        let mate = pairs.mate(OLD, old);
        if let Some(new) = mate.filter(|_| pairs.trees[OLD][old].is_scope) {
            judge.windows.insert(old, scopes.compare(pairs, old, new));
        }
        let decision = mate.map_or_else(Decision::gone, |new| judge.decision(old, new));
        judge.decisions.push(decision);
    }
    judge.decisions
}

fn surroundings(tree: &Index) -> Vec<Surroundings> {
    let mut all = vec![Surroundings::default(); tree.len()];
    for parent in (0..tree.len()).filter(|&at| tree.size(at) > 1) {
        let (entry, mut around) = (&tree[parent], all[parent]);
        if entry.is_scope {
            (around.scope, around.owner) = (PackedIndex::to(parent), PackedIndex::default());
        } else if entry.family == Family::Item {
            around.item = PackedIndex::to(parent);
        } else if entry.is_named() && parent != 0 {
            around.owner = PackedIndex::to(parent);
        }
        tree.children(parent).for_each(|child| all[child] = around);
    }
    all
}

impl Judge<'_> {
    /// Loads the counterparts of the next elements into the processor's cache. After a list was
    /// sorted they lie all over memory, and one tight loop lets those loads overlap.
    fn prefetch(&self, from: ElementIndex) {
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

    /// Gives a proposed pair its verdict.
    fn decision(&self, old: ElementIndex, new: ElementIndex) -> Decision {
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
        Decision {
            new: PackedIndex::to(new),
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
    fn is_reworded(&self, old: ElementIndex, evidence: &Evidence) -> bool {
        let entry = &self.pairs.trees[OLD][old];
        let changed = |signal: Option<Signal>| signal.is_some_and(|signal| signal != Signal::Same);
        let key_text = entry
            .key_text()
            .filter(|_| !entry.is_scope && !entry.is_unique);
        let key_text = key_text
            .and_then(|key_text| self.pairs.names(key_text, self.pairs.mate(OLD, key_text)?));
        let is_record = entry.family == Family::Item || self.twins.has_any(old);
        let paired_ancestor = self
            .pairs
            .paired_ancestor(OLD, old)
            .filter(|_| !entry.is_unique && entry.is_named());
        changed(evidence.name) && !entry.is_scope
            || !entry.is_named() && entry.family.is_control() && changed(evidence.label)
            || self.twins.has_any(old) && entry.key_text().is_none() && evidence.landmark == SIMILAR
            || is_record && changed(key_text)
            || [self.around[OLD][old].item.get(), paired_ancestor]
                .iter()
                .flatten()
                .any(|&at| self.decisions[at].reworded)
    }

    /// Compares the windows or pages around a pair.
    fn window(&self, old: ElementIndex, new: ElementIndex) -> Option<Signal> {
        let outer = self.around[OLD][old].scope.get().map(|scope| {
            let inside = self.pairs.mate(OLD, scope).is_some_and(|mate| {
                let in_other_window = self.around[NEW][new].scope.get().is_some_and(|around| {
                    around != mate && self.pairs.trees[NEW][around].role.is_window()
                });
                self.pairs.trees[NEW].contains(mate, new) && !in_other_window
            });
            let window = self.decisions[scope].evidence.window;
            window.filter(|_| inside).unwrap_or(Signal::Different)
        });
        match self.windows.get(&old) {
            Some(&own) if outer != DIFFERENT => Some(own),
            _ => outer,
        }
    }

    /// Whether an old element, already judged, can vouch for its descendants.
    fn is_trusted(&self, old: ElementIndex) -> bool {
        let decision = &self.decisions[old];
        // Two nested wrappers may have been confused, but both hold the same contents.
        decision.verdict.is_found()
            || decision.doubt == Some(Doubt::Rival)
                && agrees(decision.evidence.descendants)
                && self.pairs.trees[OLD][old].key_text().is_some()
    }

    /// Applies the rules to a pair, and fails with the first doubt.
    fn doubt(
        &self,
        old: ElementIndex,
        new: ElementIndex,
        evidence: &Evidence,
    ) -> Result<(), Doubt> {
        let entry = &self.pairs.trees[OLD][old];
        require(evidence.window != DIFFERENT, Doubt::Window)?;
        if entry.is_scope || old == 0 {
            let is_known = entry.is_unique
                || entry.key_text().is_some()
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
        let is_known = entry.is_unique && evidence.name == SAME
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

    /// Whether this is a control whose old and new names are similar and both unique. Such a
    /// control may move within its group.
    fn is_sole_rewording(&self, old: ElementIndex, new: ElementIndex, evidence: &Evidence) -> bool {
        let (a, b) = (&self.pairs.trees[OLD][old], &self.pairs.trees[NEW][new]);
        let (before, after) = (
            self.around[OLD][old].owner.get(),
            self.around[NEW][new].owner.get(),
        );
        let stays = match before.and_then(|owner| self.pairs.mate(OLD, owner)) {
            Some(owner) => self.pairs.trees[NEW].contains(owner, new),
            None => after.is_none_or(|owner| self.pairs.is_unpaired(NEW, owner)),
        };
        a.family.is_control()
            && a.is_unique
            && b.is_unique
            && (evidence.role, evidence.name) == (SAME, SIMILAR)
            && stays
    }

    /// Checks that the pair is in the same row and group: "Delete" in another row, or "City" in
    /// another group, is another control.
    fn check_surroundings(&self, old: ElementIndex, new: ElementIndex) -> Result<(), Doubt> {
        let [old_tree, new_tree] = &self.pairs.trees;
        let (before, after) = (self.around[OLD][old], self.around[NEW][new]);
        let holds = |outer: ElementIndex| {
            let mate = self.pairs.mate(OLD, outer);
            self.is_trusted(outer) && mate.is_some_and(|mate| new_tree.contains(mate, new))
        };
        // An item with no other text is only layout, as around the links of a navigation bar.
        let old_item = before
            .item
            .get()
            .filter(|&at| !old_tree[at].has_only_text(old_tree[old].caption));
        let new_item = after
            .item
            .get()
            .filter(|&at| !new_tree[at].has_only_text(new_tree[new].caption));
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

    /// Returns whether a row, card or panel is identified by its contents. Fails if those show it
    /// to be another one.
    fn check_contents(
        &self,
        old: ElementIndex,
        new: ElementIndex,
        evidence: &Evidence,
    ) -> Result<bool, Doubt> {
        let [old_tree, new_tree] = &self.pairs.trees;
        let (a, b) = (&old_tree[old], &new_tree[new]);
        let is_item = a.family == Family::Item;
        if !is_item && (a.family != Family::Container || a.is_unique && evidence.name == SAME) {
            return Ok(false);
        }
        let stays = |side: usize, key_text: Option<ElementIndex>, other: ElementIndex| {
            let key_text = key_text.filter(|&key_text| self.pairs.survives(side, key_text));
            let mate = key_text.and_then(|key_text| self.pairs.mate(side, key_text));
            mate.is_some_and(|mate| self.pairs.trees[1 - side].contains(other, mate))
        };
        let has_key_text = stays(OLD, a.key_text(), new) || stays(NEW, b.key_text(), old);
        if a.words == b.words || evidence.descendants.is_none() {
            return Ok(has_key_text && evidence.descendants.is_some());
        }
        // A card among look-alikes is a record, like a row, and must keep its contents. A single
        // panel need not. Nor need a cell whose row is identified by another cell.
        let is_in_known_row = a.role == Role::Cell
            && a.key_text().is_none()
            && old_tree.parent(old) == self.around[OLD][old].item.get()
            && old_tree
                .parent(old)
                .is_some_and(|row| old_tree[row].key_text().is_some());
        let is_record = is_item && !is_in_known_row
            || !a.is_named() && !is_item && self.twins.has_any(old) && old_tree.size(old) <= 40;
        if has_key_text && agrees(evidence.descendants) {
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
                || only_grew_or_shrank && !(is_item && a.key_text().is_some() && !has_key_text),
            Doubt::Contents,
        )?;
        Ok(!is_record && a.key_text().is_some() && agrees(evidence.descendants))
    }

    /// Checks the position, label and neighbours of an element whose name does not identify it,
    /// because that is missing, changed or shared.
    fn check_place(
        &self,
        old: ElementIndex,
        new: ElementIndex,
        evidence: &Evidence,
    ) -> Result<(), Doubt> {
        let entry = &self.pairs.trees[OLD][old];
        let has_id = has_own_id(entry, evidence);
        let needs_label = !entry.is_named() && entry.family.is_control();
        require(
            !needs_label || evidence.label != DIFFERENT || has_id,
            Doubt::Label,
        )?;
        let paired_ancestor = self.pairs.paired_ancestor(OLD, old);
        let is_under_same_ancestor = evidence.parent != DIFFERENT
            && paired_ancestor.is_none_or(|paired_ancestor| self.is_trusted(paired_ancestor));
        if !is_under_same_ancestor {
            let has_unique_label = entry
                .label()
                .is_some_and(|at| self.pairs.trees[OLD][at].is_unique);
            let is_labelled = needs_label && has_unique_label && evidence.label == SAME;
            let is_alone = entry.is_unique || !entry.is_named() || evidence.landmark != DIFFERENT;
            let is_filled = entry.is_unique && evidence.descendants == SIMILAR;
            // The only text area of an editor is found even if the panels around it are in doubt.
            let is_in_place = needs_label
                && entry.is_sole
                && [evidence.role, evidence.parent, evidence.position] == [SAME; 3];
            let is_known = has_id && is_alone || is_labelled || is_filled || is_in_place;
            return require(is_known, Doubt::Moved);
        }
        if !entry.is_unique {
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
