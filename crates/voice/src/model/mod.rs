//! Finds a speech model, and downloads and converts it for whisper.cpp.

mod convert;
mod download;
mod safetensors;

use std::fs::{self, File, TryLockError};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::{Error, Event};

/// Part of a converted file's name, so that a change to the conversion makes new files.
const CONVERSION: &str = "v1";

const SIZES: [&str; 11] = [
    "tiny",
    "tiny.en",
    "base",
    "base.en",
    "small",
    "small.en",
    "medium",
    "medium.en",
    "large-v2",
    "large-v3",
    "large-v3-turbo",
];

/// How often a wait checks whether the request was cancelled.
const POLL: Duration = Duration::from_millis(100);

/// The files of a Whisper model as Hugging Face keeps it.
struct Checkpoint {
    config: PathBuf,
    vocabulary: PathBuf,
    weights: PathBuf,
}

impl Checkpoint {
    fn gather<E>(mut file: impl FnMut(&str) -> Result<PathBuf, E>) -> Result<Self, E> {
        Ok(Self {
            config: file("config.json")?,
            vocabulary: file("vocab.json")?,
            weights: file("model.safetensors")?,
        })
    }
}

#[derive(Debug, PartialEq)]
pub(crate) enum Source {
    /// A file in whisper.cpp's own format.
    File(PathBuf),
    /// A folder with a [`Checkpoint`].
    Folder(PathBuf),
    /// A repository on Hugging Face.
    Hub(String),
}

impl Source {
    pub fn named(name: &str) -> Result<Self, Error> {
        let size = name.to_lowercase();
        if SIZES.contains(&size.as_str()) {
            return Ok(Self::Hub(format!("openai/whisper-{size}")));
        }
        let path = match (name.strip_prefix("~/"), std::env::home_dir()) {
            (Some(rest), Some(home)) => home.join(rest),
            _ => name.into(),
        };
        let is_hub_word = |word: &str| {
            word.starts_with(|c: char| c.is_ascii_alphanumeric())
                && word
                    .chars()
                    .all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        };
        let is_repository = name.split_once('/').is_some_and(|(owner, model)| {
            is_hub_word(owner) && is_hub_word(model) && !model.ends_with(".bin")
        });
        match path.canonicalize() {
            Ok(path) if path.is_dir() => Ok(Self::Folder(path)),
            Ok(_) if name.ends_with("model.safetensors") => {
                let folder = std::path::absolute(&path)
                    .unwrap_or(path)
                    .with_file_name("");
                Ok(Self::Folder(folder))
            }
            Ok(path) => Ok(Self::File(path)),
            Err(_) if is_repository => Ok(Self::Hub(name.into())),
            Err(_) => Err(Error::UnknownModel(name.into())),
        }
    }

    /// The file that whisper.cpp loads. It may not exist yet.
    pub fn file(&self, models: &Path) -> PathBuf {
        let name = match self {
            Self::File(file) => return file.clone(),
            Self::Hub(repository) => repository.replace('/', "--"),
            Self::Folder(folder) => {
                let weights = fs::metadata(folder.join("model.safetensors"));
                let mut identity = DefaultHasher::new();
                (folder, weights.and_then(|w| w.modified()).ok()).hash(&mut identity);
                format!("local-{:016x}", identity.finish())
            }
        };
        models.join(format!("{name}.{CONVERSION}.bin"))
    }

    /// Downloads and converts the model if need be. Its file appears whole or not at all.
    pub fn prepare(
        &self,
        models: &Path,
        cancelled: &dyn Fn() -> bool,
        report: &mut dyn FnMut(Event),
    ) -> Result<PathBuf, Error> {
        let file = self.file(models);
        if file.is_file() {
            return Ok(file);
        }
        let bad = |path: &Path, cause: io::Error| Error::BadModel {
            path: path.into(),
            cause: cause.to_string(),
        };
        let _lock = lock_model(&file, cancelled)
            .map_err(|e| bad(models, e))?
            .ok_or(Error::Cancelled)?;
        if file.is_file() {
            return Ok(file);
        }

        let work = file.with_extension("download");
        let (checkpoint, origin) = match self {
            Self::Hub(repository) => (
                download::fetch(repository, &work, cancelled, report)?,
                models,
            ),
            Self::Folder(path) | Self::File(path) => (
                Checkpoint::gather(|name| Ok::<_, Error>(path.join(name)))?,
                path.as_path(),
            ),
        };
        let unfinished = file.with_extension("part");
        let converted = convert::convert(&checkpoint, &unfinished)
            .and_then(|()| fs::rename(&unfinished, &file));
        // Clean up after a failure too, or a damaged download would be reused every time.
        let _ = fs::remove_dir_all(&work);
        let _ = fs::remove_file(&unfinished);
        converted.map(|()| file).map_err(|cause| bad(origin, cause))
    }
}

/// Takes the lock that keeps other processes from preparing the same file. Returns `None` if
/// cancelled first.
fn lock_model(file: &Path, cancelled: &dyn Fn() -> bool) -> io::Result<Option<File>> {
    fs::create_dir_all(file.with_file_name(""))?;
    let lock = File::create(file.with_extension("lock"))?;
    while !cancelled() {
        match lock.try_lock() {
            Ok(()) => return Ok(Some(lock)),
            Err(TryLockError::WouldBlock) => std::thread::sleep(POLL),
            Err(TryLockError::Error(error)) => return Err(error),
        }
    }
    Ok(None)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_a_size_a_path_or_a_repository() {
        let hub = |name: &str| Source::Hub(name.into());
        assert_eq!(
            Source::named("Base.EN").unwrap(),
            hub("openai/whisper-base.en")
        );
        assert_eq!(
            Source::named("someone/whisper-x").unwrap(),
            hub("someone/whisper-x")
        );
        assert!(matches!(Source::named("src/model"), Ok(Source::Folder(_))));
        assert!(matches!(Source::named("Cargo.toml"), Ok(Source::File(_))));
        for missing in [
            "",
            "huge",
            "/no/such",
            "../up",
            "models/ggml-base.bin",
            "a/b/c",
        ] {
            assert!(Source::named(missing).is_err(), "{missing}");
        }
    }
}
