//! Questions in the terminal, one at a time: the agent's own, and the desktop service's.

use std::collections::VecDeque;
use std::io::{self, IsTerminal};

use deskhand_agent::protocol::{ChoiceKind, Permission};
use deskhand_desktop::{Answer, Question};
use tokio::sync::oneshot;

use crate::screen::Screen;

pub enum Asked {
    Agent(Permission),
    Desktop(Question),
}

pub enum Answered {
    Agent { id: u64, choice: Option<String> },
    Desktop { id: u64, answer: Answer },
}

#[derive(Default)]
pub struct Questions {
    waiting: VecDeque<Asked>,
    /// Whether the first of them is on the screen.
    shown: bool,
    /// A read outlasts a question that is withdrawn.
    reading: Option<oneshot::Receiver<String>>,
}

impl Questions {
    pub fn push(&mut self, asked: Asked) {
        self.waiting.push_back(asked);
    }

    pub fn withdraw(&mut self, screen: &mut Screen, gone: impl Fn(&Asked) -> bool) {
        if self.shown && self.waiting.front().is_some_and(&gone) {
            self.shown = false;
            screen.note("(withdrawn)");
        }
        self.waiting.retain(|asked| !gone(asked));
    }

    /// Whether the cursor is waiting after a question.
    pub fn is_asking(&self) -> bool {
        self.shown
    }

    pub fn show_next(&mut self, screen: &mut Screen) {
        let Some(asked) = self.waiting.front().filter(|_| !self.shown) else {
            return;
        };
        discard_typed_ahead();
        self.reading
            .take_if(|it| it.try_recv() != Err(oneshot::error::TryRecvError::Empty));
        self.reading.get_or_insert_with(read_line);
        let (text, always) = match asked {
            Asked::Desktop(question) => (question.to_string(), Some("always in this app")),
            Asked::Agent(permission) => {
                let detail = permission
                    .detail
                    .lines()
                    .map(|line| format!("\n    {line}"));
                let (title, detail) = (&permission.title, detail.collect::<String>());
                let always = choice(permission, ChoiceKind::AllowAlways);
                let text = format!("Let the agent use {title}?{detail}");
                (text, always.map(|_| "always for this tool"))
            }
        };
        let always = always.map(|always| format!(" [a] {always},"));
        let always = always.unwrap_or_default();
        screen.prompt(&format!("? {text}\n  [y] once,{always} [N] no:"));
        self.shown = true;
    }

    /// The next line that is typed at a question, or none if the input has ended.
    pub async fn line(&mut self) -> Option<String> {
        match &mut self.reading {
            Some(line) if self.shown => line.await.ok(),
            _ => std::future::pending().await,
        }
    }

    /// Anything but a clear yes refuses.
    pub fn answer(&mut self, screen: &mut Screen, line: Option<String>) -> Option<Answered> {
        (self.shown, self.reading) = (false, None);
        match &line {
            None => screen.note("no (nobody to ask: run this in a terminal, or use the launcher)"),
            Some(line) if !io::stdin().is_terminal() => screen.note(line),
            Some(_) => {}
        }
        let (answer, kind) = match line.unwrap_or_default().trim().to_lowercase().as_str() {
            "y" | "yes" | "once" => (Answer::Once, ChoiceKind::AllowOnce),
            "a" | "always" => (Answer::Always, ChoiceKind::AllowAlways),
            _ => (Answer::No, ChoiceKind::Reject),
        };
        Some(match self.waiting.pop_front()? {
            Asked::Desktop(Question { id, .. }) => Answered::Desktop { id, answer },
            Asked::Agent(permission) => Answered::Agent {
                id: permission.id,
                choice: choice(&permission, kind),
            },
        })
    }
}

fn choice(permission: &Permission, kind: ChoiceKind) -> Option<String> {
    let found = permission.choices.iter().find(|it| it.kind == kind);
    found.map(|choice| choice.id.clone())
}

/// On a thread of its own, since a read of standard input cannot be cancelled. It takes one line
/// and no more, which leaves the rest for the shell.
fn read_line() -> oneshot::Receiver<String> {
    let (sender, line) = oneshot::channel();
    std::thread::spawn(move || {
        io::stdin()
            .lines()
            .next()?
            .ok()
            .map(|line| sender.send(line))
    });
    line
}

/// What was typed before a question showed is not its answer.
fn discard_typed_ahead() {
    #[cfg(unix)]
    let _ = rustix::termios::tcflush(io::stdin(), rustix::termios::QueueSelector::IFlush);
}
