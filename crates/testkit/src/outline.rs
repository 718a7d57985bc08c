//! Reading replies the way a script or a model would, with no help from deskhand's own parser.

use serde_json::Value;

/// The refs of the outline's or diff's lines that contain `needle`, in order.
pub fn refs(outline: &str, needle: &str) -> Vec<String> {
    let is_ref = |word: &&str| {
        word.strip_prefix('e')
            .is_some_and(|n| n.parse::<u64>().is_ok())
    };
    (outline.lines().filter(|line| line.contains(needle)))
        .filter_map(|line| line.split_whitespace().take(2).find(is_ref))
        .map(String::from)
        .collect()
}

/// The ref of the one line that contains `needle`, such as `button "Save"`.
#[track_caller]
pub fn find_ref(outline: &str, needle: &str) -> String {
    let mut found = refs(outline, needle);
    let count = found.len();
    assert!(count == 1, "{count} lines with {needle:?} in:\n{outline}");
    found.remove(0)
}

/// A node of `see --format json` and all its descendants, in reading order.
pub fn nodes(root: &Value) -> Vec<&Value> {
    let children = root["children"].as_array().into_iter().flatten();
    std::iter::once(root)
        .chain(children.flat_map(nodes))
        .collect()
}

/// Asserts that the text contains each of the parts.
#[track_caller]
pub fn assert_holds(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in:\n{text}");
    }
}
