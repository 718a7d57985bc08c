//! The pairs found so far between two trees, and the evidence for any further pair.

use deskhand_tree::Rect;

use crate::{
    Element, Evidence, Signal,
    evidence::agrees,
    index::{Family, Index},
    links::{ElementIndex, PackedIndex},
    vocabulary::Vocabulary,
};

pub(crate) const OLD: usize = 0;
pub(crate) const NEW: usize = 1;

/// How many descendants stand for all of them when two subtrees are compared.
const SAMPLE: usize = 24;
/// A move of up to this many pixels counts as no move.
const MOVE_TOLERANCE: f32 = 5.0;

pub(crate) struct Pairs {
    pub trees: [Index; 2],
    pub vocabulary: Vocabulary,
    /// For each side, each element's counterpart on the other.
    mates: [Vec<PackedIndex>; 2],
    /// For each side, whether that counterpart goes by the same name, or nearly.
    survivors: [Vec<bool>; 2],
    /// By old element: another candidate fitted about as well.
    pub contested: Vec<bool>,
    /// How the window as a whole was moved and scaled, along x and y.
    pub frame: [Axis; 2],
}

#[derive(Clone, Copy)]
pub(crate) struct Axis {
    scale: f32,
    shift: f32,
}

#[derive(Clone, Copy, PartialEq)]
enum Neighbour {
    Paired(ElementIndex),
    Edge,
    Unknown,
}

impl Pairs {
    /// Indexes both trees, and pairs the elements whose names are unique.
    pub fn new(old: &Element, new: &Element) -> Self {
        let (trees, vocabulary, keys) = Index::both(old, new);
        let mut pairs = Self {
            mates: [OLD, NEW].map(|side| vec![PackedIndex::default(); trees[side].len()]),
            survivors: [OLD, NEW].map(|side| vec![false; trees[side].len()]),
            contested: vec![false; trees[OLD].len()],
            frame: [Axis {
                scale: 1.0,
                shift: 0.0,
            }; 2],
            trees,
            vocabulary,
        };
        for (old, new) in keys.unique_pairs() {
            pairs.link(old, new, true);
        }
        pairs
    }

    /// Pairs an old element with a new one.
    pub fn join(&mut self, old: ElementIndex, new: ElementIndex) {
        self.link(old, new, agrees(self.names(old, new)));
    }

    fn link(&mut self, old: ElementIndex, new: ElementIndex, survives: bool) {
        for (side, at, mate) in [(OLD, old, new), (NEW, new, old)] {
            self.mates[side][at] = PackedIndex::to(mate);
            self.survivors[side][at] = survives;
        }
    }

    /// Returns an element's counterpart in the other tree.
    pub fn mate(&self, side: usize, at: ElementIndex) -> Option<ElementIndex> {
        self.mates[side][at].get()
    }

    /// Whether an element has no counterpart yet.
    pub fn is_unpaired(&self, side: usize, at: ElementIndex) -> bool {
        self.mate(side, at).is_none()
    }

    /// Whether an element's parent has a counterpart. True for the root.
    pub fn has_paired_parent(&self, side: usize, at: ElementIndex) -> bool {
        self.trees[side]
            .parent(at)
            .is_none_or(|parent| !self.is_unpaired(side, parent))
    }

    /// Returns the nearest ancestor that has a counterpart, as an index into the old tree.
    pub fn paired_ancestor(&self, side: usize, at: ElementIndex) -> Option<ElementIndex> {
        let mut ancestors = self.trees[side].ancestors(at);
        let paired_ancestor = ancestors.find(|&ancestor| !self.is_unpaired(side, ancestor))?;
        self.in_old(side, paired_ancestor)
    }

    fn in_old(&self, side: usize, at: ElementIndex) -> Option<ElementIndex> {
        self.mate(side, at)
            .map(|mate| if side == OLD { at } else { mate })
    }

    /// Estimates how the whole window was moved and scaled. It uses the median over the pairs so
    /// far, so single moves do not disturb it.
    pub fn measure_frame(&mut self) {
        let step = self.trees[OLD].len().div_ceil(500);
        let rects: Vec<(Rect, Rect)> = (0..self.trees[OLD].len())
            .step_by(step)
            .filter_map(|old| self.bounds(old, self.mate(OLD, old)?))
            .collect();
        for (axis, frame) in self.frame.iter_mut().enumerate() {
            let spans = || rects.iter().map(|&(a, b)| (span(a, axis), span(b, axis)));
            let scales = spans().filter(|(a, b)| a.1 > 0.0 && b.1 > 0.0);
            frame.scale = median(scales.map(|(a, b)| b.1 / a.1)).unwrap_or(1.0);
            frame.shift = median(spans().map(|(a, b)| b.0 - a.0 * frame.scale)).unwrap_or(0.0);
        }
    }

