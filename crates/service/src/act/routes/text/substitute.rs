//! Replaces the matches of a text, by edits of only the characters that differ.

use std::{ops::Range, time::Duration};

use deskhand_desktop::{Code, Error, Result};
use deskhand_platform::{Action, FieldText, Insert, Run};
use deskhand_tree::{
    Node, States,
    format::Mark,
    keys::{Chord, Key},
    outline::mention,
};

use super::{
    find::{Found, find},
    select::{Cursor, enter_shape, leave_shape},
};
use crate::{
    act::{
        maybe_sent,
        permit::Permit,
        routes::{
            commit::Visit,
            editing::field_text,
            edits::{Edit, MAX_EDITS, applied, edits, keeping_links},
            inserts::edits_sparing,
            replace::edit_field,
        },
        settle::{Expect, TextReport},
    },
    model::{
        document::{Document, Part, is_paragraph, takes_caret},
        fields::holds_one_line,
        focus::is_in_page,
        search::{Haystack, are_alike},
        target::Target,
        text_job::{TextAction, TextJob},
    },
    observe::Wait,
};

/// How many of the replacements a reply shows.
const SAMPLES: usize = 3;
/// How long an edit by keys may take to show in a document.
const EDIT_TIME: Duration = Duration::from_secs(5);

pub async fn replace_matches(
    permit: &Permit<'_>,
    job: &TextJob,
    new: &str,
    aim: &Target,
) -> Result<Expect> {
    let found = find(permit.observer, job, aim).await?;
    let (old, node) = (&job.query.text, found.target.node());
    let parts = found
        .matches
        .iter()
        .flat_map(|it| found.document.parts_in(it));
    let is_fixed =
        |it: &Node| !takes_caret(it) || it.states.intersects(States::READONLY | States::DISABLED);
    if parts.clone().any(|part| is_fixed(&part.node)) {
        let message = format!("{} cannot be edited there. Nothing was sent", mention(node));
        return Err(Error::new(Code::Disabled, message));
    }
    if holds_one_line(node) && new.contains(['\n', '\t']) {
        let field = mention(node);
        return Err(Error::invalid(format!(
            "{field} takes no line break or tab"
        )));
    }
    if old == new {
        return Ok(Expect::Nothing);
    }
    let is_one_field = matches!(&found.document.parts[..], [only] if only.node.handle == node.handle)
        && (!is_paragraph(node) || is_in_page(&found.target));
    let now = match is_one_field {
        true => Some(in_field(permit, &found, old, new).await?),
        false => in_paragraphs(permit, &found, old, new).await?,
    };
    let count = found.matches.len();
    let mut notes = match now {
        Some(now) => notes(&found, &now, old, new),
        None => vec![format!(
            "{count} replaced as tracked changes, so the old text shows until they are accepted"
        )],
    };
    if matches!(job.action, TextAction::Replace { all: true, .. }) {
        notes.extend(
            found
                .document
                .omitted
                .iter()
                .take(2)
                .map(ToString::to_string),
        );
    }
    Ok(Expect::Text(Box::new(TextReport {
        place: node.without_children(),
        is_edited: true,
        notes,
    })))
}

/// Edits a field that holds its whole text, and returns that text afterwards.
async fn in_field(permit: &Permit<'_>, found: &Found, old: &str, new: &str) -> Result<Document> {
    let target = &found.target;
    let visit = Visit::begin(permit, target).await?;
    let field = field_text(permit, target).await?;
    let is_as_found = |field: &FieldText| {
        let text = Vec::from_iter(field.text.chars());
        let own = |it: &Range<usize>| String::from_iter(text.get(it.clone()).unwrap_or_default());
        found.matches.iter().all(|it| are_alike(&own(it), old))
    };
    let field = field.filter(is_as_found).ok_or_else(|| changed(target))?;
    let (boundaries, shown) = (field.boundaries.as_deref(), &found.document.text);
    let mut planned = Vec::new();
    for range in &found.matches {
        planned.extend(edits_sparing(
            &field.inserts,
            range,
            (old, new),
            boundaries,
            shown,
        )?);
    }
    // More edits than this are joined, and would then take in what lies between them.
    if planned.len() > MAX_EDITS && !field.inserts.is_empty() {
        return Err(too_many(found));
    }
    let wanted = applied(&field.text, &planned);
    if planned.len() > MAX_EDITS && edits(&field, &wanted, MAX_EDITS).len() > MAX_EDITS {
        return Err(too_many(found));
    }
    let planned = keeping_links(
        &planned,
        &Vec::from_iter(field.text.chars()),
        &links(permit, found).await?,
    );
    let expect = edit_field(&visit, field, &wanted, planned).await?;
    if matches!(expect, Expect::Checked { met: false, .. }) {
        return Err(not_as_meant(target));
    }
    (permit.observer.document(target).await).map_err(maybe_sent)
}

