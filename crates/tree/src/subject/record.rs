//! Picks the texts that say which record a row, a card or a page shows.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{
    extent::{Extent, is_heading},
    page::{Page, Source},
    text::{Kind, Text, is_command},
    words::SETTINGS,
};
use crate::{Role, States, text::normalize};

/// How many names, and how many codes, identify a record.
const MAX_KEYS: usize = 3;
const MAX_TEXTS: usize = 16;
/// How far a page is searched for the record that it shows.
const MAX_PAGE_PIECES: usize = 200;

/// The texts of a row, a card or a section.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Record {
    /// Those that identify it, in reading order.
    pub key: Vec<Text>,
    /// The others, such as its state and its price.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rest: Vec<Text>,
}

impl Record {
    pub fn texts(&self) -> impl Iterator<Item = &Text> + Clone {
        self.key.iter().chain(&self.rest)
    }

    pub(super) fn has(&self, text: &Text) -> bool {
        self.texts().any(|own| own.form == text.form)
    }

    /// Adds a text to its key that none of the `others` has, if one of them has all of its key.
    pub(super) fn tell_from(&mut self, others: impl Iterator<Item = Vec<Text>>) {
        let has = |other: &[Text], text: &Text| other.iter().any(|it| it.form == text.form);
        let mut rivals =
            Vec::from_iter(others.filter(|other| self.key.iter().all(|it| has(other, it))));
        // A state is the likeliest to change, so it is the last resort.
        self.rest.sort_by_key(|text| text.kind == Kind::Passing);
        while let Some(at) =
            (self.rest.iter()).position(|it| rivals.iter().any(|rival| !has(rival, it)))
        {
            let text = self.rest.remove(at);
            rivals.retain(|rival| has(rival, &text));
            self.key.push(text);
        }
    }
}

