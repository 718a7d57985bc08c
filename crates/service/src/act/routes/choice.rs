//! Sets a drop-down, a list, a tree, tabs or radio buttons to one of their options.

use std::time::Duration;

use deskhand_desktop::{Code, Error, Result};
use deskhand_platform::Action;
use deskhand_tree::{Arrange, Node, Role, States, outline::mention};
use drop_down::{DropDown, Look, OFFER_TIME};

use super::{
    click::{click, is_in_background},
    commit::Visit,
    replace::replace_text,
    scroll::reveal,
    seek::seek_in,
    text::focus_in_passing,
};
use crate::{
    act::{aim::scroll_from_edge, maybe_sent, permit::Permit, settle::Expect},
    model::{
        fields::is_field,
        focus::is_in_page,
        options::{Options, is_no_choice},
        popup::offers_options,
        step::ClickOptions,
        target::Target,
        view::{ALONE, EVERYTHING},
    },
};

mod drop_down;
mod submenus;
mod suggestions;
mod tree;

/// How long a page that can be seen takes to update its tree.
const UPDATE_TIME: Duration = Duration::from_millis(500);

pub(super) async fn set_choice(
    permit: &Permit<'_>,
    target: &Target,
    value: &str,
) -> Result<Expect> {
    if target.node().role == Role::ComboBox || offers_options(target) {
        return set_drop_down(permit, target, value).await;
    }
    if tree::applies(target.node(), value) {
        let row = tree::find(permit, target, value).await?;
        return select(permit, target, &row).await;
    }
    let whole = with_options(permit, target, value).await?;
    let chosen = Options::of(&whole).pick(target.node(), value)?;
    select(permit, target, chosen).await
}

/// Opens a drop-down for the names of its options, and closes it again.
pub(super) async fn list_options(permit: &Permit<'_>, target: &Target) -> Result<Vec<String>> {
    let mut drop_down = DropDown::new(permit, target);
    drop_down.open().await?;
    let look = drop_down.await_options(OFFER_TIME, Look::is_open).await?;
    drop_down.close().await?;
    Ok(Options::of(&look.list)
        .nodes()
        .map(|it| it.name.clone())
        .collect())
}

async fn select(permit: &Permit<'_>, target: &Target, chosen: &Node) -> Result<Expect> {
    check_enabled(chosen)?;
    if chosen.states.intersects(States::SELECTED | States::CHECKED) {
        return Ok(Expect::Nothing);
    }
    if !permit.perform(chosen, Action::Select).await? {
        let option = in_view(permit, target, chosen).await?;
        click(permit, &option, ClickOptions::default()).await?;
    }
    Ok(Expect::Anything)
}

async fn set_drop_down(permit: &Permit<'_>, target: &Target, value: &str) -> Result<Expect> {
    let node = target.node();
    let field = node.walk().find(|part| is_field(part));
    let field = field.map(|field| Target::of(&target.view, field));
    if let Some(field) = field.as_ref().filter(|field| offers_options(field)) {
        return suggestions::set(permit, field, value).await;
    }
    if value.is_empty()
        && field.is_none()
        && !node.is(States::UNKNOWN_VALUE)
        && is_no_choice(&node.value)
    {
        return Ok(Expect::Nothing);
    }
    let whole = with_options(permit, target, value).await?;
    let options = Options::of(&whole);
    let shows = |name: &str| !name.is_empty() && node.value == name;
    if submenus::has_submenus(&whole) {
        return DropDown::new(permit, target).set(value).await;
    }
    if !options.has(value) {
        match field {
            _ if shows(value) => return Ok(Expect::Nothing),
            Some(field) => return replace_text(permit, &field, value).await,
            // Until it opens, it has no options, or only the one that it shows.
            None if options.nodes().count() <= 1 => {
                return DropDown::new(permit, target).set(value).await;
            }
            None => {}
        }
    }
    let chosen = options.pick(node, value)?;
    let is_unique = options.pick(node, &chosen.name).is_ok();
    if shows(&chosen.name) && (is_unique || chosen.is(States::SELECTED)) {
        return Ok(Expect::Nothing);
    }
    check_enabled(chosen)?;
    let action = match is_in_background(target) {
        true => Action::PressUnfocused,
        false => Action::Select,
    };
    if node.is(States::EXPANDED) || !permit.perform(chosen, action).await? {
        return DropDown::new(permit, target).set(value).await;
    }
    if is_in_page(target) {
        focus_in_passing(permit, target).await?;
        let has_it = |now: &Node| now.value == chosen.name;
        await_in_page(permit, target, &has_it)
            .await
            .map_err(maybe_sent)?;
    }
    Ok(expect_choice(node, &chosen.name))
}

/// Waits for a page in the background to show what was done to one of its controls. Chromium does
/// not update the tree of a covered page, so its window is raised for a moment if nothing shows.
pub(super) async fn await_in_page(
    permit: &Permit<'_>,
    target: &Target,
    is_done: &(dyn Fn(&Node) -> bool + Sync),
) -> Result<()> {
    let (node, location) = (target.node(), &target.view.location);
    let window = target.view.window_of(&target.path);
    let behind = window.filter(|&id| location.window(id).is_some_and(|it| !it.active));
    let Some(window) = behind.filter(|_| is_in_page(target)) else {
        return Ok(());
    };
    let shows = async |limit| {
        let now = permit.observer.watch(location, node, ALONE, limit, is_done);
        now.await.map_or(true, |now| is_done(&now))
    };
    if shows(UPDATE_TIME).await {
        return Ok(());
    }
    let visit = Visit::without_focus(permit, target).await?;
    permit.arrange(window, Arrange::Focus).await?;
    shows(4 * UPDATE_TIME).await;
    visit.end().await
}

/// Says what a drop-down should show. Going from one option to another of the same name is a
/// change that no outline has.
fn expect_choice(drop_down: &Node, name: &str) -> Expect {
    match drop_down.value == name {
        true => Expect::Checked {
            changed: true,
            met: true,
        },
        false => Expect::Value(drop_down.reference, name.into()),
    }
}

fn check_enabled(chosen: &Node) -> Result<()> {
    if chosen.is(States::DISABLED) {
        let message = format!("{} is disabled", mention(chosen));
        return Err(Error::new(Code::Disabled, message));
    }
    Ok(())
}

/// Reads the container with all of its options, or with those around the wanted one.
async fn with_options(permit: &Permit<'_>, container: &Target, value: &str) -> Result<Node> {
    let (node, location) = (container.node(), &container.view.location);
    let has_it = |list: &Node| Options::of(list).has(value);
    let whole = permit
        .observer
        .probe(location, &node.handle, EVERYTHING)
        .await?;
    if whole.more == 0 || has_it(&whole) {
        return Ok(whole);
    }
    Ok(seek_in(permit, location, node, None, &has_it)
        .await?
        .unwrap_or(whole))
}

/// Makes a target of an option that was read with its list, and scrolls to it if need be.
async fn in_view(permit: &Permit<'_>, list: &Target, option: &Node) -> Result<Target> {
    let in_list = |node| Target::grafted(&list.view, list.path.clone(), node);
    let item = in_list(option.clone());
    if option.is(States::HIDDEN) {
        reveal(permit, &item).await?;
    } else if !scroll_from_edge(permit, &item).await? {
        return Ok(item);
    }
    let now = permit
        .observer
        .probe(&list.view.location, &option.handle, EVERYTHING)
        .await?;
    if now.name != option.name {
        let message = "the list changed while it was scrolled. Nothing was chosen; try again";
        return Err(Error::new(Code::Stale, message));
    }
    Ok(in_list(now))
}
