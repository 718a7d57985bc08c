//! The reply and the dump file, in the original's layout.

use deskhand_desktop::{Error, Result, reply::Picture};
use deskhand_tree::{Point, text::quote};

use super::{
    arguments::{Action, Request, Sought, Spot},
    changes::{Changes, Edit},
    elements::{Element, Reading, cut},
    files::{Files, marked},
};
use crate::ToolOutput;

/// A reply lists the elements whose role starts with one of these.
const INTERACTIVE: [&str; 12] = [
    "AXButton",
    "AXLink",
    "AXTextField",
    "AXTextArea",
    "AXCheckBox",
    "AXRadioButton",
    "AXPopUpButton",
    "AXComboBox",
    "AXSlider",
    "AXMenuItem",
    "AXMenuButton",
    "AXTab",
];

#[derive(Default)]
pub struct Report {
    pub pid: Option<u32>,
    pub body: Body,
    pub switched_to: Option<Reading>,
    pub picture: Option<Picture>,
    pub mark: Option<Point>,
    /// The text is known not to have gone into a password field.
    pub may_echo: bool,
    pub error: Option<Error>,
    pub traversal_error: Option<Error>,
}

#[derive(Default)]
pub enum Body {
    #[default]
    Nothing,
    Full(Reading),
    Diff(Changes),
}

impl Report {
    pub fn keep_visible(&mut self) {
        if let Body::Full(look) = &mut self.body {
            look.elements.retain(|element| element.visible);
        }
    }

    pub fn has_popup(&self) -> bool {
        self.look().is_some_and(|look| look.has_popup)
    }

    fn look(&self) -> Option<&Reading> {
        match &self.body {
            Body::Nothing => None,
            Body::Full(look) => Some(look),
            Body::Diff(changes) => Some(&changes.after),
        }
    }

    pub fn deliver(&self, request: &Request, tool: &str, files: &Files) -> Result<ToolOutput> {
        let dump = self.dump().join("\n");
        let png = self
            .picture
            .as_ref()
            .and_then(|picture| marked(picture, self.mark).ok());
        let (file, screenshot) = files.write(tool, &dump, png.as_deref()).map_err(|error| {
            Error::failed(format!(
                "the call was carried out, and its file cannot be written: {error}"
            ))
        })?;
        let (file, failed) = (file.display(), self.errors().next().is_some());

        let mut lines = vec![format!(
            "status: {}",
            if failed { "error" } else { "success" }
        )];
        lines.extend(self.pid.map(|pid| format!("pid: {pid}")));
        let count = match &self.body {
            Body::Nothing => 0,
            Body::Full(look) => {
                lines.push(format!("app: {}", one_line(&look.app.name)));
                look.listed().len()
            }
            Body::Diff(changes) => changes.count(),
        };
        if self.look().is_some_and(|look| look.has_sheet) {
            lines.push("dialog: AXSheet detected (viewport scoped to sheet bounds)".into());
        }
        lines.push(format!("file: {file}"));
        lines.push(format!(
            "file_size: {} bytes ({count} elements)",
            dump.len()
        ));
        lines.push(format!(
            "hint: grep -n 'AXButton' {file}  # search by role or text"
        ));
        lines.extend(screenshot.map(|file| format!("screenshot: {}", file.display())));
        lines.extend(self.errors().chain(self.truncation()));
        lines.push(format!("summary: {}", self.summary(request)));
        match &self.body {
            Body::Nothing => {}
            Body::Full(look) => section(&mut lines, "visible_elements", sample(&look.listed(), 30)),
            Body::Diff(changes) => {
                let edits = changes.modified.iter().flat_map(|(_, edits)| edits);
                let texts = edits.filter(|edit| edit.attribute == "text").take(3);
                section(
                    &mut lines,
                    "text_changes",
                    texts.map(|edit| pair(edit, 60)).collect(),
                );
                let added: Vec<_> = changes.added.iter().collect();
                section(&mut lines, "visible_elements", sample(&added, 20));
            }
        }
        if let Some(other) = &self.switched_to {
            let listed = other.listed();
            lines.push(format!("{} is now frontmost", app_switch(other)));
            lines.push(format!(
                "app_switch_elements: {} total, {} visible",
                listed.len(),
                visible(&listed)
            ));
            section(
                &mut lines,
                "app_switch_visible_elements",
                sample(&listed, 30),
            );
        }
        Ok(ToolOutput {
            failed,
            ..lines.join("\n").into()
        })
    }

    fn dump(&self) -> Vec<String> {
        let mut lines = match &self.body {
            Body::Nothing => Vec::new(),
            Body::Full(look) => {
                let (app, seconds) = (one_line(&look.app.name), look.time.as_secs_f64());
                vec![format!(
                    "# {app} — {} elements ({seconds:.2}s)",
                    look.listed().len()
                )]
            }
            Body::Diff(Changes {
                added,
                removed,
                modified,
                ..
            }) => {
                vec![format!(
                    "# diff: +{} added, -{} removed, ~{} modified",
                    added.len(),
                    removed.len(),
                    modified.len()
                )]
            }
        };
        if self.look().is_some_and(|look| look.has_sheet) {
            lines.push("# dialog: AXSheet detected".into());
        }
        lines.push(String::new());
        let list = |look: &Reading| {
            look.listed()
                .iter()
                .map(|e| format!(" {e}"))
                .collect::<Vec<_>>()
        };
        match &self.body {
            Body::Nothing => {}
            Body::Full(look) => lines.extend(list(look)),
            Body::Diff(changes) => {
                lines.extend(changes.added.iter().map(|element| format!("+ {element}")));
                lines.extend(changes.removed.iter().map(|element| format!("- {element}")));
                for (element, edits) in &changes.modified {
                    let edits = edits
                        .iter()
                        .map(|edit| format!("{}: {}", edit.attribute, pair(edit, usize::MAX)));
                    lines.push(format!(
                        "~ {} | {}",
                        element.head(usize::MAX),
                        edits.collect::<Vec<_>>().join(", ")
                    ));
                }
            }
        }
        if let Some(other) = &self.switched_to {
            lines.extend([String::new(), format!("# {}", app_switch(other))]);
            lines.extend(list(other));
        }
        lines.extend(
            self.errors()
                .chain(self.truncation())
                .map(|line| format!("# {line}")),
        );
        lines
    }

