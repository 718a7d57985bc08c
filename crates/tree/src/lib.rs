//! Accessibility trees as plain data, and the pure functions on them.
//!
//! A backend builds [`Node`]s, and the service gives each a [`Ref`]. A [`Selector`] finds nodes in
//! a tree, [`outline`] writes one for a model to read, and [`diff`] tells two apart. [`subject`]
//! says what a control acts on. Nothing here does I/O or knows an operating system.

mod app;
mod cell;
pub mod diff;
mod filter;
pub mod format;
mod geometry;
pub mod keys;
mod node;
pub mod outline;
pub mod phrases;
pub mod risk;
mod role;
mod selection;
pub mod selector;
mod snapshot;
mod states;
pub mod subject;
pub mod text;
pub mod uitree;

pub use app::{App, AppKey, Arrange, InstalledApp, Window, WindowId, WindowStyle};
pub use cell::{CellAddress, CellRange, NotACell};
pub use geometry::{Point, Rect};
pub use node::{Handle, MAX_DEPTH, MAX_VALUE_CHARS, Node, NotARef, Range, Ref};
pub use role::{Role, UnknownRole};
pub use selection::Selection;
pub use selector::{Selector, SelectorError};
pub use snapshot::{AppName, Omission, Snapshot};
pub use states::States;
