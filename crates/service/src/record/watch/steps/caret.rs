//! Puts the focus, the caret or the selection where the user had it, before a step that depends on it.

use std::time::Duration;

use deskhand_desktop::operation::{Caret, Click, Key, Select};
use deskhand_tree::{Node, Role, Selection, States, keys::Chord};

use super::{
    Reducer,
    cells::{Cursor, cell_of, grid_of, selected_cells, selector},
    reference, step,
    typing::text_of,
    values::around,
};
use crate::{
    model::{
        document::{is_document, is_fixed_page, is_paragraph, takes_caret},
        fields::{holds_one_line, is_field},
        target::Target,
    },
    record::watch::timeline::{Look, REACTION_TIME, Span, Timeline},
};

/// How much of a line's start names the place before it.
const ANCHOR_CHARS: usize = 20;
/// A press that is over by then is neither a drag nor a double click.
const CLICK_TIME: Duration = Duration::from_millis(120);

impl Reducer {
    /// Takes a click that only moves the focus, the caret or the selection.
    pub(super) fn move_focus(&mut self, timeline: &Timeline, hit: &Target, span: Span) {
        let keyboard = &mut self.keyboard;
        let had_focus = hit.node().walk().any(|it| it.is(States::FOCUSED));
        keyboard.stayed = had_focus && (keyboard.stayed || keyboard.astray_since.is_none());
        let press = timeline.inputs.iter().find(|it| it.at == span.first);
        let answer = press.and_then(|it| it.hit.as_ref()).map(|(cell, _)| cell);
        keyboard.cursor = grid_of(hit).map(|grid| Cursor {
            address: [Some(hit.node()), answer]
                .into_iter()
                .flatten()
                .find_map(|it| it.cell.parse().ok()),
            row_start: None,
            grid,
        });
        keyboard.holder = Some(hit.clone()).filter(|_| keyboard.cursor.is_none());
        keyboard.is_lost = false;
        if keyboard.cursor.is_some() {
            self.jumped.remove(&span.app);
        }
        // A click places the caret as the button goes down. A longer gesture selects.
        let is_click = span.last < span.first + CLICK_TIME && keyboard.cursor.is_none();
        let since = if is_click { span.first } else { span.last };
        let after = timeline
            .after(span)
            .rfind(|it| it.ended >= span.last + REACTION_TIME);
        keyboard.strays(since, after.and_then(|look| Target::focus(&look.view)));
    }

    /// Adds the step that the user's last such click stands for. Unless the next step `is_local`,
    /// a field of one line does not matter to it.
    pub(super) fn restore_caret(&mut self, timeline: &Timeline, span: Span, is_local: bool) {
        let Some(since) = self.keyboard.astray_since.take() else {
            return;
        };
        // While a menu is open, the focus is in that.
        let has_caret = |it: &Target| is_text(it) || selected_cells(it).is_some();
        let in_text = |look: &Look| Target::focus(&look.view).filter(has_caret);
        let current = || timeline.looks(span.app).filter(|it| it.began >= since);
        let before = current()
            .rev()
            .filter(|it| it.ended <= span.first && it.ended >= since + REACTION_TIME)
            .find_map(in_text);
        let before = before.or(self.keyboard.caret.take().filter(has_caret));
        let is_exact = before.is_some();
        let is_in_grid = self.keyboard.cursor.is_some();
        let late = current().find(|it| it.ended > span.first);
        let late = || {
            late.filter(|it| !is_in_grid || !timeline.has_moves(span.last, it.ended))
                .and_then(in_text)
        };
        let Some(focus) =
            before
                .or_else(late)
                .or(self.keyboard.holder.clone().filter(|_| !is_in_grid))
        else {
            if is_in_grid {
                self.leave_out(timeline, span, "a selection of cells, which was not seen");
            }
            return;
        };
        if let Some((range, cell)) = selected_cells(&focus).zip(cell_of(&focus)) {
            let select = Select::new([selector(&range.to_string())]);
            return self.push(step(select, &cell.view, &[&cell], span));
        }
        let Some(document) = document_of(&focus) else {
            if is_local {
                self.push(step(
                    Click::new(reference(&focus)),
                    &focus.view,
                    &[&focus],
                    span,
                ));
            }
            return;
        };
        let mut selection = focus.node().selection.as_deref().cloned();
        let text = text_of(document.node());
        if !is_exact {
            // The first keys were quicker than the look.
            let old = timeline
                .before(span)
                .and_then(|look| look.find(document.node()));
            let typed = old.and_then(|it| {
                text.chars()
                    .count()
                    .checked_sub(text_of(it).chars().count())
            });
            selection = selection
                .zip(typed)
                .and_then(|(it, typed)| without_last(it, typed));
        }
        let own = &focus.node().value;
        let place = selection.map(|it| (it, own.as_str()));
        self.place_caret(
            timeline,
            &document,
            place,
            !is_paragraph(focus.node()),
            span,
        );
    }

