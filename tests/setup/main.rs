//! `deskhand setup` and `deskhand completions`, in a scratch home folder.

#![cfg(target_os = "linux")]

mod clients;
mod servers;
mod system;

use deskhand_testkit::{Desktop, Options};

fn without_screen() -> Desktop {
    Desktop::with(Options {
        screen: None,
        ..Options::default()
    })
}
