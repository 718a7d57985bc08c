//! Follows a path such as `A > B` down a tree, and expands its rows on the way.
//!
//! A page nests its rows. A toolkit lists them one after another, and only indents them.

use std::time::Duration;

use deskhand_desktop::{Code, Error, Result};
use deskhand_tree::{
    Node, Role, States,
    keys::{Chord, Key},
    outline::mention,
};

use super::{check_enabled, in_view};
use crate::{
    act::{
        permit::Permit,
        routes::{click::click, keyboard::Keyboard},
    },
    model::{
        options::{named_among, path_of, pick_among},
        step::ClickOptions,
        target::Target,
        view::{ALONE, EVERYTHING},
    },
    observe::CALL_TIME,
};

/// How long a row may take to follow a key, and to get its children.
const TURN_TIME: Duration = Duration::from_millis(600);
const FILL_TIME: Duration = Duration::from_secs(3);

/// The rows below an element, in their order. In a tree with columns, a row is its first cell.
fn rows(parent: &Node) -> Vec<&Node> {
    let is_row = |it: &&Node| {
        let is_first_cell = it.role == Role::Cell
            && (it.cell.strip_prefix('A')).is_some_and(|row| row.parse::<u32>().is_ok());
        (is_first_cell || matches!(it.role, Role::TreeItem | Role::ListItem))
            && !it.caption().is_empty()
    };
    parent.walk().skip(1).filter(is_row).collect()
}

/// Whether the value is a path, and the element has rows that hold others.
pub(super) fn applies(list: &Node, value: &str) -> bool {
    let opens = |it: &&Node| it.states.intersects(States::COLLAPSED | States::EXPANDED);
    let rows = rows(list);
    path_of(value, &rows).len() > 1 && (list.role == Role::Tree || rows.iter().any(opens))
}

/// The row that the path leads to.
pub(super) async fn find(permit: &Permit<'_>, target: &Target, value: &str) -> Result<Node> {
    let tree = Tree { permit, target };
    let mut row = target.node().clone();
    let mut below = Vec::from_iter(rows(&tree.read().await?).into_iter().cloned());
    for (index, name) in path_of(value, &[]).iter().enumerate() {
        if index > 0 {
            below = tree.below(&row).await?;
        }
        row = tree.pick(&row, &below, name).await?;
        check_enabled(&row)?;
    }
    Ok(row)
}

struct Tree<'a> {
    permit: &'a Permit<'a>,
    target: &'a Target,
}

