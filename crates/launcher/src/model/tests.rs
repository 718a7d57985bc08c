//! The model by itself, and a driver that the view's tests share.

use std::time::{Duration, Instant};

use deskhand_chat::{
    Choice, ChoiceKind, Code, Entry, Notice, Outcome, Status, ToolCall, Turn, TurnEnd, Update,
};
use jiff::Timestamp;

use super::*;
use crate::{Chord, Hotkey};

pub const BAR: PaneId = PaneId::BAR;

pub fn editor() -> Front {
    Front {
        pid: 7,
        name: "Mousepad".into(),
        icon: None,
    }
}

pub fn question(id: u64) -> Question {
    let choice = |label: &str, kind| Choice {
        id: label.into(),
        label: label.into(),
        kind,
    };
    Question {
        id,
        title: "Let the agent click button \"Delete\" in Files?".into(),
        detail: "Permanently delete \"report.odt\"? It cannot be restored.".into(),
        choices: vec![
            choice("Allow once", ChoiceKind::AllowOnce),
            choice("Always in Files", ChoiceKind::AllowAlways),
            choice("No", ChoiceKind::Reject),
        ],
    }
}

pub fn step(title: &str, status: Status) -> ToolCall {
    ToolCall {
        title: title.into(),
        status,
        detail: None,
    }
}

/// Returns the start of a chat's first turn, or with an outcome its end.
pub fn turn(outcome: Option<Outcome>) -> Update {
    let at = Timestamp::UNIX_EPOCH;
    let turn = Turn {
        prompt: 0,
        agent: "claude".into(),
        session: "tag".into(),
        started: at,
        end: outcome.map(|outcome| TurnEnd { at, outcome }),
    };
    Update::Turn { turn }
}

fn update(chat: &ChatId, update: Update) -> Event {
    let chat = chat.clone();
    Event::Host(chat::Event::Chat { chat, update })
}

fn host_gone() -> Event {
    let notice = Notice::failure(Code::HostGone, "The agent host stopped.");
    Event::Host(chat::Event::HostGone { notice })
}

/// Plays the user and the controller.
pub trait Driver {
    /// Makes a model whose bar was opened over an editor with the Ask hotkey.
    fn opened() -> Self;
    fn tap(&mut self, hotkey: Hotkey);
    fn press(&mut self, chord: &str);
    fn hold(&mut self);
    /// Sends a prompt, and plays the host taking it up.
    fn start_turn(&mut self, text: &str);
    fn add(&mut self, entry: Entry);
    /// Plays an update to the bar's chat.
    fn update(&mut self, change: Update);
    /// Takes the requests, except those about typing.
    fn requests(&mut self) -> Vec<Request>;
    fn prompts(&mut self) -> Vec<(String, Option<u32>)>;
}

impl Driver for Model {
    fn opened() -> Self {
        let settings = Settings {
            dictation: true,
            ..Settings::default()
        };
        let mut model = Self::new(settings);
        let app = |name: &str| App {
            id: name.to_lowercase(),
            name: name.into(),
            kind: String::new(),
            icon: None,
        };
        model.event(Event::Apps(
            ["Mousepad", "Galculator", "Chromium", "Calendar"]
                .map(app)
                .into(),
        ));
        model.event(Event::Windows(vec![OpenWindow {
            app: editor(),
            title: "notes.txt".into(),
        }]));
        let agents = [("claude", "Claude Code"), ("codex", "Codex")].map(|(id, label)| Named {
            id: id.into(),
            label: label.into(),
        });
        model.event(Event::Host(chat::Event::Ready {
            agents: agents.into(),
            default_agent: "claude".into(),
            latest: None,
        }));
        model.tap(Hotkey::Ask);
        model.take_effects();
        model
    }

    fn tap(&mut self, hotkey: Hotkey) {
        self.event(Event::Pressed {
            hotkey,
            front: Some(editor()),
        });
        self.event(Event::Released { hotkey });
    }

    fn press(&mut self, chord: &str) {
        assert!(self.key(BAR, &Chord::of(chord)), "{chord} did nothing");
    }

    fn hold(&mut self) {
        self.event(Event::Pressed {
            hotkey: Hotkey::Ask,
            front: Some(editor()),
        });
        while self.tick(Instant::now() + Duration::from_secs(1)) {}
    }

    fn start_turn(&mut self, text: &str) {
        self.typed(BAR, text.into());
        self.press("tab");
        let (text, front) = (text.into(), None);
        self.add(Entry::Prompt { text, front });
        self.update(turn(None));
    }

    fn add(&mut self, entry: Entry) {
        let index = usize::MAX;
        self.update(Update::Entry { index, entry });
    }

    fn update(&mut self, change: Update) {
        self.event(update(&self.panes[BAR].chat, change));
    }

