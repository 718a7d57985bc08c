//! Finds the one element that a target means.

use std::sync::Arc;

use deskhand_desktop::{Code, Error, Result};
use deskhand_platform::Scope;
use deskhand_tree::{
    Node, Omission, Ref, Role, Selector, States,
    outline::{describe, mention},
    selector::Path,
    subject::{Subjects, subject},
    text::{normalize, quote_start},
};

use super::{
    CALL_TIME, Observer, Telling,
    refs::{Origin, stale},
};
use crate::model::{
    document::main_document,
    focus::{is_in_page, is_page},
    location,
    sheet::{is_in_sheet, table_of},
    target::{Target, modal_over},
    view::{ALONE, EVERYTHING, View},
};

mod point;
pub(super) mod whole;

const MAX_LISTED: usize = 12;
const NEAR_MISSES: usize = 4;

impl Observer<'_> {
    /// Finds the one element that a selector means: among what is showing, else among what is not.
    pub async fn resolve(&self, view: &Arc<View>, selector: &Selector) -> Result<Target> {
        if let Some(range) = range(self, view, selector).await? {
            return Ok(range);
        }
        let found = selector.targets(&view.root);
        if found.len() != 1
            && selector.to_string() == "document"
            && let Some(document) = view.front().and_then(main_document)
        {
            return Ok(Target::of(view, document));
        }
        if !found.is_empty() {
            let target = self.only(view, selector, found)?;
            self.refuse_rival_of_page(&target, selector).await?;
            return Ok(target);
        }
        if let Some(covered) = view
            .covered()
            .filter(|_| view.front().is_some_and(|it| it.is(States::OCR)))
        {
            let app = location::describe(&view.location.app);
            return Err(Error::new(
                Code::Covered,
                format!("{app} was not read ({covered})"),
            ));
        }
        if let Some(reference) = selector.anchor()
            && !view
                .root
                .walk()
                .any(|node| node.reference == Some(reference))
        {
            let unseen = unseen(self, view, reference).await?;
            if let Some(target) = unseen.filter(|_| selector.as_ref_only().is_some()) {
                return Ok(target);
            }
        }
        if selector.range().is_some_and(|it| it.size() == 1)
            && let Some(cell) = cell(self, view, selector).await?
        {
            return Ok(cell);
        }
        let whole = match view.picture {
            Some(_) => view.clone(),
            None => Arc::new(
                self.view_holding(&view.location, selector, false, CALL_TIME)
                    .await?,
            ),
        };
        let target = self.only(&whole, selector, selector.targets(&whole.root))?;
        // It may show, while the text that `for` names is scrolled away.
        let shown = (target.node().reference).and_then(|it| Target::with_ref(view, it));
        Ok(shown
            .filter(|it| !it.node().is(States::HIDDEN))
            .unwrap_or(target))
    }

    /// A browser's own pop-up, such as "Save password?", does not win over a page's control of the same
    /// name that is only scrolled away.
    async fn refuse_rival_of_page(&self, target: &Target, selector: &Selector) -> Result<()> {
        let is_pop_up = |it: &&Node| it.role == Role::AlertDialog && !it.is(States::MODAL);
        let is_beside_page = selector.anchor().is_none()
            && target.lineage().iter().any(is_pop_up)
            && !is_in_page(target)
            && target.view.root.walk().any(is_page);
        if !is_beside_page {
            return Ok(());
        }
        let location = &target.view.location;
        let whole = Arc::new(
            self.view_within(location, EVERYTHING, &self.deadline())
                .await?,
        );
        let is_meant = |path: &Path| {
            let other = Target::new(&whole, path.clone());
            let node = other.node();
            node.reference == target.node().reference
                || is_in_page(&other)
                    && node.role == target.node().role
                    && node.is(States::OFFSCREEN)
        };
        let mut found = selector.select(&whole.root);
        found.retain(is_meant);
        match found.len() {
            0 | 1 => Ok(()),
            _ => self.only(&whole, selector, found).map(drop),
        }
    }

    /// The single match, leaving out those behind a modal dialog.
    fn only(&self, view: &Arc<View>, selector: &Selector, mut found: Vec<Path>) -> Result<Target> {
        if found
            .iter()
            .any(|path| modal_over(&view.root, path).is_none())
        {
            found.retain(|path| modal_over(&view.root, path).is_none());
        }
        match found.len() {
            0 => Err(selector
                .as_ref_only()
                .map_or_else(|| not_found(view, selector), stale)),
            1 => Ok(Target::new(view, found.remove(0))),
            count => {
                let (subjects, listed) =
                    (Subjects::new(&view.root), &found[..count.min(MAX_LISTED)]);
                let lines = listed
                    .iter()
                    .map(|path| format!("\n  {}", in_context(selector, &subjects, path)));
                let lines = String::from_iter(lines);
                let refs = listed
                    .iter()
                    .filter_map(|path| view.root.at(path)?.reference);
                self.tell(view, Telling::Subjects(refs.collect()));
                let rest = if count > MAX_LISTED {
                    "\n  (find lists the rest)"
                } else {
                    ""
                };
                let pixels = Omission::pixels_in(&view.root).map(|it| format!("\n({it})"));
                let pixels = pixels.unwrap_or_default();
                let advice = "Use one's ref, add for \"its record\", name what it is inside with >, or add [N]";
                Err(Error::new(
                    Code::Ambiguous,
                    format!("{selector} matches {count} elements. {advice}:{lines}{rest}{pixels}"),
                ))
            }
        }
    }
}

