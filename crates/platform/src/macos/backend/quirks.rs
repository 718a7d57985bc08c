//! What some apps need before they give a tree, and how to tell that one gives none.

use std::{
    collections::HashMap,
    fs,
    time::{Duration, Instant},
};

use deskhand_tree::{Node, Role};

use super::{
    Mac,
    element::{Element, Fault, Result},
    system::RunningApp,
    value::Value,
    walk::Walk,
};
use crate::{Budget, Deadline, HANG_TIME};

/// Also makes AppKit animate every move and resize, so it is set only where nothing else works.
pub const ENHANCED: &str = "AXEnhancedUserInterface";

/// Chrome starts to build its tree 2 s after the switch, and Electron takes up to 3 s.
const TREE_BUILDING: Duration = Duration::from_secs(4);

/// An app this young may not listen yet.
const LAUNCHING: Duration = Duration::from_secs(10);

const RETRY: Duration = Duration::from_millis(100);

/// The apps whose tree was switched on. Each gets the switch once, as a second one restarts
/// Chrome's delay.
#[derive(Default)]
pub struct Awakened(HashMap<u32, Awake>);

#[derive(Default)]
struct Awake {
    /// Until when the page may still be missing.
    building: Option<Instant>,
    /// We turned [`ENHANCED`] on, and so we turn it off.
    enhanced: bool,
}

impl Awakened {
    pub fn forget(&mut self, pid: u32) {
        self.0.remove(&pid);
    }
}

impl Drop for Awakened {
    fn drop(&mut self) {
        for (pid, _) in self.0.iter().filter(|(_, awake)| awake.enhanced) {
            let _ = Element::application(*pid).set(ENHANCED, &Value::Flag(false));
        }
    }
}

/// The attribute that switches on the app's web engine, known by the framework that it ships.
fn switch(app: &RunningApp) -> Option<&'static str> {
    if app.id.starts_with("org.mozilla.") {
        return Some(ENHANCED);
    }
    let frameworks = fs::read_dir(app.bundle.as_ref()?.join("Contents/Frameworks")).ok()?;
    frameworks.flatten().find_map(|entry| {
        match entry
            .file_name()
            .to_str()?
            .strip_suffix(" Framework.framework")?
        {
            "Electron" => Some("AXManualAccessibility"),
            _chromium => Some(ENHANCED),
        }
    })
}

impl Mac {
    /// The first message of a task, sent again while the app is launching or after one timeout.
    pub(super) fn first_contact<T>(
        &self,
        pid: u32,
        deadline: &Deadline,
        mut send: impl FnMut() -> Result<T>,
    ) -> Result<T> {
        let patience = deadline.at_most(HANG_TIME);
        let is_young = || {
            let age = self
                .system
                .app(pid)
                .and_then(|app| app.started?.elapsed().ok());
            age.is_some_and(|age| age < LAUNCHING)
        };
        loop {
            match send() {
                Err(Fault::Silent) if patience.check().is_ok() => {}
                Err(Fault::Refused) if patience.check().is_ok() && is_young() => {
                    std::thread::sleep(RETRY);
                }
                other => return other,
            }
        }
    }

    /// Switches on the tree of a web engine, and waits for its page. True if there was a wait.
    pub(super) fn awaken(&self, pid: u32, has_window: bool, deadline: &Deadline) -> Result<bool> {
        let app = Element::application(pid);
        let is_new = {
            let awakened = &mut self.awakened.lock().0;
            !awakened.contains_key(&pid) && awakened.insert(pid, Awake::default()).is_none()
        };
        if is_new
            && let Some(name) = self.system.app(pid).as_ref().and_then(switch)
            && !app.get(name).is_ok_and(|value| value.is_true())
        {
            // Both engines may obey and still answer with an error.
            let _ = app.set(name, &Value::Flag(true));
            let awake = Awake {
                building: Some(Instant::now() + TREE_BUILDING),
                enhanced: name == ENHANCED,
            };
            self.awakened.lock().0.insert(pid, awake);
        }
        let building = self.awakened.lock().0.get(&pid).and_then(|a| a.building);
        let left = building.map(|end| end.saturating_duration_since(Instant::now()));
        let Some(left) = left.filter(|left| has_window && !left.is_zero()) else {
            return Ok(false);
        };
        // Part of the time is kept for the read itself.
        let waiting = deadline.at_most(left.min(deadline.remaining() * 4 / 5));
        while waiting.check().is_ok() {
            if self.has_page(pid, &app, &waiting)? {
                let awakened = &mut self.awakened.lock().0;
                awakened.entry(pid).or_default().building = None;
                break;
            }
            std::thread::sleep(RETRY);
        }
        Ok(true)
    }

    fn has_page(&self, pid: u32, app: &Element, deadline: &Deadline) -> Result<bool> {
        let budget = Budget {
            hidden: false,
            max_depth: 20,
            max_elements: 400,
        };
        let windows = app.get("AXWindows")?.elements().to_vec();
        let root = Node::new(Role::Application, "");
        let tree = Walk::new(self, pid, budget, deadline).below(root, app, windows)?;
        let is_filled = |page: &Node| !page.children.is_empty() || page.more > 0;
        let mut pages = tree.root.walk().filter(|node| node.role == Role::Document);
        Ok(pages.any(is_filled))
    }
}

/// AppKit gives every window a title bar, even where the app draws all the rest itself.
pub fn shows_only_frames(app: &Node) -> bool {
    let is_frame = |window: &Node, node: &Node| match node.role {
        Role::Generic => node.name.is_empty() && node.value.is_empty() && node.more == 0,
        Role::Text => window.name.starts_with(&node.name),
        Role::Button => super::roles::is_title_bar_name(&node.name),
        _ => false,
    };
    let is_bare = |window: &Node| window.walk().skip(1).all(|node| is_frame(window, node));
    let has_open_menu = app.walk().any(|node| node.role == Role::Menu);
    let mut parts = app.children.iter().filter(|c| c.role != Role::MenuBar);
    !has_open_menu
        && parts.clone().next().is_some()
        && parts.all(|part| part.role.is_window() && is_bare(part))
}
