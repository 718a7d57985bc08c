//! Replaces a field's text with a person's edits of the parts that differ, which the app's Undo takes back.

use std::time::Duration;

use deskhand_desktop::{Code, Error, Outcome, Result};
use deskhand_platform::{Action, FieldText};
use deskhand_tree::{Node, Role, States, outline::mention};

use super::{
    commit::{Visit, is_in_toolbar},
    editing::{self, field_text, is_same, overwrite},
    edits::{Edit, MAX_EDITS, applied, edits, exact_edits},
    inserts::require_spared,
    keyboard::Keyboard,
    text::{fill_without_keys, focus_in_passing},
};
use crate::{
    act::{maybe_sent, permit::Permit, settle::Expect},
    model::{
        document::{Part, is_paragraph},
        fields::{holds_one_line, is_field},
        focus::is_in_page,
        target::Target,
    },
    observe::{Wait, masks::BULLET},
};

/// How long a password may take to show in its field.
const PASSWORD_TIME: Duration = Duration::from_secs(2);

/// Replaces a field's text, and has the app take the edit as finished.
pub(super) async fn replace_text(
    permit: &Permit<'_>,
    target: &Target,
    text: &str,
) -> Result<Expect> {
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
    if node.length.is_none()
        && !node.is(States::FILLED)
        && node.value == text
        && node.children.is_empty()
    {
        focus_in_passing(permit, target).await?;
        return Ok(Expect::Nothing);
    }
    let visit = Visit::begin(permit, target).await?;
    if node.is(States::PASSWORD) {
        return replace_password(&visit, text).await;
    }
    // A spin button has no formatting to keep, and no text that can be compared.
    if node.role != Role::SpinButton {
        if let Some(field) = field_text(permit, target).await? {
            let wanted = unmasked(permit, target, &field.text, text)?;
            if is_paragraph(node) && !is_in_page(target) {
                let mut shown = field.text.clone();
                (permit.observer.passwords(&target.view.location.app)).blot_out(&mut shown);
                let planned = edits(&field, &wanted, MAX_EDITS);
                require_spared(&field.inserts, &planned, &Vec::from_iter(shown.chars()))?;
                let expect = edit_field(&visit, field, &wanted, Vec::new()).await?;
                return with_new_paragraphs(permit, target, text, expect).await;
            }
            return edit_field(&visit, field, &wanted, Vec::new()).await;
        }
        if node.children.iter().any(is_field) {
            return replace_paragraph(permit, target, text).await;
        }
    }
    overwrite_whole(&visit, text).await
}

/// A paragraph keeps only one of several lines, so those are looked for in its document.
async fn with_new_paragraphs(
    permit: &Permit<'_>,
    paragraph: &Target,
    text: &str,
    expect: Expect,
) -> Result<Expect> {
    let around = (paragraph.lineage().into_iter()).rfind(|it| it.role == Role::Document);
    let (Expect::Checked { met: false, .. }, Some(around), true) =
        (&expect, around, text.contains('\n'))
    else {
        return Ok(expect);
    };
    let around = Target::of(&paragraph.view, around);
    let now = (permit.observer.document(&around).await).map_err(maybe_sent)?;
    let wanted = Vec::from_iter(text.split('\n'));
    // A list puts its number or bullet before each.
    let holds = |(part, line): (&Part, &&str)| {
        let own = now.slice(&part.range);
        own.strip_suffix(*line).is_some_and(|marker| {
            marker.is_empty() || marker.ends_with(' ') && !marker.trim_end().contains(' ')
        })
    };
    let is_there = |parts: &[Part]| parts.iter().zip(&wanted).all(holds);
    Ok(match now.parts.windows(wanted.len()).any(is_there) {
        true => Expect::Checked {
            changed: true,
            met: true,
        },
        false => expect,
    })
}

/// Replaces all of a text that cannot be edited in parts.
pub(super) async fn overwrite_whole(visit: &Visit<'_>, text: &str) -> Result<Expect> {
    let (permit, target, node) = (visit.permit, visit.target, visit.target.node());
    let is_direct =
        node.role == Role::SpinButton && permit.perform(node, Action::SetText(text.into())).await?;
    if !is_direct {
        write_by_keys(permit, target, text).await?;
    }
    visit.commit(is_direct).await?;
    Ok(Expect::Value(node.reference, text.into()))
}

/// Fills an empty field with a secret, if the field turns out to hide its text.
pub(super) async fn set_hidden(permit: &Permit<'_>, target: &Target, text: &str) -> Result<Expect> {
    let node = target.node();
    if !permit
        .perform(node, Action::SetHiddenText(text.into()))
        .await?
    {
        let message = format!(
            "a secret goes only into a password field, and {} is none",
            mention(node)
        );
        return Err(Error::new(Code::Denied, message));
    }
    let visit = Visit::begin(permit, target).await.map_err(maybe_sent)?;
    visit.commit(true).await?;
    Ok(Expect::Anything)
}

