use deskhand_tree::{Selector, selector::Name};

use super::*;

/// Whether a flow that was recorded with one message accepts another, in words and as a digest.
#[track_caller]
fn accepts(recorded: &str, shown: &str) -> bool {
    let pattern = Pattern::of(recorded, &["Ada Byron"]).unwrap();
    let mut selector: Selector = pattern.name().parse().unwrap();
    let name = selector.steps.remove(0).name.unwrap();
    let wording = match &name {
        Name::Is(text) => Wording::Is(text),
        Name::Contains(text) => Wording::Contains(text),
    };
    let entered = ["Grace", "Order"];
    let fits = wording.fits(shown, &entered);
    let digest = pattern.digest("salt");
    let by_digest = Wording::Digest(&digest).fits(shown, &entered);
    assert_eq!(by_digest, fits, "{name:?} and its digest, for {shown}");
    fits
}

#[test]
fn a_flow_has_slots_for_what_will_differ() {
    for (text, name) in [
        ("Order saved", r#""Order saved""#),
        ("Saved at 10:42 PM", r#""Saved at {}""#),
        ("Order #1002 paid: $12.50", r#""Order {} paid: {}""#),
        ("Saved 3 of 3, 0 failed", r#""Saved {all}, 0 failed""#),
        ("Page 2/5", r#""Page {}/{}""#),
        ("Thanks, Ada Byron!", r#""Thanks, {}!""#),
        ("Sent to ada@example.org.", r#""Sent to {}.""#),
        ("Saved in /home/ada/notes", r#""Saved in {}""#),
        ("Your new key is abcd!efgh", r#"~"Your new key is""#),
        ("Password: correct horse", r#""Password: {word} {word}""#),
        ("Your password is changed", r#""Your password is changed""#),
    ] {
        let pattern = Pattern::of(text, &["Ada Byron"]).unwrap();
        assert_eq!(pattern.name(), name);
        assert!(pattern.is_common(""), "{text}");
        assert!(accepts(text, &text.replace("Ada Byron", "Grace")), "{text}");
    }
    assert!(Pattern::of("42", &[]).is_none());
    let private = Pattern::of("3 Gallensteine entfernt", &[]).unwrap();
    assert!(!private.is_common(r#"button "Gallensteine""#));
    assert!(private.is_common(r#"button "Gallensteine entfernt""#));
}

#[test]
fn harmless_differences_are_accepted() {
    for (recorded, shown) in [
        ("Order saved", "✓ Your order has been saved successfully!"),
        ("Colour Settings", "Color settings…"),
        ("Order 7 saved", "Order INV-1002 saved."),
        ("1 item deleted", "12 items deleted"),
        ("1 entry was moved", "1,200 entries were moved"),
        ("1 Datei kopiert", "3 Dateien kopiert"),
        ("1 fichier supprimé", "2 fichiers supprimés"),
        ("Saved just now", "Saved 5 min ago"),
        ("Saved a few seconds ago", "Saved yesterday at 9:05 am"),
        ("Saved 2 hours ago", "Saved 0 seconds ago"),
        ("Booked for Mon, Jan 4", "Booked for Tuesday, 2 March 2027"),
        ("Saved 3 of 3", "Saved 5/5"),
        ("Step 2 of 3", "Step 2 of 2"),
        ("Added Ada Byron", "Added GRACE"),
        ("Added Ada Byron", "Added 007"),
        ("已保存3项", "已保存12项。"),
        ("已保存Ada Byron", "已保存Grace"),
        ("Your new key is abcdefgh", "Your new key is qrstuv"),
    ] {
        assert!(accepts(recorded, shown), "{shown}");
    }
}

#[test]
fn any_other_difference_is_refused() {
    for (recorded, shown) in [
        ("Password changed", "Password change failed"),
        ("Password changed", "Password change"),
        ("Order saved", "Order saved with errors"),
        ("Order saved", "Order partially saved"),
        ("Order saved", "Order unsaved"),
        ("Order saved", "Order saved?"),
        ("Order saved", "❌ Order saved"),
        ("Order saved", "Order saved: 0 of 3"),
        ("Order saved", "Order"),
        ("Order saved: 3 of 3", "Order saved: 0 of 3"),
        ("Order saved: 3 of 3", "Order saved: 2 of 3"),
        ("Order saved: 3/3", "Order saved: 2/3"),
        ("3 rows saved", "0 rows saved"),
        ("3 saved, 0 failed", "3 saved, 2 failed"),
        ("Rows saved:3", "Rows failed:3"),
        ("Payment 12 sent", "Payment 12 declined"),
        ("Payment 12 sent", "Payment 12 may be sent"),
        ("Added Ada Byron", "Added nobody"),
        ("Added Ada Byron", "Added Grace twice"),
        ("Bestelling opgeslagen", "Bestelling niet opgeslagen"),
        ("保存", "未保存"),
        ("已保存3项", "未保存3项"),
        ("3개 저장됨", "3개 저장 안 됨"),
        ("Your code is 123456", "Your code is expired"),
        ("Your new key is abcdefgh", "Your new key is not ready"),
        ("Your password is changed", "Your password is wrong"),
    ] {
        assert!(!accepts(recorded, shown), "{shown}");
    }
}

#[test]
fn a_part_of_a_message_may_have_only_values_beside_it() {
    for (part, shown, fits) in [
        ("Saved at", "Saved at 10:42", true),
        ("Thanks", "Thanks, Grace!", true),
        ("items deleted", "1 item deleted", true),
        ("Order saved", "Order saved: 3 of 3", true),
        ("1002", "1002 5", true),
        ("Order saved", "Order saved: 0 of 3", false),
        ("Order saved", "Order saved 2/3", false),
        ("Order saved", "Order saved with 2 errors", false),
        ("items deleted", "0 items deleted", false),
        ("saved", "Not saved", false),
        ("Order saved", "Order 404 saved", false),
        ("保存", "未保存", false),
        ("Order 12", "Order 123", false),
        ("Your new key is", "Your new key is invalid", false),
    ] {
        assert_eq!(
            Wording::Contains(part).fits(shown, &["Grace"]),
            fits,
            "{shown}"
        );
    }
}

#[test]
fn a_part_of_a_message_may_have_harmless_words_beside_it() {
    for (part, shown) in [
        ("saved", "Order 12 saved"),
        ("saved", "All your changes have been saved."),
        ("saved", "Status: Saved"),
        ("Saved", "Saved 3 entries to notes.txt"),
        ("saved", "The project “Blue Moon” was saved at 10:42"),
        ("sent", "Thanks! Message sent to ada@example.org"),
        ("Order 12", "Order 12 saved"),
        ("successfully", "Profile updated successfully"),
        ("Thanks", "Thanks, Ada"),
        ("Thanks", "Thanks, Ada Byron! Your order has been placed."),
        ("Thank you", "Thank you for your feedback"),
        ("Welcome", "Welcome back, Jean-Luc"),
        ("not saved", "Error: order not saved"),
        ("opgeslagen", "Bestelling 12 opgeslagen"),
    ] {
        assert!(Wording::Contains(part).fits(shown, &[]), "{shown}");
    }
}

#[test]
fn a_part_of_a_message_may_have_no_other_words_beside_it() {
    for (part, shown) in [
        ("saved", "Order 12 not saved"),
        ("saved", "Order saved with errors"),
        ("saved", "Order partially saved"),
        ("saved", "Order provisionally saved"),
        ("saved", "Order saved as draft"),
        ("saved", "Order saved as “Draft”"),
        ("saved", "Order saved: \"disk full\""),
        ("saved", "Order saved?"),
        ("saved", "Order to be saved"),
        ("saved", "Error: order saved"),
        ("saved", "No changes saved"),
        ("saved", "0 orders saved"),
        ("saved", "Orders: 0. Changes saved"),
        ("saved", "2 of 3 orders saved"),
        ("saved", "2 in 3 orders saved"),
        ("saved", "not_saved.txt"),
        ("sent", "Message sent back"),
        ("deleted", "Deleted files added"),
        ("opgeslagen", "Bestelling niet opgeslagen"),
        ("Order 12", "Order 13, item 12"),
        ("Order 12", "Order 12 cancelled"),
        ("Thanks", "Thanks, but no"),
        ("Thanks", "Thanks, Payment Bounced"),
        ("Thanks", "Thanks. Unfortunately"),
        ("Thanks", "Thanks, Ada. Your card was declined."),
        ("Welcome", "Welcome, Guest"),
    ] {
        assert!(!Wording::Contains(part).fits(shown, &[]), "{shown}");
    }
}

#[test]
fn a_number_that_is_spelled_out_must_be_that_number() {
    assert!(Wording::Is("Total: 42").fits("total 42.", &[]));
    assert!(!Wording::Is("Total: 42").fits("Total: 43", &[]));
    assert!(!Wording::Is("Saved Ada").fits("Saved Grace", &["Grace"]));
}

#[test]
fn a_description_says_nothing_of_what_was_done() {
    for (text, describes) in [
        ("\"saved games\" | 0 bytes | plain text document", true),
        ("2 Dateien, 3 GB frei", true),
        ("Nothing selected", true),
        ("\"budget.txt\" deleted", false),
        ("3 files moved", false),
        ("Gelöscht", false),
    ] {
        assert_eq!(is_description(text), describes, "{text}");
    }
}

#[test]
fn the_place_of_a_caret_is_told_from_a_report_that_has_one() {
    for (text, is_caret) in [
        ("line: 1 / 2 col: 15 sel: 4 INS MOD scope: unknown", true),
        ("Ln 1, Col 8", true),
        ("Zeile 3, Spalte 1", true),
        ("Error at line 3, column 4", false),
        ("Column 2 deleted", false),
        ("Column hidden", false),
    ] {
        assert_eq!(tells_caret(text), is_caret, "{text}");
    }
}

#[test]
fn any_text_can_be_read() {
    let marks = [
        "/", "{", "}", "é", "0", "未", " ", "id:", "•", "€", "~", "İ", "?",
    ];
    for a in marks {
        for (b, c) in marks.iter().flat_map(|b| marks.map(|c| (b, c))) {
            let text = format!("{a}{b}{c} key is{c}{a}{b}");
            assert!(Wording::Is(&text).fits(&text, &[a, b]));
            Wording::Contains(a).fits(&format!("Hi {a}“{b}” {text}"), &[]);
            is_benign(&text);
            Pattern::of(&text, &[c]).map(|it| it.name());
        }
    }
}

#[test]
fn a_status_or_error_code_must_stay_the_same() {
    for (recorded, shown, fits) in [
        ("Request finished: 200", "Request finished: 500", false),
        ("Request finished: 200", "Request finished: 302", false),
        ("Request finished: 200", "request finished (200)", true),
        ("Status code: 200", "Status code: 204", false),
        ("Status 200, 12 ms", "Status 503, 12 ms", false),
        ("Status 200, 12 ms", "Status 200, 48 ms", true),
        ("Server said 200 in 3 s", "Server said 200 in 4 s", true),
        ("Done, exit code 1", "Done, exit code 2", false),
        ("Error 17", "Error 18", false),
        ("Status: 200 files saved", "Status: 500 files saved", true),
        ("Request 204 created", "Request 404 created", true),
        ("Order saved: 200", "Order saved: 500", true),
    ] {
        assert_eq!(accepts(recorded, shown), fits, "{shown}");
    }
    let open = Wording::Is("Request finished: {}");
    assert!(open.fits("Request finished: 201", &[]));
    assert!(!open.fits("Request finished: 500", &[]));
    assert!(!Wording::Contains("finished").fits("Request finished: 500", &[]));
    assert!(Wording::Is("Error {}").fits("Error 500", &[]));
}

#[test]
fn a_report_of_success_is_told_from_a_page_s_content() {
    for (line, is_report) in [
        ("The shelf “Tools” was added successfully.", true),
        ("Your order has been placed", true),
        ("Profile changed", true),
        ("Eintrag erfolgreich angelegt", true),
        ("The shelf was not added successfully", false),
        ("Select a shelf to change", false),
        ("Paid", false),
        ("Updated 5 min ago", false),
        ("Recently added items", false),
    ] {
        assert_eq!(tells_success(line, &[]), is_report, "{line}");
    }
}
