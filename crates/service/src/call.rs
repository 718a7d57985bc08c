//! One request: whose it is, what it may do, and what the log is told of it.

use std::{sync::Arc, time::Duration};

use deskhand_desktop::{
    Caller, Code, Error, Operation, Outcome, Reply, Result,
    log::{Entry, FORMAT_VERSION},
    operation::Batch,
    reply::{PASSWORD_NOTE, Steps},
    stopped,
};
use deskhand_platform::{App, Backend, Deadline};
use deskhand_tree::Handle;
use parking_lot::Mutex;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use super::{Shared, masks::Passwords, policy::Rules, session::Peer, supervisor::Acting};
use crate::record::Performed;

const MAX_STEPS: usize = 500;
/// The usual limit for one read or one send.
pub(super) const CALL_TIME: Duration = Duration::from_secs(15);
/// How long an action waits for its turn behind others.
pub(super) const QUEUE_TIME: Duration = Duration::from_secs(600);
/// How long a step of a batch waits for what the step before it should bring up.
const BATCH_PATIENCE: Duration = Duration::from_secs(4);
/// Input gives way to any key of the user's. If that was Esc, the stop follows within this time.
const ESCAPE_TIME: Duration = Duration::from_millis(250);

pub(super) struct Call {
    pub service: Arc<Shared>,
    pub peer: Arc<Peer>,
    /// `None` unless the caller is an agent.
    pub rules: Option<Rules>,
    stop: CancellationToken,
    pub trace: Mutex<Trace>,
}

/// What the operation under way has touched.
#[derive(Default)]
pub(super) struct Trace {
    pub app: Option<App>,
    /// What was about to be done, for the log's entry of a failure.
    pub intent: String,
    pub pixels: bool,
    /// The step's text is meant for a password field.
    pub has_password: bool,
    /// What got each chord of `key`, each part of `type` up to a tab or a line break, or the value of `set`.
    pub receivers: Vec<Receiver>,
    /// The user has said yes to the step.
    pub is_approved: bool,
    /// How long a target may take to appear.
    pub patience: Duration,
    acting: Option<Acting>,
}

#[derive(Clone)]
pub(super) struct Receiver {
    pub handle: Handle,
    pub text: String,
    /// It is a password field, or the text has a card number.
    pub is_secret: bool,
}

impl Call {
    pub fn new(service: &Arc<Shared>, peer: &Arc<Peer>, stop: CancellationToken) -> Result<Self> {
        let is_agent = matches!(peer.caller, Caller::Agent { .. });
        let rules = is_agent
            .then(|| Rules::read(peer.settings.as_deref()))
            .transpose()?;
        Ok(Self {
            service: service.clone(),
            peer: peer.clone(),
            rules,
            stop,
            trace: Mutex::default(),
        })
    }

    pub fn backend(&self) -> &Backend {
        &self.service.backend
    }

    pub fn within(&self, limit: Duration) -> Deadline {
        Deadline::stoppable(limit, self.stop.clone())
    }

    pub fn deadline(&self) -> Deadline {
        self.within(CALL_TIME)
    }

    /// Waits between two looks at something that sends no events.
    pub async fn pause(&self, time: Duration) -> Result<()> {
        self.within(time + CALL_TIME)
            .run(tokio::time::sleep(time))
            .await
            .map_err(crate::from_backend)
    }

    /// Lights the indicator, unless the user is acting themselves.
    pub fn announce(&self, app: &App, screen: bool) {
        if self.peer.caller != Caller::Person {
            self.trace.lock().acting = Some(self.service.supervisor.acting(
                self.peer.connection,
                app,
                screen,
            ));
        }
    }

    /// What must be masked in this app's text.
    pub fn passwords(&self, app: &App) -> Passwords {
        self.service.masks.lock().passwords(app.key)
    }

    /// Keeps a step that worked, for a flow.
    pub fn record(&self, performed: &Performed<'_>) {
        self.service.recorder.note(&self.peer.key, performed);
    }

    pub async fn run(&self, operation: Operation) -> Result<Reply> {
        match operation {
            Operation::Batch(batch) => self.batch(batch).await,
            single => self.single(&single).await,
        }
    }

    /// A step that names no app stays in that of the step before, whatever has come to the front.
    async fn batch(&self, batch: Batch) -> Result<Reply> {
        let steps = flatten(batch);
        if !(1..=MAX_STEPS).contains(&steps.len()) {
            return Err(Error::invalid(format!(
                "a batch takes 1 to {MAX_STEPS} steps, not {}",
                steps.len()
            )));
        }
        for (step, number) in steps.iter().zip(1..) {
            step.validate().map_err(|error| Error {
                message: format!("step {number}: {}", error.message),
                ..error
            })?;
        }
        let mut done = Steps {
            steps: Vec::new(),
            error: None,
        };
        let mut last_pid: Option<u32> = None;
        for mut step in steps {
            if !super::actions::names_its_app(&step)
                && let Some((app @ None, None)) = step.place_mut()
            {
                *app = last_pid.map(|pid| pid.to_string());
            }
            match self.single(&step).await {
                Ok(reply) => done.steps.push(reply),
                Err(error) => {
                    done.error = Some(error);
                    break;
                }
            }
            let mut trace = self.trace.lock();
            last_pid = trace.app.as_ref().map(|app| app.pid).or(last_pid);
            trace.patience = BATCH_PATIENCE;
        }
        Ok(Reply::Batch(done))
    }

