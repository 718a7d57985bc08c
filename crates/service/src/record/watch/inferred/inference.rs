//! Makes steps of one app's looks, and notes what has changed with no cause that could be seen.

use std::{sync::Arc, time::Duration};

use deskhand_desktop::{
    Operation,
    operation::{Click, Menu},
};
use deskhand_platform::{AppEvent, EventKind};
use deskhand_tree::{
    Handle, Node, States,
    diff::{Change, diff},
    outline::title,
    text::{quote, quote_unless_plain},
};
use tokio::time::Instant;

use super::{
    controls::{Edit, Keyboard, Kind, edits, held_button},
    gap::{Gap, is_drastic, is_pressable, telling_changes},
    look::{Look, Numbers},
    menus::Menus,
};
use crate::{
    model::{target::Target, view::View},
    observe::masks::BULLET,
};

/// What changes this soon after a step is its effect: a person takes longer to do the next thing.
pub const REACTION_TIME: Duration = Duration::from_millis(400);
/// How long the dialog of a menu item that ends in an ellipsis may take.
const DIALOG_TIME: Duration = Duration::from_secs(3);
/// The keyboard stays on a button for less than this while Tab only passes over it.
const PASSING_TIME: Duration = Duration::from_millis(600);

pub enum Finding {
    Step(Step),
    /// Words that follow "Left out:".
    Unseen(String),
}

pub struct Step {
    pub operation: Operation,
    /// In `before`.
    pub targets: Vec<Target>,
    pub before: Arc<View>,
    pub after: Arc<View>,
    pub secret: bool,
    pub at: Instant,
}

/// The latest step, which the next looks may still change.
struct Pending {
    cause: Cause,
    before: Arc<View>,
    after: Arc<View>,
    at: Instant,
}

enum Cause {
    Edit(Edit),
    Press(Target),
    /// A menu has closed. Its item counts as chosen only once the app has reacted.
    Menu {
        menus: Menus,
        has_effect: bool,
    },
}

#[derive(Default)]
pub struct Inference {
    /// The app's name.
    app: String,
    numbers: Numbers,
    last: Option<Look>,
    /// The user has been in another app since that look, so no change of text is theirs.
    was_away: bool,
    keyboard: Keyboard,
    menus: Option<Menus>,
    /// The button that the user holds down.
    held: Option<Handle>,
    /// The drop-downs that were open at the look before the last.
    lists: Vec<Handle>,
    /// The control that last had the keyboard, and since when if the user has moved it there.
    focus: Option<(Node, Option<Instant>)>,
    pending: Option<Pending>,
    /// What has happened since the pending step.
    gap: Gap,
    findings: Vec<Finding>,
}

impl Inference {
    /// Takes in a read that began `at` this time, after these events.
    pub fn look(&mut self, view: View, at: Instant, events: Vec<AppEvent>) {
        self.app.clone_from(&view.location.app.name);
        let now = Look::new(view, at, events, &mut self.numbers);
        if let Some(before) = self.last.take() {
            self.note_resting_focus(at);
            self.keyboard.follow(&before, &now);
            self.compare(&before, &now);
            self.held = held_button(&before, &now, self.held.take());
            self.lists = before.open_lists;
        }
        self.note_focus(&now);
        (self.last, self.was_away) = (Some(now), false);
    }

    /// Ends what is pending, and takes the next look as a new start.
    pub fn forget(&mut self) {
        self.finish();
        *self = Self {
            findings: std::mem::take(&mut self.findings),
            ..Self::default()
        };
    }

    /// Ends what is pending, since the user has left the app.
    pub fn leave(&mut self, at: Instant) {
        self.note_resting_focus(at + PASSING_TIME);
        self.finish();
        self.was_away = true;
    }

    /// Ends what is pending, since the app has quit.
    pub fn quit(&mut self, at: Instant) {
        self.leave(at);
        let note = format!("how you closed {}", quote_unless_plain(&self.app));
        self.findings.push(Finding::Unseen(note));
    }

    pub fn take_findings(&mut self) -> Vec<Finding> {
        std::mem::take(&mut self.findings)
    }

