//! An element and its descendants.

use std::{fmt, str::FromStr, sync::Arc};

use serde::{Deserialize, Serialize};

use crate::{Rect, Role, Selection, States};

/// The deepest tree that is read, from an app or from a file. Code may recurse this far.
pub const MAX_DEPTH: usize = 200;

/// The most characters of an element's text that a node carries; `read` gives the rest.
pub const MAX_VALUE_CHARS: usize = 4000;

/// An element of an accessibility tree, with its descendants.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Node {
    /// Given by the desktop service, never by a backend.
    #[serde(rename = "ref", default, skip_serializing_if = "Option::is_none")]
    pub reference: Option<Ref>,
    pub role: Role,
    /// The element's own name, else its label, else its description.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub name: String,
    /// A field's text, a slider's number, a combo box's choice. Never a password.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub value: String,
    /// The characters in the whole text, where `value` is only its start. A backend gives a password's
    /// too, which the service drops.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub length: Option<usize>,
    /// The focused field's selected text or caret. Given by the desktop service.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub selection: Option<Box<Selection>>,
    /// The identifier that the app's author gave it.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub id: String,
    /// The text of another element that labels this one.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub label: String,
    /// The toolkit's own name for its kind, if reading that takes no extra call.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub class: String,
    /// A menu item's chord, as `key` takes it.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub shortcut: String,
    /// The address of a table's cell, such as `B2`. Its contents are the value.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub cell: String,
    #[serde(default, skip_serializing_if = "is_unbounded")]
    pub range: Option<Range>,
    #[serde(default, skip_serializing_if = "States::is_empty")]
    pub states: States,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bounds: Option<Rect>,
    /// Children that exist and were not read: rows scrolled away, or cut off by a limit.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub more: u64,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub children: Vec<Node>,
    /// A web page's scheme, host and port, or a local page's file. Given by the desktop service.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub site: String,
    /// A web page's address. It stays in the service, since it can hold a token.
    #[serde(skip)]
    pub url: String,
    #[serde(skip)]
    pub handle: Handle,
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}

/// Whether to leave a range out of JSON, which has no infinity. The `null` written in its place
/// would make the whole tree unreadable.
fn is_unbounded(range: &Option<Range>) -> bool {
    range.is_none_or(|range| !(range.min.is_finite() && range.max.is_finite()))
}

impl Node {
    pub fn new(role: Role, name: impl Into<String>) -> Self {
        Self {
            role,
            name: name.into(),
            ..Self::default()
        }
    }

    #[must_use]
    pub fn with_children(mut self, children: impl IntoIterator<Item = Node>) -> Self {
        self.children.extend(children);
        self
    }

    #[must_use]
    pub fn with_states(mut self, states: States) -> Self {
        self.states |= states;
        self
    }

    /// Sets the value, cut to [`MAX_VALUE_CHARS`]. Set the states first: of a password, only the
    /// length is kept.
    pub fn set_value(&mut self, text: &str) {
        if self.is(States::PASSWORD) {
            self.states.set(States::FILLED, !text.is_empty());
            self.value.clear();
            self.length = Some(text.chars().count()).filter(|&count| count > 0);
            return;
        }
        self.value = text.chars().take(MAX_VALUE_CHARS).collect();
        self.length = (self.value.len() < text.len()).then(|| text.chars().count());
    }

    /// Its name, or the text of a cell, paragraph or status line that has no name.
    pub fn caption(&self) -> &str {
        let says = matches!(
            self.role,
            Role::Cell | Role::Paragraph | Role::Status | Role::Text | Role::Heading
        );
        if says && self.name.is_empty() && !self.is(States::EDITABLE) {
            &self.value
        } else {
            &self.name
        }
    }

    pub fn is(&self, states: States) -> bool {
        self.states.contains(states)
    }

    /// Whether its contents can be scrolled with the wheel.
    pub fn scrolls(&self) -> bool {
        use Role::*;
        matches!(
            self.role,
            ScrollArea | Document | List | ListBox | Table | Tree | Terminal
        ) || self.is(States::MULTILINE)
    }

