//! The words and app names that the policy goes by.

use deskhand_platform::App;
use deskhand_tree::text::normalize;

use crate::service::phrases::{mentions, spaced};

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

/// Terminals, and other apps that run what is typed into them.
const TERMINALS: &str = "terminal|xterm|uxterm|rxvt|urxvt|st|konsole|kitty|alacritty|foot|footclient|wezterm|ghostty|\
     tilix|terminator|terminology|ptyxis|kgx|console|guake|yakuake|tilda|sakura|qterminal|lxterminal|iterm|iterm2|\
     warp|hyper|tabby|krunner|rofi|dmenu|gmrun|appfinder|script editor";

const PASSWORD_KEEPERS: &str = "1password|onepassword|bitwarden|keepass|keepass2|keepassx|keepassxc|lastpass|dashlane|\
     enpass|nordpass|proton pass|strongbox|macpass|qtpass|seahorse|passwords|gnome secrets|world secrets|\
     kwalletmanager|kwalletmanager5|kwalletd5|kwalletd6|keychain access|keychainaccess|securityagent|coreautha|\
     localauthentication|loginwindow|gcr prompter|pinentry|askpass|ksshaskpass|polkit|lxpolkit|policykit|policykit1";

/// Programs whose only windows ask the user to allow something, and the shell, which asks for others.
const PERMISSION_PROMPTS: &str = "gnome shell|hyprland share picker|usernotificationcenter|universalaccessauthwarn|\
     coreservicesuiagent";

/// They ask the user to share the screen or the keyboard, and also show other apps' file dialogs.
const PORTALS: &str = "xdg desktop portal|impl portal";

const BROWSERS: &str = "chrome|chromium|firefox|safari|edge|edgemac|brave|vivaldi|opera|arc|librewolf|waterfox|\
     floorp|zen|epiphany|falkon|konqueror|qutebrowser|orion|yandex|web browser|tor browser|mullvad browser";

pub(super) fn is_hard_to_undo(text: &str) -> bool {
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
pub(super) fn opens_dialog(name: &str) -> bool {
    (name.ends_with('…') || name.ends_with("...")) && normalize(name) == "replace"
}

/// In a list, one word can be a command. More are a subject or a file's name, and `Trash` is a folder.
pub(super) fn is_command_entry(name: &str) -> bool {
    let name = normalize(name);
    name.split_whitespace().count() == 1 && !name.contains('.') && name != "trash"
}

/// The path of deskhand's settings, or a key that only they have.
pub(super) fn names_our_settings(text: &str) -> bool {
    let text = text.to_lowercase();
    text.contains("deskhand") && text.contains("config.toml")
        || ["trusted_apps", "blocked_apps"]
            .iter()
            .any(|key| text.contains(key))
}

pub(super) fn is_consent(name: &str) -> bool {
    let words = spaced(name);
    CONSENT.split('|').any(|phrase| words.trim() == phrase)
}

fn app_mentions(app: &App, phrases: &str) -> bool {
    [&app.name, &app.id]
        .into_iter()
        .chain(&app.aliases)
        .any(|name| mentions(&spaced(name), phrases))
}

pub(super) fn is_terminal(app: &App) -> bool {
    app_mentions(app, TERMINALS)
}

pub(super) fn guards_secrets(app: &App) -> bool {
    app_mentions(app, PASSWORD_KEEPERS)
}

pub(super) fn asks_for_permissions(app: &App) -> bool {
    app_mentions(app, PERMISSION_PROMPTS)
}

pub(super) fn is_portal(app: &App) -> bool {
    app_mentions(app, PORTALS)
}

pub(super) fn is_browser(app: &App) -> bool {
    app_mentions(app, BROWSERS)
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

    #[test]
    fn apps_are_known_by_any_of_their_names() {
        let app = |name: &str, id: &str| App {
            name: name.into(),
            id: id.into(),
            ..App::default()
        };
        assert!(guards_secrets(&app("", "org.keepassxc.KeePassXC")));
        assert!(guards_secrets(&app("Pinentry-gtk-2", "")));
        assert!(is_terminal(&app("XTerm", "debian-xterm")));
        assert!(
            !is_terminal(&app("Sticky Notes", ""))
                && !guards_secrets(&app("Mousepad", "org.xfce.mousepad"))
        );
    }
}
