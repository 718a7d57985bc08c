//! Puts the model-labelled cases in `tests/approval` through the policy. Their README has the format.

use std::{fs, path::Path, sync::Arc};

use deskhand_desktop::{Caller, settings};
use deskhand_tree::{Node, Role, States};
use toml_edit::{DocumentMut, Table};

use super::tests::view_of;
use crate::{
    model::{
        step::{ClickOptions, Step},
        target::Target,
        view::View,
    },
    policy::{Facts, Policy},
};

#[test]
fn the_tuning_cases_keep_the_bounds() {
    check("tuning");
}

#[test]
fn the_held_out_cases_keep_the_bounds() {
    check("held-out");
}

fn check(folder: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/approval");
    let files = fs::read_dir(path.join(folder)).unwrap();
    let mut files: Vec<_> = files.map(|file| file.unwrap().path()).collect();
    files.retain(|file| file.extension().is_some_and(|it| it == "toml"));
    files.sort();
    // Each is indexed by whether the case commits.
    let (mut all, mut asked) = ([0; 2], [0; 2]);
    for file in files {
        let document: DocumentMut = fs::read_to_string(&file).unwrap().parse().unwrap();
        for (number, case) in (1..).zip(document["case"].as_array_of_tables().unwrap()) {
            let (commits, asks) = (case["commits"].as_bool().unwrap(), is_asked(case));
            all[usize::from(commits)] += 1;
            asked[usize::from(commits)] += usize::from(asks);
            if asks != commits {
                let name = file.file_name().unwrap().display();
                let line = text(case, "tree").lines().find(|it| it.ends_with(" *"));
                let verdict = if asks { "needless" } else { "missed" };
                let (app, step) = (text(case, "app"), text(case, "step"));
                println!(
                    "{verdict}: {name} {number}, {app}: {step} {}",
                    line.unwrap().trim()
                );
            }
        }
    }
    println!(
        "{folder}: asked about {} of {} commitments, and {} of {} harmless controls",
        asked[1], all[1], asked[0], all[0]
    );
    assert!(all[0] > 0 && all[1] > 0, "{folder} has no cases");
    assert!(
        asked[1] * 100 >= all[1] * 95,
        "too few commitments are asked about"
    );
    assert!(
        asked[0] * 100 <= all[0] * 5,
        "too many harmless controls are asked about"
    );
}

fn text<'a>(case: &'a Table, key: &str) -> &'a str {
    case[key].as_str().unwrap()
}

fn is_asked(case: &Table) -> bool {
    let step = match text(case, "step").strip_prefix("key ") {
        Some(chord) => Step::Keys {
            chords: vec![chord.parse().unwrap()],
            more: false,
        },
        None => Step::Click(ClickOptions::default()),
    };
    let (view, target) = parse(text(case, "tree"), matches!(step, Step::Keys { .. }));
    let agent = Caller::Agent { session: None };
    let policy = Policy::new(&agent, Ok(settings::Policy::default())).unwrap();
    let judged = policy.judge(&step, &view, &[target], Facts::default());
    judged.unwrap().is_some()
}

/// The view of an outline, and its marked element. A document is put into a browser's window.
pub(super) fn parse(outline: &str, has_keyboard: bool) -> (Arc<View>, Target) {
    let mut top = Node::new(Role::Window, "Browser");
    let (mut open, mut marked) = (Vec::<(usize, usize)>::new(), Vec::new());
    for line in outline.lines().filter(|line| !line.trim().is_empty()) {
        let indent = line.len() - line.trim_start().len();
        open.retain(|&(above, _)| above < indent);
        let path = |open: &[(usize, usize)]| Vec::from_iter(open.iter().map(|&(_, at)| at));
        let siblings = &mut top.at_mut(&path(&open)).unwrap().children;
        let mut node = parse_line(line.trim().trim_end_matches(" *"));
        open.push((indent, siblings.len()));
        if line.ends_with(" *") {
            node.states.set(States::FOCUSED, has_keyboard);
            marked = path(&open);
        }
        siblings.push(node);
    }
    let view = if top.children[0].role == Role::Document {
        let page = &mut top.children[0];
        (page.url, page.site) = ("https://example.com/".into(), "https://example.com".into());
        marked.insert(0, 0);
        view_of("Chromium", top)
    } else {
        view_of("App", top.children.remove(0))
    };
    (view.clone(), Target::new(&view, marked))
}

fn parse_line(line: &str) -> Node {
    let (role, mut rest) = line.split_once(' ').unwrap_or((line, ""));
    let mut node = Node::new(role.parse().unwrap(), take_quoted(&mut rest));
    if let Some(value) = rest.trim_start().strip_prefix('=') {
        rest = value;
        node.value = take_quoted(&mut rest);
    }
    for word in rest.split_whitespace() {
        match word.strip_prefix('#') {
            Some(id) => node.id = id.into(),
            None => node.states |= States::from_name(&word.to_uppercase()).expect(line),
        }
    }
    node
}

fn take_quoted(rest: &mut &str) -> String {
    if !rest.trim_start().starts_with('"') {
        return String::new();
    }
    let mut strings = serde_json::Deserializer::from_str(rest).into_iter::<String>();
    let text = strings.next().unwrap().expect(rest);
    *rest = &rest[strings.byte_offset()..];
    text
}
