//! The client of the desktop service.

use std::{
    path::PathBuf,
    sync::{Arc, Weak},
    time::Duration,
};

use connection::Connection;
use deskhand_os::{Finding, folders, session};
use deskhand_tree::{App, InstalledApp, Snapshot};
use tokio::{
    io::DuplexStream,
    sync::{Mutex, mpsc},
};
use tokio_util::sync::CancellationToken;

use crate::{
    Answer, Attendant, Caller, Code, Error, Event, Operation, Outcome, Reply, Result,
    operation::{Format, See},
    protocol::{Request, Response, ToService},
    recording::{RecorderRequest, Recording},
};

mod connection;
mod start;

pub use start::declare_host;

const RETRY_PAUSE: Duration = Duration::from_secs(2);

/// A client of the desktop service. Clones share one connection, and calls may overlap. Dropping a
/// call's future cancels it.
#[derive(Clone)]
pub struct Client(Arc<Shared>);

struct Shared {
    caller: Caller,
    route: Route,
    settings: Option<PathBuf>,
    check: fn() -> Result<()>,
    state: Mutex<State>,
}

enum Route {
    Socket,
    InProcess(Box<dyn Fn() -> DuplexStream + Send + Sync>),
}

#[derive(Default)]
struct State {
    connection: Option<Arc<Connection>>,
    attendant: Option<Attendant>,
    events: connection::Events,
}

impl Client {
    /// Connects at the first call, and again whenever the service has ended. A service that is not
    /// running is started: this program if it is `deskhand`, else the `deskhand` on the `PATH`.
    pub fn new(caller: Caller) -> Self {
        Self::checking(caller, || Ok(()))
    }

    /// Like [`new`](Self::new), for a client that lives long: an operation fails unless `check` passes
    /// just before it. The service itself reads only its own part of the settings.
    pub fn checking(caller: Caller, check: fn() -> Result<()>) -> Self {
        Self::over(Route::Socket, caller, folders::settings_file().ok(), check)
    }

    /// A client of a service within this process. `connect` opens a connection to it.
    pub fn in_process(
        connect: impl Fn() -> DuplexStream + Send + Sync + 'static,
        caller: Caller,
        settings: PathBuf,
    ) -> Self {
        Self::over(
            Route::InProcess(Box::new(connect)),
            caller,
            Some(settings),
            || Ok(()),
        )
    }

    fn over(
        route: Route,
        caller: Caller,
        settings: Option<PathBuf>,
        check: fn() -> Result<()>,
    ) -> Self {
        Self(Arc::new(Shared {
            caller,
            route,
            settings,
            check,
            state: Mutex::default(),
        }))
    }

    /// Runs one operation, or the arguments of one. A batch that fails midway is `Ok`; see [`Reply::error`].
    pub async fn run(&self, operation: impl Into<Operation>) -> Result<Reply> {
        self.run_until(operation, &CancellationToken::new()).await
    }

    /// Like [`run`](Self::run), and `cancel` stops it. Unlike a dropped call, it still says how far it got.
    pub async fn run_until(
        &self,
        operation: impl Into<Operation>,
        cancel: &CancellationToken,
    ) -> Result<Reply> {
        let mut operation = operation.into();
        (self.0.check)()?;
        anchor_paths(&mut operation)?;
        let if_lost = if operation.only_looks() {
            Outcome::NotSent
        } else {
            Outcome::Unknown
        };
        match self
            .0
            .connection()
            .await?
            .call(Request::Run(operation), if_lost, cancel)
            .await?
        {
            Response::Reply(reply) => Ok(reply),
            _ => Err(wrong_answer()),
        }
    }

    /// Runs `see`, and gives the tree itself, whatever format was asked for.
    pub async fn snapshot(&self, see: See) -> Result<Snapshot> {
        let format = Format::Json;
        match self.run(See { format, ..see }).await? {
            Reply::Tree(snapshot) => Ok(*snapshot),
            _ => Err(wrong_answer()),
        }
    }

    /// The app in front, passing over deskhand's own windows. For an agent, an app that is off
    /// limits has no window titles.
    pub async fn front(&self) -> Result<Option<App>> {
        match self.call(Request::Front).await? {
            Response::Front(app) => Ok(app),
            _ => Err(wrong_answer()),
        }
    }

    /// The apps that `open` can start.
    pub async fn installed(&self) -> Result<Vec<InstalledApp>> {
        match self.call(Request::Installed).await? {
            Response::Installed(apps) => Ok(apps),
            _ => Err(wrong_answer()),
        }
    }

    /// Tries the display, accessibility, input and pixels.
    pub async fn diagnose(&self) -> Result<Vec<Finding>> {
        match self.call(Request::Diagnose).await? {
            Response::Findings(findings) => Ok(findings),
            _ => Err(wrong_answer()),
        }
    }

    /// Like [`diagnose`](Self::diagnose), with a service that cannot be reached as a finding too.
    pub async fn check(&self) -> Vec<Finding> {
        self.diagnose().await.unwrap_or_else(|error| {
            let (cause, remedy) = session::NO_DISPLAY;
            vec![match error.code {
                Code::NoDisplay if session::desktop_key().is_err() => {
                    Finding::failed("display", cause, remedy)
                }
                Code::NoDisplay => Finding::failed("display", error.message, ""),
                _ => Finding::failed("service", error.message, ""),
            }]
        })
    }

