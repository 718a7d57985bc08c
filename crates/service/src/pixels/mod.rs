//! Screenshots. `text` reads them where there is no tree.

mod bystanders;
mod text;

use std::{
    fs,
    hash::{DefaultHasher, Hasher},
    io::{self, Write},
    path::{Path, PathBuf},
    sync::atomic::{AtomicU64, Ordering},
};

use deskhand_desktop::{
    Code, Error, Reply, Result, operation,
    reply::{MAX_REPLY_BYTES, Picture},
};
use deskhand_os::folders;
use deskhand_platform::{Arrange, Phrase, RgbImage, Screenshot, WindowId};
use deskhand_tree::{Node, States, outline};
use parking_lot::Mutex;

use super::{
    actions::MAKE_WAY_TIME,
    apps::{Hints, Place},
    call::{Call, QUEUE_TIME},
    masks::shows_secret,
    settle::POLL,
    view::{SHOWING, Seen, View},
};

pub(super) use text::{bare_window, is_from_pixels, is_from_whole_window};

const KEPT_FILES: u64 = 20;

/// The newest screenshots, and the text of the last one that was read.
pub(super) struct Pictures {
    folder: PathBuf,
    count: AtomicU64,
    last_read: Mutex<Option<(Seen, Vec<Phrase>)>>,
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

    fn keep(&self, image: &RgbImage) -> Result<PathBuf> {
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

pub(super) fn fingerprint(image: &RgbImage) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write(image.as_raw());
    hasher.finish()
}

impl Call {
    pub async fn screenshot(&self, request: &operation::Screenshot) -> Result<Reply> {
        let place = self
            .place(Hints::new(&request.app, &request.window))
            .await?;
        let window = place
            .front_window()
            .ok_or_else(|| Error::new(Code::NotFound, "the app has no window"))?
            .id;
        if self.rules.is_some() {
            self.check_picture(&place).await?;
        }
        let Screenshot { image, bounds } = match request.in_place {
            true => self.capture(window, &self.deadline()).await?,
            false => self.raise_and_capture(&place, window).await?,
        };
        let mut path = self.service.pictures.keep(&image)?;
        if let Some(out) = &request.out {
            self.save_as(&path, out)?;
            path.clone_from(out);
        }
        let mut text = None;
        if request.ocr {
            let place = Place {
                window: Some(window),
                ocr: true,
                ..place.clone()
            };
            let mut view = self.view_within(&place, SHOWING, &self.deadline()).await?;
            if let Some(cause) = view.picture.as_ref().and_then(|seen| seen.unread.clone()) {
                return Err(Error::new(Code::Unsupported, cause));
            }
            view.root
                .children
                .retain(|window| window.children.iter().any(|node| node.is(States::OCR)));
            view.root
                .children
                .iter_mut()
                .for_each(|window| window.children.retain(|node| node.is(States::OCR)));
            let options = outline::Options {
                max_bytes: MAX_REPLY_BYTES - 1000,
                offset: 0,
                all: false,
            };
            text = Some(if view.root.children.is_empty() {
                "No text was found.".into()
            } else {
                outline::outline(&view.into_snapshot(), options)
            });
        }
        let (width, height) = image.dimensions();
        let scale = f64::from(bounds.width) / f64::from(width.max(1));
        Ok(Reply::Screenshot(Picture {
            app: place.name(),
            path,
            width,
            height,
            bounds,
            scale,
            outline: text,
        }))
    }

    /// Refuses an agent the picture of a window in which a secret can be read.
    async fn check_picture(&self, place: &Place) -> Result<()> {
        let (knows_any, deadline) = (!self.passwords(&place.app).is_empty(), self.deadline());
        let full = place.app.windows.iter().filter(|window| !window.dialog);
        let others = full.filter(|&window| Some(window) != place.main_window());
        let others = others.map(|window| window.id).collect();
        let view = match knows_any {
            true => self.view_skipping(place, others, SHOWING, &deadline).await,
            false => self.tree_view(place, others, SHOWING, &deadline).await,
        };
        match view {
            Ok(view) => self.keep_secrets_unseen(&view.root),
            // A picture is all that can be had of an app that does not answer.
            Err(error)
                if !knows_any && matches!(error.code, Code::Unresponsive | Code::NoPermission) =>
            {
                Ok(())
            }
            Err(error) => Err(error),
        }
    }

    fn keep_secrets_unseen(&self, root: &Node) -> Result<()> {
        if self.rules.is_some() && shows_secret(root) {
            return Err(Error::new(
                Code::Denied,
                "a password, a card number or a code can be read in this window, so its picture is not given. Use see, or hide what is marked as uncovered",
            ));
        }
        Ok(())
    }

    fn save_as(&self, kept: &Path, out: &Path) -> Result<()> {
        let is_png = out
            .extension()
            .is_some_and(|extension| extension.eq_ignore_ascii_case("png"));
        if self.rules.is_some() && (!is_png || out.symlink_metadata().is_ok()) {
            return Err(Error::new(
                Code::Denied,
                "an agent may save a screenshot only as a new file that ends in .png",
            ));
        }
        let written = fs::read(kept).and_then(|png| fs::write(out, png));
        written.map_err(|error| {
            Error::new(
                Code::InvalidFile,
                format!("cannot write {}: {error}", out.display()),
            )
        })
    }

    /// Raises the window whose text a view lacks, for an action that needs it.
    pub async fn uncover(&self, view: &View) -> Result<()> {
        let Some(window) = view.place.front_window() else {
            return Ok(());
        };
        let needs_pixels = view.front().is_some_and(|front| front.is(States::OCR));
        match self.raise_and_capture(&view.place, window.id).await {
            Err(error) if needs_pixels || error.code == Code::Stopped => Err(error),
            _ => Ok(()),
        }
    }

    /// Raising a covered window moves the focus, so it waits for the user, for others' input and for
    /// questions. The caller must not hold the floor.
    async fn raise_and_capture(&self, place: &Place, window: WindowId) -> Result<Screenshot> {
        let covered = match self.capture(window, &self.deadline()).await {
            Err(error) if error.code == Code::Covered && self.may_act().is_ok() => error,
            other => return other,
        };
        let _floor = self.floor().await?;
        let _hands = self
            .within(QUEUE_TIME)
            .run(self.service.hands.lock())
            .await
            .map_err(crate::from_backend)?;
        self.announce(&place.app, true);
        let (windows, deadline) = (&self.backend().windows, self.deadline());
        let raised = windows.arrange(window, Arrange::Focus, &deadline).await;
        raised.map_err(|_| Error::new(Code::Unsupported, covered.message))?;
        // The launcher's bar takes a moment to make way.
        let patience = deadline.at_most(MAKE_WAY_TIME);
        loop {
            match self.capture(window, &deadline).await {
                Err(error) if error.code == Code::Covered && patience.check().is_ok() => {
                    self.pause(POLL).await?
                }
                other => return other,
            }
        }
    }
}
