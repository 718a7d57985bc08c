//! Makes the edits that take a field to a new text: by the app's own actions, else by keys.

use std::{ops::Range, time::Duration};

use deskhand_desktop::{Code, Error, Result};
use deskhand_platform::{Action, FieldText};
use deskhand_tree::{
    keys::{Chord, Key},
    outline::mention,
};
use unicode_segmentation::UnicodeSegmentation;

use super::{
    edits::{Edit, MAX_EDITS, applied, edits},
    keyboard::Keyboard,
    text::fill_without_keys,
};
use crate::{
    act::{maybe_sent, permit::Permit},
    model::{fields::holds_one_line, target::Target},
    observe::Wait,
};

/// How long an edit may take to show in its field.
const EDIT_TIME: Duration = Duration::from_secs(2);
const MAX_CORRECTIONS: usize = 3;
/// An edit across blocks is made in several pieces.
const MAX_ROUNDS: usize = 10 * MAX_EDITS;
const NO_BREAK_SPACE: char = '\u{a0}';

/// A field after its edits.
pub(super) struct Edited {
    pub text: String,
    pub by_keys: bool,
}

/// Edits a field from its text to the wanted one.
pub(super) async fn change(
    permit: &Permit<'_>,
    target: &Target,
    field: FieldText,
    wanted: &str,
) -> Result<Edited> {
    change_by(permit, target, field, wanted, Vec::new()).await
}

/// The same, by edits that the caller has `planned`, for as long as those fit the field.
pub(super) async fn change_by(
    permit: &Permit<'_>,
    target: &Target,
    field: FieldText,
    wanted: &str,
    planned: Vec<Edit>,
) -> Result<Edited> {
    let is_usable = (1..=most_edits(target)).contains(&planned.len());
    let mut editing = Editing {
        permit,
        target,
        planned: is_usable.then(|| (field.text.clone(), planned)),
        field,
        wanted,
        has_sent: false,
        by_keys: false,
    };
    match editing.run().await {
        Ok(()) => Ok(Edited {
            text: editing.field.text,
            by_keys: editing.by_keys,
        }),
        Err(error) if editing.has_sent => Err(maybe_sent(error)),
        Err(error) => Err(error),
    }
}

/// An app acts on each text that a field of one line passes through, so that gets a single edit.
fn most_edits(field: &Target) -> usize {
    if holds_one_line(field.node()) {
        1
    } else {
        MAX_EDITS
    }
}

/// A field's whole text, not masked. `None` if the app does not give it.
pub(super) async fn field_text(permit: &Permit<'_>, target: &Target) -> Result<Option<FieldText>> {
    let (reader, deadline) = (permit.observer.reader, permit.observer.deadline());
    reader.field_text(&target.node().handle, &deadline).await
}

/// Whether two texts count as equal. A browser turns some spaces into no-break ones, and
/// leaves a line break in an emptied editor.
pub(super) fn is_same(a: &str, b: &str) -> bool {
    let plain = |text: &str| match text {
        "\n" => String::new(),
        _ => text.replace(NO_BREAK_SPACE, " "),
    };
    plain(a) == plain(b)
}

/// Selects all and types over it.
pub(super) async fn overwrite(keyboard: &Keyboard<'_>, target: &Target, text: &str) -> Result<()> {
    keyboard.press(&[Chord::shortcut('a')]).await?;
    type_over(keyboard, target, text).await.map_err(maybe_sent)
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
    permit: &'a Permit<'a>,
    target: &'a Target,
    /// As it was last read.
    field: FieldText,
    wanted: &'a str,
    /// The caller's edits, and the text that they are for.
    planned: Option<(String, Vec<Edit>)>,
    has_sent: bool,
    by_keys: bool,
}

impl Editing<'_> {
    async fn run(&mut self) -> Result<()> {
        let (permit, node) = (self.permit, self.target.node());
        let mut pending = self.plan()?;
        while let Some(edit) = pending.pop() {
            let action = Action::ReplaceText(edit.range.clone(), edit.text.clone());
            if !permit.perform(node, action).await? {
                return self.run_by_keys().await;
            }
            self.follow(&edit, &pending).await?;
        }
        // Typing goes on at the end, as it would after a user had typed this.
        if holds_one_line(node) {
            let end = self.field.text.chars().count();
            permit.perform(node, Action::SelectText(end..end)).await?;
        }
        Ok(())
    }

    async fn run_by_keys(&mut self) -> Result<()> {
        let target = self.target;
        let keyboard = match Keyboard::for_element(self.permit, target).await {
            Ok(keyboard) => keyboard,
            Err(error) => return self.without_keys(error).await,
        };
        self.by_keys = true;
        // Some fields show another text once they have the focus.
        self.field = self.current().await?;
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
                        .ok_or_else(|| self.misapplied())?;
                }
                pending = self.plan()?;
            }
        }
        Err(self.misapplied())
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
        if let Some((_, planned)) = self.planned.as_ref().filter(|it| it.0 == self.field.text) {
            return Ok(planned.clone());
        }
        let mut field = self.field.clone();
        if !self.wanted.contains(NO_BREAK_SPACE) {
            field.text = field.text.replace(NO_BREAK_SPACE, " ");
        }
        let edits = edits(&field, self.wanted, most_edits(self.target));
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
            && self.permit.observer.selected_text(self.target).await? == added
        {
            keyboard.press(&[Chord::plain(Key::Delete)]).await?;
        }
        self.await_text(|now| is_same(now, wanted) || !now.starts_with(wanted))
            .await
    }

    async fn without_keys(&mut self, error: Error) -> Result<()> {
        let is_empty = self.field.text.is_empty();
        fill_without_keys(self.permit, self.target, is_empty, self.wanted, error).await?;
        self.field = self.current().await?;
        Ok(())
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
            false => Err(self.misapplied()),
        }
    }

    async fn await_text(&mut self, is_wanted: impl Fn(&str) -> bool) -> Result<()> {
        let wait = Wait::on_app(self.permit.observer, &self.target.view.location, EDIT_TIME)
            .await
            .waiting_for("the edit to show");
        self.field = wait
            .until(|| self.current(), |field| is_wanted(&field.text))
            .await?;
        Ok(())
    }

    async fn current(&self) -> Result<FieldText> {
        let field = field_text(self.permit, self.target).await?;
        field.ok_or_else(|| self.refusal("no longer gives its text"))
    }

    /// Browsers cannot be told to end a selection right before a link, a picture or a block. There
    /// an arrow key takes the last step.
    async fn select(&self, range: &Range<usize>, keyboard: &Keyboard<'_>) -> Result<bool> {
        let select = |range| {
            self.permit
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

    fn misapplied(&self) -> Error {
        let field = mention(self.target.node());
        Error::failed(format!(
            "{field} did not take an edit as it was meant, so the rest was left. Read it; its Undo takes back what was done"
        ))
    }
}
