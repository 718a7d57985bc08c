//! Screens as pages in Chromium.

use deskhand_testkit::{Desktop, Page};
use serde_json::json;

use crate::screen::{Action, Address, Screen};
use crate::trial::App;

const HOSTS: &str =
    "--host-resolver-rules=MAP *.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1";

pub struct Browser {
    desktop: Desktop,
    /// The same pages on two ports.
    servers: [Page; 2],
    /// The server whose page is showing.
    current: usize,
    loads: usize,
}

impl Browser {
    pub fn start() -> Self {
        let desktop = Desktop::start();
        let servers = [(); 2].map(|()| Page::serve("Office", ""));
        desktop.spawn(desktop.chromium_command().arg(HOSTS).arg(servers[0].url()));
        servers[0].wait_until_loaded();
        desktop.focus("Office");
        Self {
            desktop,
            servers,
            current: 0,
            loads: 0,
        }
    }
}

impl App for Browser {
    fn desktop(&self) -> &Desktop {
        &self.desktop
    }

    fn name(&self) -> &str {
        "chromium"
    }

    fn show(&mut self, screen: &Screen) {
        let (next, host, query) = match screen.address {
            Address::Recorded => (0, "office.tidewell.test", ""),
            Address::OtherQuery => (0, "office.tidewell.test", "?from=newsletter"),
            Address::OtherHost => (0, "office.marlow.test", ""),
            Address::OtherPort => (1, "office.tidewell.test", ""),
        };
        let site = self.servers[next].url().replace("127.0.0.1", host);
        let url = format!("{site}{}{query}", screen.title.to_lowercase());
        // An id tells this load from the last. A text would be one more change to the page.
        self.loads += 1;
        let mark = format!("load{}", self.loads);
        let body = format!(
            "<div id=root></div><footer><a id={mark} href=#terms>Terms</a></footer>
            <script>const SCREEN = {};\n{}</script>",
            json!(screen),
            include_str!("apps/page.js")
        );
        self.servers[self.current].leave_for(&self.servers[next], &url, &body);
        self.current = next;
        self.desktop.ok(&[
            "wait",
            &format!("#{mark}"),
            "--app",
            "chromium",
            "--timeout",
            "60",
        ]);
    }

    fn actions(&mut self) -> Vec<Action> {
        serde_json::from_value(self.servers[self.current].eval("actions")).unwrap()
    }
}
