//! What a control acts on: its row, card or section, the record that is shown around it, or the
//! selection. Refs, selectors, approval and flows all go by this.
//!
//! `page` flattens the control's window or page, `extent` finds the control's part of that, `text`
//! says what each text is, `record` and `statement` pick those that identify it, and `compare` tells two apart.

use std::{cell::RefCell, collections::HashMap, rc::Rc};

use serde::{Deserialize, Serialize};

use crate::{
    Node, Role, States,
    selector::{Name, Path},
    text::normalize,
};

mod compare;
mod extent;
mod finder;
mod lasting;
mod page;
mod record;
mod statement;
mod text;
mod words;

pub use compare::Difference;
use finder::Finder;
pub use finder::lasting_name;
pub use lasting::lasting;
use page::is_scope;
pub use record::Record;
pub use text::{Kind, Text, gist, is_command, title_words};

/// What a control acts on.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Subject {
    /// Its row, card or section.
    pub record: Record,
    /// That is one of several, or a marked row. Its key then holds word for word.
    pub is_item: bool,
    /// What names the record of its whole page or dialog.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub around: Vec<Text>,
    /// For a control that cannot be undone, the other texts that lead up to it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub statement: Vec<Text>,
    /// For a command, the items that are selected.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub selection: Vec<Record>,
    /// The site of its web page.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub site: String,
    /// The title of its page or window.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub document: String,
}

/// Returns the subject of the element at `path`.
pub fn subject(root: &Node, path: &[usize]) -> Subject {
    Subjects::new(root).find(path)
}

/// Gives the subjects of many elements of one tree, and shares the work between them.
pub struct Subjects<'a> {
    root: &'a Node,
    finders: RefCell<HashMap<Path, Rc<Finder<'a>>>>,
    known: RefCell<HashMap<Path, Rc<Subject>>>,
}

impl<'a> Subjects<'a> {
    pub fn new(root: &'a Node) -> Self {
        Self {
            root,
            finders: RefCell::default(),
            known: RefCell::default(),
        }
    }

    pub fn root(&self) -> &'a Node {
        self.root
    }

    pub fn of(&self, path: &[usize]) -> Rc<Subject> {
        let mut known = self.known.borrow_mut();
        let subject = known.entry(path.to_vec());
        subject.or_insert_with(|| Rc::new(self.find(path))).clone()
    }

    fn find(&self, path: &[usize]) -> Subject {
        let lineage = self.root.lineage(path);
        if lineage.len() <= path.len() {
            return Subject::default();
        }
        let depth = lineage.iter().rposition(|it| is_scope(it)).unwrap_or(0);
        let mut subject = match lineage[depth].role {
            Role::Menu => self.of_menu_item(path, &lineage),
            _ => self.finder(&path[..depth]).subject(&path[depth..]),
        };
        let page = lineage.iter().rfind(|node| !node.site.is_empty());
        let titled = |node: &&&Node| {
            matches!(node.role, Role::Window | Role::Document) && !node.name.is_empty()
        };
        subject.site = page.map(|page| page.site.clone()).unwrap_or_default();
        // A dialog is about the document of the window that it came from.
        let main = || {
            let mut windows = self.root.children.iter().filter(|it| titled(&it));
            windows.next().filter(|_| windows.next().is_none())
        };
        let titled = lineage.iter().rfind(titled).copied().or_else(main);
        subject.document = titled.map_or(String::new(), |it| it.name.clone());
        subject
    }

    /// Returns the subject of a command that is not in the tree, such as an item of a closed menu,
    /// in the window at `path`.
    pub fn of_command(&self, name: &str, path: &[usize]) -> Subject {
        let finder = self.root.at(path).map(|_| self.finder(path));
        Subject {
            selection: finder.map_or(Vec::new(), |it| it.selection_for(name)),
            document: self
                .root
                .at(path)
                .map_or(String::new(), |it| it.name.clone()),
            ..Subject::default()
        }
    }

    /// An item of a row's own menu acts on that row, and any other on the selection.
    fn of_menu_item(&self, path: &[usize], lineage: &[&Node]) -> Subject {
        let holds_page =
            |node: &&Node| is_scope(node) && node.role != Role::Menu && !node.name.is_empty();
        let main = self.root.children.iter().position(|it| holds_page(&it));
        let scope = match lineage.iter().rposition(holds_page) {
            Some(depth) => path[..depth].to_vec(),
            None => Vec::from_iter(main),
        };
        let is_opener = |node: &Node| node.role == Role::Button && node.is(States::EXPANDED);
        let opener = self.root.at(&scope).and_then(|it| it.path_to(&is_opener));
        let finder = self.finder(&scope);
        match opener.map(|path| finder.subject(&path)) {
            Some(subject) if subject.is_item => subject,
            _ => self.of_command(&lineage[path.len()].name, &scope),
        }
    }

    fn finder(&self, scope: &[usize]) -> Rc<Finder<'a>> {
        let mut finders = self.finders.borrow_mut();
        let make = || Rc::new(Finder::new(self.root.at(scope).unwrap_or(self.root)));
        finders.entry(scope.to_vec()).or_insert_with(make).clone()
    }
}

impl Subject {
    /// The texts that name it, the most telling first.
    pub fn names(&self) -> Vec<&str> {
        let selected = self.selection.iter().filter_map(|item| item.key.first());
        let texts = selected
            .chain(&self.record.key)
            .chain(self.around.iter().filter(|_| !self.is_item));
        let mut names: Vec<&str> = Vec::new();
        for name in texts.map(|text| text.shown.as_str()) {
            if !names.contains(&name) {
                names.push(name);
            }
        }
        names
    }

    /// Whether `now` has the title of another document.
    pub fn is_other_document(&self, now: &Self) -> bool {
        let [old, new] = [self, now].map(|it| title_words(&it.document));
        old != new && !old.is_empty() && !new.is_empty()
    }

    /// Whether it says nothing of a record.
    pub fn is_empty(&self) -> bool {
        self.record.key.is_empty() && self.around.is_empty() && self.selection.is_empty()
    }

    pub fn retain(&mut self, is_kept: impl Fn(&Text) -> bool) {
        for record in std::iter::once(&mut self.record).chain(&mut self.selection) {
            record.key.retain(&is_kept);
            record.rest.retain(&is_kept);
        }
        self.statement.retain(&is_kept);
        self.around.retain(is_kept);
    }

    /// How well a selector's `for` names it: 0 for not at all, and more for a closer fit.
    pub(crate) fn fit(&self, name: &Name) -> u8 {
        let wanted = normalize(name.text());
        let records = || std::iter::once(&self.record).chain(&self.selection);
        // What else a page shows is another record, if this one has a text of that sort itself.
        let is_shadowed = |text: &&Text| {
            let same_sort = |own: &Text| {
                own.label == text.label && (own.kind == Kind::Code) == (text.kind == Kind::Code)
            };
            Some(*text) != self.around.first() && self.record.key.iter().any(same_sort)
        };
        let around = self
            .around
            .iter()
            .filter(|it| !self.is_item && !is_shadowed(it));
        let mut all = records().flat_map(Record::texts).chain(around);
        if let Name::Contains(_) = name {
            return all.any(|text| text.form.contains(&wanted)).into();
        }
        let plain = Text::new(name.text(), "");
        let is_it =
            |text: &Text| text.form == wanted || !plain.label.is_empty() && text.form == plain.form;
        if records().filter_map(|it| it.key.first()).any(is_it) {
            3
        } else if all.clone().any(is_it) {
            2
        } else {
            all.any(|text| text.has_part(&wanted)).into()
        }
    }
}
