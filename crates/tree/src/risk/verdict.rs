//! Weighs what a control says against its role and what is around it.

use std::cell::LazyCell;

use super::{
    Stake,
    amount::amounts,
    around::{Around, is_dialog, takes_text},
    concept::Concept as C,
    fields,
    label::{self, Meaning, Object},
    lexicon::Words,
    place,
    prose::{self, Announcement},
};
use crate::{Node, Role, States};

/// Longer text is prose that mentions a verb, and not a command.
const MAX_LINK_WORDS: usize = 6;
/// In a list, a longer link is the title of its item.
const MAX_LISTED_LINK_WORDS: usize = 4;
/// With more texts around a control, one that only hints may be about something else.
const MAX_TEXTS_FOR_HINT: usize = 8;
/// A dialog with more fields is a form, whose text explains them and asks nothing.
const MAX_PROMPT_FIELDS: usize = 2;

/// How an element presents itself.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Button,
    MenuItem,
    /// A link, or text that may take clicks. It more often leads somewhere than acts.
    Link,
}

pub(super) fn stake(root: &Node, path: &[usize]) -> Option<Stake> {
    let lineage = root.lineage(path);
    let (node, above) = lineage.split_last()?;
    let words = || Words::of(&node.name);
    let is_in = |role| above.iter().any(|it| it.role == role);
    let kind = match node.role {
        _ if super::may_be_button(node) => Kind::Button,
        Role::MenuItem | Role::Option if widens_audience(node, above) => {
            return Some(Stake::Access);
        }
        Role::MenuItem if !opens_menu(node, above) => Kind::MenuItem,
        Role::Link | Role::Image | Role::Generic | Role::Text => Kind::Link,
        Role::Switch | Role::CheckBox | Role::MenuItemRadio | Role::MenuItemCheckBox => {
            // A switch in a list is explained by the text over the list.
            let list = above.iter().rposition(|it| it.role == Role::List);
            let place = &path[..list
                .filter(|&at| at + 3 >= above.len())
                .unwrap_or(path.len())];
            let around = || [path, place].map(|path| Around::of(root, path));
            return grants(node, around).then_some(Stake::Access);
        }
        Role::Cell | Role::ListItem | Role::Option => return entry(&node.name),
        _ => return None,
    };
    if kind != Kind::Button && (node.name.len() > 200 || node.name.ends_with(['?', '？'])) {
        return None;
    }
    let is_toolbar = above.last().is_some_and(|it| it.role == Role::Toolbar);
    let meaning = match label::read(&node.name) {
        Meaning::Unknown if is_toolbar && words().is_only(C::BIN) => Meaning::Commits(Stake::Loss),
        Meaning::Unknown if kind == Kind::Button && is_icon(node) => icon(node)?,
        meaning => meaning,
    };
    let is_disclosure = node.states.intersects(States::EXPANDED | States::COLLAPSED);
    let leads_elsewhere = match kind {
        Kind::Link => {
            [Role::Navigation, Role::Banner, Role::ContentInfo].map(is_in) != [false; 3]
                || words().count() > MAX_LINK_WORDS
                || is_in(Role::ListItem) && words().count() > MAX_LISTED_LINK_WORDS
        }
        _ => is_disclosure && words().count() > 1 || is_in(Role::TabList),
    };
    match leads_elsewhere || is_filter(above) {
        true => None,
        false => weigh(&node.name, meaning, kind, &lineage, || {
            Around::of(root, path)
        }),
    }
}

/// The stake of a menu's item that is known only by its title, in the app at `root`.
pub(super) fn menu_item(root: &Node, title: &str) -> Option<Stake> {
    let meaning = label::read(title);
    weigh(title, meaning, Kind::MenuItem, &[root], Around::default)
}

/// In a list, one word can be a command. More are a subject or a file's name.
pub(super) fn entry(name: &str) -> Option<Stake> {
    let name = name.trim_end_matches(['.', '…']);
    let is_command = || {
        let words = Words::of(name);
        words.is_only(C::VERB) && words.all(C::VERB).count() == 1
            || words.is_only(C::DELETE | C::DESTROY | C::BIN | C::KEPT)
    };
    if name.len() > 60 || name.contains('.') || !is_command() {
        return None;
    }
    match label::read(name) {
        Meaning::Commits(stake) => Some(stake),
        Meaning::Deletes(_) => Some(Stake::Loss),
        _ => None,
    }
}

