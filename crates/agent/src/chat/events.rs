//! Applies the agent's events to the running turn.

use deskhand_chat::{Code, Entry, Notice, Outcome, Question};

use super::{Chat, Running};
use crate::acp::SessionEvent;

impl Chat {
    pub(super) fn on_event(&mut self, event: SessionEvent) {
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
                self.note_activity();
                self.transcript.add_text(&text);
            }
            SessionEvent::Tool { id, call } => {
                let end = self.transcript.current.entries.len();
                if let Some(running) = self.note_activity() {
                    let index = *running.tools.entry(id).or_insert(end);
                    self.transcript.put(index, Entry::Tool(call));
                }
            }
            SessionEvent::Password(password) => self.transcript.mask_password(password),
            SessionEvent::Plan(steps) => {
                let end = self.transcript.current.entries.len();
                if let Some(running) = self.running.as_mut()
                    && (running.plan.is_some() || !steps.is_empty())
                {
                    let index = *running.plan.get_or_insert(end);
                    self.transcript.put(index, Entry::Plan { steps });
                }
            }
            SessionEvent::Question {
                title,
                detail,
                choices,
                reply,
            } => {
                if self
                    .note_activity()
                    .is_some_and(|running| !running.cancelled)
                {
                    self.asked += 1;
                    let question = Question {
                        id: self.asked,
                        title,
                        detail,
                        choices,
                    };
                    self.questions.push((question, reply));
                    self.publish_questions();
                }
            }
            SessionEvent::Finished(outcome) => self.finished(outcome),
            SessionEvent::Failed(notice) => {
                // Otherwise every later turn of the conversation would ask for it again.
                if notice.code == Code::UnknownModel {
                    let agent = self.transcript.current.agent.clone();
                    self.transcript.choose(agent, None);
                    self.publish_agent();
                }
                self.fail(notice);
            }
        }
    }

    /// Records that the agent has responded, and returns the running turn.
    fn note_activity(&mut self) -> Option<&mut Running> {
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
        self.damaged = self.started.as_ref().map(|it| it.upstream.clone());
        let remedy = "Ask again, and a new session will take over the conversation.";
        self.fail(Notice::error(
            Code::NoAnswer,
            "The agent gave no answer.",
            remedy,
        ));
    }
}
