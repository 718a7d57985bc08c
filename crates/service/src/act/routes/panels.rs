//! Brings up a control that is on another tab or in a closed expander, as a person would.

use std::{sync::Arc, time::Duration};

use deskhand_desktop::{Code, Error, Outcome, Reply, Result, operation::Click};
use deskhand_tree::{
    Node, Role, Selector, States, outline::title, risk::is_final_entry, selector::Path,
};

use super::click::click;
use crate::{
    act::permit::Permit,
    model::{
        fields::is_field,
        focus::{is_in_page, is_page},
        location::Location,
        step::ClickOptions,
        target::{Target, modal_over},
        view::{ALONE, View},
    },
    observe::{Observer, Wait},
    record::{Performed, Recorder},
};

/// How long a tab may take to come to the front.
const SWITCH_TIME: Duration = Duration::from_secs(3);
/// How many tabs and expanders are looked into for one control.
const MAX_OPENED: usize = 24;

/// A tab or an expander. It is known by its name, since some apps make their tabs anew at each switch.
#[derive(Clone, PartialEq)]
struct Opener {
    role: Role,
    name: String,
    /// The place of the dialog or page that holds it.
    scope: Path,
}

impl Opener {
    fn of(target: &Target) -> Self {
        let is_scope = |it: &&Node| it.role.is_window() || is_page(it);
        let depth = target.lineage().iter().rposition(is_scope).unwrap_or(0);
        Self {
            role: target.node().role,
            name: target.node().name.clone(),
            scope: target.path[..depth].to_vec(),
        }
    }

    fn find(&self, view: &Arc<View>) -> Option<Target> {
        let mut all = view.root.at(&self.scope)?.walk();
        let node = all.find(|it| it.role == self.role && it.name == self.name)?;
        Some(Target::of(view, node))
    }

    /// Opens or closes it, and gives the app as it is then.
    async fn turn(
        &self,
        permit: &Permit<'_>,
        location: &Location,
        open: bool,
    ) -> Result<Arc<View>> {
        let observer = permit.observer;
        let is_so = |it: &Target| is_open(it.node()) == open;
        let view = observer.view_again(location).await?;
        let Some(target) = self.find(&view).filter(|it| !is_so(it)) else {
            return Ok(view);
        };
        let wait = Wait::on_app(observer, location, SWITCH_TIME).await;
        permit.user.announce(&location.app, false);
        click(permit, &target, ClickOptions::default()).await?;
        wait.pause().await?;
        let has_turned = |now: &Arc<View>| self.find(now).is_none_or(|it| is_so(&it));
        wait.until(|| observer.view_again(location), has_turned)
            .await
    }

    fn title(&self) -> String {
        title(&Node::new(self.role, &self.name))
    }

    /// Opens it for good. The reply says so, and a recording gets it as a step.
    async fn open_for_step(&self, permit: &Permit<'_>, location: &Location) -> Result<()> {
        self.turn(permit, location, true).await?;
        permit.observer.progress.note(|attempt| {
            attempt
                .notes
                .push(format!("opened {} to reach it", self.title()));
            attempt.opened.push(self.title());
        });
        Ok(())
    }
}

/// Records a click on each tab or expander that was opened on the way to a step's target. A replay
/// looks for its targets itself, and would not find that one otherwise.
pub(in crate::act) fn record_opened(
    observer: &Observer<'_>,
    recorder: &Recorder,
    location: &Location,
) {
    let mut opened = Vec::new();
    (observer.progress).note(|attempt| opened = std::mem::take(&mut attempt.opened));
    for selector in opened {
        // Any tab may be in front at a replay, so the click has neither a context nor effects to check.
        let (click, no_effects) = (Click::new(selector).into(), Reply::Menu(Vec::new()));
        let app = location.name();
        recorder.note(
            observer.client,
            &Performed::on_app(&click, &app, &no_effects),
        );
    }
}

fn is_open(node: &Node) -> bool {
    node.states.intersects(States::SELECTED | States::EXPANDED)
}

/// The policy judges only the step's own target, so nothing is opened that could commit.
fn can_open(node: &Node) -> bool {
    let is_expander = node.role == Role::Button && node.is(States::COLLAPSED);
    (node.role == Role::Tab && !is_open(node) || is_expander)
        && !node.is(States::DISABLED)
        && !node.name.is_empty()
        && !is_final_entry(&node.name)
}

/// Opens the tabs and expanders around a control that the app reports while it is put away.
pub(in crate::act) async fn bring_up(permit: &Permit<'_>, hidden: &Target) -> Result<bool> {
    let (location, lineage) = (&hidden.view.location, hidden.lineage());
    let mut has_opened = false;
    for (depth, panel) in lineage.iter().enumerate().skip(2) {
        let Some(opener) = opener_of(hidden, depth).filter(|_| panel.is_put_away()) else {
            continue;
        };
        let opener = Opener::of(&opener);
        opener.open_for_step(permit, location).await?;
        let shows = |now: &Node| !now.is_put_away();
        (permit
            .observer
            .watch(location, panel, ALONE, SWITCH_TIME, &shows))
        .await?;
        has_opened = true;
    }
    Ok(has_opened)
}

