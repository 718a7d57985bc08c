//! What operations answer. `Display` gives the text form and [`Reply::to_json`] the JSON form.
//! `{:#}` gives a long list of menus briefly, as a model gets it.

use std::path::PathBuf;

use deskhand_tree::{App, AppName, Node, Omission, Rect, Ref, Snapshot, diff::Change};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::Error;

mod batch;
mod text;

/// No text reply is longer than this, except a whole tree asked for as JSON.
pub const MAX_REPLY_BYTES: usize = 15_000;

/// The room that a reply leaves for notes on what happened between calls.
pub const NEWS_BYTES: usize = 600;

/// The note on text that went into a password field. The agent layer erases that text from the
/// conversation.
pub const PASSWORD_NOTE: &str = "a password field's contents cannot be seen";

/// The note on a target that holds another value than was asked for.
pub const INEXACT_NOTE: &str = "it does not hold exactly what was asked for";

/// What an operation answers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reply {
    Apps(Vec<App>),
    /// From `see` and `open`.
    Outline(Outline),
    /// From `see` with the format `json`.
    Tree(Box<Snapshot>),
    /// From `see` with the format `uitree`.
    UiTree(Box<Snapshot>),
    /// From `find` and `wait`.
    Matches(Matches),
    /// From `read`.
    Page(Page),
    /// From `menu` without an item.
    Menu(Vec<MenuEntry>),
    /// From every action.
    Acted(Box<Acted>),
    Screenshot(Picture),
    Batch(Steps),
    /// From an optional step of a batch, whose target was absent.
    Skipped(Error),
}

/// An app as text, one element a line.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outline {
    pub app: AppName,
    pub outline: String,
    /// The picture that the outline was read from, for an app with no tree.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub screenshot: Option<PathBuf>,
}

/// A page of the elements that a selector matches.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Matches {
    pub app: AppName,
    /// Without their children.
    pub matches: Vec<Node>,
    pub total: usize,
    /// The `offset` that gives the rest.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub next: Option<usize>,
    pub omitted: Vec<Omission>,
    /// What happened since this client's last call, such as a toast that came and went.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

/// A page of an element's text, or of a table's rows.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Page {
    #[serde(rename = "ref")]
    pub reference: Option<Ref>,
    /// For a table, its rows as tab-separated lines.
    pub text: String,
    /// A table's cells.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rows: Option<Vec<Vec<String>>>,
    /// The same text with its formatting, a line for each paragraph. The app's text is quoted in it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub styled: Option<String>,
    /// The text was asked for without quotes.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub raw: bool,
    /// The [`lines`](Self::lines) that this client has read before, which the text form leaves out.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub known: Vec<usize>,
    pub offset: usize,
    /// Characters, or rows, in all.
    pub total: usize,
    /// The `offset` that gives the rest.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub next: Option<usize>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub omitted: Vec<Omission>,
    /// What happened since this client's last call, such as a toast that came and went.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

/// An item of the menu bar.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MenuEntry {
    /// The titles, from the menu bar's down to the item's.
    pub path: Vec<String>,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub shortcut: String,
    pub enabled: bool,
    pub checked: bool,
}

impl MenuEntry {
    /// The path as `menu` takes it.
    pub fn argument(&self) -> String {
        self.path.join(" > ")
    }
}

/// Whether an action was sent, and whether anything came of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// The step changed something.
    Changed,
    /// It was sent, or was already so, and nothing was seen to change.
    NoChange,
    /// It may have been sent. Nothing is retried.
    Unknown,
    NotSent,
}

/// What an action did.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Acted {
    pub outcome: Outcome,
    /// Such as `Clicked button "Save"`. It never holds text that was typed.
    pub summary: String,
    pub app: AppName,
    /// The element that was acted on, as it was, without its children.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target: Option<Node>,
    /// What the step changed, and where the focus went.
    pub changes: Vec<Change>,
    /// What changed for another reason, such as a clock or a tool tip. It has no part in `outcome`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub meanwhile: Vec<Change>,
    /// What had changed by itself since this client last looked at the app.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub earlier: Vec<Change>,
    /// What else the caller should know: the app has quit, another is in front.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// The app has written its document's file, which may change nothing that it shows.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub wrote_file: bool,
    /// The step's text, or a part of it, went into a password field.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub secret: bool,
    /// If tabs or line breaks in that text moved on to other fields: the parts between them that
    /// are secret, counted from 0.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub secret_parts: Vec<usize>,
}

