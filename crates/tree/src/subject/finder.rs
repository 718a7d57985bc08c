//! Works out the subjects of the elements of one window, dialog or page.

use std::{
    cell::{OnceCell, RefCell},
    collections::HashMap,
    ops::Range,
    rc::Rc,
};

use super::{
    Record, Subject,
    extent::{self, Extent, is_heading},
    lasting,
    page::{Page, Source},
    statement::statement,
    text::{Kind, Text, is_command},
    words::{GENERAL, UNSELECTIVE, words_of},
};
use crate::{Node, Role, States, risk, text::normalize};

/// A record is compared with this many look-alikes on each side of it.
const MAX_RIVALS: usize = 100;
const MAX_SELECTED: usize = 200;

pub(super) struct Finder<'a> {
    page: Page<'a>,
    groups: RefCell<HashMap<(Role, String), Rc<Twins>>>,
    /// How often each text occurs.
    counts: OnceCell<HashMap<String, usize>>,
    selection: OnceCell<Vec<Record>>,
}

/// The elements that have one role and name, and the pieces of each one's record.
struct Twins {
    places: Vec<usize>,
    extents: Vec<Extent>,
}

impl<'a> Finder<'a> {
    pub fn new(scope: &'a Node) -> Self {
        Self {
            page: Page::new(scope),
            groups: RefCell::default(),
            counts: OnceCell::new(),
            selection: OnceCell::new(),
        }
    }