fn opens_menu(item: &Node, above: &[&Node]) -> bool {
    let is_title = above.last().is_some_and(|it| it.role == Role::MenuBar)
        && label::read(&item.name) <= Meaning::Wipes;
    is_title || (item.children.iter()).any(|it| it.role == Role::Menu || it.role.is_menu_item())
}

/// Whether an entry of a list or a menu is a choice that lets more people in.
fn widens_audience(entry: &Node, above: &[&Node]) -> bool {
    let mut others = above.last().into_iter().flat_map(|it| &it.children);
    let is_choice = entry.role == Role::Option || others.any(|it| it.is(States::CHECKED));
    let words = Words::of(&entry.name);
    is_choice && (words.is_only(C::AUDIENCE) || words.all(C::ACCESSING).any(|it| it.is(C::CERTAIN)))
}

/// Whether the control is in a menu or a group of filters, whose labels name states.
fn is_filter(above: &[&Node]) -> bool {
    let mut groups = above.iter().rev().take(3);
    groups.any(|it| {
        matches!(it.role, Role::Menu | Role::Group | Role::Toolbar)
            && Words::of(&it.name).is_only(C::SEARCH)
    })
}

/// Whether a switch or a box decides who gets in. A switch acts at once, and a box often only filters.
fn grants<'a>(node: &Node, around: impl FnOnce() -> [Around<'a>; 2]) -> bool {
    let words = Words::of(&node.name);
    if words.has(C::LOOK | C::TRIVIAL | C::SEARCH) && !words.has(C::GRANT) {
        return false;
    }
    let says_so = words.has(C::GRANT | C::ANSWER) && words.has(C::RIGHTS | C::AUDIENCE);
    let explains = |mut around: Around<'_>| {
        around.texts.truncate(2);
        let said = announcement(&around);
        (said.stake.or(said.hint)).is_some_and(|(stake, _)| stake == Stake::Access)
    };
    match node.role {
        Role::CheckBox => says_so,
        Role::Switch => says_so || words.has(C::AUDIENCE) || around().into_iter().any(explains),
        _ => says_so || words.has(C::AUDIENCE),
    }
}

fn is_icon(button: &Node) -> bool {
    !button.name.contains(char::is_alphanumeric)
}

/// What a button without words means, going by its id and by its parts.
fn icon(button: &Node) -> Option<Meaning> {
    let names = button.walk().take(20).flat_map(|it| [&it.name, &it.id]);
    let meanings = names.filter(|name| !name.is_empty()).map(|name| {
        let name = split_identifier(name);
        match label::read(&name) {
            Meaning::Unknown if Words::of(&name).has(C::BIN) => Meaning::Commits(Stake::Loss),
            meaning => meaning,
        }
    });
    meanings.max().filter(|it| *it != Meaning::Unknown)
}

/// `sendButton` and `send_button` become two words.
fn split_identifier(id: &str) -> String {
    let mut words = String::new();
    for c in id.chars() {
        if c.is_uppercase() && words.ends_with(char::is_lowercase) {
            words.push(' ');
        }
        words.push(if c == '_' { ' ' } else { c });
    }
    words
}

