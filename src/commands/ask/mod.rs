//! `deskhand ask`: one turn of a conversation, in the terminal.

mod questions;

use std::collections::VecDeque;
use std::process::ExitCode;

use deskhand_agent::protocol::{
    ChatId, Entry, Event, FrontApp, Level, Notice, Outcome, Request, Status, Update,
};
use deskhand_agent::{ChatView, Host};
use deskhand_desktop::{Attendant, Caller, Client};
use serde_json::json;
use tokio::sync::mpsc::{self, UnboundedReceiver};

use questions::{Answered, Asked, Questions};

use super::history;
use crate::agent;
use crate::output::Output;
use crate::screen::{Screen, describe};

#[derive(clap::Args)]
pub struct Arguments {
    /// What you want done, in the app in front unless you name another
    #[arg(required = true, value_name = "REQUEST")]
    words: Vec<String>,
    /// claude, codex, or an agent from the settings
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
    /// One of the agent's models
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
    /// Go on with the latest conversation, whether it was here or in the launcher
    #[arg(long = "continue", short = 'c')]
    latest: bool,
    /// Go on with this conversation of `deskhand history`
    #[arg(long, value_name = "ID", conflicts_with = "latest")]
    chat: Option<String>,
}

pub fn run(arguments: Arguments, output: Output) -> deskhand_desktop::Result<ExitCode> {
    agent::finish(ask(arguments, output))
}

async fn ask(arguments: Arguments, output: Output) -> Result<(), Notice> {
    let config = agent::config()?;
    let (mut host, mut events) = Host::start(&config.data, agent::config)?;
    let chat = match (arguments.latest, arguments.chat) {
        (false, None) => ChatId::random(),
        (_, chat) => history::existing(host.store(), chat)?,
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
    turn.screen.quiet = output.json;
    let result = turn.converse(arguments.words.join(" "), &mut events).await;
    if output.json && result.is_ok() {
        output.print("", || turn.to_json());
    }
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
    /// What came while a question was on the screen.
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
                Some(event) = desktop.recv() => self.hear_desktop(event),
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
        // As an agent sees it, so that an app which is off limits gives no title.
        let for_agent = Client::new(Caller::Agent { session: None });
        let app = match self.desktop.resume().await {
            Ok(()) => for_agent.front().await,
            Err(error) => Err(error),
        };
        let complain = |error: deskhand_desktop::Error| {
            (self.screen).note(&format!(
                "! The agent cannot see the desktop: {}",
                error.message
            ));
        };
        app.map_err(complain).ok()?.map(agent::front_app)
    }

    /// The turn's outcome, once it is over.
    fn apply(&mut self, update: Update) -> Option<Outcome> {
        if let Update::Permissions { open } = &update {
            let is_open = |id| open.iter().any(|it| it.id == id);
            let gone = |asked: &Asked| matches!(asked, Asked::Agent(it) if !is_open(it.id));
            self.questions.withdraw(&mut self.screen, gone);
            for new in open.iter().filter(|it| !self.view.permissions.contains(it)) {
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
                        if notice.level == Level::Error && notice.code != "server_failed" =>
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

    fn hear_desktop(&mut self, event: deskhand_desktop::Event) {
        use deskhand_desktop::Event;
        match event {
            Event::Question(question) => self.questions.push(Asked::Desktop(question)),
            Event::Withdrawn { question } => {
                let gone = |asked: &Asked| matches!(asked, Asked::Desktop(it) if it.id == question);
                self.questions.withdraw(&mut self.screen, gone);
            }
            Event::Stopped => self.cancel(),
            Event::Acting { .. } | Event::Idle => {}
        }
    }

    async fn answer(&mut self, line: Option<String>) {
        match self.questions.answer(&mut self.screen, line) {
            Some(Answered::Agent { id, choice }) => self.host.handle(Request::Answer {
                chat: self.chat.clone(),
                permission: id,
                choice,
            }),
            Some(Answered::Desktop { id, answer }) => {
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
            Outcome::Cancelled => Err(Notice::error("stopped", "Cancelled.", remedy)),
            Outcome::Failed => Err(Notice::error("failed", "The turn failed.", remedy)),
        }
    }

    fn to_json(&self) -> serde_json::Value {
        let entries = &self.view.entries[self.first.unwrap_or_default()..];
        let answers = entries.iter().filter_map(|entry| match entry {
            Entry::Answer { text } => Some(text.as_str()),
            _ => None,
        });
        json!({
            "chat": self.chat,
            "answer": answers.collect::<Vec<_>>().join("\n\n"),
            "entries": entries,
            "turn": self.view.turns.last(),
        })
    }
}

fn is_final(entry: &Entry) -> bool {
    match entry {
        Entry::Tool(call) => matches!(call.status, Status::Done | Status::Failed),
        Entry::Plan { .. } => false,
        _ => true,
    }
}

/// One message for each Ctrl-C.
fn interrupts() -> UnboundedReceiver<()> {
    let (sender, interrupts) = mpsc::unbounded_channel();
    tokio::spawn(async move {
        while tokio::signal::ctrl_c().await.is_ok() && sender.send(()).is_ok() {}
    });
    interrupts
}
