//! Synthetic input: one call at a time, and only once the target is known to be what will get it.

use std::time::Duration;

use deskhand_desktop::{Code, Error, Outcome, Result};
use deskhand_platform::{
    Action, Arrange, Arrival, Button, ErrorKind, Gesture, Receiver, Window, WindowHit, WindowId,
};
use deskhand_tree::{
    Node, Point, Rect, Role, States, keys::Chord, outline::mention, risk::cannot_be_undone,
};
use tokio::{sync::MutexGuard, time::Instant};

use crate::{
    apps::{Place, describe},
    call::{CALL_TIME, Call, QUEUE_TIME},
    focus::{is_page, rivals},
    resolve::Target,
    settle::POLL,
    view::{ALONE, SHOWING},
};

/// For a window to come up, or the launcher's bar to go.
pub(crate) const MAKE_WAY_TIME: Duration = Duration::from_millis(1500);
const FOCUS_TIME: Duration = Duration::from_secs(2);
/// Far more than is usual: half a text is worse than a slow one, and a hung app is noticed sooner.
const TIME_PER_CHARACTER: Duration = Duration::from_secs(1);
/// Longer text is pasted.
const MAX_TYPED_CHARS: usize = 100;

/// The keyboard and pointer, held for one action.
pub(super) struct Hands<'a> {
    call: &'a Call,
    place: &'a Place,
    _queue: MutexGuard<'a, ()>,
}

/// The keyboard, with its receiver focused.
pub(super) struct Keyboard<'a> {
    call: &'a Call,
    place: &'a Place,
    to: Receiver,
    _queue: MutexGuard<'a, ()>,
}

impl Call {
    pub(super) async fn hands<'a>(&'a self, place: &'a Place) -> Result<Hands<'a>> {
        Ok(Hands {
            call: self,
            place,
            _queue: self
                .within(QUEUE_TIME)
                .run(self.service.hands.lock())
                .await
                .map_err(crate::from_backend)?,
        })
    }

    /// The window at a point, once the launcher has had time to take its bar away.
    pub(crate) async fn window_under_bar(&self, point: Point) -> Result<Option<WindowHit>> {
        let end = Instant::now() + MAKE_WAY_TIME;
        loop {
            let hit = self
                .backend()
                .windows
                .window_at(point, &self.deadline())
                .await
                .map_err(crate::from_backend)?;
            if Instant::now() >= end
                || !hit.is_some_and(|hit| self.service.supervisor.is_launcher(hit.app))
            {
                return Ok(hit);
            }
            self.pause(POLL).await?;
        }
    }
}

