//! Does a step leave an app as a person's input would?
//!
//! Each app runs twice, in twin desktops. A probe inside it lists its controls and reports its own
//! state, without the accessibility layer. xdotool operates a control in one twin, deskhand in the
//! other, and the two states must then be equal. If they are not, both start again.
//!
//! `DIFFERENTIAL_ONLY=text` runs only the trials whose line in the report holds that text.

#![cfg(target_os = "linux")]

mod gtk;
mod native;
mod office;
mod probe;
mod qt;
mod swing;
mod tally;
mod twins;
mod web;
