//! The ways in which a step is sent: the app's own accessibility action, else keys or the pointer.
//!
//! A route that is `Unsupported` has done nothing, so the next one is tried. Any other failure is final.

use std::sync::Arc;

use deskhand_desktop::{Code, Error, Result};
use deskhand_tree::{Arrange, text::quote_start};
use keyboard::Keyboard;

use super::{permit::Permit, settle::Expect};
use crate::{
    error::from_backend,
    model::{step::Step, target::Target, view::View},
};

mod cell;
mod choice;
mod click;
mod commit;
mod editing;
mod edits;
mod entering;
mod file_dialog;
mod hover;
mod inserts;
mod keyboard;
mod menu;
mod number;
pub(super) mod panels;
pub(super) mod pointer;
mod replace;
mod scroll;
mod seek;
mod select;
mod set;
mod sheet;
mod submit;
mod text;

pub use entering::{Entering, Entry};
pub(super) use file_dialog::stamp;
pub use pointer::window_under_bar;
pub(super) use scroll::{not_showing, reveal};
pub(super) use seek::seek;
pub(super) use sheet::Sheet;

/// Sends a step once, and says what to wait for.
pub(super) async fn send(
    permit: &Permit<'_>,
    step: &Step,
    view: &Arc<View>,
    targets: &[Target],
    entering: &mut Entering,
) -> Result<Expect> {
    permit.observer.deadline().check().map_err(from_backend)?;
    let target = |index: usize| {
        let missing = || {
            Error::new(
                Code::NotFound,
                "the app has no window to act in. Open one first",
            )
        };
        targets.get(index).ok_or_else(missing)
    };
    if let Some(first) = targets.first() {
        entering.note(permit.observer, step, first);
    }
    match step {
        Step::Click(options) => click::click(permit, target(0)?, *options).await,
        Step::Type { text, keys } => {
            text::type_into(permit, target(0)?, text, *keys, entering).await
        }
        Step::Set { value, secret } => set::set(permit, target(0)?, value, secret.is_some()).await,
        Step::Text(job) => text::do_job(permit, job, target(0)?).await,
        Step::Keys { chords, more } => {
            let keyboard = Keyboard::for_window(permit, &view.location, None).await?;
            match targets {
                [focus] => {
                    entering
                        .send_in_parts(permit, &keyboard, focus, entering::key_parts(chords))
                        .await?
                }
                _ => keyboard.press(chords).await?,
            }
            Ok(if *more {
                Expect::MoreInput
            } else {
                entering.expect()
            })
        }
        Step::Menu { path } => menu::choose(permit, view, path, targets.first()).await,
        Step::Scroll { direction, pages } => {
            scroll::scroll(permit, view, targets.first(), *direction, *pages).await
        }
        Step::Reveal => Ok(match reveal(permit, target(0)?).await? {
            // Looking for it in a virtual list has done the scrolling.
            Expect::Nothing if !Arc::ptr_eq(view, &target(0)?.view) => Expect::Movement,
            expect => expect,
        }),
        Step::Hover => hover::hover(permit, target(0)?).await,
        Step::Select(how) => select::select(permit, targets, *how).await,
        Step::Drag(held) => pointer::drag(permit, target(0)?, target(1)?, *held)
            .await
            .map(|()| Expect::Movement),
        Step::Arrange(window, change) => permit
            .arrange(*window, *change)
            .await
            .map(|()| Expect::Arranged(*window)),
        Step::Close(window) => permit
            .arrange(*window, Arrange::Close)
            .await
            .map(|()| Expect::Closed(*window)),
        Step::ChooseFile(choice) => file_dialog::answer(permit, view, choice).await,
        Step::Launch(launch) => match permit
            .launch(&launch.app.id, launch.resource.as_ref())
            .await
        {
            Err(error) if error.code == Code::Stale => Err(no_such_app(&launch.app.id)),
            started => Ok(Expect::Launched(launch.clone(), started?)),
        },
    }
}

pub(super) fn no_such_app(name: &str) -> Error {
    let name = quote_start(name, 80);
    let message = format!(
        "no app called {name} is running or installed. Give its name as the app menu shows it, its id or its path"
    );
    Error::new(Code::NoApp, message)
}
