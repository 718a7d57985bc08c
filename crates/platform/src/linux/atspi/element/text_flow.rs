//! Reads a word processor's document, which lists only the paragraphs in view as its children. Each
//! paragraph is linked to the one before and after it, which leads to the rest without scrolling.

use atspi_common::{Role as Native, State};
use deskhand_tree::{Point, Rect, States};
use futures_util::future::try_join_all;
use tokio::{time::Instant, try_join};

use crate::linux::atspi::{
    context::Facts,
    object::{FLOWS_FROM, FLOWS_TO, Object, optional},
};
use crate::{Result, linux::quirks::Quirk};

/// How many levels of tables and cells can lie between a document and a paragraph.
const MAX_NESTING: usize = 12;
/// The distance between the points that are tried to find a paragraph. A line is higher than this.
const STEP: usize = 10;

/// Whether a document goes on beyond the children that it lists.
pub async fn goes_on(document: &Object, listed: &[Object]) -> Result<bool> {
    if has_several_pages(document).await? {
        return Ok(true);
    }
    let leads_on =
        async |blocks: Vec<&Object>, from_end, relation| match paragraph_in(blocks, from_end)
            .await?
        {
            Some(paragraph) => Ok::<_, crate::Error>(paragraph.relative(relation).await?.is_some()),
            None => Ok(false),
        };
    let (before, after) = try_join!(
        leads_on(listed.iter().collect(), false, FLOWS_FROM),
        leads_on(listed.iter().rev().collect(), true, FLOWS_TO)
    )?;
    Ok(before || after)
}

/// Lists all the paragraphs and tables of a document's body, with the other children that it lists.
/// The states say what is missing, such as the text that was not reached by `until`.
pub async fn blocks(
    document: &Object,
    listed: Vec<Object>,
    until: Instant,
) -> Result<(Vec<Object>, States)> {
    let mut states = States::empty();
    let Some(start) = paragraph_in(listed.iter().collect(), false).await? else {
        return Ok((listed, states));
    };
    let ((mut body, above), (after, below), paged) = try_join!(
        follow(document, &start, FLOWS_FROM, until),
        follow(document, &start, FLOWS_TO, until),
        has_several_pages(document)
    )?;
    states.set(States::MORE_ABOVE, above);
    states.set(States::MORE_BELOW, below);
    states.set(States::PARTIAL, paged || above || below);
    body.reverse();
    body.extend(after);
    body.dedup_by(|a, b| a.path == b.path);
    let is_in = |blocks: &[Object], block: &Object| blocks.iter().any(|it| it.path == block.path);
    let end = body.iter().rposition(|block| is_in(&listed, block));
    let end = end.map_or(0, |last| last + 1);
    let others: Vec<_> = listed.into_iter().filter(|it| !is_in(&body, it)).collect();
    body.splice(end..end, others);
    Ok((body, states))
}

async fn has_several_pages(document: &Object) -> Result<bool> {
    let attributes = document.attributes().await?;
    Ok(attributes
        .get("total-pages")
        .is_some_and(|pages| pages != "1"))
}

/// Finds a paragraph of the body in the first of these blocks that has one: its first, or its last.
pub async fn paragraph_in(blocks: Vec<&Object>, from_end: bool) -> Result<Option<Object>> {
    for block in blocks {
        let mut inner = Some(block.clone());
        for _ in 0..MAX_NESTING {
            let Some(part) = inner.take() else { break };
            match part.role().await? {
                Native::Paragraph | Native::Heading => return Ok(Some(part)),
                Native::Table | Native::TableCell if from_end => {
                    inner = part
                        .child(part.child_count().await?.saturating_sub(1))
                        .await?
                }
                Native::Table | Native::TableCell => inner = part.child(0).await?,
                _ => {}
            }
        }
    }
    Ok(None)
}

/// Lists the blocks that hold `start` and each paragraph that a relation leads on to, and says
/// whether time ran out first.
async fn follow(
    document: &Object,
    start: &Object,
    relation: u32,
    until: Instant,
) -> Result<(Vec<Object>, bool)> {
    let (mut blocks, mut next) = (Vec::new(), Some(start.clone()));
    while let Some(paragraph) = next.take_if(|_| Instant::now() < until) {
        let (block, following) = try_join!(
            block_of(&paragraph, Some(document)),
            paragraph.relative(relation)
        )?;
        blocks.extend(block.map(|(block, _)| block));
        next = following;
    }
    Ok((blocks, next.is_some()))
}

