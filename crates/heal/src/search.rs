//! Finds the likeliest counterpart of each element, surest first, in about linear time.
//!
//! Rare names pair across the whole tree. Containers follow their contents, and what is left is
//! sought under the nearest ancestors that are paired. No element is compared with more than a
//! handful of others. A pair is only a proposal: `judge` decides whether it can be trusted.

use std::cmp::Reverse;

use foldhash::HashMap;

use crate::{
    Element, Evidence, Signal,
    evidence::agrees,
    index::{Details, Entry, Family},
    links::At,
    names,
    pairs::{NEW, OLD, Pairs},
    vocabulary::hash,
};

/// The fewest points that make a proposal.
const ENOUGH: i32 = 18;
/// The lead in points that a pair needs over every rival.
const MARGIN: i32 = 8;
/// Up to this many unpaired elements, each is compared with each.
const SMALL_POOL: usize = 24;
/// How far from its expected place an element is sought in a larger pool.
const REACH: usize = 3;

/// Unpaired elements of each side, in reading order.
type Pool = [Vec<At>; 2];

/// Gives the elements that are worth comparing the same number.
type Grouping = fn(&Entry, &Details) -> Option<u64>;
const BY_ID: Grouping = |_, details| (details.id != 0).then_some(details.id);

struct Candidate {
    ends: [At; 2],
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

pub(crate) fn pair(old: &Element, new: &Element) -> Pairs {
    let mut pairs = Pairs::new(old, new);
    pairs.measure_frame();
    if pairs.trees[OLD][0].kind == pairs.trees[NEW][0].kind
        && pairs.is_free(OLD, 0)
        && pairs.is_free(NEW, 0)
    {
        pairs.join(0, 0);
    }
    pairs.descend(Pass::Exact);
    pairs.join_by_contents();
    pairs.descend(Pass::Clear);
    pairs.join_strays();
    pairs.join_reworded();
    pairs.join_by_contents();
    pairs.descend(Pass::Guess);
    pairs
}

impl Pairs {
    fn free(&self) -> Pool {
        [OLD, NEW].map(|side| {
            let all = 0..self.trees[side].len();
            all.filter(|&at| self.is_free(side, at)).collect()
        })
    }

    /// Pairs containers through the ancestors of their contents' counterparts.
    fn join_by_contents(&mut self) {
        let (old_tree, new_tree) = (&self.trees[OLD], &self.trees[NEW]);
        let mut ends = Vec::new();
        for old in (0..old_tree.len()).filter(|&old| self.is_free(OLD, old)) {
            let (size, end) = (old_tree.size(old), old_tree.end(old));
            let starts = [old + 1, old + size / 2, end - 1].map(|from| {
                let mut near = (from.max(old + 1)..end).take(8);
                near.find_map(|inner| self.mate(OLD, inner))
            });
            let lead = old_tree[old].lead().and_then(|lead| self.mate(OLD, lead));
            for inner in starts.into_iter().chain([lead]).flatten() {
                let fits = |&new: &At| self.is_free(NEW, new) && new_tree.size(new) >= size / 8;
                let outer = new_tree.ancestors(inner).filter(fits).take(6);
                let outer = outer.take_while(|&new| new_tree.size(new) <= size * 8);
                ends.extend(outer.map(|new| [old, new]));
            }
        }
        let mut candidates = self.weigh(ends);
        candidates.retain(|candidate| agrees(candidate.evidence.descendants));
        self.settle(candidates, Pass::Clear);
    }

    /// Pairs what moved to another parent, or changed its kind, by a name or an id that is left over.
    fn join_strays(&mut self) {
        let keys: [Grouping; 2] = [
            |entry, _| (entry.is_named()).then(|| hash((entry.family, entry.caption))),
            BY_ID,
        ];
        let pool = self.free();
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
        self.settle(self.weigh(ends), Pass::Clear);
    }

