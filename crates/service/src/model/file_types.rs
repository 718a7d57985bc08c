//! Matches a file's extension with the types that a save dialog offers, and with the file's contents.

use deskhand_desktop::Error;
use deskhand_tree::{
    phrases::{mentions, spaced},
    text::quote_start,
};

/// The extensions of some formats, and how their files begin.
const SIGNATURES: [(&str, &[u8]); 7] = [
    ("pdf", b"%PDF"),
    ("docx xlsx pptx odt ods odp odg epub zip", b"PK"),
    ("png", b"\x89PNG"),
    ("jpg jpeg", b"\xff\xd8"),
    ("gif", b"GIF8"),
    ("webp", b"RIFF"),
    ("rtf", b"{\\rtf"),
];
/// Office files that have a password begin so.
const ENCRYPTED: &[u8] = b"\xd0\xcf\x11\xe0";

/// What to do about the type before a file is saved.
#[derive(Debug, PartialEq, Eq)]
pub enum Fit<'a> {
    Keep,
    Choose(&'a str),
    /// The name has no extension, and the app would add this one.
    Extend(String),
    /// The dialog does not save files of this type.
    None,
}

/// The extensions in a type's name, such as `Text (*.txt *.log)` or `Word (.docx)`.
fn extensions_in(name: &str) -> Vec<String> {
    let words = name.split([' ', '(', ')', ',', ';']);
    let words = words.filter_map(|it| it.trim_start_matches('*').strip_prefix('.'));
    let words = words.filter(|it| it.starts_with(char::is_alphanumeric));
    words.map(str::to_lowercase).collect()
}

/// Whether these are the options of a list of file types. One of folders can hold a name such as `.config`.
pub fn are_types(options: &[&str]) -> bool {
    options
        .iter()
        .any(|it| it.contains('(') && !extensions_in(it).is_empty())
}

/// The error for [`Fit::None`].
pub fn no_such_type(file_name: &str, types: &[&str]) -> Error {
    let mut extensions = Vec::from_iter(types.iter().flat_map(|it| extensions_in(it)));
    extensions.sort();
    extensions.dedup();
    Error::invalid(format!(
        "the dialog does not save the type of {}, only {}. It is still open. For another type, cancel it and look for an export command",
        quote_start(file_name, 200),
        quote_start(&extensions.join(" "), 400)
    ))
}

fn takes_any(name: &str) -> bool {
    name.contains("(*)") || name.contains("*.*") || mentions(&spaced(name), "all files")
}

/// `current` is the type that shows, and `types` are all that the dialog lists.
pub fn fit<'a>(file_name: &str, current: &str, types: &[&'a str]) -> Fit<'a> {
    let file_name = file_name.to_lowercase();
    // The end of "report v1.2" is no extension.
    let extension = file_name.rsplit_once('.').map(|(_, it)| it);
    let extension = extension.filter(|it| it.contains(char::is_alphabetic) && !it.contains(' '));
    let has_it =
        |name: &str| (extensions_in(name).iter()).any(|it| file_name.ends_with(&format!(".{it}")));
    if has_it(current) {
        return Fit::Keep;
    }
    // A type for this extension alone sets the format more surely than one for many.
    let fitting = types.iter().filter(|it| has_it(it));
    if let Some(name) = fitting.min_by_key(|it| extensions_in(it).len() > 4) {
        return Fit::Choose(name);
    }
    let own = extensions_in(current).into_iter().next();
    match (types.iter().find(|it| takes_any(it)), extension, own) {
        (Some(_), _, None) => Fit::Keep,
        // Whatever the name, the app would write the format that it offers.
        (Some(_), Some(wanted), Some(_)) if signature(wanted).is_some() => Fit::None,
        (Some(any), _, Some(_)) => Fit::Choose(any),
        (None, None, own) => own.map_or(Fit::Keep, Fit::Extend),
        (None, Some(_), _) => Fit::None,
    }
}

fn signature(extension: &str) -> Option<&'static [u8]> {
    let is_it = |names: &str| {
        names
            .split(' ')
            .any(|it| it.eq_ignore_ascii_case(extension))
    };
    let found = SIGNATURES.iter().find(|(names, _)| is_it(names));
    found.map(|(_, start)| *start)
}

/// Whether a file that begins so is known not to have the format of its extension.
pub fn is_other_format(extension: &str, start: &[u8]) -> bool {
    signature(extension).is_some_and(|own| !start.starts_with(own) && !start.starts_with(ENCRYPTED))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_type_follows_the_extension_or_the_name_is_refused() {
        let office = [
            "All Formats",
            "Text (.odt)",
            "Word (.docx)",
            "Other (.docx)",
        ];
        let fits = |name| fit(name, office[1], &office);
        assert_eq!(fits("a.odt"), Fit::Keep);
        assert_eq!(fits("a.DOCX"), Fit::Choose("Word (.docx)"));
        assert_eq!(fits("a.pdf"), Fit::None);
        assert_eq!(fits("a"), Fit::Extend("odt".into()));
        assert_eq!(fits("a v1.2"), Fit::Extend("odt".into()));

        let editor = ["All Files (*)", ".txt Files (*.txt)"];
        assert_eq!(fit("a.md", editor[0], &editor), Fit::Keep);
        assert_eq!(fit("a.md", editor[1], &editor), Fit::Choose(editor[0]));
        assert_eq!(fit("a.pdf", editor[1], &editor), Fit::None);
    }
}
