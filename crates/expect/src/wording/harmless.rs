//! Knows the words that may stand around an expected part of a message, or make up a display.
//!
//! A word that is in no list here is taken to change the meaning. The list of troubles only narrows
//! the few places where any word may stand, such as a name.

use super::{
    COMMON_WORDS, NEUTRAL_WORDS,
    tokens::{Kind, Token, coded_tokens, is_among, tokens},
};

/// Things that apps work on. None of them says how the work went, as "draft" or "attempt" would.
const NOUNS: &str = "account address appointment article attachment basket booking card cart \
    category change clipboard comment configuration contact customer data database detail document \
    email entry event feedback file folder form group image information invitation invoice item \
    line link list mail member message name note number option order page password payment photo \
    picture post preference product profile project record registration report reservation review \
    row setting subscription table task template text ticket transaction user \
    änderung änderungen auftrag bestellung datei dateien daten dokument einstellungen eintrag konto \
    kontakt kunde nachricht profil rechnung \
    bestand bestelling bericht factuur gegevens instellingen klant wijzigingen \
    commande compte facture fichier modification paramètre \
    archivo cambio cliente cuenta documento factura mensaje pedido";
const DETERMINERS: &str = "a all an my new this das die ihr ihre het uw la le les votre vos el su";
/// These are harmless before a thing or a value.
const PREPOSITIONS: &str = "as at by for from in into on to";
const GREETINGS: &str = "bye goodbye hello hi thank thanks welcome \
    bedankt bonjour danke gracias hallo hola merci welkom willkommen";
/// These go with a greeting, as in "Thank you" and "Welcome back".
const AFTER_GREETINGS: &str = "back you";
const SUCCESSES: &str = "done ok success successful";
/// What an app says of work that went well.
const DEEDS: &str = "accepted added applied booked complete completed confirmed copied created \
    downloaded exported finished imported paid placed published received saved sent submitted \
    updated uploaded";
/// These report work too, but may be the opposite of what was wanted.
const OTHER_DEEDS: &str = "archived cleared deleted moved removed renamed replaced restored";
/// These say of any deed that it has worked.
const ASSURANCES: &str =
    "successfully correctamente erfolgreich succès succesvol successo sucesso успешно";
/// These add nothing to an expected text that tells of a failure anyway.
const FAILURES: &str = "error failed sorry warning";
const TROUBLES: &str = "aborted again anonymous attempt bad blocked busy but can canceled cancelled \
    cannot conflict couldn declined denied draft duplicate error except expired fail failed failure \
    forbidden guest however incomplete incorrect invalid later locked lost missing nan never no \
    nobody none not nothing null offline only overflow part partial partially pending please \
    problem refused rejected required retry skipped sorry stranger timeout too try unable \
    unavailable undefined unknown unsaved visitor wait warning without wrong \
    aber abgelehnt fehler fehlgeschlagen gast kein keine leider nicht ungültig versuch versuche \
    fout fouten geen helaas maar mislukt niet échec erreur invité mais non pas errores invitado pero";
/// What a counter or a display shows beside its numbers.
const MEASURES: &str = "amount answer balance click clicked count counter length level like of \
    point press pressed price qty quantity result score selected speed step subtotal sum time total \
    value volume vote word character zoom \
    cm eur gb gbp kb kg km mb mm px usd";
/// What a display may show with no number.
const READINGS: &str = "off on paused playing running \
    january february march april may june july august september october november december \
    monday tuesday wednesday thursday friday saturday sunday \
    abs ans cos deg e exp ln log mod pi rad sin sqrt tan x π × ÷ − √ °";
/// After one of these and a colon, a display shows what is chosen.
const CHOICES: &str =
    "choice color colour current language last mode player selected size sort theme turn view";
const CARET_WORDS: &str = "col colonne column columna kolom sel selection spalte";
const EXTENSIONS: &str = "csv doc docx gif html jpeg jpg json md odp ods odt pdf png pptx rtf svg \
    txt xls xlsx xml zip";
