//! Rests the pointer on a target, and waits for what that brings up.

use std::time::Duration;

use deskhand_desktop::Result;
use deskhand_tree::diff::{ChangeKind, diff};

use super::pointer;
use crate::{
    act::{maybe_sent, permit::Permit, settle::Expect},
    model::target::Target,
    observe::Wait,
};

/// Tool tips come after half a second to a second and a half.
const TIP_TIME: Duration = Duration::from_secs(2);

pub(super) async fn hover(permit: &Permit<'_>, target: &Target) -> Result<Expect> {
    let (observer, location) = (permit.observer, &target.view.location);
    let old_tip = observer.tool_tip(location).await;
    pointer::rest(permit, target).await?;
    let has_appeared = || async {
        if observer
            .tool_tip(location)
            .await
            .is_some_and(|tip| Some(tip) != old_tip)
        {
            return Ok(true);
        }
        let changes = diff(
            &target.view.root,
            &observer.view_again(location).await?.root,
        );
        Ok(changes.iter().any(|it| it.kind == ChangeKind::Added))
    };
    let wait = Wait::on_app(observer, location, TIP_TIME).await;
    let has_appeared = wait
        .until(has_appeared, |it| *it)
        .await
        .map_err(maybe_sent)?;
    Ok(match observer.tool_tip(location).await {
        Some(_) => Expect::Checked {
            changed: true,
            met: true,
        },
        None if has_appeared => Expect::Anything,
        None => Expect::MoreInput,
    })
}
