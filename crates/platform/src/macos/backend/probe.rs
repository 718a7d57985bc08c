//! Tells a broken permission from an app that is busy or has no tree. Both give CannotComplete, and
//! `AXIsProcessTrusted` can be stale either way, so an app that always answers is the witness.

use deskhand_tree::text::quote;

use super::{
    Mac,
    element::{Element, Fault},
    handles,
    system::Permission,
};
use crate::{Error, ErrorKind, Finding};

/// The Dock stands in when Finder has quit or is itself stuck.
const WITNESSES: [&str; 2] = ["com.apple.finder", "com.apple.dock"];

/// Whether this app's answer proves that the permission works; `None` if it proves nothing.
fn ask(pid: u32) -> Option<bool> {
    match Element::application(pid).get("AXFocusedWindow") {
        Ok(_) | Err(Fault::Unsupported) => Some(true),
        Err(Fault::Disabled) => Some(false),
        Err(_) => None,
    }
}

impl Mac {
    /// The verdict after `suspect` gave CannotComplete.
    pub(super) fn witnesses_answer(&self, suspect: Option<u32>) -> bool {
        let apps = self.system.apps();
        let running = |id: &&str| apps.iter().find(|app| app.id == *id).map(|app| app.pid);
        let others = WITNESSES.iter().filter_map(running);
        let others: Vec<u32> = others.filter(|pid| Some(*pid) != suspect).collect();
        if others.is_empty() {
            return self.system.is_granted(Permission::Accessibility);
        }
        others.into_iter().find_map(ask).unwrap_or(false)
    }

    fn permission_works(&self) -> bool {
        let front = self.system.frontmost();
        (front.and_then(ask)).unwrap_or_else(|| self.witnesses_answer(front))
    }

    /// Events that are posted without the permission vanish, with no error.
    pub(super) fn require_permission(&self) -> crate::Result<()> {
        if self.witnesses_answer(None) {
            Ok(())
        } else {
            Err(self.refusal(Permission::Accessibility))
        }
    }

    pub(super) fn explain(&self, pid: u32, fault: Fault) -> Error {
        match fault {
            Fault::Explained(error) => error,
            Fault::Disabled => self.refusal(Permission::Accessibility),
            _ if self.system.app(pid).is_none() => Error::new(ErrorKind::Gone, "the app has quit"),
            Fault::Gone => handles::gone(),
            Fault::Silent | Fault::Refused if !self.witnesses_answer(Some(pid)) => {
                self.refusal(Permission::Accessibility)
            }
            Fault::Silent => Error::new(
                ErrorKind::Unresponsive,
                "the app is busy and does not answer; try again when it has finished",
            ),
            Fault::Refused | Fault::Unsupported => no_tree(),
            Fault::Other(error) => {
                Error::failed(format!("the app answered with AXError {}", error.0))
            }
        }
    }

    pub(super) fn diagnose_accessibility(&self) -> Finding {
        if self.permission_works() {
            let name = quote(&self.system.responsible_program().name);
            Finding::passed("accessibility", format!("granted to {name}"))
        } else {
            self.failed_finding("accessibility", Permission::Accessibility)
        }
    }

    pub(super) fn failed_finding(&self, check: &str, permission: Permission) -> Finding {
        let (cause, remedy) = self.advice(permission);
        Finding::failed(check, cause, remedy)
    }

    /// The error for work that needs a missing permission. The first one shows the system's prompt.
    pub(super) fn refusal(&self, permission: Permission) -> Error {
        let (cause, remedy) = self.advice(permission);
        let mut requested = self.requested.lock();
        if !requested.contains(&permission) {
            requested.push(permission);
            self.system.request(permission);
        }
        Error::new(ErrorKind::NoPermission, format!("{cause}. {remedy}"))
    }

    fn advice(&self, permission: Permission) -> (String, String) {
        let (title, service, anchor) = match permission {
            Permission::Accessibility => ("Accessibility", "Accessibility", "Accessibility"),
            Permission::ScreenRecording => ("Screen Recording", "ScreenCapture", "ScreenCapture"),
        };
        let program = self.system.responsible_program();
        let name = quote(&program.name);
        let grant = format!(
            "switch on {name} in System Settings > Privacy & Security > {title} (open \
             \"x-apple.systempreferences:com.apple.preference.security?Privacy_{anchor}\")"
        );
        if !self.system.is_granted(permission) {
            let cause = format!("{name}, which runs deskhand, lacks the {title} permission");
            return (cause, format!("Ask the user to {grant}"));
        }
        // Without an id, tccutil would reset the grants of every program.
        let reset = match program.id.as_str() {
            "" => format!("remove {name} from the list"),
            id => format!("run `tccutil reset {service} {id}`"),
        };
        (
            format!("the {title} permission of {name} is stale, as happens after an update"),
            format!("Ask the user to {reset}, {grant}, and restart it"),
        )
    }
}

pub fn no_tree() -> Error {
    Error::new(ErrorKind::NoTree, "the app offers no accessibility tree")
}