impl Tree<'_> {
    async fn read(&self) -> Result<Node> {
        let (location, node) = (&self.target.view.location, self.target.node());
        let whole = self
            .permit
            .observer
            .read_whole(location, &node.handle, CALL_TIME);
        Ok(whole.await?.root)
    }

    /// Of the rows with this name, the one that lies highest in the tree.
    async fn pick(&self, parent: &Node, below: &[Node], name: &str) -> Result<Node> {
        let mut all = Vec::from_iter(below);
        let named = named_among(&all, name);
        if named.len() > 1 {
            let (whole, mut depths) = (self.read().await?, Vec::new());
            for row in &named {
                let nesting = whole
                    .path_to(&|it| it.handle == row.handle)
                    .map(|it| it.len());
                let indent = match self.indent(row).await? {
                    None => in_view(self.permit, self.target, row)
                        .await?
                        .node()
                        .bounds
                        .map(|it| it.x),
                    known => known,
                };
                depths.push((nesting, indent));
            }
            let least = depths.iter().min();
            let highest = named
                .iter()
                .zip(&depths)
                .filter(|(_, it)| Some(*it) == least);
            all = highest.map(|(row, _)| *row).collect();
        }
        pick_among(parent, &all, name).cloned()
    }

    /// Where a row starts. Some toolkits do not tell that of one that is scrolled away.
    async fn indent(&self, row: &Node) -> Result<Option<i32>> {
        let (observer, location) = (self.permit.observer, &self.target.view.location);
        let bounds = match row.bounds {
            None => observer.probe(location, &row.handle, ALONE).await?.bounds,
            known => known,
        };
        Ok(bounds.filter(|it| !it.is_empty()).map(|it| it.x))
    }

    /// Expands a row, and gives all the rows below it.
    async fn below(&self, row: &Node) -> Result<Vec<Node>> {
        if row.is(States::EXPANDED) {
            if let Some(rows) = self.by_place(row).await? {
                return Ok(rows);
            }
            // Its rows are then those that come back.
            self.turn(row, States::COLLAPSED, [Key::Char('-'), Key::Left])
                .await?;
        } else if !row.is(States::COLLAPSED) {
            return Ok(rows(row).into_iter().cloned().collect());
        }
        let before = rows(&self.read().await?).len();
        self.turn(row, States::EXPANDED, [Key::Right, Key::Char('+')])
            .await?;
        let (observer, location) = (self.permit.observer, &self.target.view.location);
        let has_grown = |now: &Node| rows(now).len() > before;
        (observer.watch(
            location,
            self.target.node(),
            EVERYTHING,
            FILL_TIME,
            &has_grown,
        ))
        .await?;
        let whole = self.read().await?;
        let (own, after) = rows_from(&whole, row)?;
        let count = match rows(own).len() {
            0 => rows(&whole).len().saturating_sub(before),
            nested => nested,
        };
        Ok(after.into_iter().take(count).cloned().collect())
    }

    /// The rows that are nested in a row, or indented after it. `None` if their places are not known.
    async fn by_place(&self, row: &Node) -> Result<Option<Vec<Node>>> {
        let whole = self.read().await?;
        let (own, after) = rows_from(&whole, row)?;
        let mut below = Vec::from_iter(rows(own).into_iter().cloned());
        if !below.is_empty() {
            return Ok(Some(below));
        }
        let Some(start) = self.indent(own).await? else {
            return Ok(None);
        };
        for next in after {
            match self.indent(next).await? {
                Some(indent) if indent > start => below.push(next.clone()),
                Some(_) => break,
                None => return Ok(None),
            }
        }
        Ok(Some(below).filter(|it| !it.is_empty()))
    }

    /// Clicks a row, and gives it this state by the first of the keys that its toolkit knows.
    async fn turn(&self, row: &Node, state: States, keys: [Key; 2]) -> Result<()> {
        let (permit, location) = (self.permit, &self.target.view.location);
        let observer = permit.observer;
        let now = observer.probe(location, &row.handle, ALONE).await?;
        let keyboard = Keyboard::for_window_of(permit, self.target).await?;
        if !now.is(States::SELECTED | States::FOCUSED) {
            let by_pointer = ClickOptions {
                pointer: true,
                ..ClickOptions::default()
            };
            click(
                permit,
                &in_view(permit, self.target, &now).await?,
                by_pointer,
            )
            .await?;
            let has_reacted = |it: &Node| it.is(state) || it.is(States::SELECTED);
            (observer.watch(location, row, ALONE, FILL_TIME, &has_reacted)).await?;
        }
        let is_turned = |it: &Node| it.is(state);
        let mut now = observer.probe(location, &row.handle, ALONE).await?;
        for key in keys {
            if !is_turned(&now) {
                keyboard.press(&[Chord::plain(key)]).await?;
                now = (observer.watch(location, row, ALONE, TURN_TIME, &is_turned)).await?;
            }
        }
        now = (observer.watch(location, &now, ALONE, FILL_TIME, &is_turned)).await?;
        match is_turned(&now) {
            true => Ok(()),
            false => Err(Error::failed(format!(
                "{} does not open and close by the keys. Try click --double",
                mention(row)
            ))),
        }
    }
}

/// A row as a newer read of its tree has it, and the rows after it.
fn rows_from<'a>(tree: &'a Node, row: &Node) -> Result<(&'a Node, Vec<&'a Node>)> {
    let mut rest = rows(tree)
        .into_iter()
        .skip_while(|it| it.handle != row.handle);
    let own = rest.next().filter(|it| it.caption() == row.caption());
    let gone = || Error::new(Code::Stale, "the tree has changed; try again");
    Ok((own.ok_or_else(gone)?, rest.collect()))
}
