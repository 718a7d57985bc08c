//! What the user is told of a step that waits for them, and what their answer holds for.

use std::sync::Arc;

use deskhand_desktop::{Question, Trust};
use deskhand_tree::{
    App, Node, Ref, Role, States,
    keys::Key,
    outline::title,
    risk::{Details, details, may_send, quantities, removes},
    subject::{Subject, Subjects, lasting, subject},
};

use super::{
    Grant,
    controls::deletes_selection,
    selection::{Selection, hides_items, status},
    words::{is_browser, is_class_name},
};
use crate::model::{fields::is_field, focus::is_page, step::Step, target::Target, view::View};

const WAYS_TO_BE_ASKED: &str = "The user can start `deskhand launcher`, use `deskhand ask` in a terminal or an MCP client with elicitation";

/// How many characters of a warning and of a message are shown.
const MAX_WARNING: usize = 600;
const MAX_MESSAGE: usize = 300;

/// A step that waits for the user. An answer holds only for an equal one.
#[derive(Debug, Default)]
pub struct Risk {
    pub action: String,
    /// What would be typed, or the text that would be lost.
    text: String,
    /// The names of what it acts on.
    subject: Vec<String>,
    /// What the status bar says, where nothing else names the selection.
    status: String,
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
    pub(super) fn of(
        step: &Step,
        view: &Arc<View>,
        targets: &[Target],
        hit: Option<&Target>,
    ) -> Self {
        let command = match step {
            Step::Menu { path } => path.last().map(String::as_str),
            _ => None,
        };
        Self::of_command(step, view, targets, hit, command)
    }

    /// For a key that is the shortcut of a menu's item. The menus are the app's own, whatever page
    /// has the keyboard.
    pub(super) fn of_shortcut(
        step: &Step,
        view: &Arc<View>,
        targets: &[Target],
        item: &str,
    ) -> Self {
        let mut risk = Self::of_command(step, view, targets, None, Some(item));
        risk.action += &format!(" for {item}");
        risk.beyond_any_site()
    }

    /// `command` is the menu's item that the step chooses, which may be in no view.
    fn of_command(
        step: &Step,
        view: &Arc<View>,
        targets: &[Target],
        hit: Option<&Target>,
        command: Option<&str>,
    ) -> Self {
        let touched = || targets.iter().chain(hit);
        let selected = (view.root.walk()).filter(|it| it.role.is_item() && it.is(States::SELECTED));
        let elements = touched().map(Target::node).chain(selected);
        // A menu's item is in a view of the menus alone, and a drag is about what is dragged.
        let main = match step {
            Step::Menu { .. } => hit,
            Step::Drag(_) => targets.first(),
            _ => hit.or(targets.first()),
        };
        let mut subject = subject_of(step, view, main);
        let details = match main {
            Some(it) => details(&it.view.root, &it.path),
            None if command.is_some_and(may_send) => draft(view).unwrap_or_default(),
            None => Details::default(),
        };
        if let Some(main) = main.filter(|_| subject.selection.is_empty()) {
            subject.selection = rows_for_choice(main, &details).selection;
        }
        let reach = reach(&view.location.app, touched());
        let setting = match reach {
            Reach::App => ", or list the app in [policy] trusted_apps",
            Reach::Sites(_) => ", or list the site in [policy] trusted_sites",
            Reach::Unnamed => "",
        };
        let mut risk = Self {
            action: action(step, view, targets, hit),
            text: typed(step, view, targets).to_owned(),
            subject: names(&subject, &details),
            status: String::new(),
            document: subject.document.clone(),
            details: details.into(),
            reach,
            elements: elements.map(|node| node.reference).collect(),
            grant: None,
            remedy: format!("{WAYS_TO_BE_ASKED}{setting}"),
        };
        match (step, main) {
            (Step::Keys { chords, .. }, Some(focus))
                if hit.is_some()
                    && is_focus(focus, targets)
                    && matches!(chords[..], [chord] if deletes_selection(chord, focus)) =>
            {
                risk.name_deleted(step.intent(view, targets), focus);
            }
            (Step::Keys { .. }, Some(focus)) if command.is_some_and(removes) => {
                risk.subject
                    .retain(|_| subject.is_item && focus.node().is(States::SELECTED));
                risk.name_selection(Selection::at(focus), focus);
            }
            _ if subject.is_item => {}
            _ => {
                let item = main
                    .map(Target::node)
                    .filter(|it| it.role == Role::MenuItem);
                if command.or(item.map(|it| &it.name[..])).is_some_and(removes) {
                    risk.name_selection_behind_menu(view, main);
                }
            }
        }
        risk
    }

    /// The Delete key removes what is selected, and the focus may be on another item.
    fn name_deleted(&mut self, press: String, focus: &Target) {
        let selection = Selection::at(focus);
        let node = focus.node();
        self.action = match &selection {
            Some(selection) => format!("{press} on {}", selection.count()),
            None if node.role.is_control() || node.role.is_item() => {
                format!(
                    "{press} on whatever is selected, with the focus on {}",
                    plain_title(node)
                )
            }
            None => format!("{press} on whatever is selected"),
        };
        // The text around a list says nothing of this key.
        *self.details = Details::default();
        self.subject.clear();
        self.name_selection(selection, focus);
    }

