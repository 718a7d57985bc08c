//! One scripted app: its tree, how it reacts, and what it has received.

use std::{
    collections::HashMap,
    ops::Range,
    sync::{Arc, Weak},
    time::Duration,
};

use deskhand_platform::{AppEvent, AppKey, EventKind, EventLog, Run};
use deskhand_tree::{Handle, Node, Point, Rect, Role, States};
use parking_lot::Mutex;
use tokio::time::Instant;

use super::World;

const ROW_HEIGHT: i32 = 20;
const WINDOW_WIDTH: i32 = 400;

type Reaction = Arc<dyn Fn(&mut AppState) + Send + Sync>;

/// An app as it knows itself. Elements are found by name, and a name that is missing panics.
pub struct AppState {
    world: Weak<Mutex<World>>,
    pub(super) key: AppKey,
    pub(super) pid: u32,
    pub(super) name: String,
    /// Its children are its windows, the newest last. Values are whole, passwords too.
    pub(super) root: Node,
    pub(super) events: EventLog,
    pub(super) has_quit: bool,
    reactions: HashMap<String, Reaction>,
    hover_reactions: HashMap<String, Reaction>,
    handles: u64,
    /// The names of the controls that were pressed, by any route.
    pub pressed: Vec<String>,
    /// The selected characters of one field. Without any, no field tells where its caret is.
    pub selection: Option<(Handle, Range<usize>)>,
    /// The formatting of every field's text.
    pub formats: Vec<Run>,
    /// It answers no accessibility call.
    pub is_hung: bool,
    /// It sends no events.
    pub is_silent: bool,
    /// It runs, and shows no window.
    pub is_in_tray: bool,
    /// Only its pixels can be read.
    pub lacks_tree: bool,
    /// It takes no accessibility action, only keys and the pointer.
    pub lacks_actions: bool,
    /// A control that is pressed takes the focus.
    pub focuses_on_press: bool,
    /// How many items of a list can be selected. With 0, a click on one only presses it.
    pub max_selected: usize,
    /// For how long after a window has opened it ignores presses.
    pub dialog_delay: Duration,
    last_opened: Instant,
}

impl AppState {
    pub(super) fn new(world: Weak<Mutex<World>>, key: AppKey, pid: u32, name: &str) -> Self {
        Self {
            world,
            key,
            pid,
            name: name.into(),
            root: Node {
                handle: Handle::new(format!("{}:0", key.0)),
                ..Node::new(Role::Application, name)
            },
            events: EventLog::default(),
            has_quit: false,
            reactions: HashMap::new(),
            hover_reactions: HashMap::new(),
            handles: 0,
            pressed: Vec::new(),
            selection: None,
            formats: Vec::new(),
            is_hung: false,
            is_silent: false,
            is_in_tray: false,
            lacks_tree: false,
            lacks_actions: false,
            focuses_on_press: false,
            max_selected: 0,
            dialog_delay: Duration::ZERO,
            last_opened: Instant::now(),
        }
    }

    /// Says what the app does when the control of this name is pressed.
    pub fn on_press(&mut self, name: &str, reaction: impl Fn(&mut Self) + Send + Sync + 'static) {
        self.reactions.insert(name.into(), Arc::new(reaction));
    }

    /// Says what the app does when the pointer rests on the element of this name.
    pub fn on_hover(&mut self, name: &str, reaction: impl Fn(&mut Self) + Send + Sync + 'static) {
        self.hover_reactions.insert(name.into(), Arc::new(reaction));
    }

    /// Makes a change after a delay, unless the app has quit by then.
    pub fn after(&self, delay: Duration, change: impl FnOnce(&mut Self) + Send + 'static) {
        let (world, key) = (self.world.clone(), self.key);
        tokio::spawn(async move {
            tokio::time::sleep(delay).await;
            if let Some(world) = world.upgrade()
                && let Ok(app) = world.lock().app(key)
            {
                change(app);
            }
        });
    }

    /// Shows a window or dialog, with one row of the screen for each element that has no children.
    pub fn open_window(&mut self, mut window: Node) {
        let left = 40 * self.root.children.len() as i32;
        self.adopt(&mut window, Point { x: left, y: left });
        self.announce(&window.handle, EventKind::Window);
        self.root.children.push(window);
        self.last_opened = Instant::now();
    }

    /// Puts an element below the last one in `parent`.
    pub fn add(&mut self, parent: &str, mut child: Node) {
        let around = self.element(parent).bounds.unwrap_or_default();
        let bottom = self.adopt(
            &mut child,
            Point {
                x: around.x,
                y: around.bottom(),
            },
        );
        self.change(&self.handle_of(parent), EventKind::Added, |parent| {
            parent.bounds = Some(Rect {
                height: bottom - around.y,
                ..around
            });
            parent.children.push(child);
        });
    }

    pub fn remove(&mut self, name: &str) {
        self.remove_handle(&self.handle_of(name));
    }

    pub fn rename(&mut self, name: &str, new: &str) {
        self.change(&self.handle_of(name), EventKind::Name, |node| {
            node.name = new.into()
        });
    }

    pub fn set_value(&mut self, name: &str, value: &str) {
        self.change(&self.handle_of(name), EventKind::Value, |node| {
            node.value = value.into()
        });
    }

    pub fn set_state(&mut self, name: &str, state: States, on: bool) {
        self.change(&self.handle_of(name), EventKind::State, |node| {
            node.states.set(state, on)
        });
    }

