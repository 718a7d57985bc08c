//! How much memory a process holds.

/// A figure of `/proc/PID/status`, such as `RssAnon` or `VmHWM`.
#[track_caller]
pub fn kilobytes(pid: u32, field: &str) -> u64 {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status")).unwrap_or_default();
    let line = status.lines().find(|line| line.starts_with(field));
    let figure = line.and_then(|line| line.split_whitespace().nth(1)?.parse().ok());
    figure.expect("the process is alive")
}
