//! The text of a context file.
//!
//! It is JSON that is laid out for diffs: entries are in the order of their steps, each element has
//! a line, and its place is given within its parent, so that a move changes only what moved.

use std::collections::BTreeMap;

use deskhand_heal::parse_json;
use deskhand_tree::{MAX_DEPTH, Node, Point, Rect, Role, States, selector::Path, subject::Subject};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Context, Contexts, PastHeal};

const VERSION: u32 = 2;

#[derive(Deserialize)]
struct Versioned {
    version: u32,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(rename = "version")]
    _version: u32,
    steps: BTreeMap<String, Entry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    targets: Vec<String>,
    enters: Option<String>,
    salt: String,
    subjects: Option<Vec<Subject>>,
    #[serde(default)]
    history: Vec<PastHeal>,
    tree: Vec<Line>,
}

/// An element. Its parent is the last one before it that is less deep.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Line {
    depth: usize,
    role: Role,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    name: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    label: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    id: String,
    /// Which of the step's targets it is, counted from 1.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    target: Vec<usize>,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    class: String,
    #[serde(default, skip_serializing_if = "States::is_empty")]
    states: States,
    /// x and y from the corner of the nearest ancestor that has bounds, then width and height.
    #[serde(skip_serializing_if = "Option::is_none")]
    bounds: Option<[i32; 4]>,
}

/// Version 1 has whole trees, with all their text, and steps that saw the same tree share it.
#[derive(Deserialize)]
struct FileV1 {
    steps: BTreeMap<String, EntryV1>,
    trees: BTreeMap<String, Node>,
}

#[derive(Deserialize)]
struct EntryV1 {
    tree: String,
    targets: Vec<String>,
    paths: Vec<Path>,
    enters: Option<String>,
    #[serde(default)]
    history: Vec<PastHeal>,
}

pub(crate) fn parse(bytes: &[u8]) -> Result<Contexts, Box<dyn std::error::Error>> {
    match parse_json::<Versioned>(bytes)?.version {
        1 => Ok(from_version_1(parse_json(bytes)?)),
        VERSION => {
            let entries = parse_json::<File>(bytes)?.steps.into_iter();
            let contexts = entries.map(|(name, entry)| match from_entry(entry) {
                Ok(context) => Ok((name, context)),
                Err(cause) => Err(format!(
                    "in the entry {name:?}, {cause}; restore the file, or record the flow again"
                )),
            });
            Ok(Contexts(contexts.collect::<Result<_, _>>()?))
        }
        other => Err(format!(
            "it has format version {other}, and this deskhand reads up to version {VERSION}; update deskhand"
        )
        .into()),
    }
}

/// Converts a file of version 1. An entry without its tree or targets is dropped, and running a
/// step that needs it is an error.
fn from_version_1(file: FileV1) -> Contexts {
    let contexts = file.steps.into_iter().filter_map(|(name, entry)| {
        let tree = file.trees.get(&entry.tree)?;
        let is_whole =
            !entry.paths.is_empty() && entry.paths.iter().all(|path| tree.at(path).is_some());
        let context = Context {
            targets: entry.targets,
            tree: tree.clone(),
            paths: entry.paths,
            enters: entry.enters,
            history: entry.history,
            salt: None,
            subjects: None,
        };
        is_whole.then_some((name, context))
    });
    Contexts(contexts.collect())
}

fn from_entry(entry: Entry) -> Result<Context, String> {
    let (mut root, mut path) = (None::<Node>, Path::new());
    let mut corners: Vec<Point> = Vec::new();
    let mut targets = Vec::new();
    for (line, number) in entry.tree.into_iter().zip(1..) {
        let depth = line.depth;
        if depth > corners.len().min(MAX_DEPTH) || depth == 0 && root.is_some() {
            return Err(format!("element {number} cannot have the depth {depth}"));
        }
        corners.truncate(depth);
        let from = corners.last().copied().unwrap_or_default();
        let node = Node {
            label: line.label,
            id: line.id,
            class: line.class,
            states: line.states,
            bounds: line.bounds.map(|[x, y, width, height]| {
                Rect::new(
                    x.wrapping_add(from.x),
                    y.wrapping_add(from.y),
                    width,
                    height,
                )
            }),
            ..Node::new(line.role, line.name)
        };
        corners.push(corner(&node, from));
        path.truncate(depth.saturating_sub(1));
        match root.as_mut().and_then(|root| root.at_mut(&path)) {
            Some(parent) => {
                path.push(parent.children.len());
                parent.children.push(node);
            }
            None => root = Some(node),
        }
        targets.extend(line.target.into_iter().map(|number| (number, path.clone())));
    }
    targets.sort();
    let is_marked = !targets.is_empty() && targets.iter().map(|it| it.0).eq(1..=targets.len());
    Ok(Context {
        tree: root
            .filter(|_| is_marked)
            .ok_or("a target is missing or is marked twice")?,
        paths: targets.into_iter().map(|(_, path)| path).collect(),
        targets: entry.targets,
        enters: entry.enters,
        history: entry.history,
        salt: Some(entry.salt),
        subjects: entry.subjects,
    })
}

