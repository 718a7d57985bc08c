//! Finds the one element that a target means.

use std::{sync::Arc, time::Duration};

use deskhand_desktop::{Code, Error, Result};
use deskhand_platform::{Budget, Scope};
use deskhand_tree::{
    Node, Point, Rect, Ref, Role, Selector, States,
    diff::focus,
    outline::{describe, mention},
    selector::Path,
    text::normalize,
};

use super::{
    apps::{self, Place},
    call::{CALL_TIME, Call},
    checks::modal_over,
    pixels::is_from_pixels,
    refs::stale,
    view::{ALONE, EVERYTHING, View},
};

const MAX_LISTED: usize = 12;
const NEAR_MISSES: usize = 4;
/// How far a long list is read before all of it is.
const NEAR_ITEMS: usize = 1000;

/// An element in the view that it was found in.
#[derive(Clone)]
pub(super) struct Target {
    pub view: Arc<View>,
    pub path: Path,
    /// Set where a point was aimed at, and not the element.
    pub point: Option<Point>,
}

impl Target {
    pub fn new(view: &Arc<View>, path: Path) -> Self {
        Self {
            view: view.clone(),
            path,
            point: None,
        }
    }

    pub fn of(view: &Arc<View>, node: &Node) -> Self {
        Self::new(
            view,
            view.root
                .path_to(&|other| std::ptr::eq(other, node))
                .unwrap_or_default(),
        )
    }

    /// What has the keyboard, or else the window.
    pub fn focus(view: &Arc<View>) -> Option<Self> {
        let mut popups = view
            .root
            .children
            .iter()
            .filter(|top| !top.role.is_window());
        let front = view.front();
        let node = popups.find_map(focus).or(front.and_then(focus)).or(front);
        node.map(|node| Self::of(view, node))
    }

    /// An element that the view lacks, as a child of the one at `parent`.
    pub fn grafted(view: &View, mut parent: Path, node: Node) -> Self {
        let mut view = view.clone();
        if let Some(Node { children, .. }) = view.root.at_mut(&parent) {
            parent.push(children.len());
            children.push(node);
        }
        Self::new(&Arc::new(view), parent)
    }

    pub fn node(&self) -> &Node {
        self.view.root.at(&self.path).unwrap_or(&self.view.root)
    }

    /// From the application down to the element.
    pub fn lineage(&self) -> Vec<&Node> {
        self.view.root.lineage(&self.path)
    }

    /// The part of it that is not scrolled out of its window.
    pub fn visible_bounds(&self) -> Option<Rect> {
        let lineage = self.lineage();
        // A menu hangs out of its window.
        let inside = lineage.iter().rev().skip(1).take_while(|node| {
            !node.role.is_menu_item()
                && !matches!(node.role, Role::Menu | Role::MenuBar | Role::ComboBox)
        });
        let clips = inside.filter(|node| {
            node.role.is_window() || matches!(node.role, Role::ScrollArea | Role::Document)
        });
        let own = self.node().bounds.filter(|bounds| !bounds.is_empty())?;
        if self.node().role.is_menu_item() {
            return Some(own);
        }
        clips
            .filter_map(|node| node.bounds)
            .filter(|bounds| !bounds.is_empty())
            .try_fold(own, Rect::intersection)
    }

    /// Where the pointer would go.
    pub fn aim(&self) -> Option<Point> {
        self.point
            .or_else(|| self.visible_bounds().map(Rect::center))
    }
}

impl Call {
    /// Looks among what is showing, and only then among what is not.
    pub async fn resolve(&self, view: &Arc<View>, selector: &Selector) -> Result<Target> {
        let found = selector.targets(&view.root);
        if !found.is_empty() {
            return only(view, selector, found);
        }
        if let Some(covered) = view
            .covered()
            .filter(|_| view.front().is_some_and(|it| it.is(States::OCR)))
        {
            let app = apps::describe(&view.place.app);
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
            let unseen = self.unseen(view, reference).await?;
            if let Some(target) = unseen.filter(|_| selector.as_ref_only().is_some()) {
                return Ok(target);
            }
        }
        if let Some(cell) = self.cell(view, selector).await? {
            return Ok(cell);
        }
        let whole = match view.picture {
            Some(_) => view.clone(),
            None => Arc::new(
                self.view_holding(&view.place, selector, false, CALL_TIME)
                    .await?,
            ),
        };
        only(&whole, selector, selector.targets(&whole.root))
    }

