//! Reads each scope (an app, an element, menus, cells).

use std::time::Duration;

use atspi_common::Role as Native;
use deskhand_tree::{CellAddress, Handle, MAX_DEPTH, Node, Role, States};
use futures_util::future::join_all;

use super::{
    app::{App, Frame},
    cache::Cache,
    context::{Resolved, may_be_showing},
    element::{self, Child, Found, ReadOptions, ReadResult},
    loading, normalize,
    object::{self, Object, Part, ROOT},
    peer::gone,
    table::Table,
    walk::Walk,
};
use crate::{Budget, Deadline, Error, Result, Tree, Window, WindowId, linux::quirks::Quirk};

/// How long after first contact a browser may still be building its tree.
const TREE_BUILD_TIME: Duration = Duration::from_secs(3);
const TREE_BUILD_POLL: Duration = Duration::from_millis(50);
/// With more children than this, fetching the app's cache is cheaper than reading each child.
const MANY_CHILDREN: usize = 50;

impl App<'_> {
    pub async fn read_all(
        &self,
        roots: &[Object],
        skip: &[WindowId],
        budget: Budget,
        deadline: &Deadline,
    ) -> Result<Tree> {
        loop {
            let frames = deadline.run(self.frames(roots)).await??;
            let Some(first) = frames.first() else {
                if self.windows.is_empty() {
                    return Ok(Walk::new(self.bus, budget, self.root_node()).finish());
                }
                return Err(self.no_tree());
            };
            let is_building = first.object.toolkit().has(Quirk::BuildsTreeOnDemand)
                && first.object.peer.connected_at.elapsed() < TREE_BUILD_TIME;
            deadline.run(request_trees(&frames)).await?;
            let tree = self.read_frames(&frames, skip, budget, deadline).await?;
            let has_page = tree
                .root
                .walk()
                .any(|node| node.role == Role::Document && !node.children.is_empty());
            if !is_building
                || has_page
                || !tree.omitted.is_empty()
                || deadline.remaining() < TREE_BUILD_POLL * 10
            {
                return Ok(tree);
            }
            deadline.run(tokio::time::sleep(TREE_BUILD_POLL)).await?;
        }
    }

    fn root_node(&self) -> Node {
        Node {
            handle: object::handle(self.process.pid, "", ROOT, Part::Whole),
            ..Node::new(Role::Application, "")
        }
    }

    async fn read_frames(
        &self,
        frames: &[Frame],
        skip: &[WindowId],
        budget: Budget,
        deadline: &Deadline,
    ) -> Result<Tree> {
        let mut peers: Vec<_> = frames.iter().map(|frame| &frame.object.peer).collect();
        peers.dedup_by_key(|peer| peer.name.clone());
        let mut caches = Vec::new();
        for peer in peers {
            if Cache::is_worth_fetching(peer.toolkit, budget.hidden) {
                caches.extend(deadline.run(Cache::fetch(peer)).await?);
            }
        }
        let mut walk = Walk::new(self.bus, budget, self.root_node()).with_caches(caches);
        // Pop-ups go last, so that a menu which is listed twice always stays under its title.
        for popups in [false, true] {
            for (order, frame) in frames.iter().enumerate() {
                if frame.popup == popups
                    && !frame.window.is_some_and(|window| skip.contains(&window))
                {
                    walk.add(order, &frame.object, frame.context);
                }
            }
            walk.run(deadline).await?;
        }
        let mut tree = walk.finish();
        if frames
            .iter()
            .all(|it| it.object.toolkit().has(Quirk::FocusProxiesLookFocused))
        {
            (tree.root.children.iter_mut()).for_each(normalize::drop_proxied_focus);
        }
        if (frames.iter()).any(|it| it.object.toolkit().has(Quirk::HidesLoading)) {
            tree.root.children.iter_mut().for_each(loading::mark_page);
        }
        let window = |frame: &Frame| Some((frame.object.handle(Part::Whole), frame.window?));
        tree.windows = frames.iter().filter_map(window).collect();
        tree.windows.retain(|(handle, _)| {
            tree.root
                .children
                .iter()
                .any(|child| child.handle == *handle)
        });
        tree.root.children.retain(|child| {
            let listed = tree
                .windows
                .iter()
                .any(|(handle, _)| *handle == child.handle);
            // Qt lists a dialog of its own, with nothing in it, beside the native one that it shows.
            let is_placeholder =
                child.role == Role::Dialog && child.children.is_empty() && child.more == 0;
            listed || !(is_placeholder || normalize::is_empty(child))
        });
        if frames
            .iter()
            .any(|it| it.object.toolkit().has(Quirk::TreelessDialogs))
        {
            let is_treeless = |window: &&Window| {
                window.dialog
                    && !window.title.is_empty()
                    && frames.iter().all(|frame| frame.window != Some(window.id))
            };
            for window in self.windows.iter().filter(is_treeless) {
                let node = treeless_dialog(window);
                tree.windows.push((node.handle.clone(), window.id));
                tree.root.children.push(node);
            }
        }
        Ok(tree)
    }

    async fn find(&self, object: &Object, budget: Budget, deadline: &Deadline) -> Result<Found> {
        let context = self.context_of(object).await?;
        let options = ReadOptions {
            itself: true,
            hidden: budget.hidden,
            shortcuts: false,
            max_children: budget.max_elements,
            until: element::listing_end(deadline),
        };
        match element::read(object, context, options).await? {
            ReadResult::Found(mut found) => {
                found.only_column_of = context.only_column.then_some(context.ancestry.parent);
                Ok(*found)
            }
            ReadResult::Skipped { .. } => Err(gone()),
        }
    }

    pub async fn read_element(
        &self,
        object: &Object,
        part: Part,
        budget: Budget,
        deadline: &Deadline,
    ) -> Result<Tree> {
        if let Part::Cell(address) = part {
            let mut tree = self
                .read_cells(object, address, (1, 1), budget, deadline)
                .await?;
            tree.root = tree.root.children.pop().ok_or_else(gone)?;
            return Ok(tree);
        }
        let mut found = deadline.run(self.find(object, budget, deadline)).await??;
        if part != Part::Whole {
            let handle = object.handle(part);
            let run = found.children.into_iter().find_map(|child| match child {
                Child::Read(node) if node.handle == handle => Some(*node),
                _ => None,
            });
            return Ok(Tree {
                root: run.ok_or_else(gone)?,
                ..Tree::default()
            });
        }
        // The descendants of a hidden element are hidden too, and the caller wants them.
        let budget = Budget {
            hidden: budget.hidden || found.below.hidden,
            ..budget
        };
        if budget.hidden && found.children.is_empty() && budget.max_depth > 0 {
            found = deadline.run(self.find(object, budget, deadline)).await??;
        }
        let collection = found.only_column_of;
        let mut caches = Vec::new();
        if found.children.len() > MANY_CHILDREN
            && budget.max_depth > 0
            && Cache::is_worth_fetching(object.toolkit(), false)
        {
            caches.extend(deadline.run(Cache::fetch(&object.peer)).await?);
        }
        let mut walk = Walk::below(self.bus, budget, object, found).with_caches(caches);
        walk.run(deadline).await?;
        let mut tree = walk.finish();
        if let Some(collection) = collection {
            normalize::make_item(&mut tree.root, collection);
        }
        Ok(tree)
    }

    pub async fn read_menus(
        &self,
        roots: &[Object],
        window: Option<WindowId>,
        budget: Budget,
        deadline: &Deadline,
    ) -> Result<Tree> {
        let mut frames = deadline.run(self.frames(roots)).await??;
        frames.retain(|frame| !frame.popup && (window.is_none() || frame.window == window));
        frames.sort_by_key(|frame| !frame.active);
        for frame in &frames {
            if let Some(bar) = deadline.run(menu_bar(&frame.object)).await?? {
                let budget = Budget {
                    hidden: true,
                    ..budget
                };
                let found = deadline.run(self.find(&bar, budget, deadline)).await??;
                let mut caches = Vec::new();
                if Cache::is_worth_fetching(bar.toolkit(), budget.max_depth > 1)
                    && !bar.toolkit().has(Quirk::CacheIncludesPages)
                {
                    caches.extend(deadline.run(Cache::fetch(&bar.peer)).await?);
                }
                let walk = Walk::below(self.bus, budget, &bar, found);
                let mut walk = walk.with_caches(caches).with_shortcuts();
                walk.run(deadline).await?;
                return Ok(walk.finish());
            }
        }
        Err(Error::unsupported("the window has no menu bar"))
    }

    pub async fn read_cells(
        &self,
        object: &Object,
        first: CellAddress,
        (rows, columns): (u32, u32),
        budget: Budget,
        deadline: &Deadline,
    ) -> Result<Tree> {
        let listed = async {
            let table = Table::of(object)
                .await?
                .ok_or_else(|| Error::unsupported("the element has no rows and columns"))?;
            let context = self.context_of(object).await?;
            let (name, facts) = tokio::try_join!(object.name(), object.facts())?;
            let Resolved { bounds, below, .. } = context.resolve(facts);
            let is_single = (rows, columns) == (1, 1);
            let (used_rows, used_columns) = match is_single {
                true => (table.rows, table.columns),
                false => table.used(below, first, (rows, columns)).await?,
            };
            let block = table.block(
                first,
                rows.min(used_rows.saturating_sub(first.row)),
                columns.min(used_columns.saturating_sub(first.column)),
            );
            let end = block.last().map_or(used_rows, |last| last.row + 1);
            let children = table.cells(block, below, is_single).await?;
            let mut node = Node {
                handle: object.handle(Part::Whole),
                bounds,
                more: used_rows.saturating_sub(end).into(),
                ..Node::new(Role::Table, name)
            };
            let is_wider = !is_single && first.column.saturating_add(columns) < used_columns;
            node.states.set(States::PARTIAL, is_wider);
            Ok::<_, Error>(Found {
                node,
                children,
                below,
                only_column_of: None,
            })
        };
        let found = deadline.run(listed).await??;
        let budget = Budget {
            hidden: true,
            max_depth: MAX_DEPTH,
            max_elements: budget.max_elements,
        };
        let mut walk = Walk::below(self.bus, budget, object, found);
        walk.run(deadline).await?;
        Ok(walk.finish_cells())
    }
}

