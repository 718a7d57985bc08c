//! Pixels, and the text in them.

use async_trait::async_trait;
use deskhand_tree::Rect;
pub use image::RgbImage;

use crate::{Deadline, Result, WindowId};

#[async_trait]
pub trait Capture: Send + Sync {
    /// One window's own pixels, never those of a window that covers it. `Unsupported` if that
    /// takes raising it first, which the caller then does.
    async fn screenshot(&self, window: WindowId, deadline: &Deadline) -> Result<Screenshot>;

    /// Recognises text on this machine: runs of words that belong together, in reading order.
    async fn recognize(&self, image: &RgbImage, deadline: &Deadline) -> Result<Vec<Phrase>>;
}

pub struct Screenshot {
    pub image: RgbImage,
    /// The part of the screen that the image shows.
    pub bounds: Rect,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Phrase {
    pub text: String,
    /// In the image's pixels.
    pub bounds: Rect,
}
