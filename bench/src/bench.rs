//! The kinds of measurement, and the tables that they fill.

use std::path::Path;
use std::process::Stdio;

use deskhand_testkit::{Desktop, Mcp, Process, find_ref, wait_for, wait_until};
use serde_json::{Value, json};

use crate::peers::{Cua, Libraries};
use crate::profile::Parties;
use crate::race::{Sample, race};

/// How much of a text must be in the outline, which shortens long ones.
const CHECKED_CHARS: usize = 40;

pub struct Bench {
    ours: Mcp,
    /// A second client, whose looks do not move the first one's baseline.
    onlooker: Mcp,
    cua: Cua,
    libraries: Libraries,
    apps: Vec<Process>,
    /// Each row with the rank of its kind.
    rows: Vec<(u8, String)>,
    profiles: Vec<(u8, String)>,
    checks: Vec<String>,
    pub desktop: Desktop,
}

#[derive(Clone, Copy)]
pub struct App {
    name: &'static str,
    pid: u32,
}

impl Bench {
    pub fn start(peers: &Path) -> Self {
        let desktop = Desktop::start();
        Self {
            ours: desktop.mcp(),
            onlooker: desktop.mcp(),
            cua: Cua::start(&desktop, peers),
            libraries: Libraries::start(&desktop, peers),
            apps: Vec::new(),
            rows: Vec::new(),
            profiles: Vec::new(),
            checks: Vec::new(),
            desktop,
        }
    }

    /// Takes over an app that has been started, once its outline has `needle`.
    pub fn adopt(&mut self, name: &'static str, process: Process, needle: &str) -> App {
        let pid = process.pid();
        self.apps.push(process);
        self.desktop.see_until(&pid.to_string(), needle);
        App { name, pid }
    }

    /// A browser goes on building a large page's tree for seconds after the page has loaded.
    pub fn wait_for_items(&self, app: App, count: usize) {
        wait_for("the whole list", || {
            let outline = self
                .desktop
                .deskhand(&["see", "--app", &app.pid.to_string()])
                .text();
            let unseen = count - outline.matches(" listitem").count();
            let is_whole = outline.contains(&format!("({unseen} more items"));
            is_whole.then_some(()).ok_or(outline)
        });
    }

    pub fn close_apps(&mut self) {
        self.apps.drain(..).for_each(|mut app| app.kill());
    }

    pub fn see(&mut self, app: App, target: f64) {
        let [ours, cua] = race(|turn| match turn {
            0 => self.timed("see", app, json!({})),
            _ => Sample::of(|| self.cua.see(app.pid)),
        });
        self.compare(
            0,
            &format!("`see`, {}", app.name),
            ours,
            ("cua-driver", cua),
            target,
        );
        self.check(app, "showing", |bench| bench.call("see", app, json!({})));
    }

    pub fn see_all(&mut self, app: App) {
        // An MCP reply is one page of the outline. The command line can give the whole tree at once.
        let pid = app.pid.to_string();
        let as_json = ["see", "--all", "--format", "json", "--app", &pid];
        let [ours, whole, xa11y, touchpoint] = race(|turn| match turn {
            0 => self.timed("see", app, json!({"all": true})),
            1 => Sample::profiled(&self.parties(app), || self.whole_output(&as_json)),
            2 => self.libraries.dump("xa11y", app.pid),
            _ => self.libraries.dump("touchpoint", app.pid),
        });
        let faster = match xa11y.seconds < touchpoint.seconds {
            true => ("xa11y", xa11y),
            false => ("touchpoint", touchpoint),
        };
        self.compare(1, &format!("`see --all`, {}", app.name), ours, faster, 8.0);
        self.compare(
            2,
            &format!("`see --all`, JSON by command line, {}", app.name),
            whole,
            faster,
            8.0,
        );
        self.check(app, "everything", |bench| bench.whole_output(&as_json));
    }

    /// Clicks a button that changes what the app shows. pyatspi confirms that every click did.
    pub fn click(&mut self, app: App, name: &str) {
        let needle = format!("button \"{name}\"");
        let target = find_ref(&self.call("see", app, json!({})), &needle);
        let [ours, cua] = race(|turn| {
            let before = self.libraries.words("showing", app.pid);
            let sample = match turn {
                0 => {
                    self.call("see", app, json!({}));
                    Sample::profiled(&self.parties(app), || {
                        let reply = self.ours.ok("click", json!({"target": target}));
                        let has_diff = reply.lines().any(|line| line.starts_with(['+', '-', '~']));
                        assert!(has_diff, "the reply shows no change: {reply}");
                        reply
                    })
                }
                _ => self.cua.click(app.pid, &needle),
            };
            wait_until("the click's effect", || {
                self.libraries.words("showing", app.pid) != before
            });
            sample
        });
        self.compare(
            3,
            &format!("Click and diff, {}", app.name),
            ours,
            ("cua-driver", cua),
            8.0,
        );
    }

    pub fn scaling(&mut self, small: App, large: App) {
        for (work, arguments) in [
            ("see", json!({})),
            ("see --all", json!({"all": true, "timeout": 80})),
        ] {
            let [few, many] =
                race(|turn| self.timed("see", [small, large][turn], arguments.clone()));
            let ratio = many.seconds / few.seconds;
            let work = format!("`{work}`, {}", large.name);
            let beside = format!("{}: {few}", small.name);
            let cells =
                format!("{work} | {many} | {beside} | {ratio:.1} times the time | at most 12");
            self.row(4, cells, ratio <= 12.0);
            self.note_profile(4, &work, many);
        }
        self.check(large, "showing", |it| it.call("see", large, json!({})));

        let peak = deskhand_testkit::kilobytes(self.desktop.service(), "VmHWM") / 1000;
        self.row(
            5,
            format!("The service's peak memory | {peak} MB | | | under 100 MB"),
            peak < 100,
        );
    }

