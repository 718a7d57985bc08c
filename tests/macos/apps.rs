//! Apple's own apps and Electron on a real Mac, in English. These tests use the real screen, one at a
//! time, and deskhand keeps its files in a scratch folder.

use std::{
    fs,
    path::PathBuf,
    process::Command,
    sync::{Mutex, MutexGuard, PoisonError},
    time::Instant,
};

use deskhand_testkit::{Output, binary, nodes, run, wait_for, wait_until};
use serde_json::Value;
use tempfile::TempDir;

static SCREEN: Mutex<()> = Mutex::new(());

struct Mac {
    folder: TempDir,
    /// The apps that this test started.
    pids: Vec<String>,
    _screen: MutexGuard<'static, ()>,
}

impl Mac {
    fn take() -> Self {
        let mac = Self {
            _screen: SCREEN.lock().unwrap_or_else(PoisonError::into_inner),
            // The usual temporary folder's path is too long for a socket.
            folder: TempDir::new_in("/private/tmp").unwrap(),
            pids: Vec::new(),
        };
        mac.write(
            "deskhand/config.toml",
            "version = 1\n[service]\nidle_seconds = 5\n",
        );
        let doctor = mac.deskhand(&["doctor", "--json"]).json();
        let checks = doctor["checks"].as_array().unwrap();
        let access = checks
            .iter()
            .find(|check| check["check"] == "accessibility");
        assert!(
            access.is_some_and(|check| check["ok"] == true),
            "{doctor:#}"
        );
        mac
    }

    fn write(&self, name: &str, text: &str) -> PathBuf {
        let path = self.folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        path
    }

    fn deskhand(&self, words: &[&str]) -> Output {
        let variables = ["XDG_RUNTIME_DIR", "XDG_CONFIG_HOME", "XDG_DATA_HOME"];
        run(Command::new(binary())
            .args(words)
            .envs(variables.map(|name| (name, self.folder.path()))))
    }

    #[track_caller]
    fn ok(&self, pid: &str, words: &[&str]) -> String {
        self.deskhand(&[words, &["--app", pid]].concat()).ok()
    }

    fn apps(&self) -> Vec<Value> {
        self.deskhand(&["apps", "--json"]).json()["apps"]
            .as_array()
            .unwrap()
            .clone()
    }

    /// Starts a new instance, without the windows of the user's own, and gives its pid.
    fn start(&mut self, id: &str, open_arguments: &[&str]) -> String {
        let before: Vec<_> = self.apps().iter().map(|app| app["pid"].clone()).collect();
        run(Command::new("/usr/bin/open")
            .args(["-n", "-F"])
            .args(open_arguments))
        .ok();
        let pid = wait_for(id, || {
            let is_it = |app: &Value| {
                app["id"] == id && !before.contains(&app["pid"]) && app["windows"][0].is_object()
            };
            self.apps()
                .into_iter()
                .find(is_it)
                .map(|app| app["pid"].to_string())
                .ok_or("no window")
        });
        self.pids.push(pid.clone());
        pid
    }

    /// Saves the tree, the time of a walk and how well the tree heals, in `target/macos-trees`.
    fn save_tree(&self, pid: &str, name: &str) {
        let folder = target().join("macos-trees");
        fs::create_dir_all(&folder).unwrap();
        let see = || self.ok(pid, &["see", "--format", "json"]);
        let count = |tree: &str| nodes(&serde_json::from_str::<Value>(tree).unwrap()["root"]).len();
        wait_until("the window to fill", || count(&see()) >= 20);
        let mut times = [(); 11].map(|()| {
            let started = Instant::now();
            see();
            started.elapsed()
        });
        times.sort();
        let (tree, file) = (see(), folder.join(format!("{name}.json")));
        fs::write(&file, &tree).unwrap();
        let calibration = self.deskhand(&["calibrate", file.to_str().unwrap()]).ok();
        let (elements, median) = (count(&tree), times[5]);
        let report = format!(
            "{name}: `see` of {elements} elements took {median:.0?}, the median of 11\n{calibration}\n"
        );
        fs::write(file.with_extension("txt"), report).unwrap();
    }
}

impl Drop for Mac {
    fn drop(&mut self) {
        for pid in &self.pids {
            run(Command::new("/bin/kill").arg(pid));
        }
    }
}

