//! The parent and sibling links of a flattened tree, in four bytes each.
//!
//! Matching goes over both trees many times, so on large trees its speed depends on how much fits
//! in the processor's cache.

use std::num::NonZeroU32;

/// An element's index in reading order.
pub(crate) type ElementIndex = usize;

/// An optional [`ElementIndex`] that takes four bytes.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct PackedIndex(Option<NonZeroU32>);

impl PackedIndex {
    pub fn to(at: ElementIndex) -> Self {
        Self(NonZeroU32::new(at as u32 + 1))
    }

    pub fn get(self) -> Option<ElementIndex> {
        self.0.map(|number| number.get() as ElementIndex - 1)
    }

    pub fn or(self, other: Self) -> Self {
        Self(self.0.or(other.0))
    }
}

impl From<Option<ElementIndex>> for PackedIndex {
    fn from(at: Option<ElementIndex>) -> Self {
        at.map(Self::to).unwrap_or_default()
    }
}

struct Place {
    parent: PackedIndex,
    previous: PackedIndex,
    end: u32,
    index: u32,
}

pub(crate) struct Links(Vec<Place>);

impl Links {
    pub fn with_capacity(size: usize) -> Self {
        Self(Vec::with_capacity(size))
    }

    /// Adds the next element in reading order. Its descendants follow, and then [`Self::close`].
    pub fn open(
        &mut self,
        parent: Option<ElementIndex>,
        previous: Option<ElementIndex>,
    ) -> ElementIndex {
        self.0.push(Place {
            parent: parent.into(),
            previous: previous.into(),
            end: 0,
            index: previous.map_or(0, |previous| self.0[previous].index + 1),
        });
        self.0.len() - 1
    }

    pub fn close(&mut self, at: ElementIndex) {
        self.0[at].end = self.0.len() as u32;
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn parent(&self, at: ElementIndex) -> Option<ElementIndex> {
        self.0[at].parent.get()
    }

    pub fn previous(&self, at: ElementIndex) -> Option<ElementIndex> {
        self.0[at].previous.get()
    }

    pub fn next(&self, at: ElementIndex) -> Option<ElementIndex> {
        Some(self.end(at)).filter(|&next| self.parent(at).is_some_and(|p| next < self.end(p)))
    }

    /// One past its last descendant.
    pub fn end(&self, at: ElementIndex) -> ElementIndex {
        self.0[at].end as ElementIndex
    }

    /// Counts the element and its descendants.
    pub fn size(&self, at: ElementIndex) -> usize {
        self.end(at) - at
    }

    /// Returns the element's index among its siblings.
    pub fn rank(&self, at: ElementIndex) -> usize {
        self.0[at].index as usize
    }

    pub fn children(&self, at: ElementIndex) -> impl Iterator<Item = ElementIndex> {
        let inside = move |child: ElementIndex| Some(child).filter(|&child| child < self.end(at));
        std::iter::successors(inside(at + 1), move |&child| inside(self.end(child)))
    }

    pub fn has_one_child(&self, at: ElementIndex) -> bool {
        self.size(at) > 1 && self.end(at + 1) == self.end(at)
    }

    pub fn ancestors(&self, at: ElementIndex) -> impl Iterator<Item = ElementIndex> {
        std::iter::successors(self.parent(at), |&at| self.parent(at))
    }

    pub fn contains(&self, outer: ElementIndex, inner: ElementIndex) -> bool {
        (outer..self.end(outer)).contains(&inner)
    }

    /// The element that these child indices lead to from the root.
    pub fn at(&self, path: &[usize]) -> Option<ElementIndex> {
        path.iter()
            .try_fold(0, |parent, &index| self.children(parent).nth(index))
    }

    /// The child indices that lead to it from the root.
    pub fn path(&self, at: ElementIndex) -> Vec<usize> {
        let lineage = std::iter::once(at).chain(self.ancestors(at));
        let mut path = Vec::from_iter(lineage.map(|at| self.rank(at)));
        path.pop();
        path.reverse();
        path
    }
}
