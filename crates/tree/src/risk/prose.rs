//! What the text around a control announces.

use super::{
    Stake,
    amount::amounts,
    concept::Concept as C,
    label::{Meaning, read_clause},
    lexicon::{Hit, Words},
};

/// How many words may lie between a negation and what it denies.
const NEGATION_REACH: usize = 3;

/// Fewer words are a label.
const MIN_STATEMENT_WORDS: usize = 4;

/// What some texts say of the next step.
#[derive(Default)]
pub(super) struct Announcement<'a> {
    /// What is about to happen, and the text that says so.
    pub stake: Option<(Stake, &'a str)>,
    /// What a sentence speaks of without saying when, as in "The disk is wiped."
    pub hint: Option<(Stake, &'a str)>,
    /// They say that nothing is paid or sent at this step.
    pub is_put_off: bool,
    /// They ask, warn, or speak of the future.
    pub is_ahead: bool,
    /// They report what has happened already.
    pub is_report: bool,
}

/// With `is_prompt`, the texts ask for a yes or a no, so that a mention needs no "will" to count.
pub(super) fn read<'a>(texts: &[&'a str], is_prompt: bool) -> Announcement<'a> {
    let mut all = Announcement::default();
    for text in texts {
        for sentence in sentences(text) {
            let whole = Words::of(sentence);
            let is_question = sentence.ends_with(['?', '？']);
            if is_question && whole.starts_with(C::HELP) {
                continue;
            }
            let is_ahead = is_question || whole.has(C::FUTURE);
            let is_past = !is_question && whole.has(C::PAST) && !whole.has(C::FUTURE);
            let is_statement = whole.count() >= MIN_STATEMENT_WORDS
                && !whole.has(C::HELP)
                && !sentence.contains(['>', '›', '»', '|']);
            let is_later = whole.has(C::LATER);
            if is_statement && !is_past && !is_later && is_priced(sentence, &whole) {
                all.hint.get_or_insert((Stake::Money, text));
            }
            all.is_ahead |= is_ahead || whole.has(C::CERTAIN);
            all.is_report |= is_past;
            all.is_put_off |= is_later;
            for clause in sentence.split([',', ';', '，', '、', '—']).map(Words::of) {
                let counts = is_ahead || is_prompt && !is_past;
                for (stake, hit) in mentions(&clause) {
                    let can_wait = matches!(stake, Stake::Money | Stake::Message);
                    if is_denied(&clause, hit) {
                        all.is_put_off |= stake == Stake::Money;
                    } else if is_later && can_wait || is_past && is_done(&clause, hit) {
                        continue;
                    } else if counts || hit.is(C::CERTAIN) {
                        all.stake.get_or_insert((stake, text));
                    } else if !is_past && is_statement {
                        all.hint.get_or_insert((stake, text));
                    }
                }
                if let Meaning::Commits(stake) = read_clause(&clause)
                    && is_question
                {
                    all.stake.get_or_insert((stake, text));
                }
            }
        }
    }
    all
}

/// Whether a sentence names a sum, and not a limit or a filter.
fn is_priced(sentence: &str, words: &Words) -> bool {
    let is_worded = || Words::of(&sentence.replace(char::is_numeric, "")).count() > 1;
    !amounts(sentence).is_empty()
        && is_worded()
        && !words.has(C::NOT | C::BASKET | C::LOOK | C::TRIVIAL)
}

/// A full stop ends a sentence only before a space, since prices and file names have them too.
fn sentences(text: &str) -> impl Iterator<Item = &str> {
    (text.split(". "))
        .flat_map(|part| part.split_inclusive(['?', '!', '。', '？', '！', '\n']))
        .map(str::trim)
        .take(12)
}

/// The words of a clause that speak of money, messages, access or loss.
fn mentions(clause: &Words) -> impl Iterator<Item = (Stake, &Hit)> {
    let is_trivial = clause.has(C::TRIVIAL | C::BASKET) && !clause.has(C::KEPT | C::DATA);
    let kinds = [
        (Stake::Money, C::CHARGING),
        (Stake::Loss, C::LOSING | C::DESTROY | C::DELETE),
        (Stake::Access, C::ACCESSING),
        (Stake::Message, C::SENDING),
    ];
    (kinds.into_iter())
        .flat_map(|(stake, any)| clause.all(any).map(move |hit| (stake, hit)))
        .filter(move |(stake, hit)| *stake != Stake::Loss || !is_trivial || hit.is(C::CERTAIN))
}

/// Whether the words are the verb of a report, as in "were permanently deleted".
fn is_done(clause: &Words, hit: &Hit) -> bool {
    let mut before = clause.all(C::PAST).filter(|past| past.end <= hit.start);
    !clause.is_unspaced(hit) && before.any(|past| clause.gap(past, hit) == 0)
}

fn is_denied(clause: &Words, hit: &Hit) -> bool {
    let denies = |not: &Hit| {
        let may_follow = clause.is_unspaced(not) || clause.ends(not);
        // In "the one that you do not keep is overwritten", it denies the other verb.
        let is_taken = (clause.all(C::DECLINE | C::SAVE | C::LOOK))
            .any(|verb| not.end <= verb.start && verb.end <= hit.start);
        // The "not" of "cannot be undone" denies nothing else.
        let is_of_warning =
            (clause.all(C::CERTAIN)).any(|it| it.start < not.end && not.start < it.end);
        !hit.covers(not)
            && !is_of_warning
            && !is_taken
            && (not.end <= hit.start || may_follow)
            && clause.gap(hit, not) <= NEGATION_REACH
            && clause.is_one_phrase(hit, not)
    };
    clause.all(C::NOT).any(denies)
}
