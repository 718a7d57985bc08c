//! Finds the likeliest counterpart of each element, surest first, in about linear time.
//!
//! Unique names are paired across the whole tree, and containers by their contents. The rest is
//! sought under the nearest paired ancestors. No element is compared with more than a handful of
//! others. A pair is only a proposal: `judge` decides whether it can be trusted.

use std::cmp::Reverse;

use foldhash::HashMap;

use crate::{
    Element, Evidence, Signal,
    evidence::agrees,
    index::{Details, Entry, Family},
    links::ElementIndex,
    names,
    pairs::{NEW, OLD, Pairs},
    vocabulary::hash,
};

/// The fewest points that make a proposal.
const MIN_POINTS: i32 = 18;
/// The lead in points that a pair needs over every rival.
const MARGIN: i32 = 8;
/// Up to this many unpaired elements, each is compared with each.
const SMALL_POOL: usize = 24;
/// How far from its expected place an element is sought in a larger pool.
const SEARCH_RADIUS: usize = 3;

/// Unpaired elements of each side, in reading order.
type Pool = [Vec<ElementIndex>; 2];

/// Computes a key that is equal for elements that are worth comparing.
type Grouping = fn(&Entry, &Details) -> Option<u64>;
const BY_ID: Grouping = |_, details| (details.id != 0).then_some(details.id);

struct Candidate {
    ends: [ElementIndex; 2],
    points: i32,
    evidence: Evidence,
}

#[derive(Clone, Copy, PartialEq)]
enum Pass {
    /// Only pairs that are alike in every way.
    Exact,
    /// Also pairs that lead their rivals clearly.
    Clear,
    /// Also the best guess among close rivals.
    Guess,
}

/// Proposes a counterpart for as many old elements as it can.
pub(crate) fn pair(old: &Element, new: &Element) -> Pairs {
    let mut pairs = Pairs::new(old, new);
    pairs.measure_frame();
    if pairs.trees[OLD][0].kind == pairs.trees[NEW][0].kind
        && pairs.is_unpaired(OLD, 0)
        && pairs.is_unpaired(NEW, 0)
    {
        pairs.join(0, 0);
    }
    pairs.descend(Pass::Exact);
    pairs.join_by_contents();
    pairs.descend(Pass::Clear);
    pairs.join_moved();
    pairs.join_reworded();
    pairs.join_by_contents();
    pairs.descend(Pass::Guess);
    pairs
}

impl Pairs {
    fn unpaired(&self) -> Pool {
        [OLD, NEW].map(|side| {
            let all = 0..self.trees[side].len();
            all.filter(|&at| self.is_unpaired(side, at)).collect()
        })
    }

    /// Pairs containers through the ancestors of their contents' counterparts.
    fn join_by_contents(&mut self) {
        let (old_tree, new_tree) = (&self.trees[OLD], &self.trees[NEW]);
        let mut ends = Vec::new();
        for old in (0..old_tree.len()).filter(|&old| self.is_unpaired(OLD, old)) {
            let (size, end) = (old_tree.size(old), old_tree.end(old));
            let starts = [old + 1, old + size / 2, end - 1].map(|from| {
                let mut near = (from.max(old + 1)..end).take(8);
                near.find_map(|inner| self.mate(OLD, inner))
            });
            let key_text = old_tree[old]
                .key_text()
                .and_then(|key_text| self.mate(OLD, key_text));
            for inner in starts.into_iter().chain([key_text]).flatten() {
                let fits = |&new: &ElementIndex| {
                    self.is_unpaired(NEW, new) && new_tree.size(new) >= size / 8
                };
                let outer = new_tree.ancestors(inner).filter(fits).take(6);
                let outer = outer.take_while(|&new| new_tree.size(new) <= size * 8);
                ends.extend(outer.map(|new| [old, new]));
            }
        }
        let mut candidates = self.score_pairs(ends);
        candidates.retain(|candidate| agrees(candidate.evidence.descendants));
        self.accept_best(candidates, Pass::Clear);
    }