    /// An open menu has the keyboard, and may be a window of its own.
    fn name_selection_behind_menu(&mut self, view: &Arc<View>, item: Option<&Target>) {
        let is_titled = |it: &&Node| it.role.is_window() && !it.name.is_empty();
        let page =
            item.and_then(|it| Some((it, it.lineage().into_iter().rfind(|it| is_page(it))?)));
        let window = view
            .front()
            .filter(is_titled)
            .or_else(|| view.root.children.iter().find(is_titled));
        let frame = match (page, window) {
            (Some((item, page)), _) => Target::of(&item.view, page),
            (None, Some(window)) => Target::of(view, window),
            (None, None) => return,
        };
        let focus = Target::focus(&frame.view).filter(|it| it.path.starts_with(&frame.path));
        let selection = focus
            .and_then(|it| Selection::at(&it))
            .or_else(|| Selection::at(&frame));
        if frame.node().walk().any(hides_items) {
            self.subject.clear();
        }
        self.name_selection(selection, &frame);
    }

    fn name_selection(&mut self, selection: Option<Selection>, place: &Target) {
        if let Some(selection) = selection {
            self.subject = selection.names;
            self.subject.retain(|name| !name.is_empty());
        }
        if self.subject.is_empty() {
            self.status = status(place).unwrap_or_default();
        }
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
        let status = Some(&self.status).filter(|it| !it.is_empty());
        // What would be typed is given whole, since the end of a command counts as much as its start.
        let texts = [
            details.choices.join("\n"),
            shortened(&details.warning, MAX_WARNING),
            status.map_or(String::new(), |it| {
                format!("Status bar: {}", shortened(it, MAX_MESSAGE))
            }),
            shortened(&details.message, MAX_MESSAGE),
            self.text.clone(),
        ];
        let texts = texts.into_iter().filter(|text| !text.is_empty());
        Question {
            app: app.name.clone(),
            action: self.action.clone(),
            site: Vec::from_iter(self.sites().iter().rev().map(String::as_str)).join(" inside "),
            document: String::from(if is_news { &self.document[..] } else { "" }),
            subject: self.subject.clone(),
            recipients: details.recipients.clone(),
            amount: details.amount.clone(),
            text: Vec::from_iter(texts).join("\n"),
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
            (&details.choices, quantities(&self.status)),
            (quantities(&self.action), quantities(&details.warning)),
        )
    }

    /// What must be the same but for counters and clocks.
    fn shown(&self) -> impl Iterator<Item = String> {
        let texts = [
            &self.action,
            &self.document,
            &self.details.warning,
            &self.status,
        ];
        texts.into_iter().chain(&self.subject).map(|it| lasting(it))
    }
}

fn is_focus(target: &Target, targets: &[Target]) -> bool {
    targets.first().is_some_and(|it| it.path == target.path)
}

/// The text without indents and empty lines, up to a limit, and how much of it is left out.
fn shortened(text: &str, limit: usize) -> String {
    let lines = text
        .lines()
        .map(|it| Vec::from_iter(it.split_whitespace()).join(" "));
    let text = Vec::from_iter(lines.filter(|it| !it.is_empty())).join("\n");
    // A few characters are shorter than the note about them.
    match text.chars().count().saturating_sub(limit) {
        0..30 => text,
        more => format!(
            "{}… ({more} more characters)",
            String::from_iter(text.chars().take(limit))
        ),
    }
}

/// Such as `press Return on button "Send"`.
fn action(step: &Step, view: &View, targets: &[Target], hit: Option<&Target>) -> String {
    let mut action = step.intent(view, targets);
    let is_masked = targets
        .first()
        .is_some_and(|it| it.node().is(States::PASSWORD));
    let link = match step {
        // Other keys in a masked field are not named, since they may spell what it holds.
        Step::Keys { chords, .. } if is_masked => match chords[..] {
            [chord] if chord.key == Key::Return && hit.is_some() => {
                action = format!("press {chord}");
                " on"
            }
            _ => ", which sets off",
        },
        Step::Type { .. } | Step::Set { .. } => ", which sets off",
        _ => " on",
    };
    let is_chosen = |control: &Node| {
        control.role == Role::MenuItem
            && matches!(step, Step::Menu { path } if path.last().is_some_and(|it| control.name.starts_with(it)))
    };
    if let Some(control) = hit.map(Target::node).filter(|it| !is_chosen(it)).map(title)
        && !action.contains(&control)
    {
        action += &format!("{link} {control}");
    }
    for node in targets.iter().chain(hit).map(Target::node) {
        if is_class_name(&node.name) {
            action = action.replace(&title(node), &plain_title(node));
        }
    }
    action
}

/// An element by the text that it shows, and not by its class or its address.
fn plain_title(node: &Node) -> String {
    let mut texts = node.walk().map(Node::caption);
    let shown = texts.find(|text| !text.is_empty() && !is_class_name(text));
    title(&Node::new(node.role, shown.unwrap_or_default()))
}

/// The mail that is being written in the window in front.
fn draft(view: &Arc<View>) -> Option<Details> {
    let focus = Target::focus(view).filter(|it| is_field(it.node()));
    let first = || {
        Some(Target::of(
            view,
            view.front()?.walk().find(|it| is_field(it))?,
        ))
    };
    let found = details(&view.root, &focus.or_else(first)?.path);
    (!found.recipients.is_empty()).then(|| Details {
        recipients: found.recipients,
        topic: found.topic,
        message: found.message,
        ..Details::default()
    })
}

/// A button such as "Go" applies the action that is chosen beside it to the ticked rows.
fn rows_for_choice(button: &Target, details: &Details) -> Subject {
    let is_scope = |it: &&Node| it.role.is_window() || it.role == Role::Document;
    let depth = button.lineage().iter().rposition(is_scope).unwrap_or(0);
    let action = details.choices.iter().find(|it| removes(it));
    action.map_or_else(Subject::default, |action| {
        Subjects::new(&button.view.root).of_command(action, &button.path[..depth])
    })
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
            || details.other_drafts.iter().any(|it| it == name)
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
