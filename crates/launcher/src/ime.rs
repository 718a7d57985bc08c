//! Tells the input method where the caret is, so that it can show its candidates there.

use egui::Rect;
use winit::event::{Ime, WindowEvent};

/// The caret as the input method knows it.
///
/// An input method empties its preedit (the text being composed), commits, and starts the next
/// one. On X11, reporting a move of the caret is a blocking call, and if it comes in the middle of
/// that, the next preedit is lost. So the caret is held from an empty preedit to the next input.
#[derive(Default)]
pub struct ImeCaret {
    reported: Option<Rect>,
    held: bool,
}

impl ImeCaret {
    pub fn observe(&mut self, event: &WindowEvent) {
        self.held = match event {
            WindowEvent::Ime(Ime::Preedit(text, _)) => text.is_empty(),
            WindowEvent::Ime(_) => false,
            WindowEvent::KeyboardInput { event, .. } if event.state.is_pressed() => false,
            _ => self.held,
        };
    }

    /// The place to report while the caret is drawn at `drawn`.
    pub fn place(&mut self, drawn: Rect) -> Rect {
        if !self.held {
            self.reported = None;
        }
        *self.reported.get_or_insert(drawn)
    }
}

#[cfg(test)]
mod tests {
    use egui::{pos2, vec2};

    use super::*;

    #[test]
    fn the_caret_stays_put_between_an_emptied_preedit_and_its_commit() {
        let at = |x| Rect::from_min_size(pos2(x, 0.0), vec2(1.0, 20.0));
        let preedit = |text: &str| WindowEvent::Ime(Ime::Preedit(text.into(), None));
        let mut caret = ImeCaret::default();
        for (event, drawn, reported) in [
            (preedit("낳"), 20.0, 20.0),
            (preedit(""), 0.0, 20.0),
            (WindowEvent::RedrawRequested, 0.0, 20.0),
            (WindowEvent::Ime(Ime::Commit("나".into())), 21.0, 21.0),
            (preedit("하"), 40.0, 40.0),
        ] {
            caret.observe(&event);
            assert_eq!(caret.place(at(drawn)), at(reported), "{event:?}");
        }
    }
}
