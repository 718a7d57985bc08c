//! Decides whether two subjects are the same record.

use std::fmt;

use super::{Record, Subject, Text, gist, text::Kind};
use crate::text::quote_start;

/// How a subject differs from an earlier one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    /// It is the selection that differs, and not the record around the control.
    pub is_selection: bool,
    /// The texts that are gone.
    pub was: Vec<Text>,
    /// Those that are there in their place.
    pub now: Vec<Text>,
}

impl Subject {
    /// Says how `now` is about another record than this. It compares neither sites nor documents.
    pub fn difference(&self, now: &Self) -> Option<Difference> {
        let own = match self.is_item {
            true => other_item(&self.record, &now.record),
            false => replaced(&self.record.key, now.record.texts(), &now.record.key),
        };
        let [old, new] = [self, now].map(|it| {
            let own = it.record.key.iter().filter(|_| !self.is_item);
            Vec::from_iter(own.chain(&it.around).cloned())
        });
        own.or_else(|| replaced(&old, now.record.texts().chain(&now.around), &new))
            .or_else(|| self.other_selection(now))
            .or_else(|| self.other_statement(now))
    }

    /// A text of the statement must have given way to another of its kind.
    fn other_statement(&self, now: &Self) -> Option<Difference> {
        self.statement.iter().find_map(|text| {
            let [old, new] = [self, now].map(|it| {
                Vec::from_iter(
                    it.statement
                        .iter()
                        .filter(|it| it.kind == text.kind)
                        .cloned(),
                )
            });
            replaced(
                &old,
                now.record.texts().chain(&now.around).chain(&now.statement),
                &new,
            )
        })
    }

    /// Whether `now` lacks any of the texts that identify this, as when they are scrolled away.
    pub fn is_missing_in(&self, now: &Self) -> bool {
        let has = |text: &Text| {
            (now.record.texts().chain(&now.around)).any(|it| gist(&it.form) == gist(&text.form))
        };
        !self.record.key.iter().chain(&self.around).all(has)
    }

    fn other_selection(&self, now: &Self) -> Option<Difference> {
        let is_kept = |old: &Record| {
            now.selection
                .iter()
                .any(|new| other_item(old, new).is_none())
        };
        let is_same =
            self.selection.len() == now.selection.len() && self.selection.iter().all(is_kept);
        let leads = |it: &Self| {
            Vec::from_iter(it.selection.iter().filter_map(|it| it.key.first()).cloned())
        };
        (!self.selection.is_empty() && !is_same).then(|| Difference {
            is_selection: true,
            was: leads(self),
            now: leads(now),
        })
    }
}

/// An item is the same if it still has all of its key, and is still led by one of those texts.
fn other_item(old: &Record, new: &Record) -> Option<Difference> {
    let has = |kind: &Kind| old.key.iter().any(|text| text.kind == *kind);
    let lead_kind = [Kind::Code, Kind::Time]
        .into_iter()
        .find(has)
        .unwrap_or(Kind::Name);
    let has_code = lead_kind == Kind::Code;
    let lead = |record: &'_ Record| {
        record
            .key
            .iter()
            .find(|it| it.kind == lead_kind)
            .map(|it| it.form.clone())
    };
    let is_led = match (lead(old), lead(new)) {
        (Some(_), Some(new)) if has_code => old.key.iter().any(|it| it.form == new),
        (Some(old), Some(new)) => old == new,
        _ => true,
    };
    let was = Vec::from_iter(old.key.iter().filter(|text| !new.has(text)).cloned());
    (!was.is_empty() || !is_led).then(|| Difference {
        is_selection: false,
        was: if was.is_empty() { old.key.clone() } else { was },
        now: new.key.clone(),
    })
}

/// A page shows another record if a name has taken the place of another. One that merely came or
/// went is a change of layout, unless none is left.
fn replaced<'a>(
    old: &[Text],
    all: impl Iterator<Item = &'a Text>,
    new: &[Text],
) -> Option<Difference> {
    let lacks =
        |texts: &[&Text], text: &Text| texts.iter().all(|it| gist(&it.form) != gist(&text.form));
    let (all, old) = (Vec::from_iter(all), Vec::from_iter(old));
    let was = Vec::from_iter(old.iter().copied().filter(|it| lacks(&all, it)).cloned());
    let now = Vec::from_iter(new.iter().filter(|it| lacks(&old, it)).cloned());
    (!was.is_empty() && !now.is_empty()).then_some(Difference {
        is_selection: false,
        was,
        now,
    })
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list = |texts: &[Text], otherwise: &str| {
            let known = texts.iter().filter(|it| !it.shown.is_empty()).take(3);
            let known = Vec::from_iter(known.map(|it| quote_start(&it.shown, 60)));
            match known.is_empty() {
                true => otherwise.to_owned(),
                false => known.join(", "),
            }
        };
        let (now, was) = (
            list(&self.now, "nothing"),
            list(&self.was, "the recorded one"),
        );
        match self.is_selection {
            true => write!(f, "the selection is {now}, and not {was}"),
            false => write!(f, "it is for {now}, and not for {was}"),
        }
    }
}
