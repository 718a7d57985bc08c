//! Decides whether a control's new name is the old one reworded, or names something else.

use deskhand_heal::is_rewording;
use deskhand_tree::{
    Node, Role,
    subject::{gist, is_command, lasting_name},
};

/// Whether `new` is the control `old` under a name that means the same. `title` is that of its page.
///
/// "Save" may become "Save order", and "Name" "Full name". "Maria Garcia Lopez" is not "Maria Garcia",
/// nor "Company name" "Name": a name may gain only words that say nothing new.
pub(super) fn is_reworded(old: &Node, new: &Node, title: &str) -> bool {
    let names = [old, new].map(lasting_name);
    if !is_rewording(&names[0], &names[1]) {
        return false;
    }
    let gists = [0, 1].map(|side| gist(&names[side]));
    let mut words = [0, 1].map(|side| {
        Vec::from_iter(
            gists[side]
                .split(' ')
                .filter(|it| it.contains(char::is_alphanumeric)),
        )
    });
    let shorter = if words[0].len() <= words[1].len() {
        old
    } else {
        new
    };
    words.sort_by_key(Vec::len);
    let [short, long] = &words;
    let letters = |words: &[&str]| words.concat().replace(|c: char| !c.is_alphanumeric(), "");
    let is_field = old.role.is_text_field() || matches!(old.role, Role::ComboBox | Role::Slider);
    let is_verb = is_command(&shorter.name);
    let is_label = is_field || is_verb || old.role.is_menu_item() || old.role == Role::Tab;
    let title = title.to_lowercase();
    let says_nothing_new = |word: &&str| {
        let known = title.split(|c: char| !c.is_alphanumeric());
        known
            .chain(["item", "entry", "text", "field"])
            .any(|it| it == *word)
    };
    let mut added = long.iter().filter(|word| !short.contains(word));
    // A command that names someone or something, as "Share with Ada" does, is about that.
    let has_proper_name =
        (shorter.name.split_whitespace().skip(1)).any(|word| !word.starts_with(char::is_lowercase));
    // A box is the same whether it names its state or the command to set that.
    let marked = new
        .name
        .strip_prefix("Mark ")
        .map(|it| it.trim_start_matches("as "));
    letters(short) == letters(long)
        || old.role.is_checkable() && marked == Some(&names[0])
        || is_label
            && (short.len() == long.len() && !has_proper_name || added.all(says_nothing_new))
        || is_verb && !is_field && (short.len() == 1 || old.role.is_checkable() && !has_proper_name)
}

/// Whether a redesign could turn one role into the other.
pub(super) fn is_same_kind(old: Role, new: Role) -> bool {
    let presses = |role| matches!(role, Role::Button | Role::Link);
    let ticks = |role| matches!(role, Role::CheckBox | Role::Switch);
    old == new || presses(old) && presses(new) || ticks(old) && ticks(new)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_may_gain_only_words_that_say_nothing_new() {
        use Role::*;
        for (role, old, new, is_same) in [
            (Button, "Save", "Save order", true),
            (Button, "Edit", "Edit details", true),
            (Link, "Sign in", "Sign-in", true),
            (TextBox, "Name", "Full name", true),
            (TextBox, "Name", "Contact name", true),
            (TextBox, "Colour", "Color", true),
            (CheckBox, "Wrap lines", "Wrap long lines", true),
            (CheckBox, "Urgent", "Mark urgent", true),
            (CheckBox, "Lee", "Mark Lee", false),
            (TextBox, "Name", "Company name", false),
            (CheckBox, "Maria Garcia", "Maria Garcia Lopez", false),
            (CheckBox, "Maria", "Marian", false),
            (
                CheckBox,
                "Share with Maria",
                "Share with Maria Lopez",
                false,
            ),
            (Link, "pencil", "pencil case", false),
            (Button, "Select pencil", "Select pencil case", false),
        ] {
            let [old, new] = [old, new].map(|name| Node::new(role, name));
            assert_eq!(
                is_reworded(&old, &new, "New contact"),
                is_same,
                "{}",
                new.name
            );
        }
    }
}
