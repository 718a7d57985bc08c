//! Pixels, and the text in them.

use async_trait::async_trait;
use deskhand_tree::Rect;

use crate::{AppKey, Deadline, Result, WindowId};

pub use image::RgbImage;

#[async_trait]
pub trait Capture: Send + Sync {
    /// One window's pixels, with all that is known to cover it painted over. It never raises or
    /// focuses anything, and gives `Unsupported` only where raising the window would help.
    async fn screenshot(&self, window: WindowId, deadline: &Deadline) -> Result<Screenshot>;

    /// Who else can show in that picture, where it is cut from the screen.
    async fn bystanders(&self, _window: WindowId, _deadline: &Deadline) -> Result<Bystanders> {
        Ok(Bystanders::Apps(Vec::new()))
    }

    /// Recognises text on this machine: runs of words that belong together, in reading order.
    async fn recognize(&self, image: &RgbImage, deadline: &Deadline) -> Result<Vec<Phrase>>;
}

pub enum Bystanders {
    /// By their menus and tool tips, or through a translucent window.
    Apps(Vec<AppKey>),
    /// The desktop does not tell what lies over the window.
    Unknown,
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
