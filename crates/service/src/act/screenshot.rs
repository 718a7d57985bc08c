//! The operation `screenshot`. It is among the actions since it may have to raise its window.

use std::{fs, path::Path};

use deskhand_desktop::{
    Code, Error, Reply, Result, operation,
    reply::{MAX_REPLY_BYTES, Picture},
};
use deskhand_platform::Screenshot;
use deskhand_tree::{Arrange, States, WindowId, outline};

use super::{Actor, MAKE_WAY_TIME};
use crate::{
    model::{
        location::Location,
        view::{SHOWING, View},
    },
    observe::{LocationQuery, Observer, Wait},
    policy::check_picture,
};

pub async fn screenshot(actor: &mut Actor<'_>, request: &operation::Screenshot) -> Result<Reply> {
    let observer = actor.observer;
    let location = observer
        .locate(LocationQuery::new(&request.app, &request.window))
        .await?;
    let window = location.required_window()?.id;
    if observer.policy.binds() {
        check_window(observer, &location).await?;
    }
    let Screenshot { image, bounds } = match request.in_place {
        true => observer.capture(window, &observer.deadline()).await?,
        false => raise_and_capture(actor, &location, window).await?,
    };
    let mut path = observer.memory.pictures.keep(&image)?;
    if let Some(out) = &request.out {
        save_as(observer, &path, out)?;
        path.clone_from(out);
    }
    let mut text = None;
    if request.ocr {
        let location = Location {
            window: Some(window),
            ocr: true,
            ..location.clone()
        };
        let mut view = observer
            .view_within(&location, SHOWING, &observer.deadline())
            .await?;
        if let Some(cause) = view.picture.as_ref().and_then(|seen| seen.unread.clone()) {
            return Err(Error::new(Code::Unsupported, cause));
        }
        view.root
            .children
            .retain(|window| window.children.iter().any(|node| node.is(States::OCR)));
        view.root
            .children
            .iter_mut()
            .for_each(|window| window.children.retain(|node| node.is(States::OCR)));
        let options = outline::Options {
            max_bytes: MAX_REPLY_BYTES - 1000,
            offset: 0,
            all: false,
        };
        text = Some(if view.root.children.is_empty() {
            "No text was found.".into()
        } else {
            outline::outline(&view.into_snapshot(), options)
        });
    }
    let (width, height) = image.dimensions();
    let scale = f64::from(bounds.width) / f64::from(width.max(1));
    Ok(Reply::Screenshot(Picture {
        app: location.name(),
        path,
        width,
        height,
        bounds,
        scale,
        outline: text,
        notes: Vec::new(),
    }))
}

/// Refuses an agent the picture of a window in which a secret can be read.
async fn check_window(observer: &Observer<'_>, location: &Location) -> Result<()> {
    let (knows_any, deadline) = (
        !observer.passwords(&location.app).is_empty(),
        observer.deadline(),
    );
    let full = location.app.windows.iter().filter(|window| !window.dialog);
    let others = full.filter(|&window| Some(window) != location.main_window());
    let others = others.map(|window| window.id).collect();
    let view = match knows_any {
        true => {
            observer
                .view_skipping(location, others, SHOWING, &deadline)
                .await
        }
        false => {
            observer
                .tree_view(location, others, SHOWING, &deadline)
                .await
        }
    };
    match view {
        Ok(view) => check_picture(&view.root),
        // A picture is all that can be had of an app that does not answer.
        Err(error)
            if !knows_any && matches!(error.code, Code::Unresponsive | Code::NoPermission) =>
        {
            Ok(())
        }
        Err(error) => Err(error),
    }
}

fn save_as(observer: &Observer<'_>, kept: &Path, out: &Path) -> Result<()> {
    let is_png = out
        .extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("png"));
    if observer.policy.binds() && (!is_png || out.symlink_metadata().is_ok()) {
        return Err(Error::new(
            Code::Denied,
            "an agent may save a screenshot only as a new file that ends in .png",
        ));
    }
    let written = fs::read(kept).and_then(|png| fs::write(out, png));
    written.map_err(|error| {
        Error::new(
            Code::InvalidFile,
            format!("cannot write {}: {error}", out.display()),
        )
    })
}

/// Raises the window whose text a view lacks, for a step that needs it.
pub(super) async fn uncover(actor: &mut Actor<'_>, view: &View) -> Result<()> {
    let Some(window) = view.location.front_window() else {
        return Ok(());
    };
    let needs_pixels = view.front().is_some_and(|front| front.is(States::OCR));
    match raise_and_capture(actor, &view.location, window.id).await {
        Err(error) if needs_pixels || error.code == Code::Stopped => Err(error),
        _ => Ok(()),
    }
}

/// A window's picture. Raising a covered window moves the focus, so that takes the permit.
async fn raise_and_capture(
    actor: &mut Actor<'_>,
    location: &Location,
    window: WindowId,
) -> Result<Screenshot> {
    let observer = actor.observer;
    let capture = || async { Ok(observer.capture(window, &observer.deadline()).await) };
    let covered = match capture().await? {
        Err(error) if error.code == Code::Covered && observer.policy.may_act().is_ok() => error,
        other => return other,
    };
    let permit = actor.permit(&location.app).await?;
    permit.input().await?;
    permit.user.announce(&location.app, true);
    let raised = permit.arrange(window, Arrange::Focus).await;
    raised.map_err(|_| Error::new(Code::Unsupported, covered.message))?;
    // The launcher's bar takes a moment to make way.
    let wait = Wait::polling(observer, MAKE_WAY_TIME).waiting_for("the window to be uncovered");
    let is_uncovered =
        |shot: &Result<Screenshot>| !matches!(shot, Err(error) if error.code == Code::Covered);
    wait.until(capture, is_uncovered).await?
}
