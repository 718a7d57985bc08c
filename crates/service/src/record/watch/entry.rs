//! Works out a field's final text from the keys that went into it, and from what it was seen to hold.
//!
//! Neither is enough alone. The app may complete or format what is typed, and a quick Return may
//! empty the field before its last characters were seen.

use std::{ops::Range, time::Duration};

use deskhand_platform::Keystroke;
use deskhand_tree::keys::{Chord, Key};

use super::timeline::REACTION_TIME;

/// A text that the field was seen to hold.
pub struct Sighting {
    pub text: String,
    /// How long after the last key the look began. `None` if it began before.
    pub delay: Option<Duration>,
    /// No later input can have changed it yet.
    pub precedes_next: bool,
}

/// The field's text after these keys. With `may_infer`, it can be one that was never seen.
pub fn final_text(
    initial: &str,
    selected: Option<Range<usize>>,
    keys: &[&Keystroke],
    seen: &[Sighting],
    may_infer: bool,
) -> Option<String> {
    let is_known = selected.is_some();
    // Unless the selection is as it was seen, the caret was at the end, or all was selected.
    let starts = selected
        .into_iter()
        .chain([initial.len()..initial.len(), 0..initial.len()]);
    let courses = Vec::from_iter(starts.filter_map(|it| course(initial, it, keys)));
    let is_end = |text: &String| courses.iter().any(|it| it.last() == Some(text));
    let is_midway = |text: &String| !is_end(text) && courses.iter().any(|it| it.contains(text));
    let later = |least| {
        let is_late = move |it: &&Sighting| it.delay.is_some_and(|delay| delay >= least);
        seen.iter().filter(is_late)
    };
    let settled = later(REACTION_TIME).rfind(|it| it.precedes_next);
    let settled = settled.map(|it| &it.text);
    let reached = || {
        let mut ends = courses.iter().filter_map(|it| it.last());
        ends.find(|end| seen.iter().any(|it| it.text == **end))
    };
    // After the next input, an empty field may be a form that was sent.
    let kept = || {
        let is_result = |it: &&Sighting| !it.text.is_empty() && !is_midway(&it.text);
        let first = later(REACTION_TIME).find(is_result);
        let first = first.or_else(|| later(Duration::ZERO).rfind(is_result));
        let last = later(2 * REACTION_TIME).next_back();
        first
            .or(last.filter(|it| !it.text.is_empty()))
            .map(|it| &it.text)
    };
    let inferred = || {
        let is_on = |course: &&Vec<String>| {
            let mut early = seen.iter().filter(|it| it.precedes_next);
            early.all(|it| course.contains(&it.text))
        };
        let possible = courses
            .iter()
            .filter(is_on)
            .take(if is_known { 1 } else { usize::MAX });
        let mut ends = possible.filter_map(|it| it.last());
        let end = ends.next().filter(|_| may_infer)?;
        ends.all(|other| other == end).then_some(end)
    };
    (settled.filter(|it| !is_midway(it)))
        .or_else(reached)
        .or(settled)
        .or_else(kept)
        .or_else(inferred)
        .cloned()
}

/// What these keys write into an empty field. `None` if that depends on more than the keys.
pub fn typed(keys: &[&Keystroke]) -> Option<String> {
    course("", 0..0, keys)?.pop()
}

/// The field's text before the first key and after each.
fn course(initial: &str, selected: Range<usize>, keys: &[&Keystroke]) -> Option<Vec<String>> {
    let (mut head, mut tail) = (
        initial[..selected.start].to_owned(),
        &initial[selected.end..],
    );
    let (mut is_selected, mut all) = (!selected.is_empty(), vec![initial.to_owned()]);
    for key in keys {
        let chord = key.chord?;
        if chord == Chord::shortcut('a') {
            (head, tail, is_selected) = (String::new(), "", true);
            continue;
        }
        let was_selected = std::mem::take(&mut is_selected);
        match chord.key {
            _ if !key.text.is_empty() => head += &key.text,
            _ if chord != Chord::plain(chord.key) => return None,
            Key::Backspace | Key::Delete if was_selected => {}
            Key::Backspace => drop(head.pop()),
            Key::Return => head.push('\n'),
            Key::End => (head, tail) = (all.last()?.clone(), ""),
            _ => return None,
        }
        all.push(format!("{head}{tail}"));
    }
    Some(all)
}

#[cfg(test)]
pub mod tests {
    use super::*;

    /// A key for each character, or for each chord in angle brackets.
    pub fn strokes(text: &str) -> Vec<Keystroke> {
        let parts = text.split(['<', '>']).enumerate();
        let keys = parts.flat_map(|(index, part)| match index % 2 {
            0 => Vec::from_iter(part.chars().map(|c| Keystroke {
                chord: Some(Chord::plain(Key::Char(c.to_ascii_lowercase()))),
                text: c.into(),
            })),
            _ => vec![Keystroke {
                chord: part.parse().ok(),
                text: String::new(),
            }],
        });
        keys.collect()
    }

    #[test]
    fn the_final_text_is_what_was_seen_or_else_what_the_keys_leave_no_doubt_about() {
        let early = |text| (text, None, true);
        let settled = |text| (text, Some(300), true);
        let next = |text| (text, Some(50), false);
        for (initial, keys, seen, expected) in [
            (
                "",
                "Adx<Backspace>a",
                vec![early("Ad"), next("")],
                Some("Ada"),
            ),
            ("Bob", "Ada", vec![early("A"), next("")], Some("Ada")),
            ("Bob", "Ada", vec![early("BobA"), next("")], Some("BobAda")),
            ("Bob", "Ada", vec![next("")], None),
            ("Ada", "<mod+a>Ada", vec![settled("Ada")], Some("Ada")),
            (
                "",
                "exa",
                vec![early("exa"), settled("example")],
                Some("example"),
            ),
            ("", "12345", vec![settled("1234")], Some("1234")),
            (
                "",
                "12345",
                vec![settled("1234"), next("12345")],
                Some("12345"),
            ),
            ("", "<mod+v>", vec![next("pasted")], Some("pasted")),
            ("", "<mod+v>", vec![next("")], None),
            ("Bob", "<mod+a><Delete>", vec![settled("")], Some("")),
        ] {
            let seen = seen
                .into_iter()
                .map(|(text, delay, precedes_next)| Sighting {
                    text: String::from(text),
                    delay: delay.map(Duration::from_millis),
                    precedes_next,
                });
            let strokes = strokes(keys);
            let strokes = Vec::from_iter(&strokes);
            let found = final_text(initial, None, &strokes, &Vec::from_iter(seen), true);
            assert_eq!(found.as_deref(), expected, "{initial:?} {keys:?}");
        }
    }

    #[test]
    fn typing_over_a_part_keeps_the_rest() {
        let strokes = strokes("delta");
        let seen = Sighting {
            text: "delt.txt".into(),
            delay: Some(Duration::ZERO),
            precedes_next: true,
        };
        let found = final_text(
            "beta.txt",
            Some(0..4),
            &Vec::from_iter(&strokes),
            &[seen],
            true,
        );
        assert_eq!(found.as_deref(), Some("delta.txt"));
        let unseen = final_text("beta.txt", Some(0..4), &Vec::from_iter(&strokes), &[], true);
        assert_eq!(unseen, found);
    }
}
