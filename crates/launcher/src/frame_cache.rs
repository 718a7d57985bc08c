//! The frames that let a hotkey show the bar without drawing it.
//!
//! The hidden bar stays painted as it is, which is what the toggle hotkey shows. The Ask hotkey
//! shows the empty bar, whose last frame is kept aside. Details such as the app's chip may have
//! changed since; the frame after corrects them.

use deskhand_chat::ChatId;
use deskhand_raster::Frame;

use crate::{
    model::{Model, Page},
    protocol::PaneId,
    window::Window,
};

/// What the bar shows, in as much detail as a first frame must have right.
#[derive(Debug, PartialEq)]
pub struct Scene {
    /// None for the empty bar.
    content: Option<Content>,
    theme: egui::Theme,
    scale: f32,
}

#[derive(Debug, PartialEq)]
struct Content {
    chat: ChatId,
    page: Page,
    text: String,
    question: Option<u64>,
    notice: bool,
    busy: bool,
}

impl Scene {
    pub fn of(model: &Model, theme: egui::Theme, scale: f32) -> Self {
        let pane = &model.panes[PaneId::BAR];
        let content = Content {
            chat: pane.chat.clone(),
            page: pane.page.clone(),
            text: pane.text().into(),
            question: model.shown(PaneId::BAR).question().map(|asked| asked.id),
            notice: pane.notice.is_some(),
            busy: model.shown(PaneId::BAR).chat.busy(),
        };
        let empty = content.page == Page::Main
            && content.text.is_empty()
            && content.question.is_none()
            && !(content.notice
                || model.shown(PaneId::BAR).chat.started
                || model.voice.is_active());
        Self {
            content: (!empty).then_some(content),
            theme,
            scale,
        }
    }
}

#[derive(Default)]
pub struct FrameCache {
    /// What the window's own frame shows.
    current: Option<Scene>,
    /// What `spare` shows, while that is the empty bar.
    aside: Option<Scene>,
    spare: Frame,
}

impl FrameCache {
    /// Call before the bar is painted with this scene.
    pub fn turn_to(&mut self, scene: Scene, bar: &mut Window) {
        let is_empty = |scene: &Scene| scene.content.is_none();
        if is_empty(&scene) && self.aside.take().is_some() {
            bar.swap_frame(&mut self.spare);
        } else if !is_empty(&scene) && self.current.as_ref().is_some_and(is_empty) {
            self.spare.forget();
            bar.swap_frame(&mut self.spare);
            self.aside = self.current.take();
        }
        self.current = Some(scene);
    }

    /// Gives the bar a finished frame of this scene, and returns whether there is one.
    pub fn recall(&mut self, scene: Scene, bar: &mut Window) -> bool {
        let found = [&self.current, &self.aside]
            .iter()
            .any(|kept| kept.as_ref() == Some(&scene));
        if found {
            self.turn_to(scene, bar);
        }
        found
    }
}