/// Edits a document's paragraphs from the last to the first, and returns its text afterwards. That is
/// `None` if the app tracks the changes, and so keeps the old text beside the new.
async fn in_paragraphs(
    permit: &Permit<'_>,
    found: &Found,
    old: &str,
    new: &str,
) -> Result<Option<Document>> {
    let (observer, target) = (permit.observer, &found.target);
    if found.matches.len() > MAX_EDITS {
        return Err(too_many(found));
    }
    let mut planned = Vec::new();
    for range in &found.matches {
        let (boundaries, inserts) = structure(permit, found.document.parts_in(range)).await?;
        let shown = &found.document.text;
        planned.extend(edits_sparing(
            &inserts,
            range,
            (old, new),
            Some(&boundaries),
            shown,
        )?);
    }
    let steps = keeping_links(&planned, &found.document.text, &links(permit, found).await?);
    if steps.len() > MAX_EDITS {
        return Err(too_many(found));
    }
    let is_spread = |edit: &Edit| {
        let parts = found.document.parts_in(&edit.range);
        parts.iter().any(|it| it.container != parts[0].container)
    };
    if planned.iter().any(is_spread) {
        let message =
            "that text lies in several cells or boxes. Nothing was sent; take them one by one";
        return Err(Error::new(Code::Unsupported, message));
    }
    // `document` holds for the text before this place.
    let (mut document, mut unedited) = (found.document.clone(), usize::MAX);
    for (done, edit) in steps.iter().rev().enumerate() {
        let made = async {
            if edit.range.end > unedited {
                document = observer.document(target).await?;
            } else if !is_current(permit, target, &document, &edit.range).await? {
                let now = observer.document(target).await?;
                if now.text.get(..edit.range.end) != document.text.get(..edit.range.end) {
                    return Err(changed(target));
                }
                document = now;
            }
            make(permit, target, &document, edit).await
        };
        made.await.map_err(|error| match done {
            0 => error,
            _ => Error {
                message: format!("after {done} of {} edits: {}", steps.len(), error.message),
                ..maybe_sent(error)
            },
        })?;
        unedited = edit.range.start;
    }
    // Page breaks move, and new paragraphs of a list get numbers.
    let bare = |text: &str| text.replace('\n', "");
    let wanted = bare(&applied(&String::from_iter(&found.document.text), &planned));
    let now = observer.document(target).await.map_err(maybe_sent)?;
    let has_new_lines = [old, new].iter().any(|text| text.contains('\n'));
    let is_as_meant = match has_new_lines {
        true => now.text != found.document.text,
        false => {
            holds_all(&now, &found.document, &planned)
                || bare(&String::from_iter(&now.text)) == wanted
        }
    };
    if is_as_meant {
        return Ok(Some(now));
    }
    // The old text of the first match lies within this.
    let end = (found.matches[0].end + new.chars().count()).min(now.text.len());
    let first = found.matches[0].start..end;
    let is_tracked = observer.has_mark(&target.view.location, &now, &first, &Mark::Deleted);
    match is_tracked.await.map_err(maybe_sent)? {
        true => Ok(None),
        false => Err(not_as_meant(target)),
    }
}

/// Whether a document has each edited paragraph as it should be. Other parts, such as the header of
/// the page that shows, may have come or gone.
fn holds_all(now: &Document, before: &Document, edits: &[Edit]) -> bool {
    let now = String::from_iter(now.text.iter().filter(|&&c| c != '\n'));
    before.parts.iter().all(|part| {
        let own = edits.iter().filter(|edit| {
            part.range.start <= edit.range.start && edit.range.start <= part.range.end
        });
        let own = Vec::from_iter(own.map(|edit| Edit {
            range: part.own(&edit.range),
            text: edit.text.clone(),
        }));
        own.is_empty() || now.contains(&applied(&before.slice(&part.range), &own).replace('\n', ""))
    })
}

/// The links that the matches touch. One that reaches beyond a match is cut just outside it.
async fn links(permit: &Permit<'_>, found: &Found) -> Result<Vec<Range<usize>>> {
    let (location, mut links) = (&found.target.view.location, Vec::<Range<usize>>::new());
    for range in found.matches.iter().take(MAX_EDITS) {
        for part in found.document.parts_in(range) {
            let around = part.own(&(range.start.saturating_sub(1)..range.end + 1));
            let runs = permit
                .observer
                .formats(location, &part.node, around)
                .await?;
            let link = |run: &Run| run.format.only(|mark| matches!(mark, Mark::Link(_)));
            for runs in runs.chunk_by(|a, b| link(a) == link(b)) {
                let (first, last, at) = (&runs[0], &runs[runs.len() - 1], part.range.start);
                let own = at + first.range.start..at + last.range.end;
                links.extend((!link(first).is_empty()).then_some(own));
            }
        }
    }
    Ok(links)
}