    pub fn quit(&mut self) {
        self.has_quit = true;
    }

    #[track_caller]
    pub fn element(&self, name: &str) -> &Node {
        let found = self.root.walk().skip(1).find(|node| node.name == name);
        found.unwrap_or_else(|| panic!("{} has no element {name:?}", self.name))
    }

    fn handle_of(&self, name: &str) -> Handle {
        self.element(name).handle.clone()
    }

    pub(super) fn is_showing(&self) -> bool {
        !self.has_quit && !self.is_in_tray && !self.root.children.is_empty()
    }

    pub(super) fn node(&self, handle: &Handle) -> Option<&Node> {
        self.root.walk().find(|node| node.handle == *handle)
    }

    /// The focused element of the newest window.
    pub(super) fn focused(&self) -> Option<&Node> {
        let mut parts = self.root.children.last()?.walk();
        parts.find(|node| node.is(States::FOCUSED))
    }

    /// The innermost element at a point of the screen.
    pub(super) fn node_at(&self, point: Point) -> Option<&Node> {
        let is_hit = |node: &&Node| node.bounds.is_some_and(|bounds| bounds.contains(point));
        let window = self.root.children.iter().rfind(is_hit)?;
        window.walk().filter(is_hit).last()
    }

    pub(super) fn change(
        &mut self,
        handle: &Handle,
        kind: EventKind,
        edit: impl FnOnce(&mut Node),
    ) {
        let path = self.root.path_to(&|node| node.handle == *handle);
        if let Some(node) = path.and_then(|path| self.root.at_mut(&path)) {
            edit(node);
            self.announce(handle, kind);
        }
    }

    pub(super) fn remove_handle(&mut self, handle: &Handle) {
        let holds = |node: &&Node| node.children.iter().any(|child| child.handle == *handle);
        let parent = self.root.walk().find(holds).map(|it| it.handle.clone());
        self.change(&parent.unwrap_or_default(), EventKind::Children, |parent| {
            parent.children.retain(|child| child.handle != *handle)
        });
    }

    pub(super) fn focus(&mut self, handle: &Handle) {
        self.root
            .walk_mut(&mut |node| node.states -= States::FOCUSED);
        self.change(handle, EventKind::Focus, |node| {
            node.states |= States::FOCUSED
        });
    }

    /// Makes an item the selection, or with `toggles` adds it to that or takes it out.
    pub(super) fn select(&mut self, item: &Handle, toggles: bool) {
        let selected = self.root.walk().filter(|it| it.is(States::SELECTED));
        let selected = Vec::from_iter(selected.map(|it| it.handle.clone()));
        let is_removed = toggles && selected.contains(item);
        if !toggles || !is_removed && selected.len() >= self.max_selected {
            self.root
                .walk_mut(&mut |node| node.states -= States::SELECTED);
        }
        self.change(item, EventKind::Selection, |node| {
            node.states.set(States::SELECTED, !is_removed)
        });
        self.focus(item);
    }

    /// Does what was scripted for the pointer resting on an element.
    pub(super) fn hover(&mut self, name: &str) {
        if let Some(reaction) = self.hover_reactions.get(name).cloned() {
            reaction(self);
        }
    }

    /// Does what a click on the element does. As in real toolkits, a disabled one ignores it.
    pub(super) fn press(&mut self, handle: &Handle) {
        let Some(node) = self.node(handle).filter(|node| !node.is(States::DISABLED)) else {
            return;
        };
        if self.last_opened.elapsed() < self.dialog_delay {
            return;
        }
        let (name, role) = (node.name.clone(), node.role);
        if role.is_text_field() {
            return self.focus(handle);
        }
        if role.is_menu_item() && !node.children.is_empty() {
            return self.change(handle, EventKind::State, |menu| {
                (menu.children.iter_mut()).for_each(|item| item.states -= States::HIDDEN)
            });
        }
        if role.is_menu_item() {
            self.close_menus();
        }
        if self.focuses_on_press {
            self.focus(handle);
        }
        if role.is_checkable() {
            self.change(handle, EventKind::State, |node| {
                node.states.toggle(States::CHECKED)
            });
        }
        self.pressed.push(name.clone());
        if let Some(reaction) = self.reactions.get(&name).cloned() {
            reaction(self);
        }
    }

    fn close_menus(&mut self) {
        self.root.walk_mut(&mut |menu| {
            if menu.role.is_menu_item() {
                (menu.children.iter_mut()).for_each(|item| item.states |= States::HIDDEN);
            }
        });
    }

    /// Gives new elements their handles and places, and gives the bottom of the last.
    fn adopt(&mut self, node: &mut Node, corner: Point) -> i32 {
        self.handles += 1;
        node.handle = Handle::new(format!("{}:{}", self.key.0, self.handles));
        let mut bottom = corner.y;
        for child in &mut node.children {
            bottom = self.adopt(
                child,
                Point {
                    y: bottom,
                    ..corner
                },
            );
        }
        let height = (bottom - corner.y).max(ROW_HEIGHT);
        node.bounds = Some(Rect::new(corner.x, corner.y, WINDOW_WIDTH, height));
        corner.y + height
    }

    fn announce(&self, source: &Handle, kind: EventKind) {
        if !self.is_silent {
            let source = Some(source.clone());
            self.events.push(AppEvent { source, kind });
        }
    }
}
