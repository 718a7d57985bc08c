//! Opens a drop-down and chooses from its list, as a person would.

use std::{
    sync::{Arc, OnceLock},
    time::Duration,
};

use deskhand_desktop::{Code, Error, Outcome, Result};
use deskhand_platform::Action;
use deskhand_tree::{
    Node, States,
    keys::{Chord, Key, Modifiers},
    outline::mention,
    text::{normalize, quote_start},
};
use tokio::time::Instant;

use super::{check_enabled, expect_choice, in_view, submenus, with_options};
use crate::{
    act::{
        maybe_sent,
        permit::Permit,
        routes::{click::click, keyboard::Keyboard, pointer, text::focus_in_passing},
        settle::Expect,
    },
    model::{
        fields::is_field,
        focus::is_in_page,
        options::{Options, option_name},
        popup::{Closed, Popup, shows_choice},
        step::ClickOptions,
        target::Target,
        view::{EVERYTHING, View},
    },
    observe::Wait,
};

/// How long options may take to come. A page may have to fetch them.
pub(super) const OFFER_TIME: Duration = Duration::from_secs(3);
/// How long a list may take to close, or to follow the wheel.
const REACT_TIME: Duration = Duration::from_millis(1500);
/// A list that is still sliding or growing into place moves within this time.
const STILL_TIME: Duration = Duration::from_millis(120);
/// How long the usual animation of an opening list takes. Browsers can report its first frame throughout.
const GROW_TIME: Duration = Duration::from_millis(350);
const MAX_TURNS: usize = 200;
const BY_POINTER: ClickOptions = ClickOptions {
    pointer: true,
    right: false,
    double: false,
    held: Modifiers::NONE,
};

pub(super) struct DropDown<'a> {
    permit: &'a Permit<'a>,
    target: &'a Target,
    closed: Closed,
    /// When its list was first seen open.
    opened: OnceLock<Instant>,
}

/// The app at one moment, and the drop-down's options in it.
pub(super) struct Look {
    pub view: Arc<View>,
    popup: Option<Popup>,
    /// Holds all of the options, also those that are scrolled away.
    pub list: Node,
}

impl Look {
    pub fn is_open(&self) -> bool {
        self.popup.is_some()
    }

    pub fn offers(&self, value: &str) -> bool {
        Options::of(&self.list).has(value)
    }

    /// Whether the list is the browser's own, which only completes a field's text.
    pub fn is_outside_page(&self) -> bool {
        matches!(&self.popup, Some(Popup::List(list)) if !is_in_page(list))
    }

    fn is_like(&self, other: &Self) -> bool {
        let place = |it: &Node| (it.reference, it.bounds);
        self.list.walk().map(place).eq(other.list.walk().map(place))
    }
}

impl<'a> DropDown<'a> {
    pub fn new(permit: &'a Permit<'a>, target: &'a Target) -> Self {
        Self {
            permit,
            target,
            closed: Closed::new(target, &target.view),
            opened: OnceLock::new(),
        }
    }

    /// Opens it, and chooses the option that the value names.
    pub async fn set(mut self, value: &str) -> Result<Expect> {
        self.open().await?;
        let has_submenus = |it: &Look| {
            (self.closed.find(&it.view)).is_some_and(|own| submenus::has_submenus(own.node()))
        };
        let look = self
            .await_options(OFFER_TIME, |it| it.is_open() || has_submenus(it))
            .await;
        if look.as_ref().is_ok_and(has_submenus) {
            return submenus::choose(self.permit, self.target, value).await;
        }
        let chosen = async {
            let mut look = look?;
            if !look.is_open() {
                let message = format!(
                    "{} was clicked, but the app reports no options for it. If its list is open now, \
                     use screenshot --ocr and click the option's text",
                    mention(self.target.node())
                );
                return Err(maybe_sent(Error::new(Code::NotFound, message)));
            }
            if !look.offers(value) && !self.has_chosen(value) {
                look = self.search(look, value).await?;
            }
            self.choose(look, value).await
        };
        self.close_on_failure(chosen.await).await
    }

    /// Shows its list, if that is not showing.
    pub async fn open(&mut self) -> Result<()> {
        let (permit, target) = (self.permit, self.target);
        if self.closed.popup(&target.view).is_some() {
            return Ok(());
        }
        if is_in_page(target) && self.closed.is_expanded(&target.view) {
            // Unmarked options can be told from the rest of the page only by seeing them appear.
            self.click().await?;
            let count = |view: &View| view.root.walk().count();
            let has_closed = |it: &Look| {
                !self.closed.is_expanded(&it.view) && count(&it.view) < count(&target.view)
            };
            let view = self.watch(REACT_TIME, has_closed).await?.view;
            if self.closed.is_expanded(&view) {
                return Ok(());
            }
            self.closed = Closed::new(target, &view);
        }
        // A click in the middle of a toolkit's editable drop-down would only reach its field.
        if let Some(field) = target.node().walk().find(|it| is_field(it))
            && !is_in_page(target)
        {
            focus_in_passing(permit, &Target::of(&target.view, field)).await?;
            if permit
                .perform(target.node(), Action::PressUnfocused)
                .await?
            {
                return Ok(());
            }
        }
        self.click().await
    }

