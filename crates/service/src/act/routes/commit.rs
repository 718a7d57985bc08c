//! Finishes an edit as a person does, by leaving the field, and then comes back to it.
//!
//! Many apps take a value only when its field loses the focus. Return would also submit the form,
//! and Tab can accept a completion, so the focus goes to a button nearby instead. A field that may
//! close without the focus is not left: it waits for its Return.

use std::{cmp::Reverse, time::Duration};

use deskhand_desktop::{Code, Result};
use deskhand_platform::Action;
use deskhand_tree::{
    Arrange, Node, Rect, Role, States, WindowId,
    keys::{Chord, Key},
    text::normalize,
};

use super::{
    keyboard::{FOCUS_TIME, Keyboard, close_completions, has_focus},
    text::focus_in_passing,
};
use crate::{
    act::{maybe_sent, permit::Permit},
    model::{
        fields::{holds_one_line, is_field, is_form},
        focus::{is_in_page, is_page},
        target::Target,
        view::SHOWING,
    },
    observe::{Lifetime, Wait},
};

/// How long a field may take to lose the focus. One that refuses its text can keep it.
const LEAVE_TIME: Duration = Duration::from_millis(700);
/// GTK lists completions this long after an edit if the field has the focus then, and the list
/// would swallow the next click.
const COMPLETION_TIME: Duration = Duration::from_millis(110);
/// No toolkit tells which controls decline the focus, so several are tried.
const MAX_TRIES: usize = 4;

/// A stay in one control, from taking its focus to giving the user's window back.
pub(super) struct Visit<'a> {
    pub permit: &'a Permit<'a>,
    pub target: &'a Target,
    /// The field is left after its edit.
    leaves: bool,
    /// The window of another app that was active.
    came_from: Option<WindowId>,
}

impl<'a> Visit<'a> {
    /// Gives a field the focus, as a click into it would.
    pub async fn begin(permit: &'a Permit<'a>, target: &'a Target) -> Result<Self> {
        let mut visit = Self {
            permit,
            target,
            leaves: false,
            came_from: None,
        };
        if !may_leave(target, permit.observer.lifetime(target)) {
            focus_in_passing(permit, target).await?;
            return Ok(visit);
        }
        visit = Self::without_focus(permit, target).await?;
        visit.leaves = optional(Keyboard::for_element(permit, target).await)?.is_some();
        Ok(visit)
    }

    /// Only notes which window to give back.
    pub async fn without_focus(permit: &'a Permit<'a>, target: &'a Target) -> Result<Self> {
        let (observer, own) = (permit.observer, &target.view.location.app);
        let mut came_from = None;
        if !own.frontmost {
            let apps = observer.running().await?;
            let front = observer.frontmost(&apps).filter(|app| app.key != own.key);
            let active = front.and_then(|app| app.windows.iter().find(|window| window.active));
            came_from = active.map(|window| window.id);
        }
        Ok(Self {
            permit,
            target,
            leaves: false,
            came_from,
        })
    }

    /// Has the app take the edit, and says whether the field was left for that. After an edit that
    /// `is_direct`, an app that was in the background goes back there.
    pub async fn commit(&self, is_direct: bool) -> Result<bool> {
        let finish = async {
            let left = self.leaves && optional(self.leave_and_return().await)?.unwrap_or(true);
            if is_direct {
                self.end().await?;
            }
            Ok(left)
        };
        finish.await.map_err(maybe_sent)
    }

    /// Gives the keyboard back to the window that had it.
    pub async fn end(&self) -> Result<()> {
        if let Some(window) = self.came_from {
            optional(self.permit.arrange(window, Arrange::Focus).await)?;
        }
        Ok(())
    }

