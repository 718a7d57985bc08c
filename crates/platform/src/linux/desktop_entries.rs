//! Installed apps, from their desktop entries: what they are called and how they are started.

use std::{
    collections::HashSet,
    env, fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    sync::Arc,
    time::SystemTime,
};

use deskhand_tree::text::quote_start;
use freedesktop_desktop_entry::{DesktopEntry, Iter, current_desktop, get_languages_from_env};
use parking_lot::Mutex;

use super::{bridges, default_apps, display::process};
use crate::{
    App, AppKey, ByProcess, Deadline, Error, ErrorKind, InstalledApp, Resource, Result, Window,
    detach,
};

/// Programs that start many different apps, so their name identifies none.
const WRAPPERS: &[&str] = &[
    "env", "sh", "bash", "flatpak", "snap", "python", "python3", "java", "gjs", "electron", "wine",
];

/// Stands for a file or an address in a command. No real argument can hold this character.
const RESOURCE: &str = "\0";

/// The entries, read again when one of their folders changes.
#[derive(Default)]
pub struct Catalog(Mutex<(Stamps, Arc<[Entry]>)>);

/// When each folder was last changed.
type Stamps = Vec<Option<SystemTime>>;

struct Entry {
    app: InstalledApp,
    icon: String,
    class: String,
    program: String,
    command: Vec<String>,
    /// The command with [`RESOURCE`] in the place of what it opens.
    opening: Vec<String>,
    folder: Option<PathBuf>,
    /// Menus show it.
    listed: bool,
    is_terminal: bool,
    needs_terminal: bool,
}

/// A window, with what the window system knows of its owner.
#[derive(Clone)]
pub struct OwnedWindow {
    pub pid: u32,
    /// Its window class or app id, the most specific first.
    pub classes: Vec<String>,
    pub window: Window,
}

impl Catalog {
    pub fn installed(&self) -> Vec<InstalledApp> {
        let entries = self.entries();
        let listed = entries.iter().filter(|entry| entry.listed);
        let mut apps: Vec<_> = listed
            .map(|entry| InstalledApp {
                icon: icon_file(&entry.icon),
                ..entry.app.clone()
            })
            .collect();
        apps.sort_by_cached_key(|app| app.name.to_lowercase());
        apps
    }

    /// Groups windows, given front to back, into named apps.
    pub fn apps(&self, windows: Vec<OwnedWindow>) -> Vec<App> {
        let entries = self.entries();
        let mut apps: Vec<App> = Vec::new();
        for owned in &windows {
            if apps.iter().any(|app| app.pid == owned.pid) {
                continue;
            }
            let own: Vec<_> = windows.iter().filter(|it| it.pid == owned.pid).collect();
            // A dialog can have a class of its own, and the app's name should not follow it.
            let main = own.iter().find(|it| !it.window.dialog).unwrap_or(&owned);
            apps.push(App {
                frontmost: own.iter().any(|it| it.window.active),
                windows: own.iter().map(|it| it.window.clone()).collect(),
                ..named(&entries, owned.pid, &main.classes)
            });
        }
        apps.sort_by_key(|app| !app.frontmost);
        apps
    }

    pub fn is_terminal(&self, pid: u32, classes: &[String]) -> bool {
        let program = process::program(pid).unwrap_or_default();
        entry_of(&self.entries(), classes, &program).is_some_and(|entry| entry.is_terminal)
    }

    pub async fn default_app(
        &self,
        resource: &Resource,
        deadline: &Deadline,
    ) -> Result<Option<InstalledApp>> {
        let id = default_apps::id_for(resource, deadline).await?;
        let entries = self.entries();
        let entry = entries.iter().find(|it| Some(&it.app.id) == id.as_ref());
        Ok(entry.map(|entry| entry.app.clone()))
    }

