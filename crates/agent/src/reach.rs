//! The two reaches that deskhand can set up: what to install, and what to tell the agent.

use crate::config::Reach;
use crate::package::{Package, Registry};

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

impl Reach {
    /// Pre-approves reading the page. Not the network log, which holds the user's session tokens.
    pub fn browser() -> Self {
        Self::new(
            BROWSER,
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

    pub fn google(email: &str) -> Self {
        Self::new(
            GOOGLE,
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

    fn new(name: &str, about: &str, allow: &[&str]) -> Self {
        Self {
            name: name.into(),
            about: Some(about.into()),
            allow: allow.iter().map(|tool| tool.to_string()).collect(),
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
