//! Reads a tree breadth first, many elements at a time, within a budget.

use std::{
    collections::{HashSet, VecDeque},
    sync::Arc,
};

use deskhand_tree::{Handle, MAX_DEPTH, Node, Omission, Role};
use futures_util::{StreamExt, stream::FuturesUnordered};
use tokio::time::Instant;

use super::{
    bus::Bus,
    cache::Cache,
    context::Context,
    element::{self, Child, Found, ReadOptions, ReadResult},
    normalize,
    object::{Address, Object, when},
    peer::Peer,
};
use crate::{Budget, Deadline, ErrorKind, Result, Tree, linux::quirks::Quirk};

/// How many elements are read at once: enough to keep the app busy, and few enough that it stays
/// responsive to its user.
const IN_FLIGHT: usize = 64;

/// How many children at each end of a container are searched even when hidden. A page's fixed bar
/// or cookie banner shows while the header or footer that holds it is scrolled away, and searching
/// every hidden element would take seconds.
pub const PEEK_EDGE: usize = 3;
/// How many levels of hidden elements are searched.
const PEEK_DEPTH: usize = size_of::<Order>() / size_of::<u32>() - 1;

/// How many hidden cells are read of a table inside a larger walk; the rest are counted. Reading
/// the table itself gives them all.
const MAX_HIDDEN_CELLS: usize = 200;

pub struct Walk<'a> {
    bus: &'a Bus,
    budget: Budget,
    shortcuts: bool,
    caches: Arc<[Arc<Cache>]>,
    /// Every element found so far, each after its parent. The first is the root.
    slots: Vec<Slot>,
    queue: VecDeque<Visit>,
    /// Toolkits list some elements twice, and a broken one could list a cycle.
    seen: HashSet<Handle>,
    omitted: Vec<Omission>,
    unreadable: usize,
}

struct Slot {
    node: Node,
    /// Each child's order among its siblings, and its slot.
    children: Vec<(Order, usize)>,
    /// Its children are not listed in reading order, and need sorting.
    unordered: bool,
    /// It is a menu whose items report the wrong place.
    misplaces_items: bool,
}

/// A child's index, then the indices that lead to it inside a hidden child.
type Order = [u32; 4];

/// Where an element goes in the tree that is being built.
#[derive(Clone, Copy)]
struct Position {
    parent: usize,
    order: Order,
    depth: usize,
    /// How many hidden elements lie between it and `parent`.
    inside: usize,
}

struct Visit {
    near: Arc<Peer>,
    address: Address,
    /// Shared by siblings, of which thousands can be waiting.
    context: Arc<Context>,
    position: Position,
    /// Look inside it even if it is hidden.
    peek: bool,
}

impl Slot {
    fn new(node: Node) -> Self {
        Self {
            node,
            children: Vec::new(),
            unordered: false,
            misplaces_items: false,
        }
    }
}

impl Position {
    fn new(parent: usize, index: usize, depth: usize) -> Self {
        let mut order = Order::default();
        order[0] = index.try_into().unwrap_or(u32::MAX);
        Self {
            parent,
            order,
            depth,
            inside: 0,
        }
    }
}

impl<'a> Walk<'a> {
    pub fn new(bus: &'a Bus, budget: Budget, root: Node) -> Self {
        Self {
            bus,
            budget: Budget {
                max_depth: budget.max_depth.min(MAX_DEPTH),
                ..budget
            },
            shortcuts: false,
            caches: Arc::default(),
            seen: HashSet::from([root.handle.clone()]),
            slots: vec![Slot::new(root)],
            queue: VecDeque::new(),
            omitted: Vec::new(),
            unreadable: 0,
        }
    }

    /// Starts a walk below an element that has already been read.
    pub fn below(bus: &'a Bus, budget: Budget, object: &Object, found: Found) -> Self {
        let mut walk = Self::new(bus, budget, found.node);
        walk.add_children(0, 1, &object.peer, found.children, found.below);
        walk
    }

    pub fn with_shortcuts(self) -> Self {
        Self {
            shortcuts: true,
            ..self
        }
    }