    fn errors(&self) -> impl Iterator<Item = String> {
        let errors = [
            ("error", &self.error),
            ("traversal_error", &self.traversal_error),
        ];
        errors.into_iter().filter_map(|(label, error)| {
            let text = error.as_ref()?.to_string();
            Some(format!(
                "{label}: {}",
                one_line(text.trim_start_matches("error"))
            ))
        })
    }

    fn truncation(&self) -> Option<String> {
        Some(format!("truncated: {}", self.look()?.cut.as_ref()?))
    }

    fn summary(&self, request: &Request) -> String {
        let at = |spot: &Spot| format!("at ({},{})", spot.x, spot.y);
        let entered = |text: &str| echo(if self.may_echo { text } else { "•••" }, 40);
        let counts = self.look().map(|look| {
            let listed = look.listed();
            format!(" {} elements, {} visible.", listed.len(), visible(&listed))
        });
        let counts = counts.unwrap_or_default();
        let done = match &request.action {
            Action::Open(identifier) => {
                let identifier = one_line(&cut(identifier, 200));
                return match self.pid {
                    Some(pid) => format!("Opened {identifier} (PID:{pid}).{counts}"),
                    None => format!("Did not open {identifier}."),
                };
            }
            Action::Refresh => {
                let app = self
                    .look()
                    .map(|look| format!(" ({})", one_line(&look.app.name)));
                return format!(
                    "Refreshed PID {}{}.{counts}",
                    request.pid,
                    app.unwrap_or_default()
                );
            }
            Action::Click { on, double, right } => {
                let verb = match (double, right) {
                    (true, _) => "Double-clicked",
                    (_, true) => "Right-clicked",
                    _ => "Clicked",
                };
                match on {
                    Sought::Spot(spot) => format!("{verb} {}", at(spot)),
                    Sought::Element { text, role } => {
                        let role = role.as_ref().map(|role| format!(" [{}]", one_line(role)));
                        format!(
                            "{verb} element {}{}",
                            echo(text, 200),
                            role.unwrap_or_default()
                        )
                    }
                }
            }
            Action::Type(text) => format!("Typed {}", entered(text)),
            Action::Key(press) => format!("Pressed {}", press.written),
            Action::Scroll { at: spot, down, .. } => format!("Scrolled deltaY={down} {}", at(spot)),
            Action::SetValue(spot, value) => {
                format!("AX set value {} {}", entered(value), at(spot))
            }
            Action::PressElement(spot) => format!("AX pressed element {}", at(spot)),
            Action::SetSelected(spot, selected) => {
                format!("AX set selected={selected} {}", at(spot))
            }
        };
        let failed = if self.error.is_some() { "Failed: " } else { "" };
        format!("{failed}{done}. {}.", self.tally())
    }

    fn tally(&self) -> String {
        let Body::Diff(changes) = &self.body else {
            return "No diff".into();
        };
        let counts = [
            (changes.added.len(), "added"),
            (changes.removed.len(), "removed"),
            (changes.modified.len(), "modified"),
        ];
        let parts = counts.iter().filter(|(count, _)| *count > 0);
        let parts: Vec<_> = parts
            .map(|(count, what)| format!("{count} {what}"))
            .collect();
        if parts.is_empty() {
            "No changes".into()
        } else {
            parts.join(", ")
        }
    }
}

fn section(lines: &mut Vec<String>, title: &str, entries: Vec<String>) {
    if !entries.is_empty() {
        lines.push(format!("{title}:"));
        lines.extend(entries.iter().map(|entry| format!("  {entry}")));
    }
}

/// The first controls that show, and then the first labels.
fn sample(elements: &[&Element], limit: usize) -> Vec<String> {
    let showing = elements.iter().filter(|e| e.visible && !e.text.is_empty());
    let controls = showing
        .clone()
        .filter(|e| INTERACTIVE.iter().any(|role| e.role.starts_with(role)));
    let labels = showing.filter(|e| e.kind() == "AXStaticText");
    let line = |element: &&Element| {
        let bounds = element.bounds.unwrap_or_default();
        format!(
            "{} ({},{} {}×{})",
            element.head(50),
            bounds.x,
            bounds.y,
            bounds.width,
            bounds.height
        )
    };
    controls
        .take(limit)
        .chain(labels.take(10))
        .map(line)
        .collect()
}

fn visible(elements: &[&Element]) -> usize {
    elements.iter().filter(|element| element.visible).count()
}

fn app_switch(look: &Reading) -> String {
    format!(
        "app_switch: {} (PID: {})",
        one_line(&look.app.name),
        look.app.pid
    )
}

fn pair(edit: &Edit, limit: usize) -> String {
    format!(
        "{} -> {}",
        echo(&edit.removed, limit),
        echo(&edit.inserted, limit)
    )
}

/// At most `limit` characters in single quotes, escaped like any other text.
pub fn echo(text: &str, limit: usize) -> String {
    let quoted = quote(&cut(text, limit));
    let inner = quoted[1..quoted.len() - 1].replace("\\\"", "\"");
    format!("'{}'", inner.replace('\'', "\\'"))
}

pub fn one_line(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    words
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
}
