//! One element's attributes as a [`Node`]. Nothing here sends a message.

use deskhand_tree::{Node, Range, Role, States};

use super::{
    keyboard, roles,
    value::{Attributes, Value},
};

/// What is read of every element.
pub const COMMON: &[&str] = &[
    "AXRole",
    "AXSubrole",
    "AXTitle",
    "AXDescription",
    "AXValue",
    "AXTitleUIElement",
    "AXPlaceholderValue",
    "AXHelp",
    "AXIdentifier",
    "AXDOMIdentifier",
    "AXPosition",
    "AXSize",
    "AXEnabled",
    "AXFocused",
    "AXSelected",
    "AXExpanded",
    "AXDisclosing",
    "AXMinValue",
    "AXMaxValue",
    "AXURL",
];

pub const OF_WINDOWS: &[&str] = &["AXModal", "AXMinimized", "AXDefaultButton"];

pub const OF_MENU_ITEMS: &[&str] = &[
    "AXMenuItemMarkChar",
    "AXMenuItemCmdChar",
    "AXMenuItemCmdVirtualKey",
    "AXMenuItemCmdModifiers",
];

pub fn describe(found: &Attributes, parent: Role) -> Node {
    let mut node = Node::new(roles::role(found.role(), found.subrole(), parent), "");
    found.role().clone_into(&mut node.class);
    node.bounds = found.bounds();
    node.name = first_text(found, &["AXTitle", "AXDescription"]);
    node.id = first_text(found, &["AXDOMIdentifier", "AXIdentifier"]);
    node.states = states(found, node.role);
    node.states.set(States::UNSTABLE_ID, is_generated(&node.id));
    if node.role == Role::Document {
        found["AXURL"].text().clone_into(&mut node.url);
    }
    if node.name.is_empty() {
        node.name = roles::title_bar_button(found.subrole())
            .unwrap_or_default()
            .to_owned();
    }
    match node.role {
        Role::MenuItem => describe_menu_item(&mut node, found),
        Role::Generic if found.role() == "AXGroup" && !node.name.is_empty() => {
            node.role = Role::Group;
        }
        _ => describe_value(&mut node, found),
    }
    node
}

/// Returns a name for an element that has neither its own nor a label.
pub fn fallback_name(found: &Attributes) -> String {
    first_text(found, &["AXPlaceholderValue", "AXHelp"])
}

pub fn is_secure(found: &Attributes) -> bool {
    [found.role(), found.subrole()].contains(&"AXSecureTextField")
}

fn first_text(found: &Attributes, names: &[&str]) -> String {
    let mut texts = names.iter().map(|name| found[name].text());
    let text = texts.find(|text| !text.trim().is_empty());
    text.unwrap_or_default().to_owned()
}

fn states(found: &Attributes, role: Role) -> States {
    let mut states = States::empty();
    for (name, state) in [
        ("AXFocused", States::FOCUSED),
        ("AXSelected", States::SELECTED),
        ("AXExpanded", States::EXPANDED),
        ("AXDisclosing", States::EXPANDED),
        ("AXModal", States::MODAL),
        ("AXMinimized", States::MINIMIZED),
    ] {
        if found[name].is_true() {
            states |= state;
        }
    }
    // Containers and labels often call themselves disabled while what they hold works.
    let disabled = role.is_control() && found["AXEnabled"].flag() == Some(false);
    states.set(States::DISABLED, disabled);
    states.set(States::PASSWORD, is_secure(found));
    let editable = matches!(role, Role::TextBox | Role::SearchBox) || found.role() == "AXComboBox";
    states.set(States::EDITABLE, editable);
    match found.role() {
        "AXTextArea" => states |= States::MULTILINE,
        "AXSheet" => states |= States::MODAL,
        "AXBusyIndicator" => states |= States::BUSY,
        _ => {}
    }
    states
}

/// Interprets `AXValue`, which by role is a text, a number, an on/off state or a heading's level.
fn describe_value(node: &mut Node, found: &Attributes) {
    let value = &found["AXValue"];
    let on = value.number().is_some_and(|number| number == 1.0);
    match (node.role, value) {
        (role, _) if role.is_checkable() => {
            node.states.set(States::CHECKED, on);
            node.states.set(States::MIXED, value.number() == Some(2.0));
        }
        (Role::Tab, _) if on => node.states |= States::SELECTED,
        (Role::Button, _) if found.role() == "AXDisclosureTriangle" => {
            node.states |= if on {
                States::EXPANDED
            } else {
                States::COLLAPSED
            };
        }
        (Role::Button, _) if on => node.states |= States::PRESSED,
        (Role::Text | Role::Option, Value::Text(text)) if !node.is(States::PASSWORD) => {
            node.set_value(text);
            // A label that also has a description, such as a calculator's display, keeps both.
            if node.name.is_empty() || node.name == node.value {
                node.name = std::mem::take(&mut node.value);
            }
        }
        (_, Value::Text(text)) if node.role.is_text_field() || *text != node.name => {
            node.set_value(text);
        }
        (
            Role::Slider | Role::SpinButton | Role::ProgressBar | Role::ScrollBar | Role::TextBox,
            Value::Number(number),
        ) => {
            node.set_value(&((number * 1e6).round() / 1e6).to_string());
            let limits = found["AXMinValue"]
                .number()
                .zip(found["AXMaxValue"].number());
            node.range = limits
                .filter(|(min, max)| min < max)
                .map(|(min, max)| Range { min, max });
        }
        _ => {}
    }
}

fn describe_menu_item(node: &mut Node, found: &Attributes) {
    node.shortcut = keyboard::shortcut(found).map_or_else(String::new, |chord| chord.to_string());
    // AX does not tell an unchecked item from a plain one, so the role never changes with the mark.
    match found["AXMenuItemMarkChar"].text() {
        "" => {}
        "-" | "–" => node.states |= States::MIXED,
        _ => node.states |= States::CHECKED,
    }
    if node.name.is_empty() && node.is(States::DISABLED) {
        node.role = Role::Separator;
    }
}

/// Whether an id is made up and may change. AppKit numbers the views of a nib, and web frameworks
/// and Safari generate ids as they run.
fn is_generated(id: &str) -> bool {
    let is_uuid = |word: &str| word.len() >= 36 && word.matches('-').count() >= 4;
    let is_react = ["«r", ":r", "_r_"].iter().any(|mark| id.starts_with(mark));
    id.starts_with("_NS:")
        || is_react
        || id.contains(":r") && id.ends_with(':')
        || id
            .split(|c: char| !c.is_ascii_hexdigit() && c != '-')
            .any(is_uuid)
}
