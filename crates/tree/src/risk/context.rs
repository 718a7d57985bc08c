//! What the text and the fields around a control make of each kind of label.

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

/// With more texts around a control, one that only hints may be about something else.
pub(super) const MAX_TEXTS_FOR_HINT: usize = 8;
/// A dialog with more fields is a form, whose text explains them and asks nothing.
const MAX_PROMPT_FIELDS: usize = 2;

/// Whether a title or a label speaks of roles or permissions.
pub(super) fn is_about_rights(words: &Words) -> bool {
    (words.all(C::ACCESSING)).any(|it| it.is(C::RIGHTS | C::AUDIENCE))
}

/// The evidence around a control, and what each kind of label makes of it.
pub(super) struct Context<'a, 'b> {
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
    pub fn new(around: Around<'a>, lineage: &'b [&'a Node]) -> Self {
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

    pub fn is_help(&self) -> bool {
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

    pub fn announced(&self) -> Option<Stake> {
        Some(self.said.stake?.0).filter(|stake| self.holds(stake))
    }

    /// What is announced, or else spoken of where there is little else to read.
    pub fn hinted(&self) -> Option<Stake> {
        let is_brief = self.around.texts.len() <= MAX_TEXTS_FOR_HINT && !self.said.is_report;
        // Each entry of a list of offers has its price.
        let is_listed = self.lineage.iter().any(|it| it.role.is_item());
        let counts =
            |(stake, _): &(Stake, &str)| is_brief && !(is_listed && *stake == Stake::Money);
        let (stake, _) = self.said.stake.or(self.said.hint.filter(counts))?;
        Some(stake).filter(|stake| self.holds(stake))
    }

    /// What is hinted at, unless that is a price, which "Reset" or "Clear" does not pay.
    pub fn hinted_loss(&self) -> Option<Stake> {
        self.hinted().filter(|stake| *stake != Stake::Money)
    }

    /// Whether the text around is meant for this button: it has no rival, or a title repeats it.
    pub fn is_main_button(&self, name: &str) -> bool {
        let name = name.to_lowercase();
        let is_repeated = |title: &&str| title.to_lowercase().contains(&name);
        let rivals = self.around.buttons.iter().map(|it| label::read(&it.name));
        let rivals = Vec::from_iter(rivals.filter(|it| *it != Meaning::Harmless).take(2));
        let is_default = self.lineage.last().is_some_and(|it| it.is(States::DEFAULT));
        let is_alone = rivals.is_empty() || self.around.is_dialog && rivals == [Meaning::Unknown];
        is_alone || is_default || self.around.titles.iter().any(is_repeated)
    }

    /// Whether the button is the yes to a dialog's question, as "Reload" is under "Reload this page?".
    pub fn is_asked_for(&self, name: &str) -> bool {
        let name = name.to_lowercase();
        let is_yes = self.has_cancel() && !Words::of(&name).has(C::DECLINE | C::UNDO | C::NOT);
        let asks = |text: &&str| {
            text.contains(['?', '？']) && (is_yes || text.to_lowercase().contains(&name))
        };
        let backs_out = |button: &&Node| label::read(&button.name) == Meaning::Harmless;
        let rivals = &self.around.buttons;
        rivals.len() == 1 && rivals.iter().all(backs_out) && self.around.texts.iter().any(asks)
    }

    /// Whether another of a dialog's buttons does what it warns of, as "Don't Save" beside "Save".
    pub fn has_plainer_button(&self) -> bool {
        let is_of_loss = self
            .said
            .stake
            .is_none_or(|(stake, _)| stake == Stake::Loss);
        self.around.is_dialog && is_of_loss && self.has_committing_rival()
    }

    pub fn has_committing_rival(&self) -> bool {
        let commits = |button: &&Node| label::read(&button.name) > Meaning::Wipes;
        self.around.buttons.iter().any(commits)
    }

    /// Whether a button beside this one backs out, so that this one ends a form or a dialog.
    pub fn has_cancel(&self) -> bool {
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

    /// Whether a dialog only asks "Are you sure?". An app does so before what it cannot take back.
    fn is_bare_doubt(&self) -> bool {
        let Around { texts, titles, .. } = &self.around;
        let doubts = |text: &&str| Words::of(text).is_only(C::DOUBT);
        self.around.is_dialog
            && self.has_cancel()
            && texts.iter().any(doubts)
            && texts.iter().all(|it| doubts(it) || titles.contains(it))
            && !self.titles().any(|it| it.has(C::TRIVIAL | C::BASKET))
            && !self.is_about_an_edit()
    }

    /// Whether the label is a price among others, as in a filter or a choice of amounts.
    pub fn is_one_of_prices(&self, name: &str) -> bool {
        let is_price = |name: &str| {
            !amounts(name).is_empty() && !Words::of(name).has(C::VERB - C::LOOK - C::DECLINE)
        };
        is_price(name) && self.around.buttons.iter().any(|it| is_price(&it.name))
    }

    /// Whether a label such as "Add $12" puts something into a cart, going by the text or a quantity.
    pub fn fills_basket(&self, name: &str) -> bool {
        let is_quantity = |it: &&Node| {
            it.role == Role::SpinButton && !Words::of(&it.name).has(C::TOTAL | C::DEAL)
        };
        let words = Words::of(name);
        words.has(C::GIVE)
            && !words.has(C::DEAL)
            && (self.says(C::BASKET) || self.around.fields.iter().any(is_quantity))
    }

    /// Whether the control is in a mail that is being written.
    fn is_in_draft(&self) -> bool {
        let others = fields::fields_beside(self.lineage);
        others.iter().any(|it| fields::is_topic(it))
            && others.iter().any(|it| fields::is_recipient(it))
    }

    pub fn deleted(&self, object: Object) -> Option<Stake> {
        let is_undone = match object {
            Object::Part => place::can_undo(self.lineage) || self.is_in_draft(),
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
            // Russian has one word for the cart and the bin.
            (words.has(C::BASKET) || words.is_only(C::BIN) && self.shows_amount())
                && !words.has(C::KEPT)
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
    pub fn wiped(&self) -> Option<Stake> {
        let is_tool = self.lineage.iter().any(|it| it.role == Role::Toolbar);
        let is_small = self.says(C::TRIVIAL | C::BASKET) || place::is_editor(self.lineage);
        let is_bare = self.around.fields.is_empty() && !is_tool && !is_small;
        self.cleared().or(is_bare.then_some(Stake::Loss))
    }

    /// "Clear" takes its object from the title over it.
    pub fn cleared(&self) -> Option<Stake> {
        let names_data = self.titles().next().is_some_and(|it| it.has(C::KEPT));
        (self.titled(Meaning::Commits(Stake::Loss))).or(names_data.then_some(Stake::Loss))
    }

    /// "Deactivate" takes its object from the title over it.
    pub fn ended(&self) -> Option<Stake> {
        let title = self.titles().next()?;
        title.has(C::STANDING | C::RIGHTS).then_some(Stake::Access)
    }

    /// "Replace" edits text where there is something to search for.
    pub fn replaced(&self) -> Option<Stake> {
        let is_edit = self.around.fields.iter().any(|it| takes_text(it)) && !self.says(C::CERTAIN);
        let is_asked = self.around.is_dialog || self.announced().is_some();
        (is_asked && !is_edit).then_some(Stake::Loss)
    }

    /// "Reply" or "Share" acts where there is a field for it, and elsewhere opens one.
    pub fn completed(&self, stake: Stake) -> Option<Stake> {
        let is_for_it = |field: &&Node| {
            let finds_people = stake == Stake::Access && field.role != Role::SearchBox;
            (finds_people || !fields::is_search(field))
                && field.role != Role::SpinButton
                && (field.is(States::MULTILINE) || !field.value.is_empty())
                || stake == Stake::Access && field.is(States::PASSWORD | States::FILLED)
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

    pub fn priced(&self) -> Option<Stake> {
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

    /// What the choice in one field would do.
    pub fn chosen_in(&self, field: &Node) -> Option<Stake> {
        if fields::ticks_rights(field) {
            // "Owner" is also a column to show, or a filter.
            let shows = match self.around.is_dialog {
                true => C::PART | C::TRIVIAL,
                false => C::SEARCH,
            };
            let only_shows = self.titles().next().is_some_and(|it| it.has(shows));
            return (!only_shows).then_some(Stake::Access);
        }
        let choice = fields::choice(field)?;
        match label::read(choice) {
            Meaning::Commits(stake @ (Stake::Loss | Stake::Access)) => Some(stake),
            Meaning::Deletes(object) => self.deleted(object),
            _ => (Words::of(choice).starts_with(C::AUDIENCE)).then_some(Stake::Access),
        }
    }

    /// What the choices in a form would do: an action from a list, or a wider audience.
    pub fn chosen(&self) -> Option<Stake> {
        if (self.around.fields.iter()).any(|it| fields::holds_destruction(it)) {
            return Some(Stake::Loss);
        }
        let stake = (self.around.fields.iter()).find_map(|it| self.chosen_in(it));
        let has_choices = (self.around.fields.iter())
            .any(|it| it.role.is_checkable() || it.role == Role::ComboBox);
        let lists = (self.around.fields.iter()).filter(|it| it.role == Role::ComboBox);
        let mut labels = self
            .titles()
            .take(2)
            .chain(lists.map(|it| Words::of(&it.name)));
        let sets_rights = has_choices && labels.any(|it| is_about_rights(&it));
        (stake.or(sets_rights.then_some(Stake::Access))).filter(|_| !self.is_about_an_edit())
    }

    pub fn continued(&self) -> Option<Stake> {
        let pays = self.has_means_of_payment() && self.shows_amount();
        let is_prompt = self.lineage.iter().any(|it| is_dialog(it));
        let least = match is_prompt {
            true => Meaning::Offers(Stake::Money),
            false => Meaning::Commits(Stake::Money),
        };
        self.hinted().or_else(|| {
            let stake = self.titled(least).or_else(|| self.chosen());
            let stake = stake.or(pays.then_some(Stake::Money));
            let stake = stake.or_else(|| self.is_bare_doubt().then_some(Stake::Loss));
            stake.filter(|_| !self.said.is_put_off && !self.said.is_report)
        })
    }

    /// What a form is for, going by its fields and its total.
    pub fn filled_in(&self) -> Option<Stake> {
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

    pub fn confirmed(&self) -> Option<Stake> {
        self.hinted().or_else(|| self.filled_in()).or_else(|| {
            let stake = self.titled(Meaning::Completes(Stake::Money));
            let stake = stake.or_else(|| self.chosen());
            let is_feared = || self.is_discouraged() || self.is_bare_doubt();
            let stake = stake.or_else(|| is_feared().then_some(Stake::Loss));
            stake.filter(|_| self.is_due())
        })
    }
}
