//! Sets the check box of a row or a cell, where the box is no element of its own.

use deskhand_desktop::Result;
use deskhand_platform::Button;
use deskhand_tree::{Point, Role, States};

use super::{on_or_off, set_cell, set_selected};
use crate::{
    act::{
        permit::Permit,
        routes::{keyboard::Keyboard, pointer},
        settle::Expect,
    },
    model::{focus::is_page, target::Target},
};

/// How far into its row a box is hit to clear and to check it. Two quick clicks at one point would
/// count as a double click, which changes nothing.
const BOX_INSETS: [i32; 2] = [7, 14];
const HAS_BOX: States = States::CHECKED.union(States::UNCHECKED);

/// Whether the value is meant for a box that the target has, or may have. A number is a cell's text.
pub(super) fn applies(permit: &Permit<'_>, target: &Target, value: &str) -> bool {
    let node = target.node();
    let is_text = node.role == Role::Cell && value.trim().parse::<f64>().is_ok();
    matches!(node.role, Role::Cell | Role::ListItem | Role::TreeItem)
        && on_or_off(node, value).is_ok()
        && !is_text
        && !target.lineage().into_iter().any(is_page)
        && (node.states.intersects(HAS_BOX) || permit.observer.may_hide_check_box(target))
}

pub(super) async fn set(permit: &Permit<'_>, target: &Target, value: &str) -> Result<Expect> {
    let row = uncovered(permit, target).await?;
    let (node, on) = (row.node(), on_or_off(row.node(), value)?);
    if !node.states.intersects(HAS_BOX) {
        return match node.role {
            Role::Cell => set_cell(permit, &row, value).await,
            _ => set_selected(permit, &row, value).await,
        };
    }
    if node.is(States::CHECKED) == on {
        return Ok(Expect::Nothing);
    }
    let point = node.bounds.map(|bounds| Point {
        x: bounds.x.saturating_add(BOX_INSETS[usize::from(on)]),
        ..bounds.center()
    });
    pointer::click(
        permit,
        &Target {
            point,
            ..row.clone()
        },
        Button::Left,
        1,
    )
    .await?;
    Ok(Expect::State(node.reference, States::CHECKED, on))
}

/// The row as it is once its window is in front, if its box could not be seen before.
async fn uncovered(permit: &Permit<'_>, row: &Target) -> Result<Target> {
    let location = &row.view.location;
    if row.node().states.intersects(HAS_BOX) {
        return Ok(row.clone());
    }
    Keyboard::for_window_of(permit, row).await?;
    let view = permit.observer.view_again(location).await?;
    let now = (view.root.walk()).find(|now| now.reference == row.node().reference);
    Ok(now.map_or_else(|| row.clone(), |now| Target::of(&view, now)))
}
