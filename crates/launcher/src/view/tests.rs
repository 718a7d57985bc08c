//! Every state is drawn, light and dark, and judged by its accessibility tree. With
//! `LAUNCHER_PICTURES=FOLDER`, each is also saved there to be looked at.

use deskhand_chat::{self as chat, Code, Entry, Outcome, PlanStep, Status, ToolCall, Update};
use deskhand_raster::Canvas;
use egui::{Pos2, RawInput, Rect, Theme};

use super::*;
use crate::{
    model::tests::{BAR as ID, Driver, editor, question, step, turn},
    protocol::*,
};

const ANSWER: &str = "## What changed\n\nThe letter now has a **subject line** and a *warmer* close, and is saved as `letter.txt`. \
See the [style guide](https://example.org/style).\n\n1. Fixed two typos\n2. Split the long paragraph\n   - 日本語の挨拶も追加しました 🎉\n   - Привет, мир\n\n\
> Thank you for your patience.\n\n```sh\ndeskhand flow run tidy-letter --set name=Ada\n```\n\n\
| Part | Before | After |\n|---|---|---|\n| Words | 212 | 148 |\n| Tone | ~~curt~~ | friendly |";

fn work(model: &mut Model) {
    model.start_turn("Tidy up this letter and save it");
    let plan = [
        ("Read the letter", Status::Done),
        ("Mend the wording", Status::Running),
        ("Save", Status::Pending),
    ];
    model.add(Entry::Plan {
        steps: plan
            .map(|(text, status)| PlanStep {
                text: text.into(),
                status,
            })
            .into(),
    });
    model.add(Entry::Tool(step("Looked at Mousepad", Status::Done)));
    model.add(Entry::Tool(ToolCall {
        detail: Some("no such button".into()),
        ..step("Clicking \"Format\"", Status::Failed)
    }));
    model.add(Entry::Tool(step(
        "Typing into the document",
        Status::Running,
    )));
}

fn answer(model: &mut Model) {
    model.start_turn("Tidy up this letter and save it");
    model.add(Entry::Tool(step("Clicked button \"Save\"", Status::Done)));
    model.add(Entry::Answer {
        text: ANSWER.into(),
    });
    model.update(turn(Some(Outcome::Done)));
    model.focus_gained(ID);
}

type State = (&'static str, &'static str, fn(&mut Model));

const STATES: &[State] = &[
    ("empty", "notes.txt Mousepad", |_| {}),
    ("matches", "Ask Claude Code cal", |model| {
        model.typed(ID, "cal".into())
    }),
    ("sentence", "In Mousepad", |model| {
        model.typed(
            ID,
            "Make the second paragraph shorter, keep the date as it is, and end on a friendly note"
                .into(),
        )
    }),
    ("menus", "Save As File", |model| {
        model.typed(ID, ">sa".into());
        let items = [
            ("File > Save", "ctrl+s"),
            ("File > Save As", "ctrl+shift+s"),
            ("Edit > Select All", "ctrl+a"),
        ];
        let items = items.map(|(path, keys)| MenuItem {
            path: path.into(),
            shortcut: Some(keys.into()),
        });
        model.event(Event::Menu {
            pid: editor().pid,
            items: Ok(items.into()),
        });
    }),
    ("first-run", "Node.js is not installed", |model| {
        let remedy = "Install Node.js 22 or newer, which runs the agent's adapter. Apps and menus work without it.".into();
        model.event(Event::Findings(vec![Finding {
            problem: "Node.js is not installed".into(),
            remedy,
        }]));
    }),
    ("working", "Queued: Then print it", |model| {
        work(model);
        model.update(Update::Queue {
            prompts: vec!["Then print it".into()],
        });
    }),
    ("answer", "What changed", answer),
    ("record", "Show a job once", |model| {
        model.act(ID, Action::Go(Page::NameRecording))
    }),
    ("recorded", "Saved 7 steps Enter an order", |model| {
        model.event(Event::Recording(RecordingNews::Saved(SavedFlow {
            name: "Enter an order".into(),
            steps: 7,
            left_out: vec!["What you did in a terminal".into()],
        })))
    }),
    ("approval", "Always in Files", |model| {
        model.start_turn("Delete the old report");
        model.add(Entry::Tool(step("Clicking \"Delete\"", Status::Running)));
        model.event(Event::Question(question(1)));
    }),
    ("approval-alone", "Allow once", |model| {
        model.event(Event::Question(question(1)))
    }),
    ("error", "Run claude in a terminal", |model| {
        model.start_turn("Save this");
        let remedy = Some("Run `claude` in a terminal and log in, then ask again.".into());
        model.add(Entry::Notice(Notice {
            remedy,
            ..Notice::failure(Code::Failed, "Claude Code is not logged in.")
        }));
        model.update(turn(Some(Outcome::Done)));
    }),
    ("settings", "Appearance", |model| {
        model.bound(vec![HotkeyProblem {
            hotkey: crate::Hotkey::Chat,
            cause: "Super+Shift+N is taken by another program".into(),
        }]);
        model.press("mod+,");
    }),
    ("actions", "Save as flow", |model| {
        answer(model);
        model.press("mod+k");
    }),
    ("agents", "Codex", |model| model.press("mod+p")),
    ("history", "No conversations yet", |model| {
        model.press("mod+r");
        model.event(Event::Host(chat::Event::History {
            query: String::new(),
            chats: Vec::new(),
        }));
    }),
    ("listening", "Listening", |model| {
        model.hold();
        (0..40).for_each(|n| {
            model.event(Event::Dictation(Dictation::Level(
                (n * n % 11) as f32 / 11.0,
            )))
        });
    }),
    ("pop-out", "What changed", |model| {
        answer(model);
        model.press("mod+o");
    }),
];