    /// Whether this is a list that has items with no elements, which only scrolling can reach.
    pub fn is_virtual(&self) -> bool {
        (self.states).intersects(States::MORE_ABOVE | States::MORE_BELOW)
    }

    /// Whether it is on another tab or in a closed menu, and not merely scrolled away.
    pub fn is_put_away(&self) -> bool {
        self.is(States::HIDDEN) && !self.is(States::OFFSCREEN)
    }

    /// Whether some of what it holds is not among its children.
    pub fn is_cut(&self) -> bool {
        self.more > 0 || self.is(States::PARTIAL) || self.is_virtual()
    }

    /// This node and all below it, in reading order.
    pub fn walk(&self) -> impl Iterator<Item = &Node> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let node = pending.pop()?;
            pending.extend(node.children.iter().rev());
            Some(node)
        })
    }

    pub fn walk_mut(&mut self, visit: &mut impl FnMut(&mut Node)) {
        visit(self);
        for child in &mut self.children {
            child.walk_mut(visit);
        }
    }

    /// The descendant that these child indices lead to.
    pub fn at(&self, path: &[usize]) -> Option<&Node> {
        path.iter()
            .try_fold(self, |node, &index| node.children.get(index))
    }

    pub fn at_mut(&mut self, path: &[usize]) -> Option<&mut Node> {
        path.iter()
            .try_fold(self, |node, &index| node.children.get_mut(index))
    }

    /// The child indices that lead to the first node that is `wanted`.
    pub fn path_to(&self, wanted: &impl Fn(&Node) -> bool) -> Option<Vec<usize>> {
        if wanted(self) {
            return Some(Vec::new());
        }
        self.children.iter().enumerate().find_map(|(index, child)| {
            let mut path = child.path_to(wanted)?;
            path.insert(0, index);
            Some(path)
        })
    }

    /// Returns the nodes along a path: this one, then each descendant down to the path's end.
    pub fn lineage(&self, path: &[usize]) -> Vec<&Node> {
        (0..=path.len())
            .map_while(|depth| self.at(&path[..depth]))
            .collect()
    }

    #[must_use]
    pub fn without_children(&self) -> Node {
        Node {
            name: self.name.clone(),
            value: self.value.clone(),
            selection: self.selection.clone(),
            id: self.id.clone(),
            label: self.label.clone(),
            class: self.class.clone(),
            shortcut: self.shortcut.clone(),
            cell: self.cell.clone(),
            site: self.site.clone(),
            url: self.url.clone(),
            handle: self.handle.clone(),
            children: Vec::new(),
            ..*self
        }
    }
}

/// The numbers that a slider or spin button accepts.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Range {
    pub min: f64,
    pub max: f64,
}

/// A backend's own name for an element: equal for as long as the element lives, and opaque above
/// the platform seam.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Handle(Arc<str>);

impl Handle {
    pub fn new(name: impl Into<Arc<str>>) -> Self {
        Self(name.into())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// The short name, such as `e9`, by which clients know an element.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Ref(pub u64);

impl fmt::Display for Ref {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "e{}", self.0)
    }
}

#[derive(Debug, thiserror::Error)]
#[error("a ref is the letter e and a number, such as e9")]
pub struct NotARef;

impl FromStr for Ref {
    type Err = NotARef;

    fn from_str(text: &str) -> Result<Self, NotARef> {
        let digits = text
            .strip_prefix(['e', 'E'])
            .filter(|rest| !rest.starts_with('+'));
        digits
            .and_then(|digits| digits.parse().ok())
            .map(Ref)
            .ok_or(NotARef)
    }
}

impl TryFrom<String> for Ref {
    type Error = NotARef;

    fn try_from(text: String) -> Result<Self, NotARef> {
        text.parse()
    }
}

impl From<Ref> for String {
    fn from(reference: Ref) -> String {
        reference.to_string()
    }
}