    async fn leave_and_return(&self) -> Result<bool> {
        let (permit, target) = (self.permit, self.target);
        let (node, location) = (target.node(), &target.view.location);
        // The app may have moved on by itself, as from one digit of a code to the next.
        if !has_focus(permit, location, node, Duration::ZERO).await? {
            return Ok(false);
        }
        optional(close_completions(permit, target).await)?;
        let stops = stops(target);
        let mut is_away = false;
        for stop in nearest_first(target, &stops).into_iter().take(MAX_TRIES) {
            is_away = is_away
                || optional(permit.perform(stop.node(), Action::Focus).await)? == Some(true);
        }
        let mut way_back = None;
        if !is_away && holds_one_line(node) {
            way_back = self.tab_away(&stops).await?;
        } else if !is_away {
            // A text area would take Tab for text, so another field is clicked.
            let Some(field) = stops.iter().find(|it| {
                it.node().role == Role::TextBox && it.path != target.path && is_harmless(it.node())
            }) else {
                return Ok(false);
            };
            Keyboard::for_element(permit, field).await?;
        }
        let has_left = |now: &Node| !now.walk().any(|part| part.is(States::FOCUSED));
        let now = (permit.observer).watch(location, node, SHOWING, LEAVE_TIME, &has_left);
        if has_left(&now.await?) && !self.has_opened_window().await? {
            self.come_back(way_back).await?;
        } else if way_back.is_some() {
            // With nowhere else to go, Tab comes round to the field and selects its text.
            self.end_selection().await?;
        }
        Ok(true)
    }

    /// Leaves by the keyboard, and gives the key that leads back unless that could do harm there.
    async fn tab_away(&self, stops: &[Target]) -> Result<Option<Chord>> {
        let at = stops.iter().position(|it| it.path == self.target.path);
        let harmless = |step: usize| {
            let stop = at.and_then(|at| stops.get((at + step) % stops.len()));
            stop.is_some_and(|it| it.path == self.target.path || is_harmless(it.node()))
        };
        let (before, after) = (harmless(stops.len().saturating_sub(1)), harmless(1));
        let (mut away, mut back) = (Chord::plain(Key::Tab), Chord::plain(Key::Tab));
        // Backwards is safer, since Tab completes a file's name.
        away.modifiers.shift = before || !after;
        back.modifiers.shift = !away.modifiers.shift;
        self.keyboard().await?.press(&[away]).await?;
        Ok((before || after).then_some(back))
    }

    async fn come_back(&self, way_back: Option<Chord>) -> Result<()> {
        let (permit, target) = (self.permit, self.target);
        let (node, location) = (target.node(), &target.view.location);
        if let Some(key) = way_back {
            if !is_in_page(target) {
                let pause = Wait::polling(permit.observer, COMPLETION_TIME);
                pause.until(|| async { Ok(()) }, |()| false).await?;
            }
            self.keyboard().await?.press(&[key]).await?;
            if has_focus(permit, location, node, LEAVE_TIME).await? {
                return self.end_selection().await;
            }
        } else if permit.perform(node, Action::Focus).await?
            && has_focus(permit, location, node, FOCUS_TIME).await?
        {
            return Ok(());
        }
        // The target's view still has the focus and the text from before the edit.
        let view = permit.observer.view_again(location).await?;
        if let Some(now) = view.root.walk().find(|it| it.handle == node.handle) {
            Keyboard::for_element(permit, &Target::of(&view, now)).await?;
        }
        Ok(())
    }

    /// Puts the caret after the text, which Tab has selected.
    async fn end_selection(&self) -> Result<()> {
        self.keyboard().await?.press(&[Chord::end_of_text()]).await
    }

    async fn keyboard(&self) -> Result<Keyboard<'a>> {
        Keyboard::for_window_of(self.permit, self.target).await
    }

    /// Whether the app has put up a dialog, such as a complaint about the value.
    async fn has_opened_window(&self) -> Result<bool> {
        let before = &self.target.view.location;
        let now = self.permit.observer.refresh(before).await?;
        Ok((now.app.windows.iter()).any(|window| before.window(window.id).is_none()))
    }
}

/// Gives `None` for a failure that need not end the step: the edit stands without what failed.
fn optional<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error)
            if matches!(
                error.code,
                Code::Unsupported | Code::NoPermission | Code::Stale | Code::Covered
            ) =>
        {
            Ok(None)
        }
        other => other.map(Some),
    }
}

pub(super) fn is_in_toolbar(target: &Target) -> bool {
    inside_form(target).any(|above| above.role == Role::Toolbar)
}

/// The field and what it is in, from the inside up to its form.
fn inside_form(target: &Target) -> impl Iterator<Item = &Node> {
    (target.lineage().into_iter().rev()).take_while(|above| !is_form(above))
}

