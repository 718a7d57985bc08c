//! The operations. One definition of each feeds the command line, MCP and flows.
//!
//! Each has a struct of arguments, which [`Client::run`](crate::Client::run) takes as it is. `new`
//! gives the usual form, and the other fields are set as in `Click { double: true, ..Click::new("e9") }`.

// Doc comments here are the help and the tool descriptions, which share a budget of 14 KB. What is
// for rustdoc alone is under `cfg_attr(doc)`.

use std::path::PathBuf;

use clap::{Args, Subcommand, ValueEnum};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

mod build;
mod parse;
mod steps;
mod title;
mod values;

pub use parse::{Scrolling, Selecting, Target, TextQuery};
pub use steps::{BatchStep, parse_steps};
pub use values::{Pair, Seconds};

#[derive(Clone, Debug, PartialEq, Subcommand, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "op", rename_all = "snake_case")]
pub enum Operation {
    /// List running apps and their windows, the frontmost marked
    Apps(Apps),
    /// Launch or raise an app, or open a file or address; wait until it has loaded, and give its outline
    Open(Open),
    /// Outline what is showing in an app's active window, its dialogs and open menus
    See(See),
    /// List the elements that match a selector, showing or not
    Find(Find),
    /// Give the whole text of a document or field, a table's rows, or a range of cells with their formulas
    Read(Read),
    /// Click an element, or a point of the screen
    Click(Click),
    /// Rest the pointer on an element, and tell what appears
    Hover(Hover),
    /// Select text on any page, or make rows, files, options, shapes or cells the selection
    Select(Select),
    /// Change words in a document or field, keeping the formatting
    Replace(Replace),
    /// Insert text at the caret
    Type(Type),
    /// Replace a field's text, check a box, pick an option, move a slider, or fill cells
    Set(Set),
    /// Press key chords in turn, such as mod+s or Return (mod is Cmd on macOS, else Ctrl)
    Key(Key),
    /// Choose a menu item by path, such as "File > Save As"; without a path, list them all
    Menu(Menu),
    /// Answer the open, save or folder dialog that is up, and wait for it to close
    #[command(alias = "choose_file")]
    #[serde(alias = "choose-file")]
    ChooseFile(ChooseFile),
    /// Scroll by pages, or bring a target into view
    Scroll(Scroll),
    /// Drag from one element or point to another
    Drag(Drag),
    /// Focus, move, resize, minimize, maximize or close a window
    Window(Window),
    /// Wait until a selector matches something that is showing or scrolled away, or no longer does
    Wait(Wait),
    /// Take a picture of one window. Use it only where the outline is not enough
    Screenshot(Screenshot),
    /// Run several operations in one call, stopping at the first failure. Gives each outcome and the net changes
    Batch(Batch),
}

macro_rules! from_arguments {
    ($($name:ident),*) => {$(
        impl From<$name> for Operation {
            fn from(arguments: $name) -> Self {
                Self::$name(arguments)
            }
        }

        impl From<$name> for BatchStep {
            fn from(arguments: $name) -> Self {
                Operation::$name(arguments).into()
            }
        }
    )*};
}

/// Declares the arguments of an operation that happens in one app.
macro_rules! in_app {
    ($(pub struct $name:ident { $($fields:tt)* })*) => {$(
        #[cfg_attr(doc, doc = concat!("The arguments of [`Operation::", stringify!($name), "`]."))]
        #[derive(Clone, Debug, Default, PartialEq, Args, Serialize, Deserialize, JsonSchema)]
        #[serde(deny_unknown_fields)]
        pub struct $name {
            $($fields)*
            /// Name, id or pid. Default: the frontmost app
            #[arg(long)]
            #[serde(default, skip_serializing_if = "is_default", deserialize_with = "values::some_text")]
            pub app: Option<String>,
            /// Part of a window's title, or its id as a reply gives it
            #[arg(long)]
            #[serde(default, skip_serializing_if = "is_default")]
            pub window: Option<String>,
        }

        impl $name {
            /// In the app with this name, id or pid, and not in the frontmost.
            #[must_use]
            pub fn in_app(self, app: impl ToString) -> Self {
                Self { app: Some(app.to_string()), ..self }
            }
        }
    )*

        from_arguments!(Apps, Open, Batch, $($name),*);

        impl Operation {
            /// The `app` and `window` arguments, where it has them.
            pub fn place_mut(&mut self) -> Option<(&mut Option<String>, &mut Option<String>)> {
                match self {
                    $(Self::$name(arguments) => Some((&mut arguments.app, &mut arguments.window)),)*
                    Self::Batch(batch) => Some((&mut batch.app, &mut batch.window)),
                    Self::Apps(_) | Self::Open(_) => None,
                }
            }
        }
    };
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[cfg_attr(doc, doc = "The arguments of [`Operation::Apps`].")]
#[derive(Clone, Debug, Default, PartialEq, Args, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Apps {}

#[cfg_attr(doc, doc = "The arguments of [`Operation::Open`].")]
#[derive(Clone, Debug, Default, PartialEq, Args, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Open {
    /// An app's name, id or pid; or a file, folder or URL
    #[arg(value_name = "APP|FILE|URL")]
    #[serde(
        alias = "file",
        alias = "path",
        alias = "url",
        deserialize_with = "values::text"
    )]
    pub app: String,
    /// The app for a file or URL. Default: the user's own choice
    #[arg(long, value_name = "APP")]
    #[serde(default, skip_serializing_if = "is_default")]
    pub with: Option<String>,
    /// Seconds to wait for its window. Default: 30
    #[arg(long)]
    #[serde(default, skip_serializing_if = "is_default")]
    pub timeout: Option<Seconds>,
}

