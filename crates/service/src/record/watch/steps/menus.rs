//! Turns a way through menus into the one choice that it ends in.

use std::sync::Arc;

use deskhand_desktop::{
    Operation,
    operation::{Click, Menu},
};
use deskhand_tree::{Node, Role, States, keys::Key};

use super::{
    Reducer, Step,
    focus::UNKNOWN_FOCUS,
    keyboard::{is, is_arrow},
    pointer::{Press, released_on},
    reference, step,
    values::has_secret_field,
    with_effects,
};
use crate::{
    model::{focus::is_in_page, target::Target, view::View},
    observe::menus::items,
    record::watch::{
        hit::{is_in_menu, is_operable},
        timeline::{Look, REACTION_TIME, Span, Timeline},
    },
};

impl Reducer {
    /// Whether a click outside an open menu does nothing but close that, as it does outside pages.
    pub(super) fn dismisses_menu(&mut self, timeline: &Timeline, hit: &Target, span: Span) -> bool {
        let count = |view| open_menu_items(view).count();
        let is_modal = open_menu_items(&hit.view).any(|it| is_in_menu(&it));
        let after = timeline.after(span).next_back();
        let stays = after.is_none_or(|it| count(&it.view) >= count(&hit.view).max(1));
        let is_inside = hit
            .lineage()
            .iter()
            .any(|it| it.role == Role::Menu || it.role.is_menu_item());
        if is_modal || !stays && !is_inside {
            self.openers.clear();
        }
        is_modal
    }

    /// Adds a step, or holds it back if all that it did was to open a menu.
    pub(super) fn open_menu(&mut self, timeline: &Timeline, step: Step, span: Span) {
        let count = |view| open_menu_items(view).count();
        let after = timeline.after(span).next_back();
        let is_right_click = matches!(&step.shown.operation, Operation::Click(it) if it.right);
        let opens = after.map_or(is_right_click, |it| {
            count(&it.view) > count(&step.shown.before)
        });
        match opens {
            true => self.openers.push(step),
            false => self.push(step),
        }
    }

    pub(super) fn take_menu(&mut self, timeline: &Timeline, press: &Press, hit: &Target) {
        match released_on(timeline, press).filter(is_in_menu) {
            Some(item) => self.choose(timeline, &item, press.span),
            None if !is_in_menu(hit) => {
                // Keys may go on from here, and then need the menu open.
                let mut click = press.click(timeline, hit, false);
                let was_open = open_menu_items(&hit.view).next().is_some();
                if let Some(first) = self.openers.first().filter(|_| was_open) {
                    click.shown.before = first.shown.before.clone();
                    click.shown.targets =
                        Vec::from_iter(hit.found_in(&click.shown.before).map(|it| it.path));
                }
                // A second click on the title closes its menu.
                let after = timeline.after(press.span).next_back();
                let is_open = after.is_none_or(|it| open_menu_items(&it.view).next().is_some());
                self.openers = Vec::from_iter(Some(click).filter(|_| is_open || !was_open));
            }
            None if press.is_drag()
                && hit.node().bounds.is_none_or(|it| !it.contains(press.to)) => {}
            None => self.choose(timeline, hit, press.span),
        }
    }

    /// Adds the choice of a menu's item, unless that only opens another menu.
    pub(super) fn choose(&mut self, timeline: &Timeline, item: &Target, span: Span) {
        let node = item.node();
        let has_items = |it: &Node| !items(it, &[]).is_empty();
        let opens =
            |it: &Node| has_items(it) || it.states.intersects(States::COLLAPSED | States::EXPANDED);
        let mut later = timeline.after(span).filter_map(|look| look.find(node));
        if node.is(States::DISABLED) || !is_operable(node) || opens(node) || later.any(opens) {
            return;
        }
        let lineage = item.lineage();
        let bar = lineage.iter().rposition(|it| it.role == Role::MenuBar);
        let menu = bar.or_else(|| lineage.iter().position(|it| it.role == Role::Menu));
        let all = menu
            .map(|depth| items(lineage[depth], &[]))
            .unwrap_or_default();
        let listed = all.iter().find(|it| std::ptr::eq(it.node, node));
        let chosen = match listed.filter(|_| !is_in_page(item)) {
            Some(listed) => {
                let mut before = item.view.clone();
                if bar.is_some() {
                    // That the menu closes is no effect of its item.
                    let opener = std::mem::take(&mut self.openers).into_iter().next();
                    before = opener.map_or(before, |it| it.shown.before);
                    // A bar's first menu is about the file as a whole.
                    if all.first().is_none_or(|it| it.path[0] != listed.path[0]) {
                        self.restore_caret(timeline, span, false);
                    }
                }
                step(Menu::new(listed.path.join(" > ")), &before, &[], span)
            }
            None => step(Click::new(reference(item)), &item.view, &[item], span),
        };
        self.push(with_effects(chosen, timeline, span));
    }

    /// Takes a key while a menu is open.
    pub(super) fn key_in_menu(&mut self, timeline: &Timeline, first: usize) -> usize {
        let (input, span) = (&timeline.inputs[first], timeline.span(first, first));
        let is_current = |look: &&Look| {
            self.keyboard
                .moved_at
                .is_none_or(|at| at + REACTION_TIME <= look.began)
        };
        let is_marked = |it: &Target| {
            it.node()
                .states
                .intersects(States::FOCUSED | States::SELECTED)
        };
        let marked = (timeline.before(span).filter(is_current))
            .and_then(|look| open_menu_items(&look.view).filter(is_marked).last());
        let after = timeline.after(span).next_back();
        let stays_open = after.map(|look| open_menu_items(&look.view).next().is_some());
        let key = self.key_step(timeline, first, None);
        if is(input, Key::Escape) && stays_open != Some(true) {
            self.openers.clear();
        } else if let Some(item) =
            marked.filter(|_| is(input, Key::Return) && stays_open != Some(true))
        {
            self.choose(timeline, &item, span);
        } else if stays_open.unwrap_or(input.chord().is_some_and(|it| is_arrow(it.key))) {
            self.openers.extend(key);
        } else if input.types() && has_secret_field(timeline, span) {
            self.openers.clear();
            self.leave_out(timeline, span, UNKNOWN_FOCUS);
        } else if let Some(key) = key {
            self.push(key);
        }
        self.keyboard.moves(input.at);
        first
    }
}

pub(super) fn is_title(item: &Target) -> bool {
    item.node().role.is_menu_item()
        && !is_in_page(item)
        && item.lineage().iter().any(|it| it.role == Role::MenuBar)
}

/// The items of the menus that are open.
pub(super) fn open_menu_items(view: &Arc<View>) -> impl Iterator<Item = Target> {
    let showing = (view.root.walk()).filter(|it| it.role.is_menu_item() && !it.is(States::HIDDEN));
    showing
        .map(|it| Target::of(view, it))
        .filter(|it| !is_title(it) || is_in_menu(it))
}
