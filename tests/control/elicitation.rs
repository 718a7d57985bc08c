//! Questions reach the user of the official SDK's client, on an old and on the newest protocol.

use std::sync::Mutex;

use deskhand_testkit::{Desktop, PATIENCE, wait_until};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, ClientConfig, ElicitRequestParams, ElicitResult,
    ElicitationAction, ElicitationCapability, ProtocolVersion,
};
use rmcp::service::{ClientLifecycleMode, ClientServiceExt, RequestContext, RunningService};
use rmcp::{ClientHandler, ErrorData, RoleClient};
use serde_json::{Value, json};
use tokio::process::Command;

use crate::start;

/// Agrees to every second question.
#[derive(Default)]
struct User {
    asked: Mutex<Vec<Value>>,
}

impl ClientHandler for User {
    fn get_info(&self) -> ClientConfig {
        let mut info = ClientConfig::default();
        info.capabilities.elicitation = Some(ElicitationCapability::new());
        info
    }

    async fn create_elicitation(
        &self,
        request: ElicitRequestParams,
        _: RequestContext<RoleClient>,
    ) -> Result<ElicitResult, ErrorData> {
        let mut asked = self.asked.lock().unwrap();
        asked.push(json!(request));
        Ok(match asked.len() % 2 {
            1 => {
                ElicitResult::new(ElicitationAction::Accept).with_content(json!({"answer": "once"}))
            }
            _ => ElicitResult::new(ElicitationAction::Decline),
        })
    }
}

async fn connect(
    desktop: &Desktop,
    lifecycle: ClientLifecycleMode,
) -> RunningService<RoleClient, User> {
    let mut server = Command::from(desktop.mcp_server(&[])).spawn().unwrap();
    let pipes = (server.stdout.take().unwrap(), server.stdin.take().unwrap());
    User::default()
        .serve_with_lifecycle(pipes, lifecycle)
        .await
        .unwrap()
}

fn pressing(buttons: &[&str]) -> CallToolRequestParams {
    let click = |name: &&str| json!({"op": "click", "target": format!("button {name:?}")});
    let steps: Value = buttons.iter().map(click).collect();
    CallToolRequestParams::new("batch")
        .with_arguments([("steps".into(), steps)].into_iter().collect())
}

async fn patiently<T, E: std::fmt::Debug>(call: impl Future<Output = Result<T, E>>) -> T {
    tokio::time::timeout(PATIENCE, call).await.unwrap().unwrap()
}

#[tokio::test]
async fn each_step_of_a_batch_is_sent_once_however_the_protocol_asks() {
    let (desktop, inbox) = start("");
    let newest = || ClientLifecycleMode::Discover {
        preferred_versions: vec![ProtocolVersion::LATEST],
    };
    let mut expected = Vec::new();
    for lifecycle in [ClientLifecycleMode::Initialize, newest()] {
        let client = connect(&desktop, lifecycle).await;
        let batch = pressing(&["Star", "Delete", "Open Ada", "Delete", "Star"]);
        let reply = json!(patiently(client.call_tool(batch)).await).to_string();
        assert!(reply.contains("4. error[denied]"), "{reply}");
        expected.extend(["Star", "Delete", "Open Ada"]);
        assert_eq!(inbox.settled("pressed"), expected);

        let asked = client.service().asked.lock().unwrap();
        assert_eq!(asked.len(), 2);
        assert_eq!(
            asked[0]["message"],
            r#"Let the agent click button "Delete" in inbox? In: "Inbox""#
        );
        let choices = &asked[0]["requestedSchema"]["properties"]["answer"]["enum"];
        assert_eq!(*choices, json!(["once", "always", "no"]));
    }

    // A client may never come back with the answer, or come back too late.
    let client = connect(&desktop, newest()).await;
    let first = patiently(client.call_tool_once(pressing(&["Delete"]))).await;
    let CallToolResponse::InputRequired(question) = first else {
        panic!("{first:?}")
    };
    patiently(client.call_tool(pressing(&["Open Grace"]))).await;
    let mut late = pressing(&["Delete"]);
    late.request_state = question.request_state;
    let yes = json!({"action": "accept", "content": {"answer": "once"}});
    late.input_responses = Some([("answer".into(), yes)].into());
    assert_eq!(patiently(client.call_tool(late)).await.is_error, Some(true));
    expected.push("Open Grace");
    wait_until("the last press", || inbox.settled("pressed") == expected);
}
