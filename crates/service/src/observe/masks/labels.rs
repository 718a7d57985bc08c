//! Telling by its label that a field is for a password, a card's number or code, or a one-time code.

use deskhand_tree::{
    Node, Role,
    phrases::{mentions, spaced},
};

use super::cards::is_digits;

/// These count only in a short label, since many sentences mention a password.
const PASSWORDS: &str = "password|passwd|passphrase|pass phrase|passcode|pin|passwort|kennwort|mot de passe|contraseña|\
     senha|wachtwoord|пароль";

const CODES: &[&str] = &[
    // Cards
    "card number|card no|card num|cardnumber|credit card|creditcard|debit card|cc number|cc num|ccnum|ccnumber|\
     cvc|cvv|cvc2|cvv2|csc|cvn|cid|digits on back|digits on the back|payment card|card code|card verification|security code|\
     kartennummer|kreditkartennummer|kartenprüfnummer|prüfnummer|sicherheitscode|numéro de carte|numéro de la carte|\
     cryptogramme|code de sécurité|número de tarjeta|número de la tarjeta|código de seguridad|número do cartão|\
     código de segurança|numero della carta|numero carta|codice di sicurezza|kaartnummer|beveiligingscode|номер карты",
    // One-time codes
    "one time code|one time password|one time passcode|one time pin|otp|totp|2fa|mfa|two factor|two step|2 step|\
     verification code|authentication code|authenticator|auth code|sms code|login code|sign in code|digit code|\
     code we sent|code sent to|sent a code|sent you a code|recovery code|backup code|tan|\
     einmalcode|einmalpasswort|bestätigungscode|verifizierungscode|code de vérification|code à usage unique|\
     código de verificación|código de verificação|codice di verifica|verificatiecode|код подтверждения|код из смс",
];

/// Chinese, Japanese and Korean, which are matched within words.
const UNSPACED: &str = "密码|密碼|卡号|卡號|安全码|安全碼|验证码|驗證碼|パスワード|暗証番号|カード番号|セキュリティコード|認証コード|\
     確認コード|비밀번호|카드 번호|카드번호|보안 코드|인증 코드|인증번호";

/// With one of these, the field is about a secret and does not hold it.
const ABOUT: &str = "hint|reminder|length|search|find|filter|forgot|forgotten|reset|file|path|command|prompt|name|\
     username|holder|title|days|attempts|expiry|expiration|expires|exp|month|year|type|address|zip|phone|\
     postal|gpio|pin to|library|loyalty";

/// A label of these words alone could be that of any code, or of one box of several.
const VAGUE: &str = "code|enter|your|the|please|digit|digits|character|of|box|part|on|back";

const MAX_LABEL_WORDS: usize = 6;
const MAX_SENTENCE_WORDS: usize = 30;
/// A heading, a sentence and an address often stand between a code's name and its boxes.
const KEPT_CAPTIONS: usize = 4;

pub fn names_a_secret(label: &str) -> bool {
    let label = spaced(&words_of(label));
    let words = label.split_whitespace().count();
    let is_short = words <= MAX_LABEL_WORDS;
    let is_named = is_short && mentions(&label, PASSWORDS)
        || CODES.iter().any(|codes| mentions(&label, codes))
        || UNSPACED.split('|').any(|phrase| label.contains(phrase));
    // "The code that we sent to your phone" is no phone number.
    let is_about = is_short && mentions(&label, ABOUT) && !label.ends_with(" code ");
    is_named && !is_about && words <= MAX_SENTENCE_WORDS
}

/// Many sites call the field for a one-time code just "Code", and most such codes have six digits.
pub fn is_one_time_code(field: &Node, text: &str) -> bool {
    is_digits(text.trim(), 6..=6) && is_vague(&field.name) && mentions(&spaced(&field.name), "code")
}

/// Splits an id such as `cardNumber` or `card_number`.
fn words_of(label: &str) -> String {
    let mut words = String::new();
    for c in label.chars().take(400) {
        if c.is_uppercase() && words.ends_with(char::is_lowercase) {
            words.push(' ');
        }
        words.push(if c == '_' { ' ' } else { c });
    }
    words
}

/// What came last before a field, in reading order.
#[derive(Default)]
pub(super) struct Captions {
    texts: Vec<String>,
    /// How many more fields count as beside a card's number.
    beside_card: usize,
}

impl Captions {
    /// Whether this field's own label, or the text before one that has none, names a secret.
    pub fn name_a_secret(&self, field: &Node) -> bool {
        // A number with a small range is a setting, such as a password's length.
        let is_setting = field.range.is_some_and(|range| range.max < 999.0);
        let labels = [&field.name, &field.label, &field.id];
        if !is_setting && labels.into_iter().any(|label| names_a_secret(label)) {
            return true;
        }
        if is_one_time_code(field, &field.value) {
            return true;
        }
        if self.beside_card > 0 && is_digits(&field.value, 3..=4) && is_vague(&field.name) {
            return true;
        }
        let is_box = field
            .bounds
            .is_some_and(|it| it.width < it.height.saturating_mul(3));
        let reach = match is_box || !field.name.is_empty() {
            true => KEPT_CAPTIONS,
            false => 1,
        };
        let mut nearest = self.texts.iter().rev().take(reach);
        is_vague(&field.name) && nearest.any(|caption| names_a_secret(caption))
    }

    pub fn pass_field(&mut self, holds_card_number: bool) {
        const FIELDS_OF_A_CARD: usize = 4;
        self.beside_card = match holds_card_number {
            true => FIELDS_OF_A_CARD,
            false => self.beside_card.saturating_sub(1),
        };
    }

    /// Call it with each element, in reading order.
    pub fn pass(&mut self, node: &Node) {
        use Role::*;
        match node.role {
            Text | Heading | Paragraph | Group | Form | Dialog => {
                let text = if node.name.is_empty() {
                    &node.value
                } else {
                    &node.name
                };
                if text.contains(char::is_alphabetic) {
                    self.texts
                        .drain(..self.texts.len().saturating_sub(KEPT_CAPTIONS - 1));
                    self.texts.push(text.chars().take(400).collect());
                }
            }
            role if role.is_text_field() && is_vague(&node.name) => {}
            role if role.is_control() || role.is_window() || role == Document => self.texts.clear(),
            _ => {}
        }
    }
}

/// It says nothing of what the field is for, as "Digit 1 of 6" and "0000 0000" do not.
fn is_vague(name: &str) -> bool {
    let is_filler = |word: &str| {
        let word = word.trim_matches('x');
        !word.contains(char::is_alphabetic) || VAGUE.split('|').any(|vague| vague == word)
    };
    spaced(name).split_whitespace().all(is_filler)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_of_secrets_are_told_from_labels_about_them() {
        for label in [
            "Password",
            "Confirm new password:",
            "PIN",
            "Card number",
            "cardNumber",
            "cc_number",
            "CVC / CVV",
            "Security code (3 digits)",
            "One-time code",
            "Phone verification code",
            "Enter the 6-digit code that we sent to your phone",
            "Kartenprüfnummer",
            "请输入验证码",
        ] {
            assert!(names_a_secret(label), "{label}");
        }
        for label in [
            "Password hint",
            "Search passwords",
            "Name on credit card",
            "Post code",
            "Discount code",
            "Shipping",
            "Pin to top",
            "Library card number",
            "Tell us why you could not sign in with your password",
            "",
        ] {
            assert!(!names_a_secret(label), "{label}");
        }
    }
}