/// Checks a ref that is not in the view, and gives its element if that is a sheet's empty cell.
/// For any other, `None` says to look for it in the whole tree.
async fn unseen(observer: &Observer<'_>, view: &View, reference: Ref) -> Result<Option<Target>> {
    let known = observer.memory.refs.lock().get(reference)?;
    if known.origin != Origin::Tree {
        return Err(stale(reference));
    }
    if let Some(path) = view.root.path_to(&|node| node.handle == known.handle) {
        return Err(replaced(reference, &view.root, &path));
    }
    let node = match observer.probe(&view.location, &known.handle, ALONE).await {
        Err(error) if error.code == Code::Stale => return Err(stale(reference)),
        other => other?,
    };
    if node.reference != Some(reference) {
        return Err(stale(reference));
    }
    // A spreadsheet's empty cells are in no tree. For anything else, being in none means that
    // it was removed, though the app may go on answering for it.
    let is_loose_cell = known.role == Role::Cell && !known.anchored && !node.cell.is_empty();
    let table = view
        .root
        .path_to(&|node| node.role == Role::Table)
        .filter(|_| is_loose_cell);
    Ok(table.map(|table| Target::grafted(view, table, node)))
}

/// The error for a ref whose widget, at `path`, now shows another item.
fn replaced(reference: Ref, root: &Node, path: &[usize]) -> Error {
    let mut error = stale(reference);
    if let Some(node) = root.at(path) {
        error.message += &format!(". In its place is:\n  {}", mention(node));
        if let Some(name) = subject(root, path).names().first() {
            error.message += &format!(" for {}", quote_start(name, 80));
        }
    }
    error
}

/// Gives a range such as `cell "A7:C9"` as one element, which is its first cell with the range for
/// an address. Outside a spreadsheet, `cell "10:30"` is a cell's text.
async fn range(
    observer: &Observer<'_>,
    view: &Arc<View>,
    selector: &Selector,
) -> Result<Option<Target>> {
    let Some(range) = selector.range().filter(|it| it.size() > 1) else {
        return Ok(None);
    };
    let first = match cell(observer, view, selector).await {
        Err(error) if error.code == Code::Ambiguous && range.is_open_ended() => None,
        other => other?,
    };
    let Some(first) = first.filter(|it| is_in_sheet(it) || !range.is_open_ended()) else {
        return Ok(None);
    };
    let node = Node {
        cell: range.to_string(),
        value: String::new(),
        length: None,
        bounds: None,
        states: first.node().states - States::HIDDEN - States::OFFSCREEN,
        ..first.node().without_children()
    };
    Ok(Some(Target::grafted(view, table_of(&first).path, node)))
}