    /// Compares an old and a new element in every property but the window.
    pub fn evidence(&self, old: ElementIndex, new: ElementIndex) -> Evidence {
        let (a, b) = (&self.trees[OLD][old], &self.trees[NEW][new]);
        let same_ancestor = self.paired_ancestor(OLD, old) == self.paired_ancestor(NEW, new);
        let direct = self.has_paired_parent(OLD, old) && self.has_paired_parent(NEW, new);
        let (was, is) = (&self.trees[OLD].details[old], &self.trees[NEW].details[new]);
        Evidence {
            role: Some(match a.kind == b.kind {
                true => Signal::Same,
                false if a.family == b.family => Signal::Similar,
                false => Signal::Different,
            }),
            name: self.names(old, new),
            label: self.cues(a.label(), b.label()),
            landmark: self.cues(a.landmark(), b.landmark()),
            id: Signal::of_text(was.id, is.id),
            class: Signal::of_text(was.class, is.class),
            parent: Some(match same_ancestor {
                true if direct => Signal::Same,
                true => Signal::Similar,
                false => Signal::Different,
            }),
            siblings: Some(self.siblings(old, new, same_ancestor)),
            descendants: self.descendants(old, new),
            size: self.sizes(old, new),
            position: self.positions(old, new),
            window: None,
        }
    }

    pub fn names(&self, old: ElementIndex, new: ElementIndex) -> Option<Signal> {
        let (a, b) = (&self.trees[OLD][old], &self.trees[NEW][new]);
        match (a.is_named(), b.is_named()) {
            (false, false) => None,
            _ if a.caption == b.caption => Some(Signal::Same),
            (true, true) => {
                let is_data = a.family == Family::Item;
                Some(self.vocabulary.compare(a.caption, b.caption, is_data))
            }
            // Toolkits differ in whether a field takes the text beside it for its name.
            _ => {
                let label = |side: usize, at: Option<ElementIndex>| {
                    at.map(|at| self.trees[side][at].caption)
                };
                let borrowed = label(OLD, a.label()) == Some(b.caption)
                    || label(NEW, b.label()) == Some(a.caption);
                Some(match borrowed && a.family.is_control() {
                    true => Signal::Similar,
                    false => Signal::OneSided,
                })
            }
        }
    }

    /// Compares the labels, or the landmarks, of two elements. One that was only added or removed
    /// is `OneSided`, and not `Different`.
    pub fn cues(&self, old: Option<ElementIndex>, new: Option<ElementIndex>) -> Option<Signal> {
        let (Some(old), Some(new)) = (old, new) else {
            return old.or(new).map(|_| Signal::OneSided);
        };
        if self.trees[OLD][old].caption == self.trees[NEW][new].caption {
            Some(Signal::Same)
        } else if self.mate(OLD, old) == Some(new) {
            self.names(old, new)
        } else {
            Some(match self.survives(OLD, old) == self.survives(NEW, new) {
                true => Signal::Different,
                false => Signal::OneSided,
            })
        }
    }

    /// Whether an element has a counterpart that goes by the same name, or nearly.
    pub fn survives(&self, side: usize, at: ElementIndex) -> bool {
        self.survivors[side][at]
    }

    fn siblings(&self, old: ElementIndex, new: ElementIndex, same_ancestor: bool) -> Signal {
        let kept = [false, true].into_iter().filter(|&forward| {
            let neighbour = self.neighbour(OLD, old, forward);
            neighbour == self.neighbour(NEW, new, forward)
                && neighbour != Neighbour::Unknown
                && (same_ancestor || neighbour != Neighbour::Edge)
        });
        [Signal::Different, Signal::Similar, Signal::Same][kept.count()]
    }

    /// Returns the nearest sibling that has a counterpart, looking through unpaired wrappers.
    fn neighbour(&self, side: usize, mut at: ElementIndex, forward: bool) -> Neighbour {
        let tree = &self.trees[side];
        let is_wrapper = |at: ElementIndex| self.is_unpaired(side, at) && tree.has_one_child(at);
        while let Some(wrapper) = tree.parent(at).filter(|&parent| is_wrapper(parent)) {
            at = wrapper;
        }
        for _ in 0..3 {
            let sibling = if forward {
                tree.next(at)
            } else {
                tree.previous(at)
            };
            let Some(sibling) = sibling else {
                return Neighbour::Edge;
            };
            at = sibling;
            let inner = (at..).find(|&inner| !is_wrapper(inner)).unwrap_or(at);
            if let Some(old) = self.in_old(side, inner) {
                return Neighbour::Paired(old);
            }
        }
        Neighbour::Unknown
    }

