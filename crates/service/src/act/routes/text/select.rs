//! Selects characters of a document: by the app's own action, and where that stops short by Shift and
//! the arrow keys.

use std::{ops::Range, time::Duration};

use deskhand_desktop::{Code, Error, Result, operation::Caret};
use deskhand_platform::{Action, Button};
use deskhand_tree::{
    Node, Role, States,
    keys::{Chord, Key},
    outline::mention,
    text::quote_start,
};
use unicode_segmentation::UnicodeSegmentation;

use super::{
    find::{Found, find},
    substitute::structure,
};
use crate::{
    act::{
        aim::place_now,
        maybe_sent,
        permit::Permit,
        routes::{
            inserts::warning,
            keyboard::{FOCUS_TIME, Keyboard, has_focus},
            not_showing, pointer,
        },
        settle::{Expect, TextReport},
    },
    model::{
        document::{Document, Part, is_paragraph, takes_caret},
        fields::is_field,
        focus::is_in_page,
        search::{Haystack, are_alike},
        target::Target,
        text_job::TextJob,
        view::ALONE,
    },
    observe::Wait,
};

/// The longest selection that is made by keys.
const MAX_KEYS: usize = 3000;
/// How long the keys for one line may take to show in the selection.
const KEYS_TIME: Duration = Duration::from_secs(5);
/// The longest number or bullet of a list's item, with its space.
const MAX_MARKER_CHARS: usize = 6;

pub async fn select_text(
    permit: &Permit<'_>,
    job: &TextJob,
    caret: Option<Caret>,
    aim: &Target,
) -> Result<Expect> {
    let Found {
        target,
        document,
        matches,
    } = find(permit.observer, job, aim).await?;
    let range = &matches[0];
    let (parts, mut inserts) = (document.parts_in(range), Vec::new());
    if caret.is_none() && range.len() <= MAX_KEYS && parts.iter().all(|it| takes_caret(&it.node)) {
        (_, inserts) = structure(permit, parts).await?;
    }
    let cursor = Cursor::new(permit, &target, &document, range).await?;
    let context = Haystack::new(&document.text).in_context(range);
    let text = quote_start(&document.slice(range), 60);
    let note = match caret {
        None => {
            cursor.select(range).await?;
            format!("selected {text} in {context}")
        }
        Some(Caret::Start) => {
            cursor.put_caret(range.start).await?;
            format!("the caret is before {text} in {context}")
        }
        Some(Caret::End) => {
            cursor.put_caret(range.end).await?;
            format!("the caret is after {text} in {context}")
        }
    };
    // Whoever has spelled a text out knows it, and may type over it.
    (permit.observer).with_shown(|shown| shown.add_text(&document.slice(range)));
    Ok(Expect::Text(Box::new(TextReport {
        place: target.node().without_children(),
        is_edited: false,
        notes: Vec::from_iter(
            [note]
                .into_iter()
                .chain(warning(&inserts, range, &document.text)),
        ),
    })))
}

/// A document that has the keyboard.
pub(super) struct Cursor<'a> {
    permit: &'a Permit<'a>,
    target: &'a Target,
    document: &'a Document,
    pub keyboard: Keyboard<'a>,
}

impl<'a> Cursor<'a> {
    /// Gives the focus to the part of a document where a range begins.
    pub async fn new(
        permit: &'a Permit<'a>,
        target: &'a Target,
        document: &'a Document,
        range: &Range<usize>,
    ) -> Result<Self> {
        let (node, location) = (target.node(), &target.view.location);
        let first = first_part(target, document, range)?;
        let part = &first.node;
        if !first.is_in_shape {
            leave_shape(permit, target, part).await?;
        }
        let keyboard = if part.handle == node.handle && is_field(node) {
            Keyboard::for_element(permit, target).await?
        } else {
            let keyboard = Keyboard::for_window_of(permit, target).await?;
            if first.is_in_shape {
                enter_shape(permit, target, part).await?;
            } else if !node.walk().any(|it| it.is(States::FOCUSED))
                && permit.perform(part, Action::Focus).await?
            {
                has_focus(permit, location, node, FOCUS_TIME).await?;
            }
            keyboard
        };
        Ok(Self {
            permit,
            target,
            document,
            keyboard,
        })
    }

    /// Fails unless keys would now go to the document.
    pub async fn require_focus(&self) -> Result<()> {
        let (node, location) = (self.target.node(), &self.target.view.location);
        match has_focus(self.permit, location, node, FOCUS_TIME).await? {
            true => Ok(()),
            false => Err(self.refusal("does not take the keyboard focus, so no keys were sent")),
        }
    }

