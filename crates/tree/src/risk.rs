//! Which controls are hard to undo, by their words. Approval and flows both go by this.

use crate::{
    Node, Role, States,
    phrases::{mentions, spaced},
    text::normalize,
};

/// Whole words and phrases, by language: to send, delete, pay, overwrite or discard, or to uncover a password.
const HARD_TO_UNDO: &[&str] = &[
    // English
    "send|resend|post|publish|tweet|delete|remove|erase|trash|to bin|empty bin|wipe|destroy|purge|shred|uninstall|\
     clear all|clear history|clear data|format disk|factory reset|deactivate account|close account|unsubscribe|\
     pay|buy|purchase|checkout|check out|order now|place order|place your order|confirm order|submit order|\
     submit payment|confirm payment|make payment|transfer|donate|book now|overwrite|replace|discard|revert|\
     don't save|do not save|without saving|shut down|power off|deleted|removed|overwritten|permanently|be undone|\
     show password|reveal password",
    // German
    "senden|absenden|abschicken|versenden|veröffentlichen|löschen|gelöscht|entfernen|papierkorb|deinstallieren|\
     bezahlen|zahlen|kaufen|bestellen|überweisen|überschreiben|ersetzen|verwerfen|nicht speichern|ohne speichern|\
     ohne zu speichern",
    // French
    "envoyer|publier|supprimer|effacer|retirer|corbeille|désinstaller|payer|acheter|commander|écraser|remplacer|\
     abandonner|ne pas enregistrer|sans enregistrer",
    // Spanish and Portuguese
    "enviar|publicar|eliminar|borrar|suprimir|quitar|papelera|excluir|apagar|remover|lixeira|desinstalar|pagar|comprar|\
     transferir|sobrescribir|sobrescrever|reemplazar|substituir|descartar|no guardar|sin guardar|não salvar|sem salvar",
    // Italian
    "invia|pubblica|elimina|cancella|rimuovi|cestino|disinstalla|paga|acquista|sovrascrivi|sostituisci|scarta|\
     non salvare|senza salvare",
    // Dutch
    "verzenden|versturen|verstuur|verwijderen|verwijder|wissen|prullenbak|betalen|kopen|overschrijven|vervangen|\
     verwerpen|niet opslaan|zonder opslaan",
    // Russian
    "отправить|опубликовать|удалить|стереть|в корзину|оплатить|купить|перезаписать|заменить|не сохранять|без сохранения",
];

/// Chinese, Japanese and Korean, which are matched within words.
const HARD_TO_UNDO_UNSPACED: &str = "发送|發送|傳送|删除|刪除|移除|支付|付款|购买|購買|覆盖|覆寫|替换|取代|丢弃|捨棄|不保存|不儲存|\
     送信|削除|消去|ゴミ箱|支払|購入|上書き|置き換え|破棄|保存しない|보내기|전송|삭제|결제|구매|덮어쓰기|바꾸기|저장 안 함";

/// Names that hold such a word and mean something harmless.
const HARMLESS: &str = "find and replace|find replace|search and replace|search replace|suchen und ersetzen|\
     rechercher et remplacer|buscar y reemplazar|remove formatting|remove filter";

/// What a dialog's consenting button is called where its text says what will happen.
const CONSENT: &str = "ok|yes|yes to all|continue|confirm|proceed|ja|weiter|bestätigen|oui|continuer|confirmer|sí|sim|sì|\
     aceptar|continuar|confirmar|conferma|да|ок|是|确定|確定|はい|예|확인";

/// Whether a name or a text has one of the words above.
pub fn is_hard_to_undo(text: &str) -> bool {
    // `delete_item` loses its underscore as a mnemonic, and `_Delete` must.
    [spaced(text), spaced(&text.replace('_', " "))]
        .iter()
        .any(|words| {
            !HARMLESS.split('|').any(|name| words.trim() == name)
                && (HARD_TO_UNDO.iter().any(|phrases| mentions(words, phrases))
                    || HARD_TO_UNDO_UNSPACED
                        .split('|')
                        .any(|phrase| words.contains(phrase)))
        })
}

