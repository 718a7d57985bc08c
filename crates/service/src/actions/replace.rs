//! `set` on a field: a person's edits of the parts that differ, which the app's Undo takes back.

use std::{ops::Range, time::Duration};

use deskhand_desktop::{Code, Error, Outcome, Result};
use deskhand_platform::{Action, ErrorKind, FieldText};
use deskhand_tree::{
    Role, States,
    keys::{Chord, Key},
    outline::mention,
};
use tokio::time::Instant;
use unicode_segmentation::UnicodeSegmentation;

use super::{
    edits::{Edit, MAX_EDITS, applied, edits, exact_edits},
    hands::{Keyboard, midway},
    holds_one_line, is_field,
};
use crate::{call::Call, masks::BULLET, resolve::Target, settle::Expect};

/// How long an edit may take to show in its field.
const EDIT_TIME: Duration = Duration::from_secs(2);
const MAX_CORRECTIONS: usize = 3;
/// An edit across blocks is made in several pieces.
const MAX_ROUNDS: usize = 10 * MAX_EDITS;
const NO_BREAK_SPACE: char = '\u{a0}';

impl Call {
    pub(super) async fn replace_text(&self, target: &Target, text: &str) -> Result<Expect> {
        let node = target.node();
        if holds_one_line(node) && text.contains('\n') {
            return Err(Error::invalid(format!(
                "{} holds one line. Set it, then press Return with key",
                mention(node)
            )));
        }
        // A password is never pasted, and the Tab key would take the rest of it elsewhere.
        if node.is(States::PASSWORD) && text.contains('\t') {
            return Err(Error::invalid(format!(
                "{} takes no tab. Set it, then press Tab with key",
                mention(node)
            )));
        }
        self.focus_in_passing(target).await?;
        // Neither has formatting to keep, or a text that can be compared.
        let is_whole = node.is(States::PASSWORD) || node.role == Role::SpinButton;
        if !is_whole && let Some(field) = self.raw_field_text(target).await? {
            return self.edit(target, field, text).await;
        }
        if !is_whole && node.children.iter().any(is_field) {
            return self.replace_paragraph(target, text).await;
        }
        if node.length.is_none() && !node.is(States::FILLED) && node.value == text {
            return Ok(Expect::Nothing);
        }
        if !(is_whole && self.perform(node, Action::SetText(text.into())).await?) {
            let hands = self.hands(&target.view.place).await?;
            overwrite(&hands.element(target).await?, target, text).await?;
        }
        Ok(Expect::Value(node.reference, text.into()))
    }

    /// A word processor's document has no text of its own, and shows only some of its paragraphs.
    async fn replace_paragraph(&self, document: &Target, text: &str) -> Result<Expect> {
        match &document.node().children[..] {
            [only] if only.value.is_empty() => {
                Box::pin(self.replace_text(&Target::of(&document.view, only), text)).await
            }
            _ => Err(Error::new(
                Code::Unsupported,
                format!(
                    "{} cannot be set whole, which would lose its formatting and all that is out of view. \
                     Nothing was sent; set its paragraphs one by one",
                    mention(document.node())
                ),
            )),
        }
    }

    /// A field's whole text, as a client is shown it.
    pub(crate) async fn masked_text(&self, target: &Target) -> Result<Option<String>> {
        let mut text = self.raw_field_text(target).await?.map(|field| field.text);
        let passwords = self.passwords(&target.view.place.app);
        if let Some(text) = &mut text {
            passwords.blot_out(text);
        }
        Ok(text)
    }

    async fn raw_field_text(&self, target: &Target) -> Result<Option<FieldText>> {
        let (accessibility, deadline) = (&self.backend().accessibility, self.deadline());
        match accessibility
            .field_text(&target.node().handle, &deadline)
            .await
        {
            Err(error) if error.kind == ErrorKind::Unsupported => Ok(None),
            other => Ok(Some(other.map_err(crate::from_backend)?)),
        }
    }

