//! Child processes, with deadlines.

use std::fmt;
use std::io::Read;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc;

use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use serde_json::Value;

use crate::{PATIENCE, wait_for};

/// What a finished command left.
#[derive(Debug)]
pub struct Output {
    /// The command line.
    pub command: String,
    /// The exit status, unless a signal ended the command.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    /// Standard output, after asserting that the command succeeded.
    #[track_caller]
    pub fn ok(self) -> String {
        assert!(self.code == Some(0), "{self}");
        self.stdout
    }

    /// Standard output as JSON, whatever the exit status.
    #[track_caller]
    pub fn json(&self) -> Value {
        match serde_json::from_str(&self.stdout) {
            Ok(value) => value,
            Err(error) => panic!("not JSON ({error}): {self}"),
        }
    }

    /// Both streams.
    pub fn text(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }
}

impl fmt::Display for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let status = self.code.map_or("a signal".into(), |code| code.to_string());
        write!(f, "`{}` ended with {status}\n{}", self.command, self.text())
    }
}

/// Runs a command to its end and captures what it prints.
#[track_caller]
pub fn run(command: &mut Command) -> Output {
    Process::spawn(command.stdout(Stdio::piped()).stderr(Stdio::piped())).output()
}

/// Whether a process exists and is not a zombie.
pub fn is_running(pid: u32) -> bool {
    let stat = std::fs::read_to_string(format!("/proc/{pid}/stat")).unwrap_or_default();
    stat.rsplit_once(") ")
        .is_some_and(|(_, fields)| !fields.starts_with('Z'))
}

/// A process that a test started. Dropping this leaves it running until its desktop ends.
#[derive(Debug)]
pub struct Process {
    pub child: Child,
    command: String,
}

impl Process {
    #[track_caller]
    pub(crate) fn spawn(command: &mut Command) -> Self {
        let words = std::iter::once(command.get_program()).chain(command.get_args());
        let words: Vec<_> = words.map(|word| word.to_string_lossy()).collect();
        let line = words.join(" ").chars().take(300).collect();
        match command.spawn() {
            Ok(child) => Self {
                child,
                command: line,
            },
            Err(error) => panic!("cannot start `{line}`: {error} (scripts/test installs apps)"),
        }
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    pub fn is_running(&self) -> bool {
        is_running(self.pid())
    }

    #[track_caller]
    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.child), signal).expect("the process exists");
    }

    /// Makes the process hang, as a busy app would.
    #[track_caller]
    pub fn stop(&self) {
        self.signal(Signal::STOP);
    }

    #[track_caller]
    pub fn resume(&self) {
        self.signal(Signal::CONT);
    }

    /// Sends what Ctrl-C would.
    #[track_caller]
    pub fn interrupt(&self) {
        self.signal(Signal::INT);
    }

    /// Ends the process and its group at once, as a crash would.
    #[track_caller]
    pub fn kill(&mut self) {
        if matches!(self.child.try_wait(), Ok(None)) {
            let _ = kill_process_group(Pid::from_child(&self.child), Signal::KILL);
            let _ = self.child.kill();
            self.wait();
        }
    }

    /// Waits for the process to end by itself.
    #[track_caller]
    pub fn wait(&mut self) -> ExitStatus {
        wait_for(&format!("`{}` to end", self.command), || {
            let status = self.child.try_wait().expect("the process is our child");
            status.ok_or("it still runs")
        })
    }

    /// Waits for the process to end, and returns what it wrote to those streams that are piped.
    #[track_caller]
    pub fn output(mut self) -> Output {
        drop(self.child.stdin.take());
        let streams = [
            read_in_background(self.child.stdout.take()),
            read_in_background(self.child.stderr.take()),
        ];
        let [Ok(stdout), Ok(stderr)] = streams.map(|stream| stream.recv_timeout(PATIENCE)) else {
            self.kill();
            panic!("`{}` or a child of it kept its output open", self.command);
        };
        Output {
            code: self.wait().code(),
            command: self.command,
            stdout,
            stderr,
        }
    }
}

fn read_in_background(stream: Option<impl Read + Send + 'static>) -> mpsc::Receiver<String> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let mut bytes = Vec::new();
        if let Some(mut stream) = stream {
            let _ = stream.read_to_end(&mut bytes);
        }
        let _ = sender.send(String::from_utf8_lossy(&bytes).into_owned());
    });
    receiver
}
