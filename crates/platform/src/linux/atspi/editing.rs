//! Changes a field's text directly, without keys.

use std::ops::Range;

use atspi_common::{Role as Native, State};
use deskhand_tree::format::Mark;
use tokio::try_join;

use super::{
    actions::send,
    formats,
    mapping::{self, NativeStates},
    object::{EDITABLE_TEXT, Object, TEXT},
    text,
    text_map::TextMap,
};
use crate::{Error, Result, linux::quirks::Quirk};

/// A field that takes direct edits.
pub struct Editor<'a> {
    object: &'a Object,
    role: Native,
    states: NativeStates,
}

impl<'a> Editor<'a> {
    /// Checks that `text` can be written into this element, and fails with `Unsupported` if not.
    pub async fn of(object: &'a Object, text: &str) -> Result<Self> {
        let (states, role, interfaces) =
            try_join!(object.states(), object.role(), object.interfaces())?;
        if text.contains('\0') {
            // D-Bus would drop the connection.
            return Err(Error::failed(
                "the text has a NUL character, which no field can hold",
            ));
        }
        let editable =
            states.has(State::Editable) && !states.has(State::ReadOnly) && states.is_enabled();
        if !editable
            || !interfaces.has(EDITABLE_TEXT)
            || object.toolkit().has(Quirk::DropsTextEdits)
        {
            return Err(Error::unsupported(
                "the element's text cannot be edited directly",
            ));
        }
        Ok(Self {
            object,
            role,
            states,
        })
    }

    pub async fn set(&self, text: &str) -> Result<()> {
        let secret = self.role == Native::PasswordText;
        // Only a password's length is read back.
        let contents = || self.object.text(0, if secret { 0 } else { usize::MAX });
        let before = contents().await?;
        send(self.object, EDITABLE_TEXT, "SetTextContents", &text).await?;
        let after = contents().await.map_err(Error::after_sending)?;
        let as_wanted = after.0 == text || (secret && after.1 == text.chars().count());
        if after == before && !as_wanted {
            return Err(ignored());
        }
        // Leave the caret at the end, as typing the text would.
        self.finish_at(offset(after.1), offset(text.chars().count()))
            .await;
        Ok(())
    }

    /// Sets an empty field's text only if the field masks it. An empty field draws nothing, so a
    /// trial character is entered first to find out.
    pub async fn set_hidden(&self, text: &str) -> Result<()> {
        const TRIAL: &str = "0";
        let object = self.object;
        if text::may_be_masked(object.toolkit(), self.states)
            && object.character_count().await? == 0
        {
            self.set(TRIAL).await?;
            let is_masked = text::is_drawn_masked(object, TRIAL).await;
            let is_masked = is_masked.map_err(Error::after_sending)?;
            self.set(if is_masked { text } else { "" }).await?;
            if is_masked {
                return Ok(());
            }
        }
        Err(Error::unsupported("the field does not hide its text"))
    }

    pub async fn insert(&self, text: &str) -> Result<()> {
        let (length, selected, caret) = try_join!(
            self.object.character_count(),
            self.object.selection(),
            self.object.property::<i32>(TEXT, "CaretOffset")
        )?;
        // The call would make line breaks in place of paragraphs, and reaches only this one.
        if self.is_paragraph()
            && (text.contains('\n') || text::is_selection_wider(self.object).await?)
        {
            return Err(Error::unsupported("the edit is not within one paragraph"));
        }
        let at = if caret < 0 { offset(length) } else { caret };
        let (start, end) = selected.unwrap_or((at, at));
        self.splice(start..end, text).await
    }

    pub async fn replace(&self, range: &Range<usize>, text: &str) -> Result<()> {
        let text_map = TextMap::of(self.object).await?;
        let is_entry = !self.is_paragraph() && !self.states.has(State::MultiLine);
        if is_entry && self.object.toolkit().has(Quirk::EntriesLackUndo) {
            let length = text_map.text().chars().count();
            let whole = text_map.slice(0..range.start) + text + &text_map.slice(range.end..length);
            return self.set(&whole).await;
        }
        let span = text_map.span(range).ok_or_else(ignored)?;
        self.splice(span.start..span.end, text).await
    }

