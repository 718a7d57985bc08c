//! What this compositor allows, for `doctor`.

use super::{
    portal::{remote_desktop, screenshot, shortcuts},
    windows::Shell,
};
use crate::{Deadline, Finding, Windows, linux::ocr};

const USE_XWAYLAND: &str = "start an app that needs it under XWayland: env -u WAYLAND_DISPLAY APP";

pub async fn findings(shell: &Shell, deadline: &Deadline) -> Vec<Finding> {
    let (sway, portal) = (shell.sway.is_some(), &shell.portal);
    let display = match shell.apps(deadline).await {
        Ok(apps) => {
            let source = if sway {
                "sway"
            } else {
                "accessibility and XWayland"
            };
            Finding::passed(
                "display",
                format!("Wayland, {} apps, listed by {source}", apps.len()),
            )
        }
        Err(error) => Finding::failed(
            "display",
            error.message,
            "run deskhand inside your desktop session",
        ),
    };
    let input = if shell.protocols.keyboard {
        Finding::passed("input", "keys by the virtual keyboard protocol")
    } else if portal.offers(remote_desktop::INTERFACE, deadline).await {
        Finding::passed(
            "input",
            "keys by the RemoteDesktop portal, which asks for your consent",
        )
    } else {
        Finding::failed(
            "input",
            "keys reach only XWayland apps",
            remote_desktop::REMEDY,
        )
    };
    let pointer = if sway && shell.protocols.pointer {
        Finding::passed("pointer", "by the virtual pointer protocol")
    } else {
        Finding::failed(
            "pointer",
            "this desktop does not tell where Wayland windows are",
            USE_XWAYLAND,
        )
    };
    let pixels = if sway && shell.protocols.screencopy {
        Finding::passed("screenshots", "by the screencopy protocol")
    } else if screenshot::is_offered(portal, deadline).await {
        Finding::passed(
            "screenshots",
            "of the window in front, by the Screenshot portal",
        )
    } else {
        Finding::failed(
            "screenshots",
            "this desktop cannot picture one Wayland window",
            USE_XWAYLAND,
        )
    };
    let hotkeys = if portal.offers(shortcuts::INTERFACE, deadline).await {
        Finding::passed("hotkeys", "by the GlobalShortcuts portal")
    } else {
        Finding::failed(
            "hotkeys",
            "this desktop has no GlobalShortcuts portal",
            shortcuts::binding_advice(),
        )
    };
    let ocr = ocr::diagnose(deadline).await;
    vec![
        display,
        input,
        pointer.optional(),
        pixels.optional(),
        hotkeys.optional(),
        ocr,
    ]
}
