//! Finds the option that a value names: `Newtown`, `South > Newtown` or `Newtown [2]`.

use deskhand_desktop::{Code, Error, Result};
use deskhand_tree::{
    Node, Role, States,
    outline::mention,
    text::{normalize, quote_start},
};

const MAX_LISTED: usize = 40;
const NAME_CHARS: usize = 60;

/// The options of a drop-down, a list, a tree, tabs or radio buttons, in their order.
pub struct Options<'a>(Vec<Entry<'a>>);

struct Entry<'a> {
    node: &'a Node,
    /// The names of the groups or tree items around it, the outermost first.
    groups: Vec<&'a str>,
}

/// A value, taken apart.
struct Wanted<'a> {
    groups: Vec<&'a str>,
    name: &'a str,
    /// Which of the matches, counted from 1.
    nth: Option<usize>,
}

impl<'a> Wanted<'a> {
    fn parse(value: &'a str) -> Self {
        let numbered = value.strip_suffix(']').and_then(|it| it.rsplit_once(" ["));
        let numbered = numbered.and_then(|(path, nth)| Some((path, Some(nth.parse().ok()?))));
        let (path, nth) = numbered.unwrap_or((value, None));
        let mut groups = Vec::from_iter(path.split(" > "));
        let name = groups.pop().unwrap_or_default();
        Self { groups, name, nth }
    }
}

/// Takes the groups and the number off a value, which leaves the option's own name.
pub fn option_name(value: &str) -> &str {
    Wanted::parse(value).name
}

/// The parts of a path. A value that is the whole name of one of the `entries` is no path.
pub fn path_of(value: &str, entries: &[&Node]) -> Vec<String> {
    match Options::among(entries).named(value).is_empty() {
        true => value.split(" > ").map(|it| it.trim().to_owned()).collect(),
        false => vec![value.to_owned()],
    }
}

/// The entries of one level that have this name.
pub fn named_among<'a>(entries: &[&'a Node], name: &str) -> Vec<&'a Node> {
    let options = Options::among(entries);
    options.named(name).iter().map(|it| it.node).collect()
}

/// The one entry of a level that a part of a path names. Errors speak of `owner`.
pub fn pick_among<'a>(owner: &Node, entries: &[&'a Node], name: &str) -> Result<&'a Node> {
    Options::among(entries).pick(owner, name)
}

/// Whether an element is of a kind that can be chosen from its container.
pub fn is_option(node: &Node) -> bool {
    use Role::*;
    !node.name.is_empty()
        && (node.role.is_menu_item()
            || matches!(node.role, Option | ListItem | TreeItem | Tab | Radio))
}

/// Whether an option's name stands for none, as "---" and "Choose a country" do.
pub fn is_no_choice(name: &str) -> bool {
    let words = name
        .to_lowercase()
        .replace(|c: char| !c.is_alphanumeric(), " ");
    let mut words = words
        .split_whitespace()
        .filter(|it| !matches!(*it, "please" | "bitte"));
    match words.next() {
        Some("select") => words.next() != Some("all"),
        Some(first) => matches!(
            first,
            "choose" | "wählen" | "auswählen" | "choisir" | "seleccione"
        ),
        None => true,
    }
}

impl<'a> Options<'a> {
    pub fn of(container: &'a Node) -> Self {
        let mut options = Self(Vec::new());
        options.gather(container, &mut Vec::new());
        options
    }

    fn among(entries: &[&'a Node]) -> Self {
        let entry = |&node| Entry {
            node,
            groups: Vec::new(),
        };
        Self(entries.iter().map(entry).collect())
    }

    fn gather(&mut self, parent: &'a Node, groups: &mut Vec<&'a str>) {
        for node in &parent.children {
            // Toolkits nest an option in a wrapper of the same name.
            let is_repeat = node.role != Role::TreeItem
                && groups.last() == Some(&&*node.name)
                && self.0.last().is_some_and(|last| {
                    last.node.name == node.name && last.groups.len() < groups.len()
                });
            if is_option(node) && !is_repeat {
                let groups = groups.clone();
                self.0.push(Entry { node, groups });
            }
            // A drop-down's list can be named after the current choice.
            let is_group = !node.name.is_empty() && node.role != Role::ListBox;
            groups.extend(is_group.then_some(&*node.name));
            // A tab can hold its whole page.
            if node.role != Role::Tab {
                self.gather(node, groups);
            }
            groups.truncate(groups.len() - usize::from(is_group));
        }
    }

    pub fn nodes(&self) -> impl Iterator<Item = &'a Node> {
        self.0.iter().map(|entry| entry.node)
    }

    /// Whether the value names any option, even if that cannot be chosen.
    pub fn has(&self, value: &str) -> bool {
        !self.matches(value).is_empty()
    }

