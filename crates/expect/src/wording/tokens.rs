//! Splits a message into its words and its values: numbers, times, addresses and entered text.

use std::ops::Range;

/// These are a time by themselves.
const TIMES: &str = "ago today yesterday gestern heute";
/// These are part of a value that they stand beside.
const TIME_PARTS: &str = "am pm utc gmt ms s sec secs second seconds min mins minute minutes h hr \
    hour hours day days week weeks month months year years moment moments few \
    jan feb mar apr may jun jul aug sep sept oct nov dec january february march april june july \
    august september october november december mon tue wed thu fri sat sun monday tuesday \
    wednesday thursday friday saturday sunday \
    uhr vor sekunde sekunden minuten stunde stunden tag tagen";
/// What stands between a part and its whole, as in "2 of 3".
const OUT_OF: &str = "of von sur de van di av af z из";
/// A number after one of these, or after one of these and "code", is a code.
const CODE_WORDS: &str = "errno error exit http returned status \
    erreur errorcode fehler fehlercode fout foutcode statuscode";
/// In a message with one of these, so is a number of HTTP's that counts nothing.
const EXCHANGE_WORDS: &str = "answered api http replied request responded response result server \
    webhook anfrage antwort réponse requête respuesta solicitud";
/// How HTTP's commonest statuses go on after their number.
const REASONS: &str = "accepted bad conflict created forbidden found gateway internal moved no not \
    ok service too unauthorized unprocessable";
/// Marks that say no more than a message's words do.
const TICKS: &str = "✓✔✅🎉\u{fe0f}\u{fffc}";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// A word, a character of a script without spaces, or a symbol.
    Word,
    Value,
    /// "0 files saved" is not what "3 files saved" is.
    Zero,
    /// A part that equals its whole, as in "3 of 3".
    All,
    /// A word that may be a key or a password.
    Secret,
}

