//! The only module that knows the ACP library.
//!
//! Messages stay plain JSON: both adapters rely on extensions, and a message must not be lost
//! because another agent spells one field differently.

use std::io;

use agent_client_protocol::v1::{ConnectionTo, Responder};
use agent_client_protocol::{
    Agent, Client, Error, Lines, UntypedMessage, is_incoming_transport_closed,
    on_receive_notification, on_receive_request,
};
use deskhand_chat::Report;
use futures_util::{SinkExt, TryStreamExt};
use serde_json::{Value, json};
use tokio::process::{ChildStdin, ChildStdout};
use tokio::sync::mpsc;
use tokio_util::codec::{FramedRead, FramedWrite, LinesCodec};

use crate::text::one_line;

/// A screenshot comes back inside a tool call's update, up to three times over.
const MAX_MESSAGE_BYTES: usize = 64 << 20;
const AUTH_REQUIRED: i32 = -32000;
const NOT_FOUND: i32 = -32002;

/// A message that arrives unasked, from the agent or from one of its MCP servers.
pub(crate) enum Incoming {
    Notification { method: String, params: Value },
    Permission { params: Value, reply: Reply },
    Report(Report),
}

/// The way to answer a permission request. Dropping it refuses.
pub(crate) struct Reply(Option<Box<Responder<Value>>>);

impl Reply {
    pub fn choose(mut self, option: &str) {
        self.send(json!({"outcome": "selected", "optionId": option}));
    }

    fn send(&mut self, outcome: Value) {
        if let Some(responder) = self.0.take() {
            // This fails only if the agent has ended, and then needs no answer.
            let _ = responder.respond(json!({"outcome": outcome}));
        }
    }
}

impl Drop for Reply {
    fn drop(&mut self) {
        self.send(json!({"outcome": "cancelled"}));
    }
}

#[derive(Debug)]
pub(crate) enum Failure {
    Closed,
    AuthRequired,
    NotFound(String),
    Refused(String),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        if is_incoming_transport_closed(&error) {
            return Self::Closed;
        }
        if i32::from(error.code) == AUTH_REQUIRED {
            return Self::AuthRequired;
        }
        let data = error.data.unwrap_or_default();
        let details = [&data["details"], &data["message"], &data];
        let details = details.into_iter().find_map(Value::as_str);
        let why = one_line(details.unwrap_or(&error.message), 500);
        match i32::from(error.code) {
            NOT_FOUND => Self::NotFound(why),
            _ => Self::Refused(why),
        }
    }
}

#[derive(Clone)]
pub(crate) struct Connection(ConnectionTo<Agent>);

impl Connection {
    pub async fn request(&self, method: &str, params: Value) -> Result<Value, Failure> {
        let request = UntypedMessage::new(method, params)?;
        Ok(self.0.send_request(request).block_task().await?)
    }

    pub fn notify(&self, method: &str, params: Value) {
        let method = method.into();
        // If the connection has closed, the pending request reports that.
        let _ = self.0.send_notification(UntypedMessage { method, params });
    }
}

/// Runs `talk` for as long as the connection holds. What the agent sent before a response is in
/// `incoming` by the time that the response is returned.
pub(crate) async fn connect<T>(
    input: ChildStdin,
    output: ChildStdout,
    incoming: mpsc::UnboundedSender<Incoming>,
    talk: impl AsyncFnOnce(Connection) -> T,
) -> Option<T> {
    let sink = FramedWrite::new(input, LinesCodec::new());
    let sink = SinkExt::<String>::sink_map_err(sink, io::Error::other);
    let codec = LinesCodec::new_with_max_length(MAX_MESSAGE_BYTES);
    let stream = FramedRead::new(output, codec).map_err(io::Error::other);
    let requests = incoming.clone();
    Client
        .v1()
        .on_receive_notification(
            async move |UntypedMessage { method, params }, _| {
                let _ = incoming.send(Incoming::Notification { method, params });
                Ok(())
            },
            on_receive_notification!(),
        )
        .on_receive_request(
            async move |UntypedMessage { method, params }, responder: Responder<Value>, _| {
                if method != "session/request_permission" {
                    return responder.respond_with_error(Error::method_not_found());
                }
                let reply = Reply(Some(Box::new(responder)));
                let _ = requests.send(Incoming::Permission { params, reply });
                Ok(())
            },
            on_receive_request!(),
        )
        .connect_with(Lines::new(sink, stream), async |connection| {
            Ok(talk(Connection(connection)).await)
        })
        .await
        .inspect_err(|error| tracing::debug!("the agent's connection failed: {error}"))
        .ok()
}
