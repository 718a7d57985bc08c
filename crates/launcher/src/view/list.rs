//! A list of rows with one selected.

use egui::{Align2, Color32, Id, Rect, Role, ScrollArea, Sense, Ui, Vec2, WidgetInfo, pos2, vec2};

use super::glyphs;
use super::theme::{palette, regular, strong};
use super::widgets::{announce, caps, icon, line, put_line, with_code};
use crate::model::{Accessory, Glyph, Icon, Row};

const ROW: f32 = 40.0;
const HEADING: f32 = 28.0;
const MARGIN: f32 = 8.0;
/// From a row's left edge to its text.
const TEXT: f32 = 44.0;

/// The height of a list with one heading and one row.
pub const SHORTEST: f32 = 5.0 + HEADING + ROW + MARGIN;

/// Returns the index of a row that was clicked.
pub fn show(ui: &mut Ui, rows: &[Row], selected: usize, reveal: bool) -> Option<usize> {
    // A pointer that only happens to rest here must not light a second row.
    let moved = ui.input(|input| input.pointer.delta() != Vec2::ZERO);
    let pointing = ui.data_mut(|data| {
        let pointing = data.get_temp_mut_or_default::<bool>(Id::unique("pointing"));
        *pointing = !reveal && (*pointing || moved);
        *pointing
    });
    let mut clicked = None;
    ScrollArea::vertical()
        .id_salt("rows")
        .auto_shrink(false)
        .animated(false)
        .show(ui, |ui| {
            let list = ui.scope_id().with("list");
            ui.ctx().accesskit_node_builder(ui.unique_id(), |node| {
                node.set_role(Role::ListBox);
                node.set_label("Results");
            });
            ui.add_space(4.0);
            for (index, row) in rows.iter().enumerate() {
                let top = ui.cursor().top() - 4.0;
                if row.section.is_empty() {
                    ui.add_space(4.0);
                } else if index == 0 || rows[index - 1].section != row.section {
                    let rect = ui.allocate_space(vec2(ui.available_width(), HEADING)).1;
                    let heading = line(
                        ui,
                        row.section,
                        strong(11.5),
                        palette(ui.ctx()).faint,
                        rect.width(),
                    );
                    put_line(ui, rect.left_center() + vec2(MARGIN + 10.0, 2.0), heading);
                }
                let width = ui.available_width() - 2.0 * MARGIN;
                let note = row.note.as_ref().map(|note| {
                    let mut job = with_code(ui, note, 12.5, palette(ui.ctx()).muted);
                    job.wrap.max_width = width - TEXT - 12.0;
                    ui.painter().layout_job(job)
                });
                let height = ROW + note.as_ref().map_or(0.0, |note| note.size().y);
                let rect = ui
                    .allocate_space(vec2(ui.available_width(), height))
                    .1
                    .shrink2(vec2(MARGIN, 0.0));
                if index == selected && reveal {
                    ui.scroll_to_rect(
                        rect.with_min_y(top).with_max_y(rect.bottom() + MARGIN),
                        None,
                    );
                }
                if !ui.is_rect_visible(rect) {
                    continue;
                }
                let response = ui.interact(rect, list.with(index), Sense::CLICK);
                let name = [&*row.title, &row.subtitle].join(" ");
                response
                    .widget_info(|| WidgetInfo::labeled(Role::ListBoxOption, true, name.trim()));
                ui.ctx().accesskit_node_builder(response.id, |node| {
                    node.set_selected(index == selected);
                    node.set_description(row.note.as_deref().unwrap_or(row.verb));
                });
                let colours = palette(ui.ctx());
                let fill = match (index == selected, pointing && response.hovered()) {
                    (true, _) => colours.selected,
                    (false, true) => colours.hovered,
                    (false, false) => Color32::TRANSPARENT,
                };
                ui.painter().rect_filled(rect, 8, fill);
                first_line(ui, rect.with_max_y(rect.top() + ROW), row);
                if let Some(note) = note {
                    ui.painter()
                        .galley(rect.min + vec2(TEXT, ROW - 9.0), note, colours.muted);
                }
                clicked = clicked.or(response.clicked().then_some(index));
            }
            ui.add_space(MARGIN);
        });
    clicked
}

fn first_line(ui: &Ui, rect: Rect, row: &Row) {
    let (colours, y) = (palette(ui.ctx()), rect.center().y);
    icon(ui, pos2(rect.left() + 21.0, y), 22.0, &row.icon);
    let edge = pos2(rect.right() - 10.0, y);
    let end = match &row.accessory {
        None => edge.x,
        Some(Accessory::Keys(chord)) => caps(ui, edge, chord, colours.muted, colours.tile),
        Some(Accessory::Text(text)) => {
            let galley = line(ui, text, regular(12.5), colours.muted, 240.0);
            let start = edge - vec2(galley.size().x + 2.0, 0.0);
            put_line(ui, start, galley);
            start.x
        }
        Some(Accessory::Tick) => {
            glyphs::paint(
                ui.painter(),
                Glyph::Check,
                edge - vec2(10.0, 0.0),
                16.0,
                colours.accent,
            );
            edge.x - 20.0
        }
        Some(Accessory::Switch(on)) => {
            let track = Rect::from_center_size(edge - vec2(16.0, 0.0), vec2(32.0, 18.0));
            ui.painter().rect_filled(
                track,
                9,
                if *on {
                    colours.accent_fill
                } else {
                    colours.border
                },
            );
            let knob = track.center() + vec2(if *on { 7.0 } else { -7.0 }, 0.0);
            ui.painter().circle_filled(knob, 7.0, Color32::WHITE);
            track.left()
        }
    } - 16.0;
    let start = rect.left() + TEXT;
    let after = put_line(
        ui,
        pos2(start, y),
        line(ui, &row.title, regular(14.0), colours.text, end - start),
    ) + 10.0;
    if end - after > 40.0 {
        put_line(
            ui,
            pos2(after, y),
            line(ui, &row.subtitle, regular(13.5), colours.muted, end - after),
        );
    }
}

/// Fills the place of a list or transcript that is empty.
pub fn placeholder(ui: &Ui, (glyph, title, text): (Glyph, &str, String)) {
    let (colours, area) = (palette(ui.ctx()), ui.max_rect());
    let centre = area.center() - vec2(0.0, 30.0);
    icon(ui, centre, 40.0, &Icon::Glyph(glyph));
    let title_at = ui.painter().text(
        centre + vec2(0.0, 44.0),
        Align2::CENTER_CENTER,
        title,
        strong(14.5),
        colours.text,
    );
    announce(ui, title_at, Role::Label, format!("{title} {text}").trim());
    let mut job = egui::text::LayoutJob::simple(
        text,
        regular(13.0),
        colours.muted,
        (area.width() - 60.0).min(480.0),
    );
    job.halign = egui::Align::Center;
    ui.painter().galley(
        centre + 60.0 * Vec2::DOWN,
        ui.painter().layout_job(job),
        colours.muted,
    );
}
