//! Fetches a checkpoint from Hugging Face. `hf-hub` resumes a download that was interrupted.

use std::env;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use hf_hub::Cache;
use hf_hub::api::tokio::{ApiBuilder, Progress};
use tokio::sync::watch;

use super::{Checkpoint, POLL};
use crate::{Error, Event};

const USUAL_PATIENCE: Duration = Duration::from_secs(30);

/// Files below this size arrive too fast for a progress bar to mean anything.
const WORTH_REPORTING: u64 = 5_000_000;

/// Bytes done and bytes in all.
#[derive(Clone)]
struct Meter(watch::Sender<(u64, u64)>);

impl Progress for Meter {
    async fn init(&mut self, size: usize, _: &str) {
        self.0.send_replace((0, size as u64));
    }

    async fn update(&mut self, size: usize) {
        self.0.send_modify(|(done, _)| *done += size as u64);
    }

    async fn finish(&mut self) {}
}

/// Takes each file from the user's Hugging Face cache, or else downloads it into `work`.
pub(super) fn fetch(
    repository: &str,
    work: &Path,
    cancelled: &dyn Fn() -> bool,
    report: &mut dyn FnMut(Event),
) -> Result<Checkpoint, Error> {
    let shared =
        env::var_os("HF_HUB_CACHE").map_or_else(Cache::from_env, |at| Cache::new(at.into()));
    let caches = [shared, Cache::new(work.into())].map(|cache| cache.model(repository.into()));
    Checkpoint::gather(
        |name| match caches.iter().find_map(|cache| cache.get(name)) {
            Some(file) => Ok(file),
            None => download(repository, name, work, cancelled, report),
        },
    )
}

fn download(
    repository: &str,
    name: &str,
    work: &Path,
    cancelled: &dyn Fn() -> bool,
    report: &mut dyn FnMut(Event),
) -> Result<PathBuf, Error> {
    let failed = |cause: String| Error::Download {
        model: repository.into(),
        cause,
    };
    let offline = env::var("HF_HUB_OFFLINE")
        .unwrap_or_default()
        .to_lowercase();
    if ["1", "on", "yes", "true"].contains(&offline.as_str()) {
        return Err(failed("HF_HUB_OFFLINE is set".into()));
    }
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build();
    let runtime = runtime.map_err(|error| failed(error.to_string()))?;
    let api = ApiBuilder::from_env().with_cache_dir(work.into()).build();
    let hub = api
        .map_err(|error| failed(root_cause(&error)))?
        .model(repository.into());

    runtime.block_on(async {
        let (meter, progress) = watch::channel((0, 0));
        let mut transfer = std::pin::pin!(hub.download_with_progress(name, Meter(meter)));
        let (mut seen, mut since) = ((0, 0), Instant::now());
        loop {
            let result = tokio::time::timeout(POLL, &mut transfer).await;
            let (done, total) = *progress.borrow();
            if (done, total) != seen {
                (seen, since) = ((done, total), Instant::now());
                if total >= WORTH_REPORTING {
                    report(Event::Downloading {
                        done: done.min(total),
                        total,
                    });
                }
            }
            let patience = patience(total > 0);
            match result {
                Ok(result) => return result.map_err(|error| failed(root_cause(&error))),
                Err(_) if cancelled() => return Err(Error::Cancelled),
                Err(_) if since.elapsed() > patience => {
                    return Err(failed(format!("nothing arrived for {patience:?}")));
                }
                Err(_) => {}
            }
        }
    })
}

/// How long the server may be silent, by the variables that Hugging Face's other clients read.
fn patience(transferring: bool) -> Duration {
    let variable = if transferring {
        "HF_HUB_DOWNLOAD_TIMEOUT"
    } else {
        "HF_HUB_ETAG_TIMEOUT"
    };
    let seconds = env::var(variable).ok().and_then(|text| text.parse().ok());
    seconds.map_or(USUAL_PATIENCE, Duration::from_secs)
}

fn root_cause(error: &dyn std::error::Error) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}
