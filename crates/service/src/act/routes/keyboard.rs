//! The real keyboard, which is given out only once its receiver is known to have the focus.

use std::time::Duration;

use deskhand_desktop::{Code, Error, Result};
use deskhand_platform::{Action, Arrival, Button, ErrorKind, Input, Receiver};
use deskhand_tree::{
    Arrange, Node, Point, Role, States, Window, WindowId,
    keys::{Chord, Key},
    outline::mention,
};
use tokio::time::Instant;

use super::pointer;
use crate::{
    act::{maybe_sent, permit::Permit},
    error::from_backend,
    model::{
        fields::{holds_one_line, is_field},
        focus::{is_page, rivals},
        location::Location,
        target::Target,
        view::{ALONE, SHOWING},
    },
    observe::{CALL_TIME, Wait},
};

pub(super) const FOCUS_TIME: Duration = Duration::from_secs(2);
/// Far more than is usual: half a text is worse than a slow one, and a hung app is noticed sooner.
const TIME_PER_CHARACTER: Duration = Duration::from_secs(1);
/// Longer text is pasted.
const MAX_TYPED_CHARS: usize = 100;

/// The keyboard, with its receiver focused.
pub(super) struct Keyboard<'a> {
    permit: &'a Permit<'a>,
    input: &'a dyn Input,
    location: &'a Location,
    to: Receiver,
}

impl<'a> Keyboard<'a> {
    /// Focuses the window that holds a target, and leaves the focus within it as it is.
    pub async fn for_window_of(permit: &'a Permit<'a>, target: &'a Target) -> Result<Self> {
        let view = &target.view;
        Self::for_window(permit, &view.location, view.window_of(&target.path)).await
    }

    /// Focuses a window of the app; by default, its front one.
    pub async fn for_window(
        permit: &'a Permit<'a>,
        location: &'a Location,
        window: Option<WindowId>,
    ) -> Result<Self> {
        let input = permit.input().await?;
        let now = permit.observer.refresh(location).await?;
        let wanted = window_for_keys(location, &now, window)?;
        if let Some(wanted) = wanted.filter(|wanted| !wanted.active) {
            permit.arrange(wanted.id, Arrange::Focus).await?;
        }
        // Without a named window, keys may go on into a dialog that an earlier key opened.
        let to = Receiver {
            app: now.app.key,
            window: wanted.map(|wanted| wanted.id).filter(|_| window.is_some()),
        };
        Ok(Self {
            permit,
            input,
            location,
            to,
        })
    }

    /// Focuses an element, and sees that it has worked.
    pub async fn for_element(permit: &'a Permit<'a>, target: &'a Target) -> Result<Self> {
        let (location, node) = (&target.view.location, target.node());
        let keyboard =
            Self::for_window(permit, location, target.view.window_of(&target.path)).await?;
        if let Some(old) = Target::focus(&target.view)
            .filter(|old| old.path != target.path && old.path.first() == target.path.first())
        {
            close_completions(permit, &old).await?;
        }
        let focused = enter_page(permit, target).await?
            && (node.role.is_window()
                || node.is(States::FOCUSED)
                || !node.is(States::OCR)
                    && has_focus(permit, location, node, Duration::ZERO).await?
                || permit.perform(node, Action::Focus).await?
                    && has_focus(permit, location, node, FOCUS_TIME).await?
                || focus_by_pointer(&keyboard, target).await?);
        if !focused {
            let message = format!(
                "{} does not take the keyboard focus, so no keys were sent",
                mention(node)
            );
            return Err(Error::new(Code::Unsupported, message));
        }
        Ok(keyboard)
    }

    pub async fn press(&self, chords: &[Chord]) -> Result<()> {
        let observer = self.permit.observer;
        observer.progress.tried("keys");
        for (index, chord) in chords.iter().enumerate() {
            if let Err(error) = self.input.key(chord, self.to, &observer.deadline()).await {
                let error = from_backend(error);
                return Err(if index > 0 { maybe_sent(error) } else { error });
            }
            if chord.modifiers.alt || matches!(chord.key, Key::Return | Key::Char(' ')) {
                self.permit.recent().button_key = Some(Instant::now());
            }
        }
        Ok(())
    }

