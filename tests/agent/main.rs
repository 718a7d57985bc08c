//! `deskhand ask` and the agent host, through the real adapters and a scripted model.

#![cfg(target_os = "linux")]

mod ask;
mod control;
mod conversations;
mod failures;
mod google;
mod host;
mod keys;
mod released;
mod servers;
mod tools;

use std::io::Read;

use deskhand_testkit::model::Model;
use deskhand_testkit::{Desktop, Process, assert_holds, wait_for};

/// Runs a test once with each built-in agent.
macro_rules! with_each_agent {
    ($($test:ident),+) => {$(
        mod $test {
            #[test]
            fn claude() {
                super::$test("claude");
            }

            #[test]
            #[ignore = "long: run with scripts/test --full"]
            fn codex() {
                super::$test("codex");
            }
        }
    )+};
}
use with_each_agent;

/// A desktop whose default agent is `agent`, with more settings after that.
fn start(agent: &str, settings: &str) -> (Desktop, Model) {
    let mut desktop = Desktop::start();
    let model = desktop.scripted_model();
    desktop.configure(&format!("agent = {agent:?}\n{settings}"));
    (desktop, model)
}

/// Reads the process's standard error up to and including `needle`.
#[track_caller]
fn read_until(process: &mut Process, needle: &str) -> String {
    let mut stream = process.child.stderr.take().expect("it is piped");
    let end = needle.to_string();
    let reader = std::thread::spawn(move || {
        let (mut seen, mut byte) = (Vec::new(), [0]);
        while !seen.ends_with(end.as_bytes()) && stream.read_exact(&mut byte).is_ok() {
            seen.extend(byte);
        }
        (stream, String::from_utf8_lossy(&seen).into_owned())
    });
    wait_for(needle, || {
        reader.is_finished().then_some(()).ok_or("not yet")
    });
    let (stream, seen) = reader.join().unwrap();
    process.child.stderr = Some(stream);
    assert!(seen.ends_with(needle), "no {needle:?} in:\n{seen}");
    seen
}

fn type_line(process: &mut Process, line: &str) {
    use std::io::Write;
    writeln!(process.child.stdin.as_mut().expect("it is piped"), "{line}").unwrap();
}

/// The desktop's live processes with an argument that contains `needle`.
fn pids(desktop: &Desktop, needle: &str) -> Vec<u32> {
    let matches = |(_, words): &(u32, Vec<String>)| words.iter().any(|it| it.contains(needle));
    let processes = desktop.processes().into_iter().filter(matches);
    processes.map(|(pid, _)| pid).collect()
}

/// An agent that outlived whatever started it would go on acting with nobody watching.
#[track_caller]
fn wait_for_the_agents_to_end(desktop: &Desktop) {
    wait_for("the agents to end", || {
        match pids(desktop, "/packages/")[..] {
            [] => Ok(()),
            _ => Err(format!("{:?}", desktop.processes())),
        }
    });
}
