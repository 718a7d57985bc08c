//! A chat in a terminal: answers on standard output, all else on standard error.

use std::io::{self, IsTerminal, Write};
use std::time::Duration;

use deskhand_agent::protocol::{Entry, Status, ToolCall};
use indicatif::{ProgressBar, ProgressStyle};

#[derive(Default)]
pub struct Screen {
    /// With `--json`, standard output is kept for the result.
    pub quiet: bool,
    mid_line: bool,
    spinner: Option<ProgressBar>,
    /// The last progress line for a log, up to its figures.
    logged: String,
}

impl Screen {
    pub fn answer(&mut self, text: &str) {
        if self.quiet || text.is_empty() {
            return;
        }
        self.progress(None);
        let mut output = io::stdout().lock();
        let _ = write!(output, "{}", inert(text)).and_then(|()| output.flush());
        self.mid_line = !text.ends_with('\n');
    }

    pub fn note(&mut self, text: &str) {
        self.make_room();
        let _ = writeln!(io::stderr(), "{}", inert(text));
    }

    /// Leaves the cursor after the text, for the user's answer.
    pub fn prompt(&mut self, text: &str) {
        self.make_room();
        let _ = write!(io::stderr(), "{} ", inert(text));
    }

    /// Ends a half-written line and clears the spinner.
    pub fn make_room(&mut self) {
        self.progress(None);
        if std::mem::take(&mut self.mid_line) {
            let _ = writeln!(io::stdout());
        }
    }

    /// Shows what is being waited for, until anything else is written.
    pub fn progress(&mut self, text: Option<&str>) {
        let Some(text) = text else {
            self.spinner.take().inspect(|it| it.finish_and_clear());
            return;
        };
        if !io::stderr().is_terminal() {
            let stem = text.split(": ").next().unwrap_or(text);
            if self.logged != stem {
                self.logged = stem.into();
                self.note(text);
            }
            return;
        }
        if self.mid_line {
            self.make_room();
        }
        let spinner = self.spinner.get_or_insert_with(|| {
            let style = ProgressStyle::with_template("{spinner} {wide_msg}");
            let spinner = ProgressBar::new_spinner().with_style(style.expect("a valid template"));
            spinner.enable_steady_tick(Duration::from_millis(100));
            spinner
        });
        spinner.set_message(inert(text));
    }

    /// A call that is still running shows only on a terminal, where its line can be replaced.
    pub fn tool(&mut self, call: &ToolCall) {
        match call.status {
            Status::Done | Status::Failed => self.note(&tool_line(call)),
            _ if io::stderr().is_terminal() => self.progress(Some(&call.title)),
            _ => {}
        }
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        self.make_room();
    }
}

pub fn describe(entry: &Entry) -> String {
    match entry {
        Entry::Prompt { text, front: None } => format!("> {text}"),
        Entry::Prompt {
            text,
            front: Some(front),
        } => format!("> {text}  (in {})", front.name),
        Entry::Answer { text } => text.trim_end().into(),
        Entry::Tool(call) => tool_line(call),
        Entry::Plan { steps } => {
            let steps =
                (steps.iter()).map(|step| format!("\n  {} {}", mark(step.status), step.text));
            format!("Plan:{}", steps.collect::<String>())
        }
        Entry::Notice(notice) => format!("! {notice}"),
    }
}

fn tool_line(call: &ToolCall) -> String {
    let detail = call.detail.as_ref().map(|detail| format!(": {detail}"));
    let (mark, title) = (mark(call.status), &call.title);
    format!("{mark} {title}{}", detail.unwrap_or_default())
}

fn mark(status: Status) -> char {
    match status {
        Status::Pending => '·',
        Status::Running => '›',
        Status::Done => '✓',
        Status::Failed => '✗',
    }
}

/// An app's or a model's text must not move the cursor, or redraw a question.
pub fn inert(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n' && c != '\t', "")
}
