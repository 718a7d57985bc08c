//! LibreOffice's menus, tool bars, cells and dialogs.

use deskhand_testkit::Desktop;

use crate::{
    native::{PROBES, with_probe},
    probe::{Probe, SocketProbe},
    tally::Tally,
    twins::{Plan, Scene},
};

fn try_office(tally: &mut Tally, name: &str, plan: Plan) {
    let start = |desktop: &mut Desktop| -> Box<dyn Probe> {
        let mut office = desktop.office_command();
        desktop.write(name, "Part,Count\nBolt,5\nNut,7\n");
        let pipe = desktop.root().display().to_string().replace(['/', '.'], "");
        office.arg(format!("--accept=pipe,name={pipe};urp;"));
        if name.ends_with(".csv") {
            office.arg("--infilter=CSV:44");
        }
        let SocketProbe(inner) = with_probe(desktop, "gtk_probe", office.arg(name));
        desktop.focus(name);
        let (socket, mut probe) = (
            desktop.root().join("outer-probe"),
            desktop.command("/usr/bin/python3"),
        );
        probe
            .args(["-B", &format!("{PROBES}/office_probe.py")])
            .arg(inner)
            .arg(pipe);
        desktop.spawn(probe.env("PROBE_SOCKET", &socket));
        Box::new(SocketProbe(socket))
    };
    Scene {
        name,
        start: &start,
        plan,
    }
    .run(tally);
}

#[test]
#[ignore = "long: run with scripts/test --full"]
fn libreoffice() {
    let (mut tally, all) = (Tally::default(), Plan::default());
    let only = &[
        "tool button",
        "Format > Spacing > Line",
        "Insert > Header and Footer",
        "Format > Align Text > C",
        "Edit > Select All",
    ];
    try_office(&mut tally, "parts.txt", Plan { only, ..all });
    let (path, skip) = (&["Format > Paragraph..."], &["Help", "OK", "Cancel"]);
    try_office(&mut tally, "parts.txt", Plan { path, skip, ..all });
    let (path, skip) = (&["Table > Insert Table..."], &["Help", "Insert", "Cancel"]);
    try_office(&mut tally, "parts.txt", Plan { path, skip, ..all });
    let only = &["tool button", "cell", "Data > Sort Descending"];
    try_office(&mut tally, "parts.csv", Plan { only, ..all });
    tally.assert_faithful("LibreOffice");
}
