//! What the user is told of a step that waits for them, and what their answer holds for.

use deskhand_desktop::{Question, Trust};
use deskhand_tree::{
    App, Node, Ref, Role, States,
    outline::title,
    risk::{Details, details, quantities},
    subject::{Subject, Subjects, lasting, subject},
};

use super::{Grant, words::is_browser};
use crate::model::{focus::is_page, step::Step, target::Target, view::View};

const WAYS_TO_BE_ASKED: &str = "The user can start `deskhand launcher`, use `deskhand ask` in a terminal or an MCP client with elicitation";

/// A step that waits for the user. An answer holds only for an equal one.
#[derive(Debug, Default)]
pub struct Risk {
    pub action: String,
    /// What would be typed, or the text that would be lost.
    text: String,
    /// The names of what it acts on.
    subject: Vec<String>,
    document: String,
    details: Box<Details>,
    reach: Reach,
    /// What would be hit, and the selected items that it would apply to.
    elements: Vec<Option<Ref>>,
    /// What a yes adds to a stored secret.
    pub grant: Option<Box<Grant>>,
    /// What the user can do if there is no way to ask them.
    pub remedy: String,
}

/// Where a step acts, which is what "always" can trust.
#[derive(Debug, Default, PartialEq, Eq)]
enum Reach {
    App,
    /// A page's site, then those of the frames in it.
    Sites(Vec<String>),
    /// A browser's own controls and dialogs, or a page that has no site.
    #[default]
    Unnamed,
}

/// Counters and clocks may tick while the user reads.
impl PartialEq for Risk {
    fn eq(&self, other: &Self) -> bool {
        self.exact() == other.exact() && self.shown().eq(other.shown())
    }
}

impl Risk {
    pub fn granting(action: String, grant: Grant, remedy: Option<String>) -> Self {
        Self {
            action,
            grant: Some(grant.into()),
            remedy: remedy.unwrap_or(WAYS_TO_BE_ASKED.into()),
            ..Self::default()
        }
    }

    /// `hit` is the control that the step would set off, where that is known.
    pub(super) fn of(step: &Step, view: &View, targets: &[Target], hit: Option<&Target>) -> Self {
        let touched = || targets.iter().chain(hit);
        let selected = (view.root.walk()).filter(|it| it.role.is_item() && it.is(States::SELECTED));
        let elements = touched().map(Target::node).chain(selected);
        // A menu's item is in a view of the menus alone, and a drag is about what is dragged.
        let main = match step {
            Step::Menu { .. } => hit,
            Step::Drag => targets.first(),
            _ => hit.or(targets.first()),
        };
        let subject = subject_of(step, view, main);
        let details = main.map_or_else(Details::default, |it| details(&it.view.root, &it.path));
        let reach = reach(&view.location.app, touched());
        let setting = match reach {
            Reach::App => ", or list the app in [policy] trusted_apps",
            Reach::Sites(_) => ", or list the site in [policy] trusted_sites",
            Reach::Unnamed => "",
        };
        Self {
            action: action(step, view, targets, hit),
            text: typed(step, view, targets).to_owned(),
            subject: names(&subject, &details),
            document: subject.document,
            details: details.into(),
            reach,
            elements: elements.map(|node| node.reference).collect(),
            grant: None,
            remedy: format!("{WAYS_TO_BE_ASKED}{setting}"),
        }
    }

    /// The menus are the app's own, whatever page has the keyboard.
    pub(super) fn for_menu_item(mut self, item: &str) -> Self {
        self.action += &format!(" for {item}");
        self.beyond_any_site()
    }

    /// For a step that trust in the page's site does not cover.
    pub(super) fn beyond_any_site(mut self) -> Self {
        if matches!(self.reach, Reach::Sites(_)) {
            (self.reach, self.remedy) = (Reach::Unnamed, WAYS_TO_BE_ASKED.into());
        }
        self
    }

    /// The unread line goes into the text, which only the user sees. A denial tells the agent the action.
    pub(super) fn over_unread(self, line: String) -> Self {
        Self {
            action: self.action + " over text that it has not read",
            text: line,
            remedy: format!("Read all of that text first. {}", self.remedy),
            ..self
        }
    }

    pub(super) fn sites(&self) -> &[String] {
        match &self.reach {
            Reach::Sites(sites) => sites,
            Reach::App | Reach::Unnamed => &[],
        }
    }

    /// What the answer "always" trusts. A frame from another site gets none, since any page can embed it.
    pub fn always(&self) -> Option<Trust> {
        match (&self.reach, self.sites()) {
            (Reach::App, _) => Some(Trust::App),
            (_, [site]) => Some(Trust::Site(site.clone())),
            _ => None,
        }
    }

    pub fn question(&self, app: &App) -> Question {
        let details = &self.details;
        let is_news = self.document != app.name && !self.subject.contains(&self.document);
        let texts = [&details.warning, &details.message, &self.text];
        let texts = texts.into_iter().filter(|text| !text.is_empty());
        Question {
            app: app.name.clone(),
            action: self.action.clone(),
            site: Vec::from_iter(self.sites().iter().rev().map(String::as_str)).join(" inside "),
            document: String::from(if is_news { &self.document[..] } else { "" }),
            subject: self.subject.clone(),
            recipients: details.recipients.clone(),
            amount: details.amount.clone(),
            text: Vec::from_iter(texts.map(String::as_str)).join("\n"),
            always: self.always(),
            ..Question::default()
        }
    }

