//! An MCP client that tries a server out. Each error is a clause that says what went wrong.

use std::time::Duration;

use rmcp::model::{
    CallToolRequestParams, ClientCapabilities, ClientConfig, Implementation, ProtocolVersion,
};
use rmcp::service::{ClientInitializeError, RunningService};
use rmcp::{RoleClient, ServiceError, ServiceExt};
use serde_json::Value;
use tokio::process::Command;
use tokio::time::{error::Elapsed, timeout};

use super::not_started;
use crate::process::Process;
use crate::text::one_line;

const DEADLINE: Duration = Duration::from_secs(60);
const NO_ANSWER: &str = "it did not answer for a minute";

pub(super) struct Probe {
    process: Process,
    client: RunningService<RoleClient, ClientConfig>,
}

impl Probe {
    pub async fn start(command: Command) -> Result<Self, String> {
        let not_started = not_started(&command);
        let (mut process, input, output) = Process::spawn(command).map_err(not_started)?;
        let name = Implementation::new("deskhand", env!("CARGO_PKG_VERSION"));
        let config = ClientConfig::new(ClientCapabilities::default(), name)
            .with_protocol_version(ProtocolVersion::V_2025_06_18);
        match timeout(DEADLINE, config.serve((output, input))).await {
            Ok(Ok(client)) => Ok(Self { process, client }),
            Ok(Err(ClientInitializeError::JsonRpcError(error))) => {
                Err(one_line(&error.message, 300))
            }
            Ok(Err(
                ClientInitializeError::ConnectionClosed(_)
                | ClientInitializeError::TransportError { .. },
            )) => Err(stopped(&mut process).await),
            Ok(Err(error)) => Err(one_line(&error.to_string(), 300)),
            Err(_) => Err(NO_ANSWER.into()),
        }
    }

    /// Starts the server, counts its tools and stops it.
    pub async fn count_tools(command: Command) -> Result<usize, String> {
        let mut probe = Self::start(command).await?;
        let tools = timeout(DEADLINE, probe.client.list_all_tools()).await;
        let tools = probe.explain(tools).await;
        probe.stop().await;
        Ok(tools?.len())
    }

    /// Starts the server, makes one [`call`](Self::call) and stops it.
    pub async fn call_once(command: Command, tool: &str, arguments: Value) -> Result<(), String> {
        let mut probe = Self::start(command).await?;
        let result = probe.call(tool, arguments).await;
        probe.stop().await;
        result
    }

    /// Calls a tool. If the tool fails, the error is all of its text.
    pub async fn call(&mut self, tool: &str, arguments: Value) -> Result<(), String> {
        let mut request = CallToolRequestParams::new(tool.to_owned());
        request.arguments = arguments.as_object().cloned();
        let result = timeout(DEADLINE, self.client.call_tool(request)).await;
        let result = self.explain(result).await?;
        if result.is_error != Some(true) {
            return Ok(());
        }
        let text = result.content.first().and_then(|block| block.as_text());
        Err(text.map(|block| block.text.clone()).unwrap_or_default())
    }

    pub async fn stop(self) {
        let _ = timeout(DEADLINE, self.client.cancel()).await;
        self.process.stop().await;
    }

    async fn explain<T>(
        &mut self,
        result: Result<Result<T, ServiceError>, Elapsed>,
    ) -> Result<T, String> {
        Err(match result {
            Ok(Ok(value)) => return Ok(value),
            Ok(Err(ServiceError::McpError(error))) => one_line(&error.message, 300),
            Ok(Err(ServiceError::TransportClosed | ServiceError::TransportSend(_))) => {
                stopped(&mut self.process).await
            }
            Ok(Err(error)) => one_line(&error.to_string(), 300),
            Err(_) => NO_ANSWER.into(),
        })
    }
}

pub(super) async fn stopped(process: &mut Process) -> String {
    format!("it stopped ({})", process.exit_reason().await)
}
