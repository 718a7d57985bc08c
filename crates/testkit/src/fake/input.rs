//! Keys and the pointer, which go to whatever is in front, as real ones do.

use std::time::Duration;

use async_trait::async_trait;
use deskhand_platform::{
    Arrival, Button, Deadline, Error, ErrorKind, EventKind, Gesture, Input, Receiver, Result,
    UserEvent,
    keys::{Chord, Key},
};
use deskhand_tree::{Node, States};
use tokio::{sync::broadcast, time::Instant};

use super::{AppState, FakeDesktop};

/// Long enough for a test to do something in the middle of a text.
const KEY_TIME: Duration = Duration::from_millis(10);

impl FakeDesktop {
    /// Sends one input event, after the checks that the seam demands.
    async fn deliver(
        &self,
        to: Receiver,
        started: Instant,
        deadline: &Deadline,
        event: impl FnOnce(&mut AppState),
    ) -> Result<()> {
        deadline.run(tokio::time::sleep(KEY_TIME)).await?;
        let mut world = self.0.lock();
        if world.last_user_key.is_some_and(|at| at > started) {
            return Err(Error::new(ErrorKind::Interrupted, "the user began to type"));
        }
        if world.front().is_none_or(|front| front.key != to.app) {
            return Err(Error::new(ErrorKind::Interrupted, "the focus left the app"));
        }
        event(world.app(to.app)?);
        Ok(())
    }
}

#[async_trait]
impl Input for FakeDesktop {
    async fn key(&self, chord: &Chord, to: Receiver, deadline: &Deadline) -> Result<()> {
        self.0.lock().call(format!("key {chord}"))?;
        self.deliver(to, Instant::now(), deadline, |app| press(app, *chord))
            .await
    }

    async fn text(&self, text: &str, to: Receiver, deadline: &Deadline) -> Result<()> {
        self.0.lock().call(format!("type {text:?}"))?;
        let started = Instant::now();
        for (count, character) in text.chars().enumerate() {
            let key = match character {
                '\n' => Key::Return,
                '\t' => Key::Tab,
                _ => Key::Char(character),
            };
            let sent = self.deliver(to, started, deadline, |app| press(app, Chord::plain(key)));
            sent.await.map_err(|error| Error {
                sent: count > 0,
                ..error
            })?;
        }
        Ok(())
    }

    async fn paste(&self, text: &str, to: Receiver, _: Arrival, deadline: &Deadline) -> Result<()> {
        self.0.lock().call(format!("paste {text:?}"))?;
        self.deliver(to, Instant::now(), deadline, |app| insert(app, text))
            .await
    }

    async fn check_clipboard(&self, _: &Deadline) -> Result<()> {
        self.0.lock().call("check the clipboard".into())
    }

    async fn pointer(&self, gesture: Gesture, deadline: &Deadline) -> Result<()> {
        deadline.check()?;
        let mut world = self.0.lock();
        world.call(format!("pointer {gesture:?}"))?;
        let at = gesture.ends().0;
        let hit = world
            .app_at(at)
            .and_then(|app| Some((app.key, app.node_at(at)?.without_children())));
        let Some((key, node)) = hit else {
            return Ok(());
        };
        let app = world.app(key)?;
        match gesture {
            Gesture::Click {
                button: Button::Left,
                held,
                ..
            } if node.role.is_item() && app.max_selected > 0 => {
                app.select(&node.handle, held.ctrl || held.meta)
            }
            Gesture::Click {
                button: Button::Left,
                count,
                ..
            } => (0..count).for_each(|_| app.press(&node.handle)),
            Gesture::Hover { .. } => app.hover(&node.name),
            _ => {}
        }
        Ok(())
    }

    async fn return_pointer(&self, _: &Deadline) -> Result<()> {
        self.0.lock().call("return the pointer".into())
    }

    fn user_events(&self) -> broadcast::Receiver<UserEvent> {
        self.0.lock().user.subscribe()
    }

    fn since_user_key(&self) -> Option<Duration> {
        self.0.lock().last_user_key.map(|at| at.elapsed())
    }
}

fn insert(app: &mut AppState, text: &str) {
    let field = app.focused().filter(|node| node.role.is_text_field());
    if let Some(handle) = field.map(|node| node.handle.clone()) {
        app.change(&handle, EventKind::Text, |node| node.value += text);
    }
}

/// Shortcuts and Return press a control, Tab moves the focus, and characters go into a field.
fn press(app: &mut AppState, chord: Chord) {
    let Some(window) = app.root.children.last() else {
        return;
    };
    let first = |wanted: &dyn Fn(&Node) -> bool| {
        window
            .walk()
            .find(|node| wanted(node))
            .map(|node| node.handle.clone())
    };
    let pressed = first(&|node| node.shortcut.parse() == Ok(chord)).or_else(|| {
        let focused = first(&|node| node.is(States::FOCUSED) && !node.role.is_text_field());
        let control = focused.or_else(|| first(&|node| node.is(States::DEFAULT)));
        control.filter(|_| chord.key == Key::Return)
    });
    match (pressed, chord.key) {
        (Some(control), _) => app.press(&control),
        (None, Key::Tab) => {
            let mut rest = window
                .walk()
                .skip_while(|node| !node.is(States::FOCUSED))
                .skip(1);
            let next = rest
                .find(|node| node.role.is_control())
                .map(|node| node.handle.clone());
            drop(rest);
            if let Some(next) = next {
                app.focus(&next);
            }
        }
        (None, Key::Char(character)) if chord == Chord::plain(chord.key) => {
            insert(app, &character.to_string())
        }
        _ => {}
    }
}