impl<'a> Hands<'a> {
    /// Focuses a window of the app; by default, its front one.
    pub async fn window(self, window: Option<WindowId>) -> Result<Keyboard<'a>> {
        let to = self.raise(window).await?;
        Ok(Keyboard {
            call: self.call,
            place: self.place,
            to,
            _queue: self._queue,
        })
    }

    async fn raise(&self, window: Option<WindowId>) -> Result<Receiver> {
        let now = self.call.refresh(self.place).await?;
        let wanted = window_for_keys(self.place, &now, window)?;
        if let Some(wanted) = wanted.filter(|wanted| !wanted.active) {
            self.call
                .backend()
                .windows
                .arrange(wanted.id, Arrange::Focus, &self.call.deadline())
                .await
                .map_err(crate::from_backend)?;
        }
        // Without a named window, keys may go on into a dialog that an earlier key opened.
        Ok(Receiver {
            app: now.app.key,
            window: wanted.map(|wanted| wanted.id).filter(|_| window.is_some()),
        })
    }

    /// Focuses an element, and sees that it has worked.
    pub async fn element(self, target: &Target) -> Result<Keyboard<'a>> {
        let node = target.node();
        let to = self.raise(target.view.window_of(&target.path)).await?;
        let focused = self.enter_page(target).await?
            && (node.role.is_window()
                || node.is(States::FOCUSED)
                || !node.is(States::OCR) && self.has_focus(node, Duration::ZERO).await?
                || self.call.perform(node, Action::Focus).await?
                    && self.has_focus(node, FOCUS_TIME).await?
                || self.focus_by_pointer(target, to).await?);
        if !focused {
            return Err(Error::new(
                Code::Unsupported,
                format!(
                    "{} does not take the keyboard focus, so no keys were sent",
                    mention(node)
                ),
            ));
        }
        Ok(Keyboard {
            call: self.call,
            place: self.place,
            to,
            _queue: self._queue,
        })
    }

    /// Brings the keyboard into the target's page from elsewhere in the browser. False if it stays there.
    async fn enter_page(&self, target: &Target) -> Result<bool> {
        let (call, place, node) = (self.call, self.place, target.node());
        let lineage = target.lineage();
        let page = lineage.iter().find(|it| is_page(it));
        let (Some(window), Some(page)) = (lineage.get(1), page) else {
            return Ok(true);
        };
        // The browser's own controls tell of their focus only in the active window.
        let own = target.view.window_of(&target.path);
        let mut raised = None;
        if (place.app.windows.iter()).any(|it| Some(it.id) == own && !it.active) {
            let is_active = |now: &Node| now.is(States::ACTIVE);
            raised = Some((call.watch(place, window, SHOWING, FOCUS_TIME, &is_active)).await?);
        }
        for rival in rivals(raised.as_ref().unwrap_or(window), page) {
            // A suggestion list or a find bar may have closed since.
            if (self.has_focus(rival, Duration::ZERO).await).unwrap_or(false) {
                call.perform(node, Action::Focus).await?;
                let has_let_go = |now: &Node| is_page(rival) || !now.is(States::FOCUSED);
                let after = call.watch(place, rival, ALONE, FOCUS_TIME, &has_let_go);
                if after.await.is_ok_and(|after| !has_let_go(&after)) {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    /// Only where a click does nothing but that. Typing then goes on at the end of the text.
    async fn focus_by_pointer(&self, target: &Target, to: Receiver) -> Result<bool> {
        let node = target.node();
        let takes_text = node.role.is_text_field()
            || node.is(States::EDITABLE)
            || matches!(node.role, Role::Cell | Role::Terminal);
        if !takes_text && !node.is(States::OCR) {
            return Ok(false);
        }
        let at = self.clear_way(target).await?;
        self.point(Gesture::Click {
            at,
            button: Button::Left,
            count: 1,
        })
        .await?;
        let focused = node.is(States::OCR) || self.has_focus(node, FOCUS_TIME).await?;
        if focused
            && node.role.is_text_field()
            && (!node.value.is_empty() || node.is(States::FILLED))
        {
            let end = Chord::end_of_text();
            self.call
                .backend()
                .input
                .key(&end, to, &self.call.deadline())
                .await
                .map_err(crate::from_backend)?;
        }
        Ok(focused)
    }

    async fn has_focus(&self, node: &Node, patience: Duration) -> Result<bool> {
        let is_focused = |now: &Node| now.walk().any(|part| part.is(States::FOCUSED));
        let now = self
            .call
            .watch(self.place, node, SHOWING, patience, &is_focused);
        Ok(is_focused(&now.await?))
    }

    /// The point at which the pointer meets this target, with nothing over it.
    pub async fn clear_way(&self, target: &Target) -> Result<Point> {
        let (call, node) = (self.call, target.node());
        let at = own_point(target).ok_or_else(|| {
            Error::new(
                Code::Unsupported,
                format!(
                    "{} has no action for this and no place on the screen. Try keys",
                    mention(node)
                ),
            )
        })?;
        call.announce(&self.place.app, true);
        let window = target.view.window_of(&target.path);
        let is_ours = |hit: Option<WindowHit>| {
            hit.is_some_and(|hit| {
                hit.app == self.place.app.key
                    && hit.window.zip(window).is_none_or(|(hit, own)| hit == own)
            })
        };
        let mut hit = call
            .backend()
            .windows
            .window_at(at, &call.deadline())
            .await
            .map_err(crate::from_backend)?;
        if !is_ours(hit) {
            if let Some(window) = window.or(self.place.front_window().map(|window| window.id)) {
                call.backend()
                    .windows
                    .arrange(window, Arrange::Focus, &call.deadline())
                    .await
                    .map_err(crate::from_backend)?;
            }
            hit = call.window_under_bar(at).await?;
        }
        if !is_ours(hit) {
            let apps = call.running().await?;
            let over = hit.and_then(|hit| apps.iter().find(|app| app.key == hit.app));
            let what = over.map_or("outside the app's windows".into(), |app| {
                format!("under a window of {}", describe(app))
            });
            return Err(Error::new(
                Code::Covered,
                format!("the point {at} is {what}. Nothing was sent; move that or this window"),
            ));
        }
        if call.asks_in(&self.place.app)
            && hit
                .and_then(|hit| hit.window)
                .is_some_and(|hit| is_unread(target, hit))
        {
            return Err(Error::new(
                Code::Covered,
                format!(
                    "the point {at} is in another of the app's windows. Nothing was sent; name that one with window"
                ),
            ));
        }
        if target.point.is_none() && !node.is(States::OCR) {
            self.check_uncovered(target, at).await?;
        }
        Ok(at)
    }

    /// Refuses where the app says that another of its controls or dialogs is at the point.
    async fn check_uncovered(&self, target: &Target, at: Point) -> Result<()> {
        let hit = self.call.resolve_point(&target.view, at).await;
        let shared = hit
            .path
            .iter()
            .zip(&target.path)
            .take_while(|(a, b)| a == b)
            .count();
        let lineage = hit.lineage();
        let is_other = |node: &&&Node| {
            node.role.is_control() || matches!(node.role, Role::Dialog | Role::AlertDialog)
        };
        let in_popup = target
            .lineage()
            .iter()
            .any(|node| node.role.is_menu_item() || matches!(node.role, Role::Menu | Role::Option));
        // By handle, since an option that was read by itself is in the view twice.
        let is_hit = lineage
            .iter()
            .any(|node| node.handle == target.node().handle);
        match lineage.iter().skip(shared + 1).find(is_other) {
            Some(other) if !is_hit && !in_popup => Err(Error::new(
                Code::Covered,
                format!(
                    "{} is under {}. Nothing was sent",
                    mention(target.node()),
                    mention(other)
                ),
            )),
            _ => Ok(()),
        }
    }

    pub async fn turn_wheel(&self, over: &Target, (right, down): (i32, i32)) -> Result<()> {
        let at = self.clear_way(over).await?;
        self.point(Gesture::Wheel { at, right, down }).await
    }

    pub async fn point(&self, gesture: Gesture) -> Result<()> {
        self.call
            .backend()
            .input
            .pointer(gesture, &self.call.deadline())
            .await
            .map_err(crate::from_backend)
    }
}

impl Keyboard<'_> {
    pub async fn press(&self, chords: &[Chord]) -> Result<()> {
        for (index, chord) in chords.iter().enumerate() {
            let pressed = self
                .call
                .backend()
                .input
                .key(chord, self.to, &self.call.deadline())
                .await;
            pressed
                .map_err(|error| {
                    if index > 0 {
                        error.after_sending()
                    } else {
                        error
                    }
                })
                .map_err(crate::from_backend)?;
        }
        Ok(())
    }

    pub async fn type_keys(&self, text: &str) -> Result<()> {
        let limit = CALL_TIME
            + TIME_PER_CHARACTER * u32::try_from(text.chars().count()).unwrap_or(u32::MAX);
        self.call
            .backend()
            .input
            .text(text, self.to, &self.call.within(limit))
            .await
            .map_err(crate::from_backend)
    }

    /// Puts text into a field as text: a tab in it does not move on, and a new line does not send.
    /// A password is typed, however long it is.
    pub async fn insert(&self, text: &str, field: &Node) -> Result<()> {
        match text.contains(['\n', '\t']) || text.chars().count() > MAX_TYPED_CHARS {
            true if !field.is(States::PASSWORD) => self.paste_or_type(text, field).await,
            _ => self.type_keys(text).await,
        }
    }

    /// Types only where nothing can be pasted, and no character would act as a key.
    pub async fn paste_or_type(&self, text: &str, field: &Node) -> Result<()> {
        match self.paste(text, field).await {
            Err(error)
                if error.kind == ErrorKind::Unsupported
                    && !error.sent
                    && !text.contains(['\n', '\t']) =>
            {
                self.type_keys(text).await
            }
            other => Ok(other.map_err(crate::from_backend)?),
        }
    }

    /// Watches the field meanwhile, so that the clipboard is not given back too early.
    async fn paste(&self, text: &str, field: &Node) -> deskhand_platform::Result<()> {
        let contents = async || {
            let now = self
                .call
                .probe(self.place, &field.handle, SHOWING)
                .await
                .ok()?;
            let parts = now
                .walk()
                .map(|part| (part.name.clone(), part.value.clone(), part.length));
            Some(parts.collect::<Vec<_>>())
        };
        let (before, arrival) = (contents().await, Arrival::default());
        let watch = async {
            while contents().await.is_none_or(|now| Some(now) == before) {
                tokio::time::sleep(POLL).await;
            }
            arrival.confirm();
            std::future::pending().await
        };
        let (input, deadline) = (&self.call.backend().input, self.call.deadline());
        tokio::select! {
            pasted = input.paste(text, self.to, arrival.clone(), &deadline) => pasted,
            never = watch => never,
        }
    }
}

/// The window that was meant, else the front one. Keys for one that has closed while they waited
/// for their turn must not go to the next.
fn window_for_keys<'a>(
    then: &Place,
    now: &'a Place,
    window: Option<WindowId>,
) -> Result<Option<&'a Window>> {
    let is_meant = |own: &&Window| Some(own.id) == window.or(then.window);
    let meant = now.app.windows.iter().find(is_meant);
    if meant.is_none() && then.app.windows.iter().any(|own| is_meant(&own)) {
        return Err(Error::new(
            Code::Stale,
            "the window has closed, so no keys were sent; see again",
        ));
    }
    Ok(meant.or(now.front_window()))
}

