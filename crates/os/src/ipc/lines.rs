//! Messages as JSON, one a line.

use std::io;

use futures_util::{SinkExt, StreamExt};
use serde::{Serialize, de::DeserializeOwned};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio_util::{
    bytes::BytesMut,
    codec::{Decoder, Encoder, Framed, LinesCodec, LinesCodecError},
};

/// A connection or a pipe that carries one JSON value a line.
pub struct Lines<S> {
    framed: Framed<S, Codec>,
    limits_depth: bool,
}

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

impl<S> Lines<S> {
    /// `max_bytes` limits the lines that are received.
    pub fn new(stream: S, max_bytes: usize) -> Self {
        let codec = Codec(LinesCodec::new_with_max_length(max_bytes));
        Self {
            framed: Framed::new(stream, codec),
            limits_depth: true,
        }
    }

    /// Sets no limit on length or nesting, for a peer that has bounded its messages itself.
    pub fn unlimited(stream: S) -> Self {
        Self {
            limits_depth: false,
            ..Self::new(stream, usize::MAX)
        }
    }
}

impl<S: AsyncRead + Unpin> Lines<S> {
    /// Returns the next message, or `None` at the end of the connection. After a malformed line it
    /// goes on with the next. Dropping the future loses nothing.
    pub async fn receive<T: DeserializeOwned>(&mut self) -> Option<Result<T, Malformed>> {
        let line = self.framed.next().await?.map_err(Malformed::Io).flatten();
        Some(line.and_then(|line| {
            let mut json = serde_json::Deserializer::from_str(&line);
            if !self.limits_depth {
                json.disable_recursion_limit();
            }
            let message = T::deserialize(&mut json).and_then(|it| json.end().map(|()| it));
            message.map_err(|error| Malformed::Syntax(error.column()))
        }))
    }
}

impl<S: AsyncWrite + Unpin> Lines<S> {
    pub async fn send(&mut self, message: &impl Serialize) -> io::Result<()> {
        self.send_json(serde_json::to_string(message)?).await
    }

    /// Sends a message that is already one line of JSON.
    pub async fn send_json(&mut self, line: String) -> io::Result<()> {
        self.framed.send(line).await
    }

    /// Answers a peer's [`tell`](Self::tell).
    pub async fn acknowledge(&mut self) -> io::Result<()> {
        self.send(&()).await
    }
}

impl<S: AsyncRead + AsyncWrite + Unpin> Lines<S> {
    /// Sends a message, and waits until the peer has [acknowledged](Self::acknowledge) it.
    pub async fn tell(&mut self, message: &impl Serialize) -> io::Result<()> {
        self.send(message).await?;
        let answer = self.receive().await.ok_or(io::ErrorKind::UnexpectedEof)?;
        answer.map_err(io::Error::other)
    }
}

/// `LinesCodec`, with a bad line as an item. As an error it would end the stream.
struct Codec(LinesCodec);

type Line = Result<String, Malformed>;

impl Codec {
    fn item(&self, decoded: Result<Option<String>, LinesCodecError>) -> Option<Line> {
        let explain = |error| match error {
            LinesCodecError::MaxLineLengthExceeded => Malformed::TooLong(self.0.max_length()),
            LinesCodecError::Io(not_utf8) => Malformed::Io(not_utf8),
        };
        decoded.map_err(explain).transpose()
    }
}

impl Decoder for Codec {
    type Item = Line;
    type Error = io::Error;

    fn decode(&mut self, bytes: &mut BytesMut) -> io::Result<Option<Line>> {
        let decoded = self.0.decode(bytes);
        Ok(self.item(decoded))
    }

    fn decode_eof(&mut self, bytes: &mut BytesMut) -> io::Result<Option<Line>> {
        let decoded = self.0.decode_eof(bytes);
        Ok(self.item(decoded))
    }
}

impl Encoder<String> for Codec {
    type Error = io::Error;

    fn encode(&mut self, line: String, bytes: &mut BytesMut) -> io::Result<()> {
        self.0.encode(line, bytes).map_err(io::Error::other)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;

    #[tokio::test]
    async fn a_bad_line_is_reported_and_the_next_is_read() {
        let mut lines = Lines::new(&b"\"far too long\"\n1 2\n\xff\n7"[..], 8);
        let mut next = async || lines.receive::<u8>().await;
        assert!(matches!(next().await, Some(Err(Malformed::TooLong(8)))));
        assert!(matches!(next().await, Some(Err(Malformed::Syntax(3)))));
        assert!(matches!(next().await, Some(Err(Malformed::Io(_)))));
        assert!(matches!(next().await, Some(Ok(7))));
        assert!(next().await.is_none());
    }

    #[tokio::test]
    async fn only_an_unlimited_connection_takes_deep_nesting() {
        let deep = "[".repeat(200) + &"]".repeat(200);
        let limited = Lines::new(deep.as_bytes(), 1000).receive::<Value>().await;
        let unlimited = Lines::unlimited(deep.as_bytes()).receive::<Value>().await;
        assert!(limited.unwrap().is_err() && unlimited.unwrap().is_ok());
    }
}
