//! Refs: each names one element for as long as that lives, and is never given to another.

use std::{
    collections::{HashMap, VecDeque},
    hash::{DefaultHasher, Hash, Hasher},
    io::{self, Read, Seek, Write},
    ops::Range,
    path::PathBuf,
};

use deskhand_platform::{WindowId, folders};
use deskhand_tree::{CellAddress, Handle, Node, Ref, Role, States};

use crate::{Code, Error, Result};

/// Numbers are taken from the counter's file in blocks, to spare it a write for each.
const SPARE_NUMBERS: u64 = 50;
/// Beyond this many for one app, the refs that were seen longest ago go stale.
const MAX_REFS: usize = 120_000;
const REMEMBERED_EXITS: usize = 16;

pub(super) struct Refs {
    counter: PathBuf,
    numbers: Range<u64>,
    apps: HashMap<u32, HashMap<Handle, Entry>>,
    owners: HashMap<Ref, (u32, Handle)>,
    /// The first refs of apps that have quit, so that an error can say what happened.
    exits: VecDeque<Vec<Ref>>,
    clock: u64,
}

#[derive(Clone, Copy)]
struct Entry {
    reference: Ref,
    role: Role,
    /// Stands for the item that the element belongs to; see [`anchor`].
    anchor: Option<u64>,
    window: Option<WindowId>,
    seen: u64,
}

pub(super) struct Known {
    pub pid: u32,
    pub handle: Handle,
    pub role: Role,
    pub window: Option<WindowId>,
    /// It is part of an item, whose widgets the app may reuse for another.
    pub anchored: bool,
}

impl Refs {
    pub fn new(counter: PathBuf) -> Self {
        Self {
            counter,
            numbers: 0..0,
            apps: HashMap::new(),
            owners: HashMap::new(),
            exits: VecDeque::new(),
            clock: 0,
        }
    }

    pub fn get(&self, reference: Ref) -> Result<Known> {
        let known = self.owners.get(&reference).and_then(|(pid, handle)| {
            let entry = self.apps.get(pid)?.get(handle)?;
            Some(Known {
                pid: *pid,
                handle: handle.clone(),
                role: entry.role,
                window: entry.window,
                anchored: entry.anchor.is_some(),
            })
        });
        known.ok_or_else(
            || match self.exits.iter().any(|refs| refs.contains(&reference)) {
                true => super::apps::has_quit(&format!("the app of {reference}")),
                false => stale(reference),
            },
        )
    }

    /// Gives each node of an app's tree, or of a part of it, its ref.
    pub fn assign(
        &mut self,
        pid: u32,
        root: &mut Node,
        windows: &[(Handle, WindowId)],
    ) -> Result<()> {
        self.clock += 1;
        let mut entries = self.apps.remove(&pid).unwrap_or_default();
        let above = entries
            .get(&root.handle)
            .map_or((None, None), |entry| (entry.anchor, entry.window));
        let mut pass = Pass {
            refs: self,
            entries: &mut entries,
            pid,
            windows,
            wanted: root.walk().count() as u64,
        };
        let result = pass.visit(root, above.0, above.1);
        if entries.len() > MAX_REFS {
            let mut ages: Vec<u64> = entries.values().map(|entry| entry.seen).collect();
            let oldest_kept = *ages.select_nth_unstable(MAX_REFS / 2).1;
            for (_, entry) in entries.extract_if(|_, entry| entry.seen < oldest_kept) {
                self.owners.remove(&entry.reference);
            }
        }
        self.apps.insert(pid, entries);
        result.map_err(|error| {
            Error::failed(format!(
                "cannot keep the count of refs in {}: {error}",
                self.counter.display()
            ))
        })
    }

    pub fn keep_apps(&mut self, alive: &impl Fn(u32) -> bool) {
        for (_, entries) in self.apps.extract_if(|&pid, _| !alive(pid)) {
            let mut refs: Vec<Ref> = entries.values().map(|entry| entry.reference).collect();
            refs.iter()
                .for_each(|reference| drop(self.owners.remove(reference)));
            refs.sort_unstable();
            self.exits.truncate(REMEMBERED_EXITS);
            self.exits.push_front(refs.into_iter().take(5000).collect());
        }
    }

    /// The file outlives the service, and is shared with those of the user's other desktops.
    fn take_numbers(&mut self, count: u64) -> io::Result<()> {
        let mut file = folders::private_file()
            .read(true)
            .write(true)
            .open(&self.counter)?;
        file.lock()?;
        let mut text = String::new();
        file.read_to_string(&mut text)?;
        let first = match text.trim() {
            "" => self.numbers.end.max(1),
            number => number
                .parse::<u64>()
                .map_err(|_| io::Error::other("it holds no number; remove it"))?
                .max(self.numbers.end),
        };
        let end = first.saturating_add(count);
        file.rewind()?;
        file.write_all(format!("{end}\n").as_bytes())?;
        self.numbers = first..end;
        Ok(())
    }
}

pub(super) fn stale(reference: Ref) -> Error {
    Error::new(
        Code::Stale,
        format!(
            "{reference} is stale: its element is gone, or now shows another item. Nothing was sent; see again for a current ref"
        ),
    )
}

struct Pass<'a> {
    refs: &'a mut Refs,
    entries: &'a mut HashMap<Handle, Entry>,
    pid: u32,
    windows: &'a [(Handle, WindowId)],
    /// The nodes that are yet to be visited.
    wanted: u64,
}

