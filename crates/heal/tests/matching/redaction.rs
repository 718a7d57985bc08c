//! What a stored tree gives away, and what is still found from it.

use deskhand_heal::{Caution, Element, Recognised, Redaction, heal};

use crate::cases::window;

const SALT: &str = "salt";

/// What a flow keeps of a window, for a step whose selector has only these names.
pub fn stored(tree: &Element, target: &[usize], named: &[String]) -> Element {
    let redaction = Redaction::new(tree, &[target.to_vec()], named, SALT);
    tree.with_texts(&|text| Some(redaction.apply(text)))
}

pub fn restored(stored: &Element, live: &Element) -> [Element; 2] {
    Recognised::new(stored, live, SALT, |_| Vec::new()).restore(stored, live)
}

fn found([old, new]: [Element; 2], target: &[usize]) -> Option<Vec<usize>> {
    let finding = heal(&old, &new, Caution::Balanced).find(target).unwrap();
    finding.new.filter(|_| finding.verdict.is_found())
}

fn store(text: &str) -> (Element, Vec<usize>) {
    let (tree, target) = window(text);
    let target = target.unwrap();
    (stored(&tree, &target, &[]), target)
}

#[test]
fn only_the_target_its_containers_and_its_look_alikes_are_readable() {
    for (text, expected) in [
        (
            "text Gout, group Billing [*button Save, button Save as, button Undo], link Save Ada",
            "Billing, Save, Save as",
        ),
        (
            "table Patients [row Ada Gout Edit [cell Ada, cell Gout, cell [*button Edit #edit-ada]], \
             row Bob Flu Edit [cell Bob, cell Flu, cell [button Edit]]]",
            "Patients, Edit, Edit",
        ),
        ("list [*listitem Ada, listitem Ada Byron]", ""),
        (
            "group Ada [*button Edit], group Bob [button Edit]",
            "Edit, Edit",
        ),
        (
            "paragraph Key qwrtzp [text Key qwrtzp, *button Copy]",
            "Copy",
        ),
        (
            "group Ada has gout [text Ada, text has gout, *button Edit]",
            "Edit",
        ),
        (
            "*link Inbox, link Inbox Ada, tab Inbox Bob, img Ada",
            "Inbox",
        ),
        (
            "menuitem Recent [*menuitem Notes, menuitem Divorce, menuitem Notes 2.txt]",
            "Recent, Notes",
        ),
        (
            "*button Call, button Call Ada, button Call Bob, button Call Cy, button Call Di",
            "Call",
        ),
        ("text Key qwrtzp, *textbox", ""),
        (
            "document Mail of ada@example.org 4821 [*button Send]",
            "… … … …, Send",
        ),
    ] {
        let (tree, _) = store(text);
        let texts = tree.walk().skip(1).flat_map(|it| [&it.name, &it.id]);
        let words = texts.map(|text| text.split('‹').next().unwrap().trim());
        let readable = Vec::from_iter(words.filter(|words| !words.is_empty()));
        assert_eq!(readable.join(", "), expected, "{text}");
    }
}

/// Whoever has the file knows the salt and can guess the rest of the window.
#[test]
fn trying_candidates_does_not_find_a_number() {
    for text in [
        "text Your PIN is NUMBER, *button OK",
        "text PIN, text NUMBER, *button Copy, text PUK, text 9911, button Copy",
        "row Door NUMBER Edit [cell Door, cell NUMBER, *button Edit], row [cell Safe, cell 9911, button Edit]",
        "listitem [text Door: NUMBER, *button Edit], listitem [text Safe: 9911, button Edit]",
        "listitem [text NUMBER, *button Copy], text 2024",
        "dialog Code NUMBER [text NUMBER #pin-NUMBER, *button OK]",
    ] {
        let with = |number: u32| store(&text.replace("NUMBER", &number.to_string())).0;
        let file = with(4821);
        let fits = (4500..4810).filter(|&number| with(number) == file);
        assert_eq!(fits.count(), 10, "one number in 31 fits {text}");
    }
    let digit = |digit: u32| store(&format!("text {digit}, *button OK")).0;
    assert_eq!(digit(4), digit(7));
}