fn corner(node: &Node, otherwise: Point) -> Point {
    node.bounds
        .map_or(otherwise, |Rect { x, y, .. }| Point { x, y })
}

/// The text of a file with these entries, each of which has been redacted.
pub(crate) fn write(entries: &[(&str, &Context)]) -> String {
    let entries = entries.iter().map(|(name, context)| {
        let mut text = format!("{}: {{\n", json!(name));
        let mut field = |key: &str, value: String| text += &format!("      \"{key}\": {value},\n");
        field("targets", json!(context.targets).to_string());
        if let Some(enters) = &context.enters {
            field("enters", json!(enters).to_string());
        }
        field("salt", json!(context.salt).to_string());
        if let Some(subjects) = context.subjects.as_ref().filter(|it| !it.is_empty()) {
            let subjects = subjects.iter().map(|subject| json!(subject).to_string());
            field("subjects", format!("[{}]", block(subjects, 6)));
        }
        if !context.history.is_empty() {
            let heals = context.history.iter().map(|heal| json!(heal).to_string());
            field("history", format!("[{}]", block(heals, 6)));
        }
        let mut lines = Vec::new();
        let (tree, from) = (&context.tree, Point::default());
        add_lines(tree, from, &mut Path::new(), &context.paths, &mut lines);
        text + &format!("      \"tree\": [{}]\n    }}", block(lines.into_iter(), 6))
    });
    let steps = block(entries, 2);
    format!("{{\n  \"version\": {VERSION},\n  \"steps\": {{{steps}}}\n}}\n")
}

/// Lays out the contents of a JSON list or object, one item a line, for brackets at this indent.
fn block(items: impl Iterator<Item = String>, indent: usize) -> String {
    let margin = " ".repeat(indent);
    let lines = Vec::from_iter(items.map(|item| format!("\n{margin}  {item}")));
    format!("{}\n{margin}", lines.join(","))
}

fn add_lines(node: &Node, from: Point, path: &mut Path, targets: &[Path], lines: &mut Vec<String>) {
    let line = Line {
        depth: path.len(),
        role: node.role,
        name: node.name.clone(),
        label: node.label.clone(),
        id: node.id.clone(),
        target: Vec::from_iter((1..=targets.len()).filter(|number| targets[number - 1] == *path)),
        class: node.class.clone(),
        states: node.states,
        bounds: node.bounds.map(|it| {
            [
                it.x.wrapping_sub(from.x),
                it.y.wrapping_sub(from.y),
                it.width,
                it.height,
            ]
        }),
    };
    lines.push(" ".repeat(path.len()) + &json!(line).to_string());
    for (index, child) in node.children.iter().enumerate() {
        path.push(index);
        add_lines(child, corner(node, from), path, targets, lines);
        path.pop();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn context(x: i32) -> Context {
        let placed = |role, name: &str, x, y| Node {
            bounds: Some(Rect::new(x, y, 80, 20)),
            ..Node::new(role, name)
        };
        let group = Node::new(Role::Group, "").with_children([
            placed(Role::Button, "Say \"hi\"\n", x + 5, 9),
            placed(Role::Button, "Away", 7, i32::MIN).with_states(States::HIDDEN),
        ]);
        let window = placed(Role::Window, "Shop", x, 4)
            .with_children([group, placed(Role::Link, "Help", x + 90, 9)]);
        Context {
            targets: vec!["link".into(), "button [1]".into()],
            tree: Node::new(Role::Application, "").with_children([window]),
            paths: vec![vec![0, 1], vec![0, 0, 0]],
            salt: Some("salt".into()),
            ..Context::default()
        }
    }

    #[test]
    fn a_context_is_read_as_it_was_written() {
        let written = context(10);
        let read = parse(write(&[("a", &written)]).as_bytes()).unwrap();
        let read = read.get("a").unwrap();
        assert_eq!((&read.tree, &read.paths), (&written.tree, &written.paths));
    }

    #[test]
    fn a_move_changes_only_the_lines_of_what_moved() {
        let [before, after] = [10, 300].map(|x| write(&[("a", &context(x))]));
        let changed = before.lines().zip(after.lines()).filter(|(a, b)| a != b);
        // The window, and the button that stayed behind.
        assert_eq!(changed.count(), 2, "{after}");
    }

    #[test]
    fn a_damaged_tree_is_refused() {
        let text = write(&[("a", &context(10))]);
        for (from, to, cause) in [
            (r#""depth":2"#, r#""depth":4"#, "element 3"),
            (r#""depth":2"#, r#""depth":0"#, "element 3"),
            (r#""depth":0"#, r#""depth":1"#, "element 1"),
            (r#""target":[1],"#, "", "a target is missing"),
            (r#""target":[2]"#, r#""target":[1]"#, "marked twice"),
            (r#""name":"Help""#, r#""nane":"Help""#, "nane"),
        ] {
            let error = parse(text.replace(from, to).as_bytes()).unwrap_err();
            assert!(error.to_string().contains(cause), "{error}");
        }
    }
}