    /// A menu's item that may have been chosen. If it is a box, reading it anew can tell.
    pub fn item_in_doubt(&self) -> Option<&Node> {
        match &self.pending.as_ref()?.cause {
            Cause::Menu {
                menus,
                has_effect: false,
            } => Some(&menus.candidate()?.node),
            _ => None,
        }
    }

    pub fn saw_item(&mut self, item: &Node) {
        let is_checked = |it: &Node| it.is(States::CHECKED);
        let has_flipped = self.item_in_doubt().map(is_checked) == Some(!is_checked(item));
        if let Some(Cause::Menu { has_effect, .. }) = self.pending.as_mut().map(|it| &mut it.cause)
        {
            *has_effect |= has_flipped;
        }
    }

    fn compare(&mut self, before: &Look, now: &Look) {
        let changes = telling_changes(&before.view.root, &now.view.root);
        let is_choosing = self.follow_menus(before, now);
        if self.is_effect_of_menu(before, now, &changes) {
            return;
        }
        if !is_choosing && self.follow_press(before, now, &changes) {
            return;
        }
        let lists = [&self.lists[..], &before.open_lists].concat();
        let mut edits = edits(before, now, &self.keyboard, &lists);
        let is_drastic = changes.iter().any(is_drastic);
        let is_cut_short = self.end_typing(before, now);
        edits.retain(|edit| {
            let node = edit.control.node();
            let is_emptied = edit.kind == Kind::Text && is_empty(node);
            let is_apps = is_emptied && (is_cut_short || is_drastic)
                || edit.kind == Kind::Text && self.was_away;
            // The button that opens a menu is part of its item's path.
            !(is_apps || is_choosing && is_pressable(node))
        });
        for edit in edits {
            self.add_edit(edit, before, now);
        }
        let explaining = self.pending.as_mut().filter(|it| match &it.cause {
            _ if is_cut_short => false,
            Cause::Edit(edit) if is_drastic && matches!(edit.kind, Kind::Text | Kind::Rows) => {
                false
            }
            Cause::Edit(_) | Cause::Press(_) => now.at < it.at + REACTION_TIME,
            Cause::Menu { .. } => false,
        });
        match explaining {
            Some(pending) => pending.after = now.view.clone(),
            None if changes.is_empty() => {}
            None => self.note_unexplained(before, now, &changes),
        }
    }

    /// Returns whether a button that was seen down has turned out to be pressed.
    fn follow_press(&mut self, before: &Look, now: &Look, changes: &[Change]) -> bool {
        let Some(button) = self.held.as_ref().and_then(|it| before.find(it)) else {
            return false;
        };
        let handle = &button.node().handle;
        let is_down = now
            .find(handle)
            .is_some_and(|it| it.node().is(States::PRESSED));
        let is_pressed = match is_down {
            // It stays down, and says so only now.
            true => now.count(EventKind::State, handle) > 0,
            // The pointer may have left it before the release, so it takes an effect too.
            false => !changes.is_empty() && !has_moved_on(before, now, handle),
        };
        if !is_pressed {
            return false;
        }
        self.begin(Cause::Press(button), &before.view, now);
        true
    }

    /// Returns whether a menu is open or has just closed.
    fn follow_menus(&mut self, before: &Look, now: &Look) -> bool {
        let opened = || Menus::opened(before, now);
        let Some(mut menus) = self.menus.take().or_else(opened) else {
            return false;
        };
        if menus.follow(now) {
            self.menus = Some(menus);
        } else {
            let has_effect = false;
            self.begin(Cause::Menu { menus, has_effect }, &before.view, now);
        }
        true
    }