    pub async fn type_keys(&self, text: &str) -> Result<()> {
        let observer = self.permit.observer;
        observer.progress.tried("keys");
        let count = u32::try_from(text.chars().count()).unwrap_or(u32::MAX);
        let deadline = observer.within(CALL_TIME + TIME_PER_CHARACTER * count);
        let typed = self.input.text(text, self.to, &deadline).await;
        if text.contains('\n') || text.ends_with(' ') {
            self.permit.recent().button_key = Some(Instant::now());
        }
        typed.map_err(from_backend)
    }

    /// Puts text into a field as text: a tab in it does not move on, and a new line does not send.
    /// A password is typed, however long it is.
    pub async fn insert(&self, text: &str, field: &Node) -> Result<()> {
        match text.contains(['\n', '\t']) || text.chars().count() > MAX_TYPED_CHARS {
            true if !field.is(States::PASSWORD) => self.paste_or_type(text, field).await,
            _ => self.type_keys(text).await,
        }
    }

    /// Pastes text. Where that is not possible, it is typed, unless a character would act as a key.
    pub async fn paste_or_type(&self, text: &str, field: &Node) -> Result<()> {
        match self.paste(text, field).await {
            Err(error)
                if error.kind == ErrorKind::Unsupported
                    && !error.sent
                    && !text.contains(['\n', '\t']) =>
            {
                self.type_keys(text).await
            }
            other => other.map_err(from_backend),
        }
    }

    /// Pastes text that must not be typed. `field` is where it should show.
    pub async fn paste_only(&self, text: &str, field: &Node) -> Result<()> {
        self.paste(text, field).await.map_err(from_backend)
    }

    /// Pastes, and watches the field meanwhile so that the clipboard is not given back too early.
    async fn paste(&self, text: &str, field: &Node) -> deskhand_platform::Result<()> {
        let observer = self.permit.observer;
        observer.progress.tried("pasting");
        let contents = || async {
            let now = observer
                .probe(self.location, &field.handle, SHOWING)
                .await
                .ok();
            Ok(now.map(|now| {
                let parts = now
                    .walk()
                    .map(|part| (part.name.clone(), part.value.clone(), part.length));
                parts.collect::<Vec<_>>()
            }))
        };
        let (before, arrival) = (contents().await, Arrival::default());
        let watch = async {
            let has_changed = |now: &Option<_>| now.is_some() && Ok(now) != before.as_ref();
            let now = Wait::polling(observer, CALL_TIME)
                .until(contents, has_changed)
                .await;
            if now.is_ok_and(|now| has_changed(&now)) {
                arrival.confirm();
            }
            std::future::pending().await
        };
        let deadline = observer.deadline();
        tokio::select! {
            pasted = self.input.paste(text, self.to, arrival.clone(), &deadline) => pasted,
            never = watch => never,
        }
    }
}

/// Closes a field's list of completions, which would keep the keys and not let it lose the focus.
/// A click into the field does that, while Escape could close its dialog.
pub(super) async fn close_completions(permit: &Permit<'_>, field: &Target) -> Result<()> {
    let (observer, location) = (permit.observer, &field.view.location);
    let is_native_line = holds_one_line(field.node())
        && is_field(field.node())
        && !field.lineage().into_iter().any(is_page);
    let Some(bounds) = field.visible_bounds().filter(|_| is_native_line) else {
        return Ok(());
    };
    let (middle, mut has_list) = (bounds.center(), false);
    for y in [bounds.height, bounds.height.saturating_neg()].map(|by| middle.y.saturating_add(by)) {
        let hit = (observer
            .reader
            .window_at(Point { y, ..middle }, &observer.deadline()))
        .await;
        has_list |= hit
            .ok()
            .flatten()
            .is_some_and(|hit| hit.app == location.app.key && hit.window.is_none());
    }
    if !has_list {
        return Ok(());
    }
    match pointer::click(permit, field, Button::Left, 1).await {
        Err(error) if matches!(error.code, Code::Covered | Code::Unsupported) => return Ok(()),
        clicked => clicked?,
    }
    let keyboard = Keyboard::for_window(permit, location, None).await?;
    keyboard.press(&[Chord::end_of_text()]).await
}

