//! Selectors: `button "Save"`, `#save`, `~"sav"`, `dialog "Open" > button "Cancel"`, `row [2]`,
//! `button "Pay" for "INV-1002"`, `textbox "Qty" = "408"`, `checkbox "Wrap" checked`.

use std::{collections::HashSet, fmt, str::FromStr};

use crate::{
    CellAddress, CellRange, Node, Ref, Role, States,
    subject::{Kind, Subjects},
    text::{needs_escape, normalize, quote},
};

mod captions;
mod condition;
mod parse;

pub use condition::Condition;
pub use parse::SelectorError;

/// A chain of steps, each of which searches inside the matches of the one before.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Selector {
    /// Never empty.
    pub steps: Vec<Step>,
}

/// The part of a selector between two `>`. An element must match every field that is given.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Step {
    pub reference: Option<Ref>,
    pub role: Option<Role>,
    pub name: Option<Name>,
    pub id: Option<String>,
    pub conditions: Vec<Condition>,
    /// What it acts on, as each `for` names it.
    pub subjects: Vec<Name>,
    /// Which of the matches, counted from 1.
    pub nth: Option<usize>,
    /// A field is meant, so a caption stands for its field. The text of a selector never says this.
    pub wants_field: bool,
}

/// How a step matches names: `"Save"` exactly, or `~"sav"` in part.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Name {
    Is(String),
    Contains(String),
}

impl Step {
    /// What the name of a step like `cell "B2"` parses as.
    fn cell<T: FromStr>(&self) -> Option<T> {
        match (self.role, &self.name) {
            (Some(Role::Cell), Some(Name::Is(name))) => name.parse().ok(),
            _ => None,
        }
    }
}

impl Name {
    pub fn text(&self) -> &str {
        match self {
            Self::Is(text) | Self::Contains(text) => text,
        }
    }
}

/// Child indices from the root.
pub type Path = Vec<usize>;

impl Selector {
    /// Returns the ref in the first step, which also says what app the selector is about.
    pub fn anchor(&self) -> Option<Ref> {
        self.steps.first()?.reference
    }

    /// The same selector for a step that enters a value.
    #[must_use]
    pub fn of_field(mut self) -> Self {
        if let Some(last) = self
            .steps
            .last_mut()
            .filter(|it| it.name.is_some() || it.reference.is_some())
        {
            last.wants_field = true;
        }
        self
    }

    /// Whether it asks for a value or a state.
    pub fn has_conditions(&self) -> bool {
        self.steps.iter().any(|step| !step.conditions.is_empty())
    }

    /// Returns the ref, if the selector is nothing but a ref.
    pub fn as_ref_only(&self) -> Option<Ref> {
        let [step] = &self.steps[..] else {
            return None;
        };
        let bare = Step {
            reference: step.reference,
            wants_field: step.wants_field,
            ..Step::default()
        };
        step.reference.filter(|_| *step == bare)
    }

    /// Returns the address, or that of a range's first cell, if the last step is like `cell "B2"`.
    pub fn cell(&self) -> Option<CellAddress> {
        self.range().map(|range| range.first)
    }

    /// Returns the cells, if the last step is like `cell "B2"` or `cell "A7:C9"`.
    pub fn range(&self) -> Option<CellRange> {
        self.steps.last()?.cell()
    }

    /// Returns this selector with `for` in its last step, so that it picks only the element at
    /// `path`. `None` if that element's subject does not tell it from the other matches.
    pub fn narrowed_to(&self, subjects: &Subjects<'_>, path: &[usize]) -> Option<Self> {
        let subject = subjects.of(path);
        let mut key = Vec::from_iter(&subject.record.key);
        // A code says more than a name, and a name more than an amount.
        key.sort_by_key(|text| {
            (
                text.kind != Kind::Code || text.form.contains('@'),
                text.kind != Kind::Name,
            )
        });
        let names = Vec::from_iter(key.iter().map(
            |text| match text.shown.char_indices().nth(80) {
                Some((end, _)) => Name::Contains(text.shown[..end].to_owned()),
                None => Name::Is(text.shown.clone()),
            },
        ));
        let singly = names.iter().map(std::slice::from_ref);
        let together = (2..=names.len()).map(|count| &names[..count]);
        singly.chain(together).find_map(|names| {
            let mut selector = self.clone();
            let last = selector.steps.last_mut()?;
            last.subjects.extend_from_slice(names);
            last.nth = None;
            (selector.targets_among(subjects) == [path]).then_some(selector)
        })
    }

    /// All matches, in reading order.
    pub fn select(&self, root: &Node) -> Vec<Path> {
        self.select_among(&Subjects::new(root))
    }