    fn requests(&mut self) -> Vec<Request> {
        let mut effects = self.take_effects();
        effects.retain(|effect| !matches!(effect, Effect::Request(Request::Typing(_))));
        let effects = effects.into_iter();
        effects
            .filter_map(|effect| {
                if let Effect::Request(request) = effect {
                    Some(request)
                } else {
                    None
                }
            })
            .collect()
    }

    fn prompts(&mut self) -> Vec<(String, Option<u32>)> {
        let prompt = |request| match request {
            Request::Ask { text, pid, .. } => Some((text, pid)),
            _ => None,
        };
        self.requests().into_iter().filter_map(prompt).collect()
    }
}

#[test]
fn a_name_opens_its_app_and_a_sentence_goes_to_the_agent() {
    let mut model = Model::opened();
    model.typed(BAR, "galc".into());
    model.press("enter");
    assert_eq!(
        model.requests(),
        [Request::OpenApp {
            id: "galculator".into()
        }]
    );
    model.tap(Hotkey::Ask);
    model.typed(BAR, "open the calendar".into());
    model.press("enter");
    assert_eq!(model.prompts(), [("open the calendar".into(), Some(7))]);
}

#[test]
fn a_draft_survives_dismissal_and_the_ask_hotkey() {
    let mut model = Model::opened();
    model.typed(BAR, "half a thought".into());
    model.press("escape");
    model.tap(Hotkey::Toggle);
    assert_eq!(model.panes[BAR].draft, "half a thought");
    model.tap(Hotkey::Ask);
    assert_eq!(model.panes[BAR].draft, "");
    model.press("enter");
    assert_eq!(model.panes[BAR].draft, "half a thought");
}

#[test]
fn no_plain_key_answers_yes() {
    let mut model = Model::opened();
    model.event(Event::Question(question(1)));
    for key in ["enter", "space", "y", "tab", "1", "mod+enter", "shift+y"] {
        model.key(BAR, &Chord::of(key));
    }
    assert_eq!(model.requests(), []);
    model.press("mod+y");
    assert_eq!(
        model.requests(),
        [Request::Approve {
            question: 1,
            choice: ChoiceKind::AllowOnce
        }]
    );
}

#[test]
fn the_app_has_the_keyboard_before_an_approved_step_runs() {
    let mut model = Model::opened();
    model.start_turn("delete the report");
    model.event(Event::Question(question(1)));
    model.take_effects();
    model.press("mod+shift+y");
    let approve = Request::Approve {
        question: 1,
        choice: ChoiceKind::AllowAlways,
    };
    assert_eq!(
        model.take_effects(),
        [Effect::LendKeyboard, Effect::Request(approve)]
    );
}

#[test]
fn the_bar_gets_out_of_the_pointers_way_and_comes_back_with_the_answer() {
    let mut model = Model::opened();
    model.start_turn("drag it to the left");
    model.event(Event::Acting(Some(Acting {
        app: "Mousepad".into(),
        needs_screen: true,
    })));
    assert_eq!(model.presence, Presence::Suspended);
    model.update(turn(Some(Outcome::Done)));
    assert!(model.requests().contains(&Request::LastKey));
    model.event(Event::LastKey(None));
    assert_eq!(model.presence, Presence::Focused);
}

#[test]
fn the_service_is_told_of_a_draft_until_it_is_sent() {
    let mut model = Model::opened();
    let is_told = |model: &mut Model, is_typing| {
        model
            .take_effects()
            .contains(&Effect::Request(Request::Typing(is_typing)))
    };
    model.typed(BAR, "make it all bold".into());
    assert!(is_told(&mut model, true));
    model.press("enter");
    assert!(is_told(&mut model, false));
}

#[test]
fn someone_typing_a_follow_up_keeps_the_keyboard() {
    let mut model = Model::opened();
    model.start_turn("tidy up");
    for (text, presence) in [("and th", Presence::Focused), ("", Presence::Unfocused)] {
        model.typed(BAR, text.into());
        model.event(Event::Acting(Some(Acting {
            app: "Mousepad".into(),
            needs_screen: false,
        })));
        assert_eq!(model.presence, presence);
    }
}

#[test]
fn an_idle_bar_makes_way_for_another_chats_agent() {
    let mut model = Model::opened();
    model.event(Event::Acting(Some(Acting {
        app: "Mousepad".into(),
        needs_screen: true,
    })));
    assert_eq!(model.presence, Presence::Hidden);
}

#[test]
fn a_question_from_a_chat_that_was_left_brings_it_back() {
    let mut model = Model::opened();
    model.start_turn("tidy up");
    let chat = model.panes[BAR].chat.clone();
    model.tap(Hotkey::Ask);
    model.press("escape");
    let open = vec![question(3)];
    model.event(update(&chat, Update::Questions { open }));
    assert_eq!(
        (model.presence, &model.panes[BAR].chat),
        (Presence::Focused, &chat)
    );
}

