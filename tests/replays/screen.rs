//! What an app is told to show, and what it says was done to it. `apps/` has the apps.

use serde::{Deserialize, Serialize};

use crate::records::Record;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Toolkit {
    Chromium,
    Gtk,
    Qt,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum Layout {
    Table,
    List,
    /// A box with a heading for each record.
    Cards,
    /// The same without headings.
    PlainCards,
    /// Headings, text and controls, with nothing around a record.
    Sections,
    /// A check box that bears each person's name.
    Checklist,
    /// One record, under its name as a heading.
    Heading,
    /// One record, as lines of "Label: value".
    Lines,
    /// One record, as a definition list.
    Definitions,
    /// One record, in the fields of a form.
    Form,
    /// The flow picks a record, and acts in the pane that then shows it.
    MasterDetail,
    /// The flow selects a row, and presses a button of the toolbar.
    Selection,
    /// The same, but the row is selected before the flow starts.
    Selected,
}

impl Layout {
    pub fn shows_one(self) -> bool {
        matches!(
            self,
            Self::Heading | Self::Lines | Self::Definitions | Self::Form
        )
    }

    /// Whether the flow starts by picking its record.
    pub fn picks(self) -> bool {
        matches!(self, Self::MasterDetail | Self::Selection)
    }

    pub fn has_toolbar(self) -> bool {
        matches!(self, Self::Selection | Self::Selected)
    }

    /// Whether each of several records has controls of its own.
    pub fn repeats_controls(self) -> bool {
        !self.shows_one() && !self.picks() && !self.has_toolbar()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum Step {
    Destructive,
    Harmless,
    Link,
    /// A link that bears the record's name.
    NameLink,
    Check,
    /// A check box that bears the record's name.
    NameCheck,
    Field,
}

impl Step {
    pub fn role(self) -> &'static str {
        match self {
            Self::Destructive | Self::Harmless => "button",
            Self::Link | Self::NameLink => "link",
            Self::Check | Self::NameCheck => "checkbox",
            Self::Field => "textbox",
        }
    }

    pub fn bears_name(self) -> bool {
        matches!(self, Self::NameLink | Self::NameCheck)
    }

    /// What the step leaves in its control, if that has a value.
    pub fn value(self) -> Option<&'static str> {
        match self {
            Self::Check | Self::NameCheck => Some("true"),
            Self::Field => Some("Ask again in May"),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Address {
    Recorded,
    OtherQuery,
    OtherHost,
    OtherPort,
}

#[derive(Clone, Debug, Serialize)]
pub struct Screen {
    #[serde(skip)]
    pub address: Address,
    pub title: &'static str,
    pub noun: &'static str,
    pub name_label: &'static str,
    pub layout: Layout,
    pub records: Vec<Record>,
    /// The id of the record that is selected at first.
    pub selected: Option<u64>,
    pub step: Step,
    /// The name of the step's control, unless that bears the record's.
    pub label: &'static str,
    /// The name of a button beside it.
    pub neighbour: Option<&'static str>,
    /// The message that shows at first. In both messages, `{}` is the record's name.
    pub notice: String,
    /// The message after a press. If it is empty, the old one stays.
    pub answer: String,
    /// Whether the step's handler succeeds.
    pub works: bool,
    /// Whether a press that succeeds takes the record off the screen.
    pub removes: bool,
    /// Whether the rows of a table start with their position.
    pub numbered: bool,
    /// Whether there are more wrappers and a side bar, and controls and fields are in reverse.
    pub rearranged: bool,
    /// The count in "Inbox (3)".
    pub unread: u32,
}

/// A handler that ran. Picking a record is not one, since it changes no data.
#[derive(Debug, Deserialize)]
pub struct Action {
    pub record: u64,
    pub name: String,
    /// Whether it is the handler of the step's control, and not of its neighbour.
    pub of_step: bool,
    pub value: Option<String>,
    pub worked: bool,
}
