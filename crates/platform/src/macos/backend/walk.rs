//! Reading a tree, at one message an element.
//!
//! What is showing is read breadth first, so that a cut leaves every part of a window with its
//! upper levels. What is hidden comes after it, depth first, so that a cut leaves whole rows.

use std::collections::{HashMap, HashSet, VecDeque};

use deskhand_tree::{MAX_DEPTH, Node, Omission, Role, States};

use super::{
    Mac,
    context::{Context, is_sizeless_container},
    describe::{self, COMMON, OF_MENU_ITEMS, OF_WINDOWS},
    element::{Element, Fault, Result},
    table,
    value::{Attributes, Batch, Value},
};
use crate::{Budget, Deadline, ErrorKind, Tree};

struct Pending {
    element: Element,
    /// The parent's index among the visited, and this child's rank there.
    parent: Option<(usize, usize)>,
    depth: usize,
    context: Context,
}

struct Visited {
    node: Node,
    element: Element,
    parent: Option<(usize, usize)>,
    label: Option<Element>,
    fallback_name: String,
}

pub struct Walk<'a> {
    mac: &'a Mac,
    pid: u32,
    budget: Budget,
    deadline: &'a Deadline,
    plain: Batch,
    window: Batch,
    menu_item: Batch,
    /// Without `AXChildren`, which makes a table build every row that it has.
    without_children: Batch,
    showing: VecDeque<Pending>,
    hidden: Vec<Pending>,
    seen: HashSet<Element>,
    visited: Vec<Visited>,
    default_buttons: Vec<Element>,
    omitted: Vec<Omission>,
    unreadable: usize,
    timeouts: usize,
}

