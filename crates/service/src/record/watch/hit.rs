//! Works out which element a press of the user's has hit.

use std::time::Duration;

use deskhand_tree::{Node, Point, Rect, Role, States, diff::focus, selector::Path};
use tokio::time::Instant;

use super::timeline::{Input, Look, REACTION_TIME, Span, Timeline};
use crate::model::{fields::is_field, focus::is_in_page, target::Target};

/// Nobody can aim at what appeared less than this long ago.
const BLINK: Duration = Duration::from_millis(120);

/// Finds the element in a look from before the press. If the app may have changed since that look,
/// the next must confirm it. `scrolled` is when the user last moved things without the app saying so.
pub fn pressed(
    timeline: &Timeline,
    press: &Input,
    point: Point,
    span: Span,
    scrolled: Option<Instant>,
) -> Option<Target> {
    let (before, next) = (timeline.before(span), timeline.since(span).next());
    let find = |look: Option<&Look>| at_point(timeline, look?, press, point, span);
    let (old, new) = (find(before), find(next));
    // A page that answers while the button is still down knows better than a look at it in motion.
    let answer = press.hit.as_ref().filter(|(_, at)| *at <= span.last);
    let named = answer.zip(before).and_then(|((hit, _), look)| {
        let named = Target::new(
            &look.view,
            look.view.root.path_to(&|it| it.handle == hit.handle)?,
        );
        let has_moved = named.node().bounds.is_some_and(|it| !it.contains(point));
        let depth = named.lineage().into_iter().rposition(is_operable)?;
        Some(Target::new(&look.view, named.path[..depth].to_vec()))
            .filter(|it| has_moved && is_in_page(it))
    });
    if named.is_some() {
        return named;
    }
    let is_same = |a: &Node, b: &Node| a.handle == b.handle && a.name == b.name;
    if let Some((before, old)) = before.zip(old.as_ref()) {
        // Some lists announce changes whenever they are read. A page's tree can lag behind the page.
        let is_fresh =
            span.first <= before.ended + BLINK && timeline.follows_calm(span) && !is_in_page(old);
        let is_current = (is_fresh || !timeline.is_outdated(before, old, span.first))
            && scrolled.is_none_or(|at| at + REACTION_TIME <= before.began);
        let stays = new
            .as_ref()
            .is_some_and(|new| is_same(old.node(), new.node()));
        // Another element may have slid under the pointer, with no word about the one that was there.
        let has_slid = |new: &Target| {
            let was = before.find(new.node());
            was.is_some_and(|it| it.bounds != new.node().bounds && !it.is(States::FOCUSED))
                && new.node().is(States::FOCUSED)
        };
        // A menu's items keep their places while it is open.
        if stays || is_in_menu(old) || is_current && !new.as_ref().is_some_and(has_slid) {
            return Some(old.clone());
        }
    }
    // A click gives the focus to what it hits.
    let gains_focus = |target: &Target| {
        let has_it = |look: &Look| {
            look.find(target.node())
                .is_some_and(|it| it.is(States::FOCUSED))
        };
        let mut later = next.into_iter().chain(timeline.after(span));
        is_operable(target.node()) && later.any(has_it) && !before.is_some_and(has_it)
    };
    // What the press itself has brought up may have the focus too, so it must have been there in time.
    let was_there = |target: &Target| {
        before.is_some_and(|look| look.find(target.node()).is_some())
            || next.is_some_and(|look| look.ended <= span.last)
            || press.hit.as_ref().is_some_and(|(hit, at)| {
                *at <= span.last && target.node().walk().any(|it| it.handle == hit.handle)
            })
            || before.is_none()
    };
    let read_in_time = |it: &Target| is_in_menu(it) && next.is_some_and(|it| it.ended <= span.last);
    (old.filter(gains_focus))
        .or(new.filter(|it| gains_focus(it) && was_there(it) || read_in_time(it)))
}

