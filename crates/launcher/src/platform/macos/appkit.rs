//! The launcher's calls to AppKit.

#![allow(unsafe_code)]

use std::path::Path;

use egui::{Rect, pos2, vec2};
use objc2::rc::{Retained, autoreleasepool};
use objc2::{AnyThread, MainThreadMarker};
use objc2_app_kit::{
    NSApplicationActivationOptions, NSBitmapImageFileType, NSBitmapImageRep, NSRunningApplication,
    NSScreen, NSStatusWindowLevel, NSView, NSWindow, NSWindowAnimationBehavior,
    NSWindowCollectionBehavior, NSWorkspace,
};
use objc2_foundation::{NSDictionary, NSPoint, NSRect, NSSize, NSString};
use winit::raw_window_handle::{HasWindowHandle, RawWindowHandle};
use winit::window::Window;

use crate::Front;

fn view(window: &Window) -> Option<Retained<NSView>> {
    let RawWindowHandle::AppKit(handle) = window.window_handle().ok()?.as_raw() else {
        return None;
    };
    // SAFETY: the handle is a live NSView while `window` is, and winit gives it out on the main
    // thread only.
    unsafe { Retained::retain(handle.ns_view.as_ptr().cast()) }
}

fn native(window: &Window) -> Option<Retained<NSWindow>> {
    view(window)?.window()
}

/// Puts a window on every Space, above full-screen apps too, and rounds its corners.
pub fn float(window: &Window, radius: f64) {
    if let Some(native) = native(window) {
        native.setLevel(NSStatusWindowLevel);
        native.setCollectionBehavior(
            NSWindowCollectionBehavior::CanJoinAllSpaces
                | NSWindowCollectionBehavior::FullScreenAuxiliary
                | NSWindowCollectionBehavior::IgnoresCycle,
        );
        native.setAnimationBehavior(NSWindowAnimationBehavior::None);
        native.setHasShadow(true);
    }
    // The pixels that softbuffer shows are opaque, so the layer cuts the corners.
    if let Some(layer) = view(window).and_then(|view| view.layer()) {
        layer.setCornerRadius(radius);
        layer.setMasksToBounds(true);
    }
}

pub fn refresh_shadow(window: &Window) {
    if let Some(native) = native(window) {
        native.invalidateShadow();
    }
}

/// Shows a window without making it key, or the launcher active.
pub fn order_front(window: &Window) {
    if let Some(native) = native(window) {
        native.orderFrontRegardless();
    }
}

/// Returns the app in front, unless that is the launcher itself.
pub fn front() -> Option<Front> {
    let app = NSWorkspace::sharedWorkspace().frontmostApplication()?;
    let pid = u32::try_from(app.processIdentifier())
        .ok()
        .filter(|pid| *pid != std::process::id())?;
    let icon = app
        .bundleURL()
        .and_then(|url| url.path())
        .map(|path| path.to_string().into());
    Some(Front {
        pid,
        name: app.localizedName()?.to_string(),
        icon,
    })
}

pub fn activate(pid: u32) {
    if let Some(app) = NSRunningApplication::runningApplicationWithProcessIdentifier(pid as i32) {
        app.activateWithOptions(NSApplicationActivationOptions::empty());
    }
}

/// The screen with the keyboard focus, in points from the top left of the primary one.
pub fn active_screen() -> Option<Rect> {
    let main_thread = MainThreadMarker::new()?;
    let primary = NSScreen::screens(main_thread).firstObject()?.frame();
    let NSRect { origin, size } = NSScreen::mainScreen(main_thread)?.visibleFrame();
    let top = primary.size.height - origin.y - size.height;
    Some(Rect::from_min_size(
        pos2(origin.x as f32, top as f32),
        vec2(size.width as f32, size.height as f32),
    ))
}

/// The icon of an app bundle as straight RGBA, `side` pixels square.
pub fn app_icon(bundle: &Path, side: u32) -> Option<Vec<u8>> {
    let png = autoreleasepool(|_| {
        let icon =
            NSWorkspace::sharedWorkspace().iconForFile(&NSString::from_str(bundle.to_str()?));
        let mut wanted = NSRect::new(NSPoint::ZERO, NSSize::new(side.into(), side.into()));
        // SAFETY: the rectangle outlives the call, and there are no hints that could be mistyped.
        let image =
            unsafe { icon.CGImageForProposedRect_context_hints(&raw mut wanted, None, None) }?;
        let bitmap = NSBitmapImageRep::initWithCGImage(NSBitmapImageRep::alloc(), &image);
        // SAFETY: an empty dictionary has no value of a wrong type.
        let png = unsafe {
            bitmap.representationUsingType_properties(
                NSBitmapImageFileType::PNG,
                &NSDictionary::new(),
            )
        };
        Some(png?.to_vec())
    })?;
    crate::platform::decode_png(&png, side)
}