    pub fn with_caches(self, caches: Vec<Arc<Cache>>) -> Self {
        Self {
            caches: caches.into(),
            ..self
        }
    }

    /// Adds a child to the root.
    pub fn add(&mut self, order: usize, object: &Object, context: Context) {
        if self.budget.max_depth == 0 {
            return self.omit(0, 1, Omission::MaxDepth { limit: 0 });
        }
        let position = Position::new(0, order, 1);
        self.queue.push_back(Visit {
            near: object.peer.clone(),
            address: object.address(),
            context: Arc::new(context),
            position,
            peek: false,
        });
    }

    /// Reads all that has been added, or as much as there is time for.
    pub async fn run(&mut self, deadline: &Deadline) -> Result<()> {
        match deadline
            .run(self.drain(element::listing_end(deadline)))
            .await
        {
            Err(late) if late.kind == ErrorKind::Unresponsive && self.slots.len() > 1 => {
                for visit in std::mem::take(&mut self.queue) {
                    self.slots[visit.position.parent].node.more += 1;
                }
                self.omit(0, 0, Omission::Timeout);
                Ok(())
            }
            other => other,
        }
    }

    async fn drain(&mut self, until: Instant) {
        let caches = self.caches.clone();
        let mut running = FuturesUnordered::new();
        loop {
            while running.len() < IN_FLIGHT
                && let Some(visit) = self.queue.pop_front()
            {
                let max_children = self.budget.max_elements.saturating_sub(self.slots.len());
                if max_children == 0 {
                    self.omit(
                        visit.position.parent,
                        1,
                        Omission::MaxElements {
                            limit: self.budget.max_elements,
                        },
                    );
                    continue;
                }
                let options = ReadOptions {
                    itself: false,
                    hidden: self.budget.hidden,
                    shortcuts: self.shortcuts,
                    until,
                    max_children: match visit.context.ancestry.in_combo {
                        true => max_children,
                        false => max_children.min(MAX_HIDDEN_CELLS),
                    },
                };
                running.push(visit.read(self.bus, &caches, options));
            }
            let Some((position, reading)) = running.next().await else {
                return;
            };
            match reading {
                Ok(Visited::Found(peer, found)) => {
                    let Found {
                        node,
                        children,
                        below,
                        ..
                    } = *found;
                    if let Some(slot) = self.insert(position, node) {
                        self.add_children(slot, position.depth + 1, &peer, children, below);
                    }
                }
                Ok(Visited::Skipped {
                    scrolled_away,
                    inside,
                }) => {
                    self.slots[position.parent].node.more +=
                        u64::from(scrolled_away && position.inside == 0);
                    self.queue.extend(inside);
                }
                // It went away while the tree was read.
                Err(error) if error.kind == ErrorKind::Gone => {}
                Err(error) => {
                    tracing::debug!("an element is unreadable: {error}");
                    self.unreadable += 1;
                }
            }
        }
    }

    fn insert(&mut self, position: Position, node: Node) -> Option<usize> {
        let slot = self.slots.len();
        if slot >= self.budget.max_elements {
            self.omit(
                position.parent,
                1,
                Omission::MaxElements {
                    limit: self.budget.max_elements,
                },
            );
            return None;
        }
        if !self.seen.insert(node.handle.clone()) {
            return None;
        }
        self.slots[position.parent]
            .children
            .push((position.order, slot));
        self.slots.push(Slot::new(node));
        Some(slot)
    }