/// The element that a look has at a point. `None` if it lacks the window, or several overlap there.
pub fn at_point(
    timeline: &Timeline,
    look: &Look,
    input: &Input,
    point: Point,
    span: Span,
) -> Option<Target> {
    let mut paths = Vec::new();
    collect(&look.view.root, point, &mut Vec::new(), &mut paths);
    let all = paths.into_iter().map(|path| Target::new(&look.view, path));
    let is_visible = |it: &Target| it.visible_bounds().is_some_and(|it| it.contains(point));
    let mut under = Vec::from_iter(all.filter(is_visible));

    let window_of = |it: &Target| look.view.window_of(&it.path);
    let is_popup = |it: &Target| is_in_menu(it) || window_of(it).is_none();
    // A dialog that the click has closed may be gone when the system is asked for the window.
    let is_in_front = |it: &Target| {
        let window = window_of(it).and_then(|id| look.view.location.window(id));
        window.is_some_and(|it| it.active && it.dialog)
    };
    let is_in_window = |it: &Target| match input.to.window {
        Some(window) => window_of(it) == Some(window),
        // The list may have opened over its drop-down in that time.
        None => it.lineage().iter().any(|it| it.role == Role::ComboBox),
    };
    let is_known = |id| look.view.location.window(id).is_some();
    if !input.to.window.is_none_or(is_known) {
        return None;
    }
    keep_any(&mut under, is_in_menu);
    let is_narrowed = keep_any(&mut under, is_popup)
        || input.to.window.is_some() && keep_any(&mut under, is_in_front);
    if !is_narrowed {
        under.retain(is_in_window);
    }

    // The app's own answer tells what lies on top, unless the click had changed that by then.
    let has_all = |look: &Look| {
        let mut operable = under.iter().filter(|it| is_operable(it.node()));
        operable.all(|it| look.find(it.node()).is_some())
    };
    let is_timely =
        |at: Instant| at <= span.last || timeline.after(span).next_back().is_some_and(has_all);
    let answer = input.hit.as_ref().filter(|(_, at)| is_timely(*at));
    let top = answer.and_then(|(hit, _)| under.iter().find(|it| it.node().handle == hit.handle));
    if let Some(top) = top.filter(|it| is_in_page(it)).cloned() {
        under.retain(|it| it.path.starts_with(&top.path) || top.path.starts_with(&it.path));
    }
    keep_any(&mut under, |it| {
        let floats =
            |it: &&Node| it.role.is_window() || matches!(it.role, Role::Option | Role::Menu);
        it.lineage().iter().skip(2).any(floats)
    });

    let operable = Vec::from_iter(under.iter().filter(|it| is_operable(it.node())));
    let is_inside = |inner: &Target, outer: &Target| {
        inner.path.len() > outer.path.len() && inner.path.starts_with(&outer.path)
    };
    let is_innermost = |it: &&&Target| !operable.iter().any(|other| is_inside(other, it));
    let innermost = Vec::from_iter(operable.iter().filter(is_innermost).copied());
    let area = |it: &&Target| it.node().bounds.map(Rect::area);
    match innermost[..] {
        [] => under.iter().rev().min_by_key(area).cloned(),
        [only] => Some(only.clone()),
        [.., last] if is_in_menu(last) => Some(last.clone()),
        _ => {
            let after = timeline.after(span).next_back();
            let focused = after.and_then(|look| focus(&look.view.root));
            // A list that lay over the others closes when it is picked from.
            let has_gone = |it: &&&Target| {
                it.node().role.is_item() && after.is_some_and(|look| look.find(it.node()).is_none())
            };
            let gone = Vec::from_iter(innermost.iter().filter(has_gone));
            let gone = gone.first().filter(|_| gone.len() == 1).map(|it| it.node());
            let named = answer.map(|(hit, _)| &hit.handle).into_iter();
            let mut named = named.chain(focused.into_iter().chain(gone).map(|it| &it.handle));
            let find = |handle| innermost.iter().find(|it| it.node().handle == handle);
            named
                .find_map(|it| find(it.clone()))
                .map(|it| (*it).clone())
        }
    }
}

/// Keeps the targets that pass, unless none does.
fn keep_any(targets: &mut Vec<Target>, passes: impl Fn(&Target) -> bool) -> bool {
    let any = targets.iter().any(&passes);
    targets.retain(|it| !any || passes(it));
    any
}

/// A menu hangs out of its parent, so every branch is searched.
fn collect(node: &Node, point: Point, path: &mut Path, found: &mut Vec<Path>) {
    if !path.is_empty()
        && !node.is(States::HIDDEN)
        && node.bounds.is_some_and(|it| it.contains(point))
    {
        found.push(path.clone());
    }
    for (index, child) in node.children.iter().enumerate() {
        path.push(index);
        collect(child, point, path, found);
        path.pop();
    }
}

pub fn is_operable(node: &Node) -> bool {
    use Role::*;
    node.role.is_control()
        || node.role.is_item()
        || is_field(node) && node.role != Document
        || matches!(node.role, ColumnHeader | RowHeader | ScrollBar)
}

/// Whether it is a part of an app's open menu. A title in the menu bar is not, nor is a page's menu,
/// which may always show and hold anything.
pub fn is_in_menu(target: &Target) -> bool {
    let lineage = target.lineage();
    let is_menu = |it: &&Node| it.role == Role::Menu || it.role.is_menu_item();
    let is_in_bar = lineage.iter().any(|it| it.role == Role::MenuBar);
    lineage.into_iter().filter(is_menu).count() > usize::from(is_in_bar) && !is_in_page(target)
}
