//! The service on the in-memory backend, with a paused clock.
//!
//! A scenario judges by the app's own state, and compares all that was said with its file in
//! `snapshots/`, since the text of replies is our interface. To accept new text, run the tests with
//! `INSTA_UPDATE=always` and read the diff.

#![cfg(unix)]

mod aiming;
mod batches;
mod causes;
mod clients;
mod faults;
mod files;
mod news;
mod operations;
mod questions;
mod reading;
mod refs;
mod scene;
mod selecting;
mod settling;
mod stop;
mod subjects;
mod text;