    fn select_among(&self, subjects: &Subjects<'_>) -> Vec<Path> {
        let mut scopes: Option<HashSet<Path>> = None;
        let mut found = Vec::new();
        let root = subjects.root();
        for step in &self.steps {
            let wanted = step.name.as_ref().map(|name| comparable(name.text()));
            let mut search = Search {
                step,
                wanted,
                cell: step.cell(),
                scopes: scopes.as_ref(),
                found: Vec::new(),
            };
            search.visit(root, &mut Vec::new(), scopes.is_none());
            found = search.found;
            for name in &step.subjects {
                keep_best_fits(&mut found, subjects, name);
            }
            if let Some(nth) = step.nth {
                found = found
                    .into_iter()
                    .skip(nth.saturating_sub(1))
                    .take(1)
                    .collect();
            }
            scopes = Some(found.iter().cloned().collect());
        }
        found
    }

    /// Returns the matches that an action could mean: one, if the selector is precise enough.
    ///
    /// It prefers an element that is showing to a hidden one, and a control to text that repeats
    /// its name.
    pub fn targets(&self, root: &Node) -> Vec<Path> {
        self.targets_among(&Subjects::new(root))
    }

    /// Like [`targets`](Self::targets), for several selectors that share the work on one tree.
    pub fn targets_among(&self, subjects: &Subjects<'_>) -> Vec<Path> {
        let (root, matches) = (subjects.root(), self.select_among(subjects));
        let is_caption = |path: &Path| {
            (root.at(path))
                .is_some_and(|it| matches!(it.role, Role::Text | Role::Generic | Role::Group))
        };
        let wants_field = self.steps.last().is_some_and(|it| it.wants_field);
        let fields = match wants_field && matches.iter().all(is_caption) {
            true => self.captioned_fields(subjects),
            false => Vec::new(),
        };
        let matches = if fields.is_empty() { matches } else { fields };
        let mut found: Vec<(Path, &Node)> = (matches.into_iter())
            .filter_map(|path| root.at(&path).map(|node| (path, node)))
            .collect();
        prefer(&mut found, |node| !node.is(States::HIDDEN));
        if self.steps.last().is_some_and(|step| step.role.is_none()) {
            prefer(&mut found, |node| {
                !matches!(node.role, Role::Text | Role::Image | Role::Generic)
            });
        }
        if wants_field {
            prefer(&mut found, |node| {
                !matches!(node.role, Role::Button | Role::Link | Role::MenuItem)
            });
        }
        if self.cell().is_some() {
            prefer(&mut found, |node| node.cell.parse().ok() == self.cell());
        }
        // Toolkits nest a control in a wrapper of the same name; they are one thing to the user.
        let nested = found
            .windows(2)
            .all(|pair| pair[1].0.starts_with(&pair[0].0));
        if nested
            && found
                .windows(2)
                .all(|pair| pair[0].1.name == pair[1].1.name)
        {
            prefer(&mut found, |node| !node.role.is_window());
            prefer(&mut found, |node| node.role.is_control());
            if found.iter().all(|(_, node)| !node.name.is_empty()) {
                found.drain(..found.len().saturating_sub(1));
            }
        }
        found.into_iter().map(|(path, _)| path).collect()
    }

    /// The unnamed fields whose captions have the last step's name, and which fit the rest of it.
    fn captioned_fields(&self, subjects: &Subjects<'_>) -> Vec<Path> {
        let (root, mut captions) = (subjects.root(), self.clone());
        let Some(last) = captions.steps.last_mut() else {
            return Vec::new();
        };
        let (role, conditions) = (last.role.take(), std::mem::take(&mut last.conditions));
        let fits = |node: &Node| {
            // A drop-down with a field is often reported as just that field.
            let is_drop_down = |role| role == Role::ComboBox && node.role == Role::TextBox;
            role.is_none_or(|role| covers(role, node.role) || is_drop_down(role))
                && conditions.iter().all(|it| it.holds(node))
        };
        let captions = captions.select_among(subjects).into_iter();
        let fields = captions.filter_map(|path| captions::field_of(root, &path));
        let mut fields = Vec::from_iter(fields.filter(|path| root.at(path).is_some_and(fits)));
        fields.dedup();
        fields
    }
}

/// Keeps the elements whose subject has this name. A row that is led by it wins over one that
/// only mentions it.
fn keep_best_fits(found: &mut Vec<Path>, subjects: &Subjects<'_>, name: &Name) {
    let fits = Vec::from_iter(found.iter().map(|path| subjects.of(path).fit(name)));
    let best = fits.iter().copied().max().unwrap_or(0).max(1);
    let mut fits = fits.into_iter();
    found.retain(|_| fits.next() == Some(best));
}

