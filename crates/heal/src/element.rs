//! The tree that healing works on, whichever format it came from.

use std::{borrow::Cow, fmt};

use deskhand_tree::{Node, Rect, Role, States, text::quote_start, uitree::control_type};

/// An element, with only what identifies it: no contents of a field, and no state.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Element {
    pub role: Role,
    /// UI Automation's name for the kind of element: the vocabulary that both formats share.
    pub control_type: Cow<'static, str>,
    pub name: String,
    pub label: String,
    pub id: String,
    pub class: String,
    pub bounds: Option<Rect>,
    pub children: Vec<Element>,
}

impl Element {
    pub fn new(role: Role, name: impl Into<String>) -> Self {
        Self {
            role,
            control_type: control_type(role).into(),
            name: name.into(),
            ..Self::default()
        }
    }

    #[must_use]
    pub fn with_children(mut self, children: impl IntoIterator<Item = Element>) -> Self {
        self.children.extend(children);
        self
    }

    /// This element and all below it, in reading order.
    pub fn walk(&self) -> impl Iterator<Item = &Element> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let element = pending.pop()?;
            pending.extend(element.children.iter().rev());
            Some(element)
        })
    }

    /// The descendant that these child indices lead to.
    pub fn at(&self, path: &[usize]) -> Option<&Element> {
        path.iter()
            .try_fold(self, |element, &index| element.children.get(index))
    }

    /// Lists the names, labels and ids in this subtree, in reading order and without repeats.
    pub(crate) fn distinct_texts(&self) -> Vec<&str> {
        let mut seen = foldhash::HashSet::default();
        let texts = self.walk().flat_map(|it| [&*it.name, &it.label, &it.id]);
        texts
            .filter(|&text| !text.trim().is_empty() && seen.insert(text))
            .collect()
    }

    /// A copy in which each name, label and id is replaced, where `change` gives another.
    #[must_use]
    pub fn with_texts(&self, change: &impl Fn(&str) -> Option<String>) -> Self {
        let changed = |text: &String| change(text).unwrap_or_else(|| text.clone());
        Self {
            control_type: self.control_type.clone(),
            name: changed(&self.name),
            label: changed(&self.label),
            id: changed(&self.id),
            class: self.class.clone(),
            children: Vec::from_iter(self.children.iter().map(|it| it.with_texts(change))),
            ..*self
        }
    }
}

impl From<&Node> for Element {
    fn from(node: &Node) -> Self {
        let stable = !node.is(States::UNSTABLE_ID);
        Self {
            label: node.label.clone(),
            id: if stable { &node.id } else { "" }.to_owned(),
            class: node.class.clone(),
            bounds: node.bounds.filter(|bounds| !bounds.is_empty()),
            children: node.children.iter().map(Self::from).collect(),
            ..Self::new(node.role, node.caption())
        }
    }
}

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.role)?;
        if !self.name.is_empty() {
            write!(f, " {}", quote_start(&self.name, 60))?;
        }
        if !self.id.is_empty() {
            write!(f, " #{}", quote_start(&self.id, 40))?;
        }
        Ok(())
    }
}
