//! Sets a page's field that offers options for what is typed into it.

use std::time::Duration;

use deskhand_desktop::Result;
use deskhand_platform::Action;
use deskhand_tree::{Node, States};

use super::drop_down::{DropDown, Look, OFFER_TIME};
use crate::{
    act::{
        maybe_sent,
        permit::Permit,
        routes::{editing::overwrite, keyboard::Keyboard, replace::replace_text},
        settle::Expect,
    },
    model::{
        focus::is_page,
        options::{Options, option_name},
        target::Target,
        view::ALONE,
    },
};

/// How long a list that opens on a click may take. Many open only once something is typed.
const OPEN_TIME: Duration = Duration::from_millis(400);
/// How long a field may take to drop its text after it has lost the focus.
const DROP_TIME: Duration = Duration::from_millis(500);

/// Chooses the option that the value names. If none is offered, the value stays as the field's
/// text, provided that the field keeps it.
pub(super) async fn set(permit: &Permit<'_>, field: &Target, value: &str) -> Result<Expect> {
    let node = field.node();
    if value.is_empty() || value.contains(['\n', '\t']) {
        return replace_text(permit, field, value).await;
    }
    // While the field has the focus, its text may only have been typed.
    if node.value == value && !node.states.intersects(States::EXPANDED | States::FOCUSED) {
        return Ok(Expect::Nothing);
    }
    let mut drop_down = DropDown::new(permit, field);
    drop_down.open().await?;
    let chosen = async {
        let mut look = drop_down.await_options(OPEN_TIME, Look::is_open).await?;
        // Until the tree shows the click, it is not known where the keys would go.
        let shows_click =
            |now: &Look| now.is_open() || as_in(field, now).node().is(States::FOCUSED);
        if !shows_click(&look) {
            look = drop_down.await_options(OFFER_TIME, shows_click).await?;
        }
        if !look.is_outside_page()
            && (look.offers(value) || look.is_open() && drop_down.has_chosen(value))
        {
            return drop_down.choose(look, value).await;
        }
        let typed = type_and_choose(permit, &drop_down, field, look, value);
        typed.await.map_err(maybe_sent)
    };
    drop_down.close_on_failure(chosen.await).await
}

async fn type_and_choose(
    permit: &Permit<'_>,
    drop_down: &DropDown<'_>,
    field: &Target,
    opened: Look,
    value: &str,
) -> Result<Expect> {
    let (node, location) = (field.node(), &field.view.location);
    let now = as_in(field, &opened);
    // Browsers report the highlighted option as focused, while the keys go to the field.
    let keyboard = match opened.is_open() && now.node().is(States::EXPANDED)
        || opened.list.walk().any(|it| it.is(States::FOCUSED))
    {
        true => Keyboard::for_window(permit, location, None).await?,
        false => Keyboard::for_element(permit, &now).await?,
    };
    let search = async |text: &str| {
        overwrite(&keyboard, field, text).await?;
        let is_there =
            |now: &Look| as_in(field, now).node().value.starts_with(text) && now.offers(value);
        drop_down.await_options(OFFER_TIME, is_there).await
    };
    let name = option_name(value);
    let mut look = search(name).await?;
    if look.offers(value) && !look.is_outside_page() {
        return drop_down.choose(look, value).await;
    }
    if name != value {
        overwrite(&keyboard, field, value).await?;
    }
    if keeps_text(permit, field, value).await? {
        return Ok(match look.offers(value) {
            true => Expect::Value(node.reference, value.into()),
            false => Expect::OnlyTyped,
        });
    }
    // A search may not find an option by all of its name, such as "Bern, Switzerland".
    let start = name.split([' ', ',']).next().unwrap_or(name);
    if start != name && !start.is_empty() {
        permit.perform(node, Action::Focus).await?;
        let is_back = |now: &Node| now.states.intersects(States::FOCUSED | States::EXPANDED);
        let now = (permit.observer).watch(location, node, ALONE, OFFER_TIME, &is_back);
        if is_back(&now.await?) {
            look = search(start).await?;
            if look.offers(value) {
                return drop_down.choose(look, value).await;
            }
            keeps_text(permit, field, start).await?;
        }
    }
    let seen = if look.is_open() { look } else { opened };
    let mut error = Options::of(&seen.list).not_found(node, value);
    error.message += ". It keeps no other text, so nothing was chosen";
    Err(error)
}

/// The field as it is in a later look.
fn as_in(field: &Target, look: &Look) -> Target {
    let path = look
        .view
        .root
        .path_to(&|it| it.handle == field.node().handle);
    path.map_or_else(|| field.clone(), |path| Target::new(&look.view, path))
}

/// Takes the focus away, at which a field that accepts only its options drops any other text. One
/// that keeps it gets the focus back, for the Return that may follow.
async fn keeps_text(permit: &Permit<'_>, field: &Target, text: &str) -> Result<bool> {
    let (node, location) = (field.node(), &field.view.location);
    let (observer, lineage) = (permit.observer, field.lineage());
    let has_text = |now: &Node| now.value == text;
    let typed = observer.watch(location, node, ALONE, DROP_TIME, &has_text);
    // The page may have formatted it.
    let typed = typed.await?.value;
    if let Some(page) = lineage.iter().rfind(|it| is_page(it)) {
        permit.perform(page, Action::Focus).await?;
    }
    let has_changed = |now: &Node| now.value != typed;
    let now = observer.watch(location, node, ALONE, DROP_TIME, &has_changed);
    let is_kept = !typed.is_empty() && !has_changed(&now.await?);
    if is_kept {
        permit.perform(node, Action::Focus).await?;
    }
    Ok(is_kept)
}
