//! The macOS backend, from the source that ships, run on Linux against a stand-in for macOS.
//!
//! `fake` is the stand-in: CoreFoundation's C functions under the real Rust bindings, the AX calls
//! with the bindings' signatures, and apps to answer them. It holds what is documented and reported
//! of macOS, so it does not replace a run on a Mac. `checks` are the tests.

#![cfg(target_os = "linux")]
#![allow(unsafe_code)]

#[path = "../../../platform/src/macos/backend/mod.rs"]
mod backend;
mod checks;
mod fake;

// The two names through which the backend reaches everything outside itself.
use deskhand_platform::*;
use fake::ax as sys;

// Reading it makes cargo rebuild this crate when `scripts/macos-sanitize` sets it, and after that.
const _: Option<&str> = option_env!("DESKHAND_SANITIZER");
