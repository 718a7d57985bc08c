//! Finds the fields that have no name by the caption that a person would call them by.

use super::{Path, comparable};
use crate::{Node, Role, States};

fn is_field(node: &Node) -> bool {
    node.role.is_text_field()
        || matches!(node.role, Role::ComboBox | Role::Slider)
        || node.role == Role::Paragraph && node.is(States::EDITABLE)
}

/// The unnamed field that the element at `path` is a caption for: the only field inside a wrapper,
/// or the field that directly follows a text on the same line or below it.
pub(super) fn field_of(root: &Node, path: &[usize]) -> Option<Path> {
    let caption = root.at(path)?;
    let field = match caption.role {
        Role::Generic | Role::Group => only_field(caption).map(|inner| [path, &inner].concat()),
        Role::Text => following_field(root, path),
        _ => None,
    };
    let is_unnamed = |it: &Node| comparable(&it.name).is_empty() && it.label.is_empty();
    field.filter(|path| root.at(path).is_some_and(is_unnamed))
}

/// A drop-down and the text field inside it count as one.
fn only_field(wrapper: &Node) -> Option<Path> {
    let path = wrapper.path_to(&is_field)?;
    let fields = |node: &Node| node.walk().filter(|it| is_field(it)).count();
    (fields(wrapper) == fields(wrapper.at(&path)?)).then_some(path)
}

fn following_field(root: &Node, path: &[usize]) -> Option<Path> {
    let (text, (index, parent)) = (root.at(path)?, path.split_last()?);
    let next = [parent, &[index + 1]].concat();
    let neighbour = root.at(&next)?;
    let inner = only_field(neighbour)?;
    let has_own_caption = neighbour.walk().any(|it| it.role == Role::Text);
    // Some toolkits list a grid's children in another order than they show them.
    let is_beside = match text.bounds.zip(neighbour.at(&inner)?.bounds) {
        Some((text, field)) if field.y < text.bottom() => {
            field.bottom() > text.y && field.x >= text.x
        }
        Some((text, field)) => field.y - text.bottom() <= text.height && field.x < text.right(),
        None => false,
    };
    (is_beside && !has_own_caption).then(|| [next, inner].concat())
}

#[cfg(test)]
mod tests {
    use crate::{Node, Rect, Role, Selector};

    #[test]
    fn a_field_without_a_name_goes_by_its_caption_where_a_field_is_wanted() {
        let at = |role, name, x, y| Node {
            bounds: Some(Rect::new(x, y, 80, 20)),
            ..Node::new(role, name)
        };
        let root = Node::default().with_children([
            Node::new(Role::Generic, "Font Size").with_children([at(Role::TextBox, "", 0, 0)]),
            at(Role::Text, "Column:", 0, 30),
            at(Role::ComboBox, "", 90, 30),
            at(Role::Text, "Height", 0, 90),
            at(Role::SpinButton, "", 90, 60),
            at(Role::Text, "Unit", 0, 120),
            at(Role::TextBox, "Price", 90, 120),
        ]);
        let found = |text: &str| text.parse::<Selector>().unwrap().of_field().targets(&root);
        assert_eq!(found("'Font Size'"), [[0, 0]]);
        assert_eq!(found("combobox 'Column'"), [[2]]);
        assert_eq!(found("combobox 'Font Size'"), [[0, 0]]);
        assert!(found("slider 'Column'").is_empty());
        assert_eq!(found("'Height'"), [[3]]);
        assert_eq!(found("'Unit'"), [[5]]);
        let plain: Selector = "'Font Size'".parse().unwrap();
        assert_eq!(plain.targets(&root), [[0]]);
    }
}
