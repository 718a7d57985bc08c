//! Sees that typed text arrives as it is, in a field that completes what is typed.
//!
//! Such a field adds a selected ending, which Return would accept. If it does so while more keys
//! arrive, it can also lose some of them.

use std::time::Duration;

use deskhand_desktop::{Code, Error, Result};
use deskhand_tree::{
    Node, Role, States,
    keys::{Chord, Key},
    outline::mention,
};

use crate::act::routes::{
    editing::{self, field_text, is_same},
    keyboard::Keyboard,
};
use crate::{
    act::{maybe_sent, permit::Permit},
    model::{
        fields::{holds_one_line, is_field},
        target::Target,
    },
    observe::Wait,
};

/// How long the last keys may take to show in their field.
const ARRIVAL_TIME: Duration = Duration::from_millis(400);

/// Types text by keys. A Tab or a Return at its end is sent once the rest is known to be right.
pub async fn type_exactly(
    permit: &Permit<'_>,
    keyboard: &Keyboard<'_>,
    focus: &Target,
    text: &str,
) -> Result<()> {
    let (body, end) = text.split_at(text.trim_end_matches(['\t', '\n']).len());
    if body.is_empty() || !may_complete(focus) {
        return keyboard.type_keys(text).await;
    }
    enter_exactly(permit, keyboard, focus, body, keyboard.type_keys(body)).await?;
    match end {
        "" => Ok(()),
        _ => keyboard.type_keys(end).await.map_err(maybe_sent),
    }
}

/// Runs `enter`, which puts `text` where `focus` is, and then undoes what completion has made of it.
pub(super) async fn enter_exactly(
    permit: &Permit<'_>,
    keyboard: &Keyboard<'_>,
    focus: &Target,
    text: &str,
    enter: impl Future<Output = Result<()>>,
) -> Result<()> {
    if !may_complete(focus) {
        return enter.await;
    }
    let kept = match is_field(focus.node()) {
        true => unselected_text(permit, focus).await?.map(|(kept, _)| kept),
        false => Some(String::new()),
    };
    enter.await?;
    let check = async {
        match (kept, receiver(permit, focus).await?) {
            (Some(kept), Some(field)) => correct(permit, keyboard, &field, &kept, text).await,
            _ => Ok(()),
        }
    };
    match check.await {
        // The keys may have closed the field, or its app.
        Err(error) if matches!(error.code, Code::Stale | Code::NoApp) => Ok(()),
        checked => checked.map_err(maybe_sent),
    }
}

fn is_legible_line(node: &Node) -> bool {
    is_field(node) && holds_one_line(node) && !node.is(States::PASSWORD)
}

/// Whether keys go to a line of text, or to a list or a window that may open one for them.
fn may_complete(focus: &Target) -> bool {
    let node = focus.node();
    match node.role {
        _ if is_field(node) => is_legible_line(node),
        // Only a sheet's cells are editable, and it completes them in its own way.
        Role::Table | Role::Cell => !node.walk().any(|part| part.is(States::EDITABLE)),
        role => role != Role::Terminal && !node.is(States::OCR),
    }
}

/// The field that got the keys: the focus, or one that came up for them, as in a file dialog.
async fn receiver(permit: &Permit<'_>, focus: &Target) -> Result<Option<Target>> {
    if is_field(focus.node()) {
        return Ok(Some(focus.clone()));
    }
    let view = permit.observer.view_again(&focus.view.location).await?;
    let is_new = |node: &Node| focus.view.root.walk().all(|old| old.handle != node.handle);
    let has_keys = |node: &&Node| node.is(States::FOCUSED) && is_legible_line(node) && is_new(node);
    Ok(view
        .root
        .walk()
        .find(has_keys)
        .map(|node| Target::of(&view, node)))
}

/// A field's text without a selected ending, and whether it has one.
async fn unselected_text(permit: &Permit<'_>, field: &Target) -> Result<Option<(String, bool)>> {
    let Some(whole) = field_text(permit, field).await? else {
        return Ok(None);
    };
    let selected = permit.observer.selected_text(field).await?;
    let rest = (whole.text.strip_suffix(&selected)).filter(|_| !selected.is_empty());
    Ok(Some((
        rest.unwrap_or(&whole.text).to_owned(),
        rest.is_some(),
    )))
}

/// `kept` is what the field held before `text` was typed.
async fn correct(
    permit: &Permit<'_>,
    keyboard: &Keyboard<'_>,
    field: &Target,
    kept: &str,
    text: &str,
) -> Result<()> {
    let wanted = format!("{kept}{text}");
    let has_arrived = |now: &Option<(String, bool)>| {
        now.as_ref()
            .is_none_or(|(now, _)| *now == wanted || !wanted.starts_with(now))
    };
    let wait = Wait::on_app(permit.observer, &field.view.location, ARRIVAL_TIME).await;
    let Some((now, is_completed)) = wait
        .until(|| unselected_text(permit, field), has_arrived)
        .await?
    else {
        return Ok(());
    };
    if has_gaps(&now, &wanted)
        && let Some(whole) = field_text(permit, field).await?
    {
        if is_same(
            &editing::change(permit, field, whole, &wanted).await?.text,
            &wanted,
        ) {
            return Ok(());
        }
        return Err(Error::failed(format!(
            "{} dropped some of the characters, so nothing after them was sent. Read it",
            mention(field.node())
        )));
    }
    if is_completed && now.to_lowercase().ends_with(&text.to_lowercase()) {
        keyboard.press(&[Chord::plain(Key::Delete)]).await?;
    }
    Ok(())
}

/// Whether `now` is `wanted` with characters missing from its middle. A field may cut off the end
/// at its limit, or take away the start, as when a comma makes a tag of it.
fn has_gaps(now: &str, wanted: &str) -> bool {
    let mut rest = wanted.chars();
    !wanted.contains(now) && now.chars().all(|own| rest.any(|other| other == own))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_characters_lost_from_the_middle_are_gaps() {
        assert!(has_gaps("~x.pdf", "~/tax.pdf"));
        for now in ["~/tax.pdf", "~/t", "pdf", "", "~/TAX.PDF", "~/tax.pdf!"] {
            assert!(!has_gaps(now, "~/tax.pdf"), "{now}");
        }
    }
}