fn prefer(found: &mut Vec<(Path, &Node)>, better: impl Fn(&Node) -> bool) {
    if found.iter().any(|(_, node)| better(node)) {
        found.retain(|(_, node)| better(node));
    }
}

struct Search<'a> {
    step: &'a Step,
    wanted: Option<String>,
    cell: Option<CellAddress>,
    scopes: Option<&'a HashSet<Path>>,
    found: Vec<Path>,
}

impl Search<'_> {
    fn visit(&mut self, node: &Node, path: &mut Path, inside: bool) {
        if inside && self.accepts(node) {
            self.found.push(path.clone());
        }
        let inside = inside || self.scopes.is_some_and(|scopes| scopes.contains(path));
        for (index, child) in node.children.iter().enumerate() {
            path.push(index);
            self.visit(child, path, inside);
            path.pop();
        }
    }

    fn accepts(&self, node: &Node) -> bool {
        let step = self.step;
        // The app often has the name of its window or a menu, so a name alone never selects it.
        (node.role != Role::Application || step.role.is_some() || step.reference.is_some())
            && step
                .reference
                .is_none_or(|reference| node.reference == Some(reference))
            && step.role.is_none_or(|role| covers(role, node.role))
            && step.id.as_ref().is_none_or(|id| *id == node.id)
            && step.conditions.iter().all(|it| it.holds(node))
            && self
                .wanted
                .as_ref()
                .is_none_or(|wanted| self.is_named(node, wanted))
    }

    fn is_named(&self, node: &Node, wanted: &str) -> bool {
        if let Some(Name::Contains(_)) = self.step.name {
            return [&node.name, &node.value]
                .iter()
                .any(|text| comparable(text).contains(wanted));
        }
        // In a sheet, "Q1" means the address, even if another cell holds the text "Q1".
        if self.cell.is_some() && !node.cell.is_empty() && node.is(States::EDITABLE) {
            return node.cell.parse().ok() == self.cell;
        }
        // A cell or a paragraph is named by its text.
        let says = matches!(node.role, Role::Cell | Role::Paragraph | Role::Status);
        let name = comparable(&node.name);
        // GTK 4 names a button twice, with its mnemonic and without.
        let is_doubled = node.name.contains('_') && name == format!("{wanted} {wanted}");
        name == wanted
            || is_doubled
            || [&node.label, &node.cell]
                .iter()
                .any(|text| !text.is_empty() && comparable(text) == wanted)
            || says && !node.value.is_empty() && comparable(&node.value) == wanted
    }
}

/// A name as selectors compare it: without the arrow of "Next >", and with the apostrophe that keyboards have.
fn comparable(name: &str) -> String {
    let name = name
        .strip_prefix("< ")
        .or(name.strip_suffix(" >"))
        .unwrap_or(name);
    normalize(name).replace('’', "'")
}

/// A general role also selects its special cases.
fn covers(asked: Role, actual: Role) -> bool {
    asked == actual
        || matches!(
            (asked, actual),
            (Role::Dialog, Role::AlertDialog)
                | (Role::TextBox, Role::SearchBox)
                | (Role::MenuItem, Role::MenuItemCheckBox | Role::MenuItemRadio)
        )
}

impl FromStr for Selector {
    type Err = SelectorError;

    fn from_str(text: &str) -> Result<Self, SelectorError> {
        parse::selector(text)
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let steps: Vec<String> = self.steps.iter().map(Step::to_string).collect();
        f.write_str(&steps.join(" > "))
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_bare = |c| parse::is_word(c) && !needs_escape(c);
        let parts = [
            self.reference.map(|reference| reference.to_string()),
            self.role.map(|role| role.to_string()),
            self.name.as_ref().map(Name::to_string),
            self.id
                .as_ref()
                .map(|id| match !id.is_empty() && id.chars().all(is_bare) {
                    true => format!("#{id}"),
                    false => format!("#{}", quote(id)),
                }),
        ];
        let subjects = self.subjects.iter().map(|name| format!("for {name}"));
        let nth = self.nth.map(|nth| format!("[{nth}]"));
        let conditions = self.conditions.iter().map(Condition::to_string);
        let parts = (parts.into_iter().flatten().chain(conditions))
            .chain(subjects)
            .chain(nth);
        f.write_str(&parts.collect::<Vec<_>>().join(" "))
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Is(text) => f.write_str(&quote(text)),
            Self::Contains(text) => write!(f, "~{}", quote(text)),
        }
    }
}
