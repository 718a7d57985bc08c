//! The JDK's Swing demos.

use std::process::Command;

use deskhand_testkit::{Desktop, run};

use crate::{
    native::{BUILT, PROBES, launch},
    probe::Probe,
    tally::Tally,
    twins::{Plan, Scene},
};

const DEMOS: &str = "/usr/share/doc/openjdk-17-jre-headless/demo/jfc";

#[test]
#[ignore = "long: run with scripts/test --full"]
fn swing() {
    let source = format!("{PROBES}/Probe.java");
    run(Command::new("javac").args(["-Xlint:all", "-Werror", "-d", BUILT, &source])).ok();
    let (mut tally, all) = (Tally::default(), Plan::default());
    for (jar, name, plan) in [
        (
            "SwingSet2",
            "ButtonDemo",
            Plan {
                sample: Some(12),
                ..all
            },
        ),
        (
            "Font2DTest",
            "Font2DTest",
            Plan {
                only: &["drop-down"],
                sample: Some(4),
                ..all
            },
        ),
        (
            "SwingSet2",
            "ListDemo",
            Plan {
                sample: Some(4),
                ..all
            },
        ),
        (
            "SwingSet2",
            "SliderDemo",
            Plan {
                sample: Some(3),
                ..all
            },
        ),
        ("SwingSet2", "TableDemo", all),
        ("SwingSet2", "TreeDemo", all),
        (
            "FileChooserDemo",
            "FileChooserDemo",
            Plan {
                sample: Some(8),
                ..all
            },
        ),
        (
            "Notepad",
            "Notepad",
            Plan {
                only: &["Debug", "Edit > Paste"],
                ..all
            },
        ),
    ] {
        let start = |desktop: &mut Desktop| -> Box<dyn Probe> {
            let mut java = desktop.command("java");
            java.args([
                "-Djavax.accessibility.assistive_technologies=org.GNOME.Accessibility.AtkWrapper",
                "-Xbootclasspath/a:/usr/share/java/java-atk-wrapper.jar",
                "-XX:TieredStopAtLevel=1",
            ]);
            java.arg(format!("-Duser.home={}", desktop.home().display()));
            java.args([
                "-cp",
                &format!("{BUILT}:{DEMOS}/{jar}/{jar}.jar"),
                "Probe",
                name,
            ]);
            Box::new(launch(desktop, &mut java))
        };
        Scene {
            name,
            start: &start,
            plan,
        }
        .run(&mut tally);
    }
    tally.assert_faithful("Swing");
}
