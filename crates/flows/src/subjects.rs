//! Keeps a step's subject as digests, and compares that with a live one.

use std::collections::HashSet;

use deskhand_heal::{digest_of, fine_digest_of};
use deskhand_tree::{
    subject::{Difference, Kind, Record, Subject, Text, gist, title_words},
    text::normalize,
};

use crate::{Values, placeholders};

/// How many of a record's other texts are kept, to tell it from a namesake.
const MAX_DETAILS: usize = 4;
/// A shorter value, such as a quantity, is in a record's name only by chance.
const MIN_VALUE_CHARS: usize = 3;

/// Writes texts as digests, with placeholders for the values of parameters.
#[derive(Default)]
pub(crate) struct Digests {
    salt: String,
    /// Normalized, as the texts of a subject are.
    values: Values,
    /// The same with the short ones, which may stand where a longer one was recorded.
    all_values: Values,
}

impl Digests {
    pub fn new(salt: &str, values: &Values) -> Self {
        let values = values
            .iter()
            .map(|(name, value)| (name.clone(), normalize(value)));
        let all_values = Values::from_iter(values);
        let mut values = all_values.clone();
        values.retain(|_, value| value.chars().count() >= MIN_VALUE_CHARS);
        Self {
            salt: salt.to_owned(),
            values,
            all_values,
        }
    }

    fn template(&self, form: &str) -> String {
        placeholders::insert(form, &self.values)
    }

    fn has_parameter(&self, text: &Text) -> bool {
        !placeholders::names(&self.template(&text.form)).is_empty()
    }

    /// Whether a parameter's value is among the texts that identify a record.
    pub fn names(&self, record: &Record) -> bool {
        record.key.iter().any(|text| self.has_parameter(text))
    }

    /// Returns a subject as a context stores it. `in_selectors` are the parameters by which the flow
    /// picks records.
    pub fn seal(&self, subject: &Subject, in_selectors: &[String]) -> Subject {
        let mut subject = subject.clone();
        self.drop_dependents(&mut subject, in_selectors);
        let Subject {
            record,
            around,
            statement,
            selection,
            is_item,
            ..
        } = &mut subject;
        record.rest.retain(|text| {
            *is_item && !matches!(text.kind, Kind::Passing | Kind::Time | Kind::Label)
        });
        record.rest.truncate(MAX_DETAILS);
        self.seal_texts(&mut record.key, !*is_item, true);
        self.seal_texts(&mut record.rest, false, false);
        self.seal_texts(around, true, true);
        self.seal_texts(statement, true, true);
        for item in selection {
            item.rest.clear();
            self.seal_texts(&mut item.key, false, true);
        }
        if !subject.document.is_empty() {
            subject.document = digest_of(&self.template(&document_words(&subject)), &self.salt);
        }
        subject.site.clear();
        subject
    }

    /// Drops the texts that go with a parameter's value, as an address goes with a name, and so will
    /// be others for another value.
    fn drop_dependents(&self, subject: &mut Subject, in_selectors: &[String]) {
        let selected = subject.selection.iter().flat_map(Record::texts);
        let is_named = (subject.record.texts().chain(selected))
            .chain(subject.around.iter().chain(&subject.statement))
            .any(|text| self.has_parameter(text));
        let is_given = is_named || !in_selectors.is_empty();
        // The title of a record's own page goes with that record.
        if is_named && !subject.is_item && subject.selection.is_empty() && !subject.site.is_empty()
        {
            subject.document.clear();
        }
        // Any parameter may decide an amount.
        let is_fixed =
            |text: &Text| !is_given && (text.kind != Kind::Figure || self.values.is_empty());
        let Subject {
            record,
            around,
            statement,
            selection,
            is_item,
            ..
        } = subject;
        statement.retain(|text| self.has_parameter(text) || is_fixed(text));
        // A later text may have the value only by chance, as a mail address may have a name.
        let first_with_each = || {
            let mut seen = HashSet::new();
            move |text: &Text| {
                let count = seen.len();
                seen.extend(placeholders::names(&self.template(&text.form)));
                seen.len() > count
            }
        };
        for item in selection.iter_mut().chain(is_item.then_some(&mut *record)) {
            if item.key.iter().any(|text| self.has_parameter(text)) {
                let leads = self.has_parameter(&item.key[0]);
                item.key.retain(first_with_each());
                item.rest.clear();
                // A name or a code has to be the first of its kind in its row, and a sentence does not.
                for text in item.key.iter_mut().filter(|_| !leads) {
                    text.kind = Kind::Sentence;
                }
            }
        }
        let picks = |text: &Text| {
            (placeholders::names(&self.template(&text.form)).iter())
                .any(|it| in_selectors.contains(it))
        };
        let mut is_dependent = around
            .iter()
            .chain(record.key.iter().filter(|_| !*is_item))
            .any(picks);
        for texts in [Some(around), (!*is_item).then_some(&mut record.key)]
            .into_iter()
            .flatten()
        {
            let mut is_first = first_with_each();
            texts.retain(|text| {
                let is_kept = is_first(text) || !is_dependent;
                is_dependent |= self.has_parameter(text);
                is_kept
            });
        }
    }

