//! One whole turn, for tests of how a request reaches an agent and its keys reach an app.

use serde_json::json;

use super::Model;
use crate::{Desktop, assert_holds, find_ref};

pub const REQUEST: &str = "Greet Ada and save the file";
pub const ANSWER: &str = "I have greeted her.";

/// Waits for [`REQUEST`] over an editor with an empty `notes.txt`, and carries it out by real keys.
#[track_caller]
pub fn play(desktop: &Desktop, model: &Model) {
    let mut turn = model.turn();
    assert_holds(turn.prompt(), &["notes.txt", REQUEST]);
    let document = find_ref(&turn.ok("see", json!({})), "textbox");
    turn.ok(
        "type",
        json!({"text": "Hello, Ada", "into": document, "keys": true}),
    );
    turn.ok("key", json!({"chords": ["ctrl+s"]}));
    desktop.wait_for_file("notes.txt", "Hello, Ada");
    turn.say(ANSWER);
}
