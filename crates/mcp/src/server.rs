//! The MCP server. Only this module uses rmcp.

mod elicitation;

use std::{
    io,
    pin::Pin,
    sync::Arc,
    task::{Context, Poll, ready},
    time::Duration,
};

use base64::{Engine, prelude::BASE64_STANDARD};
use deskhand_desktop::{Client, Error, Result};
use rmcp::{
    ErrorData, RoleServer, ServerHandler, ServiceExt,
    model::{
        CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
        ListPromptsResult, ListResourcesResult, ListToolsResult, MetaObject,
        PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool, ToolAnnotations,
    },
    service::RequestContext,
};
use serde_json::{Map, Value};
use tokio::io::{AsyncRead, ReadBuf, Stdin};
use tokio_util::sync::CancellationToken;

use elicitation::{Progress, Questions};

/// How long open calls may still run once the input has ended, for a script that pipes them in.
const GRACE_AFTER_INPUT: Duration = Duration::from_secs(1);

/// A set of tools.
pub trait Dialect: Send + Sync + 'static {
    fn instructions(&self) -> String;

    fn tools(&self) -> Vec<ToolSpec>;

    /// Whether `call` also gets the names that are not listed, which are otherwise a protocol error.
    fn answers_unknown_tools(&self) -> bool {
        false
    }

    /// Calls the named tool. The future is dropped if the client cancels or leaves.
    fn call(
        &self,
        name: &str,
        arguments: Map<String, Value>,
    ) -> impl Future<Output = ToolOutput> + Send;
}

pub struct ToolSpec {
    pub name: String,
    pub description: String,
    pub schema: Map<String, Value>,
    pub read_only: bool,
}

/// A tool's result. It has no structured content, since agents would then hide the text from
/// their model.
#[derive(Debug, Default)]
pub struct ToolOutput {
    pub text: String,
    /// PNG files' bytes.
    pub images: Vec<Vec<u8>>,
    pub failed: bool,
}

impl From<String> for ToolOutput {
    fn from(text: String) -> Self {
        Self {
            text,
            ..Self::default()
        }
    }
}

impl From<Error> for ToolOutput {
    fn from(error: Error) -> Self {
        Self {
            failed: true,
            ..error.to_string().into()
        }
    }
}

/// Serves until standard input ends. `desktop` is the client that the dialect acts through; its
/// questions go to the MCP client where that can ask the user.
pub async fn serve(dialect: impl Dialect, desktop: Client) -> Result<()> {
    let ended = CancellationToken::new();
    let input = Input {
        stdin: tokio::io::stdin(),
        ended: ended.clone(),
    };
    let tools = dialect.tools().into_iter().map(tool).collect();
    let handler = Handler {
        dialect: Arc::new(dialect),
        tools,
        questions: Questions::new(desktop),
    };
    let session = async {
        match handler.serve((input, tokio::io::stdout())).await {
            Ok(running) => running.waiting().await.map(drop).map_err(Error::failed),
            Err(_) if ended.is_cancelled() => Ok(()),
            Err(error) => Err(Error::failed(format!(
                "the MCP client did not open a session: {error}"
            ))),
        }
    };
    tokio::select! {
        result = session => result,
        () = async { ended.cancelled().await; tokio::time::sleep(GRACE_AFTER_INPUT).await } => Ok(()),
    }
}

fn tool(spec: ToolSpec) -> Tool {
    // Without this, Claude Code hides the tool behind a search.
    let meta = MetaObject(Map::from_iter([(
        "anthropic/alwaysLoad".to_owned(),
        true.into(),
    )]));
    let tool = Tool::new(spec.name, spec.description, Arc::new(spec.schema)).with_meta(meta);
    if spec.read_only {
        tool.with_annotations(ToolAnnotations::new().read_only(true))
    } else {
        tool
    }
}

struct Handler<D> {
    dialect: Arc<D>,
    tools: Vec<Tool>,
    questions: Questions,
}

impl<D: Dialect> ServerHandler for Handler<D> {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("deskhand", env!("CARGO_PKG_VERSION")))
            .with_instructions(self.dialect.instructions())
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> std::result::Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.tools.clone()))
    }

    /// Some clients ask for resources and prompts whatever a server says that it has.
    async fn list_resources(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> std::result::Result<ListResourcesResult, ErrorData> {
        Ok(ListResourcesResult::default())
    }

    async fn list_prompts(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> std::result::Result<ListPromptsResult, ErrorData> {
        Ok(ListPromptsResult::default())
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> std::result::Result<CallToolResponse, ErrorData> {
        let tool = self.tools.iter().find(|tool| tool.name == request.name);
        if tool.is_none() && !self.dialect.answers_unknown_tools() {
            let names: Vec<&str> = self.tools.iter().map(|tool| &*tool.name).collect();
            let message = format!("there is no such tool; the tools are {}", names.join(", "));
            return Err(ErrorData::invalid_params(message, None));
        }
        let call = async {
            if let Some(state) = &request.request_state {
                return self.questions.resume(state, request.input_responses).await;
            }
            self.questions.attend(&context).await;
            if tool.and_then(|tool| tool.annotations.as_ref()?.read_only_hint) != Some(true) {
                self.questions.abandon();
            }
            let (dialect, arguments) =
                (self.dialect.clone(), request.arguments.unwrap_or_default());
            let call = async move { dialect.call(&request.name, arguments).await };
            self.questions.start(call).await
        };
        let output = match context.ct.run_until_cancelled(call).await {
            Some(Progress::Done(output)) => output,
            Some(Progress::Asking(form)) => return Ok(form.into()),
            None => return Err(ErrorData::internal_error("cancelled", None)),
        };
        let images = output
            .images
            .iter()
            .map(|png| ContentBlock::image(BASE64_STANDARD.encode(png), "image/png"));
        let content = [ContentBlock::text(output.text)]
            .into_iter()
            .chain(images)
            .collect();
        Ok(if output.failed {
            CallToolResult::error(content)
        } else {
            CallToolResult::success(content)
        }
        .into())
    }
}

/// Standard input that tells when it has ended. rmcp would wait for the open calls first.
struct Input {
    stdin: Stdin,
    ended: CancellationToken,
}

impl AsyncRead for Input {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let room = buffer.remaining();
        let result = ready!(Pin::new(&mut self.stdin).poll_read(context, buffer));
        if room > 0 && buffer.remaining() == room {
            self.ended.cancel();
        }
        Poll::Ready(result)
    }
}
