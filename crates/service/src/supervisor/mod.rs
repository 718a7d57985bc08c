//! Keeps the user in control: puts questions to them, shows when an agent acts, and stops it.

use std::{collections::HashMap, path::PathBuf, sync::Arc, time::Duration};

use deskhand_desktop::{
    Answer, Attendant, Caller, Code, Error, Event, Question, Result, protocol::ToClient, stopped,
};
use deskhand_platform::{Deadline, UserEvent};
use deskhand_tree::{App, AppKey};
use parking_lot::Mutex;
use tokio::{
    sync::{RwLock, RwLockReadGuard, broadcast, mpsc, oneshot, watch},
    time::Instant,
};
use tokio_util::sync::CancellationToken;

use crate::error::from_backend;

mod user;

pub use user::UserControl;

/// How long after a step Esc still stops its agent, which thinks between steps.
const LINGER: Duration = Duration::from_secs(4);
/// How long a stop waits for the next step of an agent that was thinking.
const STOP_MEMORY: Duration = Duration::from_secs(60);
/// Calls that a model made together arrive one by one, so those right after a stop are refused too.
const STOP_ECHO: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub struct Supervisor(Arc<Inner>);

struct Inner {
    state: Mutex<State>,
    user_events: Box<dyn Fn() -> broadcast::Receiver<UserEvent> + Send + Sync>,
    /// How many steps of agents and flows are under way.
    steps: watch::Sender<usize>,
    /// Written while a question is open, so that no agent can press its answer.
    approval_gate: RwLock<()>,
    /// Changes whenever a connection ends.
    departures: watch::Sender<()>,
}

#[derive(Default)]
struct State {
    stop: CancellationToken,
    members: HashMap<u64, Member>,
    questions: HashMap<u64, (u64, oneshot::Sender<Answer>)>,
    last_id: u64,
    /// Whether Esc is being watched for.
    watching: bool,
    /// When the user last typed in the launcher, unless they have sent or left that text since.
    draft: Option<Instant>,
    /// The flow for which the user's keys and clicks are being recorded.
    shown_flow: Option<PathBuf>,
}

/// One connection.
struct Member {
    outbox: mpsc::UnboundedSender<ToClient>,
    /// The app and pid of its process, where the socket tells.
    app: Option<(AppKey, u32)>,
    session: Option<String>,
    attendant: Option<Attendant>,
    last_call: Option<Instant>,
    /// Its actions are refused until then.
    halted_until: Option<Instant>,
}

impl State {
    /// The attendants that hear of this connection's calls, the best first.
    fn audience(&self, connection: u64) -> Vec<(u64, &Member)> {
        let session = self
            .members
            .get(&connection)
            .and_then(|member| member.session.as_ref());
        let members = self.members.iter().map(|(&id, member)| (id, member));
        let mut audience: Vec<_> = members
            .filter(|(id, member)| match &member.attendant {
                Some(Attendant::Launcher) => true,
                Some(Attendant::Terminal { session: theirs }) => session == Some(theirs),
                Some(Attendant::Client) => *id == connection,
                None => false,
            })
            .collect();
        audience.sort_by_key(|(_, member)| &member.attendant);
        audience
    }

    fn tell_all(&self, event: &Event) {
        self.members
            .values()
            .filter(|member| member.attendant.is_some())
            .for_each(|member| member.tell(event.clone()));
    }
}

impl Member {
    fn tell(&self, event: Event) {
        let _ = self.outbox.send(ToClient::Event(event));
    }
}

impl Supervisor {
    pub fn new(
        user_events: impl Fn() -> broadcast::Receiver<UserEvent> + Send + Sync + 'static,
    ) -> Self {
        Self(Arc::new(Inner {
            state: Mutex::default(),
            user_events: Box::new(user_events),
            steps: watch::Sender::new(0),
            approval_gate: RwLock::default(),
            departures: watch::Sender::new(()),
        }))
    }

    /// Gives the new connection its number.
    pub fn join(
        &self,
        caller: &Caller,
        app: Option<(AppKey, u32)>,
        outbox: mpsc::UnboundedSender<ToClient>,
    ) -> u64 {
        let session = match caller {
            Caller::Agent { session } => session.clone(),
            _ => None,
        };
        let mut state = self.0.state.lock();
        state.last_id += 1;
        let id = state.last_id;
        state.members.insert(
            id,
            Member {
                outbox,
                app,
                session,
                attendant: None,
                last_call: None,
                halted_until: None,
            },
        );
        id
    }

