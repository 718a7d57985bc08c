//! Reading and editing an element's text.

use atspi_common::{Role as Native, State};
use futures_util::future::BoxFuture;
use tokio::try_join;

use super::{
    actions::send,
    mapping::{self, EMBEDDED, NativeStates},
    object::{EDITABLE_TEXT, Object, TEXT, optional, or_default},
};
use crate::{Error, Result};

/// How deep the paragraphs and spans of a rich text field are followed.
const MOST_NESTING: usize = 8;
/// The most characters that are put together from a rich text field's parts.
const MOST_RICH_CHARS: usize = 1 << 20;

/// Up to `limit` characters from `offset`, and the whole text's length.
pub async fn page(object: &Object, offset: usize, limit: usize) -> Result<(String, usize)> {
    let (text, total) = object.text(offset, limit).await?;
    let in_parts = text.contains(EMBEDDED)
        || (offset > 0 && object.text(0, limit).await?.0.contains(EMBEDDED));
    if !in_parts || !object.toolkit().is_browser() {
        return Ok((mapping::plain(&text), total));
    }
    let whole = flattened(object, MOST_NESTING).await?;
    Ok((
        whole.chars().skip(offset).take(limit).collect(),
        whole.chars().count(),
    ))
}

/// The text with each child's text in the place of its mark.
fn flattened(object: &Object, depth: usize) -> BoxFuture<'_, Result<String>> {
    Box::pin(async move {
        let (text, _) = or_default(object.text(0, MOST_RICH_CHARS).await)?;
        let mut whole = String::new();
        for (index, run) in (-1..).zip(text.split(EMBEDDED)) {
            let link = match index {
                0.. if depth > 0 => {
                    object
                        .related("org.a11y.atspi.Hypertext", "GetLink", &index)
                        .await?
                }
                _ => None,
            };
            if let Some(link) = link
                && let Some(child) = link
                    .related("org.a11y.atspi.Hyperlink", "GetObject", &0)
                    .await?
                && let (role, interfaces) = try_join!(child.role(), child.interfaces())?
                && role != Native::PasswordText
                && interfaces.has(TEXT)
            {
                let block = matches!(
                    role,
                    Native::Paragraph | Native::Section | Native::Heading | Native::ListItem
                );
                if block && !whole.is_empty() && !whole.ends_with('\n') {
                    whole.push('\n');
                }
                whole += &flattened(&child, depth - 1).await?;
            }
            whole += &mapping::plain(run);
        }
        Ok(whole)
    })
}

pub async fn replace(object: &Object, text: &str) -> Result<()> {
    let secret = check_editable(object, text).await?;
    let before = contents(object, secret).await?;
    send(object, EDITABLE_TEXT, "SetTextContents", &text).await?;
    let after = contents(object, secret)
        .await
        .map_err(Error::after_sending)?;
    let as_wanted = after.0 == text || (secret && after.1 == text.chars().count());
    if after == before && !as_wanted {
        return Err(ignored());
    }
    // Typing goes on at the end, as it would after a user had typed this.
    let _ = send(object, TEXT, "SetCaretOffset", &offset(after.1)).await;
    Ok(())
}

pub async fn insert(object: &Object, text: &str) -> Result<()> {
    check_editable(object, text).await?;
    let (mut length, selected, caret) = try_join!(
        object.character_count(),
        selection(object),
        object.property::<i32>(TEXT, "CaretOffset")
    )?;
    let mut at = if caret < 0 { offset(length) } else { caret };
    if let Some((start, end)) = selected {
        send(object, EDITABLE_TEXT, "DeleteText", &(start, end)).await?;
        let left = object
            .character_count()
            .await
            .map_err(Error::after_sending)?;
        if left == length {
            return Err(ignored());
        }
        (at, length) = (start, left);
    }
    let size = offset(object.toolkit().insertion_length(text));
    send(object, EDITABLE_TEXT, "InsertText", &(at, text, size)).await?;
    let grown = object
        .character_count()
        .await
        .map_err(Error::after_sending)?
        .saturating_sub(length);
    if grown == 0 && !text.is_empty() {
        return Err(ignored());
    }
    let end = at.saturating_add(offset(grown));
    // Moving a caret that is already there would drop a completion that the app has offered.
    if object
        .property::<i32>(TEXT, "CaretOffset")
        .await
        .is_ok_and(|caret| caret != end)
    {
        let _ = send(object, TEXT, "SetCaretOffset", &end).await;
    }
    Ok(())
}

/// Where typing goes in a field. Taking the focus can move that, or select everything.
pub struct Caret {
    at: i32,
    selected: Option<(i32, i32)>,
}

impl Caret {
    /// A line that nobody has typed in has its caret at the start, and is continued at its end.
    pub async fn of(object: &Object, states: NativeStates) -> Result<Self> {
        let (at, selected, length) = try_join!(
            object.property::<i32>(TEXT, "CaretOffset"),
            selection(object),
            object.character_count()
        )?;
        let unplaced = at < 0 || (at == 0 && !states.has(State::MultiLine));
        Ok(Self {
            at: if unplaced { offset(length) } else { at },
            selected,
        })
    }

    pub async fn restore(&self, object: &Object) -> Result<()> {
        let (at, selected) = try_join!(
            object.property::<i32>(TEXT, "CaretOffset"),
            selection(object)
        )?;
        let sent = match (self.selected, selected) {
            (Some(was), Some(is)) if was == is => return Ok(()),
            (None, None) if at == self.at => return Ok(()),
            (Some((from, to)), Some(_)) => send(object, TEXT, "SetSelection", &(0, from, to)).await,
            (Some(range), None) => send(object, TEXT, "AddSelection", &range).await,
            (None, _) => send(object, TEXT, "SetCaretOffset", &self.at).await,
        };
        optional(sent).map(drop)
    }
}

async fn selection(object: &Object) -> Result<Option<(i32, i32)>> {
    if or_default(object.get::<i32>(TEXT, "GetNSelections", &()).await)? < 1 {
        return Ok(None);
    }
    let (start, end): (i32, i32) = or_default(object.get(TEXT, "GetSelection", &0).await)?;
    Ok((start != end).then_some((start.min(end), start.max(end))))
}

/// Says whether the field holds a password.
async fn check_editable(object: &Object, text: &str) -> Result<bool> {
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
    if !editable || !interfaces.has(EDITABLE_TEXT) || !object.toolkit().edits_text() {
        return Err(Error::unsupported(
            "the element's text cannot be edited directly",
        ));
    }
    Ok(role == Native::PasswordText)
}

/// The text and its length; of a password, only the length.
async fn contents(object: &Object, secret: bool) -> Result<(String, usize)> {
    object.text(0, if secret { 0 } else { usize::MAX }).await
}

fn offset(count: usize) -> i32 {
    count.try_into().unwrap_or(i32::MAX)
}

fn ignored() -> Error {
    Error::unsupported("the app ignored the edit")
}
