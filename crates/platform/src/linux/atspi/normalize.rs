//! Gives one shape to structures that toolkits build differently. Nothing here does I/O.

use std::collections::HashSet;

use deskhand_tree::{CellAddress, Node, Rect, Role, States};

/// How much of the start of an expander or a checkable group surely takes a click.
pub const TITLE_WIDTH: i32 = 40;

/// Normalises a node whose children are complete and already normalised.
pub fn normalize(node: &mut Node) {
    match node.role {
        Role::Cell if !node.cell.is_empty() => gather_cell(node),
        Role::Table | Role::Tree | Role::List | Role::ListBox => {
            count_wrapped_rows(node);
            clear_unknown_columns(node);
            list_single_column(node);
        }
        Role::Button | Role::ComboBox => {
            absorb_inner_button(node);
            shrink_to_title(node);
        }
        Role::CheckBox => shrink_to_title(node),
        Role::ListItem | Role::Option if node.name.is_empty() => name_after_contents(node),
        _ => {}
    }
}

/// Moves the counts of a virtual list's wrappers to the list, so that it has one true count.
fn count_wrapped_rows(list: &mut Node) {
    fn take_counts(node: &mut Node) -> u64 {
        let wrappers =
            (node.children.iter_mut()).filter(|it| matches!(it.role, Role::Generic | Role::Group));
        let count = |wrapper: &mut Node| {
            let is_own =
                !wrapper.is_virtual() && wrapper.children.iter().all(|it| it.role != Role::Text);
            if is_own {
                std::mem::take(&mut wrapper.more) + take_counts(wrapper)
            } else {
                0
            }
        };
        wrappers.map(count).sum()
    }
    if list.is_virtual() {
        list.more = take_counts(list).saturating_add(list.more);
    }
}

/// Empties the columns in which a cell's value is unknown. Only a showing cell can tell that.
pub fn clear_unknown_columns(table: &mut Node) {
    let column = |cell: &Node| Some(cell.cell.parse::<CellAddress>().ok()?.column);
    let is_unknown = |it: &&Node| it.role == Role::Cell && it.is(States::UNKNOWN_VALUE);
    let unknown =
        HashSet::<_>::from_iter(table.children.iter().filter(is_unknown).filter_map(column));
    for cell in &mut table.children {
        if !unknown.is_empty() && column(cell).is_some_and(|it| unknown.contains(&it)) {
            cell.states |= States::UNKNOWN_VALUE;
            cell.value.clear();
            cell.children.clear();
        }
    }
}

/// Narrows the bounds of an expander or a checkable group to the start of its title. They include the
/// panel below that, where a click would hit another control.
fn shrink_to_title(node: &mut Node) {
    const MIN_HEIGHT: i32 = 10;
    let Some(own) = node.bounds.filter(|_| node.role != Role::ComboBox) else {
        return;
    };
    let is_expander = node.class == "toggle button" && node.is(States::EXPANDED);
    let is_panel = |child: &&Node| {
        child.role != Role::Menu
            && !child.is(States::HIDDEN)
            && (child.walk().any(|part| part.role.is_control())
                || is_expander && child.name != node.name)
    };
    let panels = node.children.iter().filter(is_panel);
    let Some(top) = panels.filter_map(|panel| Some(panel.bounds?.y)).min() else {
        return;
    };
    let height = top.saturating_sub(own.y);
    let above = Rect::new(own.x, own.y, own.width.min(TITLE_WIDTH), height);
    let title = node
        .walk()
        .find(|part| part.role == Role::Text && part.name == node.name);
    let title = title
        .and_then(|title| title.bounds)
        .filter(|_| node.is(States::EXPANDED));
    node.bounds = title
        .or(Some(above).filter(|_| (MIN_HEIGHT..own.height).contains(&height)))
        .or(node.bounds);
}

/// Merges into a menu button or a combo box the plain button that GTK 4 builds it around.
fn absorb_inner_button(outer: &mut Node) {
    let repeats = |inner: &Node| {
        inner.role == Role::Button && [&outer.name, &outer.value].contains(&&inner.name)
    };
    if let Some(index) = outer.children.iter().position(repeats) {
        let inner = outer.children.remove(index);
        outer.states |= inner.states & States::FOCUSED;
        outer
            .states
            .set(States::EXPANDED, inner.is(States::PRESSED));
    }
}

