//! Replaces a field's text with a person's edits of the parts that differ, which the app's Undo takes back.

use deskhand_desktop::{Code, Error, Result};
use deskhand_platform::{Action, FieldText};
use deskhand_tree::{Role, States, outline::mention};

use super::{
    editing::{self, field_text, is_same, overwrite},
    edits::{applied, exact_edits},
    keyboard::Keyboard,
    text::focus_in_passing,
};
use crate::{
    act::{permit::Permit, settle::Expect},
    model::{
        fields::{holds_one_line, is_field},
        target::Target,
    },
    observe::masks::BULLET,
};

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
    focus_in_passing(permit, target).await?;
    // Neither has formatting to keep, or a text that can be compared.
    let is_whole = node.is(States::PASSWORD) || node.role == Role::SpinButton;
    if !is_whole && let Some(field) = field_text(permit, target).await? {
        return edit(permit, target, field, text).await;
    }
    if !is_whole && node.children.iter().any(is_field) {
        return replace_paragraph(permit, target, text).await;
    }
    if node.length.is_none() && !node.is(States::FILLED) && node.value == text {
        return Ok(Expect::Nothing);
    }
    if !(is_whole && permit.perform(node, Action::SetText(text.into())).await?) {
        overwrite(&Keyboard::for_element(permit, target).await?, target, text).await?;
    }
    Ok(Expect::Value(node.reference, text.into()))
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

async fn edit(
    permit: &Permit<'_>,
    target: &Target,
    field: FieldText,
    text: &str,
) -> Result<Expect> {
    let wanted = unmasked(permit, target, &field.text, text)?;
    if field.text == wanted {
        return Ok(Expect::Nothing);
    }
    let old = field.text.clone();
    let new = editing::change(permit, target, field, &wanted).await?;
    Ok(Expect::Checked {
        changed: new != old,
        met: is_same(&new, &wanted),
    })
}
