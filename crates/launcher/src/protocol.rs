//! All that goes into the launcher, and all that comes out.

use std::path::PathBuf;

use crate::{Chord, Hotkey, Hotkeys, Settings, Theme};

/// Names a conversation. The launcher only compares it.
pub type ChatId = String;

/// The bar, or a chat window.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PaneId(pub(crate) u32);

impl PaneId {
    pub const BAR: Self = Self(0);
}

#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    /// A hotkey went down that the launcher did not bind itself. `front` is the app in front,
    /// for desktops that hide it from the launcher.
    Pressed {
        hotkey: Hotkey,
        front: Option<Front>,
    },
    Released {
        hotkey: Hotkey,
    },
    /// Shows the bar, whatever its state.
    Show,
    Quit,
    Settings(Settings),
    /// Why the settings file cannot be read, or with `None` that it can.
    SettingsProblem(Option<Finding>),
    /// Answers [`Request::Bind`].
    HotkeyProblems(Vec<HotkeyProblem>),
    /// What is wrong with the installation.
    Findings(Vec<Finding>),
    /// How something ended that the user asked for. A failure brings the bar back.
    Report(Notice),

    /// Answers [`Request::Look`].
    Front {
        pane: PaneId,
        front: Front,
    },
    Apps(Vec<App>),
    Windows(Vec<OpenWindow>),
    Flows(Vec<Flow>),
    Menu {
        pid: u32,
        items: Result<Vec<MenuItem>, String>,
    },
    Log(Vec<LogLine>),

    Agents {
        agents: Vec<Named>,
        default: String,
        latest: Option<ChatId>,
    },
    /// The chat is about to be sent from its start.
    Reset {
        chat: ChatId,
    },
    /// Adds the entry at `index`, or replaces it.
    Entry {
        chat: ChatId,
        index: usize,
        entry: Entry,
    },
    /// More text for the answer at `index`.
    Text {
        chat: ChatId,
        index: usize,
        text: String,
    },
    State {
        chat: ChatId,
        state: ChatState,
    },
    History {
        query: String,
        chats: Vec<Summary>,
    },
    Deleted {
        chat: ChatId,
    },
    /// The last prompt may not have been taken.
    Refused(Notice),
    /// Every running turn has ended with the process that ran it.
    HostGone(Notice),

    /// A step on the desktop waits for the user.
    Question(Question),
    QuestionClosed {
        id: u64,
    },
    /// An agent or a flow is acting, or with `None` no longer is.
    Acting(Option<Acting>),
    /// When the user last pressed a key, in any app. `None` if that is not known.
    LastKey(Option<std::time::Instant>),
    /// The user stopped all action from outside the launcher.
    Stopped,

    Dictation(Dictation),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Request {
    /// The bar was opened over the app with this pid; none means the topmost app that is not ours.
    /// Asks for [`Event::Front`], and for fresh apps, windows and flows.
    Look {
        pane: PaneId,
        pid: Option<u32>,
    },
    OpenApp {
        id: String,
    },
    FocusWindow {
        pid: u32,
        title: String,
    },
    ListMenu {
        pid: u32,
    },
    ClickMenu {
        pid: u32,
        path: String,
    },
    RunFlow {
        name: String,
        values: Vec<(String, String)>,
    },
    /// Saves the chat's last turn.
    SaveFlow {
        chat: ChatId,
        name: String,
    },
    ReadLog,
    ClearLog,
    OpenLink(String),

    Chat(ChatId, ChatRequest),
    /// Asks for [`Event::History`].
    Search {
        query: String,
    },

    /// Answers an [`Event::Question`].
    Approve {
        question: u64,
        consent: Consent,
    },
    /// The user has typed in a field and not yet sent or left it, or now has.
    Typing(bool),
    /// Asks for [`Event::LastKey`].
    LastKey,
    /// Ends all action on the desktop.
    Stop,

    /// Opens the microphone.
    Listen,
    /// Closes it, and asks for [`Dictation::Text`].
    Transcribe,
    /// Closes it, and drops what it heard.
    Discard,

    Save(Change),
    EditSettingsFile,
    /// Asks for hotkeys on a desktop where the launcher cannot bind them itself.
    Bind(Vec<(Hotkey, Chord)>),
    /// The hotkeys are in place, but for these.
    Bound(Hotkeys, Vec<HotkeyProblem>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum ChatRequest {
    /// A prompt is likely to follow.
    Warm,
    /// `front` is the pid of the app that it is about.
    Prompt {
        text: String,
        front: Option<u32>,
    },
    Unqueue(usize),
    Cancel,
    /// Answers an agent's [`Question`]; no choice refuses.
    Permit {
        question: u64,
        choice: Option<String>,
    },
    Choose {
        agent: String,
        model: Option<String>,
    },
    /// Asks for the whole chat.
    Open,
    /// Nothing shows it any more.
    Close,
    Delete,
}

/// One setting, changed in the settings view.
#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    Hotkey(Hotkey, String),
    Theme(Theme),
    ReviewDictation(bool),
}

#[derive(Clone, Debug, PartialEq)]
pub struct HotkeyProblem {
    pub hotkey: Hotkey,
    pub cause: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub problem: String,
    pub remedy: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Notice {
    pub failed: bool,
    pub message: String,
    pub remedy: Option<String>,
}

impl Notice {
    pub fn info(message: impl Into<String>) -> Self {
        Self {
            failed: false,
            message: message.into(),
            remedy: None,
        }
    }

    pub fn failure(message: impl Into<String>) -> Self {
        Self {
            failed: true,
            ..Self::info(message)
        }
    }
}

/// An image file on Linux, an app bundle on macOS.
pub type IconPath = Option<PathBuf>;

/// The app that a request goes to.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Front {
    pub pid: u32,
    pub name: String,
    pub icon: IconPath,
}

/// An installed app.
#[derive(Clone, Debug, PartialEq)]
pub struct App {
    pub id: String,
    pub name: String,
    /// Such as "Text Editor"; may be empty.
    pub kind: String,
    pub icon: IconPath,
}

#[derive(Clone, Debug, PartialEq)]
pub struct OpenWindow {
    pub app: Front,
    pub title: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct MenuItem {
    /// `File > Save As`.
    pub path: String,
    pub shortcut: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Flow {
    pub name: String,
    pub summary: String,
    /// Those that it cannot run without.
    pub parameters: Vec<Parameter>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    pub name: String,
    pub secret: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct LogLine {
    pub when: String,
    pub action: String,
    /// The app, and what was handed to the agent.
    pub detail: String,
    pub failed: bool,
}

/// An agent or a model.
#[derive(Clone, Debug, PartialEq)]
pub struct Named {
    pub id: String,
    pub label: String,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Entry {
    Prompt(String),
    /// Markdown.
    Answer(String),
    Tool(Step),
    Plan(Vec<Step>),
    Notice(Notice),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub title: String,
    pub status: Status,
    pub detail: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Pending,
    Running,
    Done,
    Failed,
}

/// All of a chat but its entries.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ChatState {
    pub busy: bool,
    /// Whether the last turn was stopped.
    pub stopped: bool,
    pub progress: Option<String>,
    pub queue: Vec<String>,
    pub questions: Vec<Question>,
    pub agent: String,
    pub model: Option<String>,
    pub models: Vec<Named>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Summary {
    pub chat: ChatId,
    pub title: String,
    pub agent: String,
    pub when: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Question {
    pub id: u64,
    pub title: String,
    pub detail: String,
    pub choices: Vec<Choice>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Choice {
    pub id: String,
    pub label: String,
    pub consent: Consent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Consent {
    Once,
    Always,
    No,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Acting {
    /// The app's name.
    pub app: String,
    /// The step needs the pointer or the app's pixels, so the bar must not cover it.
    pub needs_screen: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Dictation {
    /// From 0 to 1.
    Level(f32),
    /// What the transcript waits for, such as a download.
    Progress(String),
    /// Empty when nothing was said.
    Text(String),
    Failed(Notice),
}