/// Moves a menu's items, as a block, to the middle of the menu.
pub fn centre_items(menu: &mut Node) {
    let mut places = menu.children.iter().filter_map(|item| item.bounds);
    let (Some(own), Some(first)) = (menu.bounds, places.next()) else {
        return;
    };
    let last = places.next_back().unwrap_or(first);
    let right = own.center().x.saturating_sub(first.center().x);
    let down = (own.center().y).saturating_sub(first.y.midpoint(last.bottom()));
    for bounds in (menu.children.iter_mut()).filter_map(|item| item.bounds.as_mut()) {
        bounds.x = bounds.x.saturating_add(right);
        bounds.y = bounds.y.saturating_add(down);
    }
}

/// Clears the focused state of widgets that only forward their focus to a field.
pub fn drop_proxied_focus(window: &mut Node) {
    let holds_field = |node: &Node| {
        (node.walk()).any(|part| part.role.is_text_field() && part.is(States::FOCUSED))
    };
    if holds_field(window) {
        window.walk_mut(&mut |node| {
            let may_hand_on = matches!(node.role, Role::Button | Role::Generic);
            if may_hand_on && node.is(States::FOCUSED) && !holds_field(node) {
                node.states -= States::FOCUSED;
            }
        });
    }
}

/// Names a row after its label, if it holds only one and no control.
fn name_after_contents(item: &mut Node) {
    let mut parts = item
        .walk()
        .skip(1)
        .filter(|part| !part.name.trim().is_empty() || part.role.is_control());
    if let (Some(only), None) = (parts.next(), parts.next())
        && only.role == Role::Text
    {
        let name = only.name.clone();
        drop(parts);
        item.name = name;
        item.children.clear();
    }
}

/// Sorts the visible children into rows from the top, each from the left. Native toolkits list them
/// in order of creation.
pub fn into_reading_order(node: &mut Node) {
    let place = |child: &Node| child.bounds.filter(|_| !child.is(States::HIDDEN));
    let mut placed: Vec<_> = (0..)
        .zip(&node.children)
        .filter_map(|(index, child)| Some((index, place(child)?)))
        .collect();
    let slots: Vec<usize> = placed.iter().map(|(index, _)| *index).collect();
    placed.sort_by_key(|(_, bounds)| bounds.y);
    let mut rest = &mut placed[..];
    while !rest.is_empty() {
        // A row ends where an element starts below the middle of one that is in it.
        let mut limit = i32::MAX;
        let length = rest.iter().take_while(|(_, bounds)| {
            let inside = bounds.y <= limit;
            limit = limit.min(bounds.center().y);
            inside
        });
        let (row, later) = rest.split_at_mut(length.count());
        row.sort_by_key(|(_, bounds)| bounds.x);
        rest = later;
    }
    let sorted: Vec<_> = placed
        .iter()
        .map(|(index, _)| std::mem::take(&mut node.children[*index]))
        .collect();
    for (slot, child) in slots.into_iter().zip(sorted) {
        node.children[slot] = child;
    }
}

/// Names an unnamed field after the label before it, if that ends in a colon. Many forms do not
/// link their labels to their fields.
pub fn name_fields(node: &mut Node) {
    fn first_part(mut node: &mut Node) -> &mut Node {
        let shows = |child: &Node| !child.is(States::HIDDEN);
        while node.role == Role::Generic
            && let Some(index) = node.children.iter().position(shows)
        {
            node = &mut node.children[index];
        }
        node
    }
    let mut label = String::new();
    for child in node.children.iter_mut().filter(|it| !it.is(States::HIDDEN)) {
        let is_label = child.role == Role::Text && child.name.trim_end().ends_with(':');
        let next = if is_label {
            child.name.clone()
        } else {
            String::new()
        };
        let (text, field) = (std::mem::replace(&mut label, next), first_part(child));
        if is_unnamed_field(field) {
            (field.name, field.label) = (text.clone(), text);
        }
    }
    for index in 1..node.children.len() {
        if let [labels, fields] = &mut node.children[index - 1..=index] {
            name_by_column(labels, fields);
        }
    }
}

