//! Compares the time to match whole trees with the baseline's time for 30 locators, and gives
//! the memory that matching takes.
//!
//! `cargo run --release -p deskhand-heal --example speed`

use std::{env, fs, hint::black_box, process::Command, time::Instant};

use deskhand_heal::{Baseline, Caution, Element, heal};
use deskhand_tree::{Rect, Role};

const SIZES: [usize; 2] = [3_000, 30_000];
const ROUNDS: usize = 30;

/// A window of about `size` elements. `changed` rewords, removes and moves some of them.
type Shape = fn(size: usize, changed: bool) -> Element;

fn placed(role: Role, name: String, column: usize, row: usize) -> Element {
    Element {
        bounds: Some(Rect::new(column as i32 * 90, row as i32 * 24, 88, 22)),
        ..Element::new(role, name)
    }
}

fn window(children: impl Iterator<Item = Element>) -> Element {
    Element::new(Role::Window, "Benchmark").with_children(children)
}

fn panels(size: usize, changed: bool) -> Element {
    window((0..size / 100).map(|panel| {
        let buttons = (0..100).filter(|button| !changed || button % 30 != 7);
        placed(Role::Generic, String::new(), panel, 0).with_children(buttons.map(|button| {
            let suffix = if changed && button % 10 == 3 {
                " now"
            } else {
                ""
            };
            let row = button + if changed && button % 10 == 5 { 4 } else { 0 };
            placed(
                Role::Button,
                format!("Action {panel} {button}{suffix}"),
                panel,
                row,
            )
        }))
    }))
}

fn rows(size: usize, changed: bool, title: fn(usize) -> String) -> Element {
    let numbers = (0..size / 4).filter(|number| !changed || number % 50 != 7);
    let rows = numbers.enumerate().map(|(row, number)| {
        placed(Role::Row, String::new(), 0, row).with_children([
            placed(Role::Cell, title(number), 0, row),
            placed(Role::CheckBox, String::new(), 1, row),
            placed(Role::Button, "Delete".into(), 2, row),
        ])
    });
    window([Element::new(Role::Table, "Orders").with_children(rows)].into_iter())
}

fn list(size: usize, name: impl Fn(usize) -> String) -> Element {
    window((0..size).map(|row| placed(Role::Button, name(row), 0, row)))
}

const SHAPES: [(&str, Shape); 5] = [
    ("Panels of buttons", panels),
    ("Rows that differ in one cell", |size, changed| {
        rows(size, changed, |number| format!("Order {number}"))
    }),
    ("Identical rows", |size, changed| {
        rows(size, changed, |_| "Untitled order".into())
    }),
    ("One list, shuffled", |size, changed| {
        list(size, |row| {
            format!("Photo {}", if changed { row * 7919 % size } else { row })
        })
    }),
    ("One list, all replaced", |size, changed| {
        list(size, |row| {
            format!("{} {row}", if changed { "Letter" } else { "Photo" })
        })
    }),
];

/// The mean time of one of `count` runs in a row.
fn milliseconds(count: usize, work: impl Fn()) -> f64 {
    let start = Instant::now();
    (0..count).for_each(|_| work());
    start.elapsed().as_secs_f64() * 1000.0 / count as f64
}

/// The times of the baseline and of both sizes, each the best of its rounds. A round matches as
/// many elements at one size as at the other, so that other load disturbs both alike.
fn best_times(shape: Shape) -> [f64; 3] {
    let trees = SIZES.map(|size| (size, shape(size, false), shape(size, true)));
    let rounds = (0..ROUNDS).map(|_| {
        let baseline = milliseconds(1, || {
            let baseline = Baseline::new(&trees[0].1, &trees[0].2);
            for locator in 0..30 {
                black_box(baseline.locate(locator * 97 + 2));
            }
        });
        let [small, large] = trees.each_ref().map(|(size, old, new)| {
            milliseconds(SIZES[1] / size, || {
                drop(black_box(heal(old, new, Caution::Balanced)))
            })
        });
        [baseline, small, large]
    });
    rounds.fold([f64::INFINITY; 3], |best, round| {
        [0, 1, 2].map(|at| best[at].min(round[at]))
    })
}

/// A figure of `/proc/self/status`. Only Linux has them.
fn megabytes(figure: &str) -> Option<f64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find(|line| line.starts_with(figure))?;
    Some(line.split_whitespace().nth(1)?.parse::<f64>().ok()? / 1024.0)
}

/// How far one match raises the peak of resident memory above that of the two trees.
fn print_peak(shape: Shape, size: usize) {
    let (old, new) = (shape(size, false), shape(size, true));
    let before = megabytes("VmHWM");
    black_box(heal(&old, &new, Caution::Balanced));
    match before.zip(megabytes("VmHWM")) {
        Some((before, after)) => print!("{:.1} MB", after - before),
        None => print!("unknown"),
    }
}

/// Asks a new process, whose heap holds nothing that earlier runs have freed.
fn peak(shape: usize, size: usize) -> String {
    let mut command = Command::new(env::current_exe().expect("this program has a path"));
    command.args([shape, size].map(|number| number.to_string()));
    let output = command.output().expect("this program starts again");
    String::from_utf8_lossy(&output.stdout).into_owned()
}

fn main() {
    let numbers = Vec::from_iter(env::args().filter_map(|word| word.parse::<usize>().ok()));
    if let [shape, size] = numbers[..] {
        return print_peak(SHAPES[shape].1, size);
    }
    // After freeing a block this large, glibc keeps its heap between runs at both sizes. Otherwise it
    // does so only at the small one, and the large one alone pays for fresh pages.
    drop(black_box(vec![0_u8; 30 << 20]));
    println!(
        "| Tree | Baseline, 30 locators | 3,000 elements | 30,000 elements | Growth | Peak memory |"
    );
    println!("|---|---|---|---|---|---|");
    for (number, (title, shape)) in SHAPES.into_iter().enumerate() {
        let [baseline, small, large] = best_times(shape);
        let growth = large / small;
        let peaks = SIZES.map(|size| peak(number, size)).join(", ");
        println!(
            "| {title} | {baseline:.1} ms | {small:.1} ms | {large:.0} ms | {growth:.1}× | {peaks} |"
        );
    }
}