async fn write_by_keys(permit: &Permit<'_>, target: &Target, text: &str) -> Result<()> {
    let typed =
        async { overwrite(&Keyboard::for_element(permit, target).await?, target, text).await };
    match typed.await {
        // Neither a password nor a number has a history worth keeping.
        Err(error) => {
            let is_whole =
                target.node().is(States::PASSWORD) || target.node().role == Role::SpinButton;
            fill_without_keys(permit, target, is_whole, text, error).await
        }
        done => done,
    }
}

/// Only a password's length can be read back, so that is what tells whether the app took it.
async fn replace_password(visit: &Visit<'_>, text: &str) -> Result<Expect> {
    let (permit, target) = (visit.permit, visit.target);
    let (node, location) = (target.node(), &target.view.location);
    let lengths = [text.chars().count(), text.encode_utf16().count()];
    let fits = |now: &Node| match now.length {
        Some(length) => lengths.contains(&length),
        None if now.is(States::PASSWORD) => now.is(States::FILLED) != text.is_empty(),
        // Only we mask this field, and its app may group the digits.
        None => {
            let bare = |text: &str| text.replace(|c: char| !c.is_alphanumeric(), "");
            lengths.contains(&now.value.chars().count())
                || !bare(text).is_empty() && bare(&now.value) == bare(text)
        }
    };
    let write = async |text: &str| match permit.perform(node, Action::SetText(text.into())).await? {
        true => Ok(true),
        false => write_by_keys(permit, target, text).await.map(|()| false),
    };
    // An old password of the same length would pass for the new one.
    let look = || permit.observer.password_field(target);
    if fits(&look().await?) {
        write("").await?;
    }
    let is_direct = write(text).await?;
    let check = async {
        let wait = Wait::on_app(permit.observer, location, PASSWORD_TIME).await;
        wait.until(look, fits).await?;
        visit.commit(is_direct).await?;
        Ok(fits(&look().await?))
    };
    match unless_gone(check.await)? {
        None => Ok(Expect::Anything),
        Some(true) => Ok(Expect::Checked {
            changed: true,
            met: true,
        }),
        Some(false) => Err(Error::failed(format!(
            "{} did not take the whole password. It may limit the length or the characters",
            mention(node)
        ))
        .with_outcome(Outcome::Unknown)),
    }
}

/// Gives `None` for a field that has gone since its edit, as one does that submits itself.
fn unless_gone<T>(read: Result<T>) -> Result<Option<T>> {
    match read {
        Err(error) if error.code == Code::Stale => Ok(None),
        read => read.map(Some).map_err(maybe_sent),
    }
}

/// A word processor's document has no text of its own, and shows only some of its paragraphs.
async fn replace_paragraph(permit: &Permit<'_>, document: &Target, text: &str) -> Result<Expect> {
    match &document.node().children[..] {
        [only] if only.value.is_empty() => {
            Box::pin(replace_text(
                permit,
                &Target::of(&document.view, only),
                text,
            ))
            .await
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

/// The client's text, with what was masked in the field put back.
fn unmasked(permit: &Permit<'_>, target: &Target, old: &str, text: &str) -> Result<String> {
    let mut shown = old.to_owned();
    if !permit
        .observer
        .passwords(&target.view.location.app)
        .blot_out(&mut shown)
    {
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

/// Edits a field to the wanted text, by the `planned` edits if there are any, and finishes the visit.
pub(super) async fn edit_field(
    visit: &Visit<'_>,
    field: FieldText,
    wanted: &str,
    planned: Vec<Edit>,
) -> Result<Expect> {
    let (permit, target) = (visit.permit, visit.target);
    if field.text == wanted {
        visit.end().await?;
        return Ok(Expect::Nothing);
    }
    let old = field.text.clone();
    let edited = editing::change_by(permit, target, field, wanted, planned).await?;
    let (mut new, mut is_taken) = (edited.text, false);
    if visit.commit(!edited.by_keys).await? {
        let Some(field) = unless_gone(field_text(permit, target).await)?.flatten() else {
            return Ok(Expect::Anything);
        };
        // An address bar drops its text when it is left, and takes it only on Return.
        is_taken = !(field.text == old && new != old && is_in_toolbar(target));
        new = if is_taken {
            field.text
        } else {
            let again = editing::change(permit, target, field, wanted).await;
            again.map_err(maybe_sent)?.text
        };
    }
    if new == old && !is_same(&new, wanted) {
        return Err(kept_old_text(target.node()));
    }
    if !is_taken && is_in_toolbar(target) && new != old && is_same(&new, wanted) {
        return Ok(Expect::AwaitsReturn);
    }
    Ok(Expect::Checked {
        changed: new != old,
        met: is_same(&new, wanted),
    })
}

pub(super) fn kept_old_text(field: &Node) -> Error {
    let message = format!(
        "{} did not take the value, and holds its old text. See whether the app says why",
        mention(field)
    );
    Error::failed(message).with_outcome(Outcome::NoChange)
}