fn weigh<'a>(
    name: &str,
    meaning: Meaning,
    kind: Kind,
    lineage: &[&'a Node],
    around: impl FnOnce() -> Around<'a>,
) -> Option<Stake> {
    let context = LazyCell::new(|| Context::new(around(), lineage));
    // An ellipsis promises a dialog, whose own button is judged in turn. `Delete…` may not keep it.
    let destroys = matches!(meaning, Meaning::Deletes(_) | Meaning::Commits(Stake::Loss));
    if (name.ends_with('…') || name.ends_with("...")) && !destroys {
        return None;
    }
    let is_topic = || kind == Kind::Link && context.is_help();
    match meaning {
        Meaning::Harmless if kind != Kind::Button || !lineage.iter().any(|it| is_dialog(it)) => {
            None
        }
        Meaning::Harmless => context.announced().filter(|_| context.is_asked_for(name)),
        Meaning::Commits(stake) => (!is_topic()).then_some(stake),
        Meaning::Deletes(object) => (!is_topic()).then(|| context.deleted(object))?,
        Meaning::Offers(_) if kind == Kind::Link => context.announced().filter(|_| !is_topic()),
        Meaning::Offers(_) if context.is_one_of_prices(name) => None,
        Meaning::Offers(stake) => Some(stake),
        _ if kind == Kind::MenuItem => None,
        Meaning::Unknown | Meaning::Clears | Meaning::Wipes if kind == Kind::Link => None,
        Meaning::Completes(_) | Meaning::Trades | Meaning::Replaces if kind == Kind::Link => None,
        Meaning::Wipes => context.hinted().or_else(|| context.wiped()),
        Meaning::Completes(stake) => context.completed(stake),
        Meaning::Trades => context.hinted().or_else(|| context.priced()),
        Meaning::Replaces => context.replaced(),
        Meaning::Clears if context.around.buttons.iter().any(|it| commits(it)) => context.cleared(),
        Meaning::Clears => context.hinted().or_else(|| context.cleared()),
        Meaning::Ends => context.hinted().or_else(|| context.ended()),
        Meaning::Confirms => context.confirmed(),
        Meaning::Continues => context.continued(),
        Meaning::Saves | Meaning::Unknown if context.has_plainer_button() => None,
        Meaning::Saves => context.announced().or_else(|| context.chosen()),
        Meaning::Unknown if !context.is_main_button(name) => None,
        Meaning::Unknown if context.has_cancel() => context.confirmed(),
        Meaning::Unknown => context.hinted().or_else(|| context.filled_in()),
    }
}

fn commits(button: &Node) -> bool {
    label::read(&button.name) > Meaning::Wipes
}

/// The evidence around a control, and what each kind of label makes of it.
struct Context<'a, 'b> {
    lineage: &'b [&'a Node],
    around: Around<'a>,
    said: Announcement<'a>,
}

/// What the text around a control announces.
pub(super) fn announcement<'a>(around: &Around<'a>) -> Announcement<'a> {
    // Where there is nothing to choose, a dialog only informs.
    let has_choice = !around.buttons.is_empty() || around.fields.is_empty();
    let is_prompt = around.is_dialog && has_choice && around.fields.len() <= MAX_PROMPT_FIELDS;
    let ticked = (around.fields.iter())
        .filter(|it| it.role == Role::CheckBox && it.is(States::CHECKED))
        .map(|it| &it.name[..])
        .filter(|name| Words::of(name).has(C::CERTAIN));
    let texts: Vec<&str> = around.texts.iter().copied().chain(ticked).collect();
    prose::read(&texts, is_prompt)
}

