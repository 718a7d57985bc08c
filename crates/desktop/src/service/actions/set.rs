//! `set`: the route depends on what kind of thing the target is.

use deskhand_platform::{
    Action,
    keys::{Chord, Key},
};
use deskhand_tree::{Node, Role, States, outline::mention, text::normalize};

use super::{Manner, hands::midway, text::is_field};
use crate::{
    Code, Error, Result,
    service::{
        call::Call,
        resolve::Target,
        settle::{Expect, holds},
    },
};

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
            _ if is_secret && !node.is(States::PASSWORD) => Err(Error::new(
                Code::Denied,
                format!(
                    "a secret goes only into a password field, and {} is none",
                    mention(node)
                ),
            )),
            role if role.is_checkable() || role == Button => self.set_checked(target, value).await,
            Slider | SpinButton | ScrollBar => self.set_number(target, value).await,
            ComboBox | ListBox | List | TabList | RadioGroup | Tree => {
                self.set_choice(target, value).await
            }
            Cell => self.set_cell(target, value).await,
            _ if is_field(node) => self.replace_text(target, value).await,
            role if role.is_item() => self.set_selected(target, value).await,
            _ => Err(Error::new(
                Code::Unsupported,
                format!(
                    "{} has no value to set. Use click, or type with keys",
                    mention(node)
                ),
            )),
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
                let message = format!("{} cannot be deselected; select another", mention(node));
                return Err(Error::new(Code::Unsupported, message));
            }
        }
        Ok(Expect::State(node.reference, States::SELECTED, on))
    }

    async fn set_number(&self, target: &Target, value: &str) -> Result<Expect> {
        let node = target.node();
        let number = value
            .trim()
            .parse::<f64>()
            .ok()
            .filter(|number| number.is_finite());
        match (number, node.range) {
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
                Ok(Expect::Value(node.reference, value.into()))
            }
            _ if node.role == Role::SpinButton => self.replace_text(target, value).await,
            (Some(_), _) => Err(Error::new(
                Code::Unsupported,
                format!(
                    "{} cannot be set. Click it and use the arrow keys, or drag it",
                    mention(node)
                ),
            )),
            (None, _) => Err(Error::invalid(format!("{} takes a number", mention(node)))),
        }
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
            // Only a sheet's cell says that it is editable. Elsewhere, Delete may remove the item.
            let in_sheet = node.is(States::EDITABLE);
            if value.is_empty() && !in_sheet {
                return Err(Error::new(
                    Code::Unsupported,
                    format!(
                        "{} cannot be cleared with set, since Delete might remove its row. Open its editor with a double click",
                        mention(node)
                    ),
                ));
            }
            self.perform(node, Action::Select).await?;
            let keyboard = self
                .hands(&target.view.place)
                .await?
                .element(target)
                .await?;
            keyboard.type_keys(value).await?;
            // Delete drops what autocompletion has proposed, or clears the cell.
            let delete = in_sheet.then_some(Key::Delete);
            let enter = (!value.is_empty()).then_some(Key::Return);
            let finish: Vec<Chord> = delete.into_iter().chain(enter).map(Chord::plain).collect();
            keyboard.press(&finish).await.map_err(midway)?;
        }
        // A formula or a formatted number does not read back as it was entered.
        Ok(if value.starts_with(char::is_alphabetic) {
            Expect::Value(node.reference, value.into())
        } else {
            Expect::Anything
        })
    }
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
