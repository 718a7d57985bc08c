//! Draws an answer.

use std::sync::Arc;

use egui::text::LayoutJob;
use egui::{
    Align2, Color32, CursorIcon, FontId, Galley, Label, Rect, Sense, Stroke, Ui, UiBuilder, pos2,
    vec2,
};
use pulldown_cmark::HeadingLevel;

use super::blocks::{Content, Spans, parse};
use super::theme::{palette, regular, strong};
use super::widgets::{card, code_format, format, indented, paragraph};

pub const BODY: f32 = 14.0;
const INDENT: f32 = 22.0;
const MAX_DEPTH: usize = 6;

/// Draws Markdown, and returns a link that was clicked.
pub fn show(ui: &mut Ui, markdown: &str) -> Option<String> {
    let colours = palette(ui.ctx());
    let (mut link, mut last_depth) = (None, None);
    for block in parse(markdown) {
        ui.add_space(match (last_depth.replace(block.depth), &block.content) {
            (None, _) => 0.0,
            (_, Content::Heading(..)) => 14.0,
            (Some(1..), Content::Paragraph(_)) if block.depth > 0 => 3.0,
            _ => 8.0,
        });
        let indent =
            block.depth.min(MAX_DEPTH) as f32 * INDENT + if block.quoted { 14.0 } else { 0.0 };
        let colour = if block.quoted {
            colours.muted
        } else {
            colours.text
        };
        let corner = ui.cursor().min;
        indented(ui, indent, |ui| match &block.content {
            Content::Paragraph(spans) => text(ui, spans, BODY, false, colour, &mut link),
            Content::Heading(level, spans) => {
                let size = if *level <= HeadingLevel::H2 {
                    16.5
                } else {
                    BODY
                };
                text(ui, spans, size, true, colour, &mut link);
            }
            Content::Code(code) => {
                card(ui, colours.tile, |ui| {
                    drop(paragraph(ui, code, FontId::monospace(12.5), colour))
                });
            }
            Content::Table(rows) => table(ui, rows, &mut link),
            Content::Rule => {
                let rect = ui.allocate_space(vec2(ui.available_width(), 9.0)).1;
                ui.painter()
                    .hline(rect.x_range(), rect.center().y, (1.0, colours.rule));
            }
        });
        if let Some(marker) = block.marker {
            ui.painter().text(
                corner + vec2(indent - 7.0, 0.0),
                Align2::RIGHT_TOP,
                marker,
                regular(BODY),
                colours.muted,
            );
        }
        if block.quoted {
            let bar = Rect::from_min_max(corner, pos2(corner.x + 3.0, ui.cursor().top()));
            ui.painter().rect_filled(bar, 2, colours.border);
        }
    }
    link
}

fn layout(
    ui: &Ui,
    spans: &Spans,
    size: f32,
    bold: bool,
    colour: Color32,
    width: f32,
) -> Arc<Galley> {
    let colours = palette(ui.ctx());
    let mut job = LayoutJob::default();
    job.wrap.max_width = width;
    for (text, style) in spans {
        let mut format = format(
            if bold || style.strong {
                strong(size)
            } else {
                regular(size)
            },
            colour,
        );
        format.italics = style.italic;
        if style.code {
            format = code_format(ui, size);
        }
        if style.struck {
            format.strikethrough = Stroke::new(1.0, colour);
        }
        if style.link.is_some() {
            format.color = colours.accent;
            format.underline = Stroke::new(1.0, colours.accent.gamma_multiply(0.5));
        }
        job.append(text, 0.0, format);
    }
    ui.painter().layout_job(job)
}

fn text(
    ui: &mut Ui,
    spans: &Spans,
    size: f32,
    bold: bool,
    colour: Color32,
    clicked: &mut Option<String>,
) {
    let galley = layout(ui, spans, size, bold, colour, ui.available_width());
    let linked = spans.iter().any(|(_, style)| style.link.is_some());
    let response = ui.add(Label::new(galley.clone()).sense(if linked {
        Sense::CLICK
    } else {
        Sense::hover()
    }));
    let Some(pointer) = response.hover_pos() else {
        return;
    };
    let mut skip = galley.cursor_from_pos(pointer - response.rect.min).index.0;
    let under = spans
        .iter()
        .find(|(text, _)| match skip.checked_sub(text.chars().count()) {
            Some(rest) => {
                skip = rest;
                false
            }
            None => true,
        });
    if let Some(link) = under.and_then(|(_, style)| style.link.as_ref()) {
        // The words of a link are the agent's, so its real address is shown too.
        if response
            .on_hover_cursor(CursorIcon::PointingHand)
            .on_hover_text_at_pointer(link)
            .clicked()
        {
            *clicked = Some(link.clone());
        }
    }
}

fn table(ui: &mut Ui, rows: &[Vec<Spans>], link: &mut Option<String>) {
    const GAP: f32 = 20.0;
    let (colours, area) = (palette(ui.ctx()), ui.available_rect_before_wrap());
    let natural: Vec<f32> = (0..rows.first().map_or(0, Vec::len))
        .map(|column| {
            let cells = rows.iter().filter_map(|row| row.get(column));
            let widths = cells.map(|cell| {
                layout(ui, cell, 13.0, true, colours.text, area.width() / 2.0)
                    .size()
                    .x
            });
            widths.fold(20.0, f32::max) + GAP + 1.0
        })
        .collect();
    let stretch = area.width() / natural.iter().sum::<f32>();
    for (index, row) in rows.iter().enumerate() {
        let (mut left, top, mut bottom) = (area.left(), ui.cursor().top(), ui.cursor().top());
        for (cell, width) in row.iter().zip(&natural) {
            let place = Rect::from_min_size(
                pos2(left, top + 6.0),
                vec2((width * stretch - GAP).max(8.0), 0.0),
            );
            let mut cell_ui = ui.new_child(UiBuilder::new().max_rect(place));
            text(&mut cell_ui, cell, 13.0, index == 0, colours.text, link);
            bottom = bottom.max(cell_ui.min_rect().bottom() + 3.0);
            left += width * stretch;
        }
        ui.allocate_space(vec2(area.width(), bottom - top));
        let rule = if index == 0 {
            colours.border
        } else {
            colours.rule
        };
        ui.painter().hline(area.x_range(), bottom, (1.0, rule));
    }
}
