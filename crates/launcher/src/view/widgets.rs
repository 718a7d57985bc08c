//! The small parts that every view is made of. Each gives itself a place in the accessibility tree.

use std::sync::Arc;

use deskhand_chat::Notice;
use egui::text::{LayoutJob, TextFormat, TextWrapping};
use egui::{
    Align2, Color32, ColorImage, FontId, Galley, Id, Label, Pos2, Rect, Response, Role, Sense,
};
use egui::{TextureHandle, TextureOptions, Ui, UiBuilder, Vec2, WidgetInfo, pos2, vec2};

use super::glyphs;
use super::theme::{palette, regular, strong, tint};
use crate::Chord;
use crate::model::{Glyph, Icon};

const CAP: f32 = 20.0;
const CAP_GAP: f32 = 3.0;

/// Lays out one line, cut with an ellipsis at `width`.
pub fn line(ui: &Ui, text: &str, font: FontId, colour: Color32, width: f32) -> Arc<Galley> {
    let text = text
        .chars()
        .take(300)
        .map(|c| if c.is_control() { ' ' } else { c })
        .collect();
    let mut job = LayoutJob::simple_singleline(text, font, colour);
    job.wrap = TextWrapping::truncate_at_width(width.max(0.0));
    ui.painter().layout_job(job)
}

/// Paints a line with its middle at the height of `left`, and returns where it ends.
pub fn put_line(ui: &Ui, left: Pos2, galley: Arc<Galley>) -> f32 {
    let size = galley.size();
    ui.painter()
        .galley(left - vec2(0.0, size.y / 2.0), galley, Color32::PLACEHOLDER);
    left.x + size.x
}

pub fn format(font_id: FontId, color: Color32) -> TextFormat {
    TextFormat {
        line_height: Some((font_id.size * 1.45).round()),
        font_id,
        color,
        ..TextFormat::default()
    }
}

/// Returns the format for code within a line of text of this size.
pub fn code_format(ui: &Ui, size: f32) -> TextFormat {
    let colours = palette(ui.ctx());
    let around = format(
        regular(size),
        colours.accent.lerp_to_gamma(colours.text, 0.35),
    );
    // A shorter line sits lower, which puts the smaller letters on the text's baseline.
    TextFormat {
        font_id: FontId::monospace(size - 1.0),
        line_height: around.line_height.map(|height| height - 2.0),
        ..around
    }
}

/// Lays out one of deskhand's messages, which have commands between backticks.
pub fn with_code(ui: &Ui, message: &str, size: f32, colour: Color32) -> LayoutJob {
    let formats = [format(regular(size), colour), code_format(ui, size)];
    let mut job = LayoutJob::default();
    for (part, format) in message.split('`').zip(formats.iter().cycle()) {
        job.append(part, 0.0, format.clone());
    }
    job
}

/// Shows wrapped text that can be selected.
pub fn paragraph(ui: &mut Ui, text: &str, font: FontId, colour: Color32) -> Response {
    ui.add(Label::new(LayoutJob::single_section(text.into(), format(font, colour))).wrap())
}

/// Shows indented content, and returns the point for a marker beside its first line.
pub fn indented(ui: &mut Ui, indent: f32, content: impl FnOnce(&mut Ui)) -> Pos2 {
    let mut area = ui.available_rect_before_wrap();
    let marker = area.min + vec2(8.0, 9.0);
    area.min.x += indent;
    ui.scope_builder(UiBuilder::new().max_rect(area), content);
    marker
}

/// Tells a screen reader about text that was painted directly.
pub fn announce(ui: &Ui, rect: Rect, role: Role, text: &str) {
    let response = ui.interact(rect, Id::unique((role as u8, text)), Sense::hover());
    response.widget_info(|| WidgetInfo::labeled(role, true, text));
}

fn cap_galleys(ui: &Ui, chord: &Chord, colour: Color32) -> Vec<(Arc<Galley>, f32)> {
    let galleys = chord
        .caps()
        .into_iter()
        .map(|cap| line(ui, &cap, regular(11.5), colour, 100.0));
    galleys
        .map(|galley| (galley.clone(), (galley.size().x + 10.0).max(CAP).round()))
        .collect()
}

