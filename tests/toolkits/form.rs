//! The steps that are run on the order form, which `apps/` builds in each toolkit.

use deskhand_testkit::{Desktop, Output, Page, find_ref, nodes, wait_for};
use serde_json::Value;

pub const TITLE: &str = "Order form";

/// Runs a command, and retries it while the app is unresponsive and nothing was sent. A large app
/// on a busy machine can be silent for seconds.
#[track_caller]
fn run_with_retry(desktop: &Desktop, args: &[&str]) -> Output {
    wait_for(&format!("the app to answer {args:?}"), || {
        let output = desktop.deskhand(args);
        let is_unsent = is_unanswered(&output) && !output.stderr.contains("outcome: unknown");
        if is_unsent { Err(output) } else { Ok(output) }
    })
}

/// Runs a command that must succeed. One that may have been sent is left to be judged by its effect.
#[track_caller]
pub fn ok_with_retry(desktop: &Desktop, args: &[&str]) -> String {
    let output = run_with_retry(desktop, args);
    if is_unanswered(&output) {
        output.stderr
    } else {
        output.ok()
    }
}

/// The `--json` reply of a command that only looks.
#[track_caller]
pub fn look(desktop: &Desktop, args: &[&str]) -> Value {
    wait_for(&format!("the app to answer {args:?}"), || {
        let output = desktop.deskhand(&[args, &["--json"]].concat());
        let reply = output.json();
        if reply["error"]["code"] == "unresponsive" {
            return Err(output);
        }
        assert_eq!(output.code, Some(0), "{output}");
        Ok(reply)
    })
}

fn is_unanswered(output: &Output) -> bool {
    output.stderr.contains("error[unresponsive]")
}

pub struct Form<'a> {
    pub desktop: &'a Desktop,
    /// A native form keeps its state in a file.
    pub page: Option<&'a Page>,
}