    /// Pairs controls that were both moved and reworded, where no other name comes close to either.
    fn join_reworded(&mut self) {
        let mut keyed = Vec::new();
        for (side, free) in self.free().into_iter().enumerate() {
            for at in free {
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
        let mut claims: HashMap<(usize, At), usize> = HashMap::default();
        for end in ends
            .iter()
            .flat_map(|ends| ends.iter().copied().enumerate())
        {
            *claims.entry(end).or_default() += 1;
        }
        for ends in ends {
            let is_sole = |(side, at)| claims[&(side, at)] == 1 && self.trees[side][at].is_rare;
            if ends.into_iter().enumerate().all(is_sole) {
                self.join(ends[OLD], ends[NEW]);
            }
        }
    }

    /// Goes down the tree, pairing what is unpaired under each pair.
    fn descend(&mut self, pass: Pass) {
        let mut pool = Pool::default();
        let tree = &self.trees[OLD];
        let homes = Vec::from_iter((0..tree.len()).filter(|&at| tree.size(at) > 1));
        for home in std::iter::once(None).chain(homes.into_iter().map(Some)) {
            // Each pair that is made gives its siblings a neighbour to go by.
            for _ in 0..4 {
                if !self.fill(&mut pool, home) {
                    break;
                }
                let progress = self.join_alike(&pool)
                    || pass != Pass::Exact && self.settle(self.candidates(&pool, pass), pass);
                if !progress {
                    break;
                }
            }
        }
    }

    /// Collects what is unpaired under a pair, or above all pairs. False if a side has nothing.
    fn fill(&self, pool: &mut Pool, home: Option<At>) -> bool {
        for side in [OLD, NEW] {
            let tree = &self.trees[side];
            let top = home.map(|old| self.mate(OLD, old).map(|new| [old, new][side]));
            let (mut at, end) = match top {
                None => (0, tree.len()),
                Some(Some(top)) => (top + 1, tree.end(top)),
                Some(None) => return false,
            };
            pool[side].clear();
            while at < end {
                let is_free = self.is_free(side, at);
                pool[side].extend(is_free.then_some(at));
                // The parts of a row or a control wait until it is paired itself.
                let is_open = is_free && tree[at].family == Family::Container;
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
        let key = |side: usize, at: At| {
            let (tree, entry) = (&self.trees[side], &self.trees[side][at]);
            let is_child = self.has_paired_parent(side, at);
            let cues =
                [entry.label(), entry.landmark()].map(|cue| cue.map(|cue| tree[cue].caption));
            let cues = Some(cues).filter(|_| entry.lead().is_none());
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
            let id = |side: usize, at: At| self.trees[side].details[at].id;
            let reordered = |(a, b): (At, At)| {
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
        key: impl Fn(usize, At) -> Option<u64>,
        visit: impl FnMut(&[At], &[At]),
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
                            &new[middle.saturating_sub(REACH)..new.len().min(middle + REACH)]
                        };
                        ends.extend(near.iter().map(|&new| [at, new]));
                    }
                },
            );
        }
        // Only a guess pairs leaves whose names differ, and in a large pool they are most of the work.
        if !is_small && pass != Pass::Guess {
            ends.retain(|&[old, new]| {
                self.trees[OLD].size(old) > 1 || self.names(old, new) != Some(Signal::Different)
            });
        }
        self.weigh(ends)
    }

    /// Where an old element would be, going by the last paired one before it.
    fn expected(&self, old: At) -> Option<At> {
        let mut before = (0..old).rev().take(32);
        before.find_map(|at| Some(self.mate(OLD, at)? + old - at))
    }

    fn weigh(&self, mut ends: Vec<[At; 2]>) -> Vec<Candidate> {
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
            (points >= ENOUGH && (is_known || a.kind == b.kind)).then_some(Candidate {
                ends,
                points,
                evidence,
            })
        });
        candidates.collect()
    }

    /// Takes candidates from the best down. A rival that belongs to a better pair does not count.
    fn settle(&mut self, mut candidates: Vec<Candidate>, pass: Pass) -> bool {
        candidates.sort_by_key(|candidate| Reverse(candidate.points));
        let mut by_end: HashMap<(usize, At), Vec<&Candidate>> = HashMap::default();
        for candidate in &candidates {
            for side in [OLD, NEW] {
                let list = by_end.entry((side, candidate.ends[side])).or_default();
                list.push(candidate);
            }
        }
        let mut progress = false;
        for candidate in &candidates {
            let is_open = |c: &Candidate| [OLD, NEW].iter().all(|&s| self.is_free(s, c.ends[s]));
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
                    // Of "Save draft" and "Save copy", its place does not say which was "Save".
                    rival.points + MARGIN > candidate.points
                        || is_renamed(candidate)
                            && is_renamed(rival)
                            && rival.ends[OLD] == candidate.ends[OLD]
                            && rival.evidence.parent == candidate.evidence.parent
                            && self.trees[NEW][rival.ends[NEW]].is_rare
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
fn for_runs(mut keyed: Vec<(u64, usize, At)>, mut visit: impl FnMut(&[At], &[At])) {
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
