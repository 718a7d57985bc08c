//! Running and installed apps.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Stdio,
    time::{Duration, SystemTime},
};

use deskhand_tree::text::quote;
use objc2::rc::{Retained, autoreleasepool};
use objc2_app_kit::{
    NSApplicationActivationOptions, NSApplicationActivationPolicy, NSRunningApplication,
    NSWorkspace,
};
use objc2_foundation::{NSBundle, NSFileManager, NSString, NSURL};
use tokio::process::Command;

use crate::{
    Deadline, Error, ErrorKind, HANG_TIME, InstalledApp, Resource, Result, detach,
    macos::backend::system::RunningApp,
};

pub fn running() -> Vec<RunningApp> {
    let apps = NSWorkspace::sharedWorkspace().runningApplications();
    apps.iter().filter_map(|app| describe(&app)).collect()
}

pub fn with_pid(pid: u32) -> Option<RunningApp> {
    describe(&*find(pid)?)
}

pub fn frontmost() -> Option<u32> {
    let app = NSWorkspace::sharedWorkspace().frontmostApplication()?;
    app.processIdentifier().try_into().ok()
}

pub fn activate(pid: u32) {
    if let Some(app) = find(pid) {
        app.unhide();
        app.activateWithOptions(NSApplicationActivationOptions::empty());
    }
}

fn find(pid: u32) -> Option<Retained<NSRunningApplication>> {
    NSRunningApplication::runningApplicationWithProcessIdentifier(pid.try_into().ok()?)
}

fn describe(app: &NSRunningApplication) -> Option<RunningApp> {
    let path = |url: Retained<NSURL>| Some(PathBuf::from(url.path()?.to_string()));
    let started = app.launchDate().and_then(|date| {
        let since = Duration::try_from_secs_f64(date.timeIntervalSince1970()).ok()?;
        SystemTime::UNIX_EPOCH.checked_add(since)
    });
    (!app.isTerminated()).then_some(RunningApp {
        pid: app.processIdentifier().try_into().ok()?,
        name: text(app.localizedName()),
        id: text(app.bundleIdentifier()),
        bundle: app.bundleURL().and_then(path),
        program: app.executableURL().and_then(path),
        started,
        in_dock: app.activationPolicy() == NSApplicationActivationPolicy::Regular,
    })
}

fn text(string: Option<Retained<NSString>>) -> String {
    string.map_or_else(String::new, |string| string.to_string())
}

pub fn installed() -> Vec<InstalledApp> {
    let mut bundles = vec![PathBuf::from("/System/Library/CoreServices/Finder.app")];
    let folders = [
        "/Applications",
        "/System/Applications",
        "/System/Library/CoreServices/Applications",
    ];
    let own = dirs::home_dir().map(|home| home.join("Applications"));
    for folder in own.into_iter().chain(folders.map(PathBuf::from)) {
        collect_bundles(&folder, 2, &mut bundles);
    }
    let mut apps: Vec<_> = bundles.iter().filter_map(|path| bundle(path)).collect();
    apps.sort_by(|a, b| a.id.cmp(&b.id));
    apps.dedup_by(|a, b| a.id == b.id);
    apps
}

fn collect_bundles(folder: &Path, levels: u8, bundles: &mut Vec<PathBuf>) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let path = entry.path();
        if is_bundle(&path) {
            bundles.push(path);
        } else if levels > 1 {
            collect_bundles(&path, levels - 1, bundles);
        }
    }
}

pub fn is_bundle(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "app")
}

pub fn bundle(path: &Path) -> Option<InstalledApp> {
    let place = NSString::from_str(path.to_str()?);
    let id = NSBundle::bundleWithPath(&place)?.bundleIdentifier()?;
    let name = NSFileManager::defaultManager().displayNameAtPath(&place);
    Some(InstalledApp {
        name: name.to_string().trim_end_matches(".app").to_owned(),
        id: id.to_string(),
        aliases: vec![path.file_stem()?.to_str()?.to_owned()],
        kind: String::new(),
        icon: None,
    })
}

pub fn default_for(resource: &Resource) -> Option<InstalledApp> {
    let url = match &resource.file {
        Some(file) => NSURL::fileURLWithPath(&NSString::from_str(file.to_str()?)),
        None => NSURL::URLWithString(&NSString::from_str(&resource.text))?,
    };
    let app = NSWorkspace::sharedWorkspace().URLForApplicationToOpenURL(&url)?;
    bundle(Path::new(&app.path()?.to_string()))
}

/// Starts an app. A bundle goes through Launch Services, so that it has its own permissions and not
/// ours.
pub async fn launch(
    app: &str,
    resource: Option<&Resource>,
    deadline: &Deadline,
) -> Result<Option<u32>> {
    let (path, resource) = (Path::new(app), resource.map(|it| &it.text));
    let routes: &[&str] = match app.contains('/') {
        true if is_bundle(path) => &["-a"],
        true => &[],
        false => &["-b", "-a"],
    };
    for route in routes {
        let mut open = Command::new("/usr/bin/open");
        open.args([route, app]).args(resource).stdin(Stdio::null());
        let output = deadline.run(open.kill_on_drop(true).output()).await;
        let output = output.map_err(Error::after_sending)?;
        let output = output.map_err(|error| Error::failed(format!("cannot run open: {error}")))?;
        if output.status.success() {
            return Ok(pid_of(app, &deadline.at_most(HANG_TIME)).await);
        } else if path.is_absolute() && path.exists() {
            let (app, why) = (quote(app), String::from_utf8_lossy(&output.stderr));
            return Err(Error::failed(format!(
                "macOS did not open {app}: {}",
                quote(why.trim())
            )));
        }
    }
    let missing = || Error::new(ErrorKind::Gone, format!("there is no app {}", quote(app)));
    let mut program = Command::new(which::which(app).map_err(|_| missing())?);
    program.args(resource).stdin(Stdio::null());
    program.stdout(Stdio::null()).stderr(Stdio::null());
    detach(program.as_std_mut());
    let started = program.spawn();
    let failed = |error| Error::failed(format!("cannot start {}: {error}", quote(app)));
    Ok(started.map_err(failed)?.id())
}

async fn pid_of(wanted: &str, deadline: &Deadline) -> Option<u32> {
    let path = fs::canonicalize(wanted).ok();
    let name = wanted.trim_end_matches(".app");
    let is_it = |app: &RunningApp| {
        let stem = app.bundle.as_ref().and_then(|b| b.file_stem()?.to_str());
        let names = [app.id.as_str(), &app.name, stem.unwrap_or_default()];
        (path.is_some() && app.bundle == path)
            || app.id.eq_ignore_ascii_case(wanted)
            || names.iter().any(|known| known.eq_ignore_ascii_case(name))
    };
    while deadline.check().is_ok() {
        if let Some(app) = autoreleasepool(|_| running()).into_iter().find(is_it) {
            return Some(app.pid);
        }
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
    None
}
