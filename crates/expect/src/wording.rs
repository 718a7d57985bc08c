//! Decides whether a message says what was expected.
//!
//! Only differences that are known to be harmless are allowed, so this holds in any language: case,
//! punctuation, a few neutral words, and other values where the expected text has a slot.

mod harmless;
mod tokens;

use deskhand_heal::{digest_of, is_digest};
use deskhand_tree::text::{normalize, quote};
pub use harmless::{is_benign, is_description, tells_caret, tells_success, tells_trouble};
use tokens::{Kind, Token, coded_tokens, is_among, tokens};

/// Words that apps use in status messages. A missing word only means that a message is stored as a
/// digest.
const COMMON_WORDS: &str = "a about accepted account add added address all already an and applied \
    archived are as at attached available back basket be been booked booking by cancelled canceled \
    cart change changed changes choose cleared clipboard closed comment complete completed confirm \
    confirmation confirmed connected contact copied could created customer data delete deleted \
    details disabled disconnected document done download downloaded draft edit email empty enabled \
    entry error export exported failed file files find finished folder for form found from group has have \
    hello import imported in information installed invalid invoice is it item items last loaded \
    logged message moved new no not note nothing now of off ok on open opened options order out page \
    paid payment placed please preferences print profile properties published question ready received \
    record removed rename renamed replace replaced report request required reset restored result \
    results save saved search select selected sent settings signed started status stopped submitted \
    success successful successfully task thank thanks the this to undone up update updated upload \
    uploaded user was warning we welcome were with you your";

/// What follows one of these and a colon or "is" may be a secret, and will differ next time.
const SECRET_WORDS: &str = "code id key link number passphrase password pin reference secret token";

/// Words that a message may gain or lose.
const NEUTRAL_WORDS: &str = "are been has have is successfully the was were your \
    correctamente erfolgreich succesvol";

const SPELLINGS: [(&str, &str); 4] = [
    ("cancelled", "canceled"),
    ("colour", "color"),
    ("favourite", "favorite"),
    ("favourites", "favorites"),
];

/// At most this many entered texts in one message are tried both as values and as words.
const MAX_AMBIGUOUS: usize = 4;
/// At most this many harmless words and values may stand on each side of an expected part.
const MAX_BESIDE: usize = 12;
/// Longer text is content, and is compared only as it is.
const MAX_MESSAGE_BYTES: usize = 1200;

/// A message as a flow expects it, with slots for what will differ next time.
pub struct Pattern {
    text: String,
    tokens: Vec<Token>,
}

impl Pattern {
    /// Returns `None` if the text has no words of its own.
    pub fn of(text: &str, entered: &[&str]) -> Option<Self> {
        let mut tokens = coded_tokens(text, entered, true);
        hide_secret(text, &mut tokens);
        let letters = (tokens.iter().filter(|it| it.kind == Kind::Word))
            .flat_map(|it| it.text.chars())
            .filter(|c| c.is_alphabetic());
        let has_words = letters.map(char::len_utf8).sum::<usize>() >= 3;
        has_words.then(|| Self {
            text: text.to_owned(),
            tokens,
        })
    }

    /// The name part of a selector for it.
    pub fn name(&self) -> String {
        let slots = Vec::from_iter(self.tokens.iter().filter(|it| it.kind != Kind::Word));
        if let [slot] = slots[..]
            && slot.kind == Kind::Secret
            && Some(slot) == self.tokens.last()
        {
            let start = &self.text[..slot.span.start];
            return format!(
                "~{}",
                quote(start.trim_end_matches(|c: char| !c.is_alphanumeric()))
            );
        }
        let mut text = self.text.clone();
        for slot in slots.iter().rev() {
            text.replace_range(slot.span.clone(), slot.kind.slot());
        }
        quote(text.trim())
    }

    /// Whether each of its words is a common one, or is in `written` anyway.
    pub fn is_common(&self, written: &str) -> bool {
        let written = written.to_lowercase();
        let written = written.replace(|c: char| !c.is_alphanumeric(), " ");
        let known = [COMMON_WORDS, SECRET_WORDS, &written];
        let mut words = self.tokens.iter().filter(|it| it.kind == Kind::Word);
        words.all(|word| {
            word.text == "?"
                || word.is_code()
                || known.iter().any(|known| is_among(&word.text, known))
        })
    }

    /// Whether it is a number and what is counted, such as "3 items".
    pub fn is_count(&self) -> bool {
        matches!(&self.tokens[..], [number, _] if number.kind != Kind::Word && number.is_number())
    }

    /// The value of a step's `expect_digest`.
    pub fn digest(&self, salt: &str) -> String {
        format!("{salt} {}", digest_of(&key(&self.tokens), salt))
    }
}

/// The salt and the digest in a step's `expect_digest`.
pub fn split_digest(expected: &str) -> Option<(&str, &str)> {
    expected
        .split_once(' ')
        .filter(|(_, digest)| is_digest(digest))
}

