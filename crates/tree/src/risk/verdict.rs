//! Weighs what a control says against its role and what is around it.

use std::cell::LazyCell;

use super::{
    Stake,
    around::{Around, is_dialog},
    concept::Concept as C,
    context::{Context, announcement, is_about_rights},
    label::{self, Meaning},
    lexicon::Words,
    place,
};
use crate::{Node, Role, States};

/// Longer text is prose that mentions a verb, and not a command.
const MAX_LINK_WORDS: usize = 6;
/// In a list, a longer link is the title of its item.
const MAX_LISTED_LINK_WORDS: usize = 4;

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
    let is_role = above
        .last()
        .is_some_and(|it| is_about_rights(&Words::of(&it.name)))
        && label::read(&entry.name) == Meaning::Unknown;
    is_role || is_choice && (words.is_only(C::AUDIENCE) || announces_access(&entry.name))
}

/// Whether a text says by itself who gets in, as "Anyone with the link" does.
fn announces_access(text: &str) -> bool {
    Words::of(text)
        .all(C::ACCESSING)
        .any(|it| it.is(C::CERTAIN))
}

/// Whether the control is in a menu or a group of filters, whose labels name states.
fn is_filter(above: &[&Node]) -> bool {
    let mut groups = above.iter().rev().take(3);
    groups.any(|it| {
        matches!(it.role, Role::Menu | Role::Group | Role::Toolbar)
            && Words::of(&it.name).has(C::SEARCH)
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
            || around.texts.iter().any(|it| announces_access(it))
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
    let destroys = || match meaning {
        Meaning::Commits(Stake::Loss) => !place::is_editor(lineage),
        other => matches!(other, Meaning::Deletes(_)),
    };
    if (name.ends_with('…') || name.ends_with("...")) && !destroys() {
        return None;
    }
    let is_topic = || kind == Kind::Link && context.is_help();
    match meaning {
        Meaning::Harmless if kind == Kind::Button && Words::of(name).starts_with(C::GIVE) => {
            context.chosen().filter(|_| context.has_cancel())
        }
        Meaning::Harmless if kind != Kind::Button || !lineage.iter().any(|it| is_dialog(it)) => {
            None
        }
        Meaning::Harmless => context.announced().filter(|_| context.is_asked_for(name)),
        Meaning::Commits(stake) => (!is_topic()).then_some(stake),
        Meaning::Deletes(object) => (!is_topic()).then(|| context.deleted(object))?,
        Meaning::Offers(_) if kind == Kind::Link => context.announced().filter(|_| !is_topic()),
        Meaning::Offers(_) if context.is_one_of_prices(name) || context.fills_basket(name) => None,
        Meaning::Offers(stake) => Some(stake),
        _ if kind == Kind::MenuItem => None,
        Meaning::Unknown | Meaning::Clears | Meaning::Wipes if kind == Kind::Link => None,
        Meaning::Completes(_) | Meaning::Trades | Meaning::Replaces if kind == Kind::Link => None,
        Meaning::Wipes => context.hinted_loss().or_else(|| context.wiped()),
        Meaning::Completes(stake) => context.completed(stake),
        Meaning::Trades => context.hinted().or_else(|| context.priced()),
        Meaning::Replaces => context.replaced(),
        Meaning::Clears if context.has_committing_rival() => context.cleared(),
        Meaning::Clears => context.hinted_loss().or_else(|| context.cleared()),
        Meaning::Ends => (context.announced())
            .or_else(|| context.hinted_loss())
            .or_else(|| context.ended()),
        Meaning::Confirms => context.confirmed(),
        Meaning::Continues => context.continued(),
        Meaning::Saves | Meaning::Unknown if context.has_plainer_button() => None,
        Meaning::Saves => context.announced().or_else(|| context.chosen()),
        Meaning::Unknown if !context.is_main_button(name) => None,
        Meaning::Unknown if context.has_cancel() => context.confirmed(),
        Meaning::Unknown => context.hinted().or_else(|| context.filled_in()),
    }
}
