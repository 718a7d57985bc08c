//! Finds the document that holds a step's text, and the places of that text in it.

use std::ops::Range;

use deskhand_desktop::{Code, Error, Result, operation::TextQuery};
use deskhand_tree::{
    Role, States,
    format::Mark,
    outline::mention,
    text::{quote, quote_start},
};

use crate::{
    model::{
        document::{Document, is_sheet},
        search::{Haystack, sides},
        target::{Target, modal_over},
        text_job::{TextAction, TextJob},
    },
    observe::{Observer, masks::BULLET},
};

const MAX_LISTED: usize = 8;
const MAX_NEAR_MISSES: usize = 3;
/// How many fields or documents of one kind are searched.
const MAX_PLACES: usize = 40;

/// How many matches are checked for being deleted. More than this are too many to act on anyway.
const MAX_CHECKED: usize = 100;

/// A document with at least one match.
pub(super) struct Found {
    pub target: Target,
    pub document: Document,
    pub matches: Vec<Range<usize>>,
}

/// Finds the one match of a step's text, or all of them if it is for all.
pub(super) async fn find(observer: &Observer<'_>, job: &TextJob, aim: &Target) -> Result<Found> {
    if aim.node().is(States::PASSWORD) {
        let field = mention(aim.node());
        let message = format!("{field} is a password field, which is not searched. Use set");
        return Err(Error::new(Code::Denied, message));
    }
    let mut searched = Vec::new();
    for group in job.places(aim) {
        let mut hits = Vec::new();
        for target in group.into_iter().take(MAX_PLACES) {
            if is_sheet(target.node()) {
                return Err(in_sheet(job, &target));
            } else if is_open_to_search(observer, &target) {
                let document = observer.document(&target).await?;
                let matches = matches_in(observer, &target, &document, &job.query).await?;
                let list = if matches.is_empty() {
                    &mut searched
                } else {
                    &mut hits
                };
                list.push(Found {
                    target,
                    document,
                    matches,
                });
            }
        }
        match hits.len() {
            0 => {}
            1 => return checked(job, hits.remove(0)),
            _ => return Err(in_several(job, &hits)),
        }
    }
    Err(match searched.is_empty() {
        true => Error::new(
            Code::NotFound,
            match job.action {
                TextAction::Select(_) => {
                    "no document or text area shows there. Name a field as the target"
                }
                TextAction::Replace { .. } => {
                    "no document or text area that can be edited shows there. Name a field with in"
                }
            },
        ),
        false => not_found(&job.query, &searched),
    })
}

/// Lists the matches, without those that a tracked change has deleted.
async fn matches_in(
    observer: &Observer<'_>,
    target: &Target,
    document: &Document,
    query: &TextQuery,
) -> Result<Vec<Range<usize>>> {
    let (location, mut kept) = (&target.view.location, Vec::new());
    for (index, range) in Haystack::new(&document.text)
        .find(query)
        .into_iter()
        .enumerate()
    {
        if index >= MAX_CHECKED
            || !(observer.has_mark(location, document, &range, &Mark::Deleted)).await?
        {
            kept.push(range);
        }
    }
    Ok(kept)
}

fn is_open_to_search(observer: &Observer<'_>, target: &Target) -> bool {
    let node = target.node();
    node.role != Role::Terminal
        && !node.is(States::PASSWORD)
        && !observer.policy.closes_page(node)
        && modal_over(&target.view.root, &target.path).is_none()
}

fn checked(job: &TextJob, found: Found) -> Result<Found> {
    let text = &found.document.text;
    let is_masked = |range: &Range<usize>| {
        let around = &text[range.start.saturating_sub(1)..text.len().min(range.end + 1)];
        text[range.clone()].contains(&BULLET) && around.windows(2).any(|it| it == [BULLET; 2])
    };
    if found.matches.iter().any(is_masked) {
        let message = "that text has a masked password or card number in it. Nothing was sent; leave the bullets out";
        return Err(Error::new(Code::Denied, message));
    }
    match job.action {
        TextAction::Replace { all: true, .. } => Ok(found),
        _ if found.matches.len() == 1 => Ok(found),
        _ => Err(ambiguous(job, &found)),
    }
}

