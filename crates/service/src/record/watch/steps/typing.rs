//! Turns text that is written into a document, or into no field at all, into `type`.

use deskhand_desktop::operation::Type;
use deskhand_tree::{
    Node,
    keys::{Chord, Key},
};

use super::{
    Reducer,
    focus::{AFTER_LOST_CLICK, UNKNOWN_FOCUS},
    keyboard::is,
    step,
    values::has_secret_field,
};
use crate::{
    model::{fields::is_field, target::Target},
    record::watch::timeline::{Input, Look, Timeline},
};

impl Reducer {
    /// Adds the text that begins at `first` as one `type`, without the typos that were taken back.
    pub(super) fn write(
        &mut self,
        timeline: &Timeline,
        first: usize,
        focus: &Target,
        document: Option<&Target>,
        writes: impl Fn(&Input) -> bool,
    ) -> usize {
        let (mut text, mut last, mut is_known) = (String::new(), first, true);
        for (index, input) in timeline.inputs.iter().enumerate().skip(first) {
            let takes_back = input.chord() == Some(Chord::plain(Key::Backspace))
                && document.is_some()
                && text.ends_with(|c| c != '\n');
            match input
                .key()
                .filter(|_| input.to == timeline.inputs[first].to)
            {
                Some(_) if takes_back => drop(text.pop()),
                Some(_) if !writes(input) => break,
                Some(_) if is(input, Key::Return) => text.push('\n'),
                Some(_) if is(input, Key::Tab) => text.push('\t'),
                Some(key) => {
                    is_known &= key.chord.is_some();
                    text += &key.text;
                }
                None => break,
            }
            last = index;
        }
        let span = timeline.span(first, last);
        let contents = |look: &Look| Some(text_of(look.find(document?.node())?));
        let old = timeline.before(span).and_then(contents);
        let new = timeline.after(span).next_back().and_then(contents);
        let inserted = old
            .as_ref()
            .zip(new.as_ref())
            .map(|(old, new)| insertion(old, new));
        let count = |it: &String| it.matches(&text).count();
        let has_arrived = timeline
            .since(span)
            .filter_map(contents)
            .any(|it| count(&it) > old.as_ref().map_or(0, count));
        // Another program can take the keys while the focus stays here, as a password prompt does.
        let is_whole =
            document.is_some_and(|it| it.node().walk().all(|part| part.length.is_none()));
        let is_untouched = is_whole && timeline.since(span).all(|look| contents(look) == old);
        let is_doubtful =
            is_untouched || !timeline.has_reacted(span) || has_secret_field(timeline, span);
        match inserted {
            // An input method or a dead key has made other characters of the keys.
            Some(inserted) if !is_known && !inserted.is_empty() => text = inserted,
            _ if !is_known || !has_arrived && is_doubtful => {
                self.leave_out(timeline, span, UNKNOWN_FOCUS);
                return last;
            }
            _ if text.is_empty() => return last,
            _ => {}
        }
        let is_lost = self.keyboard.is_lost;
        if !document.is_some_and(|it| self.restore_caret_for(timeline, it.node(), &text, span)) {
            if is_lost {
                self.leave_out(timeline, span, &format!("some typing, {AFTER_LOST_CLICK}"));
                return last;
            }
            self.restore_caret(timeline, span, true);
        }
        if document.is_none() {
            self.press_tabs(&focus.view, span);
        }
        // An app that indents or corrects as one types does so again only for keys.
        let keys = is_known && !has_arrived;
        let typing = Type {
            keys,
            ..Type::new(text)
        };
        let target = document.filter(|it| is_field(it.node())).unwrap_or(focus);
        self.push(step(typing, &focus.view, &[target], span));
        last
    }
}

/// A document's text, as far as a view has it.
pub(super) fn text_of(document: &Node) -> String {
    match document.value.is_empty() {
        true => Vec::from_iter(document.children.iter().map(text_of)).join("\n"),
        false => document.value.clone(),
    }
}

/// What `new` has in the place where it differs from `old`.
fn insertion(old: &str, new: &str) -> String {
    let (old, new) = (Vec::from_iter(old.chars()), Vec::from_iter(new.chars()));
    let start = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
    let ends = old[start..].iter().rev().zip(new[start..].iter().rev());
    let end = new.len() - ends.take_while(|(a, b)| a == b).count();
    String::from_iter(&new[start..end])
}