fn caps_width(ui: &Ui, chord: &Chord) -> f32 {
    cap_galleys(ui, chord, Color32::WHITE)
        .iter()
        .map(|(_, width)| width + CAP_GAP)
        .sum::<f32>()
        - CAP_GAP
}

/// Paints key caps that end at `right`, and returns where they start.
pub fn caps(ui: &Ui, right: Pos2, chord: &Chord, colour: Color32, fill: Color32) -> f32 {
    let mut x = right.x;
    for (galley, width) in cap_galleys(ui, chord, colour).into_iter().rev() {
        let cap = Rect::from_center_size(pos2(x - width / 2.0, right.y), vec2(width, CAP));
        ui.painter().rect_filled(cap, 5, fill);
        put_line(ui, cap.center() - vec2(galley.size().x / 2.0, 0.0), galley);
        x -= width + CAP_GAP;
    }
    x + CAP_GAP
}

#[derive(Clone, Copy, PartialEq)]
pub enum Emphasis {
    Quiet,
    /// What Enter does.
    Default,
    Outlined,
    Filled,
}

pub struct Button<'a> {
    pub label: &'a str,
    pub chord: Option<Chord>,
    pub emphasis: Emphasis,
}

impl Button<'_> {
    pub const HEIGHT: f32 = 30.0;

    fn galley(&self, ui: &Ui) -> Arc<Galley> {
        let colours = palette(ui.ctx());
        let (font, colour) = match self.emphasis {
            Emphasis::Quiet => (regular(12.5), colours.muted),
            Emphasis::Default | Emphasis::Outlined => (strong(12.5), colours.text),
            Emphasis::Filled => (strong(12.5), Color32::WHITE),
        };
        line(ui, self.label, font, colour, 260.0)
    }

    pub fn width(&self, ui: &Ui) -> f32 {
        let keys = self
            .chord
            .as_ref()
            .map_or(10.0, |chord| caps_width(ui, chord) + 13.0);
        (10.0 + self.galley(ui).size().x + keys).round()
    }

    /// Shows it with the middle of its left edge at `left`, and returns whether it was pressed.
    pub fn show(&self, ui: &Ui, left: Pos2) -> bool {
        let colours = palette(ui.ctx());
        let rect = Rect::from_min_size(
            left - vec2(0.0, Self::HEIGHT / 2.0),
            vec2(self.width(ui), Self::HEIGHT),
        );
        let response = press_area(ui, rect, ui.scope_id().with(self.label), self.label);
        let fill = match (self.emphasis, response.hovered()) {
            (Emphasis::Filled, false) => colours.accent_fill,
            (Emphasis::Filled, true) => colours.accent_fill.lerp_to_gamma(Color32::WHITE, 0.12),
            (Emphasis::Outlined, true) => colours.tile + colours.tile,
            (Emphasis::Outlined, false) | (_, true) => colours.tile,
            (_, false) => Color32::TRANSPARENT,
        };
        ui.painter().rect_filled(rect, 7, fill);
        put_line(ui, left + vec2(10.0, 0.0), self.galley(ui));
        if let Some(chord) = &self.chord {
            let (colour, fill) = match self.emphasis {
                Emphasis::Filled => (Color32::WHITE, Color32::from_white_alpha(40)),
                _ => (colours.muted, colours.tile),
            };
            caps(
                ui,
                rect.right_center() - vec2(5.0, 0.0),
                chord,
                colour,
                fill,
            );
        }
        response.clicked()
    }
}

/// Makes an area act as a button. It takes no keyboard focus: that stays in the field, and every
/// button has a shortcut.
pub fn press_area(ui: &Ui, rect: Rect, id: Id, name: &str) -> Response {
    let response = ui.interact(rect, id, Sense::CLICK);
    response.widget_info(|| WidgetInfo::labeled(Role::Button, true, name));
    response
}

