//! Other people's programs that we install on first use, at pinned versions, in the data folder.

use std::ffi::OsString;
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use deskhand_chat::{Code, Notice};
use deskhand_os::programs;
use tokio::process::Command;
use tokio::time::{sleep, timeout};

use crate::text;

/// The file that marks a finished install, so it is written last. It holds the path of the
/// interpreter, which a launcher that the desktop started may not have on its PATH.
const MARKER: &str = "installed-with";
const INSTALL_DEADLINE: Duration = Duration::from_secs(30 * 60);

#[derive(Debug, PartialEq)]
pub struct Package {
    pub(crate) label: &'static str,
    pub name: &'static str,
    pub version: &'static str,
    /// Its approximate size once installed.
    pub(crate) megabytes: u64,
    pub(crate) registry: Registry,
}

#[derive(Debug, PartialEq)]
pub(crate) enum Registry {
    Npm { script: &'static str },
    PyPi,
}

struct Interpreter {
    label: &'static str,
    program: &'static str,
    oldest: (u32, u32),
    missing: Code,
    remedy: &'static str,
}

/// The Claude adapter declares Node 22, but its pinned version needs nothing newer than import
/// attributes, and the tests run it on Node 20.
const NODE: Interpreter = Interpreter {
    label: "Node.js",
    program: "node",
    oldest: (20, 10),
    missing: Code::NoNode,
    remedy: "Install Node.js 22 or later with npm (`brew install node`, or see nodejs.org), then try again.",
};

const PYTHON: Interpreter = Interpreter {
    label: "Python",
    program: programs::PYTHON,
    oldest: (3, 10),
    missing: Code::NoPython,
    remedy: "Install Python 3.10 or later with its venv module (`brew install python`, or `apt install python3-venv`), then try again.",
};

impl Package {
    pub(crate) fn folder(&self, data: &Path) -> PathBuf {
        let name = self.name.trim_start_matches('@').replace('/', "-");
        data.join("packages")
            .join(format!("{name}-{}", self.version))
    }

    pub fn is_installed(&self, data: &Path) -> bool {
        self.folder(data).join(MARKER).exists()
    }

    /// Returns the command that runs the package, after installing it if need be. Dropping the
    /// future stops the install safely.
    pub async fn command(
        &self,
        data: &Path,
        progress: &(dyn Fn(String) + Sync),
    ) -> Result<Vec<OsString>, Notice> {
        let folder = self.folder(data);
        if !self.is_installed(data) {
            let interpreter = self.interpreter(&folder).await?;
            let install = self.install(&folder, &interpreter, progress);
            let result = timeout(INSTALL_DEADLINE, install).await;
            (result.unwrap_or_else(|_| Err("it took over half an hour".into()))).map_err(
                |why| {
                    Notice::error(
                        Code::InstallFailed,
                        format!("Could not install {}: {why}.", self.label),
                        "Check the network connection and the free disk space, then try again.",
                    )
                },
            )?;
        }
        Ok(match self.registry {
            Registry::Npm { script } => {
                let script = folder.join("node_modules").join(self.name).join(script);
                vec![self.interpreter(&folder).await?.into(), script.into()]
            }
            Registry::PyPi => vec![programs::in_venv(&folder, self.name).into()],
        })
    }

    /// Finds the first interpreter that is new enough to install and run the package.
    pub(crate) async fn interpreter(&self, folder: &Path) -> Result<PathBuf, Notice> {
        let wanted = match self.registry {
            Registry::Npm { .. } => NODE,
            Registry::PyPi => PYTHON,
        };
        let mut candidates: Vec<_> = (which::which_all(wanted.program).into_iter())
            .flatten()
            .collect();
        candidates.extend(fs::read_to_string(folder.join(MARKER)).map(PathBuf::from));
        let usual = programs::USUAL_FOLDERS.iter().map(Path::new);
        candidates.extend(usual.map(|folder| folder.join(wanted.program)));
        let mut found = "it is not installed".to_string();
        for candidate in candidates {
            match version_of(&candidate).await {
                Some(version) if version >= wanted.oldest => return Ok(candidate),
                Some((major, minor)) => {
                    found = format!("{} is {major}.{minor}", candidate.display());
                }
                None => {}
            }
        }
        let (major, minor) = wanted.oldest;
        Err(Notice::error(
            wanted.missing,
            format!(
                "{} {major}.{minor} or later is needed for {}, and {found}.",
                wanted.label, self.label
            ),
            wanted.remedy,
        ))
    }

