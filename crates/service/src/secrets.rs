//! Passwords in the system keyring, each bound to the app or the sites that it may be filled into.

use deskhand_desktop::{Code, Error, Result};
use deskhand_os::keyring;
use deskhand_tree::text::quote_start;
use serde::{Deserialize, Serialize};
use url::{Host, Url};

use crate::model::step::Binding;

/// Version 1 had no sites, and reads as a secret that has none yet.
const FORMAT_VERSION: u32 = 2;

/// The binding is stored with the value, out of reach of anything that can edit the settings.
#[derive(Serialize, Deserialize)]
pub(crate) struct Secret {
    version: u32,
    #[serde(flatten)]
    pub binding: Binding,
    pub value: String,
}

/// Stores or replaces a secret. `app` is the app's whole name or id. In a browser, the user is
/// asked at its first use on each site.
pub async fn store(name: &str, app: &str, value: &str) -> Result<()> {
    store_for_sites(name, app, &[], value).await
}

/// Stores or replaces a secret that goes only to these sites. `app` may then be empty.
pub async fn store_for_sites(name: &str, app: &str, sites: &[String], value: &str) -> Result<()> {
    let is_blank = |text: &str| text.trim().is_empty();
    if is_blank(name) || is_blank(value) || is_blank(app) && sites.is_empty() {
        return Err(Error::invalid(
            "a secret needs a name, a value, and an app or a site",
        ));
    }
    let binding = Binding {
        app: app.trim().to_owned(),
        sites: sites
            .iter()
            .map(|site| typed_site(site))
            .collect::<Result<_>>()?,
        allowed: Vec::new(),
    };
    save(name, binding, value.to_owned()).await
}

/// Lets a secret go to one more site, and gives that site as it is stored.
pub async fn allow(name: &str, site: &str) -> Result<String> {
    let site = typed_site(site)?;
    let Secret {
        mut binding, value, ..
    } = load(name).await?;
    if !binding.allowed.contains(&site) {
        binding.allowed.push(site.clone());
    }
    save(name, binding, value).await.map(|()| site)
}

pub async fn remove(name: &str) -> Result<()> {
    keyring::remove(&key(name))
        .await?
        .then_some(())
        .ok_or_else(|| missing(name))
}

pub(crate) async fn load(name: &str) -> Result<Secret> {
    let stored = keyring::get(&key(name))
        .await?
        .ok_or_else(|| missing(name))?;
    // The parser's own message could quote the value.
    let secret = serde_json::from_str(&stored).ok();
    secret
        .filter(|secret: &Secret| (1..=FORMAT_VERSION).contains(&secret.version))
        .ok_or_else(|| {
            Error::failed(format!(
                "this version cannot read the secret {}; store it again",
                quote_start(name, 80)
            ))
        })
}

async fn save(name: &str, binding: Binding, value: String) -> Result<()> {
    let secret = Secret {
        version: FORMAT_VERSION,
        binding,
        value,
    };
    let json = serde_json::to_string(&secret).map_err(Error::failed)?;
    Ok(keyring::set(&key(name), &json).await?)
}

/// A page's scheme, host and port, or a local file's whole address. `None` for a page that is
/// nobody's, such as `about:blank`.
pub(crate) fn site_of(address: &str) -> Option<String> {
    let mut url = Url::parse(address).ok()?;
    if url.scheme() == "file" {
        url.set_query(None);
        url.set_fragment(None);
        return Some(url.into());
    }
    let origin = url.origin();
    origin.is_tuple().then(|| origin.ascii_serialization())
}

/// A site as the user writes it. Without a scheme it is HTTPS, except on this machine.
pub fn typed_site(text: &str) -> Result<String> {
    let text = text.trim();
    let host = Url::parse(&format!("https://{text}")).ok();
    let scheme = match host.as_ref().and_then(Url::host) {
        _ if text.contains("://") => "",
        Some(Host::Domain("localhost")) => "http://",
        Some(Host::Ipv4(address)) if address.is_loopback() => "http://",
        _ => "https://",
    };
    let site = site_of(&format!("{scheme}{text}")).filter(|site| !site.contains(['*', ',']));
    site.ok_or_else(|| {
        let text = quote_start(text, 200);
        Error::invalid(format!(
            "{text} is not a site. Give one host, such as login.example.com, or the address of its sign-in page"
        ))
    })
}

fn key(name: &str) -> String {
    format!("secret:{}", name.trim().to_lowercase())
}

fn missing(name: &str) -> Error {
    let name = quote_start(name, 80);
    let remedy = "The user can store one with: deskhand secret set NAME --app APP, or --site SITE";
    Error::new(
        Code::NotFound,
        format!("no secret is called {name}. {remedy}"),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_site_is_a_scheme_a_host_and_a_port() {
        for (typed, site) in [
            (" Bank.example ", "https://bank.example"),
            (
                "https://bank.example:443/login?next=/",
                "https://bank.example",
            ),
            ("http://bank.example", "http://bank.example"),
            ("https://bank.example@evil.example/", "https://evil.example"),
            ("bänk.example", "https://xn--bnk-qla.example"),
            ("localhost:3000", "http://localhost:3000"),
            ("file:///tmp/a.html#top", "file:///tmp/a.html"),
        ] {
            assert_eq!(typed_site(typed).unwrap(), site);
        }
        for bad in [
            "",
            "my bank",
            "*.bank.example",
            "a.example,b.example",
            "chrome://settings",
        ] {
            assert!(typed_site(bad).is_err(), "{bad}");
        }
        assert_eq!(
            site_of("blob:https://a.example/1").unwrap(),
            "https://a.example"
        );
        assert_eq!(site_of("data:text/html,hi"), None);
    }
}