/// Brings the keyboard into the target's page from elsewhere in the browser. False if it stays there.
async fn enter_page(permit: &Permit<'_>, target: &Target) -> Result<bool> {
    let (location, node) = (&target.view.location, target.node());
    let lineage = target.lineage();
    let page = lineage.iter().find(|it| is_page(it));
    let (Some(window), Some(page)) = (lineage.get(1), page) else {
        return Ok(true);
    };
    // The browser's own controls tell of their focus only in the active window.
    let own = target.view.window_of(&target.path);
    let mut raised = None;
    if (location.app.windows.iter()).any(|it| Some(it.id) == own && !it.active) {
        let is_active = |now: &Node| now.is(States::ACTIVE);
        raised = Some(
            (permit
                .observer
                .watch(location, window, SHOWING, FOCUS_TIME, &is_active))
            .await?,
        );
    }
    for rival in rivals(raised.as_ref().unwrap_or(window), page) {
        // A suggestion list or a find bar may have closed since.
        if (has_focus(permit, location, rival, Duration::ZERO).await).unwrap_or(false) {
            permit.perform(node, Action::Focus).await?;
            let has_let_go = |now: &Node| is_page(rival) || !now.is(States::FOCUSED);
            let after = permit
                .observer
                .watch(location, rival, ALONE, FOCUS_TIME, &has_let_go);
            if after.await.is_ok_and(|after| !has_let_go(&after)) {
                return Ok(false);
            }
        }
    }
    Ok(true)
}

/// Focuses an element by clicking it, where a click does nothing else. Typing then goes on at the
/// end of the text.
async fn focus_by_pointer(keyboard: &Keyboard<'_>, target: &Target) -> Result<bool> {
    let (permit, location, node) = (keyboard.permit, keyboard.location, target.node());
    let takes_text = node.role.is_text_field()
        || node.is(States::EDITABLE)
        || matches!(node.role, Role::Cell | Role::Terminal);
    if !takes_text && !node.is(States::OCR) {
        return Ok(false);
    }
    pointer::click(permit, target, Button::Left, 1).await?;
    let focused = node.is(States::OCR) || has_focus(permit, location, node, FOCUS_TIME).await?;
    if focused && node.role.is_text_field() && (!node.value.is_empty() || node.is(States::FILLED)) {
        keyboard.press(&[Chord::end_of_text()]).await?;
    }
    Ok(focused)
}

/// Whether the element, or a part of it, has the focus within the limit.
pub(super) async fn has_focus(
    permit: &Permit<'_>,
    location: &Location,
    node: &Node,
    limit: Duration,
) -> Result<bool> {
    let is_focused = |now: &Node| now.walk().any(|part| part.is(States::FOCUSED));
    let now = permit
        .observer
        .watch(location, node, SHOWING, limit, &is_focused);
    Ok(is_focused(&now.await?))
}

/// The window that was meant, else the front one. Keys for one that has closed while they waited
/// for their turn must not go to the next.
fn window_for_keys<'a>(
    then: &Location,
    now: &'a Location,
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

#[cfg(test)]
mod tests {
    use deskhand_platform::App;

    use super::*;

    #[test]
    fn keys_for_a_window_that_has_closed_go_to_no_other() {
        let location = |ids: &[u64]| {
            let window = |&id| Window {
                id: WindowId(id),
                ..Window::default()
            };
            Location::of(App {
                windows: ids.iter().map(window).collect(),
                ..App::default()
            })
        };
        let receiver = |now: &[u64], meant: Option<u64>| {
            window_for_keys(&location(&[1, 2]), &location(now), meant.map(WindowId))
                .map(|window| window.map(|window| window.id.0))
                .map_err(|error| error.code)
        };
        assert_eq!(receiver(&[1, 2], Some(2)), Ok(Some(2)));
        assert_eq!(receiver(&[1], Some(2)), Err(Code::Stale));
        assert_eq!(receiver(&[2], None), Ok(Some(2)));
    }
}
