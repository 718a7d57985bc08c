//! Where a stored secret may go: into its app, and in a browser only to its sites.

use deskhand_desktop::{Error, Result};
use deskhand_tree::{
    App, Node,
    text::{quote_start, quote_unless_plain},
};

use super::{Risk, denied, words};
use crate::{
    model::{
        location::is_called,
        step::{Binding, SecretUse},
        target::Target,
    },
    secrets::site_of,
};

/// What the user's yes adds to a secret.
#[derive(Debug, PartialEq, Eq)]
pub struct Grant {
    pub secret: String,
    /// `None` if it is not known, so that the yes holds only once.
    pub site: Option<String>,
}

/// Refuses a secret that is bound to another app.
pub fn check_app(secret: &SecretUse, app: &App) -> Result<()> {
    let owner = &secret.binding.app;
    match owner.is_empty() || is_called(app, owner) {
        true => Ok(()),
        false => Err(not_for(&secret.name, &quote_unless_plain(owner), app)),
    }
}

/// The question to ask before a secret goes into this field, if there is one. It is asked of every
/// caller and in every mode, since trust in a browser says nothing of the page that it shows.
pub(super) fn judge(secret: &SecretUse, field: &Target) -> Result<Option<Risk>> {
    let (name, app) = (quote_start(&secret.name, 80), &field.view.location.app);
    let Binding { sites, allowed, .. } = &secret.binding;
    let site = site_around(&field.lineage());
    let is_known = |site: &String| sites.contains(site) || allowed.contains(site);
    if site
        .as_ref()
        .map_or(sites.is_empty() && !words::is_browser(app), is_known)
    {
        return Ok(None);
    }
    let remedy = site.as_ref().map(|site| {
        let allow = ["deskhand", "secret", "allow", &secret.name, "--site", site];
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
        None if secret.binding.app.is_empty() && !words::is_browser(app) => {
            return Err(not_for(&secret.name, &sites.join(", "), app));
        }
        None => format!("fill in the secret {name} on a site that cannot be told"),
    };
    let grant = Grant {
        secret: secret.name.clone(),
        site,
    };
    Ok(Some(Risk::granting(action, grant, remedy)))
}

/// The site of the innermost page. A frame that a page has made itself belongs to that page.
fn site_around(lineage: &[&Node]) -> Option<String> {
    let is_inherited = |url: &str| matches!(url, "" | "about:blank" | "about:srcdoc");
    let page = lineage.iter().rfind(|node| !is_inherited(&node.url))?;
    site_of(&page.url)
}

fn not_for(name: &str, owner: &str, app: &App) -> Error {
    let (name, app) = (quote_start(name, 80), quote_unless_plain(&app.name));
    denied(format!("the secret {name} is for {owner}, not for {app}"))
}