#[test]
fn a_record_is_followed_by_its_number_and_never_taken_for_another() {
    for shape in [
        "row [cell INV-NUMBER, cell Open, *button Pay]",
        "row [cell NUMBER, cell Open, *button Pay]",
        "generic [heading Order NUMBER, *button Pay]",
        "text Order NUMBER, *button Pay",
        "text NUMBER, *button Pay",
    ] {
        let list = |numbers: &[u32]| {
            let rows = numbers.iter().map(|&number| {
                let mark = if number == 1002 { "*" } else { "" };
                shape
                    .replace("NUMBER", &number.to_string())
                    .replace('*', mark)
            });
            let rows = Vec::from_iter(rows).join(", ");
            format!("heading Orders of this week, generic [{rows}], link Imprint")
        };
        // 1033 and 1064 have the same coarse digest as 1002.
        let recorded = list(&[1001, 1002, 1003, 1033]);
        let (old, target) = store(&recorded);
        for numbers in [
            &[1001, 1002, 1003, 1033][..],
            &[1064, 1033, 1001, 1002, 1003],
            &[1001, 1064, 1003, 1033],
            &[1001, 1033, 1003],
        ] {
            let (new, expected) = window(&list(numbers));
            let from_digests = found(restored(&old, &new), &target);
            let from_texts = found([window(&recorded).0, new], &target);
            assert_eq!(from_digests, from_texts, "{shape} in {numbers:?}");
            // A bare number does not let the matcher follow a row that has moved.
            let may_stop = !shape.contains("INV") && !shape.contains("Order") && numbers.len() > 4;
            assert!(
                from_digests == expected || from_digests.is_none() && may_stop,
                "{shape} in {numbers:?}"
            );
        }
    }
}

#[test]
fn a_number_that_fits_by_chance_among_new_ones_does_not_count() {
    let card = |number: u32| format!("generic [heading Order {number}, button Pay]");
    let (old, target) = store(&card(1002).replace("button", "*button"));
    let (new, _) = window(&[1032, 1033, 1034].map(card).join(", "));
    assert_eq!(found(restored(&old, &new), &target), None);
}

#[test]
fn a_title_a_hidden_text_and_the_unnamed_rest_of_a_name_are_not_readable() {
    let (tree, target) = window(
        "document Ada Byron - Patients [group Visits of Cy Twombly [group Billing [\
         *button Remove Bob Ray, button Remove Bob Ray too]]]",
    );
    let mut redaction = Redaction::new(&tree, &[target.unwrap()], &["Remove".into()], SALT);
    redaction.hide(["Cy Twombly"]);
    let names = tree.walk().skip(1).map(|it| redaction.apply(&it.name));
    let readable = names.map(|name| name.split('‹').next().unwrap().trim().to_owned());
    assert_eq!(
        Vec::from_iter(readable).join(", "),
        "… … - …, Visits of … …, Billing, Remove … …, Remove … … too"
    );
}

#[test]
fn a_page_is_known_by_its_digest_after_its_title_has_changed_a_little() {
    let page = |title: &str| format!("document {title} [text Name, textbox, *button Save]");
    let long = "Orders of the week | North and East | Shop - Browser";
    for (was, is) in [
        ("Orders - Shop", "Orders - Shop"),
        ("Orders - Shop", "Open Orders - Shop"),
        (long, &format!("Open {long}")),
    ] {
        let (old, target) = store(&page(was));
        let (new, expected) = window(&page(is));
        let [old, new] = restored(&old, &new);
        assert_eq!(old.children[0].name, was);
        assert_eq!(found([old, new], &target), expected, "{is}");
    }
}
