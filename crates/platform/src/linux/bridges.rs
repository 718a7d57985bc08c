//! The bridges to AT-SPI that GTK 2 and Java load only on request: how to request them for an app
//! that is started, and what to advise about an app that has no tree.

use std::{
    env,
    fs::{self, File},
    io::Read,
    path::{Path, PathBuf},
    process::Command,
};

use super::quirks::{Quirk, Toolkit};

/// GTK 3 passes over these, and GTK 2 starts without them if they are not installed.
const GTK_MODULES: [&str; 2] = ["gail", "atk-bridge"];
const JAVA_PROPERTY: &str = "javax.accessibility.assistive_technologies";
/// Where Debian, Fedora and openSUSE install Java's bridge.
const JAVA_WRAPPERS: [&str; 3] = [
    "/usr/share/java/java-atk-wrapper.jar",
    "/usr/lib64/java-atk-wrapper/java-atk-wrapper.jar",
    "/usr/lib/java-atk-wrapper/java-atk-wrapper.jar",
];
/// The folders in which apps ship a Java runtime of their own.
const BUNDLED_RUNTIMES: [&str; 6] = ["jre", "jbr", "jdk", "java", "runtime", "lib/runtime"];
const MAX_SCRIPT_BYTES: u64 = 64 * 1024;

/// Adds the variables that give the command's app a tree, and keeps what the user has set.
pub fn request(command: &mut Command) {
    let own = env::var("GTK_MODULES").unwrap_or_default();
    let others = (own.split(':')).filter(|it| !it.is_empty() && !GTK_MODULES.contains(it));
    let modules = Vec::from_iter(others.chain(GTK_MODULES));
    command.env("GTK_MODULES", modules.join(":"));

    let own = env::var("JAVA_TOOL_OPTIONS").unwrap_or_default();
    let words = [command.get_program()]
        .into_iter()
        .chain(command.get_args());
    let words = Vec::from_iter(words.map(|word| word.to_string_lossy().into_owned()));
    // Java refuses to start if it is told to load a bridge that it cannot load.
    if !own.contains(JAVA_PROPERTY)
        && let Some(wrapper) = JAVA_WRAPPERS.iter().find(|it| Path::new(it).is_file())
        && java_runtime(&words).is_some_and(|home| has_wrapper_library(&home))
    {
        let options = format!(
            "{own} -D{JAVA_PROPERTY}=org.GNOME.Accessibility.AtkWrapper -Xbootclasspath/a:{wrapper}"
        );
        command.env("JAVA_TOOL_OPTIONS", options.trim_start());
    }
}

fn has_wrapper_library(home: &Path) -> bool {
    let folders = ["lib", "lib/amd64", "lib/aarch64"];
    (folders.iter()).any(|folder| home.join(folder).join("libatk-wrapper.so").is_file())
}

/// Finds the folder of the Java runtime that a command will start. `None` if it starts none, or one
/// that cannot be told beforehand.
fn java_runtime(words: &[String]) -> Option<PathBuf> {
    let home_of = |java: &str| {
        let program = fs::canonicalize(which::which(java).ok()?).ok()?;
        Some(program.parent()?.parent()?.to_owned())
    };
    let is_java = |word: &&str| *word == "java" || word.ends_with("/bin/java");
    let mut parts = words.iter().flat_map(|word| word.split_whitespace());
    if let Some(java) = parts.find(is_java) {
        return home_of(java);
    }
    // A script can follow `env` or `sh`.
    let files = words.iter().filter_map(|word| which::which(word).ok());
    let mut scripts = files.filter_map(|file| read_script(&fs::canonicalize(file).ok()?));
    let (script, text) = scripts.find(|(_, text)| text.to_lowercase().contains("java"))?;
    let mut beside = (script.ancestors().skip(1).take(2))
        .flat_map(|folder| BUNDLED_RUNTIMES.map(|name| folder.join(name).join("bin/java")));
    if beside.any(|java| java.is_file()) {
        return None;
    }
    let parts = text.split(|c: char| c.is_whitespace() || "\"'=".contains(c));
    let mut paths = parts.filter(|part| part.starts_with('/') && is_java(part));
    let chosen = env::var_os("JAVA_HOME").map(PathBuf::from);
    match paths.find_map(home_of) {
        Some(home) => Some(home),
        // The script may go by either, so the one without the bridge decides.
        None => (chosen.filter(|home| !has_wrapper_library(home))).or_else(|| home_of("java")),
    }
}

fn read_script(file: &Path) -> Option<(PathBuf, String)> {
    let mut start = Vec::new();
    let mut limited = File::open(file).ok()?.take(MAX_SCRIPT_BYTES);
    limited.read_to_end(&mut start).ok()?;
    let text = String::from_utf8_lossy(&start).into_owned();
    text.starts_with("#!").then(|| (file.to_owned(), text))
}

/// Says how an app with no tree can get one, going by the libraries that it has loaded.
pub fn remedy(pid: u32) -> &'static str {
    let libraries = fs::read_to_string(format!("/proc/{pid}/maps")).unwrap_or_default();
    let uses = |library: &str| libraries.contains(library);
    if Toolkit::of_process(pid).has(Quirk::BuildsTreeOnDemand) || uses("/libxul.so") {
        "A browser or Electron app gets one when it is started again"
    } else if uses("/libawt_xawt.so") {
        "A Java app gets one when it is closed and started with open, if its runtime has the ATK \
         wrapper (on Debian, the package libatk-wrapper-java-jni)"
    } else if uses("/libgtk-x11-2.0.so") {
        "A GTK 2 app gets one when it is closed and started with open, if the modules gail and \
         atk-bridge are installed (on Debian, the packages libgail-common and libatk-adaptor)"
    } else if uses("/libQt5Gui.so") || uses("/libQt6Gui.so") {
        "A Qt app gets one when it is started again with QT_LINUX_ACCESSIBILITY_ALWAYS_ON=1"
    } else if uses("/libgtk-3.so") || uses("/libgtk-4.so") {
        "A GTK app gets one when it is started again without NO_AT_BRIDGE and GTK_A11Y set"
    } else {
        "Its toolkit has none, so starting it again will not help"
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    fn program(path: PathBuf, text: &str) -> String {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
        path.display().to_string()
    }

    #[test]
    fn the_runtime_is_found_from_the_command_or_its_script_unless_the_app_brings_its_own() {
        let root = tempfile::tempdir().unwrap();
        let root = fs::canonicalize(root.path()).unwrap();
        let home = root.join("jvm/17");
        let java = program(home.join("bin/java"), "");
        let runs_java = format!("#!/bin/sh\nexec \"{java}\" -jar app.jar\n");
        let script = program(root.join("plain/bin/app"), &runs_java);
        let bundled = program(root.join("ide/bin/ide"), &runs_java);
        program(root.join("ide/jbr/bin/java"), "");
        let other = program(root.join("other/bin/app"), "#!/bin/sh\nexec editor\n");

        let runtime =
            |words: &[&str]| java_runtime(&Vec::from_iter(words.iter().map(|&it| it.into())));
        assert_eq!(runtime(&[&java, "-jar", "app.jar"]), Some(home.clone()));
        assert_eq!(runtime(&["env", "A=1", &script]), Some(home.clone()));
        assert_eq!(runtime(&[&bundled]), None);
        assert_eq!(runtime(&[&other]), None);
        assert!(!has_wrapper_library(&home));
    }
}
