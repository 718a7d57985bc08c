//! Derives a step's checks from what it caused while it was recorded.

use deskhand_desktop::{
    Operation,
    recording::{Age, Effects, Message, RecordedStep, messages},
};
use deskhand_expect::{
    Echoes, Expected, lingers,
    wording::{Pattern, is_description, tells_caret, tells_success},
};
use deskhand_heal::holds_words;
use deskhand_tree::{Node, Role, Selector, subject::is_command};

use crate::{
    Checks,
    behavior::Behavior,
    context::record_texts,
    doubts::{commits, is_transient, lack_of_change, objection},
    selectors::selector_for,
};

/// Returns the checks for a recorded step.
///
/// They cover only what is likely to happen again, whatever text is `entered`. They spell out only
/// common words and those that the flow has anyway, in `targets` and dialogs' titles.
pub(crate) fn checks_for(
    earlier: &[RecordedStep],
    recorded: &RecordedStep,
    next: Option<&RecordedStep>,
    entered: &[&str],
    targets: &[String],
    salt: &str,
) -> Checks {
    let (operation, effects) = (&recorded.operation, &recorded.effects);
    let mut own_text = operation.clone();
    let own_text = own_text.text_mut().map(|text| text.as_str());
    let entered = Vec::from_iter(entered.iter().copied().chain(own_text));
    let titles = [Some(recorded), next]
        .into_iter()
        .flatten()
        .flat_map(titles);
    let written = targets.iter().chain([&recorded.app]).map(String::as_str);
    let evidence = Evidence {
        effects,
        picks_row: picks_row(recorded),
        opens_record: opens_record(recorded),
        submits: submits(recorded),
        covered: covered(earlier, recorded),
        before: recorded.tree.as_ref(),
        after: (next.filter(|next| next.app == recorded.app)).and_then(|next| next.tree.as_ref()),
        echoes: Echoes {
            entered: &entered,
            app: &recorded.app,
            ..Echoes::default()
        },
        written: Vec::from_iter(written.chain(titles)).join(" "),
    };

    let mut checks = Checks::default();
    let behavior = Behavior::of(operation);
    if behavior.toggles {
        checks.expect_checked = effects.checked;
    }
    let has_message =
        checks.expect_checked.is_none() && (!behavior.enters_text || commits(operation));
    let message = || evidence.message().or_else(|| evidence.report_on_page());
    let shown = (evidence.opened()).or_else(|| message().filter(|_| has_message));
    match shown {
        Some((selector, text)) if text.is_common(&evidence.written) => checks.expect.push(selector),
        Some((_, text)) => checks.expect_digest = Some(text.digest(salt)),
        None => {}
    }
    checks.empties_field = checks.expects_text() && effects.emptied && effects.opened.is_empty();
    // A check that the recording itself would not pass is left out.
    let is_clean = checks.expects_text() || objection(operation, effects, |_| false).is_none();
    checks
        .expect_gone
        .extend(evidence.closed().filter(|_| is_clean));
    checks
        .expect_gone
        .extend(password_field(earlier, recorded).filter(|_| is_clean));
    checks.expect_change = checks == Checks::default()
        && is_clean
        && lack_of_change(operation, effects).is_none()
        && !behavior.is_idempotent;
    checks
}

/// The field that the flow has just entered a password into, if this step has taken that away. A page
/// that refuses a password shows its field again.
fn password_field(earlier: &[RecordedStep], recorded: &RecordedStep) -> Option<String> {
    let mut since_press = earlier
        .iter()
        .rev()
        .take_while(|it| !commits(&it.operation));
    let entry = since_press
        .find(|it| it.secret)
        .filter(|_| recorded.effects.logged_in)?;
    let (tree, path) = (entry.tree.as_ref()?, entry.paths.first()?);
    let field = selector_for(tree, path, false)?
        .parse::<Selector>()
        .ok()?
        .steps
        .pop()?;
    // Without a name of its own, it would mean any field of the next page.
    if field.name.is_none() && field.id.is_none() || field.nth.is_some() {
        return None;
    }
    // The browser's offer to save the password has such a field too.
    Some(format!(
        "{} > {}",
        Role::Document,
        Selector { steps: vec![field] }
    ))
}

struct Evidence<'a> {
    effects: &'a Effects,
    picks_row: bool,
    opens_record: bool,
    submits: bool,
    covered: Vec<Message>,
    before: Option<&'a Node>,
    /// The tree that the next step saw.
    after: Option<&'a Node>,
    echoes: Echoes<'a>,
    written: String,
}

