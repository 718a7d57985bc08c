//! The text field, with the chip of the app in front; while dictating, the level meter.

use egui::text::{CCursor, CCursorRange};
use egui::{
    Id, Key, KeyboardShortcut, Modifiers, Rect, RichText, Role, ScrollArea, TextEdit, Ui,
    UiBuilder, pos2, vec2,
};

use super::glyphs;
use super::theme::{palette, regular};
use super::widgets::{announce, glyph_button, icon, line, put_line};
use crate::model::{Action, Glyph, Icon, Model, Page, Presence, Voice};
use crate::protocol::PaneId;

/// The field's height with one line of text.
const HEIGHT: f32 = 56.0;
const MAX_LINES: f32 = 5.0;

/// Shows it at the top of `ui`, and returns its height.
pub fn show(ui: &mut Ui, model: &mut Model, id: PaneId, actions: &mut Vec<Action>) -> f32 {
    let colours = palette(ui.ctx());
    let strip = ui.max_rect().with_max_y(ui.max_rect().top() + HEIGHT);
    let (mut left, mut right, y) = (strip.left() + 20.0, strip.right() - 14.0, strip.center().y);
    if model.panes[id].page != Page::Main {
        if glyph_button(
            ui,
            pos2(strip.left() + 29.0, y),
            Glyph::Back,
            Id::unique("back"),
            "Back",
        ) {
            actions.push(Action::Go(Page::Main));
        }
        left = strip.left() + 52.0;
    } else if let Some(front) = &model.panes[id].front {
        let name = line(ui, &front.name, regular(12.5), colours.muted, 130.0);
        let chip = Rect::from_min_max(
            pos2(right - name.size().x.ceil() - 39.0, y - 14.0),
            pos2(right, y + 14.0),
        );
        ui.painter().rect_filled(chip, 8, colours.tile);
        icon(
            ui,
            pos2(chip.left() + 15.0, y),
            16.0,
            &Icon::App(front.icon.clone(), front.name.clone()),
        );
        put_line(ui, pos2(chip.left() + 29.0, y), name);
        announce(ui, chip, Role::Label, &format!("In {}", front.name));
        right = chip.left() - 12.0;
    }
    let area = Rect::from_x_y_ranges(left..=right, strip.y_range());
    if id == PaneId::BAR && model.voice.is_active() {
        meter(ui, area, &model.voice);
        return HEIGHT;
    }
    let font = regular(if id == PaneId::BAR { 17.0 } else { 15.0 });
    let row = ui.fonts_mut(|fonts| fonts.row_height(&font));
    let area = area
        .with_min_y((y - row / 2.0).round())
        .with_max_y(y + row * MAX_LINES);
    let field = Id::unique("field");
    let mut text = model.panes[id].text().to_owned();
    if std::mem::take(&mut model.panes[id].caret_to_end) {
        let mut state = TextEdit::load_state(ui.ctx(), field).unwrap_or_default();
        state
            .cursor
            .set_char_range(Some(CCursorRange::one(CCursor::new(text.chars().count()))));
        state.clear_undoer();
        state.store(ui.ctx(), field);
    }
    if !ui.memory(|memory| memory.has_focus(field)) {
        ui.memory_mut(|memory| memory.request_focus(field));
    }
    let main = model.panes[id].page == Page::Main;
    // Hair spaces keep the caret off the first letter.
    let hint = RichText::new(format!("\u{200a}\u{200a}{}", model.shown(id).hint()))
        .font(font.clone())
        .color(colours.faint);
    let mut child = ui.new_child(UiBuilder::new().max_rect(area));
    if id == PaneId::BAR && model.presence == Presence::Unfocused {
        child.visuals_mut().text_cursor.stroke = egui::Stroke::NONE;
    }
    let lines = ScrollArea::vertical()
        .id_salt("field")
        .max_height(row * MAX_LINES)
        .min_scrolled_height(0.0);
    let shown = lines.show(&mut child, |ui| {
        let edit = if main {
            TextEdit::multiline(&mut text)
        } else {
            TextEdit::singleline(&mut text)
        };
        let edit = edit
            .id(field)
            .font(font)
            .text_color(colours.text)
            .hint_text(hint)
            .password(model.shown(id).takes_password());
        let edit = edit
            .frame(egui::Frame::NONE)
            .margin(0)
            .desired_rows(1)
            .desired_width(area.width());
        ui.add(
            edit.return_key(main.then_some(KeyboardShortcut::new(Modifiers::SHIFT, Key::Enter))),
        )
        .accessible_name(if main { "Request" } else { "Search" });
    });
    if text != model.panes[id].text() {
        model.typed(id, text);
    }
    (HEIGHT + (shown.content_size.y.min(row * MAX_LINES) - row).max(0.0)).round()
}

fn meter(ui: &Ui, area: Rect, voice: &Voice) {
    let (colours, y) = (palette(ui.ctx()), area.center().y);
    let badge = pos2(area.left() + 9.0, y);
    let (label, levels) = match voice {
        Voice::Listening(levels) => {
            ui.painter()
                .circle_filled(badge, 13.0, colours.bad.gamma_multiply(0.16));
            glyphs::paint(ui.painter(), Glyph::Microphone, badge, 15.0, colours.bad);
            ("Listening…", Some(levels))
        }
        Voice::Transcribing(progress) => {
            glyphs::spinner(ui.painter(), badge, colours.accent);
            (progress.as_str(), None)
        }
        Voice::Off | Voice::Pressed { .. } => return,
    };
    let end = put_line(
        ui,
        badge + vec2(23.0, 0.0),
        line(ui, label, regular(17.0), colours.muted, area.width() - 32.0),
    );
    announce(ui, area, Role::Label, label);
    for (index, level) in levels.into_iter().flatten().enumerate() {
        let bar = Rect::from_center_size(
            pos2(end.round() + 22.5 + index as f32 * 6.0, y),
            vec2(3.0, 3.0 + 25.0 * level),
        );
        if bar.right() < area.right() {
            ui.painter().rect_filled(
                bar,
                2,
                colours.accent.gamma_multiply(0.35 + 0.65 * level.sqrt()),
            );
        }
    }
}
