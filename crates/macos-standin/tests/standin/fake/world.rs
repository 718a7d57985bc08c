//! The apps of one stand-in Mac, and how they answer messages.

use std::{
    cell::RefCell,
    collections::BTreeMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError, Weak},
    time::{Duration, Instant},
};

use deskhand_tree::{Point, Rect};

use super::{
    ax::AXError,
    screen::Devices,
    widget::{Attribute, Id, Quirk, Widget},
};
use crate::backend::system::RunningApp;

pub type Answer<T> = Result<T, AXError>;

/// The error that a handler returns to simulate a timeout.
pub const NO_ANSWER: AXError = AXError(1);

const LINE: i32 = 20;
const PIDS_PER_WORLD: u32 = 100;
/// Above any real one.
const FIRST_PID: u32 = 10_000_000;

/// Tests run side by side, so a pid says which world it is in.
static WORLDS: Mutex<Vec<Weak<World>>> = Mutex::new(Vec::new());

thread_local! {
    static CURRENT: RefCell<Weak<World>> = const { RefCell::new(Weak::new()) };
}

pub struct World(Mutex<State>);

#[derive(Default)]
pub struct State {
    first_pid: u32,
    pub widgets: Vec<Widget>,
    pub apps: Vec<App>,
    /// The windows, front to back.
    pub stack: Vec<Id>,
    pub front: u32,
    /// The error that every message gets while the permission is missing or broken.
    pub denial: Option<AXError>,
    /// Behind the lock screen, each window of an app is the app itself.
    pub windows_are_hidden: bool,
    pub timeout: Duration,
    pub observers: BTreeMap<usize, Observer>,
    pub devices: Devices,
    pub messages: usize,
    /// Rows that were scrolled away, and that an app had to make for an answer.
    pub rows_built: usize,
    /// What was done to the apps: an action's or attribute's name, and the widget's.
    pub done: Vec<(String, String)>,
}

pub struct App {
    pub process: RunningApp,
    pub root: Id,
    pub focus: Option<Id>,
    /// What its next messages get, from the last to the first, before `error` applies.
    pub script: Vec<Answer<()>>,
    pub error: Option<AXError>,
    pub engine: Option<Engine>,
}

/// A web engine, whose page is missing until some time after its switch was last set.
pub struct Engine {
    pub switch: &'static str,
    pub delay: Duration,
    /// The error that it returns, although it obeys.
    pub reply: AXError,
    pub ready: Option<Instant>,
}

type Deliver = Box<dyn Fn(Id, &str, usize) + Send>;

pub struct Observer {
    pub pid: u32,
    /// Notifications, each with its context.
    pub wanted: Vec<(String, usize)>,
    pub scheduled: bool,
    pub deliver: Deliver,
}

impl World {
    pub fn new() -> Arc<Self> {
        let mut worlds = WORLDS.lock().unwrap();
        let world = Arc::new(Self(Mutex::new(State {
            first_pid: FIRST_PID + PIDS_PER_WORLD * worlds.len() as u32,
            timeout: Duration::from_millis(1500),
            ..State::default()
        })));
        worlds.push(Arc::downgrade(&world));
        world
    }

    pub fn of(pid: u32) -> Arc<Self> {
        WORLDS.lock().unwrap()[((pid - FIRST_PID) / PIDS_PER_WORLD) as usize]
            .upgrade()
            .unwrap()
    }

    /// Makes this the world of this thread's system-wide element.
    pub fn enter(self: &Arc<Self>) {
        CURRENT.set(Arc::downgrade(self));
    }

