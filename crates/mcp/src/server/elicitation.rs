//! Puts the desktop service's questions to the user of the MCP client.
//!
//! Before protocol version 2026-07-28, a server sends the client a request. Since then it ends the
//! tool call with `input_required`, and the client calls again with the answer. The operation waits
//! in between, so that no step of it is sent twice.

use std::collections::HashMap;

use deskhand_desktop::{Answer, Attendant, Client, Code, Error, Event, Outcome, Question};
use parking_lot::Mutex;
use rmcp::{
    Peer, RoleServer,
    model::{
        ElicitRequest, ElicitRequestParams, ElicitationSchema, EnumSchema, InputRequest,
        InputRequiredResult, InputResponses, ServerRequest,
    },
    service::{PeerRequestOptions, RequestContext},
};
use serde_json::{Value, json};
use tokio::{
    sync::{OnceCell, mpsc::UnboundedReceiver, watch},
    task::JoinSet,
};

use super::ToolOutput;

const FIELD: &str = "answer";

/// A tool call under way, which ends when this is dropped.
type Running = JoinSet<ToolOutput>;

pub enum Progress {
    Done(ToolOutput),
    Asking(InputRequiredResult),
}

pub struct Questions {
    desktop: Client,
    attending: OnceCell<()>,
    /// The open question, until a call carries it to the client. The service asks one at a time.
    unsent: watch::Sender<Option<Question>>,
    /// The calls that have carried a question, by its id.
    waiting: Mutex<HashMap<u64, Running>>,
}

impl Questions {
    pub fn new(desktop: Client) -> Self {
        Self {
            desktop,
            attending: OnceCell::new(),
            unsent: watch::Sender::new(None),
            waiting: Mutex::default(),
        }
    }

    /// Offers the service to ask, if this client can show a form.
    pub async fn attend(&self, context: &RequestContext<RoleServer>) {
        let elicitation = context
            .client_capabilities()
            .and_then(|all| all.elicitation);
        if elicitation.is_some_and(|modes| modes.supports_form()) {
            // After a failure or a cancelled call, the next call offers again.
            let _ = self.attending.get_or_try_init(|| self.offer(context)).await;
        }
    }

    async fn offer(&self, context: &RequestContext<RoleServer>) -> Result<(), Error> {
        let events = self.desktop.attend(Attendant::Client).await?;
        if (context.protocol_version()).is_none_or(|version| version.has_initialize()) {
            let (peer, desktop) = (context.peer.clone(), self.desktop.clone());
            tokio::spawn(ask_by_request(events, peer, desktop));
        } else {
            tokio::spawn(keep_for_a_call(events, self.unsent.clone()));
        }
        Ok(())
    }

    pub async fn start(&self, call: impl Future<Output = ToolOutput> + Send + 'static) -> Progress {
        let mut running = Running::new();
        running.spawn(call);
        self.follow(running).await
    }

    /// Goes on with the call that was answered with `state`.
    pub async fn resume(&self, state: &str, responses: Option<InputResponses>) -> Progress {
        let Some((question, running)) = state
            .parse::<u64>()
            .ok()
            .and_then(|id| self.waiting.lock().remove_entry(&id))
        else {
            let gone = "that question is no longer open, and its step was not sent";
            return Progress::Done(Error::new(Code::Stale, gone).into());
        };
        let result = responses.and_then(|mut all| all.remove(FIELD));
        // Where the question has been withdrawn, the call itself says why.
        let _ = self
            .desktop
            .answer(question, answer_in(&result.unwrap_or_default()))
            .await;
        self.follow(running).await
    }

    /// Ends the calls whose answer never came. An open question would hold up every later action.
    pub fn abandon(&self) {
        self.waiting.lock().clear();
    }

    async fn follow(&self, mut running: Running) -> Progress {
        let mut unsent = self.unsent.subscribe();
        loop {
            if let Some(question) = self.take_unsent() {
                self.waiting.lock().insert(question.id, running);
                let requests = [(FIELD.to_owned(), InputRequest::Elicitation(form(&question)))];
                let state = question.id.to_string();
                return Progress::Asking(InputRequiredResult::new(
                    Some(requests.into()),
                    Some(state),
                ));
            }
            tokio::select! {
                Some(done) = running.join_next() => return Progress::Done(done.unwrap_or_else(|panic| {
                    let bug = Error::failed(format!("deskhand has a bug, please report it: {panic}"));
                    bug.with_outcome(Outcome::Unknown).into()
                })),
                _ = unsent.changed() => {}
            }
        }
    }

    fn take_unsent(&self) -> Option<Question> {
        let mut taken = None;
        self.unsent.send_if_modified(|question| {
            taken = question.take();
            false
        });
        taken
    }
}

async fn keep_for_a_call(
    mut events: UnboundedReceiver<Event>,
    unsent: watch::Sender<Option<Question>>,
) {
    while let Some(event) = events.recv().await {
        match event {
            Event::Question(question) => drop(unsent.send_replace(Some(*question))),
            Event::Withdrawn { .. } => drop(unsent.send_replace(None)),
            _ => {}
        }
    }
}

async fn ask_by_request(
    mut events: UnboundedReceiver<Event>,
    peer: Peer<RoleServer>,
    desktop: Client,
) {
    while let Some(event) = events.recv().await {
        let Event::Question(question) = event else {
            continue;
        };
        let request = ServerRequest::ElicitRequest(form(&question));
        let Ok(mut sent) = peer
            .send_cancellable_request(request, PeerRequestOptions::no_options())
            .await
        else {
            return;
        };
        let over = Event::Withdrawn {
            question: question.id,
        };
        let withdrawn = async { while events.recv().await.is_some_and(|event| event != over) {} };
        tokio::select! {
            response = &mut sent.rx => {
                let result = response.ok().and_then(Result::ok);
                let _ = desktop.answer(question.id, answer_in(&json!(result))).await;
            }
            () = withdrawn => drop(sent.cancel(None).await),
        }
    }
}

fn form(question: &Question) -> ElicitRequest {
    let (answers, description) = match question.always_where() {
        Some(place) => (
            &["once", "always", "no"][..],
            format!("once, always {place}, or no"),
        ),
        None => (&["once", "no"][..], "once, or no".into()),
    };
    let choices = EnumSchema::builder(answers.iter().map(|&it| it.into()).collect())
        .description(description)
        .build();
    ElicitRequest::new(ElicitRequestParams::FormElicitationParams {
        meta: None,
        message: question.to_string(),
        requested_schema: ElicitationSchema::builder()
            .required_enum_schema(FIELD, choices)
            .build_unchecked(),
    })
}

/// Anything but a clear yes is no.
fn answer_in(result: &Value) -> Answer {
    let chosen = serde_json::from_value(result["content"][FIELD].clone()).ok();
    chosen
        .filter(|_| result["action"] == "accept")
        .unwrap_or(Answer::No)
}
