//! Follows which field gets each part of a step's text or keys. After each Tab or Return, the rest is
//! judged where it will land, and is known as a password if that is a password field.

use std::time::Duration;

use deskhand_desktop::{Code, Error, Result};
use deskhand_tree::{
    Handle, Role, States, WindowId,
    keys::{Chord, Key},
};

use super::{keyboard::Keyboard, submit::send_when_ready};
use crate::{
    act::{facts::judge, maybe_sent, permit::Permit, settle::Expect},
    model::{focus::is_page, step::Step, target::Target},
    observe::{
        Observer, Wait,
        masks::{card_numbers, is_one_time_code},
    },
};

/// How long a Tab or Return may take to move the focus.
const MOVE_TIME: Duration = Duration::from_millis(500);

/// One chord of `key`, one part of `type` up to a tab or a line break, or the value of `set`.
#[derive(Clone)]
pub struct Entry {
    pub field: Handle,
    pub text: String,
    /// It went into a password field, or has a card number or a one-time code.
    pub is_secret: bool,
}

/// What one step has entered so far.
pub struct Entering {
    pub entries: Vec<Entry>,
    /// The dialog whose default button the last Return waited for.
    answered: Option<WindowId>,
    /// The user has said yes to the whole step.
    is_approved: bool,
}

impl Entering {
    pub fn new(is_approved: bool) -> Self {
        Self {
            entries: Vec::new(),
            answered: None,
            is_approved,
        }
    }

    /// What to wait for after the keys. A default button's being enabled is a change too, and must
    /// not pass for the answer to the Return that waited for it.
    pub(super) fn expect(&self) -> Expect {
        self.answered.map_or(Expect::Anything, Expect::Closed)
    }

    /// Notes which element gets a step's text or keys, and masks a password from here on.
    pub(super) fn note(&mut self, observer: &Observer<'_>, step: &Step, target: &Target) {
        let node = target.node();
        let count = match step {
            Step::Keys { chords, .. } => chords.len(),
            _ => usize::from(step.text().is_some()),
        };
        let text = step.text().unwrap_or_default();
        let entry = Entry {
            field: node.handle.clone(),
            is_secret: node.is(States::PASSWORD)
                || !card_numbers(text).is_empty()
                || is_one_time_code(node, text),
            text: text.to_owned(),
        };
        if node.is(States::PASSWORD) {
            (observer.memory.masks.lock()).keep_password(target.view.location.app.key, text);
        }
        if entry.is_secret && count > 0 {
            observer.progress.note(|attempt| {
                attempt.secret |= !text.is_empty();
                // The log tells of a failed step by its intent, which names its keys.
                if matches!(step, Step::Keys { .. }) {
                    attempt.intent = "press keys in a password field".into();
                }
            });
        }
        self.entries.extend(std::iter::repeat_n(entry, count));
    }

    /// Sends keys that may move the focus as they go. `focus` gets the first part.
    pub(super) async fn send_in_parts(
        &mut self,
        permit: &Permit<'_>,
        keyboard: &Keyboard<'_>,
        focus: &Target,
        parts: Vec<Step>,
    ) -> Result<()> {
        let mut focus = focus.clone();
        // The keys that were seen to leave the focus where it is now, as Return does in a document.
        let mut inert = Vec::new();
        let (mut last_key, mut has_waited) = (None, false);
        self.entries.clear();
        for part in &parts {
            let sent = async {
                if let Some(key) =
                    last_key.filter(|key| !inert.contains(key) && !keeps_focus(&focus))
                {
                    let next = await_focus_after(permit.observer, &focus).await?;
                    match next.node().handle == focus.node().handle {
                        true => inert.push(key),
                        false => inert.clear(),
                    }
                    focus = next;
                    if !self.is_approved {
                        judge_part(permit.observer, part, &focus).await?;
                    }
                }
                self.note(permit.observer, part, &focus);
                send_when_ready(permit, keyboard, part, &focus).await
            };
            let sent = sent.await;
            has_waited = sent.map_err(|error| {
                if last_key.is_some() {
                    maybe_sent(error)
                } else {
                    error
                }
            })?;
            last_key = match part {
                Step::Keys { chords, .. } => chords.last().map(|chord| chord.key),
                _ if part.text().is_some_and(|text| text.ends_with('\t')) => Some(Key::Tab),
                _ => Some(Key::Return),
            };
        }
        let window = focus.view.window_of(&focus.path).filter(|_| has_waited);
        let is_dialog = |id: &_| focus.view.location.window(*id).is_some_and(|it| it.dialog);
        self.answered = window.filter(is_dialog);
        Ok(())
    }
}

/// Splits chords where characters follow a Tab or a Return.
pub(super) fn key_parts(chords: &[Chord]) -> Vec<Step> {
    let stays = |chord: &Chord, next: &Chord| {
        !matches!(
            (chord.key, next.key),
            (Key::Tab | Key::Return, Key::Char(_))
        )
    };
    let parts = chords.chunk_by(stays).map(|chords| Step::Keys {
        chords: chords.to_vec(),
        more: false,
    });
    parts.collect()
}

/// What has the focus once that has left `old`, or when time is up.
async fn await_focus_after(observer: &Observer<'_>, old: &Target) -> Result<Target> {
    let location = &old.view.location;
    let look = || async {
        let view = observer.view_again(location).await?;
        Ok(Target::focus(&view).unwrap_or_else(|| Target::new(&view, Vec::new())))
    };
    let has_moved = |focus: &Target| {
        let node = focus.node();
        node.handle != old.node().handle && node.is(States::FOCUSED) && !node.role.is_window()
    };
    let wait = Wait::on_app(observer, location, MOVE_TIME).await;
    wait.until(look, has_moved).await
}

/// Ends the step if this part needs approval, since no question can be asked with the permit held.
async fn judge_part(observer: &Observer<'_>, part: &Step, focus: &Target) -> Result<()> {
    match judge(observer, part, &focus.view, std::slice::from_ref(focus)).await? {
        None => Ok(()),
        Some(risk) => Err(Error::new(
            Code::Interrupted,
            format!(
                "the keys moved the focus, and the rest would {}, which needs approval. See, then send the rest by itself",
                risk.action
            ),
        )),
    }
}

/// Keys stay in a terminal or in an app's own spreadsheet, and pixels tell of no focus.
fn keeps_focus(focus: &Target) -> bool {
    let node = focus.node();
    let is_in_page = || focus.lineage().into_iter().any(is_page);
    node.is(States::OCR)
        || node.role == Role::Terminal
        || matches!(node.role, Role::Cell | Role::Table) && !is_in_page()
}
