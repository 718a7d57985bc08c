//! Switches on the accessibility tree of an app's web engine, and waits for its page.

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use deskhand_tree::{Node, Role};

use super::{
    Mac, RETRY,
    element::{Element, Result},
    quirks::{self, ENHANCED},
    value::Value,
    walk::Walk,
};
use crate::{Budget, Deadline};

/// Chrome starts to build its tree 2 s after the switch, and Electron takes up to 3 s.
const TREE_BUILDING: Duration = Duration::from_secs(4);

/// The apps that were checked for a web engine. Each is switched on only once, since a second write
/// restarts Chrome's delay.
#[derive(Default)]
pub struct WebEngines(HashMap<u32, Engine>);

#[derive(Default)]
struct Engine {
    /// Until when the page may still be missing.
    building: Option<Instant>,
    /// We turned [`ENHANCED`] on, and so we turn it off.
    enhanced: bool,
}

impl WebEngines {
    pub fn forget(&mut self, pid: u32) {
        self.0.remove(&pid);
    }
}

impl Drop for WebEngines {
    fn drop(&mut self) {
        for (pid, _) in self.0.iter().filter(|(_, engine)| engine.enhanced) {
            let _ = Element::application(*pid).set(ENHANCED, &Value::Flag(false));
        }
    }
}

impl Mac {
    /// Switches on the tree of a web engine, and waits for its page. Returns whether it waited.
    pub(super) fn enable_web_tree(
        &self,
        pid: u32,
        has_window: bool,
        deadline: &Deadline,
    ) -> Result<bool> {
        let app = Element::application(pid);
        let is_new = {
            let web_engines = &mut self.web_engines.lock().0;
            !web_engines.contains_key(&pid) && web_engines.insert(pid, Engine::default()).is_none()
        };
        if is_new
            && let Some(name) = self.system.app(pid).as_ref().and_then(quirks::tree_switch)
            && !app.get(name).is_ok_and(|value| value.is_true())
        {
            // Both engines may obey and still answer with an error.
            let _ = app.set(name, &Value::Flag(true));
            let engine = Engine {
                building: Some(Instant::now() + TREE_BUILDING),
                enhanced: name == ENHANCED,
            };
            self.web_engines.lock().0.insert(pid, engine);
        }
        let building = self.web_engines.lock().0.get(&pid).and_then(|a| a.building);
        let left = building.map(|end| end.saturating_duration_since(Instant::now()));
        let Some(left) = left.filter(|left| has_window && !left.is_zero()) else {
            return Ok(false);
        };
        // Part of the time is kept for the read itself.
        let waiting = deadline.at_most(left.min(deadline.remaining() * 4 / 5));
        while waiting.check().is_ok() {
            if self.has_page(pid, &app, &waiting)? {
                let web_engines = &mut self.web_engines.lock().0;
                web_engines.entry(pid).or_default().building = None;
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