    pub async fn select(&self, range: &Range<usize>) -> Result<()> {
        if range.is_empty() {
            return self.put_caret(range.start).await;
        }
        let parts = self.document.parts_in(range);
        if parts.iter().any(|it| it.container != parts[0].container) {
            return Err(
                self.refusal("has that text in several cells or boxes. Take them one by one")
            );
        }
        // A key that is meant for this break could take the next letter, with nothing to show for it.
        let ends_in_break = |part: &Part| part.may_continue && part.range.start == range.end;
        if parts.last().is_some_and(ends_in_break) {
            return Err(self
                .refusal("may only turn the page at that line break. Take in the word after it"));
        }
        if parts.len() == 1 && self.select_in_part(range).await? {
            return Ok(());
        }
        // A list's number is part of the text, and cannot be selected.
        let range = &(range.start + self.marker_length(range)..range.end);
        if parts.len() == 1 && self.select_in_part(range).await? {
            return Ok(());
        }
        if range.len() > MAX_KEYS {
            return Err(self.refusal(&format!(
                "can select at most {MAX_KEYS} characters there. Select less"
            )));
        }
        // In a shape, the keys would begin a new selection at the end of this one.
        let has_begun = self.document.text[range.start] != '\n'
            && !parts[0].is_in_shape
            && (parts.len() > 1 && self.select_in_part(range).await?
                || self.select_in_part(&(range.start..range.start + 1)).await?);
        if !has_begun {
            self.put_caret(range.start).await?;
        }
        if takes_caret(&parts[0].node) {
            self.require_focus().await?;
        }
        self.extend(range).await.map_err(maybe_sent)
    }

    pub async fn put_caret(&self, at: usize) -> Result<()> {
        if self.select_in_part(&(at..at)).await? {
            return Ok(());
        }
        // A browser takes no place next to a link or a picture, but an arrow key ends a selection there.
        let (before, after) = (at.saturating_sub(1)..at, at..at + 1);
        let after_marker = at + self.marker_length(&(at..self.document.text.len()));
        for (range, key) in [(after, Key::Left), (before, Key::Right)] {
            let is_letter = !matches!(self.document.slice(&range).as_str(), "" | "\n");
            if is_letter && after_marker == at && self.select_in_part(&range).await? {
                return self.keyboard.press(&[Chord::plain(key)]).await;
            }
        }
        if after_marker > at {
            return Box::pin(self.put_caret(after_marker)).await;
        }
        if at > 0 && self.select_in_part(&(at - 1..at - 1)).await? {
            return self.keyboard.press(&[Chord::plain(Key::Right)]).await;
        }
        Err(self.refusal("does not let the caret be put there"))
    }

    /// Selects as much of a range as its first part has. False if the app does not offer that.
    async fn select_in_part(&self, range: &Range<usize>) -> Result<bool> {
        let part = first_part(self.target, self.document, range)?;
        let action = Action::SelectText(part.own(range));
        self.permit.perform(&part.node, action).await
    }

    /// The length of the number or bullet that a range begins with, if it begins a line.
    fn marker_length(&self, range: &Range<usize>) -> usize {
        let text = &self.document.text;
        let begins_line = matches!(text[..range.start].last(), None | Some('\n' | '\t'));
        let start = &text[range.start..range.end.min(range.start + MAX_MARKER_CHARS)];
        match start.iter().position(|&c| c == ' ') {
            Some(space @ 1..) if begins_line && space + 1 < range.len() => {
                let is_number = matches!(start[space - 1], '.' | ')') && start[0].is_ascii_digit();
                let is_bullet = space == 1 && !start[0].is_ascii() && !start[0].is_alphanumeric();
                if is_number || is_bullet { space + 1 } else { 0 }
            }
            _ => 0,
        }
    }

    /// Extends the selection to the end of a range, a line at a time. The keys skip a list's numbers
    /// and stop at pictures, so the selection is read after each line.
    async fn extend(&self, range: &Range<usize>) -> Result<()> {
        let (observer, location) = (self.permit.observer, &self.target.view.location);
        let part = first_part(self.target, self.document, range)?;
        // Apps differ in which line breaks they report as selected.
        let selected = || async {
            let text = observer.selected_in(location, &part.node).await?;
            Ok(text.replace('\n', ""))
        };
        let wanted = self.document.slice(range);
        let (mut rest, mut now) = (wanted.as_str(), selected().await?);
        let mut reached = 0;
        loop {
            let count = now.chars().count();
            let letters = rest.char_indices().filter(|(_, c)| *c != '\n');
            if let Some((at, c)) = letters.take(count.saturating_sub(reached)).last() {
                rest = &rest[at + c.len_utf8()..];
            }
            reached = count;
            let done = wanted[..wanted.len() - rest.len()].replace('\n', "");
            if !are_alike(&done, &now) {
                return Err(self.missed());
            }
            let line = rest.trim_start_matches('\n');
            let breaks = rest.len() - line.len();
            let line = line.split('\n').next().unwrap_or_default();
            let letters = line
                .graphemes(true)
                .take(if breaks > 0 { 1 } else { MAX_KEYS });
            let letters = Vec::from_iter(letters);
            let mut right = Chord::plain(Key::Right);
            right.modifiers.shift = true;
            (self.keyboard.press(&vec![right; breaks + letters.len()])).await?;
            if letters.is_empty() {
                return Ok(());
            }
            let due = reached + letters.concat().chars().count();
            let wait = Wait::on_app(observer, location, KEYS_TIME).await;
            now = wait
                .until(selected, |now| now.chars().count() >= due)
                .await?;
            if now.chars().count() <= reached {
                return Err(self.missed());
            }
        }
    }

