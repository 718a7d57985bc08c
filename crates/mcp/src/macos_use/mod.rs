//! The nine tools of `mcp-server-macos-use`, for prompts and programs that were written for it.
//!
//! Each call becomes ordinary operations, so the policy, the log and the stop key apply.

mod arguments;
mod changes;
mod elements;
mod files;
mod keys;
mod report;
mod specs;
mod target;

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use deskhand_desktop::{
    App, Client, Code, Error, Operation, Reply, Result,
    operation::{Batch, Open, Screenshot, See, Window},
    reply::Picture,
};
use deskhand_os::{folders, process};
use deskhand_tree::{Snapshot, States};
use serde_json::{Map, Value};

use crate::{Dialect, ToolOutput, ToolSpec};
use arguments::{Action, Request};
use changes::Changes;
use elements::Reading;
use files::Files;
use report::{Body, Report};
use target::Plan;

const PREFIX: &str = "macos-use_";

/// The limits for what is not showing. What is showing has those of `see`.
const HIDDEN_ELEMENTS: usize = 2000;
const HIDDEN_TIME: Duration = Duration::from_secs(5);

pub struct MacosUse {
    desktop: Client,
    files: Arc<Files>,
}

impl MacosUse {
    /// Serves these tools until the client leaves or this process is asked to end. It then removes
    /// the dumps and screenshots that its replies have named.
    pub async fn serve(desktop: Client) -> Result<()> {
        let folder = folders::private(folders::runtime()?.join("macos-use"))?;
        let files = Arc::new(Files::new(folder));
        let tools = Self {
            desktop: desktop.clone(),
            files: files.clone(),
        };
        let served = tokio::select! {
            served = crate::serve(tools, desktop) => served,
            () = process::termination() => Ok(()),
        };
        files.clear();
        served
    }

    async fn run(&self, tool: &str, arguments: &Map<String, Value>) -> Result<ToolOutput> {
        let request = Request::parse(tool, arguments)?;
        let mut report = Report::default();
        let done = match &request.action {
            Action::Open(identifier) => self.open(identifier, &mut report).await,
            Action::Refresh => self.refresh(request.pid, &mut report).await,
            _ => {
                let done = self.act(&request, &mut report).await;
                // A submenu closes when the pointer leaves it.
                if !report.has_popup() {
                    let _ = self.desktop.return_pointer().await;
                }
                done
            }
        };
        match done {
            // These are answered in one line, with no file.
            Err(error) if matches!(error.code, Code::Stopped | Code::InvalidArgument) => {
                return Err(error);
            }
            Err(error) => report.error = Some(error),
            Ok(()) => {}
        }
        if request.only_visible {
            report.keep_visible();
        }
        report.deliver(&request, tool, &self.files)
    }

    async fn open(&self, identifier: &str, report: &mut Report) -> Result<()> {
        let app = identifier.to_owned();
        match self.desktop.run(Open::new(app)).await? {
            Reply::Outline(opened) => self.refresh(opened.app.pid, report).await,
            _ => Err(wrong_reply()),
        }
    }

    async fn refresh(&self, pid: u32, report: &mut Report) -> Result<()> {
        report.pid = Some(pid);
        match self.everything(pid).await {
            Ok(look) => report.body = Body::Full(look),
            Err(error) if error.code == Code::Stopped => return Err(error),
            Err(error) => report.traversal_error = Some(error),
        }
        report.picture = self.picture(pid).await;
        Ok(())
    }

    async fn act(&self, request: &Request, report: &mut Report) -> Result<()> {
        let pid = request.pid;
        report.pid = Some(pid);
        let was_in_front = self.desktop.front().await?;
        let before = self.showing(pid).await?;
        let plan = match Plan::among(request, &before) {
            Ok(plan) if plan.is_sure => plan,
            _ => Plan::among(request, &self.everything(pid).await?)?,
        };
        report.mark = plan.mark;
        let mut steps = plan.steps;
        let user_app = was_in_front.filter(|app| app.pid != pid);
        // An app in the background does not tell which of its elements would get the keys.
        if user_app.is_some() && plan.starts_with_keys {
            steps.insert(0, Operation::Window(Window::default()));
        }
        self.send(pid, steps, report).await?;
        tokio::time::sleep(request.delay).await;

        if request.is_chained() {
            self.refresh(pid, report).await?;
        } else {
            match self.showing(pid).await {
                Ok(after) => report.body = Body::Diff(Changes::between(&before, after)),
                Err(error) => report.traversal_error = Some(error),
            }
        }
        // The user has switched apps meanwhile, so what is in front is left alone and not reported.
        if (report.error.as_ref()).is_some_and(|error| error.code == Code::Interrupted) {
            return Ok(());
        }
        let is_third =
            |app: &App| app.pid != pid && user_app.as_ref().is_none_or(|u| u.pid != app.pid);
        if let Some(other) = self.desktop.front().await?.filter(is_third) {
            report.switched_to = self.showing(other.pid).await.ok();
            report.picture = self.picture(other.pid).await;
            report.mark = None;
            return Ok(());
        }
        if !request.is_chained() {
            report.picture = self.picture(pid).await;
        }
        // A menu closes when its app leaves the front.
        if let Some(app) = user_app.filter(|_| !report.has_popup()) {
            let _ = self.desktop.run(focus(app.pid)).await;
        }
        Ok(())
    }

