//! What kind of field an element is.

use deskhand_tree::{Node, Role, States};

use super::focus::is_page;

/// A page hides a control from the eye by making it smaller than this, and draws its own instead.
const MIN_VISIBLE_SIZE: i32 = 4;

/// Whether text can be put into it as text. Terminals and cells take only keys.
pub fn is_field(node: &Node) -> bool {
    !matches!(node.role, Role::Terminal | Role::Cell | Role::Table)
        && !node.role.is_window()
        && (node.role.is_text_field() || node.is(States::EDITABLE))
}

/// Whether typing this goes as key events, in which a new line is Return and a tab is Tab.
pub fn goes_as_keys(node: &Node, text: &str, forced: bool) -> bool {
    forced || !is_field(node) || holds_one_line(node) && text.contains(['\n', '\t'])
}

/// Whether a line break in it would act as Return.
pub fn holds_one_line(node: &Node) -> bool {
    node.is(States::PASSWORD)
        || (node.role.is_text_field() || node.role == Role::ComboBox) && !node.is(States::MULTILINE)
}

/// Whether the fields in it belong together: it is a window, a dialog or a page.
pub fn is_form(node: &Node) -> bool {
    node.role.is_window() || is_page(node)
}

/// Whether it is too small to be seen.
pub fn is_tiny(node: &Node) -> bool {
    (node.bounds).is_none_or(|own| own.width.min(own.height) < MIN_VISIBLE_SIZE)
}
