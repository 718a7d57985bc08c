//! The model by itself, and a driver that the view's tests share.

use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

use super::*;
use crate::Chord;

pub const BAR: PaneId = PaneId::BAR;

pub fn editor() -> Front {
    Front {
        pid: 7,
        name: "Mousepad".into(),
        icon: None,
    }
}

pub fn question(id: u64) -> Question {
    let choice = |label: &str, consent| Choice {
        id: label.into(),
        label: label.into(),
        consent,
    };
    Question {
        id,
        title: "Let the agent click button \"Delete\" in Files?".into(),
        detail: "Permanently delete \"report.odt\"? It cannot be restored.".into(),
        choices: vec![
            choice("Allow once", Consent::Once),
            choice("Always in Files", Consent::Always),
            choice("No", Consent::No),
        ],
    }
}

pub fn step(title: &str, status: Status) -> Step {
    Step {
        title: title.into(),
        status,
        detail: None,
    }
}

impl Model {
    /// Opened over an editor with the Ask hotkey.
    pub fn opened() -> Self {
        static CHATS: AtomicU32 = AtomicU32::new(0);
        let settings = Settings {
            dictation: true,
            ..Settings::default()
        };
        let mut model = Self::new(settings, || {
            CHATS.fetch_add(1, Ordering::Relaxed).to_string()
        });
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
        model.event(Event::Agents {
            agents: agents.into(),
            default: "claude".into(),
            latest: None,
        });
        model.tap(Hotkey::Ask);
        model.take_effects();
        model
    }

    pub fn tap(&mut self, hotkey: Hotkey) {
        self.event(Event::Pressed {
            hotkey,
            front: Some(editor()),
        });
        self.event(Event::Released { hotkey });
    }

    pub fn press(&mut self, chord: &str) {
        assert!(self.key(BAR, &Chord::of(chord)), "{chord} did nothing");
    }

    pub fn hold(&mut self) {
        self.event(Event::Pressed {
            hotkey: Hotkey::Ask,
            front: Some(editor()),
        });
        while self.tick(Instant::now() + Duration::from_secs(1)) {}
    }

    /// Sends a prompt, and plays the host taking it up.
    pub fn start_turn(&mut self, text: &str) {
        self.typed(BAR, text.into());
        self.press("tab");
        self.add(Entry::Prompt(text.into()));
        self.set_state(ChatState {
            busy: true,
            ..ChatState::default()
        });
    }

    pub fn add(&mut self, entry: Entry) {
        self.event(Event::Entry {
            chat: self.pane(BAR).chat.clone(),
            index: usize::MAX,
            entry,
        });
    }

    pub fn set_state(&mut self, state: ChatState) {
        self.event(Event::State {
            chat: self.pane(BAR).chat.clone(),
            state,
        });
    }

    /// Without those that only tell of typing.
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
            Request::Chat(_, ChatRequest::Prompt { text, front }) => Some((text, front)),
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
    assert_eq!(model.pane(BAR).draft, "half a thought");
    model.tap(Hotkey::Ask);
    assert_eq!(model.pane(BAR).draft, "");
    model.press("enter");
    assert_eq!(model.pane(BAR).draft, "half a thought");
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
            consent: Consent::Once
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
        consent: Consent::Always,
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
    assert_eq!(model.presence, Presence::Tucked);
    model.set_state(ChatState::default());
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
    for (text, presence) in [("and th", Presence::Focused), ("", Presence::Watching)] {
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
    let chat = model.pane(BAR).chat.clone();
    model.tap(Hotkey::Ask);
    model.press("escape");
    let state = ChatState {
        busy: true,
        questions: vec![question(3)],
        ..ChatState::default()
    };
    model.event(Event::State {
        chat: chat.clone(),
        state,
    });
    assert_eq!(
        (model.presence, &model.pane(BAR).chat),
        (Presence::Focused, &chat)
    );
}

#[test]
fn a_prompt_that_the_host_never_took_returns_to_the_field() {
    let mut model = Model::opened();
    model.typed(BAR, "write to Ada".into());
    model.press("enter");
    model.event(Event::HostGone(Notice::failure("The agent host stopped.")));
    assert_eq!(model.pane(BAR).draft, "write to Ada");
    assert!(!model.chat(BAR).busy());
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
            (model.prompts().len(), &*model.pane(BAR).draft),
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
        assert_eq!(model.conceals(BAR), concealed);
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
    assert_eq!(model.pane(BAR).filter, "");
}

#[test]
fn a_chat_that_was_left_at_work_is_closed_however_its_work_ends() {
    let state = |chat: &ChatId, busy, queue: &[&str]| Event::State {
        chat: chat.clone(),
        state: ChatState {
            busy,
            queue: queue.iter().map(|it| it.to_string()).collect(),
            ..ChatState::default()
        },
    };
    for ending in ["done", "queue dropped", "host gone", "refused"] {
        let mut model = Model::opened();
        let chat = model.pane(BAR).chat.clone();
        if ending == "refused" {
            model.typed(BAR, "feed the heron".into());
            model.press("tab");
        } else {
            model.start_turn("feed the heron");
        }
        model.act(BAR, Action::NewChat);
        let close = Request::Chat(chat.clone(), ChatRequest::Close);
        assert!(!model.requests().contains(&close), "{ending}");
        let events = match ending {
            "done" => vec![state(&chat, false, &[])],
            "queue dropped" => vec![state(&chat, false, &["next"]), state(&chat, false, &[])],
            "host gone" => vec![Event::HostGone(Notice::failure("It died."))],
            _ => vec![Event::Refused(Notice::failure("It is busy."))],
        };
        events.into_iter().for_each(|event| model.event(event));
        assert!(model.requests().contains(&close), "{ending}");
        assert!(!model.chats.contains_key(&chat), "{ending}");
    }
}