    /// Replaces a range, given in the app's own offsets, with `text`.
    async fn splice(&self, range: Range<i32>, text: &str) -> Result<()> {
        // New text takes the formatting of the text before it, so it is inserted while the old text
        // is still there. A single-line field has no formatting, and may have no room for both.
        let added = if self.states.has(State::MultiLine) || self.is_paragraph() {
            let added = self.add(range.end, text).await?;
            let removed = self.remove(&range).await;
            if removed.is_err() && self.is_marked_deleted(&range).await {
                self.finish_at(range.end + added, range.end + added).await;
                return Ok(());
            }
            removed.map_err(|error| if added > 0 { half_done(error) } else { error })?;
            added
        } else {
            self.remove(&range).await?;
            let added = self.add(range.start, text).await;
            added.map_err(|error| {
                if range.is_empty() {
                    error
                } else {
                    half_done(error)
                }
            })?
        };
        let end = |length: i32| range.start.saturating_add(length);
        self.finish_at(end(added), end(offset(text.chars().count())))
            .await;
        Ok(())
    }

    /// Whether a range is a tracked deletion, which stays in the text.
    async fn is_marked_deleted(&self, range: &Range<i32>) -> bool {
        let runs = formats::runs(self.object, range.clone(), range.len()).await;
        runs.is_ok_and(|runs| runs.iter().all(|(_, format)| format.has(&Mark::Deleted)))
    }

    /// Inserts text, and returns its length as the app counts it.
    async fn add(&self, at: i32, text: &str) -> Result<i32> {
        if text.is_empty() {
            return Ok(0);
        }
        let size = offset(match self.object.toolkit().has(Quirk::InsertsUtf16Length) {
            true => text.encode_utf16().count(),
            false => text.len(),
        });
        let (before, after) = self.send_edit("InsertText", &(at, text, size)).await?;
        if self.is_paragraph() {
            return Ok(offset(text.encode_utf16().count()));
        }
        Ok(offset(after.saturating_sub(before)))
    }

    async fn remove(&self, range: &Range<i32>) -> Result<()> {
        if !range.is_empty() {
            self.send_edit("DeleteText", &(range.start, range.end))
                .await?;
        }
        Ok(())
    }

    /// Sends an edit, and returns the text's length before and after. Apps report success even for
    /// edits that they ignore.
    async fn send_edit(
        &self,
        method: &'static str,
        body: &(impl serde::Serialize + zbus::zvariant::DynamicType + Sync),
    ) -> Result<(usize, usize)> {
        // A paragraph can keep its length, if as much as was entered moves to the next page.
        let limit = if self.is_paragraph() { usize::MAX } else { 0 };
        let before = self.object.text(0, limit).await?;
        send(self.object, EDITABLE_TEXT, method, body).await?;
        match self.object.text(0, limit).await {
            Ok(after) if after == before => Err(ignored()),
            after => Ok((before.1, after.map_err(Error::after_sending)?.1)),
        }
    }

    fn is_paragraph(&self) -> bool {
        mapping::is_paragraph(self.role)
    }

    /// Puts the caret at the `end` of an edit. If the app has completed the text after the part
    /// that was `entered`, and selected what it added, that is deleted instead.
    async fn finish_at(&self, end: i32, entered: i32) {
        if !self.states.has(State::MultiLine)
            && !self.is_paragraph()
            && let Ok(Some((from, to))) = self.object.selection().await
            && from.min(to) == entered
            && self.remove(&(entered..from.max(to))).await.is_ok()
        {
            return;
        }
        let caret = self.object.property::<i32>(TEXT, "CaretOffset").await;
        // A selection grows around the text that has replaced it, and the next text would replace that.
        let is_selected = matches!(self.object.selection().await, Ok(Some(_)));
        if is_selected || caret.is_ok_and(|caret| caret != end) {
            let _ = text::put_caret(self.object, end).await;
        }
    }
}

pub fn offset(count: usize) -> i32 {
    count.try_into().unwrap_or(i32::MAX)
}

fn ignored() -> Error {
    Error::unsupported("the app ignored the edit")
}

fn half_done(error: Error) -> Error {
    let message = format!(
        "only half of the edit was made, which Undo takes back: {}",
        error.message
    );
    Error::failed(message).after_sending()
}