in_app! {
    pub struct See {
        /// Only this ref or selector, with the items that are scrolled away
        #[arg(long, value_name = "TARGET")]
        #[serde(default, skip_serializing_if = "is_default")]
        pub under: Option<String>,
        /// Add what is not showing
        #[arg(long)]
        #[serde(default, skip_serializing_if = "is_default")]
        pub all: bool,
        #[arg(long, value_enum, default_value_t)]
        #[serde(default, skip_serializing_if = "is_default")]
        pub format: Format,
        /// Pass over this many items, to go on from a cut
        #[arg(long)]
        #[serde(default, skip_serializing_if = "is_default")]
        pub offset: Option<usize>,
        /// Default and most: 200
        #[arg(long)]
        #[serde(default, skip_serializing_if = "is_default", alias = "max-depth")]
        pub max_depth: Option<usize>,
        /// Default: 50000
        #[arg(long)]
        #[serde(default, skip_serializing_if = "is_default", alias = "max-elements")]
        pub max_elements: Option<usize>,
        /// Seconds. Default: 15
        #[arg(long)]
        #[serde(default, skip_serializing_if = "is_default")]
        pub timeout: Option<Seconds>,
    }

    pub struct Find {
        /// Such as button ~"sav"
        pub selector: String,
        /// Pass over this many matches
        #[arg(long)]
        #[serde(default, skip_serializing_if = "is_default")]
        pub offset: Option<usize>,
        /// Seconds. Default: 15
        #[arg(long)]
        #[serde(default, skip_serializing_if = "is_default")]
        pub timeout: Option<Seconds>,
    }

    pub struct Read {
        /// A ref or selector, such as document or cell "A1:D20"
        pub target: String,
        /// The bare text, unquoted
        #[arg(long)]
        #[serde(default, skip_serializing_if = "is_default")]
        pub raw: bool,
        /// Mark formatting and links
        #[arg(long)]
        #[serde(default, skip_serializing_if = "is_default")]
        pub styled: bool,
        /// Pass over this many characters, or rows of a table
        #[arg(long)]
        #[serde(default, skip_serializing_if = "is_default")]
        pub offset: Option<usize>,
    }

    pub struct Click {
        /// A ref or selector
        #[arg(required_unless_present = "at", conflicts_with = "at")]
        #[serde(default, skip_serializing_if = "is_default")]
        pub target: Option<String>,
        /// A point of the screen, as X,Y
        #[arg(long, value_name = "X,Y", allow_hyphen_values = true)]
        #[serde(default, skip_serializing_if = "is_default")]
        pub at: Option<Pair>,
        /// With the right button
        #[arg(long)]
        #[serde(default, skip_serializing_if = "is_default")]
        pub right: bool,
        /// Twice
        #[arg(long)]
        #[serde(default, skip_serializing_if = "is_default")]
        pub double: bool,
        /// Force the real pointer
        #[arg(long)]
        #[serde(default, skip_serializing_if = "is_default")]
        pub pointer: bool,
        /// Modifiers to hold, such as shift or ctrl+alt
        #[arg(long, value_name = "MODIFIERS")]
        #[serde(default, skip_serializing_if = "is_default")]
        pub with: Option<String>,
    }

    pub struct Hover {
        /// A ref, selector or X,Y
        pub target: String,
    }

    pub struct Select {
        /// Refs or selectors, such as cell "A2:C9". With text: its field. Default: the focused one
        #[arg(value_name = "TARGET", required_unless_present = "text")]
        #[serde(default, skip_serializing_if = "is_default", alias = "target", deserialize_with = "values::one_or_list")]
        pub targets: Vec<String>,
        /// The text to select
        #[arg(long, allow_hyphen_values = true)]
        #[serde(default, skip_serializing_if = "is_default", deserialize_with = "values::some_text")]
        pub text: Option<String>,
        /// What stands before it, to pick one of several matches
        #[arg(long, allow_hyphen_values = true)]
        #[serde(default, skip_serializing_if = "is_default", deserialize_with = "values::some_text")]
        pub prefix: Option<String>,
        /// What stands after it
        #[arg(long, allow_hyphen_values = true)]
        #[serde(default, skip_serializing_if = "is_default", deserialize_with = "values::some_text")]
        pub suffix: Option<String>,
        /// Only put the caret there
        #[arg(long, value_enum)]
        #[serde(default, skip_serializing_if = "is_default")]
        pub caret: Option<Caret>,
    }

    pub struct Replace {
        /// The text to find
        #[arg(allow_negative_numbers = true)]
        #[serde(deserialize_with = "values::text")]
        pub old: String,
        /// The text to put in its place
        #[arg(allow_negative_numbers = true)]
        #[serde(deserialize_with = "values::text")]
        pub new: String,
        /// A ref or selector. Default: the focused document or field
        #[arg(long = "in", value_name = "TARGET")]
        #[serde(rename = "in", default, skip_serializing_if = "is_default")]
        pub within: Option<String>,
        /// Every match
        #[arg(long)]
        #[serde(default, skip_serializing_if = "is_default")]
        pub all: bool,
    }

    pub struct ChooseFile {
        /// One path, or several files of one folder. From an agent, a bare name is in the folder that the dialog shows
        #[arg(required = true, value_name = "PATH")]
        #[serde(alias = "path", deserialize_with = "values::one_or_list")]
        pub paths: Vec<String>,
    }

    pub struct Type {
        /// Any text
        #[arg(allow_negative_numbers = true)]
        #[serde(deserialize_with = "values::text")]
        pub text: String,
        /// A ref or selector. Default: what has the focus
        #[arg(long, value_name = "TARGET")]
        #[serde(default, skip_serializing_if = "is_default")]
        pub into: Option<String>,
        /// Force key events
        #[arg(long)]
        #[serde(default, skip_serializing_if = "is_default")]
        pub keys: bool,
    }

    pub struct Set {
        /// A ref or selector
        pub target: String,
        /// Text, a number, an ISO date, an option or a path (A > B), true or false. For cells, tabs and line breaks fill a block
        #[arg(required_unless_present = "secret", conflicts_with = "secret", allow_negative_numbers = true)]
        #[serde(default, skip_serializing_if = "is_default", deserialize_with = "values::some_text")]
        pub value: Option<String>,
        /// In place of a value: the name of a stored secret, for a password field
        #[arg(long, value_name = "NAME")]
        #[serde(default, skip_serializing_if = "is_default")]
        pub secret: Option<String>,
    }

    pub struct Key {
        /// One or more
        #[arg(required = true, value_name = "CHORD")]
        #[serde(alias = "chord", alias = "keys", deserialize_with = "values::one_or_many")]
        pub chords: Vec<String>,
    }

    pub struct Menu {
        /// Titles joined by >. A path to a submenu lists that
        #[serde(default, skip_serializing_if = "is_default")]
        pub path: Option<String>,
        /// The path may not be just the end of one in the menu bar. Flows set this, so that an entry
        /// of a context menu that has not opened cannot come to mean the bar's item of that name.
        #[arg(skip)]
        #[schemars(skip)]
        #[serde(default, skip_serializing_if = "is_default")]
        pub whole: bool,
    }

    pub struct Scroll {
        #[arg(value_enum, conflicts_with = "to")]
        #[serde(default, skip_serializing_if = "is_default")]
        pub direction: Option<Direction>,
        /// Default: 1
        #[arg(long, value_parser = values::parse_finite)]
        #[serde(default, skip_serializing_if = "is_default", deserialize_with = "values::some_finite")]
        pub pages: Option<f64>,
        /// The ref, selector or X,Y to scroll in. Default: the largest area
        #[arg(long)]
        #[serde(default, skip_serializing_if = "is_default")]
        pub target: Option<String>,
        /// A ref or selector to bring into view
        #[arg(long, value_name = "TARGET")]
        #[serde(default, skip_serializing_if = "is_default")]
        pub to: Option<String>,
    }

    pub struct Drag {
        /// A ref, selector or X,Y
        pub from: String,
        /// A ref, selector or X,Y
        pub to: String,
        /// Modifiers to hold, such as shift or ctrl+alt
        #[arg(long, value_name = "MODIFIERS")]
        #[serde(default, skip_serializing_if = "is_default")]
        pub with: Option<String>,
    }

    pub struct Window {
        #[arg(value_enum)]
        pub action: WindowAction,
        /// X,Y for move; WIDTH,HEIGHT for resize
        #[arg(value_name = "X,Y", allow_hyphen_values = true)]
        #[serde(default, skip_serializing_if = "is_default")]
        pub to: Option<Pair>,
    }

    pub struct Wait {
        /// Such as dialog "Save As"
        pub selector: String,
        /// Wait for it to go
        #[arg(long)]
        #[serde(default, skip_serializing_if = "is_default")]
        pub gone: bool,
        /// Seconds. Default: 10
        #[arg(long)]
        #[serde(default, skip_serializing_if = "is_default")]
        pub timeout: Option<Seconds>,
    }

    pub struct Screenshot {
        /// Also save it, at full size, as this PNG file
        #[arg(long, value_name = "FILE")]
        #[serde(default, skip_serializing_if = "is_default")]
        pub out: Option<PathBuf>,
        /// Also read its text, as elements that can be clicked
        #[arg(long)]
        #[serde(default, skip_serializing_if = "is_default")]
        pub ocr: bool,
        /// Fail where the window would have to be raised, for a picture that only goes with a look.
        #[arg(skip)]
        #[schemars(skip)]
        #[serde(default, skip_serializing_if = "is_default")]
        pub in_place: bool,
    }
}