    fn add_children(
        &mut self,
        parent: usize,
        depth: usize,
        peer: &Arc<Peer>,
        children: Vec<Child>,
        below: Context,
    ) {
        if depth > self.budget.max_depth && !children.is_empty() {
            return self.omit(
                parent,
                children.len(),
                Omission::MaxDepth {
                    limit: self.budget.max_depth,
                },
            );
        }
        let container = matches!(
            self.slots[parent].node.role,
            Role::Generic | Role::Group | Role::Window | Role::Dialog
        );
        self.slots[parent].unordered = container && !below.ancestry.in_page;
        self.slots[parent].misplaces_items = self.slots[parent].node.role == Role::Menu
            && peer.toolkit.has(Quirk::MisplacesMenuItems);
        let (count, shared) = (children.len(), Arc::new(below));
        for (order, child) in children.into_iter().enumerate() {
            let position = Position::new(parent, order, depth);
            match child {
                Child::Read(node) => drop(self.insert(position, *node)),
                Child::Unread(address, cell) => {
                    let mut context = shared.clone();
                    if cell != below.cell {
                        Arc::make_mut(&mut context).cell = cell;
                    }
                    let peek = below.ancestry.in_page && at_edge(order, count);
                    self.queue.push_back(Visit {
                        near: peer.clone(),
                        address,
                        context,
                        position,
                        peek,
                    });
                }
            }
        }
    }

    fn omit(&mut self, parent: usize, count: usize, why: Omission) {
        self.slots[parent].node.more += count as u64;
        if !self.omitted.contains(&why) {
            self.omitted.push(why);
        }
    }

    pub fn finish(self) -> Tree {
        let mut tree = self.finish_cells();
        normalize::normalize(&mut tree.root);
        tree
    }

    /// Builds the tree without normalising its root, so that a block of one column stays cells.
    pub fn finish_cells(mut self) -> Tree {
        // Freed before the tree is built, which lowers the peak of memory.
        (self.caches, self.seen, self.queue) = Default::default();
        if self.unreadable > 0 {
            self.omitted.push(Omission::Unreadable {
                count: self.unreadable,
            });
        }
        for index in (0..self.slots.len()).rev() {
            let mut children = std::mem::take(&mut self.slots[index].children);
            children.sort_unstable();
            let children = children
                .into_iter()
                .map(|(_, slot)| std::mem::take(&mut self.slots[slot].node));
            self.slots[index].node.children = children.collect();
            if self.slots[index].unordered {
                normalize::into_reading_order(&mut self.slots[index].node);
                normalize::name_fields(&mut self.slots[index].node);
            }
            if self.slots[index].misplaces_items {
                normalize::centre_items(&mut self.slots[index].node);
            }
            if index > 0 {
                normalize::normalize(&mut self.slots[index].node);
            }
        }
        let mut root = self.slots.swap_remove(0).node;
        normalize::clear_unknown_columns(&mut root);
        Tree {
            root,
            omitted: self.omitted,
            windows: Vec::new(),
        }
    }
}

enum Visited {
    Found(Arc<Peer>, Box<Found>),
    Skipped {
        scrolled_away: bool,
        inside: Vec<Visit>,
    },
}

impl Visit {
    async fn read(
        self,
        bus: &Bus,
        caches: &[Arc<Cache>],
        options: ReadOptions,
    ) -> (Position, Result<Visited>) {
        let Self {
            near,
            address,
            context,
            position,
            peek,
        } = self;
        let outcome = async {
            let object = bus.object(&near, address).await?.with_cache(caches);
            let scrolled_away = match element::read(&object, *context, options).await? {
                ReadResult::Found(found) => return Ok(Visited::Found(object.peer, found)),
                ReadResult::Skipped { scrolled_away } => scrolled_away,
            };
            let children = when(
                peek && scrolled_away && position.inside < PEEK_DEPTH,
                object.children(),
            )
            .await?;
            let count = children.len();
            let edges = (0..)
                .zip(children)
                .filter(|(index, _)| at_edge(*index as usize, count));
            let inside = edges.map(|(index, address)| {
                let mut position = Position {
                    inside: position.inside + 1,
                    ..position
                };
                position.order[position.inside] = index;
                Self {
                    near: object.peer.clone(),
                    address,
                    context: context.clone(),
                    position,
                    peek,
                }
            });
            Ok(Visited::Skipped {
                scrolled_away,
                inside: inside.collect(),
            })
        };
        (position, outcome.await)
    }
}

fn at_edge(index: usize, count: usize) -> bool {
    index < PEEK_EDGE || index + PEEK_EDGE >= count
}
