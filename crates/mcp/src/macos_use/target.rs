//! Finds the element that a point or a piece of text means, and plans the operations on it.

use deskhand_desktop::{
    Code, Error, Operation, Result,
    operation::{Click, Direction, Key, Pair, Scroll, Set, Type},
};
use deskhand_tree::{Node, Point, Rect, Role, States};

use super::{
    arguments::{Action, Request, Sought, Spot},
    elements::{Element, Reading},
    keys::Press,
    report::echo,
};

/// A third of what `scroll` takes a notch of the wheel to be.
const LINE_POINTS: f64 = 40.0;
const MAX_PAGES: f64 = 50.0;
const MAX_LISTED: usize = 10;

#[derive(Default)]
pub struct Plan {
    pub steps: Vec<Operation>,
    /// Where the screenshot gets its cross-hair.
    pub mark: Option<Point>,
    pub starts_with_keys: bool,
    /// No hidden element could be a better target, so none need be read.
    pub is_sure: bool,
}

impl Plan {
    pub fn among(request: &Request, look: &Reading) -> Result<Self> {
        let mut plan = match &request.action {
            Action::Open(_) | Action::Refresh => Self::default(),
            Action::Type(text) => Self::keys(typing(text)),
            Action::Key(press) => Self::keys(pressing(press)),
            Action::Click { on, double, right } => {
                let (double, right) = (*double, *right);
                Self::click(
                    look,
                    on,
                    Click {
                        double,
                        right,
                        ..Click::default()
                    },
                )?
            }
            Action::Scroll { at, down, right } => Self::scroll(look, at.point(), *down, *right)?,
            Action::SetValue(spot, value) => {
                let is_field = |role: Role| role.is_text_field() || role == Role::ComboBox;
                let field = at(look, *spot, is_field)?;
                Self::on(field, *spot, Some(setting(field, value)))
            }
            Action::PressElement(spot) => {
                let control = at(look, *spot, |role| {
                    role.is_control() && !role.is_text_field()
                })?;
                let click = Click {
                    target: target(control),
                    ..Click::default()
                };
                Self::on(control, *spot, Some(Operation::Click(click)))
            }
            Action::SetSelected(spot, selected) => {
                let mut row = at(look, *spot, |role| role.is_item() && role != Role::Cell)?;
                if !row.node.role.is_item() {
                    row = at(look, *spot, |role| matches!(role, Role::Cell | Role::Tab))?;
                }
                Self::on(row, *spot, selecting(row, *selected)?)
            }
        };
        plan.steps.extend(request.then_type.as_deref().map(typing));
        plan.steps.extend(request.then_press.as_ref().map(pressing));
        Ok(plan)
    }

    fn keys(step: Operation) -> Self {
        Self {
            steps: vec![step],
            mark: None,
            starts_with_keys: true,
            is_sure: true,
        }
    }

    fn on(element: &Element, spot: Spot, step: Option<Operation>) -> Self {
        Self {
            steps: step.into_iter().collect(),
            mark: Some(spot.point()).filter(|_| element.visible),
            starts_with_keys: false,
            is_sure: spot.bounds().is_none() || spot.bounds() == element.bounds,
        }
    }

    fn click(look: &Reading, on: &Sought, mut click: Click) -> Result<Self> {
        let (element, point) = match on {
            Sought::Element { text, role } => (Some(named(look, text, role.as_deref())?), None),
            Sought::Spot(spot) => (at(look, *spot, Role::is_control).ok(), Some(spot.point())),
        };
        let is_hidden = element.is_some_and(|element| element.node.is(States::HIDDEN));
        match (element, point.filter(|_| !is_hidden)) {
            (_, Some(point)) => click.at = Some(Pair(point.x, point.y)),
            // The operation scrolls to it first. An item of a closed menu has no place to point at.
            (element, None) => {
                click.target = element.and_then(target);
                click.pointer = !(is_hidden && element.is_some_and(|e| e.node.role.is_menu_item()));
            }
        }
        let is_sure = match on {
            Sought::Element { .. } => true,
            Sought::Spot(spot) => {
                element.is_some()
                    && spot
                        .bounds()
                        .is_none_or(|own| look.elements.iter().any(|e| e.bounds == Some(own)))
            }
        };
        Ok(Self {
            steps: vec![Operation::Click(click)],
            mark: point
                .or(element.and_then(|e| e.bounds).map(Rect::center))
                .filter(|_| !is_hidden),
            starts_with_keys: false,
            is_sure,
        })
    }