impl<'a> Walk<'a> {
    pub fn new(mac: &'a Mac, pid: u32, budget: Budget, deadline: &'a Deadline) -> Self {
        let batch = |extra: &[&[&'static str]]| Batch::new(&[COMMON, &extra.concat()].concat());
        Self {
            mac,
            pid,
            budget,
            deadline,
            plain: batch(&[&["AXChildren"]]),
            window: batch(&[&["AXChildren"], OF_WINDOWS]),
            menu_item: batch(&[&["AXChildren"], OF_MENU_ITEMS]),
            without_children: batch(&[table::OF_COLLECTIONS, OF_WINDOWS, OF_MENU_ITEMS]),
            showing: VecDeque::new(),
            hidden: Vec::new(),
            seen: HashSet::new(),
            visited: Vec::new(),
            default_buttons: Vec::new(),
            omitted: Vec::new(),
            unreadable: 0,
            timeouts: 0,
        }
    }

    pub fn element(mut self, element: &Element, context: Context) -> Result<Tree> {
        self.seen.insert(element.clone());
        self.visit(&Pending {
            element: element.clone(),
            parent: None,
            depth: 0,
            context,
        })?;
        self.run()
    }

    /// Reads below a root that the caller has described.
    pub fn below(mut self, root: Node, element: &Element, children: Vec<Element>) -> Result<Tree> {
        let context = Context::default().inside(&root);
        self.seen.insert(element.clone());
        self.visited.push(Visited {
            node: root,
            element: element.clone(),
            parent: None,
            label: None,
            fallback_name: String::new(),
        });
        let children = children.into_iter().map(|child| (child, false)).collect();
        self.enqueue(0, children, 1, context);
        self.run()
    }

    fn run(mut self) -> Result<Tree> {
        while let Some(next) = self.showing.pop_front().or_else(|| self.hidden.pop()) {
            if let Some(reason) = self.reason_to_stop()? {
                self.omit(reason);
                self.hidden.push(next);
                break;
            }
            match self.visit(&next) {
                // It was removed during the read.
                Ok(()) | Err(Fault::Gone) => {}
                Err(fault @ (Fault::Disabled | Fault::Explained(_))) => return Err(fault),
                Err(Fault::TimedOut) => {
                    // Each further message would cost a whole timeout.
                    self.timeouts += 1;
                    self.unreadable += 1;
                    if self.timeouts == 2 {
                        return Err(Fault::TimedOut);
                    }
                }
                Err(_) => self.unreadable += 1,
            }
        }
        for unread in self.showing.iter().chain(&self.hidden) {
            if let Some((parent, _)) = unread.parent {
                self.visited[parent].node.more += 1;
            }
        }
        if self.unreadable > 0 {
            let count = self.unreadable;
            self.omit(Omission::Unreadable { count });
        }
        self.name_by_labels();
        Ok(self.assemble())
    }

    fn reason_to_stop(&self) -> Result<Option<Omission>> {
        let limit = self.budget.max_elements;
        match self.deadline.check() {
            Err(error) if error.kind == ErrorKind::Stopped => Err(error.into()),
            Err(_) => Ok(Some(Omission::Timeout)),
            Ok(()) => Ok((self.visited.len() >= limit).then_some(Omission::MaxElements { limit })),
        }
    }

    fn omit(&mut self, reason: Omission) {
        if !self.omitted.contains(&reason) {
            self.omitted.push(reason);
        }
    }

    fn visit(&mut self, next: &Pending) -> Result<()> {
        let without_children = next.parent.is_none() || next.context.parent == Role::ScrollArea;
        let found = next.element.get_batch(match next.context.parent {
            _ if without_children => &self.without_children,
            Role::Application | Role::Window => &self.window,
            Role::Menu => &self.menu_item,
            _ => &self.plain,
        })?;
        if let Value::Failed(error) = found["AXRole"] {
            return Err(Fault::from_code(error));
        }
        // A column holds the same cells as the rows do.
        if found.role() == "AXColumn" && next.parent.is_some() {
            return Ok(());
        }
        let mut node = describe::describe(&found, next.context.parent);
        let inside = next.context.inside(&node);
        node.states.set(States::HIDDEN, next.context.hides(&node));
        match next.parent {
            None => self.budget.hidden |= inside.hidden,
            Some((parent, _)) if inside.hidden && !self.budget.hidden => {
                self.visited[parent].node.more += u64::from(node.role != Role::Menu);
                return Ok(());
            }
            Some(_) => {}
        }
        self.unreadable += usize::from(matches!(found["AXChildren"], Value::Failed(_)));
        let children = self.children(&next.element, &found, &mut node, inside, without_children)?;
        let default_button = found["AXDefaultButton"].element().cloned();
        self.default_buttons.extend(default_button);
        self.visited.push(Visited {
            node,
            element: next.element.clone(),
            parent: next.parent,
            label: found["AXTitleUIElement"].element().cloned(),
            fallback_name: describe::fallback_name(&found),
        });
        self.enqueue(self.visited.len() - 1, children, next.depth + 1, inside);
        Ok(())
    }

    /// Lists the children to read, each with whether it is known to be scrolled away or closed.
    fn children(
        &self,
        element: &Element,
        found: &Attributes,
        node: &mut Node,
        inside: Context,
        without_children: bool,
    ) -> Result<Vec<(Element, bool)>> {
        let closed = node.role == Role::MenuItem && !node.is(States::SELECTED);
        // A scroll bar's children are of no use, and a password field's could reveal its text.
        if node.role == Role::ScrollBar || node.is(States::PASSWORD) {
            return Ok(Vec::new());
        }
        if closed && !self.budget.hidden {
            return Ok(Vec::new());
        }
        if without_children && let Some(rows) = table::rows(element, found, self.budget)? {
            node.more = rows.unread as u64;
            return Ok(rows.children);
        }
        let fetched;
        let mut children = found["AXChildren"].elements();
        if without_children {
            fetched = element.get("AXChildren")?;
            children = fetched.elements();
        }
        if let Some(clip) = inside.clip.filter(|_| !self.budget.hidden) {
            let all = children.len();
            children = table::showing_run(node.role, children, clip)?;
            node.more = (all - children.len()) as u64;
        }
        Ok(children.iter().map(|c| (c.clone(), closed)).collect())
    }

    fn enqueue(
        &mut self,
        parent: usize,
        children: Vec<(Element, bool)>,
        depth: usize,
        at: Context,
    ) {
        let limit = self.budget.max_depth.min(MAX_DEPTH - 1);
        if depth > limit && !children.is_empty() {
            self.visited[parent].node.more += children.len() as u64;
            return self.omit(Omission::MaxDepth { limit });
        }
        let first_hidden = self.hidden.len();
        for (rank, (element, away)) in children.into_iter().enumerate() {
            // Some apps list an element among its own descendants, or in two places.
            if !self.seen.insert(element.clone()) {
                continue;
            }
            let pending = Pending {
                element,
                parent: Some((parent, rank)),
                depth,
                context: at,
            };
            if away || at.hidden {
                self.hidden.push(pending);
            } else {
                self.showing.push_back(pending);
            }
        }
        self.hidden[first_hidden..].reverse();
    }

    /// Names elements after their labels. A label is nearly always in the same tree, and then costs
    /// no message.
    fn name_by_labels(&mut self) {
        let by_element: HashMap<_, _> = self.visited.iter().map(|v| (&v.element, v)).collect();
        let text_of = |label: &Element| match by_element.get(label) {
            Some(label) => Some(label.node.name.clone()),
            None => {
                self.deadline.check().ok()?;
                let found = label.get_batch(&self.without_children).ok()?;
                Some(describe::describe(&found, Role::Generic).name)
            }
        };
        let labels = self.visited.iter().map(|visited| {
            let label = visited.label.as_ref();
            text_of(label.filter(|_| !visited.node.role.is_window())?)
        });
        let labels: Vec<_> = labels.collect();
        for (visited, label) in self.visited.iter_mut().zip(labels) {
            let node = &mut visited.node;
            node.label = label.unwrap_or_default();
            if node.name.is_empty() {
                node.name.clone_from(&node.label);
            }
            if node.name.is_empty() && (node.role.is_control() || node.role == Role::Image) {
                node.name = std::mem::take(&mut visited.fallback_name);
            }
        }
    }

    /// Builds the tree. Children come after their parents, so going backwards finds each node
    /// complete.
    fn assemble(self) -> Tree {
        let mut handles = self.mac.handles.lock();
        let mut children: Vec<Vec<(usize, Node)>> = vec![Vec::new(); self.visited.len()];
        let mut root = Node::default();
        for visited in self.visited.into_iter().rev() {
            let (mut node, mut own) = (visited.node, children.pop().unwrap_or_default());
            own.sort_by_key(|(rank, _)| *rank);
            node.children = own.into_iter().map(|(_, child)| child).collect();
            if is_sizeless_container(&node) && node.children.iter().any(|c| !c.is(States::HIDDEN)) {
                node.states.remove(States::HIDDEN);
            }
            if visited.parent.is_some() && node.is(States::HIDDEN) && !self.budget.hidden {
                continue;
            }
            if self.default_buttons.contains(&visited.element) {
                node.states |= States::DEFAULT;
            }
            node.handle = handles.handle_for(self.pid, &visited.element);
            match visited.parent {
                Some((parent, rank)) => children[parent].push((rank, node)),
                None => root = node,
            }
        }
        Tree {
            root,
            omitted: self.omitted,
            windows: Vec::new(),
        }
    }
}