/// The places in a document at which the formatting of these parts changes, and their inserts.
pub(super) async fn structure(
    permit: &Permit<'_>,
    parts: &[Part],
) -> Result<(Vec<usize>, Vec<Insert>)> {
    let (reader, mut boundaries, mut inserts) = (permit.observer.reader, Vec::new(), Vec::new());
    for part in parts {
        let field = reader
            .field_text(&part.node.handle, &permit.observer.deadline())
            .await?;
        let (field, start) = (field.unwrap_or_default(), part.range.start);
        boundaries.push(start);
        boundaries.extend(field.boundaries.iter().flatten().map(|at| at + start));
        inserts.extend(field.inserts.into_iter().map(|insert| Insert {
            range: insert.range.start + start..insert.range.end + start,
            ..insert
        }));
    }
    Ok((boundaries, inserts))
}

/// Whether the parts of a range still hold the text up to its end. An edit can move text to another page.
async fn is_current(
    permit: &Permit<'_>,
    target: &Target,
    document: &Document,
    range: &Range<usize>,
) -> Result<bool> {
    for part in document.parts_in(range) {
        let start = document.slice(&(part.range.start..range.end.min(part.range.end)));
        match permit
            .observer
            .own_text(&target.view.location, &part.node)
            .await
        {
            Ok(Some(now)) if now.starts_with(&start) => {}
            Err(error) if error.code != Code::Stale => return Err(error),
            _ => return Ok(false),
        }
    }
    Ok(true)
}

/// Makes one edit: by the app's own action, else by pasting over a selection. Neither sets off autocorrect.
async fn make(
    permit: &Permit<'_>,
    target: &Target,
    document: &Document,
    edit: &Edit,
) -> Result<()> {
    // The action would make a line break where keys make a new paragraph.
    if let [part] = document.parts_in(&edit.range)
        && !edit.text.contains('\n')
        && !document.is_near_page_break(&edit.range)
    {
        if part.is_in_shape {
            enter_shape(permit, target, &part.node).await?;
        } else {
            leave_shape(permit, target, &part.node).await?;
        }
        // The caret brings the paragraph into view. One that is out of view would not outlast its edit.
        let own = part.own(&edit.range);
        (permit.perform(&part.node, Action::SelectText(own.end..own.end))).await?;
        let action = Action::ReplaceText(own, edit.text.clone());
        if permit.perform(&part.node, action).await? {
            return Ok(());
        }
    }
    let (observer, before) = (permit.observer, permit.observer.document(target).await?);
    let cursor = Cursor::new(permit, target, document, &edit.range).await?;
    cursor.select(&edit.range).await?;
    cursor.require_focus().await?;
    match edit.text.as_str() {
        "" => cursor.keyboard.press(&[Chord::plain(Key::Delete)]).await?,
        text => cursor.keyboard.paste_or_type(text, target.node()).await?,
    }
    let wait = Wait::on_app(observer, &target.view.location, EDIT_TIME).await;
    let now = wait.until(|| observer.document(target), |now| now.text != before.text);
    match now.await.map_err(maybe_sent)?.text == before.text {
        true => Err(not_as_meant(target)),
        false => Ok(()),
    }
}

/// Tells how many were replaced, how the first ones now read, and what was left.
fn notes(found: &Found, now: &Document, old: &str, new: &str) -> Vec<String> {
    let (text, length) = (Haystack::new(&now.text), new.chars().count());
    let before = Haystack::new(&found.document.text);
    let (count, old_length) = (found.matches.len(), old.chars().count());
    let samples = found
        .matches
        .iter()
        .take(SAMPLES)
        .enumerate()
        .map(|(earlier, range)| {
            let start = range.start + earlier * length - earlier * old_length;
            text.in_context(&(start..start + length))
        });
    let rest = if count > SAMPLES { ", …" } else { "" };
    let mut notes = vec![format!(
        "{count} replaced: {}{rest}",
        Vec::from_iter(samples).join(", ")
    )];
    let is_left = |it: &Range<usize>| {
        let overlaps = |own: &Range<usize>| own.start < it.end && it.start < own.end;
        !found.matches.iter().any(overlaps) && !are_alike(&before.slice(it.clone()), new)
    };
    let left = Vec::from_iter(before.find_similar(old).into_iter().filter(is_left));
    notes.extend(left.first().map(|first| {
        let (count, first) = (left.len(), before.in_context(first));
        format!("{count} left that differ in letter case, quotes or spacing, such as {first}")
    }));
    notes
}

fn too_many(found: &Found) -> Error {
    let message = format!(
        "{} has that text {} times, which is more than its Undo could take back. Nothing was sent; \
         use the app's own Find and Replace",
        mention(found.target.node()),
        found.matches.len()
    );
    Error::new(Code::Unsupported, message)
}

fn changed(target: &Target) -> Error {
    let message = format!("{} has changed meanwhile. Read it", mention(target.node()));
    Error::new(Code::Stale, message)
}

fn not_as_meant(target: &Target) -> Error {
    maybe_sent(Error::failed(format!(
        "{} does not hold the text as it was meant. Read it; its Undo takes back what was done",
        mention(target.node())
    )))
}
