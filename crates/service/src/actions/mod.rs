//! The actions: what each operation aims at, and the routes by which it is sent.
//!
//! A route that is `Unsupported` has done nothing, so the next one is tried. Any other failure is
//! final.

mod choice;
mod click;
mod edits;
mod hands;
mod menu;
mod parts;
mod plan;
mod replace;
mod scroll;
mod seek;
mod set;
mod step;
mod text;
mod window;

use std::{sync::Arc, time::Duration};

use deskhand_desktop::{Code, Error, Result};
use deskhand_platform::{Action, Budget, ErrorKind, Gesture};
use deskhand_tree::{Node, States};
use tokio::time::Instant;

use super::{
    apps::Place,
    call::{Call, Receiver},
    masks::{card_numbers, is_one_time_code},
    resolve::Target,
    settle::Expect,
    view::View,
};

pub(super) use click::Manner;
pub(super) use hands::MAKE_WAY_TIME;
pub(super) use menu::items as menu_items;
pub(super) use plan::{Aim, Plan, names_its_app};
pub(super) use step::Step;
pub(super) use text::{goes_as_keys, holds_one_line, is_field};

impl Call {
    pub(super) async fn send(
        &self,
        step: &Step,
        view: &Arc<View>,
        targets: &[Target],
    ) -> Result<Expect> {
        self.deadline().check().map_err(crate::from_backend)?;
        self.trace.lock().receivers.clear();
        targets
            .iter()
            .take(1)
            .for_each(|target| self.note_receiver(step, target));
        match (step, targets) {
            (Step::Click(manner), [target]) => self.click(target, *manner).await,
            (Step::Type { text, keys }, [target]) => self.type_into(target, text, *keys).await,
            (Step::Set { value, secret }, [target]) => {
                self.set(target, value, secret.is_some()).await
            }
            (Step::Keys { chords, more }, _) => {
                let keyboard = self.hands(&view.place).await?.window(None).await?;
                match targets {
                    [focus] => {
                        self.send_in_parts(&keyboard, focus, parts::key_parts(chords))
                            .await?
                    }
                    _ => keyboard.press(chords).await?,
                }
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

    /// Notes which element gets a step's text or keys, and masks a password from here on.
    fn note_receiver(&self, step: &Step, target: &Target) {
        let node = target.node();
        let count = match step {
            Step::Keys { chords, .. } => chords.len(),
            _ => usize::from(step.text().is_some()),
        };
        let text = step.text().unwrap_or_default();
        let receiver = Receiver {
            handle: node.handle.clone(),
            is_secret: node.is(States::PASSWORD)
                || !card_numbers(text).is_empty()
                || is_one_time_code(node, text),
            text: text.to_owned(),
        };
        if node.is(States::PASSWORD) {
            (self.service.masks.lock()).keep_password(target.view.place.app.key, text);
        }
        let mut trace = self.trace.lock();
        if receiver.is_secret && count > 0 {
            trace.has_password |= !text.is_empty();
            // The log tells of a failed step by its intent, which names its keys.
            if matches!(step, Step::Keys { .. }) {
                trace.intent = "press keys in a password field".into();
            }
        }
        trace.receivers.extend(std::iter::repeat_n(receiver, count));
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
            Err(error) => Err(crate::from_backend(error)),
        }
    }
}
