//! Restores the texts behind the digests of a stored tree, from a live tree that still shows them.

use deskhand_tree::text::normalize;
use foldhash::{HashMap, HashSet};

use crate::{
    Element,
    digest::{Digest, Grade, Remainders},
    names::shortened,
};

/// The live texts that the digests of a stored tree stand for.
///
/// A digest that fits no live text is treated as different from all of them. Live texts that fit
/// the same digest are treated as equal, so their elements become ambiguous.
pub struct Recognised {
    meanings: HashMap<Digest, Meaning>,
    /// The digest that each live text fits.
    live: HashMap<String, Digest>,
}

/// The live texts that a digest fits. Unless there is exactly one, the string is a stand-in.
enum Meaning {
    One(String),
    Several(String),
    Unknown(String),
}

/// A text that fits a digest.
struct Fit {
    text: String,
    grade: Grade,
}

impl Recognised {
    /// Finds the live text for each digest. `templates` gives the other forms in which a live text
    /// may have been stored.
    pub fn new(
        stored: &Element,
        live: &Element,
        salt: &str,
        templates: impl Fn(&str) -> Vec<String>,
    ) -> Self {
        let mut search = Search {
            salt,
            wanted: HashSet::default(),
            clear: HashSet::default(),
        };
        let mut digests = Vec::new();
        for text in stored.distinct_texts() {
            match Digest::split(text) {
                Some((_, digest)) => digests.extend(search.wanted.insert(digest).then_some(digest)),
                None => drop(search.clear.insert(normalize(text))),
            }
        }
        let mut recognised = Self {
            meanings: HashMap::default(),
            live: HashMap::default(),
        };
        let mut fits = search.run(&live.distinct_texts(), templates);
        for (number, digest) in digests.into_iter().enumerate() {
            let mut fits = fits.remove(&digest).unwrap_or_default();
            let differ = |pair: &[Fit]| normalize(&pair[0].text) != normalize(&pair[1].text);
            let are_several = fits.windows(2).any(differ);
            // A fine digest names the target or its row, so an ambiguous one fits nothing.
            if are_several && fits.iter().any(|fit| fit.grade == Grade::Fine) {
                fits.clear();
            }
            let meaning = match fits.first() {
                None => Meaning::Unknown(stand_in(digest, number)),
                Some(_) if are_several => Meaning::Several(stand_in(digest, number)),
                Some(fit) => Meaning::One(fit.text.clone()),
            };
            recognised.meanings.insert(digest, meaning);
            (recognised.live).extend(fits.into_iter().map(|fit| (fit.text, digest)));
        }
        recognised
    }

    /// Returns the stored and the live tree with digests resolved, ready for [`heal`](crate::heal).
    pub fn restore(&self, stored: &Element, live: &Element) -> [Element; 2] {
        let meaning = |(shown, digest): (&str, Digest)| match self.meanings.get(&digest)? {
            Meaning::One(text) | Meaning::Several(text) => Some(text.clone()),
            Meaning::Unknown(stand_in) => Some(format!("{shown} {stand_in}")),
        };
        let old = stored.with_texts(&|text| meaning(Digest::split(text)?));
        let new = live.with_texts(&|text| meaning(("", *self.live.get(text)?)));
        [old, new]
    }

    /// Returns a stored text for a person to read, with `…` for what is not known.
    pub fn readable<'a>(&'a self, stored: &'a str) -> &'a str {
        let Some((shown, digest)) = Digest::split(stored) else {
            return stored;
        };
        match self.meanings.get(&digest) {
            Some(Meaning::One(text)) => text,
            _ if shown.is_empty() => "…",
            _ => shown,
        }
    }
}

/// Makes a text that resembles no other, with the length of the one that it stands for.
fn stand_in(digest: Digest, number: usize) -> String {
    let letter = if digest.has_letter { "x" } else { "" };
    format!("{:~<1$}", format!("\u{1}{number}{letter}"), digest.length)
}

struct Search<'a> {
    salt: &'a str,
    wanted: HashSet<Digest>,
    /// The normalized texts that are stored without a digest. No digest stands for any of these.
    clear: HashSet<String>,
}

impl Search<'_> {
    fn digest(&self, normalized: &str) -> Option<(Digest, Grade)> {
        if self.clear.contains(normalized) {
            return None;
        }
        let remainders = Remainders::of(normalized);
        [Grade::Fine, Grade::Coarse]
            .into_iter()
            .map(|grade| (remainders.digest(self.salt, grade), grade))
            .find(|(digest, _)| self.wanted.contains(digest))
    }

    fn run(
        &self,
        texts: &[&str],
        templates: impl Fn(&str) -> Vec<String>,
    ) -> HashMap<Digest, Vec<Fit>> {
        let mut fits: HashMap<Digest, Vec<Fit>> = HashMap::default();
        let mut series: HashMap<u64, Series> = HashMap::default();
        let mut unrecognised = Vec::new();
        for &text in texts {
            let normalized = normalize(text);
            let own = self.digest(&normalized);
            let forms = templates(text).into_iter().filter(|form| form != text);
            let found = forms.filter_map(|form| self.digest(&normalize(&form)));
            let found = Vec::from_iter(own.into_iter().chain(found));
            let series = series.entry(Remainders::of(&normalized).words).or_default();
            match own {
                Some((digest, Grade::Coarse)) => drop(series.coarse.insert(digest)),
                _ if !found.is_empty() || self.clear.contains(&normalized) => {
                    series.has_sure = true
                }
                _ => {
                    series.has_unrecognised = true;
                    unrecognised.push(text);
                }
            }
            for (digest, grade) in found {
                let text = text.to_owned();
                fits.entry(digest).or_default().push(Fit { text, grade });
            }
        }
        let mut missing = self.wanted.clone();
        missing.retain(|digest| !fits.contains_key(digest));
        for digest in series.values().filter_map(Series::chance_fit) {
            fits.remove(&digest);
        }
        if missing.is_empty() {
            return fits;
        }
        // A stored text may have gained a word or two, so try the live texts without them.
        // A title may have gained the mark of unsaved work.
        let unmarked = |text: &str| text.contains('*').then(|| text.replace('*', ""));
        let earlier = |text| shortened(text).into_iter().chain(unmarked(text));
        for text in unrecognised.into_iter().flat_map(earlier) {
            let found = self.digest(&normalize(&text));
            if let Some((digest, grade)) = found.filter(|(digest, _)| missing.contains(digest)) {
                fits.entry(digest).or_default().push(Fit { text, grade });
            }
        }
        fits
    }
}

/// Live texts that differ only in their numbers.
#[derive(Default)]
struct Series {
    /// The coarse digests that they fit.
    coarse: HashSet<Digest>,
    /// One of them was recognised by more than a coarse digest.
    has_sure: bool,
    /// One of them was not recognised.
    has_unrecognised: bool,
}

impl Series {
    /// Returns the digest that probably fits by chance: among many new numbers, one is likely to
    /// fit a coarse digest.
    fn chance_fit(&self) -> Option<Digest> {
        let is_lone = self.coarse.len() == 1 && self.has_unrecognised && !self.has_sure;
        self.coarse.iter().next().copied().filter(|_| is_lone)
    }
}
