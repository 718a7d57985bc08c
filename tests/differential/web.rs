//! Pages that show the controls of popular libraries, in Chromium and Firefox.

use std::{fs, path::Path, process::Command};

use deskhand_testkit::{Desktop, Page, Process, wait_until};
use serde_json::{Value, json};

use crate::{
    probe::Probe,
    tally::Tally,
    twins::{Plan, Scene},
};

const SOURCES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/differential/web");
const BUILT: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/differential");
const TITLE: &str = "Controls";

/// Some of the modules in `web`, and the npm packages that they need.
struct Bundle {
    name: &'static str,
    modules: &'static [&'static str],
    /// `None` for all that `package.json` lists.
    packages: Option<&'static [&'static str]>,
}

const LIGHT: Bundle = Bundle {
    name: "light",
    modules: &["html", "jquery-ui"],
    packages: Some(&["esbuild", "jquery", "jquery-ui"]),
};
const WHOLE: Bundle = Bundle {
    name: "whole",
    modules: &[
        "html",
        "antd",
        "bootstrap",
        "jquery-ui",
        "mui",
        "radix",
        "react-select",
        "shoelace",
        "tom-select",
    ],
    packages: None,
};

#[track_caller]
fn output_of(command: &mut Command) -> String {
    let output = command.output().expect("npm is installed");
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).expect("it writes text")
}

impl Bundle {
    /// Installs the packages in the build folder, unless they are there, and gives the script.
    fn build(&self) -> String {
        let folder = Path::new(BUILT).join(self.name);
        fs::create_dir_all(&folder).expect("a build folder");
        let lock = fs::File::create(folder.join("lock")).expect("a lock file");
        lock.lock().expect("the lock");
        let mut manifest: Value =
            serde_json::from_str(include_str!("web/package.json")).expect("JSON");
        let versions = manifest["dependencies"].as_object_mut().expect("a list");
        versions.retain(|name, _| self.packages.is_none_or(|names| names.contains(&&**name)));
        let (manifest, stamp) = (manifest.to_string(), folder.join("installed"));
        if fs::read_to_string(&stamp).ok().as_ref() != Some(&manifest) {
            fs::write(folder.join("package.json"), &manifest).expect("a manifest");
            let install = ["install", "--ignore-scripts", "--no-audit", "--no-fund"];
            output_of(Command::new("npm").args(install).current_dir(&folder));
            fs::write(stamp, manifest).expect("a stamp");
        }
        let imports = self
            .modules
            .iter()
            .map(|name| format!("import {:?};", format!("{SOURCES}/{name}")));
        fs::write(folder.join("main.js"), String::from_iter(imports)).expect("an entry point");
        let packages = folder.join("node_modules");
        let mut esbuild = Command::new(packages.join(".bin/esbuild"));
        esbuild.args([
            "--bundle",
            "--minify",
            "--jsx=automatic",
            "--loader:.css=text",
        ]);
        output_of(
            esbuild
                .arg(folder.join("main.js"))
                .env("NODE_PATH", packages),
        )
    }
}

/// Passes requests on to `probe.js`.
struct PageProbe {
    page: Page,
    pid: u32,
}

impl Probe for PageProbe {
    fn ask(&self, request: &str) -> Option<Value> {
        Some(match request {
            "app" => self.pid.to_string().into(),
            // A control is not there until its trial shows it.
            _ if request.starts_with("locate") && !request.contains('{') => Value::Null,
            _ => self.page.eval(&format!("probe({})", json!(request))),
        })
    }
}

type Browser = fn(&Desktop, &Page) -> Process;

fn compare(name: &str, browser: Browser, bundle: &Bundle, sample: Option<usize>) -> Tally {
    let body = format!("<script>{}</script>", bundle.build());
    let start = |desktop: &mut Desktop| -> Box<dyn Probe> {
        let page = Page::serve(TITLE, &body);
        let pid = browser(desktop, &page).pid();
        let probe = PageProbe { page, pid };
        // A page learns where it is on the screen from the pointer.
        let window = desktop.wait_for_window(TITLE);
        wait_until("the page to see the pointer", || {
            for x in ["600", "610"] {
                desktop.xdotool(&["mousemove", "--window", &window, x, "500"]);
            }
            probe.ask("corner") != Some(Value::Null)
        });
        Box::new(probe)
    };
    let mut tally = Tally::default();
    let plan = Plan {
        sample,
        ..Plan::default()
    };
    Scene {
        name,
        start: &start,
        plan,
    }
    .run(&mut tally);
    tally
}

#[test]
fn a_sample_in_chromium() {
    compare("Chromium", Desktop::chromium, &LIGHT, Some(5)).assert_all_same(4);
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn chromium() {
    compare("Chromium", Desktop::chromium, &WHOLE, None).assert_faithful("Chromium");
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn firefox() {
    compare("Firefox", Desktop::firefox, &WHOLE, None).assert_faithful("Firefox");
}