    pub fn launch(&self, app: &str, resource: Option<&Resource>) -> Result<Option<u32>> {
        let entries = self.entries();
        let id = app.strip_suffix(".desktop").unwrap_or(app);
        let entry = entries.iter().find(|entry| entry.app.id == id);
        let words = match (entry, resource) {
            // Some terminals hand their command to a shell.
            (Some(entry), Some(_)) if entry.needs_terminal => {
                let name = quote_start(&entry.app.name, 80);
                let message = format!(
                    "{name} runs in a terminal, and is given no files. Name another app with --with"
                );
                return Err(Error::new(ErrorKind::Unsupported, message));
            }
            (Some(entry), Some(resource)) => entry.command_to_open(&resource.text),
            (None, Some(resource)) => vec![app.to_owned(), resource.text.clone()],
            (Some(entry), None) if entry.needs_terminal => [
                &["x-terminal-emulator".into(), "-e".into()],
                &entry.command[..],
            ]
            .concat(),
            (Some(entry), None) => entry.command.clone(),
            (None, None) => vec![app.to_owned()],
        };
        let name = words.first().map_or(app, String::as_str);
        let program = which::which(name).map_err(|_| {
            let name = quote_start(name, 80);
            Error::new(
                ErrorKind::Gone,
                format!("no app or program {name} is installed"),
            )
        })?;
        let mut command = Command::new(program);
        let folder = entry.and_then(|entry| entry.folder.clone());
        if let Some(folder) = folder.or_else(dirs::home_dir).filter(|it| it.is_dir()) {
            command.current_dir(folder);
        }
        command.args(words.iter().skip(1));
        bridges::request(&mut command);
        command.stdin(Stdio::null());
        command.stdout(Stdio::null()).stderr(Stdio::null());
        let mut child = detach(&mut command).spawn().map_err(|error| {
            Error::failed(format!("{} did not start: {error}", quote_start(name, 80)))
        })?;
        let pid = child.id();
        std::thread::spawn(move || child.wait());
        Ok(Some(pid))
    }

    fn entries(&self) -> Arc<[Entry]> {
        let folders: Vec<_> = data_folders().map(|it| it.join("applications")).collect();
        let changed = |folder: &PathBuf| fs::metadata(folder).ok()?.modified().ok();
        let stamps: Vec<_> = folders.iter().map(changed).collect();
        let mut cached = self.0.lock();
        if cached.0 != stamps {
            *cached = (stamps, read_entries(folders).into());
        }
        cached.1.clone()
    }
}

fn named(entries: &[Entry], pid: u32, classes: &[String]) -> App {
    let program = process::program(pid).unwrap_or_default();
    let entry = entry_of(entries, classes, &program).map(|entry| &entry.app);
    let known = (entry.into_iter()).flat_map(|app| [&app.name].into_iter().chain(&app.aliases));
    let mut seen = HashSet::new();
    let mut names = (known.chain(classes.iter().rev()).chain([&program]))
        .filter(|name| !name.is_empty() && seen.insert(name.to_lowercase()))
        .cloned();
    App {
        key: AppKey::of_process(pid),
        name: names.next().unwrap_or_else(|| "unnamed".into()),
        aliases: names.collect(),
        id: entry.map(|app| app.id.clone()).unwrap_or_default(),
        pid,
        ..App::default()
    }
}

fn entry_of<'a>(entries: &'a [Entry], classes: &[String], program: &str) -> Option<&'a Entry> {
    let by = |key: fn(&Entry) -> &str, name: &str| {
        let same = |entry: &&Entry| !name.is_empty() && key(entry).eq_ignore_ascii_case(name);
        // If several match, prefer the shortest command: not `mousepad --preferences`.
        (entries.iter().filter(same)).min_by_key(|entry| (!entry.listed, entry.command.len()))
    };
    let by_class = |key| classes.iter().find_map(|class| by(key, class));
    by_class(|entry| &entry.app.id)
        .or_else(|| by_class(|entry| &entry.class))
        .or_else(|| by_class(|entry| &entry.program))
        .or_else(|| by(|entry| &entry.program, program))
}

fn data_folders() -> impl Iterator<Item = PathBuf> {
    let shared = env::var_os("XDG_DATA_DIRS").filter(|folders| !folders.is_empty());
    let shared = shared.unwrap_or_else(|| "/usr/local/share:/usr/share".into());
    let shared: Vec<_> = env::split_paths(&shared).collect();
    dirs::data_dir().into_iter().chain(shared)
}

fn read_entries(folders: Vec<PathBuf>) -> Vec<Entry> {
    let languages = get_languages_from_env();
    let desktops = current_desktop().unwrap_or_default();
    let mut seen = HashSet::new();
    Iter::new(folders.into_iter())
        .filter_map(|path| {
            let text = fs::read_to_string(&path).ok()?;
            DesktopEntry::from_str(path, text.trim_start_matches('\u{feff}'), Some(&languages)).ok()
        })
        // The first entry with an id wins, even one that only marks the app as deleted.
        .filter(|entry| seen.insert(entry.id().to_owned()))
        .filter(|entry| entry.type_() == Some("Application") && !entry.hidden())
        .filter(|entry| entry.try_exec().is_none_or(|it| which::which(it).is_ok()))
        .filter_map(|entry| Entry::new(&entry, &languages, &desktops))
        .collect()
}