impl Pass<'_> {
    fn visit(
        &mut self,
        node: &mut Node,
        anchor: Option<u64>,
        window: Option<WindowId>,
    ) -> io::Result<()> {
        let own_window = self
            .windows
            .iter()
            .find(|(handle, _)| *handle == node.handle);
        let window = own_window.map(|(_, id)| *id).or(window);
        let old = self.entries.get(&node.handle).copied();
        let same = old.filter(|old| {
            old.role == node.role && old.anchor.zip(anchor).is_none_or(|(was, is)| was == is)
        });
        let reference = match same {
            Some(old) => old.reference,
            None => self.fresh(node, old)?,
        };
        let (anchor_kept, window) = (
            anchor.or(same.and_then(|old| old.anchor)),
            window.or(old.and_then(|old| old.window)),
        );
        let entry = Entry {
            reference,
            role: node.role,
            anchor: anchor_kept,
            window,
            seen: self.refs.clock,
        };
        self.entries.insert(node.handle.clone(), entry);
        node.reference = Some(reference);
        self.wanted -= 1;

        let anchors = anchors(&node.children);
        for (child, own) in node.children.iter_mut().zip(anchors) {
            self.visit(child, own.or(anchor), window)?;
        }
        Ok(())
    }

    fn fresh(&mut self, node: &Node, replaced: Option<Entry>) -> io::Result<Ref> {
        if let Some(old) = replaced {
            self.refs.owners.remove(&old.reference);
        }
        if self.refs.numbers.is_empty() {
            self.refs.take_numbers(self.wanted + SPARE_NUMBERS)?;
        }
        let reference = Ref(self.refs.numbers.next().ok_or(io::ErrorKind::InvalidData)?);
        self.refs
            .owners
            .insert(reference, (self.pid, node.handle.clone()));
        Ok(reference)
    }
}

/// What each of these siblings is about, for those that are items.
///
/// Lists reuse a row's widgets for another entry. The row's text then changes and its handles do
/// not, so the text is part of its elements' identity: a ref to Ada's Delete button must not come
/// to mean Bob's.
fn anchors(siblings: &[Node]) -> Vec<Option<u64>> {
    let row_of = |node: &Node| {
        node.cell
            .parse::<CellAddress>()
            .ok()
            .map(|address| address.row)
    };
    let mut rows: Vec<(usize, Vec<&str>)> = Vec::new();
    let mut start = 0;
    for run in siblings.chunk_by(|a, b| row_of(a).is_some() && row_of(a) == row_of(b)) {
        let neighbours = [
            siblings.get(start + run.len()),
            siblings.get(usize::wrapping_sub(start, 1)),
        ];
        let is_item = match run[0].role {
            // A spreadsheet's cell is its address, whatever it holds. A cell in a row goes with that.
            Role::Cell => {
                row_of(&run[0]).is_some() && !run.iter().any(|cell| cell.is(States::EDITABLE))
            }
            Role::Generic | Role::Group | Role::Article => neighbours
                .into_iter()
                .flatten()
                .any(|other| same_shape(&run[0], other)),
            role => role.is_item(),
        };
        rows.push((run.len(), if is_item { captions(run) } else { Vec::new() }));
        start += run.len();
    }
    let mut firsts: HashMap<&str, usize> = HashMap::new();
    for first in rows.iter().filter_map(|(_, captions)| captions.first()) {
        *firsts.entry(first).or_default() += 1;
    }
    let anchor = |captions: &[&str]| {
        // The rest of a row, such as its status, may change, unless it alone tells rows apart.
        let telling = if firsts.get(captions.first()?) == Some(&1) {
            &captions[..1]
        } else {
            captions
        };
        let mut hasher = DefaultHasher::new();
        telling.hash(&mut hasher);
        Some(hasher.finish())
    };
    rows.iter()
        .flat_map(|(length, captions)| std::iter::repeat_n(anchor(captions), *length))
        .collect()
}

/// Rows that a page builds from plain boxes are known by being repeated.
fn same_shape(a: &Node, b: &Node) -> bool {
    let roles = |node: &Node| {
        node.walk()
            .take(13)
            .map(|part| part.role)
            .collect::<Vec<_>>()
    };
    if a.role != b.role || a.children.len() < 2 || a.children.len() != b.children.len() {
        return false;
    }
    let shape = roles(a);
    shape.len() <= 12
        && shape == roles(b)
        && shape.iter().any(|role| role.is_control())
        && shape.contains(&Role::Text)
}

/// A row's texts: words before numbers, and the names of its controls only where it has no other.
fn captions(row: &[Node]) -> Vec<&str> {
    fn caption(node: &Node) -> &str {
        if node.role == Role::Cell && !node.value.is_empty() {
            node.value.trim()
        } else {
            node.name.trim()
        }
    }
    let parts = || {
        row.iter()
            .flat_map(|node| node.walk().take(40))
            .filter(|node| !caption(node).is_empty())
    };
    let is_content =
        |node: &&Node| !node.role.is_control() || node.role.is_item() || node.role == Role::Link;
    let in_control: Vec<&str> = parts()
        .filter(|node| !is_content(node))
        .map(caption)
        .collect();
    let mut texts: Vec<&str> = parts()
        .filter(is_content)
        .map(caption)
        .filter(|text| !in_control.contains(text))
        .collect();
    if texts.is_empty() {
        texts = in_control;
    }
    texts.sort_by_key(|text| !text.contains(char::is_alphabetic));
    texts
}
