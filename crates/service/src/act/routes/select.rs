//! Selects an item of a list, a tree, a grid or a drawing, and sees that the app has it selected.

use std::time::Duration;

use deskhand_desktop::{Code, Error, Outcome, Result};
use deskhand_platform::{Action, Button};
use deskhand_tree::{
    Node, Point, Role, States,
    keys::{Chord, Modifiers},
    outline::mention,
};

use super::{click::is_out_of_reach, pointer, sheet::select_cells};
use crate::{
    act::{maybe_sent, permit::Permit, settle::Expect},
    model::{
        focus::is_in_page,
        items::{container_of, is_selected, item_of, other_selected},
        sheet::{is_in_sheet, is_range},
        step::Selection,
        target::Target,
        view::SHOWING,
    },
    observe::Wait,
};

const REACT_TIME: Duration = Duration::from_secs(2);
/// How far inside its edge a drawing or a narrow option is clicked.
const MARGIN: i32 = 3;
/// Below this width, an option's middle may lie under a scroll bar that floats over its list.
const NARROW: i32 = 32;

pub(super) async fn select(
    permit: &Permit<'_>,
    targets: &[Target],
    how: Selection,
) -> Result<Expect> {
    let target = match targets {
        [target] if !is_in_sheet(target) => target,
        cells => return select_cells(permit, cells).await,
    };
    let mut item = item_of(target);
    check_selectable(&item)?;
    // A click would start to edit a shape's text, so shapes are selected by call.
    let is_shape = !item.node().role.is_item()
        && !item.node().is(States::OCR)
        && container_of(&item).node().role == Role::Document
        && !is_in_page(&item);
    if is_shape && how == Selection::Only {
        enter(permit, &container_of(&item)).await?;
        let now = permit
            .observer
            .view_again(&item.view.location)
            .await
            .map_err(maybe_sent)?;
        item = item.found_in(&now).unwrap_or(item);
    }
    let (node, is_wanted) = (item.node(), how != Selection::Remove);
    if how != Selection::Only && is_selected(&item) == is_wanted {
        return Ok(Expect::Nothing);
    }
    if node.is(States::OCR) {
        click(permit, target, how).await?;
        return Ok(Expect::Anything);
    }
    if !is_shape || !by_call(permit, &item, how).await? {
        match by_pointer(permit, target, how).await {
            Err(error) if is_out_of_reach(&error) && by_call(permit, &item, how).await? => {}
            other => other?,
        }
    }
    match await_state(permit, &item, is_wanted).await.map_err(maybe_sent)? {
        Some(true) => Ok(Expect::Checked { changed: true, met: true }),
        Some(false) => Err(Error::failed(format!(
            "{} was chosen, but the app does not say that it is {}. If it has a check box, set that",
            mention(node),
            if is_wanted { "selected" } else { "out of the selection" }
        ))
        .with_outcome(Outcome::Unknown)),
        None => Err(Error::failed(format!(
            "{} has gone since it was clicked, so a click may open items here. See again",
            mention(node)
        ))
        .with_outcome(Outcome::Changed)),
    }
}

fn check_selectable(item: &Target) -> Result<()> {
    let node = item.node();
    let advice = if is_range(node) {
        "is not in a spreadsheet. Name each row or cell"
    } else if item.lineage().iter().any(|it| it.role == Role::ComboBox) {
        "belongs to a drop-down, which takes one choice. Use set"
    } else if node.role.is_text_field()
        || matches!(node.role, Role::Document | Role::Paragraph | Role::Heading)
    {
        "holds text. Name the words to select with text"
    } else if !node.role.is_item() && (node.role.is_control() || node.role.is_menu_item()) {
        "is no row, file, option, shape or cell. Use click or set"
    } else {
        return Ok(());
    };
    Err(Error::new(
        Code::Unsupported,
        format!("{} {advice}", mention(node)),
    ))
}

async fn by_pointer(permit: &Permit<'_>, target: &Target, how: Selection) -> Result<()> {
    let item = item_of(target);
    // A plain click on a selected item can start to rename it, and clears it in a list that toggles.
    if how == Selection::Only
        && is_selected(&item)
        && other_selected(&container_of(&item), std::slice::from_ref(&item)).is_empty()
    {
        click(permit, target, Selection::Remove).await?;
        return click(permit, target, how).await.map_err(maybe_sent);
    }
    click(permit, target, how).await?;
    if how == Selection::Only
        && is_selected(&item)
        && await_state(permit, &item, true).await? == Some(false)
    {
        click(permit, target, how).await.map_err(maybe_sent)?;
    }
    Ok(())
}

