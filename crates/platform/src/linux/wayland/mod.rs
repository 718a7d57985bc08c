//! Windows, input and pixels on Wayland, by whatever the compositor offers.
//!
//! | | First choice | Otherwise |
//! |---|---|---|
//! | Windows | sway's IPC | accessibility, which knows no places, and XWayland |
//! | Keys | the virtual keyboard protocol | the RemoteDesktop portal |
//! | Pointer | the virtual pointer protocol, on sway | XWayland windows only |
//! | Pixels | the screencopy protocol, on sway | XWayland, or the Screenshot portal |

mod diagnose;
mod input;
mod keyboard;
mod link;
mod pointer;
pub mod portal;
mod screencopy;
mod sway;
mod typing;
mod windows;

use std::sync::Arc;

use async_trait::async_trait;

use self::{
    input::WaylandInput,
    link::{Link, Protocols},
    portal::Portal,
    windows::{Route, Shell},
};
use super::{
    atspi::Toplevels,
    display::{Session, Worker},
    ocr,
};
use crate::{Capture, Deadline, Error, Phrase, Result, RgbImage, Screenshot, WindowId};

pub async fn connect(toplevels: Toplevels, deadline: &Deadline) -> Result<Session> {
    let open = |(): &mut (), _: &_| Ok((Link::connect()?, Link::connect()?));
    let (devices, screen) = Worker::start(()).run(deadline, open).await?;
    let portal = Arc::new(Portal::default());
    let shell = Arc::new(Shell::new(toplevels, &devices, portal.clone()));
    Ok(Session {
        input: Arc::new(WaylandInput::new(devices, shell.clone(), portal.clone())),
        capture: Arc::new(Camera {
            protocols: screen.protocols,
            screen: Worker::start(screen),
            shell: shell.clone(),
            portal,
        }),
        windows: shell,
    })
}

/// The refusal for what needs a window's place on the screen.
fn no_places(what: &str) -> Error {
    Error::unsupported(format!(
        "{what} is not possible here: this Wayland desktop does not tell other programs where \
         windows are. Use refs, keys or the app's menus, or start the app under XWayland \
         (env -u WAYLAND_DISPLAY APP)"
    ))
}

struct Camera {
    protocols: Protocols,
    screen: Worker<Link>,
    shell: Arc<Shell>,
    portal: Arc<Portal>,
}

#[async_trait]
impl Capture for Camera {
    async fn screenshot(&self, window: WindowId, deadline: &Deadline) -> Result<Screenshot> {
        match self.shell.route(window, deadline).await? {
            Route::Sway(sway) if self.protocols.screencopy => {
                let work =
                    move |link: &mut Link, job: &_| screencopy::window(link, &sway, window, job);
                self.screen.run(deadline, work).await
            }
            Route::Sway(_) => Err(Error::unsupported(
                "sway withholds screenshots from sandboxed programs; run deskhand outside the sandbox",
            )),
            Route::Xwayland(x11) => x11.capture.screenshot(window, deadline).await,
            Route::Unplaced(found) => {
                let behind = || {
                    Error::unsupported(
                        "this desktop pictures only the window in front; switch to it first",
                    )
                };
                if !found.active {
                    return Err(behind());
                }
                let image = portal::screenshot::active_window(&self.portal, deadline).await?;
                // The picture is of whatever was in front at that moment.
                match self.shell.route(window, deadline).await? {
                    Route::Unplaced(now) if now.active => Ok(Screenshot {
                        image,
                        bounds: now.bounds,
                    }),
                    _ => Err(behind()),
                }
            }
        }
    }

    async fn recognize(&self, image: &RgbImage, deadline: &Deadline) -> Result<Vec<Phrase>> {
        ocr::recognize(image, deadline).await
    }
}