    pub fn current() -> Arc<Self> {
        CURRENT.with_borrow(Weak::upgrade).unwrap()
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Delivers one message to a widget's app. A `timeout` of zero means the process's default.
    pub fn message<T>(
        &self,
        id: Id,
        timeout: Duration,
        ask: impl FnOnce(&mut State, Id) -> Answer<T>,
    ) -> Answer<T> {
        let mut state = self.state();
        let answer = state.admit(id).and_then(|()| ask(&mut state, id));
        let timeout = if timeout.is_zero() {
            state.timeout
        } else {
            timeout
        };
        drop(state);
        if answer.as_ref().err() == Some(&NO_ANSWER) {
            std::thread::sleep(timeout);
            return Err(AXError::CannotComplete);
        }
        answer
    }
}

/// What tests do to the apps.
impl State {
    /// Starts an app in front, and gives its pid. Its name is the end of its bundle id.
    pub fn start(&mut self, id: &str, parts: impl IntoIterator<Item = Widget>) -> u32 {
        let (pid, name) = (
            self.first_pid + self.apps.len() as u32,
            id.rsplit('.').next().unwrap(),
        );
        let process = RunningApp {
            pid,
            name: name.to_owned(),
            id: id.to_owned(),
            bundle: None,
            program: None,
            started: None,
            in_dock: name != "dock",
        };
        let root = self.widgets.len();
        self.widgets.push(Widget {
            pid,
            ..Widget::new("AXApplication").with("AXTitle", name)
        });
        self.apps.push(App {
            process,
            root,
            focus: None,
            script: Vec::new(),
            error: None,
            engine: None,
        });
        for part in parts {
            self.add(root, part);
        }
        self.front = pid;
        pid
    }

    pub fn app(&mut self, pid: u32) -> &mut App {
        &mut self.apps[(pid - self.first_pid) as usize]
    }

    pub fn pid_of(&self, id: &str) -> u32 {
        self.apps
            .iter()
            .find(|app| app.process.id == id)
            .unwrap()
            .process
            .pid
    }

    pub fn quit(&mut self, pid: u32) {
        let root = self.app(pid).root;
        self.destroy(root);
        self.app(pid).error = Some(AXError::CannotComplete);
    }

    /// Puts a widget last in its parent. Those without bounds stand one below the other.
    pub fn add(&mut self, parent: Id, widget: Widget) -> Id {
        let placed = self.widgets[parent]
            .children
            .iter()
            .filter_map(|id| self.widgets[*id].bounds);
        let mut y = placed.map(Rect::bottom).max().unwrap_or(0);
        let id = self.insert(parent, widget, 110, &mut y);
        self.notify(id, "AXCreated");
        id
    }

    fn insert(&mut self, parent: Id, mut widget: Widget, x: i32, y: &mut i32) -> Id {
        let (id, parts) = (self.widgets.len(), std::mem::take(&mut widget.parts));
        let (fixed, viewport) = (widget.bounds, widget.viewport);
        if widget.role() == "AXWindow" {
            self.stack.insert(0, id);
        }
        self.widgets.push(Widget {
            pid: self.widgets[parent].pid,
            parent: Some(parent),
            ..widget
        });
        self.widgets[parent].children.push(id);
        let (left, top) = fixed.map_or((x, *y), |bounds| (bounds.x + 10, bounds.y));
        let mut bottom = top;
        for part in parts {
            self.insert(id, part, left, &mut bottom);
        }
        if fixed.is_none() {
            let height = viewport.unwrap_or(LINE.max(bottom - top));
            self.widgets[id].bounds = Some(Rect::new(x, top, 300, height));
            *y += height;
        }
        id
    }

    pub fn destroy(&mut self, id: Id) {
        for part in self.below(id) {
            self.widgets[part].destroyed = true;
        }
        if let Some(parent) = self.widgets[id].parent {
            self.widgets[parent].children.retain(|child| *child != id);
        }
        self.stack.retain(|window| !self.widgets[*window].destroyed);
        self.notify(id, "AXUIElementDestroyed");
    }

    #[track_caller]
    pub fn find(&self, name: &str) -> Id {
        let is_it = |widget: &Widget| !widget.destroyed && widget.name() == name;
        self.widgets
            .iter()
            .rposition(is_it)
            .unwrap_or_else(|| panic!("no widget is {name:?}"))
    }