impl Entry {
    fn new(entry: &DesktopEntry, languages: &[String], desktops: &[String]) -> Option<Self> {
        let command = entry.parse_exec().ok()?;
        let program = Path::new(command.first()?).file_name()?.to_str()?;
        let program = if WRAPPERS.contains(&program) {
            ""
        } else {
            program
        };
        let name = entry.name(languages)?.into_owned();
        let english = entry.name::<&str>(&[]).unwrap_or_default();
        let here = |names: Vec<&str>| names.iter().any(|it| desktops.contains(&it.to_lowercase()));
        let aliases = [program, &english].into_iter();
        Some(Self {
            app: InstalledApp {
                id: entry.id().to_owned(),
                aliases: (aliases.filter(|alias| !alias.is_empty() && *alias != name))
                    .map(String::from)
                    .collect(),
                name,
                kind: entry.generic_name(languages).unwrap_or_default().into(),
                icon: None,
            },
            icon: entry.icon().unwrap_or_default().to_owned(),
            class: entry.startup_wm_class().unwrap_or_default().to_owned(),
            program: program.to_owned(),
            folder: entry.path().filter(|it| !it.is_empty()).map(PathBuf::from),
            listed: !entry.no_display()
                && entry.only_show_in().is_none_or(here)
                && !entry.not_show_in().is_some_and(here),
            is_terminal: (entry.categories()).is_some_and(|it| it.contains(&"TerminalEmulator")),
            needs_terminal: entry.terminal(),
            opening: entry.parse_exec_with_uris(&[RESOURCE], languages).ok()?,
            command,
        })
    }

    /// A command that names no place for the file gets it at its end.
    fn command_to_open(&self, resource: &str) -> Vec<String> {
        let mut words = self.opening.clone();
        match words.iter().skip(1).position(|word| word == RESOURCE) {
            Some(at) => words[at + 1] = resource.to_owned(),
            None => words.push(resource.to_owned()),
        }
        words
    }
}

/// Finds an icon's file in `hicolor`, where every app must install its icon whatever the theme.
fn icon_file(icon: &str) -> Option<PathBuf> {
    if icon.starts_with('/') {
        return Some(PathBuf::from(icon)).filter(|file| file.is_file());
    }
    let sizes = ["64x64", "128x128", "48x48", "256x256", "scalable", "32x32"];
    let places = sizes.map(|size| format!("icons/hicolor/{size}/apps"));
    data_folders().find_map(|folder| {
        (places.iter().map(String::as_str).chain(["pixmaps"]))
            .flat_map(|place| ["png", "svg"].map(|kind| format!("{place}/{icon}.{kind}")))
            .map(|file| folder.join(file))
            .find(|file| file.is_file())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(files: &[(&str, &str)]) -> Vec<Entry> {
        let root = tempfile::tempdir().unwrap();
        let folders = ["user", "system"].map(|it| root.path().join(it).join("applications"));
        folders
            .iter()
            .for_each(|it| fs::create_dir_all(it).unwrap());
        for (path, text) in files {
            fs::write(root.path().join(path), text).unwrap();
        }
        read_entries(folders.into())
    }

    const EDITOR: &str = "[Desktop Entry]\nType=Application\nName=Editor\nExec=edit --new %U\n";

    #[test]
    fn an_entry_reads_the_same_however_it_was_saved() {
        let windows = format!("\u{feff}{}\r\n", EDITOR.replace('\n', "\r\n"));
        for text in [EDITOR, &windows] {
            let entries = read(&[("user/applications/org.x.Editor.desktop", text)]);
            assert_eq!(entries[0].app.name, "Editor");
            assert_eq!(entries[0].app.id, "org.x.Editor");
            assert_eq!(entries[0].command, ["edit", "--new"]);
            assert_eq!(
                entries[0].command_to_open("/a b;%f"),
                ["edit", "--new", "/a b;%f"]
            );
        }
    }

    #[test]
    fn a_users_entry_can_delete_the_systems() {
        let entries = read(&[
            (
                "user/applications/a.desktop",
                "[Desktop Entry]\nHidden=true\n",
            ),
            ("system/applications/a.desktop", EDITOR),
        ]);
        assert!(entries.is_empty());
    }

    #[test]
    fn a_window_gets_the_plainest_entry_of_its_program_and_never_an_interpreters() {
        let entries = read(&[
            (
                "system/applications/a.desktop",
                &EDITOR.replace("--new", "--new --settings"),
            ),
            ("system/applications/b.desktop", EDITOR),
            (
                "system/applications/c.desktop",
                &EDITOR.replace("=edit", "=python3"),
            ),
        ]);
        assert_eq!(
            entry_of(&entries, &["Edit".into()], "").unwrap().app.id,
            "b"
        );
        assert!(entry_of(&entries, &["other".into()], "python3").is_none());
    }
}
