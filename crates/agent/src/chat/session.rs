//! The chat's agent: starting it, letting it go, and handing it a prompt.

use std::sync::Arc;

use super::Chat;
use crate::acp::{Command, Session};
use crate::protocol::{Notice, Outcome, Update};
use crate::store::Upstream;
use crate::{prompt, server};

impl Chat {
    /// Starts the chosen agent under the current settings, unless that is what is running.
    pub(super) fn ensure_session(&mut self, install: bool) -> Result<(), Notice> {
        let config = self.shared.config()?;
        if self.transcript.now.agent.is_empty() {
            self.transcript.now.agent = config.default_agent().into();
        }
        let agent = config.agent(&self.transcript.now.agent)?;
        self.transcript.now.agent.clone_from(&agent.name);
        if let Some(session) = &self.session
            && session.agent == agent
            && *session.config == config
            && !session.events.is_closed()
            && !(self.started.as_ref()).is_some_and(|it| server::any_has_died(&it.reports))
        {
            return Ok(());
        }
        self.dismiss();
        if install || (agent.package()).is_none_or(|package| package.is_installed(&config.data)) {
            let last = self.transcript.now.upstream.last();
            let discarded = self.shared.store.discarded(&self.transcript.id)?;
            let upstream = (last.filter(|it| it.agent == agent.name && !discarded.contains(it)))
                .map(|link| link.session.clone())
                .filter(|session| Some(session) != self.dead.as_ref());
            let after = self.stopping.take();
            self.session = Some(Session::start(agent, Arc::new(config), upstream, after));
        }
        self.publish_agent();
        Ok(())
    }

    pub(super) fn dismiss(&mut self) {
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
        let previous = self.transcript.now.upstream.last().cloned();
        if previous.as_ref() != Some(&link) {
            if let Some(previous) = previous {
                blocks.extend(prompt::recap(&self.transcript.now.entries[..running.index]));
                let label = &session.agent.label;
                let (code, what) = if previous.agent == link.agent {
                    (
                        "session_lost",
                        "no longer has this conversation, and starts",
                    )
                } else {
                    ("agent_changed", "takes over")
                };
                let message = format!("{label} {what} from the recent transcript.");
                self.transcript.notice(Notice::info(code, message));
            }
            self.transcript.add_upstream(link);
        }
        blocks.extend(running.prompt.front.as_ref().map(prompt::front_app));
        blocks.push(running.prompt.text.clone());
        // The choice may have moved to another agent while this one was starting.
        let chosen = &self.transcript.now;
        let model = (chosen.model.clone()).filter(|_| chosen.agent == session.agent.name);
        let model = model.or_else(|| session.agent.settings.model.clone());
        session.send(Command::Prompt { blocks, model });
        running.sent = true;
    }

    pub(super) fn publish_agent(&self) {
        let chosen = &self.transcript.now;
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
