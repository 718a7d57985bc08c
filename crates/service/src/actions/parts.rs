//! Keys that move the focus as they go. After each Tab or Return, the rest is judged where it will
//! land, and is known as a password if that is a password field.

use std::time::Duration;

use deskhand_desktop::{Code, Error, Result};
use deskhand_tree::{
    Role, States,
    keys::{Chord, Key},
};
use tokio::time::Instant;

use super::{
    Step,
    hands::{Keyboard, midway},
};
use crate::{call::Call, focus::is_page, resolve::Target};

/// How long a Tab or Return may take to move the focus.
const MOVE_TIME: Duration = Duration::from_millis(500);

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

impl Call {
    /// `focus` gets the first part.
    pub(super) async fn send_in_parts(
        &self,
        keyboard: &Keyboard<'_>,
        focus: &Target,
        parts: Vec<Step>,
    ) -> Result<()> {
        let mut focus = focus.clone();
        // The keys that were seen to leave the focus where it is now, as Return does in a document.
        let mut inert = Vec::new();
        let mut last_key = None;
        self.trace.lock().receivers.clear();
        for part in &parts {
            let sent = async {
                if let Some(key) =
                    last_key.filter(|key| !inert.contains(key) && !keeps_focus(&focus))
                {
                    let next = self.await_focus_after(&focus).await?;
                    match next.node().handle == focus.node().handle {
                        true => inert.push(key),
                        false => inert.clear(),
                    }
                    focus = next;
                    self.judge_part(part, &focus).await?;
                }
                self.note_receiver(part, &focus);
                match part {
                    Step::Keys { chords, .. } => keyboard.press(chords).await,
                    _ => keyboard.type_keys(part.text().unwrap_or_default()).await,
                }
            };
            let sent = sent.await;
            sent.map_err(|error| {
                if last_key.is_some() {
                    midway(error)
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
        Ok(())
    }

    async fn await_focus_after(&self, old: &Target) -> Result<Target> {
        let end = Instant::now() + MOVE_TIME;
        let mut events = self.events(&old.view.place).await;
        loop {
            let view = self.view(&self.refresh(&old.view.place).await?).await?;
            let focus = Target::focus(&view).unwrap_or_else(|| Target::new(&view, Vec::new()));
            let node = focus.node();
            let has_moved = node.handle != old.node().handle
                && node.is(States::FOCUSED)
                && !node.role.is_window();
            if has_moved || !self.await_change(&mut events, end).await? {
                return Ok(focus);
            }
        }
    }

    /// A question cannot be asked with the keyboard held, so the step ends here.
    async fn judge_part(&self, part: &Step, focus: &Target) -> Result<()> {
        if self.trace.lock().is_approved {
            return Ok(());
        }
        match self
            .judge(part, &focus.view, std::slice::from_ref(focus))
            .await?
        {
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
}

/// Keys stay in a terminal or in an app's own spreadsheet, and pixels tell of no focus.
fn keeps_focus(focus: &Target) -> bool {
    let node = focus.node();
    let is_in_page = || focus.lineage().into_iter().any(is_page);
    node.is(States::OCR)
        || node.role == Role::Terminal
        || matches!(node.role, Role::Cell | Role::Table) && !is_in_page()
}
