//! Says what kind of thing a text of a record is: a name, a code, an amount or a state.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::{
    lasting::{Token, lasting, tokens},
    words::{
        CHANGING, FILLERS, MAKING, MEASURES, MONTHS, NAMING, NUMBERING, PRIVATE, RESULTS, STATES,
        TIME_UNITS, VERBS, words_of,
    },
};
use crate::text::normalize;

/// A text with more words than this is a sentence and not a name.
const MAX_NAME_WORDS: usize = 6;
const MAX_LABEL_WORDS: usize = 3;
/// Only the start of a longer text is looked at.
const MAX_CHARS: usize = 300;
const SEPARATORS: [&str; 7] = [" · ", " • ", " | ", " — ", " – ", " - ", ", "];

/// What a text says about its record.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Name,
    /// An identifier, such as an invoice's number, a mail address or a file's name.
    Code,
    Sentence,
    /// An amount, a date or another number.
    Figure,
    /// A time of day such as 9:30. It names an appointment where it comes first, or has a label.
    Time,
    /// A state, a counter or a time, which can change while the record stays the same.
    Passing,
    /// What the text after it is, such as `Name:`.
    Label,
    /// A password, a key or the like. It is in no subject.
    Private,
}

/// One text of a subject.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Text {
    /// As the app shows it, without a label and without what changes by itself.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub shown: String,
    /// What is compared.
    pub form: String,
    pub kind: Kind,
    /// The label before it, or the name of its field or column.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub label: String,
}

impl Text {
    pub(super) fn new(text: &str, label: &str) -> Self {
        let text = String::from_iter(text.trim().chars().take(MAX_CHARS));
        let (label, value) = match text.split_once([':', '：']) {
            Some((own, value)) if is_label(own) && !value.trim().is_empty() => (own, value.trim()),
            _ => (label, text.as_str()),
        };
        let label = normalize(label);
        let shown = without_states(&lasting(value));
        let kind = if is_private(&text, &label) {
            Kind::Private
        } else if value.ends_with([':', '：']) && !is_prose(value)
            || label.is_empty() && is_bare_label(value)
        {
            Kind::Label
        } else if CHANGING.is_in(&label) && !names(&label) {
            Kind::Passing
        } else if is_appointed(value, &shown) {
            Kind::Time
        } else if !shown.contains(char::is_alphanumeric) {
            Kind::Passing
        } else {
            kind_of(&shown, &label)
        };
        let shown = match kind {
            Kind::Passing | Kind::Time => value.to_owned(),
            _ => shown,
        };
        Self {
            form: normalize(&shown),
            shown,
            kind,
            label,
        }
    }

    /// A text that is taken as it stands, with its counter.
    pub(super) fn passing(text: &str) -> Self {
        Self {
            shown: text.to_owned(),
            form: normalize(text),
            kind: Kind::Passing,
            label: String::new(),
        }
    }

    pub(super) fn is_name(&self) -> bool {
        matches!(self.kind, Kind::Name | Kind::Code)
            || self.kind == Kind::Time && !self.label.is_empty()
    }

    /// Whether its label says that it names a record.
    pub(super) fn is_labelled_name(&self) -> bool {
        self.is_name() && names(&self.label)
    }

    /// Whether it reads like a status line, such as `Contact saved` or `Loading…`.
    pub(super) fn is_message(&self) -> bool {
        let ends = [words_of(&self.form).next(), words_of(&self.form).last()];
        self.shown.ends_with('…')
            || self.shown.ends_with("...")
            || ends.into_iter().flatten().any(|it| RESULTS.has(it))
    }

    /// Returns the names and codes in a sentence as texts of their own.
    pub(super) fn names_within(&self) -> Vec<Self> {
        // A bare number is a code only where the sentence speaks of an order, a ticket or the like.
        let label =
            |part: &str| match part.starts_with(char::is_numeric) && NUMBERING.is_in(&self.form) {
                true => "no",
                false => "",
            };
        let parts = self
            .parts()
            .into_iter()
            .map(|part| Self::new(part, label(part)));
        parts.filter(Self::is_name).collect()
    }