/// Finds the child of a document that is or holds an element, and that document.
async fn block_of(element: &Object, document: Option<&Object>) -> Result<Option<(Object, Object)>> {
    let mut block = element.clone();
    for _ in 0..MAX_NESTING {
        let Some(parent) = block.parent().await? else {
            break;
        };
        let is_document = match document {
            Some(document) => parent.path == document.path,
            None => parent.role().await? == Native::DocumentText,
        };
        if is_document {
            return Ok(Some((block, parent)));
        }
        block = parent;
    }
    Ok(None)
}

/// Whether these facts are those of an element that may have [`Quirk::MissesScrollIntoView`].
pub fn may_be_wrong(facts: Facts) -> bool {
    use Native::*;
    facts.toolkit.has(Quirk::MissesScrollIntoView)
        && matches!(facts.native, Paragraph | Heading | Table | TableCell)
        && !facts.states.has(State::Showing)
        && facts.extents.is_some_and(is_unplaced)
}

/// Whether these are the extents that an element reports while it is out of view.
fn is_unplaced(extents: Rect) -> bool {
    (extents.width, extents.height) == (1, 1)
}

/// Corrects such facts from the element's document, which knows what shows and what is at each point.
pub async fn correct(element: &Object, facts: &mut Facts) -> Result<()> {
    facts.extents = None;
    let Some((block, document)) = listed_block_of(element).await? else {
        return Ok(());
    };
    if block.path == element.path {
        facts.extents = locate(&document, &block).await?;
    } else if block.states().await?.has(State::Showing) {
        return Ok(());
    }
    facts.states = facts.states.with(State::Showing);
    Ok(())
}

/// Returns a paragraph's document, if the paragraph is in view and reports that it is not.
pub async fn document_if_outdated(paragraph: &Object) -> Result<Option<Object>> {
    let may_be = paragraph.toolkit().has(Quirk::MissesScrollIntoView);
    if !may_be || !paragraph.extents().await?.is_some_and(is_unplaced) {
        return Ok(None);
    }
    Ok(listed_block_of(paragraph)
        .await?
        .map(|(_, document)| document))
}

/// Like [`block_of`], if the document lists that child as in view.
async fn listed_block_of(element: &Object) -> Result<Option<(Object, Object)>> {
    let Some((block, document)) = block_of(element, None).await? else {
        return Ok(None);
    };
    let index = optional(block.index().await)?;
    Ok(index.filter(|&index| index >= 0).map(|_| (block, document)))
}

/// Finds where a document's child is, by asking for the child at points down and then across it.
async fn locate(document: &Object, block: &Object) -> Result<Option<Rect>> {
    let area = document.extents().await?.unwrap_or_default();
    let ends = async |points: Vec<Point>| {
        let hits = try_join_all(points.iter().map(|&point| document.child_at(point))).await?;
        let is_hit = |hit: &Option<Object>| hit.as_ref().is_some_and(|it| it.path == block.path);
        let mut on_block = points
            .into_iter()
            .zip(hits)
            .filter(|(_, hit)| is_hit(hit))
            .map(|(point, _)| point);
        let first = on_block.next();
        Ok::<_, crate::Error>(first.map(|first| (first, on_block.next_back().unwrap_or(first))))
    };
    for eighths in [4, 3, 5, 1, 7] {
        let x = area.x.saturating_add(area.width / 8 * eighths);
        let down = (area.y..area.bottom())
            .step_by(STEP)
            .take(400)
            .map(|y| Point { x, y });
        let Some((top, bottom)) = ends(down.collect()).await? else {
            continue;
        };
        let across = (area.x..area.right())
            .step_by(STEP * 5)
            .take(200)
            .map(|x| Point { x, ..top });
        let (left, right) = ends(across.collect()).await?.unwrap_or((top, top));
        return Ok(Some(Rect::new(
            left.x,
            top.y,
            right.x - left.x + 1,
            bottom.y - top.y + 1,
        )));
    }
    Ok(None)
}
