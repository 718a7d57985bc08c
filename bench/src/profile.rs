//! Where the processor's time goes during a call.

use std::fmt;
use std::fs;

/// Seconds of processor time.
#[derive(Clone, Copy, Default)]
pub struct Profile {
    app: f64,
    bus: f64,
    service: f64,
}

/// The processes that take part in a call.
pub struct Parties {
    pub app: u32,
    pub buses: Vec<u32>,
    pub service: u32,
}

impl Parties {
    pub fn profile<T>(&self, call: impl FnOnce() -> T) -> (T, Profile) {
        let before = self.used();
        let result = call();
        let after = self.used();
        // A thread that ends takes its time with it.
        let since = |part: fn(&Profile) -> f64| (part(&after) - part(&before)).max(0.0);
        let profile = Profile {
            app: since(|used| used.app),
            bus: since(|used| used.bus),
            service: since(|used| used.service),
        };
        (result, profile)
    }

    fn used(&self) -> Profile {
        Profile {
            app: processor_seconds(self.app),
            bus: self.buses.iter().copied().map(processor_seconds).sum(),
            service: processor_seconds(self.service),
        }
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [app, bus, service] = [self.app, self.bus, self.service].map(|seconds| seconds * 1e3);
        write!(f, "{app:.1} | {bus:.1} | {service:.1}")
    }
}

/// From the scheduler's count of nanoseconds, since `stat` counts only hundredths of a second.
fn processor_seconds(pid: u32) -> f64 {
    let threads = fs::read_dir(format!("/proc/{pid}/task")).expect("the process is alive");
    let nanoseconds = threads.flatten().filter_map(|thread| {
        let counts = fs::read_to_string(thread.path().join("schedstat")).ok()?;
        counts.split(' ').next()?.parse::<f64>().ok()
    });
    nanoseconds.sum::<f64>() / 1e9
}
