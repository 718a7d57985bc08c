//! Screenshots. `text` reads them where there is no tree.

mod text;

use std::{
    fs,
    hash::{DefaultHasher, Hasher},
    io::{self, Write},
    path::{Path, PathBuf},
    sync::atomic::{AtomicU64, Ordering},
};

use deskhand_platform::{
    Arrange, Deadline, ErrorKind, Phrase, RgbImage, Screenshot, WindowId, folders,
};
use deskhand_tree::{States, outline};
use parking_lot::Mutex;

pub(super) use text::{bare_window, is_from_pixels, is_from_whole_window};

use super::{
    actions::MAKE_WAY_TIME,
    apps::{Hints, Place},
    call::{Call, QUEUE_TIME},
    memory::shows_password,
    settle::POLL,
    view::{SHOWING, Seen},
};
use crate::{
    Code, Error, Reply, Result, operation,
    reply::{MAX_REPLY_BYTES, Picture},
};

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
            self.keep_passwords_unseen(&place).await?;
        }
        let Screenshot { image, bounds } = self.capture_in_turn(&place, window).await?;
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

    async fn keep_passwords_unseen(&self, place: &Place) -> Result<()> {
        let has_any = !self.passwords(&place.app).is_empty();
        if has_any && shows_password(&self.view(place).await?.root) {
            return Err(Error::new(
                Code::Denied,
                "a password is showing in this window; hide it before taking a screenshot",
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

    /// Raising a covered window moves the focus, so it waits for others' input and for questions.
    /// Not for use within an action, which holds the floor already.
    async fn capture_in_turn(&self, place: &Place, window: WindowId) -> Result<Screenshot> {
        self.trace.lock().pixels = true;
        let capture = &self.backend().capture;
        match capture.screenshot(window, &self.deadline()).await {
            Err(error) if error.kind == ErrorKind::Unsupported && self.may_act().is_ok() => {}
            other => return Ok(other?),
        }
        let _floor = self.floor().await?;
        let _hands = self
            .within(QUEUE_TIME)
            .run(self.service.hands.lock())
            .await?;
        self.capture(place, window, &self.deadline()).await
    }

    async fn capture(
        &self,
        place: &Place,
        window: WindowId,
        deadline: &Deadline,
    ) -> Result<Screenshot> {
        self.trace.lock().pixels = true;
        let backend = self.backend();
        let covered = match backend.capture.screenshot(window, deadline).await {
            Err(error) if error.kind == ErrorKind::Unsupported && self.may_act().is_ok() => error,
            other => return Ok(other?),
        };
        self.announce(&place.app, true);
        backend
            .windows
            .arrange(window, Arrange::Focus, deadline)
            .await
            .map_err(|_| covered)?;
        // The launcher's bar takes a moment to make way.
        let patience = deadline.at_most(MAKE_WAY_TIME);
        loop {
            match backend.capture.screenshot(window, deadline).await {
                Err(error) if error.kind == ErrorKind::Unsupported && patience.check().is_ok() => {
                    self.pause(POLL).await?
                }
                other => return Ok(other?),
            }
        }
    }
}
