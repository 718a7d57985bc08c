//! Questions in the terminal, one at a time: the agent's own, and the desktop service's.

use std::collections::VecDeque;
use std::io::{self, IsTerminal};

use deskhand_chat::{self as chat, ChoiceKind};
use deskhand_desktop::{Answer, Question};
use tokio::sync::oneshot;

use crate::screen::Screen;

pub enum Asked {
    Agent(chat::Question),
    Desktop(Question),
}

pub enum Reply {
    Agent { id: u64, choice: Option<String> },
    Desktop { id: u64, answer: Answer },
}

#[derive(Default)]
pub struct Questions {
    waiting: VecDeque<Asked>,
    /// Whether the first of them is on the screen.
    shown: bool,
    /// The read of standard input, which goes on even if its question is withdrawn.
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
        // What was typed before the question showed is not its answer.
        deskhand_os::process::discard_typed_input();
        self.reading
            .take_if(|it| it.try_recv() != Err(oneshot::error::TryRecvError::Empty));
        self.reading.get_or_insert_with(read_line);
        let (title, detail, always) = match asked {
            Asked::Desktop(question) => (
                question.headline(),
                question.details().join("\n"),
                question.always_where(),
            ),
            Asked::Agent(question) => (
                question.title.clone(),
                question.detail.clone(),
                choice(question, ChoiceKind::AllowAlways).map(|_| "for this tool".into()),
            ),
        };
        let detail = detail.lines().map(|line| format!("\n    {line}"));
        let text = title + &detail.collect::<String>();
        let always = always.map(|place| format!(" [a] always {place},"));
        let always = always.unwrap_or_default();
        screen.prompt(&format!("? {text}\n  [y] once,{always} [N] no:"));
        self.shown = true;
    }

    /// Waits for the next line that is typed at a question. `None` if the input has ended.
    pub async fn line(&mut self) -> Option<String> {
        match &mut self.reading {
            Some(line) if self.shown => line.await.ok(),
            _ => std::future::pending().await,
        }
    }

    /// Takes a line as the answer to the question on the screen. Anything but a clear yes refuses.
    pub fn answer(&mut self, screen: &mut Screen, line: Option<String>) -> Option<Reply> {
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
            Asked::Desktop(Question { id, .. }) => Reply::Desktop { id, answer },
            Asked::Agent(question) => Reply::Agent {
                id: question.id,
                choice: choice(&question, kind),
            },
        })
    }
}

fn choice(question: &chat::Question, kind: ChoiceKind) -> Option<String> {
    let found = question.choices.iter().find(|it| it.kind == kind);
    found.map(|choice| choice.id.clone())
}

/// Reads one line on a thread of its own, since a read of standard input cannot be cancelled. It
/// reads no more than that, which leaves the rest for the shell.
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

#[cfg(test)]
mod tests {
    use deskhand_chat::Choice;

    use super::*;

    #[test]
    fn anything_but_a_clear_yes_refuses() {
        let kinds = [("once", ChoiceKind::AllowOnce), ("no", ChoiceKind::Reject)];
        let question = chat::Question {
            id: 1,
            title: "Let the agent use notes: write?".into(),
            detail: String::new(),
            choices: Vec::from(kinds.map(|(id, kind)| Choice {
                id: id.into(),
                label: id.into(),
                kind,
            })),
        };
        for (line, expected) in [
            (Some(" Y "), Some("once")),
            (Some("yes please"), Some("no")),
            (Some(""), Some("no")),
            (None, Some("no")),
            // This agent offers no "always", and no choice is a refusal.
            (Some("a"), None),
        ] {
            let mut questions = Questions::default();
            questions.push(Asked::Agent(question.clone()));
            let reply = questions.answer(&mut Screen::default(), line.map(Into::into));
            let Some(Reply::Agent { id: 1, choice }) = reply else {
                panic!("{line:?} did not answer the question");
            };
            assert_eq!(choice.as_deref(), expected, "{line:?}");
        }
    }
}
