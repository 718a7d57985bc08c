//! Where a stored secret may go: into its app, and in a browser only to its sites.

use deskhand_desktop::{Code, Error, Result};
use deskhand_platform::App;
use deskhand_tree::{
    Node,
    text::{quote_start, quote_unless_plain},
};

use super::{Risk, words};
use crate::{
    actions::Step,
    apps::{Place, is_called},
    call::{Call, QUEUE_TIME},
    resolve::Target,
    secrets::{self, Binding, site_of},
};

/// The secret that a step fills in.
#[derive(Clone, Debug, Default)]
pub(crate) struct SecretUse {
    pub name: String,
    binding: Binding,
}

/// What the user's yes adds to a secret.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Grant {
    pub secret: String,
    /// `None` if it is not known, so that the yes holds only once.
    pub site: Option<String>,
}

impl SecretUse {
    pub fn named(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            ..Self::default()
        }
    }

    /// The question to ask before it goes into this field, if there is one. It is asked of every
    /// caller and in every mode, since trust in a browser says nothing of the page that it shows.
    pub(super) fn judge(&self, field: &Target) -> Result<Option<Risk>> {
        let (name, app) = (quote_start(&self.name, 80), &field.view.place.app);
        let Binding { sites, allowed, .. } = &self.binding;
        let site = site_around(&field.lineage());
        let is_known = |site: &String| sites.contains(site) || allowed.contains(site);
        if site
            .as_ref()
            .map_or(sites.is_empty() && !words::is_browser(app), is_known)
        {
            return Ok(None);
        }
        let remedy = site.as_ref().map(|site| {
            let allow = ["deskhand", "secret", "allow", &self.name, "--site", site];
            format!("The user can allow it with: {}", shell_words::join(allow))
        });
        let action = match &site {
            Some(site) if !sites.is_empty() => {
                let (sites, remedy) = (sites.join(", "), remedy.unwrap_or_default());
                return Err(denied(format!(
                    "the secret {name} is for {sites}, not for {site}. {remedy}"
                )));
            }
            Some(site) => format!("fill in the secret {name} on {site}, now and later"),
            None if self.binding.app.is_empty() && !words::is_browser(app) => {
                return Err(not_for(&self.name, &sites.join(", "), app));
            }
            None => format!("fill in the secret {name} on a site that cannot be told"),
        };
        let grant = Grant {
            secret: self.name.clone(),
            site,
        };
        Ok(Some(Risk::granting(action, grant, remedy)))
    }
}

/// The site of the innermost page. A frame that a page has made itself belongs to that page.
fn site_around(lineage: &[&Node]) -> Option<String> {
    let is_inherited = |url: &str| matches!(url, "" | "about:blank" | "about:srcdoc");
    let page = lineage.iter().rfind(|node| !is_inherited(&node.url))?;
    site_of(&page.url)
}

fn denied(message: String) -> Error {
    Error::new(Code::Denied, message)
}

fn not_for(name: &str, owner: &str, app: &App) -> Error {
    let (name, app) = (quote_start(name, 80), quote_unless_plain(&app.name));
    denied(format!("the secret {name} is for {owner}, not for {app}"))
}

impl Call {
    /// Takes a secret's value from the keyring, unless it is bound to another app.
    pub async fn fill_in_secret(&self, step: &mut Step, place: &Place) -> Result<()> {
        if let Step::Set {
            value,
            secret: Some(SecretUse { name, binding }),
        } = step
        {
            let secret = self
                .within(QUEUE_TIME)
                .run(secrets::load(name))
                .await
                .map_err(crate::from_backend)??;
            let owner = &secret.binding.app;
            if !owner.is_empty() && !is_called(&place.app, owner) {
                return Err(not_for(name, &quote_unless_plain(owner), &place.app));
            }
            self.service.masks.lock().keep_secret(&secret.value);
            (*value, *binding) = (secret.value, secret.binding);
        }
        Ok(())
    }
}
