//! Writes a tree as AutomationSandbox's `UiElementInfo` JSON.

use serde_json::{Value, json};

use crate::{Node, Role, Snapshot};

/// The tree as `UiElementInfo` JSON. An app with one window is written as that window.
pub fn to_uitree(snapshot: &Snapshot) -> Value {
    let root = match snapshot.root.children.as_slice() {
        [window] if snapshot.root.role == Role::Application => window,
        _ => &snapshot.root,
    };
    write(root, None, 0)
}

fn write(node: &Node, parent: Option<&Node>, index: usize) -> Value {
    let bounds = node.bounds.unwrap_or_default();
    let mut info = json!({
        "ControlType": control_type(node.role),
        "Name": node.caption(),
        "AutomationId": node.id,
        "ClassName": node.class,
        "BoundingRectangle": {
            "X": bounds.x, "Y": bounds.y, "Width": bounds.width, "Height": bounds.height,
        },
        "ParentControlType": parent.map_or("", |parent| control_type(parent.role)),
        "ParentAutomationId": parent.map_or("", |parent| &parent.id),
        "SiblingIndex": index,
        "SiblingCount": parent.map_or(1, |parent| parent.children.len()),
        "TestIntent": "",
    });
    // Outside the macro, which would copy every subtree once for each of its ancestors.
    let children = node.children.iter().enumerate();
    info["Children"] = children
        .map(|(index, child)| write(child, Some(node), index))
        .collect();
    info
}

/// UI Automation's word for a role.
pub fn control_type(role: Role) -> &'static str {
    use Role::*;
    match role {
        Window | Dialog | AlertDialog => "Window",
        Application | Generic | ScrollArea | TabPanel => "Pane",
        Alert | Article | Banner | Complementary | ContentInfo | Form | Group | Main
        | Navigation | RadioGroup | Region => "Group",
        Button | Switch => "Button",
        Canvas => "Custom",
        Cell | Row => "DataItem",
        CheckBox => "CheckBox",
        ColumnHeader | RowHeader => "HeaderItem",
        ComboBox => "ComboBox",
        Document | Terminal => "Document",
        Heading | Paragraph | Text => "Text",
        Image => "Image",
        Link => "Hyperlink",
        List | ListBox => "List",
        ListItem | Option => "ListItem",
        Menu => "Menu",
        MenuBar => "MenuBar",
        MenuItem | MenuItemCheckBox | MenuItemRadio => "MenuItem",
        ProgressBar => "ProgressBar",
        Radio => "RadioButton",
        ScrollBar => "ScrollBar",
        SearchBox | TextBox => "Edit",
        Separator => "Separator",
        Slider => "Slider",
        SpinButton => "Spinner",
        Status => "StatusBar",
        Tab => "TabItem",
        Table => "Table",
        TabList => "Tab",
        Toolbar => "ToolBar",
        Tooltip => "ToolTip",
        Tree => "Tree",
        TreeItem => "TreeItem",
    }
}
