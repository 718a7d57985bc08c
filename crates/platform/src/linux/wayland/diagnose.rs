//! What this compositor allows, for `doctor`.

use super::{
    portal::{REMEDY, monitor, remote_desktop, screenshot, shortcuts},
    windows::Desktop,
};
use crate::{Deadline, Finding, Windows, linux::ocr};

pub async fn findings(desktop: &Desktop, deadline: &Deadline) -> Vec<Finding> {
    let (source, limit) = match desktop.sway {
        Some(_) => ("sway", ""),
        None => (
            "accessibility and XWayland",
            ", on a maximised window in front",
        ),
    };
    let display = match desktop.apps(deadline).await {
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
    let offered = desktop.protocols;
    let only = desktop.monitor(deadline).await.ok().flatten();
    let scale_problem = only.and_then(|it| it.scale_problem(desktop.remote.stream()));
    let pictures = match desktop.sway {
        Some(_) => String::new(),
        None => format!("{limit}, and not for agents"),
    };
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
            &pictures,
        ),
    ] {
        let name = portal.rsplit('.').next().unwrap_or(portal);
        let finding = if is_offered {
            Finding::passed(check, format!("by the {protocol} protocol{limit}"))
        } else if desktop.portal.offers(portal, deadline).await {
            match scale_problem.filter(|_| check == "pointer") {
                Some(cause) => Finding::failed(check, cause, monitor::REMEDY),
                None => Finding::passed(
                    check,
                    format!("by the {name} portal, with your consent{limit}"),
                ),
            }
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
    let hotkeys = if desktop.portal.offers(shortcuts::INTERFACE, deadline).await {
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
