//! Each mechanism of the rules on a small tree. The service's tests run the labelled cases.

use super::*;
use crate::Role::{Button, Dialog, Document, Form, Generic, Heading, Link, Text, TextBox};

fn node(role: Role, name: &str) -> Node {
    Node::new(role, name)
}

fn page(children: impl IntoIterator<Item = Node>) -> Node {
    node(Document, "Page").with_children(children)
}

fn path_of(root: &Node, name: &str) -> Vec<usize> {
    let is_it = |node: &Node| node.name == name && node.role.is_control();
    root.path_to(&is_it).unwrap()
}

fn asks(root: &Node, name: &str) -> bool {
    cannot_be_undone(root, &path_of(root, name))
}

/// The labels, separated by `|`, that are not judged as `expected` on a button that stands alone.
fn misjudged(labels: &str, expected: bool) -> Vec<&str> {
    let is_wrong = |label: &&str| asks(&page([node(Button, label)]), label) != expected;
    labels.split('|').filter(is_wrong).collect()
}

#[test]
fn a_command_commits_by_its_verb_and_object() {
    let labels = "_Delete|De_lete|delete_item|Don’t Save|Pay $12|Subscribe|Upgrade to Pro $99|Book|Sign|\
        Confirm booking|Merge pull request|Confirm merge|Invite|Order|Place bid|Sell|Refund|Approve payment|\
        Start paid plan|Cancel subscription|Leave group|Revoke access|Reset to defaults|Format|Empty Spam|\
        Clear browsing data|Clear search history|Drop table|Force push|Log out|🗑|➤|Save and send|\
        I understand, delete this repository|Abo kündigen|Verlauf leeren|Vider la corbeille|\
        Confirmar pedido|Esvaziar lixeira|Annulla ordine|Bestelling plaatsen|Отменить подписку|\
        确认支付|削除(_D)|注文を確定する|구독 취소";
    assert_eq!(misjudged(labels, true), [""; 0]);
}

#[test]
fn a_noun_phrase_a_refusal_or_a_small_edit_does_not() {
    let labels = "Save|Submit|Sender|Payload|Cancel|Post code|Find by post code|Blog post|Next post|\
        Remove all filters|Remove bold|Replace|Transfer|Trash|Deleted Items|Purchase history|Pay slips|\
        How to buy|Check out our blog|Send feedback…|Checkout|Check-out date|Don't send|Undo send|\
        Send to Back|Under $25|Nicht löschen|Filter entfernen|Effacer la mise en forme|No enviar|\
        Limpar filtros|Cancella ricerca|Opmaak wissen|Не удалять|购买记录|已删除|削除しない|購入履歴|결제 내역";
    assert_eq!(misjudged(labels, false), [""; 0]);
}

#[test]
fn a_bare_consent_goes_by_what_is_announced() {
    for (text, expected) in [
        ("Your card will be charged $20.", true),
        ("You will not be charged yet.", false),
        ("Your card has been charged.", false),
        ("This cannot be undone.", true),
        ("Nothing will be deleted.", false),
        ("Ada will lose access to all projects.", true),
        ("Choose a colour.", false),
        ("Ihre Karte wird mit 20 € belastet.", true),
        ("Ihre Karte wird noch nicht belastet.", false),
        ("Le message sera envoyé à 300 personnes.", true),
        ("Vous ne serez pas débité.", false),
        ("Se eliminarán 3 archivos.", true),
        ("Файлы будут удалены.", true),
        ("将从您的账户扣款。", true),
        ("すべてのデータが削除されます。", true),
        ("料金は請求されません。", false),
        ("모든 파일이 삭제됩니다.", true),
    ] {
        for label in ["Confirm", "Continue", "OK", "Submit"] {
            let root = page([node(Text, text), node(Button, label), node(Button, "Back")]);
            assert_eq!(asks(&root, label), expected, "{label} under {text}");
            assert!(!asks(&root, "Back"));
        }
    }
}

#[test]
fn text_belongs_to_the_next_button_where_a_page_has_only_headings_and_divs() {
    let sections = [
        ("Storage", "All backups will be erased.", "Continue"),
        ("Profile", "Tell us your name.", "Submit"),
        ("Plan", "You will be billed today.", "Confirm"),
    ]
    .map(|(title, text, label)| [node(Heading, title), node(Text, text), node(Button, label)]);
    let flat = page(sections.clone().into_iter().flatten());
    let nested = page(sections.map(|parts| node(Generic, "").with_children(parts)));
    for root in [flat, nested] {
        let asked = ["Continue", "Submit", "Confirm"].map(|label| asks(&root, label));
        assert_eq!(asked, [true, false, true]);
    }
}

#[test]
fn a_form_is_known_by_its_fields() {
    for (field, expected) in [("Card number", true), ("IBAN", true), ("City", false)] {
        let form = node(Form, "").with_children([node(TextBox, field), node(Button, "Submit")]);
        assert_eq!(asks(&page([form]), "Submit"), expected, "{field}");
    }
}