    async fn single(&self, operation: &Operation) -> Result<Reply> {
        {
            let mut trace = self.trace.lock();
            *trace = Trace {
                patience: trace.patience,
                acting: trace.acting.take(),
                ..Trace::default()
            };
        }
        let mut result = self.dispatch(operation).await;
        if let Err(error) = &mut result
            && error.code == Code::Interrupted
            && self.peer.caller != Caller::Person
            && timeout(ESCAPE_TIME, self.stop.cancelled()).await.is_ok()
        {
            *error = stopped().with_outcome(error.outcome);
        }
        if result
            .as_ref()
            .is_err_and(|error| error.code == Code::Stopped)
        {
            self.service
                .supervisor
                .acknowledge_stop(self.peer.connection);
        }
        if let (Some(_), Ok(reply)) = (&self.rules, &result) {
            let (mut memory, trace) = (self.service.memory.lock(), self.trace.lock());
            let shown = memory.shown(&self.peer.key);
            shown.add_reply(reply);
            let entered = trace
                .receivers
                .iter()
                .filter(|receiver| !receiver.is_secret);
            entered.for_each(|receiver| shown.add_text(&receiver.text));
        }
        if self.rules.is_some() || !operation.only_looks() {
            self.log(operation, &result);
        }
        if let Err(error) = &mut result
            && self.trace.lock().has_password
        {
            error.secret = true;
            error.message += &format!("\n({PASSWORD_NOTE})");
        }
        result
    }

    async fn dispatch(&self, operation: &Operation) -> Result<Reply> {
        self.deadline().check().map_err(crate::from_backend)?;
        if self.peer.caller != Caller::Person {
            self.service
                .supervisor
                .admit(self.peer.connection, !operation.only_looks())?;
        }
        if !operation.only_looks() {
            self.may_act()?;
        }
        match operation {
            Operation::Apps(_) => self.apps().await,
            Operation::Open(open) => self.open(operation, open).await,
            Operation::See(see) => self.see(see).await,
            Operation::Find(find) => self.find(find).await,
            Operation::Read(read) => self.read(read).await,
            Operation::Wait(wait) => self.wait(operation, wait).await,
            Operation::Screenshot(screenshot) => self.screenshot(screenshot).await,
            Operation::Menu(menu) => self.menu(operation, menu).await,
            Operation::Window(window) => self.window(operation, window).await,
            _ => self.act(operation).await,
        }
    }

    fn log(&self, operation: &Operation, result: &Result<Reply>) {
        let trace = self.trace.lock();
        let (mut summary, outcome, bytes) = match result {
            Ok(reply @ Reply::Acted(acted)) => (
                acted.summary.clone(),
                acted.outcome.to_string(),
                reply.to_string().len(),
            ),
            Ok(reply) => (String::new(), "ok".into(), reply.to_string().len()),
            Err(error) => (
                match (trace.intent.as_str(), error.outcome) {
                    ("", _) => String::new(),
                    (intent, Outcome::NotSent) => format!("Did not {intent}"),
                    (intent, _) => format!("Tried to {intent}"),
                },
                error.code.to_string(),
                error.to_string().len(),
            ),
        };
        if trace
            .app
            .as_ref()
            .is_some_and(|app| self.is_off_limits(app))
        {
            summary.clear();
        }
        let caller = match self.peer.caller {
            Caller::Person => "person",
            Caller::Flow => "flow",
            Caller::Agent { .. } => "agent",
        };
        let entry = Entry {
            version: FORMAT_VERSION,
            time: jiff::Timestamp::now(),
            caller: caller.into(),
            operation: operation.name().into(),
            app: trace
                .app
                .as_ref()
                .map(|app| app.name.clone())
                .unwrap_or_default(),
            summary,
            result: outcome,
            bytes,
            pixels: trace.pixels && result.is_ok(),
        };
        if let Err(error) = self.service.log.append(&entry) {
            eprintln!("cannot write the log: {error}");
        }
    }
}

fn flatten(batch: Batch) -> Vec<Operation> {
    let mut steps = Vec::new();
    for mut step in batch.steps {
        if let Some((app @ None, window)) = step.place_mut() {
            app.clone_from(&batch.app);
            *window = window.take().or_else(|| batch.window.clone());
        }
        match step {
            Operation::Batch(inner) => steps.extend(flatten(inner)),
            step => steps.push(step),
        }
    }
    steps
}
