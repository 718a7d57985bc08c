//! An app's tree as it was read at one moment, with what was left out.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{App, Node, Ref, States, Window, WindowId, text::quote_start};

/// The form that `see --format json` prints.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    #[serde(default)]
    pub app: AppName,
    /// The application, with its windows as children; or the element that was asked for.
    pub root: Node,
    #[serde(default)]
    pub omitted: Vec<Omission>,
    /// What happened since the reader's last call, such as a toast that came and went.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct AppName {
    pub name: String,
    #[serde(default)]
    pub pid: u32,
    /// The bundle id or desktop id.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub id: String,
}

/// Why a tree is partial.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "reason", rename_all = "snake_case")]
pub enum Omission {
    MaxDepth {
        limit: usize,
    },
    MaxElements {
        limit: usize,
    },
    Timeout,
    /// The app failed to answer for some elements.
    Unreadable {
        count: usize,
    },
    /// Text that can be read only once its window is raised, such as text in pixels.
    Covered {
        pid: u32,
        title: String,
        /// Set where the title does not name the window.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        id: Option<WindowId>,
    },
    /// Items of a list that get elements only once they are scrolled to.
    VirtualList {
        list: Ref,
        /// How many, if the app tells.
        count: Option<u64>,
        /// Some are further down. Otherwise all are further up.
        below: bool,
    },
    /// Items that a list draws, and has no elements for.
    Drawn {
        list: Ref,
    },
    /// Rows of a table that is too large to read in one go.
    Rows {
        table: Ref,
    },
    /// Columns of a table beyond the first `limit`.
    Columns {
        limit: u32,
    },
    /// Parts of a document that have elements only while they show.
    OutOfView {
        document: Ref,
    },
    /// Another window of the app.
    Window {
        title: String,
        /// Set where the title does not name the window.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        id: Option<WindowId>,
        /// Set where the app is not in front, so that another's window could have the title.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pid: Option<u32>,
    },
    /// Some of the text has no tree, and was read from pixels.
    Pixels {
        /// Why the app has no tree and how it gets one, if it has none at all.
        #[serde(default, skip_serializing_if = "String::is_empty")]
        cause: String,
    },
}

impl Omission {
    pub fn covered(app: &App, window: &Window) -> Self {
        Self::Covered {
            pid: app.pid,
            title: window.title.clone(),
            id: app.needs_id(window).then_some(window.id),
        }
    }

    pub fn other_window(app: &App, window: &Window) -> Self {
        Self::Window {
            title: window.title.clone(),
            id: app.needs_id(window).then_some(window.id),
            pid: (!app.frontmost).then_some(app.pid),
        }
    }

    /// Marks an element whose text is wholly or partly from pixels.
    pub fn pixels_in(node: &Node) -> Option<Self> {
        let cause = String::new();
        (node.walk().any(|part| part.is(States::OCR))).then_some(Self::Pixels { cause })
    }

    /// Whether part of a window that was read is missing.
    pub fn is_cut(&self) -> bool {
        !matches!(self, Self::Window { .. } | Self::Pixels { .. })
    }
}

impl fmt::Display for Omission {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::MaxDepth { limit } => {
                write!(
                    f,
                    "partial: cut at depth {limit}; raise --max-depth or see --under a ref"
                )
            }
            Self::MaxElements { limit } => write!(
                f,
                "partial: cut at {limit} elements; raise --max-elements or see --under a ref"
            ),
            Self::Timeout => {
                f.write_str("partial: time ran out; raise --timeout or see --under a ref")
            }
            Self::Unreadable { count } => {
                write!(
                    f,
                    "partial: the app did not answer for {count} elements; see again"
                )
            }
            Self::Covered { pid, title, id } => write!(
                f,
                "partial: its text cannot be read while it is covered or minimised. \
                 A look raises no window; to raise it: window focus --app {pid} --window {}",
                id.map_or_else(|| quote_start(title, 100), |id| id.to_string())
            ),
            Self::VirtualList { list, count, below } => write!(
                f,
                "partial: {list} has {}more items, which it builds only as they are scrolled to. \
                 Look for one with scroll --to, or look again after scroll {} --target {list}",
                count.map(|count| format!("{count} ")).unwrap_or_default(),
                if *below { "down" } else { "up" }
            ),
            Self::Drawn { list } => write!(
                f,
                "partial: the app does not report the items of {list}; use screenshot --ocr"
            ),
            Self::Rows { table } => write!(
                f,
                "partial: {table} is too large to go through in time; raise --timeout, or for its rows in pages: read {table}"
            ),
            Self::Columns { limit } => write!(
                f,
                "partial: cut at {limit} columns; read a cell beyond them by its address"
            ),
            Self::OutOfView { document } => write!(
                f,
                "any other sheets or slides of {document}, and headers or notes out of view, were not read"
            ),
            Self::Window { title, id, pid } => {
                let title = quote_start(title, 100);
                match (id, pid) {
                    (Some(id), _) => write!(f, "another window {title}: see --window {id}"),
                    (_, Some(pid)) => write!(f, "another window: see --window {title} --app {pid}"),
                    _ => write!(f, "another window: see --window {title}"),
                }
            }
            Self::Pixels { .. } => {
                f.write_str("this text was read from pixels, and may have errors")
            }
        }
    }
}
