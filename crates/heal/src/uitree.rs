//! AutomationSandbox's `UiElementInfo` JSON, and UI Automation's control types.

use deskhand_tree::{Node, Rect, Role, Snapshot};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{Element, element::name_of};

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
        "Name": name_of(node),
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

pub(crate) fn control_type(role: Role) -> &'static str {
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

fn role(control_type: &str) -> Role {
    match control_type.to_ascii_lowercase().as_str() {
        "button" | "splitbutton" => Role::Button,
        "dataitem" => Role::Cell,
        "datagrid" => Role::Table,
        "edit" => Role::TextBox,
        "header" | "headeritem" => Role::ColumnHeader,
        "hyperlink" => Role::Link,
        "image" => Role::Image,
        "radiobutton" => Role::Radio,
        "spinner" => Role::SpinButton,
        "statusbar" => Role::Status,
        "tab" => Role::TabList,
        "tabitem" => Role::Tab,
        same_word => same_word.parse().unwrap_or_default(),
    }
}

/// .NET writes `null` for a string or list that was never set.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase", expecting = "an element")]
pub(crate) struct UiElementInfo {
    control_type: Option<String>,
    name: Option<String>,
    automation_id: Option<String>,
    class_name: Option<String>,
    bounding_rectangle: Option<Rectangle>,
    pub parent_control_type: Option<String>,
    pub sibling_index: usize,
    pub sibling_count: usize,
    children: Option<Vec<UiElementInfo>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase", expecting = "a rectangle")]
struct Rectangle {
    x: f64,
    y: f64,
    width: f64,
    height: f64,
}

impl From<UiElementInfo> for Element {
    fn from(info: UiElementInfo) -> Self {
        let control_type = info.control_type.unwrap_or_default();
        let bounds = info.bounding_rectangle.map(|r| {
            let [x, y, width, height] = [r.x, r.y, r.width, r.height].map(|n| n.round() as i32);
            Rect::new(x, y, width, height)
        });
        let children = info.children.unwrap_or_default();
        Self {
            role: role(&control_type),
            control_type: control_type.into(),
            name: info.name.unwrap_or_default(),
            label: String::new(),
            id: info.automation_id.unwrap_or_default(),
            class: info.class_name.unwrap_or_default(),
            bounds: bounds.filter(|bounds| bounds.width > 0 || bounds.height > 0),
            children: children.into_iter().map(Self::from).collect(),
        }
    }
}
