//! What the model and the controller say to each other.

use std::path::PathBuf;

use deskhand_chat::{self as chat, ChatId, ChoiceKind, Notice, Question, Turn};

use crate::{Chord, Hotkey, Hotkeys, Settings, Theme};

/// The bar, or a chat window.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PaneId(pub(crate) u32);

impl PaneId {
    pub const BAR: Self = Self(0);
}

/// What the controller tells the model.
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
    /// The result of something that the user asked for. A failure brings the bar back.
    Report(Notice),

    /// Answers [`Request::Refresh`].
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

    /// News from the agent host.
    Host(chat::Event),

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
    Recording(RecordingNews),
}

/// What the model asks the controller to do.
#[derive(Clone, Debug, PartialEq)]
pub enum Request {
    /// Asks for [`Event::Front`], and for fresh apps, windows and flows. The pane was opened over
    /// the app with this pid; `None` means the topmost app that is not ours.
    Refresh {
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
    /// Saves a turn's actions as a flow.
    SaveFlow {
        turn: Turn,
        name: String,
    },
    Recording(RecordingCommand),
    ReadLog,
    ClearLog,
    OpenLink(String),

    /// Sends a prompt about the app with this pid, or with `None` about the app in front.
    Ask {
        chat: ChatId,
        text: String,
        pid: Option<u32>,
    },
    /// Any other request to the agent host.
    Host(chat::Request),

    /// Answers an [`Event::Question`].
    Approve {
        question: u64,
        choice: ChoiceKind,
    },
    /// Whether a field holds text that the user has typed, and has not yet sent or left.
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
    /// Reports the hotkeys, and those of them that could not be bound.
    Bound(Hotkeys, Vec<HotkeyProblem>),
}

/// What is to happen to the recording of the user's own keys and clicks.
#[derive(Clone, Debug, PartialEq)]
pub enum RecordingCommand {
    /// Starts one for a flow that does not exist yet.
    Start {
        name: String,
    },
    Save,
    Cancel,
    /// Keeps the steps so far, and adds no more.
    #[cfg(target_os = "linux")]
    StopWatching,
}

#[derive(Clone, Debug, PartialEq)]
pub enum RecordingNews {
    /// The user is being watched for the flow of this name, or with `None` no longer.
    Watching(Option<String>),
    /// What this desktop hides from a recording.
    Limits(Option<String>),
    Saved(SavedFlow),
    NotSaved(Notice),
    /// Why the indicator cannot be shown.
    #[cfg(target_os = "linux")]
    NoIndicator(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct SavedFlow {
    pub name: String,
    pub steps: usize,
    /// What the user did that is in no step.
    pub left_out: Vec<String>,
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
    /// The parameters that have no default.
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
