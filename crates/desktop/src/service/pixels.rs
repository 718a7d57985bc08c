//! Screenshots, and text that is read from them where there is no tree.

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
use deskhand_tree::{Handle, Node, Rect, Role, States, outline};
use parking_lot::Mutex;

use super::{
    apps::Place,
    call::{Call, QUEUE_TIME},
    memory::shows_password,
    view::{SHOWING, Seen, View},
};
use crate::{
    Code, Error, Reply, Result, operation,
    reply::{MAX_REPLY_BYTES, Picture},
};

const KEPT_FILES: u64 = 20;
const WHOLE_WINDOW: &str = "ocr-window";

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

pub(super) fn is_from_whole_window(handle: &Handle) -> bool {
    handle.as_str().starts_with(WHOLE_WINDOW)
}

pub(super) fn fingerprint(image: &RgbImage) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write(image.as_raw());
    hasher.finish()
}

impl Call {
    pub async fn screenshot(&self, request: &operation::Screenshot) -> Result<Reply> {
        let place = self
            .place(super::apps::Hints::new(&request.app, &request.window))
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
        let has_any = !self
            .service
            .memory
            .lock()
            .app(place.app.pid)
            .passwords
            .is_empty();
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

    pub async fn capture(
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
        let patience = deadline.at_most(super::actions::MAKE_WAY_TIME);
        loop {
            match backend.capture.screenshot(window, deadline).await {
                Err(error) if error.kind == ErrorKind::Unsupported && patience.check().is_ok() => {
                    self.pause(super::settle::POLL).await?
                }
                other => return Ok(other?),
            }
        }
    }

    /// Fills the part of a view that has no tree, if there is one, with the text that it shows.
    pub async fn add_text_from_pixels(&self, view: &mut View, deadline: &Deadline) -> Result<()> {
        let Some(path) = unread_area(view) else {
            return Ok(());
        };
        let Some(window) = view.window_of(&path) else {
            return Ok(());
        };
        let is_bare = view.root.at(&path).is_some_and(|node| node.is(States::OCR));
        let shot = match self.capture(&view.place, window, deadline).await {
            Ok(shot) => shot,
            Err(error) if is_bare && error.code != Code::Stopped => {
                let app = super::apps::describe(&view.place.app);
                return Err(Error::new(
                    Code::NoTree,
                    format!(
                        "{app} has no accessibility tree, and no screenshot can be taken: {}",
                        error.message
                    ),
                ));
            }
            Err(error) if view.place.ocr || error.code == Code::Stopped => return Err(error),
            Err(_) => return Ok(()),
        };
        let origin = shot.bounds;
        let area = view
            .root
            .at(&path)
            .and_then(|node| node.bounds)
            .filter(|_| path.len() > 1);
        let area = area.and_then(|area| area.intersection(origin));
        let (seen, phrases) = self.read_picture(&shot, area, deadline).await?;
        let kind = if view.place.ocr && !is_bare {
            WHOLE_WINDOW
        } else {
            "ocr"
        };
        let nodes = phrases.into_iter().map(|Phrase { text, bounds }| Node {
            // Text that has moved or changed is another element.
            handle: Handle::new(format!(
                "{kind}:{}:{},{}:{text}",
                window.0,
                bounds.x / 8,
                bounds.center().y / 8
            )),
            bounds: Some(Rect {
                x: origin.x + bounds.x,
                y: origin.y + bounds.y,
                ..bounds
            }),
            ..Node::new(Role::Text, text).with_states(States::OCR)
        });
        if let Some(unread) = view.root.at_mut(&path) {
            unread.children.extend(nodes);
        }
        view.picture = Some(seen);
        Ok(())
    }

    /// The phrases within `area` of the screen, in points from the picture's corner.
    async fn read_picture(
        &self,
        shot: &Screenshot,
        area: Option<Rect>,
        deadline: &Deadline,
    ) -> Result<(Seen, Vec<Phrase>)> {
        let scale = f64::from(shot.image.width().max(1)) / f64::from(shot.bounds.width.max(1));
        let scaled = |length: i32, by: f64| (f64::from(length) * by).round() as i32;
        let area = area.unwrap_or(shot.bounds);
        let (left, top) = (area.x - shot.bounds.x, area.y - shot.bounds.y);
        let [x, y, width, height] =
            [left, top, area.width, area.height].map(|length| scaled(length, scale).unsigned_abs());
        let part = image::imageops::crop_imm(&shot.image, x, y, width, height).to_image();

        let (whole, fingerprint) = (fingerprint(&shot.image), fingerprint(&part));
        let pictures = &self.service.pictures;
        let known = pictures
            .last_read
            .lock()
            .clone()
            .filter(|(seen, _)| seen.fingerprint == fingerprint && seen.file.exists());
        let (seen, mut phrases) = match known {
            Some((seen, phrases)) if seen.whole == whole => (seen, phrases),
            Some((seen, phrases)) => {
                let file = pictures.keep(&shot.image)?;
                let known = (
                    Seen {
                        file,
                        whole,
                        ..seen
                    },
                    phrases,
                );
                pictures.last_read.lock().insert(known).clone()
            }
            None => {
                let mut seen = Seen {
                    file: pictures.keep(&shot.image)?,
                    fingerprint,
                    whole,
                    unread: None,
                };
                match self.backend().capture.recognize(&part, deadline).await {
                    Ok(phrases) => pictures.last_read.lock().insert((seen, phrases)).clone(),
                    Err(error) if error.kind == ErrorKind::Stopped => return Err(error.into()),
                    Err(error) => {
                        seen.unread = Some(error.message);
                        (seen, Vec::new())
                    }
                }
            }
        };
        for Phrase { bounds, .. } in &mut phrases {
            let [x, y, width, height] = [bounds.x, bounds.y, bounds.width, bounds.height]
                .map(|length| scaled(length, scale.recip()));
            *bounds = Rect::new(left + x, top + y, width, height);
        }
        Ok((seen, phrases))
    }
}

/// The path of what only pixels can tell: a window without a tree, or a canvas that is most of
/// what its page or window shows.
fn unread_area(view: &View) -> Option<Vec<usize>> {
    let front = view.front()?;
    let mut path = vec![
        view.root
            .children
            .iter()
            .position(|node| node.handle == front.handle)?,
    ];
    if view.place.ocr || front.is(States::OCR) {
        return Some(path);
    }
    let area = |node: &Node| node.bounds.map_or(0, Rect::area);
    let is_blank = |node: &&Node| {
        node.role == Role::Canvas && node.children.is_empty() && !node.is(States::HIDDEN)
    };
    let canvas = front
        .walk()
        .filter(is_blank)
        .max_by_key(|node| area(node))?;
    let inner = front.path_to(&|node| node.handle == canvas.handle)?;
    let page = front
        .lineage(&inner)
        .into_iter()
        .rfind(|node| node.role == Role::Document);
    let around = page.unwrap_or(front);
    let is_alone = !around
        .walk()
        .any(|node| node.role.is_control() || node.role == Role::Text);
    let fills_page = page.is_some() && area(canvas) * 3 >= area(around);
    path.extend(inner);
    (area(canvas) > 0 && (is_alone || fills_page)).then_some(path)
}