async fn click(permit: &Permit<'_>, target: &Target, how: Selection) -> Result<()> {
    let is_in_list = item_of(target).node().role.is_item() || target.node().is(States::OCR);
    let held = match how {
        Selection::Only => Modifiers::default(),
        _ if is_in_list => Chord::shortcut(' ').modifiers,
        _ => Modifiers {
            shift: true,
            ..Modifiers::default()
        },
    };
    let mut target = beside_controls(target)?;
    let narrow = target
        .visible_bounds()
        .filter(|it| target.node().role == Role::Option && it.width < NARROW);
    let at_start = narrow.map(|it| Point {
        x: it.x + MARGIN.min(it.width / 2),
        ..it.center()
    });
    target.point = target.point.or(at_start);
    pointer::click_holding(permit, &target, Button::Left, 1, held).await
}

/// The target, or its row if it is a cell that holds a control. A click on a row avoids those.
fn beside_controls(target: &Target) -> Result<Target> {
    let node = target.node();
    let is_box =
        node.states.intersects(States::CHECKED | States::UNCHECKED) && node.caption().is_empty();
    if node.role != Role::Cell || !is_box && !node.walk().any(|it| it.role.is_control()) {
        return Ok(target.clone());
    }
    let row = target.lineage().iter().rposition(|it| it.role == Role::Row);
    let row = row.map(|depth| Target::new(&target.view, target.path[..depth].to_vec()));
    row.ok_or_else(|| {
        let message = format!(
            "a click on {} would operate the control in it. Name another cell of its row",
            mention(node)
        );
        Error::new(Code::Unsupported, message)
    })
}

/// False if the app has no such call, and nothing was sent.
async fn by_call(permit: &Permit<'_>, item: &Target, how: Selection) -> Result<bool> {
    let action = match how {
        Selection::Only => Action::Mark { alone: true },
        Selection::Add => Action::Mark { alone: false },
        Selection::Remove => Action::Deselect,
    };
    let is_done = permit.perform(item.node(), action).await?;
    if is_done && how == Selection::Only && item.node().role.is_item() {
        let container = container_of(item);
        permit
            .perform(container.node(), Action::Focus)
            .await
            .map_err(maybe_sent)?;
    }
    Ok(is_done)
}

/// Brings the keyboard into a drawing by a click beside its shapes. No call does that, and the
/// next key would act on whatever had the focus before.
async fn enter(permit: &Permit<'_>, drawing: &Target) -> Result<()> {
    let node = drawing.node();
    let is_within = |it: &Node| it.is(States::FOCUSED);
    let has_keyboard = is_within(node) || node.children.iter().any(is_within);
    let corners = drawing.visible_bounds().into_iter().flat_map(|area| {
        let (left, right) = (area.x + MARGIN, area.right() - MARGIN);
        let (top, bottom) = (area.y + MARGIN, area.bottom() - MARGIN);
        [(left, top), (right, top), (left, bottom), (right, bottom)].map(|(x, y)| Point { x, y })
    });
    // The page itself is a shape, and may fill the view.
    let covers = |at: &Point| {
        node.children
            .iter()
            .filter(|it| it.bounds.is_some_and(|it| it.contains(*at)))
            .count()
    };
    let point = corners.min_by_key(covers).filter(|at| covers(at) <= 1);
    let clicked = match point {
        Some(_) => {
            pointer::click(
                permit,
                &Target {
                    point,
                    ..drawing.clone()
                },
                Button::Left,
                1,
            )
            .await
        }
        None => Err(Error::new(
            Code::Unsupported,
            format!("{} has no free place to click. Zoom out", mention(node)),
        )),
    };
    match clicked {
        Err(error) if is_out_of_reach(&error) && has_keyboard => return Ok(()),
        other => other?,
    }
    let is_ready = |now: &Node| now.walk().any(is_within);
    let (observer, location) = (permit.observer, &drawing.view.location);
    let now = observer
        .watch(location, node, SHOWING, REACT_TIME, &is_ready)
        .await;
    if !is_ready(&now.map_err(maybe_sent)?) {
        let message = format!(
            "{} does not take the keyboard, so nothing was selected",
            mention(node)
        );
        return Err(maybe_sent(Error::failed(message)));
    }
    Ok(())
}

/// Whether the item comes to be selected, or not to be, as wanted. `None` if it has gone.
async fn await_state(permit: &Permit<'_>, item: &Target, is_wanted: bool) -> Result<Option<bool>> {
    let (observer, location) = (permit.observer, &item.view.location);
    let look = || async {
        let now = item.found_in(&observer.view_again(location).await?);
        Ok(now.map(|now| is_selected(&now) == is_wanted))
    };
    let wait = Wait::on_app(observer, location, REACT_TIME).await;
    wait.waiting_for("the selection")
        .until(look, |it| *it == Some(true))
        .await
}
