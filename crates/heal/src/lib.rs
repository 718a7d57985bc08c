//! Finds the elements of a recorded tree again in a changed one.
//!
//! [`heal`] matches two trees of [`Element`]s one to one, and gives a [`Finding`] for each old
//! element: a [`Verdict`] and its [`Evidence`]. [`TreeFile`] reads trees, [`to_uitree`](deskhand_tree::uitree::to_uitree) writes
//! them, and [`calibrate`] measures how well one heals. A tree that is to be stored goes through a
//! [`Redaction`], and is matched later with the help of [`Recognised`]. Nothing here does I/O.
//!
//! ```
//! use deskhand_heal::{Caution, Element, Verdict, heal};
//! use deskhand_tree::Role;
//!
//! let window = |names: [&str; 2]| {
//!     let buttons = names.map(|name| Element::new(Role::Button, name));
//!     Element::new(Role::Window, "Editor").with_children(buttons)
//! };
//! let (old, new) = (window(["Save", "Close"]), window(["Save changes", "Close All"]));
//! let matching = heal(&old, &new, Caution::Balanced);
//! assert_eq!(matching.find(&[0]).unwrap().verdict, Verdict::Healed);
//! assert!(!matching.find(&[1]).unwrap().verdict.is_found());
//! ```
//!
//! Inside, `index` prepares both trees with `links` and `vocabulary`, `search` proposes pairs from
//! the evidence that `pairs` gathers, and `judge` accepts or doubts each, with the help of `scope`
//! and `twins`.

mod baseline;
mod calibration;
mod comparison;
mod digest;
mod element;
mod evidence;
mod file;
mod index;
mod judge;
mod links;
mod locators;
mod matching;
mod mutation;
mod names;
mod pairs;
mod recognise;
mod redact;
mod scope;
mod search;
mod table;
mod twins;
mod uitree;
mod vocabulary;

pub use baseline::Baseline;
pub use calibration::{Calibration, Scenario, ScenarioScores, Scores, Tally, calibrate};
pub use comparison::Comparison;
pub use digest::{digest_of, fine_digest_of, is_digest};
pub use element::Element;
pub use evidence::{Evidence, Signal};
pub use file::{FileError, MAX_FILE_BYTES, TreeFile, decode, parse_json};
pub use locators::{Locator, heal_locators};
use matching::Decision;
pub use matching::{Caution, Doubt, Finding, Matching, Verdict, heal};
pub use names::{is_rewording, shortened};
pub use recognise::Recognised;
pub use redact::{MAX_NAME_CHARS, Redaction, holds_words, strings_together};
pub use table::usual_targets;
