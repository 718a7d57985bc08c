//! Lets a flow expect a message or a title without storing private text.
//!
//! A message made of common words is written as a selector, and any other as a digest.

use deskhand_heal::{digest_of, is_digest, shortened};
use deskhand_tree::{Node, States, text::quote};

/// Words that apps use in status messages. A missing word only means that a message is stored as a
/// digest.
const COMMON_WORDS: &str = "a about accepted account add added address all already an and applied \
    archived are as at attached available back basket be been booked booking by cancelled canceled \
    cart change changed changes choose cleared clipboard closed comment complete completed confirm \
    confirmation confirmed connected copied could created customer data delete deleted details \
    disabled disconnected document done download downloaded draft edit email empty enabled entry \
    error export exported failed file files find finished folder for form found from has have hello \
    import imported in information installed invalid invoice is it item items last loaded logged \
    message moved new no not note nothing now of off ok on open opened options order out page paid \
    payment placed please preferences print profile properties published question ready received \
    record removed rename renamed replace replaced report request required reset restored result \
    results save saved search select selected sent settings signed started stopped submitted \
    success successful successfully task thank thanks the this to undone up update updated upload \
    uploaded was warning we welcome were with you your";

/// What follows one of these and a colon or "is" is a value, which will differ next time.
const VALUE_WORDS: &str = "code id key link number passphrase password pin reference secret token";

fn is_among(word: &str, words: &str) -> bool {
    let word = word.trim_end_matches(':').to_lowercase();
    words.split_whitespace().any(|it| it == word)
}

/// The part of a text that is likely to be shown again.
pub(crate) struct StableText {
    words: String,
    /// The name part of a selector for it.
    pub name: String,
}

impl StableText {
    /// Takes the longest run of words that holds no number, value or entered text.
    pub fn of(text: &str, entered: &[&str]) -> Option<Self> {
        let (runs, is_whole) = runs(text, entered);
        let words = runs.into_iter().max_by_key(String::len)?;
        let name = match is_whole {
            true => quote(text),
            false => format!("~{}", quote(&words)),
        };
        Some(Self { words, name })
    }

    /// Whether each of its words is a common one, or is in `written` anyway.
    pub fn is_common(&self, written: &str) -> bool {
        let is_gap = |c: char| !c.is_alphanumeric();
        let written = written.to_lowercase().replace(is_gap, " ");
        let mut words = self.words.split(is_gap).filter(|word| !word.is_empty());
        let known = [COMMON_WORDS, VALUE_WORDS, &written];
        words.all(|word| known.iter().any(|known| is_among(word, known)))
    }

    /// The value of a step's `expect_digest`.
    pub fn digest(&self, salt: &str) -> String {
        format!("{salt} {}", digest_of(&self.words, salt))
    }
}

/// Splits a text into its runs of stable words. Also returns whether the whole text is stable.
fn runs(text: &str, entered: &[&str]) -> (Vec<String>, bool) {
    let mut marked = text.to_owned();
    let entered = entered.iter().map(|text| text.trim());
    for entered in entered.filter(|text| text.len() >= 2) {
        marked = marked.replace(entered, "0");
    }
    let words = Vec::from_iter(marked.split_whitespace());
    let starts_value = |&at: &usize| match words[..at] {
        [.., word, "is" | "is:"] => is_among(word, VALUE_WORDS),
        [.., word] => word.ends_with(':') && is_among(word, VALUE_WORDS),
        [] => false,
    };
    let end = (0..words.len()).find(starts_value).unwrap_or(words.len());
    let is_variable = |word: &&str| word.contains(|c: char| c.is_numeric() || "/\\@•".contains(c));
    let runs = words[..end].split(is_variable).map(|run| {
        let run = run.join(" ");
        run.trim_matches(|c: char| !c.is_alphanumeric()).to_owned()
    });
    (
        runs.filter(|run| run.chars().count() >= 3).collect(),
        end == words.len() && !words.iter().any(is_variable),
    )
}

/// The salt and the digest in a step's `expect_digest`.
pub(crate) fn split_digest(expected: &str) -> Option<(&str, &str)> {
    expected
        .split_once(' ')
        .filter(|(_, digest)| is_digest(digest))
}

/// Whether the message with this digest shows. If it was not there `before`, it may have a word or
/// two more.
pub(crate) fn shows(expected: &str, before: Option<&Node>, now: &Node, entered: &[&str]) -> bool {
    let Some((salt, digest)) = split_digest(expected) else {
        return false;
    };
    let fits = |text: &String| digest_of(text, salt) == digest;
    let mut texts = now
        .walk()
        .filter(|node| !node.is(States::HIDDEN))
        .map(Node::caption);
    texts.any(|text| {
        let (runs, _) = runs(text, entered);
        let is_new = || before.is_some_and(|tree| tree.walk().all(|old| old.caption() != text));
        runs.iter().any(fits)
            || runs
                .iter()
                .flat_map(|run| shortened(run))
                .any(|it| fits(&it))
                && is_new()
    })
}

#[cfg(test)]
mod tests {
    use deskhand_tree::Role;

    use super::*;

    #[test]
    fn only_the_lasting_words_of_a_message_are_expected() {
        for (text, name) in [
            ("Order saved", r#""Order saved""#),
            ("Saved at 10:42", r#"~"Saved at""#),
            ("Thanks, Ada Byron!", r#"~"Thanks""#),
            ("Your new key is abcdefgh", r#"~"Your new key is""#),
            ("Password: correct horse battery staple", r#"~"Password""#),
        ] {
            let stable = StableText::of(text, &["Ada Byron"]).unwrap();
            assert_eq!(stable.name, name);
            assert!(stable.is_common(""), "{text}");
        }
        assert!(StableText::of("42", &[]).is_none());
    }

    #[test]
    fn any_other_message_is_expected_by_its_digest() {
        let stable = StableText::of("Befund für Ada: 3 Gallensteine entfernt", &["Ada"]).unwrap();
        assert!(!stable.is_common(r#"button "Gallensteine""#));
        assert!(stable.is_common(r#"button "Gallensteine entfernt""#));
        let (expected, before) = (stable.digest("salt"), Node::default());
        for (text, counts) in [
            ("Befund für Grace: 12 Gallensteine entfernt.", true),
            ("Gallensteine restlos entfernt", true),
            ("Befund für Grace: 12 Gallensteine gefunden", false),
        ] {
            let now = Node::new(Role::Text, text);
            assert_eq!(
                shows(&expected, Some(&before), &now, &["Grace"]),
                counts,
                "{text}"
            );
        }
    }
}
