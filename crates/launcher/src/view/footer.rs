//! The footer: which agent answers, and what the keys do now.

use egui::{Rect, Role, Ui, pos2};

use super::glyphs;
use super::theme::{palette, regular};
use super::widgets::{Button, Emphasis, announce, icon, line, put_line};
use crate::Chord;
use crate::model::{Action, Glyph, Icon, Model, Page, Presence, Row, shortcut};
use crate::protocol::PaneId;

pub const HEIGHT: f32 = 42.0;

pub fn show(
    ui: &Ui,
    area: Rect,
    model: &Model,
    id: PaneId,
    selected: Option<&Row>,
    actions: &mut Vec<Action>,
) {
    let (colours, y) = (palette(ui.ctx()), area.center().y);
    let mut left = area.left() + 40.0;
    if let Some(notice) = model.panes[id]
        .notice
        .as_ref()
        .filter(|notice| super::is_brief(notice))
    {
        glyphs::paint(
            ui.painter(),
            Glyph::Info,
            pos2(area.left() + 28.0, y),
            15.0,
            colours.accent,
        );
        left = put_line(
            ui,
            pos2(left + 4.0, y),
            line(ui, &notice.message, regular(12.5), colours.text, 300.0),
        );
        announce(ui, area.with_max_x(left), Role::Status, &notice.message);
    } else {
        icon(
            ui,
            pos2(area.left() + 29.0, y),
            18.0,
            &Icon::Glyph(Glyph::Pointer),
        );
        let agent = model.shown(id).agent_name().unwrap_or("Agent");
        let label =
            (model.shown(id).model_name()).map_or(agent.into(), |name| format!("{agent} · {name}"));
        let picker = Button {
            label: &label,
            chord: None,
            emphasis: Emphasis::Quiet,
        };
        if picker.show(ui, pos2(left, y)) {
            actions.push(Action::Go(Page::Agents));
        }
        left += picker.width(ui);
    }
    let mut right = area.right() - 7.0;
    let buttons = buttons(model, id, selected);
    let mut room = right - left;
    let fitting = buttons.into_iter().take_while(|(button, _)| {
        room -= button.width(ui) + 2.0;
        room > 0.0
    });
    let mut fitting: Vec<_> = fitting.collect();
    // "Actions" keeps the corner, and the rest line up by importance towards the left.
    fitting.sort_by_key(|(_, action)| *action != Some(Action::Go(Page::Actions)));
    for (button, action) in fitting {
        right -= button.width(ui);
        if button.show(ui, pos2(right, y)) {
            actions.extend(action);
        }
        right -= 2.0;
    }
}

/// Lists the buttons, the most important first: a narrow window drops the last ones.
fn buttons(
    model: &Model,
    id: PaneId,
    selected: Option<&Row>,
) -> Vec<(Button<'static>, Option<Action>)> {
    let (pane, chat) = (&model.panes[id], model.shown(id).chat);
    let keyed = |label, chord: &str, emphasis, action| {
        (
            Button {
                label,
                chord: Some(Chord::of(chord)),
                emphasis,
            },
            action,
        )
    };
    let quiet = |label, action: Action| {
        (
            Button {
                label,
                chord: shortcut(&action),
                emphasis: Emphasis::Quiet,
            },
            Some(action),
        )
    };
    let mut buttons = Vec::new();
    if id == PaneId::BAR && model.voice.is_active() {
        return vec![keyed(
            "Discard",
            "escape",
            Emphasis::Quiet,
            Some(Action::Dismiss),
        )];
    } else if model.shown(id).question().is_some() {
        return chat
            .busy()
            .then(|| quiet("Stop", Action::Stop))
            .into_iter()
            .collect();
    } else if matches!(pane.page, Page::Record(_)) {
        return vec![keyed(
            "Cancel",
            "escape",
            Emphasis::Quiet,
            Some(Action::Go(Page::Settings)),
        )];
    } else if let Some(row) = selected {
        buttons.push(keyed(
            row.verb,
            "enter",
            Emphasis::Default,
            row.action.clone(),
        ));
    } else if model.shown(id).is_chat() {
        if !pane.draft.trim().is_empty() {
            let label = if chat.busy() { "Queue" } else { "Send" };
            buttons.push(keyed(label, "enter", Emphasis::Default, Some(Action::Ask)));
        }
        if chat.busy() {
            let mut stop = keyed("Stop", "escape", Emphasis::Default, Some(Action::Stop));
            // With the keyboard elsewhere, Esc is watched for only while something acts.
            if id == PaneId::BAR && model.presence == Presence::Unfocused && model.acting.is_none()
            {
                stop.0.chord = None;
            }
            buttons.push(stop);
        }
    }
    match (&pane.page, selected.and_then(|row| row.action.as_ref())) {
        (Page::Main, _) => buttons.push(quiet("Actions", Action::Go(Page::Actions))),
        (Page::History, Some(Action::OpenChat(chat))) => {
            buttons.push(keyed(
                "Delete",
                "mod+d",
                Emphasis::Quiet,
                Some(Action::DeleteChat(chat.clone())),
            ));
        }
        (Page::Log, Some(_)) => buttons.push(keyed(
            "Clear the log",
            "mod+d",
            Emphasis::Quiet,
            Some(Action::ClearLog),
        )),
        _ => {}
    }
    if model.shown(id).is_chat() {
        let more = [
            ("Copy", Action::CopyAnswer),
            ("Pop out", Action::PopOut),
            ("Save as flow", Action::Go(Page::NameFlow)),
        ];
        let offered = more
            .into_iter()
            .filter(|(_, action)| model.shown(id).offers(action));
        let plain = |(label, action)| {
            (
                Button {
                    label,
                    chord: None,
                    emphasis: Emphasis::Quiet,
                },
                Some(action),
            )
        };
        buttons.extend(offered.map(plain));
    }
    buttons
}
