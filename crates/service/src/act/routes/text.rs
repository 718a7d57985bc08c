//! Types text: by the app's own action, else by keys or pasting. The files beside it select and
//! replace a text that they find.

use deskhand_desktop::{Code, Error, Outcome, Result};
use deskhand_platform::Action;
use deskhand_tree::{Role, States, outline::mention};

use super::{Entering, keyboard::Keyboard};
use crate::{
    act::{permit::Permit, settle::Expect},
    model::{
        fields::{goes_as_keys, is_field},
        step::Step,
        target::Target,
        text_job::{TextAction, TextJob},
    },
};

mod completion;
mod find;
mod select;
mod substitute;

use completion::enter_exactly;
pub(super) use completion::type_exactly;

/// Selects or replaces a text, in the target or in the document that it stands for.
pub(super) async fn do_job(permit: &Permit<'_>, job: &TextJob, aim: &Target) -> Result<Expect> {
    match &job.action {
        TextAction::Select(caret) => Box::pin(select::select_text(permit, job, *caret, aim)).await,
        TextAction::Replace { new, .. } => {
            Box::pin(substitute::replace_matches(permit, job, new, aim)).await
        }
    }
}

pub(super) async fn type_into(
    permit: &Permit<'_>,
    target: &Target,
    text: &str,
    keys: bool,
    entering: &mut Entering,
) -> Result<Expect> {
    let node = target.node();
    if text.is_empty() {
        return Ok(Expect::Nothing);
    }
    if goes_as_keys(node, text, keys) {
        if node.role.is_control()
            && !is_field(node)
            && !keys
            && !node.is(States::FOCUSED)
            && node.role != Role::Terminal
        {
            let message = format!(
                "{} takes no text. Use click or set, or force key events with keys",
                mention(node)
            );
            return Err(Error::new(Code::Unsupported, message));
        }
        let keyboard = Keyboard::for_element(permit, target).await?;
        let parts = text.split_inclusive(['\t', '\n']).map(|part| Step::Type {
            text: part.to_owned(),
            keys: true,
        });
        entering
            .send_in_parts(permit, &keyboard, target, parts.collect())
            .await?;
        let stays_here = is_field(node) && !text.contains(['\n', '\t']);
        return Ok(if stays_here {
            Expect::Typed(node.reference, text.into())
        } else {
            entering.expect()
        });
    }
    focus_in_passing(permit, target).await?;
    if !permit
        .perform(node, Action::InsertText(text.into()))
        .await?
    {
        let by_keys = async {
            let keyboard = Keyboard::for_element(permit, target).await?;
            let entered = keyboard.insert(text, node);
            enter_exactly(permit, &keyboard, target, text, entered).await
        };
        if let Err(error) = by_keys.await {
            let is_empty = node.value.is_empty() && !node.is(States::FILLED);
            fill_without_keys(permit, target, is_empty, text, error).await?;
        }
    }
    Ok(Expect::Typed(node.reference, text.into()))
}

/// Focuses a field that is being filled, so that a Return that follows goes to it. An app in the
/// background is left there.
pub(super) async fn focus_in_passing(permit: &Permit<'_>, target: &Target) -> Result<()> {
    let (node, location) = (target.node(), &target.view.location);
    if location.app.frontmost && !node.is(States::FOCUSED) {
        // The focus must not move under the keys of another client.
        permit.input().await?;
        if !permit.perform(node, Action::Focus).await?
            && let Err(error) = Keyboard::for_element(permit, target).await
            && matches!(error.code, Code::Stopped | Code::Unresponsive)
        {
            return Err(error);
        }
    }
    Ok(())
}

/// Where the desktop takes no keys, an empty field is still filled: it has nothing to lose
/// with its history. Otherwise this gives back the error.
pub(super) async fn fill_without_keys(
    permit: &Permit<'_>,
    target: &Target,
    is_empty: bool,
    text: &str,
    error: Error,
) -> Result<()> {
    let has_no_keys = (error.code, error.outcome) == (Code::Unsupported, Outcome::NotSent);
    match is_empty
        && has_no_keys
        && permit
            .perform(target.node(), Action::SetTextSilently(text.into()))
            .await?
    {
        true => Ok(()),
        false => Err(error),
    }
}
