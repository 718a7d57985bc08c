//! What a control's own words say: their verb, its object, and whether they command at all.

use super::{
    Stake,
    amount::amounts,
    concept::Concept as C,
    lexicon::{Hit, Words},
};

/// What a label says. Where it says several things, the later variant counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Meaning {
    /// No verb that the lists know.
    Unknown,
    /// It backs out, only looks, or names a page.
    Harmless,
    Saves,
    Continues,
    Confirms,
    Clears,
    Ends,
    Replaces,
    /// It commits beside a price.
    Trades,
    /// It commits once something has been filled in.
    Completes(Stake),
    Wipes,
    Deletes(Object),
    /// It commits as a button. As a link it leads to the place to do so.
    Offers(Stake),
    Commits(Stake),
}

/// What is deleted, where the label does not say that it is data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Object {
    /// A part of a document.
    Part,
    Other,
}

pub(super) fn read(label: &str) -> Meaning {
    let text = without_asides(label);
    let clauses: Vec<Words> = (text.split([',', ';', '，', '、', '–', '—', '·', '\n']))
        .map(Words::of)
        .collect();
    if clauses.first().is_some_and(is_about_doing) {
        return Meaning::Harmless;
    }
    let meaning = clauses.iter().map(read_clause).max();
    let meaning = meaning.unwrap_or(Meaning::Unknown);
    let is_priced = || {
        let is_filter = clauses.iter().any(|it| it.has(C::TRIVIAL | C::BASKET));
        !is_filter && amounts(label).len() == 1
    };
    match meaning {
        Meaning::Harmless | Meaning::Deletes(_) | Meaning::Commits(_) => meaning,
        _ if !is_priced() => meaning,
        Meaning::Unknown => Meaning::Offers(Stake::Money),
        _ => Meaning::Commits(Stake::Money),
    }
}

/// Whether it is the title of an article on how to do something.
fn is_about_doing(words: &Words) -> bool {
    let leads = |hit: &Hit| hit.start == 0 || words.is_unspaced(hit);
    words.all(C::HELP).any(leads)
}

/// Leaves out a mnemonic's mark, and what is in brackets: a shortcut, a count.
fn without_asides(label: &str) -> String {
    let mut text = String::new();
    let mut depth = 0_usize;
    for (at, c) in label.char_indices() {
        match c {
            '(' | '（' => depth += 1,
            ')' | '）' => depth = depth.saturating_sub(1),
            '&' if label[at + 1..].starts_with(char::is_alphabetic) => {}
            _ if depth == 0 => text.push(c),
            _ => {}
        }
    }
    // The underscore of `De_lete` marks a mnemonic, and that of `delete_item` is a space.
    let joined = text.replacen('_', "", 1);
    match joined.len() < text.len() && Words::of(&joined).has(C::VERB) {
        true => joined,
        false => text,
    }
}

pub(super) fn read_clause(words: &Words) -> Meaning {
    if words.is_only(C::ALONE) {
        return Meaning::Offers(Stake::Loss);
    }
    let meanings = words.all(C::VERB).map(|verb| match commands(words, verb) {
        true => with_object(words, verb),
        false => Meaning::Harmless,
    });
    let is_name = words.has(C::IDIOM) || words.is_only(C::PAGE | C::TRIVIAL);
    let otherwise = match is_name {
        true => Meaning::Harmless,
        false => Meaning::Unknown,
    };
    meanings.max().unwrap_or(otherwise)
}

/// Whether a verb is a command, and neither part of a noun phrase nor governed by another word, as in
/// "Purchase history", "Undo delete" and "Don't send".
fn commands(words: &Words, verb: &Hit) -> bool {
    let is_unspaced = words.is_unspaced(verb);
    let governs = |other: &Hit| {
        if (words.all(C::AUDIENCE | C::RIGHTS)).any(|noun| noun != other && noun.covers(other)) {
            return false;
        }
        let is_next = words.gap(verb, other) == 0;
        match other.end <= verb.start {
            true if other.is(C::NOT | C::PAST) => is_next,
            true => other.start == 0 && (!is_unspaced || words.gap(verb, other) <= 1),
            false if is_unspaced => words.ends(other) || is_next && other.is(C::NOT | C::PAST),
            false => other.is(C::UNDO) && words.ends(other),
        }
    };
    let mut others = words.all(C::LOOK | C::DECLINE | C::UNDO | C::NOT | C::PAST);
    if others.any(|it| {
        !verb.covers(it) && !it.covers(verb) && words.is_one_phrase(verb, it) && governs(it)
    }) {
        return false;
    }
    let takes_pages = verb.is(C::DELETE | C::DESTROY | C::WIPE | C::CLEAR | C::SAVE);
    let may_be_noun = verb.is(C::NOUNLIKE | C::TRADE | C::ANSWER | C::END | C::GIVE);
    let names_page = (words.all(C::PAGE)).any(|it| it.start >= verb.end && words.ends(it));
    if names_page && (may_be_noun || is_unspaced) && !takes_pages {
        return false;
    }
    let and = words.all(C::AND).filter(|and| and.end <= verb.start).last();
    let opening = C::FILLER | C::CONFIRM;
    !verb.is(C::NOUNLIKE)
        || is_unspaced
        || words.is_made_of(and.map_or(0, |and| and.end), verb.start, opening)
}

