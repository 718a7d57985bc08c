//! Reads from pixels what a drop-down shows, where its toolkit does not report that.
//!
//! The text is only for replies. No view has it, so no step goes by a misread word.

use std::{collections::HashMap, time::Duration};

use deskhand_platform::{RgbImage, Screenshot};
use deskhand_tree::{Handle, Node, Role, States};
use image::imageops;

use super::{Observer, Wait, fingerprint};
use crate::{model::view::View, policy::check_picture};

/// A dialog is in the tree before it is drawn.
const DRAW_TIME: Duration = Duration::from_millis(400);
/// A reply does not wait longer than this for the text.
const READ_TIME: Duration = Duration::from_secs(3);
const MAX_DROP_DOWNS: usize = 24;
const MAX_REMEMBERED: usize = 500;
/// The frame of a drop-down, which would be read as letters, in points.
const FRAME: i32 = 3;

/// The texts that were read before, by a hash of their pixels.
pub(super) type Texts = HashMap<u64, String>;

fn is_unreported(node: &Node) -> bool {
    node.role == Role::ComboBox && node.is(States::UNKNOWN_VALUE) && !node.is(States::HIDDEN)
}

impl Observer<'_> {
    /// Fills in those of the drop-downs in `parts` whose text can be read. `tree` has them, and `view`
    /// tells their windows.
    pub async fn read_drop_downs(&self, view: &View, tree: &mut Node, parts: &[Handle]) {
        let wanted = tree.walk().filter(|node| parts.contains(&node.handle));
        let wanted = Vec::from_iter(wanted.flat_map(Node::walk).filter(|it| is_unreported(it)));
        if wanted.is_empty() || check_picture(&view.root).is_err() {
            return;
        }
        let mut pictures = Vec::new();
        for (top, window) in view.root.children.iter().enumerate() {
            let is_wanted = |node: &&Node| wanted.iter().any(|it| it.handle == node.handle);
            let own = Vec::from_iter(window.walk().filter(is_wanted).take(MAX_DROP_DOWNS));
            let Some(id) = view.window_of(&[top]).filter(|_| !own.is_empty()) else {
                continue;
            };
            let look = || async {
                let shot = self.silent_screenshot(id, &self.within(READ_TIME)).await;
                let crop = |node: &&Node| Some((node.handle.clone(), crop(shot.as_ref()?, node)?));
                Ok(Vec::from_iter(own.iter().filter_map(crop)))
            };
            let is_drawn = |all: &Vec<(Handle, RgbImage)>| {
                all.is_empty() || all.iter().any(|(_, picture)| !is_blank(picture))
            };
            let drawn = Wait::polling(self, DRAW_TIME).until(look, is_drawn).await;
            pictures.extend(drawn.unwrap_or_default());
        }
        let mut texts = self.texts_of(pictures).await;
        let passwords = self.passwords(&view.location.app);
        tree.walk_mut(&mut |node| {
            if let Some(mut text) = texts.remove(&node.handle).filter(|it| !it.is_empty()) {
                passwords.blot_out(&mut text);
                node.set_value(&text);
            }
        });
    }

    /// Reads the pictures that are new in one go, each below the other.
    async fn texts_of(&self, pictures: Vec<(Handle, RgbImage)>) -> HashMap<Handle, String> {
        let is_new = |picture: &&RgbImage| {
            !is_blank(picture) && !self.memory.drawn.lock().contains_key(&fingerprint(picture))
        };
        let new = Vec::from_iter(pictures.iter().map(|it| &it.1).filter(is_new));
        let width = new.iter().map(|it| it.width()).max().unwrap_or(0);
        let pitch = new.iter().map(|it| it.height()).max().unwrap_or(0) * 2;
        let mut sheet = RgbImage::new(width + pitch, pitch * new.len() as u32);
        for (picture, row) in new.iter().zip(0..) {
            let background = RgbImage::from_pixel(sheet.width(), pitch, *picture.get_pixel(0, 0));
            let (top, margin) = (row * i64::from(pitch), i64::from(pitch / 4));
            imageops::replace(&mut sheet, &background, 0, top);
            imageops::replace(&mut sheet, *picture, margin, top + margin);
        }
        if !new.is_empty()
            && let Ok(phrases) = self.reader.recognize(&sheet, &self.within(READ_TIME)).await
        {
            let mut known = self.memory.drawn.lock();
            if known.len() >= MAX_REMEMBERED {
                known.clear();
            }
            for (picture, row) in new.iter().zip(0..) {
                let own = (phrases.iter()).filter(|it| it.bounds.center().y / pitch as i32 == row);
                let words = Vec::from_iter(own.map(|phrase| phrase.text.as_str()));
                known.insert(fingerprint(picture), words.join(" "));
            }
        }
        let known = self.memory.drawn.lock();
        let text = |(handle, picture)| Some((handle, known.get(&fingerprint(&picture))?.clone()));
        pictures.into_iter().filter_map(text).collect()
    }
}

/// A drop-down's pixels without its frame, and without the arrow at its end.
fn crop(Screenshot { image, bounds }: &Screenshot, node: &Node) -> Option<RgbImage> {
    let own = node
        .bounds
        .filter(|it| it.intersection(*bounds) == Some(*it))?;
    let scale = f64::from(image.width()) / f64::from(bounds.width.max(1));
    let [x, y, width, height] = [
        own.x - bounds.x + FRAME,
        own.y - bounds.y + FRAME,
        own.width - own.height.min(30) - FRAME,
        own.height - 2 * FRAME,
    ]
    .map(|length| (f64::from(length) * scale) as u32);
    Some(imageops::crop_imm(image, x, y, width, height).to_image()).filter(|it| !it.is_empty())
}

fn is_blank(picture: &RgbImage) -> bool {
    // A button's face may be shaded from top to bottom.
    (picture.rows()).all(|mut row| row.next().is_none_or(|first| row.all(|it| it == first)))
}
