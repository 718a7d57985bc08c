//! Tells twins apart: elements with the same kind and name under one parent.

use foldhash::HashMap;

use crate::{
    Evidence, Signal,
    evidence::agrees,
    judge::has_own_id,
    links::ElementIndex,
    pairs::{NEW, OLD, Pairs},
    vocabulary::hash,
};

/// Among more twins than this, size and position are not used to tell them apart.
const MAX_TWINS: usize = 12;

/// The elements of both trees, divided into groups. Group 0 is empty.
struct Groups {
    group_of: [Vec<u32>; 2],
    /// Each side's elements, group after group and in reading order within each.
    members: [Vec<ElementIndex>; 2],
    /// Where each group starts among those, and lastly where they end.
    starts: Vec<[u32; 2]>,
}

impl Groups {
    /// Elements without a key are in no group.
    fn new(pairs: &Pairs, key: impl Fn(usize, ElementIndex) -> Option<u64>) -> Self {
        let mut numbers = HashMap::default();
        let mut starts = vec![[0; 2]];
        let group_of = [OLD, NEW].map(|side| {
            let size = pairs.trees[side].len();
            let keyed = Vec::from_iter((0..size).filter_map(|at| Some((at, key(side, at)?))));
            if side == OLD {
                numbers.reserve(keyed.len());
            }
            let mut group_of = vec![0; size];
            for (at, key) in keyed {
                group_of[at] = *numbers.entry(key).or_insert_with(|| {
                    starts.push([0; 2]);
                    starts.len() as u32 - 1
                });
                starts[group_of[at] as usize][side] += 1;
            }
            group_of
        });
        drop(numbers);
        // A counting sort: each count becomes its group's end, and moves back as that is filled.
        starts.push([0; 2]);
        let members = [OLD, NEW].map(|side| {
            let mut total = 0;
            for start in &mut starts {
                total += start[side];
                start[side] = total;
            }
            let mut members = vec![0; total as usize];
            let groups = group_of[side].iter().enumerate().rev();
            for (at, &group) in groups.filter(|&(_, &group)| group != 0) {
                let start = &mut starts[group as usize][side];
                *start -= 1;
                members[*start as usize] = at;
            }
            members
        });
        Self {
            group_of,
            members,
            starts,
        }
    }

    /// The old and the new members of an element's group.
    fn of(&self, side: usize, at: ElementIndex) -> [&[ElementIndex]; 2] {
        let group = self.group_of[side][at] as usize;
        let (start, end) = (self.starts[group], self.starts[group + 1]);
        [OLD, NEW].map(|side| &self.members[side][start[side] as usize..end[side] as usize])
    }

    fn has_several(&self, side: usize, at: ElementIndex) -> bool {
        self.group_of[side][at] != 0 && self.of(side, at).iter().any(|all| all.len() > 1)
    }

    /// Whether the group has as many members as before, and the pair has the same rank in it.
    fn keeps_rank(&self, old: ElementIndex, new: ElementIndex) -> bool {
        let [before, after] = self.of(OLD, old);
        before.len() == after.len()
            && before
                .binary_search(&old)
                .is_ok_and(|rank| after[rank] == new)
    }
}

pub(crate) struct Twins<'a> {
    pairs: &'a Pairs,
    /// Same parent, kind and name.
    alike: Groups,
    /// Those that also have the same contents, label and landmark.
    identical: Groups,
}

impl<'a> Twins<'a> {
    pub fn new(pairs: &'a Pairs) -> Self {
        // A reworded element stays in the group of its old name.
        let as_before = |side: usize, at: ElementIndex| match pairs.mate(side, at) {
            Some(old) if side == NEW && pairs.survives(NEW, at) => &pairs.trees[OLD][old],
            _ => &pairs.trees[side][at],
        };
        let alike = Groups::new(pairs, |side, at| {
            let entry = as_before(side, at);
            (!entry.is_unique).then(|| hash((pairs.paired_ancestor(side, at), entry.key)))
        });
        let identical = Groups::new(pairs, |side, at| {
            alike.has_several(side, at).then(|| {
                let entry = &pairs.trees[side][at];
                let caption =
                    |cue: Option<ElementIndex>| cue.map(|cue| as_before(side, cue).caption);
                let words = if entry.is_named() { 0 } else { entry.words };
                let cues = [entry.label(), entry.landmark()].map(caption);
                hash((alike.group_of[side][at], words, cues))
            })
        });
        Self {
            pairs,
            alike,
            identical,
        }
    }

    /// Whether an old element has twins in either tree.
    pub fn has_any(&self, old: ElementIndex) -> bool {
        self.alike.has_several(OLD, old)
    }

