//! Says how a live element is on another site, or for another record, than a step's target was.

use deskhand_desktop::Operation;
use deskhand_tree::{
    Node, States,
    keys::{Chord, Key},
    subject::{Difference, Subject, Text},
    text::{normalize, quote_start},
};

use super::RecordedTree;
use crate::{Step, subjects::is_same_site};

/// Says that the element at `path`, or else every page that shows, is not on the step's `site`.
pub(super) fn other_site(step: &Step, live: &Node, path: Option<&[usize]>) -> Option<String> {
    let wanted = step.checks.site.as_ref()?;
    let mut pages = match path {
        Some(path) => Vec::from_iter(
            live.lineage(path)
                .into_iter()
                .rfind(|it| !it.site.is_empty()),
        ),
        None => Vec::from_iter(live.walk().filter(|it| !it.site.is_empty())),
    };
    pages.retain(|page| path.is_some() || !page.is(States::HIDDEN));
    let site = pages
        .first()
        .map_or("no site".into(), |page| quote_start(&page.site, 100));
    let wanted_text = quote_start(wanted, 100);
    (!pages.iter().any(|page| is_same_site(wanted, &page.site)))
        .then(|| format!("the page is on {site}, and the step's `site` is {wanted_text}"))
}

/// Says how a live element acts on something else than the recorded one did.
pub(crate) fn other_record(
    step: &Step,
    was: &RecordedTree,
    sealed: &Subject,
    live: &Subject,
    node: &Node,
    is_final: bool,
) -> Option<String> {
    if step.checks.any_record {
        return None;
    }
    let is_delete = |chord: &String| chord.parse().is_ok_and(|it: Chord| it.key == Key::Delete);
    let deletes = matches!(&step.operation, Operation::Key(key) if key.chords.iter().any(is_delete))
        && !node.role.is_text_field()
        && !node.is(States::EDITABLE);
    let is_final = is_final || deletes || step.checks.irreversible;
    let overwrites = matches!(step.operation, Operation::Set(_))
        && node.is(States::MULTILINE)
        && !node.value.is_empty();
    // A file of the same name in another folder is another file.
    let is_other_document = (is_final || overwrites && sealed.is_empty())
        && !was.digests.is_same_document(sealed, live);
    // What the flow has entered itself takes the place of no record's name.
    let is_entered = |text: &Text| was.entered.values().any(|it| normalize(it) == text.form);
    let is_own_text =
        |it: &Difference| !sealed.is_item && !it.is_selection && it.now.iter().all(is_entered);
    let why = match was
        .digests
        .difference(sealed, live)
        .filter(|it| !is_own_text(it))
    {
        Some(difference) => difference.to_string(),
        None if is_other_document => format!(
            "it is in {}, and not in the recorded document",
            quote_start(&live.document, 80)
        ),
        None => return None,
    };
    Some(why + ". If any will do, give the step `any_record = true`")
}
