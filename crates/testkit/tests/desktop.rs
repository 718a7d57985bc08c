//! The private desktop keeps its promises, since every other test relies on them.

#![cfg(target_os = "linux")]

use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use deskhand_testkit::{Desktop, PATIENCE, Page, is_running, wait_until};

#[test]
fn real_keys_reach_a_page_and_nothing_outlives_the_desktop() {
    let desktop = Desktop::start();
    assert!(!desktop.run("env", &[]).contains("CARGO"));
    let page = Page::serve("Notes", "<p>Before</p>");
    let browser = desktop.chromium(&page);
    page.replace(r#"<input autofocus oninput="report({text: this.value})">"#);
    page.wait_for_eval("document.activeElement.tagName", "INPUT");
    desktop.type_text("hi");
    page.wait_for("text", "hi");
    assert_eq!(page.history("text"), ["h", "hi"]);

    browser.stop();
    let mut pids: Vec<_> = desktop.processes().into_iter().map(|p| p.0).collect();
    pids.push(browser.pid());
    let root = desktop.root().to_owned();
    drop(desktop);
    pids.retain(|&pid| is_running(pid));
    assert_eq!(pids, [0; 0]);
    assert!(!root.exists());
}

#[test]
fn a_killed_test_leaves_nothing_behind() {
    const VICTIM: &str = "DESKHAND_TESTKIT_VICTIM";
    if std::env::var_os(VICTIM).is_some() {
        let desktop = Desktop::start();
        let app = desktop.launch("galculator", &[], "galculator");
        eprintln!("{} {}", app.pid(), desktop.root().display());
        std::thread::park_timeout(PATIENCE);
        return;
    }
    let mut victim = Command::new(std::env::current_exe().unwrap())
        .args(["a_killed_test_leaves_nothing_behind", "--nocapture"])
        .env(VICTIM, "1")
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut line = String::new();
    let mut said = BufReader::new(victim.stderr.take().unwrap());
    said.read_line(&mut line).unwrap();
    victim.kill().unwrap();
    victim.wait().unwrap();

    let (app, root) = line.trim().split_once(' ').unwrap();
    let (app, root) = (app.parse().expect(&line), PathBuf::from(root));
    wait_until("the app to end", || !is_running(app));
    wait_until("the desktop's folder to go", || !root.exists());
}
