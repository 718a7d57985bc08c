//! What a probe inside an app tells the test.

use std::{
    io::{BufRead, BufReader, Write},
    os::unix::net::UnixStream,
    path::PathBuf,
};

use deskhand_testkit::PATIENCE;
use deskhand_tree::Rect;
use serde::Deserialize;
use serde_json::Value;

/// Code inside an app that answers these requests:
///
/// | Request | Answer |
/// |---|---|
/// | `app` | What `--app` takes for it |
/// | `trials` | A [`Trial`] for each control that shows |
/// | `locate SPOT` | The rectangle on the screen of a trial's control, or of a spot that its moves name. Null while it does not show |
/// | `state` | An object of `values` by control, `focus`, `cursor`, `undo`, what is `open` or holds a grab, and the `signals` since `clear` |
/// | `clear` | Forgets the signals |
pub trait Probe {
    /// `None` if the app has not started yet, or has ended.
    fn ask(&self, request: &str) -> Option<Value>;
}

/// One thing to do to one control, in both ways.
#[derive(Clone, Debug, Deserialize)]
pub struct Trial {
    /// The control, by an id that is the same in each run of the app.
    pub id: String,
    pub kind: String,
    /// The text that a person sees on it, if any.
    #[serde(default)]
    pub label: String,
    /// What a person does.
    pub moves: Vec<Move>,
    /// deskhand's arguments. `TARGET` stands for the ref of the element in the control's place,
    /// and `VALUE` for the value that the person's moves gave the control.
    pub step: Vec<String>,
    /// The roles that the element may have.
    #[serde(default)]
    pub roles: Vec<String>,
    /// What is done in both twins first, to bring the control up.
    #[serde(default)]
    pub prepare: Vec<Move>,
    /// Selectors that deskhand must then see.
    #[serde(default)]
    pub shows: Vec<String>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Move {
    /// A click in the middle of a spot.
    Click(String),
    DoubleClick(String),
    Key(String),
    Type(String),
    /// A request to the probe.
    Ask(String),
}

impl dyn Probe {
    pub fn trials(&self) -> Vec<Trial> {
        let trials = self.ask("trials").unwrap_or_else(|| Value::Array(vec![]));
        serde_json::from_value(trials).expect("the probe lists trials")
    }

    pub fn locate(&self, spot: &str) -> Option<Rect> {
        let answer = self.ask(&format!("locate {spot}"))?;
        serde_json::from_value(answer).expect("the probe gives a rectangle")
    }
}

/// A probe that takes one line on each connection to its socket, and answers with JSON.
pub struct SocketProbe(pub PathBuf);

impl Probe for SocketProbe {
    fn ask(&self, request: &str) -> Option<Value> {
        let mut socket = UnixStream::connect(&self.0).ok()?;
        socket.set_read_timeout(Some(PATIENCE)).ok()?;
        writeln!(socket, "{request}").ok()?;
        let line = BufReader::new(socket).lines().next()?.ok()?;
        let answer: Value = serde_json::from_str(&line).expect("the probe answers with JSON");
        assert!(answer["error"].is_null(), "{request}: {}", answer["error"]);
        Some(answer)
    }
}
