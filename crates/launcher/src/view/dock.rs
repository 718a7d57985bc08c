//! What stays in view under the list or transcript: a notice, the queue and a question.

use deskhand_chat::{ChoiceKind, Question};
use egui::{FontId, ScrollArea, Ui, pos2, vec2};

use super::glyphs;
use super::theme::{palette, regular, strong};
use super::widgets::{
    self, Button, Emphasis, announce, glyph_button, indented, line, paragraph, put_line,
};
use crate::model::{Action, Glyph, Icon, Model, choice_chord};
use crate::protocol::PaneId;

const GAP: f32 = 8.0;
const QUEUED_SHOWN: usize = 3;

pub fn show(ui: &mut Ui, model: &Model, id: PaneId, actions: &mut Vec<Action>) {
    if let Some(notice) = model.panes[id]
        .notice
        .as_ref()
        .filter(|notice| !super::is_brief(notice))
    {
        ui.add_space(GAP);
        widgets::notice(ui, notice);
    }
    if model.shown(id).is_chat() && !model.shown(id).chat.view.queue.is_empty() {
        ui.add_space(GAP);
        queue(ui, &model.shown(id).chat.view.queue, actions);
    }
    if let Some(asked) = model.shown(id).question() {
        ui.add_space(GAP);
        question(ui, asked, actions);
    }
    if ui.min_rect().height() > 0.0 {
        ui.add_space(GAP);
    }
}

fn queue(ui: &mut Ui, prompts: &[String], actions: &mut Vec<Action>) {
    let colours = palette(ui.ctx());
    let rows = prompts.len().min(QUEUED_SHOWN);
    let area = ui
        .allocate_space(vec2(ui.available_width(), rows as f32 * 30.0 + 4.0))
        .1;
    ui.painter().rect_filled(area, 8, colours.raised);
    for (row, (index, prompt)) in prompts
        .iter()
        .enumerate()
        .skip(prompts.len() - rows)
        .enumerate()
    {
        let y = area.top() + 17.0 + row as f32 * 30.0;
        glyphs::paint(
            ui.painter(),
            Glyph::Clock,
            pos2(area.left() + 20.0, y),
            14.0,
            colours.faint,
        );
        let place = if prompts.len() > 1 {
            format!("Queued {}", index + 1)
        } else {
            "Queued".into()
        };
        let x = put_line(
            ui,
            pos2(area.left() + 36.0, y),
            line(ui, &place, regular(13.0), colours.faint, 90.0),
        ) + 10.0;
        put_line(
            ui,
            pos2(x, y),
            line(
                ui,
                prompt,
                regular(13.0),
                colours.text,
                area.right() - 40.0 - x,
            ),
        );
        announce(
            ui,
            area.with_min_y(y - 15.0).with_max_y(y + 15.0),
            egui::Role::Label,
            &format!("{place}: {prompt}"),
        );
        let id = ui.scope_id().with(index);
        if glyph_button(
            ui,
            pos2(area.right() - 18.0, y),
            Glyph::Cross,
            id,
            "Take out of the queue",
        ) {
            actions.push(Action::Unqueue(index));
        }
    }
}

fn question(ui: &mut Ui, question: &Question, actions: &mut Vec<Action>) {
    let colours = palette(ui.ctx());
    let frame = widgets::card(ui, colours.raised, |ui| {
        ui.ctx().accesskit_node_builder(ui.unique_id(), |node| {
            node.set_role(egui::Role::AlertDialog);
            node.set_label("Approval");
        });
        ui.add_space(7.0);
        let marker = indented(ui, 36.0, |ui| {
            paragraph(ui, &question.title, strong(14.0), colours.text);
            if !question.detail.is_empty() {
                ui.add_space(4.0);
                let detail = ScrollArea::vertical()
                    .id_salt(question.id)
                    .max_height(110.0)
                    .min_scrolled_height(0.0);
                detail.auto_shrink([false, true]).show(ui, |ui| {
                    paragraph(ui, &question.detail, FontId::monospace(12.5), colours.muted)
                });
            }
            ui.add_space(4.0);
            let (mut row, mut x) = (egui::Rect::NOTHING, f32::INFINITY);
            for (index, choice) in question.choices.iter().enumerate() {
                let emphasis = if choice.kind == ChoiceKind::AllowOnce {
                    Emphasis::Filled
                } else {
                    Emphasis::Outlined
                };
                let button = Button {
                    label: &choice.label,
                    chord: Some(choice_chord(question, index)),
                    emphasis,
                };
                if x + button.width(ui) > row.right() {
                    ui.add_space(6.0);
                    row = ui
                        .allocate_space(vec2(ui.available_width(), Button::HEIGHT))
                        .1;
                    x = row.left();
                }
                if button.show(ui, pos2(x, row.center().y)) {
                    actions.push(Action::Answer(Some(index)));
                }
                x += button.width(ui) + GAP;
            }
        });
        widgets::icon(
            ui,
            marker + vec2(5.0, 0.0),
            26.0,
            &Icon::Glyph(Glyph::Shield),
        );
        ui.add_space(3.0);
    });
    ui.painter().rect_stroke(
        frame,
        8,
        (1.0, colours.warning.gamma_multiply(0.5)),
        egui::StrokeKind::Inside,
    );
}
