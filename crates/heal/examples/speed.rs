//! Compares the time to match whole trees with the baseline's time for 30 locators.
//!
//! `cargo run --release -p deskhand-heal --example speed`

use std::{hint::black_box, time::Instant};

use deskhand_heal::{Baseline, Caution, Element, heal};
use deskhand_tree::{Rect, Role};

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

/// The best of many short runs, which other load on the machine does not lengthen.
fn milliseconds(work: impl Fn()) -> f64 {
    let runs = (0..60).map(|_| {
        let start = Instant::now();
        work();
        start.elapsed().as_secs_f64() * 1000.0
    });
    runs.fold(f64::INFINITY, f64::min)
}

fn main() {
    let shapes: [(&str, Shape); 5] = [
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
    println!(
        "| Tree | Baseline, 30 locators | 3,000 elements | Ratio | 30,000 elements | Growth |"
    );
    println!("|---|---|---|---|---|---|");
    for (title, shape) in shapes {
        let [small, large] = [3_000, 30_000].map(|size| {
            let (old, new) = (shape(size, false), shape(size, true));
            milliseconds(|| drop(black_box(heal(&old, &new, Caution::Balanced))))
        });
        let (old, new) = (shape(3_000, false), shape(3_000, true));
        let baseline = milliseconds(|| {
            let baseline = Baseline::new(&old, &new);
            for locator in 0..30 {
                black_box(baseline.locate(locator * 97 + 2));
            }
        });
        let (ratio, growth) = (small / baseline, large / small);
        println!(
            "| {title} | {baseline:.1} ms | {small:.1} ms | {ratio:.2} | {large:.0} ms | {growth:.1}× |"
        );
    }
}
