//! Hands out the numbers of refs, so that no later service gives one of them again.

use std::{
    fs::File,
    io::{Read, Seek, Write},
    ops::Range,
    path::PathBuf,
    time::{Duration, SystemTime},
};

use deskhand_os::folders;

/// A larger number in a file is damage, and would soon overflow.
const LARGEST: u64 = 1 << 53;
/// Where the clock's numbers start: the year 2026.
const CLOCK_START: Duration = Duration::from_secs(1_767_225_600);
/// No app is read as fast as one element in this time.
const CLOCK_TICK: Duration = Duration::from_micros(10);

/// The next free number is in two files, so that either may be damaged or lost. The first is shared
/// with the services of the user's other desktops.
pub(crate) struct Counter {
    files: [PathBuf; 2],
    free: Range<u64>,
}

impl Counter {
    pub fn new(files: [PathBuf; 2]) -> Self {
        Self { files, free: 1..1 }
    }

    /// `coming` is how many more are about to be asked for, to spare the files a write for each.
    pub fn next(&mut self, coming: u64) -> u64 {
        const SPARE: u64 = 50;
        if self.free.is_empty() {
            self.reserve(coming + SPARE);
        }
        self.free.start += 1;
        self.free.start - 1
    }

    fn reserve(&mut self, count: u64) {
        let was_used = self.files.iter().any(|file| file.exists());
        let open = |path| {
            let file = folders::private_file().read(true).write(true).open(path);
            file.ok().filter(|file| file.lock().is_ok())
        };
        let mut files: Vec<File> = self.files.iter().filter_map(open).collect();
        let stored = files.iter_mut().filter_map(read).max();
        let known = stored.or((!was_used).then_some(1));
        let mut first = known.unwrap_or_else(by_clock).max(self.free.end);
        let written = files
            .iter_mut()
            .filter_map(|file| write(file, first + count));
        if written.count() == 0 {
            first = first.max(by_clock());
        }
        self.free = first..first + count;
    }
}

fn read(file: &mut File) -> Option<u64> {
    let mut text = String::new();
    file.take(64).read_to_string(&mut text).ok()?;
    text.trim().parse().ok().filter(|&number| number < LARGEST)
}

fn write(file: &mut File, number: u64) -> Option<()> {
    let text = format!("{number}\n");
    file.rewind().ok()?;
    file.write_all(text.as_bytes()).ok()?;
    file.set_len(text.len() as u64).ok()
}

/// A number above all that were given, for when neither file tells which those are.
fn by_clock() -> u64 {
    let elapsed = (SystemTime::UNIX_EPOCH + CLOCK_START).elapsed();
    elapsed.unwrap_or_default().div_duration_f64(CLOCK_TICK) as u64
}

#[cfg(test)]
mod tests {
    use std::{fs, path::Path};

    use super::*;

    #[test]
    fn no_damage_to_its_files_brings_a_number_back() {
        let block = |file: &Path| fs::remove_file(file).and_then(|()| fs::create_dir(file));
        type Damage<'a> = &'a dyn Fn(&Path) -> std::io::Result<()>;
        let damages: [Damage; 5] = [
            &|file| fs::write(file, ""),
            &|file| fs::write(file, b"\xff not a number, and longer than one"),
            &|file| fs::write(file, u64::MAX.to_string()),
            &block,
            &|file| fs::remove_file(file),
        ];
        for (index, damage) in damages.iter().enumerate() {
            // With both files removed, nothing tells it from a first start.
            for damaged in 1..=if index == 4 { 1 } else { 2 } {
                let folder = tempfile::tempdir().unwrap();
                let files = ["a", "b"].map(|name| folder.path().join(name));
                let next_service = || Counter::new(files.clone()).next(0);
                assert_eq!(next_service(), 1);
                files[..damaged]
                    .iter()
                    .for_each(|file| damage(file).unwrap());
                let second = next_service();
                assert!(
                    second > 1 && (second < 100 || damaged == 2),
                    "{index}: {second}"
                );
                while by_clock() <= second {}
                assert!(next_service() > second, "{index}");
            }
        }
    }
}