/// Names each unnamed field of a column after the label on its row in the column before it.
fn name_by_column(labels: &Node, fields: &mut Node) {
    let is_label = |label: &Node| label.role == Role::Text;
    if [labels.role, fields.role] != [Role::Generic; 2]
        || labels.children.len() < 2
        || !labels.children.iter().all(is_label)
    {
        return;
    }
    for field in fields.children.iter_mut().filter(|it| is_unnamed_field(it)) {
        let is_beside = |label: &&Node| {
            let beside = |(label, own): (Rect, Rect)| {
                label.right() <= own.x && (own.y..own.bottom()).contains(&label.center().y)
            };
            !label.is(States::HIDDEN) && label.bounds.zip(field.bounds).is_some_and(beside)
        };
        if let Some(label) = labels.children.iter().find(is_beside) {
            (field.name, field.label) = (label.name.clone(), label.name.clone());
        }
    }
}

fn is_unnamed_field(node: &Node) -> bool {
    node.name.is_empty()
        && (node.role.is_text_field() || matches!(node.role, Role::ComboBox | Role::Slider))
}

/// Makes a cell's contents its value, whether they came as its name or as its children.
fn gather_cell(cell: &mut Node) {
    if !cell.value.is_empty() {
        return;
    }
    let text = |node: &Node| {
        [&node.value, &node.name]
            .into_iter()
            .find(|text| !text.trim().is_empty())
            .cloned()
    };
    let parts = cell
        .children
        .iter()
        .flat_map(Node::walk)
        .filter(|part| !part.role.is_control());
    let parts: Vec<_> = parts.filter_map(text).collect();
    let name = std::mem::take(&mut cell.name);
    // A word processor names a cell by its address.
    let has_paragraphs = cell.children.iter().any(|it| it.role == Role::Paragraph);
    cell.set_value(&if parts.is_empty() && !has_paragraphs {
        name
    } else {
        parts.join(" ")
    });
    cell.children.retain(|part| {
        part.walk()
            .any(|node| node.role.is_control() || node.is(States::EDITABLE))
    });
}

/// Turns the cells of a table with one column into list items.
fn list_single_column(table: &mut Node) {
    let in_first_column = |node: &Node| {
        node.cell
            .strip_prefix('A')
            .is_some_and(|row| row.parse::<u32>().is_ok())
    };
    let is_sheet_cell = |node: &Node| node.handle.as_str().ends_with(&format!(" {}", node.cell));
    let mut cells = table.children.iter().filter(|child| !child.cell.is_empty());
    if !cells.all(|cell| in_first_column(cell) && !is_sheet_cell(cell)) {
        return;
    }
    for item in table
        .children
        .iter_mut()
        .filter(|child| !child.cell.is_empty())
    {
        make_item(item, table.role);
    }
}

pub fn make_item(item: &mut Node, collection: Role) {
    item.cell.clear();
    if item.role == Role::Cell {
        item.role = match collection {
            Role::Tree => Role::TreeItem,
            _ => Role::ListItem,
        };
        item.name = std::mem::take(&mut item.value);
    }
}

/// Whether a window has no content. An example is the window of a menu whose items are listed under
/// the item that opened it.
pub fn is_empty(window: &Node) -> bool {
    window
        .walk()
        .all(|node| node.name.is_empty() && node.more == 0 && !node.role.is_control())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_keypad_reads_row_by_row_even_with_a_tall_key() {
        let key = |name, x, y, height| Node {
            bounds: Some(Rect::new(x, y, 10, height)),
            ..Node::new(Role::Button, name)
        };
        let keys = [
            key("=", 20, 0, 20),
            key("4", 10, 10, 10),
            key("2", 10, 1, 8),
            key("3", 0, 10, 10),
            key("1", 0, 0, 10),
        ];
        let mut pad = Node::default().with_children(keys);
        into_reading_order(&mut pad);
        assert_eq!(
            pad.children
                .iter()
                .map(|key| &*key.name)
                .collect::<String>(),
            "12=34"
        );
    }
}