    /// Pairs elements that moved to another parent or changed their kind, where one unpaired
    /// element on each side has the same name or id.
    fn join_moved(&mut self) {
        let keys: [Grouping; 2] = [
            |entry, _| (entry.is_named()).then(|| hash((entry.family, entry.caption))),
            BY_ID,
        ];
        let pool = self.unpaired();
        let mut ends = Vec::new();
        for key in keys {
            self.for_groups(
                &pool,
                |side, at| key(&self.trees[side][at], &self.trees[side].details[at]),
                |old, new| {
                    if let (&[old], &[new]) = (old, new) {
                        ends.push([old, new]);
                    }
                },
            );
        }
        self.accept_best(self.score_pairs(ends), Pass::Clear);
    }

    /// Pairs controls that were both moved and reworded, where no other name comes close to either.
    fn join_reworded(&mut self) {
        let mut keyed = Vec::new();
        for (side, unpaired) in self.unpaired().into_iter().enumerate() {
            for at in unpaired {
                let entry = &self.trees[side][at];
                if entry.family.is_control() && entry.is_named() {
                    let stems = names::stems(self.vocabulary.text(entry.caption));
                    keyed.extend(stems.map(|stem| (hash((entry.kind, stem)), side, at)));
                }
            }
        }
        let mut ends = Vec::new();
        for_runs(keyed, |old, new| {
            if old.len().max(new.len()) <= SMALL_POOL {
                ends.extend(
                    old.iter()
                        .flat_map(|&old| new.iter().map(move |&new| [old, new])),
                );
            }
        });
        ends.sort_unstable();
        ends.dedup();
        ends.retain(|&[old, new]| agrees(self.names(old, new)));
        let mut claims: HashMap<(usize, ElementIndex), usize> = HashMap::default();
        for end in ends
            .iter()
            .flat_map(|ends| ends.iter().copied().enumerate())
        {
            *claims.entry(end).or_default() += 1;
        }
        for ends in ends {
            let is_sole = |(side, at)| claims[&(side, at)] == 1 && self.trees[side][at].is_unique;
            if ends.into_iter().enumerate().all(is_sole) {
                self.join(ends[OLD], ends[NEW]);
            }
        }
    }

    /// Goes down the tree, pairing what is unpaired under each pair.
    fn descend(&mut self, pass: Pass) {
        let mut pool = Pool::default();
        let tree = &self.trees[OLD];
        let parents = Vec::from_iter((0..tree.len()).filter(|&at| tree.size(at) > 1));
        for paired_ancestor in std::iter::once(None).chain(parents.into_iter().map(Some)) {
            // Repeat, because each new pair is evidence for its siblings.
            for _ in 0..4 {
                if !self.fill(&mut pool, paired_ancestor) {
                    break;
                }
                let progress = self.join_alike(&pool)
                    || pass != Pass::Exact && self.accept_best(self.candidates(&pool, pass), pass);
                if !progress {
                    break;
                }
            }
        }
    }

    /// Collects what is unpaired under a pair, or above all pairs. False if a side has nothing.
    fn fill(&self, pool: &mut Pool, paired_ancestor: Option<ElementIndex>) -> bool {
        for side in [OLD, NEW] {
            let tree = &self.trees[side];
            let top = paired_ancestor.map(|old| self.mate(OLD, old).map(|new| [old, new][side]));
            let (mut at, end) = match top {
                None => (0, tree.len()),
                Some(Some(top)) => (top + 1, tree.end(top)),
                Some(None) => return false,
            };
            pool[side].clear();
            while at < end {
                let is_unpaired = self.is_unpaired(side, at);
                pool[side].extend(is_unpaired.then_some(at));
                // The parts of a row or a control are paired only after the row or control is.
                let is_open = is_unpaired && tree[at].family == Family::Container;
                at = if is_open { at + 1 } else { tree.end(at) };
            }
            if pool[side].is_empty() {
                return false;
            }
        }
        true
    }