    pub fn leave(&self, connection: u64) {
        let mut state = self.0.state.lock();
        state.members.remove(&connection);
        state.questions.retain(|_, (asked, _)| *asked != connection);
        self.0.departures.send_replace(());
    }

    pub fn has_launcher(&self) -> bool {
        let state = self.0.state.lock();
        (state.members.values()).any(|member| member.attendant == Some(Attendant::Launcher))
    }

    /// Waits until no launcher is left.
    pub async fn launcher_gone(&self) {
        let mut departures = self.0.departures.subscribe();
        while self.has_launcher() && departures.changed().await.is_ok() {}
    }

    pub fn attend(&self, connection: u64, attendant: Attendant) {
        let mut state = self.0.state.lock();
        let shown_flow = state.shown_flow.clone();
        if let Some(member) = state.members.get_mut(&connection) {
            if attendant == Attendant::Launcher && shown_flow.is_some() {
                member.tell(Event::Watching(shown_flow));
            }
            member.attendant = Some(attendant);
        }
    }

    /// Tells the launcher that the user is being watched for this flow, or no longer.
    pub fn show_watching(&self, file: Option<PathBuf>) {
        let mut state = self.0.state.lock();
        (state.members.values())
            .filter(|member| member.attendant == Some(Attendant::Launcher))
            .for_each(|member| member.tell(Event::Watching(file.clone())));
        state.shown_flow = file;
    }

    pub fn is_launcher(&self, app: AppKey) -> bool {
        self.launcher_pid(app).is_some()
    }

    /// The launcher's pid, if it is this app.
    pub fn launcher_pid(&self, app: AppKey) -> Option<u32> {
        let state = self.0.state.lock();
        let launchers =
            (state.members.values()).filter(|member| member.attendant == Some(Attendant::Launcher));
        let (_, pid) = launchers
            .filter_map(|member| member.app)
            .find(|(key, _)| *key == app)?;
        Some(pid)
    }

    /// Notes that the user has typed in the launcher and will go on, or that they have finished.
    pub fn note_draft(&self, is_typing: bool) {
        self.0.state.lock().draft = is_typing.then(Instant::now);
    }

    fn since_draft(&self) -> Option<Duration> {
        self.0.state.lock().draft.map(|at| at.elapsed())
    }

    /// A signal for one call, which the next stop cancels.
    pub fn stop_signal(&self) -> CancellationToken {
        self.0.state.lock().stop.child_token()
    }

    /// Cancels every call, and refuses the next action of each client that was at work.
    pub fn stop(&self) {
        let mut state = self.0.state.lock();
        for member in state.members.values_mut() {
            member.halted_until = member
                .last_call
                .filter(|at| at.elapsed() < STOP_MEMORY)
                .map(|_| Instant::now() + STOP_MEMORY);
        }
        std::mem::take(&mut state.stop).cancel();
        state.tell_all(&Event::Stopped);
    }

    /// Forgets a stop.
    pub fn resume(&self) {
        self.0
            .state
            .lock()
            .members
            .values_mut()
            .for_each(|member| member.halted_until = None);
    }

    /// Notes a call of an agent or flow, and refuses its actions after a stop.
    fn admit(&self, connection: u64, acts: bool) -> Result<()> {
        let mut state = self.0.state.lock();
        let Some(member) = state.members.get_mut(&connection) else {
            return Err(stopped());
        };
        member.last_call = Some(Instant::now());
        match member.halted_until {
            Some(end) if acts && Instant::now() < end => Err(stopped()),
            _ => Ok(()),
        }
    }

    /// Notes that the client has been told of the stop. Its actions are admitted again a moment later.
    pub fn acknowledge_stop(&self, connection: u64) {
        if let Some(member) = self.0.state.lock().members.get_mut(&connection) {
            member.halted_until = member.halted_until.min(Some(Instant::now() + STOP_ECHO));
        }
    }

    /// Shows that this connection acts, and watches for Esc, until a little after the guard ends.
    fn acting(&self, connection: u64, app: &App, screen: bool) -> Acting {
        let mut state = self.0.state.lock();
        let session = state
            .members
            .get(&connection)
            .and_then(|member| member.session.clone());
        for (_, member) in state.audience(connection) {
            member.tell(Event::Acting {
                app: app.name.clone(),
                pid: app.pid,
                session: session.clone(),
                screen,
            });
        }
        self.0.steps.send_modify(|steps| *steps += 1);
        if !std::mem::replace(&mut state.watching, true) {
            tokio::spawn(self.clone().watch((self.0.user_events)()));
        }
        Acting(self.clone())
    }

