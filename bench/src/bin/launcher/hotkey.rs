//! Each contender is opened, typed into and closed in turn, over an editor.

use std::fs;
use std::thread::sleep;
use std::time::{Duration, Instant};

use deskhand_testkit::{Desktop, kilobytes, wait_until};

use crate::screen::Screen;

const ROUNDS: usize = 31;
/// Lets whatever a step set off come to an end.
const PAUSE: Duration = Duration::from_millis(400);
const REST: Duration = Duration::from_secs(10);

// Keycodes of Xvfb's keyboard.
const SUPER: u8 = 133;
const J: u8 = 44;
const X: u8 = 53;
const BACKSPACE: u8 = 22;
const ESCAPE: u8 = 9;

struct Contender<'a> {
    open: &'a dyn Fn(),
    corner: (i16, i16),
    /// The field's pixels when it is empty, and with one letter in it.
    looks: [Vec<u8>; 2],
    /// The times until each of those.
    milliseconds: [Vec<f64>; 2],
}

impl<'a> Contender<'a> {
    fn learn(screen: &Screen, open: &'a dyn Fn()) -> Self {
        let behind = screen.top_corner();
        open();
        wait_until("a bar to open", || screen.top_corner() != behind);
        sleep(PAUSE);
        let corner = screen.top_corner();
        let empty = screen.field(corner);
        screen.press(&[X]);
        wait_until("a letter to show", || screen.field(corner) != empty);
        sleep(PAUSE);
        let looks = [empty, screen.field(corner)];
        close(screen);
        Self {
            open,
            corner,
            looks,
            milliseconds: Default::default(),
        }
    }

    fn round(&mut self, screen: &Screen) {
        let started = Instant::now();
        (self.open)();
        screen.wait_for(self.corner, &self.looks[0]);
        self.milliseconds[0].push(started.elapsed().as_secs_f64() * 1e3);
        screen.press(&[X]);
        screen.wait_for(self.corner, &self.looks[1]);
        self.milliseconds[1].push(started.elapsed().as_secs_f64() * 1e3);
        close(screen);
    }
}

fn close(screen: &Screen) {
    screen.press(&[BACKSPACE]);
    screen.press(&[ESCAPE]);
    sleep(PAUSE);
}

fn median(values: &mut [f64]) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// The time that its threads have run for.
fn cpu_milliseconds(pid: u32) -> f64 {
    let threads = fs::read_dir(format!("/proc/{pid}/task")).unwrap().flatten();
    let nanoseconds = threads.filter_map(|thread| {
        let text = fs::read_to_string(thread.path().join("schedstat")).ok()?;
        text.split(' ').next()?.parse::<f64>().ok()
    });
    nanoseconds.sum::<f64>() / 1e6
}

pub fn run() {
    let desktop = Desktop::start();
    desktop.write(".local/share/deskhand/launcher-has-run", "");
    desktop.launch("mousepad", &[], "Mousepad");
    let launcher = desktop.spawn(&mut desktop.deskhand_command(&["launcher", "--verbose"]));
    wait_until("the launcher", || {
        desktop.log().contains("The launcher is running")
    });
    sleep(5 * PAUSE);

    let screen = Screen::of(&desktop);
    let hotkey = || screen.press(&[SUPER, J]);
    // Started directly, which spares it the time that a window manager takes to run a binding.
    let start_rofi = || drop(desktop.spawn(desktop.command("rofi").args(["-show", "drun"])));
    let mut ours = Contender::learn(&screen, &hotkey);
    let mut rofi = Contender::learn(&screen, &start_rofi);
    for _ in 0..ROUNDS {
        // As it ends it moves the focus, which would hide the bar.
        wait_until("rofi to end", || {
            let processes = desktop.processes();
            !processes
                .iter()
                .any(|(_, words)| words.iter().any(|word| word == "drun"))
        });
        ours.round(&screen);
        rofi.round(&screen);
    }

    println!("| Median of {ROUNDS} | deskhand | rofi | Ratio |\n|---|---|---|---|");
    for (index, what) in [
        "Until the bar is on the screen",
        "Until a letter typed then shows",
    ]
    .into_iter()
    .enumerate()
    {
        let [ours, rofi] = [&mut ours, &mut rofi].map(|it| median(&mut it.milliseconds[index]));
        println!(
            "| {what} | {ours:.1} ms | {rofi:.1} ms | {:.2} |",
            ours / rofi
        );
    }
    let log = desktop.log();
    let handled = log.lines().filter_map(|line| {
        line.split_once("hotkey handled in ")?
            .1
            .strip_suffix(" µs")?
            .parse()
            .ok()
    });
    let mut handled: Vec<f64> = handled.collect();
    let usual = median(&mut handled) / 1e3;
    println!(
        "\nIn the handler: {usual:.1} ms, at worst {:.1} ms",
        handled[handled.len() - 1] / 1e3
    );

    sleep(5 * PAUSE);
    let before = cpu_milliseconds(launcher.pid());
    sleep(REST);
    let used = (cpu_milliseconds(launcher.pid()) - before).max(0.0);
    let [own, service] =
        [launcher.pid(), desktop.service()].map(|pid| kilobytes(pid, "VmRSS") / 1000);
    println!(
        "Hidden: {used:.1} ms of CPU in {REST:?}, {own} MB resident; the service holds {service} MB"
    );
}