    #[track_caller]
    pub fn widget(&mut self, name: &str) -> &mut Widget {
        let id = self.find(name);
        &mut self.widgets[id]
    }

    pub fn change(&mut self, id: Id, name: &str, value: impl Into<Attribute>) {
        self.widgets[id]
            .attributes
            .insert(name.to_owned(), value.into());
        self.notify(id, "AXValueChanged");
    }

    /// The names of the widgets that got this action, or a write of this attribute.
    pub fn got(&self, what: &str) -> Vec<String> {
        let entries = self.done.iter().filter(|(own, _)| own == what);
        entries.map(|(_, name)| name.clone()).collect()
    }

    pub fn shift(&mut self, id: Id, right: i32, down: i32) {
        for part in self.below(id) {
            if let Some(bounds) = self.widgets[part].bounds.as_mut().filter(|b| !b.is_empty()) {
                (bounds.x, bounds.y) = (bounds.x + right, bounds.y + down);
            }
        }
    }

    fn below(&self, id: Id) -> Vec<Id> {
        let inside = self.widgets[id]
            .children
            .iter()
            .flat_map(|child| self.below(*child));
        [id].into_iter().chain(inside).collect()
    }

    /// Sends a notification to the observers that have asked for it.
    pub fn notify(&self, id: Id, name: &str) {
        let listens =
            |observer: &&Observer| observer.scheduled && observer.pid == self.widgets[id].pid;
        for observer in self.observers.values().filter(listens) {
            if let Some((_, context)) = observer.wanted.iter().find(|(own, _)| own == name) {
                (observer.deliver)(id, name, *context);
            }
        }
    }
}

/// What the apps answer.
impl State {
    fn admit(&mut self, id: Id) -> Answer<()> {
        self.messages += 1;
        self.denial.map_or(Ok(()), Err)?;
        let app = self.app(self.widgets[id].pid);
        app.script.pop().unwrap_or(app.error.map_or(Ok(()), Err))?;
        if self.widgets[id].destroyed {
            Err(AXError::InvalidUIElement)
        } else {
            Ok(())
        }
    }

    pub fn focused_application(&mut self, name: &str) -> Answer<Attribute> {
        assert_eq!(name, "AXFocusedApplication");
        self.denial.map_or(Ok(()), Err)?;
        Ok(Attribute::Element(self.app(self.front).root))
    }

    pub fn get_all(&mut self, id: Id, names: &[String]) -> Answer<Attribute> {
        if self.widgets[id].quirk == Some(Quirk::FailsBatches) {
            return Err(AXError::Failure);
        }
        // A slot with no value is a null or an error, and both are seen.
        let slots = names.iter().map(|name| match self.get(id, name) {
            Err(AXError::NoValue) => Attribute::Null,
            other => other.unwrap_or_else(Attribute::Error),
        });
        Ok(Attribute::List(slots.collect()))
    }

    pub fn get(&mut self, id: Id, name: &str) -> Answer<Attribute> {
        let widget = &self.widgets[id];
        let (pid, is_app) = (widget.pid, widget.parent.is_none());
        let element = |id: Option<Id>| id.map(Attribute::Element).ok_or(AXError::NoValue);
        let child = |name, wanted| {
            element(
                widget
                    .children
                    .iter()
                    .copied()
                    .find(|id| self.widgets[*id].text(name) == wanted),
            )
        };
        match (widget.attributes.get(name), name, widget.bounds) {
            (Some(Attribute::Error(error)), ..) => Err(*error),
            (Some(value), ..) => Ok(value.clone()),
            (_, "AXPosition", Some(bounds)) => Ok(Attribute::Point(bounds.x, bounds.y)),
            (_, "AXSize", Some(bounds)) => Ok(Attribute::Size(bounds.width, bounds.height)),
            (_, "AXParent", _) => element(widget.parent),
            (_, "AXTitle" | "AXHelp", _) => Err(AXError::NoValue),
            (_, "AXMenuBar", _) => child("AXRole", "AXMenuBar"),
            (_, "AXVerticalScrollBar", _) => child("AXRole", "AXScrollBar"),
            (_, "AXCloseButton", _) => child("AXSubrole", "AXCloseButton"),
            (_, "AXFocused", _) => Ok((self.app(pid).focus == Some(id)).into()),
            (_, "AXFrontmost", _) => Ok((self.front == pid).into()),
            (_, "AXFocusedWindow" | "AXMainWindow", _) if is_app => {
                element(self.showing().find(|id| self.widgets[*id].pid == pid))
            }
            _ => {
                let items = self.items(id, name)?;
                Ok(self.build(&items))
            }
        }
    }

