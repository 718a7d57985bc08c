//! A tree as the original's flat list, with its roles and its line.

use std::{collections::HashSet, fmt, time::Duration};

use deskhand_tree::{AppName, Node, Omission, Rect, Role, Snapshot, States, text::quote};

/// The roles that are left out unless the element has a text.
const WRAPPERS: [&str; 10] = [
    "AXGroup",
    "AXStaticText",
    "AXUnknown",
    "AXHeading",
    "AXLayoutArea",
    "AXHelpTag",
    "AXOutline",
    "AXScrollArea",
    "AXSplitter",
    "AXToolbar",
];

#[derive(Clone, Debug)]
pub struct Element {
    /// The node, without its children.
    pub node: Node,
    /// Such as `AXButton (button)`.
    pub role: String,
    pub text: String,
    pub bounds: Option<Rect>,
    /// Showing, and not behind a sheet.
    pub visible: bool,
}

/// One reading of an app.
#[derive(Debug)]
pub struct Reading {
    pub app: AppName,
    /// In the tree's order, wrappers included.
    pub elements: Vec<Element>,
    pub time: Duration,
    pub has_sheet: bool,
    pub has_popup: bool,
    /// Why the list is not complete.
    pub cut: Option<String>,
}

impl Reading {
    pub fn of(tree: &Snapshot, time: Duration) -> Self {
        let shows = |node: &&Node| !node.is(States::HIDDEN);
        let is_sheet = |node: &&Node| node.role.is_window() && node.is(States::MODAL);
        let sheet = tree.root.walk().filter(shows).filter(is_sheet).last();
        let in_sheet: HashSet<_> = sheet
            .into_iter()
            .flat_map(Node::walk)
            .map(|node| node.reference)
            .collect();
        let mut elements = vec![Element::of(&tree.root, false)];
        for top in &tree.root.children {
            let is_blocked = sheet.is_some() && top.role.is_window();
            let reachable = |node: &Node| !is_blocked || in_sheet.contains(&node.reference);
            elements.extend(
                top.walk()
                    .map(|node| Element::of(node, shows(&node) && reachable(node))),
            );
        }
        let is_popup = |node: &Node| {
            let has_items = || {
                node.children
                    .iter()
                    .filter(shows)
                    .any(|child| child.role.is_menu_item())
            };
            // GTK's open menu is a bare window, or the item that opened it.
            node.role != Role::MenuBar && has_items()
                || node.class == "AXPopover"
                || node.role == Role::ComboBox && node.is(States::EXPANDED)
        };
        Self {
            app: tree.app.clone(),
            elements,
            time,
            has_sheet: sheet.is_some(),
            has_popup: tree.root.walk().filter(shows).any(is_popup),
            cut: tree.omitted.iter().find_map(why_cut),
        }
    }

    pub fn complete_with(&mut self, showing: Reading) {
        let known: HashSet<_> = showing.elements.iter().map(|e| e.node.reference).collect();
        self.elements.retain(|e| !known.contains(&e.node.reference));
        self.elements.splice(..0, showing.elements);
        self.time += showing.time;
        (self.has_sheet, self.has_popup) = (showing.has_sheet, showing.has_popup);
        if showing.cut.is_none() {
            self.cut = self
                .cut
                .take()
                .map(|why| why + "; all that is showing is listed");
        }
    }

    /// What the dump holds: from the top down, with no wrappers and no line twice.
    pub fn listed(&self) -> Vec<&Element> {
        let mut seen = HashSet::new();
        let worth_a_line = self.elements.iter().filter(|e| !e.is_wrapper());
        let mut listed: Vec<_> = worth_a_line
            .filter(|e| seen.insert((&e.role, &e.text, e.bounds)))
            .collect();
        listed.sort_by_key(|e| {
            e.bounds
                .map_or((i32::MAX, 0), |bounds| (bounds.y, bounds.x))
        });
        listed
    }
}

fn why_cut(omission: &Omission) -> Option<String> {
    Some(match omission {
        Omission::MaxDepth { limit } => format!("the tree is deeper than {limit} levels"),
        Omission::MaxElements { limit } => format!("the app has more than {limit} elements"),
        Omission::Timeout => "time ran out".to_owned(),
        Omission::Unreadable { count } => format!("the app did not answer for {count} elements"),
        _ => return None,
    })
}

impl Element {
    fn of(node: &Node, visible: bool) -> Self {
        let mut texts = vec![node.value.trim(), node.name.trim()];
        texts.retain(|text| !text.is_empty());
        texts.dedup();
        let (role, description) = ax_role(node);
        let bounds = node.bounds.filter(|bounds| !bounds.is_empty());
        Self {
            node: node.without_children(),
            role: format!("{role} ({description})"),
            text: texts.join(" "),
            bounds,
            visible: visible && bounds.is_some(),
        }
    }