    /// Clicks it. In a page that takes the pointer even in the background, since a script's list
    /// closes without the focus, and the tree of a covered page is not updated.
    async fn click(&self) -> Result<()> {
        if is_in_page(self.target) {
            match click(self.permit, self.target, BY_POINTER).await {
                Err(error) if matches!(error.code, Code::Unsupported | Code::NoPermission) => {}
                clicked => return clicked.map(drop),
            }
        }
        click(self.permit, self.target, ClickOptions::default())
            .await
            .map(drop)
    }

    /// Waits for options that are `enough`, and for them to keep still.
    pub async fn await_options(
        &self,
        limit: Duration,
        enough: impl Fn(&Look) -> bool + Sync,
    ) -> Result<Look> {
        let end = Instant::now() + limit;
        loop {
            let left = end.saturating_duration_since(Instant::now());
            let look = self
                .await_stillness(self.watch(left, &enough).await?)
                .await?;
            // A list can be out of sight for a moment while its page finds a place for it.
            if enough(&look) || Instant::now() >= end {
                return Ok(look);
            }
        }
    }

    async fn await_stillness(&self, mut last: Look) -> Result<Look> {
        let end = Instant::now() + REACT_TIME;
        while is_in_page(self.target) && last.is_open() && Instant::now() < end {
            let growing = GROW_TIME.saturating_sub(self.opened.get_or_init(Instant::now).elapsed());
            let now = self
                .watch(STILL_TIME.max(growing), |now| !now.is_like(&last))
                .await?;
            let is_still = now.is_like(&last);
            last = now;
            if is_still {
                break;
            }
        }
        Ok(last)
    }

    /// Whether it showed this option as chosen before it was opened.
    pub fn has_chosen(&self, value: &str) -> bool {
        is_in_page(self.target) && shows_choice(self.target, option_name(value))
    }

    /// Chooses from the open list, and sees that the drop-down has taken the choice.
    pub async fn choose(&self, look: Look, value: &str) -> Result<Expect> {
        let (node, options) = (self.target.node(), Options::of(&look.list));
        let chosen = options.pick(node, value);
        // Where several can be chosen, a second click would take the choice back.
        let is_unmarked = matches!(look.popup, Some(Popup::Texts(_)));
        let is_confirmed = match &chosen {
            Ok(option) => {
                is_unmarked || option.states.intersects(States::SELECTED | States::CHECKED)
            }
            Err(error) => error.code == Code::NotFound,
        };
        if is_confirmed && self.has_chosen(value) {
            self.close().await?;
            return Ok(Expect::Nothing);
        }
        let chosen = chosen?;
        check_enabled(chosen)?;
        self.click_option(&look, chosen, value)
            .await
            .map_err(maybe_sent)?;
        if !is_in_page(self.target) {
            return Ok(expect_choice(node, &chosen.name));
        }
        self.confirm(&options, chosen).await.map_err(maybe_sent)
    }

    async fn click_option(&self, look: &Look, option: &Node, value: &str) -> Result<()> {
        let Some(Popup::List(list)) = &look.popup else {
            let text = shown(&look.view, option)?;
            return click(self.permit, &text, BY_POINTER).await.map(drop);
        };
        // A browser's action takes the focus from a page's field, which closes its list.
        let is_scripted = is_in_page(list) && !list.path.starts_with(&self.target.path);
        let how = if is_scripted {
            BY_POINTER
        } else {
            ClickOptions::default()
        };
        let clicked =
            async { click(self.permit, &in_view(self.permit, list, option).await?, how).await };
        match clicked.await {
            // Some pop-ups have no known place, or cannot be scrolled.
            Err(error)
                if error.outcome == Outcome::NotSent
                    && matches!(
                        error.code,
                        Code::Unsupported | Code::NoPermission | Code::Covered | Code::NotFound
                    ) =>
            {
                let keys = keys_to(&self.look().await?.list, value).ok_or(error)?;
                self.press(&keys).await
            }
            other => other.map(drop),
        }
    }

