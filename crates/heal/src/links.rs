//! How the elements of a tree hang together, in four bytes a link.
//!
//! Matching goes over both trees many times, so its speed on a large one is that of the cache.

use std::num::NonZeroU32;

/// An element's place in reading order.
pub(crate) type At = usize;

/// An `Option<At>` in a quarter of the room.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Link(Option<NonZeroU32>);

impl Link {
    pub fn to(at: At) -> Self {
        Self(NonZeroU32::new(at as u32 + 1))
    }

    pub fn get(self) -> Option<At> {
        self.0.map(|number| number.get() as At - 1)
    }

    pub fn or(self, other: Self) -> Self {
        Self(self.0.or(other.0))
    }
}

impl From<Option<At>> for Link {
    fn from(at: Option<At>) -> Self {
        at.map(Self::to).unwrap_or_default()
    }
}

struct Place {
    parent: Link,
    previous: Link,
    end: u32,
    index: u32,
}

pub(crate) struct Links(Vec<Place>);

impl Links {
    pub fn with_capacity(size: usize) -> Self {
        Self(Vec::with_capacity(size))
    }

    /// Adds the next element in reading order. Its descendants follow, and then [`Self::close`].
    pub fn open(&mut self, parent: Option<At>, previous: Option<At>) -> At {
        self.0.push(Place {
            parent: parent.into(),
            previous: previous.into(),
            end: 0,
            index: previous.map_or(0, |previous| self.0[previous].index + 1),
        });
        self.0.len() - 1
    }

    pub fn close(&mut self, at: At) {
        self.0[at].end = self.0.len() as u32;
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn parent(&self, at: At) -> Option<At> {
        self.0[at].parent.get()
    }

    pub fn previous(&self, at: At) -> Option<At> {
        self.0[at].previous.get()
    }

    pub fn next(&self, at: At) -> Option<At> {
        Some(self.end(at)).filter(|&next| self.parent(at).is_some_and(|p| next < self.end(p)))
    }

    /// One past its last descendant.
    pub fn end(&self, at: At) -> At {
        self.0[at].end as At
    }

    /// Itself and its descendants, counted.
    pub fn size(&self, at: At) -> usize {
        self.end(at) - at
    }

    /// Which child of its parent it is.
    pub fn rank(&self, at: At) -> usize {
        self.0[at].index as usize
    }

    pub fn children(&self, at: At) -> impl Iterator<Item = At> {
        let inside = move |child: At| Some(child).filter(|&child| child < self.end(at));
        std::iter::successors(inside(at + 1), move |&child| inside(self.end(child)))
    }

    pub fn has_one_child(&self, at: At) -> bool {
        self.size(at) > 1 && self.end(at + 1) == self.end(at)
    }

    pub fn ancestors(&self, at: At) -> impl Iterator<Item = At> {
        std::iter::successors(self.parent(at), |&at| self.parent(at))
    }

    pub fn contains(&self, outer: At, inner: At) -> bool {
        (outer..self.end(outer)).contains(&inner)
    }

    /// The element that these child indices lead to from the root.
    pub fn at(&self, path: &[usize]) -> Option<At> {
        path.iter()
            .try_fold(0, |parent, &index| self.children(parent).nth(index))
    }

    /// The child indices that lead to it from the root.
    pub fn path(&self, at: At) -> Vec<usize> {
        let lineage = std::iter::once(at).chain(self.ancestors(at));
        let mut path = Vec::from_iter(lineage.map(|at| self.rank(at)));
        path.pop();
        path.reverse();
        path
    }
}
