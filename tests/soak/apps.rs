//! The apps of the soak. All but the two editors write down what is done to them.

use std::cell::{Cell, RefCell};
use std::fs;

use deskhand_testkit::{Desktop, Page, Process};

const PAGE: &str = r#"<script>let count = 0;
function add() {
  const item = Object.assign(document.createElement("button"), { textContent: `Item NAME-${count++}` });
  item.onclick = () => report({ line: `press ${item.textContent}` });
  list.prepend(item);
}</script>
<div id=list></div><button onclick="list.lastChild.remove(); add()">Rotate</button>
<input aria-label="Field NAME-A" oninput="report({line: `text ${this.ariaLabel} ${this.value}`})">
<input aria-label="Field NAME-B" oninput="report({line: `text ${this.ariaLabel} ${this.value}`})">
<script>Array.from({ length: 6 }, add)</script>"#;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Mousepad,
    Featherpad,
    Gtk3,
    Gtk4,
    Qt,
    Chromium,
}

impl Kind {
    pub fn is_editor(self) -> bool {
        matches!(self, Self::Mousepad | Self::Featherpad)
    }
}

pub struct App {
    pub kind: Kind,
    pub process: Process,
}

impl App {
    pub fn wait_until_ready(&self, desktop: &Desktop) {
        let needle = if self.kind.is_editor() {
            "menubar"
        } else {
            "Rotate"
        };
        desktop.see_until(&self.process.pid().to_string(), needle);
    }
}

pub struct Stage<'a> {
    desktop: &'a Desktop,
    started: Cell<usize>,
    pages: RefCell<Vec<Page>>,
}

impl<'a> Stage<'a> {
    pub fn new(desktop: &'a Desktop) -> Self {
        desktop.write("ledger.py", include_str!("ledger.py"));
        Self {
            desktop,
            started: Cell::new(0),
            pages: RefCell::default(),
        }
    }

    /// Every app gets a name of its own, and so does every element in it.
    pub fn start(&self, kind: Kind) -> App {
        self.started.set(self.started.get() + 1);
        let program = format!("{kind:?}").to_lowercase();
        let name = format!("{program}.{}", self.started.get());
        let mut command;
        if kind.is_editor() {
            command = self.desktop.command(program);
            command.arg(self.desktop.write(name, "text"));
        } else if kind == Kind::Chromium {
            let page = Page::serve(&name, &PAGE.replace("NAME", &name));
            command = self.desktop.chromium_command();
            command.args([format!("--user-data-dir={name}"), page.url()]);
            self.pages.borrow_mut().push(page);
        } else {
            command = self.desktop.command("/usr/bin/python3");
            command.args(["ledger.py", &program, &name, "ledger"]);
        }
        App {
            kind,
            process: self.desktop.spawn(&mut command),
        }
    }

    /// Lines of the forms `press ITEM` and `text FIELD TEXT`, from every app that has run.
    pub fn ledger(&self) -> Vec<String> {
        let file = fs::read_to_string(self.desktop.home().join("ledger")).unwrap_or_default();
        let pages = self.pages.borrow();
        let reports = pages.iter().flat_map(|page| page.history("line"));
        let reports = reports.filter_map(|line| line.as_str().map(String::from));
        file.lines().map(String::from).chain(reports).collect()
    }
}
