//! A sum in Galculator, for tests on any kind of desktop.

use crate::{Desktop, find_ref};

/// Multiplies 12 by 34 through the refs of one outline of Galculator. Each reply must be short, and
/// tell what the display shows.
pub fn multiply(desktop: &Desktop, outline: &str) {
    let display = find_ref(outline, "textbox");
    for (key, shown) in [
        ("1", Some("1")),
        ("2", Some("12")),
        ("*", None),
        ("3", Some("3")),
        ("4", Some("34")),
        ("=", Some("408")),
    ] {
        let reply = desktop.ok(&["click", &find_ref(outline, &format!("button {key:?}"))]);
        // A key stays down until a timer lets it up, so how many of them a reply tells of depends
        // on the machine's speed.
        let is_key = |line: &str| line.ends_with(" +pressed") || line.ends_with(" -pressed");
        let others = (reply.lines()).filter(|line| !is_key(line) && !line.ends_with(':'));
        assert!(others.count() <= 4, "{reply}");
        if let Some(shown) = shown {
            let tells = |line: &str| {
                line.starts_with(&format!("~ {display} ")) && line.contains(&format!("{shown:?}"))
            };
            assert!(reply.lines().any(tells), "{reply}");
        }
    }
}