/// Whether leaving the field finishes its edit, and neither closes it nor drops its text.
fn may_leave(target: &Target, lifetime: Lifetime) -> bool {
    let (node, lineage) = (target.node(), target.lineage());
    let Some(window) = lineage.get(1) else {
        return false;
    };
    let is_in_page = lineage.iter().any(|above| is_page(above));
    let suggests = inside_form(target).any(|above| above.role == Role::ComboBox);
    // A browser's address bar, a font's name or a page's list of suggestions waits for a choice.
    let waits = match is_in_toolbar(target) && !is_in_page {
        true => suggests || window.walk().any(is_page),
        false => suggests && is_in_page,
    };
    // An editor's document takes each change at once, and is not worth raising its window for.
    let area = |node: &Node| {
        node.bounds.map_or(0, |Rect { width, height, .. }| {
            i64::from(width) * i64::from(height)
        })
    };
    let is_document = !holds_one_line(node) && area(node) * 2 > area(window);
    if !node.role.is_text_field() && node.role != Role::ComboBox
        || waits
        || is_document && !target.view.location.app.frontmost
    {
        return false;
    }
    if !node.walk().any(|part| part.is(States::FOCUSED)) {
        return true;
    }
    match lifetime {
        Lifetime::Unknown => !looks_transient(target),
        known => known == Lifetime::Lasting,
    }
}

/// Whether a field looks like a row's editor or a search pop-up.
fn looks_transient(target: &Target) -> bool {
    let node = target.node();
    let name = normalize(&node.name);
    let searches = ["search", "find"].iter().any(|word| name.starts_with(word));
    let is_in_collection = |above: &Node| {
        above.role.is_item()
            || matches!(
                above.role,
                Role::Table | Role::Tree | Role::List | Role::Menu
            )
    };
    // A field with a label of its own is part of a form, even one that is laid out as a table.
    node.role == Role::SearchBox
        || node.label.is_empty() && (searches || inside_form(target).any(is_in_collection))
}

/// Whether nothing happens when it gets the focus, or Tab. A list would select a row.
fn is_harmless(node: &Node) -> bool {
    matches!(
        node.role,
        Role::Button | Role::CheckBox | Role::Switch | Role::Link | Role::Slider
    ) || is_field(node) && holds_one_line(node)
}

/// The controls and collections of the field's form that can be used, in order.
fn stops(field: &Target) -> Vec<Target> {
    let depth = field.lineage().into_iter().rposition(is_form).unwrap_or(0);
    let mut pending = vec![Target::new(&field.view, field.path[..depth].to_vec())];
    let mut found = Vec::new();
    while let Some(next) = pending.pop() {
        let node = next.node();
        let is_stop = node.role.is_control()
            || matches!(
                node.role,
                Role::Table | Role::Tree | Role::List | Role::ListBox
            );
        let holds_field = field.path.starts_with(&next.path) && field.path != next.path;
        if node
            .states
            .intersects(States::HIDDEN | States::DISABLED | States::OCR)
            || node.role == Role::MenuBar
        {
            continue;
        }
        if is_stop && !holds_field {
            found.push(next);
        } else {
            let child = |index| Target::new(&next.view, [&next.path[..], &[index]].concat());
            pending.extend((0..node.children.len()).rev().map(child));
        }
    }
    found
}

/// Where the focus can rest, best first: buttons before fields, which may complain when they are
/// left empty, and the nearest first, so that a pop-up around the field stays open.
fn nearest_first(field: &Target, stops: &[Target]) -> Vec<Target> {
    let shared = |stop: &Target| {
        stop.path
            .iter()
            .zip(&field.path)
            .take_while(|(a, b)| a == b)
            .count()
    };
    let mut places = Vec::from_iter(
        (stops
            .iter()
            .filter(|it| it.path != field.path && is_harmless(it.node())))
        .cloned(),
    );
    places.sort_by_key(|it| {
        (
            is_in_toolbar(it),
            is_field(it.node()),
            it.node().role != Role::Button,
            Reverse(shared(it)),
            it.path < field.path,
        )
    });
    // A page takes the focus itself, as when its background is clicked.
    let page = field.lineage().into_iter().rfind(|above| is_page(above));
    places.extend(page.map(|page| Target::of(&field.view, page)));
    places
}
