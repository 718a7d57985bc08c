//! Tells a broken permission from an app that is busy or has no tree. Both give CannotComplete, and
//! `AXIsProcessTrusted` can be stale either way, so a reference app that always answers is asked.

use deskhand_tree::text::quote;

use super::{
    Mac,
    element::{Element, Fault},
    handles,
    system::Permission,
};
use crate::{Error, ErrorKind, Finding};

/// The apps that always answer. The Dock is asked if Finder has quit or is stuck.
const REFERENCE_APPS: [&str; 2] = ["com.apple.finder", "com.apple.dock"];

/// Whether this app's answer proves that the permission works; `None` if it proves nothing.
fn ask(pid: u32) -> Option<bool> {
    match Element::application(pid).get("AXFocusedWindow") {
        Ok(_) | Err(Fault::Unsupported) => Some(true),
        Err(Fault::Disabled) => Some(false),
        Err(_) => None,
    }
}

impl Mac {
    /// Whether a reference app other than `suspect` answers, which proves that the permission
    /// works.
    pub(super) fn reference_app_answers(&self, suspect: Option<u32>) -> bool {
        let apps = self.system.apps();
        let running = |id: &&str| apps.iter().find(|app| app.id == *id).map(|app| app.pid);
        let others = REFERENCE_APPS.iter().filter_map(running);
        let others: Vec<u32> = others.filter(|pid| Some(*pid) != suspect).collect();
        if others.is_empty() {
            return self.system.is_granted(Permission::Accessibility);
        }
        others.into_iter().find_map(ask).unwrap_or(false)
    }

    fn permission_works(&self) -> bool {
        let front = self.system.frontmost();
        (front.and_then(ask)).unwrap_or_else(|| self.reference_app_answers(front))
    }

    /// Fails unless the permission works. Events that are posted without it are dropped silently.
    pub(super) fn require_permission(&self) -> crate::Result<()> {
        if self.reference_app_answers(None) {
            Ok(())
        } else {
            Err(self.permission_error(Permission::Accessibility))
        }
    }

    /// Converts a fault to an error, asking other apps if its cause is ambiguous.
    pub(super) fn explain(&self, pid: u32, fault: Fault) -> Error {
        match fault {
            Fault::Explained(error) => error,
            Fault::Disabled => self.permission_error(Permission::Accessibility),
            _ if self.system.app(pid).is_none() => Error::new(ErrorKind::Gone, "the app has quit"),
            Fault::Gone => handles::gone(),
            Fault::TimedOut | Fault::Refused if !self.reference_app_answers(Some(pid)) => {
                self.permission_error(Permission::Accessibility)
            }
            Fault::TimedOut => Error::new(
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

    /// Builds the error for a missing permission. The first one also shows the system's prompt.
    pub(super) fn permission_error(&self, permission: Permission) -> Error {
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
            Permission::InputMonitoring => ("Input Monitoring", "ListenEvent", "ListenEvent"),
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
