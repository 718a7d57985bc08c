//! Apps and their windows, as the window system knows them. No call here waits for an app.

use std::path::PathBuf;

use async_trait::async_trait;
use deskhand_tree::Point;

use crate::{App, AppKey, Arrange, Deadline, Finding, InstalledApp, Result, WindowId};

#[async_trait]
pub trait Windows: Send + Sync {
    /// Running apps, front to back. Called before every operation, so it must be cheap.
    async fn apps(&self, deadline: &Deadline) -> Result<Vec<App>>;

    /// Whether an app still runs, even with no window. By default an app is a process.
    fn is_running(&self, app: AppKey) -> bool {
        deskhand_os::process::is_running(app.pid())
    }

    /// The app whose windows this process shows, even if it is in no list.
    fn app_of_process(&self, pid: u32) -> AppKey {
        AppKey::of_process(pid)
    }

    async fn installed(&self, deadline: &Deadline) -> Result<Vec<InstalledApp>>;

    /// Starts an app, detached, given the id of an installed one, a path, or a program's name.
    /// With a resource, the app opens that, even if it runs already. Gives the pid of what was
    /// started if that is known. `Gone` if there is no such app.
    async fn launch(
        &self,
        app: &str,
        resource: Option<&Resource>,
        deadline: &Deadline,
    ) -> Result<Option<u32>>;

    /// The app that the user has chosen for this kind of file or address, if there is one.
    async fn default_app(
        &self,
        resource: &Resource,
        deadline: &Deadline,
    ) -> Result<Option<InstalledApp>>;

    /// Returns once the change is seen to hold; `Close` returns once it has been asked for.
    async fn arrange(&self, window: WindowId, change: Arrange, deadline: &Deadline) -> Result<()>;

    /// What a click at this point would land on, menus and tool tips included.
    async fn window_at(&self, point: Point, deadline: &Deadline) -> Result<Option<WindowHit>>;

    /// Whether the order of [`apps`](Self::apps) is known beyond the one that has the keyboard.
    fn knows_order(&self) -> bool {
        true
    }

    /// Returns when the display has ended.
    async fn closed(&self);

    /// Tries the display, input, screenshots and text recognition, without disturbing the user.
    async fn diagnose(&self, deadline: &Deadline) -> Vec<Finding>;
}

/// A file, a folder or an address for an app to open.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Resource {
    /// An absolute path or a URL, so that no app can take it for an option.
    pub text: String,
    /// The local file or folder that it names.
    pub file: Option<PathBuf>,
}

impl Resource {
    /// Such as `https` or `mailto`, and `file` for anything local.
    pub fn scheme(&self) -> &str {
        let address = self.text.split_once(':').filter(|_| self.file.is_none());
        address.map_or("file", |(scheme, _)| scheme)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WindowHit {
    pub app: AppKey,
    /// `None` for a menu or another pop-up.
    pub window: Option<WindowId>,
}

/// An app's key on a system where each app is one process. It is for backends alone.
pub trait ByProcess {
    fn of_process(pid: u32) -> Self;
    fn pid(self) -> u32;
}

impl ByProcess for AppKey {
    fn of_process(pid: u32) -> Self {
        Self(pid.into())
    }

    fn pid(self) -> u32 {
        self.0 as u32
    }
}
