//! Keeping blocked apps out of an agent's pictures, where those are cut from the screen.

use deskhand_desktop::{Code, Error, Result};
use deskhand_platform::{Bystanders, Deadline, ErrorKind, Screenshot, WindowId};

use crate::call::Call;

impl Call {
    /// A window's picture, if this caller may have it. `Covered` if the window would have to be raised.
    pub(super) async fn capture(
        &self,
        window: WindowId,
        deadline: &Deadline,
    ) -> Result<Screenshot> {
        self.check_bystanders(window, deadline).await?;
        let taken = self.backend().capture.screenshot(window, deadline).await;
        // One may have come meanwhile.
        self.check_bystanders(window, deadline).await?;
        self.trace.lock().pixels |= taken.is_ok();
        taken.map_err(|error| match error.kind {
            ErrorKind::Unsupported => Error::new(Code::Covered, error.message),
            _ => crate::from_backend(error),
        })
    }

    async fn check_bystanders(&self, window: WindowId, deadline: &Deadline) -> Result<()> {
        if self.rules.is_none() {
            return Ok(());
        }
        let backend = self.backend();
        let cause = match backend
            .capture
            .bystanders(window, deadline)
            .await
            .map_err(crate::from_backend)?
        {
            Bystanders::Apps(keys) if keys.is_empty() => return Ok(()),
            Bystanders::Apps(keys) => {
                let apps = backend
                    .windows
                    .apps(deadline)
                    .await
                    .map_err(crate::from_backend)?;
                let mut showing = apps.iter().filter(|app| keys.contains(&app.key));
                if !showing.any(|app| self.is_off_limits(app)) {
                    return Ok(());
                }
                "an app that is off limits to agents is on the screen, and could show in the \
                 picture. The user can move it to another workspace"
            }
            Bystanders::Unknown => {
                "this desktop pictures only the whole screen, where a notification or a blocked \
                 app may lie over the window. Use see, or ask the user to start the app under \
                 XWayland (env -u WAYLAND_DISPLAY APP)"
            }
        };
        Err(Error::new(Code::Denied, cause))
    }
}