impl Kind {
    /// What a flow has in its place.
    pub fn slot(self) -> &'static str {
        match self {
            Self::Word => "",
            Self::Value => "{}",
            Self::Zero => "0",
            Self::All => "{all}",
            Self::Secret => "{word}",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Token {
    pub kind: Kind,
    /// In lower case, with a space between its parts.
    pub text: String,
    pub span: Range<usize>,
}

impl Token {
    pub fn is_slot(&self) -> bool {
        self.kind != Kind::Word && self.text.contains(self.kind.slot()) && self.kind != Kind::Zero
    }

    /// Whether [`coded_tokens`] has found it to be a code.
    pub fn is_code(&self) -> bool {
        self.kind == Kind::Word && self.text.chars().all(|c| c.is_ascii_digit())
    }

    pub fn is_number(&self) -> bool {
        self.text.chars().all(char::is_numeric)
    }
}

pub(super) fn is_among(word: &str, words: &str) -> bool {
    words.split_whitespace().any(|it| it == word)
}

/// With `finds_all`, "3 of 3" is one token.
pub(super) fn tokens(text: &str, entered: &[&str], finds_all: bool) -> Vec<Token> {
    grouped(split(text), entered, finds_all)
}

/// The same, but a status or error code is a word, since another one means something else.
pub(super) fn coded_tokens(text: &str, entered: &[&str], finds_all: bool) -> Vec<Token> {
    let mut tokens = split(text);
    for at in 0..tokens.len() {
        if is_code(text, &tokens, at) {
            tokens[at].kind = Kind::Word;
        }
    }
    grouped(tokens, entered, finds_all)
}

fn is_code(text: &str, tokens: &[Token], at: usize) -> bool {
    const MAX_DIGITS: usize = 5;
    let token = &tokens[at];
    if token.kind != Kind::Value || !token.is_number() || token.text.len() > MAX_DIGITS {
        return false;
    }
    let is = |it: &Token, words| is_among(&it.text, words);
    let follows_directly = |next: &&Token| text[token.span.end..next.span.start].trim().is_empty();
    let next = tokens.get(at + 1).filter(follows_directly);
    let is_http = token.text.parse().is_ok_and(
        |number: u32| matches!(number, 200..=208 | 300..=308 | 400..=431 | 451 | 500..=511),
    );
    let has_reason = is_http && next.is_some_and(|it| is(it, REASONS));
    let counts = next.is_some_and(|it| it.kind == Kind::Word) && !has_reason;
    match &tokens[..at] {
        [.., name, code] if code.text == "code" => {
            is(name, CODE_WORDS) || is(name, EXCHANGE_WORDS) || is(name, "return with")
        }
        [.., name] if is(name, CODE_WORDS) => !counts,
        [] => has_reason,
        // In "Request 204 created" it is the request's own number.
        [.., name] if name.text == "request" && next.is_some() => false,
        before => {
            let is_ok = has_reason && next.is_some_and(|it| it.text == "ok");
            is_ok || is_http && !counts && before.iter().any(|it| is(it, EXCHANGE_WORDS))
        }
    }
}

fn grouped(mut tokens: Vec<Token>, entered: &[&str], finds_all: bool) -> Vec<Token> {
    let mut entered = Vec::from_iter(entered.iter().map(|it| split(it)));
    entered.retain(|parts| parts.iter().any(|it| it.kind == Kind::Word));
    entered.sort_by_key(|parts| std::cmp::Reverse(parts.len()));
    for parts in &entered {
        merge(&mut tokens, parts.len(), Kind::Value, |run| {
            run.iter().zip(parts).all(|(a, b)| a.text == b.text)
        });
    }
    merge(&mut tokens, 2, Kind::Word, |run| {
        run[0].text == "out" && run[1].text == "of"
    });
    if finds_all {
        merge(&mut tokens, 3, Kind::All, |run| {
            let is_between = is_among(&run[1].text, OUT_OF) || run[1].text == "out of";
            let is_count = run[0].kind == Kind::Value && run[0].is_number();
            is_count && is_between && run[0].text == run[2].text
        });
    }
    join_times(&mut tokens);
    tokens
}

fn join_times(tokens: &mut Vec<Token>) {
    let is_value = |it: &Token| it.kind == Kind::Value;
    let is_part = |it: &Token| it.kind == Kind::Word && is_among(&it.text, TIME_PARTS);
    merge(tokens, 1, Kind::Value, |run| is_among(&run[0].text, TIMES));
    merge(tokens, 2, Kind::Value, |run| {
        let (a, b) = (&run[0], &run[1]);
        a.text == "just" && b.text == "now" || a.kind == Kind::Zero && is_part(b)
    });
    loop {
        let count = tokens.len();
        merge(tokens, 2, Kind::Value, |run| {
            let (a, b) = (&run[0], &run[1]);
            let is_one = is_among(&a.text, "a an about") && b.text.ends_with(" ago");
            is_value(a) && (is_value(b) || is_part(b)) || is_value(b) && (is_part(a) || is_one)
        });
        merge(tokens, 3, Kind::Value, |run| {
            is_value(&run[0]) && run[1].text == "at" && is_value(&run[2])
        });
        if tokens.len() == count {
            return;
        }
    }
}

/// Makes one token of each run of this length that `fits`.
fn merge(tokens: &mut Vec<Token>, length: usize, kind: Kind, fits: impl Fn(&[Token]) -> bool) {
    let mut at = 0;
    while let Some(run) = tokens.get(at..at + length) {
        if fits(run) {
            let token = Token {
                kind,
                text: Vec::from_iter(run.iter().map(|it| it.text.as_str())).join(" "),
                span: run[0].span.start..run[length - 1].span.end,
            };
            tokens.splice(at..at + length, [token]);
        }
        at += 1;
    }
}

fn split(text: &str) -> Vec<Token> {
    let mut tokens = Vec::new();
    let mut at = 0;
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        let slots = [Kind::Value, Kind::All, Kind::Secret];
        let (kind, length) = if let Some(kind) = slots.iter().find(|it| rest.starts_with(it.slot()))
        {
            (Some(*kind), kind.slot().len())
        } else if first == '/' && is_fraction_bar(text, at) {
            tokens.push(Token {
                kind: Kind::Word,
                text: "of".into(),
                span: at..at + 1,
            });
            (None, 1)
        } else if let Some(value) = value_at(text, at) {
            let is_zero = value.contains('0') && value.chars().all(|c| "0.,%$€£¥".contains(c));
            (
                Some(if is_zero { Kind::Zero } else { Kind::Value }),
                value.len(),
            )
        } else if is_letter(first) {
            (
                Some(Kind::Word),
                rest.find(|c| !is_letter(c)).unwrap_or(rest.len()),
            )
        } else {
            let kind = (!is_punctuation(first)).then_some(Kind::Word);
            (kind, first.len_utf8())
        };
        tokens.extend(kind.map(|kind| Token {
            kind,
            text: rest[..length].to_lowercase(),
            span: at..at + length,
        }));
        at += length;
    }
    tokens
}

/// The number, code, address or path that starts here.
fn value_at(text: &str, start: usize) -> Option<&str> {
    /// No value is longer, which also bounds the work for each character.
    const MAX_CHARS: usize = 300;
    let rest = &text[start..];
    let is_digit = |c: char| c.is_numeric() && !stands_alone(c);
    let is_body = |c: char| is_letter(c) || is_digit(c) || c == '•';
    if !rest.starts_with(|c| is_body(c) || "#$€£¥/~".contains(c)) {
        return None;
    }
    let mut end = 0;
    for (at, c) in rest.char_indices().take(MAX_CHARS) {
        let (left, right) = (&rest[..at], &rest[at + c.len_utf8()..]);
        let is_inside = left.ends_with(is_digit) && right.starts_with(is_digit);
        let joins = match c {
            '/' => !is_fraction_bar(text, start + at),
            ':' => is_inside || right.starts_with(['/', '\\']),
            ',' => is_inside,
            '?' | '&' | '=' => left.contains("://"),
            _ => "-_.\\@+~#$€£¥%".contains(c),
        };
        if is_body(c) || joins && "%€/".contains(c) {
            end = at + c.len_utf8();
        } else if !joins {
            break;
        }
    }
    let value = &rest[..end];
    let is_path = value.starts_with(['/', '~']) && value.matches('/').count() > 1;
    let is_value = value.contains(|c| is_digit(c) || "@\\•".contains(c)) || value.contains("://");
    (is_path || is_value).then_some(value)
}

/// Whether the slash at this place is that of "2/3", and not of a date or a path.
fn is_fraction_bar(text: &str, at: usize) -> bool {
    let is_part = |c: char| c.is_ascii_alphanumeric() || "/{}".contains(c);
    let left = text[..at].rsplit(|c| !is_part(c)).next();
    let right = text[at + 1..].split(|c| !is_part(c)).next();
    [left, right]
        .into_iter()
        .flatten()
        .all(|side| side == "{}" || !side.is_empty() && side.chars().all(|c| c.is_ascii_digit()))
}

/// Whether it is part of a word, as a combining mark is too.
fn is_letter(c: char) -> bool {
    let is_mark = matches!(c, '\u{300}'..='\u{dff}') && !is_punctuation(c);
    (c.is_alphabetic() || is_mark) && !c.is_numeric() && !stands_alone(c)
}

/// Whether it is of a script that sets no space between a word and a number.
fn stands_alone(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' | '\u{2e80}'..='\u{faff}')
        || c >= '\u{20000}'
}

/// A question mark is not among these: "Delete file?" has deleted nothing.
fn is_punctuation(c: char) -> bool {
    c.is_whitespace()
        || c.is_ascii_punctuation() && c != '?'
        || matches!(c, '\u{2000}'..='\u{2046}' | '\u{2066}'..='\u{2069}' | '\u{3008}'..='\u{3011}')
        || "¡«»·、。！，：；（）．।،".contains(c)
        || TICKS.contains(c)
}
