//! Child processes that can be ended together with all that they have started.

use std::{io, process::ExitStatus};

use process_wrap::tokio::{ChildWrapper, CommandWrap, KillOnDrop};
use tokio::process::{ChildStderr, ChildStdin, ChildStdout, Command};

/// A running process. Dropping it kills the process, and its group if it has one.
pub struct Child {
    process: Box<dyn ChildWrapper>,
    is_group: bool,
    /// A group's id can be reused once it has ended, so it is killed only once.
    is_killed: bool,
}

impl Child {
    /// Starts a process in the same group as this one.
    pub fn spawn(command: Command) -> io::Result<Self> {
        Self::start(command.into(), false)
    }

    /// Starts a process as the leader of a new process group, or on Windows in a job.
    pub fn spawn_group(command: Command) -> io::Result<Self> {
        let mut command = CommandWrap::from(command);
        #[cfg(unix)]
        command.wrap(process_wrap::tokio::ProcessGroup::leader());
        #[cfg(windows)]
        command.wrap(process_wrap::tokio::JobObject);
        Self::start(command, true)
    }

    fn start(mut command: CommandWrap, is_group: bool) -> io::Result<Self> {
        Ok(Self {
            process: command.wrap(KillOnDrop).spawn()?,
            is_group,
            is_killed: false,
        })
    }

    pub fn take_stdin(&mut self) -> Option<ChildStdin> {
        self.process.stdin().take()
    }

    pub fn take_stdout(&mut self) -> Option<ChildStdout> {
        self.process.stdout().take()
    }

    pub fn take_stderr(&mut self) -> Option<ChildStderr> {
        self.process.stderr().take()
    }

    /// Waits for the process itself, and not for the rest of its group.
    pub async fn wait(&mut self) -> io::Result<ExitStatus> {
        match self.is_group {
            true => self.process.inner_mut().wait().await,
            false => self.process.wait().await,
        }
    }

    /// Asks the process and its group to end. Windows has no way to ask, so there it kills them.
    pub fn terminate(&mut self) {
        #[cfg(unix)]
        if !self.is_killed {
            let _ = self.process.signal(rustix::process::Signal::TERM.as_raw());
        }
        #[cfg(windows)]
        self.kill();
    }

    /// Kills the process and its group, and does not wait for them.
    pub fn kill(&mut self) {
        if !std::mem::replace(&mut self.is_killed, true) {
            // It fails only if they have all ended.
            let _ = self.process.start_kill();
        }
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.kill();
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::{process::Stdio, time::Duration};

    use tokio::io::AsyncReadExt;

    use super::*;

    #[tokio::test]
    async fn dropping_a_group_ends_what_its_leader_left_running() {
        let mut command = Command::new("sh");
        command
            .args(["-c", "sleep 600 & exit 3"])
            .stdout(Stdio::piped());
        let mut child = Child::spawn_group(command).unwrap();
        let (mut output, mut bytes) = (child.take_stdout().unwrap(), Vec::new());
        assert_eq!(child.wait().await.unwrap().code(), Some(3));
        drop(child);
        // The pipe closes only when `sleep`, which holds its other end, has died.
        let closed = tokio::time::timeout(Duration::from_secs(60), output.read_to_end(&mut bytes));
        assert_eq!(closed.await.unwrap().unwrap(), 0);
    }
}