/// A screenshot of one window.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Picture {
    pub app: AppName,
    /// A PNG file. Unless `out` named it, it is private to the user and is removed later.
    pub path: PathBuf,
    pub width: u32,
    pub height: u32,
    /// The part of the screen that it shows.
    pub bounds: Rect,
    /// Screen points for each of its pixels.
    pub scale: f64,
    /// The text in it, with refs, if `ocr` asked for that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub outline: Option<String>,
    /// What happened since this client's last call, such as a toast that came and went.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

/// How far a batch got, and what it came to.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Steps {
    /// The replies of the steps that worked or were skipped.
    pub steps: Vec<Reply>,
    /// Why the next one did not.
    pub error: Option<Error>,
    /// How many steps the batch had.
    pub total: usize,
    /// What differs at its end, in each app that it has changed.
    pub net: Vec<NetChanges>,
    /// After a failure, the outline of the window or dialog where it stopped.
    pub place: Option<String>,
}

/// What a batch has changed in one app, all told.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NetChanges {
    pub app: AppName,
    pub changes: Vec<Change>,
    /// What changed for another reason, such as a clock.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub meanwhile: Vec<Change>,
    /// What had changed by itself before the first step.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub earlier: Vec<Change>,
}

impl Reply {
    /// The failure that ended a batch.
    pub fn error(&self) -> Option<&Error> {
        match self {
            Self::Batch(batch) => batch.error.as_ref(),
            _ => None,
        }
    }

    /// Whether [`add_notes`](Self::add_notes) can add to it.
    pub fn takes_notes(&self) -> bool {
        use Reply::*;
        matches!(
            self,
            Outline(_) | Tree(_) | Matches(_) | Page(_) | Acted(_) | Screenshot(_)
        )
    }

    /// Adds remarks, which the text form shows in parentheses.
    pub fn add_notes(&mut self, notes: Vec<String>) {
        match self {
            Self::Outline(outline) => outline.outline += &text::notes(&notes),
            Self::Tree(snapshot) => snapshot.notes.extend(notes),
            Self::Matches(found) => found.notes.extend(notes),
            Self::Page(page) => page.notes.extend(notes),
            Self::Acted(acted) => acted.notes.extend(notes),
            Self::Screenshot(picture) => picture.notes.extend(notes),
            Self::Apps(_) | Self::UiTree(_) | Self::Menu(_) | Self::Batch(_) | Self::Skipped(_) => {
            }
        }
    }

    /// The pictures that it holds.
    pub fn pictures(&self) -> Vec<&Picture> {
        match self {
            Self::Screenshot(picture) => vec![picture],
            Self::Batch(batch) => batch.steps.iter().flat_map(Self::pictures).collect(),
            _ => Vec::new(),
        }
    }

    /// What `--json` prints.
    pub fn to_json(&self) -> Value {
        match self {
            Self::Apps(apps) => json!({ "apps": apps }),
            Self::Outline(outline) => json!(outline),
            Self::Tree(snapshot) => json!(snapshot),
            Self::UiTree(snapshot) => deskhand_tree::uitree::to_uitree(snapshot),
            Self::Matches(matches) => json!(matches),
            Self::Page(page) => json!(page),
            Self::Menu(items) => json!({ "items": items }),
            Self::Acted(acted) => json!(acted),
            Self::Screenshot(picture) => json!(picture),
            Self::Batch(batch) => {
                let steps: Vec<Value> = batch.steps.iter().map(Self::to_json).collect();
                let mut all = json!({ "steps": steps, "net": batch.net });
                if let Some(error) = &batch.error {
                    (all["error"], all["place"]) = (json!(error), json!(batch.place));
                }
                all
            }
            Self::Skipped(cause) => json!({ "skipped": cause }),
        }
    }
}
