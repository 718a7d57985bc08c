//! Selectors, subjects, the outline and the diff: examples, and seeded properties over arbitrary trees.

mod diff;
mod folding;
mod outline;
mod selector;
mod subject;
mod trees;