/// The middle of a row can be one of its buttons, and that of an open tree item one of its items.
fn own_point(target: &Target) -> Option<Point> {
    const INSET: i32 = 8;
    let (middle, node) = (target.aim()?, target.node());
    if target.point.is_some() || !node.role.is_item() || node.role == Role::Cell {
        return Some(middle);
    }
    let holds_items = |part: &Node| part.walk().any(|it| it.role == Role::TreeItem);
    // The policy has judged only what lies in the middle.
    let acts = |part: &Node| part.role.is_control() || cannot_be_undone(part, &[]);
    let inner: Vec<Rect> = (node.walk().skip(1))
        .filter(|part| (acts(part) || holds_items(part)) && !part.is(States::HIDDEN))
        .filter_map(|part| part.bounds)
        .collect();
    let own = target.visible_bounds()?;
    let columns = [4, 2, 6, 1, 7].map(|eighths| own.x.saturating_add(own.width / 8 * eighths));
    let others = [middle.y, own.y.saturating_add(INSET)]
        .into_iter()
        .flat_map(|y| columns.map(|x| Point { x, y }));
    let is_free = |at: &Point| own.contains(*at) && !inner.iter().any(|it| it.contains(*at));
    std::iter::once(middle)
        .chain(others)
        .find(is_free)
        .or(Some(middle))
}

