//! A window's pixels, cut from a copy of the output that it is on.

use std::{
    os::{fd::AsFd, unix::fs::FileExt},
    time::Duration,
};

use deskhand_tree::Rect;
use image::imageops;
use wayland_client::{
    Connection, Dispatch, QueueHandle, WEnum,
    protocol::{
        wl_output::Transform,
        wl_shm::{Format, WlShm},
    },
};
use wayland_protocols_wlr::screencopy::v1::client::{
    zwlr_screencopy_frame_v1::{self as frame, Flags, ZwlrScreencopyFrameV1},
    zwlr_screencopy_manager_v1::ZwlrScreencopyManagerV1,
};

use super::{
    link::{Link, LinkState, shared_memory},
    sway::{Scene, Sway, View},
};
use crate::{
    Error, HANG_TIME, Result, RgbImage, Screenshot, WindowId,
    linux::display::{Job, blank, process},
};

/// sway reports a new layout at once, and draws it when the apps are ready or after 0.2 s. It may
/// first have to finish the layout before.
const LAYOUT_DELAY: Duration = Duration::from_millis(450);

/// What the compositor has reported about the frame that is being copied.
#[derive(Default)]
pub struct FrameState {
    buffer_layout: Option<BufferLayout>,
    upside_down: bool,
    succeeded: Option<bool>,
}

#[derive(Clone, Copy)]
struct BufferLayout {
    format: Format,
    width: u32,
    height: u32,
    stride: u32,
}

pub fn window(link: &mut Link, sway: &Sway, id: WindowId, job: &Job) -> Result<Screenshot> {
    let mut taken = None;
    job.until(HANG_TIME * 2, || {
        taken = capture_if_still(link, sway, id, job)?;
        Ok(taken.is_some())
    })?;
    taken.ok_or_else(|| Error::failed("windows kept moving while the picture was taken; try again"))
}

/// Captures a window. `None` if any window moved meanwhile, as a new one does when sway first draws
/// its title bar.
fn capture_if_still(
    link: &mut Link,
    sway: &Sway,
    id: WindowId,
    job: &Job,
) -> Result<Option<Screenshot>> {
    let scene = sway.scene()?;
    let view = scene.view(id)?;
    let in_front =
        (scene.views.iter()).any(|it| it.owned.window.active && it.owned.pid == view.owned.pid);
    if !view.visible || (!in_front && covers(&scene, view).next().is_some()) {
        return Err(Error::unsupported(
            "the window is covered, or on another workspace",
        ));
    }
    let parts = scene.outputs.iter().filter_map(|(name, area)| {
        Some((name, area, view.owned.window.bounds.intersection(*area)?))
    });
    let (output, area, bounds) = parts
        .max_by_key(|(.., part)| i64::from(part.width) * i64::from(part.height))
        .ok_or_else(|| Error::failed("the window is off the screen; move it back first"))?;
    let region = Rect {
        x: bounds.x - area.x,
        y: bounds.y - area.y,
        ..bounds
    };
    let has_changed = || Ok(!sway.scene()?.is_laid_out_as(&scene));
    if job.until(LAYOUT_DELAY, has_changed)? {
        return Ok(None);
    }
    process::wait_for_drawing(view.owned.pid, job, || link.round_trip())?;
    let image = copy(link, Some(output.as_str()), region, job)?;
    if has_changed()? {
        return Ok(None);
    }
    let mut screenshot = Screenshot { image, bounds };
    for cover in covers(&scene, view) {
        blank(&mut screenshot, cover);
    }
    Ok(Some(screenshot))
}

fn covers<'a>(scene: &'a Scene, view: &'a View) -> impl Iterator<Item = Rect> + 'a {
    let above = scene
        .views
        .iter()
        .filter(|it| it.visible && it.layer > view.layer);
    above.filter_map(|it| it.outer.intersection(view.owned.window.bounds))
}

/// Copies a region of the named output, or of the only one.
pub fn copy(link: &mut Link, name: Option<&str>, region: Rect, job: &Job) -> Result<RgbImage> {
    link.state.frame = FrameState::default();
    let mut outputs = link.outputs()?.iter();
    let output = outputs.find(|it| name.is_none_or(|name| it.name == name));
    let output = output.ok_or_else(|| Error::failed("screenshots need sway 1.7 or later"))?;
    let (output, transform) = (output.proxy.clone(), output.transform);

    let manager: ZwlrScreencopyManagerV1 = link.bind()?;
    let Rect {
        x,
        y,
        width,
        height,
    } = region;
    let frame = manager.capture_output_region(0, &output, x, y, width, height, &link.handle(), ());
    let image = receive(link, &frame, job);
    frame.destroy();
    manager.destroy();
    Ok(upright(image?, transform))
}

