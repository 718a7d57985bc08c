//! The small windows that say that deskhand acts, or watches the user.

use egui::{Color32, Id, Role, Sense, StrokeKind, Ui, Vec2, vec2};

use super::theme::{palette, regular};
use super::widgets::{self, Button, Emphasis};
use crate::Chord;
use crate::model::{Glyph, Icon};
use crate::protocol::RecordingCommand;

const GAP: f32 = 6.0;

/// Says that an agent or a flow is acting. Returns whether its button was pressed.
pub fn acting(ui: &mut Ui, app: &str, radius: u8) -> bool {
    let stop = Button {
        label: "Stop",
        chord: Some(Chord::of("escape")),
        emphasis: Emphasis::Outlined,
    };
    let text = if app.is_empty() {
        "deskhand is acting".into()
    } else {
        format!("Acting in {app}")
    };
    let [stopped] = strip(ui, &text, palette(ui.ctx()).accent_fill, radius, [stop]);
    let centre = ui.max_rect().left_center() + vec2(22.0, 0.0);
    widgets::icon(ui, centre, 22.0, &Icon::Glyph(Glyph::Pointer));
    stopped
}

/// Says that the user is being watched. Returns what they chose, and how far they dragged it.
pub fn recording(ui: &mut Ui, flow: &str, radius: u8) -> (Option<RecordingCommand>, Option<Vec2>) {
    let (whole, red) = (ui.max_rect(), palette(ui.ctx()).bad);
    let handle = ui.interact(whole, Id::unique("handle"), Sense::DRAG);
    let button = |label, emphasis| Button {
        label,
        chord: None,
        emphasis,
    };
    let buttons = [
        button("Cancel", Emphasis::Outlined),
        button("Save", Emphasis::Filled),
    ];
    let command = match strip(ui, &format!("Recording {flow}"), red, radius, buttons) {
        [true, _] => Some(RecordingCommand::Cancel),
        [_, true] => Some(RecordingCommand::Save),
        _ => None,
    };
    ui.painter()
        .circle_filled(whole.left_center() + vec2(22.0, 0.0), 6.0, red);
    (command, super::dragged(&handle))
}

/// Draws a line of text with room for an icon before it, and buttons from the right edge on.
/// Returns which were pressed.
fn strip<const N: usize>(
    ui: &mut Ui,
    text: &str,
    border: Color32,
    radius: u8,
    buttons: [Button; N],
) -> [bool; N] {
    let (colours, whole) = (palette(ui.ctx()), ui.max_rect());
    let (fill, stroke) = (colours.background, (1.0, border));
    ui.painter()
        .rect(whole, radius, fill, stroke, StrokeKind::Inside);
    let mut edge = whole.right_center();
    let pressed = buttons.map(|button| {
        edge.x -= button.width(ui) + GAP;
        button.show(ui, edge)
    });
    let galley = widgets::line(ui, text, regular(13.0), colours.text, edge.x - 50.0);
    widgets::put_line(ui, whole.left_center() + vec2(42.0, 0.0), galley);
    widgets::announce(ui, whole.with_max_x(edge.x), Role::Status, text);
    pressed
}
