//! Reads a tree breadth first, many elements at a time, within a budget.

use std::{
    collections::{HashSet, VecDeque},
    sync::Arc,
};

use deskhand_tree::{Handle, MAX_DEPTH, Node, Omission, Role};
use futures_util::{StreamExt, stream::FuturesUnordered};

use super::{
    bus::Bus,
    cache::Cache,
    context::Context,
    element::{self, Child, Found, Reading, Wanted},
    object::{Address, Object, when},
    peer::Peer,
    tidy,
};
use crate::{Budget, Deadline, ErrorKind, Result, Tree};

/// Enough to keep the app busy, and few enough that it soon gets back to its user.
const IN_FLIGHT: usize = 64;

/// A page's fixed bar or cookie banner shows while the header or footer that holds it is scrolled
/// away. Asking every element would take seconds, so those at the edges of a container are looked
/// into, this many at each end and this deep.
pub const PEEK_EDGE: usize = 3;
const PEEK_DEPTH: usize = size_of::<Order>() / size_of::<u32>() - 1;

/// A table that is met on the way gives this many of the cells that do not show, and counts the
/// rest. Reading the table itself gives them all.
const MOST_HIDDEN_CELLS: usize = 200;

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
    /// Each child's place among its siblings, and its slot.
    children: Vec<(Order, usize)>,
    /// The order of its children says nothing of where they are.
    unordered: bool,
}

/// A child's index, then the indices that lead to it inside a hidden child.
type Order = [u32; 4];

#[derive(Clone, Copy)]
struct Place {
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
    place: Place,
    /// Look inside it even if it is hidden.
    peek: bool,
}

impl Slot {
    fn new(node: Node) -> Self {
        Self {
            node,
            children: Vec::new(),
            unordered: false,
        }
    }
}

impl Place {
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

