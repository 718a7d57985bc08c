//! A private desktop, started and ended by `scripts/private-desktop`.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use crate::{Process, wait_for};

/// Embedded, because a desktop's user may not be allowed into the checkout.
const SCRIPT: &str = include_str!("../../../scripts/private-desktop");

/// Reports the desktop's environment, then lives until its input closes. That happens however the
/// test ends, even by SIGKILL, and the script then cleans up.
const KEEPER: &str = "env && echo && exec cat >/dev/null";

/// How a desktop differs from the usual one.
#[derive(Clone, Debug)]
pub struct Options {
    /// Width and height. `None` starts no X server, for a test that brings its own display.
    pub screen: Option<(u32, u32)>,
    /// Whether accessibility is already switched on.
    pub accessibility: bool,
    /// The user and group id to run everything as. Only root can choose one.
    pub user: Option<u32>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            screen: Some((1600, 1000)),
            accessibility: true,
            user: None,
        }
    }
}

/// A display, buses and a home folder of a test's own. Dropping it ends every process in it.
pub struct Desktop {
    script: Child,
    root: PathBuf,
    env: BTreeMap<String, OsString>,
    user: Option<u32>,
    pub(crate) binary: PathBuf,
}

impl Desktop {
    /// Starts an X11 desktop with a window manager and accessibility switched on.
    #[track_caller]
    pub fn start() -> Self {
        Self::with(Options::default())
    }

    #[track_caller]
    pub fn with(options: Options) -> Self {
        let mut script = Command::new("bash");
        script.args(["-c", SCRIPT, "private-desktop"]);
        match options.screen {
            Some((width, height)) => script.args(["--screen", &format!("{width}x{height}")]),
            None => script.arg("--no-screen"),
        };
        if !options.accessibility {
            script.arg("--accessibility-off");
        }
        if let Some(user) = options.user {
            script.uid(user).gid(user);
        }
        let mut script = script
            .args(["sh", "-c", KEEPER])
            .current_dir("/")
            // A test runner kills a test's whole group, and the script must outlive that.
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .expect("bash runs");

        let report = BufReader::new(script.stdout.take().expect("piped"));
        let mut env: BTreeMap<String, OsString> = (report.lines().map_while(Result::ok))
            .map_while(|line| line.split_once('=').map(|(k, v)| (k.into(), v.into())))
            .collect();
        env.remove("PWD");
        let Some(root) = env.get("PRIVATE_DESKTOP").map(PathBuf::from) else {
            panic!("the private desktop did not start: {:?}", script.wait());
        };

        let mut binary = crate::binary();
        if options.user.is_some() && binary.exists() {
            let reachable = root.join("deskhand");
            fs::hard_link(&binary, &reachable)
                .or_else(|_| fs::copy(&binary, &reachable).map(drop))
                .expect("the binary can be copied");
            binary = reachable;
        }
        Self {
            script,
            root,
            env,
            user: options.user,
            binary,
        }
    }

    /// The scratch home folder, which is also every command's working folder.
    pub fn home(&self) -> PathBuf {
        self.root.join("home")
    }

    /// The folder that holds the home folder, `run/` (`XDG_RUNTIME_DIR`), `tmp/` and the log.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The whole environment of commands in this desktop.
    pub fn env(&self) -> &BTreeMap<String, OsString> {
        &self.env
    }

    /// Sets a variable for all later commands.
    pub fn set_env(&mut self, name: &str, value: impl AsRef<OsStr>) {
        self.env.insert(name.into(), value.as_ref().into());
    }

    /// Removes a variable for all later commands.
    pub fn remove_env(&mut self, name: &str) {
        self.env.remove(name);
    }

    /// Writes a file under the home folder, with its parents, and returns its path.
    #[track_caller]
    pub fn write(&self, relative: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.home().join(relative);
        fs::create_dir_all(path.parent().expect("a file has a folder")).expect("a scratch folder");
        fs::write(&path, contents).expect("a scratch file");
        for made in path.ancestors().take_while(|made| *made != self.root) {
            if made.starts_with(&self.root) {
                std::os::unix::fs::chown(made, self.user, self.user).expect("a scratch file");
            }
        }
        path
    }