    /// The whole app. Long lists are read further only if the selector could mean one of their
    /// items, and only as far as the first matches unless `all` are wanted. Each read has `limit`.
    pub async fn view_holding(
        &self,
        place: &Place,
        selector: &Selector,
        all: bool,
        limit: Duration,
    ) -> Result<View> {
        let mut view = self
            .view_within(place, EVERYTHING, &self.within(limit))
            .await?;
        let role = selector.steps.last().and_then(|step| step.role);
        if role.is_some_and(|role| !role.is_item() && role != Role::CheckBox) {
            return Ok(view);
        }
        for max_elements in [NEAR_ITEMS, EVERYTHING.max_elements] {
            let is_cut =
                |node: &&Node| node.more > 0 && node.children.iter().any(|it| it.role.is_item());
            let cut = view.root.walk().filter(is_cut);
            let cut: Vec<_> = cut.map(|list| list.handle.clone()).collect();
            for list in cut {
                if !all && !selector.targets(&view.root).is_empty() {
                    return Ok(view);
                }
                let budget = Budget {
                    max_elements,
                    ..EVERYTHING
                };
                let scope = Scope::Element(list.clone());
                let mut part = self
                    .read_part(place, &scope, budget, &self.within(limit))
                    .await?;
                view.root.walk_mut(&mut |node| {
                    if node.handle == list {
                        *node = std::mem::take(&mut part.root);
                    }
                });
                if max_elements > NEAR_ITEMS {
                    view.omitted.extend(part.omitted);
                }
            }
        }
        Ok(view)
    }

    /// The element of a ref that is not in the view. `None` if only the whole tree can vouch for it.
    async fn unseen(&self, view: &View, reference: Ref) -> Result<Option<Target>> {
        let known = self.service.refs.lock().get(reference)?;
        if is_from_pixels(&known.handle) {
            return Err(stale(reference));
        }
        let node = match self.probe(&view.place, &known.handle, ALONE).await {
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

    /// Any cell of a table is a target, even an empty or distant one.
    async fn cell(&self, view: &Arc<View>, selector: &Selector) -> Result<Option<Target>> {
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
        let table = only(view, &tables, found)?;
        let scope = Scope::Cells {
            table: table.node().handle.clone(),
            first,
            rows: 1,
            columns: 1,
        };
        let cell = match self
            .read_part(&view.place, &scope, EVERYTHING, &self.deadline())
            .await
        {
            Err(error) if error.code == Code::Unsupported => None,
            other => other?.root.children.pop(),
        };
        Ok(cell.map(|cell| Target::grafted(view, table.path, cell)))
    }

    /// The innermost element at a point, or its window.
    pub async fn resolve_point(&self, view: &Arc<View>, point: Point) -> Target {
        let hit = self
            .backend()
            .accessibility
            .hit_test(view.place.app.key, point, &self.deadline())
            .await;
        let hit = hit
            .ok()
            .flatten()
            .and_then(|handle| view.root.walk().find(|node| node.handle == handle));
        let under = |node: &&Node| node.bounds.is_some_and(|bounds| bounds.contains(point));
        let around = hit.or(view.front().filter(under)).unwrap_or(&view.root);
        let node = around
            .walk()
            .filter(under)
            .min_by_key(|node| node.bounds.map(Rect::area))
            .unwrap_or(around);
        Target {
            point: Some(point),
            ..Target::of(view, node)
        }
    }
}

fn only(view: &Arc<View>, selector: &Selector, mut found: Vec<Path>) -> Result<Target> {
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
            let lines: String = found
                .iter()
                .take(MAX_LISTED)
                .map(|path| format!("\n  {}", in_context(&view.root, path)))
                .collect();
            let rest = if count > MAX_LISTED {
                "\n  (find lists the rest)"
            } else {
                ""
            };
            let advice = "Use one's ref, name what it is inside with >, or add [N]";
            Err(Error::new(
                Code::Ambiguous,
                format!("{selector} matches {count} elements. {advice}:{lines}{rest}"),
            ))
        }
    }
}

/// An element's line, with the nearest thing around it that has a name.
fn in_context(root: &Node, path: &[usize]) -> String {
    let lineage = root.lineage(path);
    let Some((node, above)) = lineage.split_last() else {
        return String::new();
    };
    let hidden = if node.is(States::HIDDEN) {
        " hidden"
    } else {
        ""
    };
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
        apps::describe(&view.place.app)
    );
    let near = near_misses(&view.root, selector);
    if near.is_empty() {
        message += " Use see for what is there.";
    } else {
        message += " Near misses:";
        near.iter()
            .for_each(|node| message += &format!("\n  {}", describe(node)));
    }
    if view
        .root
        .walk()
        .any(|node| node.role == Role::List && node.more > 0)
    {
        message += "\n(a list has more items: scroll --to looks through them)";
    }
    view.omitted
        .iter()
        .take(3)
        .for_each(|omission| message += &format!("\n({omission})"));
    Error::new(Code::NotFound, message)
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