    /// Pairs, in order, equally long runs of elements that are alike in every way.
    fn join_alike(&mut self, pool: &Pool) -> bool {
        let key = |side: usize, at: ElementIndex| {
            let (tree, entry) = (&self.trees[side], &self.trees[side][at]);
            let is_child = self.has_paired_parent(side, at);
            let cues =
                [entry.label(), entry.landmark()].map(|cue| cue.map(|cue| tree[cue].caption));
            let cues = Some(cues).filter(|_| entry.key_text().is_none());
            is_child.then(|| {
                hash((
                    entry.key,
                    entry.words,
                    tree.details[at].shape,
                    tree.details[at].class,
                    cues,
                ))
            })
        };
        let mut ends = Vec::new();
        self.for_groups(pool, key, |old, new| {
            let pairs = || old.iter().copied().zip(new.iter().copied());
            let id = |side: usize, at: ElementIndex| self.trees[side].details[at].id;
            let reordered = |(a, b): (ElementIndex, ElementIndex)| {
                let is_elsewhere = || new.iter().any(|&other| id(NEW, other) == id(OLD, a));
                self.sizes(a, b).is_some_and(|size| size != Signal::Same)
                    || id(OLD, a) != id(NEW, b) && is_elsewhere()
            };
            let is_lone = old.len() == 1 && self.trees[OLD][old[0]].words != 0;
            if old.len() == new.len()
                && (is_lone || old.len() > SMALL_POOL || !pairs().any(reordered))
            {
                ends.extend(pairs());
            }
        });
        for &(old, new) in &ends {
            self.join(old, new);
        }
        !ends.is_empty()
    }

    /// Visits the old and new members of each group that has both, in reading order.
    fn for_groups(
        &self,
        pool: &Pool,
        key: impl Fn(usize, ElementIndex) -> Option<u64>,
        visit: impl FnMut(&[ElementIndex], &[ElementIndex]),
    ) {
        let mut keyed = Vec::with_capacity(pool[OLD].len() + pool[NEW].len());
        for side in [OLD, NEW] {
            keyed.extend(
                pool[side]
                    .iter()
                    .filter_map(|&at| Some((key(side, at)?, side, at))),
            );
        }
        for_runs(keyed, visit);
    }

    fn candidates(&self, pool: &Pool, pass: Pass) -> Vec<Candidate> {
        let keys: [Grouping; 4] = [
            |entry, _| Some(hash(entry.family)),
            |entry, _| Some(hash(entry.key)),
            |entry, _| (entry.words != 0).then_some(entry.words),
            BY_ID,
        ];
        let is_small = pool.iter().all(|side| side.len() <= SMALL_POOL);
        let mut ends = Vec::new();
        for key in &keys[..if is_small { 1 } else { keys.len() }] {
            self.for_groups(
                pool,
                |side, at| key(&self.trees[side][at], &self.trees[side].details[at]),
                |old, new| {
                    let few = old.len().max(new.len()) <= SMALL_POOL;
                    for (rank, &at) in old.iter().enumerate() {
                        let near = if few {
                            new
                        } else {
                            let expected = self.expected(at);
                            let middle =
                                expected.map_or(rank, |at| new.partition_point(|&n| n < at));
                            let middle = middle.min(new.len());
                            &new[middle.saturating_sub(SEARCH_RADIUS)
                                ..new.len().min(middle + SEARCH_RADIUS)]
                        };
                        ends.extend(near.iter().map(|&new| [at, new]));
                    }
                },
            );
        }
        // Leaves with different names are paired only by the last pass, so do not score them yet.
        if !is_small && pass != Pass::Guess {
            ends.retain(|&[old, new]| {
                self.trees[OLD].size(old) > 1 || self.names(old, new) != Some(Signal::Different)
            });
        }
        self.score_pairs(ends)
    }

