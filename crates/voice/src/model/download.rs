//! Fetches a checkpoint from Hugging Face, and resumes a download that was interrupted.
//!
//! `hf-hub` supplies the endpoint, the token and the shared cache. Its own transfer has no deadline,
//! and asks for a file's details in a way that mirrors do not answer, so its client is driven here.

use std::env;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use hf_hub::Cache;
use hf_hub::api::tokio::ApiBuilder;
use reqwest::StatusCode;
use reqwest::header::{CONTENT_LENGTH, ETAG, RANGE};

use super::{Checkpoint, POLL};
use crate::{Error, Event};

type Failure = Box<dyn std::error::Error>;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);

/// Files below this size arrive too fast for a progress bar to mean anything.
const MIN_PROGRESS_BYTES: u64 = 5_000_000;

/// Takes each file from the user's Hugging Face cache, or else downloads it into `work`.
pub(super) fn fetch(
    repository: &str,
    work: &Path,
    cancelled: &dyn Fn() -> bool,
    report: &mut dyn FnMut(Event),
) -> Result<Checkpoint, Error> {
    let shared =
        env::var_os("HF_HUB_CACHE").map_or_else(Cache::from_env, |at| Cache::new(at.into()));
    let shared = shared.model(repository.into());
    let mut download = Download {
        repository,
        work,
        cancelled,
        report,
    };
    let checkpoint = Checkpoint::gather(|name| match shared.get(name) {
        Some(file) => Ok(file),
        None => (tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()?)
        .block_on(download.file(name)),
    });
    checkpoint.map_err(|failure| Error::Download {
        model: repository.into(),
        cause: root_cause(&*failure),
    })
}

struct Download<'a> {
    repository: &'a str,
    work: &'a Path,
    cancelled: &'a dyn Fn() -> bool,
    report: &'a mut dyn FnMut(Event),
}

impl Download<'_> {
    async fn file(&mut self, name: &str) -> Result<PathBuf, Failure> {
        let offline = env::var("HF_HUB_OFFLINE")
            .unwrap_or_default()
            .to_lowercase();
        if ["1", "on", "yes", "true"].contains(&offline.as_str()) {
            return Err("HF_HUB_OFFLINE is set".into());
        }
        let api = ApiBuilder::from_env().build()?;
        let url = api.model(self.repository.into()).url(name);
        let details = self
            .with_timeout("HF_HUB_ETAG_TIMEOUT", api.client().head(&url).send())
            .await?;
        let details = details.error_for_status()?;
        let header = |name| details.headers().get(name)?.to_str().ok();
        let total: Option<u64> = header(CONTENT_LENGTH).and_then(|length| length.parse().ok());
        let version = header(ETAG)
            .unwrap_or_default()
            .chars()
            .filter(char::is_ascii_alphanumeric);

        // Each version has its own folder, so that a resumed download never mixes two.
        let path = self
            .work
            .join(version.take(64).collect::<String>())
            .join(name);
        fs::create_dir_all(path.with_file_name(""))?;
        let mut file = File::options().create(true).append(true).open(&path)?;
        let mut done = file.metadata()?.len();
        if total == Some(done) {
            return Ok(path);
        }
        let mut request = api.client().get(&url);
        if total.is_some_and(|total| (1..total).contains(&done)) {
            request = request.header(RANGE, format!("bytes={done}-"));
        }
        let mut response = self
            .with_timeout("HF_HUB_DOWNLOAD_TIMEOUT", request.send())
            .await?
            .error_for_status()?;
        if response.status() != StatusCode::PARTIAL_CONTENT {
            file.set_len(0)?;
            done = 0;
        }

        let mut reported: Option<Instant> = None;
        while let Some(bytes) = self
            .with_timeout("HF_HUB_DOWNLOAD_TIMEOUT", response.chunk())
            .await?
        {
            file.write_all(&bytes)?;
            done += bytes.len() as u64;
            if let Some(total) = total.filter(|&total| total >= MIN_PROGRESS_BYTES)
                && (done == total || reported.is_none_or(|at| at.elapsed() > POLL))
            {
                (self.report)(Event::Downloading { done, total });
                reported = Some(Instant::now());
            }
        }
        match total.is_none_or(|total| total == done) {
            true => Ok(path),
            false => Err("the connection closed early".into()),
        }
    }

    /// Awaits the server, with the timeout in seconds that this environment variable sets for all
    /// Hugging Face clients.
    async fn with_timeout<T>(
        &self,
        variable: &str,
        answer: impl Future<Output = reqwest::Result<T>>,
    ) -> Result<T, Failure> {
        let seconds = env::var(variable).ok().and_then(|text| text.parse().ok());
        let timeout = seconds.map_or(DEFAULT_TIMEOUT, Duration::from_secs);
        let (asked, mut answer) = (Instant::now(), std::pin::pin!(answer));
        while !(self.cancelled)() {
            match tokio::time::timeout(POLL, &mut answer).await {
                Ok(answer) => return Ok(answer?),
                Err(_) if asked.elapsed() > timeout => {
                    return Err(format!("nothing arrived for {timeout:?}").into());
                }
                Err(_) => {}
            }
        }
        Err(Error::Cancelled.into())
    }
}

fn root_cause(error: &dyn std::error::Error) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}
