//! The formatting of text, and the words for it.

use std::{collections::BTreeSet, fmt, mem::discriminant};

use serde::{Deserialize, Serialize};

use crate::text::quote_start;

/// One property of a text's formatting. Marks are written in this order.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mark {
    Bold,
    Italic,
    Underline,
    Strike,
    Superscript,
    Subscript,
    /// A tracked change has added it.
    Inserted,
    /// A tracked change has removed it, and it shows until that is accepted.
    Deleted,
    /// A heading of this level.
    Heading(u8),
    ListItem,
    Align(Alignment),
    /// In tenths of a point.
    Size(u32),
    Font(String),
    Color([u8; 3]),
    Highlight([u8; 3]),
    /// The line spacing as the app gives it, such as `150%`.
    Spacing(String),
    /// The name of the paragraph's style.
    Style(String),
    /// A link to this address.
    Link(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Alignment {
    Left,
    Center,
    Right,
    Justified,
}

impl Mark {
    /// Whether it belongs to a whole paragraph.
    pub fn is_of_paragraph(&self) -> bool {
        use Mark::*;
        matches!(
            self,
            Heading(_) | ListItem | Align(_) | Spacing(_) | Style(_)
        )
    }

    /// Whether every text has a mark of this kind, as it has a size, and only the values differ.
    pub fn is_setting(&self) -> bool {
        use Mark::*;
        matches!(
            self,
            Align(_) | Size(_) | Font(_) | Color(_) | Highlight(_) | Spacing(_) | Style(_)
        )
    }

    /// Whether it goes without saying: black on white, flush left and single-spaced.
    pub fn is_ordinary(&self) -> bool {
        match self {
            Self::Spacing(spacing) => spacing == "100%",
            Self::Align(Alignment::Left)
            | Self::Color([0, 0, 0])
            | Self::Highlight([255, 255, 255]) => true,
            _ => false,
        }
    }

    pub fn is_same_kind(&self, other: &Self) -> bool {
        discriminant(self) == discriminant(other)
    }
}

impl fmt::Display for Mark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bold => f.write_str("bold"),
            Self::Italic => f.write_str("italic"),
            Self::Underline => f.write_str("underline"),
            Self::Strike => f.write_str("strike"),
            Self::Superscript => f.write_str("superscript"),
            Self::Subscript => f.write_str("subscript"),
            Self::Inserted => f.write_str("inserted"),
            Self::Deleted => f.write_str("deleted"),
            Self::Heading(level) => write!(f, "heading {level}"),
            Self::ListItem => f.write_str("list item"),
            Self::Align(Alignment::Left) => f.write_str("left-aligned"),
            Self::Align(Alignment::Center) => f.write_str("centered"),
            Self::Align(Alignment::Right) => f.write_str("right-aligned"),
            Self::Align(Alignment::Justified) => f.write_str("justified"),
            Self::Size(tenths) => write!(f, "{}pt", f64::from(*tenths) / 10.0),
            Self::Font(name) => write!(f, "font {}", quote_start(name, 40)),
            Self::Color([r, g, b]) => write!(f, "color #{r:02x}{g:02x}{b:02x}"),
            Self::Highlight([r, g, b]) => write!(f, "highlight #{r:02x}{g:02x}{b:02x}"),
            Self::Spacing(spacing) => write!(f, "spacing {}", quote_start(spacing, 12)),
            Self::Style(name) => write!(f, "style {}", quote_start(name, 40)),
            Self::Link(address) if address.is_empty() => f.write_str("link"),
            Self::Link(address) => write!(f, "link {}", quote_start(address, 200)),
        }
    }
}

/// All that an app tells of a text's formatting: at most one mark of each kind.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Format(BTreeSet<Mark>);

impl Format {
    /// Adds a mark, in place of any other of its kind.
    pub fn set(&mut self, mark: Mark) {
        self.0.retain(|own| !own.is_same_kind(&mark));
        self.0.insert(mark);
    }

    pub fn has(&self, mark: &Mark) -> bool {
        self.0.contains(mark)
    }

    pub fn marks(&self) -> impl Iterator<Item = &Mark> {
        self.0.iter()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The marks that are `wanted`.
    #[must_use]
    pub fn only(&self, wanted: impl Fn(&Mark) -> bool) -> Self {
        self.marks().filter(|mark| wanted(mark)).cloned().collect()
    }
}

impl Extend<Mark> for Format {
    fn extend<I: IntoIterator<Item = Mark>>(&mut self, marks: I) {
        marks.into_iter().for_each(|mark| self.set(mark));
    }
}

impl FromIterator<Mark> for Format {
    fn from_iter<I: IntoIterator<Item = Mark>>(marks: I) -> Self {
        let mut format = Self::default();
        format.extend(marks);
        format
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&Vec::from_iter(self.marks().map(Mark::to_string)).join(" "))
    }
}
