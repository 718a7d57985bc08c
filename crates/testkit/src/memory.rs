//! How much memory a process holds.

use crate::Desktop;

/// A figure of `/proc/PID/status`, such as `RssAnon` or `VmHWM`.
#[track_caller]
pub fn kilobytes(pid: u32, field: &str) -> u64 {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status")).unwrap_or_default();
    let line = status.lines().find(|line| line.starts_with(field));
    let figure = line.and_then(|line| line.split_whitespace().nth(1)?.parse().ok());
    figure.expect("the process is alive")
}

impl Desktop {
    /// The process id of this desktop's service.
    #[track_caller]
    pub fn service_pid(&self) -> u32 {
        let mut processes = self.processes().into_iter();
        let service = processes.find(|(_, args)| args.get(1).is_some_and(|arg| arg == "service"));
        service.expect("the service runs").0
    }
}
