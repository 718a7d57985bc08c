//! Refs: each names one element for as long as that lives, and is never given to another.

use std::collections::{HashMap, VecDeque};

use anchors::{anchors, row_around};
use deskhand_desktop::{Code, Error, Result};
use deskhand_platform::WindowId;
use deskhand_tree::{AppKey, Handle, Node, Ref, Role, States};
use edits::Edit;
use labels::Label;

use super::Observer;
use crate::model::{location::has_quit, step::Step, target::Target};

mod anchors;
mod counter;
mod edits;
mod labels;
mod told;

pub(super) use counter::Counter;
pub use told::{Telling, Told};

/// Beyond this many for one app, the refs that were seen longest ago go stale.
const MAX_REFS: usize = 120_000;
const MAX_REPLACED: usize = 10_000;
const REMEMBERED_EXITS: usize = 16;

pub(super) struct Refs {
    counter: Counter,
    apps: HashMap<AppKey, HashMap<Handle, Entry>>,
    owners: HashMap<Ref, (AppKey, Handle)>,
    /// The refs whose widgets now show another item under another ref, so that an error can show it.
    replaced: HashMap<Ref, (AppKey, Handle)>,
    names: HashMap<AppKey, String>,
    /// The last text that was entered in each app.
    edits: HashMap<AppKey, Edit>,
    /// The apps that have quit and their first refs, so that an error can say what happened.
    exits: VecDeque<(String, Vec<Ref>)>,
    clock: u64,
}

#[derive(Clone, Copy)]
struct Entry {
    reference: Ref,
    role: Role,
    origin: Origin,
    /// Stands for the item that the element belongs to; see [`anchors`].
    anchor: Option<u64>,
    label: Option<Label>,
    window: Option<WindowId>,
    seen: u64,
}

/// How an element was read, and so how to find it again.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    Tree,
    /// From the pixels of a window or a canvas that has no tree.
    Pixels,
    /// From the pixels of a window that has a tree too, since `screenshot` asked for its text.
    PixelsOnRequest,
}

/// What a ref stands for.
pub(super) struct Known {
    pub origin: Origin,
    pub key: AppKey,
    pub handle: Handle,
    pub role: Role,
    pub window: Option<WindowId>,
    /// It is part of an item, whose widgets the app may reuse for another.
    pub anchored: bool,
}

impl Refs {
    pub fn new(counter: Counter) -> Self {
        Self {
            counter,
            apps: HashMap::new(),
            owners: HashMap::new(),
            replaced: HashMap::new(),
            names: HashMap::new(),
            edits: HashMap::new(),
            exits: VecDeque::new(),
            clock: 0,
        }
    }

    /// Finds a ref's widget. That may have a new ref by now.
    pub fn get(&self, reference: Ref) -> Result<Known> {
        let owner = self
            .owners
            .get(&reference)
            .or(self.replaced.get(&reference));
        let known = owner.and_then(|(key, handle)| {
            let entry = self.apps.get(key)?.get(handle)?;
            Some(Known {
                key: *key,
                handle: handle.clone(),
                role: entry.role,
                origin: entry.origin,
                window: entry.window,
                anchored: entry.anchor.is_some(),
            })
        });
        known.ok_or_else(|| {
            match self
                .exits
                .iter()
                .find(|(_, refs)| refs.contains(&reference))
            {
                Some((app, _)) => has_quit(&format!("the app of {reference}, {app},")),
                None => stale(reference),
            }
        })
    }

    /// Gives each node of an app's tree, or of a part of it, its ref. `of_pixels` is the origin of
    /// those that were read from pixels.
    pub fn assign(
        &mut self,
        key: AppKey,
        root: &mut Node,
        windows: &[(Handle, WindowId)],
        of_pixels: Origin,
    ) {
        self.clock += 1;
        let mut entries = self.apps.remove(&key).unwrap_or_default();
        let is_whole = root.role == Role::Application;
        if is_whole {
            for handle in labels::shifted(&entries, root) {
                if let Some(entry) = entries.remove(&handle) {
                    self.retire(entry.reference);
                }
            }
        }
        let above = entries
            .get(&root.handle)
            .map_or((None, None), |entry| (entry.anchor, entry.window));
        let mut pass = Pass {
            refs: self,
            entries: &mut entries,
            key,
            windows,
            of_pixels,
            is_whole,
            wanted: root.walk().count() as u64,
        };
        pass.visit(root, above.0, above.1);
        if entries.len() > MAX_REFS {
            let mut ages: Vec<u64> = entries.values().map(|entry| entry.seen).collect();
            let oldest_kept = *ages.select_nth_unstable(MAX_REFS / 2).1;
            for (_, entry) in entries.extract_if(|_, entry| entry.seen < oldest_kept) {
                self.owners.remove(&entry.reference);
            }
        }
        self.apps.insert(key, entries);
    }

