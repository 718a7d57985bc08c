//! One request: it wires the parts together for its client, and dispatches each operation.

use std::time::Duration;

use deskhand_desktop::{
    Code, Error, Operation, Reply, Result,
    operation::{self, Selecting},
    reply::{NEWS_BYTES, PASSWORD_NOTE},
    stopped,
};
use deskhand_tree::{
    App, States,
    diff::{Change, ChangeKind},
};
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use super::{Shared, batch};
use crate::{
    act::{self, Actor, Pipeline, operations},
    error::from_backend,
    observe::{Observer, looks},
    peer::Peer,
    policy::Policy,
    progress::{Attempt, Progress},
    record::{self, Performed},
    supervisor::UserControl,
};

/// Input gives way to any key of the user's. If that was Esc, the stop follows within this time.
const ESCAPE_TIME: Duration = Duration::from_millis(250);
/// How long saving a flow waits for the result of its last step.
const RESULT_TIME: Duration = Duration::from_secs(10);

pub(super) struct Call<'a> {
    service: &'a Shared,
    peer: &'a Peer,
    policy: Policy,
    user: UserControl<'a>,
    stop: CancellationToken,
}

impl<'a> Call<'a> {
    pub fn new(service: &'a Shared, peer: &'a Peer, stop: CancellationToken) -> Result<Self> {
        let since_user_key = Box::new(|| service.reader.since_user_key());
        let user = UserControl::new(&service.supervisor, peer, since_user_key);
        Ok(Self {
            service,
            peer,
            policy: peer.policy()?,
            user,
            stop,
        })
    }

    pub async fn front(&self) -> Result<Option<App>> {
        self.observer(&Progress::default(), None).front().await
    }

    /// Waits for the result of this client's last action, before its steps become a flow.
    pub async fn finish_recording(&self) {
        let progress = Progress::default();
        let observer = self.observer(&progress, None);
        self.service.recorder.catch_up(&observer, RESULT_TIME).await;
    }

    pub async fn run(&self, operation: Operation) -> Result<Reply> {
        let reply = match operation {
            Operation::Batch(steps) => batch::run(self, steps).await,
            single => self.alone(&single).await,
        };
        if let Some(reply) = reply.as_ref().ok().filter(|_| self.policy.binds()) {
            let progress = Progress::default();
            (self.observer(&progress, None)).with_shown(|shown| shown.add_reply(reply));
        }
        self.service.memory.deliver(&self.peer.key);
        reply
    }

    /// Runs an operation that is no step of a batch, so that its reply has its own changes.
    async fn alone(&self, operation: &Operation) -> Result<Reply> {
        let (mut result, attempt) = self.single(operation, None, None).await;
        if let (Ok(Reply::Acted(acted)), Some((before, after))) = (&mut result, &attempt.views) {
            let progress = Progress::default();
            let observer = self.observer(&progress, None);
            (observer.fold_earlier(&mut acted.earlier, &before.root, after)).await;
            (observer.fold_changes(&mut acted.changes, &after.root, after)).await;
        }
        if let Some(Reply::Page(page)) = result.as_ref().ok().filter(|_| self.policy.binds()) {
            self.observer(&Progress::default(), None).note_read(page);
        }
        result
    }

    /// Runs a step of a batch, which waits this long for its target.
    pub async fn step(
        &self,
        operation: &Operation,
        default_app: Option<&App>,
        target_time: Duration,
        follows_action: bool,
    ) -> (Result<Reply>, Attempt) {
        let (mut result, attempt) = self.single(operation, default_app, Some(target_time)).await;
        let progress = Progress::default();
        let observer = self.observer(&progress, None);
        // A later step may replace what this one has read, or what a dialog of its own proposes.
        match result.as_mut().ok().filter(|_| self.policy.binds()) {
            Some(Reply::Acted(acted)) => {
                let is_proposal = |it: &&Change| {
                    let is_one_line =
                        it.element.role.is_text_field() && !it.element.is(States::MULTILINE);
                    it.kind == ChangeKind::Added && (it.element.role.is_window() || is_one_line)
                };
                let proposals = acted.changes.iter().filter(is_proposal);
                observer.with_shown(|shown| proposals.for_each(|it| shown.add_lines(&it.text)));
            }
            Some(look) => {
                observer.with_shown(|shown| shown.add_reply(look));
                if let Reply::Page(page) = look {
                    let known = observer.note_read(page);
                    page.known = if follows_action { known } else { Vec::new() };
                }
            }
            None => {}
        }
        (result, attempt)
    }

    /// Runs and logs one operation. Only a step of a batch has a `target_time`.
    async fn single(
        &self,
        operation: &Operation,
        default_app: Option<&App>,
        target_time: Option<Duration>,
    ) -> (Result<Reply>, Attempt) {
        let progress = Progress::default();
        let observer = self.observer(&progress, default_app);
        let mut result = self.dispatch(&observer, operation, target_time).await;
        tell_news(&observer, &mut result).await;
        if let Err(error) = &mut result {
            self.notice_stop(error).await;
        }
        let attempt = progress.finish();
        if self.policy.binds() || !operation.only_looks() {
            let entry = record::log_entry(
                &self.peer.caller,
                &self.policy,
                operation,
                &attempt,
                &result,
            );
            if let Err(error) = self.service.log.append(&entry) {
                eprintln!("cannot write the log: {error}");
            }
        }
        if let Err(error) = &mut result {
            (error.tried, error.secret) = (attempt.tried.clone(), attempt.secret);
            if error.secret {
                error.message += &format!("\n({PASSWORD_NOTE})");
            }
        }
        (result, attempt)
    }