    fn node(&self, at: usize) -> &'a Node {
        self.page.entries[at].node
    }

    /// The subject of the element that `path` leads to from the scope, without site and document.
    pub fn subject(&self, path: &[usize]) -> Subject {
        let page = &self.page;
        let Some(at) = page.place_of(path) else {
            return Subject::default();
        };
        // A control's text or icon stands for the control.
        let is_control =
            |&at: &usize| self.node(at).role.is_control() && !self.node(at).role.is_item();
        let at = page.upward(at).find(is_control).unwrap_or(at);
        let node = self.node(at);
        if self.is_sheet_cell(node) {
            return Subject::default();
        }
        if let Some(subject) = self.of_item(at) {
            return subject;
        }
        let is_list = matches!(
            node.role,
            Role::Table | Role::Tree | Role::List | Role::ListBox
        );
        if is_list || at == 0 || self.is_general(at) {
            return Subject {
                selection: if is_list {
                    self.selection().clone()
                } else {
                    Vec::new()
                },
                ..Subject::default()
            };
        }
        let mut subject = self.of_lone(at, risk::stake(self.node(0), path).is_some());
        if matches!(node.role, Role::Button | Role::MenuItem) {
            subject.selection = self.selection_for(&node.name);
        }
        subject
    }

    /// The selected items, if a command of this name acts on them.
    pub fn selection_for(&self, name: &str) -> Vec<Record> {
        let name = normalize(&lasting(name));
        let is_unselective = words_of(&name).next().is_some_and(|it| UNSELECTIVE.has(it));
        // These run the action that was chosen for the ticked rows.
        let is_bulk = matches!(&name[..], "go" | "apply")
            && (0..self.page.entries.len()).any(|at| self.ticks_row(at));
        let is_unselective = is_unselective && !is_bulk;
        match (is_unselective || GENERAL.has(&name)) && !name.contains("selected") {
            true => Vec::new(),
            false => self.selection().clone(),
        }
    }

    /// The subject of an element in a marked row, or of one among look-alikes.
    fn of_item(&self, at: usize) -> Option<Subject> {
        let page = &self.page;
        let twins = self.twins(at);
        let index = twins.places.binary_search(&at).ok()?;
        let (extent, count) = (twins.extents[index].clone(), twins.places.len());
        let pieces = |index: usize| {
            page.telling(
                twins.extents[index].clone(),
                &self.own_pieces(twins.places[index]),
            )
        };
        let occurs = |index: usize| self.occurs(index);
        let own = pieces(index);
        // A name that has lost a counter may now equal another, as "Report (2)" does "Report (3)".
        let is_whole = |index: usize| page.pieces[index].raw.ends_with(&page.text(index).shown);
        let is_unique = |text: &Text| {
            own.iter()
                .any(|&it| page.text(it) == text && occurs(it) == 1 && is_whole(it))
        };
        let mut record = page.item(extent.clone(), &self.own_pieces(at), |index| {
            count > 1 && occurs(index) >= count
        });
        let has_heading = extent.clone().any(|index| is_heading(page, index));
        let section = |extent: &Extent| {
            let mut above = (0..extent.start)
                .rev()
                .filter(|_| !has_heading && count > 1);
            let heading = above.find(|&it| is_heading(page, it) && !page.pieces[it].is_aside);
            heading.map(|index| page.text(index).clone())
        };
        if extent.is_empty() {
            return None;
        }
        let counted = |pieces: &[usize]| {
            let counted = pieces.iter().filter(|&&it| {
                page.text(it).is_name() && page.pieces[it].raw.ends_with(')') && !is_whole(it)
            });
            Vec::from_iter(counted.map(|&it| Text::passing(&page.pieces[it].raw)))
        };
        record
            .rest
            .extend(section(&extent).into_iter().chain(counted(&own)));
        if !record.key.iter().any(is_unique) {
            let rivals = index.saturating_sub(MAX_RIVALS)..count.min(index + MAX_RIVALS);
            let rivals = rivals.filter(|&other| twins.extents[other] != extent);
            record.tell_from(rivals.map(|other| {
                let pieces = pieces(other);
                let texts = pieces.iter().map(|&it| page.text(it).clone());
                texts
                    .chain(section(&twins.extents[other]))
                    .chain(counted(&pieces))
                    .collect()
            }));
        }
        // A setting's row has no more than a description beside its control.
        let is_described =
            |text: &Text| matches!(text.kind, Kind::Sentence | Kind::Passing | Kind::Label);
        let is_setting =
            count == 1 && !self.node(at).role.is_item() && record.key.iter().all(is_described);
        if record.key.is_empty() || is_setting {
            return None;
        }
        let first = twins
            .extents
            .iter()
            .find(|it| !it.is_empty())
            .map_or(0, |it| it.start);
        let end = match page.title().filter(|_| has_heading) {
            Some(title) => first.min(title + 1),
            None => first,
        };
        let is_frame = page
            .upward(at)
            .any(|at| self.node(at).role == Role::Navigation);
        let mut around = page.around(if is_frame { 0 } else { end }, |it| self.starts_card(it));
        // Plain text above a list may be a record of it that has no such control.
        let headings = Vec::from_iter((0..end).filter(|&it| is_heading(page, it)).take(2));
        around.retain(|text| {
            text.is_labelled_name() || headings.iter().any(|&it| page.text(it) == text)
        });
        Some(Subject {
            record,
            is_item: true,
            around,
            ..Subject::default()
        })
    }

    /// How many pieces have this one's text.
    fn occurs(&self, index: usize) -> usize {
        let pieces = &self.page.pieces;
        let counts = self.counts.get_or_init(|| {
            let mut counts = HashMap::new();
            (pieces.iter()).for_each(|it| *counts.entry(it.raw.clone()).or_default() += 1);
            counts
        });
        counts[&pieces[index].raw]
    }

    /// The subject of a control that has no look-alikes: the record that is shown around it.
    fn of_lone(&self, at: usize, commits: bool) -> Subject {
        let page = &self.page;
        let (node, own) = (self.node(at), page.pieces_in(page.span(at)));
        let extent = extent::near(page, at);
        let (title, is_before) = (page.title(), extent.start < own.start);
        // A link above a page's text leads away from it.
        if node.role == Role::Link && !is_before {
            return Subject::default();
        }
        let others =
            |pieces: Range<usize>| pieces.filter(|it| !own.contains(it) && Some(*it) != title);
        let mut key = page.names_in(others(extent.clone()));
        let scope = self.node(0);
        if matches!(scope.role, Role::Dialog | Role::AlertDialog)
            && !page.pieces.iter().any(|it| it.source == Source::Field)
        {
            // A question names its record in a sentence, in any letter case.
            let question =
                (0..own.start).find(|&it| page.says(it) && page.text(it).kind == Kind::Sentence);
            key.extend(
                question
                    .filter(|&it| page.text(it).names_within().is_empty())
                    .map(|it| page.text(it).clone()),
            );
        }
        let rest = page
            .telling(extent.clone(), &own)
            .into_iter()
            .filter(|&it| page.says(it));
        let rest = Vec::from_iter(
            rest.map(|it| page.text(it).clone())
                .filter(|it| !key.contains(it)),
        );
        let heading = extent
            .clone()
            .find(|&it| is_heading(page, it) && Some(it) != title);
        let is_peer = |other| {
            self.starts_card(other) || heading.is_some_and(|own| self.is_card_like(other, own))
        };
        // What follows a button is its result, but a form's fields may come in any order.
        let is_field = page
            .pieces
            .get(own.start)
            .is_some_and(|it| it.source == Source::Field);
        let end = if is_field {
            page.pieces.len()
        } else if extent::leading(page, at).is_some() {
            // The lines of the other boxes are about other records.
            let is_box = |it: &usize| self.node(page.pieces[*it].at).role == node.role;
            (0..own.start).find(is_box).unwrap_or(own.start)
        } else {
            extent.end
        };
        let mut around = page.around(end, is_peer);
        let own_text = own.clone().next().map(|it| page.text(it));
        around.retain(|text| !key.contains(text) && Some(text) != own_text);
        if is_field {
            let is_above =
                |text: &Text| (0..own.start).any(|it| page.text(it).shown.contains(&text.shown));
            around.retain(|text| text.is_labelled_name() || is_above(text));
            key.retain(|text| text.is_labelled_name() || is_above(text));
        }
        Subject {
            record: Record { key, rest },
            around,
            statement: match commits {
                true => statement(page, own.start, is_peer),
                false => Vec::new(),
            },
            ..Subject::default()
        }
    }

    /// Whether a heading starts one of several cards, going by the headings before and after it.
    fn starts_card(&self, heading: usize) -> bool {
        let page = &self.page;
        let is_other = |&index: &usize| is_heading(page, index);
        let next = (heading + 1..page.pieces.len()).find(is_other);
        let beside = [(0..heading).rfind(is_other), next].into_iter().flatten();
        (beside.filter(|&other| self.ends_in_command(other)))
            .any(|other| self.is_card_like(heading, other))
    }

    fn is_card_like(&self, heading: usize, card: usize) -> bool {
        self.page.shape(heading) == self.page.shape(card) && self.ends_in_command(heading)
    }

    /// Whether the section under this heading has a button or a state, as a card among cards has.
    fn ends_in_command(&self, heading: usize) -> bool {
        let page = &self.page;
        let mut body = (heading + 1..page.pieces.len()).take_while(|&it| !is_heading(page, it));
        body.any(|it| {
            page.pieces[it].source == Source::Control
                || page.text(it).kind == Kind::Passing && page.text(it).label.is_empty()
        })
    }

    /// The pieces of a control itself, which say nothing of its record. Those of an item do.
    fn own_pieces(&self, at: usize) -> Extent {
        let node = self.node(at);
        match (node.role.is_control() || node.is(States::EDITABLE)) && !node.role.is_item() {
            true => self.page.pieces_in(self.page.span(at)),
            false => 0..0,
        }
    }

    /// Finds an element's look-alikes. All items of one role count as alike.
    fn twins(&self, at: usize) -> Rc<Twins> {
        let (page, node) = (&self.page, self.node(at));
        let name_of = |node: &Node| match node.role.is_item() {
            true => String::new(),
            false => lasting_name(node),
        };
        let key = (node.role, name_of(node));
        let mut groups = self.groups.borrow_mut();
        let twins = groups.entry(key.clone()).or_insert_with(|| {
            let is_twin = |&other: &usize| {
                let other = self.node(other);
                other.role == key.0
                    && !other.is_put_away()
                    && (other.name == node.name || name_of(other) == key.1)
            };
            let places = Vec::from_iter((1..page.entries.len()).filter(is_twin));
            let is_boxed = node.role.is_control() || !key.1.is_empty();
            let mut extents = match is_boxed && !node.role.is_item() {
                true => extent::among(page, &places),
                false => vec![0..0; places.len()],
            };
            let is_linked_title =
                |at: usize| self.node(at).role.is_control() && !is_command(&key.1);
            for (index, &place) in places.iter().enumerate() {
                let Some(row) = extent::marked(page, place) else {
                    if let Some(section) =
                        extent::headed(page, place).filter(|_| is_linked_title(place))
                    {
                        extents[index] = section;
                    }
                    // One that stands before a list of rows, as "Select all" does, is for none of them.
                    let next = places
                        .get(index + 1)
                        .and_then(|&it| extent::marked(page, it));
                    if next.is_some_and(|row| extents[index].end > page.pieces_in(row).start) {
                        extents[index] = 0..0;
                    }
                    continue;
                };
                // A marked item that holds several records, as an article with a list in it does, is none itself.
                let is_shared = places
                    .iter()
                    .skip(index.saturating_sub(1))
                    .take(3)
                    .any(|it| *it != place && row.contains(it));
                if !is_shared || extents[index].is_empty() || key.1.is_empty() {
                    extents[index] = page.pieces_in(row);
                }
            }
            Rc::new(Twins { places, extents })
        });
        twins.clone()
    }

    /// Whether a control works the same whichever record is shown.
    fn is_general(&self, at: usize) -> bool {
        let node = self.node(at);
        let within = |role| self.page.upward(at).any(|at| self.node(at).role == role);
        let area = |node: &Node| node.bounds.map(|it| it.area());
        // The text of an editor is the document itself.
        let is_editor = node.is(States::MULTILINE)
            && area(node)
                .zip(area(self.node(0)))
                .is_none_or(|(own, all)| own > all / 3);
        is_editor
            || self.node(0).is(States::EDITABLE)
            || matches!(
                node.role,
                Role::SearchBox | Role::Tab | Role::Terminal | Role::Canvas
            )
            || [Role::Navigation, Role::ContentInfo, Role::MenuBar]
                .into_iter()
                .any(within)
            || node.role != Role::Button && within(Role::Banner)
            || GENERAL.has(&lasting_name(node))
            || node.role.is_text_field() && lasting_name(node).starts_with("search")
    }

    /// A spreadsheet's cell is its address, whatever its row holds.
    fn is_sheet_cell(&self, node: &Node) -> bool {
        let scope = self.node(0);
        !node.cell.is_empty()
            && node.is(States::EDITABLE)
            && scope.role == Role::Document
            && scope.site.is_empty()
    }

    /// Whether it is a ticked box that stands for its row.
    fn ticks_row(&self, at: usize) -> bool {
        let (page, node) = (&self.page, self.node(at));
        let starts_row = || {
            let row = page.upward(at).find(|&it| self.node(it).role == Role::Row);
            row.is_some_and(|row| page.pieces_in(row..at).is_empty())
        };
        node.role == Role::CheckBox
            && node.is(States::CHECKED)
            && (node.name.is_empty() || normalize(&node.name).starts_with("select") || starts_row())
    }

    /// The items that are selected, or whose row has a ticked box that stands for it.
    fn selection(&self) -> &Vec<Record> {
        let page = &self.page;
        self.selection.get_or_init(|| {
            let is_chosen = |&at: &usize| {
                let node = self.node(at);
                let is_apart = |at| matches!(self.node(at).role, Role::ComboBox | Role::Navigation);
                (node.role.is_item() && node.is(States::SELECTED) || self.ticks_row(at))
                    && !node.is_put_away()
                    && !page.upward(at).any(is_apart)
            };
            let mut rows = Vec::from_iter(
                (1..page.entries.len())
                    .filter(is_chosen)
                    .take(MAX_SELECTED)
                    .filter_map(|at| extent::marked(page, at)),
            );
            rows.dedup();
            let is_common = |it: usize| {
                self.node(page.pieces[it].at).role == Role::CheckBox && self.occurs(it) > 1
            };
            let records = rows
                .into_iter()
                .map(|row| page.item(page.pieces_in(row), &(0..0), is_common));
            records.filter(|record| !record.key.is_empty()).collect()
        })
    }
}

/// A control's name as it is compared: normalized, and without a counter unless that is all of it.
pub fn lasting_name(node: &Node) -> String {
    let name = node.caption();
    match lasting(name) {
        rest if rest.contains(char::is_alphabetic) => normalize(&rest),
        _ => normalize(name),
    }
}
