//! GTK's widget factories and demos.

use crate::{native::try_app, tally::Tally, twins::Plan};

fn try_gtk(tally: &mut Tally, line: &str, plan: Plan) {
    try_app(tally, "gtk_probe", line, plan);
}

fn try_factory(tally: &mut Tally, factory: &str) {
    let all = Plan::default();
    try_gtk(tally, factory, all);
    try_gtk(
        tally,
        factory,
        Plan {
            path: &["Page 2"],
            ..all
        },
    );
    let only = &["Button", "CheckButton", "ToggleButton", "drop-down"];
    try_gtk(
        tally,
        factory,
        Plan {
            background: true,
            only,
            sample: Some(8),
            ..all
        },
    );
}

#[test]
fn a_sample() {
    let mut tally = Tally::default();
    // These are quick, and leave the other controls where they are.
    let only = &[
        "CheckButton",
        "RadioButton",
        "ToggleButton",
        "Switch",
        "field",
        "spin button",
        "slider",
    ];
    let plan = Plan {
        only,
        sample: Some(5),
        ..Plan::default()
    };
    try_gtk(&mut tally, "gtk3-widget-factory", plan);
    try_gtk(&mut tally, "gtk4-widget-factory", plan);
    tally.assert_all_same(8);
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn gtk3() {
    let (mut tally, all) = (Tally::default(), Plan::default());
    try_factory(&mut tally, "gtk3-widget-factory");
    try_gtk(
        &mut tally,
        "gtk3-demo-application",
        Plan {
            only: &["Preferences", "ToggleButton"],
            ..all
        },
    );
    tally.assert_faithful("GTK 3");
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn gtk4() {
    let mut tally = Tally::default();
    try_factory(&mut tally, "gtk4-widget-factory");
    tally.assert_faithful("GTK 4");
}
