//! A browser that tests borrow in turn, since starting one costs more than a test does.

use std::{cell::Cell, fs, sync::Mutex};

use deskhand_testkit::{Desktop, Page};
use serde_json::{Value, json};

use crate::{ends, record};

/// Notes each press with the state of the form. A button's `data-says` is shown a moment later.
const WITNESS: &str = r#"<p id=said role=status></p><script>
pressed = [];
addEventListener("click", ({ target }) => {
  if (!target.matches("button")) return;
  const fields = [...document.querySelectorAll("input")];
  const values = fields.map((it) => [it.name, it.type == "checkbox" ? it.checked : it.value]);
  pressed.push({ button: target.dataset.is ?? target.textContent, ...Object.fromEntries(values) });
  said.textContent = target.dataset.says ?? "";
});
</script>"#;

/// Browsers whose last test passed. Their desktops end when this process does.
static IDLE: Mutex<Vec<Browser>> = Mutex::new(Vec::new());

/// Runs a test in a browser of a desktop that has no flows. One that fails takes its browser with
/// it, and the other tests go on.
pub fn with_browser(test: impl FnOnce(&Browser)) {
    let idle = IDLE.lock().unwrap().pop();
    let browser = idle.unwrap_or_else(Browser::start);
    test(&browser);
    fs::remove_dir_all(browser.desktop.home().join(".config/deskhand/flows")).unwrap();
    IDLE.lock().unwrap().push(browser);
}

pub struct Browser {
    pub desktop: Desktop,
    pub page: Page,
    loads: Cell<usize>,
}

impl Browser {
    fn start() -> Self {
        let (desktop, page) = (Desktop::start(), Page::serve("Shop", ""));
        // Its offer to save a password would stay open, and give a later test another Save button.
        let preferences = json!({"credentials_enable_service": false}).to_string();
        desktop.write(".config/chromium/Default/Preferences", preferences);
        desktop.chromium(&page);
        Self {
            desktop,
            page,
            loads: Cell::new(0),
        }
    }

    /// Shows another page, and waits until its tree has arrived.
    pub fn show(&self, body: &str) {
        let mark = format!("Revision {}.", self.loads.replace(self.loads.get() + 1));
        self.page.replace(&format!("{body}{WITNESS}<p>{mark}"));
        self.desktop.see_until("chromium", &mark);
    }

    pub fn record(&self, flow: &[&str], steps: &[&[&str]]) -> String {
        record(&self.desktop, flow, "chromium", steps)
    }

    pub fn pressed(&self) -> Value {
        self.page.eval("pressed")
    }

    /// Runs a flow on `body`, where it must stop with nothing pressed.
    #[track_caller]
    pub fn stops(&self, body: &str, arguments: &[&str], why: &str) -> Value {
        self.show(body);
        let step = ends(&self.desktop, arguments, "stopped", why);
        assert_eq!(self.pressed(), json!([]), "{step:#}");
        step
    }
}