#[test]
fn a_prompt_that_the_host_never_took_returns_to_the_field() {
    let mut model = Model::opened();
    model.typed(BAR, "write to Ada".into());
    model.press("enter");
    model.event(host_gone());
    assert_eq!(model.panes[BAR].draft, "write to Ada");
    assert!(!model.shown(BAR).chat.busy());
}

#[test]
fn dictation_is_sent_held_for_review_or_dropped() {
    for (review, escape, sent, draft) in [
        (false, false, 1, ""),
        (true, false, 0, "Save it."),
        (false, true, 0, ""),
    ] {
        let mut model = Model::opened();
        model.settings.review_dictation = review;
        model.hold();
        model.event(Event::Released {
            hotkey: Hotkey::Ask,
        });
        assert!(
            model
                .requests()
                .ends_with(&[Request::Listen, Request::Transcribe])
        );
        if escape {
            model.press("escape");
        }
        model.event(Event::Dictation(Dictation::Text(" Save it.".into())));
        assert_eq!(
            (model.prompts().len(), &*model.panes[BAR].draft),
            (sent, draft)
        );
    }
}

#[test]
fn a_tap_leaves_the_microphone_shut() {
    let mut model = Model::opened();
    model.tap(Hotkey::Ask);
    assert!(!model.tick(Instant::now() + Duration::from_secs(1)));
    assert!(!model.requests().contains(&Request::Listen));
}

#[test]
fn a_flow_asks_for_each_parameter_and_conceals_a_secret() {
    let mut model = Model::opened();
    let parameters = [("user", false), ("password", true)].map(|(name, secret)| Parameter {
        name: name.into(),
        secret,
    });
    model.event(Event::Flows(vec![Flow {
        name: "sign-in".into(),
        summary: String::new(),
        parameters: parameters.into(),
    }]));
    for (text, concealed) in [("sign", false), ("ada", false), ("hunter2", true)] {
        assert_eq!(model.shown(BAR).takes_password(), concealed);
        model.typed(BAR, text.into());
        model.press("enter");
    }
    let values = vec![
        ("user".into(), "ada".into()),
        ("password".into(), "hunter2".into()),
    ];
    assert_eq!(
        model.requests(),
        [Request::RunFlow {
            name: "sign-in".into(),
            values
        }]
    );
    assert_eq!(model.panes[BAR].filter, "");
}

#[test]
fn a_chat_that_was_left_at_work_is_closed_however_its_work_ends() {
    let done = || turn(Some(Outcome::Done));
    let queue = |prompts: &[&str]| Update::Queue {
        prompts: prompts.iter().map(|it| it.to_string()).collect(),
    };
    for ending in ["done", "queue dropped", "host gone", "refused"] {
        let mut model = Model::opened();
        let chat = model.panes[BAR].chat.clone();
        if ending == "refused" {
            model.typed(BAR, "feed the heron".into());
            model.press("tab");
        } else {
            model.start_turn("feed the heron");
        }
        model.act(BAR, Action::NewChat);
        let close = Request::Host(chat::Request::Close { chat: chat.clone() });
        assert!(!model.requests().contains(&close), "{ending}");
        let events = match ending {
            "done" => vec![update(&chat, done())],
            "queue dropped" => [queue(&["next"]), done(), queue(&[])]
                .map(|it| update(&chat, it))
                .into(),
            "host gone" => vec![host_gone()],
            _ => vec![Event::Host(chat::Event::Problem {
                notice: Notice::failure(Code::Busy, "It is busy."),
            })],
        };
        events.into_iter().for_each(|event| model.event(event));
        assert!(model.requests().contains(&close), "{ending}");
        assert!(!model.chats.contains_key(&chat), "{ending}");
    }
}

#[test]
fn a_late_update_does_not_bring_a_closed_chat_back() {
    let mut model = Model::opened();
    model.start_turn("feed the heron");
    model.update(turn(Some(Outcome::Done)));
    let chat = model.panes[BAR].chat.clone();
    model.act(BAR, Action::NewChat);
    let (index, entry) = (1, Entry::Answer { text: "Hi".into() });
    model.event(update(&chat, Update::Entry { index, entry }));
    model.event(update(&chat, turn(None)));
    assert!(!model.chats.contains_key(&chat));
}

#[test]
fn a_chat_is_asked_for_again_once_after_its_host_has_died() {
    let mut model = Model::opened();
    model.start_turn("feed the heron");
    let chat = model.panes[BAR].chat.clone();
    let open = Request::Host(chat::Request::Open { chat });
    for asks in [true, false] {
        model.event(host_gone());
        assert_eq!(model.requests().contains(&open), asks);
    }
}
