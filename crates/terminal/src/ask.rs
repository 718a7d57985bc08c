//! One turn of a conversation, in the terminal.

use std::collections::VecDeque;

use deskhand_agent::{Config, Host};
use deskhand_chat::{
    ChatId, ChatView, Code, Entry, Event, FrontApp, Notice, Outcome, Request, Turn, Update,
};
use deskhand_desktop::{Attendant, Caller, Client};
use serde::Serialize;
use tokio::sync::mpsc::{self, UnboundedReceiver};

use crate::questions::{Asked, Questions, Reply};
use crate::screen::{Screen, describe};

/// A request, and who is to answer it.
pub struct Ask {
    pub text: String,
    /// By default the conversation's agent, or else that of the settings.
    pub agent: Option<String>,
    pub model: Option<String>,
    /// The conversation to go on with, in place of a new one.
    pub chat: Option<ChatId>,
    /// Goes on with the latest conversation, unless `chat` names one.
    pub latest: bool,
    /// Keeps the answer off standard output.
    pub quiet: bool,
}

/// A turn that ended well.
#[derive(Serialize)]
pub struct Answered {
    pub chat: ChatId,
    pub answer: String,
    pub entries: Vec<Entry>,
    pub turn: Option<Turn>,
}

/// Runs one turn, and prints it as it goes. It returns once the agent has ended.
pub async fn ask(
    arguments: Ask,
    read_config: fn() -> Result<Config, Notice>,
) -> Result<Answered, Notice> {
    let config = read_config()?;
    let (mut host, mut events) = Host::start(&config.data, read_config)?;
    let chat = match (arguments.latest, arguments.chat) {
        (false, None) => ChatId::random(),
        (_, chat) => host.store().find(chat)?,
    };
    let before = host.store().load(&chat)?.unwrap_or_default();
    let usual = Some(before.agent.as_str()).filter(|agent| !agent.is_empty());
    let name = arguments.agent.as_deref().or(usual);
    let agent = config.agent(name.unwrap_or(config.default_agent()))?.name;
    let model = arguments
        .model
        .or(before.model.filter(|_| agent == before.agent));
    host.handle(Request::Choose {
        chat: chat.clone(),
        agent,
        model,
    });
    // The agent starts while the desktop service does.
    host.handle(Request::Warm { chat: chat.clone() });

    let mut turn = Terminal {
        host,
        desktop: Client::new(Caller::Person),
        chat,
        view: ChatView::default(),
        first: None,
        screen: Screen::default(),
        questions: Questions::default(),
        held: VecDeque::new(),
        failure: None,
    };
    turn.screen.quiet = arguments.quiet;
    let result = turn.converse(arguments.text, &mut events).await;
    let result = result.map(|()| turn.answered());
    drop(turn);
    while let Some(event) = events.recv().await {
        if let Event::Problem { notice } = event {
            Screen::default().note(&format!("! {notice}"));
        }
    }
    result
}

struct Terminal {
    host: Host,
    desktop: Client,
    chat: ChatId,
    view: ChatView,
    /// The index of our prompt's entry, once its turn has started.
    first: Option<usize>,
    screen: Screen,
    questions: Questions,
    /// The updates that came while a question was on the screen.
    held: VecDeque<Update>,
    /// The latest error, kept back in case it is what ends the turn.
    failure: Option<Notice>,
}

impl Terminal {
    async fn converse(
        &mut self,
        text: String,
        events: &mut UnboundedReceiver<Event>,
    ) -> Result<(), Notice> {
        let front = self.front().await;
        let chat = self.chat.clone();
        self.host.handle(Request::Prompt { chat, text, front });
        let mut interrupts = interrupts();
        let mut desktop = mpsc::unbounded_channel().1;
        let mut cancelled = false;
        loop {
            tokio::select! {
                Some(event) = events.recv() => match event {
                    Event::Chat { update, .. } => {
                        if let Update::Turn { turn } = &update && turn.end.is_none() {
                            self.first = Some(turn.prompt);
                            let session = turn.session.clone();
                            let attending = self.desktop.attend(Attendant::Terminal { session });
                            desktop = attending.await.unwrap_or(desktop);
                        }
                        if let Some(outcome) = self.apply(update) {
                            return self.finish(outcome);
                        }
                    }
                    Event::Problem { notice } if self.first.is_none() => return Err(notice),
                    Event::Problem { notice } => self.screen.note(&format!("! {notice}")),
                    _ => {}
                },
                Some(event) = desktop.recv() => self.on_desktop_event(event),
                line = self.questions.line() => self.answer(line).await,
                Some(()) = interrupts.recv() => {
                    if std::mem::replace(&mut cancelled, true) {
                        return self.finish(Outcome::Cancelled);
                    }
                    self.cancel();
                }
            }
            if !self.questions.is_asking() {
                self.show_held();
            }
            self.questions.show_next(&mut self.screen);
        }
    }