    /// What a model reads for a look and these steps, beside a whole outline after each.
    pub fn task(&mut self, app: App, steps: [(&str, Value); 10], result: &str) {
        let mut read = self.call("see", app, json!({})).len();
        let mut whole = read;
        for (tool, arguments) in steps {
            read += self.call(tool, app, arguments).len();
            whole += self
                .onlooker
                .ok("see", json!({"app": app.pid.to_string()}))
                .len();
        }
        wait_for(result, || {
            let words = self.libraries.words("showing", app.pid);
            words
                .iter()
                .any(|word| word == result)
                .then_some(())
                .ok_or(format!("{words:?}"))
        });
        let (read, whole) = (read as f64 / 1e3, whole as f64 / 1e3);
        let sizes = format!(
            "{read:.1} KB | an outline a step: {whole:.1} KB | {:.1} times less",
            whole / read
        );
        self.row(
            6,
            format!("Ten steps, {} | {sizes} | 5", app.name),
            whole / read >= 5.0,
        );
    }

    /// `change` redraws the window before each round, or deskhand would reuse the text that it read.
    pub fn beside_ocr(&mut self, app: App, (tool, change): (&str, Value)) {
        let [tree, pixels] = race(|turn| match turn {
            0 => {
                self.call(tool, app, change.clone());
                self.timed("see", app, json!({}))
            }
            _ => self.timed("screenshot", app, json!({"ocr": true})),
        });
        self.compare(
            7,
            &format!("`see`, {}", app.name),
            tree,
            ("`screenshot --ocr`", pixels),
            1.0,
        );
    }

    pub fn print_tables(&mut self) {
        self.rows.sort_by_key(|(rank, _)| *rank);
        println!(
            "\n| Work | deskhand | Beside | Ratio | Target | Met |\n|---|---|---|---|---|---|"
        );
        self.rows.iter().for_each(|(_, row)| println!("{row}"));
        self.profiles.sort_by_key(|(rank, _)| *rank);
        println!("\n| Work | Elapsed ms | CPU ms: app | bus | service |\n|---|---|---|---|---|");
        self.profiles.iter().for_each(|(_, row)| println!("{row}"));
        println!(
            "\n| App | Scope | Texts that pyatspi finds | Missing from ours |\n|---|---|---|---|"
        );
        self.checks.iter().for_each(|check| println!("{check}"));
    }

    fn call(&mut self, tool: &str, app: App, mut arguments: Value) -> String {
        arguments["app"] = app.pid.to_string().into();
        self.ours.ok(tool, arguments)
    }

    fn timed(&mut self, tool: &str, app: App, arguments: Value) -> Sample {
        Sample::profiled(&self.parties(app), || self.call(tool, app, arguments))
    }

    /// Unlike the test kit's runner, this does not poll for the command's end.
    fn whole_output(&self, args: &[&str]) -> String {
        let mut command = self.desktop.deskhand_command(args);
        let output = command.stdout(Stdio::piped()).output().expect("it starts");
        assert!(output.status.success(), "{args:?} failed");
        String::from_utf8(output.stdout).expect("UTF-8")
    }

    fn parties(&self, app: App) -> Parties {
        let mut buses = self.desktop.processes();
        buses.retain(|(_, words)| words.first().is_some_and(|it| it.ends_with("dbus-daemon")));
        Parties {
            app: app.pid,
            buses: buses.into_iter().map(|(pid, _)| pid).collect(),
            service: self.desktop.service(),
        }
    }

    fn note_profile(&mut self, rank: u8, work: &str, sample: Sample) {
        let row = format!(
            "| {work} | {:.1} | {} |",
            sample.seconds * 1e3,
            sample.profile
        );
        eprintln!("{row}");
        self.profiles.push((rank, row));
    }

    fn compare(
        &mut self,
        rank: u8,
        work: &str,
        ours: Sample,
        (peer, theirs): (&str, Sample),
        target: f64,
    ) {
        let ratio = theirs.seconds / ours.seconds;
        let cells =
            format!("{work} | {ours} | {peer}: {theirs} | {ratio:.1} times faster | {target}");
        self.row(rank, cells, ratio >= target);
        self.note_profile(rank, work, ours);
    }

    fn row(&mut self, rank: u8, cells: String, met: bool) {
        let row = format!("| {cells} | {} |", if met { "yes" } else { "no" });
        eprintln!("{row}");
        self.rows.push((rank, row));
    }

    /// Counts what pyatspi finds and our reply lacks. Only letters and digits count, as escapes differ.
    fn check(&mut self, app: App, scope: &str, look: impl FnOnce(&mut Self) -> String) {
        let plain = |text: &str| -> String {
            let text = text.replace("\\n", "").to_lowercase();
            text.chars().filter(|c| c.is_alphanumeric()).collect()
        };
        // Some texts change by themselves, such as the memory figure in the name of a browser's tab.
        let before = self.libraries.words(scope, app.pid);
        let reply = plain(&look(self));
        let mut words = self.libraries.words(scope, app.pid);
        words.retain(|word| before.contains(word));
        words.sort();
        words.dedup();
        words.retain(|word| !plain(word).is_empty());
        let start = |word: &str| plain(word).chars().take(CHECKED_CHARS).collect::<String>();
        let missing: Vec<_> = words
            .iter()
            .filter(|word| !reply.contains(&start(word)))
            .collect();
        let some = &missing[..missing.len().min(12)];
        let check = format!(
            "| {} | {scope} | {} | {} {some:?} |",
            app.name,
            words.len(),
            missing.len()
        );
        eprintln!("{check}");
        self.checks.push(check.replace(" []", ""));
    }
}
