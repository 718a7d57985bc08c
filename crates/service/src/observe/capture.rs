//! Screenshots: taking those that a caller may have, and keeping the newest.

use std::{
    fs,
    hash::{DefaultHasher, Hasher},
    io::{self, Write},
    path::PathBuf,
    sync::atomic::{AtomicU64, Ordering},
};

use deskhand_desktop::{Code, Error, Result};
use deskhand_os::folders;
use deskhand_platform::{Bystanders, Deadline, Phrase, RgbImage, Screenshot};
use deskhand_tree::WindowId;
use parking_lot::Mutex;

use super::Observer;
use crate::model::view::Pictured;

const KEPT_FILES: u64 = 20;

/// The newest screenshots, and the text of the last one that was read.
pub struct Pictures {
    folder: PathBuf,
    count: AtomicU64,
    pub(super) last_read: Mutex<Option<(Pictured, Vec<Phrase>)>>,
}

impl Pictures {
    pub fn new(folder: PathBuf) -> Self {
        Self {
            folder,
            count: AtomicU64::new(0),
            last_read: Mutex::default(),
        }
    }

    pub fn clear(&self) {
        let _ = fs::remove_dir_all(&self.folder);
    }

    /// Saves a picture as a private file, and removes an old one.
    pub fn keep(&self, image: &RgbImage) -> Result<PathBuf> {
        let folder = folders::private(self.folder.clone())?;
        let number = self.count.fetch_add(1, Ordering::Relaxed) + 1;
        let file = |number: u64| folder.join(format!("{}-{number}.png", std::process::id()));
        let _ = fs::remove_file(file(number.saturating_sub(KEPT_FILES)));
        let mut png = Vec::new();
        image
            .write_to(&mut io::Cursor::new(&mut png), image::ImageFormat::Png)
            .map_err(Error::failed)?;
        folders::private_file()
            .write(true)
            .truncate(true)
            .open(file(number))?
            .write_all(&png)?;
        Ok(file(number))
    }
}

/// A hash that tells whether a picture has changed.
pub fn fingerprint(image: &RgbImage) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write(image.as_raw());
    hasher.finish()
}

impl Observer<'_> {
    /// A window's picture, if this caller may have it. `Covered` if the window would have to be raised.
    pub async fn capture(&self, window: WindowId, deadline: &Deadline) -> Result<Screenshot> {
        check_bystanders(self, window, deadline).await?;
        let taken = self.reader.screenshot(window, deadline).await;
        // One may have come meanwhile.
        check_bystanders(self, window, deadline).await?;
        self.progress
            .note(|attempt| attempt.pixels |= taken.is_ok());
        taken
    }
}

/// Keeps blocked apps out of an agent's pictures, where those are cut from the screen.
async fn check_bystanders(
    observer: &Observer<'_>,
    window: WindowId,
    deadline: &Deadline,
) -> Result<()> {
    if !observer.policy.binds() {
        return Ok(());
    }

    let cause = match observer.reader.bystanders(window, deadline).await? {
        Bystanders::Apps(keys) if keys.is_empty() => return Ok(()),
        Bystanders::Apps(keys) => {
            let apps = observer.reader.apps(deadline).await?;
            let mut showing = apps.iter().filter(|app| keys.contains(&app.key));
            if !showing.any(|app| observer.policy.is_off_limits(app)) {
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