    /// Puts the changes down to a menu that has just closed, unless the user has gone on elsewhere.
    fn is_effect_of_menu(&mut self, before: &Look, now: &Look, changes: &[Change]) -> bool {
        let Some(pending) = &mut self.pending else {
            return false;
        };
        let Cause::Menu { menus, has_effect } = &mut pending.cause else {
            return false;
        };
        let since = now.at - pending.at;
        if since < REACTION_TIME && !since.is_zero() && self.menus.is_none() {
            menus.follow(now);
        }
        let Some(item) = menus.candidate() else {
            return false;
        };
        let brings_dialog = (item.node.name.ends_with("...") || item.node.name.ends_with('…'))
            && changes.iter().any(is_drastic)
            && !diff(&pending.before.root, &before.view.root)
                .iter()
                .any(is_drastic);
        // A click beside a menu closes it, and some toolkits pass that click on.
        let had = self.focus.as_ref().map(|(had, _)| &had.handle);
        let is_elsewhere = had.is_some_and(|had| has_moved_on(before, now, had));
        let is_in_time = since < REACTION_TIME || brings_dialog && since < DIALOG_TIME;
        let is_effect = is_in_time && (*has_effect || !is_elsewhere);
        if is_effect {
            pending.after = now.view.clone();
            *has_effect |= !changes.is_empty();
        }
        is_effect
    }

    /// Ends the edit of a field that has gone or was emptied at one stroke, as when its form is sent.
    fn end_typing(&mut self, before: &Look, now: &Look) -> bool {
        let Some(Cause::Edit(edit)) = self.pending.as_ref().map(|it| &it.cause) else {
            return false;
        };
        let typed = edit.control.node().without_children();
        let field = now.find(&typed.handle);
        let is_long = typed.is(States::FILLED) || typed.value.chars().count() > 1;
        let is_emptied = is_long && field.as_ref().is_some_and(|it| is_empty(it.node()));
        if edit.kind != Kind::Text || field.is_some() && !is_emptied {
            return false;
        }
        let has_more = now.count(EventKind::Text, &typed.handle) > usize::from(is_emptied);
        if has_more && !typed.is(States::PASSWORD) && before.find(&typed.handle).is_some() {
            self.finish_step();
            let note = format!("perhaps the end of what you typed into {}", title(&typed));
            self.findings.push(Finding::Unseen(note));
        }
        self.finish_step();
        true
    }

    fn add_edit(&mut self, edit: Edit, before: &Look, now: &Look) {
        let handle = &edit.control.node().handle;
        let is_same = |it: &Pending| match &it.cause {
            Cause::Edit(last) => last.control.node().handle == *handle,
            Cause::Press(_) | Cause::Menu { .. } => false,
        };
        match self.pending.take_if(|it| is_same(it)) {
            // Rows that were scrolled to since the first selection are not in the view before that.
            Some(earlier) => {
                let is_rows = edit.kind == Kind::Rows;
                self.pending = Some(Pending {
                    before: if is_rows {
                        before.view.clone()
                    } else {
                        earlier.before
                    },
                    cause: Cause::Edit(edit),
                    after: now.view.clone(),
                    at: now.at,
                });
            }
            None => self.begin(Cause::Edit(edit), &before.view, now),
        }
    }

    fn begin(&mut self, cause: Cause, before: &Arc<View>, now: &Look) {
        self.finish();
        self.pending = Some(Pending {
            cause,
            before: before.clone(),
            after: now.view.clone(),
            at: now.at,
        });
    }

    fn note_unexplained(&mut self, before: &Look, now: &Look, changes: &[Change]) {
        // The button of a dialog that has closed is no longer there, and another has the keyboard.
        let holder = before.focus().filter(|it| now.find(&it.handle).is_none());
        let moved = self.keyboard.last_in(before);
        let gone = moved
            .as_ref()
            .map(Target::node)
            .filter(|it| now.find(&it.handle).is_none());
        let stays = now.focus().filter(|it| before.find(&it.handle).is_some());
        let suspect = gone
            .or(holder)
            .or(stays)
            .or(moved.as_ref().map(Target::node))
            .or(before.focus());
        // Suggestions and the like come while the user types, and do not end that.
        if changes.iter().any(is_drastic) || suspect.is_some_and(is_pressable) {
            self.finish_step();
        }
        suspect.inspect(|it| self.gap.suspect_press(it));
        changes.iter().for_each(|it| self.gap.add_change(it));
    }

    fn note_focus(&mut self, now: &Look) {
        let Some(node) = now.focus().filter(|_| self.menus.is_none()) else {
            return;
        };
        let had = self.focus.as_ref().map(|(had, _)| &had.handle);
        if had != Some(&node.handle) {
            // A window that comes or goes moves the keyboard by itself.
            let window = |it: &Handle| now.find(it).map(|it| it.path.first().copied());
            let is_moved = had.map_or(self.keyboard.has_moved(), |it| {
                window(it) == window(&node.handle)
            });
            self.focus = Some((node.without_children(), is_moved.then_some(now.at)));
        }
    }

