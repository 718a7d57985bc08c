//! Dumps and screenshots. They hold what is on the user's screen, so none is kept for long.

use std::{
    collections::VecDeque,
    fs,
    io::{self, Cursor, Write},
    path::PathBuf,
    time::{Duration, UNIX_EPOCH},
};

use deskhand_desktop::reply::Picture;
use deskhand_tree::Point;
use image::{ImageFormat, ImageResult, Rgb};
use parking_lot::Mutex;
use tempfile::TempPath;

const KEPT_FILES: usize = 100;
/// For the files of a server that was killed.
const LIFETIME: Duration = Duration::from_secs(3600);
const MARK_RADIUS: f64 = 12.0;

pub struct Files {
    folder: PathBuf,
    kept: Mutex<VecDeque<TempPath>>,
}

impl Files {
    pub fn new(folder: PathBuf) -> Self {
        let files = Self {
            folder,
            kept: Mutex::default(),
        };
        files.remove_old();
        files
    }

    pub fn clear(&self) {
        self.kept.lock().clear();
    }

    /// Writes `<milliseconds>_<tool>.txt`, and the same name with `.png` if there is a picture.
    pub fn write(
        &self,
        tool: &str,
        dump: &str,
        png: Option<&[u8]>,
    ) -> io::Result<(PathBuf, Option<PathBuf>)> {
        self.remove_old();
        let mut stamp = UNIX_EPOCH.elapsed().unwrap_or_default().as_millis();
        let text = loop {
            match self.create(&format!("{stamp}_{tool}.txt"), dump.as_bytes()) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => stamp += 1,
                other => break other?,
            }
        };
        let picture = png.map(|png| self.create(&format!("{stamp}_{tool}.png"), png));
        Ok((text, picture.transpose()?))
    }

    fn create(&self, name: &str, bytes: &[u8]) -> io::Result<PathBuf> {
        let mut file = tempfile::Builder::new()
            .prefix(name)
            .rand_bytes(0)
            .tempfile_in(&self.folder)?;
        file.write_all(bytes)?;
        let path = file.path().to_owned();
        let mut kept = self.kept.lock();
        kept.push_front(file.into_temp_path());
        kept.truncate(KEPT_FILES);
        Ok(path)
    }

    fn remove_old(&self) {
        for file in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            let written = file.metadata().and_then(|file| file.modified());
            if written.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > LIFETIME)) {
                let _ = fs::remove_file(file.path());
            }
        }
    }
}

/// The picture's bytes, with a red ring and cross-hair at a point of the screen.
pub fn marked(picture: &Picture, mark: Option<Point>) -> ImageResult<Vec<u8>> {
    let mut png = fs::read(&picture.path)?;
    let Some(mark) = mark.filter(|mark| picture.bounds.contains(*mark)) else {
        return Ok(png);
    };
    let mut image = image::load_from_memory(&png)?.into_rgb8();
    let pixels = |points: i32| (f64::from(points) / picture.scale) as i32;
    let (x, y) = (
        pixels(mark.x - picture.bounds.x),
        pixels(mark.y - picture.bounds.y),
    );
    let reach = pixels(MARK_RADIUS as i32 + 4);
    for (across, down) in
        (-reach..=reach).flat_map(|across| (-reach..=reach).map(move |down| (across, down)))
    {
        let [a, b] = [across, down].map(|offset| f64::from(offset).abs() * picture.scale);
        let is_inked = a.min(b) <= 1.0 || (a.hypot(b) - MARK_RADIUS).abs() <= 1.0;
        let pixel =
            image.get_pixel_mut_checked((x + across).cast_unsigned(), (y + down).cast_unsigned());
        if let Some(pixel) = pixel.filter(|_| is_inked) {
            *pixel = Rgb([255, 0, 0]);
        }
    }
    png.clear();
    image.write_to(&mut Cursor::new(&mut png), ImageFormat::Png)?;
    Ok(png)
}
