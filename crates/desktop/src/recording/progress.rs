//! Finds the signs that a step's result is still to come.

use deskhand_tree::{Node, Role, States};

use super::Message;

/// These tell of work under way without an ellipsis, if they stand alone.
const UNDER_WAY: [&str; 9] = [
    "deleting",
    "loading",
    "please wait",
    "processing",
    "saving",
    "sending",
    "submitting",
    "uploading",
    "working",
];
/// Longer plain text that ends in an ellipsis is content that was cut short.
const MAX_PLAIN_WORDS: usize = 4;

/// Whether a text is like "Saving…" or "Saving… 40%".
pub fn tells_progress(text: &str) -> bool {
    let words = text.trim_end_matches(|c: char| !c.is_alphabetic());
    let rest = &text[words.len()..];
    !words.is_empty() && (rest.contains('…') || rest.contains("..."))
        || UNDER_WAY.contains(&words.to_lowercase().as_str())
}

/// The text by which a message, or the new name of the `target`, says that work is under way.
pub(super) fn progress(
    messages: &[Message],
    after: &Node,
    target: Option<&Node>,
) -> Option<String> {
    let is_progress = |it: &&Message| {
        let is_short = it.text.split_whitespace().count() <= MAX_PLAIN_WORDS;
        tells_progress(&it.text) && !it.in_item && (it.is_announced() || is_short)
    };
    let button = target.filter(|it| it.role == Role::Button).and_then(|old| {
        let now = after.walk().find(|it| it.reference == old.reference)?;
        // A command that opens a dialog has an ellipsis too.
        let verb = now.name.split(|c: char| !c.is_alphabetic()).next()?;
        let is_working = now.is(States::DISABLED) || verb.ends_with("ing");
        (now.name != old.name && is_working && tells_progress(&now.name)).then_some(&now.name)
    });
    let message = messages.iter().find(is_progress).map(|it| &it.text);
    message.or(button).cloned()
}

/// The pages that show, without the frames in them.
pub(super) fn pages(node: &Node) -> Vec<&Node> {
    match node.role {
        _ if node.is(States::HIDDEN) => Vec::new(),
        Role::Document if node.is(States::EDITABLE) => Vec::new(),
        Role::Document => vec![node],
        _ => node.children.iter().flat_map(pages).collect(),
    }
}

/// Whether a page is loading that was not before. A frame counts only if the target was in one,
/// since an advertisement may load at any time.
pub(super) fn is_loading(before: &Node, after: &Node, target: Option<&Node>) -> bool {
    let is_page = |it: &&Node| it.role == Role::Document && !it.is(States::EDITABLE);
    let path = target.and_then(|target| before.path_to(&|it| it.reference == target.reference));
    let around = path.map_or_else(Vec::new, |path| before.lineage(&path));
    let watched = match around.iter().copied().filter(is_page).count() {
        0 | 1 => pages(after),
        _ => Vec::from_iter(
            pages(after)
                .into_iter()
                .flat_map(Node::walk)
                .filter(is_page),
        ),
    };
    let was_unread =
        |page: &Node| (before.walk()).any(|old| old.reference == page.reference && is_unread(old));
    // For a moment a browser has dropped one page and has not yet got the next.
    let is_between_pages = |window: &Node| {
        let is_it = |old: &&Node| old.reference == window.reference;
        let had_page = (before.children.iter().find(is_it))
            .is_some_and(|old| pages(old).iter().any(|it| !it.site.is_empty()));
        let is_dialog = |it: &Node| matches!(it.role, Role::Dialog | Role::AlertDialog);
        had_page
            && !window.is(States::HIDDEN)
            && !window.walk().any(|it| it.role == Role::Document)
            && !after.walk().any(is_dialog)
    };
    watched.iter().any(|it| is_unread(it) && !was_unread(it))
        || after.children.iter().any(is_between_pages)
}

/// A page has no address, title or contents until the browser has read it.
fn is_unread(page: &Node) -> bool {
    let is_blank = [&page.name, &page.url, &page.site]
        .iter()
        .all(|it| it.is_empty());
    page.role == Role::Document && (page.is(States::BUSY) || is_blank && page.children.is_empty())
}
