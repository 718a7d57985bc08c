//! The system keyring: Keychain on macOS, the Secret Service on Linux.

use std::time::Duration;

use keyring::Entry;

use crate::{Error, Result};

/// A locked keyring asks the user for their password.
const UNLOCK_TIME: Duration = Duration::from_secs(60);

pub async fn get(name: &str) -> Result<Option<String>> {
    with_entry(name, Entry::get_password).await
}

pub async fn set(name: &str, secret: &str) -> Result<()> {
    let secret = secret.to_owned();
    let stored = with_entry(name, move |entry| entry.set_password(&secret)).await?;
    stored.ok_or_else(|| {
        Error::Failed("there is no default keyring to store it in; create one".into())
    })
}

/// Whether there was one to remove.
pub async fn remove(name: &str) -> Result<bool> {
    Ok(with_entry(name, Entry::delete_credential).await?.is_some())
}

async fn with_entry<T: Send + 'static>(
    name: &str,
    work: impl FnOnce(&Entry) -> keyring::Result<T> + Send + 'static,
) -> Result<Option<T>> {
    let name = name.to_owned();
    let (sender, receiver) = tokio::sync::oneshot::channel();
    // Not the runtime's pool: a runtime waits for those threads when it ends.
    std::thread::spawn(move || {
        sender.send(Entry::new("deskhand", &name).and_then(|entry| work(&entry)))
    });
    match tokio::time::timeout(UNLOCK_TIME, receiver).await {
        Ok(Ok(Ok(value))) => Ok(Some(value)),
        Ok(Ok(Err(keyring::Error::NoEntry))) => Ok(None),
        Ok(Ok(Err(error))) => Err(Error::Failed(format!(
            "the system keyring cannot be used ({error}). Unlock it; on Linux, one such as \
             gnome-keyring or KWallet must be running"
        ))),
        _ => Err(Error::Unresponsive(
            "the system keyring does not answer; unlock it",
        )),
    }
}
