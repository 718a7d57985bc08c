//! Sets a value. The route depends on what kind of thing the target is.

use std::time::Duration;

use deskhand_desktop::{Code, Error, Result};
use deskhand_platform::Action;
use deskhand_tree::{
    Node, Role, States,
    keys::{Chord, Key},
    outline::mention,
    text::normalize,
};

use super::{choice::set_choice, click::click, keyboard::Keyboard, replace::replace_text};
use crate::{
    act::{
        maybe_sent,
        permit::Permit,
        settle::{Expect, holds},
    },
    model::{fields::is_field, step::ClickOptions, target::Target, view::ALONE},
    observe::Wait,
};

/// How long a slider may take to follow an arrow key.
const STEP_TIME: Duration = Duration::from_secs(6);
const EDITOR_TIME: Duration = Duration::from_secs(3);
const MAX_STEPS: f64 = 500.0;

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
        _ if is_secret => match permit
            .perform(node, Action::SetHiddenText(value.into()))
            .await?
        {
            true => Ok(Expect::Anything),
            false => Err(Error::new(
                Code::Denied,
                format!(
                    "a secret goes only into a password field, and {} is none",
                    mention(node)
                ),
            )),
        },
        role if role.is_checkable() || role == Button => set_checked(permit, target, value).await,
        Slider | SpinButton | ScrollBar => set_number(permit, target, value).await,
        ComboBox | ListBox | List | TabList | RadioGroup | Tree => {
            set_choice(permit, target, value).await
        }
        Cell => set_cell(permit, target, value).await,
        _ if is_field(node) => replace_text(permit, target, value).await,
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
    click(permit, target, ClickOptions::default()).await?;
    Ok(Expect::State(node.reference, state, on))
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
    Ok(Expect::State(node.reference, States::SELECTED, on))
}

async fn set_number(permit: &Permit<'_>, target: &Target, value: &str) -> Result<Expect> {
    let node = target.node();
    match (number_in(value), node.range) {
        (Some(number), Some(range))
            if range.min < range.max && !(range.min..=range.max).contains(&number) =>
        {
            Err(Error::invalid(format!(
                "{} takes a number from {} to {}",
                mention(node),
                range.min,
                range.max
            )))
        }
        (Some(_), _) if holds(node, value) => Ok(Expect::Nothing),
        (Some(number), _) if permit.perform(node, Action::SetNumber(number)).await? => {
            // One that shows a unit does not read back as the bare number.
            Ok(match number_in(&node.value) {
                None if !node.value.is_empty() => Expect::Anything,
                _ => Expect::Value(node.reference, value.into()),
            })
        }
        _ if node.role == Role::SpinButton => replace_text(permit, target, value).await,
        (Some(number), _) => {
            step_to(permit, target, number).await?;
            Ok(Expect::Value(node.reference, value.into()))
        }
        (None, _) => Err(Error::invalid(format!("{} takes a number", mention(node)))),
    }
}

/// Moves a slider by arrow keys. The first press shows how far, and which way, one goes.
async fn step_to(permit: &Permit<'_>, target: &Target, wanted: f64) -> Result<()> {
    let (node, location) = (target.node(), &target.view.location);
    let stuck = || {
        let message = format!("arrow keys do not take {} there. Drag it", mention(node));
        Error::new(Code::Unsupported, message)
    };
    let before = number_in(&node.value).ok_or_else(stuck)?;
    let [forth, back] = match wanted > before {
        true => [Key::Right, Key::Left],
        false => [Key::Left, Key::Right],
    };
    let keyboard = Keyboard::for_element(permit, target).await?;
    keyboard.press(&[Chord::plain(forth)]).await?;
    let the_rest = async {
        let has_moved = |now: &Node| now.value != node.value;
        let now = permit
            .observer
            .watch(location, node, ALONE, STEP_TIME, &has_moved)
            .await?;
        let steps = number_in(&now.value).map(|now| ((wanted - now) / (now - before)).round());
        let steps = steps.filter(|it| it.abs() <= MAX_STEPS).ok_or_else(stuck)?;
        let arrow = Chord::plain(if steps > 0.0 { forth } else { back });
        keyboard.press(&vec![arrow; steps.abs() as usize]).await
    };
    the_rest.await.map_err(maybe_sent)
}

async fn set_cell(permit: &Permit<'_>, target: &Target, value: &str) -> Result<Expect> {
    let node = target.node();
    if let Some(control) = node
        .walk()
        .skip(1)
        .find(|part| is_field(part) || part.role.is_checkable())
    {
        return Box::pin(set(
            permit,
            &Target::of(&target.view, control),
            value,
            false,
        ))
        .await;
    }
    if value.contains(['\n', '\t']) {
        return Err(Error::invalid(
            "a cell takes one line without tabs; set each cell by itself, in a batch",
        ));
    }
    if !permit.perform(node, Action::SetText(value.into())).await? {
        permit.perform(node, Action::Select).await?;
        let keyboard = Keyboard::for_element(permit, target).await?;
        // Only a sheet's cell says that it is editable. Elsewhere keys may be a list's commands.
        if !node.is(States::EDITABLE) {
            open_cell_editor(permit, target, &keyboard).await?;
            keyboard
                .press(&[Chord::shortcut('a')])
                .await
                .map_err(maybe_sent)?;
        }
        keyboard.type_keys(value).await?;
        // Delete drops what autocompletion has proposed, or clears the cell.
        let is_open = !value.is_empty() || !node.is(States::EDITABLE);
        let finish = [Key::Delete, Key::Return].map(Chord::plain);
        keyboard
            .press(&finish[..1 + usize::from(is_open)])
            .await
            .map_err(maybe_sent)?;
    }
    // A formula or a formatted number does not read back as it was entered.
    Ok(if value.starts_with(char::is_alphabetic) {
        Expect::Value(node.reference, value.into())
    } else {
        Expect::Anything
    })
}

/// Presses F2, and sees that a field has taken the keyboard.
async fn open_cell_editor(
    permit: &Permit<'_>,
    cell: &Target,
    keyboard: &Keyboard<'_>,
) -> Result<()> {
    let (observer, location) = (permit.observer, &cell.view.location);
    let events = observer.events(location).await;
    keyboard.press(&[Chord::plain(Key::Function(2))]).await?;
    let has_editor = || async {
        let Some(handle) = observer
            .reader
            .focused(location.app.key, &observer.deadline())
            .await?
        else {
            return Ok(false);
        };
        let editor = observer.probe(location, &handle, ALONE).await;
        Ok(editor
            .is_ok_and(|it| it.is(States::FOCUSED) && (is_field(&it) || it.role == Role::ComboBox)))
    };
    let wait = Wait::on(observer, events, EDITOR_TIME).waiting_for("the cell's editor");
    if wait.until(has_editor, |&is_open| is_open).await? {
        return Ok(());
    }
    let message = format!(
        "{} opens no editor on F2, so its value was not typed. If it can be edited, open it with a double click",
        mention(cell.node())
    );
    Err(maybe_sent(Error::new(Code::Unsupported, message)))
}

fn number_in(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|it: &f64| it.is_finite())
}

fn on_or_off(node: &Node, value: &str) -> Result<bool> {
    match normalize(value).as_str() {
        "true" | "on" | "yes" | "1" | "checked" => Ok(true),
        "false" | "off" | "no" | "0" | "unchecked" => Ok(false),
        _ => Err(Error::invalid(format!(
            "{} takes true or false",
            mention(node)
        ))),
    }
}