/// Whether the target's view lacks this window, so that the policy has judged nothing in it.
fn is_unread(target: &Target, window: WindowId) -> bool {
    let view = &target.view;
    let is_read = (0..view.root.children.len()).any(|top| view.window_of(&[top]) == Some(window));
    !is_read && (target.path.is_empty() || view.skipped.contains(&window))
}

/// Marks a failure that came after an earlier part of the same action was sent.
pub(super) fn midway(error: Error) -> Error {
    error.with_outcome(Outcome::Unknown)
}

#[cfg(test)]
mod tests {
    use deskhand_platform::App;

    use super::*;

    #[test]
    fn keys_for_a_window_that_has_closed_go_to_no_other() {
        let place = |ids: &[u64]| {
            let window = |&id| Window {
                id: WindowId(id),
                ..Window::default()
            };
            Place::of(App {
                windows: ids.iter().map(window).collect(),
                ..App::default()
            })
        };
        let receiver = |now: &[u64], meant: Option<u64>| {
            window_for_keys(&place(&[1, 2]), &place(now), meant.map(WindowId))
                .map(|window| window.map(|window| window.id.0))
                .map_err(|error| error.code)
        };
        assert_eq!(receiver(&[1, 2], Some(2)), Ok(Some(2)));
        assert_eq!(receiver(&[1], Some(2)), Err(Code::Stale));
        assert_eq!(receiver(&[2], None), Ok(Some(2)));
    }
}
