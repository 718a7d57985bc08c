//! What every backend promises below the service, on the same inbox as in `contract`.

use std::time::Duration;

use deskhand_platform::{Action, Backend, Budget, Deadline, EventKind, Scope};
use deskhand_testkit::{Desktop, fake::FakeDesktop};
use deskhand_tree::MAX_DEPTH;

use crate::fake::Mac;

/// Set for the copy of this program that runs inside a private desktop.
const INSIDE: &str = "DESKHAND_TEST_INSIDE";

fn deadline() -> Deadline {
    Deadline::after(Duration::from_secs(90))
}

async fn an_edit_is_announced_with_its_field_as_the_source(backend: &Backend) {
    let (trees, deadline) = (&backend.accessibility, deadline());
    let app = backend.windows.apps(&deadline).await.unwrap()[0].key;
    let scope = Scope::App {
        app,
        skip: Vec::new(),
    };
    let budget = Budget {
        hidden: false,
        max_depth: MAX_DEPTH,
        max_elements: 1000,
    };
    let tree = trees.read(&scope, budget, &deadline).await.unwrap();
    let field = tree
        .root
        .walk()
        .find(|it| it.role.is_text_field() && it.name == "Subject");
    let field = &field.unwrap().handle;

    let mut events = trees.events(app, &deadline).await.unwrap();
    let edit = Action::SetText("Lunch".into());
    trees.perform(field, &edit, &deadline).await.unwrap();
    let mut seen = Vec::new();
    let is_edit = |kind| matches!(kind, EventKind::Text | EventKind::Value);
    while !(seen.iter()).any(|it: &deskhand_platform::AppEvent| {
        it.source.as_ref() == Some(field) && is_edit(it.kind)
    }) {
        assert!(
            deadline.run(events.arrival()).await.is_ok(),
            "only {seen:?}"
        );
        seen.extend(events.take().unwrap());
    }
}

#[tokio::test(start_paused = true)]
async fn events_in_memory() {
    let desktop = FakeDesktop::default();
    desktop.inbox();
    an_edit_is_announced_with_its_field_as_the_source(&desktop.backend()).await;
}

#[test]
fn events_on_macos() {
    let mac = Mac::new();
    mac.inbox();
    mac.wait(an_edit_is_announced_with_its_field_as_the_source(
        &mac.backend,
    ));
}

/// The backend finds its desktop by the environment, so this runs itself again within one.
#[tokio::test]
async fn events_on_linux() {
    if std::env::var_os(INSIDE).is_some() {
        let backend = deskhand_platform::connect(&deadline()).await.unwrap();
        return an_edit_is_announced_with_its_field_as_the_source(&backend).await;
    }
    let mut desktop = Desktop::start();
    let inbox = desktop.inbox();
    desktop.see_until("inbox", "Subject");
    desktop.set_env(INSIDE, "1");
    let program = std::env::current_exe().unwrap();
    desktop.run(program.to_str().unwrap(), &["seam::events_on_linux"]);
    inbox.wait_for("subject", "Lunch");
}