    /// A fine digest gives a short number away, so only the texts that matter most get one.
    fn seal_texts(&self, texts: &mut [Text], by_gist: bool, is_key: bool) {
        let first_code = texts.iter().position(|text| text.kind == Kind::Code);
        let has_name = texts
            .iter()
            .any(|text| matches!(text.kind, Kind::Name | Kind::Code));
        for (index, text) in texts.iter_mut().enumerate() {
            let is_fine = is_key && (index == 0 || Some(index) == first_code || !has_name);
            let digest = if is_fine { fine_digest_of } else { digest_of };
            let template = self.template(&text.form);
            text.form = digest(
                &if by_gist { gist(&template) } else { template },
                &self.salt,
            );
            (text.shown, text.label) = Default::default();
        }
    }

    fn fits(&self, digest: &str, form: &str, by_gist: bool) -> bool {
        let mut forms = vec![
            placeholders::escape(form),
            self.template(form),
            placeholders::insert(form, &self.all_values),
        ];
        forms.dedup();
        forms.into_iter().any(|form| {
            let form = if by_gist { gist(&form) } else { form };
            [fine_digest_of, digest_of]
                .iter()
                .any(|digest_of| digest_of(&form, &self.salt) == digest)
        })
    }

    /// Puts back those texts of a sealed subject that the live one has.
    fn open(&self, sealed: &Subject, live: &Subject) -> Subject {
        let selected = live.selection.iter().flat_map(Record::texts);
        let others = live.around.iter().chain(&live.statement).chain(selected);
        let known = Vec::from_iter(live.record.texts().chain(others));
        let open = |texts: &mut Vec<Text>, by_gist: bool| {
            for text in texts {
                if let Some(found) = known
                    .iter()
                    .find(|it| self.fits(&text.form, &it.form, by_gist))
                {
                    (text.form, text.shown) = (found.form.clone(), found.shown.clone());
                    // One value of a parameter may be a name, and the next a code.
                    let is_value = self.all_values.values().any(|it| *it == found.form);
                    if text.kind != Kind::Sentence && (is_value || self.has_parameter(found)) {
                        text.kind = found.kind;
                    }
                }
            }
        };
        let mut subject = sealed.clone();
        open(&mut subject.record.key, !sealed.is_item);
        open(&mut subject.record.rest, false);
        open(&mut subject.around, true);
        open(&mut subject.statement, true);
        (subject.selection.iter_mut()).for_each(|item| open(&mut item.key, false));
        subject
    }

    /// Says how the live subject is another record than the sealed one.
    pub fn difference(&self, sealed: &Subject, live: &Subject) -> Option<Difference> {
        self.open(sealed, live).difference(live)
    }

    /// Whether the live subject lacks a text that identifies the sealed one.
    pub fn is_missing(&self, sealed: &Subject, live: &Subject) -> bool {
        self.open(sealed, live).is_missing_in(live)
    }

    /// Whether the live record also has the details of the sealed one, such as its amount.
    pub fn has_details(&self, sealed: &Subject, live: &Subject) -> bool {
        let opened = self.open(sealed, live).record.rest;
        opened.iter().all(|text| !text.shown.is_empty())
            && sealed.record.key.len() >= live.record.key.len()
    }

    pub fn is_same_document(&self, sealed: &Subject, live: &Subject) -> bool {
        sealed.document.is_empty() || self.fits(&sealed.document, &document_words(live), false)
    }
}

/// The words of a subject's title. A window's last part is its app's name, which an upgrade may change.
/// All new documents are one, however they are numbered.
fn document_words(subject: &Subject) -> String {
    const NEW: [&str; 5] = [
        "untitled",
        "unbenannt",
        "sans titre",
        "sin título",
        "senza nome",
    ];
    let title = &subject.document[..];
    let cuts = [" - ", " – ", " — "].map(|it| title.rfind(it));
    let cut = cuts
        .into_iter()
        .max()
        .flatten()
        .filter(|_| subject.site.is_empty());
    let words = title_words(&title[..cut.unwrap_or(title.len())]);
    let numberless = words.trim_end_matches(|c: char| c.is_ascii_digit() || c == ' ');
    String::from(if NEW.contains(&numberless) {
        numberless
    } else {
        &words
    })
}

