//! What a backend tells of a text's selection and formatting.

use std::ops::Range;

use deskhand_tree::format::Format;

/// Characters that are formatted alike.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Run {
    pub range: Range<usize>,
    pub format: Format,
}

impl Run {
    /// The most that are read of one element at a time.
    pub const LIMIT: usize = 2000;
}

/// Something in a text that is more than its characters, and would be deleted with them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Insert {
    /// The characters that it goes with. Empty if it stands between two.
    pub range: Range<usize>,
    pub kind: InsertKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InsertKind {
    /// A picture, a comment's anchor or a control.
    Object,
    /// Text that the app fills in, such as a date.
    Field,
    /// A number that stands apart, as the mark of a footnote and a page number do.
    Number,
    /// Text that does not show.
    Hidden,
}

/// A field's selected text, or its caret if `text` is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TextSelection {
    pub before: String,
    pub text: String,
    pub after: String,
    /// More is selected than `text` holds.
    pub is_longer: bool,
    /// The formats of its first runs, or the one at the caret. None for a field of plain text.
    pub formats: Vec<Format>,
}

impl TextSelection {
    /// How much is given on each side, so that a password across an edge can still be found.
    pub const MARGIN_CHARS: usize = 256;
    /// How much of one element's selected text is given.
    pub const MAX_CHARS: usize = 2000;

    /// Cuts a range of characters and its margins out of a whole text.
    pub fn within(whole: &str, range: &Range<usize>) -> Self {
        let first = range.start.saturating_sub(Self::MARGIN_CHARS);
        let mut rest = whole.chars().skip(first);
        Self {
            before: rest.by_ref().take(range.start - first).collect(),
            text: (rest.by_ref().take(range.len().min(Self::MAX_CHARS))).collect(),
            after: rest.take(Self::MARGIN_CHARS).collect(),
            is_longer: range.len() > Self::MAX_CHARS,
            formats: Vec::new(),
        }
    }
}
