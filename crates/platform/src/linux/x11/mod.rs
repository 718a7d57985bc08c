//! Windows, input and pixels on X11.
//!
//! Input, queries and slow work each have a connection and a thread, so long typing delays no
//! query, and a stopped server delays no caller past its deadline.

mod arrange;
mod capture;
pub mod clipboard;
mod input;
mod keyboard;
mod layout;
mod listener;
mod recorder;
mod repaint;
mod server;
mod windows;

use std::sync::Arc;

use async_trait::async_trait;
use deskhand_tree::{Point, Rect};
use tokio_util::sync::CancellationToken;

use self::input::XInput;
pub use self::server::Server;
use super::{
    desktop_entries::Catalog,
    display::{Popups, Session, WindowSystem, Worker},
    ocr,
};
use crate::{
    App, Arrange, Capture, Deadline, Finding, HANG_TIME, InstalledApp, Phrase, Resource, Result,
    RgbImage, Screenshot, WindowHit, WindowId, Windows,
};

pub async fn connect(deadline: &Deadline) -> Result<Session> {
    let catalog = Arc::new(Catalog::default());
    let ended = CancellationToken::new();
    let shared = (catalog.clone(), ended.clone());
    let open = move |(): &mut (), _: &_| {
        let input = XInput::new(Server::connect()?, shared.0, shared.1)?;
        Ok((Server::connect()?, Server::connect()?, input))
    };
    let (queries, slow_work, input) = Worker::start(()).run(deadline, open).await?;
    let screen = Arc::new(Screen {
        queries: Worker::start(queries),
        slow_work: Worker::start(slow_work),
        catalog,
        ended,
    });
    Ok(Session {
        windows: screen.clone(),
        input: Arc::new(input),
        capture: screen.clone(),
        window_system: WindowSystem::X11(screen),
    })
}

struct Screen {
    queries: Worker<Server>,
    /// Runs the work that waits for the window manager or for an app.
    slow_work: Worker<Server>,
    catalog: Arc<Catalog>,
    ended: CancellationToken,
}

#[async_trait]
impl Windows for Screen {
    async fn apps(&self, deadline: &Deadline) -> Result<Vec<App>> {
        let deadline = deadline.at_most(HANG_TIME);
        let windows = self.queries.run(&deadline, |x, _| x.windows()).await?;
        Ok(self.catalog.apps(windows))
    }

    async fn installed(&self, _: &Deadline) -> Result<Vec<InstalledApp>> {
        Ok(self.catalog.installed())
    }

    async fn launch(
        &self,
        app: &str,
        resource: Option<&Resource>,
        deadline: &Deadline,
    ) -> Result<Option<u32>> {
        deadline.check()?;
        self.catalog.launch(app, resource)
    }

    async fn default_app(
        &self,
        resource: &Resource,
        deadline: &Deadline,
    ) -> Result<Option<InstalledApp>> {
        self.catalog.default_app(resource, deadline).await
    }

    async fn arrange(&self, window: WindowId, change: Arrange, deadline: &Deadline) -> Result<()> {
        let work = move |x: &mut Server, job: &_| {
            let window = server::xid(window)?;
            if change == Arrange::Focus {
                // A server that reports no damage can still raise a window.
                let _ = x.watch_repaint(window);
            }
            x.arrange(window, change, job)
        };
        self.slow_work.run(deadline, work).await
    }

    async fn window_at(&self, point: Point, deadline: &Deadline) -> Result<Option<WindowHit>> {
        let work = move |x: &mut Server, _: &_| x.window_at(point);
        self.queries.run(deadline, work).await
    }

    async fn closed(&self) {
        self.ended.cancelled().await;
    }

    async fn diagnose(&self, deadline: &Deadline) -> Vec<Finding> {
        let found = self.queries.run(deadline, |x, _| x.diagnose()).await;
        let mut findings = found.unwrap_or_else(|error| {
            let remedy = "check that DISPLAY names the session that you are in";
            vec![Finding::failed("display", error.message, remedy)]
        });
        findings.push(ocr::diagnose(deadline).await);
        findings
    }
}

#[async_trait]
impl Popups for Screen {
    async fn of(&self, pid: u32, deadline: &Deadline) -> Result<Vec<Rect>> {
        let work = move |x: &mut Server, _: &_| {
            let popups = x.layers()?.into_iter().rev().filter(|layer| layer.popup);
            let own = popups.filter(|layer| x.pid(layer.window).ok().flatten() == Some(pid));
            Ok(own.map(|layer| layer.bounds).collect())
        };
        self.queries.run(deadline, work).await
    }

    async fn is_modal(&self, window: WindowId, deadline: &Deadline) -> Result<bool> {
        let work = move |x: &mut Server, _: &_| {
            x.has_state(server::xid(window)?, x.atoms._NET_WM_STATE_MODAL)
        };
        self.queries.run(deadline, work).await
    }
}

#[async_trait]
impl Capture for Screen {
    async fn screenshot(&self, window: WindowId, deadline: &Deadline) -> Result<Screenshot> {
        let work = move |x: &mut Server, job: &_| x.screenshot(server::xid(window)?, job);
        self.slow_work.run(deadline, work).await
    }

    async fn recognize(&self, image: &RgbImage, deadline: &Deadline) -> Result<Vec<Phrase>> {
        ocr::recognize(image, deadline).await
    }
}

impl Server {
    fn diagnose(&self) -> Result<Vec<Finding>> {
        let screen = self.geometry(self.root)?;
        let manager = self.window_manager()?;
        let display = format!(
            "X11, {}x{}, {} windows, managed by {}",
            screen.width,
            screen.height,
            self.windows()?.len(),
            manager.as_deref().unwrap_or("no window manager"),
        );
        let input = match self.select_xtest_keyboard() {
            Ok(()) => Finding::passed("input", "keys and pointer by XTEST"),
            Err(error) => Finding::failed("input", error.message, "enable XTEST in the X server"),
        };
        let pixels = match self.pixels(self.root, Rect::new(0, 0, 1, 1)) {
            Ok(_) => Finding::passed("screenshots", "from the X server"),
            Err(error) => Finding::failed("screenshots", error.message, "use a 24-bit screen"),
        };
        Ok(vec![
            Finding::passed("display", display),
            input,
            pixels.optional(),
        ])
    }
}
