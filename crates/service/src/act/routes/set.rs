//! Sets a value. The route depends on what kind of thing the target is.

use std::time::Duration;

use deskhand_desktop::{Code, Error, Result};
use deskhand_platform::Action;
use deskhand_tree::{Node, Role, States, outline::mention, text::normalize};

use super::{
    cell::set_cell,
    choice::{await_in_page, set_choice},
    click::click,
    number::set_number,
    replace::{replace_text, set_hidden},
};
use crate::{
    act::{maybe_sent, permit::Permit, settle::Expect},
    model::{
        fields::is_field, popup::offers_options, step::ClickOptions, target::Target, view::ALONE,
    },
};

mod date;
mod row_box;

const MARKS: States = States::CHECKED.union(States::PRESSED).union(States::MIXED);
/// How long a box may take to show its new mark.
const MARK_TIME: Duration = Duration::from_millis(500);

pub(super) async fn set(
    permit: &Permit<'_>,
    target: &Target,
    value: &str,
    is_secret: bool,
) -> Result<Expect> {
    use Role::*;
    let node = target.node();
    match node.role {
        _ if node.is(States::PASSWORD) => replace_text(permit, target, value).await,
        _ if is_secret => set_hidden(permit, target, value).await,
        role if role.is_checkable() || role == Button => set_checked(permit, target, value).await,
        _ if date::applies(target, value) => date::set(permit, target, value).await,
        Slider | SpinButton | ScrollBar => set_number(permit, target, value).await,
        ComboBox | ListBox | List | TabList | RadioGroup | Tree => {
            set_choice(permit, target, value).await
        }
        _ if row_box::applies(permit, target, value) => row_box::set(permit, target, value).await,
        ListItem | TreeItem if let Some(part) = only_check_box(node) => {
            set_checked(permit, &Target::of(&target.view, part), value).await
        }
        Cell => set_cell(permit, target, value).await,
        _ if offers_options(target) => set_choice(permit, target, value).await,
        _ if is_field(node) => replace_text(permit, target, value).await,
        role if role.is_item() && node.is(States::CHECKED) => {
            set_checked(permit, target, value).await
        }
        role if role.is_item() => set_selected(permit, target, value).await,
        _ => {
            let fields: Vec<_> = node
                .children
                .iter()
                .filter(|it| is_field(it))
                .take(6)
                .map(mention)
                .collect();
            let advice = match fields.is_empty() {
                true => "Use click, or type with keys".into(),
                false => format!("Set its parts: {}", fields.join(", ")),
            };
            let message = format!("{} has no value to set. {advice}", mention(node));
            Err(Error::new(Code::Unsupported, message))
        }
    }
}

/// The check box of a row that has one, not counting those of the rows inside it.
fn only_check_box(row: &Node) -> Option<&Node> {
    let parts = row
        .children
        .iter()
        .filter(|part| !part.walk().any(|it| it.role.is_item()));
    let mut boxes = parts
        .flat_map(Node::walk)
        .filter(|it| it.role == Role::CheckBox);
    boxes.next().filter(|_| boxes.next().is_none())
}

async fn set_checked(permit: &Permit<'_>, target: &Target, value: &str) -> Result<Expect> {
    let node = target.node();
    let on = on_or_off(node, value)?;
    let state = States::CHECKED | States::PRESSED;
    if node.states.intersects(state) == on && !node.is(States::MIXED) {
        return Ok(Expect::Nothing);
    }
    if !on && matches!(node.role, Role::Radio | Role::MenuItemRadio) {
        return Err(Error::invalid(format!(
            "{} goes off when another of its group is set",
            mention(node)
        )));
    }
    let mut before = node.states;
    for clicks in 1..=3 {
        click(permit, target, ClickOptions::default())
            .await
            .map_err(|error| if clicks > 1 { maybe_sent(error) } else { error })?;
        let now = states_after_click(permit, target, before).await;
        let now = now.map_err(maybe_sent)?;
        // A box with three states goes round them, in an order of its own.
        let goes_round = now != before && (before | now).contains(States::MIXED);
        if !goes_round || now.intersects(state) == on && !now.contains(States::MIXED) {
            break;
        }
        before = now;
    }
    Ok(Expect::State(node.reference, state, on))
}

/// The states of a box or a button once its mark has changed, or `before` if that stays.
async fn states_after_click(
    permit: &Permit<'_>,
    target: &Target,
    before: States,
) -> Result<States> {
    let has_changed = |now: &Node| (now.states ^ before).intersects(MARKS);
    await_in_page(permit, target, &has_changed).await?;
    let (location, node) = (&target.view.location, target.node());
    let now = (permit.observer).watch(location, node, ALONE, MARK_TIME, &has_changed);
    let now = now.await.ok().filter(has_changed);
    Ok(now.map_or(before, |now| now.states))
}

async fn set_selected(permit: &Permit<'_>, target: &Target, value: &str) -> Result<Expect> {
    let node = target.node();
    let on = on_or_off(node, value)?;
    if node.is(States::SELECTED) == on {
        return Ok(Expect::Nothing);
    }
    match on {
        true if permit.perform(node, Action::Select).await? => {}
        true => drop(click(permit, target, ClickOptions::default()).await?),
        false if permit.perform(node, Action::Deselect).await? => {}
        false => {
            let message = format!(
                "{} cannot be deselected with set. Click it, or select another",
                mention(node)
            );
            return Err(Error::new(Code::Unsupported, message));
        }
    }
    // A page can mark a chosen option as checked instead.
    let marks = States::SELECTED | States::CHECKED;
    Ok(Expect::State(node.reference, marks, on))
}

pub(super) fn on_or_off(node: &Node, value: &str) -> Result<bool> {
    match normalize(value).as_str() {
        "true" | "on" | "yes" | "1" | "checked" => Ok(true),
        "false" | "off" | "no" | "0" | "unchecked" => Ok(false),
        _ => Err(Error::invalid(format!(
            "{} takes true or false",
            mention(node)
        ))),
    }
}
