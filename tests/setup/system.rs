//! Start at login, completions and man pages, judged by the programs that read them.

use std::fs;

use deskhand_testkit::{binary, run};

use crate::without_screen;

#[test]
fn the_login_entry_starts_the_launcher_from_any_path() {
    let desktop = without_screen();
    let program = desktop.write(r#"My "apps" & $things \ `here`/deskhand"#, "");
    fs::remove_file(&program).unwrap();
    (fs::hard_link(binary(), &program).or_else(|_| fs::copy(binary(), &program).map(drop)))
        .unwrap();
    let is_on = || desktop.json(&["setup", "login"])["login"].take();
    assert_eq!(is_on(), false);

    run(desktop.command(&program).args(["setup", "login", "on"])).ok();
    assert_eq!(is_on(), true);
    let entry = desktop.home().join(".config/autostart/deskhand.desktop");
    assert_eq!(
        desktop.run("desktop-file-validate", &[entry.to_str().unwrap()]),
        ""
    );

    // A stand-in takes the program's place, to say how it was started.
    let stand_in = desktop.write("stand-in", "#!/bin/sh\necho \"$@\" >~/started\n");
    desktop.run(
        "install",
        &[stand_in.to_str().unwrap(), program.to_str().unwrap()],
    );
    desktop.run("gio", &["launch", entry.to_str().unwrap()]);
    desktop.wait_for_file("started", "launcher\n");

    fs::write(
        &entry,
        fs::read_to_string(&entry).unwrap() + "Hidden=true\n",
    )
    .unwrap();
    assert_eq!(is_on(), false);
    for _ in 0..2 {
        desktop.ok(&["setup", "login", "off"]);
        assert!(!entry.exists());
    }
}

#[test]
fn bash_completes_a_subcommand_and_each_has_a_man_page() {
    let desktop = without_screen();
    desktop.write("completions", desktop.ok(&["completions", "bash"]));
    let complete = "source completions; COMP_WORDS=(deskhand scree) COMP_CWORD=1; _deskhand deskhand scree deskhand; echo $COMPREPLY";
    assert_eq!(desktop.run("bash", &["-c", complete]), "screenshot\n");

    desktop.ok(&["completions", "--man-pages", "man"]);
    let page = fs::read_to_string(desktop.home().join("man/deskhand-click.1")).unwrap();
    assert!(page.contains(r"\-\-pointer"), "{page}");
}
