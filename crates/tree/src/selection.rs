//! The selected text or the caret of the focused field, and the words for it.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{
    Node,
    format::Format,
    text::{quote, quote_start},
};

/// How much of a selection is kept.
const TEXT_CHARS: usize = 60;
/// How much of the text before it is kept.
const BEFORE_CHARS: usize = 20;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Selection {
    /// The start of the selected text. Empty for a caret.
    pub text: String,
    /// The characters that are selected.
    pub length: usize,
    /// More is selected than was counted.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_longer: bool,
    /// The end of the text before it.
    pub before: String,
    /// No text follows it.
    pub is_at_end: bool,
    /// What all of the selected text has, or the text at the caret.
    #[serde(default, skip_serializing_if = "Format::is_empty")]
    pub format: Format,
    /// What only a part of it has.
    #[serde(default, skip_serializing_if = "Format::is_empty")]
    pub partly: Format,
}

impl Selection {
    /// Takes the texts before, in and after a selection, and the formats of its runs.
    pub fn new([before, text, after]: [&str; 3], formats: &[Format]) -> Self {
        let all = Format::from_iter(formats.iter().flat_map(Format::marks).cloned());
        let format = all.only(|mark| formats.iter().all(|it| it.has(mark)));
        let skipped = before.chars().count().saturating_sub(BEFORE_CHARS);
        Self {
            text: text.chars().take(TEXT_CHARS).collect(),
            length: text.chars().count(),
            is_longer: false,
            before: before.chars().skip(skipped).collect(),
            is_at_end: after.is_empty(),
            partly: all.only(|mark| !mark.is_setting() && !format.has(mark)),
            format,
        }
    }

    pub fn is_caret(&self) -> bool {
        self.length == 0
    }

    /// Where it is, without its formatting.
    fn place(&self) -> String {
        let more = if self.is_longer { "over " } else { "" };
        match self.length {
            0 if self.is_at_end => "caret at end".into(),
            0 if self.before.is_empty() => "caret at start".into(),
            0 => format!("caret after {}", quote(&self.before)),
            1..=TEXT_CHARS if !self.is_longer => {
                format!("selection {}", quote_start(&self.text, TEXT_CHARS))
            }
            length => format!(
                "selection {}… ({more}{length} characters)",
                quote_start(&self.text, TEXT_CHARS)
            ),
        }
    }

    fn formatting(&self) -> String {
        let whole = self.format.marks().filter(|mark| !mark.is_ordinary());
        let partly = self.partly.marks().map(|mark| format!(" partly {mark}"));
        whole.map(|mark| format!(" {mark}")).chain(partly).collect()
    }

    /// Whether the same text is selected.
    fn is_in_place_of(&self, old: &Self) -> bool {
        (&self.text, self.length, self.is_at_end) == (&old.text, old.length, old.is_at_end)
            && self.before == old.before
    }
}

/// A caret's formatting is left out, since few steps depend on it.
impl fmt::Display for Selection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.place())?;
        match self.is_caret() {
            true => Ok(()),
            false => f.write_str(&self.formatting()),
        }
    }
}

/// Tells the formatting of an element's selection, if that has changed while the selection stayed.
pub(crate) fn reformatted(old: &Node, new: &Node) -> Option<String> {
    let (was, is) = (old.selection.as_ref()?, new.selection.as_ref()?);
    let is_alike = (&was.format, &was.partly) == (&is.format, &is.partly);
    if is_alike || !is.is_in_place_of(was) {
        return None;
    }
    let lost = (was.format).only(|mark| !is.format.has(mark) && !mark.is_ordinary());
    Some(match lost.is_empty() {
        true => is.place() + &is.formatting(),
        false => format!("{}{} (was {lost})", is.place(), is.formatting()),
    })
}

/// An element's selection, if it is somewhere else than it was. A caret that has moved along with an
/// edit is no news.
pub(crate) fn moved<'a>(old: &Node, new: &'a Node) -> Option<&'a Selection> {
    let (was, is) = (old.selection.as_deref(), new.selection.as_deref()?);
    let is_edited = (&old.value, old.length) != (&new.value, new.length);
    let is_news = was.map_or(!is.is_caret(), |was| !is.is_in_place_of(was));
    (is_news && !(is_edited && is.is_caret())).then_some(is)
}
