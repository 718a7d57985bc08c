//! Sets a drop-down, a list, tabs or radio buttons to one of their options.

use deskhand_desktop::{Code, Error, Result};
use deskhand_platform::Action;
use deskhand_tree::{
    Node, Role, States,
    keys::{Chord, Key},
    outline::mention,
    text::{normalize, quote_start},
};

use super::{
    click::click,
    keyboard::Keyboard,
    menu::{OPEN_TIME, close_on_failure},
    replace::replace_text,
    scroll::reveal,
    seek::seek_in,
};
use crate::{
    act::{maybe_sent, permit::Permit, settle::Expect},
    model::{fields::is_field, step::ClickOptions, target::Target, view::EVERYTHING},
    observe::Wait,
};

const MAX_LISTED: usize = 40;

pub(super) async fn set_choice(
    permit: &Permit<'_>,
    target: &Target,
    value: &str,
) -> Result<Expect> {
    let node = target.node();
    let is_drop_down = node.role == Role::ComboBox;
    if is_drop_down && !value.is_empty() && node.value == value {
        return Ok(Expect::Nothing);
    }
    let whole = with_options(permit, target, value).await?;
    let options = options_in(&whole);
    let field = node.walk().find(|part| is_drop_down && is_field(part));
    let chosen = match (pick(node, &options, value), field) {
        (Err(_), Some(field)) => {
            return replace_text(permit, &Target::of(&target.view, field), value).await;
        }
        // Until it opens, it has no options, or only the one that it shows.
        (Err(_), None) if is_drop_down && options.len() <= 1 => {
            return pick_from_open(permit, target, value).await;
        }
        (chosen, _) => chosen?,
    };
    if !is_drop_down && chosen.states.intersects(States::SELECTED | States::CHECKED) {
        return Ok(Expect::Nothing);
    }
    if is_drop_down && node.is(States::EXPANDED) {
        return pick_from_open(permit, target, &chosen.name).await;
    }
    if !permit.perform(chosen, Action::Select).await? {
        if is_drop_down {
            return pick_from_open(permit, target, &chosen.name).await;
        }
        click_option(permit, target, chosen).await?;
    }
    Ok(if is_drop_down {
        Expect::Value(node.reference, chosen.name.clone())
    } else {
        Expect::Anything
    })
}

/// The container with all of its options, or with those around the wanted one.
async fn with_options(permit: &Permit<'_>, container: &Target, value: &str) -> Result<Node> {
    let (node, location) = (container.node(), &container.view.location);
    let has_it = |list: &Node| {
        pick(list, &options_in(list), value)
            .map_or_else(|error| error.code != Code::NotFound, |_| true)
    };
    let whole = permit
        .observer
        .probe(location, &node.handle, EVERYTHING)
        .await?;
    if whole.more == 0 || has_it(&whole) {
        return Ok(whole);
    }
    Ok(seek_in(permit, location, node, &has_it)
        .await?
        .unwrap_or(whole))
}

async fn click_option(permit: &Permit<'_>, list: &Target, option: &Node) -> Result<Expect> {
    let in_list = |node| Target::grafted(&list.view, list.path.clone(), node);
    let mut item = in_list(option.clone());
    if option.is(States::HIDDEN) {
        reveal(permit, &item).await?;
        let now = permit
            .observer
            .probe(&list.view.location, &option.handle, EVERYTHING)
            .await?;
        if now.name != option.name {
            let message = "the list changed while it was scrolled. Nothing was chosen; try again";
            return Err(Error::new(Code::Stale, message));
        }
        item = in_list(now);
    }
    click(permit, &item, ClickOptions::default()).await
}

/// Opens a drop-down and chooses the option, as a user would.
async fn pick_from_open(permit: &Permit<'_>, target: &Target, value: &str) -> Result<Expect> {
    let (node, location) = (target.node(), &target.view.location);
    let list = open_drop_down(permit, target).await?;
    let whole = with_options(permit, &list, value).await?;
    let options = options_in(&whole);
    let chosen = pick(node, &options, value);
    let chosen = close_on_failure(permit, location, 1, chosen).await?;
    match click_option(permit, &list, chosen).await {
        // On Wayland, some toolkits' pop-ups have no known place.
        Err(error) if error.code == Code::Unsupported => {
            let keys = keys_to(&options, chosen).ok_or(error)?;
            Keyboard::for_window(permit, location, None)
                .await?
                .press(&keys)
                .await
        }
        other => other.map(drop),
    }
    .map_err(maybe_sent)?;
    Ok(Expect::Value(node.reference, chosen.name.clone()))
}

/// The list of a drop-down's options, which need not be inside it.
async fn open_drop_down(permit: &Permit<'_>, target: &Target) -> Result<Target> {
    let (node, location) = (target.node(), &target.view.location);
    let events = permit.observer.events(location).await;
    let mut others: Vec<_> = target.view.root.walk().map(|it| it.reference).collect();
    if node.is(States::EXPANDED) {
        let own: Vec<_> = node.walk().map(|it| it.reference).collect();
        others.retain(|it| !own.contains(it));
    } else {
        click(permit, target, ClickOptions::default()).await?;
    }
    let is_new = |it: &Node| is_option(it) && !others.contains(&it.reference);
    let wait = Wait::on(permit.observer, events, OPEN_TIME).waiting_for("the options to show");
    let look = || permit.observer.view_again(location);
    let view = wait
        .until(look, |view| view.root.walk().any(is_new))
        .await?;
    let Some(path) = view.root.path_to(&is_new) else {
        let message = format!("{} showed no options. Try keys", mention(node));
        return Err(maybe_sent(Error::new(Code::NotFound, message)));
    };
    let mut list = Target::new(&view, path);
    list.path.pop();
    while matches!(list.node().role, Role::Generic | Role::Group) && list.path.pop().is_some() {}
    Ok(list)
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