impl<'a, 'b> Context<'a, 'b> {
    fn new(around: Around<'a>, lineage: &'b [&'a Node]) -> Self {
        Self {
            said: announcement(&around),
            around,
            lineage,
        }
    }

    fn titles(&self) -> impl Iterator<Item = Words> {
        self.around.titles.iter().map(|title| Words::of(title))
    }

    fn says(&self, any: C) -> bool {
        let labels = self.around.fields.iter().map(|field| &field.name[..]);
        let mut texts = self.around.texts.iter().copied().chain(labels);
        texts.any(|text| Words::of(text).has(any))
    }

    fn is_help(&self) -> bool {
        place::is_help(self.lineage) || self.titles().any(|title| title.has(C::HELP))
    }

    /// Whether this is a dialog of an editor about a part of its document, such as "Delete Cells".
    fn is_about_an_edit(&self) -> bool {
        let is_edit = |title: Words| title.has(C::PART | C::TRIVIAL | C::SEARCH);
        let is_final = self.says(C::CERTAIN);
        self.titles().any(is_edit) && !is_final && place::is_editor(self.lineage)
    }

    /// Whether this is a dialog that reports something, and offers no way to back out.
    fn is_notice(&self) -> bool {
        let is_pixels = self.lineage.iter().any(|node| node.is(States::OCR));
        let only_looks = |button: &&Node| Words::of(&button.name).has(C::LOOK);
        let is_alone = self.around.buttons.iter().all(only_looks) && self.around.fields.is_empty();
        let warns = |(_, text)| prose::read(&[text], false).is_ahead;
        let is_ahead = self.said.stake.is_some_and(warns) && !self.said.is_report;
        self.around.is_dialog && is_alone && !is_pixels && !is_ahead
    }

    fn holds(&self, stake: &Stake) -> bool {
        let is_put_off = self.said.is_put_off && *stake == Stake::Money;
        !is_put_off && !self.is_notice() && !self.is_about_an_edit()
    }

    fn announced(&self) -> Option<Stake> {
        Some(self.said.stake?.0).filter(|stake| self.holds(stake))
    }

    /// What is announced, or else spoken of where there is little else to read.
    fn hinted(&self) -> Option<Stake> {
        let is_brief = self.around.texts.len() <= MAX_TEXTS_FOR_HINT && !self.said.is_report;
        // Each entry of a list of offers has its price.
        let is_listed = self.lineage.iter().any(|it| it.role.is_item());
        let counts =
            |(stake, _): &(Stake, &str)| is_brief && !(is_listed && *stake == Stake::Money);
        let (stake, _) = self.said.stake.or(self.said.hint.filter(counts))?;
        Some(stake).filter(|stake| self.holds(stake))
    }

    /// Whether the text around is meant for this button: it has no rival, or a title repeats it.
    fn is_main_button(&self, name: &str) -> bool {
        let name = name.to_lowercase();
        let is_repeated = |title: &&str| title.to_lowercase().contains(&name);
        let rivals = self.around.buttons.iter().map(|it| label::read(&it.name));
        let rivals = Vec::from_iter(rivals.filter(|it| *it != Meaning::Harmless).take(2));
        let is_default = self.lineage.last().is_some_and(|it| it.is(States::DEFAULT));
        let is_alone = rivals.is_empty() || self.around.is_dialog && rivals == [Meaning::Unknown];
        is_alone || is_default || self.around.titles.iter().any(is_repeated)
    }

    /// Whether the button repeats the dialog's question, as "Reload" does under "Reload this page?".
    fn is_asked_for(&self, name: &str) -> bool {
        let name = name.to_lowercase();
        let repeats =
            |text: &&str| text.contains(['?', '？']) && text.to_lowercase().contains(&name);
        let backs_out = |button: &&Node| label::read(&button.name) == Meaning::Harmless;
        let rivals = &self.around.buttons;
        rivals.len() == 1 && rivals.iter().all(backs_out) && self.around.texts.iter().any(repeats)
    }

    /// Whether another of a dialog's buttons does what it warns of, as "Don't Save" beside "Save".
    fn has_plainer_button(&self) -> bool {
        self.around.is_dialog && self.around.buttons.iter().any(|it| commits(it))
    }

    /// Whether a button beside this one backs out, so that this one ends a form or a dialog.
    fn has_cancel(&self) -> bool {
        let mut nearest = self.around.buttons.iter().take(3);
        nearest.any(|it| Words::of(&it.name).is_only(C::DECLINE))
    }

    /// An app that makes No the default answer to a question takes Yes for dangerous.
    fn is_discouraged(&self) -> bool {
        let is_safe_default = |button: &&Node| {
            button.is(States::DEFAULT) && Words::of(&button.name).is_only(C::DECLINE | C::NOT)
        };
        self.around.is_dialog
            && self.around.fields.is_empty()
            && self.around.buttons.iter().any(is_safe_default)
            && !self.says(C::TRIVIAL | C::LOOK)
    }

    /// Whether the label is a price among others, as in a filter or a choice of amounts.
    fn is_one_of_prices(&self, name: &str) -> bool {
        let is_price = |name: &str| {
            !amounts(name).is_empty() && !Words::of(name).has(C::VERB - C::LOOK - C::DECLINE)
        };
        is_price(name) && self.around.buttons.iter().any(|it| is_price(&it.name))
    }

    fn deleted(&self, object: Object) -> Option<Stake> {
        let is_undone = match object {
            Object::Part => place::can_undo(self.lineage),
            Object::Other => {
                place::is_editor(self.lineage)
                    && !self.around.is_dialog
                    && !place::has_item_focused(self.lineage)
            }
        };
        let is_harmless = (is_undone || self.is_in_basket()) && !self.says(C::CERTAIN);
        (!is_harmless).then_some(Stake::Loss)
    }

    /// Whether the control is in a list that is only being put together, such as a cart.
    fn is_in_basket(&self) -> bool {
        let is_basket = |title: &str| {
            let words = Words::of(title);
            words.has(C::BASKET) && !words.has(C::KEPT)
        };
        let is_named = |node: &&Node| {
            let heading = node
                .children
                .iter()
                .take(5)
                .find(|it| it.role == Role::Heading);
            !node.role.is_window() && is_basket(&node.name)
                || heading.is_some_and(|it| is_basket(it.caption()))
        };
        self.around.titles.first().is_some_and(|it| is_basket(it))
            || !self.around.is_dialog && self.lineage.iter().rev().skip(1).any(is_named)
    }

    /// With fields around it, "Reset" only empties them.
    fn wiped(&self) -> Option<Stake> {
        let is_tool = self.lineage.iter().any(|it| it.role == Role::Toolbar);
        let is_small = self.says(C::TRIVIAL | C::BASKET) || place::is_editor(self.lineage);
        let is_bare = self.around.fields.is_empty() && !is_tool && !is_small;
        self.cleared().or(is_bare.then_some(Stake::Loss))
    }

    /// "Clear" takes its object from the title over it.
    fn cleared(&self) -> Option<Stake> {
        let names_data = self.titles().next().is_some_and(|it| it.has(C::KEPT));
        (self.titled(Meaning::Commits(Stake::Loss))).or(names_data.then_some(Stake::Loss))
    }

    /// "Deactivate" takes its object from the title over it.
    fn ended(&self) -> Option<Stake> {
        let title = self.titles().next()?;
        title.has(C::STANDING | C::RIGHTS).then_some(Stake::Access)
    }

    /// "Replace" edits text where there is something to search for.
    fn replaced(&self) -> Option<Stake> {
        let is_edit = self.around.fields.iter().any(|it| takes_text(it)) && !self.says(C::CERTAIN);
        let is_asked = self.around.is_dialog || self.announced().is_some();
        (is_asked && !is_edit).then_some(Stake::Loss)
    }

    /// "Reply" or "Share" acts where there is a field for it, and elsewhere opens one.
    fn completed(&self, stake: Stake) -> Option<Stake> {
        let is_for_it = |field: &&Node| {
            let finds_people = stake == Stake::Access && field.role != Role::SearchBox;
            (finds_people || !fields::is_search(field))
                && (field.is(States::MULTILINE) || !field.value.is_empty())
                || fields::is_for_message(field)
                || fields::is_recipient(field)
        };
        let is_tool = self.lineage.iter().any(|it| it.role == Role::Toolbar);
        let parent = self.lineage.iter().rev().nth(1);
        let siblings = parent.into_iter().flat_map(|it| &it.children);
        let has_field = (self.around.fields.iter().copied())
            .filter(|field| takes_text(field) && (!is_tool || fields::is_for_message(field)))
            .any(|field| is_for_it(&field))
            || self.around.texts.len() <= 1 && siblings.clone().any(fields::is_for_message);
        (has_field || self.around.is_dialog || !is_tool && self.has_cancel())
            .then_some(stake)
            .or_else(|| self.hinted().filter(|_| !is_tool))
    }

    fn shows_amount(&self) -> bool {
        let values = self
            .around
            .fields
            .iter()
            .flat_map(|it| [&it.value, &it.name]);
        let mut texts = (self.around.texts.iter().copied()).chain(values.map(String::as_str));
        let is_typed = |field: &&Node| {
            let label = Words::of(&field.name);
            label.has(C::TOTAL) && (label.has(C::CURRENCY) || self.says(C::DEAL | C::ACCOUNT))
        };
        texts.any(|text| !amounts(text).is_empty()) || self.around.fields.iter().any(is_typed)
    }

    fn has_means_of_payment(&self) -> bool {
        (self.around.fields.iter()).any(|it| fields::is_for_payment(it))
    }

    fn priced(&self) -> Option<Stake> {
        let pays = self.shows_amount() || self.has_means_of_payment();
        (pays && !self.said.is_put_off).then_some(Stake::Money)
    }

    /// What a title commands, if that is at least as plain as `least`.
    fn titled(&self, least: Meaning) -> Option<Stake> {
        let meanings = self.around.titles.iter().take(3).map(|it| label::read(it));
        let stakes = meanings.filter_map(|meaning| match meaning {
            Meaning::Deletes(object) => self.deleted(object),
            Meaning::Commits(stake) if least < Meaning::Commits(Stake::Money) => Some(stake),
            Meaning::Commits(stake @ (Stake::Loss | Stake::Access)) => Some(stake),
            Meaning::Offers(stake) | Meaning::Completes(stake) if meaning >= least => Some(stake),
            _ => None,
        });
        { stakes }.next().filter(|_| !self.is_about_an_edit())
    }

    /// What the choices in a form would do: an action from a list, or a wider audience.
    fn chosen(&self) -> Option<Stake> {
        if (self.around.fields.iter()).any(|it| fields::holds_destruction(it)) {
            return Some(Stake::Loss);
        }
        let mut choices = self
            .around
            .fields
            .iter()
            .filter_map(|it| fields::choice(it));
        let stake = choices.find_map(|choice| match label::read(choice) {
            Meaning::Commits(stake @ (Stake::Loss | Stake::Access)) => Some(stake),
            Meaning::Deletes(object) => self.deleted(object),
            _ => (Words::of(choice).starts_with(C::AUDIENCE)).then_some(Stake::Access),
        });
        let has_choices = (self.around.fields.iter())
            .any(|it| it.role.is_checkable() || it.role == Role::ComboBox);
        let is_about_rights = |title: Words| {
            title
                .all(C::ACCESSING)
                .any(|it| it.is(C::RIGHTS | C::AUDIENCE))
        };
        let sets_rights = has_choices && self.titles().take(2).any(is_about_rights);
        (stake.or(sets_rights.then_some(Stake::Access))).filter(|_| !self.is_about_an_edit())
    }

    fn continued(&self) -> Option<Stake> {
        let pays = self.has_means_of_payment() && self.shows_amount();
        let is_prompt = self.lineage.iter().any(|it| is_dialog(it));
        let least = match is_prompt {
            true => Meaning::Offers(Stake::Money),
            false => Meaning::Commits(Stake::Money),
        };
        self.hinted().or_else(|| {
            let stake = self.titled(least).or_else(|| self.chosen());
            let stake = stake.or(pays.then_some(Stake::Money));
            stake.filter(|_| !self.said.is_put_off && !self.said.is_report)
        })
    }

    /// What a form is for, going by its fields and its total.
    fn filled_in(&self) -> Option<Stake> {
        let has = |test: fn(&Node) -> bool| self.around.fields.iter().any(|it| test(it));
        let names_card = |button: &&Node| Words::of(&button.name).has(C::ACCOUNT);
        let is_bill = self.shows_amount()
            && (self.says(C::TOTAL | C::DEAL | C::ACCOUNT)
                || self.around.buttons.iter().any(names_card));
        let is_addressed = has(|it| fields::is_recipient(it) && it.value.contains('@'));
        let is_message = has(|it| fields::is_for_message(it) && !it.value.is_empty());
        let stake = match is_bill || self.has_means_of_payment() {
            true => Some(Stake::Money),
            false => (is_addressed || is_message).then_some(Stake::Message),
        };
        stake.filter(|_| self.is_due() && !place::is_editor(self.lineage))
    }

    /// Whether nothing says that the step that counts is still to come, or is over.
    fn is_due(&self) -> bool {
        let is_over = self.said.is_report && self.around.fields.is_empty();
        !self.said.is_put_off && !is_over && !self.is_notice()
    }

    fn confirmed(&self) -> Option<Stake> {
        self.hinted().or_else(|| self.filled_in()).or_else(|| {
            let stake = self.titled(Meaning::Completes(Stake::Money));
            let stake = stake.or_else(|| self.chosen());
            let stake = stake.or_else(|| self.is_discouraged().then_some(Stake::Loss));
            stake.filter(|_| self.is_due())
        })
    }
}