    /// The client's text, with what was masked in the field put back.
    fn unmasked(&self, target: &Target, old: &str, text: &str) -> Result<String> {
        let mut shown = old.to_owned();
        if !self.passwords(&target.view.place.app).blot_out(&mut shown) {
            return Ok(text.to_owned());
        }
        let edits = exact_edits(&shown, text);
        if edits
            .iter()
            .any(|edit| edit.text.contains(&BULLET.to_string().repeat(3)))
        {
            return Err(Error::invalid(format!(
                "{} holds a masked password or card number, and bullets would be written in its place. \
                 Nothing was sent; leave them where they are",
                mention(target.node())
            )));
        }
        Ok(applied(old, &edits))
    }

    async fn edit(&self, target: &Target, field: FieldText, text: &str) -> Result<Expect> {
        let wanted = self.unmasked(target, &field.text, text)?;
        if field.text == wanted {
            return Ok(Expect::Nothing);
        }
        let old = field.text.clone();
        let mut editing = Editing {
            call: self,
            target,
            field,
            wanted: &wanted,
            has_sent: false,
        };
        let done = editing.run().await;
        done.map_err(|error| {
            if editing.has_sent {
                midway(error)
            } else {
                error
            }
        })?;
        Ok(Expect::Checked {
            changed: editing.field.text != old,
            met: is_same(&editing.field.text, &wanted),
        })
    }
}

/// A browser turns some spaces into no-break ones, and leaves a line break in an emptied editor.
fn is_same(a: &str, b: &str) -> bool {
    let plain = |text: &str| match text {
        "\n" => String::new(),
        _ => text.replace(NO_BREAK_SPACE, " "),
    };
    plain(a) == plain(b)
}

/// Selects all and types over it.
async fn overwrite(keyboard: &Keyboard<'_>, target: &Target, text: &str) -> Result<()> {
    keyboard.press(&[Chord::shortcut('a')]).await?;
    type_over(keyboard, target, text).await.map_err(midway)
}

async fn type_over(keyboard: &Keyboard<'_>, target: &Target, text: &str) -> Result<()> {
    match text {
        "" => keyboard.press(&[Chord::plain(Key::Backspace)]).await,
        _ => keyboard.insert(text, target.node()).await,
    }
}

/// One field on its way to the wanted text. Edits are made from the last to the first, so that
/// each leaves the places of the others as they were.
struct Editing<'a> {
    call: &'a Call,
    target: &'a Target,
    /// As it was last read.
    field: FieldText,
    wanted: &'a str,
    has_sent: bool,
}

