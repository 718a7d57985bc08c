//! Windows, input and pixels on Wayland, by whatever the compositor offers.
//!
//! | | First choice | Otherwise |
//! |---|---|---|
//! | Windows | sway's IPC | accessibility, which knows no places, and XWayland |
//! | Keys | the virtual keyboard protocol | the RemoteDesktop portal |
//! | Pointer | the virtual pointer protocol | the RemoteDesktop portal |
//! | Clipboard | a data control protocol | XWayland's, or else the Clipboard portal |
//! | Pixels | the screencopy protocol | the Screenshot portal |
//!
//! The pointer and pixels need a window's place: see `places`. X11 windows go to the X11 backend.

mod clipboard;
pub mod data_control;
mod diagnose;
mod input;
mod keyboard;
mod layouts;
mod link;
mod outputs;
mod places;
mod pointer;
pub mod portal;
mod screencopy;
mod sway;
mod typing;
mod windows;
mod xkb;

use std::sync::Arc;

use async_trait::async_trait;

use self::{
    input::{Virtual, WaylandInput},
    link::Link,
    portal::screenshot,
    windows::{Native, Route, Shell},
};
use super::{
    atspi::Toplevels,
    display::{Session, WindowSystem, Worker},
    ocr,
};
use crate::{
    AppKey, ByProcess, Bystanders, Capture, Deadline, Error, Phrase, Result, RgbImage, Screenshot,
    WindowId,
};

pub async fn connect(toplevels: Toplevels, deadline: &Deadline) -> Result<Session> {
    let open = |(): &mut (), _: &_| Ok((Virtual::plug_in()?, Link::connect()?, Link::connect()?));
    let (devices, questions, screen) = Worker::start(()).run(deadline, open).await?;
    let shell = Arc::new(Shell::new(toplevels, questions)?);
    Ok(Session {
        window_system: WindowSystem::Wayland,
        input: Arc::new(WaylandInput::new(devices, shell.clone())),
        capture: Arc::new(Camera {
            screen: Worker::start(screen),
            shell: shell.clone(),
        }),
        windows: shell,
    })
}

/// The refusal for what needs a window's place on the screen.
fn no_places(what: &str) -> String {
    format!(
        "{what} is not possible: this Wayland desktop does not tell where windows are, so it works \
         only on the window in front, maximised, with one monitor. Maximise it, use refs or keys, or \
         start the app under XWayland (env -u WAYLAND_DISPLAY APP)"
    )
}

struct Camera {
    screen: Worker<Link>,
    shell: Arc<Shell>,
}

impl Camera {
    /// For an X11 window that shows on sway. XWayland has its own pixels, whatever lies over it.
    async fn in_xwayland(
        &self,
        window: WindowId,
        deadline: &Deadline,
    ) -> Result<Option<(&Session, WindowId)>> {
        let scene = self.shell.scene(deadline).await?;
        let view = scene.as_ref().map(|it| it.view(window)).transpose()?;
        let xid = view.filter(|it| it.visible).and_then(|it| it.xid);
        Ok(self.shell.connected_xwayland().zip(xid))
    }

    async fn front_window(&self, found: Native, deadline: &Deadline) -> Result<Screenshot> {
        let behind = "this desktop pictures only the window in front; switch to it first";
        let (window, portal) = (&found.owned.window, &self.shell.portal);
        if !window.active {
            // With no keyboard, the window may be in front and not know until it is given the focus.
            return Err(match self.shell.has_keyboard(deadline).await? {
                true => Error::unavailable(behind),
                false => Error::unsupported(behind),
            });
        }
        let bounds = window.bounds;
        let image = match found.screen {
            Some(_) if self.shell.protocols.screencopy => {
                let work =
                    move |link: &mut Link, job: &_| screencopy::copy(link, None, bounds, job);
                self.screen.run(deadline, work).await?
            }
            Some(screen) => screenshot::area(portal, bounds, screen, deadline).await?,
            None => screenshot::active_window(portal, deadline).await?,
        };
        // The picture is of whatever was in front at that moment.
        match self.shell.route(window.id, deadline).await? {
            Route::Native(now) if now.owned.window.active && now.owned.window.bounds == bounds => {
                Ok(Screenshot { image, bounds })
            }
            _ => Err(Error::unavailable(behind)),
        }
    }
}

#[async_trait]
impl Capture for Camera {
    async fn screenshot(&self, window: WindowId, deadline: &Deadline) -> Result<Screenshot> {
        match self.shell.route(window, deadline).await? {
            Route::Sway(sway) if self.shell.protocols.screencopy => {
                if let Some((x11, xid)) = self.in_xwayland(window, deadline).await? {
                    self.shell.let_xwayland_follow(window, deadline).await?;
                    return x11.capture.screenshot(xid, deadline).await;
                }
                let work =
                    move |link: &mut Link, job: &_| screencopy::window(link, &sway, window, job);
                self.screen.run(deadline, work).await
            }
            Route::Sway(_) => Err(Error::unavailable(
                "sway withholds screenshots from sandboxed programs; run deskhand outside the sandbox",
            )),
            Route::Xwayland(x11) => x11.capture.screenshot(window, deadline).await,
            Route::Native(found) => self.front_window(found, deadline).await,
        }
    }

    async fn bystanders(&self, window: WindowId, deadline: &Deadline) -> Result<Bystanders> {
        let nobody = Bystanders::Apps(Vec::new());
        let Some(scene) = self.shell.scene(deadline).await? else {
            return Ok(match self.shell.route(window, deadline).await? {
                Route::Native(found) if found.screen.is_some() => Bystanders::Unknown,
                _ => nobody,
            });
        };
        if self.in_xwayland(window, deadline).await?.is_some() {
            return Ok(nobody);
        }
        let showing = scene.views.iter().filter(|view| view.visible);
        Ok(Bystanders::Apps(
            showing.map(|it| AppKey::of_process(it.owned.pid)).collect(),
        ))
    }

    async fn recognize(&self, image: &RgbImage, deadline: &Deadline) -> Result<Vec<Phrase>> {
        ocr::recognize(image, deadline).await
    }
}
