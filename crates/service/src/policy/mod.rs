//! What an agent may see and do. These are pure rules: they read no app and no file.
//!
//! [`Policy::judge`] decides on a step. `risk` says which steps are hard to undo, `question` what the
//! user is told of one, and `closed` what is refused outright.

use std::sync::Arc;

use deskhand_desktop::{
    Caller, Code, Error, Result,
    settings::{self, Mode},
};
use deskhand_tree::{App, text::quote_unless_plain};

use crate::model::{
    location::{has_word, is_called},
    step::Step,
    target::Target,
    view::View,
};
use crate::secrets::typed_site;

mod closed;
mod controls;
mod question;
mod risk;
mod secret;
mod selection;
mod shown;
mod words;

pub use closed::{check_picture, may_show_clipboard};
pub use question::Risk;
pub use risk::{asks_about_entry, may_be_shortcut, may_submit_unseen};
pub use secret::{Grant, check_app};
pub use shown::{Loss, Shown};
pub use words::{is_portal, is_terminal};

/// The rules for one call.
pub struct Policy {
    /// `None` if the settings file is broken, which stops only agents.
    settings: Option<settings::Policy>,
    binds: bool,
}

/// What is read from the app for [`Policy::judge`], beside the view.
#[derive(Default)]
pub struct Facts {
    /// Why the clipboard may not be pasted, if the step would show it.
    pub clipboard_refusal: Option<String>,
    /// The menu item that the step's chord is the shortcut of, if that is hard to undo.
    pub shortcut_item: Option<String>,
    /// The first line that the step would replace or delete, of those that the agent has not seen.
    pub unread_line: Option<String>,
}

impl Policy {
    /// The policy binds agents alone, and an agent can do nothing while the settings are broken.
    pub fn new(caller: &Caller, settings: Result<settings::Policy>) -> Result<Self> {
        let binds = matches!(caller, Caller::Agent { .. });
        let settings = if binds {
            Some(settings?)
        } else {
            settings.ok()
        };
        Ok(Self { settings, binds })
    }

    /// Whether the caller is an agent.
    pub fn binds(&self) -> bool {
        self.binds
    }

    fn mode(&self) -> Mode {
        let settings = self.settings.as_ref().filter(|_| self.binds);
        settings.map_or(Mode::Trust, |settings| settings.mode)
    }

    /// Whether agents may not see this app, whoever is calling. Broken settings hide every app.
    pub fn is_off_limits(&self, app: &App) -> bool {
        self.settings
            .as_ref()
            .is_none_or(|settings| blocks(settings, app))
    }

    /// `is_own` says that the app is deskhand itself.
    pub fn may_see(&self, app: &App, is_own: bool) -> Result<()> {
        if !self.binds {
            Ok(())
        } else if is_own {
            Err(denied("deskhand's own windows are closed to agents"))
        } else if words::asks_for_permissions(app) {
            Err(closed::consent_is_the_users())
        } else if self.is_off_limits(app) {
            Err(denied(format!(
                "{} is off limits to agents. The user decides that, under [policy] in the settings",
                quote_unless_plain(&app.name)
            )))
        } else {
            Ok(())
        }
    }

    pub fn may_act(&self) -> Result<()> {
        match self.mode() {
            Mode::ReadOnly => Err(denied(
                "deskhand is read-only: it may look and not act. The user can change [policy] mode in the settings",
            )),
            Mode::Ask | Mode::Trust => Ok(()),
        }
    }

    /// Whether steps in this app that are hard to undo wait for the user.
    pub fn asks_in(&self, app: &App) -> bool {
        self.mode() == Mode::Ask && !self.trusts(app)
    }

    /// Whether the user has listed the app as one in which nothing is asked.
    fn trusts(&self, app: &App) -> bool {
        let mut trusted = self.settings.iter().flat_map(|it| &it.trusted_apps);
        trusted.any(|name| is_called(app, name))
    }

    /// Whether the user has trusted the app, or every site that the step would act on.
    pub fn covers(&self, app: &App, risk: &Risk) -> bool {
        let is_trusted = |site: &String| {
            let mut trusted = self.settings.iter().flat_map(|it| &it.trusted_sites);
            trusted.any(|entry| typed_site(entry).is_ok_and(|it| it == *site))
        };
        let sites = risk.sites();
        risk.grant.is_none()
            && (self.trusts(app) || !sites.is_empty() && sites.iter().all(is_trusted))
    }

    /// Whether each chord of `key` is a step of its own, since what it does depends on the keys
    /// before it. In a terminal, one question covers them all.
    pub fn judges_each_key(&self, app: &App) -> bool {
        self.asks_in(app) && !words::is_terminal(app)
    }

    /// Allows a step (`None`), gives the question to ask first, or refuses it with `denied`.
    pub fn judge(
        &self,
        step: &Step,
        view: &Arc<View>,
        targets: &[Target],
        facts: Facts,
    ) -> Result<Option<Risk>> {
        if self.binds && step.needs_tree() {
            self.check_consent(view)?;
            closed::keep_password_in_its_field(step, view, targets.first())?;
        }
        if let Some(why) = facts.clipboard_refusal {
            return Err(denied(format!("nothing was pasted: {why}")));
        }
        if let (
            Step::Set {
                secret: Some(secret),
                ..
            },
            [field],
        ) = (step, targets)
            && let Some(question) = secret::judge(secret, field)?
        {
            return Ok(Some(question));
        }
        if !self.asks_in(&view.location.app) {
            return Ok(None);
        }
        let plain = || Risk::of(step, view, targets, None);
        let risk = match facts.shortcut_item {
            Some(item) => Some(Risk::of_shortcut(step, view, targets, &item)),
            None => risk::assess(step, view, targets),
        };
        let risk = match facts.unread_line {
            Some(line) => Some(risk.unwrap_or_else(plain).over_unread(line)),
            None => risk,
        };
        Ok(risk.filter(|risk| !self.covers(&view.location.app, risk)))
    }
}

/// Whether the settings close an app to agents. One word of its name is enough to block it, and
/// only its whole name unblocks it.
fn blocks(settings: &settings::Policy, app: &App) -> bool {
    let by_default = words::guards_secrets(app)
        && !settings
            .unblocked_apps
            .iter()
            .any(|name| is_called(app, name));
    by_default
        || settings.blocked_apps.iter().any(|entry| {
            // "Time and Date" is one app and "Signal and Slack" two, so both readings hold.
            let mut names = entry.split(['/', '&']).flat_map(|it| it.split(" and "));
            is_called(app, entry)
                || has_word(&app.name, &app.id, entry.trim())
                || names.any(|name| is_called(app, name))
        })
}

fn denied(message: impl Into<String>) -> Error {
    Error::new(Code::Denied, message)
}
