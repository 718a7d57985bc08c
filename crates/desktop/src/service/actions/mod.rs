//! The actions: what each operation aims at, and the routes by which it is sent.
//!
//! A route that is `Unsupported` has done nothing, so the next one is tried. Any other failure is
//! final.

mod choice;
mod click;
mod hands;
mod menu;
mod plan;
mod scroll;
mod seek;
mod set;
mod step;
mod text;
mod window;

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use deskhand_platform::{Action, Budget, ErrorKind, Gesture};
use deskhand_tree::{Node, States};

pub(super) use click::Manner;
pub(super) use hands::MAKE_WAY_TIME;
pub(super) use menu::items as menu_items;
pub(crate) use plan::validate;
pub(super) use plan::{Aim, Plan, names_its_app};
pub(super) use step::Step;
pub(super) use text::{goes_as_keys, holds_one_line, is_field};

use super::{apps::Place, call::Call, resolve::Target, settle::Expect, view::View};
use crate::{Code, Error, Result};

impl Call {
    pub(super) async fn send(
        &self,
        step: &Step,
        view: &Arc<View>,
        targets: &[Target],
    ) -> Result<Expect> {
        self.deadline().check()?;
        if let Some(password) = step.password(targets) {
            let mut memory = self.service.memory.lock();
            memory.keep_password(view.place.app.pid, password);
        }
        match (step, targets) {
            (Step::Click(manner), [target]) => self.click(target, *manner).await,
            (Step::Type { text, keys }, [target]) => self.type_into(target, text, *keys).await,
            (Step::Set { value, secret }, [target]) => {
                self.set(target, value, secret.is_some()).await
            }
            (Step::Keys { chords, more }, _) => {
                self.hands(&view.place)
                    .await?
                    .window(None)
                    .await?
                    .press(chords)
                    .await?;
                Ok(if *more {
                    Expect::Little
                } else {
                    Expect::Anything
                })
            }
            (Step::Menu { path }, _) => self.choose(view, path, targets.first()).await,
            (Step::Scroll { direction, pages }, _) => {
                self.scroll(view, targets.first(), *direction, *pages).await
            }
            (Step::Reveal, [target]) => self.reveal(target).await,
            (Step::Drag, [from, to]) => {
                let hands = self.hands(&view.place).await?;
                let gesture = Gesture::Drag {
                    from: hands.clear_way(from).await?,
                    to: hands.clear_way(to).await?,
                };
                hands.point(gesture).await.map(|()| Expect::Movement)
            }
            (Step::Close(window), _) => self.close(*window).await,
            _ => Err(Error::new(
                Code::NotFound,
                "the app has no window to act in. Open one first",
            )),
        }
    }

    /// The element once it is as wanted, or as it is when the patience has run out.
    async fn watch(
        &self,
        place: &Place,
        node: &Node,
        budget: Budget,
        patience: Duration,
        is_wanted: &(dyn Fn(&Node) -> bool + Sync),
    ) -> Result<Node> {
        let end = Instant::now() + patience;
        let mut events = self.events(place).await;
        loop {
            let is_last_look = Instant::now() >= end;
            let now = self.probe(place, &node.handle, budget).await?;
            if is_last_look || is_wanted(&now) {
                return Ok(now);
            }
            self.await_change(&mut events, end).await?;
        }
    }

    /// Sends an accessibility action. False if the element has no such action, and nothing was sent.
    async fn perform(&self, node: &Node, action: Action) -> Result<bool> {
        if node.is(States::OCR) {
            return Ok(false);
        }
        match self
            .backend()
            .accessibility
            .perform(&node.handle, &action, &self.deadline())
            .await
        {
            Ok(()) => Ok(true),
            Err(error) if error.kind == ErrorKind::Unsupported && !error.sent => Ok(false),
            Err(error) => Err(error.into()),
        }
    }
}
