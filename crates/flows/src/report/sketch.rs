//! Draws what is around a step's target as boxes, from the tree alone.

use std::fmt;

use deskhand_heal::Verdict;
use deskhand_tree::{Node, Rect, Role, States, outline::title};

use super::{Drawing, Escaped};

const MAX_SHAPES: usize = 1500;
/// How much of a window is shown, in its pixels, unless the target needs more.
const VIEW: [f64; 2] = [560.0, 240.0];
const MARGIN: f64 = 20.0;
/// How many items of a list are shown on each side of the target.
const NEIGHBOURS: usize = 6;

/// A rectangle within a window, by its x and its y.
#[derive(Clone, Copy)]
struct Area {
    start: [f64; 2],
    size: [f64; 2],
}

impl Area {
    fn of(rect: Rect, window: Rect) -> Self {
        let from = |at: i32, origin: i32| f64::from(at) - f64::from(origin);
        Self {
            start: [from(rect.x, window.x), from(rect.y, window.y)],
            size: [rect.width, rect.height].map(f64::from),
        }
    }

    fn end(self, axis: usize) -> f64 {
        self.start[axis] + self.size[axis]
    }

    fn meets(self, other: Self) -> bool {
        (0..2).all(|axis| self.start[axis] < other.end(axis) && other.start[axis] < self.end(axis))
    }

    fn with(self, other: Self) -> Self {
        let start = [0, 1].map(|axis| self.start[axis].min(other.start[axis]));
        let size = [0, 1].map(|axis| self.end(axis).max(other.end(axis)) - start[axis]);
        Self { start, size }
    }

    /// How many times larger than [`VIEW`] a view of it must be.
    fn scale(self) -> f64 {
        let needed = [0, 1].map(|axis| (self.size[axis] + 2.0 * MARGIN) / VIEW[axis]);
        needed.into_iter().fold(1.0, f64::max)
    }

    /// Returns a view centred on this area, kept within the window if the area is in it.
    fn view(self, window: Self) -> Self {
        let size = VIEW.map(|length| (length * self.scale()).round());
        let start = [0, 1].map(|axis| {
            let centred = (self.start[axis] + (self.size[axis] - size[axis]) / 2.0).round();
            match self.meets(window) {
                true => centred.min(window.size[axis] - size[axis]).max(0.0),
                false => centred,
            }
        });
        Self { start, size }
    }

    fn view_box(self) -> String {
        let ([x, y], [width, height]) = (self.start, self.size);
        format!(r#"viewBox="{x} {y} {width} {height}""#)
    }
}

impl fmt::Display for Area {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ([x, y], [width, height]) = (self.start, self.size);
        write!(f, r#"x="{x}" y="{y}" width="{width}" height="{height}""#)
    }
}

/// Draws the recorded window and the live one. Where a target is gone, its former place is marked.
pub(super) fn sketches(drawing: &Drawing, verdict: Verdict) -> [String; 2] {
    let Drawing {
        old,
        old_path,
        new,
        new_path,
    } = drawing;
    let class = verdict.to_string();
    let was = area(old, old_path);
    let is = new_path.as_ref().map_or(was, |path| area(new, path));
    let now = match new_path {
        Some(path) => window(new, path),
        None => {
            let active = new.children.iter().find(|it| it.is(States::ACTIVE));
            active.or(new.children.first())
        }
    };
    let Some(((before, was), (after, is))) = window(old, old_path).zip(was).zip(now.zip(is)) else {
        return [
            list(old, Some(old_path), "held"),
            list(new, new_path.as_deref(), &class),
        ];
    };
    // Show the same part of both windows if it fits, so that a move is easy to see.
    let both = Some(was.with(is)).filter(|both| both.scale() <= 1.3);
    [(before, was, "held"), (after, is, &class)].map(|(window, target, class)| {
        fmt::from_fn(|f| draw(f, window, both.unwrap_or(target), target, class)).to_string()
    })
}

fn window<'a>(tree: &'a Node, path: &[usize]) -> Option<&'a Node> {
    tree.children.get(*path.first()?)
}

fn area(tree: &Node, path: &[usize]) -> Option<Area> {
    let bounds = |path| tree.at(path)?.bounds.filter(|bounds| !bounds.is_empty());
    Some(Area::of(bounds(path)?, bounds(path.get(..1)?)?))
}

/// A close view of `subject`, and a small map of where that is in the window.
fn draw(
    f: &mut fmt::Formatter<'_>,
    window: &Node,
    subject: Area,
    target: Area,
    class: &str,
) -> fmt::Result {
    let frame = window.bounds.unwrap_or_default();
    let whole = Area::of(frame, frame);
    let view = subject.view(whole);
    write!(
        f,
        r#"<svg class="view" role="img" aria-label="{}" {}>"#,
        Escaped(title(window)),
        view.view_box()
    )?;
    let is_drawn = |node: &&Node| {
        !node.is(States::HIDDEN)
            && (node.role.is_control() || node.role.is_window() || !node.name.is_empty())
    };
    let placed = window.walk().filter(is_drawn);
    let placed = placed.filter_map(|node| Some((node, Area::of(node.bounds?, frame))));
    for (node, area) in placed.filter(|(_, area)| area.meets(view)).take(MAX_SHAPES) {
        shape(f, node, area)?;
    }
    write!(f, r#"<rect class="target {class}" {target}/></svg>"#)?;
    write!(
        f,
        r#"<svg class="map" aria-hidden="true" {}><rect {whole}/><rect class="shown" {view}/></svg>"#,
        whole.view_box()
    )
}

fn shape(f: &mut fmt::Formatter<'_>, node: &Node, mut area: Area) -> fmt::Result {
    if !matches!(node.role, Role::Text | Role::Heading | Role::Paragraph) {
        write!(f, "<rect {area}/>")?;
    }
    let has_text = node.walk().skip(1).any(|inner| !inner.name.is_empty());
    if has_text || node.name.is_empty() {
        return Ok(());
    }
    // A bare check box has its name beside it.
    if matches!(node.role, Role::CheckBox | Role::Radio) && area.size[0] <= MARGIN {
        (area.start[0], area.size[0]) = (area.end(0), VIEW[0] / 3.0);
    }
    let class = if node.role.is_text_field() {
        "field"
    } else {
        "name"
    };
    let name = Escaped(String::from_iter(node.name.chars().take(120)));
    // A nested drawing clips its text.
    write!(
        f,
        r#"<svg {area}><text class="{class}" x="4" y="50%">{name}</text></svg>"#
    )
}

/// The target among its siblings, for what has no place on the screen, such as a closed menu.
fn list(tree: &Node, path: Option<&[usize]>, class: &str) -> String {
    let place = path.and_then(<[_]>::split_last);
    let parent = place.and_then(|(_, path)| tree.at(path)).unwrap_or(tree);
    let own = place.map(|(&index, _)| index);
    let first = own.unwrap_or(0).saturating_sub(NEIGHBOURS);
    let near = parent.children.iter().enumerate().skip(first);
    let rows = near.take(2 * NEIGHBOURS + 1).map(|(index, node)| {
        let class = if own == Some(index) { class } else { "skipped" };
        format!(r#"<div class="{class}">{}</div>"#, Escaped(title(node)))
    });
    format!(r#"<div class="list">{}</div>"#, String::from_iter(rows))
}