    /// Lists the names and codes within it: `Alice` in `Request from Alice`.
    fn parts(&self) -> Vec<&str> {
        let text = self.shown.as_str();
        let mut parts = Vec::new();
        for (open, close) in [
            ('"', '"'),
            ('“', '”'),
            ('„', '“'),
            ('«', '»'),
            ('»', '«'),
            ('「', '」'),
        ] {
            let quoted = text.split_once(open).and_then(|it| it.1.split_once(close));
            parts.extend(quoted.map(|(inside, _)| inside.trim()));
        }
        let is_edge = |c: char| !c.is_alphanumeric();
        let words = Vec::from_iter(text.split_whitespace());
        let bare = words.iter().map(|word| word.trim_matches(is_edge));
        parts.extend(bare.filter(|word| is_code(word)));
        // A run of capitalised words is a name, unless it only starts a sentence.
        let is_capital = |word: &&str| word.starts_with(char::is_uppercase);
        let continues =
            |a: &&str, b: &&str| is_capital(a) && is_capital(b) && !a.ends_with(is_edge);
        let offset = |word: &str| word.as_ptr() as usize - text.as_ptr() as usize;
        for run in words.chunk_by(continues).filter(|run| is_capital(&run[0])) {
            let (start, last) = (offset(run[0]), run[run.len() - 1]);
            if start > 0 && !text[..start].trim_end().ends_with(['.', '!', '?']) {
                let name = text[start..offset(last) + last.len()].trim_matches(is_edge);
                parts.push(name.strip_suffix("'s").unwrap_or(name));
            }
        }
        let mut seen = HashSet::new();
        parts.retain(|part| part.chars().count() > 1 && seen.insert(*part));
        parts
    }

    /// Whether a selector's `for`, normalized, gives one of its parts.
    pub(super) fn has_part(&self, wanted: &str) -> bool {
        let unlabelled = self.shown.split_once(": ").map(|(_, value)| value);
        let mut parts = (self.parts().into_iter())
            .chain(segments(&self.shown))
            .chain(unlabelled);
        parts.any(|part| normalize(part) == wanted)
    }
}

/// Returns a normalized text without the words that a rewording may add or drop.
pub fn gist(form: &str) -> String {
    let words = Vec::from_iter(form.split(' '));
    let kept = words.iter().enumerate().filter_map(|(at, &word)| {
        let bare = word.trim_matches(|c: char| "()*.!?,".contains(c));
        // A last letter tells things apart, as in "Plan A".
        let is_letter = at + 1 == words.len() && bare.len() == 1;
        match MAKING.has(bare) && at == 0 {
            true => Some("new"),
            false => (!bare.is_empty() && (is_letter || !FILLERS.has(bare))).then_some(bare),
        }
    });
    match Vec::from_iter(kept).join(" ") {
        gist if gist.is_empty() => form.to_owned(),
        gist => gist,
    }
}

/// Returns a title's words, without counters and marks such as `*` and `[modified]`.
pub fn title_words(title: &str) -> String {
    let title = lasting(title).to_lowercase();
    let words = words_of(&title).filter(|word| !matches!(*word, "modified" | "edited" | "unsaved"));
    Vec::from_iter(words).join(" ")
}

/// Whether a control's name starts like a command, and so is no record's name.
pub fn is_command(name: &str) -> bool {
    words_of(&normalize(name))
        .next()
        .is_some_and(|it| VERBS.has(it))
}

/// Whether a label says that its value names a record.
pub(super) fn names(label: &str) -> bool {
    let last = words_of(label).last().unwrap_or("");
    NAMING.has(last) && (!CHANGING.is_in(label) || last == "name") || NUMBERING.has(last)
}

fn is_prose(text: &str) -> bool {
    text.split_whitespace().count() > MAX_NAME_WORDS || text.contains(['?', '？', '。'])
}

fn is_label(text: &str) -> bool {
    let text = normalize(text);
    words_of(&text).count() <= MAX_LABEL_WORDS
        && !text.contains(char::is_numeric)
        && (names(&text) || CHANGING.is_in(&text))
}

/// Whether a text is a round time of day, with at most a date. `rest` is the text without the time.
fn is_appointed(text: &str, rest: &str) -> bool {
    let is_date = |token: &Token| !token.is_word() || MONTHS.has(&token.text);
    tokens(text).iter().any(Token::is_round_time) && tokens(rest).iter().all(is_date)
}

fn is_bare_label(text: &str) -> bool {
    let text = gist(&normalize(text));
    let is_known = |word| {
        matches!(word, "amount" | "total")
            || NAMING.has(word)
            || NUMBERING.has(word)
            || CHANGING.has(word)
    };
    (1..=MAX_LABEL_WORDS).contains(&words_of(&text).count()) && words_of(&text).all(is_known)
}

fn is_private(text: &str, label: &str) -> bool {
    let has_value = text.contains(|c: char| c.is_numeric() || c == ':');
    text.contains('•') && text.matches('•').count() > 2
        || PRIVATE.is_in(label)
        || has_value && PRIVATE.is_in(&text.to_lowercase())
}

fn segments(text: &str) -> Vec<&str> {
    let split = |parts: Vec<_>, separator: &&str| {
        Vec::from_iter((parts.into_iter()).flat_map(|part: &str| part.split(*separator)))
    };
    SEPARATORS.iter().fold(vec![text], split)
}

