//! A conversation in a terminal: the front end behind `deskhand ask`, and a set-up's questions.

mod ask;
mod console;
mod questions;
mod screen;

pub use ask::{Answered, Ask, ask};
pub use console::Console;
pub use screen::{describe, without_controls};