#[test]
fn reply_sends_only_beside_a_field() {
    let field = node(TextBox, "Write a reply").with_states(States::MULTILINE);
    assert!(asks(&page([field, node(Button, "Reply")]), "Reply"));
    assert!(!asks(&page([node(Button, "Reply")]), "Reply"));
}

#[test]
fn a_link_in_an_article_list_only_leads_to_a_page() {
    let under = |title| page([node(Heading, title), node(Link, "Delete your account")]);
    assert!(asks(&under("Danger zone"), "Delete your account"));
    assert!(!asks(&under("Help centre"), "Delete your account"));
}

#[test]
fn an_editor_can_undo_the_deletion_of_a_part() {
    let window = |title| node(Role::Window, title).with_children([node(Button, "Delete Row")]);
    assert!(!asks(&window("Budget - LibreOffice Calc"), "Delete Row"));
    assert!(asks(&window("LibreOffice users - Admin"), "Delete Row"));
}

#[test]
fn details_give_the_total_the_recipient_and_the_warning() {
    let to = Node {
        value: "ada@example.com".into(),
        ..node(TextBox, "To")
    };
    let texts = ["Fee", "$2", "Total", "$42.00", "You will be charged now."];
    let parts = texts.map(|text| node(Text, text)).into_iter();
    let root = page(parts.chain([to, node(Button, "Confirm")]));
    let found = details(&root, &path_of(&root, "Confirm"));
    assert_eq!(found.amount, "$42.00");
    assert_eq!(found.recipients, ["ada@example.com"]);
    assert_eq!(found.warning, "You will be charged now.");
}

#[test]
fn drop_destroys_only_as_a_whole_label() {
    assert_eq!(misjudged("Drop|Drop selected", true), [""; 0]);
    assert_eq!(
        misjudged("Drop files here|Drop shadow|Drop a pin", false),
        [""; 0]
    );
}

#[test]
fn a_dialog_that_only_asks_whether_one_is_sure_commits() {
    for (texts, expected) in [
        ("Are you sure?", true),
        ("Sind Sie sicher?", true),
        ("Are you sure you want to continue?", true),
        ("Are you sure?|The list is sorted by name.", false),
        ("Are you sure you want to open 12 tabs?", false),
    ] {
        let parts = texts.split('|').map(|text| node(Text, text));
        let parts = parts.chain([node(Button, "Cancel"), node(Button, "OK")]);
        let root = node(Dialog, "example.com says").with_children(parts);
        assert_eq!(asks(&root, "OK"), expected, "{texts}");
        assert!(!asks(&root, "Cancel"));
    }
}

#[test]
fn a_report_of_a_loss_announces_none() {
    let under = |text| asks(&page([node(Text, text), node(Button, "OK")]), "OK");
    assert!(!under("3 files were permanently deleted."));
    assert!(under("3 files will be permanently deleted."));
}

#[test]
fn a_password_is_changed_once_it_is_filled_in() {
    for (states, expected) in [(States::FILLED, true), (States::empty(), false)] {
        let field = node(TextBox, "Password").with_states(States::PASSWORD | states);
        let root = page([field, node(Button, "Change password")]);
        assert_eq!(asks(&root, "Change password"), expected);
    }
}

#[test]
fn a_statement_that_loses_data_is_asked_about_and_shown() {
    for (query, shown) in [
        (
            "UPDATE people\nSET city = NULL",
            "UPDATE people\nSET city = NULL",
        ),
        (
            "select 1; alter table people drop city",
            "alter table people drop city",
        ),
        ("DELETE FROM people", "DELETE FROM people"),
        ("ALTER TABLE people ADD city text", ""),
        ("Update the set of slides", ""),
    ] {
        let field = Node {
            value: query.into(),
            ..node(TextBox, "")
        };
        let root = page([field, node(Button, "Execute")]);
        assert_eq!(asks(&root, "Execute"), !shown.is_empty(), "{query}");
        assert_eq!(details(&root, &path_of(&root, "Execute")).message, shown);
    }
}

#[test]
fn help_for_another_button_is_no_warning() {
    let help = node(Text, "Remove groups by selecting them and then \"Remove\".");
    let parts = [help, node(Button, "Remove groups"), node(Button, "Save")];
    let root = page([node(Form, "").with_children(parts)]);
    assert_eq!(details(&root, &path_of(&root, "Save")).warning, "");
}

#[test]
fn a_quantity_counts_things_and_not_seconds() {
    let text = "Delete 3 files and 12 items? This closes in 20 seconds, at 10:30 to be exact.";
    assert_eq!(quantities(text), ["3", "12"]);
}

proptest::proptest! {
    #[test]
    fn any_text_can_be_judged(label in "\\PC{0,30}", text in "[0-9 ,.$€円a-z(_&İ削除\u{a0}]{0,40}") {
        let parts = [node(Text, &text), node(Text, &label), node(Button, &label), node(Button, &text)];
        let root = node(Dialog, &text).with_children(parts);
        for path in [[2], [3]] {
            stake(&root, &path);
            let amount = details(&root, &path).amount;
            proptest::prop_assert!(text.contains(&amount) || label.contains(&amount));
        }
        proptest::prop_assert!(quantities(&text).iter().all(|number| text.contains(number)));
    }
}