/// Any cell of a table is a target, even an empty or distant one.
async fn cell(
    observer: &Observer<'_>,
    view: &Arc<View>,
    selector: &Selector,
) -> Result<Option<Target>> {
    let Some(first) = selector.cell() else {
        return Ok(None);
    };
    let mut tables = selector.clone();
    tables.steps.pop();
    let mut found = tables.targets(&view.root);
    if !found.iter().any(|path| {
        view.root
            .at(path)
            .is_some_and(|node| node.role == Role::Table)
    }) {
        tables.steps.extend("table".parse::<Selector>()?.steps);
        found = tables.targets(&view.root);
    }
    if found.is_empty() {
        return Ok(None);
    }
    let table = observer.only(view, &tables, found)?;
    let scope = Scope::Cells {
        table: table.node().handle.clone(),
        first,
        rows: 1,
        columns: 1,
    };
    let cell = match observer
        .read_part(&view.location, &scope, EVERYTHING, &observer.deadline())
        .await
    {
        Err(error) if error.code == Code::Unsupported => None,
        other => other?.root.children.pop(),
    };
    Ok(cell.map(|cell| Target::grafted(view, table.path, cell)))
}

/// An element's line, with the `for` that picks it, or else the nearest named thing around it.
fn in_context(selector: &Selector, subjects: &Subjects<'_>, path: &[usize]) -> String {
    let lineage = subjects.root().lineage(path);
    let Some((node, above)) = lineage.split_last() else {
        return String::new();
    };
    let hidden = if node.is(States::HIDDEN) {
        " hidden"
    } else {
        ""
    };
    if let Some(step) = selector
        .narrowed_to(subjects, path)
        .and_then(|mut it| it.steps.pop())
    {
        let names = String::from_iter(step.subjects.iter().map(|name| format!(" for {name}")));
        return format!("{}{names}{hidden}", mention(node));
    }
    let context = above
        .iter()
        .skip(1)
        .rfind(|other| !other.name.is_empty() && other.name != node.name);
    let context = context
        .map(|other| format!(" in {}", mention(other)))
        .unwrap_or_default();
    format!("{}{hidden}{context}", mention(node))
}

pub(super) fn not_found(view: &View, selector: &Selector) -> Error {
    let mut message = format!(
        "nothing in {} matches {selector}.",
        location::describe(&view.location.app)
    );
    let near = near_misses(&view.root, selector);
    let others = for_others(&view.root, selector);
    if !others.is_empty() {
        message += &format!(" There is such an element for {}.", others.join(", "));
    } else if near.is_empty() {
        message += " Use see for what is there.";
    } else {
        message += " Near misses:";
        near.iter()
            .for_each(|node| message += &format!("\n  {}", describe(node)));
    }
    let unreached = whole::unreached(&view.root, Some(selector));
    for omission in unreached.iter().take(3).chain(view.omitted.iter().take(3)) {
        message += &format!("\n({omission})");
    }
    Error::new(Code::NotFound, message)
}

/// Names the subjects of the elements that a selector would match without its `for`.
fn for_others(root: &Node, selector: &Selector) -> Vec<String> {
    let mut plain = selector.clone();
    let Some(step) = plain.steps.last_mut().filter(|it| !it.subjects.is_empty()) else {
        return Vec::new();
    };
    step.subjects.clear();
    let subjects = Subjects::new(root);
    let name = |path: &Path| Some(quote_start(subjects.of(path).names().first()?, 60));
    let found = plain.targets_among(&subjects);
    found.iter().filter_map(name).take(MAX_LISTED).collect()
}

fn near_misses<'a>(root: &'a Node, selector: &Selector) -> Vec<&'a Node> {
    let Some(step) = selector.steps.last() else {
        return Vec::new();
    };
    let wanted = step
        .name
        .as_ref()
        .map(|name| normalize(name.text()))
        .or_else(|| step.id.as_deref().map(normalize));
    let score = |node: &Node| {
        let same_role = step.role == Some(node.role);
        let Some(wanted) = &wanted else {
            return if same_role { 1.0 } else { 0.0 };
        };
        let own = normalize(if step.name.is_some() {
            &node.name
        } else {
            &node.id
        });
        let likeness = match own.len() {
            1..=200 if own.contains(wanted) => 0.9,
            1..=200 if wanted.len() <= 200 => strsim::normalized_damerau_levenshtein(&own, wanted),
            _ => 0.0,
        };
        likeness + if same_role { 0.15 } else { 0.0 }
            - if node.is(States::HIDDEN) { 0.05 } else { 0.0 }
    };
    let mut scored: Vec<(f64, &Node)> = root
        .walk()
        .skip(1)
        .map(|node| (score(node), node))
        .filter(|(score, _)| *score > 0.55)
        .collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    scored
        .into_iter()
        .take(NEAR_MISSES)
        .map(|(_, node)| node)
        .collect()
}
