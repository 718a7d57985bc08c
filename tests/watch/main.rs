//! Jobs are shown with real keys and clicks, and replayed after their windows were moved and resized.
//! Each is judged by its app's own state.

#![cfg(target_os = "linux")]

mod editors;
mod office;
mod pages;
mod person;
mod privacy;
mod tools;