#[test]
fn every_state_is_drawn_and_can_be_read_aloud() {
    let pictures = std::env::var_os("LAUNCHER_PICTURES").map(std::path::PathBuf::from);
    let styler = Styler::new();
    for ((name, expected, arrange), theme) in STATES
        .iter()
        .flat_map(|state| [(state, Theme::Dark), (state, Theme::Light)])
    {
        let (mut model, context, mut canvas) =
            (Model::opened(), styler.context(), Canvas::default());
        arrange(&mut model);
        context.set_theme(theme);
        context.enable_accesskit();
        let (id, mut size) = if model.panes.contains(PaneId(1)) {
            (PaneId(1), WINDOW)
        } else {
            (ID, BAR)
        };
        let mut spoken = String::new();
        // The bar takes two passes to find its height.
        for last in [false, false, true] {
            let input = RawInput {
                screen_rect: Some(Rect::from_min_size(Pos2::ZERO, size)),
                focused: true,
                ..RawInput::default()
            };
            let mut output = Output::default();
            let frame = context.run_ui(input, |ui| {
                pane(
                    ui,
                    &mut model,
                    id,
                    if id == ID { 12 } else { 0 },
                    &mut output,
                )
            });
            canvas.update_textures(frame.textures_delta);
            if last {
                canvas.paint(&context, frame.shapes, [size.x as usize, size.y as usize]);
            }
            let nodes = frame.platform_output.accesskit_update.unwrap().nodes;
            spoken = nodes
                .iter()
                .filter_map(|(_, node)| node.label().or(node.value()))
                .collect::<Vec<_>>()
                .join("\n");
            size.y = output.height.unwrap_or(size.y);
        }
        assert!(
            spoken.contains(expected),
            "{name} lacks {expected:?}:\n{spoken}"
        );
        let [width, height] = canvas.frame.size;
        let green = canvas.frame.pixels[height / 2 * width + 3] >> 8 & 0xff;
        assert_eq!(
            green < 128,
            theme == Theme::Dark,
            "{name} has the wrong background"
        );
        if let Some(folder) = &pictures {
            let bytes: Vec<u8> = canvas
                .frame
                .pixels
                .iter()
                .flat_map(|pixel| pixel.rotate_left(8).to_be_bytes())
                .collect();
            let path = folder.join(format!("{name}-{theme:?}.png").to_lowercase());
            image::save_buffer(
                path,
                &bytes,
                width as u32,
                height as u32,
                image::ColorType::Rgba8,
            )
            .unwrap();
        }
    }
}

#[test]
fn only_a_pointer_that_has_moved_lights_its_row() {
    let (mut model, context) = (Model::opened(), Styler::new().context());
    let mut lights_a_row = |y: f32| {
        let input = RawInput {
            screen_rect: Some(Rect::from_min_size(Pos2::ZERO, BAR)),
            events: vec![egui::Event::PointerMoved(pos2(300.0, y))],
            ..RawInput::default()
        };
        let frame = context.run_ui(input, |ui| {
            pane(ui, &mut model, ID, 0, &mut Output::default())
        });
        Canvas::default().update_textures(frame.textures_delta);
        frame.shapes.iter().any(|clipped| {
            matches!(&clipped.shape, egui::Shape::Rect(rect) if rect.fill == palette(&context).hovered)
        })
    };
    let lit = [250.0, 250.0, 250.0, 252.0, 252.0].map(&mut lights_a_row);
    assert_eq!(lit, [false, false, false, true, true]);
}