/// What shows the element at this depth of a target's lineage. A tab or an expander holds its panel,
/// or the panels are stacked beside their tabs, in the same order.
fn opener_of(hidden: &Target, depth: usize) -> Option<Target> {
    let lineage = hidden.lineage();
    let (around, parent) = (lineage[depth - 2], lineage[depth - 1]);
    let beside = || {
        let bar = around.children.iter().find(|it| it.role == Role::TabList)?;
        let tabs = Vec::from_iter(bar.children.iter().filter(|it| it.role == Role::Tab));
        let tab = tabs.get(hidden.path[depth - 1]).copied();
        tab.filter(|_| tabs.len() == parent.children.len())
    };
    let opener = Some(parent).filter(|it| can_open(it)).or_else(beside)?;
    can_open(opener).then(|| Target::of(&hidden.view, opener))
}

/// Looks for a control behind each tab and expander of the dialog or page in front, since many apps
/// build a panel only when it is first shown. Leaves the one open that has it, or else all as it was.
pub(in crate::act) async fn search(
    permit: &Permit<'_>,
    view: &Arc<View>,
    selector: &Selector,
) -> Result<bool> {
    let location = &view.location;
    let openers = Vec::from_iter(openers_in(view).take(MAX_OPENED));
    let mut holders = Vec::new();
    for (opener, first) in &openers {
        let now = opener.turn(permit, location, true).await?;
        match permit.observer.resolve(&now, selector).await {
            Ok(found) if found.node().is_put_away() => {}
            Err(error) if error.code == Code::NotFound => {}
            Err(error) if error.code != Code::Ambiguous => return Err(error),
            _ => holders.push(opener),
        }
        let has_next = |it: &&(Opener, Option<Opener>)| first.is_some() && it.1 == *first;
        match first {
            None => drop(opener.turn(permit, location, false).await?),
            Some(first)
                if openers
                    .iter()
                    .rfind(has_next)
                    .is_some_and(|it| it.0 == *opener) =>
            {
                first.turn(permit, location, true).await?;
            }
            Some(_) => {}
        }
    }
    if openers.is_empty() {
        return Ok(false);
    }
    check_kept(view, &*permit.observer.view_again(location).await?)?;
    match holders[..] {
        [] => {
            let note = "the other tabs and sections do not have it either".to_owned();
            (permit.observer.progress).note(|attempt| attempt.notes.push(note));
            Ok(false)
        }
        [only] => {
            only.open_for_step(permit, location).await?;
            Ok(true)
        }
        _ => {
            let titles = Vec::from_iter(holders.iter().map(|it| it.title())).join(" and ");
            let message = format!("{selector} is under {titles}. Click one of them first");
            Err(Error::new(Code::Ambiguous, message))
        }
    }
}

/// Fails if a field has been emptied, as happens in a page that forgets a tab once it is left.
fn check_kept(before: &View, now: &View) -> Result<()> {
    let is_filled = |it: &Node| !it.value.is_empty() || it.is(States::FILLED);
    let is_emptied = |old: &&Node| {
        let same = now
            .root
            .walk()
            .filter(|it| it.role == old.role && it.name == old.name);
        same.map(is_filled).max() == Some(false)
    };
    let filled = before
        .root
        .walk()
        .filter(|it| is_field(it) && is_filled(it));
    let lost = Vec::from_iter(filled.filter(is_emptied).map(title));
    if lost.is_empty() {
        return Ok(());
    }
    let message = format!(
        "the target was looked for on the other tabs, and the app has emptied {} meanwhile. Fill that in again",
        lost.join(", ")
    );
    Err(Error::failed(message).with_outcome(Outcome::Changed))
}

/// The closed expanders, and then the other tabs, each with the tab to go back to. A main window's own
/// tabs are documents, and are left alone.
fn openers_in(view: &Arc<View>) -> impl Iterator<Item = (Opener, Option<Opener>)> {
    let showing = view.front().into_iter().flat_map(Node::walk);
    let is_wanted = |it: &&Node| it.role == Role::Tab || it.class == "toggle button";
    let targets = showing.filter(is_wanted).map(|it| Target::of(view, it));
    let targets = Vec::from_iter(targets.filter(|it| {
        let is_within = |role| it.lineage().iter().any(|above| above.role == role);
        (is_within(Role::Dialog) || is_in_page(it))
            && !is_within(Role::Toolbar)
            && modal_over(&view.root, &it.path).is_none()
    }));
    let is_current = |it: &&Target| it.node().role == Role::Tab && is_open(it.node());
    let current = |tab: &Target| {
        let shared = |it: &&Target| {
            it.path
                .iter()
                .zip(&tab.path)
                .take_while(|(a, b)| a == b)
                .count()
        };
        let named = targets
            .iter()
            .filter(is_current)
            .filter(|it| !it.node().name.is_empty());
        named.rev().max_by_key(shared).map(Opener::of)
    };
    let closed = targets.iter().filter(|it| can_open(it.node()));
    let mut openers = Vec::from_iter(closed.filter_map(|it| match it.node().role {
        Role::Tab => Some((Opener::of(it), Some(current(it)?))),
        _ => Some((Opener::of(it), None)),
    }));
    // What lies within a tab goes when another comes to the front.
    openers.sort_by_key(|(_, first)| first.is_some());
    openers.into_iter()
}