impl Form<'_> {
    /// Reads and scrolls the first tab, which has the lists.
    pub fn browse(&self, rows: usize) {
        self.read(rows);
        self.scroll_to_targets();
    }

    /// Operates the other controls with the second tab showing. Each step reads the window twice,
    /// and that tab is smaller.
    pub fn fill_in(&self) {
        self.switch_tab();
        self.press_buttons();
        self.edit_text();
        self.set_controls();
        self.answer_modal_dialog();
        self.point_in_moved_window();
    }

    #[track_caller]
    pub fn ok(&self, args: &[&str]) -> String {
        ok_with_retry(self.desktop, args)
    }

    /// The message of a command that must fail with this code.
    #[track_caller]
    pub fn fails(&self, code: &str, args: &[&str]) -> String {
        let output = run_with_retry(self.desktop, args);
        assert!(
            output.stderr.contains(&format!("error[{code}]")),
            "{output}"
        );
        output.stderr
    }

    #[track_caller]
    pub fn wait(&self, selector: &str) {
        self.ok(&["wait", selector, "--timeout", "60"]);
    }

    /// Waits for a dialog to close and for the form to have the keyboard again.
    #[track_caller]
    pub fn wait_for_return(&self) {
        self.ok(&["wait", "dialog", "--gone", "--timeout", "60"]);
        self.desktop.focus(TITLE);
    }

    pub fn state(&self, key: &str) -> Value {
        if let Some(page) = self.page {
            return page.eval(&format!("state.{key} ?? null"));
        }
        let file = std::fs::read(self.desktop.home().join("state.json")).unwrap_or_default();
        serde_json::from_slice::<Value>(&file).unwrap_or_default()[key].take()
    }

    #[track_caller]
    pub fn expect(&self, key: &str, expected: impl Into<Value>) {
        let expected = expected.into();
        wait_for(&format!("{key} to be {expected}"), || {
            match self.state(key) {
                value if value == expected => Ok(()),
                value => Err(format!("it is {value}")),
            }
        });
    }

    fn read(&self, rows: usize) {
        self.wait(r#""Row 2""#);
        let outline = self.ok(&["see", "--timeout", "80"]);
        for line in [
            r#"textbox "Name""#,
            r#"textbox "Secret""#,
            r#"checkbox "Gift""#,
            r#"combobox "Size" = "Small""#,
            r#"slider "Volume" = "0" (0 to 100)"#,
            r#"button "Locked" disabled"#,
            r#""Row 1""#,
            r#"tab "Shipping""#,
            r#""Billing page""#,
            // More than 23 levels down.
            r#""deep.txt""#,
        ] {
            find_ref(&outline, line);
        }
        for away in ["Row 50", "Agree", "Shipping page"] {
            assert!(!outline.contains(away), "{away} in {outline}");
        }
        assert!(outline.len() < 5000, "{outline}");

        let tree = look(
            self.desktop,
            &["see", "--timeout", "80", "--format", "json"],
        );
        let is_row = |node: &&Value| {
            node["name"]
                .as_str()
                .is_some_and(|it| it.starts_with("Row "))
        };
        let counted = nodes(&tree["root"]).into_iter().any(|list| {
            let children = list["children"].as_array().into_iter().flatten();
            let shown = children.filter(is_row).count() as u64;
            shown > 0 && shown + list["more"].as_u64().unwrap_or(0) == rows as u64
        });
        assert!(counted, "the rows do not add up to {rows}: {outline}");

        let cut = self.ok(&["see", "--timeout", "80", "--max-depth", "20"]);
        assert!(
            !cut.contains("deep.txt") && cut.contains("cut at depth 20"),
            "{cut}"
        );
    }

    fn press_buttons(&self) {
        self.fails("disabled", &["click", r#"button "Locked""#]);
        self.ok(&["click", r#"button "Send""#]);
        self.expect("sent", 1);
        assert!(self.state("locked").is_null());
    }

    fn edit_text(&self) {
        let (name, notes) = (r#"textbox "Name""#, r#"textbox "Notes""#);
        self.ok(&["set", name, "draft"]);
        self.ok(&["set", name, "Grüße 日本"]);
        self.expect("name", "Grüße 日本");
        self.ok(&["set", notes, "one\ntwo"]);
        self.expect("notes", "one\ntwo");

        // Coming back to a field neither selects its text nor loses the place in it.
        self.ok(&["type", " 🙂", "--into", name]);
        self.ok(&["type", "!", "--keys"]);
        self.expect("name", "Grüße 日本 🙂!");
        assert_eq!(
            look(self.desktop, &["read", name])["text"],
            "Grüße 日本 🙂!"
        );

        // A text view's first action can be one that deletes a line.
        self.ok(&["click", notes]);
        self.ok(&["key", "ctrl+End"]);
        self.ok(&["type", " three"]);
        self.expect("notes", "one\ntwo three");

        let reply = self.ok(&["set", r#"textbox "Secret""#, "hunter22"]);
        self.expect("secret", "hunter22");
        assert!(!(reply + &self.ok(&["see", "--timeout", "80"])).contains("hunter22"));
    }

    fn set_controls(&self) {
        for (target, value, key, expected) in [
            (r#"checkbox "Gift""#, "true", "gift", Value::from(true)),
            (r#"combobox "Size""#, "large", "size", "Large".into()),
            (r#"spinbutton "Amount""#, "7", "amount", 7.into()),
            (r#"slider "Volume""#, "35", "volume", 35.into()),
        ] {
            self.ok(&["set", target, value]);
            self.expect(key, expected);
        }
        self.wait(r#"combobox ~"Large""#);
        let missing = ["set", r#"combobox "Size""#, "Huge"];
        let error = self.fails("not_found", &missing);
        assert!(error.contains("Medium"), "{error}");
        assert_eq!(self.state("size"), "Large");
    }

    fn switch_tab(&self) {
        self.ok(&["click", r#"tab "Shipping""#]);
        self.expect("tab", 1);
        self.wait(r#""Shipping page""#);
    }

    fn answer_modal_dialog(&self) {
        self.ok(&["click", r#"button "Ask""#]);
        self.wait(r#"dialog "Question" > textbox"#);
        let behind = run_with_retry(self.desktop, &["click", r#"button "Send""#]);
        assert_eq!(behind.code, Some(1), "{behind}");
        self.ok(&["set", "dialog > textbox", "ye"]);
        self.ok(&["type", "s", "--keys", "--into", "dialog > textbox"]);
        self.ok(&["click", r#"dialog > button "OK""#]);
        self.expect("answer", "yes");
        assert_eq!(self.state("sent"), 1);
        self.wait_for_return();
    }

    fn scroll_to_targets(&self) {
        self.ok(&["click", r#"button "Agree""#]);
        self.expect("agreed", 1);
        self.ok(&["click", r#""Row 150""#]);
        self.expect("row", "Row 150");
    }

    /// Scrolls to a row beyond those that a read of the whole app includes, and those that GTK 4
    /// has created.
    pub fn scroll_to_distant_row(&self) {
        self.ok(&["scroll", "--to", r#""Row 280""#]);
        self.wait(r#""Row 280""#);
        self.ok(&["click", r#""Row 280""#]);
        self.expect("row", "Row 280");
    }

    fn point_in_moved_window(&self) {
        self.ok(&["window", "move", "310,70"]);
        self.ok(&["click", "--pointer", r#"button "Send""#]);
        self.expect("sent", 2);
    }

    pub fn read_table(&self) {
        assert_eq!(
            look(self.desktop, &["read", r#"cell "C2""#])["text"],
            if self.page.is_some() {
                "steel"
            } else {
                "brass"
            }
        );
        let rows = look(self.desktop, &["read", "table"])["rows"].take();
        let rows = rows.as_array().expect("rows");
        assert!(
            rows.contains(&serde_json::json!(["Nut", "40", "brass"])),
            "{rows:?}"
        );
    }
}