    /// Sees that a page's drop-down has reacted to the click on an option, and shows that one.
    async fn confirm(&self, options: &Options<'_>, chosen: &Node) -> Result<Expect> {
        let name = normalize(&chosen.name);
        let is_taken = |now: &Look| {
            let Some(own) = self.closed.find(&now.view) else {
                // The choice has led elsewhere, or the open list hides the rest of the page.
                let is_selected = |it: &Node| it.handle == chosen.handle && it.is(States::SELECTED);
                return !now.is_open() || now.list.walk().any(is_selected);
            };
            // A field may show a longer or a shorter form of the option's name.
            let value = normalize(&own.node().value);
            let is_other =
                || value != name && options.nodes().any(|it| normalize(&it.name) == value);
            let is_alike = !value.is_empty() && (value.contains(&name) || name.contains(&value));
            let is_typed =
                is_field(own.node()) && self.closed.is_expanded(&now.view) && now.is_open();
            shows_choice(&own, &chosen.name) || is_alike && !is_other() && !is_typed
        };
        // A page that its list has hidden comes back a moment after the list has gone.
        let is_over =
            |now: &Look| is_taken(now) && !now.is_open() && self.closed.find(&now.view).is_some();
        let now = self.watch(REACT_TIME, is_over).await?;
        let met = is_taken(&now);
        if now.is_open() && !met && now.offers(&chosen.name) {
            return Err(Error::failed(format!(
                "{} did not take the option {} when that was clicked",
                mention(self.target.node()),
                quote_start(&chosen.name, 60)
            )));
        }
        // A list that takes several choices stays open.
        if now.is_open() {
            self.close().await?;
        }
        Ok(Expect::Checked { changed: met, met })
    }

    /// Looks further for an option that the open list does not hold.
    async fn search(&self, mut look: Look, value: &str) -> Result<Look> {
        if let Some(Popup::List(list)) = &look.popup {
            look.list = with_options(self.permit, list, value).await?;
            return Ok(look);
        }
        for down in [1, -1] {
            for _ in 0..MAX_TURNS {
                let rows = &look.list.children;
                let Some(row) = rows.get(rows.len() / 2).filter(|_| !look.offers(value)) else {
                    return Ok(look);
                };
                pointer::turn_wheel(self.permit, &shown(&look.view, row)?, (0, down)).await?;
                let has_moved = |now: &Look| !now.is_like(&look);
                let now = self.await_options(REACT_TIME, has_moved).await?;
                let is_at_end = !has_moved(&now);
                look = now;
                if is_at_end {
                    break;
                }
            }
        }
        Ok(look)
    }

    /// Leaves no list open after a failure, since that would take the next keys and clicks.
    pub async fn close_on_failure<T>(&self, result: Result<T>) -> Result<T> {
        if let Err(error) = &result
            && !matches!(
                error.code,
                Code::Stopped | Code::Interrupted | Code::Unresponsive
            )
        {
            // The first failure is the one to tell.
            self.close().await.ok();
        }
        result
    }

    /// Presses Escape, but only while the list shows: it would close a dialog around it otherwise.
    pub async fn close(&self) -> Result<()> {
        let now = self.look().await?;
        let says_closed = (self.closed.find(&now.view))
            .is_some_and(|it| is_in_page(&it) && it.node().is(States::COLLAPSED));
        if now.is_open() && (!says_closed || now.is_outside_page()) {
            self.press(&[Chord::plain(Key::Escape)]).await?;
            self.watch(REACT_TIME, |now| !now.is_open()).await?;
        }
        Ok(())
    }

    async fn press(&self, keys: &[Chord]) -> Result<()> {
        let keyboard = Keyboard::for_window(self.permit, &self.target.view.location, None);
        keyboard.await?.press(keys).await
    }

    async fn watch(&self, limit: Duration, is_done: impl Fn(&Look) -> bool) -> Result<Look> {
        let wait = Wait::on_app(self.permit.observer, &self.target.view.location, limit).await;
        wait.until(|| self.look(), is_done).await
    }

    async fn look(&self) -> Result<Look> {
        let observer = self.permit.observer;
        let view = observer.view_again(&self.target.view.location).await?;
        let popup = self.closed.popup(&view);
        let list = match &popup {
            None => Node::default(),
            Some(Popup::Texts(list)) => *list.clone(),
            Some(Popup::List(list)) if list.node().walk().all(|it| it.more == 0) => {
                list.node().clone()
            }
            Some(Popup::List(list)) => {
                let handle = &list.node().handle;
                match observer.probe(&view.location, handle, EVERYTHING).await {
                    Err(error) if error.code == Code::Stale => Node::default(),
                    whole => whole?,
                }
            }
        };
        Ok(Look { view, popup, list })
    }
}

/// Finds the text that an unmarked option was made from.
fn shown(view: &Arc<View>, option: &Node) -> Result<Target> {
    let path = view.root.path_to(&|it| it.handle == option.handle);
    let gone = || Error::new(Code::Stale, "the list has changed; try again");
    Ok(Target::new(view, path.ok_or_else(gone)?))
}

/// The arrows that lead from the current option to the named one, and Return.
fn keys_to(list: &Node, value: &str) -> Option<Vec<Chord>> {
    let options = Options::of(list);
    let chosen = options.pick(list, value).ok()?;
    let enabled = || options.nodes().filter(|it| !it.is(States::DISABLED));
    let current = |state| enabled().position(|it| it.is(state));
    let from = current(States::FOCUSED).or_else(|| current(States::SELECTED))?;
    let to = enabled().position(|it| it.handle == chosen.handle)?;
    let arrow = if to > from { Key::Down } else { Key::Up };
    let keys = std::iter::repeat_n(arrow, from.abs_diff(to)).chain([Key::Return]);
    Some(keys.map(Chord::plain).collect())
}
