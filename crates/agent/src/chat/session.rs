//! The chat's agent: starting it, stopping it, and sending it a prompt.

use std::sync::Arc;

use deskhand_chat::{Code, Notice, Outcome, Update};

use super::Chat;
use crate::acp::{Command, Session};
use crate::prompt;
use crate::store::Upstream;

impl Chat {
    /// Starts the chosen agent under the current settings, unless that is what is running.
    pub(super) fn ensure_session(&mut self, install: bool) -> Result<(), Notice> {
        let config = self.shared.config()?;
        if self.transcript.current.agent.is_empty() {
            self.transcript.current.agent = config.default_agent().into();
        }
        let agent = config.agent(&self.transcript.current.agent)?;
        self.transcript.current.agent.clone_from(&agent.name);
        if let Some(session) = &self.session
            && session.agent == agent
            && *session.config == config
            && !session.events.is_closed()
            && !session.servers.any_has_died()
        {
            return Ok(());
        }
        self.stop_agent();
        if install || (agent.package()).is_none_or(|package| package.is_installed(&config.data)) {
            let last = self.transcript.current.upstream.last();
            let discarded = self.shared.store.discarded(&self.transcript.id)?;
            let upstream = (last.filter(|it| it.agent == agent.name && !discarded.contains(it)))
                .map(|link| link.session.clone())
                .filter(|session| Some(session) != self.damaged.as_ref());
            let after = self.stopping.take();
            self.session = Some(Session::start(agent, Arc::new(config), upstream, after));
        }
        self.publish_agent();
        Ok(())
    }

    pub(super) fn stop_agent(&mut self) {
        (self.started, self.progress) = (None, None);
        if let Some(session) = self.session.take() {
            self.stopping = Some(session.stop());
        }
    }

    pub(super) fn send(&mut self) {
        if self.running.as_ref().is_some_and(|it| it.cancelled) {
            return self.end(Outcome::Cancelled);
        }
        self.set_progress(None);
        let (Some(session), Some(started), Some(running)) =
            (&self.session, &self.started, &mut self.running)
        else {
            return;
        };
        let link = Upstream {
            agent: session.agent.name.clone(),
            session: started.upstream.clone(),
        };
        let mut blocks = Vec::new();
        let previous = self.transcript.current.upstream.last().cloned();
        if previous.as_ref() != Some(&link) {
            if let Some(previous) = previous {
                blocks.extend(prompt::recap(
                    &self.transcript.current.entries[..running.index],
                ));
                let label = &session.agent.label;
                let (code, what) = if previous.agent == link.agent {
                    (
                        Code::SessionLost,
                        "no longer has this conversation, and starts",
                    )
                } else {
                    (Code::AgentChanged, "takes over")
                };
                let message = format!("{label} {what} from the recent transcript.");
                self.transcript.notice(Notice::info(code, message));
            }
            self.transcript.add_upstream(link);
        }
        blocks.extend(running.prompt.front.as_ref().map(prompt::front_app));
        blocks.push(running.prompt.text.clone());
        // The choice may have moved to another agent while this one was starting.
        let chosen = &self.transcript.current;
        let model = (chosen.model.clone()).filter(|_| chosen.agent == session.agent.name);
        let model = model.or_else(|| session.agent.settings.model.clone());
        session.send(Command::Prompt { blocks, model });
        running.sent = true;
    }

    pub(super) fn publish_agent(&self) {
        let chosen = &self.transcript.current;
        let agent = match (chosen.agent.as_str(), self.shared.config()) {
            ("", Ok(config)) => config.default_agent().into(),
            (agent, _) => agent.to_string(),
        };
        let session = self.session.as_ref().filter(|it| it.agent.name == agent);
        let started = session.and(self.started.as_ref());
        let model = (chosen.model.clone())
            .or_else(|| session?.agent.settings.model.clone())
            .or_else(|| started?.model.clone());
        let models = started.map(|it| it.models.clone()).unwrap_or_default();
        self.transcript.emit(Update::Agent {
            agent,
            model,
            models,
        });
    }
}