    /// Whether something shows that `new` is this old element and not one of its twins.
    pub fn are_told_apart(
        &self,
        old: ElementIndex,
        new: ElementIndex,
        evidence: &Evidence,
    ) -> bool {
        if !self.has_any(old) {
            return true;
        }
        let entry = &self.pairs.trees[OLD][old];
        let has_id = has_own_id(entry, evidence);
        let is_label_own = self.is_only(old, new, |a, b| {
            let [a, b] = [(OLD, a), (NEW, b)].map(|(side, at)| self.pairs.trees[side][at].label());
            agrees(self.pairs.cues(a, b))
        });
        let has_unique_label = entry
            .label()
            .is_some_and(|at| self.pairs.trees[OLD][at].is_unique);
        if has_id {
            return true;
        } else if self.may_be_a_shifted_twin(old, new, evidence)
            || self.twin_is_beside_its_label(old, new)
        {
            return false;
        } else if is_label_own && has_unique_label || self.has_own_contents(old, new) {
            return true;
        }
        if [evidence.label, evidence.landmark].contains(&Some(Signal::Different)) {
            return false;
        }
        let is_size_own = || {
            self.is_only(old, new, |a, b| {
                self.pairs.sizes(a, b) == Some(Signal::Same)
            })
        };
        let is_resized = evidence.size == Some(Signal::Different);
        let is_alone = !self.identical.has_several(OLD, old);
        self.identical.keeps_rank(old, new)
            && (is_alone || !is_resized || self.alike.keeps_rank(old, new))
            || self.alike.keeps_rank(old, new)
                && !is_resized
                && (agrees(evidence.siblings) || evidence.position == Some(Signal::Same))
            || !entry.is_named() && is_size_own()
            || evidence.position == Some(Signal::Same) && self.no_twin_shifted(old)
    }

    /// Whether the pair has contents that none of the twins has.
    fn has_own_contents(&self, old: ElementIndex, new: ElementIndex) -> bool {
        let [before, after] = &self.pairs.trees;
        before[old].words != 0 && self.is_only(old, new, |a, b| before[a].words == after[b].words)
    }

    /// Whether a twin now sits beside this element's label or landmark on the screen, although
    /// reading order still gives that to this element.
    fn twin_is_beside_its_label(&self, old: ElementIndex, new: ElementIndex) -> bool {
        let entry = &self.pairs.trees[OLD][old];
        let [_, after] = self.alike.of(OLD, old);
        let Some(cue) = entry
            .label()
            .or(entry.landmark())
            .filter(|_| after.len() <= MAX_TWINS)
        else {
            return false;
        };
        let is_beside = |new: ElementIndex| self.pairs.keeps_offset(old, new, cue);
        !is_beside(new)
            && (after.iter()).any(|&twin| is_beside(twin) && !self.has_stayed(NEW, twin))
    }

    /// Whether `new` may be a twin that slid into this element's place when this one was removed.
    /// Such a twin takes over the label and the neighbours, so only size and position can tell.
    fn may_be_a_shifted_twin(
        &self,
        old: ElementIndex,
        new: ElementIndex,
        evidence: &Evidence,
    ) -> bool {
        let tree = &self.pairs.trees[OLD];
        let [before, after] = self.alike.of(OLD, old);
        let may_have_slid = |twin: ElementIndex| {
            tree[old].label().is_some()
                && tree[twin].label().is_none()
                && (tree[twin].landmark(), tree[twin].words)
                    == (tree[old].landmark(), tree[old].words)
                && !before
                    .last()
                    .is_some_and(|&last| self.has_stayed(OLD, last))
        };
        let fits = |&twin: &ElementIndex| {
            self.pairs.is_unpaired(OLD, twin)
                && self.pairs.sizes(twin, new) == Some(Signal::Same)
                && (evidence.size != Some(Signal::Same) || may_have_slid(twin))
        };
        (after.len() + 1..=MAX_TWINS).contains(&before.len()) && before.iter().any(fits)
    }

    fn has_stayed(&self, side: usize, at: ElementIndex) -> bool {
        self.pairs.mate(side, at).is_some_and(|mate| {
            let (old, new) = if side == OLD { (at, mate) } else { (mate, at) };
            self.pairs.positions(old, new) == Some(Signal::Same)
        })
    }

    /// Whether this pair, and no other that either could form with a twin, passes a test.
    fn is_only(
        &self,
        old: ElementIndex,
        new: ElementIndex,
        passes: impl Fn(ElementIndex, ElementIndex) -> bool,
    ) -> bool {
        let [before, after] = self.alike.of(OLD, old);
        before.len().max(after.len()) <= MAX_TWINS
            && passes(old, new)
            && before.iter().all(|&twin| twin == old || !passes(twin, new))
            && after.iter().all(|&twin| twin == new || !passes(old, twin))
    }

    /// Whether the last of the twins stayed where it was, which rules out that one was removed and
    /// the rest moved up.
    fn no_twin_shifted(&self, old: ElementIndex) -> bool {
        let [before, after] = self.identical.of(OLD, old);
        before.len() <= MAX_TWINS
            && after.len() <= before.len()
            && before
                .last()
                .is_some_and(|&last| self.has_stayed(OLD, last))
    }
}