/// What a message must say.
#[derive(Clone, Copy, Debug)]
pub enum Wording<'a> {
    /// This, with a value in each slot.
    Is(&'a str),
    /// These words, with only values and harmless words around them.
    Contains(&'a str),
    /// What has this salt and digest.
    Digest(&'a str),
}

impl Wording<'_> {
    pub fn fits(self, shown: &str, entered: &[&str]) -> bool {
        if let Self::Is(expected) | Self::Contains(expected) = self
            && normalize(expected) == normalize(shown)
        {
            return true;
        }
        if shown.len() > MAX_MESSAGE_BYTES {
            return false;
        }
        let mut values = entered.to_vec();
        if matches!(self, Self::Contains(_)) {
            values.extend(harmless::names(shown));
        }
        let mut readings = readings(shown, &values).into_iter();
        readings.any(|reading| match self {
            _ if reading.iter().any(is_plain_word) => false,
            Self::Is(expected) => is_same(&coded_tokens(expected, &[], true), &reading),
            Self::Contains(expected) => has_part(&coded_tokens(expected, &[], true), &reading),
            Self::Digest(expected) => split_digest(expected)
                .is_some_and(|(salt, digest)| digest_of(&key(&reading), salt) == digest),
        })
    }
}

/// Whether a text tells how long ago something was, and so changes by itself.
pub fn tells_age(text: &str) -> bool {
    let tokens = tokens(text, &[], true);
    let mut values = tokens.iter().filter(|it| it.kind == Kind::Value);
    values.any(|it| it.text.split(' ').any(|word| is_among(word, "ago vor")))
}

/// The ways to read a text. An entered text may be in it by chance, as the name "Order" is in
/// "Order saved", and "3 of 3" may be any two numbers. A code may fill a slot, unless it is all that
/// tells of a failure.
fn readings(text: &str, entered: &[&str]) -> Vec<Vec<Token>> {
    let plain = tokens(text, &[], true);
    let mut present = Vec::from_iter(entered.iter().copied());
    let lower = text.to_lowercase();
    let first_word = |it: &str| it.split_whitespace().next().unwrap_or("").to_lowercase();
    present.retain(|it| lower.contains(&first_word(it)) && tokens(text, &[it], true) != plain);
    present.sort_unstable();
    present.dedup();
    let is_failure = |it: &Token| {
        it.is_code()
            && it
                .text
                .parse()
                .is_ok_and(|code: u32| (400..600).contains(&code))
    };
    let hides_failure =
        coded_tokens(text, &[], true).iter().any(is_failure) && !tells_trouble(text);
    let mut found = Vec::new();
    for left_out in 0..1_usize << present.len().min(MAX_AMBIGUOUS) {
        let is_value = |at: usize| at >= MAX_AMBIGUOUS || left_out & (1 << at) == 0;
        let values = (0..present.len()).filter(|&at| is_value(at));
        let values = Vec::from_iter(values.map(|at| present[at]));
        for finds_all in [true, false] {
            let coded = coded_tokens(text, &values, finds_all);
            let plain = Some(tokens(text, &values, finds_all));
            let plain = plain.filter(|it| !hides_failure && *it != coded);
            for mut reading in plain.into_iter().chain([coded]) {
                found.push(reading.clone());
                hide_secret(text, &mut reading);
                found.push(reading);
            }
        }
    }
    found.dedup();
    found
}

/// Turns the words after "Your key is" or "Password:" into slots, unless they say what was done.
fn hide_secret(text: &str, tokens: &mut Vec<Token>) {
    let names_secret = |it: &Token| it.kind == Kind::Word && is_among(&it.text, SECRET_WORDS);
    let start = (1..tokens.len()).find(|&at| match &tokens[..at] {
        [.., name, is] if is.text == "is" => names_secret(name),
        [.., name] => names_secret(name) && text[name.span.end..].starts_with(':'),
        [] => false,
    });
    let Some(start) = start.filter(|&at| !tokens[at].is_code()) else {
        return;
    };
    let is_done = |it: &Token| it.text.ends_with("ed") && is_among(&it.text, COMMON_WORDS);
    if matches!(&tokens[start..], [word] if is_done(word)) {
        return;
    }
    let mut hidden: Vec<Token> = Vec::new();
    for mut token in tokens.split_off(start) {
        // One slot takes all up to the next space, so that no mark in a secret is left over.
        match hidden.last_mut() {
            Some(last) if !text[last.span.end..token.span.start].contains(char::is_whitespace) => {
                last.span.end = token.span.end;
                last.text += &token.text;
            }
            _ => {
                if token.kind == Kind::Word {
                    token.kind = Kind::Secret;
                }
                hidden.push(token);
            }
        }
    }
    tokens.extend(hidden);
}

/// Whether a slot has taken a word such as "invalid", which no secret is.
fn is_plain_word(token: &Token) -> bool {
    token.kind == Kind::Secret && is_among(&token.text, COMMON_WORDS)
}

/// The words that carry a text's meaning, in one spelling. `is_counted` drops their plurals.
fn terms(tokens: &[Token], is_counted: bool) -> Vec<(Kind, String)> {
    let is_neutral = |it: &Token| it.kind == Kind::Word && is_among(&it.text, NEUTRAL_WORDS);
    let has_others = (tokens.iter()).any(|it| it.kind == Kind::Word && !is_neutral(it));
    let kept = (0..tokens.len()).filter(|&at| !(has_others && is_neutral(&tokens[at])));
    let term = |at: usize| {
        let Token { kind, text, .. } = &tokens[at];
        let spelling = SPELLINGS.iter().find(|(other, _)| other == text);
        let word = spelling.map_or(text.as_str(), |(_, usual)| usual);
        let follows_value = at > 0 && tokens[at - 1].kind != Kind::Word;
        let term = match kind {
            Kind::Word if is_counted => singular(word, follows_value),
            Kind::Word => word.to_owned(),
            _ => kind.slot().to_owned(),
        };
        (*kind, term)
    };
    kept.map(term).collect()
}

/// The same for a word and its regular plural. Most endings are dropped only from what is counted.
fn singular(word: &str, follows_value: bool) -> String {
    let endings: &[&str] = match follows_value {
        true => &["ies", "es", "en", "s", "e", "y"],
        false => &["s"],
    };
    let mut stems = endings.iter().filter_map(|it| word.strip_suffix(it));
    stems.find(|it| it.len() >= 3).unwrap_or(word).to_owned()
}

fn has_value(tokens: &[Token]) -> bool {
    tokens.iter().any(|it| it.kind != Kind::Word)
}

/// A text that is equal for messages that say the same.
fn key(tokens: &[Token]) -> String {
    let terms = terms(tokens, has_value(tokens)).into_iter();
    Vec::from_iter(terms.map(|(_, term)| term)).join(" ")
}

fn is_same(wanted: &[Token], shown: &[Token]) -> bool {
    // Equal keys put the values of both in the same order.
    let values = |tokens: &[Token]| {
        let values = tokens.iter().filter(|it| it.kind != Kind::Word);
        Vec::from_iter(values.cloned())
    };
    let mut pairs = values(wanted).into_iter().zip(values(shown));
    !wanted.is_empty()
        && key(wanted) == key(shown)
        && pairs.all(|(old, new)| old.is_slot() || old.text == new.text)
}

/// Whether `shown` says what is wanted, once harmless words are taken from its start and its end.
fn has_part(wanted: &[Token], shown: &[Token]) -> bool {
    let harmless = harmless::beside(wanted, shown);
    let is_word = |at: &usize| shown[*at].kind == Kind::Word;
    let before = (0..shown.len()).take(MAX_BESIDE);
    let before = before.take_while(|&at| harmless[at]).filter(is_word);
    let after = (0..shown.len()).rev().take(MAX_BESIDE);
    let after = after.take_while(|&at| harmless[at]).filter(is_word);
    let ends = Vec::from_iter(after.chain([shown.len()]));
    before.map(|at| at + 1).chain([0]).any(|start| {
        let mut parts = ends.iter().filter_map(|&end| shown.get(start..end));
        parts.any(|part| has_only(wanted, part))
    })
}

/// Whether `shown` has the wanted words and values, and around them only values that are not zero.
fn has_only(wanted: &[Token], shown: &[Token]) -> bool {
    let is_counted = has_value(shown);
    let words = |tokens: &[Token]| {
        let words = tokens.iter().filter(|it| it.kind == Kind::Word);
        let mut words = terms(&Vec::from_iter(words.cloned()), false);
        for (_, word) in words.iter_mut().filter(|_| is_counted) {
            *word = singular(word, false);
        }
        words
    };
    let count = |tokens: &[Token], kind| tokens.iter().filter(|it| it.kind == kind).count();
    let is_shown = |value: &Token| {
        let part = format!(" {} ", value.text);
        value.is_slot() || (shown.iter()).any(|it| format!(" {} ", it.text).contains(&part))
    };
    !wanted.is_empty()
        && words(wanted) == words(shown)
        && count(shown, Kind::Zero) == count(wanted, Kind::Zero)
        && count(shown, Kind::Secret) <= 1
        && inner_values(shown) == inner_values(wanted)
        && (wanted.iter().filter(|it| it.kind != Kind::Word)).all(is_shown)
}

/// Counts the values between the first word and the last.
fn inner_values(tokens: &[Token]) -> usize {
    let is_word = |it: &Token| it.kind == Kind::Word;
    let first = tokens.iter().position(is_word).unwrap_or(0);
    let last = tokens.iter().rposition(is_word).unwrap_or(0);
    tokens[first..last].iter().filter(|it| !is_word(it)).count()
}

#[cfg(test)]
mod tests;
