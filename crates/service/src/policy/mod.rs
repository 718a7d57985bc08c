//! What an agent may see and do. `risk` says which steps are hard to undo.

mod closed;
mod controls;
mod risk;
mod secret;
mod shown;
mod words;

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use deskhand_desktop::{
    Answer, Code, Error, Question, Result,
    settings::{self, Mode, Policy},
};
use deskhand_platform::{App, Arrange};
use deskhand_tree::{diff::focus, text::quote_unless_plain};
use secret::Grant;
use serde::Deserialize;
use tokio::{sync::RwLockReadGuard, time::Instant};

use super::{
    apps::{Place, has_word, is_called},
    call::{Call, QUEUE_TIME},
};
use crate::secrets;

pub(super) use risk::{Risk, asks_about_entry};
pub(super) use secret::SecretUse;
pub(super) use shown::Shown;

const ANSWER_TIME: Duration = Duration::from_secs(300);
const FOCUS_TIME: Duration = Duration::from_secs(2);

/// The policy as the settings file has it at the start of a call.
pub(super) struct Rules {
    policy: Policy,
    file: Option<PathBuf>,
}

impl Rules {
    pub fn read(file: Option<&Path>) -> Result<Self> {
        #[derive(Default, Deserialize)]
        struct File {
            #[serde(default)]
            policy: Policy,
        }
        let File { policy } = file.map(settings::read).transpose()?.unwrap_or_default();
        Ok(Self {
            policy,
            file: file.map(Path::to_owned),
        })
    }

    /// Blocking goes by any word of the name, as `app` does; exceptions need the whole of it.
    fn blocks(&self, app: &App) -> bool {
        let by_default = words::guards_secrets(app)
            && !self
                .policy
                .unblocked_apps
                .iter()
                .any(|name| is_called(app, name));
        by_default
            || self.policy.blocked_apps.iter().any(|entry| {
                // "Time and Date" is one app and "Signal and Slack" two, so both readings hold.
                let mut names = entry.split(['/', '&']).flat_map(|it| it.split(" and "));
                is_called(app, entry)
                    || has_word(&app.name, &app.id, entry.trim())
                    || names.any(|name| is_called(app, name))
            })
    }

    fn asks_in(&self, app: &App) -> bool {
        let Policy {
            mode, trusted_apps, ..
        } = &self.policy;
        *mode == Mode::Ask && !trusted_apps.iter().any(|name| is_called(app, name))
    }

    fn trust(&self, app: &App) -> Result<()> {
        let Some(file) = &self.file else {
            return Ok(());
        };
        let name = if app.id.is_empty() {
            &app.name
        } else {
            &app.id
        };
        settings::edit(file, |document| {
            let policy = document.entry("policy").or_insert_with(toml_edit::table);
            if let Some(trusted) = policy.get_mut("trusted_apps")
                && let Some(list) = trusted
                    .or_insert(toml_edit::value(toml_edit::Array::new()))
                    .as_array_mut()
            {
                list.push(name);
            }
        })
    }
}

impl Call {
    pub fn is_own(&self, app: &App) -> bool {
        is_called(app, "deskhand") || self.service.supervisor.is_launcher(app.key)
    }

    pub fn may_see(&self, app: &App) -> Result<()> {
        match &self.rules {
            Some(_) if self.is_own(app) => Err(Error::new(
                Code::Denied,
                "deskhand's own windows are closed to agents",
            )),
            Some(_) if words::asks_for_permissions(app) => Err(closed::consent_is_the_users()),
            Some(rules) if rules.blocks(app) => Err(Error::new(
                Code::Denied,
                format!(
                    "{} is off limits to agents. The user decides that, under [policy] in the settings",
                    quote_unless_plain(&app.name)
                ),
            )),
            _ => Ok(()),
        }
    }

    pub fn may_act(&self) -> Result<()> {
        match &self.rules {
            Some(rules) if rules.policy.mode == Mode::ReadOnly => Err(Error::new(
                Code::Denied,
                "deskhand is read-only: it may look and not act. The user can change [policy] mode in the settings",
            )),
            _ => Ok(()),
        }
    }

    /// Whether steps in this app that are hard to undo wait for the user.
    pub fn asks_in(&self, app: &App) -> bool {
        self.rules.as_ref().is_some_and(|rules| rules.asks_in(app))
    }

    /// What a key does depends on the keys before it. In a terminal, one question covers them all.
    pub fn judges_each_key(&self, app: &App) -> bool {
        self.asks_in(app) && !words::is_terminal(app)
    }

    /// Whether agents may not see this app, whoever is calling. Broken settings hide every app.
    pub fn is_off_limits(&self, app: &App) -> bool {
        match &self.rules {
            Some(rules) => rules.blocks(app),
            None => {
                !Rules::read(self.peer.settings.as_deref()).is_ok_and(|rules| !rules.blocks(app))
            }
        }
    }

    /// Raises the window that keys are for. Toolkits tell which control has the focus only while
    /// its window is active, and the rule has to know.
    pub async fn bring_forward(&self, place: &Place) -> Result<Place> {
        let behind = place.front_window().filter(|window| !window.active);
        let Some(window) = behind.filter(|_| self.asks_in(&place.app)) else {
            return Ok(place.clone());
        };
        let mut events = self.events(place).await;
        self.arrange(place, window.id, Arrange::Focus).await?;
        let end = Instant::now() + FOCUS_TIME;
        loop {
            let view = self.view(&self.refresh(place).await?).await?;
            let is_known = view.picture.is_some()
                || view.covered().is_some()
                || view.front().and_then(focus).is_some();
            if is_known || !self.await_change(&mut events, end).await? {
                return Ok(view.place.clone());
            }
        }
    }

    /// Waits until no question is open and the user is not typing. An agent holds this while it
    /// sends anything.
    pub async fn floor(&self) -> Result<Option<RwLockReadGuard<'_, ()>>> {
        loop {
            self.await_pause_in_typing().await?;
            let floor = match self.rules {
                Some(_) => Some(
                    self.within(QUEUE_TIME)
                        .run(self.service.supervisor.floor())
                        .await
                        .map_err(crate::from_backend)?,
                ),
                None => None,
            };
            if !self.is_user_typing() {
                return Ok(floor);
            }
        }
    }

    /// Returns if the user approves.
    pub async fn ask(&self, app: &App, risk: &Risk) -> Result<()> {
        // The answer to an earlier step of this call may have been "always".
        let now = Rules::read(self.peer.settings.as_deref())?;
        if risk.grant.is_none() && now.policy.mode == Mode::Ask && !now.asks_in(app) {
            return Ok(());
        }
        let question = Question {
            id: 0,
            session: None,
            app: app.name.clone(),
            action: risk.action.clone(),
            text: risk.text.clone(),
        };
        let queueing = self.within(QUEUE_TIME);
        let answer = self.service.supervisor.ask(
            self.peer.connection,
            question,
            &risk.remedy,
            &queueing,
            || self.within(ANSWER_TIME),
        );
        match (answer.await?, &risk.grant) {
            (Answer::No, _) => Err(Error::new(
                Code::Denied,
                format!(
                    "the user said no to this: {}. Try no other route to it",
                    risk.action
                ),
            )),
            (
                _,
                Some(Grant {
                    secret,
                    site: Some(site),
                }),
            ) => {
                let allowed = self
                    .within(QUEUE_TIME)
                    .run(secrets::allow(secret, site))
                    .await;
                allowed.map_err(crate::from_backend)?.map(drop)
            }
            (Answer::Always, None) => now.trust(app),
            _ => Ok(()),
        }
    }
}
