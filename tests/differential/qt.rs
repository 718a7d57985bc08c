//! Qt's examples. Debian has them built for Qt 5, and with their sources, which also build with Qt 6.

use std::{fs, process::Command};

use deskhand_testkit::run;

use crate::{
    native::{BUILT, try_app},
    tally::Tally,
    twins::Plan,
};

/// The folder and the name of one of Qt 5's examples of widgets.
fn example(path: &str) -> (String, &str) {
    let architecture = run(Command::new("cc").arg("-print-multiarch")).ok();
    let folder = format!(
        "/usr/lib/{}/qt5/examples/widgets/{path}",
        architecture.trim()
    );
    (folder, path.rsplit('/').next().unwrap_or(path))
}

fn try_qt5(tally: &mut Tally, path: &str, plan: Plan) {
    let (folder, name) = example(path);
    try_app(tally, "qt_probe", &format!("{folder}/{name}"), plan);
}

fn try_qt6(tally: &mut Tally, path: &str, plan: Plan) {
    let (sources, name) = example(path);
    let folder = format!("{BUILT}/qt6-{name}");
    fs::create_dir_all(&folder).expect("a build folder");
    let project = format!("{sources}/{name}.pro");
    run(Command::new("qmake6")
        .args([&project, "CONFIG+=debug"])
        .current_dir(&folder))
    .ok();
    run(Command::new("make").current_dir(&folder)).ok();
    try_app(tally, "qt_probe", &format!("{folder}/{name}"), plan);
}

#[test]
fn a_sample() {
    let mut tally = Tally::default();
    let plan = Plan {
        sample: Some(6),
        ..Plan::default()
    };
    try_qt5(&mut tally, "itemviews/basicsortfiltermodel", plan);
    tally.assert_all_same(5);
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn qt5() {
    let (mut tally, all) = (Tally::default(), Plan::default());
    try_qt5(&mut tally, "gallery", all);
    try_qt5(
        &mut tally,
        "widgets/calculator",
        Plan {
            sample: Some(6),
            ..all
        },
    );
    try_qt5(&mut tally, "widgets/groupbox", all);
    try_qt5(
        &mut tally,
        "widgets/groupbox",
        Plan {
            background: true,
            sample: Some(6),
            ..all
        },
    );
    try_qt5(&mut tally, "itemviews/basicsortfiltermodel", all);
    try_qt5(&mut tally, "widgets/lineedits", all);
    try_qt5(&mut tally, "widgets/sliders", all);
    try_qt5(
        &mut tally,
        "mainwindows/menus",
        Plan {
            only: &["Edit > Format"],
            ..all
        },
    );
    tally.assert_faithful("Qt 5");
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn qt6() {
    let (mut tally, all) = (Tally::default(), Plan::default());
    try_qt6(&mut tally, "widgets/styles", all);
    try_qt6(&mut tally, "widgets/spinboxes", all);
    try_qt6(&mut tally, "dialogs/extension", all);
    tally.assert_faithful("Qt 6");
}