const QUOTES: [(char, char); 4] = [('"', '"'), ('“', '”'), ('„', '“'), ('«', '»')];
const MAX_NAME_WORDS: usize = 3;

/// Whether it is one of these words, or the regular plural of one.
fn is(token: &Token, words: &str) -> bool {
    let word = token.text.as_str();
    let stem = |ending: &str, old: &str| Some(format!("{}{old}", word.strip_suffix(ending)?));
    let mut stems = [stem("s", ""), stem("sses", "ss"), stem("ies", "y")].into_iter();
    token.kind == Kind::Word
        && (is_among(word, words) || stems.any(|it| it.is_some_and(|it| is_among(&it, words))))
}

fn is_any(token: &Token, lists: &[&str]) -> bool {
    lists.iter().any(|words| is(token, words))
}

fn is_filler(token: &Token) -> bool {
    let mut lists = [NEUTRAL_WORDS, DETERMINERS].into_iter();
    token.kind == Kind::Word && lists.any(|words| is_among(&token.text, words))
}

/// Says for each token of a message whether it may stand before or after the wanted ones.
pub(super) fn beside(wanted: &[Token], shown: &[Token]) -> Vec<bool> {
    // "Thanks" leaves open what was done, and "deleted" does not.
    let names_no_deed = wanted.iter().all(|it| {
        it.kind != Kind::Word
            || is_filler(it)
            || is_any(it, &[NOUNS, GREETINGS, AFTER_GREETINGS, SUCCESSES])
    });
    let wants_failure = wanted.iter().any(|it| is(it, TROUBLES));
    let is_value = |it: &Token| matches!(it.kind, Kind::Value | Kind::All);
    let is_harmless = |(at, token): (usize, &Token)| {
        let previous = shown[..at].last();
        let next = shown[at + 1..].iter().find(|it| !is_filler(it));
        let is_fraction = [previous, next].map(|it| it.is_some_and(Token::is_number)) == [true; 2];
        let has_object = next.is_some_and(|it| is_value(it) || is(it, NOUNS));
        is_value(token)
            || is_filler(token)
            || is_any(token, &[NOUNS, GREETINGS, SUCCESSES, "status"])
            || is(token, AFTER_GREETINGS) && previous.is_some_and(|it| is(it, GREETINGS))
            || is(token, PREPOSITIONS) && has_object && !is_fraction
            || is(token, DEEDS) && names_no_deed
            || is(token, FAILURES) && wants_failure
    };
    shown.iter().enumerate().map(is_harmless).collect()
}

/// The names in a message: a file's, one in quotation marks, and that of whom it greets.
pub(super) fn names(text: &str) -> Vec<&str> {
    let words = text.split_whitespace();
    let words = words.map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()));
    let is_file = |word: &&str| {
        (word.rsplit_once('.')).is_some_and(|(_, ending)| is_among(ending, EXTENSIONS))
    };
    // After a colon, it may be the app's answer that is quoted.
    let quoted = QUOTES.into_iter().filter_map(|(open, close)| {
        let (before, rest) = text.split_once(open)?;
        Some(rest.split_once(close)?.0).filter(|_| !before.trim_end().ends_with(':'))
    });
    let others = quoted.chain(greeted(text));
    let others = others.filter(|name| !tokens(name, &[], true).iter().any(|it| is(it, TROUBLES)));
    words.filter(is_file).chain(others).collect()
}