/// Makes a node for a dialog that has no tree, and must be read from its pixels.
fn treeless_dialog(window: &Window) -> Node {
    let mut node = Node {
        bounds: Some(window.bounds),
        handle: Handle::new(format!("bare:{}", window.id.0)),
        states: States::OCR | States::MODAL,
        ..Node::new(Role::Dialog, &window.title)
    };
    node.states.set(States::ACTIVE, window.active);
    node
}

/// Makes the calls that trigger [`Quirk::BuildsTreeOnDemand`].
async fn request_trees(frames: &[Frame]) {
    let lazy = frames
        .iter()
        .map(|frame| &frame.object)
        .filter(|object| object.toolkit().has(Quirk::BuildsTreeOnDemand));
    let lazy: Vec<_> = lazy.collect();
    join_all(
        lazy.into_iter()
            .map(|object| async move { tokio::join!(object.attributes(), object.labeller()) })
            .collect::<Vec<_>>(),
    )
    .await;
}

/// Finds the shallowest menu bar in a window, searching only plain containers. A visible one is
/// preferred, but an app may hide its only one.
pub async fn menu_bar(frame: &Object) -> Result<Option<Object>> {
    const MAX_LEVELS: usize = 12;
    let mut level = vec![frame.clone()];
    let mut hidden = None;
    for _ in 0..MAX_LEVELS {
        let listed = join_all(level.iter().map(Object::own_children)).await;
        let children: Vec<_> = listed.into_iter().flatten().flatten().collect();
        let roles = join_all(children.iter().map(Object::role)).await;
        level.clear();
        for (child, role) in children.into_iter().zip(roles) {
            match role {
                Ok(Native::MenuBar) if may_be_showing(child.toolkit(), child.states().await?) => {
                    return Ok(Some(child));
                }
                Ok(Native::MenuBar) => hidden = hidden.or(Some(child)),
                Ok(
                    Native::Panel
                    | Native::Filler
                    | Native::RootPane
                    | Native::LayeredPane
                    | Native::ToolBar
                    | Native::Grouping,
                ) => level.push(child),
                _ => {}
            }
        }
    }
    Ok(hidden)
}