    /// A look gets only the observer, so it cannot act.
    async fn dispatch(
        &self,
        observer: &Observer<'_>,
        operation: &Operation,
        target_time: Option<Duration>,
    ) -> Result<Reply> {
        observer.deadline().check().map_err(from_backend)?;
        self.user.admit(!operation.only_looks())?;
        if !operation.only_looks() {
            self.policy.may_act()?;
        }
        // What it reads is no part of this operation's progress.
        let aside = Progress::default();
        let aside = self.observer(&aside, None);
        Box::pin(self.service.recorder.catch_up(&aside, Duration::ZERO)).await;
        let pipeline = &mut Pipeline {
            actor: Actor::new(observer, &self.user, &self.service.controls),
            recorder: &self.service.recorder,
            target_time: target_time.unwrap_or_default(),
            is_in_batch: target_time.is_some(),
        };
        match operation {
            Operation::Apps(_) => looks::apps(observer).await,
            Operation::See(see) => looks::see(observer, see).await,
            Operation::Find(find) => looks::find(observer, find).await,
            Operation::Read(read) => act::read(&mut pipeline.actor, read).await,
            Operation::Wait(wait) => self.wait(observer, operation, wait).await,
            Operation::Screenshot(request) => act::screenshot(&mut pipeline.actor, request).await,
            Operation::Open(open) => act::open(pipeline, operation, open).await,
            Operation::Click(click) => operations::click(pipeline, operation, click).await,
            Operation::Hover(hover) => act::hover(pipeline, operation, hover).await,
            Operation::Select(select) => match select.selecting()? {
                Selecting::Text { .. } => act::select_text(pipeline, operation, select).await,
                Selecting::Items(_) => act::select_items(pipeline, operation, select).await,
            },
            Operation::Replace(replace) => act::replace(pipeline, operation, replace).await,
            Operation::ChooseFile(choose) => act::choose_file(pipeline, operation, choose).await,
            Operation::Type(typing) => operations::type_text(pipeline, operation, typing).await,
            Operation::Set(set) => operations::set(pipeline, operation, set).await,
            Operation::Key(key) => operations::key(pipeline, operation, key).await,
            Operation::Menu(menu) => operations::menu(pipeline, operation, menu).await,
            Operation::Scroll(scroll) => operations::scroll(pipeline, operation, scroll).await,
            Operation::Drag(drag) => operations::drag(pipeline, operation, drag).await,
            Operation::Window(window) => operations::window(pipeline, operation, window).await,
            Operation::Batch(_) => unreachable!("a batch is flattened before its steps run"),
        }
    }

    /// The one look that a flow keeps as a step.
    async fn wait(
        &self,
        observer: &Observer<'_>,
        operation: &Operation,
        wait: &operation::Wait,
    ) -> Result<Reply> {
        let waited = looks::wait(observer, wait).await?;
        if let Some((view, found)) = &waited.seen {
            let app = view.location.name();
            let performed = Performed {
                before: Some(&view.root),
                targets: found.as_slice(),
                ..Performed::on_app(operation, &app, &waited.reply)
            };
            self.service.recorder.note(&self.peer.key, &performed);
        }
        Ok(waited.reply)
    }

    /// Turns an interruption by Esc into the stop that it means, and notes that the client knows of it.
    async fn notice_stop(&self, error: &mut Error) {
        if error.code == Code::Interrupted
            && !self.user.is_calling()
            && timeout(ESCAPE_TIME, self.stop.cancelled()).await.is_ok()
        {
            *error = stopped().with_outcome(error.outcome);
        }
        if error.code == Code::Stopped {
            (self.service.supervisor).acknowledge_stop(self.peer.connection);
        }
    }

    pub fn observer<'o>(
        &'o self,
        progress: &'o Progress,
        default_app: Option<&'o App>,
    ) -> Observer<'o> {
        Observer {
            reader: &self.service.reader,
            memory: &self.service.memory,
            supervisor: &self.service.supervisor,
            policy: &self.policy,
            client: &self.peer.key,
            stop: &self.stop,
            progress,
            default_app,
        }
    }
}

/// Adds to a call's answer what its client has missed since the call before.
async fn tell_news(observer: &Observer<'_>, result: &mut Result<Reply>) {
    let (mut app, mut on_the_way) = (None, Vec::new());
    observer.progress.note(|attempt| {
        app.clone_from(&attempt.app);
        on_the_way = std::mem::take(&mut attempt.notes);
    });
    if let Some(app) = &app {
        observer.watch_for_messages(app);
    }
    let takes_news = match result {
        Ok(reply) => reply.takes_notes(),
        Err(error) => !matches!(error.code, Code::Stopped | Code::Denied),
    };
    if !takes_news {
        return;
    }
    // A step lists the apps anyway, and has told of late windows itself.
    let mut news = match result {
        Ok(Reply::Acted(_)) => Vec::new(),
        _ => observer.look_for_late_windows(app.as_ref()).await,
    };
    news.append(&mut on_the_way);
    let room = NEWS_BYTES.saturating_sub(news.iter().map(String::len).sum());
    news.extend(observer.missed_messages(app.as_ref(), room));
    match result {
        Ok(reply) => reply.add_notes(news),
        Err(error) => (news.iter()).for_each(|note| error.message += &format!("\n({note})")),
    }
}