/// `Replace…` only opens a dialog, whose own button is judged in turn. `Delete…` may not.
pub fn opens_dialog(name: &str) -> bool {
    (name.ends_with('…') || name.ends_with("...")) && normalize(name) == "replace"
}

/// In a list, one word can be a command. More are a subject or a file's name, and `Trash` is a folder.
pub fn is_command_entry(name: &str) -> bool {
    let name = normalize(name);
    name.split_whitespace().count() == 1 && !name.contains('.') && name != "trash"
}

/// Whether a button of this name agrees to what its dialog says.
pub fn is_consent(name: &str) -> bool {
    let words = spaced(name);
    CONSENT.split('|').any(|phrase| words.trim() == phrase)
}

/// Longer text is prose that mentions the word, and not a command.
const MAX_LABEL_WORDS: usize = 5;

/// Whether pressing the element at `path` sends, deletes, pays or the like.
pub fn cannot_be_undone(root: &Node, path: &[usize]) -> bool {
    !root.at(path).unwrap_or(root).is(States::DISABLED) && is_risky_once_enabled(root, path)
}

/// Like [`cannot_be_undone`], for an element that may be enabled by the time it is pressed.
pub fn is_risky_once_enabled(root: &Node, path: &[usize]) -> bool {
    let node = root.at(path).unwrap_or(root);
    let words = node.name.split_whitespace().count();
    let is_command = match node.role {
        Role::Button => true,
        Role::MenuItem => !node
            .children
            .iter()
            .any(|child| child.role == Role::Menu || child.role.is_menu_item()),
        Role::Link | Role::Image | Role::Generic | Role::Text => words <= MAX_LABEL_WORDS,
        Role::Cell | Role::ListItem | Role::Option => is_command_entry(&node.name),
        _ => false,
    };
    if !is_command {
        return false;
    }
    let is_unnamed = node.role == Role::Button && !node.name.contains(char::is_alphabetic);
    let by_parts = || {
        node.walk().any(|part| {
            is_hard_to_undo(&part.name) || is_hard_to_undo(&part.id) || part.name.contains('🗑')
        })
    };
    is_hard_to_undo(&node.name) && !opens_dialog(&node.name)
        || is_unnamed && by_parts()
        || may_be_button(node)
            && is_consent(&node.name)
            && is_hard_to_undo(&dialog_text(&root.lineage(path)))
}

/// Whether it is a button, or text in pixels, which do not tell a button's caption from other text.
pub fn may_be_button(node: &Node) -> bool {
    node.role == Role::Button || node.is(States::OCR) && node.role == Role::Text
}

/// The title and text of the dialog that the element is in. Any window without a tree may be one.
pub fn dialog_text(lineage: &[&Node]) -> String {
    let dialog = lineage.iter().rfind(|node| {
        matches!(node.role, Role::Dialog | Role::AlertDialog | Role::Alert)
            || node.role.is_window() && node.is(States::OCR)
    });
    let texts = dialog.into_iter().flat_map(|dialog| {
        let said = dialog
            .walk()
            .filter(|node| matches!(node.role, Role::Text | Role::Heading | Role::Paragraph));
        let is_on_control = |text: &&Node| {
            dialog
                .walk()
                .any(|node| node.role.is_control() && node.name == text.name)
        };
        [*dialog]
            .into_iter()
            .chain(said.take(12).filter(move |text| !is_on_control(text)))
    });
    let texts: Vec<&str> = texts
        .map(|node| {
            if node.name.is_empty() {
                node.value.trim()
            } else {
                node.name.trim()
            }
        })
        .filter(|text| !text.is_empty())
        .collect();
    texts.join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_count_whole_in_any_case_and_language() {
        for name in [
            "_Delete",
            "DELETE ALL…",
            "Move to Trash",
            "Don’t Save",
            "Pay $12",
            "delete_item",
            "Löschen",
            "削除(_D)",
            "Отправить",
        ] {
            assert!(is_hard_to_undo(name), "{name}");
        }
        for name in [
            "Save",
            "Submit",
            "Sender",
            "Payload",
            "Postcode",
            "Find and Replace...",
            "Cancel",
            "",
        ] {
            assert!(!is_hard_to_undo(name), "{name}");
        }
    }
}