/// Drops a state that is set off from the name before it: `Ada · Online`, `Ada (away)`.
fn without_states(text: &str) -> String {
    let is_state = |part: &str| STATES.has(normalize(part).trim_end_matches(['.', '!']));
    let bracketed = text.strip_suffix(')').and_then(|it| it.rsplit_once(" ("));
    let text = bracketed
        .filter(|it| is_state(it.1))
        .map_or(text, |it| it.0);
    let mut parts = segments(text);
    let count = parts.len();
    parts.retain(|part| !is_state(part));
    match parts.len() == count {
        true => text.to_owned(),
        false => parts.join(", "),
    }
}

fn kind_of(text: &str, label: &str) -> Kind {
    let tokens = tokens(text);
    let mut words = tokens.iter().filter(|token| token.is_word());
    let is_unit = |word: &Token| MEASURES.has(&word.text) || MONTHS.has(&word.text);
    let count = text.split_whitespace().count();
    if tokens.iter().any(Token::is_number) && words.all(is_unit) {
        let digits = text.trim_start_matches('#');
        let is_whole = digits.chars().all(|c| c.is_ascii_digit());
        let is_numbered = NUMBERING.is_in(label) || text.starts_with('#');
        let is_long = digits.len() >= 5 && label.is_empty();
        return match is_numbered || is_whole && is_long {
            true => Kind::Code,
            false => Kind::Figure,
        };
    }
    if let [number, thing] = &tokens[..]
        && number.is_number()
        && number.span.end < thing.span.start
        && text[thing.span.clone()].chars().all(char::is_lowercase)
    {
        // "3 months" may name a plan, while "3 orders" counts something.
        return match TIME_UNITS.has(&thing.text) {
            true => Kind::Figure,
            false => Kind::Passing,
        };
    }
    if count > MAX_NAME_WORDS
        || text.contains(['。', '？'])
        || count > 2 && text.ends_with(['.', '!', '?'])
    {
        Kind::Sentence
    } else if text.split_whitespace().any(is_code) {
        Kind::Code
    } else {
        Kind::Name
    }
}

fn is_code(word: &str) -> bool {
    let digits = word.chars().filter(char::is_ascii_digit).count();
    let is_file = word.rsplit_once('.').is_some_and(|(stem, ending)| {
        stem.len() > 1
            && (2..=4).contains(&ending.len())
            && ending.starts_with(|c: char| c.is_ascii_lowercase())
    });
    let is_amount = word.contains(['$', '€', '£', '¥', '%', ',', '.']);
    let is_numbered = word.starts_with('#') || word.starts_with(char::is_alphabetic);
    word.len() > 2 && word.contains('@')
        || is_file
        || !is_amount && (digits >= 4 || digits >= 1 && is_numbered && word.len() > 2)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_text_has_its_kind() {
        for (text, label, kind, form) in [
            ("Name: Maria Keller", "", Kind::Name, "maria keller"),
            ("Re: Lunch", "", Kind::Name, "re: lunch"),
            ("Ada · Online", "", Kind::Name, "ada"),
            ("INV-1002", "", Kind::Code, "inv-1002"),
            ("report.txt", "", Kind::Code, "report.txt"),
            ("7", "Order no", Kind::Code, "7"),
            ("7", "", Kind::Figure, "7"),
            ("$1,240.00", "", Kind::Figure, "$1,240.00"),
            ("3 crates", "", Kind::Passing, "3 crates"),
            ("10 Downing", "", Kind::Name, "10 downing"),
            ("3 May 2026", "", Kind::Figure, "3 may 2026"),
            ("Gold", "Status", Kind::Passing, "gold"),
            ("In stock", "", Kind::Passing, "in stock"),
            ("5 min ago", "", Kind::Passing, "5 min ago"),
            ("Saturday 09:30", "", Kind::Time, "saturday 09:30"),
            ("09:31", "", Kind::Passing, "09:31"),
            ("09:30", "Updated", Kind::Passing, "09:30"),
            ("Full name", "", Kind::Label, "full name"),
            ("Door PIN 4821", "", Kind::Private, "door pin 4821"),
            (
                "This cannot be undone.",
                "",
                Kind::Sentence,
                "this cannot be undone.",
            ),
        ] {
            let found = Text::new(text, label);
            assert_eq!((found.kind, found.form.as_str()), (kind, form), "{text}");
        }
    }

    #[test]
    fn a_name_is_a_part_only_if_it_is_whole() {
        let has = |text, part| Text::new(text, "").has_part(part);
        assert!(has("Request from Alice", "alice"));
        assert!(has("Delete “notes 2.txt”?", "notes 2.txt"));
        assert!(has("Invoice INV-1002", "inv-1002"));
        assert!(!has("Maria Garcia Lopez", "maria garcia"));
        assert!(!has("Shared with Maria Garcia Lopez", "maria garcia"));
    }
}
