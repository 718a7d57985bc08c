//! A Mac in memory.

pub mod apps;
pub mod ax;
mod cf;
pub mod screen;
pub mod widget;
pub mod world;

use std::sync::{Arc, MutexGuard};

use deskhand_desktop::{Operation, operation::parse_steps};
use deskhand_platform::{AppKey, ByProcess};
use deskhand_testkit::{PATIENCE, wait_until};
use deskhand_tree::{Handle, MAX_DEPTH, Node};
use tempfile::TempDir;
use tokio::runtime::{Builder, Runtime};
use world::{State, World};

use crate::{Action, Backend, Budget, Deadline, Result, Scope, Tree, WindowId};

pub const SHOWING: Budget = Budget {
    hidden: false,
    max_depth: MAX_DEPTH,
    max_elements: 50_000,
};
pub const EVERYTHING: Budget = Budget {
    hidden: true,
    ..SHOWING
};

pub fn deadline() -> Deadline {
    Deadline::after(PATIENCE)
}

/// A Mac of a test's own, where Finder and the Dock run, and the backend connected to it.
pub struct Mac {
    pub backend: Backend,
    runtime: Runtime,
    pub folder: TempDir,
    // Last, so that the fields above have let go of it.
    world: LeakCheck,
}

/// Checks on drop that every AX object was released. Each holds a reference to its world.
pub struct LeakCheck(pub Arc<World>);

impl Drop for LeakCheck {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            wait_until("every AX object to be released", || {
                Arc::strong_count(&self.0) == 1
            });
        }
    }
}

impl Mac {
    pub fn new() -> Self {
        let world = World::new();
        world.enter();
        let own = Arc::downgrade(&world);
        let runtime = Builder::new_multi_thread()
            .worker_threads(1)
            .thread_stack_size(16 << 20)
            .on_thread_start(move || own.upgrade().iter().for_each(World::enter))
            .enable_all()
            .build();
        for id in ["com.apple.dock", "com.apple.finder"] {
            world.state().start(id, []);
        }
        Self {
            backend: crate::backend::connect(Arc::new(screen::Screen(world.clone()))).unwrap(),
            runtime: runtime.unwrap(),
            folder: TempDir::new().unwrap(),
            world: LeakCheck(world),
        }
    }

    /// Ends the backend and its runtime, as the service does before it exits.
    pub fn disconnect(self) -> LeakCheck {
        self.world
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.world.0.state()
    }

    pub fn wait<T>(&self, work: impl Future<Output = T>) -> T {
        self.runtime.block_on(work)
    }

    pub fn read(&self, scope: &Scope, budget: Budget) -> Result<Tree> {
        self.wait(self.backend.accessibility.read(scope, budget, &deadline()))
    }

    pub fn see(&self, pid: u32) -> Result<Tree> {
        self.read(&whole(pid), SHOWING)
    }

    /// The element with this name, showing or not.
    #[track_caller]
    pub fn handle(&self, pid: u32, name: &str) -> Handle {
        named(&self.read(&whole(pid), EVERYTHING).unwrap(), name)
            .handle
            .clone()
    }

    pub fn perform(&self, element: &Handle, action: Action) -> Result<()> {
        self.wait(
            self.backend
                .accessibility
                .perform(element, &action, &deadline()),
        )
    }

    pub fn app(&self, pid: u32) -> crate::App {
        let apps = self.wait(self.backend.windows.apps(&deadline())).unwrap();
        apps.into_iter().find(|app| app.pid == pid).unwrap()
    }

    pub fn window(&self, title: &str) -> WindowId {
        WindowId(self.state().find(title) as u64)
    }

    /// Runs `work`, and also returns how many messages it sent.
    pub fn counting<T>(&self, work: impl FnOnce() -> T) -> (T, usize) {
        let before = self.state().messages;
        let result = work();
        (result, self.state().messages - before)
    }
}

pub fn operation(line: &str) -> Operation {
    parse_steps(line).unwrap().remove(0).operation
}

pub fn whole(pid: u32) -> Scope {
    Scope::App {
        app: AppKey::of_process(pid),
        skip: Vec::new(),
    }
}

/// The last node with this name: a field comes after its label.
#[track_caller]
pub fn named<'a>(tree: &'a Tree, name: &str) -> &'a Node {
    let found = tree.root.walk().filter(|node| node.name == name).last();
    found.unwrap_or_else(|| panic!("no {name:?} in {tree:#?}"))
}

pub fn has(tree: &Tree, name: &str) -> bool {
    tree.root.walk().any(|node| node.name == name)
}