    /// A walk of what is below an element that has been read.
    pub fn below(bus: &'a Bus, budget: Budget, object: &Object, found: Found) -> Self {
        let mut walk = Self::new(bus, budget, found.node);
        walk.adopt(0, 1, &object.peer, found.children, found.below);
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
            return self.cut(0, 1, Omission::MaxDepth { limit: 0 });
        }
        let place = Place::new(0, order, 1);
        self.queue.push_back(Visit {
            near: object.peer.clone(),
            address: object.address(),
            context: Arc::new(context),
            place,
            peek: false,
        });
    }

    /// Reads all that has been added, or as much as there is time for.
    pub async fn run(&mut self, deadline: &Deadline) -> Result<()> {
        match deadline.run(self.drain()).await {
            Err(late) if late.kind == ErrorKind::Unresponsive && self.slots.len() > 1 => {
                for visit in std::mem::take(&mut self.queue) {
                    self.slots[visit.place.parent].node.more += 1;
                }
                self.cut(0, 0, Omission::Timeout);
                Ok(())
            }
            other => other,
        }
    }

    async fn drain(&mut self) {
        let caches = self.caches.clone();
        let mut running = FuturesUnordered::new();
        loop {
            while running.len() < IN_FLIGHT
                && let Some(visit) = self.queue.pop_front()
            {
                let room = self.budget.max_elements.saturating_sub(self.slots.len());
                if room == 0 {
                    self.cut(
                        visit.place.parent,
                        1,
                        Omission::MaxElements {
                            limit: self.budget.max_elements,
                        },
                    );
                    continue;
                }
                let wanted = Wanted {
                    itself: false,
                    hidden: self.budget.hidden,
                    shortcuts: self.shortcuts,
                    room: match visit.context.setting.in_combo {
                        true => room,
                        false => room.min(MOST_HIDDEN_CELLS),
                    },
                };
                running.push(visit.read(self.bus, &caches, wanted));
            }
            let Some((place, reading)) = running.next().await else {
                return;
            };
            match reading {
                Ok(Outcome::Found(peer, found)) => {
                    let Found {
                        node,
                        children,
                        below,
                        ..
                    } = *found;
                    if let Some(slot) = self.insert(place, node) {
                        self.adopt(slot, place.depth + 1, &peer, children, below);
                    }
                }
                Ok(Outcome::Passed {
                    scrolled_away,
                    inside,
                }) => {
                    self.slots[place.parent].node.more +=
                        u64::from(scrolled_away && place.inside == 0);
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

    fn insert(&mut self, place: Place, node: Node) -> Option<usize> {
        let slot = self.slots.len();
        if slot >= self.budget.max_elements {
            self.cut(
                place.parent,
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
        self.slots[place.parent].children.push((place.order, slot));
        self.slots.push(Slot::new(node));
        Some(slot)
    }

    fn adopt(
        &mut self,
        parent: usize,
        depth: usize,
        peer: &Arc<Peer>,
        children: Vec<Child>,
        below: Context,
    ) {
        if depth > self.budget.max_depth && !children.is_empty() {
            return self.cut(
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
        self.slots[parent].unordered = container && !below.setting.in_page;
        let (count, shared) = (children.len(), Arc::new(below));
        for (order, child) in children.into_iter().enumerate() {
            let place = Place::new(parent, order, depth);
            match child {
                Child::Read(node) => drop(self.insert(place, *node)),
                Child::Unread(address, cell) => {
                    let mut context = shared.clone();
                    if cell != below.cell {
                        Arc::make_mut(&mut context).cell = cell;
                    }
                    let peek = below.setting.in_page && at_edge(order, count);
                    self.queue.push_back(Visit {
                        near: peer.clone(),
                        address,
                        context,
                        place,
                        peek,
                    });
                }
            }
        }
    }

    fn cut(&mut self, parent: usize, count: usize, why: Omission) {
        self.slots[parent].node.more += count as u64;
        if !self.omitted.contains(&why) {
            self.omitted.push(why);
        }
    }

    pub fn finish(self) -> Tree {
        let mut tree = self.finish_cells();
        tidy::tidy(&mut tree.root);
        tree
    }

    /// Leaves the root as it is, so that a block of one column stays cells.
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
                tidy::into_reading_order(&mut self.slots[index].node);
                tidy::name_fields(&mut self.slots[index].node);
            }
            if index > 0 {
                tidy::tidy(&mut self.slots[index].node);
            }
        }
        let root = self.slots.swap_remove(0).node;
        Tree {
            root,
            omitted: self.omitted,
            windows: Vec::new(),
        }
    }
}

enum Outcome {
    Found(Arc<Peer>, Box<Found>),
    Passed {
        scrolled_away: bool,
        inside: Vec<Visit>,
    },
}

impl Visit {
    async fn read(
        self,
        bus: &Bus,
        caches: &[Arc<Cache>],
        wanted: Wanted,
    ) -> (Place, Result<Outcome>) {
        let Self {
            near,
            address,
            context,
            place,
            peek,
        } = self;
        let outcome = async {
            let object = bus.object(&near, address).await?.with_cache(caches);
            let scrolled_away = match element::read(&object, *context, wanted).await? {
                Reading::Found(found) => return Ok(Outcome::Found(object.peer, found)),
                Reading::Passed { scrolled_away } => scrolled_away,
            };
            let children = when(
                peek && scrolled_away && place.inside < PEEK_DEPTH,
                object.children(),
            )
            .await?;
            let count = children.len();
            let edges = (0..)
                .zip(children)
                .filter(|(index, _)| at_edge(*index as usize, count));
            let inside = edges.map(|(index, address)| {
                let mut place = Place {
                    inside: place.inside + 1,
                    ..place
                };
                place.order[place.inside] = index;
                Self {
                    near: object.peer.clone(),
                    address,
                    context: context.clone(),
                    place,
                    peek,
                }
            });
            Ok(Outcome::Passed {
                scrolled_away,
                inside: inside.collect(),
            })
        };
        (place, outcome.await)
    }
}

fn at_edge(index: usize, count: usize) -> bool {
    index < PEEK_EDGE || index + PEEK_EDGE >= count
}
