//! A conversation.

use deskhand_chat::{Entry, PlanStep, Status};
use egui::text::LayoutJob;
use egui::{Label, ScrollArea, Ui, vec2};

use super::glyphs;
use super::markdown::{self, BODY};
use super::theme::{palette, regular, strong};
use super::widgets::{self, card, format, indented, paragraph};
use crate::model::{Action, Chat, Glyph};

const LINE: f32 = 20.0;

/// Scrolls down by `lines` first. Returns the height of all of it.
pub fn show(ui: &mut Ui, id: &str, chat: &Chat, lines: f32, actions: &mut Vec<Action>) -> f32 {
    let area = ScrollArea::vertical()
        .id_salt(id)
        .auto_shrink(false)
        .animated(false)
        .stick_to_bottom(true);
    let shown = area
        .min_scrolled_height(0.0)
        .show_viewport(ui, |ui, viewport| {
            egui::Frame::new()
                .inner_margin(vec2(20.0, 16.0))
                .show(ui, |ui| {
                    ui.set_width(ui.available_width());
                    entries(ui, chat, actions);
                });
            if lines.is_infinite() {
                ui.scroll_to_cursor(Some(egui::Align::BOTTOM));
            } else if lines != 0.0 {
                ui.scroll_with_delta(vec2(0.0, -lines * LINE));
            }
            viewport.top()
        });
    // Following the end moves the content only after it has been laid out.
    if (shown.state.unclamped_offset().y - shown.inner).abs() > 1.0 {
        ui.ctx().request_repaint();
    }
    shown.content_size.y
}

fn entries(ui: &mut Ui, chat: &Chat, actions: &mut Vec<Action>) {
    let colours = palette(ui.ctx());
    let pending = (chat.pending.clone()).map(|text| Entry::Prompt { text, front: None });
    let mut last = None;
    for (index, entry) in chat.view.entries.iter().chain(&pending).enumerate() {
        ui.add_space(match (last.replace(entry), entry) {
            (None, _) => 0.0,
            (_, Entry::Prompt { .. }) => 20.0,
            (Some(Entry::Tool(_)), Entry::Tool(_)) => 4.0,
            _ => 11.0,
        });
        // Only the last turn can still change; earlier entries out of view keep their height.
        let settled = index + chat.last_turn().len() < chat.view.entries.len();
        let (key, top) = (
            ui.scope_id().with((index, ui.available_width() as u32)),
            ui.cursor().top(),
        );
        let known = ui
            .data(|data| data.get_temp::<f32>(key))
            .filter(|_| settled);
        if let Some(height) = known
            .filter(|height| top + height < ui.clip_rect().top() || top > ui.clip_rect().bottom())
        {
            ui.add_space(height);
            continue;
        }
        ui.scope_builder(egui::UiBuilder::new().scope_id(key), |ui| match entry {
            Entry::Prompt { text, .. } => prompt(ui, text),
            Entry::Answer { text } => {
                actions.extend(markdown::show(ui, text).map(Action::OpenLink))
            }
            Entry::Tool(call) => {
                let live = chat.busy() && !settled;
                step(ui, &call.title, call.status, call.detail.as_deref(), live);
            }
            Entry::Plan { steps } => plan(ui, steps, chat.busy() && !settled),
            Entry::Notice(notice) => widgets::notice(ui, notice),
        });
        let height = ui.cursor().top() - top;
        ui.data_mut(|data| data.insert_temp(key, height));
    }
    let running = matches!(last, Some(Entry::Tool(call)) if !call.status.is_finished());
    let status = match (chat.busy(), &chat.view.progress) {
        (true, _) if running || !chat.view.questions.is_empty() => return,
        (true, Some(progress)) => progress,
        (true, None) => "Working…",
        (false, _) if chat.view.cancelled() => "Stopped",
        (false, _) => return,
    };
    ui.add_space(if matches!(last, Some(Entry::Tool(_))) {
        4.0
    } else {
        11.0
    });
    let marker = indented(ui, 24.0, |ui| {
        drop(paragraph(ui, status, regular(13.0), colours.muted))
    });
    if chat.busy() {
        glyphs::spinner(ui.painter(), marker, colours.accent);
    } else {
        glyphs::paint(ui.painter(), Glyph::Stop, marker, 14.0, colours.muted);
    }
}

fn prompt(ui: &mut Ui, text: &str) {
    let colours = palette(ui.ctx());
    let room = ui.available_width();
    let width = ui
        .painter()
        .layout(text.into(), regular(BODY), colours.text, room * 0.85 - 26.0)
        .size()
        .x
        .ceil()
        + 27.0;
    indented(ui, room - width, |ui| {
        let margin = egui::Margin {
            left: 13,
            right: 13,
            top: 8,
            bottom: 5,
        };
        let bubble = egui::Frame::new()
            .fill(colours.selected)
            .corner_radius(12)
            .inner_margin(margin);
        bubble.show(ui, |ui| paragraph(ui, text, regular(BODY), colours.text));
    });
}

fn step(ui: &mut Ui, title: &str, status: Status, detail: Option<&str>, live: bool) {
    let colours = palette(ui.ctx());
    let running = live && status == Status::Running;
    let mut job = LayoutJob::default();
    job.append(
        title,
        0.0,
        format(
            regular(13.0),
            if running { colours.text } else { colours.muted },
        ),
    );
    if let Some(detail) = detail {
        let colour = if status == Status::Failed {
            colours.bad
        } else {
            colours.faint
        };
        job.append(&format!(" · {detail}"), 0.0, format(regular(13.0), colour));
    }
    let marker = indented(ui, 24.0, |ui| drop(ui.add(Label::new(job).wrap()))) - vec2(0.0, 1.0);
    let (glyph, colour) = match status {
        _ if running => return glyphs::spinner(ui.painter(), marker, colours.accent),
        Status::Done => (Glyph::Check, colours.good),
        Status::Failed => (Glyph::Cross, colours.bad),
        Status::Pending | Status::Running => (Glyph::Ring, colours.faint),
    };
    glyphs::paint(ui.painter(), glyph, marker, 15.0, colour);
}

fn plan(ui: &mut Ui, steps: &[PlanStep], live: bool) {
    let colours = palette(ui.ctx());
    card(ui, colours.raised, |ui| {
        let done = steps
            .iter()
            .filter(|step| step.status == Status::Done)
            .count();
        paragraph(
            ui,
            &format!("Plan · {done} of {} done", steps.len()),
            strong(11.5),
            colours.muted,
        );
        for item in steps {
            ui.add_space(4.0);
            step(ui, &item.text, item.status, None, live);
        }
    });
}