    async fn install(
        &self,
        folder: &Path,
        interpreter: &Path,
        progress: &(dyn Fn(String) + Sync),
    ) -> Result<(), String> {
        let failed = |error: std::io::Error| format!("{}: {error}", folder.display());
        let report = || {
            let (label, version, total) = (self.label, self.version, self.megabytes);
            let done = (size_of_folder(folder) >> 20).min(total);
            progress(format!(
                "Installing {label} {version}: {done} of about {total} MB"
            ));
        };
        let packages = folder.parent().unwrap_or(folder);
        fs::create_dir_all(packages).map_err(failed)?;
        let lock = File::create(folder.with_added_extension("lock")).map_err(failed)?;
        while let Err(error) = lock.try_lock() {
            if let TryLockError::Error(error) = error {
                return Err(failed(error));
            }
            report();
            sleep(Duration::from_millis(500)).await;
        }
        if folder.join(MARKER).exists() {
            return Ok(());
        }
        if folder.exists() {
            fs::remove_dir_all(folder).map_err(failed)?;
        }
        fs::create_dir(folder).map_err(failed)?;
        for step in self.steps(folder, interpreter)? {
            let mut running = std::pin::pin!(run(step));
            loop {
                report();
                if let Ok(result) = timeout(Duration::from_secs(1), &mut running).await {
                    break result?;
                }
            }
        }
        let interpreter = interpreter.as_os_str().as_encoded_bytes();
        fs::write(folder.join(MARKER), interpreter).map_err(failed)
    }

    fn steps(&self, folder: &Path, interpreter: &Path) -> Result<Vec<Command>, String> {
        let (name, version) = (self.name, self.version);
        match self.registry {
            Registry::Npm { .. } => {
                // npm runs on the first `node` of the PATH, which must be the one that we chose.
                let path = std::env::var_os("PATH").unwrap_or_default();
                let folders = (interpreter.parent().map(PathBuf::from).into_iter())
                    .chain(std::env::split_paths(&path));
                let path = std::env::join_paths(folders).map_err(|error| error.to_string())?;
                let npm = which::which_in("npm", Some(&path), folder)
                    .map_err(|_| "npm is not installed; it comes with Node.js")?;
                let mut npm = Command::new(npm);
                npm.env("PATH", path).current_dir(folder);
                // The agents' own binaries come as optional dependencies.
                npm.args(["install", "--ignore-scripts", "--include=optional"]);
                npm.args(["--engine-strict=false", "--no-audit", "--no-fund"]);
                npm.args(["--loglevel=error", "--fetch-retries=1", "--prefix"]);
                npm.arg(folder).arg(format!("{name}@{version}"));
                Ok(vec![npm])
            }
            Registry::PyPi => {
                let mut venv = Command::new(interpreter);
                venv.args(["-m", "venv"]).arg(folder);
                let mut pip = Command::new(programs::in_venv(folder, "python"));
                pip.args(["-m", "pip", "install", "--quiet", "--no-compile"]);
                pip.args(["--no-input", "--disable-pip-version-check"]);
                pip.arg(format!("{name}=={version}"));
                Ok(vec![venv, pip])
            }
        }
    }
}

async fn run(mut command: Command) -> Result<(), String> {
    let output = command.stdin(Stdio::null()).kill_on_drop(true).output();
    let output = output.await.map_err(|error| error.to_string())?;
    if output.status.success() {
        return Ok(());
    }
    let said = String::from_utf8_lossy(&[output.stderr, output.stdout].concat()).into_owned();
    match said.trim() {
        "" => Err(format!("its installer failed ({})", output.status)),
        said => Err(text::one_line(said, 400)),
    }
}

async fn version_of(program: &Path) -> Option<(u32, u32)> {
    let mut command = Command::new(program);
    command.arg("--version").stdin(Stdio::null());
    let output = timeout(Duration::from_secs(20), command.kill_on_drop(true).output());
    let output = String::from_utf8(output.await.ok()?.ok()?.stdout).ok()?;
    let mut parts = (output.trim_start_matches(|c: char| !c.is_ascii_digit())).split('.');
    Some((parts.next()?.parse().ok()?, parts.next()?.parse().ok()?))
}

fn size_of_folder(folder: &Path) -> u64 {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries
        .map(|entry| match entry.metadata() {
            Ok(metadata) if metadata.is_dir() => size_of_folder(&entry.path()),
            metadata => metadata.map_or(0, |metadata| metadata.len()),
        })
        .sum()
}