    fn descendants(&self, old: ElementIndex, new: ElementIndex) -> Option<Signal> {
        let [before, after] = &self.trees;
        let (a, b) = (&before[old], &after[new]);
        if a.family == Family::Field || before.size(old) == 1 && after.size(new) == 1 {
            return None;
        }
        if a.words == b.words {
            return match (
                a.words,
                before.details[old].shape == after.details[new].shape,
            ) {
                (0, _) => None,
                (_, true) => Some(Signal::Same),
                _ => Some(Signal::Similar),
            };
        }
        match (self.kept(OLD, old, new), self.kept(NEW, new, old)) {
            (None, None) => None,
            (Some(old), Some(new)) => Some(match old.max(new) >= 0.6 && old.min(new) >= 0.15 {
                true => Signal::Similar,
                false => Signal::Different,
            }),
            _ => Some(Signal::OneSided),
        }
    }

    /// Returns the share of an element's text that is found again in `other`. Unique text weighs
    /// more.
    pub fn kept(&self, side: usize, at: ElementIndex, other: ElementIndex) -> Option<f32> {
        let (tree, opposite) = (&self.trees[side], &self.trees[1 - side]);
        let inside = at + 1..tree.end(at);
        // An odd step does not sample the same column of every row of two or four cells.
        let step = (inside.len() / SAMPLE) | 1;
        let sample = inside
            .step_by(step)
            .chain(tree[at].key_text().filter(|_| step > 1));
        let (mut kept, mut total) = (0.0, 0.0);
        for inner in sample.filter(|&inner| tree[inner].is_named()) {
            let entry = &tree[inner];
            let length = self.vocabulary.length(entry.caption).min(8) as f32;
            let weight = if entry.is_unique {
                length
            } else {
                length / 4.0
            };
            total += weight;
            let found = match self.mate(side, inner) {
                Some(mate) => opposite.contains(other, mate) && self.survives(side, inner),
                None => (other + 1..opposite.end(other))
                    .take(SAMPLE)
                    .any(|twin| opposite[twin].key == entry.key),
            };
            kept += if found { weight } else { 0.0 };
        }
        (total > 0.0).then(|| kept / total)
    }

    fn bounds(&self, old: ElementIndex, new: ElementIndex) -> Option<(Rect, Rect)> {
        let old = self.trees[OLD].details[old].bounds;
        old.zip(self.trees[NEW].details[new].bounds)
    }

    pub fn sizes(&self, old: ElementIndex, new: ElementIndex) -> Option<Signal> {
        let (old, new) = self.bounds(old, new)?;
        let errors = [0, 1].map(|axis| {
            let (was, is) = (
                span(old, axis).1 * self.frame[axis].scale,
                span(new, axis).1,
            );
            ((was - is).abs() - 1.5).max(0.0) / was.max(is).max(1.0)
        });
        Some(match errors {
            [x, y] if x.max(y) <= 0.03 => Signal::Same,
            [x, y] if x.max(y) <= 0.2 => Signal::Similar,
            _ => Signal::Different,
        })
    }

    pub fn positions(&self, old: ElementIndex, new: ElementIndex) -> Option<Signal> {
        let (a, b) = self.bounds(old, new)?;
        let parents = self.trees[OLD].parent(old).and_then(|parent| {
            let mate = self.mate(OLD, parent)?;
            let bounds = self.bounds(parent, mate);
            bounds.filter(|_| self.trees[NEW].contains(mate, new))
        });
        Some(
            match self.drift(a, b, None).min(self.drift(a, b, parents)) {
                ..=MOVE_TOLERANCE => Signal::Same,
                ..=40.0 => Signal::Similar,
                _ => Signal::Different,
            },
        )
    }

    /// Whether the pair has kept its offset from the old element `from` and its counterpart.
    pub fn keeps_offset(&self, old: ElementIndex, new: ElementIndex, from: ElementIndex) -> bool {
        let origins = self
            .mate(OLD, from)
            .and_then(|mate| self.bounds(from, mate));
        let pair = self.bounds(old, new).filter(|_| origins.is_some());
        pair.is_some_and(|(a, b)| self.drift(a, b, origins) <= MOVE_TOLERANCE)
    }

    /// How far it has moved, relative to a pair of origins or else to the window.
    fn drift(&self, a: Rect, b: Rect, origins: Option<(Rect, Rect)>) -> f32 {
        let along = [0, 1].map(|axis| {
            let Axis { scale, shift } = self.frame[axis];
            let shift = origins.map_or(shift, |(p, q)| span(q, axis).0 - span(p, axis).0 * scale);
            (span(a, axis).0 * scale + shift - span(b, axis).0).abs()
        });
        along[0].max(along[1])
    }
}

/// Start and length along x (0) or y (1).
fn span(rect: Rect, axis: usize) -> (f32, f32) {
    match axis {
        0 => (rect.x as f32, rect.width as f32),
        _ => (rect.y as f32, rect.height as f32),
    }
}

fn median(values: impl Iterator<Item = f32>) -> Option<f32> {
    let mut values: Vec<f32> = values.collect();
    let middle = values.len() / 2;
    (!values.is_empty()).then(|| *values.select_nth_unstable_by(middle, f32::total_cmp).1)
}