    /// Such as `AXButton`.
    pub fn kind(&self) -> &str {
        self.role.split(' ').next().unwrap_or_default()
    }

    fn is_wrapper(&self) -> bool {
        self.text.is_empty() && WRAPPERS.contains(&self.kind())
    }

    /// The role and at most `limit` characters of the text.
    pub fn head(&self, limit: usize) -> String {
        match self.text.as_str() {
            "" => format!("[{}]", self.role),
            text => format!("[{}] {}", self.role, quote(&cut(text, limit))),
        }
    }
}

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.head(80))?;
        if let Some(Rect {
            x,
            y,
            width,
            height,
        }) = self.bounds
        {
            write!(f, " x:{x} y:{y} w:{width} h:{height}")?;
        }
        f.write_str(if self.visible { " visible" } else { "" })
    }
}

pub fn cut(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.to_owned(),
    }
}

/// The role that macOS gave the element or would give it, and an English description.
fn ax_role(node: &Node) -> (&str, &'static str) {
    use Role::*;
    let (usual, description) = match node.role {
        Application => ("AXApplication", "application"),
        Window => ("AXWindow", "standard window"),
        Dialog | AlertDialog if node.class == "AXSheet" => ("AXSheet", "sheet"),
        Dialog | AlertDialog => ("AXWindow", "dialog"),
        Button => ("AXButton", "button"),
        Canvas => ("AXLayoutArea", "layout area"),
        Cell | RowHeader => ("AXCell", "cell"),
        CheckBox => ("AXCheckBox", "checkbox"),
        Switch => ("AXCheckBox", "switch"),
        ColumnHeader => ("AXButton", "sort button"),
        ComboBox if node.is(States::EDITABLE) => ("AXComboBox", "combo box"),
        ComboBox => ("AXPopUpButton", "pop up button"),
        Document => ("AXWebArea", "HTML content"),
        Heading => ("AXHeading", "heading"),
        Image => ("AXImage", "image"),
        Link => ("AXLink", "link"),
        List | ListBox => ("AXList", "list"),
        Menu => ("AXMenu", "menu"),
        MenuBar => ("AXMenuBar", "menu bar"),
        MenuItem | MenuItemCheckBox | MenuItemRadio => ("AXMenuItem", "menu item"),
        ProgressBar => ("AXProgressIndicator", "progress indicator"),
        Radio => ("AXRadioButton", "radio button"),
        RadioGroup => ("AXRadioGroup", "radio group"),
        Row | ListItem => ("AXRow", "table row"),
        TreeItem => ("AXRow", "outline row"),
        ScrollArea => ("AXScrollArea", "scroll area"),
        ScrollBar => ("AXScrollBar", "scroll bar"),
        SearchBox => ("AXTextField", "search text field"),
        Separator => ("AXSplitter", "splitter"),
        Slider => ("AXSlider", "slider"),
        SpinButton => ("AXIncrementor", "stepper"),
        Tab => ("AXRadioButton", "tab"),
        TabList => ("AXTabGroup", "tab group"),
        Table => ("AXTable", "table"),
        Text | Paragraph | Option => ("AXStaticText", "text"),
        TextBox if node.is(States::PASSWORD) => ("AXTextField", "secure text field"),
        TextBox if !node.is(States::MULTILINE) => ("AXTextField", "text field"),
        TextBox | Terminal => ("AXTextArea", "text entry area"),
        Toolbar => ("AXToolbar", "toolbar"),
        Tooltip => ("AXHelpTag", "help tag"),
        Tree => ("AXOutline", "outline"),
        _ => ("AXGroup", "group"),
    };
    // An app can make up a role, and it stands outside the quotes.
    let is_plain =
        node.class.starts_with("AX") && node.class.chars().all(|c| c.is_ascii_alphabetic());
    let own = is_plain && !matches!(node.role, Generic | Separator);
    (if own { &node.class } else { usual }, description)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_open_menu_is_noticed_in_any_shape_and_a_closed_one_is_not() {
        let holding = |role, child| Node::new(role, "").with_children([child]);
        let has_popup = |top| {
            let root = holding(Role::Application, top);
            Reading::of(
                &Snapshot {
                    root,
                    ..Snapshot::default()
                },
                Duration::ZERO,
            )
            .has_popup
        };
        let item = || Node::new(Role::MenuItem, "Copy");
        let bar = |inner| holding(Role::MenuBar, holding(Role::MenuItem, inner));
        assert!(has_popup(holding(Role::Menu, item())));
        assert!(has_popup(holding(Role::Window, item())));
        assert!(has_popup(bar(item())));
        assert!(!has_popup(bar(item().with_states(States::HIDDEN))));
    }
}