    /// `scroll` counts in pages of what shows of the innermost area.
    fn scroll(look: &Reading, at: Point, down: i32, right: i32) -> Result<Self> {
        let is_area =
            |node: &Node| node.scrolls() || node.role.is_window() || node.role == Role::Menu;
        let areas = look
            .elements
            .iter()
            .filter(|e| e.visible && is_area(&e.node));
        let areas = areas
            .filter_map(|e| e.bounds)
            .filter(|area| area.contains(at));
        let page = areas.reduce(|outer, inner| outer.intersection(inner).unwrap_or(inner));
        let page = page.ok_or_else(|| {
            Error::new(
                Code::NotFound,
                format!("the app shows nothing to scroll at ({at})"),
            )
        })?;
        let turns = [
            (down, page.height, Direction::Down, Direction::Up),
            (right, page.width, Direction::Right, Direction::Left),
        ];
        let turns = turns.into_iter().filter(|(lines, ..)| *lines != 0);
        let steps = turns.map(|(lines, extent, forwards, backwards)| {
            // It rounds down, so half a notch more gives the nearest whole one.
            let pages = (f64::from(lines).abs() + 1.5) * LINE_POINTS / f64::from(extent);
            Operation::Scroll(Scroll {
                direction: Some(if lines > 0 { forwards } else { backwards }),
                pages: Some(pages.min(MAX_PAGES)),
                target: Some(at.to_string()),
                ..Scroll::default()
            })
        });
        Ok(Self {
            steps: steps.collect(),
            is_sure: true,
            ..Self::default()
        })
    }
}

fn target(element: &Element) -> Option<String> {
    element
        .node
        .reference
        .map(|reference| reference.to_string())
}

fn typing(text: &str) -> Operation {
    Operation::Type(Type {
        text: text.to_owned(),
        ..Type::default()
    })
}

fn pressing(press: &Press) -> Operation {
    Operation::Key(Key {
        chords: vec![press.chord.clone()],
        ..Key::default()
    })
}

fn setting(element: &Element, value: &str) -> Operation {
    let (target, value) = (target(element).unwrap_or_default(), Some(value.to_owned()));
    Operation::Set(Set {
        target,
        value,
        ..Set::default()
    })
}

/// Plans the operation, or returns `None` if the element is already in that state.
fn selecting(item: &Element, selected: bool) -> Result<Option<Operation>> {
    if !item.node.role.is_item() && item.node.role != Role::Tab {
        return Err(Error::new(
            Code::Unsupported,
            format!("{item} is not a row or an item"),
        ));
    }
    if item.node.is(States::SELECTED) == selected {
        return Ok(None);
    }
    match (item.node.role, selected) {
        // To `set`, a cell's value is its text.
        (Role::Cell | Role::Tab, true) => Ok(Some(Operation::Click(Click {
            target: target(item),
            ..Click::default()
        }))),
        (Role::Cell | Role::Tab, false) => Err(Error::new(
            Code::Unsupported,
            format!("{item} cannot be deselected; select another"),
        )),
        _ => Ok(Some(setting(item, &selected.to_string()))),
    }
}

fn size(bounds: Rect) -> i64 {
    i64::from(bounds.width) * i64::from(bounds.height)
}

