//! Windows, input and pixels on Wayland, by whatever the compositor offers.
//!
//! | | First choice | Otherwise |
//! |---|---|---|
//! | Windows | sway's IPC | accessibility, which knows no positions, and XWayland |
//! | Keys | the virtual keyboard protocol | the RemoteDesktop portal |
//! | Pointer | the virtual pointer protocol | the RemoteDesktop portal |
//! | Clipboard | a data control protocol | XWayland's, or else the Clipboard portal |
//! | Pixels | the screencopy protocol | the Screenshot portal |
//!
//! The pointer and pixels need a window's position: see `positions`. X11 windows go to the X11
//! backend.

mod clipboard;
pub mod data_control;
mod diagnose;
mod input;
mod keyboard;
mod layouts;
mod link;
mod outputs;
mod pointer;
pub mod portal;
mod positions;
mod screencopy;
mod sway;
mod typing;
mod windows;
mod xkb;

use std::sync::Arc;

use async_trait::async_trait;

use self::{
    input::{VirtualDevices, WaylandInput},
    link::Link,
    portal::screenshot,
    windows::{Desktop, NativeWindow, WindowSource},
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
    let open = |(): &mut (), _: &_| {
        Ok((
            VirtualDevices::plug_in()?,
            Link::connect()?,
            Link::connect()?,
        ))
    };
    let (devices, queries, screen) = Worker::start(()).run(deadline, open).await?;
    let desktop = Arc::new(Desktop::new(toplevels, queries)?);
    Ok(Session {
        window_system: WindowSystem::Wayland,
        input: Arc::new(WaylandInput::new(devices, desktop.clone())),
        capture: Arc::new(WaylandCapture {
            screen: Worker::start(screen),
            desktop: desktop.clone(),
        }),
        windows: desktop,
    })
}

/// Words the error for an operation that needs a window's position on the screen.
fn no_window_positions(what: &str) -> String {
    format!(
        "{what} is not possible: this Wayland desktop does not tell where windows are, so it works \
         only on the window in front, maximised, with one monitor. Maximise it, use refs or keys, or \
         start the app under XWayland (env -u WAYLAND_DISPLAY APP)"
    )
}

struct WaylandCapture {
    screen: Worker<Link>,
    desktop: Arc<Desktop>,
}

impl WaylandCapture {
    /// Returns XWayland and the window's id there, if this is a visible X11 window on sway.
    /// XWayland has the window's own pixels, whatever covers it.
    async fn in_xwayland(
        &self,
        window: WindowId,
        deadline: &Deadline,
    ) -> Result<Option<(&Session, WindowId)>> {
        let scene = self.desktop.scene(deadline).await?;
        let view = scene.as_ref().map(|it| it.view(window)).transpose()?;
        let xid = view.filter(|it| it.visible).and_then(|it| it.xid);
        Ok(self.desktop.connected_xwayland().zip(xid))
    }

    async fn front_window(&self, found: NativeWindow, deadline: &Deadline) -> Result<Screenshot> {
        let behind = "this desktop can capture only the window in front; switch to it first";
        let (window, portal) = (&found.owned.window, &self.desktop.portal);
        if !window.active {
            // With no keyboard, the window may be in front and not know until it is given the focus.
            return Err(match self.desktop.has_keyboard(deadline).await? {
                true => Error::unavailable(behind),
                false => Error::unsupported(behind),
            });
        }
        let bounds = window.bounds;
        let image = match found.screen {
            Some(_) if self.desktop.protocols.screencopy => {
                let work =
                    move |link: &mut Link, job: &_| screencopy::copy(link, None, bounds, job);
                self.screen.run(deadline, work).await?
            }
            Some(screen) => screenshot::area(portal, bounds, screen, deadline).await?,
            None => screenshot::active_window(portal, deadline).await?,
        };
        // The picture is of whatever was in front at that moment.
        match self.desktop.source_of(window.id, deadline).await? {
            WindowSource::Native(now)
                if now.owned.window.active && now.owned.window.bounds == bounds =>
            {
                Ok(Screenshot { image, bounds })
            }
            _ => Err(Error::unavailable(behind)),
        }
    }
}

#[async_trait]
impl Capture for WaylandCapture {
    async fn screenshot(&self, window: WindowId, deadline: &Deadline) -> Result<Screenshot> {
        match self.desktop.source_of(window, deadline).await? {
            WindowSource::Sway(sway) if self.desktop.protocols.screencopy => {
                if let Some((x11, xid)) = self.in_xwayland(window, deadline).await? {
                    self.desktop
                        .wait_for_xwayland_layout(window, deadline)
                        .await?;
                    return x11.capture.screenshot(xid, deadline).await;
                }
                let work =
                    move |link: &mut Link, job: &_| screencopy::window(link, &sway, window, job);
                self.screen.run(deadline, work).await
            }
            WindowSource::Sway(_) => Err(Error::unavailable(
                "sway withholds screenshots from sandboxed programs; run deskhand outside the sandbox",
            )),
            WindowSource::Xwayland(x11) => x11.capture.screenshot(window, deadline).await,
            WindowSource::Native(found) => self.front_window(found, deadline).await,
        }
    }

    async fn bystanders(&self, window: WindowId, deadline: &Deadline) -> Result<Bystanders> {
        let nobody = Bystanders::Apps(Vec::new());
        let Some(scene) = self.desktop.scene(deadline).await? else {
            return Ok(match self.desktop.source_of(window, deadline).await? {
                WindowSource::Native(found) if found.screen.is_some() => Bystanders::Unknown,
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