    /// Takes a ref from a widget that now shows something else.
    fn retire(&mut self, reference: Ref) {
        if self.replaced.len() >= MAX_REPLACED {
            self.replaced.clear();
        }
        self.replaced.extend(self.owners.remove_entry(&reference));
    }

    /// What errors will call the app once it has quit.
    pub fn name_app(&mut self, key: AppKey, name: String) {
        self.names.insert(key, name);
    }

    pub fn keep_apps(&mut self, alive: &impl Fn(AppKey) -> bool) {
        self.edits.retain(|&key, _| alive(key));
        for (key, entries) in self.apps.extract_if(|&key, _| !alive(key)) {
            let mut refs: Vec<Ref> = entries.values().map(|entry| entry.reference).collect();
            refs.iter()
                .for_each(|reference| drop(self.owners.remove(reference)));
            refs.sort_unstable();
            self.exits.truncate(REMEMBERED_EXITS);
            let app = self.names.remove(&key).unwrap_or_default();
            self.exits
                .push_front((app, refs.into_iter().take(5000).collect()));
        }
    }
}

impl Observer<'_> {
    /// Notes a step that is about to be sent, so that the text which it enters makes no ref stale.
    pub fn note_edit(&self, step: &Step, field: &Target) {
        let key = field.view.location.app.key;
        let edits = &mut self.memory.refs.lock().edits;
        match step.text() {
            Some(text) => {
                // A password shows in no value, and is not kept.
                let is_shown = !field.node().is(States::PASSWORD);
                let text = if is_shown {
                    text.to_owned()
                } else {
                    String::new()
                };
                edits.insert(
                    key,
                    Edit {
                        field: field.clone(),
                        text,
                    },
                )
            }
            None => edits.remove(&key),
        };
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
    key: AppKey,
    windows: &'a [(Handle, WindowId)],
    of_pixels: Origin,
    /// It is over an app's tree, and not a part of it.
    is_whole: bool,
    /// The nodes that are yet to be visited.
    wanted: u64,
}