    /// What must be the same to the letter for an answer to hold.
    fn exact(&self) -> impl PartialEq {
        let details = &self.details;
        (
            (&self.elements, &self.reach, &self.grant, &self.text),
            (&details.recipients, &details.amount, &details.message),
            (quantities(&self.action), quantities(&details.warning)),
        )
    }

    /// What must be the same but for counters and clocks.
    fn shown(&self) -> impl Iterator<Item = String> {
        let texts = [&self.action, &self.document, &self.details.warning];
        texts.into_iter().chain(&self.subject).map(|it| lasting(it))
    }
}

/// Such as `press Return on button "Send"`.
fn action(step: &Step, view: &View, targets: &[Target], hit: Option<&Target>) -> String {
    let mut action = step.intent(view, targets);
    if let Some(control) = hit.map(|hit| title(hit.node()))
        && !action.contains(&control)
    {
        action += &format!(" on {control}");
    }
    for node in targets.iter().chain(hit).map(Target::node) {
        if is_class_name(&node.name) {
            let mut texts = node.walk().map(Node::caption);
            let shown = texts.find(|text| !text.is_empty() && !is_class_name(text));
            let plain = Node::new(node.role, shown.unwrap_or_default());
            action = action.replace(&title(node), &title(&plain));
        }
    }
    action
}

/// GTK 4 names a widget that has no label after its class, such as `NautilusGridCell`.
fn is_class_name(name: &str) -> bool {
    const KINDS: [&str; 12] = [
        "Cell", "Row", "Item", "View", "Widget", "Box", "Button", "Tile", "Child", "Page", "Bin",
        "Window",
    ];
    name.starts_with(|c: char| c.is_ascii_uppercase())
        && name.chars().all(|c| c.is_ascii_alphanumeric())
        && (KINDS.iter()).any(|kind| name.strip_suffix(kind).is_some_and(|rest| rest.len() > 2))
}

/// The text that the step enters, up to where it may be a password.
fn typed<'a>(step: &'a Step, view: &View, targets: &[Target]) -> &'a str {
    let is_masked = |node: &Node| node.is(States::PASSWORD);
    let is_stored = matches!(step, Step::Set { secret, .. } if secret.is_some());
    if is_stored || targets.iter().map(Target::node).any(is_masked) {
        return "";
    }
    let text = step.text().unwrap_or_default();
    let is_shell = targets.iter().any(|it| it.node().role == Role::Terminal);
    match text.find(['\t', '\n']) {
        // These keys may move on to a masked field.
        Some(at) if !is_shell && view.root.walk().any(is_masked) => &text[..at],
        _ => text,
    }
}

fn subject_of(step: &Step, view: &View, main: Option<&Target>) -> Subject {
    if let Some(target) = main {
        return subject(&target.view.root, &target.path);
    }
    let front = view
        .front()
        .and_then(|front| (view.root.children.iter()).position(|top| std::ptr::eq(top, front)));
    match (step, front) {
        (Step::Menu { path }, Some(front)) => {
            let name = path.last().map_or("", String::as_str);
            Subjects::new(&view.root).of_command(name, &[front])
        }
        _ => Subject::default(),
    }
}

/// The names of a subject that a person can use, and that the question has nowhere else.
fn names(subject: &Subject, details: &Details) -> Vec<String> {
    let is_told = |name: &str| {
        name == details.amount
            || name == details.message
            || name == details.topic
            || details.warning.contains(name)
            || details.recipients.iter().any(|it| it == name)
    };
    let mut names = subject.names();
    names.retain(|name| !is_class_name(name) && !is_told(name));
    let topic = Some(&details.topic[..]).filter(|topic| !topic.is_empty());
    topic.into_iter().chain(names).map(str::to_owned).collect()
}

fn reach<'a>(app: &App, targets: impl Iterator<Item = &'a Target>) -> Reach {
    let (mut sites, mut are_named) = (Vec::new(), true);
    for target in targets {
        // A frame that a page has made itself belongs to that page.
        let is_own = |page: &&Node| matches!(&page.url[..], "about:blank" | "about:srcdoc");
        let pages = target.lineage().into_iter().filter(|it| is_page(it));
        let pages: Vec<&Node> = pages.filter(|page| !is_own(page)).collect();
        are_named &= !pages.is_empty() && pages.iter().all(|page| !page.site.is_empty());
        for page in pages {
            if !sites.contains(&page.site) {
                sites.push(page.site.clone());
            }
        }
    }
    // An app that is made of web pages is one app, as long as they are its own files.
    let is_web = is_browser(app) || sites.first().is_some_and(|it| it.starts_with("http"));
    match is_web {
        false => Reach::App,
        true if are_named && !sites.is_empty() => Reach::Sites(sites),
        true => Reach::Unnamed,
    }
}