/// The capitalised words that follow a greeting in its sentence, as in "Thanks, Ada Byron!".
fn greeted(text: &str) -> Option<&str> {
    let all = tokens(text, &[], true);
    let from_greeting = all.iter().skip_while(|it| !is(it, GREETINGS));
    let greeting = from_greeting.take_while(|it| is_any(it, &[GREETINGS, AFTER_GREETINGS]));
    let rest = text[greeting.last()?.span.end..].trim_start_matches([',', ' ']);
    let name = rest.split([',', '.', '!']).next()?;
    let is_part = |word: &str| {
        word.starts_with(char::is_uppercase)
            && (word.chars()).all(|c| c.is_alphabetic() || "-'’".contains(c))
            && !is_among(&word.to_lowercase(), COMMON_WORDS)
    };
    let words = Vec::from_iter(name.split_whitespace());
    ((1..=MAX_NAME_WORDS).contains(&words.len()) && words.into_iter().all(is_part)).then_some(name)
}

/// Whether it tells of a trouble, other than by counting none, as "0 failed" does.
pub fn tells_trouble(text: &str) -> bool {
    let all = tokens(text, &[], true);
    let is_none = |at: usize| {
        let has_colon = text[all[at].span.end..].starts_with(':');
        let count = if has_colon {
            all.get(at + 1)
        } else {
            all[..at].last()
        };
        count.is_some_and(|it| it.kind == Kind::Zero)
    };
    (0..all.len()).any(|at| is(&all[at], TROUBLES) && !is_none(at))
}

/// Whether a line among a page's content reports a success, as "Your order has been placed" does.
/// "Paid" and "Updated 5 min ago" only describe something.
pub fn tells_success(text: &str, entered: &[&str]) -> bool {
    let all = tokens(text, &[entered, &names(text)].concat(), true);
    let is_deed = |it: &Token| is_any(it, &[DEEDS, OTHER_DEEDS, "changed"]);
    let mut harmless = beside(&[], &all).into_iter().zip(&all);
    let is_report = all.iter().position(is_deed).is_some_and(|at| {
        all[..at]
            .iter()
            .any(|it| is(it, NOUNS) || is(it, "was were been"))
    }) && harmless.all(|(is_harmless, it)| is_harmless || is_deed(it));
    let is_assured = all.iter().any(|it| is(it, ASSURANCES)) || text.contains("成功");
    let is_trouble = |it: &Token| is(it, TROUBLES) && !is(it, "again");
    (is_report || is_assured) && !all.iter().any(is_trouble)
}

/// Whether it names or counts things, and has no word such as "deleted" for what was done to them.
pub fn is_description(text: &str) -> bool {
    let all = tokens(text, &names(text), true);
    let has_data = (all.iter()).any(|it| it.kind != Kind::Word || is(it, "selected selection"));
    has_data && !all.iter().any(|it| is_any(it, &[DEEDS, OTHER_DEEDS]))
}

/// Whether it only tells where an editor's caret is or how much is selected, as "Ln 1, Col 8" does.
pub fn tells_caret(text: &str) -> bool {
    let all = tokens(text, &[], true);
    let is_position = |pair: &[Token]| is(&pair[0], CARET_WORDS) && pair[1].kind != Kind::Word;
    all.windows(2).any(is_position)
        && is_description(text)
        && !all.iter().any(|it| is(it, FAILURES))
}

/// Whether a text is known to be no error: a counter, a display, or a plain word of success.
pub fn is_benign(text: &str) -> bool {
    let all = coded_tokens(text, &names(text), true);
    let words = || all.iter().filter(|it| it.kind == Kind::Word);
    let is_counter = all.iter().any(|it| it.kind != Kind::Word)
        && words().all(|it| is_filler(it) || is_any(it, &[NOUNS, MEASURES, READINGS, "in"]));
    let is_choice = matches!(&all[..], [label, choice @ ..] if is(label, CHOICES)
        && text[label.span.end..].starts_with(':')
        && choice.len() <= MAX_NAME_WORDS);
    let is_success = words().any(|it| is_any(it, &[DEEDS, SUCCESSES, GREETINGS]))
        && beside(&[], &all).into_iter().all(|it| it);
    let is_reading = words().all(|it| is(it, READINGS));
    (is_counter || is_choice || is_success || is_reading) && !tells_trouble(text)
}