impl Editing<'_> {
    async fn run(&mut self) -> Result<()> {
        let (call, node) = (self.call, self.target.node());
        let mut pending = self.plan()?;
        while let Some(edit) = pending.pop() {
            let action = Action::ReplaceText(edit.range.clone(), edit.text.clone());
            if !call.perform(node, action).await? {
                return self.run_by_keys().await;
            }
            self.follow(&edit, &pending).await?;
        }
        // Typing goes on at the end, as it would after a user had typed this.
        if holds_one_line(node) {
            let end = self.field.text.chars().count();
            call.perform(node, Action::SelectText(end..end)).await?;
        }
        Ok(())
    }

    async fn run_by_keys(&mut self) -> Result<()> {
        let (call, target) = (self.call, self.target);
        let keyboard = call.hands(&target.view.place).await?.element(target).await;
        let keyboard = match keyboard {
            Ok(keyboard) => keyboard,
            Err(error) => return self.without_keys(error).await,
        };
        // Some fields show another text once they have the focus.
        self.read().await?;
        let mut pending = self.plan()?;
        let is_plain = self.field.boundaries.as_ref().is_some_and(Vec::is_empty);
        let keeps_nothing = matches!(&pending[..], [only] if only.text == self.wanted)
            || self.field.text.trim().is_empty();
        if keeps_nothing || is_plain && holds_one_line(target.node()) {
            return self.retype(&keyboard).await;
        }
        // A rich editor rearranges blocks and spaces in its own way, so the plan is made again.
        let mut corrections = if is_plain { 0 } else { MAX_CORRECTIONS };
        for _ in 0..MAX_ROUNDS {
            let Some(edit) = pending.pop() else {
                return Ok(());
            };
            if self.select(&edit.range, &keyboard).await? {
                let expected = applied(&self.field.text, std::slice::from_ref(&edit));
                self.enter(&edit, &keyboard).await?;
                let followed = self.follow(&edit, &pending).await;
                if !is_same(&self.field.text, &expected) && corrections > 0 {
                    (corrections, pending) = (corrections - 1, self.plan()?);
                } else {
                    followed?;
                }
            } else if is_plain && !self.has_sent {
                return self.retype(&keyboard).await;
            } else {
                if !self.delete_end_of(&edit.range, &keyboard).await? {
                    corrections = corrections
                        .checked_sub(1)
                        .ok_or_else(|| self.went_astray())?;
                }
                pending = self.plan()?;
            }
        }
        Err(self.went_astray())
    }

    /// Puts an edit's text in place of the selection. Pasted, that is one step of Undo, and sets
    /// off no completion or shortcut.
    async fn enter(&self, edit: &Edit, keyboard: &Keyboard<'_>) -> Result<()> {
        match edit.text.chars().count() {
            0 | 1 => type_over(keyboard, self.target, &edit.text).await,
            _ => keyboard.paste_or_type(&edit.text, self.target.node()).await,
        }
    }

    fn plan(&self) -> Result<Vec<Edit>> {
        let mut field = self.field.clone();
        if !self.wanted.contains(NO_BREAK_SPACE) {
            field.text = field.text.replace(NO_BREAK_SPACE, " ");
        }
        // An app acts on each text that a field of one line passes through.
        let most = if holds_one_line(self.target.node()) {
            1
        } else {
            MAX_EDITS
        };
        let edits = edits(&field, self.wanted, most);
        if edits.len() > MAX_EDITS && !self.has_sent {
            return Err(self.refusal(&format!(
                "differs from that text in {} places, which is more than Undo could take back with its formatting kept. \
                 Change fewer at a time, or set it to \"\" first",
                edits.len()
            )));
        }
        Ok(edits)
    }

    async fn retype(&mut self, keyboard: &Keyboard<'_>) -> Result<()> {
        let typed = match self.field.text.is_empty() {
            true => keyboard.insert(self.wanted, self.target.node()).await,
            false => overwrite(keyboard, self.target, self.wanted).await,
        };
        if let Err(error) = typed {
            return self.without_keys(error).await;
        }
        self.has_sent = true;
        let (old, wanted) = (self.field.text.clone(), self.wanted);
        self.await_text(|now| {
            is_same(now, wanted) || now != old && now.starts_with(wanted) && !wanted.is_empty()
        })
        .await?;
        // The app may have completed the text, and selected what it added.
        if let Some(added) = self
            .field
            .text
            .strip_prefix(wanted)
            .filter(|it| !it.is_empty())
            && self.call.selected_text(self.target).await? == added
        {
            keyboard.press(&[Chord::plain(Key::Delete)]).await?;
        }
        self.await_text(|now| is_same(now, wanted) || !now.starts_with(wanted))
            .await
    }

    async fn without_keys(&mut self, error: Error) -> Result<()> {
        let is_empty = self.field.text.is_empty();
        self.call
            .fill_without_keys(self.target, is_empty, self.wanted, error)
            .await?;
        self.read().await
    }

    /// Deletes as much of the range's end as the app lets us select at once. False if the text is no
    /// shorter for it, as when Backspace only ends a list.
    async fn delete_end_of(
        &mut self,
        range: &Range<usize>,
        keyboard: &Keyboard<'_>,
    ) -> Result<bool> {
        let starts = self.boundaries_in(range).to_vec();
        let mut is_selected = false;
        for start in starts {
            is_selected = is_selected || self.select(&(start..range.end), keyboard).await?;
        }
        // A list's bullet goes by Backspace from after it.
        if range.is_empty()
            || !is_selected && !self.select(&(range.end..range.end), keyboard).await?
        {
            return Err(self.refusal(
                "does not let that part of its text be selected. To replace all of it, set it to \"\" first",
            ));
        }
        let old = self.field.text.clone();
        keyboard.press(&[Chord::plain(Key::Backspace)]).await?;
        self.has_sent = true;
        self.await_text(|now| now != old).await?;
        Ok(self.field.text.chars().count() < old.chars().count())
    }

    /// Waits for an edit to show. The app may have made something else of it, which matters only
    /// if that has moved the places of the edits that are left.
    async fn follow(&mut self, edit: &Edit, pending: &[Edit]) -> Result<()> {
        self.has_sent = true;
        let expected = applied(&self.field.text, std::slice::from_ref(edit));
        self.await_text(|now| is_same(now, &expected)).await?;
        let needed = pending.last().map_or(0, |next| next.range.end);
        let start = |text: &str| String::from_iter(text.chars().take(needed));
        match is_same(&start(&self.field.text), &start(&expected)) {
            true => Ok(()),
            false => Err(self.went_astray()),
        }
    }

    async fn await_text(&mut self, is_wanted: impl Fn(&str) -> bool) -> Result<()> {
        let end = Instant::now() + EDIT_TIME;
        let mut events = self.call.events(&self.target.view.place).await;
        loop {
            self.read().await?;
            if is_wanted(&self.field.text) || !self.call.await_change(&mut events, end).await? {
                return Ok(());
            }
        }
    }

    async fn read(&mut self) -> Result<()> {
        let field = self.call.raw_field_text(self.target).await?;
        self.field = field.ok_or_else(|| self.refusal("no longer gives its text"))?;
        Ok(())
    }

    /// Browsers cannot be told to end a selection right before a link, a picture or a block. There
    /// an arrow key takes the last step.
    async fn select(&self, range: &Range<usize>, keyboard: &Keyboard<'_>) -> Result<bool> {
        let select = |range| {
            self.call
                .perform(self.target.node(), Action::SelectText(range))
        };
        if select(range.clone()).await? {
            return Ok(true);
        }
        let before = String::from_iter(self.field.text.chars().take(range.end));
        let Some(last) = before.graphemes(true).next_back() else {
            return Ok(false);
        };
        let end = range.end - last.chars().count();
        let is_near = select(range.start.min(end)..end).await?;
        if is_near {
            let mut right = Chord::plain(Key::Right);
            right.modifiers.shift = !range.is_empty();
            keyboard.press(&[right]).await?;
        }
        Ok(is_near)
    }

    fn boundaries_in(&self, range: &Range<usize>) -> &[usize] {
        let all = self.field.boundaries.as_deref().unwrap_or_default();
        let all = &all[all.partition_point(|&at| at <= range.start)..];
        &all[..all.partition_point(|&at| at < range.end)]
    }

    fn refusal(&self, why: &str) -> Error {
        let message = format!("{} {why}", mention(self.target.node()));
        Error::new(Code::Unsupported, message)
    }

    fn went_astray(&self) -> Error {
        let field = mention(self.target.node());
        Error::failed(format!(
            "{field} did not take an edit as it was meant, so the rest was left. Read it; its Undo takes back what was done"
        ))
    }
}

impl Call {
    /// Where the desktop takes no keys, an empty field is still filled: it has nothing to lose
    /// with its history. Otherwise this gives back the error.
    pub(super) async fn fill_without_keys(
        &self,
        target: &Target,
        is_empty: bool,
        text: &str,
        error: Error,
    ) -> Result<()> {
        let has_no_keys = (error.code, error.outcome) == (Code::Unsupported, Outcome::NotSent);
        match is_empty
            && has_no_keys
            && self
                .perform(target.node(), Action::SetText(text.into()))
                .await?
        {
            true => Ok(()),
            false => Err(error),
        }
    }
}
