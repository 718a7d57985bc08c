//! A web form, filled through the official Rust SDK's MCP client.

use deskhand_testkit::{Desktop, PATIENCE, Page, find_ref};
use rmcp::model::CallToolRequestParams;
use rmcp::service::RunningService;
use rmcp::{RoleClient, ServiceExt};
use serde_json::{Value, json};
use tokio::process::Command;

const PASSWORD: &str = "tr0ub4dor-Zq";

const FORM: &str = r#"
<form onsubmit="report({form: Object.fromEntries(new FormData(this))}); document.body.append('Welcome'); return false">
  <p><label for=name>Full name</label> <input id=name name=name>
  <p><label>Password <input name=password type=password></label>
  <p><label>Country <select name=country><option>France<option>Japan<option>Peru</select></label>
  <p><label><input name=news type=checkbox> Newsletter</label>
  <p><button>Create account</button>
</form>"#;

struct Session {
    client: RunningService<RoleClient, ()>,
    heard: String,
}

impl Session {
    async fn call(&mut self, tool: &'static str, arguments: Value) -> String {
        let request =
            CallToolRequestParams::new(tool).with_arguments(arguments.as_object().unwrap().clone());
        let reply = tokio::time::timeout(PATIENCE, self.client.call_tool(request)).await;
        let reply = json!(reply.unwrap().unwrap());
        assert_ne!(reply["isError"], true, "{tool} {arguments}: {reply}");
        self.heard += &reply.to_string();
        reply["content"][0]["text"].as_str().unwrap().to_owned()
    }
}

#[tokio::test]
async fn a_form_is_filled_and_submitted_and_its_password_is_in_no_reply() {
    let desktop = Desktop::start();
    let page = Page::serve("Sign up", FORM);
    desktop.chromium(&page);

    let mut server = Command::from(desktop.mcp_server(&[])).spawn().unwrap();
    let pipes = (server.stdout.take().unwrap(), server.stdin.take().unwrap());
    let mut session = Session {
        client: ().serve(pipes).await.unwrap(),
        heard: String::new(),
    };
    let tools = session.client.list_all_tools().await.unwrap();
    assert!(tools.iter().any(|tool| tool.name == "set"));

    session
        .call(
            "wait",
            json!({"selector": r#"button "Create account""#, "timeout": 60}),
        )
        .await;
    let outline = session.call("see", json!({})).await;
    let target = |line| find_ref(&outline, line);
    let password = target(r#"textbox "Password""#);
    session
        .call(
            "type",
            json!({"into": target(r#"textbox "Full name""#), "text": "Zoë 日本"}),
        )
        .await;
    session
        .call("set", json!({"target": password, "value": PASSWORD}))
        .await;
    session
        .call(
            "set",
            json!({"target": target(r#"combobox "Country""#), "value": "Japan"}),
        )
        .await;
    session
        .call(
            "set",
            json!({"target": target(r#"checkbox "Newsletter""#), "value": true}),
        )
        .await;
    session
        .call(
            "click",
            json!({"target": target(r#"button "Create account""#)}),
        )
        .await;
    page.wait_for(
        "form",
        json!({"name": "Zoë 日本", "password": PASSWORD, "country": "Japan", "news": "on"}),
    );
    assert_eq!(page.history("form").len(), 1);

    session
        .call(
            "see",
            json!({"under": "document", "all": true, "format": "json"}),
        )
        .await;
    session.call("find", json!({"selector": "textbox"})).await;
    assert!(session.heard.contains("Zoë 日本"));
    assert!(!session.heard.contains(PASSWORD), "{}", session.heard);

    session.client.cancel().await.unwrap();
    let status = tokio::time::timeout(PATIENCE, server.wait()).await;
    assert!(status.unwrap().unwrap().success());
}
