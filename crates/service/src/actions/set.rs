//! `set`: the route depends on what kind of thing the target is.

use std::time::Duration;

use deskhand_desktop::{Code, Error, Result};
use deskhand_platform::Action;
use deskhand_tree::{
    Node, Role, States,
    keys::{Chord, Key},
    outline::mention,
    text::normalize,
};
use tokio::time::Instant;

use super::{
    Manner,
    hands::{Keyboard, midway},
    text::is_field,
};
use crate::{
    call::Call,
    resolve::Target,
    settle::{Expect, holds},
    view::ALONE,
};

/// How long a slider may take to follow an arrow key.
const STEP_TIME: Duration = Duration::from_secs(6);
const EDITOR_TIME: Duration = Duration::from_secs(3);
const MAX_STEPS: f64 = 500.0;

impl Call {
    pub(super) async fn set(
        &self,
        target: &Target,
        value: &str,
        is_secret: bool,
    ) -> Result<Expect> {
        use Role::*;
        let node = target.node();
        match node.role {
            _ if node.is(States::PASSWORD) => self.replace_text(target, value).await,
            _ if is_secret => match self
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
            role if role.is_checkable() || role == Button => self.set_checked(target, value).await,
            Slider | SpinButton | ScrollBar => self.set_number(target, value).await,
            ComboBox | ListBox | List | TabList | RadioGroup | Tree => {
                self.set_choice(target, value).await
            }
            Cell => self.set_cell(target, value).await,
            _ if is_field(node) => self.replace_text(target, value).await,
            role if role.is_item() => self.set_selected(target, value).await,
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

    async fn set_checked(&self, target: &Target, value: &str) -> Result<Expect> {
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
        self.click(target, Manner::default()).await?;
        Ok(Expect::State(node.reference, state, on))
    }

    async fn set_selected(&self, target: &Target, value: &str) -> Result<Expect> {
        let node = target.node();
        let on = on_or_off(node, value)?;
        if node.is(States::SELECTED) == on {
            return Ok(Expect::Nothing);
        }
        match on {
            true if self.perform(node, Action::Select).await? => {}
            true => drop(self.click(target, Manner::default()).await?),
            false if self.perform(node, Action::Deselect).await? => {}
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

    async fn set_number(&self, target: &Target, value: &str) -> Result<Expect> {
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
            (Some(number), _) if self.perform(node, Action::SetNumber(number)).await? => {
                // One that shows a unit does not read back as the bare number.
                Ok(match number_in(&node.value) {
                    None if !node.value.is_empty() => Expect::Anything,
                    _ => Expect::Value(node.reference, value.into()),
                })
            }
            _ if node.role == Role::SpinButton => self.replace_text(target, value).await,
            (Some(number), _) => {
                self.step_to(target, number).await?;
                Ok(Expect::Value(node.reference, value.into()))
            }
            (None, _) => Err(Error::invalid(format!("{} takes a number", mention(node)))),
        }
    }

    /// Moves a slider by arrow keys. The first press shows how far, and which way, one goes.
    async fn step_to(&self, target: &Target, wanted: f64) -> Result<()> {
        let (node, place) = (target.node(), &target.view.place);
        let stuck = || {
            let message = format!("arrow keys do not take {} there. Drag it", mention(node));
            Error::new(Code::Unsupported, message)
        };
        let before = number_in(&node.value).ok_or_else(stuck)?;
        let [forth, back] = match wanted > before {
            true => [Key::Right, Key::Left],
            false => [Key::Left, Key::Right],
        };
        let keyboard = self.hands(place).await?.element(target).await?;
        keyboard.press(&[Chord::plain(forth)]).await?;
        let the_rest = async {
            let has_moved = |now: &Node| now.value != node.value;
            let now = self
                .watch(place, node, ALONE, STEP_TIME, &has_moved)
                .await?;
            let steps = number_in(&now.value).map(|now| ((wanted - now) / (now - before)).round());
            let steps = steps.filter(|it| it.abs() <= MAX_STEPS).ok_or_else(stuck)?;
            let arrow = Chord::plain(if steps > 0.0 { forth } else { back });
            keyboard.press(&vec![arrow; steps.abs() as usize]).await
        };
        the_rest.await.map_err(midway)
    }

    async fn set_cell(&self, target: &Target, value: &str) -> Result<Expect> {
        let node = target.node();
        if let Some(control) = node
            .walk()
            .skip(1)
            .find(|part| is_field(part) || part.role.is_checkable())
        {
            return Box::pin(self.set(&Target::of(&target.view, control), value, false)).await;
        }
        if value.contains(['\n', '\t']) {
            return Err(Error::invalid(
                "a cell takes one line without tabs; set each cell by itself, in a batch",
            ));
        }
        if !self.perform(node, Action::SetText(value.into())).await? {
            self.perform(node, Action::Select).await?;
            let hands = self.hands(&target.view.place).await?;
            let keyboard = hands.element(target).await?;
            // Only a sheet's cell says that it is editable. Elsewhere keys may be a list's commands.
            if !node.is(States::EDITABLE) {
                self.open_cell_editor(target, &keyboard).await?;
                keyboard
                    .press(&[Chord::shortcut('a')])
                    .await
                    .map_err(midway)?;
            }
            keyboard.type_keys(value).await?;
            // Delete drops what autocompletion has proposed, or clears the cell.
            let is_open = !value.is_empty() || !node.is(States::EDITABLE);
            let finish = [Key::Delete, Key::Return].map(Chord::plain);
            keyboard
                .press(&finish[..1 + usize::from(is_open)])
                .await
                .map_err(midway)?;
        }
        // A formula or a formatted number does not read back as it was entered.
        Ok(if value.starts_with(char::is_alphabetic) {
            Expect::Value(node.reference, value.into())
        } else {
            Expect::Anything
        })
    }

    /// Presses F2, and sees that a field has taken the keyboard.
    async fn open_cell_editor(&self, cell: &Target, keyboard: &Keyboard<'_>) -> Result<()> {
        let place = &cell.view.place;
        let mut events = self.events(place).await;
        keyboard.press(&[Chord::plain(Key::Function(2))]).await?;
        let end = Instant::now() + EDITOR_TIME;
        loop {
            let accessibility = &self.backend().accessibility;
            if let Some(handle) = accessibility
                .focused(place.app.key, &self.deadline())
                .await
                .map_err(crate::from_backend)?
                && let Ok(editor) = self.probe(place, &handle, ALONE).await
                && editor.is(States::FOCUSED)
                && (is_field(&editor) || editor.role == Role::ComboBox)
            {
                return Ok(());
            }
            if !self.await_change(&mut events, end).await? {
                let message = format!(
                    "{} opens no editor on F2, so its value was not typed. If it can be edited, open it with a double click",
                    mention(cell.node())
                );
                return Err(midway(Error::new(Code::Unsupported, message)));
            }
        }
    }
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
