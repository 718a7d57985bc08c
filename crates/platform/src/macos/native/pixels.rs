//! A window's pixels from `screencapture`, which follows Apple's capture APIs from one macOS to the
//! next, and their text from Vision.

use std::{io::Cursor, process::Stdio};

use image::ImageFormat;
use objc2::AnyThread;
use objc2_foundation::{NSArray, NSData, NSDictionary};
use objc2_vision::{
    VNImageRequestHandler, VNRecognizeTextRequest, VNRequest, VNRequestTextRecognitionLevel,
};
use tokio::process::Command;

use crate::{
    Deadline, Error, Result, RgbImage, WindowId, folders, macos::backend::system::TextLine,
};

pub async fn capture(window: WindowId, deadline: &Deadline) -> Result<RgbImage> {
    let failed = |why: &dyn std::fmt::Display| Error::failed(format!("no screenshot: {why}"));
    let folder = folders::runtime().and_then(tempfile::tempdir_in);
    let folder = folder.map_err(|error| failed(&error))?;
    let file = folder.path().join("window.png");
    let mut command = Command::new("/usr/sbin/screencapture");
    // No sound, no shadow.
    command.args(["-x", "-o", "-t", "png", "-l", &window.0.to_string()]);
    command.arg(&file).stdin(Stdio::null()).kill_on_drop(true);
    let output = deadline.run(command.output()).await?;
    let output = output.map_err(|error| failed(&error))?;
    if !output.status.success() || !file.exists() {
        return Err(failed(&String::from_utf8_lossy(&output.stderr).trim()));
    }
    Ok(image::open(&file).map_err(|e| failed(&e))?.into_rgb8())
}

pub fn recognize(image: &RgbImage) -> Result<Vec<TextLine>> {
    let failed = |why: &dyn std::fmt::Display| Error::failed(format!("Vision failed: {why}"));
    let mut png = Cursor::new(Vec::new());
    let encoded = image.write_to(&mut png, ImageFormat::Png);
    encoded.map_err(|error| failed(&error))?;
    let request = VNRecognizeTextRequest::new();
    request.setRecognitionLevel(VNRequestTextRecognitionLevel::Accurate);
    // Labels and file names are not prose.
    request.setUsesLanguageCorrection(false);
    if objc2::available!(macos = 13.0) {
        request.setAutomaticallyDetectsLanguage(true);
    }
    let handler = VNImageRequestHandler::initWithData_options(
        VNImageRequestHandler::alloc(),
        &NSData::with_bytes(png.get_ref()),
        &NSDictionary::new(),
    );
    let done = handler.performRequests_error(&NSArray::<VNRequest>::from_slice(&[&request]));
    done.map_err(|error| failed(&error.localizedDescription()))?;
    let found = request.results().unwrap_or_default();
    let lines = found.iter().filter_map(|line| {
        // SAFETY: it reads a property of a finished observation.
        let place = unsafe { line.boundingBox() };
        Some(TextLine {
            text: line.topCandidates(1).firstObject()?.string().to_string(),
            x: place.origin.x,
            y: place.origin.y,
            width: place.size.width,
            height: place.size.height,
        })
    });
    Ok(lines.collect())
}