/// Returns a step's `site` for the site of a page: a placeholder, if a parameter gives its address.
/// All local files count as one site.
pub(crate) fn written_site(site: &str, parameters: &Values) -> Option<String> {
    let given = parameters
        .iter()
        .find(|(_, value)| is_same_site(value, site));
    match given {
        _ if site.is_empty() => None,
        _ if site.starts_with("file:") => Some("file://".into()),
        Some((name, _)) => Some(placeholders::placeholder(name)),
        None => Some(placeholders::escape(site)),
    }
}

/// Whether an address, which may lack its scheme and have a path, is on this site.
pub(crate) fn is_same_site(address: &str, site: &str) -> bool {
    let parts = |text: &str| {
        let text = text.trim().to_lowercase();
        let (scheme, rest) = text.split_once("://").unwrap_or(("", &text));
        let host = rest.split(['/', '?', '#']).next().unwrap_or("");
        (scheme.to_owned(), host.to_owned())
    };
    let ((scheme, host), (own_scheme, own_host)) = (parts(address), parts(site));
    host == own_host && (scheme == own_scheme || scheme.is_empty() && !host.is_empty())
}

#[cfg(test)]
mod tests {
    use deskhand_tree::{Node, Role, subject::subject};

    use super::*;

    fn customer(name: &str, mail: &str) -> Subject {
        let page = Node::new(Role::Window, "CRM").with_children([
            Node::new(Role::Heading, "Customer"),
            Node::new(Role::Text, format!("Name: {name}")),
            Node::new(Role::Text, format!("Email: {mail}")),
            Node::new(Role::Button, "Delete"),
        ]);
        subject(&page, &[3])
    }

    #[test]
    fn a_sealed_subject_has_no_text_and_still_tells_records_apart() {
        let (digests, ada) = (
            Digests::new("salt", &Values::new()),
            customer("Ada", "ada@example.com"),
        );
        let sealed = digests.seal(&ada, &[]);
        assert!(!format!("{sealed:?}").to_lowercase().contains("ada"));
        assert_eq!(digests.difference(&sealed, &ada), None);
        let namesake = digests.difference(&sealed, &customer("Ada", "byron@example.com"));
        assert_eq!(
            namesake.unwrap().to_string(),
            r#"it is for "byron@example.com", and not for the recorded one"#
        );
    }

    #[test]
    fn a_parameter_stands_for_its_whole_record() {
        let digests = |who: &str| Digests::new("salt", &Values::from([("who".into(), who.into())]));
        let (ada, bob) = (
            customer("Ada", "ada@example.com"),
            customer("Bob", "b@example.com"),
        );
        let sealed = digests("Ada").seal(&ada, &[]);
        assert_eq!(digests("Bob").difference(&sealed, &bob), None);
        assert!(digests("Bob").difference(&sealed, &ada).is_some());
        assert_eq!(
            digests("Cy").difference(&sealed, &customer("Cy", "c@example.com")),
            None
        );
        assert!(digests("Cy").difference(&sealed, &bob).is_some());
        assert!(
            digests("Bob")
                .difference(&sealed, &customer("Bob Ray", "b@example.com"))
                .is_some()
        );
    }

    #[test]
    fn a_document_is_its_title_without_the_name_of_its_app() {
        let digests = Digests::new("salt", &Values::new());
        let titled = |title: &str| Subject {
            document: title.into(),
            ..Subject::default()
        };
        for (was, now, is_same) in [
            ("Taxes - Files", "Taxes — File Manager", true),
            ("Untitled 1 - Editor", "*Untitled 2 - Editor", true),
            ("Taxes - Files", "Photos - Files", false),
            ("Report 1 - Editor", "Report 2 - Editor", false),
        ] {
            let sealed = digests.seal(&titled(was), &[]);
            assert_eq!(
                digests.is_same_document(&sealed, &titled(now)),
                is_same,
                "{now}"
            );
        }
    }

    #[test]
    fn a_site_is_its_scheme_host_and_port() {
        for (address, site, is_same) in [
            ("https://shop.example", "https://shop.example", true),
            ("Shop.example/cart?x=1", "https://shop.example", true),
            ("file://", "file:///home/ada/page.html", true),
            ("http://shop.example", "https://shop.example", false),
            ("https://shop.example", "https://shop.example:8443", false),
            ("https://shop.example", "https://shop.example.org", false),
            ("https://shop.example", "", false),
            ("", "file:///page.html", false),
        ] {
            assert_eq!(is_same_site(address, site), is_same, "{address}, {site}");
        }
    }
}
