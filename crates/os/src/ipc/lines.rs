//! Messages as JSON, one a line.

use std::io;

use futures_util::{SinkExt, StreamExt};
use serde::{Serialize, de::DeserializeOwned};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio_util::codec::{Framed, LinesCodec, LinesCodecError};

/// A connection that carries one JSON value a line.
pub struct Lines<S>(Framed<S, LinesCodec>);

/// Why a line was refused. It never quotes the line, which could hold a password.
#[derive(Debug, thiserror::Error)]
pub enum Malformed {
    #[error("the line is longer than the limit of {} MiB", .0 >> 20)]
    TooLong(usize),
    #[error("the line is not a request (at column {0})")]
    Syntax(usize),
    #[error(transparent)]
    Io(io::Error),
}

impl<S: AsyncRead + AsyncWrite + Unpin> Lines<S> {
    /// `max_bytes` limits the lines that are received.
    pub fn new(stream: S, max_bytes: usize) -> Self {
        let codec = LinesCodec::new_with_max_length(max_bytes);
        Self(Framed::new(stream, codec))
    }

    /// The next message, or `None` at the end of the connection. Dropping the future loses nothing.
    pub async fn receive<T: DeserializeOwned>(&mut self) -> Option<Result<T, Malformed>> {
        Some(match self.0.next().await? {
            Ok(text) => {
                serde_json::from_str(&text).map_err(|error| Malformed::Syntax(error.column()))
            }
            Err(LinesCodecError::MaxLineLengthExceeded) => {
                Err(Malformed::TooLong(self.0.codec().max_length()))
            }
            Err(LinesCodecError::Io(error)) => Err(Malformed::Io(error)),
        })
    }

    pub async fn send(&mut self, message: &impl Serialize) -> io::Result<()> {
        let line = serde_json::to_string(message)?;
        self.0.send(line).await.map_err(io::Error::other)
    }
}