    /// Writes deskhand's settings file.
    #[track_caller]
    pub fn configure(&self, toml: &str) -> PathBuf {
        self.write(".config/deskhand/config.toml", toml)
    }

    /// Waits until a file under the home folder holds exactly this text.
    #[track_caller]
    pub fn wait_for_file(&self, relative: impl AsRef<Path>, expected: &str) {
        let path = self.home().join(relative);
        let what = format!("{} to hold {expected:?}", path.display());
        wait_for(&what, || match fs::read_to_string(&path) {
            Ok(text) if text == expected => Ok(()),
            other => Err(format!("{other:?}")),
        });
    }

    /// Every file of this desktop whose bytes contain `text`, relative to its [`root`](Self::root).
    #[track_caller]
    pub fn files_with(&self, text: &str) -> Vec<String> {
        let mut grep = self.command("grep");
        grep.args(["-rlsF", "--", text]).current_dir(&self.root);
        let found = crate::run(&mut grep).stdout;
        let mut files: Vec<_> = found.lines().map(String::from).collect();
        files.sort();
        files
    }

    /// A command with this desktop's environment and nothing of the test's.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .env_clear()
            .envs(&self.env)
            .current_dir(self.home())
            .stdin(Stdio::null())
            .stdout(append_to(self, "log"))
            .stderr(append_to(self, "log"));
        if let Some(user) = self.user {
            command.uid(user).gid(user);
        }
        command
    }

    /// Starts a [`command`](Self::command) in the background. What it prints goes to the log, unless
    /// it was redirected.
    #[track_caller]
    pub fn spawn(&self, command: &mut Command) -> Process {
        let process = Process::spawn(command.process_group(0));
        let line = format!("{}\n", process.pid());
        (append_to(self, "groups").write_all(line.as_bytes())).expect("a scratch file");
        process
    }

    /// Runs a program to its end, asserts that it succeeded, and returns its standard output.
    #[track_caller]
    pub fn run(&self, program: &str, args: &[&str]) -> String {
        crate::run(self.command(program).args(args)).ok()
    }

    /// What the desktop's parts and background processes have printed.
    pub fn log(&self) -> String {
        String::from_utf8_lossy(&fs::read(self.root.join("log")).unwrap_or_default()).into_owned()
    }

    /// The id and arguments of each live process that has this desktop's environment.
    pub fn processes(&self) -> Vec<(u32, Vec<String>)> {
        // Codex gives its MCP servers only the variables that they need.
        let marker = format!("XDG_RUNTIME_DIR={}/run", self.root.display());
        let words = |pid: u32, file: &str| -> Vec<String> {
            let bytes = fs::read(format!("/proc/{pid}/{file}")).unwrap_or_default();
            let text = String::from_utf8_lossy(&bytes);
            text.split_terminator('\0').map(String::from).collect()
        };
        (fs::read_dir("/proc").expect("Linux").flatten())
            .filter_map(|entry| entry.file_name().to_str()?.parse().ok())
            .filter(|&pid| words(pid, "environ").contains(&marker))
            .map(|pid| (pid, words(pid, "cmdline")))
            .collect()
    }
}

impl Drop for Desktop {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let log = self.log();
            let lines: Vec<_> = log.lines().filter(|line| !line.is_empty()).collect();
            let tail = lines[lines.len().saturating_sub(20)..].join("\n");
            eprintln!("--- end of the desktop's log\n{tail}");
            crate::x11::keep_screen_of_failure(self);
        }
        // This closes the keeper's input first.
        let _ = self.script.wait();
    }
}

fn append_to(desktop: &Desktop, name: &str) -> File {
    let file = File::options().append(true).open(desktop.root.join(name));
    file.expect("the desktop's folder exists")
}
