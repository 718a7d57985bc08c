//! An app's tree as it was read at one moment, with what was left out.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Node, text::quote_start};

/// The form that `see --format json` prints.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    #[serde(default)]
    pub app: AppName,
    /// The application, with its windows as children; or the element that was asked for.
    pub root: Node,
    #[serde(default)]
    pub omitted: Vec<Omission>,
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
    },
    /// Another window of the app.
    Window {
        title: String,
    },
}

impl Omission {
    /// Whether part of a window that was read is missing, as opposed to a whole other window.
    pub fn is_cut(&self) -> bool {
        !matches!(self, Self::Window { .. })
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
            Self::Covered { pid, title } => write!(
                f,
                "partial: its text cannot be read while it is covered or minimised. \
                 A look raises no window; to raise it: window focus --app {pid} --window {}",
                quote_start(title, 100)
            ),
            Self::Window { title } => {
                write!(
                    f,
                    "another window: see --window {}",
                    quote_start(title, 100)
                )
            }
        }
    }
}