    /// Estimates an old element's index in the new tree, from the last paired element before it.
    fn expected(&self, old: ElementIndex) -> Option<ElementIndex> {
        let mut before = (0..old).rev().take(32);
        before.find_map(|at| Some(self.mate(OLD, at)? + old - at))
    }

    /// Scores possible pairs, and keeps those with enough points.
    fn score_pairs(&self, mut ends: Vec<[ElementIndex; 2]>) -> Vec<Candidate> {
        ends.sort_unstable();
        ends.dedup();
        let candidates = ends.into_iter().filter_map(|ends @ [old, new]| {
            let (a, b) = (&self.trees[OLD][old], &self.trees[NEW][new]);
            if a.family != b.family {
                return None;
            }
            let evidence = self.evidence(old, new);
            let is_known = evidence.id == Some(Signal::Same)
                || agrees(evidence.name)
                || agrees(evidence.descendants);
            let keeps_rank = self.trees[OLD].rank(old) == self.trees[NEW].rank(new);
            let points = evidence.points() + if keeps_rank { 2 } else { 0 };
            (points >= MIN_POINTS && (is_known || a.kind == b.kind)).then_some(Candidate {
                ends,
                points,
                evidence,
            })
        });
        candidates.collect()
    }

    /// Pairs candidates from the best down, and returns whether it paired any. A rival that is
    /// already part of a better pair does not count.
    fn accept_best(&mut self, mut candidates: Vec<Candidate>, pass: Pass) -> bool {
        candidates.sort_by_key(|candidate| Reverse(candidate.points));
        let mut by_end: HashMap<(usize, ElementIndex), Vec<&Candidate>> = HashMap::default();
        for candidate in &candidates {
            for side in [OLD, NEW] {
                let list = by_end.entry((side, candidate.ends[side])).or_default();
                list.push(candidate);
            }
        }
        let mut progress = false;
        for candidate in &candidates {
            let is_open =
                |c: &Candidate| [OLD, NEW].iter().all(|&s| self.is_unpaired(s, c.ends[s]));
            if !is_open(candidate) {
                continue;
            }
            let is_renamed = |c: &Candidate| {
                c.evidence.name == Some(Signal::Similar) && c.evidence.id != Some(Signal::Same)
            };
            let contested = [OLD, NEW]
                .iter()
                .flat_map(|&side| &by_end[&(side, candidate.ends[side])])
                .filter(|rival| rival.ends != candidate.ends && is_open(rival))
                .any(|rival| {
                    // If "Save draft" and "Save copy" both fit "Save", position does not decide.
                    rival.points + MARGIN > candidate.points
                        || is_renamed(candidate)
                            && is_renamed(rival)
                            && rival.ends[OLD] == candidate.ends[OLD]
                            && rival.evidence.parent == candidate.evidence.parent
                            && self.trees[NEW][rival.ends[NEW]].is_unique
                            && rival.evidence.role == Some(Signal::Same)
                });
            let is_guess = contested || candidate.evidence.name == Some(Signal::Different);
            if !is_guess
                || pass == Pass::Guess
                || !contested && agrees(candidate.evidence.descendants)
            {
                self.join(candidate.ends[OLD], candidate.ends[NEW]);
                self.contested[candidate.ends[OLD]] = contested;
                progress = true;
            }
        }
        progress
    }
}

/// Visits the old and new elements of each key that has both. An entry is key, side and element.
fn for_runs(
    mut keyed: Vec<(u64, usize, ElementIndex)>,
    mut visit: impl FnMut(&[ElementIndex], &[ElementIndex]),
) {
    keyed.sort_unstable();
    let mut members = Vec::new();
    for group in keyed.chunk_by(|a, b| a.0 == b.0) {
        members.clear();
        members.extend(group.iter().map(|member| member.2));
        let (old, new) = members.split_at(group.partition_point(|member| member.1 == OLD));
        if !old.is_empty() && !new.is_empty() {
            visit(old, new);
        }
    }
}
