//! Draws the model. A view changes nothing but the field's text: it returns what was clicked.

mod blocks;
mod dock;
mod field;
mod footer;
mod glyphs;
pub mod indicators;
mod list;
mod markdown;
#[cfg(test)]
mod tests;
mod theme;
mod transcript;
mod widgets;

use deskhand_chat::Notice;
use egui::{Color32, CornerRadius, Id, Rect, Sense, StrokeKind, Ui, UiBuilder, Vec2, pos2, vec2};

pub use theme::Styler;

use crate::model::{Action, Model, Page};
use crate::protocol::PaneId;
use theme::palette;

pub const BAR: Vec2 = vec2(720.0, 452.0);
pub const BAR_MAX_HEIGHT: f32 = 560.0;
const BAR_MIN_HEIGHT: f32 = 200.0;
pub const WINDOW: Vec2 = vec2(560.0, 640.0);
pub const INDICATOR: Vec2 = vec2(320.0, 42.0);

#[derive(Default)]
pub struct Output {
    pub actions: Vec<Action>,
    /// The height that the bar's content asks for.
    pub height: Option<f32>,
    /// How far the user dragged the window.
    pub dragged: Option<Vec2>,
}

/// Whether a notice fits in the footer. Any other gets a card.
fn is_brief(notice: &Notice) -> bool {
    !notice.is_error() && notice.remedy.is_none() && notice.message.len() < 48
}

/// Lays out from the bottom edge up. Its height is known from the last pass; if that proves wrong,
/// the pass is run again before anything is painted.
fn from_bottom(ui: &mut Ui, name: &str, area: Rect, content: impl FnOnce(&mut Ui) -> f32) -> f32 {
    let id = Id::unique(("height", name));
    let assumed = ui.data(|data| data.get_temp(id)).unwrap_or(0.0);
    let place = Rect::from_min_size(pos2(area.left(), area.bottom() - assumed), area.size());
    let height = content(&mut ui.new_child(UiBuilder::new().id_salt(name).max_rect(place)));
    if height != assumed {
        ui.data_mut(|data| data.insert_temp(id, height));
        ui.ctx().request_discard("a part changed its height");
    }
    height
}

/// Draws the bar or a chat window, with corners of this radius.
pub fn pane(ui: &mut Ui, model: &mut Model, id: PaneId, radius: u8, output: &mut Output) {
    let (colours, whole, bar) = (palette(ui.ctx()), ui.max_rect(), id == PaneId::BAR);
    let footer = whole.with_min_y(whole.bottom() - footer::HEIGHT);
    let painter = ui.painter().clone();
    let rule = |y: f32| painter.hline(whole.x_range(), y - 0.5, (1.0, colours.rule));
    painter.rect_filled(whole, radius, colours.background);
    painter.rect_filled(
        footer,
        CornerRadius {
            nw: 0,
            ne: 0,
            sw: radius,
            se: radius,
        },
        colours.raised,
    );
    rule(footer.top());
    let handle = ui.interact(whole, Id::unique("handle"), Sense::DRAG);
    output.dragged = output.dragged.or(dragged(&handle).filter(|_| bar));

    let mut body = whole.with_max_y(footer.top() - 1.0);
    if bar || model.panes[id].page != Page::Main {
        let mut top = ui.new_child(UiBuilder::new().id_salt("top").max_rect(body));
        body.min.y += field::show(&mut top, model, id, &mut output.actions);
        rule(body.top());
    } else {
        body.max.y -= from_bottom(ui, "field", body, |ui| {
            field::show(ui, model, id, &mut output.actions)
        }) + 1.0;
        rule(body.bottom() + 1.0);
    }
    body.max.y -= from_bottom(ui, "dock", body.shrink2(vec2(8.0, 0.0)), |ui| {
        dock::show(ui, model, id, &mut output.actions);
        ui.min_rect().height().ceil()
    });

    let (reveal, scroll) = {
        let pane = &mut model.panes[id];
        (
            std::mem::take(&mut pane.reveal),
            std::mem::take(&mut pane.scroll),
        )
    };
    let rows = if bar && model.voice.is_active() {
        Vec::new()
    } else {
        model.shown(id).rows()
    };
    let selected = model.panes[id].selected.min(rows.len().saturating_sub(1));
    let around = whole.height() - body.height();
    let mut inner = ui.new_child(
        UiBuilder::new()
            .id_salt("body")
            .max_rect(body.with_max_y(body.bottom().max(body.top()))),
    );
    inner.set_clip_rect(body);
    let mut height = BAR.y;
    if model.shown(id).is_chat() && model.shown(id).chat.started {
        let content = transcript::show(
            &mut inner,
            &model.panes[id].chat.0,
            model.shown(id).chat,
            scroll,
            &mut output.actions,
        );
        height = (around + content).clamp(BAR_MIN_HEIGHT, BAR_MAX_HEIGHT);
    } else if model.shown(id).question().is_some() {
        height = around;
    } else if rows.is_empty() {
        list::placeholder(&inner, model.shown(id).placeholder());
    } else if let Some(index) = list::show(&mut inner, &rows, selected, reveal) {
        model.panes[id].selected = index;
        output.actions.extend(rows[index].action.clone());
    }
    // A sentence needs no list, and the app that it is about should stay in view.
    if matches!(&rows[..], [only] if only.action == Some(Action::Ask))
        && model.panes[id].draft.trim().contains(char::is_whitespace)
    {
        height = around + list::SHORTEST;
    }
    footer::show(
        ui,
        footer,
        model,
        id,
        rows.get(selected),
        &mut output.actions,
    );
    if bar {
        painter.rect_stroke(whole, radius, (1.0, colours.border), StrokeKind::Inside);
        output.height = Some(height.ceil());
    }
}

/// How far a window's handle was just dragged. The window follows the pointer, so each move is
/// measured from the same grip.
fn dragged(handle: &egui::Response) -> Option<Vec2> {
    let moved = handle.dragged() && handle.drag_delta() != Vec2::ZERO;
    handle.total_drag_delta().filter(|_| moved)
}

/// Draws the product's icon, `side` pixels square, as premultiplied `0xAARRGGBB`.
pub fn mark(side: usize, tile: bool) -> Vec<u32> {
    let context = egui::Context::default();
    let whole = Rect::from_min_size(egui::Pos2::ZERO, Vec2::splat(side as f32));
    let input = egui::RawInput {
        screen_rect: Some(whole),
        ..Default::default()
    };
    let output = context.run_ui(input, |ui| {
        let (scale, inset) = if tile { (0.62, 0.2) } else { (1.0, 0.0) };
        if tile {
            ui.painter()
                .rect_filled(whole, side as f32 * 0.24, palette(ui.ctx()).accent_fill);
        }
        let at = |x: f32, y: f32| {
            (vec2(x, y) / 16.0 * scale + Vec2::splat(inset)).to_pos2() * side as f32
        };
        // The tip comes first: the shape is filled as a fan around it.
        let pointer = vec![at(2.0, 2.0), at(14.6, 6.8), at(9.0, 9.0), at(6.8, 14.6)];
        ui.painter().add(egui::Shape::convex_polygon(
            pointer,
            Color32::WHITE,
            egui::Stroke::NONE,
        ));
    });
    let mut canvas = deskhand_raster::Canvas::default();
    canvas.update_textures(output.textures_delta);
    canvas.paint(&context, output.shapes, [side; 2]);
    canvas.frame.pixels
}