    fn refusal(&self, why: &str) -> Error {
        let message = format!("{} {why}", mention(self.target.node()));
        Error::new(Code::Unsupported, message)
    }

    fn missed(&self) -> Error {
        Error::failed(format!(
            "{} has selected another text than that. Select within one paragraph",
            mention(self.target.node())
        ))
    }
}

/// Clicks into a shape's paragraph. Without that, the app lets its text be selected, but takes the next
/// key to be for the slide.
pub(super) async fn enter_shape(
    permit: &Permit<'_>,
    document: &Target,
    paragraph: &Node,
) -> Result<()> {
    let view = permit.observer.view_again(&document.view.location).await?;
    let Some(path) = view.root.path_to(&|node| node.handle == paragraph.handle) else {
        return Err(not_showing(paragraph));
    };
    // Going straight from one shape to another, the app would report the new caret in the old shape.
    let is_other_shape =
        |old: &Target| is_paragraph(old.node()) && !old.path.starts_with(&path[..path.len() - 1]);
    if let Some(old) = Target::focus(&view).filter(is_other_shape) {
        let keyboard = Keyboard::for_window(permit, &view.location, view.window_of(&path)).await?;
        keyboard.press(&[Chord::plain(Key::Escape)]).await?;
        has_left(permit, &old).await?;
    }
    // The tool bars change with that, and can move the slide.
    let place = place_now(permit.observer, &Target::new(&view, path.clone())).await?;
    let target = Target::new(&view, path).moved_to(place.ok_or_else(|| not_showing(paragraph))?);
    pointer::click(permit, &target, Button::Left, 1).await?;
    match has_focus(permit, &view.location, paragraph, FOCUS_TIME).await? {
        true => Ok(()),
        false => Err(maybe_sent(Error::failed(format!(
            "a click into {} did not start to edit it. If its shape is in a group, enter that first",
            mention(paragraph)
        )))),
    }
}

/// Takes the keyboard out of a comment or a shape, for a paragraph of the body. Without that, the app
/// lets the paragraph's text be selected, but the keys go on to the comment.
pub(super) async fn leave_shape(
    permit: &Permit<'_>,
    target: &Target,
    paragraph: &Node,
) -> Result<()> {
    let is_shape =
        |node: &Node| node.role == Role::Generic && node.children.iter().any(is_paragraph);
    let holds = |shape: &Node| {
        shape
            .children
            .iter()
            .any(|it| it.handle == paragraph.handle)
    };
    let document = (target.lineage().into_iter()).rfind(|it| it.role == Role::Document);
    let Some(document) = document.filter(|it| !is_in_page(target) && it.walk().any(is_shape))
    else {
        return Ok(());
    };
    if document.walk().any(|it| is_shape(it) && holds(it)) {
        return Ok(());
    }
    let view = permit.observer.view_again(&target.view.location).await?;
    let is_in_shape = |focus: &Target| {
        let lineage = focus.lineage().into_iter();
        let mut inner = lineage.skip_while(|it| it.handle != document.handle);
        is_paragraph(focus.node()) && inner.any(is_shape)
    };
    let Some(old) = Target::focus(&view).filter(is_in_shape) else {
        return Ok(());
    };
    let keyboard = Keyboard::for_window_of(permit, &old).await?;
    keyboard.press(&[Chord::plain(Key::Escape)]).await?;
    if !has_left(permit, &old).await? {
        // A header or a note is left only with the caret.
        permit.perform(paragraph, Action::SelectText(0..0)).await?;
        if !has_left(permit, &old).await? {
            return Err(maybe_sent(Error::failed(format!(
                "{} keeps the keyboard. Click into the text first",
                mention(old.node())
            ))));
        }
    }
    Ok(())
}

/// Waits for the focus to leave an element.
async fn has_left(permit: &Permit<'_>, old: &Target) -> Result<bool> {
    let (location, is_left) = (&old.view.location, |now: &Node| !now.is(States::FOCUSED));
    match (permit
        .observer
        .watch(location, old.node(), ALONE, FOCUS_TIME, &is_left))
    .await
    {
        Err(error) if error.code == Code::Stale => Ok(true),
        now => Ok(is_left(&now.map_err(maybe_sent)?)),
    }
}

fn first_part<'a>(
    target: &Target,
    document: &'a Document,
    range: &Range<usize>,
) -> Result<&'a Part> {
    let gone = || {
        Error::new(
            Code::Stale,
            format!("{} has changed", mention(target.node())),
        )
    };
    document.parts_in(range).first().ok_or_else(gone)
}