    /// Finds the one option that the value names. Errors speak of `owner`.
    pub fn pick(&self, owner: &Node, value: &str) -> Result<&'a Node> {
        match &self.matches(value)[..] {
            [] => Err(self.not_found(owner, value)),
            [only] => Ok(only.node),
            several => Err(self.ambiguous(owner, value, several)),
        }
    }

    /// An option whose own name looks like a path or ends in a number comes first.
    fn matches(&self, value: &str) -> Vec<&Entry<'a>> {
        let whole = match value {
            "" => Vec::from_iter(self.0.iter().filter(|it| is_no_choice(it.node.caption()))),
            _ => self.named(value),
        };
        if !whole.is_empty() {
            return whole;
        }
        let Wanted { groups, name, nth } = Wanted::parse(value);
        let mut found = self.named(name);
        found.retain(|entry| {
            let own = Vec::from_iter(entry.groups.iter().map(|it| normalize(it)));
            own.ends_with(&Vec::from_iter(groups.iter().map(|it| normalize(it))))
        });
        match nth {
            Some(nth) => Vec::from_iter(nth.checked_sub(1).and_then(|at| found.get(at).copied())),
            None => found,
        }
    }

    /// The options with exactly this name, or else with one that differs only as selectors allow.
    fn named(&self, name: &str) -> Vec<&Entry<'a>> {
        let wanted = normalize(name);
        let mut found = Vec::from_iter(self.0.iter());
        found.retain(|entry| normalize(entry.node.caption()) == wanted);
        if found.iter().any(|entry| entry.node.caption() == name) {
            found.retain(|entry| entry.node.caption() == name);
        }
        if found.is_empty() {
            found.extend(
                self.0
                    .iter()
                    .filter(|entry| is_labelled(entry.node, &wanted)),
            );
        }
        found
    }

    fn ambiguous(&self, owner: &Node, value: &str, several: &[&Entry<'a>]) -> Error {
        let line = |(index, entry): (usize, &&Entry<'a>)| {
            let path = [&entry.groups[..], &[entry.node.caption()]]
                .concat()
                .join(" > ");
            let unique = match self.matches(&path).len() {
                1 => path,
                _ => format!("{value} [{}]", index + 1),
            };
            let disabled = entry.node.is(States::DISABLED).then_some(" (disabled)");
            let unique = quote_start(&unique, 3 * NAME_CHARS);
            format!("\n  {unique}{}", disabled.unwrap_or_default())
        };
        let lines = String::from_iter(several.iter().enumerate().take(MAX_LISTED).map(line));
        let message = format!(
            "{} has {} options {}, so none was chosen. Set it to one of:{lines}",
            mention(owner),
            several.len(),
            quote_start(value, NAME_CHARS)
        );
        Error::new(Code::Ambiguous, message)
    }

    pub fn not_found(&self, owner: &Node, value: &str) -> Error {
        let names = self.nodes().take(MAX_LISTED);
        let names =
            Vec::from_iter(names.map(|it| quote_start(it.caption(), NAME_CHARS))).join(", ");
        let others = match self.0.len() {
            0 => "It offered none".into(),
            1..=MAX_LISTED => format!("It has: {names}"),
            _ => format!("It has: {names}, and more: see --under it"),
        };
        let (owner, value) = (mention(owner), quote_start(value, NAME_CHARS));
        let message = format!("{owner} has no option {value}. {others}");
        Error::new(Code::NotFound, message)
    }
}

/// Whether a tree's row shows this name, although its own adds a count or a path, as in `Inbox (3)`.
fn is_labelled(row: &Node, name: &str) -> bool {
    let own = normalize(&row.name);
    let count =
        (own.strip_prefix(name)).and_then(|it| it.strip_prefix(" (").or(it.strip_prefix(", ")));
    let mut parts = row
        .walk()
        .skip(1)
        .take_while(|it| it.role != Role::TreeItem);
    let label = parts.find(|it| it.role == Role::Text);
    row.role == Role::TreeItem
        && (count.is_some_and(|it| it.starts_with(|c: char| c.is_ascii_digit()))
            || label.is_some_and(|it| normalize(&it.name) == name))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn option(name: &str, id: &str) -> Node {
        Node {
            id: id.into(),
            ..Node::new(Role::Option, name)
        }
    }

    fn pick(list: &Node, value: &str) -> Result<String> {
        Ok(Options::of(list).pick(list, value)?.id.clone())
    }

    #[test]
    fn each_name_in_an_ambiguous_error_picks_its_own_option() {
        let group = |name, options: Vec<Node>| Node::new(Role::Group, name).with_children(options);
        let list = Node::new(Role::ListBox, "Port").with_children([
            group("Chile", vec![option("Coronel", "a")]),
            group("Peru", vec![option("Coronel", "b"), option("Coronel", "c")]),
        ]);
        let error = pick(&list, "coronel").unwrap_err();
        assert_eq!(error.code, Code::Ambiguous);
        let names = error.message.lines().skip(1);
        let picked = names.map(|line| pick(&list, line.trim().trim_matches('"')).unwrap());
        assert_eq!(Vec::from_iter(picked), ["a", "b", "c"]);
        assert_eq!(pick(&list, "Peru > Coronel [2]").unwrap(), "c");
        for missing in ["Coronel [0]", "Coronel [4]", "Cuba > Coronel"] {
            assert_eq!(pick(&list, missing).unwrap_err().code, Code::NotFound);
        }
    }

    #[test]
    fn a_name_as_written_comes_first_and_a_wrapper_is_no_second_option() {
        let list = Node::new(Role::ListBox, "").with_children([
            option("mb", "a"),
            option("MB", "b").with_children([option("MB", "inner")]),
            option("MB [1]", "c"),
            option("1 > MB", "d"),
        ]);
        for (value, id) in [("mb", "a"), ("MB", "b"), ("MB [1]", "c"), ("1 > MB", "d")] {
            assert_eq!(pick(&list, value).unwrap(), id);
        }
    }
}
