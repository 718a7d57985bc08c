//! Finds the elements of a recorded tree again in a changed one.

mod element;
mod uitree;

pub use element::{Element, name_of};
pub use uitree::to_uitree;
