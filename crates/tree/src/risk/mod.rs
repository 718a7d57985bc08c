//! Which controls commit the user to something: they move money, reach other people, change who has
//! access, or destroy data. Approval and flows both go by this.
//!
//! | Part | Job |
//! |---|---|
//! | `words/`, `concept`, `lexicon` | The vocabulary by language and concept, and finding it in a text |
//! | `label` | What a control's own words say |
//! | `around` | The text and fields that belong to a control |
//! | `prose`, `amount`, `fields`, `place` | What that text announces, what the fields are for, and what app this is |
//! | `context`, `verdict` | Weigh these against each other |
//! | `details` | What to tell the person who is asked |

mod amount;
mod around;
mod concept;
mod context;
mod details;
mod fields;
mod label;
mod lexicon;
mod place;
mod prose;
#[cfg(test)]
mod tests;
mod verdict;

use concept::Concept;
pub use details::{Details, details, quantities};
pub use fields::{Composer, composer, holds_destruction, is_search};
use label::Meaning;
use lexicon::{Hit, Words};

use crate::{CellAddress, Node, Role, States};

/// What a commitment puts at stake.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stake {
    Money,
    /// Something is sent or published to other people.
    Message,
    /// Access is granted or taken away, or a password is uncovered.
    Access,
    /// Data is destroyed.
    Loss,
}

/// Whether pressing the element at `path` sends, deletes, pays or the like.
pub fn cannot_be_undone(root: &Node, path: &[usize]) -> bool {
    !root.at(path).unwrap_or(root).is(States::DISABLED) && stake(root, path).is_some()
}

/// What pressing the element at `path` puts at stake, now or once it is enabled.
pub fn stake(root: &Node, path: &[usize]) -> Option<Stake> {
    verdict::stake(root, path)
}

/// Whether choosing the menu item of this title, in the app at `root`, commits with no dialog to follow.
pub fn is_final_item(root: &Node, title: &str) -> bool {
    verdict::menu_item(root, title).is_some()
}

/// Whether a list's entry of this name is a command that commits.
pub fn is_final_entry(name: &str) -> bool {
    verdict::entry(name).is_some()
}

/// Whether a control of this name only agrees to what is around it.
pub fn is_consent(name: &str) -> bool {
    Words::of(name).is_only(Concept::CONFIRM | Concept::ONWARD)
}

/// Whether a button of this name is the kind that ends an ordinary form.
pub fn ends_form(name: &str) -> bool {
    matches!(
        label::read(name),
        Meaning::Confirms | Meaning::Continues | Meaning::Saves
    )
}

/// Whether a button of this name says that it sends, or has no words to say anything else.
pub fn may_send(name: &str) -> bool {
    let words = Words::of(name);
    let is_plain = |verb: &Hit| verb.is(Concept::COMPOSER) || !verb.is(Concept::NOUNLIKE);
    !name.contains(char::is_alphabetic)
        || words.all(Concept::SEND | Concept::COMPOSER).any(is_plain)
}

/// Whether it names the place where deleted things go.
pub fn is_bin(name: &str) -> bool {
    Words::of(name).has(Concept::BIN)
}

/// Whether a command of this name deletes something, or moves it to the bin.
pub fn removes(name: &str) -> bool {
    let words = Words::of(name);
    words.has(Concept::DELETE) || words.has(Concept::DESTROY) && name.split(' ').any(is_bin)
}

/// Whether deleting the element at `path` is an edit of a document, which Undo takes back.
pub fn is_part_of_document(root: &Node, path: &[usize]) -> bool {
    let lineage = root.lineage(path);
    let node = lineage[lineage.len() - 1];
    let is_listed =
        node.role.is_item() || matches!(node.role, Role::Tree | Role::List | Role::Table);
    // A layer or a clip is known by its own name, or by that of its list. A file's name has a dot.
    let near = (lineage.iter().rev().take(3))
        .filter(|it| !it.role.is_window() && it.role != Role::Document);
    let is_part = !node.name.contains('.') && { near }
        .any(|it| Words::of(&it.name).has(Concept::PART))
        || node.role == Role::Cell && node.name.parse::<CellAddress>().is_ok();
    let is_edit = match place::is_editor(&lineage) {
        true => is_part || !is_listed,
        false => is_part && place::has_undo_button(&lineage),
    };
    is_edit && !lineage.iter().any(|it| around::is_dialog(it))
}

/// Whether it is a button, or text in pixels, which do not tell a button's caption from other text.
pub fn may_be_button(node: &Node) -> bool {
    node.role == Role::Button || node.is(States::OCR) && node.role == Role::Text
}
