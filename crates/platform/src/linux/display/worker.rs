//! A thread for a blocking connection, so that a stopped display server holds up no caller.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
        mpsc,
    },
    thread,
    time::{Duration, Instant},
};

use tokio::sync::oneshot;

use crate::{Deadline, Error, ErrorKind, Result};

/// How long a job has, after its deadline or a stop, to release keys and say how far it came.
const GRACE: Duration = Duration::from_millis(500);

type Task<S> = Box<dyn FnOnce(&mut S) + Send>;

/// Runs jobs on a state `S`, one at a time.
pub struct Worker<S>(mpsc::Sender<Task<S>>);

impl<S: Send + 'static> Worker<S> {
    pub fn start(mut state: S) -> Self {
        let (tasks, queue) = mpsc::channel::<Task<S>>();
        thread::spawn(move || queue.into_iter().for_each(|task| task(&mut state)));
        Self(tasks)
    }

    /// Runs `work` on the thread. If the caller gives up before it has begun, it never runs.
    pub async fn run<T: Send + 'static>(
        &self,
        deadline: &Deadline,
        work: impl FnOnce(&mut S, &Job) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let caller = Caller(Arc::default());
        let job = Job {
            deadline: deadline.clone(),
            progress: caller.0.clone(),
        };
        let (reply, mut answer) = oneshot::channel();
        let _ = self.0.send(Box::new(move |state| {
            let _ = reply.send(job.check().and_then(|()| work(state, &job)));
        }));
        let answer = match deadline.run(&mut answer).await {
            Ok(answer) => Ok(answer),
            Err(cause) => (tokio::time::timeout(GRACE, answer).await).map_err(|_| stuck(cause)),
        };
        let ended = |_| Err(Error::failed("the display's thread has ended"));
        answer
            .and_then(|answer| answer.unwrap_or_else(ended))
            .map_err(|error| Error {
                sent: error.sent || caller.0.sent.load(Ordering::SeqCst),
                ..error
            })
    }
}

fn stuck(cause: Error) -> Error {
    match cause.kind {
        ErrorKind::Unresponsive => Error::new(cause.kind, "the display server does not answer"),
        _ => cause,
    }
}

#[derive(Default)]
struct Progress {
    abandoned: AtomicBool,
    sent: AtomicBool,
}

/// Ends the job when the caller's future is dropped.
struct Caller(Arc<Progress>);

impl Drop for Caller {
    fn drop(&mut self) {
        self.0.abandoned.store(true, Ordering::SeqCst);
    }
}

/// A running job's link to its caller.
pub struct Job {
    deadline: Deadline,
    progress: Arc<Progress>,
}

impl Job {
    /// Creates a job for work that no caller in this process waits for.
    pub fn until_deadline(deadline: Deadline) -> Self {
        Self {
            deadline,
            progress: Arc::default(),
        }
    }

    pub fn deadline(&self) -> &Deadline {
        &self.deadline
    }

    pub fn check(&self) -> Result<()> {
        self.deadline.check()?;
        if self.progress.abandoned.load(Ordering::SeqCst) {
            return Err(Error::new(ErrorKind::Stopped, "stopped"));
        }
        Ok(())
    }

    /// Marks every later error as `sent`. Call it before each side effect.
    pub fn sending(&self) -> Result<()> {
        self.check()?;
        self.progress.sent.store(true, Ordering::SeqCst);
        Ok(())
    }

    /// Polls until `holds` is true, and says whether that came within `limit`.
    pub fn until(&self, limit: Duration, mut holds: impl FnMut() -> Result<bool>) -> Result<bool> {
        let started = Instant::now();
        while !holds()? {
            self.check()?;
            let waited = started.elapsed();
            if waited > limit {
                return Ok(false);
            }
            thread::sleep(
                (waited / 4).clamp(Duration::from_micros(200), Duration::from_millis(10)),
            );
        }
        Ok(true)
    }
}