    /// Stops everything at Esc, until no step has run for a while.
    async fn watch(self, mut user: broadcast::Receiver<UserEvent>) {
        let escapes = async {
            loop {
                match user.recv().await {
                    Ok(UserEvent::Escape) => self.stop(),
                    Err(broadcast::error::RecvError::Closed) => std::future::pending().await,
                    _ => {}
                }
            }
        };
        let quiet = async {
            let mut steps = self.0.steps.subscribe();
            loop {
                let _ = steps.wait_for(|&steps| steps == 0).await;
                if tokio::time::timeout(LINGER, steps.changed()).await.is_err() {
                    let mut state = self.0.state.lock();
                    if *self.0.steps.borrow() == 0 {
                        state.watching = false;
                        return state.tell_all(&Event::Idle);
                    }
                }
            }
        };
        tokio::select! {
            () = escapes => {}
            () = quiet => {}
        }
    }

    /// Waits until no question is open. An agent's permit holds this.
    pub async fn approval_gate(&self) -> RwLockReadGuard<'_, ()> {
        self.0.approval_gate.read().await
    }

    /// Puts the question to the best attendant, and to the next if that one leaves. `deadline` is
    /// for the wait behind other questions and steps.
    pub async fn ask(
        &self,
        connection: u64,
        mut question: Question,
        remedy: &str,
        deadline: &Deadline,
        answer_within: impl FnOnce() -> Deadline,
    ) -> Result<Answer> {
        let denied = |why: &str| {
            Error::new(
                Code::Denied,
                format!(
                    "to {} needs the user's approval, and {why}",
                    question.action
                ),
            )
        };
        let nobody = denied(&format!("there is nobody to ask. {remedy}"));
        let unanswered = denied("no answer came");
        if self.0.state.lock().audience(connection).is_empty() {
            return Err(nobody);
        }
        let _gate = deadline
            .run(self.0.approval_gate.write())
            .await
            .map_err(|error| match from_backend(error) {
                error if error.code == Code::Stopped => error,
                _ => denied("other questions or steps kept it from being asked"),
            })?;
        // The user's time to answer starts when they can see the question.
        let deadline = answer_within();
        let asking = async {
            loop {
                let (sender, answer) = oneshot::channel();
                {
                    let mut state = self.0.state.lock();
                    state.last_id += 1;
                    question.id = state.last_id;
                    question.session = state
                        .members
                        .get(&connection)
                        .and_then(|member| member.session.clone());
                    let (asked, member) = *state.audience(connection).first()?;
                    member.tell(Event::Question(question.clone().into()));
                    state.questions.insert(question.id, (asked, sender));
                }
                let _open = OpenQuestion(self, question.id);
                if let Ok(answer) = answer.await {
                    return Some(answer);
                }
            }
        };
        match deadline.run(asking).await.map_err(from_backend) {
            Ok(answer) => answer.ok_or(nobody),
            Err(error) if error.code == Code::Stopped => Err(error),
            Err(_) => Err(unanswered),
        }
    }

    /// Whether that question was open, and had been put to this connection.
    pub fn answer(&self, connection: u64, question: u64, answer: Answer) -> bool {
        let mut state = self.0.state.lock();
        if state
            .questions
            .get(&question)
            .is_none_or(|(asked, _)| *asked != connection)
        {
            return false;
        }
        if let Some(member) = state.members.get(&connection) {
            member.tell(Event::Withdrawn { question });
        }
        state
            .questions
            .remove(&question)
            .is_some_and(|(_, sender)| sender.send(answer).is_ok())
    }
}

/// A step of an agent or a flow that is under way.
struct Acting(Supervisor);

impl Drop for Acting {
    fn drop(&mut self) {
        self.0.0.steps.send_modify(|steps| *steps -= 1);
    }
}

/// Withdraws a question that is given up.
struct OpenQuestion<'a>(&'a Supervisor, u64);

impl Drop for OpenQuestion<'_> {
    fn drop(&mut self) {
        let mut state = self.0.0.state.lock();
        if let Some((asked, _)) = state.questions.remove(&self.1)
            && let Some(member) = state.members.get(&asked)
        {
            member.tell(Event::Withdrawn { question: self.1 });
        }
    }
}
