//! `set` on a drop-down, a list, tabs or radio buttons.

use deskhand_desktop::{Code, Error, Result};
use deskhand_platform::Action;
use deskhand_tree::{
    Node, Role, States,
    keys::{Chord, Key},
    outline::mention,
    text::{normalize, quote_start},
};
use tokio::time::Instant;

use super::{Manner, hands::midway, menu::OPEN_TIME, text::is_field};
use crate::{call::Call, resolve::Target, settle::Expect, view::EVERYTHING};

const MAX_LISTED: usize = 40;

impl Call {
    pub(super) async fn set_choice(&self, target: &Target, value: &str) -> Result<Expect> {
        let node = target.node();
        let is_drop_down = node.role == Role::ComboBox;
        if is_drop_down && !value.is_empty() && node.value == value {
            return Ok(Expect::Nothing);
        }
        let whole = self.with_options(target, value).await?;
        let options = options_in(&whole);
        let field = node.walk().find(|part| is_drop_down && is_field(part));
        let chosen = match (pick(node, &options, value), field) {
            (Err(_), Some(field)) => {
                return self
                    .replace_text(&Target::of(&target.view, field), value)
                    .await;
            }
            // Until it opens, it has no options, or only the one that it shows.
            (Err(_), None) if is_drop_down && options.len() <= 1 => {
                return self.pick_from_open(target, value).await;
            }
            (chosen, _) => chosen?,
        };
        if !is_drop_down && chosen.states.intersects(States::SELECTED | States::CHECKED) {
            return Ok(Expect::Nothing);
        }
        if is_drop_down && node.is(States::EXPANDED) {
            return self.pick_from_open(target, &chosen.name).await;
        }
        if !self.perform(chosen, Action::Select).await? {
            if is_drop_down {
                return self.pick_from_open(target, &chosen.name).await;
            }
            self.click_option(target, chosen).await?;
        }
        Ok(if is_drop_down {
            Expect::Value(node.reference, chosen.name.clone())
        } else {
            Expect::Anything
        })
    }

    /// The container with all of its options, or with those around the wanted one.
    async fn with_options(&self, container: &Target, value: &str) -> Result<Node> {
        let (node, place) = (container.node(), &container.view.place);
        let has_it = |list: &Node| {
            pick(list, &options_in(list), value)
                .map_or_else(|error| error.code != Code::NotFound, |_| true)
        };
        let whole = self.probe(place, &node.handle, EVERYTHING).await?;
        if whole.more == 0 || has_it(&whole) {
            return Ok(whole);
        }
        Ok(self.seek_in(place, node, &has_it).await?.unwrap_or(whole))
    }

    async fn click_option(&self, list: &Target, option: &Node) -> Result<Expect> {
        let in_list = |node| Target::grafted(&list.view, list.path.clone(), node);
        let mut item = in_list(option.clone());
        if option.is(States::HIDDEN) {
            self.reveal(&item).await?;
            let now = self
                .probe(&list.view.place, &option.handle, EVERYTHING)
                .await?;
            if now.name != option.name {
                let message =
                    "the list changed while it was scrolled. Nothing was chosen; try again";
                return Err(Error::new(Code::Stale, message));
            }
            item = in_list(now);
        }
        self.click(&item, Manner::default()).await
    }

    /// Opens a drop-down and chooses the option, as a user would.
    async fn pick_from_open(&self, target: &Target, value: &str) -> Result<Expect> {
        let (node, place) = (target.node(), &target.view.place);
        let list = self.open_drop_down(target).await?;
        let whole = self.with_options(&list, value).await?;
        let options = options_in(&whole);
        let chosen = pick(node, &options, value);
        let chosen = self.close_on_failure(place, 1, chosen).await?;
        match self.click_option(&list, chosen).await {
            // On Wayland, some toolkits' pop-ups have no known place.
            Err(error) if error.code == Code::Unsupported => {
                let keys = keys_to(&options, chosen).ok_or(error)?;
                self.hands(place)
                    .await?
                    .window(None)
                    .await?
                    .press(&keys)
                    .await
            }
            other => other.map(drop),
        }
        .map_err(midway)?;
        Ok(Expect::Value(node.reference, chosen.name.clone()))
    }

    /// The list of a drop-down's options, which need not be inside it.
    async fn open_drop_down(&self, target: &Target) -> Result<Target> {
        let (node, place) = (target.node(), &target.view.place);
        let mut events = self.events(place).await;
        let mut others: Vec<_> = target.view.root.walk().map(|it| it.reference).collect();
        if node.is(States::EXPANDED) {
            let own: Vec<_> = node.walk().map(|it| it.reference).collect();
            others.retain(|it| !own.contains(it));
        } else {
            self.click(target, Manner::default()).await?;
        }
        let end = Instant::now() + OPEN_TIME;
        loop {
            let is_last_look = Instant::now() >= end;
            let view = self.view(&self.refresh(place).await?).await?;
            let is_new = |it: &&Node| is_option(it) && !others.contains(&it.reference);
            if let Some(option) = view.root.walk().find(is_new) {
                let mut list = Target::of(&view, option);
                list.path.pop();
                while matches!(list.node().role, Role::Generic | Role::Group)
                    && list.path.pop().is_some()
                {}
                return Ok(list);
            }
            if is_last_look {
                let message = format!("{} showed no options. Try keys", mention(node));
                return Err(midway(Error::new(Code::NotFound, message)));
            }
            self.await_change(&mut events, end).await?;
        }
    }
}

/// The arrows that lead from the current option to the chosen one, and Return.
fn keys_to(options: &[&Node], chosen: &Node) -> Option<Vec<Chord>> {
    let enabled = || options.iter().filter(|it| !it.is(States::DISABLED));
    let from = enabled().position(|it| it.is(States::FOCUSED))?;
    let to = enabled().position(|it| it.handle == chosen.handle)?;
    let arrow = if to > from { Key::Down } else { Key::Up };
    let keys = std::iter::repeat_n(arrow, from.abs_diff(to)).chain([Key::Return]);
    Some(keys.map(Chord::plain).collect())
}

fn options_in(container: &Node) -> Vec<&Node> {
    container
        .walk()
        .skip(1)
        .filter(|it| is_option(it))
        .collect()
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