fn ambiguous(job: &TextJob, found: &Found) -> Error {
    let (text, count) = (Haystack::new(&found.document.text), found.matches.len());
    let selects = job.new_text().is_none();
    let line = |range: &Range<usize>| match text.query_for(range) {
        Some(query) if selects => format!("{}: {}", sides(&query), text.in_context(range)),
        Some(TextQuery {
            prefix,
            text: own,
            suffix,
        }) => format!(
            "{}: {}",
            quote(&(prefix + &own + &suffix)),
            text.in_context(range)
        ),
        None => format!(
            "(only a much longer text picks it): {}",
            text.in_context(range)
        ),
    };
    let advice = match selects {
        true => "Pick one",
        false => {
            "Add all, or pick one by a longer old text, with the same words added to the new one"
        }
    };
    let lines = found.matches.iter().take(MAX_LISTED).map(line);
    let rest = (count > MAX_LISTED).then(|| format!("({} more)", count - MAX_LISTED));
    let message = format!(
        "{} has that text {count} times. {advice}:{}",
        mention(found.target.node()),
        listed(lines.chain(rest))
    );
    Error::new(Code::Ambiguous, message)
}

fn in_several(job: &TextJob, hits: &[Found]) -> Error {
    let line = |found: &Found| {
        let context = Haystack::new(&found.document.text).in_context(&found.matches[0]);
        format!("{}: {context}", mention(found.target.node()))
    };
    let argument = job.new_text().map_or("as the target", |_| "with in");
    let message = format!(
        "{} fields have that text. Name one {argument}:{}",
        hits.len(),
        listed(hits.iter().take(MAX_LISTED).map(line))
    );
    Error::new(Code::Ambiguous, message)
}

fn in_sheet(job: &TextJob, sheet: &Target) -> Error {
    let advice = match job.action {
        TextAction::Select(_) => "Select its cells by address, such as cell \"B2\"",
        TextAction::Replace { .. } => {
            "Read the range and set the cells, or use the app's own Find and Replace"
        }
    };
    let sheet = mention(sheet.node());
    let message = format!("{sheet} is a spreadsheet, whose cells may hold formulas. {advice}");
    Error::new(Code::Unsupported, message)
}

fn not_found(query: &TextQuery, searched: &[Found]) -> Error {
    let hints = searched
        .iter()
        .map(|it| (it, near_misses(query, &it.document)));
    let (place, hint) = (hints.into_iter().find(|(_, hint)| !hint.is_empty()))
        .unwrap_or((&searched[0], ".".into()));
    let omitted = place.document.omitted.iter().map(|it| format!("\n({it})"));
    let message = format!(
        "{} does not have {}{hint}{}",
        mention(place.target.node()),
        quote_start(&query.text, 80),
        String::from_iter(omitted.take(2))
    );
    Error::new(Code::NotFound, message)
}

fn near_misses(query: &TextQuery, document: &Document) -> String {
    let text = Haystack::new(&document.text);
    let alone = text.find(&TextQuery {
        text: query.text.clone(),
        ..TextQuery::default()
    });
    if !text.find(query).is_empty() {
        return ", except as a tracked deletion".into();
    } else if !alone.is_empty() {
        let line = |range| {
            let picking = text.query_for(range).filter(|_| alone.len() > 1);
            let picking = picking.map(|query| sides(&query) + ": ");
            picking.unwrap_or_default() + &text.in_context(range)
        };
        let lines = listed(alone.iter().take(MAX_LISTED).map(line));
        return format!(" with that prefix or suffix, only here:{lines}");
    }
    let mut similar = Vec::new();
    for range in text.find_similar(&query.text) {
        let own = quote_start(&text.slice(range), 400);
        if !similar.contains(&own) && similar.len() < MAX_NEAR_MISSES {
            similar.push(own);
        }
    }
    if similar.is_empty() {
        let start = text.find_start(&query.text);
        similar.extend(start.map(|range| quote_start(&text.slice(range), 400)));
    }
    match similar.is_empty() {
        true => String::new(),
        false => format!(". Closest: {}", similar.join(", ")),
    }
}

fn listed(lines: impl Iterator<Item = String>) -> String {
    lines.map(|line| format!("\n  {line}")).collect()
}