/// What a verb does to the things that the label names.
fn with_object(words: &Words, verb: &Hit) -> Meaning {
    let names = |any| words.all(any).any(|object| !verb.covers(object));
    let is_trivial = names(C::TRIVIAL | C::BASKET) && !names(C::KEPT);
    let is_data = names(C::DATA | C::KEPT | C::BIN);
    let is_bare = || words.is_only(C::VERB);
    let plain = |stake| match verb.is(C::NOUNLIKE) {
        true => Meaning::Offers(stake),
        false => Meaning::Commits(stake),
    };
    let takes_away = verb.is(C::DELETE | C::WIPE | C::CLEAR);
    let rules = [
        (verb.is(C::PAY), plain(Stake::Money)),
        (verb.is(C::SEND) && names(C::DEAL), plain(Stake::Money)),
        (verb.is(C::SEND), plain(Stake::Message)),
        (verb.is(C::GRANT), plain(Stake::Access)),
        (verb.is(C::DESTROY), plain(Stake::Loss)),
        (
            verb.is(C::END) && names(C::STANDING) && !is_trivial,
            Meaning::Commits(Stake::Access),
        ),
        (takes_away && is_trivial, Meaning::Harmless),
        (
            takes_away && names(C::RIGHTS),
            Meaning::Commits(Stake::Access),
        ),
        (
            verb.is(C::DELETE) && names(C::PART) && !names(C::KEPT | C::BIN),
            Meaning::Deletes(Object::Part),
        ),
        (takes_away && is_data, plain(Stake::Loss)),
        (verb.is(C::DELETE), Meaning::Deletes(Object::Other)),
        (verb.is(C::WIPE) && is_bare(), Meaning::Wipes),
        (takes_away, Meaning::Clears),
        (verb.is(C::REPLACE) && is_data, plain(Stake::Loss)),
        (verb.is(C::REPLACE), Meaning::Replaces),
        (
            verb.is(C::GIVE | C::ANSWER | C::TRADE) && names(C::AUDIENCE),
            Meaning::Commits(Stake::Access),
        ),
        (
            verb.is(C::CONFIRM) && names(C::DEAL) && !names(C::PAGE),
            Meaning::Commits(Stake::Money),
        ),
        (
            verb.is(C::CONFIRM) && names(C::SUBMISSION) && !names(C::PAGE),
            Meaning::Commits(Stake::Message),
        ),
        (
            verb.is(C::CONFIRM) && names(C::LOSING) && !is_trivial,
            Meaning::Commits(Stake::Loss),
        ),
        (
            verb.is(C::GIVE | C::CONFIRM | C::TRADE) && names(C::RIGHTS),
            Meaning::Completes(Stake::Access),
        ),
        (
            verb.is(C::ANSWER)
                || verb.is(C::GIVE) && names(C::SUBMISSION)
                || verb.is(C::SAVE) && names(C::COMPOSER),
            Meaning::Completes(Stake::Message),
        ),
        (
            verb.is(C::TRADE) && names(C::DEAL),
            Meaning::Offers(Stake::Money),
        ),
        (
            verb.is(C::TRADE) || verb.is(C::GIVE) && names(C::DEAL),
            Meaning::Trades,
        ),
        (is_trivial, Meaning::Harmless),
        (verb.is(C::CONFIRM), Meaning::Confirms),
        (verb.is(C::ONWARD), Meaning::Continues),
        (verb.is(C::SAVE), Meaning::Saves),
        (verb.is(C::DECLINE | C::LOOK | C::UNDO), Meaning::Harmless),
        (verb.is(C::END) && is_bare(), Meaning::Ends),
    ];
    let first = rules.into_iter().find(|(applies, _)| *applies);
    first.map_or(Meaning::Unknown, |(_, meaning)| meaning)
}