impl Pass<'_> {
    fn visit(&mut self, node: &mut Node, anchor: Option<u64>, window: Option<WindowId>) {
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
            None => self.fresh(node, old),
        };
        let (anchor_kept, window) = (
            anchor.or(same.and_then(|old| old.anchor)),
            window.or(old.and_then(|old| old.window)),
        );
        let entry = Entry {
            reference,
            role: node.role,
            origin: if node.is(States::OCR) {
                self.of_pixels
            } else {
                Origin::Tree
            },
            anchor: anchor_kept,
            label: match self.is_whole {
                true => Label::of(node, self.refs.clock),
                false => same.and_then(|old| old.label),
            },
            window,
            seen: self.refs.clock,
        };
        self.entries.insert(node.handle.clone(), entry);
        node.reference = Some(reference);
        self.wanted -= 1;

        let anchors = anchors(node);
        self.follow_edit(node, &anchors);
        for (child, own) in node.children.iter_mut().zip(anchors) {
            self.visit(child, own.or(anchor), window);
        }
    }

    /// Moves a row's elements to its new anchor, if an edit of one of its fields is why that changed.
    fn follow_edit(&mut self, parent: &Node, anchors: &[Option<u64>]) {
        let Some(edit) = self.refs.edits.get(&self.key) else {
            return;
        };
        let lineage = edit.field.lineage();
        let Some(holder) = (lineage.windows(2)).find(|pair| pair[0].handle == parent.handle) else {
            return;
        };
        let handle = &holder[1].handle;
        let Some(index) = (parent.children.iter()).position(|child| child.handle == *handle) else {
            return;
        };
        let (old, new) = (
            self.entries.get(handle).and_then(|it| it.anchor),
            anchors[index],
        );
        let row = row_around(&parent.children, index);
        if old == new || new.is_none() || !edit.explains(row) {
            return;
        }
        for part in row.iter().flat_map(Node::walk) {
            if let Some(entry) = self
                .entries
                .get_mut(&part.handle)
                .filter(|it| it.anchor == old)
            {
                entry.anchor = new;
            }
        }
    }

    fn fresh(&mut self, node: &Node, replaced: Option<Entry>) -> Ref {
        if let Some(old) = replaced {
            self.refs.retire(old.reference);
        }
        let reference = Ref(self.refs.counter.next(self.wanted));
        self.refs
            .owners
            .insert(reference, (self.key, node.handle.clone()));
        reference
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A list whose rows keep their widgets, whatever they show.
    fn inbox(rows: &[(&str, &str)]) -> Node {
        let rows = rows.iter().map(|(sender, status)| {
            let parts = [
                (Role::Text, *sender),
                (Role::Text, *status),
                (Role::Button, "Delete"),
            ];
            Node::new(Role::ListItem, "")
                .with_children(parts.map(|(role, name)| Node::new(role, name)))
        });
        let mut list = Node::new(Role::List, "").with_children(rows);
        let mut count = 0;
        list.walk_mut(&mut |node| {
            count += 1;
            node.handle = Handle::new(count.to_string());
        });
        list
    }

    fn refs_in(folder: &tempfile::TempDir) -> Refs {
        Refs::new(Counter::new(
            ["a", "b"].map(|name| folder.path().join(name)),
        ))
    }

    fn first_delete(refs: &mut Refs, rows: &[(&str, &str)]) -> Ref {
        let mut list = inbox(rows);
        refs.assign(AppKey(1), &mut list, &[], Origin::Pixels);
        list.at(&[0, 2]).unwrap().reference.unwrap()
    }

    #[test]
    fn a_ref_outlives_a_new_status_but_not_a_reused_row() {
        let folder = tempfile::tempdir().unwrap();
        let mut refs = refs_in(&folder);
        let adas = first_delete(&mut refs, &[("Ada", "new"), ("Bob", "new")]);
        assert_eq!(
            first_delete(&mut refs, &[("Ada", "read"), ("Bob", "new")]),
            adas
        );
        assert_ne!(first_delete(&mut refs, &[("Bob", "new")]), adas);
        assert!(!refs.owners.contains_key(&adas));
    }

    #[test]
    fn rows_that_start_alike_are_told_apart_by_the_rest() {
        let folder = tempfile::tempdir().unwrap();
        let mut refs = refs_in(&folder);
        let lunch = first_delete(
            &mut refs,
            &[("Ada", "Lunch"), ("Ada", "Invoice"), ("Ada", "Trip")],
        );
        assert_ne!(
            first_delete(&mut refs, &[("Ada", "Invoice"), ("Ada", "Trip")]),
            lunch
        );
    }

    #[test]
    fn the_last_of_two_rows_that_start_alike_does_not_inherit_the_ref() {
        let folder = tempfile::tempdir().unwrap();
        let mut refs = refs_in(&folder);
        let lunch = first_delete(&mut refs, &[("Ada", "Lunch"), ("Ada", "Invoice")]);
        assert_ne!(first_delete(&mut refs, &[("Ada", "Invoice")]), lunch);
    }

    #[test]
    fn a_button_keeps_its_ref_when_renamed_but_not_when_labels_move_along() {
        let folder = tempfile::tempdir().unwrap();
        let mut refs = refs_in(&folder);
        let mut first = |labels: &[&str]| {
            let buttons = labels.iter().zip(0..).map(|(label, place): (_, u8)| Node {
                handle: Handle::new(place.to_string()),
                ..Node::new(Role::Button, *label)
            });
            let mut app = Node::new(Role::Application, "Contacts").with_children(buttons);
            refs.assign(AppKey(1), &mut app, &[], Origin::Pixels);
            app.children[0].reference
        };
        let adas = first(&["Ada", "Grace"]);
        assert_eq!(first(&["Ada (2)", "Grace"]), adas);
        let barbaras = first(&["Barbara", "Ada (2)"]);
        assert_ne!(barbaras, adas);
        assert_ne!(first(&["Ada (2)"]), barbaras);
    }

    #[test]
    fn a_new_service_gives_no_ref_again() {
        let folder = tempfile::tempdir().unwrap();
        let start = || refs_in(&folder);
        let old = first_delete(&mut start(), &[("Ada", "new")]);
        let mut refs = start();
        assert!(first_delete(&mut refs, &[("Ada", "new")]) > old);
        assert_eq!(refs.get(old).err().unwrap().code, Code::Stale);
    }
}
