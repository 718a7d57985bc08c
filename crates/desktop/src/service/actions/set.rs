//! `set`: the route depends on what kind of thing the target is.

use deskhand_platform::{
    Action,
    keys::{Chord, Key},
};
use deskhand_tree::{
    Node, Role, States,
    outline::mention,
    text::{normalize, quote_start},
};

use super::{Manner, hands::midway, text::is_field};
use crate::{
    Code, Error, Result,
    service::{
        call::Call,
        resolve::Target,
        settle::{Expect, holds},
        view::EVERYTHING,
    },
};

const MAX_LISTED: usize = 40;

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
        let on = match normalize(value).as_str() {
            "true" | "on" | "yes" | "1" | "checked" => true,
            "false" | "off" | "no" | "0" | "unchecked" => false,
            _ => {
                return Err(Error::invalid(format!(
                    "{} takes true or false",
                    mention(node)
                )));
            }
        };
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

    async fn set_choice(&self, target: &Target, value: &str) -> Result<Expect> {
        let (node, place) = (target.node(), &target.view.place);
        let is_drop_down = node.role == Role::ComboBox;
        if is_drop_down && !value.is_empty() && node.value == value {
            return Ok(Expect::Nothing);
        }
        let wanted = normalize(value);
        let has_it = |list: &Node| {
            list.walk()
                .any(|part| is_option(part) && normalize(&part.name) == wanted)
        };
        let mut whole = self.probe(place, &node.handle, EVERYTHING).await?;
        if whole.more > 0 && !has_it(&whole) {
            whole = self.seek_in(place, node, &has_it).await?.unwrap_or(whole);
        }
        let options: Vec<&Node> = whole
            .walk()
            .skip(1)
            .filter(|part| is_option(part))
            .collect();
        let field = node.walk().find(|part| is_drop_down && is_field(part));
        let chosen = match (pick(node, &options, value), field) {
            (Err(_), Some(field)) => {
                return self
                    .replace_text(&Target::of(&target.view, field), value)
                    .await;
            }
            (Err(_), None) if is_drop_down && options.is_empty() => {
                return self.pick_from_open(target, value).await;
            }
            (chosen, _) => chosen?,
        };
        if !is_drop_down && chosen.states.intersects(States::SELECTED | States::CHECKED) {
            return Ok(Expect::Nothing);
        }
        if !self.perform(chosen, Action::Select).await? {
            if is_drop_down {
                return self.pick_from_open(target, &chosen.name).await;
            }
            let item = Target::grafted(&target.view, target.path.clone(), chosen.clone());
            self.reveal(&item).await?;
            let item = Target::grafted(
                &target.view,
                target.path.clone(),
                self.probe(place, &chosen.handle, EVERYTHING).await?,
            );
            self.click(&item, Manner::default()).await?;
        }
        Ok(if is_drop_down {
            Expect::Value(node.reference, chosen.name.clone())
        } else {
            Expect::Anything
        })
    }

    /// Opens a drop-down and clicks the option, as a user would.
    async fn pick_from_open(&self, target: &Target, value: &str) -> Result<Expect> {
        let known: Vec<_> = target
            .view
            .root
            .walk()
            .filter(|_| !target.node().is(States::EXPANDED))
            .map(|node| node.reference)
            .collect();
        if !target.node().is(States::EXPANDED) {
            self.click(target, Manner::default()).await?;
        }
        let is_new_option = |node: &Node| is_option(node) && !known.contains(&node.reference);
        let option = self
            .await_item(&target.view.place, value, &is_new_option)
            .await;
        let option = self.close_on_failure(&target.view.place, 1, option).await?;
        self.click(&option, Manner::default())
            .await
            .map_err(midway)?;
        Ok(Expect::Value(
            target.node().reference,
            option.node().name.clone(),
        ))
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
            let keyboard = self
                .hands(&target.view.place)
                .await?
                .element(target)
                .await?;
            keyboard.type_keys(value).await?;
            // Delete drops what autocompletion has proposed, or clears the cell.
            let finish = [Chord::plain(Key::Delete), Chord::plain(Key::Return)];
            keyboard
                .press(&finish[..if value.is_empty() { 1 } else { 2 }])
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
}

fn is_option(node: &Node) -> bool {
    use Role::*;
    !node.name.is_empty()
        && (node.role.is_menu_item()
            || matches!(node.role, Option | ListItem | TreeItem | Tab | Radio))
}

fn pick<'a>(container: &Node, options: &[&'a Node], value: &str) -> Result<&'a Node> {
    let wanted = normalize(value);
    let exact = options.iter().find(|option| option.name == value);
    match exact.or_else(|| {
        options
            .iter()
            .find(|option| normalize(&option.name) == wanted)
    }) {
        Some(option) if option.is(States::DISABLED) => Err(Error::new(
            Code::Disabled,
            format!("{} is disabled", mention(option)),
        )),
        Some(option) => Ok(option),
        None => {
            let names: Vec<String> = options
                .iter()
                .take(MAX_LISTED)
                .map(|option| quote_start(&option.name, 60))
                .collect();
            let rest = if options.len() > MAX_LISTED {
                ", and more: see --under it"
            } else {
                ""
            };
            let (container, value) = (mention(container), quote_start(value, 60));
            Err(Error::new(
                Code::NotFound,
                format!(
                    "{container} has no option {value}. It has: {}{rest}",
                    names.join(", ")
                ),
            ))
        }
    }
}