impl Page<'_> {
    /// Whether a piece is text about a record, and not a command or the label of a field.
    pub fn says(&self, index: usize) -> bool {
        let piece = &self.pieces[index];
        let labels = |other: usize| {
            let field = self.pieces.get(other).map(|it| self.entries[it.at].node);
            field.is_some_and(|it| {
                it.role.is_control()
                    && !it.role.is_item()
                    && normalize(&it.name) == normalize(&piece.raw)
            })
        };
        match piece.source {
            Source::Heading => true,
            Source::Plain => !labels(index + 1) && !labels(index.wrapping_sub(1)),
            Source::Link => !piece.raw.is_empty() && !is_command(&piece.raw),
            Source::Field => self.is_labelled_name(index),
            Source::Control | Source::Image => false,
        }
    }

    /// Whether a piece's label says that it names a record. So does that of any line of text in a
    /// form, unless the form holds settings.
    pub fn is_labelled_name(&self, index: usize) -> bool {
        let (text, node) = (self.text(index), self.entries[self.pieces[index].at].node);
        let is_line = node.role == Role::TextBox && !node.is(States::MULTILINE);
        let is_of_form = is_line && !text.label.is_empty() && !SETTINGS.is_in(&text.label);
        text.is_labelled_name() || is_of_form && text.is_name() && !self.is_settings()
    }

    /// Lists the pieces that speak of a record, apart from those of the control at `own`. A record
    /// without any is known by its fields, its pictures or its other controls.
    pub fn telling(&self, extent: Extent, own: &Range<usize>) -> Vec<usize> {
        let others =
            extent.filter(|index| !own.contains(index) && !self.pieces[*index].raw.is_empty());
        let others = others.filter(|&index| self.text(index).kind != Kind::Private);
        let (said, unsaid): (Vec<_>, Vec<_>) = others
            .take(4 * MAX_TEXTS)
            .partition(|&index| self.says(index));
        let mut all = said;
        if !all
            .iter()
            .any(|&index| self.text(index).is_name() || self.text(index).kind == Kind::Sentence)
        {
            let is_name = |&index: &usize| {
                let piece = &self.pieces[index];
                piece.source != Source::Plain && !is_command(&piece.raw)
            };
            all.extend(unsaid.into_iter().filter(is_name));
            all.sort_unstable();
        }
        all.truncate(MAX_TEXTS);
        all
    }

    /// Returns the record of a row or a card. `is_common` tells the texts that all its look-alikes have.
    pub fn item(
        &self,
        extent: Extent,
        own: &Range<usize>,
        is_common: impl Fn(usize) -> bool,
    ) -> Record {
        // An amount beside a field may be worked out from it.
        let has_field = extent
            .clone()
            .any(|index| self.pieces[index].source == Source::Field);
        let mut pieces = self.telling(extent, own);
        pieces.retain(|&index| {
            !is_common(index)
                || matches!(self.pieces[index].source, Source::Plain | Source::Heading)
        });
        let of_kind = |kind| {
            pieces
                .iter()
                .copied()
                .filter(move |&index| self.text(index).kind == kind)
        };
        let heading = pieces
            .iter()
            .copied()
            .find(|&index| is_heading(self, index));
        let mut key = Vec::from_iter(of_kind(Kind::Code).take(MAX_KEYS));
        // A time or a long number in the first column is the record's. A short one may be a count.
        let first = pieces
            .iter()
            .find(|&&it| self.text(it).kind != Kind::Passing);
        key.extend(first.filter(|&&index| {
            let text = &self.text(index);
            text.kind == Kind::Time
                || text.kind == Kind::Figure && text.form.len() > 2 && self.is_count(index)
        }));
        let is_certain = heading.is_some() || !key.is_empty();
        let mut wanted = if key.is_empty() { MAX_KEYS } else { 1 };
        for &index in &pieces {
            let kind = self.text(index).kind;
            if wanted > 0 && (kind == Kind::Name || kind == Kind::Sentence && !is_certain) {
                key.push(index);
                wanted -= usize::from(!is_common(index));
            }
        }
        key.extend(heading);
        if !is_certain && !has_field {
            key.extend(
                of_kind(Kind::Figure)
                    .filter(|&index| !self.is_count(index))
                    .take(2),
            );
        }
        if key.is_empty() {
            key.extend(pieces.first());
        }
        let (key, rest): (Vec<_>, Vec<_>) = pieces.iter().partition(|index| key.contains(index));
        let texts =
            |pieces: Vec<usize>| Vec::from_iter(pieces.into_iter().map(|it| self.text(it).clone()));
        Record {
            key: texts(key),
            rest: texts(rest),
        }
    }

    pub fn is_count(&self, index: usize) -> bool {
        self.text(index).form.chars().all(|c| c.is_ascii_digit())
    }

    /// Lists the names and codes among these pieces, also those within a sentence.
    pub fn names_in(&self, pieces: impl Iterator<Item = usize>) -> Vec<Text> {
        let mut names: Vec<Text> = Vec::new();
        for index in pieces.filter(|&index| self.says(index) && !self.pieces[index].is_aside) {
            let text = self.text(index);
            if text.is_message() && text.label.is_empty() && !is_heading(self, index) {
                continue;
            }
            let is_link = self.pieces[index].source == Source::Link;
            if is_heading(self, index) && text.kind != Kind::Passing
                || text.is_name() && (!is_link || text.is_labelled_name())
            {
                names.push(text.clone());
            } else if text.kind == Kind::Sentence {
                names.extend(text.names_within());
            }
            if names.len() > MAX_KEYS {
                break;
            }
        }
        names
    }

    /// The page's first heading, which is its title.
    pub fn title(&self) -> Option<usize> {
        (0..self.pieces.len())
            .find(|&index| is_heading(self, index) && !self.pieces[index].is_aside)
    }

    /// Lists what names the record of the whole page, going by its pieces before `end`: the first
    /// headings, the text below the title, and the values whose labels say so.
    pub fn around(&self, end: usize, is_peer: impl Fn(usize) -> bool) -> Vec<Text> {
        let start = self.title().filter(|&title| title < end).unwrap_or(0);
        let pieces =
            (start..end.min(start + MAX_PAGE_PIECES)).filter(|&index| !self.pieces[index].is_aside);
        let (mut headings, mut is_skipped) = (0, false);
        let (mut top, mut labelled) = (Vec::new(), Vec::new());
        for index in pieces {
            if is_heading(self, index) {
                is_skipped = index != start && is_peer(index);
                headings += usize::from(!is_skipped);
            }
            if is_skipped {
            } else if self.says(index) && self.is_labelled_name(index) {
                labelled.push(self.text(index).clone());
            } else if headings <= 1 || headings == 2 && is_heading(self, index) {
                top.push(index);
            }
        }
        let mut names = self.names_in(top.into_iter());
        names.extend(labelled.into_iter().take(MAX_KEYS));
        names
    }

    /// The sources of the pieces from a heading to the next, which are alike for cards of one kind.
    pub fn shape(&self, heading: usize) -> Vec<Source> {
        let body = (heading + 1..self.pieces.len()).take_while(|&index| !is_heading(self, index));
        body.take(2)
            .map(|index| self.pieces[index].source)
            .collect()
    }
}
