//! The terminal, as the set-up of an MCP server uses it.

use std::io::{self, IsTerminal};

use parking_lot::Mutex;

use crate::screen::Screen;

#[derive(Default)]
pub struct Console(Mutex<Screen>);

impl deskhand_agent::servers::setup::Console for Console {
    fn note(&self, text: &str) {
        self.0.lock().note(text);
    }

    fn progress(&self, text: Option<&str>) {
        self.0.lock().progress(text);
    }

    fn ask(&self, question: &str) -> Option<String> {
        let mut line = String::new();
        if io::stdin().is_terminal() {
            self.0.lock().prompt(question);
            io::stdin().read_line(&mut line).ok()?;
        }
        Some(line.trim().to_string()).filter(|line| !line.is_empty())
    }
}