    pub fn items(&self, id: Id, name: &str) -> Answer<Vec<Id>> {
        let widget = &self.widgets[id];
        let engine = self.apps[(widget.pid - self.first_pid) as usize]
            .engine
            .as_ref();
        let is_late =
            engine.is_some_and(|engine| engine.ready.is_none_or(|ready| Instant::now() < ready));
        let is_listed = |id: &Id| {
            let child = &self.widgets[*id];
            let is_row = child.role() == "AXRow";
            match name {
                "AXWindows" => child.role() == "AXWindow",
                "AXRows" => is_row,
                "AXVisibleRows" => is_row && !self.is_scrolled_away(*id),
                "AXSelectedRows" => is_row && child.is("AXSelected"),
                _ => !(is_late && child.role() == "AXWebArea"),
            }
        };
        match (name, widget.role()) {
            ("AXChildren", _) | ("AXWindows", "AXApplication") => {}
            ("AXRows" | "AXVisibleRows" | "AXSelectedRows", "AXTable") => {}
            _ => return Err(AXError::AttributeUnsupported),
        }
        let is_masked = |id: Id| self.windows_are_hidden && self.widgets[id].role() == "AXWindow";
        let listed = widget.children.iter().copied().filter(is_listed);
        Ok(listed
            .map(|child| if is_masked(child) { id } else { child })
            .collect())
    }

    pub fn build(&mut self, items: &[Id]) -> Attribute {
        let is_new = |id: &&Id| self.widgets[**id].role() == "AXRow" && self.is_scrolled_away(**id);
        self.rows_built += items.iter().filter(is_new).count();
        Attribute::List(items.iter().copied().map(Attribute::Element).collect())
    }

    fn is_scrolled_away(&self, row: Id) -> bool {
        let above = |id: Id| self.widgets[id].parent.unwrap();
        let [row, area] = [row, above(above(row))].map(|id| self.widgets[id].bounds.unwrap());
        row.intersection(area).is_none()
    }

    pub fn set(&mut self, id: Id, name: &str, value: Attribute) -> Answer<()> {
        self.done
            .push((name.to_owned(), self.widgets[id].name().to_owned()));
        let (pid, bounds) = (
            self.widgets[id].pid,
            self.widgets[id].bounds.unwrap_or_default(),
        );
        if let Some(engine) = self
            .app(pid)
            .engine
            .as_mut()
            .filter(|engine| engine.switch == name)
        {
            engine.ready = (value == true.into()).then(|| Instant::now() + engine.delay);
            let reply = engine.reply;
            self.change(id, name, value);
            return Err(reply);
        }
        let widget = &self.widgets[id];
        match (name, value) {
            ("AXFrontmost", _) => self.activate(pid),
            _ if !widget.settable.contains(&name) || widget.quirk == Some(Quirk::IgnoresWrites) => {
            }
            ("AXFocused", _) => self.focus(id),
            ("AXSelectedText", Attribute::Text(text)) => self.type_into(id, &text),
            ("AXSelectedRows", Attribute::List(chosen)) => {
                for row in self.items(id, "AXRows")? {
                    self.change(row, "AXSelected", chosen.contains(&Attribute::Element(row)));
                }
            }
            ("AXPosition", Attribute::Point(x, y)) => self.shift(id, x - bounds.x, y - bounds.y),
            ("AXSize", Attribute::Size(width, height)) => {
                self.widgets[id].bounds = Some(Rect {
                    width,
                    height,
                    ..bounds
                })
            }
            ("AXValue", Attribute::Number(fraction)) if widget.role() == "AXScrollBar" => {
                let area = &self.widgets[widget.parent.unwrap()];
                let (view, page) = (
                    area.bounds.unwrap(),
                    self.widgets[area.children[0]].bounds.unwrap(),
                );
                let offset = (f64::from(page.height - view.height) * fraction) as i32;
                self.shift(area.children[0], 0, view.y - offset - page.y);
                self.change(id, name, fraction);
            }
            (_, value) => self.change(id, name, value),
        }
        Ok(())
    }

