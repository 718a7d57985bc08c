//! What this compositor allows, for `doctor`.

use super::{
    portal::{REMEDY, remote_desktop, screenshot, shortcuts},
    windows::Shell,
};
use crate::{Deadline, Finding, Windows, linux::ocr};

pub async fn findings(shell: &Shell, deadline: &Deadline) -> Vec<Finding> {
    let (source, limit) = match shell.sway {
        Some(_) => ("sway", ""),
        None => (
            "accessibility and XWayland",
            ", on a maximised window in front",
        ),
    };
    let display = match shell.apps(deadline).await {
        Ok(apps) => Finding::passed(
            "display",
            format!("Wayland, {} apps, listed by {source}", apps.len()),
        ),
        Err(error) => Finding::failed(
            "display",
            error.message,
            "run deskhand inside your desktop session",
        ),
    };
    let mut findings = vec![display];
    let offered = shell.protocols;
    for (check, protocol, is_offered, portal, limit) in [
        (
            "input",
            "virtual keyboard",
            offered.keyboard,
            remote_desktop::INTERFACE,
            "",
        ),
        (
            "pointer",
            "virtual pointer",
            offered.pointer,
            remote_desktop::INTERFACE,
            limit,
        ),
        (
            "screenshots",
            "screencopy",
            offered.screencopy,
            screenshot::INTERFACE,
            limit,
        ),
    ] {
        let name = portal.rsplit('.').next().unwrap_or(portal);
        let finding = if is_offered {
            Finding::passed(check, format!("by the {protocol} protocol{limit}"))
        } else if shell.portal.offers(portal, deadline).await {
            Finding::passed(
                check,
                format!("by the {name} portal, with your consent{limit}"),
            )
        } else {
            let cause = format!(
                "only for XWayland apps: there is no {protocol} protocol and no {name} portal"
            );
            Finding::failed(check, cause, REMEDY)
        };
        findings.push(Finding {
            optional: check != "input",
            ..finding
        });
    }
    let hotkeys = if shell.portal.offers(shortcuts::INTERFACE, deadline).await {
        Finding::passed("hotkeys", "by the GlobalShortcuts portal")
    } else {
        Finding::failed(
            "hotkeys",
            "this desktop has no GlobalShortcuts portal",
            shortcuts::binding_advice(),
        )
    };
    findings.extend([hotkeys.optional(), ocr::diagnose(deadline).await]);
    findings
}
