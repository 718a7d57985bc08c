//! What the agent's events do to the running turn.

use super::{Chat, Running};
use crate::acp::{SessionEvent, UNKNOWN_MODEL};
use crate::protocol::{Entry, Notice, Outcome, Permission};

impl Chat {
    pub(super) fn hear(&mut self, event: SessionEvent) {
        match event {
            SessionEvent::Progress(text) => self.set_progress(text),
            SessionEvent::Started(started) => {
                self.started = Some(started);
                self.publish_agent();
                self.send();
            }
            SessionEvent::Login(_) => {}
            SessionEvent::Notice(notice) => self.transcript.notice(notice),
            SessionEvent::Text(text) => {
                self.at_work();
                self.transcript.add_text(&text);
            }
            SessionEvent::Tool { id, call } => {
                let end = self.transcript.now.entries.len();
                if let Some(running) = self.at_work() {
                    let index = *running.tools.entry(id).or_insert(end);
                    self.transcript.put(index, Entry::Tool(call));
                }
            }
            SessionEvent::Password(password) => self.transcript.hide(password),
            SessionEvent::Plan(steps) => {
                let end = self.transcript.now.entries.len();
                if let Some(running) = self.running.as_mut()
                    && (running.plan.is_some() || !steps.is_empty())
                {
                    let index = *running.plan.get_or_insert(end);
                    self.transcript.put(index, Entry::Plan { steps });
                }
            }
            SessionEvent::Permission {
                title,
                detail,
                choices,
                reply,
            } => {
                if self.at_work().is_some_and(|running| !running.cancelled) {
                    self.asked += 1;
                    let permission = Permission {
                        id: self.asked,
                        title,
                        detail,
                        choices,
                    };
                    self.questions.push((permission, reply));
                    self.publish_questions();
                }
            }
            SessionEvent::Finished(outcome) => self.finished(outcome),
            SessionEvent::Failed(notice) => {
                // Otherwise every later turn of the conversation would ask for it again.
                if notice.code == UNKNOWN_MODEL {
                    let agent = self.transcript.now.agent.clone();
                    self.transcript.choose(agent, None);
                    self.publish_agent();
                }
                self.fail(notice);
            }
        }
    }

    fn at_work(&mut self) -> Option<&mut Running> {
        if self.progress.is_some() {
            self.set_progress(None);
        }
        let running = self.running.as_mut()?;
        running.answered = true;
        Some(running)
    }

    fn finished(&mut self, outcome: Outcome) {
        let silent = (self.running.as_ref()).is_some_and(|it| !it.answered && !it.cancelled);
        if !silent || outcome != Outcome::Done {
            return self.end(outcome);
        }
        // A damaged session ends every turn at once, with nothing said.
        self.dead = self.started.as_ref().map(|it| it.upstream.clone());
        let remedy = "Ask again, and a new session will take over the conversation.";
        self.fail(Notice::error(
            "no_answer",
            "The agent gave no answer.",
            remedy,
        ));
    }
}