fn target() -> PathBuf {
    PathBuf::from(env!("CARGO_TARGET_TMPDIR"))
        .parent()
        .unwrap()
        .to_owned()
}

#[test]
fn textedit_is_typed_in_and_saves() {
    let mut mac = Mac::take();
    let file = mac.write("letter.txt", "old");
    let pid = mac.start(
        "com.apple.TextEdit",
        &["-a", "TextEdit", file.to_str().unwrap()],
    );
    mac.ok(&pid, &["wait", "textbox", "--timeout", "60"]);
    let saved = |text: &str| {
        wait_for("the file", || match fs::read_to_string(&file).unwrap() {
            now if now == text => Ok(()),
            now => Err(now),
        })
    };

    mac.ok(&pid, &["set", "textbox", "Zoë 日本"]);
    mac.ok(&pid, &["key", "mod+Down"]);
    mac.ok(&pid, &["type", "--keys", " 12 💾"]);
    mac.ok(&pid, &["menu", "File > Save"]);
    saved("Zoë 日本 12 💾");
    mac.ok(&pid, &["key", "mod+a"]);
    mac.ok(&pid, &["type", "34"]);
    mac.ok(&pid, &["key", "mod+s"]);
    saved("34");

    mac.ok(&pid, &["window", "resize", "500,400"]);
    let picture: Value = serde_json::from_str(&mac.ok(&pid, &["screenshot", "--json"])).unwrap();
    assert_eq!(
        picture["width"].as_f64().unwrap() * picture["scale"].as_f64().unwrap(),
        500.0
    );
}

#[test]
fn calculator_multiplies() {
    let mut mac = Mac::take();
    let pid = mac.start("com.apple.calculator", &["-a", "Calculator"]);
    mac.ok(&pid, &["wait", r#"button "7""#, "--timeout", "60"]);
    mac.ok(&pid, &["key", "Escape"]);
    for key in ["1", "2", "Multiply", "3", "4", "Equals"] {
        mac.ok(&pid, &["click", &format!("button {key:?}")]);
    }
    mac.ok(&pid, &["wait", r#"~"408""#]);
    mac.save_tree(&pid, "calculator");
}

#[test]
fn finder_makes_and_names_a_folder() {
    let mac = Mac::take();
    let folder = mac
        .write("deskhand-finder/report.txt", "")
        .with_file_name("");
    run(Command::new("/usr/bin/open").arg(&folder)).ok();
    let finder = "com.apple.finder";
    let in_window =
        |words: &[&str]| mac.ok(finder, &[words, &["--window", "deskhand-finder"]].concat());
    in_window(&["wait", r#"~"report""#, "--timeout", "60"]);
    in_window(&["window", "focus"]);
    mac.save_tree(finder, "appkit-finder");

    in_window(&["menu", "File > New Folder"]);
    wait_until("the new folder", || folder.join("untitled folder").is_dir());
    wait_until("its name to be edited", || {
        let outline = in_window(&["see"]);
        outline
            .lines()
            .any(|line| line.contains("textbox") && line.contains("focused"))
    });
    in_window(&["type", "--keys", "Drafts\n"]);
    wait_until("its new name", || folder.join("Drafts").is_dir());
    in_window(&["window", "close"]);
}

#[test]
fn a_catalyst_app_has_a_tree() {
    let mut mac = Mac::take();
    let pid = mac.start("com.apple.Maps", &["-a", "Maps"]);
    mac.save_tree(&pid, "catalyst-maps");
}

#[test]
fn an_electron_page_is_switched_on_and_clicked() {
    let mut mac = Mac::take();
    let fields: String = (1..=20)
        .map(|n| format!("<label>Field {n} <input></label>"))
        .collect();
    let page = mac.write(
        "page.html",
        &format!(r#"<button onclick="document.title = 'Paid'">Pay</button>{fields}"#),
    );
    let app = target().join("electron/node_modules/electron/dist/Electron.app");
    let pid = mac.start(
        "com.github.Electron",
        &[
            "-a",
            app.to_str().unwrap(),
            "--args",
            page.to_str().unwrap(),
        ],
    );
    mac.ok(&pid, &["wait", r#"button "Pay""#, "--timeout", "60"]);
    mac.save_tree(&pid, "electron");
    mac.ok(&pid, &["click", r#"button "Pay""#]);
    mac.ok(&pid, &["wait", r#"window "Paid""#]);
}
