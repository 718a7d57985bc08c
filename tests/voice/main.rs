//! Speech to text, with the real `tiny.en` model and clips that Piper spoke.

#![cfg(target_os = "linux")]

mod hotkey;
mod models;
mod transcribe;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use deskhand_testkit::{Output, binary, run};
use tempfile::TempDir;

const MODEL_FILE: &str = "deskhand/models/openai--whisper-tiny.en.v1.bin";
/// What `save.flac` says.
const SAVE: &str = "Save this file.";

fn clip(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/voice/clips/{name}.flac"))
}

/// Downloads are kept between runs.
fn cache() -> PathBuf {
    let cache = Path::new(env!("CARGO_TARGET_TMPDIR")).join("voice");
    fs::create_dir_all(&cache).unwrap();
    cache
}

/// The model as deskhand itself has fetched it from Hugging Face and converted it.
fn model() -> &'static str {
    static MODEL: OnceLock<String> = OnceLock::new();
    MODEL.get_or_init(|| {
        let file = cache().join(MODEL_FILE);
        if !file.exists() {
            let user = User::new();
            user.sox(&clip("save"), "save.wav");
            let mut first_use = user.command(&["save.wav", "--model", "tiny.en"]);
            let output = first_use.env("XDG_DATA_HOME", cache()).output().unwrap();
            assert!(output.status.success(), "{output:?}");
        }
        file.display().to_string()
    })
}

/// Someone with no settings and no models yet.
struct User(TempDir);

impl User {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn home(&self) -> &Path {
        self.0.path()
    }

    /// `deskhand transcribe ARGS`, with the machine's network settings.
    fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(binary());
        command
            .arg("transcribe")
            .args(args)
            .current_dir(self.home());
        for folder in [
            "XDG_CONFIG_HOME",
            "XDG_DATA_HOME",
            "HF_HOME",
            "HF_HUB_CACHE",
        ] {
            command.env(folder, self.home());
        }
        command
    }

    fn transcribe(&self, file: &str) -> Output {
        run(&mut self.command(&[file, "--model", model()]))
    }

    /// The message of a call that must fail with this code.
    #[track_caller]
    fn fails(&self, code: &str, command: &mut Command) -> String {
        let output = run(command.arg("--json"));
        let error = &output.json()["error"];
        assert!(error["code"] == code && output.code != Some(0), "{output}");
        error["message"].as_str().unwrap().into()
    }

    /// Runs sox on `input`, with its noise seeded.
    #[track_caller]
    fn sox(&self, input: &Path, rest: &str) {
        let mut sox = Command::new("sox");
        sox.arg("-R").arg(input).args(rest.split_whitespace());
        run(sox.current_dir(self.home())).ok();
    }
}

/// Without letter case and punctuation.
fn words(text: &str) -> String {
    let words = text.split(|c: char| !c.is_alphanumeric());
    let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    words.join(" ").to_lowercase()
}
