//! Chooses several files in a dialog: goes to their folder, and selects them in its list.

use std::{
    env, fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use deskhand_desktop::{Code, Error, Result};
use deskhand_platform::Button;
use deskhand_tree::{States, keys::Chord, outline::mention, text::quote_start};

use super::{Answering, CLOSE_TIME, handles};
use crate::{
    act::routes::{pointer, scroll::reveal, select::select},
    model::{
        file_dialog::{Design, FileDialog, may_read_as, quote_path},
        items::{is_selected, item_of},
        step::Selection,
        target::Target,
        view::View,
    },
    observe::{CALL_TIME, Wait},
};

pub(super) async fn choose(answering: &Answering<'_>) -> Result<()> {
    let (paths, design) = (&answering.choice.paths, answering.choice.dialog.design);
    let Some(folder) = paths.first().and_then(|it| it.parent()) else {
        return Ok(());
    };
    match design {
        Design::Panel => answering.go_to(folder).await?,
        Design::Pixels => walk_to(answering, folder).await?,
        Design::Field => {
            answering.enter(folder).await?;
            // Until then, the list may be that of another folder.
            let has_gone_there = |now: &FileDialog| {
                let is_typed = |it: Target| Path::new(&it.node().value) == folder;
                (!now.field().is_some_and(is_typed)).then_some(())
            };
            answering.await_part("that folder", has_gone_there).await?;
        }
    }
    let names = paths.iter().filter_map(|it| it.file_name()?.to_str());
    let names = Vec::from_iter(names);
    for (index, name) in names.iter().enumerate() {
        if index == 0 && design == Design::Pixels {
            uncover(answering, name).await?;
        }
        let mut entry = await_entry(answering, name).await?;
        if entry.node().is(States::HIDDEN) {
            reveal(answering.permit, &entry).await?;
            entry = await_entry(answering, name).await?;
        }
        let how = if index == 0 {
            Selection::Only
        } else {
            Selection::Add
        };
        select(answering.permit, &[entry], how).await?;
    }
    let dialog = whole_dialog(answering).await?;
    let is_chosen = |name: &&str| {
        dialog
            .entry(name)
            .is_some_and(|it| is_selected(&item_of(&it)))
    };
    if design == Design::Pixels {
        let note = "this dialog does not tell what is selected; check that the app has each file";
        (answering.permit.observer.progress).note(|attempt| attempt.notes.push(note.into()));
    } else if !names.iter().all(is_chosen) {
        let name = mention(dialog.target.node());
        let message = format!("{name} takes one file at a time. It is still open");
        return Err(Error::invalid(message));
    }
    answering.confirm().await
}

/// Goes from the home folder to another by double clicks. A dialog that has no tree takes a typed
/// folder for its answer.
async fn walk_to(answering: &Answering<'_>, folder: &Path) -> Result<()> {
    let home = env::home_dir().unwrap_or_default();
    let refuse = |why: String| {
        let message = format!(
            "this dialog has no tree, and {why}. It is still open; give one file at a time"
        );
        Error::new(Code::Unsupported, message)
    };
    let outside = |_| refuse("takes several files only from within the home folder".into());
    let steps = folder.strip_prefix(&home).map_err(outside)?;
    let folders = folder.ancestors().take(steps.components().count());
    let mut all = folders.chain(answering.choice.paths.iter().map(PathBuf::as_path));
    if let Some(path) = all.find(|it| has_look_alike(it)) {
        return Err(refuse(format!(
            "{} could be mistaken for another name",
            quote_path(path)
        )));
    }
    answering.go_home().await?;
    for name in steps {
        let name = name.to_string_lossy();
        uncover(answering, &name).await?;
        let entry = await_entry(answering, &name).await?;
        pointer::click(answering.permit, &entry, Button::Left, 2).await?;
        let listed = |it: &FileDialog| handles(it.target.node().walk());
        let old = handles(entry.view.root.walk());
        let has_changed = |now: &FileDialog| (!listed(now).is_subset(&old)).then_some(());
        answering.await_part("that folder", has_changed).await?;
    }
    Ok(())
}

/// Deselects a folder's first entry if the name is not to be seen, since a selected row cannot be read.
async fn uncover(answering: &Answering<'_>, name: &str) -> Result<()> {
    match answering.dialog().await?.entry(name) {
        Some(_) => Ok(()),
        None => answering.press(&[Chord::shortcut(' ')]).await,
    }
}

/// Whether its folder has another name that reads the same in pixels.
fn has_look_alike(path: &Path) -> bool {
    let own = path.file_name().unwrap_or_default();
    let entries = path.parent().and_then(|it| fs::read_dir(it).ok());
    let mut names = entries
        .into_iter()
        .flatten()
        .flatten()
        .map(|it| it.file_name());
    names.any(|it| it != own && may_read_as(&it.to_string_lossy(), &own.to_string_lossy()))
}

/// The dialog, with the entries that are scrolled away.
async fn whole_dialog(answering: &Answering<'_>) -> Result<FileDialog> {
    let mut dialog = answering.dialog().await?;
    if dialog.design != Design::Pixels {
        let observer = answering.permit.observer;
        let whole = observer.read_whole(&answering.location, dialog.handle(), CALL_TIME);
        let (whole, mut view) = (whole.await?.root, View::clone(&dialog.target.view));
        if let Some(node) = view.root.at_mut(&dialog.target.path) {
            *node = whole;
        }
        dialog.target.view = Arc::new(view);
    }
    Ok(dialog)
}

async fn await_entry(answering: &Answering<'_>, name: &str) -> Result<Target> {
    let wait = Wait::on_app(answering.permit.observer, &answering.location, CLOSE_TIME).await;
    let look = || async { Ok(whole_dialog(answering).await?.entry(name)) };
    wait.until(look, Option::is_some).await?.ok_or_else(|| {
        let message = format!(
            "the file dialog does not list {} where it can be read. It is still open; give one file at a time",
            quote_start(name, 200)
        );
        Error::new(Code::NotFound, message)
    })
}
