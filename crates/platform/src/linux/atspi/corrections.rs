//! Corrects the names and states that some toolkits report wrongly. Nothing here does I/O.

use atspi_common::{Role as Native, State};
use deskhand_tree::{Role, States};

use super::mapping::NativeStates;
use crate::linux::quirks::{Quirk, Toolkit};

/// Returns the name that a user would see, or an empty one if the reported name is useless.
pub fn name(toolkit: Toolkit, role: Role, name: String) -> String {
    let is_useless = match role {
        Role::TabList if toolkit.has(Quirk::MisnamesTabLists) => true,
        Role::Tab if toolkit.has(Quirk::CaptionsInsideTabs) => true,
        Role::Generic if toolkit.has(Quirk::CaptionsInsideTabs) && name == "Tab" => true,
        _ => toolkit.has(Quirk::NamesAfterType) && !role.is_window() && is_type_name(role, &name),
    };
    if is_useless {
        return String::new();
    }
    if toolkit.has(Quirk::MarkupInNames)
        && role.is_control()
        && !role.is_item()
        && name.starts_with("<html>")
    {
        return without_tags(&name);
    }
    if toolkit.has(Quirk::DoublesCaptions)
        && role.is_control()
        && let Some((first, rest)) = name.split_at_checked(name.len() / 2)
        && rest.strip_prefix(' ') == Some(first)
    {
        return first.to_owned();
    }
    match role {
        Role::Option | Role::TreeItem | Role::Tab | Role::MenuItem
            if toolkit.has(Quirk::BulletsInNames) =>
        {
            name.trim_start_matches(['•', '◦', '▪']).trim().to_owned()
        }
        // Menu items are padded to make room for their shortcuts.
        _ if role.is_menu_item() => name.trim().to_owned(),
        _ => name,
    }
}

/// Whether a name looks like that of a widget's type. A control can really be called "OpenOffice",
/// so for those only GTK's and libadwaita's own types count.
fn is_type_name(role: Role, name: &str) -> bool {
    use Role::*;
    let mut pairs = name.chars().zip(name.chars().skip(1));
    let is_camel_case = pairs.any(|(a, b)| a.is_lowercase() && b.is_uppercase());
    let is_seldom_named = matches!(
        role,
        Generic | List | ListItem | Cell | Table | TextBox | Image | Toolbar
    );
    is_camel_case
        && name.chars().all(|c| c.is_ascii_alphanumeric())
        && (is_seldom_named || ["Gtk", "Adw"].iter().any(|prefix| name.starts_with(prefix)))
}

/// Turns a tool tip into a name. A field whose tip is a whole sentence gets no name from it, since
/// the label before the field names it better.
pub fn name_from_tip(toolkit: Toolkit, role: Role, mut tip: String) -> String {
    if !toolkit.has(Quirk::RawToolTips) {
        return tip;
    }
    if tip.starts_with('<') {
        tip = without_tags(&tip);
    }
    let is_field = role.is_text_field() || matches!(role, Role::ComboBox | Role::Slider);
    if is_field && tip.ends_with('.') && !tip.ends_with("...") {
        tip.clear();
    }
    tip
}

fn without_tags(html: &str) -> String {
    let body = &html[html.find("<body").unwrap_or(0)..];
    let texts = body.split('<').filter_map(|part| part.split_once('>'));
    let words = texts.flat_map(|(_, text)| text.split_whitespace());
    words.collect::<Vec<_>>().join(" ")
}

/// Corrects the `states` that were mapped from `reported`.
pub fn states(
    toolkit: Toolkit,
    native: Native,
    role: Role,
    reported: NativeStates,
    states: States,
) -> States {
    match role {
        Role::Tab
            if toolkit.has(Quirk::CurrentTabLooksFocused) && states.contains(States::FOCUSED) =>
        {
            (states - States::FOCUSED) | States::SELECTED
        }
        Role::Cell | Role::ListItem | Role::TreeItem if toolkit.has(Quirk::UnlistedCheckBoxes) => {
            match (
                reported.has(State::Checkable),
                states.contains(States::CHECKED),
            ) {
                (true, true) => states,
                (true, false) => states | States::UNCHECKED,
                (false, _) => states | States::BOX_UNKNOWN,
            }
        }
        Role::MenuItem if toolkit.has(Quirk::MergesItemAndSubmenu) && native == Native::Menu => {
            match reported.has(State::Selected) {
                true => states | States::EXPANDED,
                // GTK 2 tells neither that a menu is open nor that its items show.
                false if reported.has(State::Showing) && !reported.has(State::Selectable) => {
                    states | States::UNKNOWN_VALUE
                }
                false => states | States::COLLAPSED,
            }
        }
        _ => states,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_corrected_only_for_the_toolkit_that_gets_it_wrong() {
        for (toolkit, role, reported, corrected) in [
            ("gtk", Role::Button, "Save Save", "Save"),
            ("gtk", Role::List, "FileList", ""),
            ("gtk", Role::Button, "GtkButton", ""),
            ("gtk", Role::Button, "OpenOffice", "OpenOffice"),
            ("gtk", Role::Window, "GtkDemo", "GtkDemo"),
            ("gtk", Role::Tab, "Tab", ""),
            ("qt", Role::TabList, "Billing", ""),
            ("qt", Role::Tab, "Billing", "Billing"),
            ("qt", Role::Button, "Bye Bye", "Bye Bye"),
            ("qt", Role::MenuItem, "Quit    ", "Quit"),
            (
                "qt",
                Role::CheckBox,
                "<html><body><p>Keep <b>all</b></p>",
                "Keep all",
            ),
            ("qt", Role::Cell, "<html><p>Hi</p>", "<html><p>Hi</p>"),
            ("gecko", Role::Option, "• Red", "Red"),
            ("chromium", Role::Option, "• Red", "• Red"),
        ] {
            let found = name(Toolkit::named(toolkit, "4"), role, reported.into());
            assert_eq!(found, corrected, "{toolkit} {role:?} {reported}");
        }
    }

    #[test]
    fn a_qt_tool_tip_loses_its_markup() {
        let tip = "<html><head><style>p { margin: 0 }</style></head><body><p>Count\nthe <b>words</b></p></body></html>";
        let name = |tip: &str| name_from_tip(Toolkit::named("qt", "6"), Role::Button, tip.into());
        assert_eq!(name(tip), "Count the words");
        assert_eq!(name("a < b"), "a < b");
    }
}