    /// A step that fails is reported beside what the steps before it have changed.
    async fn send(&self, pid: u32, steps: Vec<Operation>, report: &mut Report) -> Result<()> {
        if steps.is_empty() {
            return Ok(());
        }
        let (app, window) = (Some(pid.to_string()), None);
        let steps = steps.into_iter().map(Into::into).collect();
        let batch = Batch { steps, app, window };
        let Reply::Batch(done) = self.desktop.run(batch).await? else {
            return Err(wrong_reply());
        };
        let is_in_password = |step: &Reply| match step {
            Reply::Acted(acted) => acted
                .target
                .as_ref()
                .is_some_and(|node| node.is(States::PASSWORD)),
            _ => false,
        };
        // After a failure the text may have been meant for a password field, so it is not shown.
        report.may_echo = done.error.is_none() && !done.steps.iter().any(is_in_password);
        match done.error {
            Some(error) if error.code == Code::Stopped => return Err(error),
            error => report.error = error,
        }
        Ok(())
    }

    async fn showing(&self, pid: u32) -> Result<Reading> {
        let started = Instant::now();
        let tree = self.see(pid, See::default()).await?;
        Ok(Reading::of(&tree, started.elapsed()))
    }

    async fn everything(&self, pid: u32) -> Result<Reading> {
        let started = Instant::now();
        let see = See {
            all: true,
            max_elements: Some(HIDDEN_ELEMENTS),
            timeout: Some(HIDDEN_TIME.into()),
            ..See::default()
        };
        let tree = self.see(pid, see).await?;
        let mut look = Reading::of(&tree, started.elapsed());
        // Read what is showing first, so that closed menus cannot use up the limit.
        if look.cut.is_some() {
            look.complete_with(self.showing(pid).await?);
        }
        Ok(look)
    }

    async fn see(&self, pid: u32, see: See) -> Result<Snapshot> {
        let app = Some(pid.to_string());
        self.desktop.snapshot(See { app, ..see }).await
    }

    async fn picture(&self, pid: u32) -> Option<Picture> {
        let screenshot = Screenshot {
            app: Some(pid.to_string()),
            in_place: true,
            ..Screenshot::default()
        };
        match self.desktop.run(screenshot).await {
            Ok(Reply::Screenshot(picture)) => Some(picture),
            _ => None,
        }
    }
}

impl Dialect for MacosUse {
    fn instructions(&self) -> String {
        specs::INSTRUCTIONS.to_owned()
    }

    fn tools(&self) -> Vec<ToolSpec> {
        specs::all()
    }

    fn answers_unknown_tools(&self) -> bool {
        true
    }

    async fn call(&self, name: &str, arguments: Map<String, Value>) -> ToolOutput {
        let tool = name.strip_prefix(PREFIX).unwrap_or_default();
        self.run(tool, &arguments).await.unwrap_or_else(|error| {
            let (name, why) = (report::echo(name, 80), report::one_line(&error.message));
            let text = match error.code {
                Code::Stopped => format!("Cancelled: user pressed Esc to abort {name}."),
                Code::InvalidArgument => {
                    format!("Error processing parameters for tool {name}: {why}")
                }
                _ => format!("Unexpected setup error executing tool {name}: {why}"),
            };
            ToolOutput {
                failed: true,
                ..text.into()
            }
        })
    }
}

fn focus(pid: u32) -> Operation {
    Operation::Window(Window {
        app: Some(pid.to_string()),
        ..Window::default()
    })
}

fn wrong_reply() -> Error {
    Error::failed("the desktop service gave an answer of the wrong kind")
}
