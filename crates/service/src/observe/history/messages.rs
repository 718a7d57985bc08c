//! Finds the toasts, alerts and status lines that come and go in an app.

use std::{
    collections::{HashMap, HashSet},
    time::Duration,
};

use deskhand_tree::{Handle, Node, Role, States};
use tokio::time::Instant;

use super::{
    Rhythm,
    trend::{are_alike, wording},
};

/// More new text than this at once is a new page or a scroll, and no message.
const MAX_PLAIN: usize = 3;
const MAX_PLAIN_CHARS: usize = 200;
/// Plain text that stays for longer is content.
const LONGEST_TOAST: Duration = Duration::from_secs(30);

/// Text that appeared in an app.
#[derive(Clone)]
pub struct Message {
    pub role: Role,
    pub parts: Vec<String>,
    /// The web page that it was on, without its contents. The policy may close that to a client.
    pub page: Option<Node>,
    pub is_gone: bool,
    seen: Instant,
}

impl Message {
    pub fn is_among(&self, texts: &HashSet<&str>) -> bool {
        self.parts.iter().any(|part| texts.contains(part.as_str()))
    }

    /// Whether plain text has turned out to be no message: it stays, or is one of a series.
    pub fn is_content(&self, texts: &HashSet<&str>) -> bool {
        let is_next = |text: &&str| (self.parts.iter()).any(|it| it != text && are_alike(it, text));
        !self.is_gone
            && self.role == Role::Text
            && (self.seen.elapsed() > LONGEST_TOAST || texts.iter().any(is_next))
    }
}

/// Whether an element is there to announce what it holds.
pub fn is_live_region(node: &Node) -> bool {
    matches!(node.role, Role::Alert | Role::Status)
}

/// An element's own words, unless it is a control or holds what the user edits.
fn text_of(node: &Node) -> Option<&str> {
    let is_content = node.role.is_control() || node.is(States::EDITABLE);
    let text = [&node.value, &node.name].map(|text| text.trim());
    (text.into_iter()).find(|text| !is_content && text.contains(char::is_alphabetic))
}

pub fn texts(root: &Node) -> HashSet<&str> {
    root.walk().filter_map(text_of).collect()
}

/// The messages in `now` that `before` lacks, leaving out the `restless` parts.
pub fn appeared(before: &Node, now: &Node, restless: &HashMap<Handle, Rhythm>) -> Vec<Message> {
    let known = texts(before);
    let mut search = Search {
        wordings: known.iter().map(|text| wording(text)).collect(),
        known,
        restless,
        found: Vec::new(),
    };
    search.visit(now, None);
    let mut found = search.found;
    // A browser's own status line tells of links and of loading.
    if now.walk().any(|node| !node.url.is_empty()) {
        found.retain(|message| message.page.is_some() || message.role == Role::Alert);
    }
    let is_plain = |message: &Message| message.role == Role::Text;
    if found.iter().filter(|it| is_plain(it)).count() > MAX_PLAIN {
        found.retain(|message| !is_plain(message));
    }
    found
}

struct Search<'a> {
    known: HashSet<&'a str>,
    wordings: HashSet<(&'a str, bool)>,
    restless: &'a HashMap<Handle, Rhythm>,
    found: Vec<Message>,
}

impl Search<'_> {
    fn visit<'n>(&mut self, node: &'n Node, page: Option<&'n Node>) {
        use Role::*;
        // A frame inside a page belongs to that page.
        let page = page.or(Some(node).filter(|node| !node.url.is_empty()));
        let is_plain = matches!(node.role, Text | Paragraph | Heading) && node.children.is_empty();
        // A place that changes slowly and holds little may be where the toasts show.
        let is_restless = (self.restless.get(&node.handle))
            .is_some_and(|rhythm| rhythm.is_fast() || rhythm.is_even() || node.children.len() >= 3);
        if node.role == Alert || !is_restless && (node.role == Status || is_plain) {
            let mut parts = Vec::from_iter(node.walk().filter_map(text_of));
            parts.dedup();
            // Of a status bar, only the part that says something new counts.
            let is_new = |text: &&str| !self.wordings.contains(&wording(text));
            match node.role {
                Alert if parts.iter().all(|text| self.known.contains(text)) => parts.clear(),
                Alert => {}
                Status => parts.retain(is_new),
                _ => parts.retain(|text| is_new(text) && text.chars().count() <= MAX_PLAIN_CHARS),
            }
            self.found.extend((!parts.is_empty()).then(|| Message {
                role: if is_plain { Text } else { node.role },
                parts: parts.into_iter().map(str::to_owned).collect(),
                page: page.map(Node::without_children),
                is_gone: false,
                seen: Instant::now(),
            }));
            return;
        }
        let holds_no_message =
            node.role.is_control() || matches!(node.role, Menu | Tooltip | Table | Tree);
        if !holds_no_message {
            // A window or page with a clock in its title still has its messages.
            let is_frame = node.role.is_window() || node.role == Document;
            let start = self.found.len();
            (node.children.iter()).for_each(|child| self.visit(child, page));
            if is_restless && !is_frame {
                let inner = self.found.split_off(start);
                (self.found).extend(inner.into_iter().filter(|message| message.role == Alert));
            }
        }
    }
}
