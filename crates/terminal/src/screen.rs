//! Prints a chat: answers on standard output, and all else on standard error.

use std::io::{self, IsTerminal, Write};
use std::time::Duration;

use deskhand_chat::{Entry, Status, ToolCall};
use indicatif::{ProgressBar, ProgressStyle};

#[derive(Default)]
pub struct Screen {
    /// Prints no answers, which leaves standard output to the caller.
    pub quiet: bool,
    mid_line: bool,
    spinner: Option<ProgressBar>,
    /// The last progress line that went to a file or pipe, up to its figures. It is not repeated.
    logged: String,
}

impl Screen {
    pub fn answer(&mut self, text: &str) {
        if self.quiet || text.is_empty() {
            return;
        }
        self.progress(None);
        let mut output = io::stdout().lock();
        let _ = write!(output, "{}", without_controls(text)).and_then(|()| output.flush());
        self.mid_line = !text.ends_with('\n');
    }

    pub fn note(&mut self, text: &str) {
        self.end_line();
        let _ = writeln!(io::stderr(), "{}", without_controls(text));
    }

    /// Prints a question and leaves the cursor after it, for the user's answer.
    pub fn prompt(&mut self, text: &str) {
        self.end_line();
        let _ = write!(io::stderr(), "{} ", without_controls(text));
    }

    /// Ends a half-written line and clears the spinner.
    pub fn end_line(&mut self) {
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
            self.end_line();
        }
        let spinner = self.spinner.get_or_insert_with(|| {
            let style = ProgressStyle::with_template("{spinner} {wide_msg}");
            let spinner = ProgressBar::new_spinner().with_style(style.expect("a valid template"));
            spinner.enable_steady_tick(Duration::from_millis(100));
            spinner
        });
        spinner.set_message(without_controls(text));
    }

    /// Prints a tool call. One that is still running shows only on a terminal, which can replace it.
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
        self.end_line();
    }
}

/// Formats an entry as it is printed.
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

/// Removes control characters, with which an app's or a model's text could redraw a question.
pub fn without_controls(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n' && c != '\t', "")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_step_shows_its_cause_and_cannot_move_the_cursor() {
        let step = Entry::Tool(ToolCall {
            title: "Clicking \u{1b}[2J\rSave".into(),
            status: Status::Failed,
            detail: Some("it is\tgone".into()),
        });
        assert_eq!(
            without_controls(&describe(&step)),
            "✗ Clicking [2JSave: it is\tgone"
        );
    }
}
