//! Finding a secret that an app has uncovered as new text, in place of its bullets or beside them.

use std::collections::HashSet;

use deskhand_tree::{Handle, Node, Rect, Role, States};

use super::{BULLET, takes_place};
use crate::model::fields::is_field;

/// Shorter text has the length of a password by chance.
const MIN_CHARS: usize = 4;
/// Beside the secret, a button may go from "Show" to "Hide". More new words are a message.
const MAX_NEW_WORDS: usize = 4;
const MAX_COVERS: usize = 32;

/// Bullets on the screen, as they were at the last look.
#[derive(Clone)]
pub(super) struct Cover {
    handle: Handle,
    bounds: Rect,
    /// A field draws one bullet for each character. A text draws any number.
    length: Option<usize>,
    words_around: HashSet<String>,
}

pub(super) fn covers(root: &Node) -> Vec<Cover> {
    let cover = |node: &Node| {
        let length = node.length.filter(|_| node.is(States::PASSWORD));
        let bounds = place(node).filter(|_| length.is_some() || has_bullets(text(node)))?;
        Some(Cover {
            handle: node.handle.clone(),
            bounds,
            length,
            words_around: words_around(root, bounds).map(str::to_owned).collect(),
        })
    };
    root.walk().filter_map(cover).take(MAX_COVERS).collect()
}

impl Cover {
    /// What this tree shows of the text that was covered.
    pub fn revealed(&self, root: &Node) -> Vec<String> {
        let words: HashSet<&str> = words_around(root, self.bounds).collect();
        let is_new = |word: &&str| !self.words_around.contains(*word);
        let new: Vec<&str> = words.iter().copied().filter(is_new).collect();
        // Otherwise the page has scrolled, or made way for another.
        if new.len() > MAX_NEW_WORDS || (words.len() - new.len()) * 2 < self.words_around.len() {
            return Vec::new();
        }
        let is_there = root.walk().any(|node| {
            node.handle == self.handle && (node.is(States::PASSWORD) || has_bullets(text(node)))
        });
        let fits = |text: &&str| match (text.chars().count(), self.length) {
            (count, Some(length)) => count == length && count >= MIN_CHARS,
            (count, None) => count >= MIN_CHARS && !is_there,
        };
        let replaces_field = |node: &&Node| {
            let is_in_place = |is| takes_place(is, self.bounds);
            self.length.is_some() && !is_there && place(node).is_some_and(is_in_place)
        };
        let whole = root.walk().filter(replaces_field).map(text).filter(is_new);
        let odd = new.into_iter().filter(|word| is_odd(word));
        whole.chain(odd).filter(fits).map(str::to_owned).collect()
    }
}

/// Those on the same line, and on the lines above and below it.
fn words_around(root: &Node, cover: Rect) -> impl Iterator<Item = &str> {
    let reach = cover.height.unsigned_abs().saturating_mul(3) / 2;
    let is_near = move |node: &&Node| {
        place(node).is_some_and(|it| it.center().y.abs_diff(cover.center().y) <= reach)
    };
    let words = root.walk().filter(is_near).map(text);
    (words.flat_map(str::split_whitespace)).filter(|word| !has_bullets(word))
}

fn place(node: &Node) -> Option<Rect> {
    let shows_text = matches!(node.role, Role::Text | Role::Cell) || is_field(node);
    (node.bounds).filter(|it| shows_text && !it.is_empty() && !node.is(States::HIDDEN))
}

fn text(node: &Node) -> &str {
    match node.value.is_empty() && !is_field(node) {
        true => node.name.trim(),
        false => node.value.trim(),
    }
}

fn has_bullets(text: &str) -> bool {
    let mut runs = text.split(|c| ![BULLET, '●', '*'].contains(&c));
    runs.any(|run| run.chars().count() >= MIN_CHARS)
}

/// It is no ordinary word, such as the "Strong" beside a new password.
fn is_odd(word: &str) -> bool {
    let word = word.trim_matches(|c: char| ".,:;!?()".contains(c));
    !word.chars().skip(1).all(char::is_lowercase)
}