    /// A press may change nothing, so a button on which the keyboard has come to rest is suspected.
    fn note_resting_focus(&mut self, at: Instant) {
        let Some((node, since)) = &mut self.focus else {
            return;
        };
        let is_explained = self.menus.is_some()
            || (self.pending.as_ref()).is_some_and(|it| match &it.cause {
                Cause::Edit(edit) => {
                    edit.control.node().handle == node.handle && edit.is_net_change(&it.before)
                }
                Cause::Press(_) | Cause::Menu { .. } => {
                    since.is_some_and(|since| since < it.at + REACTION_TIME)
                }
            });
        if since.take_if(|since| at >= *since + PASSING_TIME).is_some()
            && is_pressable(node)
            && !is_explained
        {
            self.gap.suspect_press(node);
            self.finish_step();
        }
    }

    /// Hands over the pending step, and then what has happened since.
    fn finish(&mut self) {
        self.finish_step();
        let note = std::mem::take(&mut self.gap).into_note(&self.app);
        self.findings.extend(note.map(Finding::Unseen));
    }

    fn finish_step(&mut self) {
        let Some(Pending {
            cause,
            before,
            after,
            at,
        }) = self.pending.take()
        else {
            return;
        };
        let made = match cause {
            Cause::Edit(edit) if !edit.is_net_change(&before) => {
                return self.gap.suspect_press(edit.control.node());
            }
            Cause::Press(button) => {
                let reference = button.node().reference.map(|it| it.to_string());
                Ok((
                    Click::new(reference.unwrap_or_default()).into(),
                    vec![button],
                    false,
                ))
            }
            Cause::Edit(edit) => step_of_edit(&edit, &before),
            Cause::Menu { menus, has_effect } => {
                let Some(item) = menus.candidate() else {
                    return;
                };
                let name = quote(&item.path.join(" > "));
                match menus.path_to(item) {
                    _ if !has_effect => Err(format!("the menu item {name}, if you chose it")),
                    None => Err(format!("the item {name} of a context menu")),
                    Some(path) => Ok((Menu::new(path).into(), Vec::new(), false)),
                }
            }
        };
        self.findings.push(match made {
            Ok((operation, targets, secret)) => Finding::Step(Step {
                operation,
                targets,
                before,
                after,
                secret,
                at,
            }),
            Err(note) => Finding::Unseen(note),
        });
    }
}

/// Whether the keyboard has gone from this control to another that was there already, and not because
/// this one went.
fn has_moved_on(before: &Look, now: &Look, had: &Handle) -> bool {
    let is_other = |has: &Node| {
        has.handle != *had && has.role.is_control() && before.find(&has.handle).is_some()
    };
    now.find(had).is_some() && now.focus().is_some_and(is_other)
}

fn is_empty(field: &Node) -> bool {
    field.value.is_empty() && !field.is(States::FILLED)
}

/// An edit's operation, its targets in `before`, and whether it enters a password. Or why it has none.
fn step_of_edit(edit: &Edit, before: &Arc<View>) -> Result<(Operation, Vec<Target>, bool), String> {
    let node = edit.control.node();
    if edit.kind == Kind::Text && node.length.is_some() {
        return Err(format!(
            "your edit of {}, whose text is too long",
            title(node)
        ));
    }
    if edit.kind == Kind::Text && node.value.contains(BULLET) {
        return Err(format!(
            "your edit of {}, whose text may hold a secret",
            title(node)
        ));
    }
    let targets: Option<Vec<_>> = edit
        .targets()
        .iter()
        .map(|it| it.found_in(before))
        .collect();
    let targets = (targets.filter(|it| !it.is_empty()))
        .ok_or_else(|| format!("your selection in {}", title(node)))?;
    let refs = targets.iter().filter_map(|it| it.node().reference);
    let operation = edit.operation(refs.map(|it| it.to_string()).collect());
    Ok((operation, targets, node.is(States::FILLED)))
}