/// Finds the smallest element at a spot, with one of the `wanted` roles if there is any.
fn at(look: &Reading, spot: Spot, wanted: impl Fn(Role) -> bool) -> Result<&Element> {
    let point = spot.point();
    let is_there = |e: &&Element| e.bounds.is_some_and(|bounds| bounds.contains(point));
    let mut found: Vec<_> = look.elements.iter().filter(is_there).collect();
    // A row that is scrolled away may lie under a toolbar. Its own box says which one is meant.
    let is_meant = |e: &Element| e.bounds == spot.bounds();
    let shows =
        found.iter().any(|e| e.visible && is_meant(e)) || !found.iter().any(|e| is_meant(e));
    prefer(&mut found, |e| e.visible == shows);
    prefer(&mut found, |e| wanted(e.node.role));
    prefer(&mut found, is_meant);
    let smallest = found.into_iter().rev().min_by_key(|e| e.bounds.map(size));
    smallest.ok_or_else(|| {
        Error::new(
            Code::NotFound,
            format!("the app has no element at ({point})"),
        )
    })
}

/// Finds the one element that a text means. The original takes the first of several; this fails.
fn named<'a>(look: &'a Reading, text: &str, role: Option<&str>) -> Result<&'a Element> {
    let (wanted, role) = (
        text.trim().to_lowercase(),
        role.unwrap_or_default().to_lowercase(),
    );
    let mut found = look.listed();
    found.retain(|e| {
        e.text.to_lowercase().contains(&wanted)
            && e.role.to_lowercase().starts_with(&role)
            && e.node.role != Role::Application
    });
    prefer(&mut found, |e| e.visible);
    prefer(&mut found, |e| {
        [&e.text, &e.node.name]
            .iter()
            .any(|own| own.trim().to_lowercase() == wanted)
    });
    prefer(&mut found, |e| e.node.role.is_control());
    prefer(&mut found, |e| !e.node.role.is_menu_item());
    let text = echo(text, 80);
    let Some(innermost) = found.iter().min_by_key(|e| e.bounds.map(size)) else {
        return Err(Error::invalid(format!(
            "no element matches {text}; refresh_traversal lists them"
        )));
    };
    // A row, its cell and its label count as one match.
    let is_around = |e: &&Element| {
        e.bounds
            .zip(innermost.bounds)
            .is_some_and(|(outer, inner)| outer.contains(inner.center()))
    };
    if found.len() == 1 || innermost.visible && found.iter().all(is_around) {
        return Ok(innermost);
    }
    let lines: Vec<_> = found
        .iter()
        .take(MAX_LISTED)
        .map(ToString::to_string)
        .collect();
    let (count, lines) = (found.len(), lines.join("; "));
    Err(Error::invalid(format!(
        "{count} elements match {text}, so nothing was clicked. Give one's x, y, width and height: {lines}"
    )))
}

fn prefer(found: &mut Vec<&Element>, better: impl Fn(&Element) -> bool) {
    if found.iter().any(|element| better(element)) {
        found.retain(|element| better(element));
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use deskhand_tree::Snapshot;

    use super::*;

    #[test]
    fn lines_become_pages_of_what_shows_of_the_area_under_the_point() {
        let area = |role, y, height| Node {
            bounds: Some(Rect::new(0, y, 500, height)),
            ..Node::new(role, "")
        };
        let window = area(Role::Window, 0, 600).with_children([area(Role::List, 300, 5000)]);
        let root = Node::new(Role::Application, "").with_children([window]);
        let tree = Snapshot {
            root,
            ..Snapshot::default()
        };
        let look = Reading::of(&tree, Duration::ZERO);
        let pages = |x, y| match &Plan::scroll(&look, Point { x, y }, 6, 0).ok()?.steps[..] {
            [Operation::Scroll(scroll)] => scroll.pages,
            other => panic!("{other:?}"),
        };
        assert_eq!(
            [pages(10, 100), pages(10, 400), pages(900, 100)],
            [Some(0.5), Some(1.0), None]
        );
    }
}
