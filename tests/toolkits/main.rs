//! The same operations in every toolkit, judged by the app's own state.

#![cfg(target_os = "linux")]

mod browsers;
mod causes;
mod choices;
mod editing;
mod everyday;
mod files;
mod form;
mod native;
mod office;
mod reading;
mod selection;
mod settings;
mod text;