    /// AppKit selects a field's text as it gets the focus.
    pub fn focus(&mut self, id: Id) {
        self.app(self.widgets[id].pid).focus = Some(id);
        self.select_all(id);
        self.notify(id, "AXFocusedUIElementChanged");
    }

    pub fn select_all(&mut self, id: Id) {
        let length = self.widgets[id].text("AXValue").encode_utf16().count();
        self.change(id, "AXSelectedTextRange", Attribute::Range(0, length));
    }

    pub fn type_into(&mut self, id: Id, text: &str) {
        let Ok(Attribute::Range(start, length)) = self.get(id, "AXSelectedTextRange") else {
            return;
        };
        let mut units: Vec<_> = self.widgets[id].text("AXValue").encode_utf16().collect();
        let (start, end) = (start.min(units.len()), (start + length).min(units.len()));
        units.splice(start..end, text.encode_utf16());
        self.change(id, "AXValue", &*String::from_utf16(&units).unwrap());
        self.change(
            id,
            "AXSelectedTextRange",
            Attribute::Range(start + text.encode_utf16().count(), 0),
        );
    }

    pub fn perform(&mut self, id: Id, action: &str) -> Answer<()> {
        let widget = self.widgets[id].clone();
        if !widget.actions.contains(&action) {
            return Err(AXError::Failure);
        }
        // A disabled control says that it was pressed.
        if widget.attributes.get("AXEnabled") == Some(&false.into()) {
            return Ok(());
        }
        self.done
            .push((action.to_owned(), widget.name().to_owned()));
        if action == "AXRaise" {
            let own = self
                .stack
                .iter()
                .position(|other| self.widgets[*other].pid == widget.pid);
            self.stack.retain(|window| *window != id);
            self.stack.insert(own.unwrap(), id);
        }
        widget.handler.map_or(Ok(()), |handler| handler(self, id))
    }

    pub fn activate(&mut self, pid: u32) {
        self.front = pid;
        self.stack.sort_by_key(|id| self.widgets[*id].pid != pid);
    }

    /// The windows on the screen, front to back.
    pub fn showing(&self) -> impl Iterator<Item = Id> + use<> {
        let mut stack = self.stack.clone();
        stack.retain(|id| !self.widgets[*id].is("AXMinimized"));
        stack.sort_by_key(|id| -self.widgets[*id].layer);
        stack.into_iter()
    }

    /// The innermost widget at a point, for the AX hit test or for a real click.
    pub fn hit(&self, pid: Option<u32>, point: Point, by_ax: bool) -> Option<Id> {
        let is_there = |id: &Id| {
            let widget = &self.widgets[*id];
            widget.bounds.is_some_and(|bounds| bounds.contains(point))
                && widget.quirk != Some(Quirk::Clear)
                && pid.is_none_or(|pid| pid == widget.pid)
        };
        let inner = |id: &Id| {
            let widget = &self.widgets[*id];
            let stops = by_ax && widget.quirk == Some(Quirk::StopsHitTest);
            widget
                .children
                .iter()
                .copied()
                .rfind(is_there)
                .filter(|_| !stops)
        };
        std::iter::successors(self.showing().find(is_there), inner).last()
    }
}
