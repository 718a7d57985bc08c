//! Reads AutomationSandbox's `UiElementInfo` JSON.

use deskhand_tree::{Rect, Role};
use serde::Deserialize;

use crate::Element;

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

/// An element as AutomationSandbox writes it. A string or list that was never set is `null`.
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