    /// The same before typing, whose result tells best where it went. Says whether it does.
    pub(super) fn restore_caret_for(
        &mut self,
        timeline: &Timeline,
        document: &Node,
        typed: &str,
        span: Span,
    ) -> bool {
        let old = timeline
            .before(span)
            .and_then(|look| Some(Target::of(&look.view, look.find(document)?)));
        let has_moved = self.keyboard.astray_since.is_some() || self.keyboard.is_lost;
        let Some(old) = old.filter(|_| has_moved) else {
            return false;
        };
        let text = text_of(old.node());
        let mut later = timeline.since(span).filter_map(|look| look.find(document));
        let Some(selection) = later.find_map(|it| typed_over(&text, &text_of(it), typed)) else {
            return false;
        };
        let is_whole =
            is_field(document) && document.length.is_none() && document.children.is_empty();
        (self.keyboard.astray_since, self.keyboard.is_lost) = (None, false);
        self.place_caret(timeline, &old, Some((selection, &text)), is_whole, span);
        true
    }

    /// `place` is a selection and the text that it is in. With `is_whole`, that is all of the document's.
    fn place_caret(
        &mut self,
        timeline: &Timeline,
        document: &Target,
        place: Option<(Selection, &str)>,
        is_whole: bool,
        span: Span,
    ) {
        let (view, text) = (&document.view, text_of(document.node()));
        if text.trim().is_empty() {
            return;
        }
        if is_whole
            && place
                .as_ref()
                .is_some_and(|(it, _)| it.is_caret() && it.is_at_end)
        {
            if !self.keyboard.stayed {
                self.push(step(
                    Click::new(reference(document)),
                    view,
                    &[document],
                    span,
                ));
            }
            let end = Key::new(Chord::end_of_text().to_string());
            return self.push(step(end, view, &[document], span));
        }
        match place.and_then(|(selection, own)| select(&selection, own, &text)) {
            Some(select) => {
                let targets = vec![reference(document)];
                self.push(step(Select { targets, ..select }, view, &[document], span));
            }
            None => {
                let what = "a move of the caret or the selection, whose place could not be named";
                self.leave_out(timeline, span, what);
            }
        }
    }
}

/// The selection in `old` that gives `new` if this is typed over it.
fn typed_over(old: &str, new: &str, typed: &str) -> Option<Selection> {
    let mut places = new.match_indices(typed).filter(|_| old != new);
    places.find_map(|(start, _)| {
        let (before, after) = (&new[..start], &new[start + typed.len()..]);
        let selected = old.strip_prefix(before)?.strip_suffix(after)?;
        Some(Selection::new([before, selected, after], &[]))
    })
}

/// The caret as it was before this many characters were typed at it.
fn without_last(mut caret: Selection, count: usize) -> Option<Selection> {
    for _ in 0..count {
        caret.before.pop()?;
    }
    Some(caret)
}

/// Names a selection or a caret by text that stands only once in the document.
fn select(selection: &Selection, own: &str, document: &str) -> Option<Select> {
    let Selection { before, text, .. } = selection;
    let is_unique = |it: &str| !it.trim().is_empty() && document.matches(it).count() == 1;
    let line = before.rsplit('\n').next().unwrap_or_default();
    let at = |text: &str, caret| Select {
        caret: Some(caret),
        ..Select::text(text)
    };
    if selection.is_caret() && is_unique(line) {
        return Some(at(line, Caret::End));
    }

    let mut places = own
        .match_indices(&format!("{before}{text}"))
        .map(|(at, _)| at + before.len())
        .collect::<Vec<_>>();
    // Only at the very start is less kept of the text before it.
    places.retain(|&at| before.chars().count() >= ANCHOR_CHARS || at == before.len());
    let [start] = places[..] else { return None };
    if selection.is_caret() {
        let rest = own[start..].chars().take_while(|&c| c != '\n');
        let rest = String::from_iter(rest.take(ANCHOR_CHARS));
        return is_unique(&rest).then(|| at(&rest, Caret::Start));
    }
    let whole = String::from_iter(own[start..].chars().take(selection.length));
    let is_whole = whole.chars().count() == selection.length && !selection.is_longer;
    let prefix = Some(line.to_owned()).filter(|it| !is_unique(&whole) && !it.is_empty());
    (is_whole && is_unique(&format!("{}{whole}", prefix.as_deref().unwrap_or_default()))).then(
        || Select {
            prefix,
            ..Select::text(whole)
        },
    )
}

/// Whether a click on it places a caret.
pub(super) fn is_text(target: &Target) -> bool {
    let takes_text = takes_caret(target.node()) && !target.node().role.is_item();
    (takes_text || document_of(target).is_some()) && grid_of(target).is_none()
}

/// The text area or the word processor's document that this is, or is a part of.
pub(super) fn document_of(target: &Target) -> Option<Target> {
    let node = target.node();
    let is_part = is_field(node) && !holds_one_line(node)
        || is_paragraph(node)
        || node.role == Role::Document;
    let document = around(target, is_document).filter(|_| is_part && !node.is(States::READONLY))?;
    (!is_fixed_page(document.node()) && grid_of(&document).is_none()).then_some(document)
}