impl Evidence<'_> {
    fn title(&self, window: &Node) -> Option<(String, Pattern)> {
        let title = Pattern::of(&window.name, self.echoes.entered)?;
        Some((format!("{} {}", window.role, title.name()), title))
    }

    /// A window that the step opened, and that stayed.
    fn opened(&self) -> Option<(String, Pattern)> {
        let shows = |selector: &str, tree| lingers(selector, tree, self.echoes);
        let opened = self.effects.opened.iter().filter_map(|it| self.title(it));
        let new = opened.filter(|(selector, _)| {
            !self.before.is_some_and(|tree| shows(selector, tree))
                && self.after.is_none_or(|tree| shows(selector, tree))
        });
        new.min_by_key(|(_, title)| !title.is_common(&self.written))
    }

    /// A dialog that the step closed for good.
    fn closed(&self) -> Option<String> {
        let closed = self.effects.closed.iter();
        let dialogs = closed.filter(|it| it.role != Role::Window);
        let mut titles = dialogs.filter_map(|it| self.title(it));
        let gone = titles.find(|(selector, title)| {
            title.is_common(&self.written)
                && (self.after).is_none_or(|tree| !lingers(selector, tree, self.echoes))
        });
        gone.map(|(selector, _)| selector)
    }

    /// The step's message: what the app announced, or else plain text, common words first.
    fn message(&self) -> Option<(String, Pattern)> {
        let later = self.after.map(|tree| messages(&Node::default(), tree));
        let candidates = self.effects.messages.iter().filter_map(|message| {
            let text = Pattern::of(&message.text, self.echoes.entered)?;
            let is_common = text.is_common(&self.written);
            let expected = Expected::Selector(text.name().parse().ok()?);
            let stays = (later.as_ref())
                .is_none_or(|later| later.iter().any(|it| expected.says(it, self.echoes)));
            // A toast is often gone by the next step, but so is a line that tells of progress.
            let is_toast = message.role == Role::Alert
                || message.is_announced() && (is_common || self.effects.follows_progress);
            let is_verdict =
                self.may_be_verdict(message) && !text.is_count() && (stays || is_toast);
            let rank = (!message.is_announced(), message.age != Age::New, !is_common);
            is_verdict.then_some((rank, text))
        });
        let (_, text) = candidates.min_by_key(|(rank, _)| *rank)?;
        Some((text.name(), text))
    }

    /// The line by which the page that a form has loaded tells of its success.
    fn report_on_page(&self) -> Option<(String, Pattern)> {
        let mut lines = self.effects.page_lines.iter().filter(|_| self.submits);
        let line = lines.find(|it| tells_success(&it.text, self.echoes.entered))?;
        let text = Pattern::of(&line.text, self.echoes.entered)?;
        Some((text.name(), text))
    }

    fn may_be_verdict(&self, message: &Message) -> bool {
        let is_answer = message.is_announced() || self.effects.only_text;
        // A status bar's numbers follow the caret, and a dialog that closes uncovers old text.
        let is_news = match message.age {
            Age::New => message.is_announced() || self.effects.closed.is_empty(),
            Age::Again => is_answer || self.effects.messages.len() == 1,
            Age::Recounted => is_answer && message.in_page,
            Age::Old => false,
        };
        let is_uncovered = self.covered.iter().any(|it| it.text == message.text);
        is_news && !is_uncovered && !self.is_about_selection(message) && !is_transient(message)
    }

    /// A status bar or a pane of details describes what is selected, in words that depend on the data.
    fn is_about_selection(&self, message: &Message) -> bool {
        let is_detail = (self.picks_row && self.effects.reselected || self.opens_record)
            && !message.is_announced();
        let is_status = !message.in_page && message.role != Role::Alert;
        // A view of icons or cells may not tell of its selection, and its status bar may lag behind.
        let may_be_reselected = self.effects.reselected || !self.effects.only_text;
        let is_property = !message.is_announced()
            && message.text.contains(": ")
            && !tells_success(&message.text, &[]);
        is_detail
            || may_be_reselected && is_status && (is_description(&message.text) || is_property)
            || is_status && tells_caret(&message.text)
    }
}

/// Whether the step clicks a row or an entry itself, and not a control in one.
fn picks_row(recorded: &RecordedStep) -> bool {
    let mut operated = around(recorded).filter(|it| it.role.is_item() || it.role.is_control());
    matches!(recorded.operation, Operation::Click(_))
        && operated.next_back().is_some_and(|it| it.role.is_item())
}

/// Whether the step may send a form. A link leads to content, whatever that says.
fn submits(recorded: &RecordedStep) -> bool {
    commits(&recorded.operation) && !around(recorded).any(|it| it.role == Role::Link)
}

/// Whether the step follows the link that names a row or an entry.
fn opens_record(recorded: &RecordedStep) -> bool {
    let mut inward = around(recorded).skip_while(|it| !it.role.is_item());
    inward.any(|it| it.role == Role::Link && !is_command(&it.name))
}

/// What the app said before the dialog opened that this step closes. A page's dialog takes all
/// else out of the tree, and that comes back as if it were new.
fn covered(earlier: &[RecordedStep], recorded: &RecordedStep) -> Vec<Message> {
    let Some(dialog) = recorded.effects.closed.first() else {
        return Vec::new();
    };
    let is_dialog = |node: &Node| node.role == dialog.role && node.name == dialog.name;
    let steps = earlier.iter().rev().filter(|it| it.app == recorded.app);
    let mut trees = steps.filter_map(|it| it.tree.as_ref());
    let tree = trees.find(|tree| !tree.walk().any(is_dialog));
    tree.map_or_else(Vec::new, |tree| messages(&Node::default(), tree))
}

/// The titles of the dialogs around a step's target, unless they name its record. A window's title
/// names whatever is open.
fn titles(recorded: &RecordedStep) -> impl Iterator<Item = &str> {
    let dialogs = around(recorded).filter(|it| it.role.is_window() && it.role != Role::Window);
    let private = || recorded.subjects.iter().flat_map(record_texts);
    let titles = dialogs.map(|node| node.name.as_str());
    titles.filter(move |title| !private().any(|text| holds_words(title, text)))
}

/// The elements from the root down to a step's target.
fn around(recorded: &RecordedStep) -> impl DoubleEndedIterator<Item = &Node> {
    let place = recorded.tree.as_ref().zip(recorded.paths.first());
    place
        .into_iter()
        .flat_map(|(tree, path)| tree.lineage(path))
}