pub fn glyph_button(ui: &Ui, centre: Pos2, glyph: Glyph, id: Id, name: &str) -> bool {
    let colours = palette(ui.ctx());
    let response = press_area(
        ui,
        Rect::from_center_size(centre, Vec2::splat(26.0)),
        id,
        name,
    );
    if response.hovered() || glyph == Glyph::Back {
        ui.painter().rect_filled(response.rect, 7, colours.tile);
    }
    let colour = if response.hovered() {
        colours.text
    } else {
        colours.muted
    };
    glyphs::paint(ui.painter(), glyph, centre, 14.0, colour);
    response.clicked()
}

pub fn icon(ui: &Ui, centre: Pos2, size: f32, icon: &Icon) {
    let (colours, painter) = (palette(ui.ctx()), ui.painter());
    let tile = Rect::from_center_size(centre, Vec2::splat(size));
    match icon {
        Icon::Glyph(glyph) => {
            let (fill, colour) = match glyph {
                Glyph::Pointer => (colours.accent_fill, Color32::WHITE),
                Glyph::Warning | Glyph::Bolt | Glyph::Shield => {
                    (colours.warning.gamma_multiply(0.16), colours.warning)
                }
                Glyph::Cross => (colours.bad.gamma_multiply(0.14), colours.bad),
                _ => (colours.tile, colours.muted.lerp_to_gamma(colours.text, 0.5)),
            };
            painter.rect_filled(tile, size * 0.27, fill);
            glyphs::paint(painter, *glyph, centre, size * 0.64, colour);
        }
        Icon::App(path, name) => match path.as_ref().and_then(|path| picture(ui, path, size)) {
            Some(picture) => {
                let whole = Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0));
                painter.image(picture.id(), tile, whole, Color32::WHITE);
            }
            None => {
                let initial: String = name.chars().take(1).flat_map(char::to_uppercase).collect();
                painter.rect_filled(tile, size * 0.27, tint(name));
                painter.text(
                    centre,
                    Align2::CENTER_CENTER,
                    initial,
                    strong((size * 0.55).round()),
                    Color32::WHITE,
                );
            }
        },
    }
}

#[derive(Clone)]
struct Picture(Option<TextureHandle>);

/// Returns an app's icon once it is ready. It is decoded on another thread,
/// so that no picture delays a frame.
fn picture(ui: &Ui, path: &std::path::Path, size: f32) -> Option<TextureHandle> {
    let side = (size * ui.pixels_per_point()).round() as u32;
    let id = Id::unique((path, side));
    if let Some(Picture(known)) = ui.data(|data| data.get_temp(id)) {
        return known;
    }
    ui.data_mut(|data| data.insert_temp(id, Picture(None)));
    let (context, path) = (ui.ctx().clone(), path.to_owned());
    std::thread::spawn(move || {
        if let Some(pixels) = crate::platform::app_icon(&path, side) {
            let image = ColorImage::from_rgba_unmultiplied([side as usize; 2], &pixels);
            let texture = context.load_texture("app icon", image, TextureOptions::LINEAR);
            context.data_mut(|data| data.insert_temp(id, Picture(Some(texture))));
            context.request_repaint();
        }
    });
    None
}

pub fn card(ui: &mut Ui, fill: Color32, content: impl FnOnce(&mut Ui)) -> Rect {
    let frame = egui::Frame::new()
        .fill(fill)
        .corner_radius(8)
        .inner_margin(vec2(12.0, 9.0));
    let shown = frame.show(ui, |ui| {
        ui.set_width(ui.available_width());
        content(ui);
    });
    shown.response.rect
}

pub fn notice(ui: &mut Ui, notice: &Notice) {
    let colours = palette(ui.ctx());
    let (glyph, colour) = if notice.is_error() {
        (Glyph::Warning, colours.bad)
    } else {
        (Glyph::Info, colours.accent)
    };
    card(ui, colour.gamma_multiply(0.1), |ui| {
        let marker = indented(ui, 26.0, |ui| {
            ui.add(Label::new(with_code(ui, &notice.message, 13.0, colours.text)).wrap());
            if let Some(remedy) = &notice.remedy {
                ui.add(Label::new(with_code(ui, remedy, 13.0, colours.muted)).wrap());
            }
        });
        glyphs::paint(ui.painter(), glyph, marker, 15.0, colour);
    });
}