    /// Takes the pointer back to where the user had it, unless they have moved it since deskhand did.
    pub async fn return_pointer(&self) -> Result<()> {
        self.call(Request::ReturnPointer).await.map(drop)
    }

    /// Offers to put questions to the user, for as long as this client lives, even across a
    /// restart of the service.
    pub async fn attend(&self, attendant: Attendant) -> Result<mpsc::UnboundedReceiver<Event>> {
        let events = {
            let mut state = self.0.state.lock().await;
            state.attendant = Some(attendant.clone());
            state.events.listen()
        };
        if attendant != Attendant::Client {
            self.call(Request::Attend(attendant)).await?;
            tokio::spawn(stay_connected(Arc::downgrade(&self.0)));
        } else if self.0.state.lock().await.connection.is_some() {
            self.call(Request::Attend(attendant)).await?;
        }
        Ok(events)
    }

    /// Answers a question that was put to this client.
    pub async fn answer(&self, question: u64, answer: Answer) -> Result<()> {
        self.call(Request::Answer { question, answer })
            .await
            .map(drop)
    }

    /// Says that the user has typed in this program and will go on, or that they have finished.
    /// Agents and flows leave them the keyboard meanwhile.
    pub async fn typing(&self, is_typing: bool) -> Result<()> {
        self.call(Request::Typing(is_typing)).await.map(drop)
    }

    /// How long ago the user last pressed a key, where the system tells.
    pub async fn since_user_key(&self) -> Result<Option<Duration>> {
        match self.call(Request::SinceUserKey).await? {
            Response::Since(since) => Ok(since),
            _ => Err(wrong_answer()),
        }
    }

    /// Ends whatever is running, before its next input event. An agent that is between two steps
    /// has its next action refused.
    pub async fn stop(&self) -> Result<()> {
        self.call(Request::Stop).await.map(drop)
    }

    /// Forgets a stop, since the user has asked for something new.
    pub async fn resume(&self) -> Result<()> {
        self.call(Request::Resume).await.map(drop)
    }

    /// Starts, reads or ends this client's recording. The crate `deskhand-flows` makes a flow of it.
    pub async fn recorder(&self, request: RecorderRequest) -> Result<Recording> {
        match self.call(Request::Recorder(request)).await? {
            Response::Recorder(reply) => Ok(reply),
            _ => Err(wrong_answer()),
        }
    }

    async fn call(&self, request: Request) -> Result<Response> {
        self.0
            .connection()
            .await?
            .call(request, Outcome::NotSent, &CancellationToken::new())
            .await
    }
}

impl Shared {
    async fn connection(&self) -> Result<Arc<Connection>> {
        let mut state = self.state.lock().await;
        if let Some(open) = state
            .connection
            .as_ref()
            .filter(|open| !open.closed().is_cancelled())
        {
            return Ok(open.clone());
        }
        let pipes = match &self.route {
            Route::Socket => start::connect().await?,
            Route::InProcess(connect) => connection::greet(connect(), false)
                .await?
                .ok_or_else(wrong_answer)?,
        };
        let introduction = ToService::Introduce {
            caller: self.caller.clone(),
            settings: self.settings.clone(),
            // JSON has no form for a path that is not Unicode.
            folder: (std::env::current_dir().ok()).filter(|it| it.to_str().is_some()),
            attendant: state.attendant.clone(),
        };
        let open = Arc::new(Connection::open(
            pipes,
            &introduction,
            state.events.clone(),
        )?);
        state.connection = Some(open.clone());
        Ok(open)
    }
}

async fn stay_connected(client: Weak<Shared>) {
    while let Some(shared) = client.upgrade() {
        let closed = (shared.connection().await).map(|connection| connection.closed().clone());
        drop(shared);
        match closed {
            Ok(closed) => closed.cancelled().await,
            Err(_) => tokio::time::sleep(RETRY_PAUSE).await,
        }
    }
}

/// Makes an operation's paths absolute, since the service has another working folder.
fn anchor_paths(operation: &mut Operation) -> Result<()> {
    match operation {
        Operation::Screenshot(screenshot) => {
            screenshot.out = screenshot.out.take().map(std::path::absolute).transpose()?;
        }
        Operation::Open(open) if is_relative_path(&open.app) => {
            open.app = std::path::absolute(&open.app)?.display().to_string();
        }
        Operation::Batch(batch) => batch
            .steps
            .iter_mut()
            .map(|it| &mut it.operation)
            .try_for_each(anchor_paths)?,
        _ => {}
    }
    Ok(())
}

/// Whether the text begins with `./` or `../`, which no app's name does.
fn is_relative_path(text: &str) -> bool {
    matches!(
        text.split_once(std::path::is_separator),
        Some(("." | "..", _))
    )
}

fn wrong_answer() -> Error {
    Error::failed("the desktop service gave an answer of the wrong kind; start this program again")
}