fn receive(link: &mut Link, frame: &ZwlrScreencopyFrameV1, job: &Job) -> Result<RgbImage> {
    let refused =
        || Error::failed("the compositor gave no picture; the screen may be switched off");
    let no_memory =
        |error: std::io::Error| Error::failed(format!("no memory for a picture: {error}"));
    link.round_trip()?;
    let BufferLayout {
        format,
        width,
        height,
        stride,
    } = link.state.frame.buffer_layout.ok_or_else(refused)?;
    // Where each colour's eight highest bits start in a pixel.
    let shifts = match format {
        Format::Xrgb8888 | Format::Argb8888 => [16, 8, 0],
        Format::Xbgr8888 | Format::Abgr8888 => [0, 8, 16],
        Format::Xrgb2101010 | Format::Argb2101010 => [22, 12, 2],
        Format::Xbgr2101010 | Format::Abgr2101010 => [2, 12, 22],
        other => {
            return Err(Error::failed(format!(
                "pixels in the format {other:?} cannot be read"
            )));
        }
    };
    let size = stride
        .checked_mul(height)
        .and_then(|size| i32::try_from(size).ok());
    let size = size.filter(|size| *size > 0).ok_or_else(refused)?;
    let memory = shared_memory().map_err(no_memory)?;
    memory.set_len(size as u64).map_err(no_memory)?;
    let shm = match link.state.shm.clone() {
        Some(shm) => shm,
        None => link.bind::<WlShm>()?,
    };
    link.state.shm = Some(shm.clone());
    let pool = shm.create_pool(memory.as_fd(), size, &link.handle(), ());
    let buffer = pool.create_buffer(
        0,
        width as i32,
        height as i32,
        stride as i32,
        format,
        &link.handle(),
        (),
    );
    frame.copy(&buffer);
    let waited = job.until(HANG_TIME, || {
        link.round_trip()
            .map(|()| link.state.frame.succeeded.is_some())
    });
    buffer.destroy();
    pool.destroy();
    if !waited? || link.state.frame.succeeded != Some(true) {
        return Err(refused());
    }

    let mut bytes = vec![0; size as usize];
    memory.read_exact_at(&mut bytes, 0).map_err(no_memory)?;
    let mut rows: Vec<_> = bytes.chunks(stride as usize).collect();
    if link.state.frame.upside_down {
        rows.reverse();
    }
    let mut rgb = Vec::with_capacity(bytes.len());
    for row in rows {
        for pixel in row.as_chunks().0.iter().take(width as usize) {
            let pixel = u32::from_le_bytes(*pixel);
            rgb.extend_from_slice(&[
                (pixel >> shifts[0]) as u8,
                (pixel >> shifts[1]) as u8,
                (pixel >> shifts[2]) as u8,
            ]);
        }
    }
    RgbImage::from_raw(width, height, rgb).ok_or_else(refused)
}

/// Undoes the monitor's rotation and mirroring, which a copy includes.
fn upright(image: RgbImage, transform: Transform) -> RgbImage {
    const MIRRORED: u32 = 4;
    let bits = u32::from(transform);
    let turned = match bits % MIRRORED {
        1 => imageops::rotate90(&image),
        2 => imageops::rotate180(&image),
        3 => imageops::rotate270(&image),
        _ => image,
    };
    if bits >= MIRRORED {
        imageops::flip_horizontal(&turned)
    } else {
        turned
    }
}

impl Dispatch<ZwlrScreencopyFrameV1, ()> for LinkState {
    fn event(
        state: &mut Self,
        _: &ZwlrScreencopyFrameV1,
        event: frame::Event,
        (): &(),
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
        let frame = &mut state.frame;
        match event {
            frame::Event::Buffer {
                format: WEnum::Value(format),
                width,
                height,
                stride,
            } => {
                frame.buffer_layout = Some(BufferLayout {
                    format,
                    width,
                    height,
                    stride,
                });
            }
            frame::Event::Flags {
                flags: WEnum::Value(flags),
            } => frame.upside_down = flags.contains(Flags::YInvert),
            frame::Event::Ready { .. } => frame.succeeded = Some(true),
            frame::Event::Failed => frame.succeeded = Some(false),
            _ => {}
        }
    }
}