    async fn front(&mut self) -> Option<FrontApp> {
        let app = deskhand_agent::begin_request(&self.desktop, None).await;
        let complain = |error: deskhand_desktop::Error| {
            (self.screen).note(&format!(
                "! The agent cannot see the desktop: {}",
                error.message
            ));
        };
        app.map_err(complain).ok()?
    }

    /// Takes an update in, and returns the turn's outcome once it is over.
    fn apply(&mut self, update: Update) -> Option<Outcome> {
        if let Update::Questions { open } = &update {
            let is_open = |id| open.iter().any(|it| it.id == id);
            let gone = |asked: &Asked| matches!(asked, Asked::Agent(it) if !is_open(it.id));
            self.questions.withdraw(&mut self.screen, gone);
            for new in open.iter().filter(|it| !self.view.questions.contains(it)) {
                self.questions.push(Asked::Agent(new.clone()));
            }
        }
        // An entry that is sent again with a password erased has been printed already.
        let printed = matches!(&update, Update::Entry { index, .. } if self.view.entries.get(*index).is_some_and(is_final));
        self.view.apply(update.clone());
        let first = self.first?;
        if !printed {
            self.held.push_back(update);
        }
        let turn = self.view.turns.last().filter(|turn| turn.prompt == first)?;
        Some(turn.end?.outcome)
    }

    fn show_held(&mut self) {
        while let Some(update) = self.held.pop_front() {
            if matches!(update, Update::Entry { .. } | Update::Text { .. }) {
                self.show_failure();
            }
            match update {
                Update::Progress { text } => self.screen.progress(text.as_deref()),
                Update::Text { text, .. } => self.screen.answer(&text),
                Update::Entry { entry, .. } => match entry {
                    Entry::Answer { text } => self.screen.answer(&text),
                    Entry::Tool(call) => self.screen.tool(&call),
                    Entry::Notice(notice)
                        if notice.is_error() && notice.code != Code::ServerFailed =>
                    {
                        self.failure = Some(notice);
                    }
                    entry => self.screen.note(&describe(&entry)),
                },
                _ => {}
            }
        }
    }

    fn show_failure(&mut self) {
        if let Some(notice) = self.failure.take() {
            self.screen.note(&format!("! {notice}"));
        }
    }

    fn on_desktop_event(&mut self, event: deskhand_desktop::Event) {
        use deskhand_desktop::Event;
        match event {
            Event::Question(question) => self.questions.push(Asked::Desktop(*question)),
            Event::Withdrawn { question } => {
                let gone = |asked: &Asked| matches!(asked, Asked::Desktop(it) if it.id == question);
                self.questions.withdraw(&mut self.screen, gone);
            }
            Event::Stopped => self.cancel(),
            Event::Acting { .. } | Event::Idle | Event::Watching(_) => {}
        }
    }

    async fn answer(&mut self, line: Option<String>) {
        match self.questions.answer(&mut self.screen, line) {
            Some(Reply::Agent { id, choice }) => self.host.handle(Request::Answer {
                chat: self.chat.clone(),
                question: id,
                choice,
            }),
            Some(Reply::Desktop { id, answer }) => {
                if let Err(error) = self.desktop.answer(id, answer).await {
                    self.screen.note(&format!("! {}", error.message));
                }
            }
            None => {}
        }
    }

    fn cancel(&mut self) {
        self.questions.withdraw(&mut self.screen, |_| true);
        let chat = self.chat.clone();
        self.host.handle(Request::Cancel { chat });
    }

    fn finish(&mut self, outcome: Outcome) -> Result<(), Notice> {
        self.questions.withdraw(&mut self.screen, |_| true);
        self.show_held();
        if let Some(notice) = self.failure.take_if(|_| outcome == Outcome::Failed) {
            return Err(notice);
        }
        self.show_failure();
        let remedy = "`deskhand ask --continue` goes on from here.";
        match outcome {
            Outcome::Done => Ok(()),
            Outcome::Cancelled => Err(Notice::error(Code::Stopped, "Cancelled.", remedy)),
            Outcome::Failed => Err(Notice::error(Code::Failed, "The turn failed.", remedy)),
        }
    }

    fn answered(&self) -> Answered {
        let entries = &self.view.entries[self.first.unwrap_or_default()..];
        let answers = entries.iter().filter_map(|entry| match entry {
            Entry::Answer { text } => Some(text.as_str()),
            _ => None,
        });
        Answered {
            chat: self.chat.clone(),
            answer: answers.collect::<Vec<_>>().join("\n\n"),
            entries: entries.to_vec(),
            turn: self.view.turns.last().cloned(),
        }
    }
}

fn is_final(entry: &Entry) -> bool {
    match entry {
        Entry::Tool(call) => call.status.is_finished(),
        Entry::Plan { .. } => false,
        _ => true,
    }
}

/// Returns a channel that gets a message for each Ctrl-C.
fn interrupts() -> UnboundedReceiver<()> {
    let (sender, interrupts) = mpsc::unbounded_channel();
    tokio::spawn(async move {
        while tokio::signal::ctrl_c().await.is_ok() && sender.send(()).is_ok() {}
    });
    interrupts
}
