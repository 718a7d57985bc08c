//! Tells whether a step has saved the document. Some apps show nothing when they do.

use deskhand_platform::Document;

use super::{Before, Note};
use crate::{
    model::{location::Location, step::Step},
    observe::Observer,
};

/// The file of the app's main window as it is before a step, if that step could save it.
pub async fn document_before(
    observer: &Observer<'_>,
    step: &Step,
    location: &Location,
) -> Option<Document> {
    match step {
        Step::Keys { .. } | Step::Menu { .. } | Step::Click(_) => {
            shown_file(observer, location).await
        }
        _ => None,
    }
}

/// The note that the file has been written since then, if it has.
pub(super) async fn saved(observer: &Observer<'_>, before: &Before<'_>) -> Option<Note> {
    let old = before.document.as_ref()?;
    let new = shown_file(observer, &before.view.location).await?;
    let name = new.path.file_name()?.display().to_string();
    (new.path == old.path && new.modified != old.modified).then_some(Note::Saved(name))
}

/// The file that the app's main window shows, if that is known.
pub async fn shown_file(observer: &Observer<'_>, location: &Location) -> Option<Document> {
    let (title, deadline) = (&location.main_window()?.title, observer.deadline());
    (observer.reader.document(location.app.key, title, &deadline)).await
}