#[cfg_attr(doc, doc = "The arguments of [`Operation::Batch`].")]
#[derive(Clone, Debug, Default, PartialEq, Args, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Batch {
    /// Each is a tool's name and arguments: {"op": "click", "target": "e9"}. It may also have optional: true (skip it if its target is absent), and expect or expect_gone (a selector that must appear or go)
    #[arg(
        value_name = "STEP",
        value_parser = steps::parse_step,
        help = "Each a command such as 'click e9', or JSON such as {\"op\": \"click\", \"target\": \"e9\"}. \
                It may end in --optional, --expect SELECTOR or --expect-gone SELECTOR. \
                Default: standard input, one step a line or a JSON list"
    )]
    #[serde(deserialize_with = "steps::deserialize")]
    #[schemars(with = "Vec<serde_json::Map<String, serde_json::Value>>")]
    pub steps: Vec<BatchStep>,
    /// For the steps that name none
    #[arg(long)]
    #[serde(
        default,
        skip_serializing_if = "is_default",
        deserialize_with = "values::some_text"
    )]
    pub app: Option<String>,
    /// For the steps that name none
    #[arg(long)]
    #[serde(default, skip_serializing_if = "is_default")]
    pub window: Option<String>,
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    #[default]
    Outline,
    Brief,
    Full,
    Json,
    Uitree,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Caret {
    Start,
    End,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    Up,
    Down,
    Left,
    Right,
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum WindowAction {
    #[default]
    Focus,
    Move,
    Resize,
    #[value(alias = "minimise")]
    #[serde(alias = "minimise")]
    Minimize,
    #[value(alias = "maximise")]
    #[serde(alias = "maximise")]
    Maximize,
    Close,
}

impl Operation {
    /// As MCP and flows spell it. The command line has a hyphen in place of an underscore.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Apps(_) => "apps",
            Self::Open(_) => "open",
            Self::See(_) => "see",
            Self::Find(_) => "find",
            Self::Read(_) => "read",
            Self::Click(_) => "click",
            Self::Hover(_) => "hover",
            Self::Select(_) => "select",
            Self::Replace(_) => "replace",
            Self::Type(_) => "type",
            Self::Set(_) => "set",
            Self::Key(_) => "key",
            Self::Menu(_) => "menu",
            Self::ChooseFile(_) => "choose_file",
            Self::Scroll(_) => "scroll",
            Self::Drag(_) => "drag",
            Self::Window(_) => "window",
            Self::Wait(_) => "wait",
            Self::Screenshot(_) => "screenshot",
            Self::Batch(_) => "batch",
        }
    }

    /// It changes nothing on the desktop.
    pub fn only_looks(&self) -> bool {
        match self {
            Self::Apps(_) | Self::See(_) | Self::Find(_) | Self::Read(_) | Self::Wait(_) => true,
            Self::Screenshot(screenshot) => screenshot.out.is_none(),
            Self::Menu(menu) => menu.path.is_none(),
            Self::Batch(batch) => batch.steps.iter().all(|it| it.operation.only_looks()),
            Self::Open(_)
            | Self::Click(_)
            | Self::Hover(_)
            | Self::Select(_)
            | Self::Replace(_)
            | Self::ChooseFile(_)
            | Self::Type(_)
            | Self::Set(_)
            | Self::Key(_)
            | Self::Scroll(_)
            | Self::Drag(_)
            | Self::Window(_) => false,
        }
    }
}
