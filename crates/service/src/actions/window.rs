//! `window`

use deskhand_desktop::{
    Code, Error, Operation, Outcome, Reply, Result,
    operation::{self, Pair, WindowAction},
    reply::Acted,
};
use deskhand_platform::{Arrange, WindowId};
use deskhand_tree::text::quote_start;

use super::{Plan, Step, hands::midway};
use crate::{
    apps::{Hints, Place},
    call::Call,
    record::Performed,
    settle::Expect,
};

/// The change that is asked for, and the word for having made it.
pub(super) fn arrangement(request: &operation::Window) -> Result<(Arrange, &'static str)> {
    Ok(match (request.action, request.to) {
        (WindowAction::Move, Some(to)) => (Arrange::Move(to.into()), "Moved"),
        (WindowAction::Resize, Some(Pair(width @ 1.., height @ 1..))) => {
            (Arrange::Resize { width, height }, "Resized")
        }
        (WindowAction::Move, None) => {
            return Err(Error::invalid(
                "move needs the place of the top left corner, as X,Y",
            ));
        }
        (WindowAction::Resize, _) => {
            return Err(Error::invalid(
                "resize needs a size of at least 1,1, as WIDTH,HEIGHT",
            ));
        }
        (_, Some(_)) => return Err(Error::invalid("only move and resize take numbers")),
        (WindowAction::Focus, None) => (Arrange::Focus, "Focused"),
        (WindowAction::Minimize, None) => (Arrange::Minimize, "Minimized"),
        (WindowAction::Maximize, None) => (Arrange::Maximize, "Maximized"),
        (WindowAction::Close, None) => (Arrange::Close, "Closed"),
    })
}

impl Call {
    /// Only closing looks at the tree, so the rest works on a hung app too.
    pub(crate) async fn window(
        &self,
        operation: &Operation,
        request: &operation::Window,
    ) -> Result<Reply> {
        let (change, verb) = arrangement(request)?;
        let place = self
            .place(Hints::new(&request.app, &request.window))
            .await?;
        let before = place
            .front_window()
            .cloned()
            .ok_or_else(|| Error::new(Code::NotFound, "the app has no window"))?;
        if change == Arrange::Close {
            return self
                .carry_out(
                    operation,
                    Plan::new(Step::Close(before.id), Vec::new()),
                    place,
                )
                .await;
        }
        self.arrange(&place, before.id, change).await?;

        let after = self
            .refresh(&place)
            .await
            .map_err(midway)?
            .app
            .windows
            .into_iter()
            .find(|window| window.id == before.id);
        let notes = after
            .iter()
            .filter(|window| !window.minimized)
            .map(|window| {
                let bounds = window.bounds;
                format!(
                    "it is at {},{} with size {}x{}",
                    bounds.x, bounds.y, bounds.width, bounds.height
                )
            });
        let app = place.name();
        let reply = Reply::Acted(Box::new(Acted {
            outcome: if after.as_ref() == Some(&before) {
                Outcome::NoChange
            } else {
                Outcome::Changed
            },
            summary: format!("{verb} window {}", quote_start(&before.title, 200)),
            app: app.clone(),
            target: None,
            changes: Vec::new(),
            earlier: Vec::new(),
            notes: notes.collect(),
            secret: false,
        }));
        self.record(&Performed::on_app(operation, &app, &reply));
        Ok(reply)
    }

    /// Waits its turn, so that it cannot pull the focus from under another client's keys.
    pub(crate) async fn arrange(
        &self,
        place: &Place,
        window: WindowId,
        change: Arrange,
    ) -> Result<()> {
        let _floor = self.floor().await?;
        let _hands = self.hands(place).await?;
        self.announce(&place.app, false);
        self.backend()
            .windows
            .arrange(window, change, &self.deadline())
            .await
            .map_err(crate::from_backend)
    }

    pub(super) async fn close(&self, window: WindowId) -> Result<Expect> {
        self.backend()
            .windows
            .arrange(window, Arrange::Close, &self.deadline())
            .await
            .map_err(crate::from_backend)?;
        Ok(Expect::Closed(window))
    }
}
