//! MCP servers other than our own. For the two that deskhand can set up: what to install, and what
//! to tell the agent.

use crate::package::{Package, Registry};
use crate::settings::{BrowserSettings, GoogleSettings, ServerSettings};

pub const BROWSER: &str = "browser";
pub const GOOGLE: &str = "google";

pub const PLAYWRIGHT: Package = Package {
    label: "Playwright's MCP server",
    name: "@playwright/mcp",
    version: "0.0.86",
    megabytes: 20,
    registry: Registry::Npm { script: "cli.js" },
};

pub const WORKSPACE: Package = Package {
    label: "the Google Workspace server",
    name: "workspace-mcp",
    version: "2.2.1",
    megabytes: 210,
    registry: Registry::PyPi,
};

/// Agents start it as `deskhand reach NAME`, which keeps its secrets out of their settings and
/// process arguments.
#[derive(Clone, Debug, PartialEq)]
pub struct Reach {
    pub name: String,
    /// When the agent should use it.
    pub(crate) about: Option<String>,
    /// Tools that run without a question.
    pub(crate) allow: Vec<String>,
    /// A change here starts the agent, and so the server, again.
    pub kind: Kind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Browser(BrowserSettings),
    Google(GoogleSettings),
    Custom(ServerSettings),
}

impl Reach {
    /// Pre-approves reading the page. Not the network log, which holds the user's session tokens.
    pub fn browser(settings: &BrowserSettings) -> Self {
        Self::new(
            BROWSER,
            Kind::Browser(settings.clone()),
            "the DOM of pages in the user's own, logged-in Chrome. Use them when the window is a \
             web page and the tree falls short: long or hidden content, attributes, other tabs. \
             Their refs are not deskhand's. A result over 30 KB is cut, so on a large page use \
             browser_find, or give browser_snapshot a target or a depth.",
            &[
                "browser_snapshot",
                "browser_find",
                "browser_take_screenshot",
            ],
        )
    }

    pub fn google(settings: &GoogleSettings) -> Self {
        let email = &settings.email;
        Self::new(
            GOOGLE,
            Kind::Google(settings.clone()),
            &format!(
                "Google Docs, Sheets and Calendar of {email}. Use them instead of the page when \
                 the window shows one of those, or the request is about one. A document's id is \
                 in the page's address."
            ),
            &[
                "get_doc_content",
                "read_sheet_values",
                "list_calendars",
                "get_events",
            ],
        )
    }

    pub fn custom(name: &str, settings: &ServerSettings) -> Self {
        Self {
            name: name.into(),
            about: settings.about.clone(),
            allow: settings.allow.clone(),
            kind: Kind::Custom(settings.clone()),
        }
    }

    fn new(name: &str, kind: Kind, about: &str, allow: &[&str]) -> Self {
        Self {
            name: name.into(),
            about: Some(about.into()),
            allow: allow.iter().map(|tool| tool.to_string()).collect(),
            kind,
        }
    }
}

/// The package behind a built-in agent's or reach's name.
pub fn package(name: &str) -> Option<&'static Package> {
    match name {
        BROWSER => Some(&PLAYWRIGHT),
        GOOGLE => Some(&WORKSPACE),
        agent => crate::adapter::Builtin::named(agent).map(|agent| agent.package()),
    }
}
