//! A web page on loopback that tells the test its own state, and browsers to show it.

use std::collections::VecDeque;
use std::process::Command;
use std::sync::{Arc, Mutex, MutexGuard};

use serde_json::{Map, Value};

use crate::model::http::{Request, Server};
use crate::{Desktop, Process, wait_for};

/// `report` is synchronous, so reports keep their order and arrive even if the page then blocks.
const SCRIPT: &str = r#"
function report(state) {
  const request = new XMLHttpRequest();
  request.open("POST", "/report", false);
  request.send(JSON.stringify(state));
}
onload = async () => {
  report({ loaded: true });
  for (;;) {
    const code = await (await fetch("/next", { method: "POST" })).text();
    let answer;
    try { answer = { value: await (0, eval)(code) }; } catch (error) { answer = { error: String(error) }; }
    await fetch("/answer", { method: "POST", body: JSON.stringify(answer) });
  }
};"#;

/// No first-run pages, and no way out of loopback.
const FIREFOX_SETTINGS: &str = r#"
user_pref("browser.aboutwelcome.enabled", false);
user_pref("browser.preonboarding.enabled", false);
user_pref("browser.shell.checkDefaultBrowser", false);
user_pref("browser.startup.homepage_override.mstone", "ignore");
user_pref("datareporting.policy.dataSubmissionEnabled", false);
user_pref("termsofuse.bypassNotification", true);
user_pref("signon.rememberSignons", false);
user_pref("dom.ipc.processPrelaunch.enabled", false);
user_pref("network.dns.disabled", true);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
"#;

#[derive(Default)]
struct Shared {
    html: String,
    state: Map<String, Value>,
    reports: Vec<Value>,
    /// The page's open request for code to run.
    listener: Option<Request>,
    answers: VecDeque<Value>,
}

/// A page whose handlers can call `report({key: value})`, and in which a test can run an expression.
pub struct Page {
    title: String,
    server: Server,
    shared: Arc<Mutex<Shared>>,
}

impl Page {
    /// Serves a document with this title and body, at every path.
    pub fn serve(title: &str, body: &str) -> Self {
        let shared = Arc::<Mutex<Shared>>::default();
        let state = shared.clone();
        let page = Self {
            title: title.into(),
            server: Server::start(move |request| answer(request, &state)),
            shared,
        };
        page.set_body(body);
        page
    }

    pub fn url(&self) -> String {
        self.server.url() + "/"
    }

    pub fn title(&self) -> &str {
        &self.title
    }

    /// Waits until a browser has loaded the page.
    #[track_caller]
    pub fn wait_until_loaded(&self) {
        self.wait_for("loaded", true);
    }

    /// Loads another body in the browser that shows this page, and forgets what was reported.
    #[track_caller]
    pub fn replace(&self, body: &str) {
        self.set_body(body);
        self.send("new Promise(() => location.reload())", |shared| {
            shared.state.clear();
            shared.reports.clear();
        });
        self.wait_until_loaded();
    }

    /// Sends the browser that shows this page to `url`, where `next` serves it another body.
    #[track_caller]
    pub fn leave_for(&self, next: &Self, url: &str, body: &str) {
        next.set_body(body);
        next.shared().state.clear();
        next.shared().reports.clear();
        let code = format!("new Promise(() => location.replace({}))", Value::from(url));
        self.send(&code, |_| ());
        next.wait_until_loaded();
    }

    /// The value last reported under `key`, or null.
    pub fn get(&self, key: &str) -> Value {
        self.shared().state.get(key).cloned().unwrap_or_default()
    }

    /// Every value reported under `key`, oldest first.
    pub fn history(&self, key: &str) -> Vec<Value> {
        let shared = self.shared();
        let values = shared.reports.iter().filter_map(|report| report.get(key));
        values.cloned().collect()
    }

    /// Waits until the value last reported under `key` is `expected`.
    #[track_caller]
    pub fn wait_for(&self, key: &str, expected: impl Into<Value>) {
        let expected = expected.into();
        let what = format!("the page to report {key} = {expected}");
        wait_for(&what, || match self.get(key) {
            value if value == expected => Ok(()),
            value => Err(format!("it is {value}")),
        });
    }

    /// Runs JavaScript in the page and returns its value as JSON.
    #[track_caller]
    pub fn eval(&self, code: &str) -> Value {
        self.send(code, |_| ());
        let mut answer = wait_for(&format!("the page to run {code}"), || {
            self.shared().answers.pop_front().ok_or("no answer")
        });
        assert!(answer["error"].is_null(), "{code}: {}", answer["error"]);
        answer["value"].take()
    }

    /// Waits until an expression has the expected value in the page.
    #[track_caller]
    pub fn wait_for_eval(&self, code: &str, expected: impl Into<Value>) {
        let expected = expected.into();
        wait_for(&format!("{code} to be {expected}"), || {
            match self.eval(code) {
                value if value == expected => Ok(()),
                value => Err(format!("it is {value}")),
            }
        });
    }

    #[track_caller]
    fn send(&self, code: &str, prepare: impl FnOnce(&mut Shared)) {
        let listener = wait_for("the page to listen", || {
            self.shared().listener.take().ok_or("it is not open")
        });
        prepare(&mut self.shared());
        listener.respond_with(200, "text/plain; charset=utf-8", code);
    }

    fn set_body(&self, body: &str) {
        self.shared().html = format!(
            "<!doctype html><html lang=en><title>{}</title><script>{SCRIPT}</script><body>{body}",
            self.title
        );
    }

    fn shared(&self) -> MutexGuard<'_, Shared> {
        self.shared.lock().expect("the server did not panic")
    }
}

fn answer(mut request: Request, shared: &Mutex<Shared>) {
    let body = request.body.take();
    let mut shared = shared.lock().expect("the test did not panic");
    let mut html = String::new();
    match &*request.path {
        "/next" => {
            shared.listener = Some(request);
            return;
        }
        "/answer" => shared.answers.push_back(body),
        "/report" => {
            let state = body.as_object().cloned().unwrap_or_default();
            shared.state.extend(state);
            shared.reports.push(body);
        }
        _ => html.clone_from(&shared.html),
    }
    drop(shared);
    request.respond_with(200, "text/html; charset=utf-8", &html);
}

impl Desktop {
    /// Shows the page in Chromium, and waits until it has loaded and is in front.
    #[track_caller]
    pub fn chromium(&self, page: &Page) -> Process {
        let browser = self.spawn(self.chromium_command().arg(page.url()));
        page.wait_until_loaded();
        self.focus(page.title());
        browser
    }

    /// Shows the page in Firefox, and waits until it has loaded and is in front.
    #[track_caller]
    pub fn firefox(&self, page: &Page) -> Process {
        self.write("profile/user.js", FIREFOX_SETTINGS);
        let arguments = ["--profile", "profile", &page.url()];
        let browser = self.launch("firefox-esr", &arguments, page.title());
        page.wait_until_loaded();
        browser
    }

    /// Chromium with a new profile, no way out of loopback, and no flag for accessibility.
    pub fn chromium_command(&self) -> Command {
        let mut command = self.command("chromium");
        command.args([
            "--no-first-run",
            "--no-default-browser-check",
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-extensions",
            "--disable-sync",
            "--disable-gpu",
            "--disable-dev-shm-usage",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
            "--password-store=basic",
            // Keeps warning bars from moving the page.
            "--test-type",
            "--window-size=1200,900",
        ]);
        if rustix::process::geteuid().is_root() {
            command.arg("--no-sandbox");
        }
        command
    }
}
